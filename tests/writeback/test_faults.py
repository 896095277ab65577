"""Connections that break, servers that lie, and processes that die."""

import json
import subprocess
import sys
from itertools import count

import pytest

from owlnets import SourceError, runs, undo, write_back
from owlnets.writeback.targets.endpoints import EndpointTarget
from tests.needs import ROOT
from tests.plugins.servers import Reply
from tests.plugins.targets import server_quads
from tests.writeback.examples import KB, PROLOGUE, links, network, one_of_each

NET = network()
SPLIT_LINKS = f"""{PROLOGUE} SELECT ?r {{
    GRAPH ?g {{ {{ ?r owl:onProperty [] }} UNION {{ [] owl:annotatedTarget ?r
        FILTER isBlank(?r) }} }}
    FILTER NOT EXISTS {{ GRAPH ?g {{ [] rdfs:subClassOf ?r . ?r owl:someValuesFrom [] }} }}
    FILTER STRSTARTS(STR(?g), "urn:owlnets:run:") }}"""


@pytest.fixture(params=["oxigraph", "virtuoso"])
def server(request, monkeypatch):
    monkeypatch.setattr(EndpointTarget, "batch_size", 40)
    return request.getfixturevalue(request.param).load(KB)


def through(proxy, server):
    return {"update_url": proxy.update_url, **server.login}


def at_update(number, proxy, fault):
    """Plays `fault` in place of one update.

    A Digest login's first, unsigned attempt does not count.
    """
    numbers = count()

    def play(request):
        signed = "Authorization" in request.headers or not request.path.endswith("-auth")
        return (
            fault(request)
            if request.update and signed and next(numbers) == number
            else proxy.forward(request)
        )

    proxy.play = play


@pytest.mark.parametrize(
    ("server", "arrives"), [("oxigraph", False), ("virtuoso", True)], indirect=["server"]
)
def test_a_connection_cut_at_any_update_leaves_a_run_to_repeat_or_undo(server, faulty, arrives):
    proxy, before = faulty(server), server_quads(server)

    def hang_up(request):
        if arrives:
            proxy.forward(request)

    for number in count():
        at_update(number, proxy, hang_up)
        try:
            write_back(NET, one_of_each(), proxy.url, **through(proxy, server))
            break
        except SourceError as error:
            assert "repeat the write-back" in str(error)
        assert server.rows(SPLIT_LINKS) == []
        if number % 2 or not runs(server.url, **server.login):
            run = write_back(NET, one_of_each(), server.url, **server.login)
            assert server.rows(f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{run}> {{ ?s ?p ?o }} }}") == [
                {"n": str(len(run.owl) + 1)}
            ]
        [run] = runs(server.url, **server.login)
        undo(server.url, run, **server.login)
        assert server_quads(server) == before
    assert number > 4


def test_an_undo_that_is_cut_off_can_be_finished(server, faulty):
    proxy, before = faulty(server), server_quads(server)
    run = write_back(NET, one_of_each(), server.url, **server.login)
    at_update(1, proxy, lambda request: None)
    with pytest.raises(SourceError):
        undo(proxy.url, run, **through(proxy, server))
    assert [each.complete for each in runs(server.url, **server.login)] == [False]
    undo(server.url, run, **server.login)
    assert server_quads(server) == before


@pytest.mark.parametrize("number", [0, 2])
def test_an_update_that_is_acknowledged_and_lost_is_noticed(server, faulty, number):
    proxy = faulty(server)
    at_update(number, proxy, lambda request: Reply(204))
    with pytest.raises(SourceError, match="reported success, but"):
        write_back(NET, one_of_each(), proxy.url, **through(proxy, server))
    assert not any(run.complete for run in runs(server.url, **server.login))


def test_virtuoso_without_a_login_says_how_to_give_one(virtuoso):
    with pytest.raises(SourceError, match=r"No permission.*\.netrc"):
        write_back(NET, one_of_each(), virtuoso.url)


def test_a_run_is_found_when_other_graphs_are_chosen(server):
    server.load(KB, "http://example.org/chosen")
    options = {"graphs": ["http://example.org/chosen"], **server.login}
    run = write_back(NET, one_of_each(), server.url, **options)
    assert runs(server.url, **options) == [run]


STALLING = """
import contextlib, json, sys, time
import owlnets
from owlnets import progress
from owlnets.writeback.targets import Target, endpoints
from tests.writeback.examples import network, one_of_each

def stall(steps, calls=[]):
    calls.append(steps)
    if len(calls) == 3:
        print("midway", flush=True)
        time.sleep(300)

Target.batch_size = endpoints.EndpointTarget.batch_size = 25
with progress.listening(
    lambda title, _: contextlib.nullcontext(stall if title == "Writing links" else bool)
):
    owlnets.write_back(network(), one_of_each(), sys.argv[1], **json.loads(sys.argv[2]))
"""


@pytest.mark.parametrize("place_with", ["folder", "oxigraph", "virtuoso"], indirect=True)
def test_a_killed_process_leaves_a_run_to_repeat_and_undo(place_with):
    place = place_with(KB)
    before = place.quads()
    command = [sys.executable, "-c", STALLING, str(place.target), json.dumps(place.options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as writer:
        line = writer.stdout.readline()
        writer.kill()
    assert line == "midway\n"
    [run] = runs(place.target, **place.options)
    assert not run.complete
    repeated = write_back(NET, one_of_each(), place.target, **place.options)
    assert (repeated, repeated.complete) == (run, True)
    undo(place.target, run, **place.options)
    assert place.quads() == before


@pytest.mark.filterwarnings("ignore:The links name")
def test_a_run_past_virtuosos_limits_on_updates_and_rows_goes_in_and_out(virtuoso):
    before = server_quads(virtuoso)
    many = links(*(f"drug{number} cox1 targets" for number in range(1000)))
    run = write_back(NET, many, virtuoso.url, **virtuoso.login)
    assert run.complete
    assert run.triple_count > 10_000
    undo(virtuoso.url, run, **virtuoso.login)
    assert server_quads(virtuoso) == before
