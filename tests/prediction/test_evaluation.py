from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from owlnets import EdgeType, InputError, OwlnetsWarning, evaluate, parallel
from owlnets.formats import as_network
from tests.prediction import oracle
from tests.prediction.networks import (
    BINDS,
    EX,
    INHIBITS,
    TARGETS,
    grouped_drugs,
    named,
    pharmacy,
    typed,
)


def gold(*pairs):
    return pl.DataFrame(list(pairs), ["source", "target"], orient="row")


@pytest.mark.parametrize("method", oracle.METHODS)
def test_figures_agree_with_scikit_learn_on_the_oracles_scores(method, monkeypatch):
    monkeypatch.setattr("owlnets.prediction.pairs.blocks._BLOCK_CELLS", 1)
    later = named(nx.powerlaw_cluster_graph(80, 2, 0.6, seed=2))
    earlier = later.copy()
    earlier.remove_edges_from([*list(later.edges)[::4], *later.edges("n79")])
    score, pairs = oracle.scores(earlier, method), list(nx.non_edges(earlier))
    scores = np.array([float(f"{score(*pair):.10e}") for pair in pairs])
    true = np.array([later.has_edge(*pair) for pair in pairs])
    attached = np.array([all(earlier.degree[end] for end in pair) for pair in pairs])
    row = evaluate(earlier, method, against=later).row(0, named=True)
    assert (row["positives"], row["negatives"]) == (true.sum(), (~true).sum())
    assert row["auc"] == pytest.approx(roc_auc_score(true, scores), abs=1e-5)
    assert row["auc_attached"] == pytest.approx(
        roc_auc_score(true[attached], scores[attached]), abs=1e-5
    )
    assert row["average_precision"] == pytest.approx(
        average_precision_score(true, scores), abs=1e-4
    )


