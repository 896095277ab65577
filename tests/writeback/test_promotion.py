"""Accepted links become facts, in a file or in a target."""

import polars as pl
import pyoxigraph as ox
import pytest
import rdflib
from rdflib.compare import isomorphic

import owlnets
from owlnets.errors import InputError, OwlnetsWarning
from owlnets.network.vocabulary import DCTERMS, OBO_IN_OWL, OWLNETS
from owlnets.writeback import Refused, promote
from tests.writeback import examples
from tests.writeback.examples import EX, PROLOGUE, graph_of, store_of

ONTOLOGY = """
    ex:a a owl:Class . ex:b a owl:Class . ex:c a owl:Class . ex:d a owl:Class .
    ex:r a owl:ObjectProperty . ex:d owl:disjointWith ex:b .
    ex:a rdfs:subClassOf ex:b ,
        [ a owl:Restriction ; owl:onProperty ex:r ; owl:someValuesFrom ex:b ] .
"""
QUERY = PROLOGUE + "SELECT ?x ?y %s { ?x rdfs:subClassOf ?y . ?x a owl:Class . ?y a owl:Class }"


def review(*rows):
    """Each row is a source, a target and an edge type, and may have the first review columns."""
    names = ["source", "target", "edge_type", "decision", "reviewer", "reference"]
    rows = [[EX + row[0], EX + row[1], *row[2:], None, None, None][:6] for row in rows]
    return pl.DataFrame(rows, dict.fromkeys(names, pl.String), orient="row")


TWO = review(
    ("c", "b", "subclass of", "accepted"),
    ("c", "a", "r some", "accepted", "curator 1", "PMID:1"),
    ("b", "a", "r some", "rejected"),
    ("d", "a", "r some"),
)


def flags(network):
    edges = network.edges.filter(pl.col("source") == EX + "c")
    return dict(edges.select("edge_type", "predicted").rows())


@pytest.fixture(scope="module")
def network():
    return owlnets.decode(store_of(ONTOLOGY))


def test_only_accepted_links_are_written_with_all_their_reviewers_and_references(network):
    links = review(
        ("c", "b", "subclass of", "Yes", 'the "first"', "PMID:1 | PMID:2"),
        ("c", "b", "subclass of", "accepted", "second"),
        ("c", "a", "r some", "accepted"),
        ("b", "a", "r some", "rejected"),
        ("d", "a", "r some"),
    )
    written = promote(network, links).to_rdflib()
    written.remove((None, None, rdflib.OWL.Ontology))
    expected = f"""
        <{DCTERMS}contributor> a owl:AnnotationProperty . oboInOwl:source a owl:AnnotationProperty .
        ex:r a owl:ObjectProperty .
        ex:c rdfs:subClassOf ex:b,
            [ a owl:Restriction ; owl:onProperty ex:r ; owl:someValuesFrom ex:a ] .
        [] a owl:Axiom ; owl:annotatedSource ex:c ; owl:annotatedProperty rdfs:subClassOf ;
            owl:annotatedTarget ex:b ; <{DCTERMS}contributor> 'the "first"', "second" ;
            oboInOwl:source "PMID:1", "PMID:2" ."""
    assert isomorphic(written, graph_of(expected))


def test_every_shape_of_template_is_annotated_and_has_no_mark():
    links = examples.one_of_each().table.with_columns(reference=pl.lit("PMID:1"))
    written = promote(examples.network(), links, accept_all=True).table
    cited = written.filter(predicate=f"<{OBO_IN_OWL}source>")
    assert set(cited["link"]) == set(range(links.height))
    assert not written["predicate"].str.contains(OWLNETS, literal=True).any()


@pytest.mark.parametrize(
    ("links", "message"),
    [
        (TWO.drop("decision"), "no 'decision' column"),
        (TWO[2:], "No link is accepted"),
        (review(("a", "b", "subclass of", "accepted")), "already asserts"),
        (review(("a", "c", "similarity", "accepted")), "is a similarity"),
        (review(("a", "c", "subclass of", "maybe")), "'maybe' is not accepted, rejected or empty"),
    ],
)
def test_a_review_with_nothing_to_promote_says_why(network, links, message):
    with pytest.raises(InputError, match=message):
        promote(network, links)


