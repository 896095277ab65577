"""A run keeps a knowledge base in OWL 2 DL, and the runs of version 1 still work."""

import subprocess

import polars as pl
import pyoxigraph as ox

import owlnets
from owlnets.network.vocabulary import OWL, PROV
from tests.needs import FIXTURES, java_with_owl_api
from tests.writeback.examples import EX, store_of

CHECKER = """
import java.io.File;
import org.semanticweb.owlapi.apibinding.OWLManager;
import org.semanticweb.owlapi.profiles.OWL2DLProfile;
class Check {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            var ontology = OWLManager.createOWLOntologyManager()
                .loadOntologyFromOntologyDocument(new File(path));
            for (var violation : new OWL2DLProfile().checkOntology(ontology).getViolations()) {
                System.out.println(path + " " + violation.toString().replace('\\n', ' '));
            }
        }
    }
}"""
ONTOLOGY = """
    ex:kb a owl:Ontology . ex:a a owl:Class . ex:b a owl:Class . ex:c a owl:Class .
    ex:r a owl:ObjectProperty . ex:x a owl:NamedIndividual ; ex:r ex:y .
    ex:y a owl:NamedIndividual .
    ex:a rdfs:subClassOf ex:b ,
        [ a owl:Restriction ; owl:onProperty ex:r ; owl:someValuesFrom ex:b ] .
"""
USES_PROV = f"<{PROV}wasGeneratedBy> a owl:ObjectProperty . <{PROV}Activity> a owl:Class ."


def enriched(turtle):
    store = store_of(turtle)
    rows = [("c", "b", "subclass of"), ("c", "a", "r some"), ("y", "x", "r")]
    links = pl.DataFrame(
        [(EX + source, EX + target, kind, 0.5, "katz") for source, target, kind in rows],
        ["source", "target", "edge_type", "score", "method"],
        orient="row",
    )
    network = owlnets.decode(store)
    first, _, _ = (
        owlnets.write_back(network, part, store) for part in (links[:1], links, links[1:])
    )
    # The later runs must not lean on the declarations of one that is gone.
    owlnets.undo(store, first)
    return store


def dump(store, path):
    ox.serialize((quad.triple for quad in store), path, ox.RdfFormat.TURTLE)
    return path


def version_1_store():
    store = ox.Store()
    store.load(path=FIXTURES / "heart.ttl")
    store.load(path=FIXTURES / "version-1-run.trig")
    return store


def test_the_owl_api_finds_a_dump_in_owl_2_dl(tmp_path):
    java = java_with_owl_api()
    old = store_of(ONTOLOGY)
    old.load(path=FIXTURES / "version-1-run.trig")
    stores = {"plain": enriched(ONTOLOGY), "prov": enriched(ONTOLOGY + USES_PROV), "old": old}
    names = [dump(store, tmp_path / f"{name}.ttl").name for name, store in stores.items()]
    (tmp_path / "Check.java").write_text(CHECKER)
    found = subprocess.check_output([*java, "Check.java", *names], cwd=tmp_path, text=True)
    assert {line.split()[0] for line in found.splitlines()} == {"old.ttl"}, found


def test_a_dump_has_one_header_and_no_class_of_the_run(tmp_path):
    store = enriched(ONTOLOGY)
    headers = store.quads_for_pattern(None, None, ox.NamedNode(OWL + "Ontology"))
    assert [quad.subject.value for quad in headers] == [EX + "kb"]
    merged = owlnets.decode(dump(store, tmp_path / "dump.ttl"))
    assert merged.nodes["iri"].to_list() == [EX + name for name in "abcxy"]


def test_a_run_of_version_1_is_listed_and_undone():
    store = version_1_store()
    [run] = owlnets.runs(store)
    assert (run.complete, run.link_count, run.methods) == (True, 2, ("katz",))
    assert owlnets.decode(store).edges["predicted"].sum() == 2
    owlnets.undo(store, run)
    assert list(store.named_graphs()) == []
    assert not owlnets.decode(store).edges["predicted"].any()
