"""The dot plot of an enrichment."""

import numpy as np
import polars as pl
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from owlnets.arguments import check_top
from owlnets.errors import InputError, counted, listing
from owlnets.report import style

_COLUMNS = {"term", "label", "p_adjusted", "fold_enrichment", "count"}
_COLOURS = LinearSegmentedColormap.from_list("significance", [style.SKY, style.BLUE, style.INK])
_LARGEST_DOT = 220
MOST_LISTS = 30


def plot_enrichment(enrichment: pl.DataFrame, top: int = 20) -> Figure:
    """Draw the best terms as dots: sized by their items, and coloured by adjusted p-value.

    Parameters
    ----------
    enrichment
        A table from `owlnets.enrich`. One list is drawn against fold enrichment, and several side
        by side.
    top
        How many terms to draw. Several lists share them out.

    Returns
    -------
    A matplotlib figure.

    Examples
    --------
    >>> import owlnets
    >>> sim = owlnets.Similarity("fixtures/phenotypes.obo", "fixtures/phenotypes-of-diseases.tsv")
    >>> figure = plot_enrichment(sim.enrich(["Amber syndrome", "Ember syndrome"]), top=3)
    >>> len(figure.axes[0].get_yticklabels())
    3
    """
    if absent := _COLUMNS - set(enrichment.columns):
        raise InputError(
            f"This is not a table from `owlnets enrich`: it lacks {listing(sorted(absent))}."
        )
    table = enrichment if "list" in enrichment.columns else enrichment.with_columns(list=pl.lit(""))
    lists = table["list"].unique(maintain_order=True)
    if table.is_empty():
        raise InputError("There is no term to draw. Raise the greatest p-value.")
    if len(lists) > MOST_LISTS:
        raise InputError(f"A dot plot shows up to {MOST_LISTS} lists, not {len(lists):,}.")
    best = table.filter(pl.int_range(pl.len()).over("list") < max(1, check_top(top) // len(lists)))
    terms = best.unique("term", keep="first", maintain_order=True).with_row_index("y")
    dots = table.join(terms.select("term", "y"), on="term", maintain_order="left")
    figure = Figure(figsize=(8 + len(lists) / 3, 2.2 + 0.27 * terms.height), layout="constrained")
    axes = figure.add_subplot()
    if len(lists) == 1:
        x = dots["fold_enrichment"]
        axes.set_xlim(0, 1.1 * x.to_numpy().max())
    else:
        x = dots["list"].cast(pl.Enum(lists)).to_physical()
        names = [style.shown(name) for name in lists]
        axes.set_xticks(range(len(lists)), names, rotation=30, ha="right", parse_math=False)
        axes.set_xlim(-0.5, len(lists) - 0.5)
    labels = terms.select(pl.coalesce("label", "term")).to_series()
    axes.set_yticks(terms["y"], [style.shown(label, 55) for label in labels], parse_math=False)
    axes.set_ylim(terms.height - 0.4, -0.6)
    style.chart_axes(axes, "Fold enrichment" if len(lists) == 1 else "", "")
    _draw_dots(figure, x, dots)
    return figure


def _draw_dots(figure: Figure, x: pl.Series, dots: pl.DataFrame) -> None:
    counts, significance = dots["count"].to_numpy(), -np.log10(dots["p_adjusted"].to_numpy())
    area = _LARGEST_DOT / counts.max()
    # The scale starts at p = 1, so that the best of weak results does not look strong.
    colours = {"cmap": _COLOURS, "vmin": 0, "vmax": max(3, significance.max())}
    drawn = figure.axes[0].scatter(x, dots["y"], counts * area, significance, **colours)
    figure.colorbar(drawn, label="−log₁₀ adjusted p-value", shrink=0.6)
    examples = np.unique(np.linspace(counts.min(), counts.max(), 3).astype(int))
    legend = [
        (counted(count, "item"), {"marker": "o", "color": style.GREY, "ms": np.sqrt(count * area)})
        for count in examples
    ]
    style.add_legend(figure, legend, len(legend))
