import polars as pl
import pytest

from owlnets.errors import InputError
from owlnets.network import EdgeType, Network
from owlnets.network.exploring import Explorer

HP = "http://purl.obolibrary.org/obo/HP_"


@pytest.fixture(scope="module")
def explorer():
    labels = ["Focal seizure", "Seizure cluster", "Seizure", "Sjögren (primary)", None]
    nodes = pl.DataFrame(
        {
            "iri": [f"{HP}{n}" for n in range(5)],
            "label": labels,
            "synonyms": [["Partial fit"], [], None, [], []],
        }
    )
    rows = [(0, 2, "is"), (1, 2, "is"), (0, 1, "near"), (1, 0, "near"), (3, 0, "is"), (0, 0, "is")]
    edges = pl.DataFrame(
        [
            {"source": f"{HP}{a}", "target": f"{HP}{b}", "relation": f"urn:{r}", "edge_type": r}
            for a, b, r in rows
        ]
    )
    return Explorer(Network(edges, nodes, [EdgeType("near", two_way=True)]))


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("seizure", ["Seizure", "Seizure cluster", "Focal seizure"]),
        ("  SEIZ  foc ", ["Focal seizure"]),
        ("sjogren (", ["Sjögren (primary)"]),
        ("partial", ["Focal seizure"]),
        ("hp:4", ["HP:4"]),
        (f"<{HP}2>", ["Seizure"]),
        ("purl", []),
        (".*", []),
        ("", ["Focal seizure", "Seizure cluster", "Seizure", "Sjögren (primary)", "HP:4"]),
    ],
)
def test_search_puts_the_closest_name_first(explorer, typed, found):
    assert explorer.search(typed)["label"].to_list() == found


def test_a_neighbourhood_has_each_edge_once_with_its_direction(explorer):
    assert explorer.neighbourhood("Focal seizure").select(
        "direction", "curie", "neighbours"
    ).rows() == [
        ("out", "HP:0", 3),
        ("out", "HP:2", 2),
        ("both", "HP:1", 2),
        ("in", "HP:3", 1),
    ]
    assert explorer.neighbourhood("HP:4").is_empty()
    with pytest.raises(InputError, match="Nearest: Seizure"):
        explorer.neighbourhood("Seizur")


def test_counts_of_roles_and_relations(explorer):
    assert explorer.roles() == {"node": 4}
    assert explorer.relations().select("edge_type", "edges").rows() == [("is", 4), ("near", 1)]
    assert explorer.size == "5 nodes, 5 edges (1 two-way)"
