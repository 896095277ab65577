"""Learned similarity: the multi-dividing SVM, and its use on an ontology's branches."""

from typing import TYPE_CHECKING

from owlnets.lazy import on_first_use
from owlnets.similarity.dividing.division import Division
from owlnets.similarity.dividing.ranker import multi_dividing_auc
from owlnets.similarity.dividing.solver import ConvergenceError

if TYPE_CHECKING:
    from owlnets.similarity.dividing.svm import MultiDividingSVM

__all__ = ["ConvergenceError", "Division", "MultiDividingSVM", "multi_dividing_auc"]


# Only the estimator needs scikit-learn.
__getattr__ = on_first_use(__name__, {"svm": "MultiDividingSVM"})
