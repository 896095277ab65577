"""Work that lasts: saved projects, uploaded reviews, promotion and the next release."""

import json
import re
import shutil
import zipfile
from unittest import mock

import polars as pl
import pytest
from playwright.sync_api import expect

import owlnets
from owlnets.errors import InputError, OwlnetsWarning
from owlnets.network.review import Review
from owlnets.sources.credentials import masked
from owlnets.web.advice import for_the_page
from owlnets.web.opened import Opened, Origin
from owlnets.web.reviews import read_review
from owlnets.web.run_contents import links_in
from owlnets.web.saving import Projects
from tests.needs import FIXTURES
from tests.prediction import ontology
from tests.web.browsing import build, downloaded, go, predict, press, says, upload
from tests.web.test_views import KB, LINKS, PAIRS, QUERY, chain, review, write


def origin_of(*names, **options):
    return Origin.of(owlnets.open(*names, **options), list(map(str, names)), KB / "no uploads")


def everything_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    contents = [path.read_bytes() for path in paths]
    for path in filter(zipfile.is_zipfile, paths):
        with zipfile.ZipFile(path) as archive:
            contents += map(archive.read, archive.namelist())
    assert contents
    return b"".join(contents)


def test_review_stop_go_on_promote_and_see_the_next_release(launch, serve, show, tmp_path):
    path = shutil.copy(KB, tmp_path)
    first = launch(path, "--project", tmp_path / "data" / "owlnets")
    page = show(first)
    build(page)
    cards = predict(page)
    page.fill("#reviewer", "Curator 1")
    press(cards.nth(0), "Accept")
    cards.nth(0).get_by_label("Reference").fill("PMID:1")
    press(cards.nth(1), "Reject")
    expect(page.locator(".tabs")).to_contain_text("Rejected 1")
    accuracy, sheet = page.inner_text("#accuracy"), downloaded(page, "review.xlsx")
    page.close()
    first.kill()

    second = serve(home=tmp_path)
    second.notices()
    page = show(second)
    expect(page.locator("#accuracy")).to_have_text(accuracy)
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Accept", "Reject"])
    expect(page.locator("#out-of-date")).to_have_count(0)
    press(page.locator(".proposal").nth(0), "Reject")
    press(page.locator(".proposal").nth(2), "Accept")
    upload(page, "#review-file", "review.xlsx", sheet)
    expect(page.locator("#question")).to_contain_text("reverses 1 decision")
    press(page, "Take the file's")
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Accept", "Reject", "Accept"])

    go(page, "Write back")
    press(page, "Check them")
    says(page, "done", "No contradiction was found in 2 links")
    axioms = downloaded(page, "promoted.ttl")
    assert b"PMID:1" in axioms and b"Curator 1" in axioms and b"predictedBy" not in axioms
    go(page, "Follow up")
    upload(page, "[data-fills=release]", "next.ttl", KB.read_bytes() + axioms)
    expect(page.locator("#release")).to_have_value("next.ttl")
    press(page, "Compare")
    expect(page.locator("#confirmed")).to_have_text("2")

    go(page, "Write back")
    page.get_by_label("Store folder").fill(str(tmp_path / "store"))
    press(page, "Load into a store")
    press(page, "Promote 2 links")
    press(page, "Promote")
    says(page, "done", "Promoted 2 links")
    press(page, "Build it again")
    expect(page.locator("#out-of-date")).to_have_count(0)
    go(page, "Predict")
    expect(page.get_by_text("now a fact in the source")).to_have_count(2)
    expect(page.locator(".earlier")).to_be_visible()
    assert not (first.home / "data").exists()


def test_an_endpoint_resumes_without_its_login_which_is_saved_nowhere(serve, oxigraph, faulty, cli):
    proxy, first = faulty(oxigraph.load(chain(12))), serve()
    addresses = {"url": f"{proxy.url}?key=hush-1", "update_url": f"{proxy.update_url}?key=hush-2"}
    first.act("open_endpoint", **addresses, user="hush-3", secret="hush-4")
    links = review(first, PAIRS)
    assert "Wrote 1 link" in write(first)["done"]
    folder = first.home / "data" / "owlnets"
    assert "Another workbench" in cli("serve", proxy.url, "--project", folder, status=1).stderr
    assert b"hush" not in everything_in(folder)
    first.stop()

    asked, second = len(proxy.requests), serve(home=first.home)
    assert "never saved" in second.page("predict")
    assert "Undo its run" in second.act("decide", link=links[0], status="rejected")["error"]
    assert len(proxy.requests) == asked
    second.act("open_endpoint", **addresses)
    assert second.values("predict", LINKS, show="written") == links[:1]


