import io
import shlex
import shutil
import zipfile
from unittest import mock

import polars as pl
import pyoxigraph
import pytest

import owlnets
from owlnets.web.views import ACTIONS, VIEWS
from tests.needs import FIXTURES, QUERIES

KB = FIXTURES / "drug-target-pathway.ttl"
QUERY = (QUERIES / "drug-target-pathway.rq").read_text("utf-8")
# With a `chain`, it takes few requests to an endpoint.
PAIRS = "SELECT ?a ?b { ?a <urn:p> ?b }"
LINKS, SEEN, RUNS = r'id="link-(\w+)"', r'name="seen" value="(\w+)"', r'name="run" value="([^"]+)"'
COMMANDS, FILES = r'data-copies="([^"]+)"', r'class="file" data-download="([^"]+)">'


def chain(length, predicate="p"):
    return "".join(f"<urn:n{n}> <urn:{predicate}> <urn:n{n + 1}> .\n" for n in range(length))


def review(workbench, query=QUERY):
    """Builds a network, accepts the first of five predictions and rejects the second."""
    assert workbench.act("build", query=query) == {}
    assert workbench.act("run_prediction", method="l3", top=5) == {}
    links = workbench.values("predict", LINKS)
    assert workbench.act("decide", link=links[0], status="accepted") == {}
    assert workbench.act("decide", link=links[1], status="rejected") == {}
    return links


def write(workbench):
    return workbench.act("write_accepted", seen=workbench.values("write", SEEN)[0])


@pytest.mark.parametrize("action", sorted(ACTIONS))
def test_an_action_out_of_turn_is_no_fault(idle, action):
    assert "fault" not in idle.act(action).get("error", "")


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_shows_before_there_is_a_source(idle, view):
    assert "<h1>" in idle.page(view)


def test_the_commands_that_it_shows_make_the_files_that_it_gives(serve, cli, tmp_path, monkeypatch):
    workbench = serve()
    workbench.act("open_example", example="drug-target-pathway")
    review(workbench)
    assert workbench.act("run_prediction", method="katz", top=7) == {}
    assert workbench.act("follow_up") == {}
    assert (
        workbench.act(
            "run_evaluation", method=["katz", "l3"], hold_out=[0.1, 0.5], repeats=2, seed=3
        )
        == {}
    )
    assert workbench.act("measure") == workbench.act("load_ontology", example=1) == {}
    assert (
        workbench.act(
            "compare", adding=1, search="DEMO:0012 DEMO:0015; Cloudy lens", measure="lin", top=3
        )
        == {}
    )
    assert "Wrote 1 link" in write(workbench)["done"]

    given = {
        name: workbench.download(name) for view in VIEWS for name in workbench.values(view, FILES)
    }
    assert all(given.values()) and {"review.xlsx", "accepted.ttl"} <= set(given)
    monkeypatch.chdir(tmp_path)
    for name in ("query.rq", "accepted.tsv", "excluded.tsv", "decided.tsv"):
        (tmp_path / name).write_bytes(given[name])
    for line in dict.fromkeys(line for view in VIEWS for line in workbench.values(view, COMMANDS)):
        cli(*shlex.split(line)[1:])
    tables = ("edges", "statistics", "evaluation", "predictions", "similar-terms", "ranking")
    for name in (*tables, "follow-up"):
        made, downloaded = (
            pl.read_csv(file, separator="\t") for file in (f"{name}.tsv", given[f"{name}.tsv"])
        )
        assert made.rows() == downloaded.rows(), name
    zipfile.ZipFile(io.BytesIO(given["network.kgx.zip"])).extractall()
    assert owlnets.read_network("network.kgx_edges.tsv").edges.equals(
        owlnets.read_network("network.nets").edges
    )
    assert b"The OWL representation beside" in given["report.html"]


def test_a_decoded_network_has_a_report_and_a_hierarchy_of_the_chosen_relations(serve):
    workbench = serve(FIXTURES / "plant-anatomy.obo")
    workbench.notices()
    assert workbench.act("decode_source") == {}
    assert "error" not in workbench.act("run_prediction", method="katz", top=2)
    assert b"owlnets decode" in workbench.download("report.html")
    assert "Unknown relation" in workbench.act("load_ontology", relations="is_a, nothing")["error"]
    assert workbench.act("load_ontology", relations="is_a, part_of") == {}
    assert workbench.act("compare", adding=1, search="flower") == {}
    assert "--relation is_a --relation part_of" in workbench.values("similarity", COMMANDS)[0]


