"""The whole job in a real browser."""

import re
import threading

import pytest
from playwright.sync_api import expect

from owlnets.web.views import VIEWS
from tests.needs import FIXTURES
from tests.web.browsing import build, go, predict, press, says

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def visit(show, serve):
    return lambda *arguments: show(serve(*arguments))


def test_ticking_the_suggested_links_writes_the_query(visit):
    page = visit()
    page.set_input_files("#source-files", FIXTURES / "drug-target-pathway.ttl")
    query, rows = page.locator("#query"), page.locator("#edge-types tbody tr")
    interactions = page.get_by_label("drug – interacts with – drug")
    expect(interactions).to_be_checked()
    expect(rows).to_have_count(3)
    interactions.uncheck()
    expect(rows).to_have_count(2)
    expect(query).not_to_have_value(re.compile("DrugInteraction"))

    query.fill("# my own")
    expect(page.locator("#suggestions input:checked")).to_have_count(0)
    page.get_by_label("protein – participates in – pathway").check()
    expect(rows).to_have_count(1)
    assert "69 edges" in build(page)
    go(page, "Query")
    press(page, "Back to my query")
    expect(query).to_have_value("# my own")


def test_from_a_query_to_write_back_and_undo(visit):
    fixture = (FIXTURES / "drug-target-pathway.ttl").read_bytes()
    page = visit()
    press(page, re.compile("^drug-target-pathway"))
    expect(page.locator("#edge-types tbody tr")).to_have_count(3)
    before = build(page)
    assert (
        page.locator("img.plot").evaluate("image => image.decode().then(() => image.naturalWidth)")
        > 0
    )
    page.fill("#search", "TRAMET")
    page.locator("#matches").get_by_role("link", name="trametinib").click()
    page.locator(".star:visible text", has_text="MAP2K1").click()
    expect(page.locator("#node h2")).to_have_text("MAP2K1")
    page.go_back()
    expect(page.locator("#node h2")).to_have_text("trametinib")

    cards = predict(page)
    press(cards.nth(0), "Accept")
    cards.nth(1).focus()
    page.keyboard.type("ra")
    expect(page.get_by_role("link", name="Write back 2 links")).to_be_visible()
    page.reload()
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Accept", "Reject", "Accept"])
    cards.nth(0).locator("summary").click()
    expect(cards.nth(0).locator("pre")).to_contain_text("owl:someValuesFrom")

    go(page, "Write back")
    with page.expect_download() as download:
        press(page, "accepted.tsv")
    assert len(download.value.path().read_text().splitlines()) == 3
    press(page, "Write back 2 links")
    press(page, "Not now")
    press(page, "Refresh")
    expect(page.locator("#runs")).to_contain_text("There is none")
    press(page, "Write back 2 links")
    press(page, "Write")
    says(page, "done", re.compile("Wrote 2 links.*The query gives back 2 of 2."))
    go(page, "Query")
    assert "predicted" in build(page)

    go(page, "Write back")
    press(page, "Undo")
    press(page, "Undo the run")
    says(page, "done", "Removed urn:owlnets:run:")
    expect(page.locator("#accepted tbody tr")).to_have_count(2)
    go(page, "Query")
    assert build(page) == before
    assert (FIXTURES / "drug-target-pathway.ttl").read_bytes() == fixture


def test_errors_are_shown_and_labels_stay_text(visit):
    page = visit()
    page.set_input_files(
        "#source-files", {"name": "broken.ttl", "mimeType": "", "buffer": b"<urn:a> <urn:b> ."}
    )
    says(page, "error", "broken.ttl, line 1")
    chain = "".join(
        f'<urn:n{n}> <urn:p> <urn:n{n + 1}> ; rdfs:label "{MARKUP} {n}" .\n' for n in range(6)
    )
    prefix = "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
    turtle = f'{prefix}\n{chain}<urn:p> rdfs:label "{MARKUP}" .'
    page.set_input_files(
        "#source-files", {"name": "my kb#1.ttl", "mimeType": "", "buffer": turtle.encode()}
    )
    expect(page).to_have_title("Query · owlnets")

    graph = page.locator("#query-graph")
    page.fill("#query", "SELECT * {\n  ?a <urn:p> </textarea> }")
    expect(graph).to_contain_text("line 2, column")
    page.fill("#query", f'SELECT * {{ ?a <urn:p> ?b ; <urn:absent> "{MARKUP}" }}')
    expect(graph).to_contain_text("Click the variables")
    expect(page.locator("#query")).to_be_focused()
    press(graph, "?a")
    expect(graph).to_contain_text("only one NETS node")
    press(graph, "?b")
    expect(page.locator("#edge-types")).to_contain_text("a → b")
    press(page, "Build the network")
    says(page, "error", MARKUP)

    page.fill("#query", "SELECT * { ?a <urn:p> ?b }")
    assert build(page).startswith("7 nodes, 6 edges")
    page.fill("#search", f"{MARKUP} 3")
    page.press("#search", "Enter")
    expect(page.locator("#node h2")).to_have_text(f"{MARKUP} 3")
    expect(page.locator("#edges")).to_contain_text(f"→ {MARKUP}")
    expect(predict(page).first.locator(".paths")).to_contain_text(MARKUP)
    page.get_by_label("Only links of").fill("<b>nobody</b>")
    press(page, "Predict")
    says(page, "error", "Unknown node '<b>nobody</b>'")


def test_cancel_then_decode_and_compare_terms_in_a_narrow_window(visit, oxigraph, faulty):
    proxy, released = faulty(oxigraph.load(FIXTURES / "heart.ttl")), threading.Event()
    page = visit(proxy.url)
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page).to_have_title("Query · owlnets")
    page.select_option("#example", "obo-hierarchy")
    expect(page.locator("#query")).to_have_value(re.compile("owl:deprecated"))
    proxy.play = lambda request: released.wait(60) and proxy.forward(request)
    press(page, "Build the network")
    press(page, "Cancel")
    says(page, "warning", "Cancelled: building the network.")
    released.set()

    press(page, "Decode with no query")
    press(page, "Decode")
    expect(page.locator("#network-summary")).to_be_visible()
    go(page, "Similarity")
    page.locator("[data-fills=ontology]").set_input_files(FIXTURES / "phenotypes.obo")
    expect(page.locator("#ontology")).to_have_value("phenotypes.obo")
    page.fill("#annotations", str(FIXTURES / "phenotypes-of-diseases.tsv"))
    press(page, "Load")
    page.fill("#term", "focal")
    press(page, re.compile("^Focal seizure"))
    expect(page.locator("#ranking tbody tr").first).to_contain_text("Amber syndrome")
    expect(page.locator(".similar")).to_contain_text("Febrile seizure")
    for step in (view.title for view in VIEWS.values()):
        go(page, step)
        assert page.evaluate("document.documentElement.scrollWidth") == 390, step
