"""A logistic regression on named columns. It is steadier than trees where examples are few."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from owlnets.prediction.graph import Mask, Scores

Columns = Mapping[str, Scores]

# Rows that are scored together, few enough to stay in the processor's caches.
_CHUNK = 65_536
_SHRINKAGE = 7


def some_rows(columns: Columns, rows: NDArray[Any]) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


class Linear:
    """Logistic regression on signed-log, standardised columns. Calling it gives log-odds."""

    def __init__(self, columns: Columns, positive: Mask) -> None:
        self._scales = {
            name: 2 / np.median(np.abs(each[each != 0]))
            for name, each in columns.items()
            if np.ptp(each)
        }
        table = np.stack(
            [_compressed(columns[name], scale) for name, scale in self._scales.items()], 1
        ).astype(float)
        # Shrinking the columns strengthens the default L2 penalty, without naming an argument that
        # differs between versions of scikit-learn.
        mean, spread = table.mean(axis=0), (table.std(axis=0) + 1e-6) * _SHRINKAGE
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
