"""Stand-ins for servers that cannot be installed here. pyoxigraph computes their rows.

What they refuse, and their statuses, addresses and error bodies, follow each server's source.
They say nothing about the speed of the real engines.
"""

import contextlib
import json
import re
import threading

import pyoxigraph as ox
import pytest
import requests

from tests.plugins.servers import Proxy, Reply, Server, quads_of

_JSON = {"Content-Type": "application/sparql-results+json"}
_EMPTY_GRAPH_PATTERN = re.compile(r"GRAPH \?g \{\s*\}")
_NOT_SPARQL = re.compile(r"\b(LATERAL|DEFINE)\b")


class StandIn(Proxy):
    """Its default graph is the union of all. A query that holds the text `slow` times out.

    With `streams`, the time-out comes after the status and some rows have been sent.
    """

    path = update_path = "/sparql"
    prefixes = None

    def __init__(self):
        super().__init__(Server(self.path, self.update_path))
        self.store, self.login = ox.Store(), {}
        self.slow, self.streams = None, False
        self.play = self.answer

    def load(self, data, graph=None):
        self.store.extend(quads_of(data, graph))
        return self

    def clear(self):
        self.store.clear()
        return self

    @property
    def queries(self):
        return [request.query for request in self.requests if request.query]

    def answer(self, request):
        text = request.query or request.update
        try:
            if refusal := self.refusal(request):
                return refusal
            if self.slow and self.slow in text:
                return self._timed_out(text)
            if request.update:
                self.store.update(text)
                return Reply(204)
            return Reply(200, self._rows(text), _JSON)
        except SyntaxError as error:
            return self.malformed(text, str(error))
        except RuntimeError as error:
            return self.failed(text, str(error))

    def _rows(self, query):
        assert "SERVICE" not in query, "pyoxigraph would call it"
        query = _EMPTY_GRAPH_PATTERN.sub(self.empty_graph_pattern, query)
        rows = self.store.query(
            query,
            use_default_graph_as_union=not re.search(r"\bFROM\b", query),
            prefixes=self.prefixes,
        )
        return rows.serialize(format=ox.QueryResultsFormat.JSON)

    def _timed_out(self, text):
        if not self.streams:
            return self.time_out(text)
        return Reply(200, self._rows(text)[:-20] + self.trailer(text).encode(), _JSON)


class Rdf4j(StandIn):
    """After the handlers of RDF4J Server. Each request first goes through the real parser."""

    path, update_path = "/repositories/kb", "/repositories/kb/statements"
    prefixes = {"rdf4j": "http://rdf4j.org/schema/rdf4j#"}  # noqa: RUF012
    empty_graph_pattern = "{ }"

    def __init__(self, parser_url):
        super().__init__()
        self._parser_url = parser_url

    def parsed(self, **fields):
        return requests.post(self._parser_url, fields)

    def refusal(self, request):
        if request.update and request.path != self.update_path:
            return Reply(400, b"Missing parameter: query")
        parsed = self.parsed(**dict(request.fields))
        return None if parsed.ok else self.malformed("", parsed.text)

    def malformed(self, text, why):
        return Reply(400, f"MALFORMED QUERY: {why}".encode())

    def failed(self, text, why):
        return Reply(500, f"Query evaluation error: {why}".encode())

    def time_out(self, text):
        style = "h1, h2, h3, b {color:white;background-color:#525D76;} " * 10
        page = f"<!doctype html><style>{style}</style><p>Query evaluation took too long</p>"
        return Reply(503, page.encode(), {"Content-Type": "text/html"})


class Blazegraph(StandIn):
    """In triples mode. After `BigdataRDFServlet.launderThrowable` and `ASTDeferredIVResolution`."""

    path = update_path = "/bigdata/namespace/wdq/sparql"
    empty_graph_pattern = "{ ?g ?anyP ?anyO }"

    def refusal(self, request):
        text = request.query or request.update
        no_quads = "com.bigdata.rdf.sparql.ast.QuadsOperationInTriplesModeException"
        if found := _NOT_SPARQL.search(text):
            return self.malformed(text, f'Lexical error after "{found[0]}"')
        if re.search(r"\bFROM\b", text):
            why = "NAMED clauses in queries are not supported in triples mode."
            return self._error(400, text, f"{no_quads}: {why}")
        if "GRAPH" in _EMPTY_GRAPH_PATTERN.sub("", text):
            why = "Use of WITH and GRAPH constructs in query body is not supported in triples mode."
            return self._error(400, text, f"{no_quads}: {why}")
        return None

    def malformed(self, text, why):
        return self._error(400, text, f"org.openrdf.query.MalformedQueryException: {why}")

    def failed(self, text, why):
        return self._error(500, text, f"java.lang.UnsupportedOperationException: {why}")

    def time_out(self, text):
        return Reply(500, self.trailer(text).encode())

    def trailer(self, text):
        return self._trace(text, "java.util.concurrent.TimeoutException")

    def _error(self, status, text, exception):
        return Reply(status, self._trace(text, exception).encode())

    def _trace(self, text, exception):
        calls = "\tat com.bigdata.rdf.sail.webapp.QueryServlet.doSparqlQuery(Unknown Source)\n" * 30
        outer = f"java.util.concurrent.ExecutionException: {exception}"
        return f"SPARQL-QUERY: queryStr={text}\n{outer}\n{calls}Caused by: {exception}\n{calls}"


class QLever(StandIn):
    """After `Server::processOperation`, and the code that streams a result."""

    path = update_path = "/api/kb"
    empty_graph_pattern = "{ }"

    def __init__(self):
        super().__init__()
        self.login = {"token": "let-me-write"}

    def refusal(self, request):
        text = request.query or request.update
        if request.update and request.headers.get("Authorization") != "Bearer let-me-write":
            return self._error(403, text, "SPARQL Update requires a valid access token")
        if found := _NOT_SPARQL.search(text):
            return self.malformed(text, f'Token "{found[0]}": mismatched input')
        return None

    def malformed(self, text, why):
        return self._error(400, text, f"Invalid SPARQL query: {why}")

    def failed(self, text, why):
        return self._error(400, text, f"Not supported: {why}")

    def time_out(self, text):
        return self._error(429, text, "Operation timed out. Last operation: Join")

    def trailer(self, text):
        return "\n !!!!>># An error has occurred. The error message was:\nOperation timed out."

    def _error(self, status, text, why):
        body = {"query": text, "status": "ERROR", "resultsize": 0, "exception": why}
        return Reply(status, json.dumps(body).encode(), {"Content-Type": "application/json"})


@contextlib.contextmanager
def _serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def rdf4j(java_front):
    with _serving(Rdf4j(f"{java_front}/rdf4j-parser")) as server:
        yield server


@pytest.fixture
def blazegraph():
    with _serving(Blazegraph()) as server:
        yield server


@pytest.fixture
def qlever():
    with _serving(QLever()) as server:
        yield server
