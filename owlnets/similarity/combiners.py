"""The ways to turn the scores of two sets' terms into one."""

from collections.abc import Callable

import numpy as np

from owlnets.similarity.overlap import Scores
from owlnets.similarity.set_pairs import SetPairs

Combiner = Callable[[SetPairs], Scores]
COMBINERS: dict[str, Combiner] = {}
DEFAULT_COMBINER = "bma"


def combiner(formula: Combiner) -> Combiner:
    COMBINERS[formula.__name__.rstrip("_")] = formula
    return formula


@combiner
def bma(sets: SetPairs) -> Scores:
    """Best-match average: the mean of the two directions' mean best matches"""
    return (sets.forward().mean() + sets.backward().mean()) / 2


@combiner
def funsimmax(sets: SetPairs) -> Scores:
    """The greater of the two directions' mean best matches"""
    return np.maximum(sets.forward().mean(), sets.backward().mean())


@combiner
def hausdorff(sets: SetPairs) -> Scores:
    """The worst of all best matches, in either direction"""
    return np.minimum(sets.forward().reduce(np.minimum), sets.backward().reduce(np.minimum))


@combiner
def max_(sets: SetPairs) -> Scores:
    """The best pair of terms"""
    return sets.backward().reduce(np.maximum)


@combiner
def mean(sets: SetPairs) -> Scores:
    """The mean of all pairs of terms"""
    return sets.mean()
