import math
from itertools import product

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from owlnets import InputError, OwlnetsWarning
from owlnets.similarity.across import correlation, gold_auc, mutual_information, tf_idf
from tests.similarity.across.oracles import World

WORLD = World.random(5, terms=6)
WORLD.sets |= {"a6": {"g11"}, "b6": {"g10", "g11"}}  # these genes are never in the network
IN_NETWORK = set().union(*WORLD.links)
USABLE = [
    pair
    for pair in product(WORLD.terms("a"), WORLD.terms("b"))
    if all(WORLD.sets[term] & IN_NETWORK for term in pair)
]
COUNTS = [
    ("d1", "p1", 3),
    ("d1", "p2", 1),
    ("d2", "p1", 2),
    ("d3", "p3", 1),
    ("d3", "p3", 1),
    ("d3", "p1", 0),
]


@pytest.fixture(scope="module")
def similarity():
    return WORLD.similarity()


def test_many_draws_come_to_the_auc_against_all_usable_pairs_that_are_not_known(similarity):
    gold = USABLE[::3]
    found = gold_auc(similarity, gold, repeats=400)
    for method, auc in found.select("method", "auc").rows():
        scores = [round(getattr(WORLD, method.split(":")[1])(*pair), 12) for pair in USABLE]
        assert auc == pytest.approx(
            roc_auc_score([pair in gold for pair in USABLE], scores), abs=0.005
        )
    assert found.select("repeats", "positives", "negatives").unique().rows() == [
        (400, len(gold), 10 * len(gold))
    ]


def test_gold_rows_may_repeat_turn_round_or_be_unusable(similarity):
    gold = USABLE[:4]
    untidy = [gold[0][::-1], *gold[::-1], ("a6", "b0"), ("a0", "a1"), ("gone", "b0"), ("a", "b0")]
    with pytest.warns(OwlnetsWarning, match="Used 5 of 9 rows"):
        assert gold_auc(similarity, untidy).equals(gold_auc(similarity, gold))
    assert not gold_auc(similarity, gold, seed=1).equals(gold_auc(similarity, gold))


def test_gold_that_leaves_nothing_to_compare_is_refused(similarity):
    with pytest.raises(InputError, match=r"has 0 pairs of .* starts with x, y"):
        gold_auc(similarity, [("x", "y")])
    with pytest.raises(InputError, match="no negatives"):
        gold_auc(similarity, USABLE)


def test_correlation_is_pearsons_over_the_listed_pairs(similarity):
    outside = np.random.default_rng(0).random(len(USABLE))
    found = correlation(
        similarity,
        [(*pair, value) for pair, value in zip(USABLE, outside, strict=True)],
        "infacront",
    )
    expected = np.corrcoef([WORLD.infacront(*pair) for pair in USABLE], outside)[0, 1]
    assert found.select("pearson", "pairs").row(0) == pytest.approx((expected, len(USABLE)))


def test_an_outside_score_must_be_there_and_vary(similarity):
    with pytest.raises(InputError, match="needs a column 'score'"):
        correlation(similarity, USABLE)
    with pytest.raises(InputError, match="the same score"):
        correlation(similarity, [(*pair, 1) for pair in USABLE])


def test_tf_idf_and_mutual_information_by_hand():
    assert tf_idf(COUNTS)["score"].to_list() == pytest.approx(
        [3 / 4 * math.log(3 / 2), 1 / 4 * math.log(3), math.log(3 / 2), math.log(3)]
    )
    assert mutual_information(COUNTS)["score"].to_list() == pytest.approx(
        np.log2([24 / 20, 8 / 4, 16 / 10, 16 / 4])
    )


def test_rows_with_no_count_are_counted():
    mentions = [(disease, phenotype) for disease, phenotype, count in COUNTS for _ in range(count)]
    assert tf_idf(mentions).equals(tf_idf(COUNTS))


def test_a_negative_count_is_refused():
    with pytest.raises(InputError, match="count '-1' is below 0"):
        tf_idf(pl.DataFrame({"source": "d", "target": "p", "count": [-1]}))


def test_counts_are_found_by_name_and_other_numbers_are_not_counts():
    frame = pl.DataFrame(COUNTS, ["disease", "phenotype", "count"], orient="row")
    assert tf_idf(frame.select("count", "disease", disease_name="disease", p="phenotype")).equals(
        tf_idf(COUNTS)
    )
    with pytest.warns(OwlnetsWarning, match="each of its rows counts once"):
        assert tf_idf(frame.rename({"count": "pmid"})).equals(tf_idf(frame.drop("count")))
