"""The hinge loss over all ordered pairs of samples, by a sort and prefix sums, with no pair built.

A pair (i, j), with i in the higher class, falls short of its margin by z = ρ − (f(i) − f(j)). Once
each class is sorted by f, the partners of j in one higher class that fall short are a run at the
start of that class.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, issparse

from owlnets.similarity.matrices import Matrix

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

# So many samples at a time stay in the processor's cache, which keeps the cost of each the same at
# any size.
_ROWS_AT_ONCE = 4096


class OrderedPairs:
    """Samples sorted by class, highest first, with `margins[a, b]` between the classes a < b.

    A *window* is one sample and one class above it.
    """

    def __init__(self, sizes: Integers, margins: Floats) -> None:
        self.bounds = np.r_[0, np.cumsum(sizes)]
        self.size = int(self.bounds[-1])
        classes = np.repeat(np.arange(len(sizes)), sizes)
        self.lower = np.concatenate([np.arange(start, self.size) for start in self.bounds[1:-1]])
        upper = np.repeat(np.arange(len(sizes) - 1), self.size - self.bounds[1:-1])
        self.first = self.bounds[upper]
        self.margins = margins[upper, classes[self.lower]]
        self.widest = float(self.margins.max())
        self._window_bounds = np.r_[0, np.cumsum(self.size - self.bounds[1:-1])]

    def order(self, scores: Floats) -> Integers:
        spans = zip(self.bounds, self.bounds[1:], strict=False)
        return np.concatenate([start + np.argsort(scores[start:stop]) for start, stop in spans])

    def below(self, ranked: Integers, limits: Integers) -> Integers:
        """For each window, the place in `ranked` where its higher class reaches its limit."""
        places = np.empty_like(limits)
        for upper, (start, stop) in enumerate(
            zip(self._window_bounds, self._window_bounds[1:], strict=False)
        ):
            scores = ranked[self.bounds[upper] : self.bounds[upper + 1]]
            places[start:stop] = np.searchsorted(scores, limits[start:stop])
        return places + self.first


class Hinge:
    """The loss at given scores, smoothed so that a pair pulls with α = clip(z / width, 0, 1).

    `pull` is each sample's sum of α, positive where it is the higher of the pair. `band_pull`
    counts only the pairs of the *band*, 0 < z < width, which alone give the smoothed loss its
    curvature. `reward` is Σ αρ, and `worst` the greatest z / ρ.
    """

    def __init__(self, pairs: OrderedPairs, scores: Floats, width: float) -> None:
        # In fixed point, differences of prefix sums are exact, however narrow the band.
        unit = (np.ptp(scores) + pairs.widest) * max(pairs.size, 1024) / 2.0**61
        self._order, self._lower = pairs.order(scores), pairs.lower
        ranked = np.rint((scores[self._order] - scores.min()) / unit).astype(np.int64)
        limits = ranked[pairs.lower] + np.rint(pairs.margins / unit).astype(np.int64)
        steps = max(1.0, np.rint(width / unit))
        start, stop = (
            pairs.below(ranked, limits - int(min(steps, 2.0**61))),
            pairs.below(ranked, limits),
        )
        self._start, self._stop = start, stop
        sums = np.r_[0, np.cumsum(ranked)]
        at_stop = sums[stop]
        self.loss = unit * float(
            ((stop - pairs.first) * limits - (at_stop - sums[pairs.first])).sum(dtype=float)
        )
        self.worst = unit * float(((limits - ranked[pairs.first]) / pairs.margins).max(initial=0))

        full, partial = (
            start - pairs.first,
            ((stop - start) * limits - (at_stop - sums[start])) / steps,
        )
        self._partners = _covering(start, stop, 1, pairs.size)
        upper_partial = (
            _covering(start, stop, limits, pairs.size) - self._partners * ranked
        ) / steps
        upper_full = _covering(pairs.first, start, 1, pairs.size)
        self.reward = float((full + partial) @ pairs.margins)
        self.band_pull = self._unsorted(
            upper_partial - np.bincount(pairs.lower, partial, pairs.size)
        )
        self.pull = self.band_pull + self._unsorted(
            upper_full - np.bincount(pairs.lower, full, pairs.size)
        )

    def band(self) -> Band:
        used = self._stop > self._start
        lower, start, stop = self._lower[used], self._start[used], self._stop[used]
        degrees = self._partners + np.bincount(lower, stop - start, len(self._order))
        place = np.r_[0, np.cumsum(degrees > 0)]
        size = int(place[-1])
        ends = (np.tile(place[lower], 2), np.r_[place[stop], place[start]])
        runs = csr_array((np.repeat([1.0, -1.0], len(lower)), ends), shape=(size, size + 1))
        return Band(self._order[degrees > 0], degrees[degrees > 0], runs, runs.T)

    def _unsorted(self, values: NDArray) -> Floats:
        restored = np.empty(len(values))
        restored[self._order] = values
        return restored


@dataclass(frozen=True)
class Band:
    """The graph of the pairs in the band, on the `samples` that have any.

    `runs` turns prefix sums into the sums of runs.
    """

    samples: Integers
    degrees: NDArray
    runs: csr_array
    runs_transposed: csc_array

    def half_form(self, left: Matrix, right: Floats) -> Floats:
        """H such that H + Hᵀ = leftᵀ · Laplacian · right, where `left` is `right`."""
        parts = [
            slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(right), _ROWS_AT_ONCE)
        ]
        sums = np.zeros((len(right) + 1, right.shape[1]))
        for part in parts:
            np.add(np.cumsum(right[part], axis=0), sums[part.start], out=sums[1:][part])
        half = np.zeros((left.shape[1], right.shape[1]))
        for part in parts:
            half += left[part].T @ (
                self.degrees[part, None] / 2 * right[part] - self.runs[part] @ sums
            )
        return half

    def diagonal(self, rows: Matrix) -> Floats:
        """For each feature, the sum over the samples of its square times their partners."""
        return (
            self.degrees @ rows**2
            if issparse(rows)
            else np.einsum("i,ij,ij->j", self.degrees, rows, rows)
        )

    def laplacian(self, values: Floats) -> Floats:
        from_above = self.runs @ np.cumulative_sum(values, include_initial=True)
        from_below = -np.cumsum(self.runs_transposed @ values)[:-1]
        return self.degrees * values - from_above - from_below


def _covering(starts: Integers, stops: Integers, values: Integers | int, size: int) -> Integers:
    """For each place, the sum of the values of the runs that cover it."""
    changes = np.zeros(size + 1, np.int64)
    np.add.at(changes, starts, values)
    np.subtract.at(changes, stops, values)
    return np.cumsum(changes[:-1])
