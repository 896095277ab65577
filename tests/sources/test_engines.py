"""Jena's real engine, and a stand-in for RDF4J that has its real parser."""

import random
import re
from dataclasses import replace

import polars as pl
import pytest
from hypothesis import Phase, given, settings

import owlnets
from owlnets.errors import InputError, SourceError
from owlnets.query import read_query
from owlnets.query.syntax import Group
from owlnets.query.text import Writer
from owlnets.sources import SelectQuery
from tests.abstraction.generated import cases
from tests.needs import FIXTURES, QUERIES, shared
from tests.plugins.servers import DATA_GRAPH, Reply
from tests.sources.examples import PREFIXES, RUN, pairs, run_of

KB, QUERY = FIXTURES / "drug-target-pathway.ttl", QUERIES / "drug-target-pathway.rq"


@pytest.fixture
def server(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("server", ["jena", "rdf4j", "blazegraph", "qlever"], indirect=True)
def test_an_engine_is_known_with_no_header_by_probes_that_read_no_data(server, faulty, request):
    proxy = faulty(server)
    assert owlnets.open(proxy.url).dialect.name == request.node.callspec.id
    assert len(proxy.requests) <= 3
    assert not any("?s" in each.query for each in proxy.requests)


def test_jena_with_lateral_is_not_taken_for_oxigraph(jena, oxigraph, faulty):
    newer, lateral = faulty(jena), faulty(oxigraph)
    newer.play = lambda asked: (
        lateral.forward(replace(asked, path="/query"))
        if "LATERAL" in asked.query
        else newer.forward(asked)
    )
    assert owlnets.open(newer.url).dialect.name == "jena"


def test_fuseki_is_known_by_its_header_alone(jena, faulty):
    proxy = faulty(jena)
    proxy.play = lambda asked: Reply(200, proxy.forward(asked).body, {"Fuseki-Request-Id": "1"})
    assert owlnets.open(proxy.url).dialect.name == "jena"
    assert len(proxy.requests) == 1


def test_the_user_can_name_the_engine(oxigraph, faulty, cli, tmp_path):
    proxy = faulty(oxigraph.load(KB))
    cli("abstract", QUERY, proxy.url, "--engine", "Fuseki", "-o", tmp_path / "n.nets")
    sent = " ".join(each.query for each in proxy.requests)
    assert "OPTIONAL {  }" in sent and "LATERAL" not in sent and "ARQ" not in sent
    assert owlnets.read_network(tmp_path / "n.nets").edges.equals(owlnets.abstract(QUERY, KB).edges)
    with pytest.raises(InputError, match="qlever"):
        owlnets.open(proxy.url, engine="qlver")


@pytest.mark.parametrize("server", ["jena", "rdf4j"], indirect=True)
@pytest.mark.filterwarnings("error::owlnets.OwlnetsWarning")
def test_angiogenesis_comes_out_exactly_from_shuffled_patterns(server):
    folder = shared("angiogenesis")
    query = read_query(folder / "angiogenesis.rq")
    elements = query.select.where.elements
    shuffled = Group(tuple(random.Random(0).sample(elements, len(elements))))
    url = server.load(folder / "kb.nt.gz").url
    network = owlnets.abstract(f"SELECT * {Writer({}).element(shuffled)}", url)
    expected = pl.read_csv(folder / "expected-edges.tsv.gz", separator="\t")
    assert sorted(network.edges.select(expected.columns).rows()) == sorted(expected.rows())


@pytest.mark.parametrize(
    ("server", "graph"),
    [("jena_tdb", None), ("jena_union", DATA_GRAPH), ("rdf4j", None), ("qlever", None)],
    indirect=["server"],
)
def test_the_round_trip_needs_only_the_query_address(server, graph):
    source = owlnets.open(server.load(KB, graph).url, **server.login)
    network, size = owlnets.abstract(QUERY, source), source.triples().height
    assert network.edges.equals(owlnets.abstract(QUERY, KB).edges)
    run = owlnets.write_back(network, owlnets.predict(network, method="l3", top=4), source)
    assert run.links["returned"].to_list() == [True] * 4
    after = owlnets.abstract(QUERY, source).edges
    assert after.filter(~pl.col("predicted")).equals(network.edges)
    assert after.filter("predicted", ~pl.col("mirror")).height == 4
    owlnets.undo(source, run)
    assert owlnets.runs(source) == [] and source.triples().height == size


@pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")
@pytest.mark.parametrize("server", ["jena", "rdf4j"], indirect=True)
def test_generated_queries_give_the_right_edges(server):
    @settings(max_examples=6, phases=[Phase.generate])
    @given(cases())
    def check(case):
        edges = owlnets.abstract(case.query(), server.clear().load(case.turtle()).url).edges
        assert set(edges.select("source", "relation", "target").rows()) == case.expected_edges()

    check()


@pytest.mark.parametrize("server", ["jena", "rdf4j"], indirect=True)
def test_a_path_crosses_graphs_with_no_copy_and_no_doubled_pattern(server, faulty):
    proxy = faulty(server.load(f"{PREFIXES} :a :p :b . :more {{ :b :p :c }}"))
    assert pairs(owlnets.open(proxy.url), ":p+") == ["ab", "ac", "bc"]
    [asked] = [each.query for each in proxy.requests if "/p>" in each.query]
    assert "GRAPH" not in asked
    assert not any("COUNT" in each.query for each in proxy.requests)


def test_jena_leaves_runs_out_by_its_choice_of_graphs(jena):
    jena.load(f"{PREFIXES} :a :p :b . :more {{ :b :p :c }} {run_of(':c', ':p', ':d')}")
    source = owlnets.open(jena.url)
    assert source.runs() == [RUN]
    assert pairs(source, ":p+") == ["ab", "ac", "ad", "bc", "bd", "cd"]
    assert pairs(source.asserted(), ":p+") == ["ab", "ac", "bc"]


def test_jena_joins_a_later_table_where_it_stands(jena, faulty):
    """As write-back's check has one. Moved to the front, it repeats the plan for each row."""
    proxy = faulty(jena.load(PREFIXES + ":a :p :b , :c , :d ."))
    text = PREFIXES + "SELECT ?o { ?s :p ?o VALUES ?o { :b :c :x } }"
    assert owlnets.open(proxy.url).select(SelectQuery.parse(text, ordered=True)).height == 2
    assert re.search(r"SELECT \?o WHERE \{ VALUES .*\}\s+LIMIT 3", proxy.requests[-1].query)


def test_rdf4j_reads_an_ordered_query_as_a_chain_of_sub_selects(rdf4j):
    """Its optimizer keeps a sub-select on the left of a join."""
    where = "?a :p ?b . ?b :q ?c . ?c :r ?d FILTER (?a != ?b)"
    owlnets.open(rdf4j.url).select(
        SelectQuery.parse(f"{PREFIXES} SELECT ?d {{ {where} }}", ordered=True)
    )
    algebra = rdf4j.parsed(query=rdf4j.queries[-1]).text.split()
    steps = [
        word for word in algebra if word in ("Join", "Projection", "Filter", "StatementPattern")
    ]
    chain = "Join Projection Join Projection Filter" + " StatementPattern" * 3
    assert " ".join(steps).endswith(chain)


def test_an_update_at_the_wrong_address_names_the_option(jena):
    with pytest.raises(SourceError, match=r"HTTP 400.*--update-url"):
        owlnets.open(jena.url, engine="standard").update("CLEAR ALL")
