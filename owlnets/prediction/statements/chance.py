"""The chance that a question's first answer is a missing edge."""

import numpy as np
from scipy.special import expit

from owlnets.prediction.graph import Mask, Nodes, Scores
from owlnets.prediction.models import Trees
from owlnets.prediction.sparse import Floats
from owlnets.prediction.statements.ranker import Lists

# `leading` gives whole numbers, this many to a standard deviation and within these bounds.
_STEPS, _BOUNDS = 5, (-25, 35)
_NARROWING = 22


def leading(lists: Lists, logits: Floats, weights: Scores) -> tuple[Nodes, Floats]:
    """Each list's first row, and that row's features with its logit and its lead over the rest.

    A row stands for `weights` rivals. Few distinct values spare scikit-learn its weighted
    quantiles, which would take longer than the trees.
    """
    starts, sizes, rows = lists.starts[:-1], lists.sizes, np.arange(len(logits))
    counted = np.where(weights > 0, logits, -np.inf)
    is_best = counted == np.repeat(np.maximum.reduceat(counted, starts), sizes)
    first = np.minimum.reduceat(np.where(is_best, rows, len(rows)), starts)
    odds = np.exp(np.minimum(counted - np.repeat(logits[first], sizes), 30))
    odds[first] = 0
    rest, second = np.add.reduceat(odds * weights, starts), np.maximum.reduceat(odds, starts)
    table = np.c_[lists.features[first], logits[first] / 4, np.log(np.c_[rest, second] + 1e-6) / 3]
    return first, np.clip(np.round(_STEPS * table), *_BOUNDS).astype(np.float32)


class Chance:
    """The mean log-odds of boosted trees and of a logistic regression, on the rows of `leading`."""

    def __init__(self, table: Floats, right: Mask, weights: Scores, seed: int) -> None:
        from sklearn.linear_model import LogisticRegression

        self._rate, self._trees = (right.sum() + 1) / (len(right) + 2), None
        if right.any() and not right.all():
            weights, size = weights / weights.mean(), np.log10(len(right))
            rounds, leaves = (round(np.interp(size, (2, 4), span)) for span in ((20, 80), (4, 12)))
            self._trees = Trees(table, right, rounds, leaves, seed, weights)
            # Narrow columns get a strong penalty from the default, whose name differs by version.
            self._linear = LogisticRegression(solver="newton-cholesky")
            self._linear.fit(table.astype(float) / _NARROWING, right, weights)

    def __call__(self, table: Floats) -> Scores:
        if self._trees is None:
            return np.full(len(table), self._rate)
        by_linear = self._linear.decision_function(table.astype(float) / _NARROWING)
        return expit((self._trees(table) + by_linear) / 2)
