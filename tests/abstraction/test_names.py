"""Nodes keep every name, are found by each, and show the one that a person would choose."""

import gzip

import pyoxigraph as ox
import pytest

import owlnets
from owlnets.errors import InputError
from owlnets.network.exploring import Explorer
from owlnets.network.relation_names import RELATION_NAMES
from owlnets.network.vocabulary import RDFS
from tests import needs

EX = "http://example.org/"
PREFIXES = f"""
PREFIX : <{EX}>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX obo: <http://purl.obolibrary.org/obo/>
PREFIX oio: <http://www.geneontology.org/formats/oboInOwl#>
PREFIX bp: <http://www.biopax.org/release/biopax-level3.owl#>
"""
QUERY = PREFIXES + "SELECT ?child ?parent { ?child rdfs:subClassOf ?parent }"


@pytest.fixture
def saved(tmp_path):
    def save(turtle):
        path = tmp_path / "kb.ttl"
        path.write_text(f"{PREFIXES} :n1 rdfs:subClassOf :n2 . {turtle}", encoding="utf-8")
        return path

    return save


@pytest.fixture(params=["abstract", "decode"])
def build(request, saved):
    if request.param == "decode":
        return lambda turtle, **options: owlnets.decode(saved(turtle), **options)
    return lambda turtle, **options: owlnets.abstract(QUERY, saved(turtle), **options)


def first(network):
    return network.nodes.row(0, named=True)


@pytest.mark.parametrize(
    ("labels", "shown"),
    [
        (["B7Z2X1_MOUSE", "Kdr", "VGFR2_MOUSE"], "Kdr"),
        (["A0A1B2C3D4_RAT", "ZP3_RAT"], "ZP3_RAT"),
        (["AcK9-MAPK14", "CSBP", "MAPK14", "p-MAPK14"], "MAPK14"),
        (["C0018787", "UBERON:0000948", "heart"], "heart"),
        (["FMA7088", "heart_valve"], "heart_valve"),
        (["MI", "myocardial infarction"], "myocardial infarction"),
        (["Aspirin (oral)", "aspirin"], "aspirin"),
    ],
)
def test_the_label_shown_is_a_name_and_every_other_finds_the_node(build, labels, shown):
    network = build(" ".join(f':n1 rdfs:label "{label}" .' for label in labels))
    assert first(network)["label"] == shown
    assert first(network)["synonyms"] == sorted(set(labels) - {shown})
    assert list(network.names.rows(labels)) == [0] * len(labels)


@pytest.mark.parametrize(
    ("turtle", "shown"),
    [
        (':n1 rdfs:label "long one" ; skos:prefLabel "pref" .', "long one"),
        (':n1 rdfs:label "one", "two" ; skos:prefLabel "preferred" .', "preferred"),
        (':n1 rdfs:label "Q12345" ; skos:prefLabel "kinase" .', "kinase"),
        (':n1 bp:name "ATP(4-)" ; bp:standardName "A" ; bp:displayName "ATP, free" .', "ATP, free"),
        (':b rdfs:subPropertyOf :a . :a rdfs:subPropertyOf rdfs:label . :n1 :b "own" .', "own"),
    ],
)
def test_the_usual_label_properties_are_known(build, turtle, shown):
    assert first(build(turtle))["label"] == shown


def test_a_label_property_comes_before_the_usual_ones(build):
    turtle = ':n1 rdfs:label "kinase 2"@en ; :symbol "K2" . :n2 rdfs:label "kinase" .'
    for spelling in (":symbol", EX + "symbol", f"<{EX}symbol>"):
        network = build(turtle, label_properties=spelling)
        assert network.nodes["label"].to_list() == ["K2", "kinase"]
        assert network.names.row("kinase 2") == 0


@pytest.mark.parametrize("name", [":symbl", "symbol", "undeclared:symbol", "a> b"])
def test_a_label_property_that_the_source_lacks_is_refused(build, name):
    with pytest.raises(InputError, match="label property"):
        build(':n1 :symbol "K2" .', label_properties=[name])


def test_names_in_other_languages_find_the_node_and_are_no_synonyms(build):
    network = build(':n1 rdfs:label "heart"@en, "Herz"@de ; skos:altLabel "cor", "coeur"@fr .')
    node = first(network)
    assert (node["label"], node["synonyms"]) == ("heart", ["cor"])
    assert node["translations"] == ["Herz", "coeur"]
    assert network.names.row("herz") == 0


