import base64
import math
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import networkx as nx
import polars as pl
import pytest

import owlnets
from owlnets import report
from tests.needs import FIXTURES, QUERIES, program

QUERY = QUERIES / "drug-target-pathway.rq"
EVALUATION = pl.DataFrame(
    {
        "method": "l3",
        "hold_out": [0.5, 0.1],
        "auc": [0.6, 0.8],
        "auc_sd": 0.0,
        "auc_attached": [None, 0.9],
        "precision": 0.1,
    }
)


def texts(figure):
    picture = ElementTree.fromstring(report.figure_bytes(figure))
    return [element.text for element in picture.iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture
def page(tmp_path, varied_network):
    def write(**parts):
        report.write_report(
            tmp_path / "a.html", explanation=owlnets.explain(QUERY), network=varied_network, **parts
        )
        return (tmp_path / "a.html").read_text("utf-8")

    return write


@pytest.mark.filterwarnings("ignore:The network already asserts")
def test_the_report_is_repeatable_self_contained_and_inert(page, varied_network):
    ends = {
        "source": "http://example.org/aspirin",
        "target": "http://purl.obolibrary.org/obo/HP_0002315",
    }
    links = owlnets.Links(
        pl.DataFrame(ends | {"edge_type": "treats", "score": 0.5, "method": "l3"})
    )
    links = owlnets.Links(links.table.with_columns(evidence=pl.lit("a -[r]- b; c; a -[r]-> d")))
    parts = {
        "owl_network": varied_network,
        "evaluation": EVALUATION,
        "links": links,
        "command": "owlnets run <x>",
    }
    text = page(**parts)
    assert text == page(**parts)
    assert "&lt;script&gt;" in text and "owlnets run &lt;x&gt;" in text and "someValuesFrom" in text
    assert "<li>a -[r]- b; c; a -[r]-&gt; d" in text
    assert not re.search(r'<script|(src|srcset|href)="(?!data:|#)', text)
    assert [
        ElementTree.fromstring(base64.b64decode(x)).tag[-3:]
        for x in re.findall(r'base64,([^"]+)', text)
    ] == ["svg"] * 10


@pytest.fixture(scope="module")
def drugs(tmp_path_factory):
    """The results of a run, and its report."""
    folder = tmp_path_factory.mktemp("run")
    results = owlnets.run(QUERY, FIXTURES / "drug-target-pathway.ttl", folder, method="l3", top=3)
    return results, folder / "report.html"


def test_the_report_opens_with_the_question_the_source_the_finding_and_the_trust(drugs):
    results, path = drugs
    opening = " ".join(re.sub("<[^>]*>", "", path.read_text("utf-8").split("<nav>")[0]).split())
    best = " ".join(results.links.table.select("^.*_label$").row(0))
    pairs = {frozenset(pair) for pair in results.network.edges.select("source", "target").rows()}
    parts = ["drug shares interaction with other drug", "Source drug-target-pathway.ttl"]
    parts += [f"{len(pairs)} such links", f"led by: {best}", str(results.accuracy)]
    assert [part for part in parts if part not in opening] == []


def test_the_reports_query_graph_has_names_for_identifiers(drugs):
    text = drugs[1].read_text("utf-8")
    picture = re.search(r'base64,([^"]+)" alt="The query as a graph', text)[1]
    labels = set(ElementTree.fromstring(base64.b64decode(picture)).itertext())
    assert {"has participant", "drug interaction", "shares interaction with"} <= labels
    assert [label for label in labels if re.search(r"_\d{4}", label)] == []


def test_the_report_fits_a_phone(drugs):
    from playwright.sync_api import sync_playwright

    code = """[document.documentElement.scrollWidth,
        Math.min(...[...document.images].map(image => image.width / image.naturalWidth))]"""
    executable = program("chromium")
    with ThreadPoolExecutor(1) as thread:  # other tests may hold this thread's Playwright

        def measure():
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=executable)
                page = browser.new_page(viewport={"width": 375, "height": 700})
                page.goto(drugs[1].as_uri())
                return page.evaluate(code)

        width, least_scale = thread.submit(measure).result()
    assert width == 375
    assert least_scale > 0.75


