from dataclasses import replace
from itertools import combinations
from math import log, sqrt

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from owlnets import InputError, predict
from owlnets.network.breadth_first import distances
from owlnets.prediction import predictors
from owlnets.prediction.pairs.communities import blocks_of
from owlnets.prediction.pairs.resolvent import EXACT, Resolvent
from tests.prediction import oracle
from tests.prediction.networks import named, numbered

edge_lists = st.lists(
    st.tuples(st.integers(0, 9), st.integers(0, 9)).filter(lambda e: e[0] != e[1]), min_size=1
)


def scored(graph, method, pairs, **choices):
    return predict(graph, method, pairs=pairs, evidence=False, **choices).table["score"].to_list()


def test_the_registry_has_every_public_predictor_with_a_description():
    assert set(predictors()) == {*oracle.METHODS, "community", "auto"}
    assert all(line.endswith(".") and "\n" not in line for line in predictors().values())


@pytest.mark.parametrize("method", oracle.METHODS)
@settings(max_examples=8)
@given(edge_lists)
def test_each_formula_agrees_with_the_oracle(method, edges):
    graph = nx.empty_graph(11)
    graph.add_edges_from(edges)
    graph = named(graph)
    pairs, expected = list(combinations(graph, 2)), oracle.scores(graph, method)
    assert scored(graph, method, pairs) == pytest.approx(
        [expected(*pair) for pair in pairs], rel=1e-9, abs=1e-40
    )


@pytest.mark.parametrize("method", oracle.METHODS)
def test_the_best_of_many_blocks_are_the_oracles_best(method, monkeypatch):
    monkeypatch.setattr("owlnets.prediction.pairs.blocks._BLOCK_CELLS", 1)
    graph = named(nx.powerlaw_cluster_graph(230, 2, 0.4, seed=1))
    expected = oracle.scores(graph, method)
    links = predict(graph, method, top=30, evidence=False).table
    best = sorted((expected(*pair) for pair in nx.non_edges(graph)), reverse=True)[:30]
    assert links["score"].to_list() == pytest.approx(best)
    assert [expected(*pair) for pair in links.select("source", "target").rows()] == pytest.approx(
        best
    )


@pytest.mark.parametrize("dense_core", [4000, 10])
@pytest.mark.parametrize("damping", [0.01, 0.85])
def test_walk_sums_are_right_in_every_digit_that_ranks_however_small(dense_core, damping):
    graph = nx.disjoint_union(
        nx.connected_watts_strogatz_graph(800, 6, 0.05, seed=0), nx.random_labeled_tree(400, seed=0)
    )
    adjacency = csr_array(nx.to_scipy_sparse_array(graph, dtype=float))
    degree, nodes = adjacency.sum(axis=1), np.arange(0, 1200, 13)
    found = Resolvent(
        degree, damping * adjacency, damping, replace(EXACT, dense_core=dense_core)
    ).columns(nodes)
    expected = np.linalg.inv(np.diag(degree) - damping * adjacency.toarray())[:, nodes]
    np.testing.assert_allclose(found, expected, rtol=1e-11)


@pytest.mark.parametrize("length", [100, 300])
def test_distances_in_a_deep_network(length):
    starts, chain = (
        np.arange(0, length, 3),
        csr_array(nx.to_scipy_sparse_array(nx.path_graph(length))),
    )
    expected = abs(np.arange(length)[:, None] - starts)
    assert (distances(chain, starts) == expected).all()
    assert (distances(chain, starts, most=30) == np.where(expected <= 30, expected, 0)).all()


def test_community_is_the_density_between_groups_corrected_for_degree():
    graph = named(nx.barbell_graph(5, 0))
    graph.remove_edge("n0", "n1")
    # The halves have degrees that add up to 19 and 21. The first holds 9 edges, and one edge joins
    # the two.
    expected = [3 * 3 * 18 / 19**2, 3 * 4 * 1 / (19 * 21)]
    assert scored(graph, "community", [("n0", "n1"), ("n0", "n9")]) == pytest.approx(expected)


def test_communities_are_about_as_modular_as_those_of_networkx():
    graph = named(nx.powerlaw_cluster_graph(400, 3, 0.5, seed=0))
    numbering, ours = numbered(graph)
    member_of, iris = blocks_of(ours)[0], numbering.iris.to_numpy()
    found = nx.community.modularity(
        graph, [set(iris[member_of == group]) for group in set(member_of)]
    )
    assert found > 0.95 * nx.community.modularity(
        graph, nx.community.louvain_communities(graph, seed=0)
    )


@pytest.mark.parametrize(
    ("method", "pair", "expected"),
    [
        ("degree-product", "ac", 2 * 5),
        ("common-neighbors", "ac", (2 + 4) / 2),
        ("jaccard", "ac", 3 / (2 + 5 - 3)),
        ("adamic-adar", "ac", 3 / log(2)),
        ("resource-allocation", "ac", 3 / 6),
        ("l3", "ad", 2 * 4 * 1 / sqrt(6 * 5)),
    ],
)
def test_weights_enter_the_formulas_only_when_asked_for(method, pair, expected):
    graph = nx.Graph(
        [("a", "b", {"weight": 2}), ("b", "c", {"weight": 4}), ("c", "d", {"weight": 1})]
    )
    assert scored(graph, method, [tuple(pair)], weighted=True) == pytest.approx([expected])
    assert scored(graph, method, [tuple(pair)]) == pytest.approx(
        [oracle.scores(graph, method)(*pair)]
    )


def test_beta_and_restart_can_be_chosen():
    graph, pair = named(nx.cycle_graph(7)), ("n0", "n3")
    assert scored(graph, "katz", [pair], katz_beta=0.45) == pytest.approx(
        [oracle.scores(graph, "katz", 0.45)(*pair)]
    )
    expected = oracle.scores(graph, "rooted-pagerank", restart=0.85)(*pair)
    assert scored(graph, "rooted-pagerank", [pair], restart=0.85) == pytest.approx([expected])


def test_katz_never_diverges():
    with pytest.raises(InputError, match=r"beta below 0\.5"):
        predict(nx.cycle_graph(7), "katz", katz_beta=0.5)
    heavy = nx.cycle_graph(7)
    nx.set_edge_attributes(heavy, 5000, "weight")
    assert predict(heavy, "katz", weighted=True).parameters["katz_beta"] == pytest.approx(
        0.5 / 10_000
    )
