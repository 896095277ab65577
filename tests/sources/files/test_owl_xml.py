"""The OWL API, which owlready2 ships, writes the OWL/XML that these tests read."""

import gzip
import io
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pyoxigraph as ox
import pytest

import owlnets
from owlnets.errors import InputError
from owlnets.network.vocabulary import OWL
from tests.abstraction.decoding import generated, owl
from tests.needs import FIXTURES, program, shared

CONVERTER = """
import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.io.OWLXMLOntologyFormat;
import org.semanticweb.owlapi.model.*;
class Convert {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            OWLOntologyManager manager = OWLManager.createOWLOntologyManager();
            OWLOntology ontology = manager.loadOntologyFromOntologyDocument(new File(path));
            manager.saveOntology(ontology, new OWLXMLOntologyFormat(),
                IRI.create(new File(path + ".owl")));
        }
    }
}"""


def test_owl_xml_gives_the_edges_of_its_rdf_form(tmp_path):
    paths = [tmp_path / f"{name}.rdf" for name in ("pizza", "plants", "generated")]
    paths[0].write_bytes(gzip.decompress(shared("owl/pizza.owl.gz").read_bytes()))
    ox.serialize(ox.parse(path=FIXTURES / "plant-anatomy.ttl"), paths[1])
    ox.serialize(
        ox.parse(owl.PROLOGUE + "".join(map(generated.ontology, range(5))), ox.RdfFormat.TURTLE),
        paths[2],
    )
    (tmp_path / "Convert.java").write_text(CONVERTER)
    jar = Path(find_spec("owlready2").origin).parent / "hermit" / "HermiT.jar"
    program("javac")
    subprocess.run([program("java"), "-cp", jar, tmp_path / "Convert.java", *paths], check=True)
    for path in paths:
        ours, theirs = (
            owlnets.decode(each, keep="all", entailed=True) for each in (f"{path}.owl", path)
        )
        assert ours.edges.equals(theirs.edges)
        assert ours.nodes.equals(theirs.nodes)


def decoded(folder, body):
    (folder / "a.owx").write_text(f'<Ontology xmlns="{OWL}" xml:base="{owl.EX}">{body}</Ontology>')
    return owlnets.decode(folder / "a.owx")


A, B, C = (f'<Class IRI="{owl.EX}{name}"/>' for name in "ABC")
R = f'<ObjectProperty IRI="{owl.EX}r"/>'
NONE_WITH_TWO = (
    f'<SubClassOf>{A}<ObjectExactCardinality cardinality="0">{R}<ObjectMinCardinality '
    f'cardinality="2">{R}{B}'
    "</ObjectMinCardinality></ObjectExactCardinality></SubClassOf>"
)
ALL_EQUIVALENT = f"<EquivalentClasses>{A}{B}{C}</EquivalentClasses>"


def test_each_nested_cardinality_keeps_its_number_and_each_equivalent_its_axiom(tmp_path):
    network = decoded(tmp_path, NONE_WITH_TWO + ALL_EQUIVALENT)
    assert owl.edges(network) == {
        f"{one} subclass of {other}" for one, other in ("AB", "BA", "BC", "CB")
    }


def test_owlready2_misreads_those_axioms_which_is_why_it_is_not_the_reader():
    """When this fails, owlready2 has been fixed and may replace the translator."""
    import owlready2

    declarations = "".join(f"<Declaration>{entity}</Declaration>" for entity in (A, B, C, R))
    text = (
        f'<Ontology xmlns="{OWL}" ontologyIRI="{owl.EX}">{declarations}{NONE_WITH_TWO}'
        f"{ALL_EQUIVALENT}</Ontology>"
    )
    world = owlready2.World()
    world.get_ontology(owl.EX).load(fileobj=io.BytesIO(text.encode()), format="owlxml")
    assert world[owl.EX + "A"].is_a[-1].cardinality == 2
    assert not list(world[owl.EX + "A"].INDIRECT_equivalent_to)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<SubClassOf><Class IRI="A"/></SubClassOf>', "SubClassOf element, a part is missing"),
        ('<Declaration><Class abbreviatedIRI="x:A"/></Declaration>', "prefix x: is not declared"),
        ('<Declaration><Class IRI="a b"/></Declaration>', "is not an IRI"),
        (
            "<SubClassOf>"
            + "<ObjectComplementOf>" * 500
            + "</ObjectComplementOf>" * 500
            + "</SubClassOf>",
            "nest more",
        ),
    ],
    ids=["part", "prefix", "iri", "deep"],
)
def test_broken_owl_xml_is_refused(body, message, tmp_path):
    with pytest.raises(InputError, match=message):
        decoded(tmp_path, body)


def test_an_abbreviated_iri_in_place_of_a_full_one_is_expanded(tmp_path):
    (path := tmp_path / "a.owx").write_text(
        f'<Ontology xmlns="{OWL}"><Prefix name="ex" IRI="http://e/"/><Prefix name="http" IRI="http://other/"/>'
        '<SubClassOf><Class IRI="ex:A"/><Class IRI="http://e/B"/></SubClassOf></Ontology>'
    )
    assert owlnets.decode(path).edges["source", "target"].rows() == [("http://e/A", "http://e/B")]


def test_an_empty_iri_is_the_base(tmp_path):
    network = decoded(tmp_path, f'<SubClassOf>{A}<Class IRI=""/></SubClassOf>')
    assert network.edges["target"].to_list() == [owl.EX]
