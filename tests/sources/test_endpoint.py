"""What real servers and clients get wrong, played by a proxy in front of a real server."""

import base64
import gzip
import json
import re
import threading
from email.utils import formatdate
from time import time

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from SPARQLWrapper import DIGEST, POST, POSTDIRECTLY, SPARQLWrapper

import owlnets
from owlnets.errors import InputError, OwlnetsWarning, SourceError
from owlnets.sources import SelectQuery
from owlnets.sources.remote import results
from tests.plugins.servers import Reply, free_port
from tests.sources.examples import EX, PREFIXES, RUN, pairs

ALL = sorted(f"a{number}" for number in range(25))
SECRET = "s3cr3t-w0rd"
BASIC = "Basic " + base64.b64encode(f"ann:{SECRET}".encode()).decode()
INSERT = f"INSERT DATA {{ GRAPH <{RUN}> {{ <{EX}x> <{EX}p> <{EX}y> }} }}"


@pytest.fixture
def proxy(oxigraph, faulty, tmp_path, monkeypatch):
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    return faulty(
        oxigraph.load(PREFIXES + " ".join(f":a :p :{n} ; :q [ :r {n} ] ." for n in range(25)))
    )


def spoil(proxy, change):
    """Changes the replies to the test's own query, and not the count of its rows."""

    def play(request):
        reply = proxy.forward(request)
        return (
            change(reply) if "PREFIX :" in request.query and "COUNT" not in request.query else reply
        )

    proxy.play = play


def require(proxy, authorization):
    refusal = Reply(401, b"", {"WWW-Authenticate": 'Basic realm="kb"'})
    proxy.play = lambda asked: (
        proxy.forward(asked) if asked.headers.get("Authorization") == authorization else refusal
    )


def test_engines_are_known_also_behind_a_proxy(oxigraph, virtuoso, faulty):
    for server, dialect in ((oxigraph, "oxigraph"), (virtuoso, "virtuoso")):
        assert (
            owlnets.open(server.url).dialect.name
            == owlnets.open(faulty(server).url).dialect.name
            == dialect
        )
    plain = faulty(oxigraph)
    plain.play = lambda request: (
        Reply(400) if "LATERAL" in request.query else plain.forward(request)
    )
    assert owlnets.open(plain.url).dialect.name == "standard"


def test_a_store_of_triples_only_is_a_source(proxy):
    refusal = Reply(400, b"Use of GRAPH is not supported in triples mode")
    proxy.play = lambda request: (
        refusal if re.search("GRAPH|LATERAL", request.query) else proxy.forward(request)
    )
    assert pairs(owlnets.open(proxy.url)) == ALL


@pytest.mark.parametrize("cap", [1, 5, 7, 24, 25])
def test_a_cap_with_no_header_is_paged_past(proxy, cap):
    spoil(proxy, lambda reply: reply.with_rows(lambda rows: rows[:cap]))
    source = owlnets.open(proxy.url)
    assert pairs(source) == ALL
    assert source.select(f"{PREFIXES} SELECT DISTINCT ?o {{ ?s :p ?o }} LIMIT 12").height == 12


def test_virtuosos_cap_and_its_limit_on_sorting_are_paged_past_with_blank_nodes_joined(
    virtuoso, faulty
):
    proxy = faulty(
        virtuoso.load(PREFIXES + " ".join(f":a{n} :p [ :q {n} ] ." for n in range(5100)))
    )
    triples = owlnets.open(proxy.url).triples()
    assert triples.n_unique() == 10_200
    joined = triples.join(triples, left_on="object", right_on="subject")
    numbers = joined.select(pl.col("subject", "object_right").str.extract(r"(\d+)"))
    assert numbers.filter(pl.col("subject") == pl.col("object_right")).height == 5100
    assert any("OFFSET 10000" in request.query for request in proxy.requests)


def test_virtuoso_gets_its_hint_only_for_an_ordered_query(virtuoso, faulty):
    proxy = faulty(virtuoso)
    source = owlnets.open(proxy.url)
    for ordered in (False, True):
        source.select(SelectQuery.parse(PREFIXES + "SELECT ?s { ?s :p ?o }", ordered=ordered))
        assert ('sql:select-option "order"' in proxy.requests[-1].query) == ordered


@pytest.mark.parametrize("window", [r" OFFSET \d+", r" ORDER BY.*"])
def test_a_server_that_caps_and_cannot_page_is_an_error(proxy, window):
    def play(request):
        request.fields = [("query", re.sub(window, "", request.query))]
        reply = proxy.forward(request)
        return reply.with_rows(lambda rows: rows[:10]) if reply.status == 200 else reply

    proxy.play = play
    with pytest.raises(SourceError, match="counts 25 rows but gave 10"):
        pairs(owlnets.open(proxy.url))


