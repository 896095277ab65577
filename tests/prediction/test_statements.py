import io
import pickle

import networkx as nx
import numpy as np
import polars as pl
import pytest

import owlnets
from owlnets import InputError, OwlnetsWarning
from owlnets.network.evidence import reasons_of
from tests.prediction import ontology
from tests.prediction.ontology import said

GAPS = [
    ("tibia wall", "is_a"),
    ("aorta lining", "part_of"),
    ("vagus", "is_a"),
    ("left pineal", "is_a"),
]
FILLED = {
    "tibia wall | subclass of | bone wall",
    "aorta lining | part of | aorta",
    "vagus | subclass of | nerve",
    "left pineal | subclass of | pineal",
}
NEW = ["renal capsule", "right femur"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return owlnets.fit(ontology.network(tmp_path_factory.mktemp("toy"), [*GAPS, *NEW]))


def test_the_gaps_come_first_with_their_relation_and_direction(model):
    links = model.predict(top=8)
    assert set(said(links)[:4]) == FILLED
    assert links.table["score"][3] > 0.5 > links.table["score"][4]


def test_evidence_is_data_with_the_words_and_their_record(model):
    (link,) = model.predict(pairs=[("aorta lining", "part of", "aorta")])
    words = next(reason for reason in reasons_of(link) if reason.kind == "words")
    # 143 parts are named after their whole, and one of them lacks the edge.
    assert (words.text, words.hits, words.cases) == (
        'the name of aorta lining has "[aorta] lining"',
        142,
        143,
    )
    assert str(words) in link["evidence"]
    assert "holds in 142 of 143 cases" in link["evidence"]


def test_a_long_list_is_novel_and_agrees_with_itself(model):
    links = model.predict(top=400, evidence=False).table
    assert links.height == 400
    edges = pl.concat([model.network.edges, links], how="diagonal")
    assert nx.is_directed_acyclic_graph(nx.DiGraph(edges.select("source", "target").rows()))
    known = model.network.edges
    above = nx.transitive_closure(
        nx.DiGraph(known.filter(edge_type="subclass of").select("source", "target").rows())
    )
    assert not any(
        above.has_edge(*pair)
        for pair in links.filter(edge_type="subclass of").select("source", "target").rows()
    )


def test_what_is_entailed_is_known_and_what_is_ruled_out_scores_nothing(model):
    rows = [
        ("femur wall", "part of", "organ"),
        ("organ", "is_a", "femur"),
        ("vagus", "is a", "nerve"),
    ]
    table = model.predict(pairs=rows, evidence=False).table
    assert table["known"].to_list() == [True, False, False]
    assert table["score"].to_list()[:2] == [1, 0]
    best = model.predict(top=4).table.filter(source_label="vagus")
    assert table["score"][2] == pytest.approx(best["score"].item(), rel=1e-4)


def test_questions_get_their_best_answers_in_order(model):
    questions = [
        ("tibia wall", "subclass of", None),
        (None, "BFO:0000050", "aorta"),
        ("nowhere", "is_a", None),
    ]
    with pytest.warns(OwlnetsWarning, match="nowhere"):
        links = model.predict(complete=questions, top=150, evidence=False)
    assert links.table.select("row", "rank").rows() == [
        (row, rank) for row in (1, 2) for rank in range(1, 151)
    ]
    assert set(said(links.filter(pl.col("rank") == 1))) < FILLED
    assert links.table.select(pl.col("score").diff().over("row").max()).item() <= 0


def test_new_terms_are_placed_by_their_words_alone(model):
    terms = pl.DataFrame(
        {
            "name": [*NEW, "pituitary"],
            "definition": [None, None, "A gland that is found in adults."],
        }
    )
    links = model.predict(new_terms=terms, top=1)
    assert said(links) == [
        "renal capsule | subclass of | vessel capsule",
        "renal capsule | part of | renal",
        "right femur | subclass of | femur",
        "pituitary | subclass of | gland",
    ]
    alone = model.predict(new_terms=["right femur"], top=1)
    assert alone.table["score"].item() == pytest.approx(links.table["score"][2], rel=1e-4)


def test_no_node_fills_the_list_and_several_edge_types_can_be_chosen(model):
    types = list(model.network.edge_types)
    links = model.predict(top=60, max_per_node=2, edge_type=types, evidence=False).table
    assert links.height == 60
    assert pl.concat([links["source"], links["target"]]).value_counts()["count"].max() == 2
    assert set(model.predict(edge_type=types[0], evidence=False).table["edge_type"]) == {types[0]}


def test_a_review_keeps_its_decided_links_out_and_the_open_ones_in(model):
    review = model.predict(top=3).table.with_columns(
        decision=pl.Series(["accepted", None, "rejected"])
    )
    assert said(model.predict(top=1, exclude=review)) == said(model.predict(top=2))[1:]


def test_other_identifiers_and_other_workers_change_nothing(model, tmp_path):
    with owlnets.workers(3):
        renamed = owlnets.predict(ontology.network(tmp_path, [*GAPS, *NEW], seed=1), top=30)
    links = model.predict(top=30)
    assert said(renamed) == said(links)
    assert renamed.table["score"].to_list() == links.table["score"].to_list()


def test_a_fitted_model_can_travel_to_a_cluster(model):
    assert pickle.loads(pickle.dumps(model)).predict(from_nodes="vagus") == model.predict(
        from_nodes="vagus"
    )


def test_the_sentence_counts_hidden_edges_and_says_when_that_is_low(model):
    accuracy = model.accuracy(20)
    assert (accuracy.top, accuracy.is_low) == (20, False)
    assert accuracy.right >= 16
    chance = owlnets.fit(nx.gnm_random_graph(300, 900, seed=0), "katz").accuracy()
    assert chance.right <= 2
    assert "That is low" in str(chance)
    assert "too few edges" in str(owlnets.fit(nx.path_graph(9), "katz").accuracy())


def test_chances_are_the_share_that_is_right_when_a_tenth_is_hidden():
    """After a cue an edge follows with the chance p, so a lacking one is hidden with the chance
    0.1p / (0.1p + 1 − p)."""
    random, rows, lacking = np.random.default_rng(0), [], {0.95: [], 0.5: []}
    for number in range(3000):
        chance = list(lacking)[number % 2]
        rows.append((f"a{number}", f"cue {chance}", f"b{number}"))
        edge = (f"a{number}", "holds", f"b{number}")
        (rows if random.random() < chance else lacking[chance]).append(edge)
    model = owlnets.fit(rows)
    for chance, edges in lacking.items():
        expected = 0.1 * chance / (0.1 * chance + 1 - chance)
        assert model.score(edges).mean() == pytest.approx(expected, rel=0.3)


def test_rejected_links_sink_their_like():
    """Two cues are equally good, until a curator rejects some links of one."""
    random, rows, lacking = np.random.default_rng(0), [], {"old": [], "new": []}
    for number in range(800):
        cue, extra = ("old", 0) if number % 2 else ("new", 2)
        rows += [(f"a{number}", cue, f"b{number}")]
        rows += [(f"a{number}", "cites", f"c{number}.{n}") for n in range(extra)]
        (rows if random.random() < 0.9 else lacking[cue]).append(
            (f"a{number}", "holds", f"b{number}")
        )
    model = owlnets.fit(rows, exclude=lacking["old"][:20])
    assert model.score(lacking["old"][20:]).mean() < 0.5 * model.score(lacking["new"]).mean()


def test_random_statements_stay_at_chance():
    random = np.random.default_rng(0)
    rows = [
        (f"n{a}", f"r{r}", f"n{b}") for a, r, b in random.integers((300, 3, 300), size=(800, 3))
    ]
    row = owlnets.evaluate(rows, "auto", repeats=1).row(0, named=True)
    assert row["filtered_hits_at_10"] < 0.09
    assert row["auc"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"complete": [("vagus", "is_a", "nerve")]}, "Row 1 is no question"),
        ({"complete": [("vagus", "eats", None)]}, "No such relation.*part of"),
        ({"complete": [("vagus", "is_a", None)], "from_nodes": "vagus"}, "only one of"),
        ({"new_terms": ["x"], "max_per_node": 1}, "best links only"),
        ({"new_terms": ["x"], "method": "katz"}, "Only the method auto"),
    ],
)
def test_mistaken_requests_are_refused_by_name(model, choices, message):
    with pytest.raises(InputError, match=message):
        model.predict(**choices)


def test_the_command_completes_a_file_of_questions(cli, model, tmp_path):
    model.network.write(tmp_path / "toy.nets")
    (tmp_path / "ask.csv").write_text("source,relation,target\nvagus,is_a,\n,part of,aorta\n")
    printed = cli(
        "predict",
        tmp_path / "toy.nets",
        "--method",
        "katz",
        "--complete",
        tmp_path / "ask.csv",
        "--top",
        2,
    )
    table = pl.read_csv(io.StringIO(printed.stdout), separator="\t")
    assert table.select("row", "rank").rows() == [(1, 1), (1, 2), (2, 1), (2, 2)]
    assert table["source_label"][0] == "vagus" and table["target_label"][2] == "aorta"
    assert cli("predict", tmp_path / "toy.nets", "--method", "katz").stderr.startswith(
        "In a test with"
    )
