from typing import Any

import click

from owlnets.cli.commands.similarity.options import (
    measure_options,
    ontology_options,
    request_options,
)
from owlnets.cli.commands.similarity.request import Request
from owlnets.cli.options import table_output, with_workers
from owlnets.cli.table_options import with_tables


@click.command()
@ontology_options(needs_annotations=False)
@click.argument("terms", metavar="[TERM]...", nargs=-1)
@click.option("--terms", "listed", metavar="FILE", help="Compare the terms of this list.")
@measure_options()
@request_options
@table_output
@with_workers
@with_tables("ontology", "annotations", "ic", "pairs", "listed")
def command(terms: tuple[str, ...], measure: str, **given: Any) -> None:
    """Compare terms, and show each pair's most informative common ancestor.

    A TERM is a CURIE, an IRI or a label. Every two of them are compared; a single one gets its
    nearest neighbours.
    """
    from owlnets.similarity import Similarity

    request = Request.taken_from(given)
    request.answer(terms, lambda: Similarity(**given).terms(measure))
