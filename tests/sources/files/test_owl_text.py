"""OWL functional syntax and Manchester syntax, as files, as imports and in OBO's header."""

import gzip
import subprocess

import pyoxigraph as ox
import pytest

import owlnets
from owlnets.errors import InputError, OwlnetsWarning
from owlnets.network.vocabulary import OBO, OWL
from tests.abstraction.decoding import generated
from tests.abstraction.decoding.owl import EX, PROLOGUE, decoded, edges
from tests.needs import java_with_owl_api, shared

CONVERTER = """
import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.formats.*;
import org.semanticweb.owlapi.model.*;
class Convert {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            OWLOntology ontology = OWLManager.createOWLOntologyManager()
                .loadOntologyFromOntologyDocument(new File(path));
            save(ontology, new RDFXMLDocumentFormat(), path + ".rdf");
            save(ontology, new FunctionalSyntaxDocumentFormat(), path + ".ofn");
            save(ontology, new ManchesterSyntaxDocumentFormat(), path + ".omn");
        }
    }
    static void save(OWLOntology ontology, OWLDocumentFormat format, String path) throws Exception {
        ontology.saveOntology(format, IRI.create(new File(path)));
    }
}"""
REAL = {
    "pizza.owl": ox.RdfFormat.RDF_XML,
    "ro.owl": ox.RdfFormat.RDF_XML,
    "sio.owl": ox.RdfFormat.RDF_XML,
    "gocam-MGI_MGI_2429397.ttl": ox.RdfFormat.TURTLE,
}


def read(folder, name, text, **options):
    (folder / name).write_text(text, "utf-8")
    return owlnets.decode(folder / name, **options)


def functional(axioms):
    return f"Prefix(:=<{EX}>)\nOntology(<{EX}o>\n{axioms}\n)"


def manchester(frames):
    return f"Prefix: : <{EX}>\nOntology: <{EX}o>\n{frames}\n"


def test_what_the_owl_api_writes_gives_the_network_of_its_rdf(tmp_path):
    java = java_with_owl_api()
    sources = {
        name: ox.parse(gzip.decompress(shared(f"owl/{name}.gz").read_bytes()), syntax)
        for name, syntax in REAL.items()
    }
    made = PROLOGUE + "".join(map(generated.ontology, range(5)))
    sources["generated"] = ox.parse(made, ox.RdfFormat.TURTLE)
    for name, quads in sources.items():
        # The OWL API would fetch an import.
        own = (quad for quad in quads if quad.predicate.value != OWL + "imports")
        ox.serialize(own, tmp_path / name, ox.RdfFormat.RDF_XML)
    (tmp_path / "Convert.java").write_text(CONVERTER)
    command = [*java, "Convert.java", *sources]
    subprocess.run(command, cwd=tmp_path, check=True)
    for name in sources:
        expected = owlnets.decode(tmp_path / f"{name}.rdf", keep="all")
        for ending in ("ofn", "omn"):
            assert owlnets.decode(tmp_path / f"{name}.{ending}", keep="all") == expected


@pytest.mark.parametrize("name", ["a.owl", "a.ttl", "a"])
@pytest.mark.parametrize(
    "text",
    [
        functional('SubClassOf(:A :B) AnnotationAssertion(rdfs:label :A "a (# \\"<x>"@en_GB)'),
        manchester('Class: A SubClassOf: B Annotations: rdfs:label "a (# \\"<x>"@en_GB'),
    ],
    ids=["functional", "manchester"],
)
def test_either_syntax_is_known_by_its_content(text, name, tmp_path):
    network = read(tmp_path, name, "\ufeff# saved by hand (\n" + text.replace("\n", "\r\n"))
    assert edges(network) == {"A subclass of B"}
    assert network.nodes["label"][0] == 'a (# "<x>'
    assert network.prefixes[""] == EX


@pytest.mark.parametrize(
    "text", [functional("SubClassOf(:B :C)"), manchester("Class: B SubClassOf: C")]
)
def test_an_import_is_found_by_the_iri_that_it_declares(text, tmp_path):
    (tmp_path / "other.owl").write_text(text)
    network = decoded(tmp_path, ":top owl:imports :o . :A rdfs:subClassOf :B .")
    assert edges(network) == {"A subclass of B", "B subclass of C"}


