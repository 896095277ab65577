"""Semantic similarity of terms, and of items such as genes and diseases that are annotated to them."""

from typing import TYPE_CHECKING

from owlnets.lazy import on_first_use

if TYPE_CHECKING:
    from owlnets.similarity.annotations import Annotations
    from owlnets.similarity.combiners import COMBINERS
    from owlnets.similarity.hierarchy import Hierarchy
    from owlnets.similarity.measures import MEASURES
    from owlnets.similarity.similarity import Similarity

__all__ = ["COMBINERS", "MEASURES", "Annotations", "Hierarchy", "Similarity"]

# Link prediction needs only the hierarchy.
__getattr__ = on_first_use(
    __name__,
    {
        "annotations": "Annotations",
        "combiners": "COMBINERS",
        "hierarchy": "Hierarchy",
        "measures": "MEASURES",
        "similarity": "Similarity",
    },
)
