"""How well scores put positives above negatives: counted exactly, with ties shared out."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Scores closer than this share of their size differ only by rounding, and so are tied.
TIE_TOLERANCE = 1e-11
# Whole numbers, unless they are estimated from a sample.
Counts = NDArray[Any]


def auc(positives: ArrayLike, negatives: ArrayLike) -> float:
    """(wins + ½ ties) / comparisons, over every pair of a positive and a negative.

    NaN if either side is empty.
    """
    return Ranking.of(positives, negatives).auc()


@dataclass(frozen=True)
class Ranking:
    """Where each positive stands among the negatives: how many are `above` it, and how many are
    `tied` with it.

    Rankings of the same positives add up, so the negatives can come in blocks and need never be
    held together. Each figure is NaN where there is nothing to compare.
    """

    positives: NDArray[np.float64]
    above: Counts
    tied: Counts
    negatives: float

    @classmethod
    def of(cls, positives: ArrayLike, negatives: ArrayLike = (), *, zeros: int = 0) -> Ranking:
        """`zeros` counts further negatives that score 0, which sparse scores need not list."""
        scores, others = np.asarray(positives, np.float64).ravel(), np.sort(np.ravel(negatives))
        if np.isnan(scores).any() or np.isnan(others[-1:]).any():
            raise ValueError("A score is NaN, so it has no rank.")
        less, more = scores * (1 - TIE_TOLERANCE), scores * (1 + TIE_TOLERANCE)
        below = others.searchsorted(np.minimum(less, more), "left")
        not_above = others.searchsorted(np.maximum(less, more), "right")
        above = len(others) - not_above + zeros * (scores < 0)
        return cls(scores, above, not_above - below + zeros * (scores == 0), len(others) + zeros)

    def __add__(self, other: Ranking) -> Ranking:
        return Ranking(
            self.positives,
            self.above + other.above,
            self.tied + other.tied,
            self.negatives + other.negatives,
        )

    def only(self, chosen: NDArray[np.bool_]) -> Ranking:
        """Some of the positives, against the same negatives."""
        return Ranking(
            self.positives[chosen], self.above[chosen], self.tied[chosen], self.negatives
        )

    def scaled(self, factor: float) -> Ranking:
        """With each negative standing for `factor` of them."""
        return Ranking(
            self.positives, self.above * factor, self.tied * factor, self.negatives * factor
        )

    def auc(self) -> float:
        return 1 - _mean(self.above + self.tied / 2) / self.negatives if self.negatives else np.nan

    def precision(self, top: int | None = None) -> float:
        """The share of positives among the `top` best of all; by default, as many as there are
        positives."""
        top = min(top or len(self.positives), len(self.positives) + round(self.negatives))
        ahead, level = self.above + self._own.above, self.tied + self._own.tied
        return (
            float(np.clip((top - ahead) / level, 0, 1).sum() / top)
            if len(self.positives)
            else np.nan
        )

    def average_precision(self) -> float:
        """The mean, over the positives, of the precision among all that score at least as high."""
        found = self._own.above + self._own.tied
        return _mean(found / (found + self.above + self.tied))

    def hits(self, k: int) -> float:
        """The share of positives with fewer than `k` negatives ahead of them."""
        return _mean(np.clip((k - self.above) / (self.tied + 1), 0, 1))

    def mrr(self) -> float:
        """The mean of 1/rank, each positive being ranked among the negatives alone."""
        return _mean(
            (_harmonic(self.above + self.tied + 1) - _harmonic(self.above)) / (self.tied + 1)
        )

    @cached_property
    def _own(self) -> Ranking:
        return Ranking.of(self.positives, self.positives)


def _mean(values: NDArray[np.floating]) -> float:
    return float(values.mean()) if len(values) else np.nan


def _harmonic(counts: Counts) -> NDArray[np.float64]:
    """1 + 1/2 + ... + 1/n, less Euler's constant."""
    from scipy.special import digamma

    return digamma(counts + 1.0)
