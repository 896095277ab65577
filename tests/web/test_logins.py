"""Each kind of login, typed into the page, on a server that drops the connection during a write."""

import base64

import pytest

from owlnets.web.views import VIEWS
from tests.plugins.servers import Reply
from tests.plugins.targets import server_quads
from tests.web.test_views import PAIRS, RUNS, chain, review, write

SECRET = "hush-hush"
BASIC = "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()


@pytest.mark.parametrize(
    ("engine", "login", "authorization"),
    [
        ("oxigraph", {"auth": "basic", "user": "ann", "secret": SECRET}, BASIC),
        ("oxigraph", {"auth": "bearer", "secret": SECRET}, f"Bearer {SECRET}"),
        # With no kind chosen: Virtuoso itself asks for Digest, and checks it.
        ("virtuoso", {"user": "dba", "secret": "dba"}, None),
    ],
    ids=["basic", "bearer", "digest"],
)
def test_a_write_that_is_cut_off_can_be_repeated_and_undone(
    serve, faulty, request, caplog, engine, login, authorization
):
    server = request.getfixturevalue(engine).load(chain(12))
    proxy, workbench, before, updates = faulty(server), serve(), server_quads(server), []

    def play(asked):
        if authorization and asked.headers.get("Authorization") != authorization:
            return Reply(401, b"", {"WWW-Authenticate": 'Basic realm="kb"'})
        reply = proxy.forward(asked)
        if asked.update and reply.status < 300:
            updates.append(asked)
            if len(updates) == 2:
                return None
        return reply

    proxy.play = play
    contact = {"contact": "ann@example.org", "engine": engine}
    assert "error" not in workbench.act("open_endpoint", url=proxy.url, **login, **contact)
    review(workbench, PAIRS)
    error = write(workbench)["error"]
    assert "may or may not have been applied" in error and "repeat the write-back" in error
    assert len(updates) == 2 and server_quads(server) != before
    assert "error" not in workbench.act("list_runs")
    assert len(workbench.values("write", RUNS)) == 1

    assert "gives back 1 of 1" in write(workbench)["done"]
    [run] = workbench.values("write", RUNS)
    assert "Removed" in workbench.act("undo_run", run=run)["done"]
    assert server_quads(server) == before

    sent = {each.headers.get("Authorization", "").partition(" ")[0] for each in proxy.requests}
    assert sent - {""} == {request.node.callspec.id.title()}
    assert proxy.requests[0].headers.get("Authorization") == authorization
    assert "(ann@example.org)" in updates[-1].headers["User-Agent"]
    shown = " ".join([error, *map(workbench.page, VIEWS), caplog.text])
    assert SECRET not in shown and BASIC[6:] not in shown
