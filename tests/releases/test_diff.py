import polars as pl
import pytest

import owlnets
from owlnets.network.vocabulary import OBO
from tests.needs import shared

PART_OF = "[Typedef]\nid: part_of\nname: {}\nis_transitive: true\n{}"


def ontology(path, terms, rest):
    stanzas = (
        f"[Term]\nid: T:{name}\nname: {name}\n" + "".join(f"{c}\n" for c in clauses.split("; "))
        for name, clauses in terms.items()
    )
    path.write_text("ontology: t\n" + "".join(stanzas) + rest)
    return owlnets.decode(path)


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    """`part_of` gets a cross-reference, `m` merges into `b`, `x` is retired, and `n` is new."""
    folder = tmp_path_factory.mktemp("releases")
    old = dict.fromkeys("acdx", "") | {"b": "relationship: part_of T:c", "m": "is_a: T:d"}
    old["e"] = "relationship: touches T:a"
    new = {
        "a": "relationship: part_of T:b",
        "b": "relationship: part_of T:c; is_a: T:d; alt_id: T:m",
        "c": "",
        "d": "",
        "e": "disjoint_from: T:d",
        "n": "is_a: T:a",
        "x": "is_obsolete: true",
    }
    touches = "[Typedef]\nid: touches\nname: touches\n"
    return (
        ontology(folder / "old.obo", old, PART_OF.format("part_of", "") + touches),
        ontology(folder / "new.obo", new, PART_OF.format("part of", "xref: BFO:0000050\n")),
    )


def test_changes_are_listed_and_a_renamed_relation_changes_no_edge(releases):
    short = pl.col("source", "target").str.replace(OBO, "", literal=True)
    assert owlnets.diff(*releases).select("change", "item", short, "reason").rows() == [
        ("renamed", "relation", "t#part_of", "BFO_0000050", None),
        ("removed", "node", "T_m", None, "m is replaced by b (T:b)"),
        ("removed", "node", "T_x", None, "x is obsolete"),
        ("added", "node", "T_n", None, None),
        ("removed", "edge", "T_e", "T_a", None),
        ("removed", "edge", "T_m", "T_d", "m is replaced by b (T:b)"),
        ("added", "edge", "T_a", "T_b", None),
        ("added", "edge", "T_b", "T_d", None),
        ("added", "edge", "T_n", "T_a", None),
    ]
    assert owlnets.diff(releases[1], releases[1]).is_empty()


def test_each_link_gets_its_status_in_its_own_row(releases):
    rows = [
        ("T:a", "part_of", "T:b", "confirmed"),
        ("T:a", "part_of", "T:c", "entailed"),
        ("T:c", "part_of", "T:a", "contradicted"),
        ("T:e", "subclass of", "T:b", "contradicted"),
        ("T:a", "part_of", "T:x", "stale"),
        ("T:a", "part_of", "T:m", "confirmed"),
        ("T:e", "part_of", "T:m", "stale"),
        ("T:m", "subclass of", "T:b", "stale"),
        ("T:a", "part_of", "T:typo", "stale"),
        ("T:c", "subclass of", "T:e", "open"),
        ("T:a", "touches", "T:b", "open"),
        ("n", "subclass of", "a", "confirmed"),
        ("T:b", None, "T:a", "confirmed"),
        ("T:e", None, "T:a", "open"),
    ]
    links = pl.DataFrame(rows, ["source", "relation", "target", "expected"], orient="row")
    found = owlnets.diff(*releases, links)
    assert found.select("source", "relation", "target", "status").rows() == rows
    assert "disjoint" in found["reason"][3]
    assert found["reason"][6] == "m (T:m) is replaced by b (T:b)"
    assert owlnets.diff(*releases, links.clear()).is_empty()


def test_a_prediction_confirms_nothing(releases):
    old = releases[0]
    link = old.edges.filter(edge_type="subclass of").with_columns(source=pl.lit(OBO + "T_a"))
    new = old.replace(edges=pl.concat([old.edges, link.with_columns(predicted=True)]))
    assert owlnets.diff(old, new, link)["status"].to_list() == ["open"]
    assert owlnets.diff(old, new).select("change", "predicted").rows() == [("added", True)]


def test_a_real_release_confirms_just_the_edges_that_it_keeps():
    old, new = (owlnets.decode(shared(f"releases/so/{name}.obo.gz")) for name in ("old", "new"))
    key = ["source", "relation", "target"]
    kept = set(old.edges.select(key).rows()) & set(new.edges.select(key).rows())
    found = owlnets.diff(old, new, old.edges)
    assert set(found.filter(pl.col("reason").is_null(), status="confirmed")[key].rows()) == kept
    assert set(found["status"]) == {"confirmed", "entailed", "stale", "open"}
