from collections import Counter

import networkx as nx
import numpy as np
import polars as pl
import pytest

import owlnets
from owlnets import EdgeType, InputError, Network, OwlnetsWarning, decode, predict
from owlnets.network.evidence import reasons_of
from owlnets.network.vocabulary import OWL, RDFS, SUBCLASS_OF
from tests.prediction.networks import EX, INHIBITS, TARGETS, ends, named, pharmacy, typed

pytestmark = pytest.mark.filterwarnings("ignore:.*a score of 0")


def test_a_link_has_its_type_its_labels_and_its_evidence():
    (link,) = predict(pharmacy(), "l3", top=1)
    assert link == {
        "source": "d1",
        "relation": EX + "targets",
        "target": "p3",
        "edge_type": "targets",
        "score": pytest.approx(2 / 6**0.5),
        "method": "l3",
        "source_label": "Aspirin",
        "relation_label": "targets",
        "target_label": "PPARG",
        "evidence": link["evidence"],
        "evidence_data": link["evidence_data"],
    }
    assert set(link["evidence"].split("; ")) == {
        f"Aspirin -[targets]-> {via} <-[targets]- Ibuprofen -[targets]-> PPARG"
        for via in ("COX-1", "p2")
    }


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("n0", "n4"), "n0 - n1 - n2 - n3 - n4"),
        (("n7", "n1"), "n7 - n6 - n5 - n4 - n3 - n2 - n1"),
        (("n2", "n9"), "No short path avoids the hubs: n2 has 2 neighbours and n9 has 1 neighbour"),
        (("n1", "n10"), "No path joins them: n1 has 2 neighbours and n10 has 0 neighbours"),
    ],
)
def test_evidence_for_ends_that_are_far_apart(pair, expected):
    graph = named(nx.disjoint_union(nx.path_graph(10), nx.empty_graph(1)))
    assert predict(graph, "katz", pairs=[pair]).table["evidence"][0] == expected


def test_evidence_beyond_three_steps_is_a_shortest_path():
    graph = nx.relabel_nodes(nx.connected_watts_strogatz_graph(80, 4, 0.1, seed=1), "n{}".format)
    steps = dict(nx.all_pairs_shortest_path_length(graph))
    pairs = [(x, y) for x in steps for y in steps if 4 <= steps[x][y] <= 6]
    assert len(pairs) > 1000
    for (x, y), text in zip(
        pairs, predict(graph, "katz", pairs=pairs).table["evidence"], strict=True
    ):
        path = text.split(" - ")
        assert (path[0], path[-1], len(path) - 1) == (x, y, steps[x][y])
        assert nx.is_path(graph, path)


def test_a_path_through_a_hub_is_weaker_evidence():
    graph = nx.Graph(
        [
            ("x", "hub"),
            ("hub", "y"),
            ("x", "rare"),
            ("rare", "y"),
            *(("hub", leaf) for leaf in "abc"),
        ]
    )
    assert (
        predict(graph, "katz", pairs=[("x", "y")]).table["evidence"][0]
        == "x - rare - y; x - hub - y"
    )


def test_candidates_fit_an_edge_type_and_a_two_way_link_is_one_row():
    links = predict(pharmacy(), "katz", top=100).table
    assert Counter(links["edge_type"]) == {"targets": 12 - 6, "binds": 6 - 1}
    assert links.filter(edge_type="targets")["source"].str.starts_with("d").all()
    assert links["score"].is_sorted(descending=True)


def test_among_all_pairs_one_that_fits_no_edge_type_has_none():
    links = predict(pharmacy(), "katz", top=100, candidates="all").table
    untyped = links.filter(pl.col("edge_type").is_null())
    assert (links.height, set(untyped.select("source", "target").rows())) == (
        14,
        {("d1", "d2"), ("d1", "d3"), ("d2", "d3")},
    )


def test_linked_nodes_can_gain_a_second_relation():
    network = pharmacy("d1 inhibits p1", kinds=[INHIBITS])
    found = ends(predict(network, "katz", top=100, edge_type="inhibits"))
    assert set(found) == {(f"d{d}", f"p{p}") for d in "123" for p in "1234"} - {("d1", "p1")}


def test_an_edge_is_turned_round_only_where_its_type_has_edges_both_ways():
    cites, rows = (
        EdgeType("cites", relation=EX + "cites"),
        [("a", "cites", "b"), ("b", "cites", "c")],
    )
    assert len(predict(typed(rows, cites), "katz")) == 1
    assert ("c", "b") in ends(predict(typed([*rows, ("b", "cites", "a")], cites), "katz"))


