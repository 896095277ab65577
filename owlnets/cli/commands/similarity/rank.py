import sys
from typing import Any

import click

from owlnets.cli.commands.similarity.options import combine_option, ontology_options, top_option
from owlnets.cli.options import table_output, with_workers
from owlnets.cli.output import show_table


@click.command()
@ontology_options(needs_annotations=True)
@click.argument("terms", metavar="TERM...", nargs=-1, required=True)
@combine_option
@top_option("How many to list.", 10)
@table_output
@with_workers
def command(
    terms: tuple[str, ...], measure: str, combine: str, top: int, output: str | None, **loading: Any
) -> None:
    """Rank diseases, genes or other items against some terms, such as a patient's phenotypes.

    A TERM is a CURIE, an IRI or a label, or a list of them in one argument.
    Each row shows which of the item's terms matched.
    """
    import polars as pl

    from owlnets.similarity import Similarity
    from owlnets.similarity.arguments import check_plain_table

    if output:
        check_plain_table(output)
    ranking = Similarity(**loading).rank(terms, measure, combine, top)
    if not output and sys.stdout.isatty():
        matches = pl.col("matches").list.join("\n")
        ranking = ranking.select(
            "rank", "score", item="target", label="target_label", matches=matches
        )
    show_table(ranking, output)
