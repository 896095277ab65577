from dataclasses import replace

import owlready2
import polars as pl
import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st
from rdflib.compare import isomorphic

import owlnets
from owlnets import InputError, Links, OwlnetsWarning, Template, to_owl
from owlnets.network.vocabulary import MINTED_PREFIX, OWLNETS, PREDICTED_BY
from tests.writeback.examples import EX, PROLOGUE, TYPES, graph_of, links, network, one_of_each

NET = network()
WRITABLE = [kind.name for kind in TYPES if kind.template]


def body(owl):
    return graph_of(owl.turtle(header=False))


def test_a_link_is_its_template_and_an_annotated_axiom():
    owl = to_owl(NET, links("aspirin cox2 targets"))
    expected = f"""
        ex:aspirin rdfs:subClassOf _:r .
        _:r a owl:Restriction ; owl:onProperty ex:targets ; owl:someValuesFrom ex:cox2 .
        [] a owl:Axiom ; owl:annotatedSource ex:aspirin ; owl:annotatedProperty rdfs:subClassOf ;
           owl:annotatedTarget _:r ; owlnets:predictedBy <{owl.run}> ;
           owlnets:predictionScore 0.5e0 ; owlnets:predictionMethod "katz" ."""
    assert isomorphic(body(owl), graph_of(expected))


def test_each_minted_node_carries_the_mark_and_the_top_one_the_score():
    graph = body(to_owl(NET, links("cox2 pain meets")))
    minted = {node for node in graph.subjects() if node.startswith(MINTED_PREFIX)}
    assert len(minted) == 3
    assert set(graph.subjects(rdflib.URIRef(PREDICTED_BY))) == minted
    [event] = graph.subjects(rdflib.URIRef(OWLNETS + "predictionScore"))
    assert len(list(graph.objects(event, rdflib.RDFS.subClassOf))) == 2


def test_a_source_finds_every_triple_of_every_link_by_the_marks(tmp_path):
    to_owl(NET, one_of_each()).write(tmp_path / "links.ttl")
    left = owlnets.open(tmp_path / "links.ttl").asserted().triples()
    declarations = pl.col("object").str.contains("#(Annotation|Object)Property>")
    assert left.filter(
        ~declarations, ~pl.col("subject").str.starts_with("<urn:owlnets:run:")
    ).is_empty()


def test_nothing_else_is_said_of_existing_nodes():
    graph = to_owl(NET, one_of_each()).to_rdflib()
    said = {
        (s[len(EX) :], p.n3(graph.namespace_manager))
        for s, p, _ in graph
        if str(s) in NET.nodes["iri"]
    }
    assert said == {
        ("aspirin", "rdfs:subClassOf"),
        ("cox1", "rdfs:subClassOf"),
        ("ibuprofen", "rdfs:subClassOf"),
        ("ibuprofen", "ex:treats"),
    }


def test_annotations_and_restricted_properties_are_declared():
    graph = to_owl(NET, one_of_each()).to_rdflib()
    ours = {predicate for predicate in graph.predicates() if predicate.startswith(OWLNETS)}
    assert set(graph.subjects(rdflib.RDF.type, rdflib.OWL.AnnotationProperty)) == ours
    declared = {str(name) for name in graph.subjects(rdflib.RDF.type, rdflib.OWL.ObjectProperty)}
    assert declared == {EX + "targets", EX + "inhibits", EX + "involves"}


def test_a_networks_own_edges_are_unmarked_and_mirrors_are_not_filled():
    owl = to_owl(NET, edge_types=WRITABLE)
    assert owl.run is None
    assert owl.links.height == 8
    assert "predictedBy" not in owl.turtle()


def test_a_networks_predicted_edges_keep_their_mark():
    net = NET.replace(edges=NET.edges.with_columns(predicted=pl.col("source") == EX + "ibuprofen"))
    graph = body(to_owl(net, edge_types="targets"))
    [axiom] = graph.subjects(rdflib.URIRef(PREDICTED_BY))
    assert graph.value(axiom, rdflib.OWL.annotatedSource) == rdflib.URIRef(EX + "ibuprofen")


