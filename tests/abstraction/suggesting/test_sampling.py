"""A source that is too large to read whole."""

import pytest

import owlnets
from benchmarks.knowledge import write_pharmacology
from owlnets.abstraction.suggesting import sampling
from tests.abstraction.suggesting.styles import STYLES, pairs_of, saved, written

RARE = """
<urn:a> <http://www.w3.org/2000/01/rdf-schema#label> "rare" .
_:s <urn:v:subject> <urn:a> .
_:s <urn:v:predicate> <urn:v:mimics> .
_:s <urn:v:object> <http://example.org/pharmacology/drug7> .
"""


@pytest.mark.parametrize("style", STYLES)
def test_a_sample_gives_the_query_for_all_the_links(style, tmp_path, monkeypatch):
    turtle, pairs = written(style, size=150)
    store = owlnets.load(tmp_path / "store", saved(tmp_path, turtle))
    monkeypatch.setattr(sampling, "READ_WHOLE", 100)
    found = owlnets.suggest(store)
    assert {kind.accuracy for kind in found} <= {"about", "at least"}
    assert sum(kind.links for kind in found if kind.default) == pytest.approx(len(pairs), rel=0.2)
    assert pairs_of(owlnets.abstract(found.query, store)) == pairs


def test_a_server_that_cuts_its_answers_short_is_sampled(oxigraph, faulty, tmp_path):
    data = write_pharmacology(tmp_path / "kb.nt", 1_000)
    proxy = faulty(oxigraph.load(data))

    def cut(request):
        reply = proxy.forward(request)
        return reply.with_rows(lambda rows: rows[:1_000]) if reply.status == 200 else reply

    proxy.play = cut
    found = owlnets.suggest(proxy.url)
    assert found.is_sampled
    assert [kind.link for kind in found] == [kind.link for kind in owlnets.suggest(data)]


@pytest.mark.parametrize("server", ["oxigraph", "virtuoso", "jena"])
def test_an_endpoint_gets_few_queries_and_each_has_a_limit(server, request, faulty, cli, tmp_path):
    data = write_pharmacology(tmp_path / "kb.nt", 15_000)
    data.write_text(data.read_text() + RARE)
    proxy = faulty(request.getfixturevalue(server).load(data))
    whole = {kind.link: kind.links for kind in owlnets.suggest(data) if kind.default}
    result = cli("suggest", proxy.url)
    rows = [line.split("\t") for line in result.stdout.splitlines()]
    counts = {row[1]: row[2] for row in rows if row[6] == "yes"}
    assert counts.keys() == whole.keys()
    for link, count in counts.items():
        estimate = int(count.removeprefix("about ").replace(",", ""))
        assert estimate == pytest.approx(whole[link], rel=0.2)
    assert "estimates" in result.stderr
    sampling_queries = [each.query for each in proxy.requests if "?n0" in each.query]
    assert all("LIMIT" in query for query in sampling_queries)
    assert len(proxy.requests) < 200
