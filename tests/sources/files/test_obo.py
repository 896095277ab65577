import json

import fastobo
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

import owlnets
from owlnets.errors import InputError
from owlnets.network.vocabulary import OBO, OBO_IN_OWL, XSD
from owlnets.sources.files import RdfFiles
from tests.abstraction.decoding.owl import (
    both,
    count,
    decoded,
    edges,
    negated,
    only,
    same,
    some,
    sub,
)
from tests.needs import FIXTURES, shared

PLANTS = FIXTURES / "plant-anatomy.obo"
TEXT = PLANTS.read_text("utf-8")
STRUCTURE, FLOWER, ORGAN, PETAL, BUD = (f"obo:PLANT_000000{n}" for n in range(1, 6))
PART_OF, DEVELOPS = "obo:BFO_0000050", f"<{OBO}plant#develops_from>"
NAMES = ["plant structure", "flower", "floral organ", "petal", "bud"]
DEFINITION = 'A short shoot that bears the "floral" organs! Often showy.'


def read(folder, text, name="plant.obo", **options):
    (folder / name).write_bytes(text.encode())
    return owlnets.decode(folder / name, **options)


def test_obo_gives_what_its_owl_form_gives(tmp_path):
    turtle = "".join(
        f'obo:PLANT_000000{n} a owl:Class ; rdfs:label "{name}" ; oio:id "PLANT:000000{n}" ;'
        f' oio:hasOBONamespace "{"development" if name == "bud" else "anatomy"}" .'
        for n, name in enumerate(NAMES, 1)
    )
    turtle += f"""{FLOWER} oio:hasAlternativeId "PLANT:0000090" ; obo:IAO_0000115 '{DEFINITION}' ;
        oio:hasExactSynonym "bloom" ; oio:hasRelatedSynonym "Blüte" ;
            oio:hasDbXref "Wikipedia:Flower" .
        obo:PLANT_0000091 a owl:Class ; rdfs:label "obsolete blossom" ; owl:deprecated true ;
            obo:IAO_0100001 {FLOWER} .
        {PART_OF} a owl:TransitiveProperty ; rdfs:label "part of" .
        {BUD} owl:disjointWith {FLOWER} .
        {DEVELOPS} rdfs:label "develops from" ; owl:propertyChainAxiom ( {DEVELOPS} {PART_OF} ) ."""
    turtle += sub(FLOWER, STRUCTURE) + sub(FLOWER, some(DEVELOPS, BUD)) + sub(PETAL, ORGAN)
    turtle += same(ORGAN, both(STRUCTURE, some(PART_OF, FLOWER))) + sub(
        both(PETAL, some(PART_OF, BUD)), BUD
    )
    turtle += sub(PETAL, count(PART_OF, "exactly", 1, FLOWER)) + sub(
        BUD, only(DEVELOPS, negated(FLOWER))
    )
    turtle += sub(BUD, only(PART_OF, STRUCTURE))
    ours, theirs = (
        owlnets.decode(PLANTS, keep="all", entailed=True),
        decoded(tmp_path, turtle, keep="all", entailed=True),
    )
    assert ours == theirs
    assert ours.retired.equals(theirs.retired)
    assert ours.about["axioms"] == theirs.about["axioms"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n\n", "\n").replace(": ", ":\t").rstrip(),
        TEXT.replace("\n", "  \n! a comment\n  ").replace("part_of PLANT", "part_of   PLANT"),
        TEXT.replace("[Term]", "[term]").replace("is_a:", "IS_A:")
        + "odd_tag: x\n[Annotation]\nsubject: y\n",
    ],
    ids=["windows", "tight", "loose", "unknown tags"],
)
def test_layout_does_not_matter(text, tmp_path):
    assert read(tmp_path, text, "PLANT.OBO", keep="all") == owlnets.decode(PLANTS, keep="all")


def test_instances_unions_idspaces_and_flagged_relations(tmp_path):
    text = """idspace: ex http://example.org/
        [Term]\nid: ex:A\nunion_of: ex:B\nunion_of: ex:C
        relationship: ex:note ex:D\nrelationship: ex:r ex:D
        [Instance]\nid: ex:i\ninstance_of: ex:A\nrelationship: ex:r ex:j
        [Typedef]\nid: ex:r\nis_class_level: true\n[Typedef]\nid: ex:note\nis_metadata_tag: true"""
    expected = {"B subclass of A", "C subclass of A", "A r value D", "i instance of A", "i r j"}
    assert edges(read(tmp_path, text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[Term]\nname: x\n", "line 1.*no id"),
        ("[Term]\nid: A:1\nid: A:2\n", r"line 3.*\[Term\]"),
        ('[Term]\nid: A:1\ndef: "cut o', "line 3.*closing quote"),
        ("[Term]\nid: A:1\nrelationship: part_of ! what\n", "line 3.*lacks a term"),
        ('[Term]\nid: A:1\nproperty_value: a:b "cut o', "line 3.*closing quote"),
        ("[Term]\nid: A:1\nis_", "line 3.*'tag: value'"),
        ("[Term]\nid: A:1\n[Te", "line 3.*not closed"),
    ],
)
def test_a_broken_file_is_refused_at_its_line(text, message, tmp_path):
    with pytest.raises(InputError, match=f"plant.obo, {message}"):
        read(tmp_path, text)


