"""The report: one HTML file that needs no network and runs no script."""

from __future__ import annotations

import json
from importlib.resources import files as resources
from typing import TYPE_CHECKING, Any

import polars as pl

from owlnets import files
from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.network import Links, Network
from owlnets.network.evidence import reasons_of
from owlnets.network.statistics import statistics
from owlnets.report.charts import best_first, plot_degrees, plot_evaluation
from owlnets.report.network_plot import plot_network, plot_representations
from owlnets.report.query_plot import plot_query
from owlnets.report.style import figure_address
from owlnets.version import __version__

if TYPE_CHECKING:
    from owlnets.prediction import Accuracy
    from owlnets.query import Explanation

_TOP = 20


def write_report(
    path: FilePath,
    *,
    network: Network,
    explanation: Explanation | None = None,
    owl_network: Network | None = None,
    evaluation: pl.DataFrame | None = None,
    links: Links | None = None,
    accuracy: Accuracy | None = None,
    command: str = "",
    notice: str = "",
) -> None:
    """Write the report of one run, from the parts that it has. `command` repeats it; `notice` stands at the top."""
    import jinja2

    networks = {"Abstraction": network} | ({} if owl_network is None else {"OWL": owl_network})
    pictures = {
        "query": explanation and plot_query(explanation),
        "network": plot_network(network),
        "representations": None
        if owl_network is None
        else plot_representations(network, owl_network),
        "degrees": plot_degrees(networks),
        "evaluation": None if evaluation is None else plot_evaluation(evaluation),
    }
    template = jinja2.Template(
        resources(__package__).joinpath("report.html").read_text("utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    page = template.render(
        pictures={name: figure and figure_address(figure) for name, figure in pictures.items()},
        network=network,
        counts=dict(network.edges["edge_type"].value_counts().rows()),
        statistics={title: statistics(each) for title, each in networks.items()},
        methods=[] if evaluation is None else _ranking(evaluation),
        links=links,
        accuracy=accuracy,
        predictions=[] if links is None else _predictions(network, links),
        query=explanation and explanation.query.text,
        command=command,
        notice=notice,
        settings=_settings(network, links),
        version=__version__,
    )
    with files.writing(path) as file:
        file.write(page.encode())


def _ranking(evaluation: pl.DataFrame) -> list[dict[str, Any]]:
    return best_first(evaluation).filter(pl.col("hold_out") == pl.col("hold_out").min()).to_dicts()


def _predictions(network: Network, links: Links) -> list[dict[str, Any]]:
    from owlnets.writeback import to_owl

    rows = network.labelled(links.table.head(_TOP)).to_dicts()
    for number, row in enumerate(rows):
        row["evidence"] = reasons_of(row)
        try:
            row["owl"] = to_owl(
                network, Links(links.table.slice(number, 1), links.parameters)
            ).turtle(header=False)
        except InputError as reason:
            row["owl"] = f"# No OWL: {reason}"
    return rows


def _settings(network: Network, links: Links | None) -> dict[str, str]:
    about = network.about
    values = {
        "sources": about.get("sources"),
        **about.get("options", {}),
        **(links.parameters if links else {}),
    }
    return {
        name.replace("_", " "): value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False, sort_keys=True)
        for name, value in sorted(values.items())
        if value is not None
    }
