"""Semantic similarity of terms, and of items such as genes and diseases that are annotated to them."""
# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from owlnets.similarity.annotations import Annotations
    from owlnets.similarity.combiners import COMBINERS
    from owlnets.similarity.hierarchy import Hierarchy
    from owlnets.similarity.measures import MEASURES
    from owlnets.similarity.similarity import Similarity

# Each name is imported on first use, so that link prediction pays only for the hierarchy.
_HOMES = {
    "Annotations": "annotations",
    "COMBINERS": "combiners",
    "Hierarchy": "hierarchy",
    "MEASURES": "measures",
    "Similarity": "similarity",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
