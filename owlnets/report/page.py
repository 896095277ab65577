"""The report: one HTML file that needs no network and runs no script."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import partial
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
from owlnets.report.wording import MEASURES, STATISTICS, edge_type_summaries
from owlnets.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from owlnets.prediction import Accuracy
    from owlnets.query import Explanation

_TOP = 20
# A picture that would have to shrink further scrolls sideways.
_LEAST_PIXELS_PER_INCH = 76


def write_report(
    path: FilePath,
    *,
    network: Network,
    explanation: Explanation | None = None,
    owl_network: Network | None = None,
    evaluation: pl.DataFrame | None = None,
    links: Links | None = None,
    accuracy: Accuracy | None = None,
    names: Mapping[str, str] | None = None,
    command: str = "",
    notice: str = "",
) -> None:
    """Write the report of one run, from the parts that it has.

    `names` has labels for the IRIs in the query. `command` repeats the run, and `notice` stands at
    the top.
    """
    import jinja2

    from owlnets.prediction import predictors
    from owlnets.sources.credentials import masked

    networks = {"Network": network} | ({} if owl_network is None else {"OWL": owl_network})
    plots = {
        "network": partial(_plot_part, network),
        "degrees": partial(plot_degrees, networks),
    }
    if explanation:
        plots["query"] = partial(plot_query, explanation, names=_names(network, names or {}))
    if owl_network is not None:
        plots["representations"] = partial(plot_representations, network, owl_network)
    measures = _measures(evaluation)
    if evaluation is not None and evaluation["hold_out"].n_unique() > 1:
        titles = {column: heading for column, (heading, _) in measures.items()}
        plots["evaluation"] = partial(plot_evaluation, evaluation, measures=titles)
    template = jinja2.Template(
        resources(__package__).joinpath("report.html").read_text("utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    page = template.render(
        pictures={name: _picture(plot) for name, plot in plots.items()},
        network=network,
        kinds=edge_type_summaries(network),
        statistics={title: statistics(each) for title, each in networks.items()},
        statistic_words=STATISTICS,
        measures=measures,
        methods=[] if evaluation is None else _ranking(evaluation),
        descriptions=predictors(),
        links=links,
        accuracy=accuracy,
        predictions=[] if links is None else _predictions(network, links),
        query=explanation and masked(explanation.query.text),
        command=command,
        notice=notice,
        settings=_settings(network, links),
        version=__version__,
    )
    with files.writing(path) as file:
        file.write(page.encode())


def _picture(plot: Callable[..., Figure]) -> dict[str, Any]:
    """Drawn twice, since a picture for a desktop shrinks to unreadable text on a phone."""
    wide, narrow = plot(), plot(narrow=True)
    least = round(_LEAST_PIXELS_PER_INCH * narrow.get_figwidth())
    return {"wide": figure_address(wide), "narrow": figure_address(narrow), "least": least}


def _plot_part(network: Network, *, narrow: bool = False) -> Figure:
    return plot_network(network, most=20 if narrow else 50, narrow=narrow)


def _names(network: Network, of_iris: Mapping[str, str]) -> dict[str, str]:
    """What people read for each IRI of the query, and for each edge type of one relation."""
    of_types = {
        name: network.relation_label(edge_type.relation, name)
        for name, edge_type in network.edge_types.items()
        if edge_type.relation
    }
    return {**of_iris, **network.relation_labels, **of_types}


def _measures(evaluation: pl.DataFrame | None) -> dict[str, tuple[str, str]]:
    held = [] if evaluation is None else [column.name for column in evaluation if column.count()]
    return {column: words for column, words in MEASURES.items() if column in held}


def _ranking(evaluation: pl.DataFrame) -> list[dict[str, Any]]:
    """The rows of the least hidden fraction, best first at naming the missing end of a link."""
    rows = best_first(evaluation).filter(pl.col("hold_out") == pl.col("hold_out").min())
    if "filtered_mrr" in rows.columns:
        rows = rows.sort("filtered_mrr", descending=True, nulls_last=True, maintain_order=True)
    return rows.to_dicts()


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
        **about.get("options", {}),
        **(links.parameters if links else {}),
    }
    return {
        name.replace("_", " "): value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False, sort_keys=True)
        for name, value in sorted(values.items())
        if value not in (None, [], {}) and value is not False
    }
