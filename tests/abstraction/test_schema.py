import polars as pl
import pyoxigraph as ox
import pytest

import owlnets
from owlnets.network import Entailment
from owlnets.network.schema import Chain
from tests.abstraction.decoding import owl
from tests.abstraction.decoding.owl import EX, some, sub
from tests.needs import shared

KNOWLEDGE = "".join(
    [
        owl.PROLOGUE,
        sub(":aspirin", some(":inhibits", ":cox1")),
        sub(":nsaid", some(":inhibits", ":oxidase")),
        """:aspirin rdfs:subClassOf :salicylate . :salicylate rdfs:subClassOf :nsaid .
        :nsaid rdfs:subClassOf :drug . :drug rdfs:subClassOf :thing .
        :cox1 rdfs:subClassOf :oxidase . :oxidase rdfs:subClassOf :protein .
        :far rdfs:subClassOf :away . :far owl:disjointWith :drug . :other rdfs:domain :far .
        [] a owl:AllDisjointClasses ; owl:members (:drug :protein :away) .
        :inhibits rdfs:subPropertyOf :affects ; rdfs:range :protein .
        :affects a owl:TransitiveProperty . :affectedBy owl:inverseOf :affects .
        :blocks owl:propertyChainAxiom (:inhibits :affects) .""",
    ]
)
QUERY = f"""PREFIX : <{EX}> SELECT ?drug ?protein {{
    ?drug rdfs:subClassOf [ owl:onProperty :inhibits ; owl:someValuesFrom ?protein ] }}"""


def assert_whole(network):
    schema, logic = network.schema, Entailment(network)
    assert schema.subproperties == ((EX + "inhibits", EX + "affects"),)
    assert schema.inverses == ((EX + "affectedBy", EX + "affects"),)
    assert schema.chains == (Chain((EX + "inhibits", EX + "affects"), EX + "blocks"),)
    assert schema.transitive == (EX + "affects",)
    assert (schema.domains, schema.ranges) == ((), ((EX + "inhibits", EX + "protein"),))
    assert schema.disjoint_classes == ((EX + "drug", EX + "protein"),)
    assert EX + "thing" not in schema.statements["target"]
    # The rows are aspirin, cox1, nsaid and oxidase.
    assert list(zip(*logic.parents.nonzero(), strict=True)) == [(0, 2), (1, 3)]
    asked = "drug-protein", EX + "inhibits", [0, 2, 0], [3, 1, 2]
    assert logic.entailed(*asked).tolist() == [True, False, False]
    assert logic.contradicted(*asked).tolist() == [False, False, True]


def test_a_network_has_the_axioms_that_bear_on_it_and_no_others():
    store = ox.Store()
    store.load(KNOWLEDGE, ox.RdfFormat.TURTLE)
    assert_whole(owlnets.abstract(QUERY, store))


@pytest.mark.parametrize("server", ["oxigraph", "virtuoso"])
def test_a_server_gives_the_same_axioms(server, request):
    assert_whole(owlnets.abstract(QUERY, request.getfixturevalue(server).load(KNOWLEDGE).url))


def test_a_predicted_subclass_axiom_is_no_part_of_the_schema():
    store = ox.Store()
    store.load(KNOWLEDGE, ox.RdfFormat.TURTLE)
    before = owlnets.abstract(QUERY, store)
    link = {"source": [EX + "cox1"], "target": [EX + "far"], "edge_type": "subclass of"}
    store.extend(owlnets.to_owl(owlnets.decode(store), pl.DataFrame(link)).quads())
    assert owlnets.abstract(QUERY, store).schema == before.schema


def test_a_protein_in_a_kind_of_angiogenesis_is_in_angiogenesis():
    folder = shared("angiogenesis")
    network = owlnets.abstract(folder / "angiogenesis.rq", folder / "kb.nt.gz")
    edges = network.facts().filter(edge_type="process-protein")
    general, sprouting = (network.names.row(each) for each in ("GO:0001525", "GO:0002040"))
    proteins, logic = edges["target_row"].unique(), Entailment(network)
    asked = "process-protein", edges["relation"][0]
    assert logic.entailed(*asked, general, proteins).all()
    assert 0 < logic.entailed(*asked, sprouting, proteins).sum() < len(proteins) / 2
