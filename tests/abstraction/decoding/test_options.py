import click
import polars as pl
import pytest

import owlnets
from owlnets.errors import InputError
from owlnets.network.vocabulary import OBO
from tests.abstraction.decoding.owl import EX, decoded, edges, outcomes, some, sub
from tests.needs import FIXTURES

PLANTS = FIXTURES / "plant-anatomy.ttl"


def labels(network):
    return set(network.nodes["label"])


@pytest.mark.parametrize(
    "name", ["part of", "PART_OF", "BFO:0000050", "obo:BFO_0000050", OBO + "BFO_0000050"]
)
def test_a_relation_is_chosen_by_any_of_its_names(name):
    network = owlnets.decode(PLANTS, relations=name)
    assert network.edges["relation"].to_list() == [OBO + "BFO_0000050"] * 7
    assert outcomes(network)["property assertion", "skipped", "outside the filters"] == 3


def test_a_subtree_holds_subclasses_and_instances():
    assert labels(owlnets.decode(PLANTS, under="fern")) == {
        "fern",
        "the wall fern",
        "the pond fern",
    }
    organs = owlnets.decode(PLANTS, under=["perianth organ", ":Bud"])
    assert (labels(organs), organs.edges.height) == ({"perianth organ", "petal", "sepal", "bud"}, 3)


def test_a_prefix_keeps_edges_with_both_ends_in_it(tmp_path):
    turtle = sub("obo:GO_1", "obo:GO_2") + sub("obo:GO_1", "obo:GOX_1") + sub(":A", "obo:GO_2")
    assert edges(decoded(tmp_path, turtle, prefixes="go:")) == {f"{OBO}GO_1 subclass of {OBO}GO_2"}
    assert decoded(tmp_path, turtle, prefixes=["GO", EX]).edges.height == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"relations": "prat of"}, "Did you mean 'part_of'"),
        ({"under": "flowr"}, "Nearest: flower"),
        ({"prefixes": "GO"}, "in use: http://example.org/plant/"),
        ({"keep": "onyl"}, "Did you mean 'only'"),
    ],
)
def test_an_unknown_name_is_refused_with_the_nearest(options, message):
    with pytest.raises(InputError, match=message):
        owlnets.decode(PLANTS, **options)


def test_only_an_assertion_has_an_inverse_that_is_a_fact(tmp_path):
    network = decoded(
        tmp_path, sub(":A", some(":r", ":B")) + ":i :r :j . :r owl:inverseOf :s .", inverses=True
    )
    assert edges(network) == {"A r some B", "B inverse of r A", "i r j", "j s (entailed) i"}
    assert network.edge_types["inverse of r"].relation == EX + "s"
    assert network.facts().height == 3


def test_labels_follow_the_language_and_edge_types_do_not():
    english, german = owlnets.decode(PLANTS), owlnets.decode(PLANTS, language="de")
    assert {"Blatt", "petal"} <= labels(german)
    assert german.relation_label(OBO + "BFO_0000050") == "Teil von"
    assert german.edge_types == english.edge_types


def test_metadata_is_kept_unless_declined():
    leaf = owlnets.decode(PLANTS).nodes.filter(label="leaf").row(0, named=True)
    assert (leaf["synonyms"], leaf["definition"]) == (
        ["foliage leaf"],
        "A flat organ of the shoot that catches light.",
    )
    assert owlnets.decode(PLANTS, metadata=False).nodes.columns == [
        "iri",
        "label",
        "identifiers",
        "roles",
    ]


def test_retired_terms_lead_to_their_one_live_successor(tmp_path):
    turtle = """obo:X_1 a owl:Class ; oio:hasAlternativeId "X:2" . obo:X_9 a owl:Class .
        obo:X_3 owl:deprecated true ; obo:IAO_0100001 "X:2" .
        obo:X_4 owl:deprecated "true" ; obo:IAO_0100001 obo:X_1, obo:X_9 .
        obo:X_5 owl:deprecated true ; obo:IAO_0100001 obo:X_5 . obo:X_9 owl:deprecated false ."""
    retired = decoded(tmp_path, turtle).retired.select(
        pl.col("iri", "replaced_by").str.strip_prefix(OBO)
    )
    assert retired.rows() == [("X_2", "X_1"), ("X_3", "X_1"), ("X_4", None), ("X_5", None)]


def test_the_command_saves_the_network_and_prints_the_summary(cli, tmp_path):
    result = cli("decode", PLANTS, "-o", tmp_path / "plants.nets", "--entailed", "--keep", "only")
    assert owlnets.read_network(tmp_path / "plants.nets") == owlnets.decode(
        PLANTS, entailed=True, keep="only"
    )
    assert "43 logical axioms" in result.stderr
    assert "1 deprecated term left out" in result.stderr
    assert cli("decode", PLANTS).stdout.startswith("source\trelation\ttarget\tedge_type")


def test_the_command_checks_the_output_before_it_reads(cli, tmp_path):
    assert (
        "plants.pdf" in cli("decode", tmp_path / "absent.owl", "-o", "plants.pdf", status=1).stderr
    )


def test_metadata_can_be_chosen_by_column(tmp_path):
    turtle = ':A a owl:Class ; <http://www.w3.org/2004/02/skos/core#altLabel> "a" .'
    nodes = decoded(tmp_path, turtle, metadata="synonyms").nodes
    assert nodes.drop("iri", "label", "identifiers", "roles").to_dicts() == [{"synonyms": ["a"]}]
    with pytest.raises(InputError, match="Did you mean 'xrefs'"):
        decoded(tmp_path, turtle, metadata=["xref"])


def test_a_terminal_gets_three_columns(cli, monkeypatch):
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True)
    monkeypatch.setenv("COLUMNS", "120")
    shown = click.unstyle(
        cli("decode", FIXTURES / "phenotypes.obo", "--under", "Seizure").stdout
    ).splitlines()
    assert shown[0].split() == ["source", "edge_type", "target"]
    assert " ".join(shown[1].split()) == "Focal seizure (DEMO:0012) subclass of Seizure (DEMO:0011)"


@pytest.mark.parametrize(
    "typed",
    ["rdfs:subclassOf", "owl:subClassOf", "<https://www.w3.org/2000/01/rdf-schema#subClassOf>"],
)
def test_a_misspelt_word_of_owl_is_reported(tmp_path, typed):
    with pytest.warns(
        owlnets.OwlnetsWarning, match=r"in 1 triple.*Did you mean <http://.*rdf-schema#subClassOf>"
    ):
        decoded(tmp_path, f":A a owl:Class ; {typed} :B .")
