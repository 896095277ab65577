"""The discrete power law of Clauset, Shalizi and Newman (2009): p(k) = k^-alpha / zeta(alpha,
k_min) for k >= k_min."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

_LEAST_TAIL = 10
_ALPHA_RANGE = (1.0001, 20.0)
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class PowerLaw:
    """`tail` nodes have a degree of at least `k_min`; `distance` is the Kolmogorov-Smirnov distance
    from them."""

    alpha: float
    k_min: int
    tail: int
    distance: float

    def ccdf(self, degrees: ArrayLike) -> NDArray[np.float64]:
        """The share of the tail expected to have at least each of these degrees."""
        from scipy.special import zeta

        return zeta(self.alpha, degrees) / zeta(self.alpha, self.k_min)


def degree_ccdf(degrees: ArrayLike) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Each degree above 0 that occurs, and the share of all nodes that have at least that
    degree."""
    values, counts = np.unique(np.asarray(degrees, dtype=np.int64), return_counts=True)
    return values[values > 0], (_from_each_on(counts) / max(counts.sum(), 1))[values > 0]


def fit_power_law(degrees: ArrayLike) -> PowerLaw | None:
    """The likeliest alpha for each k_min, and the k_min of least distance.

    None if the degrees are too few or alike.
    """
    degrees = np.asarray(degrees, dtype=np.int64)
    values, counts = np.unique(degrees[degrees > 0], return_counts=True)
    tails = _from_each_on(counts)
    starts = np.flatnonzero(tails[:-1] >= _LEAST_TAIL)
    alphas = _likeliest(values[starts], (_from_each_on(counts * np.log(values)) / tails)[starts])
    fits = []
    for start, alpha in zip(starts, alphas, strict=True):
        law = PowerLaw(float(alpha), int(values[start]), int(tails[start]), 0.0)
        # Both curves are steps, so they are farthest apart at a degree that occurs or just past it.
        gaps = [
            law.ccdf(values[start:] + past) - (tails - past * counts)[start:] / law.tail
            for past in (0, 1)
        ]
        fits.append(replace(law, distance=float(np.abs(gaps).max())))
    return min(fits, key=lambda law: law.distance, default=None)


def _likeliest(k_min: NDArray[np.int64], mean_log: NDArray[np.float64]) -> NDArray[np.float64]:
    """Golden-section search on the log-likelihood, which is concave, for every k_min at once."""
    from scipy.special import zeta

    low, high = (np.full(len(k_min), bound) for bound in _ALPHA_RANGE)
    for _ in range(40):
        left, right = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
        is_left = (
            np.log(zeta(left, k_min)) + left * mean_log
            < np.log(zeta(right, k_min)) + right * mean_log
        )
        low, high = np.where(is_left, low, left), np.where(is_left, right, high)
    return (low + high) / 2


def _from_each_on(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values[::-1])[::-1]
