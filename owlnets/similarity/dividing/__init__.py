"""Learned similarity: the multi-dividing SVM, and its use on an ontology's branches."""

from owlnets.similarity.dividing.solver import ConvergenceError
from owlnets.similarity.dividing.svm import MultiDividingSVM, multi_dividing_auc

__all__ = ["ConvergenceError", "MultiDividingSVM", "multi_dividing_auc"]
