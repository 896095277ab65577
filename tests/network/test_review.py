import polars as pl
import pytest

from owlnets.errors import InputError
from owlnets.network import Links, read_links
from owlnets.network.review import Place, Review


def links(targets, method):
    table = pl.DataFrame({"source": "a", "target": list(targets), "score": 0.5, "method": method})
    return Links(table, {"method": method, "seed": 0})


def decided(review, target, status):
    key = next(key for key, each in review.proposals.items() if each.link["target"] == target)
    return review.deciding(key, status)


def test_decisions_outlast_a_new_round_and_open_proposals_do_not():
    first = decided(
        decided(Review().proposing(links("bcd", "katz")), "b", "accepted"), "c", "rejected"
    )
    second = decided(first.proposing(links("eb", "l3")), "e", "accepted")
    states = [
        (each.link["target"], each.link["method"], each.status)
        for each in second.proposals.values()
    ]
    assert states == [("e", "l3", "accepted"), ("b", "katz", "accepted"), ("c", "katz", "rejected")]
    assert second.links("rejected").parameters == {"method": "katz", "seed": 0}
    assert second.links("accepted").parameters == {"seed": 0}
    with pytest.raises(InputError, match="no longer listed"):
        second.deciding(list(first.proposals)[2], "accepted")


def test_a_written_link_is_fixed_while_a_run_holds_it():
    review = decided(Review().proposing(links("bc", "katz")), "b", "accepted")
    written = review.placed(dict.fromkeys(review.having("accepted"), Place("urn:run", "written")))
    assert len(written.links("accepted")) == 0
    with pytest.raises(InputError, match="Undo its run"):
        decided(written, "b", "rejected")
    assert written.links().table["decision"].to_list() == ["accepted", None]
    assert written.placed({}) == review


@pytest.mark.parametrize(("edge_type", "count"), [("near", 1), ("inside", 2)])
def test_only_a_two_way_link_is_the_same_from_its_other_end(edge_type, count):
    forth, back = (
        Links(pl.DataFrame([{"source": a, "target": b, "edge_type": edge_type}]))
        for a, b in ("ba", "ab")
    )
    review = decided(Review(frozenset({"near"})).proposing(forth), "a", "accepted")
    assert len(review.proposing(back).proposals) == count


def test_a_saved_review_loads_with_its_decisions_and_notes(tmp_path):
    review = decided(Review().proposing(links("bcd", "katz")), "b", "accepted")
    review = decided(review, "c", "rejected").noting(list(review.proposals)[2], note=" ask Jo ")
    review.links().write(tmp_path / "review.tsv")
    loaded = Review().loading(read_links(tmp_path / "review.tsv")).proposing(links("e", "l3"))
    assert loaded.links().table.select("target", "decision", "note").rows() == [
        ("e", None, None),
        ("b", "accepted", None),
        ("c", "rejected", None),
        ("d", None, "ask Jo"),
    ]


def test_the_empty_cells_of_a_loaded_review_erase_nothing():
    review = decided(Review().proposing(links("bc", "katz")), "b", "accepted")
    review = review.noting(list(review.proposals)[1], note="ask Jo")
    cells = {"decision": pl.Series([None, "rejected"]), "reference": pl.Series(["PMID:1", None])}
    loaded = review.loading(Links(links("bc", "katz").table.with_columns(**cells)))
    assert loaded.links().table.select("decision", "reference", "note").rows() == [
        ("accepted", "PMID:1", None),
        ("rejected", None, "ask Jo"),
    ]