def test_the_login_of_a_service_is_saved_nowhere_and_can_be_typed_again(
    serve, oxigraph, faulty, tmp_path
):
    (tmp_path / "kb.nt").write_text(chain(12))
    proxy = faulty(oxigraph)
    prefix = f"PREFIX s: <{proxy.url.replace('//', '//ann:hush-1@')}>"
    query = f"{prefix}\n{PAIRS.removesuffix('}')} SERVICE <{proxy.url}?key=hush-2> {{ }} }}"
    first = serve(tmp_path / "kb.nt", allow_service=True)
    first.notices()
    first.act("type_query", query=f"{query}\n# mine")
    first.upload("secret.rq", query.encode())
    first.act("open_query", uploaded="secret.rq")
    first.act("open_query", uploaded="secret.rq", confirmed="yes")
    assert first.download("query.rq").decode() == query
    assert first.act("build", query=query) == {}
    assert first.act("run_prediction", method="l3", top=1) == {}
    assert "out of date" not in first.page("query")
    assert b"hush" not in everything_in(first.home)
    first.stop()

    second = serve(home=first.home)
    second.notices()
    asked = len(proxy.requests)
    assert "in place of ***" in second.act("rebuild")["error"]
    assert len(proxy.requests) == asked
    second.act("type_query", query=query)
    assert "out of date" not in second.page("query")
    assert second.act("rebuild") == {}


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("SERVICE <http://ann:pw@host:81/q> {", "SERVICE <http://***@host:81/q> {"),
        ("service silent<https://a:p/w@d@host/q>", "service silent<https://***@host/q>"),
        ("SERVICE <http://h/q?k=1&t0ken=>", "SERVICE <http://h/q?k=***&***>"),
        ("SERVICE <http://ann:half-typ", "SERVICE <http://***"),
        ("# SERVICE <http://t0ken@h/q>", "# SERVICE <http://***@h/q>"),
        ("<http://h/q?id=1&api_key=2> SERVICE ?s", "<http://h/q?id=1&api_key=***> SERVICE ?s"),
        ("SERVICE <http://h:81/q?default-graph-uri=urn:g>", None),
        ("SERVICE <http://[::1]:81/q> { <http://h:81/@ann> ?p <http://h/p?id=1> }", None),
        ("?service <http://h/service> <http://h/item?key=1>", None),
    ],
)
def test_only_logins_are_masked(typed, saved):
    assert masked(typed) == masked(masked(typed)) == (saved or typed)


def test_a_change_in_an_imported_file_shows_also_on_the_next_day(serve, tmp_path):
    imports = "<http://www.w3.org/2002/07/owl#imports>"
    (tmp_path / "main.nt").write_text(f"<urn:main> {imports} <http://example.org/middle.nt> .")
    (tmp_path / "middle.nt").write_text(f"<urn:middle> {imports} <http://example.org/last.nt> .")
    (tmp_path / "last.nt").write_text("<urn:a> <urn:p> <urn:b> .\n")
    first = serve(tmp_path / "main.nt", imports=True)
    first.notices()
    assert first.act("build", query=PAIRS) == {}
    first.stop()

    second = serve(home=first.home)
    second.notices()
    assert "out of date" not in second.page("explore")
    (tmp_path / "last.nt").write_text("<urn:a> <urn:p> <urn:b> .\n<urn:b> <urn:p> <urn:c> .\n")
    assert "the imported last.nt has changed" in second.page("explore")
    assert second.act("rebuild") == {}
    assert "2 edges" in second.page("explore") and "out of date" not in second.page("explore")


def test_the_similarity_form_and_its_terms_come_back_with_the_project(serve):
    first = serve(FIXTURES / "heart.ttl")
    first.notices()
    first.upload("mine.obo", (FIXTURES / "phenotypes.obo").read_bytes())
    first.act("load_ontology", ontology="mine.obo", relations="is_a")
    first.act("compare", adding=1, search="Seizure, Cloudy lens", measure="wang", top=2)
    similar = first.download("similar-terms.tsv")
    first.stop()

    second = serve(home=first.home)
    second.notices()
    form = dict(re.findall(r'<input name="(\w+)"[^>]* value="([^"]*)"', second.page("similarity")))
    assert form == {"ontology": "mine.obo", "annotations": "", "relations": "is_a"}
    assert second.act("load_ontology", **form) == {}
    assert second.download("similar-terms.tsv") == similar


