"""Real SPARQL servers on loopback, and a proxy that plays their faults.

`oxigraph` and `virtuoso` give each test an emptied server; `faulty(server)` puts a `Proxy` in front
of one.
"""

import contextlib
import gzip
import json
import socket
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pyoxigraph as ox
import pytest
import requests
from requests.auth import HTTPDigestAuth

from tests.needs import FIXTURES, program

DATA_GRAPH = "http://example.org/data"

VIRTUOSO_INI = """
[Database]
DatabaseFile = virtuoso.db
ErrorLogFile = virtuoso.log
TransactionFile = virtuoso.trx
xa_persistent_file = virtuoso.pxa
[TempDatabase]
DatabaseFile = virtuoso-temp.db
TransactionFile = virtuoso-temp.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
NumberOfBuffers = 10000
MaxQueryMem = 500M
ThreadsPerQuery = 1
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 10
MaxKeepAlives = 10
[SPARQL]
ResultSetMaxRows = 10000
MaxQueryExecutionTime = 120
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def running(command, folder, url):
    with (folder / "output.txt").open("wb") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 180
        while not _answers(url):
            assert process.poll() is None and time.monotonic() < deadline, (
                folder / "output.txt"
            ).read_text()
            time.sleep(0.1)
        yield
    finally:
        process.kill()
        process.wait()


def _answers(url):
    try:
        return requests.get(url, params={"query": "ASK {}"}, timeout=5).ok
    except requests.RequestException:
        return False


def quads_of(data, graph=None):
    """The quads of a file, or of Turtle or TriG text, with any bare triple put in `graph`."""
    syntax = ox.RdfFormat.TRIG
    if isinstance(data, Path):
        syntax = ox.RdfFormat.from_extension(data.name.removesuffix(".gz").rpartition(".")[2])
        data = gzip.decompress(data.read_bytes()) if data.suffix == ".gz" else data.read_bytes()
    place = ox.NamedNode(graph) if graph else ox.DefaultGraph()
    return [
        ox.Quad(*quad.triple, place) if quad.graph_name == ox.DefaultGraph() else quad
        for quad in ox.parse(data, syntax, rename_blank_nodes=True)
    ]


@dataclass
class Server:
    """`owlnets.open(server.url, **server.login)` can read and write it.

    These methods do not go through owlnets.
    """

    url: str
    update_url: str
    login: dict = field(default_factory=dict)

    @property
    def _auth(self):
        return HTTPDigestAuth(self.login["user"], self.login["password"]) if self.login else None

    def rows(self, query):
        reply = requests.post(
            self.url, data={"query": query}, headers={"Accept": "application/sparql-results+json"}
        )
        assert reply.ok, reply.text
        return [
            {name: cell["value"] for name, cell in row.items()}
            for row in reply.json()["results"]["bindings"]
        ]

    def update(self, text):
        reply = requests.post(self.update_url, data={"update": text}, auth=self._auth)
        assert reply.ok, reply.text


class Oxigraph(Server):
    def load(self, data, graph=None):
        """Adds a `Path`, or Turtle or TriG text.

        Triples outside any graph go to `graph`, or to the default graph.
        """
        body = ox.serialize(quads_of(data, graph), format=ox.RdfFormat.N_QUADS)
        reply = requests.post(
            self.url.replace("/query", "/store"),
            body,
            headers={"Content-Type": "application/n-quads"},
        )
        assert reply.ok, reply.text
        return self

    def clear(self):
        self.update("DROP ALL")


class Virtuoso(Server):
    def load(self, data, graph=DATA_GRAPH):
        """As `Oxigraph.load`; Virtuoso keeps every triple in a named graph."""
        graphs = {}
        for quad in quads_of(data):
            graphs.setdefault(getattr(quad.graph_name, "value", graph), []).append(quad.triple)
        for name, triples in graphs.items():
            reply = requests.post(
                self.url + "-graph-crud-auth",
                ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES),
                params={"graph-uri": name},
                headers={"Content-Type": "text/turtle"},
                auth=self._warm_auth(),
            )
            assert reply.ok, reply.text
        return self

    def _warm_auth(self):
        """Virtuoso hangs up on a large body that comes without a login."""
        auth = self._auth
        requests.get(self.update_url, params={"query": "ASK {}"}, auth=auth)
        return auth

    def graphs(self):
        return {row["g"] for row in self.rows("SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } }")}

    def clear(self):
        for graph in self.graphs() - self.built_in:
            self.update(f"CLEAR GRAPH <{graph}>")


@pytest.fixture(scope="session")
def oxigraph_process(tmp_path_factory):
    beside_python = Path(sys.executable).with_name("oxigraph")
    binary = beside_python if beside_python.exists() else program("oxigraph")
    address = f"127.0.0.1:{free_port()}"
    server = Oxigraph(f"http://{address}/query", f"http://{address}/update")
    with running(
        [binary, "serve", "--bind", address], tmp_path_factory.mktemp("oxigraph"), server.url
    ):
        yield server


@pytest.fixture(scope="session")
def virtuoso_process(tmp_path_factory):
    binary, folder, port = program("virtuoso-t"), tmp_path_factory.mktemp("virtuoso"), free_port()
    (folder / "virtuoso.ini").write_text(VIRTUOSO_INI.format(sql_port=free_port(), http_port=port))
    url = f"http://127.0.0.1:{port}/sparql"
    # The account that every new Virtuoso database starts with.
    server = Virtuoso(url, f"{url}-auth", {"auth": "digest", "user": "dba", "password": "dba"})
    with running([binary, "-f", "-c", "virtuoso.ini"], folder, url):
        server.built_in = server.graphs()
        yield server


@pytest.fixture
def oxigraph(oxigraph_process):
    oxigraph_process.clear()
    return oxigraph_process


@pytest.fixture
def virtuoso(virtuoso_process):
    virtuoso_process.clear()
    return virtuoso_process


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    fields: list

    @property
    def query(self):
        return dict(self.fields).get("query", "")

    @property
    def update(self):
        return dict(self.fields).get("update", "")


@dataclass
class Reply:
    """`cut` hangs up after that many bytes of the body; `drip` waits that many seconds before each
    byte."""

    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    cut: int | None = None
    drip: float = 0

    def with_rows(self, change):
        document = json.loads(self.body)
        document["results"]["bindings"] = change(document["results"]["bindings"])
        return Reply(self.status, json.dumps(document).encode(), self.headers)


class Proxy(ThreadingHTTPServer):
    """Set `play` to a function from a `Request` to a `Reply`, or to None to hang up.

    `forward` asks the real server.
    """

    def __init__(self, server):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = "http://" + urlsplit(server.url).netloc
        self.base = f"http://127.0.0.1:{self.server_port}"
        self.url, self.update_url = (
            self.base + urlsplit(url).path for url in (server.url, server.update_url)
        )
        self.requests = []
        self.play = self.forward

    def forward(self, request):
        headers = {
            name: value
            for name, value in request.headers.items()
            if name in ("Accept", "Authorization")
        }
        fields = {"params" if request.method == "GET" else "data": request.fields}
        reply = requests.request(
            request.method, self.upstream + request.path, headers=headers, **fields
        )
        passed = ("content-type", "www-authenticate", "x-")
        kept = {
            name: value for name, value in reply.headers.items() if name.lower().startswith(passed)
        }
        return Reply(reply.status_code, reply.content, kept)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        direct = self.headers.get("Content-Type", "").partition("application/sparql-")[2]
        fields = parse_qsl(url.query, keep_blank_values=True)
        fields += [(direct, body)] if direct else parse_qsl(body, keep_blank_values=True)
        request = Request(self.command, url.path, dict(self.headers), fields)
        self.server.requests.append(request)
        reply = self.server.play(request)
        if reply is None:
            return
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body), **reply.headers}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        sent = reply.body[: reply.cut]
        for part in [bytes([byte]) for byte in sent] if reply.drip else [sent]:
            time.sleep(reply.drip)
            self.wfile.write(part)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def faulty():
    proxies = []

    def start(server):
        proxies.append(Proxy(server))
        threading.Thread(target=proxies[-1].serve_forever, args=(0.01,), daemon=True).start()
        return proxies[-1]

    yield start
    for proxy in proxies:
        proxy.shutdown()
        proxy.server_close()


@pytest.fixture
def example_endpoint(oxigraph):
    """For the manual, whose pages name a server at Oxigraph's usual address."""
    oxigraph.load(FIXTURES / "drug-target-pathway.ttl", DATA_GRAPH)
    return {"http://localhost:7878": oxigraph.url.removesuffix("/query")}