def test_a_node_is_found_by_the_accession_inside_an_identifier(build):
    network = build(
        f"<{EX}ids/UNIPROT_Q9XY12_ICE> obo:IAO_0000219 :n1 . "
        "<http://identifiers.org/ensembl/ENSG00000000457> obo:IAO_0000219 :n1 . "
        ':n2 skos:notation "NCBIGene:70422", "RefSeq:NP_000537.3" .'
    )
    names = ["Q9XY12", "uniprot:q9xy12", "ENSG00000000457", "70422", "NP_000537.3"]
    assert list(network.names.rows(names)) == [0, 0, 0, 1, 1]
    assert network.names.matches("ICE") == network.names.matches("Q9XY1") == []


def test_letter_case_tells_synonyms_apart_and_a_shared_one_is_refused(build):
    network = build(':n1 skos:altLabel "Srf", "both" . :n2 skos:altLabel "SRF", "both" .')
    assert list(network.names.rows(["Srf", "SRF"])) == [0, 1]
    with pytest.raises(InputError, match="several"):
        network.names.row("both")


def test_search_finds_cross_references_and_old_identifiers(build):
    network = build(':n1 oio:hasDbXref "MESH:D006321" ; oio:hasAlternativeId "XY:0000777" .')
    for typed in ("MESH:D006321", "d0063", "XY:0000777", "0000777"):
        assert Explorer(network).search(typed)["iri"].to_list() == [EX + "n1"]
    with pytest.raises(InputError, match="cross-reference of :n1"):
        network.names.row("MESH:D006321")


def test_abstract_fills_synonyms_and_definitions_only_where_the_source_has_them(saved):
    bare = owlnets.abstract(QUERY, saved(""))
    assert bare.nodes.columns == ["iri", "label", "identifiers", "roles"]
    source = saved(':n1 oio:hasExactSynonym "pump" ; obo:IAO_0000115 "It beats." .')
    described = owlnets.abstract(QUERY, source).nodes.select("synonyms", "definition")
    assert described.rows() == [(["pump"], "It beats."), ([], None)]


def test_labels_that_a_query_filters_are_chosen_by_the_same_rule(saved):
    query = QUERY[:-1] + '. ?child rdfs:label ?name FILTER (lang(?name) = "de") }'
    source = saved(':n1 rdfs:label "heart"@en, "A12_HERZ"@de, "Herz"@de .')
    network = owlnets.abstract(query, source)
    assert first(network)["label"] == "Herz"
    assert list(network.names.rows(["heart", "A12_HERZ"])) == [0, 0]


def test_common_relations_are_named_without_their_import(saved):
    restriction = ":n1 rdfs:subClassOf [ owl:onProperty obo:RO_0002202 ; owl:someValuesFrom :n3 ] ."
    query = "SELECT ?a ?b { ?a rdfs:subClassOf [ owl:onProperty ?p ; owl:someValuesFrom ?b ] }"
    for network in (
        owlnets.abstract(query, saved(restriction)),
        owlnets.decode(saved(restriction), relations="develops_from"),
    ):
        assert network.labelled(network.edges)["relation_label"].to_list() == ["develops from"]
    renamed = owlnets.decode(saved(restriction + 'obo:RO_0002202 rdfs:label "grows from" .'))
    assert "grows from some" in renamed.edge_types


def test_the_names_of_relations_are_those_of_ro():
    data = gzip.decompress(needs.shared("owl/ro.owl.gz").read_bytes())
    labels = {
        (quad.subject.value, quad.object.value)
        for quad in ox.parse(data, ox.RdfFormat.RDF_XML)
        if quad.predicate.value == RDFS + "label"
    }
    assert set(RELATION_NAMES.items()) <= labels


def test_the_proteins_of_angiogenesis_are_known_by_symbol_and_accession():
    network = owlnets.abstract(
        needs.shared("angiogenesis/angiogenesis.rq"), needs.shared("angiogenesis/kb.nt.gz")
    )
    rows = network.names.rows(["VEGFA", "A0A024RD33_HUMAN", "SRF", "P49767"])
    assert network.nodes["label"].gather(rows).to_list() == ["VEGFA", "VEGFA", "SRF", "VRP"]


def test_a_relation_with_no_label_and_no_prefix_goes_by_its_last_part(tmp_path):
    (tmp_path / "kb.nt").write_text(f"<{EX}a> <{EX}food#eats> <{EX}b> .")
    network = owlnets.abstract("SELECT ?a ?b { ?a ?p ?b }", tmp_path / "kb.nt")
    assert network.relation_label(f"{EX}food#eats") == "eats"
    (tmp_path / "links.tsv").write_text("source\trelation\ttarget\na\teats\ta\n")
    assert owlnets.to_owl(network, tmp_path / "links.tsv").links["relation"][0] == f"{EX}food#eats"
