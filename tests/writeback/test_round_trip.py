"""The laws Round trip and Reversible, through `abstract` and `decode`, on every kind of target."""

import gzip

import polars as pl
import pyoxigraph as ox
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import owlnets
from owlnets import OwlnetsWarning, abstract, to_owl, undo, write_back
from owlnets.writeback.returning import returned
from tests.needs import FIXTURES, QUERIES, shared
from tests.writeback.examples import EX, PROLOGUE, store_of

SOME = "owl:onProperty ex:p ; owl:someValuesFrom"
AXIOM = """[] a owl:Axiom ;
    owl:annotatedSource {a} ; owl:annotatedProperty ex:p ; owl:annotatedTarget {b}"""
# For each shape, the pattern that joins ?a to ?b, and the Turtle for the edge number {n} from {a}
# to {b}.
SHAPES = {
    "triple": ("?a ex:p ?b", "{a} ex:p {b} ."),
    "restriction": (
        f"?a rdfs:subClassOf [ {SOME} ?b ]",
        f"{{a}} rdfs:subClassOf [ {SOME} {{b}} ] .",
    ),
    "named nodes": (
        f"?form rdfs:subClassOf ?a , ?r . ?r {SOME} ?b",
        f"ex:form{{n}} rdfs:subClassOf {{a}} , ex:r{{n}} . ex:r{{n}} {SOME} {{b}} .",
    ),
    "chain": (
        f"?a rdfs:subClassOf [ {SOME} [ {SOME} ?b ] ]",
        f"{{a}} rdfs:subClassOf [ {SOME} [ {SOME} {{b}} ] ] .",
    ),
    "blank record": ("[] ex:from ?a ; ex:to ?b", "[] ex:from {a} ; ex:to {b} ."),
    "annotated axiom": (AXIOM.format(a="?a", b="?b"), "{a} ex:p {b} . " + AXIOM + " ."),
    "fan": (
        f"?event rdfs:subClassOf [ {SOME} ?a ] , [ {SOME} ?b ]",
        f"ex:event{{n}} rdfs:subClassOf [ {SOME} {{a}} ] , [ {SOME} {{b}} ] .",
    ),
}
PAIRS = st.sets(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=5)


def case(shape, edges, form="SELECT ?a ?b"):
    pattern, statement = SHAPES[shape]
    kinds = "".join(f"ex:a{n} a ex:A . ex:b{n} a ex:B . " for n in range(4))
    statements = "".join(
        statement.format(n=n, a=f"ex:a{a}", b=f"ex:b{b}") for n, (a, b) in enumerate(edges)
    )
    return (
        f"{PROLOGUE} {form} {{ ?a a ex:A . ?b a ex:B . {pattern} }}",
        PROLOGUE + kinds + statements,
    )


def flags(network, columns=("source", "target")):
    return {row[:-1]: row[-1] for row in network.edges.select(*columns, "predicted").rows()}


def as_rows(pairs, *, both_ways=False):
    rows = [(f"{EX}a{a}", f"{EX}b{b}") for a, b in sorted(pairs)]
    return rows + [row[::-1] for row in rows if both_ways]


def round_trip(place_with, shape, edges, guesses, *, verify, construct=False):
    """Links come back flagged beside every old edge, are written once, and can be undone."""
    query, turtle = case(shape, edges, "CONSTRUCT { ?a ex:r ?b }" if construct else "SELECT ?a ?b")
    place = place_with(turtle)
    kb, before = owlnets.open(place.target, **place.options), place.quads()
    net = abstract(query, kb)
    links = pl.DataFrame(as_rows(guesses), schema=["source", "target"], orient="row")
    run = write_back(net, links, kb, check=False, verify=verify)
    written = place.quads()
    assert write_back(net, links.reverse(), kb, check=False, verify=False) == run
    assert place.quads() == written
    two_way = shape == "fan" and not construct
    expected = dict.fromkeys(as_rows(guesses, both_ways=two_way), True)
    assert flags(abstract(query, kb)) == expected | dict.fromkeys(
        as_rows(edges, both_ways=two_way), False
    )
    assert set(run.links["returned"]) == {True if verify else None}
    undo(kb, run)
    assert place.quads() == before


@pytest.mark.filterwarnings("ignore:The links name", "ignore:The network already asserts")
@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_makes_the_round_trip_on_each_target(place_with, shape):
    round_trip(
        place_with, shape, {(0, 0), (1, 1)}, {(0, 1), (1, 1), (2, 0)}, verify=shape == "triple"
    )


@pytest.mark.filterwarnings("ignore:The links name", "ignore:The network already asserts")
def test_any_links_make_the_round_trip(place_with, request):
    is_in_memory = request.node.callspec.params["place_with"] == "store"

    @settings(max_examples=10 if is_in_memory else 4, phases=[Phase.generate])
    @given(shape=st.sampled_from(list(SHAPES)), edges=PAIRS, guesses=PAIRS, construct=st.booleans())
    def check(shape, edges, guesses, construct):
        round_trip(place_with, shape, edges, guesses, verify=is_in_memory, construct=construct)

    check()


