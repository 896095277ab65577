"""Servers that are no more than a library behind HTTP, and say nothing of their make."""

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import polars as pl
import pyoxigraph as ox
import pytest
import rdflib

import owlnets
from owlnets.errors import OwlnetsWarning, SourceError
from owlnets.network.vocabulary import PREDICTED_BY
from owlnets.sources.remote import copying
from tests.sources.examples import EX, PREFIXES, RUN, pairs, predicted, run_of, store_of

CHAIN = ":a :p :b . :b :p :c . :c :q [ :r :a ] . :more { :c :p :d }"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(f"{urlsplit(self.path).query}&{body}"))
        try:
            status, answer = 200, self.server.answer(fields)
        except Exception as error:
            status, answer = 400, str(error).encode()
        self.send_response(status)
        self.end_headers()
        self.wfile.write(answer)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Plain(HTTPServer):
    """With `cap` it cuts each answer in silence, and numbers the blank nodes afresh."""

    def __init__(self, trig, *, engine="pyoxigraph", union=False, cap=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.union, self.cap = f"http://127.0.0.1:{self.server_port}/sparql", union, cap
        self.data = (
            store_of(trig) if engine == "pyoxigraph" else rdflib.Dataset(default_union=union)
        )
        if engine == "rdflib":
            self.data.parse(data=PREFIXES + trig, format="trig")

    def answer(self, fields):
        if "update" in fields:
            self.data.update(fields["update"])
            return b""
        if isinstance(self.data, rdflib.Dataset):
            return self.data.query(fields["query"]).serialize(format="json")
        rows = self.data.query(fields["query"], use_default_graph_as_union=self.union)
        document, labels = json.loads(rows.serialize(format=ox.QueryResultsFormat.JSON)), {}
        page = document["results"]["bindings"] = document["results"]["bindings"][: self.cap]
        for cell in (cell for row in page for cell in row.values() if cell["type"] == "bnode"):
            cell["value"] = labels.setdefault(cell["value"], f"b{len(labels)}")
        return json.dumps(document).encode()


@pytest.fixture
def serve():
    def start(trig, **traits):
        server = stack.enter_context(Plain(trig, **traits))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return server.url

    with ExitStack() as stack:
        yield start


def network(pattern, source):
    return owlnets.abstract(f"{PREFIXES} SELECT ?x ?y {{ {pattern} }}", source)


def edges(pattern, source):
    """'ab' for an asserted edge from :a to :b, 'ab?' for a predicted one."""
    rows = network(pattern, source).edges.select("source", "target", "predicted").rows()
    return " ".join(sorted(f"{x}{y}{'?' * predicted}".replace(EX, "") for x, y, predicted in rows))


@pytest.mark.filterwarnings("ignore:The links name", "ignore::DeprecationWarning")
@pytest.mark.parametrize("traits", [{}, {"union": True}, {"engine": "rdflib"}], ids=str)
def test_paths_cross_graphs_and_only_what_rests_on_a_prediction_is_flagged(serve, traits):
    url, asserted = serve(CHAIN, **traits), "ab ac ad bc bd cd"
    assert edges("?x :p+ ?y", url) == asserted
    links = pl.DataFrame(
        {"source": [f"{EX}a", f"{EX}d"], "target": [f"{EX}c", f"{EX}e"], "relation": f"{EX}p"}
    )
    run = owlnets.write_back(network("?x :p ?y", url), links, url, verify=False)
    assert edges("?x :p+ ?y", url) == "ab ac ad ae? bc bd be? cd ce? de?"
    assert edges("GRAPH ?g { ?x :p ?y }", url) == "ac? cd de?"
    owlnets.undo(url, run)
    assert edges("?x :p+ ?y", url) == asserted


def test_a_choice_of_graphs_holds_on_a_server_that_ignores_from(serve, monkeypatch):
    url = serve(f"{CHAIN} {run_of(':d', ':p', ':e')}", union=True)
    chosen = owlnets.open(url, graphs=[f"{EX}more"])
    assert pairs(chosen) == pairs(owlnets.open(url), dataset="FROM :more") == ["cd", "de"]
    assert pairs(chosen.asserted()) == ["cd"]
    monkeypatch.setattr(copying, "MOST_COPIED_TRIPLES", 3)
    with pytest.raises(SourceError, match=r"ignores a choice of graphs.*too many to copy"):
        pairs(owlnets.open(chosen))


def test_a_copy_is_paged_but_never_joins_blank_nodes_across_pages(serve):
    assert edges("?x :p+ ?y", serve(":a :p :b . :more { :b :p :c }", cap=1)) == "ab ac bc"
    with pytest.warns(OwlnetsWarning, match="within each graph.*blank nodes"):
        assert edges("?x :p+ ?y", serve(CHAIN, cap=1)) == "ab ac bc cd"


@pytest.fixture
def too_large(monkeypatch):
    monkeypatch.setattr(copying, "MOST_COPIED_TRIPLES", 3)


@pytest.mark.filterwarnings("ignore:Some solutions bind")
@pytest.mark.parametrize("path", [":p+", "(:p|:q)+", "!:q", "(:p/:p)+"])
@pytest.mark.parametrize("prediction", [run_of, predicted])
def test_a_large_server_is_refused_if_a_path_may_take_a_predicted_step(
    serve, too_large, path, prediction
):
    url = serve(f":a :p :b . {prediction(':b', ':p', ':c')}", union=True)
    with pytest.raises(SourceError, match=r"predictions among its facts.*more than 3 triples"):
        edges(f"?x {path} ?y", url)
    assert edges("?x :p ?y", url) == "ab bc?"


@pytest.mark.filterwarnings("ignore:Some solutions bind")
def test_a_large_server_is_exact_for_paths_that_predictions_only_end(serve, too_large):
    data = f":a :p :b . :b :p :c ; :q :a . {predicted(':b', ':p', '_:x')} _:x :r [ :s :d ] ."
    url = serve(f"{data} :m :p :a ; <{PREDICTED_BY}> <{RUN}> .")
    assert edges("?x :p+ ?y", url) == "ab ac bc ma? mb? mc?"
    assert edges("?x :p+ ?z . ?z :r/:s ?y", url) == "ad? bd? md?"
    assert edges("?x (:q|:t)+ ?y", url) == "ba"
    facts = owlnets.open(url).asserted()
    assert pairs(facts, f"<{EX}q>*") == ["aa", "ba", "bb", "cc"]
    assert pairs(facts, f"<{EX}s>") == []
    assert facts.triples().height == 3
