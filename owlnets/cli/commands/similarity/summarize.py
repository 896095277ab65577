import sys
from typing import Any

import click

from owlnets.cli.commands.similarity import options
from owlnets.cli.commands.similarity.request import check_readable
from owlnets.cli.options import given, table_output
from owlnets.cli.output import show_table
from owlnets.cli.table_options import with_tables


@click.command()
@options.ontology_options(needs_annotations=False)
@click.option(
    "--terms",
    metavar="FILE",
    required=True,
    help="A list of terms with the best first, or a table of terms and their p-values.",
)
@options.measure_options("lin")
@options.similarity_option
@table_output
@with_tables("ontology", "annotations", "ic", "terms")
def command(
    terms: str, measure: str, similarity: float | None, output: str | None, **loading: Any
) -> None:
    """Group a long list of terms by similarity, and name a representative for each group."""
    import polars as pl

    from owlnets.similarity import Similarity
    from owlnets.similarity.arguments import check_plain_table

    check_readable(terms)
    if output:
        check_plain_table(output)
    table = Similarity(**loading).summarize(terms, measure, **given({"similarity": similarity}))
    if not output and sys.stdout.isatty():
        is_member = pl.col("term") != pl.col("representative")
        label = pl.when(is_member).then("  " + pl.col("label")).otherwise("label")
        table = table.select("group", "term", label.alias("label"), "similarity")
    show_table(table, output)
