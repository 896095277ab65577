"""What real files do and OWL 2 DL does not ask for."""

import pytest

from tests.abstraction.decoding.owl import EX, decoded, edges, outcomes, some, sub


def names(network):
    return {iri.removeprefix(EX) for iri in network.nodes["iri"]}


def test_an_undeclared_class_is_a_class(tmp_path):
    network = decoded(
        tmp_path,
        sub(":Root", "owl:Thing") + sub(":A", ":B") + ":A :seeAlso :page . :i a owl:Thing .",
    )
    assert edges(network) == {"A subclass of B"}
    assert names(network) == {"Root", "A", "B", "i"}


def test_properties_and_reified_statements_are_no_individuals(tmp_path):
    turtle = """:p a rdf:Property, :Special ; :domainIncludes :Person . :i :p :j .
        :claim a rdf:Statement ; rdf:subject :i ; rdf:predicate :p ; rdf:object :j ;
            :source :paper ."""
    assert edges(decoded(tmp_path, turtle)) == {"i p j"}


def test_a_thesaurus_gives_its_relations(tmp_path):
    turtle = (
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . :a skos:broader :b ; "
        "skos:prefLabel 'Apple'@en ."
    )
    network = decoded(tmp_path, turtle)
    assert edges(network) == {"a broader b"}
    assert network.nodes["label"].to_list() == ["Apple", None]


def test_a_pun_passes_nothing_from_the_individual_to_the_class(tmp_path):
    turtle = ":r a owl:ObjectProperty . :Eagle a owl:Class, :Species ; :r :j ." + sub(
        ":Bald", ":Eagle"
    )
    assert edges(decoded(tmp_path, turtle, entailed=True)) == {
        "Eagle instance of Species",
        "Eagle r j",
        "Bald subclass of Eagle",
    }


def test_skipped_axioms_get_their_true_reasons(tmp_path):
    turtle = (
        sub(":A", "rdfs:Resource")
        + sub(":A", some(":age", "[ owl:onDatatype xsd:int ]"))
        + ":i owl:sameAs :i ."
    )
    assert outcomes(decoded(tmp_path, turtle)) == {
        ("subclass", "skipped", "names only a built-in class, such as owl:Thing"): 1,
        ("subclass", "skipped", "about data values"): 1,
        ("same individual", "skipped", "true of everything"): 1,
    }


def test_the_inverse_of_an_entailed_inverse_is_not_the_stated_edge_again(tmp_path):
    network = decoded(tmp_path, ":r owl:inverseOf :s . :i :r :j .", entailed=True, inverses=True)
    assert edges(network) == {"i r j", "j s (entailed) i"}


@pytest.mark.parametrize(
    "turtle",
    [
        sub(":Old", ":ObsoleteClass"),
        sub(":Old", ":deprecated_terms"),
        sub(":Old", ":C9") + ':C9 rdfs:label "Retired Concept 2020"@en .',
        ':Old rdfs:label "OBSOLETE: old" .',
    ],
)
def test_a_term_may_be_retired_without_the_flag(turtle, tmp_path):
    network = decoded(tmp_path, turtle + sub(":Old", ":B") + sub(":A", ":B"))
    assert names(network) == {"A", "B"}
    assert network.retired["iri"].to_list() == [EX + "Old"]


def test_a_class_of_obsolete_things_is_live(tmp_path):
    turtle = sub(":Pager", ":ObsoleteDevice") + ':ObsoleteDevice rdfs:label "obsolete device" .'
    network = decoded(tmp_path, turtle + sub(":Pensioner", ":Retired"))
    assert names(network) == {"Pager", "ObsoleteDevice", "Pensioner", "Retired"}
