"""The page tells the truth and loses nothing, in a real browser."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import owlnets
from tests.needs import FIXTURES
from tests.plugins.targets import server_quads
from tests.web.browsing import build, downloaded, go, press, says, upload
from tests.web.test_views import KB, LINKS, PAIRS, QUERY, chain


@pytest.fixture
def start(workbench, show):
    """The page, with a network of this source and perhaps a round of predictions."""

    def started(source, query=QUERY, **prediction):
        if str(source).startswith("http"):
            workbench.act("open_endpoint", url=source, update_url=source.replace("query", "update"))
        else:
            assert "error" not in workbench.act("open_files", paths=source)
        assert "error" not in workbench.act(
            *(["build"] if query else ["decode_source"]), query=query
        )
        if prediction:
            assert "error" not in workbench.act("run_prediction", method="l3", **prediction)
        return show(workbench)

    return started


@pytest.fixture
def kb(tmp_path):
    return Path(shutil.copy(KB, tmp_path))


@pytest.fixture
def links(tmp_path):
    (tmp_path / "links.nt").write_text(chain(12))
    return tmp_path / "links.nt"


@pytest.fixture
def store(tmp_path):
    owlnets.load(tmp_path / "store", KB)
    return tmp_path / "store"


def accept(page, *places):
    for place in places:
        button = page.locator(".proposal").nth(place).get_by_role("button", name="Accept")
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")


def write_back(page, count):
    go(page, "Write back")
    press(page, re.compile(f"Write back {count} link"))
    press(page, "Write")


def test_a_network_knows_its_query_and_its_file_and_so_do_its_plots(start, tmp_path):
    path = tmp_path / "kb.nt"
    path.write_text(chain(4) + chain(9, "q"))
    page, plots = start(path, PAIRS), []

    def note_plots():
        press(page, "Compute")
        expect(page.locator("img.plot")).to_have_count(2)
        plots.extend(page.locator("img.plot").evaluate_all("all => all.map((each) => each.src)"))

    note_plots()
    go(page, "Query")
    page.fill("#query", PAIRS.replace("urn:p", "urn:q"))
    expect(page.locator("#out-of-date")).to_contain_text("the query has changed")
    go(page, "Explore")
    expect(page.locator(".command").first).to_contain_text("abstract built.rq")
    assert downloaded(page, "built.rq").decode() == PAIRS
    press(page, "Build it again")
    expect(page.locator("#network-summary")).to_contain_text("9 edges")
    expect(page.locator("#out-of-date")).to_have_count(0)
    note_plots()
    assert len(set(plots)) == 4

    path.write_text(chain(12, "q"))
    go(page, "Query")
    expect(page.locator("#out-of-date")).to_contain_text("kb.nt has changed on disk")
    assert "12 edges" in build(page)


def test_a_run_that_is_undone_elsewhere_frees_its_links(start, links, cli, tmp_path):
    store = owlnets.load(tmp_path / "store", links).origin
    page = start(store, PAIRS, top=8)
    accept(page, 0, 1, 2, 3, 4)
    write_back(page, 5)
    says(page, "done", "Wrote 5 links")
    press(page, "Build it again")
    expect(page.locator("#out-of-date")).to_have_count(0)
    go(page, "Predict")
    expect(page.locator(".decision.written")).to_have_count(5)
    accept(page, 5)
    assert len(downloaded(page, "accepted.tsv").splitlines()) == 1 + 6

    cli("undo", store, *owlnets.runs(store))
    page.reload()
    expect(page.locator("#out-of-date")).to_contain_text("a run was written or undone")
    press(page.locator(".proposal").first, "Reject")
    expect(page.get_by_role("link", name="Write back 5 links")).to_be_visible()


def test_a_run_from_the_command_line_marks_its_links_and_decides_none(
    start, store, workbench, cli, tmp_path
):
    page = start(store, top=20)
    accept(page, 0, 1)
    press(page.locator(".proposal").nth(2), "Reject")
    expect(page.locator(".tabs")).to_contain_text("Rejected 1")
    network, listed = tmp_path / "network.nets", tmp_path / "links.tsv"
    network.write_bytes(workbench.download("network.nets"))
    header, _, *rows = workbench.download("predictions.tsv").splitlines()
    listed.write_bytes(b"\n".join([header, *rows]))
    run = owlnets.write_back(network, listed, store, check=False)
    page.reload()
    expect(page.locator(".tabs")).to_contain_text(
        re.compile(r"Open 17\s+Accepted 1\s+Rejected 1\s+Written 1")
    )
    expect(page.get_by_role("link", name="written by another run")).to_have_count(18)
    assert len(workbench.download("accepted.tsv").splitlines()) == 1 + 2

    cli("undo", store, run)
    page.reload()
    expect(page.get_by_role("link", name="Write back 2 links")).to_be_visible()
    expect(page.get_by_role("link", name="written by another run")).to_have_count(0)


def test_a_run_that_is_cut_off_is_listed_until_it_is_finished_or_undone(start, oxigraph, faulty):
    proxy, before = faulty(oxigraph.load(chain(12))), server_quads(oxigraph)
    page = start(proxy.url, PAIRS, top=8)

    def die_after(updates):
        left = [updates]

        def play(request):
            if not left[0]:
                return None
            left[0] -= bool(request.update)
            return proxy.forward(request)

        proxy.play = play

    def revive():
        expect(page.locator("#notices .error")).to_be_visible()
        expect(page.locator(".run")).to_contain_text("may be there")
        proxy.play = proxy.forward
        page.reload()
        expect(page.locator(".run")).to_contain_text("cut off")

    accept(page, 0, 1, 2, 3, 4)
    die_after(4)
    write_back(page, 5)
    revive()
    go(page, "Predict")
    expect(page.get_by_role("link", name="in an unfinished run")).to_have_count(5)
    expect(page.get_by_role("button", name="Reject")).to_have_count(3)
    go(page, "Write back")
    press(page, "Finish")
    says(page, "done", "Wrote 5 links")

    die_after(1)
    press(page, "Undo")
    press(page, "Undo the run")
    revive()
    press(page, "Undo")
    press(page, "Undo the run")
    expect(page.locator("#runs")).to_contain_text("There is none")
    assert server_quads(oxigraph) == before


def test_one_gesture_is_one_decision_and_decided_links_take_no_place(start, links):
    page = start(links, PAIRS, top=5)
    page.get_by_role("link", name="Open 5").click()
    expect(page.locator(".tabs [aria-current]")).to_have_text("Open 5")
    page.locator(".accept").first.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator(".proposal")).to_have_count(4)
    page.locator(".proposal").first.focus()
    page.keyboard.type("JR")
    expect(page.locator(".tabs")).to_contain_text(re.compile(r"Open 3\s+Accepted 1\s+Rejected 1"))
    press(page, "Predict")
    expect(page.locator(".tabs")).to_contain_text(re.compile(r"Latest 5\s+All 7\s+Open 5"))


def test_a_note_is_saved_while_it_is_typed(start, links, workbench):
    page = start(links, PAIRS, top=1)
    note = page.get_by_label("Note")
    with page.expect_response(re.compile("actions/annotate")):
        note.fill("in mice")
    assert b"in mice" in workbench.download("review.tsv")
    note.press("Home")
    page.locator(".accept").dispatch_event("click")
    expect(page.locator(".decision.accepted")).to_be_visible()
    page.keyboard.type("Only ")
    expect(note).to_have_value("Only in mice")


def test_each_node_gets_its_own_links(start, kb):
    page = start(kb, top=3)
    for name in ("trametinib", "imatinib"):
        go(page, "Explore")
        page.fill("#search", name)
        page.press("#search", "Enter")
        expect(page.locator("#node h2")).to_have_text(name)
        press(page, "Predict its links")
        expect(page.locator("#asked")).to_contain_text(name)
        expect(page.locator(".proposal h2")).to_contain_text([name] * 3)
    page.fill("#from", "vemur")
    expect(page.locator("#nodes option")).to_have_text(["vemurafenib"])


def test_a_link_that_fits_no_edge_type_holds_up_no_other(start, store):
    page = start(store, top=3)
    accept(page, 0)
    review = b"source,target,decision\nimatinib,trametinib,\nBRAF,EGFR,accepted\n"
    upload(page, "#review-file", "misfit.csv", review)
    says(page, "done", "Read 2 links, 1 decided")
    page.get_by_role("link", name="Accepted 2").click()
    expect(page.locator(".obstacle")).to_contain_text("fits no edge type")
    write_back(page, 1)
    says(page, "done", "Wrote 1 link")


def test_nothing_is_lost_without_a_question(start, links, workbench):
    page = start(links, PAIRS, top=3)
    question = page.locator("#question")
    go(page, "Query")
    page.fill("#query", "# mine\n\n\n")
    expect(page.locator("#line-numbers")).to_have_text("1 2 3 4")
    page.select_option("#example", "obo-hierarchy")
    press(question, "Leave it")
    page.reload()
    expect(page.locator("#query")).to_have_value("# mine\n\n\n")
    page.select_option("#example", "obo-hierarchy")
    press(question, "Replace my query")
    expect(page.locator("#query")).to_have_value(re.compile("owl:deprecated"))

    go(page, "Source")
    expect(page.locator("[name=paths]")).to_have_value(str(links))
    upload(page, "#source-files", "empty.ttl", b"")
    says(page, "error", "empty.ttl is empty")
    press(page, "Open")
    expect(page).to_have_title("Query · owlnets")
    assert len(workbench.values("predict", LINKS)) == 3

    go(page, "Source")
    upload(page, "#source-files", "twice.nt", chain(2).encode())
    expect(page).to_have_title("Query · owlnets")
    go(page, "Source")
    upload(page, "#source-files", "twice.nt", chain(3).encode())
    press(question, "Leave it")
    assert next(workbench.home.rglob("twice.nt")).read_text() == chain(2)


def test_a_variable_that_is_clicked_twice_pins_nothing(start, tmp_path):
    (tmp_path / "kb.nt").write_text(chain(5))
    body = "{ ?a <urn:p> ?b . ?b <urn:p> ?c . ?c <urn:p> ?d }"
    page = start(tmp_path / "kb.nt", f"SELECT ?a ?b {body}")
    go(page, "Query")
    for state in ("true", "false"):
        page.click("#variable-c")
        expect(page.locator("#variable-c")).to_have_attribute("aria-pressed", state)
    expect(page.locator("#out-of-date")).to_have_count(0)
    page.fill("#query", f"SELECT ?a ?b ?d {body}")
    expect(page.locator("#variable-d")).to_have_attribute("aria-pressed", "true")


def test_terms_that_are_typed_briskly_are_all_added_and_none_is_guessed(workbench, show):
    workbench.act("load_ontology", example=1)
    page = show(workbench)
    go(page, "Similarity")
    page.focus("#term")
    names = ["Focal seizure", "Cloudy lens", "Febrile seizure", "Seizure"]
    page.keyboard.type("\n".join([*names[:2], "ei", *names[2:], ""]), delay=25)
    expect(page.locator(".terms li")).to_contain_text(names)
    expect(page.locator(".similar")).to_have_count(4)
    expect(page.locator("#unknown")).to_contain_text("“ei” names no one term")
    expect(page.locator("#ontology")).to_have_value(str(FIXTURES / "phenotypes.obo"))


def test_a_hub_leads_with_its_parents_and_can_be_filtered_and_searched(start, tmp_path):
    terms = ["id: X:0\nname: root", "id: X:1\nname: hub\nis_a: X:0\nxref: MSH:D42\nalt_id: X:999"]
    terms += [f"id: X:{n}\nname: leaf {n}\nis_a: X:1" for n in range(10, 80)]
    (tmp_path / "hub.obo").write_text("".join(f"[Term]\n{term}\n\n" for term in terms))
    page = start(tmp_path / "hub.obo", query="")
    page.fill("#search", "leaf")
    expect(page.locator("#matches")).to_contain_text("70 matches")
    page.locator("#matches").get_by_role("link", name="Next").click()
    expect(page.locator("#matches")).to_contain_text("2 of 3")
    for name in ("MSH:D42", "X:999"):
        page.fill("#search", name)
        expect(page.locator(f'[data-answers="{name}"] + ul li')).to_contain_text(["hub"])
    page.press("#search", "Enter")
    rows = page.locator("#edges tbody tr")
    expect(rows.first).to_contain_text("root")
    headings = page.locator(".star:visible .relation").all_text_contents()
    arrows = {(text[0], text.rpartition(" ")[2]) for text in headings}
    assert arrows == {("→", "1"), ("←", "70")}
    page.fill("#among", "leaf 77")
    press(page, "Filter")
    expect(rows).to_have_count(1)
