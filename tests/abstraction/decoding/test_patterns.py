"""The patterns that are decoded as tables give what the general path gives."""

import pyoxigraph as ox
import pytest

import owlnets
from owlnets.abstraction.decoding.ontology import Ontology
from owlnets.abstraction.decoding.patterns import CommonAxioms
from tests.abstraction.decoding import generated
from tests.abstraction.decoding.owl import PROLOGUE, both, decoded, edges, only, same, some, sub


@pytest.mark.parametrize("seed", range(3))
def test_tables_agree_with_the_general_path(seed, tmp_path):
    turtle = "".join(generated.ontology(10 * seed + n) for n in range(10)) + same(
        ":A", both(":B", some(":r", ":C"))
    )
    lines = ox.serialize(
        ox.parse(PROLOGUE + turtle, ox.RdfFormat.TURTLE), format=ox.RdfFormat.N_TRIPLES
    )
    # A blank node whose triples repeat fits no pattern.
    paths = tmp_path / "once.nt", tmp_path / "twice.nt"
    for times, path in enumerate(paths, 1):
        path.write_bytes(lines * times)
        patterns = CommonAxioms(Ontology(owlnets.open(path).triples()))
        assert patterns.definitions.is_empty() == patterns.existentials.is_empty() == (times == 2)
    tabled, general = (owlnets.decode(path, keep="all") for path in paths)
    assert tabled == general
    assert tabled.about["axioms"] == general.about["axioms"]


def test_a_definition_that_nearly_fits_loses_nothing(tmp_path):
    long = [f":L{n}" for n in range(30)]
    turtle = (
        same(":A", both(":G", some(":r", ":B")))
        + sub(":Sibling", ":G")
        + same(":C", both(":G", only(":r", ":B"), some(":r", ":D")))
        + same(":E", both(":G", "_:shared"))
        + sub(":F", "_:shared")
        + "_:shared owl:onProperty :r ; owl:someValuesFrom :B ."
        + same(":Long", both(*long))
    )
    assert edges(decoded(tmp_path, turtle)) == {
        *(f"{name} subclass of G" for name in ("A", "C", "E", "Sibling")),
        *(f"{name} r some B" for name in "AEF"),
        "C r some D",
        *(f"Long subclass of {name[1:]}" for name in long),
    }
