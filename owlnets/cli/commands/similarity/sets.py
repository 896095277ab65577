from typing import Any

import click

from owlnets.cli.commands.similarity.shared import Request, combine_option, comparison_options, ontology_options


@click.command()
@ontology_options(needs_annotations=True)
@click.argument("items", metavar="[ITEM]...", nargs=-1)
@combine_option
@comparison_options
def command(items: tuple[str, ...], measure: str, combine: str, request: Request, **loading: Any) -> None:
    """Compare genes, diseases or other items by the terms that they are annotated to.

    An ITEM is an identifier, a symbol or a name. Every two of them are compared; a single one gets its nearest
    neighbours.
    """
    from owlnets.similarity import Similarity

    request.answer(items, lambda: Similarity(**loading).sets(measure, combine))
