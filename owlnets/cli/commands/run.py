from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from owlnets.cli import options, prediction_options
from owlnets.cli.output import note, show_table
from owlnets.cli.query_options import with_abstraction_options
from owlnets.cli.source_options import with_source_options

if TYPE_CHECKING:
    from owlnets.workflow import Results


@click.command("run")
@click.argument("inputs", metavar="[QUERY] SOURCE...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False),
    help="The folder for the results.",
)
@prediction_options.method
@prediction_options.top
@prediction_options.max_per_node(3)
@prediction_options.with_splits("0.1, 0.3 and 0.5", 2)
@prediction_options.candidates
@options.seed
@with_abstraction_options
@with_source_options
@options.with_workers
def command(
    inputs: tuple[str, ...],
    output: str,
    source_options: dict[str, Any],
    **choices: Any,
) -> None:
    """Do the whole job: abstract, evaluate, predict, OWL, report.

    With no QUERY it takes that of `suggest` and saves it in DIR, or decodes a plain ontology.
    """
    from pathlib import Path

    import owlnets
    from owlnets.workflow import is_source

    query, sources = (None, inputs) if is_source(inputs[0]) else (Path(inputs[0]), inputs[1:])
    if any(
        Path(name).suffix.lower() in (".rq", ".sparql") for name in sources if "://" not in name
    ):
        raise owlnets.InputError("Give the query first, and then the sources.")
    opened = owlnets.open(*sources, **source_options)
    save_and_show(owlnets.run(query, opened, **options.given(choices)), output)


def save_and_show(results: Results, output: str) -> None:
    from owlnets.network.readable import readable_links

    if results.accuracy:
        note(str(results.accuracy))
    if results.notice:
        note(results.notice)
    paths = results.write(output)
    note(f"Network: {results.network}.")
    if results.links is not None and len(results.links):
        note(f"Top predictions ({results.links.table['method'][0]}):")
        show_table(
            readable_links(results.links.head(10)).select("source", "relation", "target", "score")
        )
    note(
        f"Wrote {', '.join(path.name for path in paths)} in {output}.\nOpen {paths[-1]} in a "
        "browser."
    )
