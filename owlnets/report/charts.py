"""The degree distribution with its fit, and accuracy against the hidden fraction."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, PercentFormatter

from owlnets.errors import InputError, listing
from owlnets.formats import as_network
from owlnets.network.statistics import degree_ccdf, fit_power_law
from owlnets.report import style

MEASURES = {
    "auc_attached": "AUC among attached pairs",
    "auc": "AUC",
    "precision": "Precision in the top L",
}
_MARKED_METHODS = 5


def plot_degrees(networks: Any, *, narrow: bool = False) -> Figure:
    """The degree CCDF and its power-law fit, of one network or of a mapping from titles to
    networks."""
    figure = Figure(figsize=(style.NARROW_INCHES if narrow else 5.6, 4.6), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log")
    legend = []
    titled = networks if isinstance(networks, Mapping) else {"network": networks}
    for number, (title, network) in enumerate(titled.items()):
        degrees, mark = np.diff(as_network(network).adjacency().indptr), style.series_style(number)
        axes.plot(*degree_ccdf(degrees), linestyle="", ms=4, **mark)
        legend.append((title, mark))
        if law := fit_power_law(degrees):
            line, span = (
                {"color": mark["color"], "linestyle": "--"},
                np.geomspace(law.k_min, degrees.max(), 100),
            )
            # A steep fit falls far below one node, and would squeeze the data into the top of the
            # plot.
            expected = law.ccdf(span) * law.tail
            axes.plot(span[expected >= 0.1], expected[expected >= 0.1] / len(degrees), **line)
            legend.append((f"α = {law.alpha:.2f} from degree {law.k_min}", line))
    if not any(np.size(each.get_xydata()) for each in axes.lines):
        axes.set(xlim=(1, 10), ylim=(0.1, 1))
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    style.chart_axes(axes, "Degree k", "Share of nodes with degree ≥ k")
    style.add_legend(figure, legend, 1 if narrow else 2)
    return figure


def plot_evaluation(
    evaluation: pl.DataFrame, *, measures: Mapping[str, str] = MEASURES, narrow: bool = False
) -> Figure:
    """Each method of `owlnets.evaluate` against the hidden fraction, with the best in colour.

    `measures` has a title for each column to draw.
    """
    if absent := {"method", "hold_out", "auc", "auc_attached", *measures} - set(evaluation.columns):
        raise InputError(
            f"This is not a table from `owlnets evaluate`: it lacks {listing(sorted(absent))}."
        )
    table = best_first(evaluation)
    methods = table["method"].unique(maintain_order=True)
    legend = {
        name: style.series_style(n) | {"linestyle": "-"}
        for n, name in enumerate(methods.head(_MARKED_METHODS))
    }
    rest = {"color": style.FAINT, "marker": ".", "linestyle": "-", "zorder": 1}
    size = (style.NARROW_INCHES, 2.2 * len(measures) + 0.7) if narrow else (11, 3.9)
    figure = Figure(figsize=size, layout="constrained")
    grid = (len(measures), 1) if narrow else (1, len(measures))
    panels = figure.subplots(*grid, squeeze=False).ravel()
    for axes, (column, title) in zip(panels, measures.items(), strict=True):
        for name in methods.reverse():
            rows = table.filter(pl.col("method") == name)
            axes.plot(
                rows["hold_out"].to_numpy(), rows[column].to_numpy(), ms=5, **legend.get(name, rest)
            )
        axes.set_xticks(table["hold_out"].unique().to_list())
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        style.chart_axes(axes, "Edges hidden", title)
    others = [("other methods", rest)] if len(methods) > len(legend) else []
    style.add_legend(figure, [*legend.items(), *others], 2 if narrow else 6)
    return figure


def best_first(evaluation: pl.DataFrame) -> pl.DataFrame:
    """The rows about the whole of the first network, by hidden fraction and then as `evaluate`
    judges the methods."""
    if "network" in evaluation.columns:
        evaluation = evaluation.filter(pl.col("network") == pl.col("network").first())
    if "edge_type" in evaluation.columns:
        evaluation = evaluation.filter(pl.col("edge_type").is_null())
    merit = pl.coalesce("auc_attached", "auc")
    return evaluation.sort(
        "hold_out", merit, descending=[False, True], nulls_last=True, maintain_order=True
    )
