import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import log_loss

from owlnets import EdgeType, evaluate, parallel, predict, predictors
from owlnets.formats import as_network
from owlnets.network.vocabulary import SUBCLASS_OF
from owlnets.prediction.graph import Statements
from owlnets.prediction.methods import scorer_for
from owlnets.prediction.pairs.blocks import Block
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.pairs.learned.examples import _negatives, describe
from owlnets.prediction.pairs.learned.features import FeatureSet
from owlnets.prediction.pairs.learned.listed import PairList
from owlnets.prediction.pairs.learned.shortlist import rows_of_the_best, shortlist
from owlnets.prediction.pairs.learned.stack import Stack
from tests.prediction.networks import (
    BINDS,
    EX,
    INHIBITS,
    TARGETS,
    ends,
    grouped_drugs,
    numbered,
    pharmacy,
    typed,
)

IS_A = EdgeType("is a", "protein", "protein", SUBCLASS_OF)


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr("owlnets.prediction.pairs.learned.features.ROW_BUDGET", 0)
    monkeypatch.setattr("owlnets.prediction.pairs.learned.stack._SHORTLIST_ABOVE", 0)


def mixed():
    """Edges of every sort: two-way, one-way, a hierarchy, and weights."""
    random = np.random.default_rng(0)
    rows = [(d, "targets", p) for d, p in grouped_drugs(groups=4)]
    proteins = sorted({p for _, _, p in rows})
    rows += [(str(a), "binds", str(b)) for a, b in random.choice(proteins, (40, 2))]
    rows += [(p, "is a", proteins[number // 3]) for number, p in enumerate(proteins[1:])]
    network = typed(rows, TARGETS, BINDS, IS_A)
    return network.replace(
        edges=network.edges.with_columns(weight=random.random(network.edges.height))
    )


def test_on_a_random_graph_there_is_nothing_to_learn():
    row = evaluate(nx.gnm_random_graph(600, 3600, seed=0), "auto", repeats=2).row(0, named=True)
    assert (row["used"], row["auc"]) == ("auto", pytest.approx(0.5, abs=0.04))


def test_what_was_hidden_changes_no_score():
    """Two graphs that differ only in their hidden edges give every pair the same score."""
    _, left = numbered(nx.powerlaw_cluster_graph(60, 3, 0.5, seed=0))
    x, y = np.triu_indices(60, 1)
    absent, seen = np.setdiff1d(left.keys(x, y), left.linked), []
    for hidden in (absent[:20], absent[-20:]):
        source, target = left.ends(hidden)
        edges = Statements.joined([left.edges, Statements(source, np.zeros(20, int), target)])
        graph = replace(left, edges=edges, weight=np.ones(len(edges))).without(hidden)
        seen.append(
            [
                scorer_for(name, graph).pair_scorer().score_pairs(graph, x, y)
                for name in predictors()
            ]
        )
    assert np.shape(seen) == (2, 13, len(x))
    assert np.array_equal(*seen)


def test_auto_beats_every_formula_where_no_single_one_sees_it_all():
    graph = nx.disjoint_union(
        nx.watts_strogatz_graph(150, 6, 0.05, seed=0), nx.barabasi_albert_graph(150, 3, seed=0)
    )
    table = evaluate(graph, repeats=2)
    assert table.filter("best")["method"].to_list() == ["auto"]


@pytest.mark.filterwarnings("ignore:.*a score of 0")
def test_a_network_too_small_to_learn_from_gets_the_best_formula_by_name():
    links = predict(pharmacy())
    method, formula = links.table["method"][0].split(":")
    assert method == "auto"
    assert formula in links.parameters["used"]
    assert links.table.drop("method").equals(predict(pharmacy(), formula).table.drop("method"))


def test_the_fallback_is_chosen_on_the_networks_own_edges():
    drugs = typed([(d, "targets", p) for d, p in grouped_drugs(groups=3, size=4)], TARGETS)
    assert (
        evaluate(drugs, predict(drugs, top=1).table["method"][0].removeprefix("auto:"))[
            "auc_attached"
        ][0]
        > 0.9
    )


def test_auto_learns_the_edge_type_and_a_second_relation():
    pairs = grouped_drugs()
    rows = [(d, "targets", p) for d, p in pairs] + [
        (d, "inhibits", p) for d, p in pairs if d < "d4"
    ]
    removed = [row for row in rows if row[1] == "inhibits"][::40]
    links = predict(
        typed([row for row in rows if row not in removed], TARGETS, INHIBITS), top=60
    ).table
    found = links.select("source", "edge_type", "target").rows()
    assert set(removed) <= set(found)
    assert all(d[1] == p[1] and (kind == "targets" or d < "d4") for d, kind, p in found)
    assert links["score"].is_between(0, 1).all()


def test_auto_learns_direction():
    random, feeds = np.random.default_rng(0), EdgeType("feeds", relation=EX + "feeds")
    rows = [
        (f"{a:03}", "feeds", f"{b:03}")
        for a in range(120)
        for b in range(a + 1, a + 9)
        if random.random() < 0.7
    ]
    assert np.mean([a < b for a, b in ends(predict(typed(rows, feeds), top=50))]) > 0.9


def test_auto_uses_a_hierarchy():
    """Each drug acts on proteins of one family, which only the hierarchy shows: no protein has two
    drugs."""
    rows = [
        (f"p{f}.{s}.{i}", "is a", f"p{f}.{s}")
        for f in range(30)
        for s in range(4)
        for i in range(2)
    ]
    rows += [(f"p{f}.{s}", "is a", f"p{f}") for f in range(30) for s in range(4)]
    rows += [(f"d{f}", "targets", f"p{f}.{s}.0") for f in range(30) for s in range(3 + f % 2)]
    network = typed(rows, TARGETS, IS_A)
    assert all(
        d[1:] == p[1:].split(".")[0] for d, p in ends(predict(network, top=15, edge_type="targets"))
    )


def test_auto_uses_weights():
    """Strong edges follow groups, and weak ones are noise."""
    groups, noise = (
        nx.planted_partition_graph(20, 10, 0.5, 0, seed=0),
        nx.gnm_random_graph(200, 1500, seed=1),
    )
    hidden = nx.Graph(list(groups.edges)[::10])
    weighted = nx.compose(noise, groups)
    weighted.remove_edges_from(hidden.edges)
    plain = weighted.copy()
    nx.set_edge_attributes(
        weighted, {edge: 1 + groups.has_edge(*edge) for edge in weighted.edges}, "weight"
    )
    with_weights, without = (
        evaluate(graph, "auto", against=hidden)["auc"][0] for graph in (weighted, plain)
    )
    assert 1 - with_weights < (1 - without) / 3


def test_a_node_with_no_edge_is_proposed_only_when_asked_about():
    graph = nx.disjoint_union(nx.barabasi_albert_graph(100, 1, seed=0), nx.empty_graph(1))
    assert "100" not in {
        end for pair in ends(predict(graph, top=500, evidence=False)) for end in pair
    }
    assert len(predict(graph, from_nodes="100")) == 20


def test_a_ranked_link_gets_the_same_score_in_a_list_and_with_any_workers():
    with parallel.workers(1):
        ranked = predict(mixed(), top=30)
    with parallel.workers(3):
        assert predict(mixed(), top=30) == ranked
    assert predict(mixed(), pairs=ranked).table["score"].to_list() == pytest.approx(
        ranked.table["score"], rel=1e-4
    )


def test_features_are_the_same_from_either_end_and_from_a_list_as_from_a_block():
    _, graph = numbered(mixed())
    everyone = np.arange(graph.size)
    pairs = Block(graph, everyone).pairs(np.ones((graph.size, graph.size), bool))
    chosen = FeatureSet.of(graph)
    assert chosen.weights
    in_block = describe(chosen, pairs)
    listed = describe(
        FeatureSet(False, True, False, chosen.relations), PairList(graph, pairs.y, pairs.x)
    )
    distinct = pairs.x != pairs.y
    for name in set(in_block) & set(listed):
        np.testing.assert_allclose(
            in_block[name][distinct], listed[name][distinct], 1e-4, 1e-5, err_msg=name
        )
    assert len(set(in_block) & set(listed)) > 50
    for name, values in describe(chosen, PairList(graph, pairs.x, pairs.y)).items():
        np.testing.assert_allclose(
            in_block[name][distinct], values[distinct], 1e-4, 1e-5, err_msg=name
        )


@pytest.mark.parametrize("giant_degree", [3000, 8])
def test_negatives_are_drawn_as_often_as_the_odds_are_corrected_for(giant_degree, monkeypatch):
    monkeypatch.setattr("owlnets.prediction.pairs.learned.views._GIANT_DEGREE", giant_degree)
    _, graph = numbered(mixed())
    candidates, random = CandidatePairs(graph, graph.linked), np.random.default_rng(0)
    drawn = _negatives(candidates, graph.linked[:0], 2000, False, random)
    pairs = Block(graph, candidates.owners).pairs(candidates.owned_by(candidates.owners))
    counts = np.bincount(drawn, minlength=graph.size**2)[graph.keys(pairs.x, pairs.y)]
    expected = 2000 * np.exp(describe(FeatureSet.of(graph), pairs)["log rate"])
    assert counts.sum() == len(drawn)
    assert counts.sum() == pytest.approx(expected.sum(), rel=0.02)
    assert np.corrcoef(counts, expected)[0, 1] > 0.97


def _chances_and_truth(graph):
    """auto's chance for each candidate of the graph less a tenth, and whether it was hidden."""
    _, whole = numbered(graph)
    hidden = whole.random(1).permutation(whole.linked)[::10]
    rest = whole.without(hidden)
    keys = np.setdiff1d(rest.keys(*np.triu_indices(rest.size, 1)), rest.linked)
    return scorer_for("auto", rest).pair_scorer(), rest, rest.ends(keys), np.isin(keys, hidden)


def test_the_chances_add_up_to_the_number_of_hidden_edges_at_every_level():
    stack, graph, pairs, hidden = _chances_and_truth(nx.watts_strogatz_graph(900, 8, 0.25, seed=0))
    chances = stack.score_pairs(graph, *pairs)
    for level in (chances < 0.002, (chances >= 0.002) & (chances < 0.1), chances >= 0.1):
        assert chances[level].sum() == pytest.approx(hidden[level].sum(), rel=0.5)


def test_the_trees_add_to_the_linear_model():
    stack, graph, pairs, hidden = _chances_and_truth(nx.grid_2d_graph(30, 30))

    def loss():
        return log_loss(hidden, stack.score_pairs(graph, *pairs))

    with_trees, stack.linear_share = loss(), 1.0
    assert with_trees < 0.95 * loss()


def test_names_stand_in_for_missing_neighbours():
    """The members of a family have one partner each, and only their names show the family."""
    words = [
        "alpha",
        "bravo",
        "cedar",
        "delta",
        "ember",
        "fjord",
        "grove",
        "heron",
        "ivory",
        "jumbo",
        "kayak",
        "lemon",
        "mango",
        "nylon",
    ]
    families = [f"{one} {other}" for one in words for other in words if one < other][:40]
    graph = nx.Graph(
        (f"{family} {n}", f"hub{f}") for f, family in enumerate(families) for n in range(8)
    )
    network = as_network(graph)
    labelled = network.replace(nodes=network.nodes.with_columns(label="iri"))
    with_names, without = (
        evaluate(each, "auto", repeats=1)["filtered_mrr"][0] for each in (labelled, network)
    )
    assert with_names > without + 0.2


def test_rejected_links_are_learned_from():
    """Two parts lack edges alike. Rejecting some of one part's sinks its others too."""
    graph = nx.disjoint_union(nx.watts_strogatz_graph(200, 10, 0, seed=0), nx.grid_2d_graph(15, 15))
    graph.remove_edges_from(list(graph.edges)[::9])
    before = predict(graph, top=150, evidence=False)
    of_ring = before.filter(pl.col("source").cast(int) < 200)
    rejected, others = of_ring.table[::2], of_ring.table[1::2]
    after = predict(
        graph, pairs=others.select("source", "target"), exclude=rejected, evidence=False
    )
    assert after.table["score"].mean() < 0.7 * others["score"].mean()


def test_a_fitted_model_can_travel_to_a_cluster():
    _, graph = numbered(mixed())
    stack, (x, y) = Stack.fitted(graph), np.triu_indices(graph.size, 1)
    expected = stack.score_pairs(graph, x, y)
    sent, sent_graph = pickle.loads(pickle.dumps((stack, graph)))
    assert np.array_equal(sent.score_pairs(sent_graph, x, y), expected)


@pytest.mark.parametrize(
    "network",
    [
        nx.powerlaw_cluster_graph(500, 3, 0.6, seed=0),
        typed([(d, "targets", p) for d, p in grouped_drugs()], TARGETS),
    ],
    ids=["plain", "bipartite"],
)
def test_the_shortlist_holds_the_best_of_all_pairs(network, as_if_large, monkeypatch):
    monkeypatch.setattr("owlnets.prediction.pairs.learned.shortlist._HUBS", 5)
    monkeypatch.setattr("owlnets.prediction.pairs.learned.shortlist._PAIRS_IN_BEST_ROWS", 5000)
    shortlisted = predict(network, top=50, evidence=False)
    monkeypatch.setattr("owlnets.prediction.pairs.learned.stack._SHORTLIST_ABOVE", 10**9)
    assert len(set(ends(shortlisted)) & set(ends(predict(network, top=50, evidence=False)))) >= 45


def test_the_shortlist_and_the_best_rows_give_each_candidate_once(monkeypatch):
    monkeypatch.setattr("owlnets.prediction.pairs.learned.shortlist._HUBS", 5)
    _, graph = numbered(nx.powerlaw_cluster_graph(100, 2, 0.5, seed=0))
    candidates = CandidatePairs(graph, graph.linked)
    keys = shortlist(candidates)
    rest = graph.keys(*rows_of_the_best(candidates, keys, np.zeros(len(keys))))
    assert 0 < len(keys) < len(rest)
    assert sorted([*keys, *rest]) == sorted(
        set(graph.keys(*np.triu_indices(100, 1))) - set(graph.linked)
    )


@pytest.mark.parametrize(
    "graph",
    [
        nx.star_graph(60),
        nx.Graph([(2 * n, 2 * n + 1) for n in range(60)]),
        nx.complete_multipartite_graph(2, *[1] * 11),
    ],
    ids=["star", "matching", "one edge missing"],
)
def test_a_network_with_no_variety_still_gets_an_answer(graph):
    (link,) = predict(graph, top=1)
    assert not graph.has_edge(int(link["source"]), int(link["target"]))
    assert np.isfinite(link["score"])


def test_a_large_network_is_still_learned_well(as_if_large):
    assert evaluate(nx.grid_2d_graph(25, 25), "auto", repeats=1)["auc_attached"][0] > 0.98


def test_a_missing_inverse_edge_is_found_among_many_relations():
    random, rows, missing = np.random.default_rng(0), [], set()
    for one, other in nx.barabasi_albert_graph(1200, 3, seed=0).edges:
        relation = random.integers(40)
        rows.append((f"n{one}", f"r{relation}", f"n{other}"))
        if relation < 10:
            (missing.add if random.random() < 0.03 else rows.append)(
                (f"n{other}", f"inverse{relation}", f"n{one}")
            )
    edges = pl.DataFrame(rows, ["source", "relation", "target"], orient="row")
    found = (
        predict(edges, top=len(missing), evidence=False)
        .table.select("source", "relation", "target")
        .rows()
    )
    assert len(missing & set(found)) >= 0.9 * len(missing) > 15
