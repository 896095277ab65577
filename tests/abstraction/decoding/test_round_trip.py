import polars as pl
import pyoxigraph as ox
import pytest

import owlnets
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.vocabulary import MINTED_PREFIX, OBO, OWL, RDFS
from tests.abstraction.decoding import generated
from tests.abstraction.decoding.owl import decoded, edges, outcomes, some, sub
from tests.needs import FIXTURES

PLANTS = FIXTURES / "plant-anatomy.ttl"


def keys(table):
    return set(table.select(EDGE_KEY).rows())


@pytest.fixture(scope="module")
def network():
    return owlnets.decode(PLANTS)


@pytest.fixture(scope="module")
def links(network):
    return owlnets.predict(network, method="degree-product", top=500)


@pytest.fixture
def store():
    store = ox.Store()
    store.load(path=PLANTS)
    return store


def assert_gives_back(source, network, links):
    again = owlnets.decode(source)
    assert keys(again.edges.filter("predicted")) == keys(links.table)
    assert again.edges.filter(~pl.col("predicted")).equals(network.edges)
    assert again.nodes["iri"].equals(network.nodes["iri"])
    assert sum(line["count"] for line in again.about["axioms"]) == 43 + links.table.height


def test_links_write_back_as_their_relation_is_used_and_decode_again(network, links, store):
    run = owlnets.write_back(network, links, store)
    assert_gives_back(store, network, links)

    def holds(pattern):
        return store.query(
            f"ASK {{ GRAPH <{run}> {{ {pattern} }} }}", prefixes={"owl": OWL, "rdfs": RDFS}
        )

    part_of, beside = f"<{OBO}BFO_0000050>", "<http://example.org/plant/growsBeside>"
    assert holds(f"?a rdfs:subClassOf [ owl:onProperty {part_of} ; owl:someValuesFrom ?b ]")
    assert holds(f"?a {beside} ?b")
    assert not holds(f"?a {part_of} ?b")
    assert not holds(f"?a owl:onProperty {beside}")


def test_the_mark_survives_a_merge_into_one_file(network, links, store, tmp_path):
    owlnets.write_back(network, links, store)
    ox.serialize((quad.triple for quad in store), tmp_path / "merged.ttl")
    assert_gives_back(tmp_path / "merged.ttl", network, links)


def test_what_a_prediction_entails_is_predicted_too(network, links, store):
    before = owlnets.decode(store, entailed=True)
    owlnets.write_back(network, links, store)
    after = owlnets.decode(store, entailed=True)
    columns = ("source", "relation", "target")
    assert set(after.facts().select(columns).rows()) == set(before.edges.select(columns).rows())
    assert (
        after.edges.filter("predicted", pl.col("edge_type").str.ends_with("(entailed)")).height > 0
    )


def test_a_helper_class_that_write_back_made_is_no_node(tmp_path):
    helper = f"<{MINTED_PREFIX}1>"
    made = f"{helper} a owl:Class ." + sub(helper, ":Interaction") + sub(helper, some(":r", ":A"))
    network = decoded(tmp_path, sub(":A", ":Interaction") + made, entailed=True)
    assert edges(network) == {"A subclass of Interaction"}
    assert network.nodes.height == 2
    assert (
        outcomes(network)["subclass", "skipped", "about a helper class that write-back made"] == 2
    )


@pytest.mark.parametrize("seed", range(5))
def test_the_templates_say_what_was_decoded(seed, tmp_path):
    network = decoded(tmp_path, generated.ontology(seed), keep="all")
    kinds = [kind for kind in network.edge_types.values() if kind.template]
    writable = network.edges.filter(pl.col("edge_type").is_in([kind.name for kind in kinds]))
    owlnets.to_owl(network.replace(edges=writable, edge_types=kinds)).write(tmp_path / "again.ttl")
    assert keys(owlnets.decode(tmp_path / "again.ttl", keep="all").edges) == keys(writable)