def test_no_subclass_link_is_already_implied_or_closes_a_cycle():
    rows = [(child, "is a", parent) for child, parent in ("ab", "bc", "cd", "ed")]
    found = ends(predict(typed(rows, EdgeType("is a", relation=SUBCLASS_OF)), "katz"))
    assert {frozenset(pair) for pair in found} == {frozenset(pair) for pair in ("ae", "be", "ce")}


def test_nothing_is_proposed_that_is_inherited_or_that_disjointness_forbids(tmp_path):
    (tmp_path / "food.ttl").write_text(f"""
        @prefix : <{EX}> . @prefix owl: <{OWL}> . @prefix rdfs: <{RDFS}> .
        :Pizza a owl:Class ; owl:disjointWith :Topping ;
            rdfs:subClassOf [ a owl:Restriction ;
                owl:onProperty :has ; owl:someValuesFrom :Cheese ] .
        :Margherita a owl:Class ;
            rdfs:subClassOf :Pizza, [ a owl:Restriction ;
                owl:onProperty :has ; owl:someValuesFrom :Olive ] .
        :Topping a owl:Class .
        :Cheese a owl:Class ; rdfs:subClassOf :Topping .
        :Brie a owl:Class ; rdfs:subClassOf :Cheese .
        :Olive a owl:Class ; rdfs:subClassOf :Topping .
    """)
    links = predict(decode(tmp_path / "food.ttl", keep=["disjoint"]), "katz", top=100).table
    found = set(links.select("source", "relation", "target").rows())
    assert {
        (EX + "Olive", SUBCLASS_OF, EX + "Cheese"),
        (EX + "Pizza", EX + "has", EX + "Olive"),
    } <= found
    assert (EX + "Margherita", EX + "has", EX + "Cheese") not in found
    pizzas = {EX + "Pizza", EX + "Margherita"}
    assert all(
        (x in pizzas) == (y in pizzas) for x, relation, y in found if relation == SUBCLASS_OF
    )


def test_from_a_label_gives_that_nodes_part_of_the_whole_ranking():
    whole = predict(pharmacy(), "katz", top=100).table
    own = predict(pharmacy(), "katz", from_nodes="pparg").table
    assert (
        own["score"].to_list()
        == whole.filter((pl.col("source") == "p3") | (pl.col("target") == "p3"))["score"].to_list()
    )
    assert own.filter(edge_type="binds")["source"].to_list() == ["p3", "p3"]


