from itertools import permutations
from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from owlnets.metrics import Ranking, auc

scores = st.lists(st.integers(-2, 3), min_size=1, max_size=30)
few_scores = st.lists(st.integers(0, 2), min_size=1, max_size=3)


@given(scores, scores)
def test_auc_and_average_precision_agree_with_scikit_learn(positives, negatives):
    truth = [1] * len(positives) + [0] * len(negatives)
    assert auc(positives, negatives) == pytest.approx(roc_auc_score(truth, positives + negatives))
    expected = average_precision_score(truth, positives + negatives)
    assert Ranking.of(positives, negatives).average_precision() == pytest.approx(expected)


@given(few_scores, few_scores)
def test_ties_count_as_the_mean_over_every_way_to_break_them(positives, negatives):
    items = [(score, True) for score in positives] + [(score, False) for score in negatives]
    orders = [
        [hit for _, hit in sorted(order, key=lambda item: -item[0])]
        for order in permutations(items)
    ]
    ranks = np.array(
        [
            order[:place].count(False) + 1
            for order in orders
            for place, hit in enumerate(order)
            if hit
        ]
    )
    ranking = Ranking.of(positives, negatives)
    assert ranking.precision() == pytest.approx(
        np.mean([order[: len(positives)] for order in orders])
    )
    assert ranking.precision(2) == pytest.approx(np.mean([order[:2] for order in orders]))
    assert ranking.hits(2) == pytest.approx(np.mean(ranks <= 2))
    assert ranking.mrr() == pytest.approx(np.mean(1 / ranks))


@given(scores, scores, scores)
def test_negatives_may_come_in_blocks_and_zeros_as_a_count(positives, first, second):
    parts = Ranking.of(positives, first) + Ranking.of(positives, second, zeros=3)
    assert parts.auc() == pytest.approx(auc(positives, first + second + [0, 0, 0]))


def test_scores_that_differ_only_by_rounding_are_tied():
    assert auc([0.1 + 0.2], [0.3]) == 0.5
    assert auc([2e-300], [1e-300]) == 1
    assert auc([np.inf], [np.inf, 1]) == 0.75


def test_nothing_to_compare_gives_nan_and_a_nan_score_is_refused():
    assert isnan(auc([], [1]))
    assert isnan(auc([1], []))
    with pytest.raises(ValueError, match="NaN"):
        auc([1], [np.nan, 0])
