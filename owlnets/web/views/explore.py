"""Search the network, and walk from node to node."""

import zipfile
from functools import partial
from pathlib import Path
from typing import Any

from owlnets.abstraction.decoding import summary_text
from owlnets.errors import counted
from owlnets.network import Network
from owlnets.network.statistics import side_by_side, statistics
from owlnets.report import plot_degrees, plot_network, save_figure
from owlnets.tables import write_table
from owlnets.web.bench import Bench
from owlnets.web.jobs import Keep
from owlnets.web.star import star
from owlnets.web.view import Files, Form, Plots, View, command, paged

MATCHES_SHOWN = 12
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
    built = bench.need_network()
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
    rows, pages = paged(edges, form, 50)
    stars = [star(edges, sides) for sides in (2, 1)]
    return shared | {"node": node, "edges": rows.to_dicts(), "pages": pages, "stars": stars}


def _files(bench: Bench) -> Files:
    built = bench.need_network()
    offers: Files = dict.fromkeys(_NETWORK_FILES, built.network.write)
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
    built = bench.need_network()
    measuring = (
        [command("stats", "network.nets", "-o", "statistics.tsv")] if built.statistics else []
    )
    return [built.command, command("convert", "network.nets", "edges.tsv"), *measuring]


def _status(bench: Bench) -> str:
    network = bench.need_network().network
    return f"{counted(network.nodes.height, 'node')}, {counted(network.edges.height, 'edge')}"


_PLOTS: Plots = {
    "network": lambda bench: plot_network(bench.need_network().network, most=NODES_DRAWN),
    "degrees": lambda bench: plot_degrees(bench.need_network().network),
}
view = View(
    "explore", "Explore", _context, _status, _files, _commands, needs_network=True, plots=_PLOTS
)


@view.fragment
def matches(bench: Bench, form: Form) -> dict[str, Any]:
    explorer = bench.need_network().explorer
    found = explorer.search(form.text("search"), most=None)
    rows = found.head(MATCHES_SHOWN).to_dicts()
    return {
        "rows": rows,
        "total": found.height,
        "search": form.text("search"),
        "roles": explorer.roles(),
    }


@view.action
def measure(bench: Bench, form: Form) -> None:
    built = bench.need_network()

    def work() -> Keep:
        return partial(setattr, built, "statistics", statistics(built.network))

    bench.start("Computing statistics", work)