def test_a_new_run_keeps_the_decisions_in_its_predictions(drugs):
    results, path = drugs[0], drugs[1].with_name("predictions.tsv")
    results.links.table[:1].with_columns(decision=pl.lit("rejected")).write_csv(
        path, separator="\t"
    )
    with pytest.warns(owlnets.OwlnetsWarning, match="keeps its 1 reviewed row"):
        results.write(path.parent)
    assert owlnets.read_links(path).decisions.to_list() == ["rejected", None, None]


def test_a_network_too_small_to_evaluate_has_a_report(page):
    assert "Not evaluated" in page()


def test_the_query_graph_marks_its_parts():
    assert {"?drug", "drug-target", "restriction", "NETS edge"} <= set(
        texts(report.plot_query(QUERY))
    )


def test_edge_types_between_the_same_nodes_are_drawn_apart():
    labels = report.plot_query(QUERIES / "obo-hierarchy.rq").axes[0].texts
    first, second = (
        text.get_position() for text in labels if text.get_text().startswith("term-parent")
    )
    assert math.dist(first, second) > 20


def test_methods_are_ranked_by_attached_auc_as_evaluate_judges_them():
    rivals = pl.concat(
        [EVALUATION, EVALUATION.with_columns(method=pl.lit("katz"), auc=0.5, auc_attached=0.95)]
    )
    assert [text.get_text() for text in report.plot_evaluation(rivals).legends[0].get_texts()] == [
        "katz",
        "l3",
    ]


def test_an_explanation_shows_as_its_graph_and_its_text():
    shown = owlnets.explain(QUERY)._repr_html_()
    assert (
        shown.startswith('<img src="data:image/svg+xml')
        and "drug-target" in shown.partition("<pre>")[2]
    )


def test_a_chart_imports_no_parser_and_no_templates():
    code = (
        "import sys, owlnets.report; "
        "print({'rdflib', 'jinja2', 'pyoxigraph', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_labels_stay_text_in_any_script():
    labels = ["$\\frac$ <b>", "イブプロフェン"]
    with warnings.catch_warnings(action="error"):
        assert set(labels) <= set(texts(report.plot_network(nx.Graph([labels]))))


def test_a_large_network_is_drawn_in_part_and_says_so():
    drawn = texts(report.plot_network(nx.path_graph(500), around="250", most=3))
    assert {"A part: 3 of 500 nodes", "249", "250", "251"} <= set(drawn)


@pytest.mark.parametrize("size", [0, 1, 2])
def test_a_network_with_no_edges_is_drawn(size):
    assert any(
        text.startswith(f"{size} node") for text in texts(report.plot_network(nx.empty_graph(size)))
    )
    assert "Degree k" in texts(report.plot_degrees(nx.empty_graph(size)))


def test_charts_show_the_figures():
    assert report.plot_degrees(nx.star_graph(3)).axes[0].lines[0].get_xydata().tolist() == [
        [1, 1],
        [3, 0.25],
    ]
    assert report.plot_evaluation(EVALUATION).axes[1].lines[0].get_xydata().tolist() == [
        [0.1, 0.8],
        [0.5, 0.6],
    ]


def test_the_command_saves_by_the_ending(cli, tmp_path):
    EVALUATION.write_csv(tmp_path / "a.csv")
    cli("plot", "evaluation", tmp_path / "a.csv", "-o", tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert ".svg" in cli("plot", "network", "absent.nets", "-o", "a.doc", status=1).stderr


def test_a_notebook_shows_labels_as_text(varied_network, varied_links):
    assert "&lt;script&gt;" in varied_network._repr_html_()
    assert "イブプロフェン" in varied_links._repr_html_()


def test_a_steep_fit_does_not_stretch_the_axis_far_below_one_node():
    assert report.plot_degrees(nx.star_graph(999)).axes[0].get_ylim()[0] > 1e-5


def test_a_two_way_edge_is_one_line():
    (lines,) = report.plot_network(nx.path_graph(4)).axes[0].collections
    assert len(lines.get_segments()) == 3
