"""Upper tails of distributions for many tests at once, and their adjustment."""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from owlnets import parallel
from owlnets.similarity.overlap import Scores, spans

Counts = NDArray[np.integer]

# A tail too small for a float is given as this, so that its logarithm stays finite.
SMALLEST_P = 1e-300
_CELLS_AT_ONCE = 1 << 17


def benjamini_hochberg(p_values: Scores, tests: int | None = None) -> Scores:
    """Adjusted p-values, in the same order. If there were more `tests`, the others had p = 1."""
    order = np.argsort(p_values)[::-1]
    scaled = p_values[order] * (tests or len(order)) / np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(scaled)
    return np.minimum(adjusted, 1)


def hypergeometric_tail(k: Counts, n: Counts, K: Counts, N: Counts) -> Scores:
    """P(X ≥ k), where X of n items drawn from N are among the K that are marked.

    SciPy's `hypergeom.sf` gives the same, but would take most of an enrichment's time.
    """
    # The sum leads away from the mean, so that its terms fall. Below the mean that gives P(X < k),
    # which is the upper tail of the unmarked items.
    is_low = k * N <= n * K
    k, K = np.where(is_low, n - k + 1, k), np.where(is_low, N - K, K)
    tail = np.zeros(len(k))
    possible = k <= np.minimum(n, K)
    tail[possible] = _falling_tail(k[possible], n[possible], K[possible], N[possible])
    return np.where(is_low, 1 - tail, tail).clip(SMALLEST_P, 1)


def _falling_tail(k: Counts, n: Counts, K: Counts, N: Counts) -> Scores:
    log_factorial = _log_factorials(1 << int(N.max(initial=0)).bit_length())

    def log_choose(a: Counts, b: Counts) -> Scores:
        return log_factorial[a] - log_factorial[b] - log_factorial[a - b]

    first = np.exp(log_choose(K, k) + log_choose(N - K, n - k) - log_choose(N, n))
    total, term, active = np.ones(len(k)), np.ones(len(k)), np.arange(len(k))
    while len(active):
        # P(X = k + 1) / P(X = k), for the next few k.
        at = k[active] + np.arange(8.0)[:, None]
        marked, drawn = K[active] - at, n[active] - at
        ratios = marked * drawn / ((at + 1) * (N[active] - K[active] - drawn + 1))
        terms = term[active] * np.cumprod(ratios, axis=0)
        total[active] += terms.sum(axis=0)
        term[active] = terms[-1]
        active, k = active[terms[-1] > 1e-16], k + len(at)
    return first * total


@lru_cache(maxsize=2)
def _log_factorials(count: int) -> Scores:
    return np.fromiter(map(math.lgamma, range(1, count + 1)), float, count)


def sum_tail(histograms: Counts, draws: int, sums: Counts) -> Scores:
    """For each row, the chance that `draws` independent values add up to at least its sum.

    A row of `histograms` tells how often each of the values 0, 1, 2, ... occurs.
    """
    tail, rows = np.ones(len(sums)), np.flatnonzero(sums > 0)
    blocks = spans(np.full(len(rows), draws * histograms.shape[1]), _CELLS_AT_ONCE)
    pieces = [(histograms[rows[block]], sums[rows[block]]) for block in blocks]
    tails = parallel.each(_convolved_tail, draws, pieces, "Finding p-values")
    tail[rows] = np.concatenate([np.empty(0), *tails])
    return tail.clip(SMALLEST_P, 1)


def _convolved_tail(draws: int, piece: tuple[Counts, Counts]) -> Scores:
    """By the Fourier transform, whose rounding would hide any tail under 1e-15.

    So each value v is first weighted by exp(θv), which moves the mean to the observed sum
    (exponential tilting), and the weights are taken out again afterwards.
    """
    from scipy import fft

    histograms, sums = piece
    chances = histograms / histograms.sum(axis=1, keepdims=True)
    values, each = np.arange(chances.shape[1]), np.arange(len(sums))
    thetas = np.r_[0, np.geomspace(0.05, 600, 40)] / len(values)
    weights = np.exp(np.outer(thetas, values))
    moments = chances @ weights.T
    log_bounds = draws * np.log(moments) - np.outer(sums, thetas)  # Chernoff's
    best = log_bounds.argmin(axis=1)
    tilted = chances * weights[best] / moments[each, best, None]
    length = fft.next_fast_len(draws * (len(values) - 1) + 1, real=True)
    convolved = fft.irfft(fft.rfft(tilted, length) ** draws, length)
    # Row i of `beyond` starts at its own sum.
    beyond = sliding_window_view(np.pad(convolved, ((0, 0), (0, length))), length, 1)[each, sums]
    untilting = np.exp(-np.outer(thetas, np.arange(length)))
    return np.exp(log_bounds[each, best]) * np.vecdot(beyond, untilting[best])
