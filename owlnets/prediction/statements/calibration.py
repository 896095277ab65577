"""Calibration: the probability that a query's top-ranked answer is a missing edge."""

import numpy as np
from scipy.special import expit

from owlnets.prediction.estimators import Trees
from owlnets.prediction.graph import Mask, Nodes, Scores
from owlnets.prediction.sparse import Floats
from owlnets.prediction.statements.ranker import CandidateLists

# Features are rounded to this many bins per standard deviation, and clipped to these bounds.
_STEPS, _BOUNDS = 5, (-25, 35)
_SHRINKAGE = 22


def top_answer_features(
    lists: CandidateLists, logits: Floats, weights: Scores
) -> tuple[Nodes, Floats]:
    """The row of each query's top answer, and its features, logit and margins over the others.

    `weights` are importance weights: how many candidates each sampled row stands for. The values
    are binned because scikit-learn's weighted quantiles would otherwise take longer than the trees.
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


class Calibrator:
    """Averages the log-odds of boosted trees and a logistic regression on `top_answer_features`."""

    def __init__(self, table: Floats, positive: Mask, weights: Scores, seed: int) -> None:
        from sklearn.linear_model import LogisticRegression

        self._rate, self._trees = (positive.sum() + 1) / (len(positive) + 2), None
        if positive.any() and not positive.all():
            weights, size = weights / weights.mean(), np.log10(len(positive))
            rounds, leaves = (round(np.interp(size, (2, 4), span)) for span in ((20, 80), (4, 12)))
            self._trees = Trees(table, positive, rounds, leaves, seed, weights)
            # Shrinking the columns strengthens the default L2 penalty, without naming an argument
            # that differs between versions of scikit-learn.
            self._linear = LogisticRegression(solver="newton-cholesky")
            self._linear.fit(table.astype(float) / _SHRINKAGE, positive, weights)

    def __call__(self, table: Floats) -> Scores:
        if self._trees is None:
            return np.full(len(table), self._rate)
        linear_logits = self._linear.decision_function(table.astype(float) / _SHRINKAGE)
        return expit((self._trees(table) + linear_logits) / 2)
