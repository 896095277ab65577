import contextlib
import os
import signal
import subprocess
import sys

import owlready2
import pyoxigraph as ox
import pytest
import rdflib

import owlnets
from owlnets import progress
from owlnets.errors import InputError, OwlnetsWarning, SourceError
from owlnets.network.vocabulary import PREDICTED_BY, RDFS, XSD
from owlnets.query.text import dataset_text
from owlnets.sources import SelectQuery, open_for_writing
from owlnets.sources.graphs import with_runs
from tests.sources.examples import EX, PREFIXES, RUN, pairs, predicted, store_of

NS = rdflib.Namespace(EX)


@pytest.fixture
def turtle(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(PREFIXES + text, "utf-8")
        return tmp_path / name

    return write


def test_sources_of_different_kinds_merge_and_keep_their_blank_nodes_apart(turtle, tmp_path):
    folder = owlnets.load(tmp_path / "store", turtle("a.ttl", ":a :p :b . _:x :q :a .")).origin
    graph = rdflib.Graph().add((NS.c, NS.p, NS.d))
    source = owlnets.open([folder, turtle("b.ttl", ":b :p :c . _:x :q :a .")], graph)
    assert pairs(source) == ["ab", "bc", "cd"]
    assert source.select(f"{PREFIXES} SELECT ?s {{ ?s :q :a }}").height == 2


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        (["absent.ttl"], {}, "absent.ttl"),
        ([], {}, "Name a source"),
        ([3], {}, "int is not a source"),
        (["."], {}, "not an Oxigraph store"),
        ([ox.Store(), "http://127.0.0.1/sparql"], {}, "cannot be merged"),
        ([ox.Store()], {"graph": "a:b"}, "Did you mean 'graphs'"),
        ([ox.Store()], {"graphs": ["a:b> FROM <a:c"]}, "not a graph's name"),
        ([ox.Store()], {"page_size": 0}, "page size"),
    ],
)
def test_what_cannot_be_a_source_is_refused_at_once(sources, options, message):
    with pytest.raises(InputError, match=message):
        owlnets.open(*sources, **options)


def test_service_is_allowed_only_on_request_and_stays_so():
    assert not owlnets.open(ox.Store()).allow_service
    assert owlnets.open(owlnets.open(ox.Store(), allow_service=True)).allow_service


def test_each_kind_of_from_clause_is_extended_by_the_runs():
    query = SelectQuery.parse("SELECT ?s from<a:b#c> # FROM <a:no>\n From Named <a:g> { ?s ?p ?o }")
    extended = dataset_text(with_runs(query.dataset, ["r:1"])).splitlines()
    assert extended == ["FROM <a:b#c>", "FROM NAMED <a:g>", "FROM <r:1>", "FROM NAMED <r:1>"]


def test_what_hangs_from_a_prediction_is_predicted_and_the_store_is_left_alone():
    store = store_of(f":a :q [ :r :b ] . {predicted(':c', ':q', '_:x')} _:x :r [ :r :d ] .")
    before = set(store)
    assert owlnets.open(store).asserted().triples().height == 2
    assert set(store) == before


def test_a_triple_that_a_run_repeats_stays_asserted():
    source = owlnets.open(store_of(f":a :p :b . <{RUN}> {{ :a :p :b ; <{PREDICTED_BY}> <{RUN}> }}"))
    assert pairs(source.asserted()) == ["ab"]


def test_later_changes_to_an_rdflib_graph_are_seen():
    graph = rdflib.Graph().add((NS.a, NS.p, NS.b))
    source = owlnets.open(graph)
    assert pairs(source) == ["ab"]
    graph.add((NS.b, NS.p, NS.c))
    assert pairs(source) == ["ab", "bc"]
    graph.set((NS.b, NS.p, NS.d))
    assert pairs(owlnets.open(source)) == ["ab", "bd"]


def test_an_invalid_iri_cannot_break_a_later_query():
    source = owlnets.open(rdflib.Graph().add((NS["a b>"], NS.p, NS.c)))
    with pytest.warns(OwlnetsWarning, match="not valid"):
        [(term,)] = source.select("SELECT ?s { ?s ?p ?o }").rows()
    assert term == f"<{EX}a%20b%3E>"
    assert source.select(f"SELECT ?o {{ VALUES ?s {{ {term} }} ?s ?p ?o }}").height == 1


def test_an_ontology_brings_its_imports_and_not_the_rest_of_its_world():
    world = owlready2.World()
    main, imported, other = (
        world.get_ontology(EX + name) for name in ("main", "imported", "other")
    )
    main.imported_ontologies.append(imported)
    for ontology, label in ((main, True), (imported, owlready2.locstr("b\r", "en")), (other, "c")):
        with ontology:
            type("Class", (owlready2.Thing,), {"label": [label]})
    source, labels = owlnets.open(main), f"SELECT ?o {{ ?s <{RDFS}label> ?o }}"
    assert set(source.select(labels)["o"]) == {f'"true"^^<{XSD}boolean>', r'"b\r"@en'}
    assert owlnets.open(world).select(labels).height == 3
    main.Class.label = ["new"]
    assert '"new"' in source.select(labels)["o"]


