import shlex
import socket
import zipfile

import owlready2
import polars as pl
import pytest

import owlnets
from owlnets.examples import DEMO_QUERY, DEMO_SOURCE
from tests.needs import FIXTURES, QUERIES, shared

KEY = ["source", "relation", "target", "edge_type"]
QUICK = ("--hold-out", 0.1, "--repeats", 1)


def assert_round_trip(query, source, folder):
    before, links = (
        owlnets.read_network(folder / "network.nets"),
        owlnets.read_links(folder / "predictions.tsv"),
    )
    after = owlnets.abstract(query, [source, folder / "predictions.owl"]).edges
    assert after.filter(~pl.col("predicted")).equals(before.edges)
    predicted = after.filter("predicted")
    assert len(links) == 20
    assert set(links.table.select(KEY).rows()) <= set(predicted.select(KEY).rows())
    assert predicted.height == sum(
        1 + before.edge_types[link["edge_type"]].two_way for link in links
    )
    world = owlready2.World()
    world.get_ontology((folder / "predictions.owl").as_uri()).load()
    assert len(list(world.sparql("SELECT ?r { ?r owl:someValuesFrom ?filler }"))) >= 20


def test_the_demo_ends_with_predictions_that_come_back_flagged(cli, tmp_path):
    result = cli("demo", "-o", tmp_path)
    assert "illustration" in result.stderr
    assert "not research data" in (tmp_path / "report.html").read_text("utf-8")
    assert_round_trip(DEMO_QUERY, DEMO_SOURCE, tmp_path)
    evaluation = pl.read_csv(tmp_path / "evaluation.tsv", separator="\t")
    assert evaluation.filter(method="auto", hold_out=0.1)["auc_attached"].item() > 0.75


def test_angiogenesis_ends_with_predictions_that_come_back_flagged(cli, tmp_path):
    query, source = shared("angiogenesis/angiogenesis.rq"), shared("angiogenesis/kb.nt.gz")
    cli("run", query, source, "-o", tmp_path, *QUICK)
    assert_round_trip(query, source, tmp_path)


def test_the_recorded_command_repeats_the_run_byte_for_byte(cli, tmp_path, monkeypatch):
    options = {
        "method": "katz",
        "top": 5,
        "hold_out": [0.2],
        "repeats": 1,
        "seed": 3,
        "weight": "support",
    }
    results = owlnets.run(DEMO_QUERY, DEMO_SOURCE, tmp_path / "first", **options)
    monkeypatch.chdir(tmp_path)
    cli(*shlex.split(results.command)[1:], "--workers", 1)
    for path in (tmp_path / "first").iterdir():
        assert path.read_bytes() == (tmp_path / "results" / path.name).read_bytes(), path.name


def test_a_network_too_small_to_predict_on_is_kept_and_stale_results_go(cli, tmp_path):
    (tmp_path / "kb.nt").write_text("<urn:a> <urn:p> <urn:b> .\n")
    (tmp_path / "q.rq").write_text("SELECT ?a ?b { ?a <urn:p> ?b }")
    (tmp_path / "predictions.owl").write_text("from an earlier run")
    assert (
        "No evaluation" in cli("run", tmp_path / "q.rq", tmp_path / "kb.nt", "-o", tmp_path).stderr
    )
    assert owlnets.read_network(tmp_path / "network.nets").edges.height == 1
    assert not (tmp_path / "predictions.owl").exists()


def test_links_of_a_type_that_cannot_be_written_are_ranked_and_get_no_owl():
    query = "SELECT ?a ?b { ?a rdfs:subClassOf|owl:equivalentClass ?b FILTER (isIRI(?b)) }"
    with pytest.warns(owlnets.OwlnetsWarning, match="No OWL for .* leaves open"):
        results = owlnets.run(query, FIXTURES / "heart.ttl", repeats=1)
    assert len(results.links) > 0
    assert results.owl is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((DEMO_QUERY, DEMO_SOURCE, "--method", "kats"), "Did you mean 'katz'"),
        ((DEMO_QUERY, "missing.ttl"), "missing.ttl"),
        ((DEMO_SOURCE, DEMO_QUERY), "query first"),
        ((QUERIES / "protein-localisation.rq", DEMO_SOURCE), "matches nothing"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, tmp_path, arguments, message):
    assert message in cli("run", *arguments, "-o", tmp_path / "out", status=1).stderr
    assert not (tmp_path / "out").exists()


def test_a_login_in_a_service_address_reaches_no_result(tmp_path):
    source = owlnets.open(FIXTURES / "heart.ttl", allow_service=True)
    with socket.create_server(("127.0.0.1", 0)) as unused:
        # The triple pattern before it has no match, so the address is never called.
        query = """PREFIX far: <http://ada:hunter2@HOST/>
        SELECT ?a ?b { ?a rdfs:subClassOf ?b FILTER (isIRI(?b))
            FILTER NOT EXISTS { ?a <urn:absent> ?x
                LATERAL { SERVICE SILENT <http://HOST/q?token=hunter2> { ?x ?p ?o } } } }"""
        query = query.replace("HOST", f"127.0.0.1:{unused.getsockname()[1]}")
        results = owlnets.run(query, source, tmp_path, method="katz", top=1, repeats=1)
    assert "token=***" in results.network.about["query"]
    for path in tmp_path.iterdir():
        content = zipfile.ZipFile(path).read("manifest.json") if path.suffix == ".nets" else None
        assert b"hunter2" not in (content or path.read_bytes()), path.name