def test_a_link_that_another_row_rejects_is_never_written(network):
    links = pl.concat([TWO, review(("c", "b", "subclass of", "rejected"))])
    with pytest.warns(OwlnetsWarning, match="1 accepted link that another row rejects"):
        assert promote(network, links).links["edge_type"].to_list() == ["r some"]
    with pytest.warns(OwlnetsWarning):
        assert set(owlnets.to_owl(network, links).links["edge_type"]) == {"r some"}


def test_a_promotion_outranks_the_prediction_until_it_is_undone(place_with, network):
    place = place_with(PROLOGUE + ONTOLOGY)
    target, options = place.target, place.options
    owlnets.write_back(network, TWO[:2], target, **options)
    before = place.quads()
    run = promote(network, TWO, target, **options)
    assert run.links["returned"].to_list() == [True, True]
    now = owlnets.decode(owlnets.open(target, **options))
    assert flags(now) == {"subclass of": False, "r some": False}
    assert now.nodes["iri"].equals(network.nodes["iri"])
    assert not promote(network, TWO.reverse(), target, **options).changed
    listed = {each.promoted: each for each in owlnets.runs(target, **options)}
    assert (listed[True], listed[True].complete, listed[True].link_count) == (run, True, 2)
    owlnets.undo(target, run, **options)
    assert place.quads() == before


def test_a_promotion_stays_when_the_prediction_is_undone(network):
    store = store_of(ONTOLOGY)
    predicted = owlnets.write_back(network, TWO[:2], store)
    promote(network, TWO, store)
    owlnets.undo(store, predicted)
    assert flags(owlnets.decode(store)) == {"subclass of": False, "r some": False}


def test_a_promotion_merged_with_its_prediction_in_one_graph_is_a_fact(place_with, network):
    both = owlnets.to_owl(network, TWO[:2]), promote(network, TWO)
    place = place_with(PROLOGUE + ONTOLOGY + "".join(owl.turtle(header=False) for owl in both))
    source = owlnets.open(place.target, **place.options)
    assert flags(owlnets.decode(source)) == {"subclass of": False, "r some": False}


@pytest.mark.parametrize("is_served", [False, True])
@pytest.mark.parametrize(("clause", "graphs"), [(f"FROM <{EX}g>", ()), ("", [EX + "g"])])
def test_a_choice_of_graphs_includes_the_promotions(request, network, is_served, clause, graphs):
    if is_served:
        server = request.getfixturevalue("oxigraph")
        server.clear()
        target = server.load(PROLOGUE + ONTOLOGY, graph=EX + "g").url
    else:
        target = ox.Store()
        target.load(PROLOGUE + ONTOLOGY, ox.RdfFormat.TURTLE, to_graph=ox.NamedNode(EX + "g"))
    owlnets.write_back(network, TWO[:1], target)
    promote(network, TWO, target)
    found = owlnets.abstract(QUERY % clause, owlnets.open(target, graphs=graphs))
    assert list(flags(found).values()) == [False]


def test_a_link_against_the_network_or_an_earlier_promotion_is_refused(network):
    with pytest.raises(Refused, match="disjoint"):
        promote(network, review(("a", "d", "subclass of", "accepted")))
    store = store_of(ONTOLOGY)
    promote(network, TWO, store)
    size = len(store)
    with pytest.raises(Refused, match="disjoint"):
        promote(network, review(("c", "d", "subclass of", "accepted")), store)
    assert len(store) == size


def test_hermit_checks_a_promotion(hermit, network):
    links = pl.concat([TWO, review(("a", "d", "subclass of", "accepted", "curator 1"))])
    with pytest.warns(OwlnetsWarning, match="refuses 1 link"):
        run = promote(network, links, store_of(ONTOLOGY), check=True)
    assert sorted(run.links["verdict"]) == ["new", "new", "unsatisfiable"]
    assert run.link_count == 2
