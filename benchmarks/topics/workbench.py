"""How quickly the workbench answers on the angiogenesis network, timed inside Chromium.

A search lasts from the keystroke, and a neighbourhood from the click on its link, until the answer
is laid out in the page. The nodes are the five greatest hubs and a seeded sample, and the searches
are their labels' beginnings. Each figure is the 95th percentile: once at rest, and once while an
evaluation of every method keeps all cores busy. A question lasts from the click on a node's
"Predict its links" until its 20 cards are laid out, after `auto` has been fitted and tested once.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Page, sync_playwright

import owlnets
from benchmarks.harness import Figure, Unavailable, shared
from owlnets.network.exploring import Explorer

TARGET_MS, QUESTION_TARGET_MS = 300, 200
_FIT_TIMEOUT_MS = 600_000
_TIMED = """(given) => new Promise((resolve) => {
    const start = performance.now(), watched = document.querySelector("%s");
    new MutationObserver((_, observer) => {
        observer.disconnect();
        document.body.getBoundingClientRect();
        resolve(performance.now() - start);
    }).observe(watched, {childList: true});
    %s
})"""
_TYPE = (
    "const box = document.getElementById('search'); box.value = given; "
    "box.dispatchEvent(new Event('input'));"
)
_CLICK = "const link = document.querySelector('nav a'); link.href = given; link.click();"
_SEARCH, _VISIT = _TIMED % ("#matches", _TYPE), _TIMED % ("body", _CLICK)
_ASK = """() => new Promise((resolve) => {
    const start = performance.now();
    new MutationObserver((_, observer) => {
        if (!document.querySelector(".proposal")) return;
        observer.disconnect();
        document.body.getBoundingClientRect();
        resolve(performance.now() - start);
    }).observe(document.body, {childList: true});
    document.querySelector("[data-action=predict_node]").click();
})"""


def measure(quick: bool) -> Iterator[Figure]:
    query, source = shared("angiogenesis/angiogenesis.rq"), shared("angiogenesis/kb.nt.gz")
    everything = (
        Explorer(owlnets.abstract(query, source))
        .search("", most=None)
        .select("iri", "label")
        .rows()
    )
    nodes = everything[:5] + random.Random(0).sample(everything, 5 if quick else 55)
    with _workbench(str(source)) as (page, address):
        page.goto(f"{address}&view=query")
        page.fill("#query", query.read_text("utf-8"))
        page.wait_for_selector("#job", state="detached")
        page.get_by_role("button", name="Build the network").click()
        page.wait_for_selector("#network-summary")
        yield from _browse(page, address, nodes, "at rest")
        yield from _ask(page, address, nodes)

        page.goto(f"{address}&view=evaluate")
        page.fill("#repeats", "1000")
        page.get_by_role("button", name="Evaluate").click()
        page.wait_for_selector("#job")
        yield from _browse(page, address, nodes, "while a job runs")
        start = time.perf_counter()
        page.click("#cancel")
        page.wait_for_selector("#job", state="detached")
        yield Figure("Cancel, until the page is free", 1000 * (time.perf_counter() - start), "ms")


def _browse(page: Page, address: str, nodes: list[tuple[str, str]], when: str) -> Iterator[Figure]:
    times: dict[str, list[float]] = {"Search": [], "Neighbourhood": []}
    for place, (iri, label) in enumerate(nodes):
        link = f"{address}&{urlencode({'view': 'explore', 'node': iri})}"
        times["Neighbourhood"].append(page.evaluate(_VISIT, link))
        times["Search"].append(page.evaluate(_SEARCH, label[: 1 + place % 8]))
        if not (page.locator(".star a").count() and page.locator("#matches a").count()):
            raise RuntimeError(f"The page shows no neighbour or no match for {iri}.")
    for job, taken in times.items():
        slow = float(np.percentile(taken, 95))
        yield Figure(
            f"{job}, {when}", slow, "ms", target=f"within {TARGET_MS} ms", met=slow <= TARGET_MS
        )


def _ask(page: Page, address: str, nodes: list[tuple[str, str]]) -> Iterator[Figure]:
    page.goto(f"{address}&view=predict")
    start = time.perf_counter()
    page.get_by_role("button", name="Predict", exact=True).click()
    page.wait_for_selector(".proposal", timeout=_FIT_TIMEOUT_MS)
    yield Figure("First predictions, with the fit", time.perf_counter() - start)
    page.wait_for_selector("#accuracy:has-text('In a test')", timeout=_FIT_TIMEOUT_MS)
    # A curator decides between questions, which must not cost another fit.
    times = []
    for iri, label in nodes:
        page.locator(".reject").first.click()
        page.wait_for_selector(".reject[aria-pressed=true]")
        page.goto(f"{address}&{urlencode({'view': 'explore', 'node': iri})}")
        times.append(page.evaluate(_ASK))
        if label not in page.inner_text("#asked"):
            raise RuntimeError(f"The page shows no links of {iri}.")
    slow = float(np.percentile(times, 95))
    target, met = f"within {QUESTION_TARGET_MS} ms", slow <= QUESTION_TARGET_MS
    yield Figure("A question after the first fit", slow, "ms", target=target, met=met)


@contextmanager
def _workbench(source: str) -> Iterator[tuple[Page, str]]:
    chromium = shutil.which("chromium")
    if chromium is None:
        raise Unavailable("needs chromium on the PATH")
    command = [sys.executable, "-m", "owlnets", "serve", source]
    with (
        tempfile.TemporaryDirectory() as project,
        subprocess.Popen(
            [*command, "--project", project],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server,
    ):
        try:
            with (
                sync_playwright() as playwright,
                playwright.chromium.launch(executable_path=chromium) as browser,
            ):
                yield browser.new_page(), server.stdout.readline().strip()
        finally:
            server.terminate()
