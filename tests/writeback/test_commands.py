import subprocess
import sys

import pyoxigraph as ox
import pytest

from tests.needs import FIXTURES, program
from tests.writeback.examples import KB, graph_of, network, one_of_each


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    network().write("a.nets")
    one_of_each().write("links.tsv")
    ox.Store(tmp_path / "store").load(KB, ox.RdfFormat.TURTLE)
    return tmp_path


def size():
    return len(ox.Store.read_only("store"))


def test_write_back_prints_only_the_run_which_runs_lists_and_undo_removes(cli):
    before = size()
    run = cli("write-back", "a.nets", "links.tsv", "store").stdout.strip()
    assert cli("runs", "store").stdout.splitlines()[1].split("\t")[:4] == [
        run,
        "complete",
        "6",
        "katz",
    ]
    assert "there already" in cli("write-back", "a.nets", "links.tsv", "store").stderr
    cli("undo", "store", run)
    assert size() == before
    assert "may be undone already" in cli("undo", "store", run, status=1).stderr


def test_a_dry_run_prints_turtle_and_needs_no_lock(cli, folder):
    holder = ox.Store(folder / "store")
    before = len(holder)
    result = cli("write-back", "a.nets", "links.tsv", "store", "--dry-run")
    assert graph_of(result.stdout).query("ASK { ex:ibuprofen ex:treats ex:pain }").askAnswer
    assert "Nothing was written. 6 links would go in the graph urn:owlnets:run:" in result.stderr
    assert len(holder) == before


def test_the_report_has_each_links_verdict(cli, folder):
    program("java")
    result = cli("write-back", "a.nets", "links.tsv", "store", "--check", "--report", "report.csv")
    assert "HermiT: 3 consistent, 3 new." in result.stderr
    assert (folder / "report.csv").read_text().count(",new,") == 3


def test_an_endpoint_takes_updates_at_the_url_that_is_named(cli, oxigraph, faulty):
    proxy = faulty(oxigraph)
    run = cli(
        "write-back", "a.nets", "links.tsv", oxigraph.url, "--update-url", proxy.update_url
    ).stdout.strip()
    cli("undo", oxigraph.url, run, "--update-url", proxy.update_url)
    assert {request.update.split()[0] for request in proxy.requests} == {"INSERT", "DELETE", "DROP"}


def test_to_owl_writes_a_file_or_prints_the_same_turtle(cli, folder):
    cli("to-owl", "a.nets", "links.tsv", "-o", "links.ttl")
    assert cli("to-owl", "a.nets", "links.tsv").stdout == (folder / "links.ttl").read_text("utf-8")


def test_to_owl_names_an_unwritable_type_and_takes_a_choice(cli, folder):
    assert "'either' cannot be written" in cli("to-owl", "a.nets", "-o", "a.ttl", status=1).stderr
    assert not (folder / "a.ttl").exists()
    assert "for 2 edges" in cli("to-owl", "a.nets", "--edge-type", "targets", "-o", "a.ttl").stderr


def test_an_edge_table_has_no_templates_and_the_message_says_where_they_are(cli):
    network().write("edges.tsv")
    assert ".nets" in cli("to-owl", "edges.tsv", "-o", "a.ttl", status=1).stderr
    assert ".nets" in cli("to-owl", "edges.tsv", "links.tsv", "-o", "a.ttl", status=1).stderr


def test_similarities_take_the_ontology_or_nothing_as_their_network(cli, folder):
    for name, first, second in (
        ("labels", "ABL1", "ex:ADRA1A"),
        ("curies", "HP:0001250", "HP:0002069"),
    ):
        (folder / f"{name}.csv").write_text(
            f"source,target,score,method\n{first},{second},0.5,similarity:lin\n"
        )
    by_label = cli("to-owl", FIXTURES / "drug-target-pathway.ttl", "labels.csv").stdout
    assert "ex:ABL1 owlnets:similarTo ex:ADRA1A" in by_label
    assert "obo:HP_0001250 owlnets:similarTo obo:HP_0002069" in cli("to-owl", "curies.csv").stdout
    assert cli("write-back", "curies.csv", "store").stdout.startswith("urn:owlnets:run:")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (("write-back", "a.nets", "links.tsv"), 2, "TARGET, in this order"),
        (("write-back", "links.tsv", "a.nets", "store"), 1, "network first"),
        (("to-owl", "links.tsv", "a.nets"), 1, "network first"),
        (("undo", "urn:owlnets:run:0a", "store"), 1, "target first"),
        (("load", "links.tsv", "store"), 1, "folder first"),
        (("abstract", "kb.ttl", "query.rq"), 1, "query first"),
    ],
)
def test_arguments_in_the_wrong_order_are_told_as_such(cli, arguments, status, message):
    assert message in cli(*arguments, status=status).stderr


def test_undo_imports_no_table_library(cli):
    run = cli("write-back", "a.nets", "links.tsv", "store").stdout.strip()
    script = (
        f"import sys, owlnets; owlnets.undo('store', '{run}'); "
        f"print({{'polars', 'numpy'}} & set(sys.modules))"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True
        ).stdout.strip()
        == "set()"
    )
