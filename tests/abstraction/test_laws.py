import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import owlnets
from tests.abstraction.generated import cases, constructs

pytestmark = pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")


def store_of(turtle, graphs=(None,)):
    store = ox.Store()
    triples = [quad.triple for quad in ox.parse(turtle, ox.RdfFormat.TURTLE)]
    store.extend(
        ox.Quad(*triple, graph and ox.NamedNode(graph)) for graph in graphs for triple in triples
    )
    return store


def file_of(turtle, folder):
    (folder / "kb.ttl").write_text(turtle)
    return folder / "kb.ttl"


SOURCES = {
    "file": file_of,
    "store": lambda turtle, folder: store_of(turtle),
    "two graphs": lambda turtle, folder: store_of(turtle, ["urn:one", "urn:two"]),
    "rdflib": lambda turtle, folder: rdflib.Graph().parse(data=turtle, format="turtle"),
}


def edges_of(network):
    return set(network.edges.select("source", "relation", "target").rows())


@settings(max_examples=45)
@given(cases() | constructs(), st.sampled_from(list(SOURCES)))
def test_faithful(tmp_path, case, kind):
    assert (
        edges_of(owlnets.abstract(case.query(), SOURCES[kind](case.turtle(), tmp_path)))
        == case.expected_edges()
    )


@pytest.mark.parametrize("server", ["oxigraph", "virtuoso"])
def test_faithful_on_real_servers(server, request):
    running = request.getfixturevalue(server)

    @settings(max_examples=15, phases=[Phase.generate])
    @given(cases() | constructs())
    def check(case):
        running.clear()
        found = edges_of(owlnets.abstract(case.query(), running.load(case.turtle()).url))
        assert found == case.expected_edges(), case.query()

    check()


@settings(max_examples=45)
@given(cases() | constructs(writable=True))
def test_lossless(case):
    network = owlnets.abstract(case.query(), store_of(case.turtle()))
    rebuilt = store_of(case.turtle(edges=False))
    rebuilt.extend(ox.Quad(*triple) for triple in owlnets.to_owl(network))
    again = owlnets.abstract(case.query(), rebuilt)
    assert again.edges.equals(network.edges)
    assert again.nodes.equals(network.nodes)


@given(cases() | constructs(), st.randoms(use_true_random=False))
def test_repeatable(case, random):
    def shuffled(items):
        return random.sample(items, len(items))

    first, second = store_of(case.turtle()), store_of(case.turtle(shuffled))
    assert owlnets.abstract(case.query(shuffled), second) == owlnets.abstract(case.query(), first)


@given(cases() | constructs(), st.randoms(use_true_random=False), st.integers(1, 5), st.booleans())
def test_a_limit_with_no_order_keeps_the_same_rows_each_time(case, random, limit, distinct):
    query = (
        case.query().replace("SELECT", "SELECT DISTINCT" if distinct else "SELECT")
        + f" LIMIT {limit}"
    )
    shuffled = case.turtle(lambda items: random.sample(items, len(items)))
    network = owlnets.abstract(query, store_of(case.turtle()))
    assert owlnets.abstract(query, store_of(shuffled, ["urn:one", "urn:two"])).edges.equals(
        network.edges
    )
    assert edges_of(network) <= case.expected_edges()
    assert (network.edges.group_by("edge_type", "relation", "mirror").len()["len"] <= limit).all()