def test_a_list_is_answered_row_for_row_as_typed(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text(
        "source,target,note\naspirin,PPARG,a\nd1,nowhere,b\nd1,p1,c\nPPARG,aspirin,d\nd1,d1,e\naspirin,PPARG,f\n"
    )
    with pytest.warns(OwlnetsWarning) as warnings:
        table = predict(pharmacy(), "degree-product", pairs=path).table
    assert table.select("source", "target", "edge_type", "score", "known", "note").rows() == [
        ("aspirin", "PPARG", "targets", 4, False, "a"),
        ("d1", "nowhere", None, None, None, "b"),
        ("d1", "p1", "targets", 4, True, "c"),
        ("PPARG", "aspirin", None, 4, False, "d"),
        ("d1", "d1", None, None, None, "e"),
        ("aspirin", "PPARG", "targets", 4, False, "f"),
    ]
    assert "Unknown node 'nowhere'" in str(warnings.pop(OwlnetsWarning).message)


def test_a_listed_pair_keeps_the_edge_type_that_it_names():
    pairs = pl.DataFrame(
        {"source": ["d1", "d1"], "target": ["p3", "p3"], "edge_type": ["inhibits", "targets"]}
    )
    table = predict(pharmacy("d1 inhibits p1", kinds=[INHIBITS]), "l3", pairs=pairs).table
    assert table["relation"].to_list() == [INHIBITS.relation, TARGETS.relation]


def test_an_excluded_link_is_neither_a_candidate_nor_an_edge():
    first = predict(pharmacy(), "l3", top=3)
    assert ends(predict(pharmacy(), "l3", top=2, exclude=first.head(1))) == ends(first)[1:]
    without = predict(pharmacy(), "l3", top=100, exclude=[("p2", "Ibuprofen")]).table
    assert without.filter(source="d1", target="p3")["score"][0] == pytest.approx(1 / 2)
    assert without.filter(source="d2", target="p2").is_empty()


def test_a_predicted_edge_is_not_proposed_again_and_teaches_only_if_asked():
    network = pharmacy("d1 targets p3")
    marked = network.edges.with_columns(
        predicted=(pl.col("source") == "d1") & (pl.col("target") == "p3")
    )
    links = predict(network.replace(edges=marked), "katz", top=100)
    assert links.table.equals(predict(pharmacy(), "katz", top=100, exclude=[("d1", "p3")]).table)
    assert predict(network.replace(edges=marked), "katz", include_predicted=True) == predict(
        network, "katz"
    )


def test_ties_are_broken_repeatably_and_not_by_name():
    star = nx.star_graph([f"{number:03}" for number in range(401)])
    links = predict(star, "common-neighbors", top=200)
    assert links == predict(star, "common-neighbors", top=200)
    assert ends(links)[:10] == ends(predict(star, "common-neighbors", top=10))
    numbers = np.array(ends(links), int)
    # Two numbers drawn from 400 have a mean of 200 and lie 133 apart.
    assert (numbers.mean(), np.ptp(numbers, axis=1).mean()) == pytest.approx((200, 133), abs=25)
    assert len(np.unique(numbers)) > 200


def test_zero_scores_and_an_empty_ranking_are_pointed_out():
    with pytest.warns(OwlnetsWarning, match="bipartite"):
        predict(typed([("a", "targets", "x"), ("b", "targets", "y")], TARGETS), "jaccard")
    for graph in (nx.path_graph(2), nx.complete_graph(12)):
        with pytest.warns(OwlnetsWarning, match="nothing to propose"):
            assert len(predict(graph)) == 0


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"from_nodes": ["asprin"]}, "Nearest: Aspirin"),
        ({"edge_type": "target"}, "Did you mean 'targets'"),
        ({"top": 0}, "at least 1"),
        ({"pairs": [("d1", "p3")], "from_nodes": "d1"}, "scored whole"),
        ({"pairs": ["d1", "p3"]}, "rows of one length"),
        ({"restart": 1}, "between 0 and 1"),
    ],
)
def test_bad_choices_are_refused_by_name(choices, message):
    with pytest.raises(InputError, match=message):
        predict(pharmacy(), **choices)


def test_a_relation_that_another_edge_type_states_is_not_proposed():
    edges = pl.DataFrame(
        {"source": list("aabc"), "target": list("xyyx"), "edge_type": ["one", "two"] * 2}
    )
    network = Network(
        edges.with_columns(relation=pl.lit(TARGETS.relation)),
        None,
        [EdgeType(name, "s", "t") for name in ("one", "two")],
    )
    assert set(predict(network, "katz").table.select("source", "target").rows()) == {
        ("b", "x"),
        ("c", "y"),
    }


def test_a_missing_inverse_is_found_where_only_some_linked_pairs_are_related():
    pairs = [(f"n{a}", f"n{b}") for a, b in nx.gnm_random_graph(300, 900, seed=0).edges]
    inverses = [(b, "is fed by", a) for a, b in pairs[::2]]
    rows = [(a, "binds" if number % 2 else "feeds", b) for number, (a, b) in enumerate(pairs)]
    missing = inverses[::100]
    edges = pl.DataFrame(
        rows + sorted(set(inverses) - set(missing)), ["source", "relation", "target"], orient="row"
    )
    assert set(
        predict(edges, top=len(missing)).table["source", "relation", "target"].rows()
    ) == set(missing)


def test_evidence_with_no_relations_splits_into_its_paths():
    link = next(
        iter(predict(nx.cycle_graph(["a; b", "c", "d", "e"]), "jaccard", pairs=[("a; b", "d")]))
    )
    assert sorted(map(str, reasons_of(link))) == ["a; b - c - d", "a; b - e - d"]


def test_the_accuracy_counts_a_two_way_edge_once_if_it_is_stated_both_ways():
    pairs = [(f"n{n}", f"n{(n + step) % 50}") for n in range(50) for step in (1, 2)]
    edges = pl.DataFrame(
        [*pairs, *(pair[::-1] for pair in pairs)], ["source", "target"], orient="row"
    )
    network = owlnets.Network(edges, edge_types=[owlnets.EdgeType("edge", two_way=True)])
    assert owlnets.fit(network, "jaccard").accuracy(10).hidden == 10
