import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import owlnets
from owlnets import EdgeType, Network

OBO = "http://purl.obolibrary.org/obo/"
TYPES = [
    EdgeType("one", "a", "b"),
    EdgeType("two", "c", "d", two_way=True, reverse_relation="back"),
]
COLUMNS = {
    "source": str,
    "relation": str,
    "target": str,
    "edge_type": str,
    "weight": float,
    "predicted": bool,
}
node = st.sampled_from(["x", "y", "é", "Z"])
row = st.tuples(
    node,
    st.sampled_from("pq"),
    node,
    st.sampled_from(["one", "two"]),
    st.integers(1, 3),
    st.booleans(),
)


@given(st.lists(row, max_size=12))
def test_repeated_edges_merge_mirrors_are_added_and_ends_hold_their_roles(rows):
    network = Network(pl.DataFrame(rows, COLUMNS, orient="row"), edge_types=TYPES)
    both_ways = rows + [
        (t, "back", s, kind, *rest) for s, _, t, kind, *rest in rows if kind == "two"
    ]
    # Facts first, and of those that are left the greatest weight.
    ranked = sorted(both_ways, key=lambda each: (not each[5], each[4]))
    expected = {each[:4]: each[4:6] for each in ranked}
    assert {each[:4]: each[4:6] for each in network.edges.rows()} == expected
    assert network.edges.height == len(expected)
    roles = {
        (end, role)
        for s, _, t, kind, _, predicted in rows
        if not predicted
        for end, role in zip((s, t), "ab" if kind == "one" else "cd", strict=True)
    }
    assert {
        (iri, role) for iri, held in network.nodes.select("iri", "roles").rows() for role in held
    } == roles
    assert (
        Network(pl.DataFrame(rows[::-1], COLUMNS, orient="row"), edge_types=TYPES)
        == network
        == network.replace()
    )


@pytest.fixture
def named():
    nodes = pl.DataFrame(
        {
            "iri": [f"{OBO}HP_1", f"{OBO}HP_2", "urn:x:3", "urn:x:4"],
            "label": ["Seizure", "Tremor", "twin", "twin"],
        }
    )
    retired = pl.DataFrame(
        {"iri": [f"{OBO}HP_8", f"{OBO}HP_9"], "label": None, "replaced_by": [f"{OBO}HP_2", None]}
    )
    return Network(
        pl.DataFrame(schema=["source", "target"]), nodes, prefixes={"x": "urn:x:"}, retired=retired
    )


def test_nodes_are_found_as_people_type_them(named):
    typed = [f"<{OBO}HP_1>", "HP:2", "hp:1", " seizure ", "x:4", "HP:8", "obo:HP_2"]
    assert named.names.rows(typed).tolist() == [0, 1, 0, 0, 3, 1, 1]


def test_a_label_is_found_whatever_its_spaces_and_before_a_synonym():
    labels, synonyms = (
        ["cell  wall ", "5\N{NO-BREAK SPACE}mg", "Fit"],
        [["fit"], ["dose", "Dose"], []],
    )
    nodes = pl.DataFrame({"iri": ["a:1", "a:2", "a:3"], "label": labels, "synonyms": synonyms})
    names = Network(pl.DataFrame(schema=["source", "target"]), nodes).names
    assert names.rows(["cell wall", "cell  wall ", "5 mg", "fit", "DOSE"]).tolist() == [
        0,
        0,
        1,
        2,
        1,
    ]


def test_a_repeated_node_is_named():
    with pytest.raises(owlnets.InputError, match="has b more than once"):
        Network(pl.DataFrame(schema=["source", "target"]), pl.DataFrame({"iri": ["b", "a", "b"]}))


@pytest.mark.parametrize(
    ("name", "message"),
    [("Siezure", r"Nearest: Seizure \(HP:1\)"), ("twin", "names several"), ("HP:9", "obsolete")],
)
def test_a_name_that_is_not_one_node_is_refused(named, name, message):
    with pytest.raises(owlnets.InputError, match=message):
        named.names.row(name)


def test_a_first_row_of_labels_is_not_taken_for_a_header(named, tmp_path):
    (tmp_path / "pairs.csv").write_text("Seizure,Tremor\nHP:1,x:3\nHP:2,x:4\n")
    assert owlnets.read_links(tmp_path / "pairs.csv", named).table["source"].to_list() == [
        "Seizure",
        "HP:1",
        "HP:2",
    ]


def test_the_parameters_of_links_outlast_a_curators_deletions(tmp_path):
    pairs = pl.DataFrame({"source": ["a1", "b1"], "target": ["c1", "d1"]})
    owlnets.Links(pairs, {"seed": 3, "used": 'a, "b"'}).write(tmp_path / "links.csv")
    header, _, second = (tmp_path / "links.csv").read_text().splitlines()
    (tmp_path / "links.csv").write_text(f"{header}\n{second}\n")
    links = owlnets.read_links(tmp_path / "links.csv")
    assert (links, links.parameters) == (
        owlnets.Links(pairs.tail(1)),
        {"seed": 3, "used": 'a, "b"'},
    )


@pytest.mark.parametrize("typed", ["HP:1250", "HP:000125", "HP:00012500"])
def test_an_identifier_with_too_few_or_too_many_digits_suggests_the_right_one(typed):
    iris = [f"http://purl.obolibrary.org/obo/HP_{number:07}" for number in range(1000, 3000)]
    network = Network(pl.DataFrame({"source": iris[1:], "target": iris[:-1]}))
    with pytest.raises(owlnets.InputError, match="Nearest: HP:0001250"):
        network.names.row(typed)


def test_every_name_that_is_not_one_node_is_reported_at_once():
    network = Network(pl.DataFrame({"source": ["aspirin"], "target": ["pain"]}))
    wrong = ["asprin", *(f"drug {number}" for number in range(30))]
    with pytest.raises(owlnets.InputError, match=r"'asprin'\. Nearest: aspirin") as error:
        network.names.rows(["pain", *wrong])
    assert [name for name in wrong if name not in str(error.value)] == []


def test_a_table_of_links_converts_to_pandas():
    links = owlnets.Links(pl.DataFrame({"source": ["a"], "target": ["b"], "score": [0.5]}))
    assert links.table.to_pandas()[["source", "score"]].values.tolist() == [["a", 0.5]]
