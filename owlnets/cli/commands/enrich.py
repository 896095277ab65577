from __future__ import annotations

import sys
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli.commands.similarity.options import ontology_options, similarity_option, top_option
from owlnets.cli.options import OutputFile, given, table_output, with_workers
from owlnets.cli.output import note, show_table
from owlnets.cli.table_options import with_tables

if TYPE_CHECKING:
    import polars as pl

_SHARE = click.FloatRange(0, 1)
_SIZE = click.IntRange(min=1)
# A term with more items than this says little, as GO's "regulation of localization" does.
_BROAD = 1000
_ITEMS_SHOWN = 4


@click.command()
@ontology_options(needs_annotations=True)
@click.option(
    "--items",
    metavar="FILE",
    multiple=True,
    required=True,
    help="The list of genes or other items; repeat it for several.",
)
@click.option(
    "--background",
    metavar="FILE",
    help="The items that could have been on the list. [default: all annotated ones]",
)
@click.option(
    "--test",
    type=click.Choice(["hypergeometric", "parent-child"], case_sensitive=False),
    help="parent-child tests a term among its parents' items. [default: hypergeometric]",
)
@click.option("--min-size", metavar="N", type=_SIZE, help="Skip terms with fewer background items.")
@click.option("--max-size", metavar="N", type=_SIZE, help="Skip terms with more background items.")
@click.option("--max-p", metavar="P", type=_SHARE, help="Leave out greater adjusted p-values.")
@click.option("--all", "everything", is_flag=True, help="Give similar terms their own rows.")
@similarity_option
@click.option(
    "--max-unknown",
    metavar="F",
    type=_SHARE,
    help="Stop if more than this share of a list cannot be used. [default: 0.5]",
)
@top_option(
    "Keep each list's K best rows. [default: 20 on a terminal and in a plot, otherwise all]"
)
@click.option("--plot", cls=OutputFile, metavar="FILE", help="Draw a dot plot: .svg, .png or .pdf.")
@table_output
@with_workers
@with_tables("ontology", "annotations", "items", "background")
def command(
    items: tuple[str, ...],
    everything: bool,
    top: int | None,
    plot: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Find the terms that are over-represented in a list of genes or other items."""
    from owlnets.cli.commands.similarity.request import check_readable
    from owlnets.similarity import enrich
    from owlnets.similarity.arguments import check_plain_table

    check_readable(*items, options["background"])
    if output:
        check_plain_table(output)
    if plot:
        from owlnets import report

        report.check_figure_path(plot)
    table = enrich(items=_named(items), summarize=not everything, **given(options))
    _note_findings(table, has_max_size=bool(options["max_size"]))
    if output or not sys.stdout.isatty():
        show_table(_best(table, top), output)
    else:
        show_table(_readable(_best(table, top or 20)))
    if plot:
        report.save_figure(report.plot_enrichment(table, top or 20), plot)


def _named(paths: tuple[str, ...]) -> str | dict[str, str]:
    """Several lists go by their files' names, or by their whole paths where names repeat."""
    if len(paths) == 1:
        return paths[0]
    named = {PurePath(path).stem: path for path in paths}
    return named if len(named) == len(paths) else {str(path): path for path in paths}


def _best(table: pl.DataFrame, top: int | None) -> pl.DataFrame:
    if top is None:
        return table
    return (
        table.group_by("list", maintain_order=True).head(top).select(table.columns)
        if "list" in table.columns
        else table.head(top)
    )


def _note_findings(table: pl.DataFrame, has_max_size: bool) -> None:
    from owlnets.errors import counted
    from owlnets.similarity.enrichment import SIGNIFICANT

    found = table.filter(table["p_adjusted"] <= SIGNIFICANT)
    if found.is_empty():
        note(f"No term listed is significant (adjusted p-value up to {SIGNIFICANT}).")
        return
    folded = int(found["similar_terms"].list.len().sum()) if "similar_terms" in found.columns else 0
    message = f"Significant (adjusted p-value up to {SIGNIFICANT}): "
    message += counted(found.height + folded, "term")
    if folded:
        message += f", in {counted(found.height, 'row')}. --all gives each its own"
    note(f"{message}.")
    if not has_max_size and (found["background_count"].head(10) > _BROAD).mean() == 1:
        note("The best terms are broad ones. --max-size 500 keeps to the more specific.")


def _readable(table: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    items = pl.col("items").list.head(_ITEMS_SHOWN).list.join(", ")
    return table.select(
        pl.col("^list$"),
        "term",
        "label",
        pl.col("p_adjusted").round_sig_figs(2),
        fold=pl.col("fold_enrichment").round(1),
        count=pl.format("{}/{}", "count", "background_count"),
        items=pl.when(pl.col("count") > _ITEMS_SHOWN).then(items + ", …").otherwise(items),
    )