def test_a_link_that_is_asserted_already_does_not_disown_the_fact(tmp_path):
    with pytest.warns(OwlnetsWarning, match="already asserts 1 link"):
        to_owl(NET, links("aspirin pain treats", "ibuprofen pain treats")).write(
            tmp_path / "links.ttl"
        )
    left = owlnets.open(tmp_path / "links.ttl").asserted().triples()
    assert left.filter(predicate=f"<{EX}treats>")["subject"].to_list() == [f"<{EX}aspirin>"]


def test_an_unwritable_type_is_refused_with_its_reason_and_the_other_types():
    with pytest.raises(
        InputError, match=r"'either' cannot be written.*ex:near\|ex:like.*--edge-type.*is-a, meets"
    ):
        to_owl(NET)


@pytest.mark.parametrize(
    "term",
    [
        "<urn:a> . <urn:a> <urn:b> <urn:c>",
        "<urn:a> } ; DROP ALL #",
        '"a"@en.#',
        r'"\u0022"',
        "<a b>",
        "ex:a",
    ],
)
def test_a_template_from_a_strangers_file_cannot_add_text(term):
    kind = replace(
        NET.edge_types["treats"], template=Template((("?source", f"<{EX}treats>", term),))
    )
    with pytest.raises(InputError, match="damaged"):
        to_owl(NET.replace(edge_types=[kind]), edge_types=["treats"])


@given(
    st.text(min_size=1).filter(lambda text: text == text.strip() and text.isprintable())
    | st.just('a"\n} \\u0022')
)
def test_a_method_stays_text(method):
    triples = to_owl(NET, links("aspirin cox2 targets", method=method))
    assert {o.value for _, p, o in triples if p.value == OWLNETS + "predictionMethod"} == {method}


@settings(max_examples=6)
@given(st.permutations(range(6)))
def test_the_order_of_the_links_changes_no_byte(order):
    shuffled = Links(one_of_each().table[order], one_of_each().parameters)
    assert to_owl(NET, shuffled).turtle() == to_owl(NET, one_of_each()).turtle()


def test_the_run_changes_with_the_links_and_the_templates_and_survives_a_file(tmp_path):
    some = one_of_each()
    some.write(tmp_path / "links.csv")
    other = replace(
        NET.edge_types["treats"], template=Template((("?target", f"<{EX}treatedBy>", "?source"),))
    )
    assert to_owl(NET, tmp_path / "links.csv").run == to_owl(NET, some).run
    assert to_owl(NET, some.head(5)).run != to_owl(NET, some).run
    assert to_owl(NET.replace(edge_types=[*TYPES, other]), some).run != to_owl(NET, some).run


def test_a_runs_name_is_the_same_in_every_release():
    assert to_owl(NET, one_of_each()).run == "urn:owlnets:run:1119981eff0f3cec86cb5bf3"


@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        ("a.ttl", "turtle"),
        ("a.NT", "nt"),
        ("a.owl", "xml"),
        ("a.rdf", "xml"),
        ("a.jsonld", "json-ld"),
        ("a.n3", "n3"),
    ],
)
def test_each_format_holds_the_same_triples_and_the_same_bytes_twice(tmp_path, name, syntax):
    owl = to_owl(NET, one_of_each())
    owl.write(tmp_path / name)
    to_owl(NET, one_of_each()).write(tmp_path / "again" / name)
    assert (tmp_path / name).read_bytes() == (tmp_path / "again" / name).read_bytes()
    graph = rdflib.Graph().parse(tmp_path / name, format=syntax)
    assert len(graph) == len(owl) == len(list(owl))
    assert isomorphic(graph, owl.to_rdflib())


@pytest.mark.parametrize("name", ["a.trig", "a.nq"])
def test_formats_with_graphs_put_the_links_in_the_runs(tmp_path, name):
    owl = to_owl(NET, one_of_each())
    owl.write(tmp_path / name)
    assert {quad.graph_name.value for quad in ox.parse(path=tmp_path / name)} == {owl.run}


