from typing import Any

import click

from owlnets.cli.commands.similarity.options import (
    combine_option,
    measure_options,
    ontology_options,
    request_options,
)
from owlnets.cli.commands.similarity.request import Request
from owlnets.cli.options import table_output, with_workers
from owlnets.cli.table_options import with_tables


@click.command()
@ontology_options(needs_annotations=True)
@click.argument("items", metavar="[ITEM]...", nargs=-1)
@click.option("--items", "listed", metavar="FILE", help="Compare the items of this list.")
@measure_options()
@combine_option
@request_options
@table_output
@with_workers
@with_tables("ontology", "annotations", "ic", "pairs", "listed")
def command(items: tuple[str, ...], measure: str, combine: str, **given: Any) -> None:
    """Compare genes, diseases or other items by the terms that they are annotated to.

    An ITEM is an identifier, a symbol or a name. Every two of them are compared; a single one gets
    its nearest neighbours.
    """
    from owlnets.similarity import Similarity

    request = Request.taken_from(given)
    request.answer(items, lambda: Similarity(**given).sets(measure, combine))