def test_an_answer_emptied_in_silence_is_an_error(proxy):
    spoil(proxy, lambda reply: reply.with_rows(lambda rows: []))
    with pytest.raises(SourceError, match="counts 25 rows but gave 0"):
        pairs(owlnets.open(proxy.url))


def test_blank_nodes_are_never_joined_across_pages(proxy):
    blanks = f"{PREFIXES} SELECT ?o {{ ?s :q ?o }}"
    assert owlnets.open(proxy.url).select(blanks).height == 25
    assert pairs(owlnets.open(proxy.url, page_size=10)) == ALL
    with pytest.raises(SourceError, match=r"blank nodes.*--page-size"):
        owlnets.open(proxy.url, page_size=10).select(blanks)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda reply: Reply(200, reply.body, {"X-SQL-State": "S1TAT"}), "partial result"),
        (lambda reply: Reply(206, reply.body), "partial result"),
        (lambda reply: Reply(200, reply.body, cut=200), "broke off"),
        (lambda reply: Reply(200, reply.body[:200], {"Content-Length": None}), "broke off"),
        (
            lambda reply: Reply(200, reply.body[:200] + b"The query timed out"),
            "broke off.*timed out",
        ),
        (lambda reply: Reply(200, reply.body + b"The query timed out"), "broke off"),
        (
            lambda reply: Reply(200, gzip.compress(reply.body)[:-40], {"Content-Encoding": "gzip"}),
            "broke off",
        ),
        (
            lambda reply: Reply(
                200, gzip.compress(b" " * 70_000_000), {"Content-Encoding": "gzip"}
            ),
            "unpacks",
        ),
        (
            lambda reply: Reply(200, b"<html>Log in</html>", {"Content-Type": "text/html"}),
            "text/html.*/sparql",
        ),
        (lambda reply: Reply(500, b"<html><b>Out of memory</b></html>"), "HTTP 500: Out of memory"),
        (lambda reply: Reply(429, b"", {"Retry-After": "3600"}), "3,600 s"),
        (lambda reply: Reply(302, b"", {"Location": "/query"}), "redirects more than"),
        (lambda reply: Reply(302, b"", {"Location": "file:///kb"}), "not a web address"),
        (lambda reply: None, "Cannot reach"),
    ],
)
def test_a_faulty_answer_is_an_error(proxy, change, message):
    spoil(proxy, change)
    with pytest.raises(SourceError, match=message):
        pairs(owlnets.open(proxy.url, retries=0))


def test_gzip_and_xml_are_read(proxy):
    def play(request):
        request.headers["Accept"] = "application/sparql-results+xml"
        reply = proxy.forward(request)
        return Reply(reply.status, gzip.compress(reply.body), {"Content-Encoding": "gzip"})

    proxy.play = play
    assert pairs(owlnets.open(proxy.url)) == ALL
    assert proxy.requests[0].headers["Accept-Encoding"] == "gzip"


def test_a_silent_or_dripping_server_times_out_within_a_second(proxy):
    over = threading.Event()
    for play in (
        lambda request: over.wait() and None,
        lambda request: Reply(200, b" " * 10_000, drip=0.05),
    ):
        proxy.play = play
        with pytest.raises(SourceError, match=r"timed out after 0\.2 s"):
            pairs(owlnets.open(proxy.url, timeout=0.2))
    over.set()


@pytest.mark.parametrize("header", [lambda: "1", lambda: formatdate(time() + 2, usegmt=True)])
def test_a_retry_waits_as_long_as_the_server_asks(proxy, header):
    times = []

    def play(request):
        times.append(time())
        return (
            Reply(503, b"", {"Retry-After": header()})
            if len(times) == 1
            else proxy.forward(request)
        )

    proxy.play = play
    assert pairs(owlnets.open(proxy.url)) == ALL
    assert times[1] - times[0] >= 0.99


def test_a_broken_connection_is_retried(proxy):
    faults = [None, Reply(200, b"{     }", cut=2)]
    spoil(proxy, lambda reply: faults.pop() if faults else reply)
    assert pairs(owlnets.open(proxy.url)) == ALL


def test_long_queries_go_by_post_and_so_do_all_where_get_is_refused(proxy):
    owlnets.open(proxy.url).select(f"SELECT ?s {{ ?s ?p '{'x' * 3000}' }}")
    assert (proxy.requests[0].method, proxy.requests[-1].method) == ("GET", "POST")
    proxy.play = lambda request: Reply(405) if request.method == "GET" else proxy.forward(request)
    assert pairs(owlnets.open(proxy.url)) == ALL
    with pytest.raises(SourceError, match="--http-method"):
        pairs(owlnets.open(proxy.url, http_method="GET"))