def test_the_table_has_a_row_for_each_method_and_fraction():
    table = evaluate(nx.karate_club_graph(), ["Katz", "resource_allocation"], [0.1, 0.5], repeats=3)
    assert table.columns[:7] == [
        "method",
        "hold_out",
        "repeats",
        "auc",
        "auc_sd",
        "auc_attached",
        "precision",
    ]
    assert table.select("method", "hold_out", "repeats", "positives", "negatives").rows() == [
        (method, fraction, 3, hidden, 34 * 33 // 2 - 78)
        for fraction, hidden in ((0.1, 8), (0.5, 39))
        for method in ("katz", "resource-allocation")
    ]
    assert table.filter("best")["auc_attached"].to_list() == [
        max(table["auc_attached"][i : i + 2]) for i in (0, 2)
    ]


def test_typed_candidates_are_the_pairs_that_fit_an_edge_type():
    assert evaluate(pharmacy(), "l3", repeats=1)["negatives"][0] == 3 * 4 + 6 - 7
    assert evaluate(pharmacy(), "l3", repeats=1, candidates="all")["negatives"][0] == 21 - 7


def test_a_denied_pair_is_neither_an_edge_nor_a_candidate():
    never = EdgeType("never", "drug", "protein", EX + "targets", quantifier="not")
    assert (
        evaluate(pharmacy("d1 never p3", kinds=[never]), "l3", repeats=1)["negatives"][0]
        == 3 * 4 + 6 - 7 - 1
    )


def test_all_the_edges_of_a_pair_hide_together():
    pairs = grouped_drugs()
    single = typed([(d, "targets", p) for d, p in pairs], TARGETS)
    double = typed(
        [(d, kind, p) for d, p in pairs for kind in ("targets", "inhibits")], TARGETS, INHIBITS
    )
    one, other = (
        evaluate(each, "shortest-path").drop("^filtered.*$", "questions")
        for each in (single, double)
    )
    assert one.equals(other)


def test_each_edge_type_is_ranked_among_its_own_candidates():
    table = evaluate(
        pharmacy(), "common-neighbors", against=gold(("d1", "p3"), ("p1", "p2")), by_edge_type=True
    )
    # p1 and p2 share two drugs, more than any other proteins. d1 and p3 share nothing, like three
    # other such pairs.
    assert table.select("edge_type", "positives", "negatives").rows() == [
        (None, 2, 9),
        ("binds", 1, 4),
        ("targets", 1, 5),
    ]
    assert table["auc"].to_list()[1:] == pytest.approx([1, 1.5 / 5])


def test_a_gold_list_may_use_labels_and_says_what_it_leaves_out():
    pairs = gold(
        ("Aspirin", "PPARG"), ("Aspirin", "Ibuprofen"), ("Aspirin", "COX-1"), ("Aspirin", "p99")
    )
    with pytest.warns(OwlnetsWarning) as warnings:
        table = evaluate(pharmacy(), "l3", against=pairs)
    assert (table["positives"][0], table["auc"][0]) == (1, 1)
    assert "'p99'" in str(warnings[0].message)
    assert "1 new pair that no edge type fits" in str(warnings[1].message)


def test_the_papers_experiment_runs_beside_a_second_network():
    table = evaluate(pharmacy(), paper=True, beside=nx.karate_club_graph(), repeats=1)
    assert table.height == 2 * 7 * 12
    assert table["hold_out"].unique().sort().to_list() == [0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95]
    assert dict(table.select("network", "negatives").rows()) == {"main": 21 - 7, "beside": 561 - 78}


def test_past_the_limit_the_figures_are_estimates_and_say_so():
    graph = as_network(nx.watts_strogatz_graph(1000, 10, 0.2, seed=0))
    exact = evaluate(graph, "jaccard", repeats=3)
    with pytest.warns(OwlnetsWarning, match="estimates"):
        sampled = evaluate(graph, "jaccard", repeats=3, max_pairs=150_000)
    odds = [table["negatives"][0] / table["positives"][0] for table in (exact, sampled)]
    assert odds[1] == pytest.approx(odds[0], rel=0.15)
    for figure in ("auc", "precision"):
        assert sampled[figure][0] == pytest.approx(exact[figure][0], abs=0.04)


def test_an_estimate_keeps_the_hidden_edges_of_a_hub_in_proportion():
    graph = nx.star_graph(1000)
    graph.add_edges_from((n, n + 1) for n in range(1, 1000, 3))
    exact = evaluate(graph, "degree-product", repeats=2)
    with pytest.warns(OwlnetsWarning, match="estimates"):
        sampled = evaluate(graph, "degree-product", repeats=2, max_pairs=25_000)
    assert sampled["auc"][0] == pytest.approx(exact["auc"][0], abs=0.03)


@pytest.mark.parametrize("repeats", [1, 2])
def test_neither_the_workers_nor_the_order_of_the_edges_changes_a_result(repeats, monkeypatch):
    monkeypatch.setattr("owlnets.prediction.pairs.blocks._BLOCK_CELLS", 1)
    rows = [(d, "targets", p) for d, p in grouped_drugs(groups=5)] + [("p0.0", "binds", "p1.0")]
    with parallel.workers(1):
        alone = evaluate(typed(rows, TARGETS, BINDS), repeats=repeats)
    with parallel.workers(3):
        assert evaluate(typed(rows[::-1], TARGETS, BINDS), repeats=repeats).equals(alone)


def test_another_seed_hides_other_edges():
    first, second = (evaluate(nx.karate_club_graph(), "l3", seed=seed)["auc"][0] for seed in (0, 1))
    assert first != second


@pytest.mark.parametrize(
    ("graph", "choices", "message"),
    [
        (nx.empty_graph(3), {}, "no edge to learn from"),
        (nx.Graph([(1, 1)]), {}, "no edge to learn from"),
        (nx.path_graph(2), {}, "only one pair"),
        (nx.complete_graph(5), {}, "no missing edge"),
        (typed([(d, "targets", p) for d in "ab" for p in "xy"], TARGETS), {}, "Try all pairs"),
        (nx.path_graph(5), {"hold_out": 10}, "0.1 for 10%"),
        (nx.path_graph(5), {"hold_out": float("nan")}, "between 0 and 1"),
        (nx.path_graph(5), {"repeats": 0}, "at least 1"),
        (nx.path_graph(5), {"seed": -1}, "0 or more"),
        (nx.path_graph(5), {"methods": ["kats"]}, "Did you mean 'katz'"),
        (nx.path_graph(5), {"candidates": "some"}, "typed, all"),
        (nx.path_graph(5), {"against": nx.path_graph(5)}, "no new candidate pair"),
        (nx.path_graph(5), {"against": nx.cycle_graph(5), "hold_out": 0.1}, "hides no edges"),
        (nx.path_graph(4), {"against": gold(*combinations("0123", 2))}, "no missing edge"),
    ],
)
def test_what_cannot_be_measured_is_refused_by_name(graph, choices, message):
    with pytest.raises(InputError, match=message):
        evaluate(graph, **choices)


def test_a_figure_that_does_not_exist_is_null():
    table = evaluate(nx.Graph([(1, 2), (3, 4)]), repeats=2)
    assert table["auc_attached"].null_count() == table.height
    assert table["auc"].to_list() == [0.5] * table.height
