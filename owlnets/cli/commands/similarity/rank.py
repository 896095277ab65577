from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli.commands.similarity import options
from owlnets.cli.commands.similarity.request import check_readable
from owlnets.cli.options import given, table_output, with_workers
from owlnets.cli.output import note, show_table
from owlnets.cli.table_options import with_tables

if TYPE_CHECKING:
    import polars as pl


@click.command()
@options.ontology_options(needs_annotations=True)
@click.argument("terms", metavar="[TERM]...", nargs=-1)
@click.option("--phenopacket", metavar="FILE", help="A patient's observed and excluded findings.")
@click.option(
    "--exclude",
    "--excluded",
    "excluded",
    metavar="TERM",
    multiple=True,
    help="A finding that was looked for and is absent; repeatable.",
)
@click.option(
    "--exclusion-penalty",
    metavar="W",
    type=click.FloatRange(0, 1),
    help="The share of its score that an item loses if all its terms are excluded. [default: 0.1]",
)
@options.measure_options()
@options.combine_option
@options.top_option("How many to list.", 10)
@click.option("--no-p-values", is_flag=True, help="Leave them out, which is quicker.")
@table_output
@with_workers
@with_tables("ontology", "annotations", "ic")
def command(
    terms: tuple[str, ...],
    phenopacket: str | None,
    no_p_values: bool,
    output: str | None,
    **settings: Any,
) -> None:
    """Rank diseases, genes or other items against some terms, such as a patient's phenotypes.

    A TERM is a CURIE, an IRI, a label, a list of them in one argument, or a phenopacket's .json
    file. Each row shows which of the item's terms matched, and how likely that is by chance.
    """
    from owlnets.similarity import Similarity
    from owlnets.similarity.arguments import check_plain_table

    if not terms and not phenopacket:
        raise click.UsageError("Give at least one TERM, or --phenopacket.")
    check_readable(phenopacket)
    if output:
        check_plain_table(output)
    query = [*terms, Path(phenopacket)] if phenopacket else terms
    names = ("measure", "combine", "top", "excluded", "exclusion_penalty")
    chosen = given({name: settings.pop(name) for name in names})
    ranking = Similarity(**settings).rank(query, p_values=not no_p_values, **chosen)
    show_table(_readable(ranking) if not output and sys.stdout.isatty() else ranking, output)
    _note_doubts(ranking)


def _readable(ranking: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    lines = pl.col("matches")
    if "conflicts" in ranking.columns:
        conflicts = pl.col("conflicts").list.eval("Has the excluded " + pl.element())
        lines = pl.concat_list(lines, conflicts)
    return ranking.select(
        pl.when(pl.col("tied") > 1)
        .then(pl.format("{}=", "rank"))
        .otherwise(pl.format("{}", "rank"))
        .alias("rank"),
        "score",
        pl.col("^p_(value|adjusted)$").round_sig_figs(2),
        item=pl.concat_str("target_label", "target", separator="\n", ignore_nulls=True),
        matches=lines.list.join("\n"),
    )


def _note_doubts(ranking: pl.DataFrame) -> None:
    from owlnets.similarity.enrichment import SIGNIFICANT

    rank, tied = ranking.select("rank", "tied").row(-1)
    if unlisted := rank - 1 + tied - ranking.height:
        note(f"Rank {rank} is a tie of {tied:,}, and --top leaves out {unlisted:,} of them.")
    if "p_adjusted" in ranking.columns and (ranking["p_adjusted"] > SIGNIFICANT).all():
        note(f"None of these matches better than chance (adjusted p-value up to {SIGNIFICANT}).")