def test_predictions_that_were_loaded_from_a_file_are_a_whole_run(workbench, tmp_path):
    (tmp_path / "kb.nt").write_text(chain(12))
    workbench.act("open_files", paths=tmp_path / "kb.nt")
    review(workbench, PAIRS)
    (tmp_path / "accepted.ttl").write_bytes(workbench.download("accepted.ttl"))
    workbench.act("load_store", folder=tmp_path / "store")
    owlnets.load(tmp_path / "store", tmp_path / "accepted.ttl")
    assert len(workbench.values("predict", LINKS, show="written")) == 1
    assert "cut off" not in workbench.page("write")


def test_the_links_of_a_promotion_in_an_endpoint_are_found(oxigraph):
    heart = FIXTURES / "heart.ttl"
    target, network = owlnets.open(oxigraph.load(heart).url), owlnets.decode(heart)
    links = owlnets.predict(network, "katz", top=2)
    run = owlnets.promote(network, links, target, accept_all=True, verify=False)
    kinds = [kind for kind in network.edge_types.values() if kind.template]
    found = [link for kind in kinds for link in links_in(target, run, kind)]
    assert sorted(map(Review().key, found)) == sorted(map(Review().key, links))


def test_new_terms_get_parents(workbench, show, tmp_path):
    # The fit takes less time with one kind of organ.
    with mock.patch.dict(ontology.ORGANS, {"bone": ontology.ORGANS["bone"]}, clear=True):
        ontology.network(tmp_path, without=["femur wall"])
    workbench.act("open_files", paths=tmp_path / "toy.obo")
    workbench.act("decode_source")
    assert "error" not in workbench.act("place_terms", terms="femur wall | A wall.", top=3)
    page = show(workbench)
    go(page, "New terms")
    expect(page.locator("#placements").get_by_role("link", name="bone wall")).to_be_visible()


def test_one_source_is_one_project_however_it_is_spelled(tmp_path, monkeypatch):
    one, other = (shutil.copy(KB, tmp_path / name) for name in ("one.ttl", "other.ttl"))
    (tmp_path / "link").symlink_to(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert origin_of(one, other).key == origin_of("./other.ttl", "link/one.ttl").key
    assert origin_of(one).key != origin_of(other).key
    urls = ("http://localhost:80/kb/", "http://me:pw@127.0.0.1/kb?key=1", "http://localhost/other")
    keys = [origin_of(url).key for url in urls]
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize(
    ("content", "said"),
    [('{"version": 1, "pro', "is damaged"), (json.dumps({"version": 2}), "later release")],
)
def test_a_project_that_cannot_be_read_is_named_and_left_alone(tmp_path, content, said):
    projects, opened = Projects(tmp_path), Opened(origin_of(KB))
    projects.save(projects.load(opened))
    path = projects.folder_of(opened.origin) / "review.json"
    path.write_text(content)
    with pytest.raises(InputError, match=f"review.json.*{said}"):
        projects.load(opened)
    assert path.read_text() == content


def test_a_folder_of_projects_can_be_moved_and_decisions_outlast_a_lost_manifest(tmp_path):
    projects = Projects(tmp_path / "here")
    path = shutil.copy(KB, projects.folder)
    project = projects.load(Opened(origin_of(path)))
    project.decisions = project.review.proposing(owlnets.predict([("a", "b"), ("b", "c")], "katz"))
    projects.save(project)
    projects.release()

    moved = Projects((tmp_path / "here").rename(tmp_path / "there"))
    [origin] = moved.origins().values()
    assert origin.places == [str(tmp_path / "there" / KB.name)]
    (moved.folder_of(origin) / "project.json").unlink()
    assert moved.load(Opened(origin)).decisions == project.decisions


def test_an_uploaded_review_may_use_labels_and_a_disputed_link_is_rejected(tmp_path):
    network = owlnets.abstract(QUERY, KB)
    rows = ["Source;Target;Decision", "imatinib;BRAF;Yes", "imatinib;EGFR;y", "imatinib;EGFR;no"]
    (tmp_path / "review.csv").write_text("\n".join(rows))
    with pytest.warns(OwlnetsWarning, match="another row rejects"):
        table = read_review(str(tmp_path / "review.csv"), network).table
    assert table["decision"].to_list() == ["accepted", "rejected", "rejected"]
    assert table.select(pl.col("edge_type").is_in(list(network.edge_types)).all()).item()
    assert table["target_label"].to_list() == ["BRAF", "EGFR", "EGFR"]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("It is slow (--check waits for it).", "It is slow."),
        ("It is cut. Give --header or --no-header. Save it again.", "It is cut. Save it again."),
        (
            "It refused. Give that as --update-url.",
            "It refused. Give that as the update address under Source.",
        ),
        ("Unknown node 'a--b' (line 3).", "Unknown node 'a--b' (line 3)."),
    ],
)
def test_advice_for_a_terminal_is_left_out(message, shown):
    assert for_the_page(message) == shown
