"""Similarity across ontologies: InfAcrOnt, its baselines, and the paper's evaluations."""

from owlnets.similarity.across.evaluation import (
    co_occurrences,
    correlation,
    gold_auc,
    mutual_information,
    tf_idf,
)
from owlnets.similarity.across.measures import DEFAULT_MEASURE, MEASURES
from owlnets.similarity.across.model import CrossSimilarity

__all__ = [
    "DEFAULT_MEASURE",
    "MEASURES",
    "CrossSimilarity",
    "co_occurrences",
    "correlation",
    "gold_auc",
    "mutual_information",
    "tf_idf",
]
