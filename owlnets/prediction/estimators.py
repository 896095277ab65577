"""Scaling of features, and boosted trees. scikit-learn fits and applies the trees."""

from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from owlnets.prediction.graph import Mask, Scores

# The sample weight of a rejected link: a sure negative, while other absent edges may be missing.
REJECTION_WEIGHT = 10
# Each tree reads all the rows, so they should stay in the processor's cache.
_ROWS_AT_ONCE = 8192


class Scaling:
    """Scales counts and probabilities of any magnitude: log(1 + x/scale), then standardisation."""

    def __init__(self, table: Scores) -> None:
        sizes = (np.abs(column[column != 0]) for column in table.T)
        usual = [np.quantile(each, 0.3) if len(each) else 1 for each in sizes]
        self._scales = np.float32(1) / np.maximum(np.array(usual, np.float32), np.float32(1e-12))
        self._mean, self._spread = np.float32(0), np.float32(1)
        compressed = self(table)
        # The added constant keeps a rare feature, whose deviation is tiny, from becoming huge.
        self._mean, self._spread = compressed.mean(axis=0), compressed.std(axis=0) + np.float32(0.2)

    def __call__(self, table: Scores, out: Scores | None = None) -> Scores:
        values = np.maximum(table, 0, out=out)
        values *= self._scales
        values += 1
        np.log(values, out=values)
        values -= self._mean
        values /= self._spread
        return values


class Trees:
    """Gradient-boosted trees that give log-odds."""

    def __init__(
        self,
        table: Scores,
        positive: Mask,
        rounds: int,
        leaves: int,
        seed: int,
        weights: Scores | None = None,
    ) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        self._fitted = HistGradientBoostingClassifier(
            max_iter=rounds,
            learning_rate=0.15,
            max_leaf_nodes=leaves,
            min_samples_leaf=40,
            max_features=0.3,
            max_bins=63,
            l2_regularization=5,
            early_stopping=False,
            random_state=seed % 2**32,
        )
        with _one_thread():
            self._fitted.fit(table, positive, sample_weight=weights)

    def __call__(self, table: Scores) -> Scores:
        logits = np.empty(len(table))
        with _one_thread():
            for start in range(0, len(table), _ROWS_AT_ONCE):
                rows = slice(start, start + _ROWS_AT_ONCE)
                logits[rows] = self._fitted.decision_function(table[rows])
        return logits


def _one_thread() -> Any:
    """Limit OpenMP to one thread, so that rounding does not depend on the number of cores."""
    return _thread_pools().limit(limits=1, user_api="openmp")


@cache
def _thread_pools() -> ThreadpoolController:
    import sklearn.ensemble  # noqa: F401  (only a library that is loaded can be limited)

    return ThreadpoolController()