def test_a_later_question_needs_no_fit_and_no_test_and_its_report_says_what_it_was(workbench):
    workbench.act("open_files", paths=KB)
    review(workbench)
    refused = mock.Mock(side_effect=AssertionError)
    with mock.patch.multiple("owlnets.prediction.Model", __init__=refused, accuracy=refused):
        assert workbench.act("predict_node", **{"from": "imatinib"}) == {}
    assert "In a test with" in workbench.page("predict")
    report = workbench.download("report.html").decode()
    assert "Only links of imatinib" in report and "leaves out 2 links" in report


def test_cards_and_nodes_say_what_their_terms_are(workbench, tmp_path):
    names = ", ".join(f'"name {n}"' for n in range(10))
    (tmp_path / "kb.ttl").write_text(
        f"""@prefix obo: <http://purl.obolibrary.org/obo/> . @prefix : <urn:kb:> .
        :a obo:RO_0000057 :b . :b obo:RO_0000057 <urn:c> . obo:PR_1 obo:IAO_0000219 <urn:c> .
        :a obo:IAO_0000115 "The first." ;
           <http://www.geneontology.org/formats/oboInOwl#hasExactSynonym> {names} ."""
    )
    workbench.act("open_files", paths=tmp_path / "kb.ttl")
    relation = "<http://purl.obolibrary.org/obo/RO_0000057>"
    workbench.act("build", query=f"CONSTRUCT WHERE {{ ?x {relation} ?y }}")
    assert "<td>has participant <span" in workbench.page("query")
    assert "2 more names" in workbench.page("explore", node="urn:kb:a")
    workbench.upload("review.csv", b"source,target\nurn:kb:a,urn:c\n")
    workbench.act("upload_review", uploaded="review.csv")
    page = workbench.page("predict")
    assert "<dd>The first.</dd>" in page and "and PR:1" in page
    assert ">has participant (RO_0000057)</option>" in page


def test_a_download_that_fails_leaves_only_its_own_notice(workbench):
    workbench.act("open_files", paths="absent.ttl")
    assert workbench.request("GET", "/files/review.tsv").status_code == 204
    assert workbench.notices() == {"error": "There is no review.tsv to download."}


def test_files_stay_as_they_are_and_a_store_of_them_takes_the_links(serve, tmp_path):
    path = shutil.copy(KB, tmp_path)
    workbench = serve(path)
    workbench.notices()
    links = review(workbench)
    assert "left as it is" in write(workbench)["error"]
    assert b"predictedBy" in workbench.download("accepted.ttl")
    assert "whole path" in workbench.act("load_store", folder="store")["error"]

    assert "source from now on" in workbench.act("load_store", folder=tmp_path / "store")["done"]
    stale = workbench.values("write", SEEN)[0]
    workbench.act("decide", link=links[2], status="accepted")
    assert "nothing was written" in workbench.act("write_accepted", seen=stale)["error"]
    assert "Wrote 2 links" in write(workbench)["done"]
    graphs = pyoxigraph.Store.read_only(str(tmp_path / "store")).named_graphs()
    assert [graph.value for graph in graphs] == workbench.values("write", RUNS)
    assert (tmp_path / KB.name).read_bytes() == KB.read_bytes()

    assert workbench.act("build", query=QUERY) == {}
    assert workbench.values("predict", LINKS, show="written") == [links[0], links[2]]

    # Write-back turns this two-way link round.
    workbench.act(
        "run_prediction",
        method="katz",
        top=1,
        edge_type="drug-otherDrug",
        **{"from": "vemurafenib"},
    )
    workbench.act("decide", link=workbench.values("predict", LINKS)[0], status="accepted")
    assert "Wrote 1 link" in write(workbench)["done"]
    assert workbench.values("predict", LINKS, show="accepted") == []


def test_a_query_file_is_read_as_windows_saves_it_and_typed_text_is_never_a_path(idle):
    path = QUERIES / "obo-hierarchy.rq"
    idle.upload("Query.RQ", b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert idle.act("open_query", uploaded="Query.RQ", confirmed="yes") == {}
    assert idle.download("query.rq") == path.read_bytes()
    idle.act("type_query", query=path)
    assert "line 1, column" in idle.page("query")


def test_a_ranking_shows_its_p_values_and_goes_on_without_an_unknown_term(serve):
    workbench = serve()
    assert "error" not in workbench.act("load_ontology", example=1)
    notices = workbench.act("compare", adding=1, search="DEMO:0012 DEMO:0043 DEMO:7777")
    assert notices == {}
    assert "“DEMO:7777” names no one term" in workbench.page("similarity")
    best = pl.read_csv(workbench.download("ranking.tsv"), separator="\t").row(0, named=True)
    shown = workbench.values("similarity", r'<td class="number">([^<]+)')[1:3]
    assert shown == [f"{best['p_value']:.2g}", f"{best['p_adjusted']:.2g}"]
