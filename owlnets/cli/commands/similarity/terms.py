from typing import Any

import click

from owlnets.cli.commands.similarity.options import ontology_options, request_options
from owlnets.cli.commands.similarity.request import Request
from owlnets.cli.options import table_output, with_workers


@click.command()
@ontology_options(needs_annotations=False)
@click.argument("terms", metavar="[TERM]...", nargs=-1)
@request_options
@table_output
@with_workers
def command(terms: tuple[str, ...], measure: str, **given: Any) -> None:
    """Compare terms, and show each pair's most informative common ancestor.

    A TERM is a CURIE, an IRI or a label. Every two of them are compared; a single one gets its nearest neighbours.
    """
    from owlnets.similarity import Similarity

    request = Request.taken_from(given)
    request.answer(terms, lambda: Similarity(**given).terms(measure))