def test_an_import_with_no_local_copy_is_named_and_left_out(tmp_path):
    with pytest.warns(OwlnetsWarning, match="nothing is fetched: urn:example:other"):
        network = read(
            tmp_path, "a.ofn", functional("Import(<urn:example:other>) SubClassOf(:A :B)")
        )
    assert edges(network) == {"A subclass of B"}


def test_every_pair_of_several_disjoint_classes_is_kept(tmp_path):
    network = read(tmp_path, "a.ofn", functional("DisjointClasses(:A :B :C)"), keep="disjoint")
    assert network.edges.height == 6


def test_manchester_syntax_that_horned_owl_misreads(tmp_path):
    frames = """Class: A EquivalentTo: B that r some C
        # General axioms
        Class: C SubClassOf: D Annotations: note "x", Annotations: note "y" note "z"
        Individual: i Facts: r j, Annotations: note "x", note "y" r k, Annotations: note "z" r l"""
    assert edges(read(tmp_path, "a.omn", manchester(frames))) == {
        "A subclass of B",
        "A r some C",
        "C subclass of D",
        *(f"i r {other}" for other in "jkl"),
    }


def test_a_query_finds_a_cardinality_without_a_filler(tmp_path):
    (path := tmp_path / "a.omn").write_text(manchester("Class: A SubClassOf: B, r exactly 2"))
    query = "SELECT ?a ?b { ?a rdfs:subClassOf ?b, [ owl:cardinality ?n ] FILTER isIRI(?b) }"
    assert owlnets.abstract(query, path, nodes=["a", "b"]).edges["target"].to_list() == [EX + "B"]


def test_a_file_may_give_a_standard_prefix_another_meaning(tmp_path):
    text = f"Prefix(owl:=<{EX}>) Ontology(SubClassOf(owl:A owl:B))"
    assert edges(read(tmp_path, "a.ofn", text)) == {"A subclass of B"}


def test_a_name_that_is_no_iri_is_encoded(tmp_path):
    with pytest.warns(OwlnetsWarning, match="percent-encoded"):
        network = read(tmp_path, "a.ofn", functional(f"SubClassOf(:A <{EX}b#c#d>)"))
    assert edges(network) == {"A subclass of b#c%23d"}


REFUSED = {
    "line 3: .*the prefix x: is not declared": functional("SubClassOf(:A x:B)"),
    "line 3: .*'SubClasOf.*does not belong": functional("SubClasOf(:A :B)"),
    "cut off": functional("SubClassOf(:A :B)")[:-1],
    "line 4: .*Manchester syntax": manchester("Class: A\nSubClassOf: B C"),
    "cardinality is too large": functional(f"SubClassOf(:A ObjectMinCardinality({10**12} :r))"),
    "line 3: brackets nest more than": functional("ObjectComplementOf(" * 100_000),
    "nests too deeply": manchester("Class: A SubClassOf: " + "r some " * 200_000 + "B"),
    "nest more than 300": manchester("Class: A SubClassOf: " + "r some " * 400 + "B"),
    "General axioms": manchester("# General axioms\nSubClassOf(:A :B)\nClass: C"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_refusal_names_the_cause_and_prints_nothing(message, tmp_path, capfd):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "a.owl", REFUSED[message])
    assert capfd.readouterr().err == ""


def with_header(axioms):
    header = f"owl-axioms: Prefix(:=<{OBO}>)\\n\\nOntology(\\n{axioms}\\n)"
    return f"ontology: t\n{header}\n\n[Term]\nid: T:1\nrelationship: part_of T:2\n"


def test_the_axioms_in_an_obo_header_are_read(tmp_path):
    note = 'Annotation(rdfs:comment \\"so \\\\\\"they\\\\\\" say ! {a=b}\\")'
    axiom = f"SubClassOf({note} :T_1 ObjectAllValuesFrom(:BFO_0000051 :T_3))"
    network = read(tmp_path, "t.obo", with_header(axiom), keep="only")
    assert set(network.edge_types) == {"part of some", "has part only"}


def test_an_obo_header_that_does_not_parse_is_reported_and_the_rest_is_read(tmp_path):
    with pytest.warns(OwlnetsWarning, match="owl-axioms.*left out"):
        network = read(tmp_path, "t.obo", with_header("SubClassOf(:T_1)"))
    assert set(network.edge_types) == {"part of some"}
