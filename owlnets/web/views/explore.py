"""Search the network, and walk from node to node."""

import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from owlnets.abstraction.decoding import summary_text
from owlnets.network import Network
from owlnets.network.exploring import Explorer
from owlnets.network.statistics import side_by_side, statistics
from owlnets.report import plot_degrees, plot_network, save_figure
from owlnets.tables import write_table
from owlnets.web.bench import Bench
from owlnets.web.commands import command
from owlnets.web.jobs import Keep
from owlnets.web.star import star
from owlnets.web.view import Files, Form, Plots, View, paged

MATCHES_A_PAGE = 30
NODES_DRAWN = 40
_NETWORK_FILES = (
    "network.nets",
    "edges.tsv",
    "edges.csv",
    "network.graphml",
    "network.gexf",
    "network.cyjs",
)


def _context(bench: Bench, form: Form) -> dict[str, Any]:
    built = bench.project.need_network()
    explorer = built.explorer
    shared = {"built": built, "roles": explorer.roles(), "found": matches(bench, form)}
    if not form.text("node"):
        decoded = None if built.explanation else summary_text(built.network.about)
        return shared | {
            "node": None,
            "relations": explorer.relations().to_dicts(),
            "decoded": decoded,
        }
    node, edges = explorer.node(form.text("node")), explorer.neighbourhood(form.text("node"))
    kinds = edges.group_by("direction", "relation_label", maintain_order=True).len().rows()
    chosen = {"relation": form.text("relation"), "among": form.text("among")}
    rows, pages = paged(_filtered(edges, explorer, **chosen), form, 50)
    return shared | {
        "node": node,
        "edges": rows.to_dicts(),
        "pages": pages,
        "stars": [star(edges, sides) for sides in (2, 1)] if edges.height else [],
        "kinds": kinds,
        "chosen": chosen,
    }


def _filtered(edges: pl.DataFrame, explorer: Explorer, relation: str, among: str) -> pl.DataFrame:
    """Those of one direction and relation, to the neighbours that a search finds."""
    if relation:
        edges = edges.filter(pl.format("{} {}", "direction", "relation_label") == relation)
    if among:
        edges = edges.filter(pl.col("iri").is_in(explorer.search(among, None)["iri"].implode()))
    return edges


def _files(bench: Bench) -> Files:
    built = bench.project.need_network()
    offers: Files = dict.fromkeys(_NETWORK_FILES, built.network.write)
    if bench.project.has_other_query:
        offers["built.rq"] = lambda path: path.write_text(built.recipe.query or "", "utf-8")
    offers["network.kgx.zip"] = partial(_write_kgx, built.network)
    offers["nodes.tsv"] = partial(write_table, built.network.nodes)
    offers["network.svg"] = lambda path: save_figure(plot_network(built.network), path)
    if built.statistics:
        offers["degrees.svg"] = lambda path: save_figure(plot_degrees(built.network), path)
        offers["statistics.tsv"] = partial(
            write_table, side_by_side({"network.nets": built.statistics})
        )
    return offers


def _write_kgx(network: Network, path: Path) -> None:
    """KGX is two files, and a download is one."""
    network.write(path.with_name("network.kgx_edges.tsv"))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for table in sorted(path.parent.glob("*.tsv")):
            archive.write(table, table.name)


def _commands(bench: Bench) -> list[str]:
    built = bench.project.need_network()
    measuring = (
        [command("stats", "network.nets", "-o", "statistics.tsv")] if built.statistics else []
    )
    converting = command("convert", "network.nets", "edges.tsv")
    return [*bench.project.building_commands(), converting, *measuring]


def _status(bench: Bench) -> str:
    project = bench.project
    return "out of date" if project.why_out_of_date() else project.need_network().explorer.size


_PLOTS: Plots = {
    "network": lambda bench: plot_network(bench.project.need_network().network, most=NODES_DRAWN),
    "degrees": lambda bench: plot_degrees(bench.project.need_network().network),
}
view = View(
    "explore", "Explore", _context, _status, _files, _commands, needs_network=True, plots=_PLOTS
)


@view.fragment
def matches(bench: Bench, form: Form) -> dict[str, Any]:
    explorer = bench.project.need_network().explorer
    rows, pages = paged(explorer.search(form.text("search"), None), form, MATCHES_A_PAGE, "matches")
    return {
        "rows": rows.to_dicts(),
        "pages": pages,
        "search": form.text("search"),
        "roles": explorer.roles(),
        "at": form.text("node"),
    }


@view.action
def measure(bench: Bench, form: Form) -> None:
    built = bench.project.need_network()

    def work() -> Keep:
        return partial(setattr, built, "statistics", statistics(built.network))

    bench.start("Computing statistics", work)