TWO_TERMS = "[Term]\nid: A:0001\n\n[Term]\nid: A:0002\n"


@pytest.mark.parametrize(
    ("kept", "lost"),
    [
        ("is_a:", " A:0001"),
        ("is_a: A:00", "01"),
        ("is_a: A", ":0001"),
        ("[Term]\nid: A:000", "3"),
        ("relationship: part_of A:000", "1 ! a comment {"),
        ('relationship: part_of A:0001 {all_only="tr', 'ue"}'),
        ("is_obsolete: tr", "ue"),
        ('def: "A [thing]." [PMID:1', "2]"),
        ("is_a: A:0", "009"),
    ],
)
def test_a_last_line_that_is_cut_off_is_refused_and_a_whole_one_needs_no_line_end(
    kept, lost, tmp_path
):
    with pytest.raises(InputError, match="cut off in this line"):
        read(tmp_path, TWO_TERMS + kept)
    assert read(tmp_path, TWO_TERMS + kept + lost) == read(tmp_path, TWO_TERMS + kept + lost + "\n")


PIECES = st.sampled_from(
    [*'\\"!{}[]:=, \n\t<>%#é', "is_a: ", "id: ", "[Term]", "[Typedef]", "idspace: ", "http://"]
)


@given(
    st.lists(
        st.tuples(st.integers(0, len(TEXT)), st.integers(0, 12), PIECES), min_size=1, max_size=5
    )
)
def test_a_damaged_file_is_refused_or_gives_sound_triples(tmp_path_factory, damage):
    text, path = TEXT, tmp_path_factory.mktemp("damaged") / "plant.obo"
    for start, length, piece in damage:
        text = text[:start] + piece + text[start + length :]
    path.write_text(text, "utf-8")
    try:
        triples = RdfFiles([path]).triples()
    except InputError as error:
        assert "plant.obo" in str(error)
    else:
        lines = "".join(" ".join(row) + " .\n" for row in triples.rows())
        assert len(list(ox.parse(lines, ox.RdfFormat.N_TRIPLES, lenient=True))) == triples.height


def test_the_disease_ontology_has_its_live_terms_and_loads_into_a_store():
    files, store = RdfFiles([shared("disease/doid-2019-03-01.obo.gz")]), ox.Store()
    files.load_into(store)
    network = owlnets.decode(store, metadata=False)
    # By grep: 11,647 [Term] stanzas, 2,414 of them obsolete.
    assert network.nodes.height == 11_647 - 2_414


def test_obo_graphs_gives_what_obo_gives(tmp_path):
    term = [f"{OBO}PLANT_000000{n}" for n in range(6)]
    part_of = OBO + "BFO_0000050"
    nodes = [
        {"id": iri, "lbl": name, "type": "CLASS"} for iri, name in zip(term[1:], NAMES, strict=True)
    ]
    nodes[1]["meta"] = {
        "definition": {"val": DEFINITION},
        "synonyms": [{"pred": "hasExactSynonym", "val": "bloom"}],
        "basicPropertyValues": [{"pred": OBO_IN_OWL + "hasAlternativeId", "val": "PLANT:0000090"}],
    }
    nodes += [
        {"id": part_of, "lbl": "part of", "type": "PROPERTY"},
        {"id": term[0], "meta": {"deprecated": True}},
    ]
    parts = {"genusIds": [term[1]], "restrictions": [{"propertyId": part_of, "fillerId": term[2]}]}
    graph = {
        "nodes": nodes,
        "edges": [
            {"sub": term[a], "pred": "is_a", "obj": term[b]} for a, b in ((2, 1), (4, 3), (0, 1))
        ]
        + [{"sub": term[4], "pred": part_of, "obj": term[2]}],
        "logicalDefinitionAxioms": [{"definedClassId": term[3], **parts}],
    }
    ours = read(tmp_path, json.dumps({"graphs": [graph]}), "plant.json")
    theirs = owlnets.decode(PLANTS, relations=["is_a", "part_of"])
    assert ours.edges.select("source", "relation", "target").equals(
        theirs.edges.select("source", "relation", "target")
    )
    columns = ["iri", "label", "identifiers", "definition"]
    assert ours.nodes.select(columns).equals(theirs.nodes.select(columns))
    assert ours.names.row("bloom") == ours.names.row("PLANT:0000090") == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"graphs": [\n{"nodes": [', "line 2.*not JSON"),
        ('{"graphs": [{"edges": [{"sub": "a"}]}]}', "lacks 'pred'"),
    ],
)
def test_broken_obo_graphs_is_refused(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, "plant.json")


def test_hpo_gives_what_another_translation_to_owl_gives(hpo_folder, hpo_network, tmp_path):
    fastobo.dump_owl(
        fastobo.load(str(hpo_folder / "hp.obo")), str(tmp_path / "hp.rdf"), format="rdf"
    )
    from_owl = owlnets.decode(tmp_path / "hp.rdf")
    assert from_owl == hpo_network
    assert from_owl.retired.equals(hpo_network.retired)


def test_text_that_starts_as_a_compressed_file_does_is_still_text(tmp_path):
    with pytest.raises(InputError, match="line 1: cannot read this as OBO"):
        read(tmp_path, "x^2 + y^2\n" + TEXT)


def test_a_no_break_space_parts_words(tmp_path):
    network = read(tmp_path, "[Term]\nid: X:1\nis_a: X:2\xa0! two\nrelationship: part_of\xa0X:3\n")
    assert network.edges["target"].to_list() == [OBO + "X_2", OBO + "X_3"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("is-a: X:1", "Did you mean 'is_a'"),
        ("is_a X:1", "Did you mean 'is_a'"),
        ("part_of: X:1", "relationship: part_of"),
        ("is_a: X:1 X:3", "Give it one term"),
        ("is_a: X: 1", "Give it one term"),
        ("relationship: part of X:1", "Give it one term"),
        ("[Terms]\nid: X:3", r"Start it with \[Term\]"),
    ],
)
def test_a_typo_that_loses_an_edge_is_reported_with_its_line(tmp_path, line, complaint):
    with pytest.warns(owlnets.OwlnetsWarning, match=f"line 4: .*{complaint}") as caught:
        read(tmp_path, f'[Term]\nid: X:2\nis_a: X:4 {{source="A:1, B:2"}} ! C: d\n{line}\n')
    assert len(caught) == 1