def test_a_chain_of_600_laterals_fits_the_stack():
    body = " ".join(f"LATERAL {{ ?n{step} :p ?n{step + 1} }}" for step in range(600))
    assert owlnets.open(store_of(":a :p :a .")).select(
        f"{PREFIXES} SELECT ?n600 {{ {body} }}"
    ).rows() == [(f"<{EX}a>",)]


def test_a_listener_cancels_a_long_query():
    def cancel(steps):
        raise TimeoutError("cancelled")

    source = owlnets.open(store_of(" ".join(f":a :p {number} ." for number in range(1000))))
    endless = "SELECT ?a ?b ?c ?d { [] ?p ?a . [] ?p ?b . [] ?p ?c . [] ?p ?d }"
    with (
        progress.listening(lambda *_: contextlib.nullcontext(cancel)),
        pytest.raises(TimeoutError, match="cancelled"),
    ):
        source.select(endless)


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_stops_a_query_that_yields_nothing(turtle, tmp_path):
    owlnets.load(
        tmp_path / "store", turtle("a.ttl", " ".join(f":a :p {number} ." for number in range(1000)))
    )
    script = """
import contextlib, signal, sys, owlnets.progress, owlnets.sources as sources
signal.signal(signal.SIGINT, signal.default_int_handler)
endless = "SELECT ?a { [] ?p ?a . [] ?p ?b . [] ?p ?c . [] ?p ?d FILTER(?a + ?b + ?c + ?d < 0) }"
with owlnets.progress.listening(lambda *_: contextlib.nullcontext(lambda _: print(flush=True))):
    try:
        sources.open(sys.argv[1]).select(endless)
    except KeyboardInterrupt:
        sys.exit(3)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path / "store"], stdout=subprocess.PIPE
    ) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 3
        finally:
            process.kill()


def test_load_builds_a_store_and_extends_it(turtle, tmp_path, cli):
    folder = tmp_path / "new" / "store"
    cli("load", folder, turtle("a.ttl", ":a :p :b ."), turtle("b.trig", ":one { :b :p :c }"))
    source = owlnets.open(folder)
    assert pairs(source) == ["ab", "bc"]
    assert "holds 3 triples" in cli("load", folder, turtle("c.ttl", ":a :p :b . :c :p :d .")).stderr
    assert pairs(source) == ["ab", "bc", "cd"]
    assert pairs(source, dataset="FROM :one") == ["bc"]


def test_a_bad_file_loads_nothing(turtle, tmp_path, cli):
    folder, files = (
        tmp_path / "store",
        [turtle("good.ttl", ":b :p :c ."), turtle("bad.ttl", ":c :p :d .\n:d :p")],
    )
    assert "bad.ttl, line 3" in cli("load", folder, *files, status=1).stderr
    assert not folder.exists()
    owlnets.load(folder, turtle("a.ttl", ":a :p :b ."))
    cli("load", folder, *files, status=1)
    assert pairs(owlnets.open(folder)) == ["ab"]


def test_an_interrupted_load_adds_nothing_and_frees_the_lock(turtle, tmp_path):
    source = owlnets.load(tmp_path / "store", turtle("a.ttl", ":a :p :b ."))
    done = []

    def interrupt_the_second_block(steps):
        done.append(steps)
        if sum(done) > 50_000:
            raise KeyboardInterrupt

    many = turtle("many.ttl", " ".join(f":x :p :y{number} ." for number in range(50_010)))
    listener = contextlib.nullcontext(interrupt_the_second_block)
    with progress.listening(lambda *_: listener), pytest.raises(KeyboardInterrupt):
        owlnets.load(source.origin, many)
    assert len(open_for_writing(source.origin)) == 1


def test_load_leaves_a_folder_of_other_files_alone(turtle, tmp_path):
    with pytest.raises(InputError, match="not an Oxigraph store"):
        owlnets.load(tmp_path, turtle("a.ttl", ":a :p :b ."))
    assert [path.name for path in tmp_path.iterdir()] == ["a.ttl"]


def test_a_locked_store_can_be_read_and_not_written(turtle, tmp_path):
    source = owlnets.load(tmp_path / "store", turtle("a.ttl", ":a :p :b ."))
    writer = open_for_writing(source.origin)
    with pytest.raises(SourceError, match=r"is locked.*Close that"):
        owlnets.load(source.origin, tmp_path / "a.ttl")
    assert pairs(source) == ["ab"]
    writer.update(PREFIXES + "INSERT DATA { :b :p :c }")
    assert pairs(source) == ["ab", "bc"]


def test_reading_a_store_changes_none_of_its_files(turtle, tmp_path):
    folder = owlnets.load(tmp_path / "store", turtle("a.ttl", ":a :p :b .")).origin
    before = {path: path.read_bytes() for path in folder.iterdir()}
    pairs(owlnets.open(folder))
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_load_repairs_a_bad_iri_as_a_file_source_does(tmp_path):
    (tmp_path / "kb.ttl").write_text(
        '[] <urn:x:p> "first" . <urn:x:a> <urn:x:see> <http://example.org/a b> .'
    )
    with pytest.warns(owlnets.OwlnetsWarning, match="read as text"):
        assert owlnets.load(tmp_path / "store", tmp_path / "kb.ttl").triples().height == 2
