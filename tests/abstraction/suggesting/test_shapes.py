"""Small sources, each with one shape that could be mistaken for another."""

from string import Template

import pytest

import owlnets
from owlnets.abstraction.suggesting import sampling
from tests.abstraction.suggesting.styles import saved

WORDS = [first + second for first in ("Ba", "Do", "Ki") for second in ("lem", "nor", "sut", "vix")]
PEOPLE = 'ex:a$i a v:Person ; rdfs:label "$word" .'
CLUBS = 'ex:b$i a v:Club ; rdfs:label "$word United" .'
MEMBERS = "$a v:in $b ."


def source_of(folder, link, each="", people=PEOPLE):
    """12 people are in 3 of 12 clubs each. `link` is written for each pair, `each` by person."""
    lines = [
        Template(people + CLUBS + each).substitute(i=i, k=i % 5, word=word)
        for i, word in enumerate(WORDS)
    ]
    for n in range(36):
        a, b = f"ex:a{n % 12}", f"ex:b{(n + n // 12) % 12}"
        lines.append(Template(link).substitute(n=n, k=n % 5, a=a, b=b))
    return owlnets.open(saved(folder, "\n".join(lines)))


def picked(source):
    return [kind for kind in owlnets.suggest(source) if kind.default]


def ends(source):
    return [({kind.source, kind.target}, kind.links) for kind in picked(source)]


ONLY_MEMBERS = [({"person", "club"}, 36)]


def test_a_numbered_label_does_not_make_a_row_a_concept(tmp_path):
    row = 'ex:x$n a v:Signing ; rdfs:label "S-$n" ; v:who $a ; v:where $b .'
    assert ends(source_of(tmp_path, row)) == ONLY_MEMBERS


def test_a_numbered_thing_to_which_others_refer_is_a_concept(tmp_path):
    row = """ex:x$n a v:Shirt ; rdfs:label "S-$n" ; v:who $a ; v:where $b .
        ex:shop$k rdfs:label "shop $k" ; v:sells ex:x$n ."""
    assert ({"shirt", "club"}, 36) in ends(source_of(tmp_path, row))


@pytest.mark.parametrize(
    "naming",
    [
        'v:form ex:f$i . ex:f$i v:written "$word"',
        'v:name [ v:family [ v:value "$word" ] ]',
        'v:prefLabel ex:f$i . ex:f$i rdfs:label "$word"',
    ],
)
def test_a_name_in_a_node_of_its_own_reaches_the_network(tmp_path, naming):
    source = source_of(tmp_path, MEMBERS, people=f"ex:a$i a v:Person ; {naming} .")
    network = owlnets.abstract(owlnets.suggest(source).query, source)
    assert network.edges.height == 36
    assert set(WORDS) <= set(network.nodes["label"])


@pytest.mark.parametrize(
    "noise",
    [
        "ex:a$i v:build ex:s$i . ex:s$i a v:Build ; v:height 1$i .",
        'ex:a$i v:formerName ex:s$i . ex:s$i v:fullName "Old $word" .',
        "ex:a$i rdfs:seeAlso ex:s$i . ex:s$i v:on ex:db$k . ex:db$k rdfs:label 'list $k' .",
        "ex:a$i v:citation ex:s$k . ex:s$k a v:Paper ; rdfs:label 'paper $k' .",
        "ex:a$i v:lastModifiedBy ex:u$k . ex:u$k rdfs:label 'user $k' .",
        "ex:s$i v:head ex:h$i ; v:body ex:g$i ; v:creator ex:a$k .",
    ],
)
def test_records_and_descriptions_are_not_picked(tmp_path, noise):
    assert ends(source_of(tmp_path, MEMBERS, noise)) == ONLY_MEMBERS


def test_a_citation_between_works_is_a_link(tmp_path):
    source = source_of(tmp_path, MEMBERS, "ex:b$i v:citation ex:b$k .")
    assert "citation" in {kind.relation for kind in picked(source)}


def test_a_role_is_a_detail_also_where_all_links_sound_like_provenance(tmp_path):
    link = "$a v:provider [ v:club $b ; v:role ex:r$k ] . ex:r$k rdfs:label 'role $k' ."
    assert ends(source_of(tmp_path, link)) == ONLY_MEMBERS


def test_two_properties_along_the_same_nodes_are_one_link(tmp_path):
    link = "$a v:holds _:x$n ; v:keeps _:x$n . _:x$n v:club $b ."
    assert ends(source_of(tmp_path, link)) == ONLY_MEMBERS


def test_an_inner_node_is_called_by_its_rarest_class(tmp_path):
    link = """[] a v:DirectedRelationship , v:Loan ; v:source $a ; v:target $b .
        [] a v:DirectedRelationship , v:Debt ; v:source $a ; v:target ex:b$k ."""
    assert {kind.relation for kind in picked(source_of(tmp_path, link))} == {"loan", "debt"}


def test_a_step_between_like_inner_nodes_names_the_link(tmp_path):
    link = "[] a v:Side ; v:holds $a ; v:becomes [ a v:Side ; v:holds $b ] ."
    assert [kind.relation for kind in picked(source_of(tmp_path, link))] == ["side: becomes"]


def test_a_step_that_ends_both_legs_is_left_out_of_the_words(tmp_path):
    link = "[] a v:Signing ; v:subject [ v:link $a ] ; v:team [ v:link $b ] ."
    (kind,) = picked(source_of(tmp_path, link))
    assert kind.relation == "signing: subject → team"


@pytest.mark.parametrize(
    "link",
    [
        'ex:x$n a v:Signing ; rdfs:label "S-$n" ; v:who ex:a$n ; v:where ex:b$n .',
        "ex:a$n v:holds ex:x$n . ex:x$n a v:Card ; v:where ex:b$n .",
    ],
)
def test_a_sample_shows_inner_nodes_though_it_lacks_their_neighbours(tmp_path, monkeypatch, link):
    monkeypatch.setattr(sampling, "READ_WHOLE", 100)
    ends_of = 'ex:a$n a v:Person ; rdfs:label "$word" . ex:b$n a v:Club ; rdfs:label "$word FC" .'
    lines = (Template(ends_of + link).substitute(n=n, word=WORDS[n % 12]) for n in range(1000))
    found = owlnets.suggest(saved(tmp_path, "\n".join(lines)))
    assert found.is_sampled
    assert [{kind.source, kind.target} for kind in found if kind.default] == [{"person", "club"}]
