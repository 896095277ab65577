from typing import Any

import click

from owlnets.cli.commands.similarity.shared import Request, comparison_options, ontology_options


@click.command()
@ontology_options(needs_annotations=False)
@click.argument("terms", metavar="[TERM]...", nargs=-1)
@comparison_options
def command(terms: tuple[str, ...], measure: str, request: Request, **loading: Any) -> None:
    """Compare terms, and show each pair's most informative common ancestor.

    A TERM is a CURIE, an IRI or a label. Every two of them are compared; a single one gets its nearest neighbours.
    """
    from owlnets.similarity import Similarity

    request.answer(terms, lambda: Similarity(**loading).terms(measure))