OPEN_STANZA = "ontology: t\n[Term]\nid: T:2\n[Term]\nid: T:1\nis_a: T:2\n"


@pytest.mark.parametrize("qualifier", ["cardinality", "maxCardinality"])
def test_a_cardinality_of_zero_is_a_negation(qualifier, tmp_path):
    text = OPEN_STANZA + f'relationship: RO:0002202 T:2 {{{qualifier}="0"}}\n'
    assert set(read(tmp_path, text).edge_types) == {"subclass of"}
    assert "not develops from some" in read(tmp_path, text, keep="negation").edge_types


@pytest.mark.parametrize(
    ("value", "term"),
    [
        ("https://e.org/7 xsd:anyURI", f'"https://e.org/7"^^<{XSD}anyURI>'),
        ("T:9 xsd:string ! a comment", '"T:9"'),
        ("two words xsd:string", '"two words"'),
        ("T:9", f"<{OBO}T_9>"),
    ],
)
def test_a_property_value_on_a_term_is_an_annotation(value, term, tmp_path):
    network = read(tmp_path, f"{OPEN_STANZA}property_value: seen {value}\n[Typedef]\nid: seen\n")
    assert (network.nodes.height, network.edges.height) == (2, 1)
    assert (f"<{OBO}T_1>", f"<{OBO}t#seen>", term) in RdfFiles(
        tmp_path / "plant.obo"
    ).triples().rows()


def test_a_property_value_between_instances_is_an_edge(tmp_path):
    text = "[Instance]\nid: T:1\nproperty_value: knows T:2\n[Typedef]\nid: knows\n"
    assert set(read(tmp_path, text).edge_types) == {"knows"}


def graph_with(meta, *nodes):
    terms = [{"id": OBO + "T_1", "type": "CLASS", "meta": meta}, {"id": OBO + "T_2"}]
    edge = {"sub": OBO + "T_1", "pred": "is_a", "obj": OBO + "T_2"}
    return json.dumps({"graphs": [{"nodes": [*terms, *nodes], "edges": [edge]}]})


def test_annotation_properties_without_a_type_give_no_node_and_no_edge(tmp_path):
    values = [{"pred": OBO + "IAO_0100001", "val": "T:5"}, {"pred": OBO + "t#seen", "val": "T:6"}]
    text = graph_with(
        {"subsets": [OBO + "t#small"], "basicPropertyValues": values},
        {"id": OBO_IN_OWL + "inSubset", "type": "PROPERTY"},
        {"id": OBO + "IAO_0100001", "type": "PROPERTY"},
        {"id": OBO + "t#seen", "type": "PROPERTY"},
        {"id": OBO + "t#small", "lbl": "a small subset"},
    )
    network = read(tmp_path, text, "t.json")
    assert (network.nodes.height, network.edges.height) == (2, 1)
    assert [line["axiom"] for line in network.about["axioms"]] == ["subclass"]


def test_annotations_without_a_value_are_passed_over(tmp_path):
    meta = {
        "definition": {"xrefs": []},
        "synonyms": [{"pred": "hasExactSynonym"}, {"val": "kept"}],
        "xrefs": [{}],
        "comments": [None],
        "basicPropertyValues": [{"pred": OBO + "t#seen"}],
    }
    node = read(tmp_path, graph_with(meta), "t.json").nodes.row(0, named=True)
    assert (node["synonyms"], node["xrefs"], node["definition"]) == (["kept"], [], None)