@pytest.mark.filterwarnings("ignore:The links name")
def test_a_link_that_the_query_does_not_give_back_is_reported():
    query, turtle = case("restriction", [(0, 0), (1, 1)])
    store = store_of(turtle)
    links = pl.DataFrame({"source": ["ex:a0", EX + "stranger"], "target": "ex:b1"})
    with pytest.warns(
        OwlnetsWarning, match="does not give back 1 written link: ex:stranger → ex:b1"
    ):
        run = write_back(abstract(query, store), links, store)
    assert run.links["returned"].to_list() == [True, False]


def test_the_owl_is_a_source_beside_the_knowledge_base():
    query, kb = QUERIES / "drug-target-pathway.rq", FIXTURES / "drug-target-pathway.ttl"
    net = abstract(query, kb)
    links = owlnets.predict(net, method="l3", top=10)
    again = abstract(query, [kb, to_owl(net, links)])
    assert again.edges.filter(~pl.col("predicted")).equals(net.edges)
    assert all(flags(again)[link["source"], link["target"]] for link in links)


@pytest.mark.parametrize(
    "make", [owlnets.decode, lambda kb: abstract(QUERIES / "obo-hierarchy.rq", kb)]
)
def test_other_views_gain_no_provenance_and_no_unflagged_edge(make):
    store = store_of((FIXTURES / "drug-target-pathway.ttl").read_text("utf-8"))
    before = make(store)
    net = abstract(QUERIES / "drug-target-pathway.rq", store)
    write_back(net, owlnets.predict(net, method="l3", edge_type="drug-otherDrug", top=3), store)
    write_back(net, owlnets.predict(net, method="l3", edge_type="drug-target", top=3), store)
    after = make(store)
    assert all(
        iri.endswith("interaction") for iri in set(after.nodes["iri"]) - set(before.nodes["iri"])
    )
    assert after.edges.filter(~pl.col("predicted")).equals(before.edges)
    assert abstract(QUERIES / "drug-target-pathway.rq", store).nodes["iri"].equals(net.nodes["iri"])


def test_a_decoded_network_makes_the_round_trip():
    store = store_of((FIXTURES / "drug-target-pathway.ttl").read_text("utf-8"))
    net = owlnets.decode(store)
    run = write_back(net, owlnets.predict(net, method="l3", top=8), store)
    assert run.links["returned"].to_list() == [True] * 8
    assert owlnets.decode(store).edges.filter("predicted").height == 8


@pytest.fixture(scope="module")
def angiogenesis():
    kb, query = shared("angiogenesis/kb.nt.gz"), shared("angiogenesis/angiogenesis.rq")
    net = abstract(query, kb)
    return (
        gzip.decompress(kb.read_bytes()).decode(),
        query,
        net,
        owlnets.predict(net, method="l3", top=200),
    )


@pytest.mark.parametrize("place_with", ["virtuoso"], indirect=True)
def test_angiogenesis_makes_the_round_trip(place_with, angiogenesis):
    triples, query, net, links = angiogenesis
    place = place_with(triples)
    kb, before = owlnets.open(place.target, **place.options), place.quads()
    run = write_back(net, links, kb, check=False, verify=False)
    after = abstract(query, kb).edges
    assert (
        after.filter(~pl.col("predicted"))
        .select("source", "target")
        .equals(net.edges.select("source", "target"))
    )
    predicted = {
        frozenset(pair) for pair in after.filter("predicted").select("source", "target").rows()
    }
    assert predicted == {frozenset((link["source"], link["target"])) for link in links}
    undo(kb, run)
    assert place.quads() == before


@pytest.mark.filterwarnings("ignore:Some solutions bind")
def test_links_are_verified_beside_solutions_with_blank_ends():
    store = store_of("<urn:a> <urn:p> <urn:b> , [] . <urn:c> <urn:p> <urn:d> .")
    network = owlnets.abstract("SELECT ?x ?y { ?x <urn:p> ?y }", store)
    run = owlnets.write_back(
        network, pl.DataFrame({"source": ["urn:a"], "target": ["urn:d"]}), store
    )
    assert run.links["returned"].to_list() == [True]


def test_many_links_are_verified_by_one_whole_query(monkeypatch):
    monkeypatch.setattr("owlnets.abstraction.nearby.MOST_LISTED_NODES", 3)
    store = ox.Store()
    store.load(path=FIXTURES / "drug-target-pathway.ttl")
    network = owlnets.abstract(QUERIES / "drug-target-pathway.rq", store)
    links = owlnets.predict(network, "katz", top=2000)
    assert links.table["edge_type"].n_unique() == 3
    assert not returned(links.table, network, owlnets.open(store)).any()
    owlnets.write_back(network, links, store, verify=False)
    assert returned(links.table, network, owlnets.open(store)).all()
