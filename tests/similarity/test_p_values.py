from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from owlnets.similarity.p_values import benjamini_hochberg, hypergeometric_tail, sum_tail


@pytest.mark.parametrize("most", [8, 300, 30_000])
def test_the_hypergeometric_tail_is_scipys_on_both_sides_of_the_mean(most):
    random = np.random.default_rng(most)
    N = random.integers(1, most, 400)
    K, n = random.integers(0, N + 1, (2, 400))
    k = random.hypergeometric(K, N - K, n) + random.choice([-90, -1, 0, 1, 90], 400)
    k = k.clip(np.maximum(0, n + K - N), np.minimum(n, K))
    expected = stats.hypergeom.sf(k - 1, N, K, n)
    assert hypergeometric_tail(k, n, K, N) == pytest.approx(expected, rel=1e-8, abs=1e-299)


def test_the_adjustment_is_scipys_and_counts_the_tests_that_are_not_listed():
    p = np.random.default_rng(0).choice(np.geomspace(1e-6, 1, 20), 50)
    assert benjamini_hochberg(p) == pytest.approx(stats.false_discovery_control(p))
    padded = stats.false_discovery_control(np.r_[p, np.ones(70)])
    assert benjamini_hochberg(p, 120) == pytest.approx(padded[:50])


@pytest.mark.parametrize("draws", [1, 3, 20])
def test_the_tail_of_a_sum_is_exact_far_below_the_rounding_of_floats(draws):
    histogram = [19_000, 0, 700, 30, 0, 0, 2, 1, 0]
    ways = np.array([1], object)
    for _ in range(draws):
        ways = np.convolve(ways, np.array(histogram, object))
    sums = np.flatnonzero(ways)
    expected = [float(Fraction(ways[total:].sum(), ways.sum())) for total in sums]
    found = sum_tail(np.tile(histogram, (len(sums), 1)), draws, sums)
    assert found == pytest.approx(expected, rel=1e-6, abs=0)
