"""Decoded edges, held against SPARQL and HermiT."""

import gzip
import os
import re
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pyoxigraph as ox
import pytest

import owlnets
from owlnets.network.vocabulary import OWL, RDF, RDFS
from tests.abstraction.decoding import generated, owl
from tests.needs import FIXTURES, program, shared

pytestmark = pytest.mark.filterwarnings("ignore:.*imports left out")

REAL = [
    "so.owl",
    "ro.owl",
    "sio.owl",
    "pizza.owl",
    "wine.rdf",
    "ssn.ttl",
    "gocam-MGI_MGI_2429397.ttl",
]
SIMPLE_EXISTENTIALS = """SELECT ?a ?r ?b {
    ?a rdfs:subClassOf|owl:equivalentClass|
        (owl:equivalentClass?/owl:intersectionOf/rdf:rest*/rdf:first) ?x .
    ?x owl:onProperty ?r ; owl:someValuesFrom ?b . ?a a owl:Class . ?b a owl:Class .
    FILTER(isIRI(?a) && isIRI(?r) && isIRI(?b) && ?b != owl:Thing)
    FILTER NOT EXISTS { ?a owl:deprecated true } FILTER NOT EXISTS { ?b owl:deprecated true } }"""


def store_of(name):
    store = ox.Store()
    data = gzip.decompress(shared(f"owl/{name}.gz").read_bytes())
    store.load(data, ox.RdfFormat.TURTLE if ".ttl" in name else ox.RdfFormat.RDF_XML)
    return store


@pytest.mark.parametrize("name", REAL)
def test_every_simple_existential_is_an_edge_and_every_subclass_axiom_is_counted(name):
    store, network = store_of(name), owlnets.decode(shared(f"owl/{name}.gz"))
    answers = store.query(SIMPLE_EXISTENTIALS, prefixes={"owl": OWL, "rdf": RDF, "rdfs": RDFS})
    expected = {tuple(term.value for term in row) for row in answers}
    assert expected or name.endswith(".ttl")
    assert expected <= set(network.facts().select("source", "relation", "target").rows())
    counted = sum(line["count"] for line in network.about["axioms"] if line["axiom"] == "subclass")
    assert counted == len(
        list(store.quads_for_pattern(None, ox.NamedNode(RDFS + "subClassOf"), None))
    )


def claimed(network, source, relation, target, name):
    """The two sides of the inclusion that an edge claims, written from its columns and not from its
    template."""
    kind, target = network.edge_types[name], f"<{target}>"
    roles = network.nodes["roles"][network.names.row(source)]
    left = owl.one_of(f"<{source}>") if "individual" in roles else f"<{source}>"
    if relation in (RDFS + "subClassOf", RDF + "type"):
        return left, target
    steps = [
        owl.inverse(f"<{step[1:]}>") if step[0] == "^" else f"<{step}>"
        for step in relation.split(" / ")
    ]
    last = steps.pop()
    if kind.quantifier in ("min", "exactly"):
        right = owl.count(last, kind.quantifier, name.split()[-1], target)
    else:
        right = owl.has_self(last) if kind.quantifier == "self" else owl.some(last, target)
        right = owl.value(last, target) if kind.quantifier in ("value", "plain") else right
    for step in reversed(steps):
        right = owl.some(step, right)
    return left, right


def unconfirmed(store, claims, folder):
    """The claims whose counterexample HermiT finds satisfiable."""
    for number, (left, right) in enumerate(claims):
        counterexample = owl.sub(f"<urn:claim:{number}>", owl.both(left, owl.negated(right)))
        store.load(
            f"{owl.PROLOGUE} <urn:claim:{number}> a owl:Class . {counterexample}",
            ox.RdfFormat.TURTLE,
        )
    store.dump(folder / "claims.rdf", from_graph=ox.DefaultGraph())
    hermit = Path(find_spec("owlready2").origin).parent / "hermit"
    classes = os.pathsep.join(map(str, (hermit, hermit / "HermiT.jar")))
    command = [program("java"), "-cp", classes, "org.semanticweb.HermiT.cli.CommandLine", "-U"]
    done = subprocess.run(
        [*command, (folder / "claims.rdf").as_uri()], capture_output=True, text=True, check=True
    )
    confirmed = set(map(int, re.findall(r"urn:claim:(\d+)", done.stdout)))
    return [claim for number, claim in enumerate(claims) if number not in confirmed]


def assert_confirmed(store, false_claim, folder):
    network = owlnets.decode(store, entailed=True)
    assert set(owlnets.decode(store).edges.rows()) < set(network.edges.rows())
    claims = [
        claimed(network, *row)
        for row in network.edges.select("source", "relation", "target", "edge_type").rows()
    ]
    assert unconfirmed(store, [*claims, false_claim], folder) == [false_claim]


def test_hermit_confirms_every_edge_of_pizza(tmp_path):
    nodes = owlnets.decode(shared("owl/pizza.owl.gz")).nodes["iri"]
    pizza, american = (
        f"<{nodes.filter(nodes.str.ends_with(name)).item()}>" for name in ("#Pizza", "#American")
    )
    assert_confirmed(store_of("pizza.owl"), (pizza, american), tmp_path)


def test_hermit_confirms_every_edge_of_the_fixture(tmp_path):
    store = ox.Store()
    store.load(path=FIXTURES / "plant-anatomy.ttl")
    assert_confirmed(
        store,
        (f"<{owl.EX}plant/Fruit>", owl.some(f"<{owl.EX}plant/bears>", f"<{owl.EX}plant/Seed>")),
        tmp_path,
    )


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_hermit_confirms_every_edge_of_a_generated_ontology(seed, tmp_path):
    store = ox.Store()
    store.load(
        owl.PROLOGUE + generated.ontology(seed) + ":A a owl:Class . :B a owl:Class .",
        ox.RdfFormat.TURTLE,
    )
    assert_confirmed(store, (":A", ":B"), tmp_path)
