"""The two models that `auto` blends. scikit-learn fits them; both give log-odds for a table of named columns."""

from collections.abc import Mapping
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from owlnets.prediction.graph import Mask, Scores

Columns = Mapping[str, Scores]

# Rows that go through the trees together: few enough for their columns to stay in the processor's nearest caches.
_LANES = 256
_CHUNK = 64 * _LANES
_NARROWING = 7


def some_rows(columns: Columns, rows: NDArray[Any]) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


def _table(columns: Columns, names: list[str], rows: slice = slice(None)) -> Scores:
    return np.stack([columns[name][rows] for name in names]).astype(np.float32, copy=False)


class Trees:
    """Gradient-boosted trees."""

    def __init__(
        self, columns: Columns, positive: Mask, rounds: int, leaves: int, seed: int
    ) -> None:
        from threadpoolctl import threadpool_limits

        self.names = list(columns)
        self.fitted = HistGradientBoostingClassifier(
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
        # Threads add up their sums in any order, which would make the trees depend on the number of cores.
        with threadpool_limits(1, user_api="openmp"):
            self.fitted.fit(_table(columns, self.names).T, positive)
        self._forest = _flattened([trees[0].nodes for trees in self.fitted._predictors])
        self._base = float(self.fitted._baseline_prediction.item())

    def __call__(self, columns: Columns) -> Scores:
        """What scikit-learn's `decision_function` gives, many times sooner."""
        odds = np.full(len(columns[self.names[0]]), self._base)
        for start in range(0, len(odds), _CHUNK):
            rows = slice(start, start + _CHUNK)
            odds[rows] += _sum_trees(_table(columns, self.names, rows), *self._forest)
        return odds


def _flattened(trees: list[NDArray[Any]]) -> tuple[Any, ...]:
    nodes = np.concatenate(trees)
    # A threshold is rounded down, so that single precision sends every value the same way.
    threshold = nodes["num_threshold"].astype(np.float32)
    threshold = np.where(
        threshold > nodes["num_threshold"], np.nextafter(threshold, np.float32(-np.inf)), threshold
    )
    starts = np.cumsum([0, *map(len, trees)])
    links = np.stack(
        [nodes[name] for name in ("is_leaf", "feature_idx", "left", "right")], 1
    ).astype(np.int64)
    return starts, links, threshold, nodes["value"].astype(np.float32), max(map(len, trees))


@numba.njit(cache=True, nogil=True)
def _sum_trees(
    table: Scores, starts: Scores, links: Scores, threshold: Scores, value: Scores, largest: int
) -> Scores:
    """Works out every node of a tree for many rows, leaves first. With no branch, one instruction serves many rows."""
    total = np.zeros(table.shape[1], np.float32)
    below = np.empty((largest, _LANES), np.float32)
    for first in range(0, len(total), _LANES):
        sums = total[first : first + _LANES]
        for tree in range(len(starts) - 1):
            for node in range(starts[tree + 1] - 1, starts[tree] - 1, -1):
                out, cut, leaf = below[node - starts[tree]], threshold[node], value[node]
                if links[node, 0]:
                    for row in range(_LANES):
                        out[row] = leaf
                    continue
                seen, left, right = (
                    table[links[node, 1], first:],
                    below[links[node, 2]],
                    below[links[node, 3]],
                )
                for row in range(len(sums)):
                    if_low, if_high = left[row], right[row]
                    out[row] = if_low if seen[row] <= cut else if_high
            for row in range(len(sums)):
                sums[row] += below[0, row]
    return total


class Linear:
    """Logistic regression on compressed columns. It is steadier than trees where examples are few."""

    def __init__(self, columns: Columns, positive: Mask) -> None:
        self._scales = {
            name: 2 / np.median(np.abs(each[each != 0]))
            for name, each in columns.items()
            if np.ptp(each)
        }
        table = np.stack(
            [_compressed(columns[name], scale) for name, scale in self._scales.items()], 1
        ).astype(float)
        # Columns this narrow get a strong penalty from the default one, whose argument differs between versions.
        mean, spread = table.mean(axis=0), (table.std(axis=0) + 1e-6) * _NARROWING
        fitted = LogisticRegression(solver="newton-cholesky", tol=1e-5).fit(
            (table - mean) / spread, positive
        )
        self._weights = (fitted.coef_[0] / spread).astype(np.float32)
        self._base = float(fitted.intercept_[0] - self._weights @ mean)

    def __call__(self, columns: Columns) -> Scores:
        odds = np.full(len(next(iter(columns.values()))), self._base, np.float32)
        for start in range(0, len(odds), 4 * _CHUNK):
            rows = slice(start, start + 4 * _CHUNK)
            for weight, (name, scale) in zip(self._weights, self._scales.items(), strict=True):
                odds[rows] += weight * _compressed(columns[name][rows], scale)
        return odds


def _compressed(values: Scores, scale: float) -> Scores:
    return np.copysign(np.log(1 + np.abs(values) * np.float32(min(scale, 1e20))), values)