def test_logins_come_from_the_environment_only_when_asked_for(proxy, monkeypatch):
    for name, value in {"USER": "ann", "PASSWORD": SECRET, "TOKEN": SECRET}.items():
        monkeypatch.setenv(f"OWLNETS_{name}", value)
    for scheme, authorization in (("basic", BASIC), ("bearer", f"Bearer {SECRET}")):
        require(proxy, authorization)
        assert pairs(owlnets.open(proxy.url, auth=scheme)) == ALL
        with pytest.raises(SourceError, match=r"401.*--auth"):
            pairs(owlnets.open(proxy.url))
    monkeypatch.delenv("OWLNETS_TOKEN")
    with pytest.raises(InputError, match="OWLNETS_TOKEN"):
        owlnets.open(proxy.url, auth="bearer")


def test_netrc_serves_only_the_host_that_it_names(proxy, tmp_path):
    require(proxy, BASIC)
    (tmp_path / "netrc").write_text(f"machine 127.0.0.1 login ann password {SECRET}")
    assert pairs(owlnets.open(proxy.url)) == ALL
    (tmp_path / "netrc").write_text(f"default login ann password {SECRET}")
    with pytest.raises(SourceError, match="401"):
        pairs(owlnets.open(proxy.url))


def test_digest_is_answered_and_a_wrong_password_is_named(virtuoso):
    virtuoso.load(PREFIXES + ":a :p :b .")
    assert pairs(owlnets.open(virtuoso.update_url, user="dba", password="dba")) == ["ab"]
    with pytest.raises(SourceError, match="did not accept the credentials"):
        pairs(owlnets.open(virtuoso.update_url, user="dba", password=SECRET))


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_credentials_do_not_follow_a_redirect_to_another_origin(
    proxy, oxigraph, faulty, tmp_path, status
):
    (tmp_path / "netrc").write_text(f"machine 127.0.0.1 login ann password {SECRET}")
    other = faulty(oxigraph)
    moved = {"Location": f"{other.url}?key={SECRET}", "Set-Cookie": f"session={SECRET}"}
    proxy.play = lambda request: Reply(status, b"", moved)
    source = owlnets.open(
        f"{proxy.url}?key={SECRET}", auth="basic", headers={"X-Key": SECRET}, http_method="post"
    )
    assert pairs(source) == ALL
    assert proxy.requests[0].headers["Authorization"] == BASIC
    assert SECRET not in str(other.requests) and "Authorization" not in str(other.requests)


def test_credentials_follow_a_redirect_within_the_origin(proxy):
    require(proxy, BASIC)
    guarded = proxy.play
    proxy.play = lambda asked: (
        Reply(308, b"", {"Location": "/query"}) if asked.path == "/old" else guarded(asked)
    )
    assert pairs(owlnets.open(f"{proxy.base}/old", user="ann", password=SECRET)) == ALL


def test_credentials_reach_no_message(proxy):
    proxy.play = lambda request: Reply(
        400, f"{request.headers['Authorization']} {request.fields[0]}".encode()
    )
    for base in (proxy.base, f"http://127.0.0.1:{free_port()}"):
        source = owlnets.open(
            base.replace("//", f"//ann:{SECRET}@") + "/query?key=k3y-k3y", auth="basic", retries=0
        )
        with pytest.raises(SourceError) as caught:
            pairs(source)
        assert source.name == f"{base}/query"
        assert not re.search(
            f"{SECRET}|{BASIC[6:]}|k3y", f"{caught.value} {source!r} {source.options!r}"
        )


@pytest.mark.parametrize(
    "options", [{"headers": {"X-Key": f"{SECRET}\r\nX-Other: 1"}}, {"token": f"{SECRET}\n1"}]
)
def test_a_header_cannot_hold_another(options):
    with pytest.raises(InputError, match="line break") as caught:
        owlnets.open("http://127.0.0.1/query", **options)
    assert SECRET not in str(caught.value)


def test_a_sparqlwrapper_gives_its_settings_and_is_left_as_it_was(virtuoso, faulty):
    proxy = faulty(virtuoso.load(PREFIXES + ":one { :a :p :b } :two { :c :p :d }"))
    wrapper = SPARQLWrapper(proxy.update_url, defaultGraph=f"{EX}one")
    wrapper.setHTTPAuth(DIGEST)
    wrapper.setCredentials("dba", "dba")
    wrapper.setMethod(POST)
    wrapper.addCustomHttpHeader("X-Team", "owls")
    before = repr(vars(wrapper))
    assert pairs(owlnets.open(wrapper)) == ["ab"]
    assert {(request.method, request.headers["X-Team"]) for request in proxy.requests} == {
        ("POST", "owls")
    }
    assert repr(vars(wrapper)) == before


