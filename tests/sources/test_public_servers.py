"""Errors, time limits and good manners, on stand-ins for Blazegraph, QLever and RDF4J."""

import re
import time

import pytest

import owlnets
from owlnets.errors import InputError, SourceError
from owlnets.sources.remote import client
from tests.plugins.servers import Reply
from tests.sources.examples import EX, PREFIXES, WIKIDATA, pairs

COPIED = """SELECT ?ill ?illLabel ?gene ?geneLabel WHERE {
  ?ill wdt:P2293 ?gene . ?ill wdt:P279* ?kind .
  SERVICE wikibase:label { bd:serviceParam wikibase:language "[AUTO_LANGUAGE],mul,en". }
}"""
# Long enough that a server's echo of it fills a message.
LONG = f"SELECT ?s ?o {{ ?s <{EX}p> ?o FILTER (?o != <{EX}{'o' * 400}>) %s }}"


@pytest.fixture
def server(request):
    return request.getfixturevalue(request.param).load(PREFIXES + ":a :p :b . :b :p :c .")


@pytest.mark.parametrize("server", ["blazegraph", "qlever"], indirect=True)
def test_a_copied_wikidata_query_runs_unedited_once_and_nothing_is_scanned(server, cli, tmp_path):
    (tmp_path / "q.rq").write_text(COPIED)
    cli("abstract", tmp_path / "q.rq", server.load(WIKIDATA).url, "-o", tmp_path / "n.nets")
    network = owlnets.read_network(tmp_path / "n.nets")
    assert network.edges.height == 4
    assert sorted(network.nodes["label"]) == ["ABCG2 gene", "IL33", "Q13", "asthma", "gout"]
    assert sum("P2293> ?gene" in query for query in server.queries) == 1
    assert not any(re.search(r"SERVICE|\?\w+ \?\w+ \?\w+ \.", query) for query in server.queries)
    paths = [query for query in server.queries if "P279>*" in query]
    assert all("P2293> ?gene" in query or "VALUES (?ill)" in query for query in paths)
    assert len(server.requests) <= 20


@pytest.mark.parametrize("server", ["blazegraph", "qlever", "rdf4j"], indirect=True)
def test_their_answers_about_graphs_mislead_nothing_even_when_the_engine_is_not_known(server):
    assert pairs(owlnets.open(server.url, engine="standard"), ":p+") == ["ab", "ac", "bc"]
    assert "GRAPH" not in server.queries[-1]
    assert all("LIMIT" in query for query in server.queries if "?s ?p ?o" in query)


@pytest.mark.parametrize("server", ["blazegraph", "qlever"], indirect=True)
def test_an_error_shows_its_cause_and_not_the_echoed_query(server):
    with pytest.raises(SourceError, match=r"HTTP \d+: .{0,80}function <urn:odd>") as caught:
        owlnets.open(server.url).select(LONG % "FILTER <urn:odd>(?o)")
    assert "SELECT" not in str(caught.value) and "at com.bigdata" not in str(caught.value)


@pytest.mark.parametrize(
    ("server", "streams"),
    [(name, False) for name in ("blazegraph", "qlever", "rdf4j")]
    + [("blazegraph", True), ("qlever", True)],
    indirect=["server"],
)
def test_a_query_that_meets_the_servers_time_limit_is_sent_once(server, streams):
    server.slow, server.streams = "oooo", streams
    with pytest.raises(
        SourceError, match=r"(TimeoutException|timed out|too long).*Narrow"
    ) as caught:
        owlnets.open(server.url).select(LONG % "")
    assert "time limit" in str(caught.value) and "--retries" not in str(caught.value)
    assert sum("oooo" in query for query in server.queries) == 1


def test_an_update_that_meets_the_time_limit_is_not_taken_as_turned_away(rdf4j):
    rdf4j.slow = "CLEAR"
    with pytest.raises(SourceError, match="may or may not have been applied"):
        owlnets.open(rdf4j.url).update("CLEAR ALL")
    assert len(rdf4j.requests) == 1


def test_a_gateway_that_gives_up_after_a_long_wait_is_not_asked_again(blazegraph, monkeypatch):
    source = owlnets.open(blazegraph.url)
    assert pairs(source) == []
    monkeypatch.setattr(client, "LONG_WORK_SECONDS", 0.1)
    blazegraph.requests.clear()
    blazegraph.play = lambda request: time.sleep(0.1) or Reply(504, b"upstream request timeout")
    with pytest.raises(SourceError, match=r"time limit\. Narrow"):
        pairs(source)
    assert len(blazegraph.requests) == 1


def test_being_throttled_is_no_time_out_even_if_the_query_speaks_of_one(blazegraph):
    source, throttled = owlnets.open(blazegraph.url), []

    def play(request):
        if "timed out" in request.query and not throttled:
            throttled.append(request)
            return Reply(429, f"Too Many Requests\n{request.query}".encode(), {"Retry-After": "0"})
        return blazegraph.answer(request)

    blazegraph.play = play
    assert source.select("SELECT ?s { ?s ?p 'the query timed out' }").is_empty()
    assert throttled


def test_a_store_of_triples_says_why_it_takes_no_run(blazegraph):
    url = blazegraph.load(PREFIXES + ":a :p :b . :b :p :c .").url
    network = owlnets.abstract(PREFIXES + "SELECT ?x ?y { ?x :p ?y }", url)
    links = owlnets.predict(network, method="katz", top=1)
    with pytest.raises(SourceError, match=r"triples mode.*no named graphs.*to-owl"):
        owlnets.write_back(network, links, url)
    assert not any(request.update for request in blazegraph.requests)


def test_qlever_without_its_token_says_how_to_give_one(qlever):
    with pytest.raises(SourceError, match=r"access token.*OWLNETS_TOKEN"):
        owlnets.open(qlever.url).update("CLEAR ALL")


def test_a_contact_goes_in_the_user_agent(blazegraph, monkeypatch):
    refusal = Reply(403, b"Please set a user-agent and respect our robot policy")
    blazegraph.play = lambda request: (
        blazegraph.answer(request) if "@" in request.headers["User-Agent"] else refusal
    )
    monkeypatch.delenv("OWLNETS_CONTACT", raising=False)
    with pytest.raises(SourceError, match="--contact"):
        pairs(owlnets.open(blazegraph.url))
    monkeypatch.setenv("OWLNETS_CONTACT", "lab@example.org")
    for options, agent in (
        ({}, f"owlnets/{owlnets.__version__} (lab@example.org)"),
        ({"contact": "a@example.org", "headers": {"user-agent": "bot/1"}}, "bot/1 (a@example.org)"),
    ):
        assert pairs(owlnets.open(blazegraph.url, **options)) == []
        assert blazegraph.requests[-1].headers["User-Agent"] == agent
    with pytest.raises(InputError, match="line break"):
        owlnets.open(blazegraph.url, contact="a@example.org\r\nX-Other: 1")
