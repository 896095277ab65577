"""Learned similarity: the multi-dividing SVM, and its use on an ontology's branches."""

from owlnets.similarity.dividing.division import Division
from owlnets.similarity.dividing.solver import ConvergenceError
from owlnets.similarity.dividing.svm import MultiDividingSVM, multi_dividing_auc

__all__ = ["ConvergenceError", "Division", "MultiDividingSVM", "multi_dividing_auc"]
