"""Learned similarity: the multi-dividing SVM, and its use on an ontology's branches."""

from typing import TYPE_CHECKING, Any

from owlnets.similarity.dividing.division import Division
from owlnets.similarity.dividing.ranker import multi_dividing_auc
from owlnets.similarity.dividing.solver import ConvergenceError

if TYPE_CHECKING:
    from owlnets.similarity.dividing.svm import MultiDividingSVM

__all__ = ["ConvergenceError", "Division", "MultiDividingSVM", "multi_dividing_auc"]


def __getattr__(name: str) -> Any:
    """Only the estimator needs scikit-learn, so it is imported on first use."""
    if name != "MultiDividingSVM":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from owlnets.similarity.dividing.svm import MultiDividingSVM

    return MultiDividingSVM
