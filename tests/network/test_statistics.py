import json
import math

import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from owlnets import InputError
from owlnets.formats import as_network
from owlnets.network.statistics import compare, degree_ccdf, fit_power_law, statistics, summary


def by_networkx(graph):
    largest = graph.subgraph(max(nx.connected_components(graph), key=len))
    degrees = np.array([degree for _, degree in graph.degree])
    cliques = [len(clique) for clique in nx.find_cliques(graph)]
    return {
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "mean_degree": degrees.mean(),
        "density": nx.density(graph),
        "components": nx.number_connected_components(graph),
        "diameter": nx.diameter(largest),
        "mean_path_length": nx.average_shortest_path_length(largest),
        "clustering": nx.average_clustering(graph),
        "assortativity": nx.degree_assortativity_coefficient(graph),
        "heterogeneity": (degrees**2).mean() / degrees.mean() ** 2,
        "maximal_cliques": len(cliques),
        "largest_clique": max(cliques),
    }


def assert_agrees(graph):
    found, expected = statistics(graph), by_networkx(graph)
    assert {name: getattr(found, name) for name in expected} == pytest.approx(expected)
    assert not found.estimates


@given(st.integers(30, 70), st.floats(0.06, 0.6), st.integers(0, 99))
def test_random_graphs_agree_with_networkx(size, density, seed):
    assert_agrees(nx.gnp_random_graph(size, density, seed))


def test_cliques_wider_than_a_machine_word_agree_with_networkx():
    graph = nx.complete_graph(140)
    graph.remove_edges_from([(0, 139), (5, 70), (70, 71), (64, 128), (3, 4)])
    graph.add_node("alone")
    assert_agrees(graph)


def test_what_is_undefined_is_none():
    assert statistics(nx.Graph()).mean_degree is None
    lone = statistics(nx.empty_graph(3))
    assert (lone.components, lone.maximal_cliques, lone.diameter, lone.heterogeneity) == (
        3,
        3,
        None,
        None,
    )
    edge = statistics(nx.MultiGraph([(1, 2), (2, 1), (1, 1)]))
    assert (edge.edges, edge.diameter, edge.assortativity, edge.power_law_alpha) == (
        1,
        1,
        None,
        None,
    )


def test_negative_and_predicted_edges_do_not_count(varied_network):
    assert (
        statistics(varied_network).edges,
        statistics(varied_network, include_predicted=True).edges,
    ) == (3, 4)


def test_sampled_paths_are_marked_and_close(monkeypatch):
    monkeypatch.setattr(summary, "PATH_STEPS", 1)
    grid = nx.grid_2d_graph(30, 30)
    found = statistics(grid)
    assert (found.text("diameter"), found.estimates["mean_path_length"]) == ("at least 58", "about")
    assert found.mean_path_length == pytest.approx(20, rel=0.03)
    assert statistics(grid, exact=True).mean_path_length == pytest.approx(20)


def test_exponentially_many_cliques_give_a_lower_bound(monkeypatch):
    monkeypatch.setattr(summary, "CLIQUE_STEPS", 100_000)
    found = statistics(nx.complete_multipartite_graph(*[3] * 30))
    assert 0 < found.maximal_cliques < 3**30
    assert found.estimates["maximal_cliques"] == "at least"


def test_the_fit_finds_a_known_exponent_above_noise():
    random = np.random.default_rng(0)
    drawn = random.zipf(2.5, 300_000)
    law = fit_power_law(np.r_[drawn[drawn >= 5], random.integers(1, 5, 5000)])
    assert law.alpha == pytest.approx(2.5, abs=0.05)
    assert 5 <= law.k_min <= 10


def test_the_fit_is_scipys_likeliest_and_its_distance_the_greatest_gap():
    degrees = np.random.default_rng(1).zipf(2.2, 2000)
    law = fit_power_law(degrees)
    tail = degrees[degrees >= law.k_min]

    def likelihood(alpha):
        return (
            stats.zipf.logpmf(tail, alpha) - math.log(stats.zipf.sf(law.k_min - 1, alpha))
        ).sum()

    assert likelihood(law.alpha) > max(likelihood(law.alpha - 0.001), likelihood(law.alpha + 0.001))
    expected = np.cumsum(stats.zipf.pmf(np.arange(law.k_min, tail.max() + 1), law.alpha))
    seen = np.cumsum(np.bincount(tail)[law.k_min :]) / len(tail)
    assert law.distance == pytest.approx(
        np.abs(expected / stats.zipf.sf(law.k_min - 1, law.alpha) - seen).max()
    )


def test_the_ccdf_counts_all_nodes():
    assert [each.tolist() for each in degree_ccdf([0, 1, 1, 3])] == [[1, 3], [0.75, 0.25]]


@pytest.fixture
def pairs_and_their_owl():
    """Forty separate edges, and the same with an inner node in each that points to one shared
    class."""
    ends = [(f"p{n}", f"q{n}") for n in range(40)]
    owl = nx.Graph([(end, f"inner {p}") for p, q in ends for end in (p, q, "Restriction")])
    return as_network(pl.DataFrame(ends, ["protein", "place"], orient="row")), as_network(owl)


def test_samples_reach_through_owl_but_not_through_its_vocabulary(pairs_and_their_owl):
    table = compare(*pairs_and_their_owl, role="protein", samples=6, size=5)
    nodes = table.row(by_predicate=pl.col("statistic") == "nodes", named=True)
    assert (nodes["mean_first"], nodes["mean_second"], nodes["u"]) == (10, 16, 0)
    assert nodes["p_value"] == pytest.approx(stats.mannwhitneyu([10] * 6, [16] * 6).pvalue)


def test_a_sample_must_be_smaller_than_the_role(pairs_and_their_owl):
    with pytest.raises(InputError, match="share 40 nodes of the role 'protein'"):
        compare(*pairs_and_their_owl, role="protein")


def test_the_command_shows_networks_side_by_side(cli, tmp_path, monkeypatch, pairs_and_their_owl):
    monkeypatch.chdir(tmp_path)
    for network, name in zip(pairs_and_their_owl, ("a.nets", "b.nets"), strict=True):
        network.write(name)
    assert "nodes\t80\t121\t" in cli("stats", "a.nets", "b.nets").stdout
    assert [
        each["edges"] for each in json.loads(cli("stats", "a.nets", "b.nets", "--json").stdout)
    ] == [40, 120]
    assert "p_value" in cli("stats", "a.nets", "b.nets", "--compare", "--samples", 3).stdout


def test_samples_share_the_bounds_unless_they_must_be_exact(monkeypatch):
    monkeypatch.setattr(summary, "CLIQUE_STEPS", 100_000)
    graph = nx.gnp_random_graph(40, 0.5, seed=0)
    assert not statistics(graph).estimates
    bounded, exact = (
        compare(graph, graph, samples=2, size=30, exact=flag) for flag in (False, True)
    )
    assert bounded.filter("estimate")["statistic"].to_list() == [
        "maximal_cliques",
        "largest_clique",
    ]
    assert exact.filter(statistic="maximal_cliques")["mean_first"][0] == len(
        list(nx.find_cliques(graph))
    )