def test_an_unknown_extension_leaves_the_old_file(tmp_path):
    (tmp_path / "a.docx").write_text("mine")
    with pytest.raises(InputError, match=r"End it in \.ttl"):
        to_owl(NET, one_of_each()).write(tmp_path / "a.docx")
    assert (tmp_path / "a.docx").read_text() == "mine"


@pytest.mark.parametrize("name", ["links.owl", "links.nt"])
def test_owlready2_sees_the_restriction_and_its_score_beside_the_knowledge_base(tmp_path, name):
    graph_of("ex:aspirin a owl:Class . ex:cox2 a owl:Class .").serialize(tmp_path / "kb.owl", "xml")
    to_owl(NET, one_of_each()).write(tmp_path / name)
    world = owlready2.World()
    for file in ("kb.owl", name):
        world.get_ontology((tmp_path / file).as_uri()).load()
    aspirin = world[EX + "aspirin"]
    [restriction] = [parent for parent in aspirin.is_a if isinstance(parent, owlready2.Restriction)]
    assert restriction == world[EX + "targets"].some(world[EX + "cox2"])
    assert world[OWLNETS + "predictionScore"][aspirin, owlready2.rdfs_subclassof, restriction] == [
        0.5
    ]


def test_owlready2_reads_a_standalone_file_by_itself(tmp_path):
    to_owl(NET, links("aspirin cox2 targets", "cox2 pain meets"), standalone=True).write(
        tmp_path / "links.owl"
    )
    world = owlready2.World()
    ontology = world.get_ontology((tmp_path / "links.owl").as_uri()).load()
    assert {each.iri for each in ontology.classes()} >= {EX + "aspirin", EX + "cox2", EX + "pain"}
    assert any(
        world[EX + "involves"].some(world[EX + "pain"]) in each.is_a for each in ontology.classes()
    )
    assert world[EX + "targets"].some(world[EX + "cox2"]) in world[EX + "aspirin"].is_a


def test_a_login_in_the_query_is_not_recorded():
    net = NET.replace(
        about={"query": "SELECT * { SERVICE <https://ada:secret@example.org/sparql> {} }"}
    )
    assert "SERVICE <https://***@example.org/sparql>" in to_owl(net, one_of_each()).turtle()


def test_a_similarity_needs_no_network_and_is_no_equivalence():
    table = pl.DataFrame(
        {
            "source": ["HP:0001250"],
            "target": ["HP:0002069"],
            "score": 0.53,
            "method": "similarity:lin",
        }
    )
    store = ox.Store()
    store.load(to_owl(None, table).turtle(), ox.RdfFormat.TURTLE)
    ask = """ASK { obo:HP_0001250 owlnets:similarTo obo:HP_0002069 .
        owlnets:similarTo a owl:AnnotationProperty .
        [] owl:annotatedSource obo:HP_0001250 ; owlnets:predictionScore 0.53e0 ;
            owlnets:predictedBy ?run }"""
    assert store.query(PROLOGUE + ask)
    assert not store.query(PROLOGUE + "ASK { ?a owl:equivalentClass|owl:sameAs ?b }")


def test_rdf_xml_holds_a_type_that_is_no_xml_name_and_refuses_such_a_property(tmp_path):
    def owl_of(*triples):
        kind = owlnets.EdgeType("edge", template=owlnets.Template(triples))
        return owlnets.to_owl(
            owlnets.Network(
                pl.DataFrame({"source": ["urn:x:a"], "target": ["urn:x:7"]}), None, [kind]
            )
        )

    owl_of(("?source", f"<{rdflib.RDF.type}>", "?target")).write(tmp_path / "a.owl")
    typed = (rdflib.URIRef("urn:x:a"), rdflib.RDF.type, rdflib.URIRef("urn:x:7"))
    assert typed in rdflib.Graph().parse(tmp_path / "a.owl", format="xml")
    with pytest.raises(owlnets.InputError, match="cannot spell the property <urn:x:1>"):
        owl_of(("?source", "<urn:x:1>", "?target")).write(tmp_path / "b.owl")