@pytest.mark.parametrize("kind", ["oxigraph", "virtuoso"])
def test_updates_find_their_url_and_are_seen_at_once(request, kind):
    server = request.getfixturevalue(kind)
    source = owlnets.open(server.url, **server.login)
    assert pairs(source) == []
    source.update(INSERT)
    assert pairs(source) == ["xy"]


@pytest.mark.parametrize("reply", [None, Reply(504), Reply(302, b"", {"Location": "/update"})])
def test_an_update_is_sent_once_and_never_becomes_a_get(proxy, reply):
    proxy.play = lambda request: reply
    with pytest.raises(SourceError, match=r"may or may not|--update-url"):
        owlnets.open(proxy.url).update(INSERT)
    assert [request.method for request in proxy.requests] == ["POST"]


@pytest.mark.parametrize("status", [429, 503])
def test_an_update_that_was_turned_away_is_sent_again(proxy, status):
    faults = [Reply(status, b"", {"Retry-After": "0"})]
    proxy.play = lambda request: faults.pop() if faults else proxy.forward(request)
    owlnets.open(proxy.url).update(INSERT)
    assert "xy" in pairs(owlnets.open(proxy.url))


def test_the_text_goes_as_the_body_where_forms_are_refused_or_a_sparqlwrapper_says_so(proxy):
    def play(request):
        return (
            Reply(415)
            if "form" in request.headers.get("Content-Type", "")
            else proxy.forward(request)
        )

    proxy.play = play
    owlnets.open(proxy.url).update(INSERT)
    wrapper = SPARQLWrapper(proxy.url)
    wrapper.setMethod(POST)
    wrapper.setRequestMethod(POSTDIRECTLY)
    assert pairs(owlnets.open(wrapper)) == [*ALL, "xy"]
    assert {request.headers["Content-Type"] for request in proxy.requests[2:]} == {
        "application/sparql-query"
    }


def test_a_url_that_is_mistyped_or_misplaced_is_not_repeated(cli, tmp_path):
    url = f"http://ann:{SECRET}@127.0.0.1/query"
    for mistake in (
        ["runs", url[1:]],
        ["runs", url[7:]],
        ["load", tmp_path / "s", url],
        ["undo", RUN, url],
    ):
        assert SECRET not in cli(*mistake, status=1).stderr


def test_an_update_follows_a_307_only_within_the_origin(proxy, oxigraph, faulty):
    other = faulty(oxigraph)
    places = {"/near": "/update", "/far": other.update_url}
    proxy.play = lambda r: (
        Reply(307, b"", {"Location": places[r.path]}) if r.path in places else proxy.forward(r)
    )
    with pytest.raises(SourceError, match="not sent there"):
        owlnets.open(proxy.url, update_url=f"{proxy.base}/far").update(INSERT)
    assert other.requests == []
    owlnets.open(proxy.url, update_url=f"{proxy.base}/near").update(INSERT)
    assert "xy" in pairs(owlnets.open(proxy.url))


def test_the_command_line_passes_its_options(proxy, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OWLNETS_TOKEN", SECRET)
    require(proxy, f"Bearer {SECRET}")
    (tmp_path / "q.rq").write_text(PREFIXES + "SELECT ?s ?o { ?s :p ?o }")
    options = [
        "--auth",
        "bearer",
        "--header",
        "X-Team: owls",
        "--http-method",
        "post",
        "--page-size",
        10,
    ]
    cli(
        "abstract",
        tmp_path / "q.rq",
        f"{proxy.url}?key={SECRET}",
        "-o",
        tmp_path / "n.nets",
        *options,
    )
    network = owlnets.read_network(tmp_path / "n.nets")
    assert network.edges.height == 25
    assert SECRET not in str(network.about)
    assert {(request.method, request.headers["X-Team"]) for request in proxy.requests} == {
        ("POST", "owls")
    }


def _document(cell):
    return json.dumps({"head": {"vars": ["x"]}, "results": {"bindings": [{"x": cell}]}}).encode()


def test_a_servers_invalid_iri_cannot_change_a_later_query():
    with pytest.warns(OwlnetsWarning, match="not valid"):
        assert (
            results.parse(_document({"type": "uri", "value": "a:b> }"}), ["x"], "it").item()
            == "<a:b%3E%20%7D>"
        )


_JSON = st.recursive(
    st.none()
    | st.integers()
    | st.text()
    | st.sampled_from(["uri", "bnode", "triple", "literal", "a:b"]),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(st.sampled_from(["type", "value", "datatype", "xml:lang"]), inner)
    ),
)


@pytest.mark.filterwarnings("ignore::owlnets.errors.OwlnetsWarning")
@given(_JSON, st.integers(0, 400))
def test_any_answer_gives_one_row_or_a_value_error(cell, length):
    try:
        rows = results.parse(_document(cell)[:length], ["x"], "it")
    except ValueError:
        return
    assert rows.item()[0] in '<_"'
