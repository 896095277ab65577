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
@click.argument("query", type=click.Path(dir_okay=False))
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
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
@prediction_options.with_splits("0.1, 0.3 and 0.5", 2)
@prediction_options.candidates
@options.seed
@with_abstraction_options
@with_source_options
@options.with_workers
def command(
    query: str,
    sources: tuple[str, ...],
    output: str,
    source_options: dict[str, Any],
    **choices: Any,
) -> None:
    """Do the whole job: abstract, evaluate, predict, OWL, report."""
    from pathlib import Path

    import owlnets

    results = owlnets.run(
        Path(query), owlnets.open(*sources, **source_options), **options.given(choices)
    )
    save_and_show(results, output)


def save_and_show(results: Results, output: str) -> None:
    from owlnets.network.readable import readable_links

    paths = results.write(output)
    note(f"Network: {results.network}.")
    if results.evaluation is not None:
        scores = results.evaluation.drop_nulls("auc_attached").drop_nans("auc_attached")
        for best in (
            scores.sort("hold_out", "auc_attached", descending=[False, True]).head(1).to_dicts()
        ):
            note(
                f"Best with {best['hold_out']:.0%} of edges hidden: {best['method']}, AUC {best['auc_attached']:.2f}."
            )
    if results.links is not None and len(results.links):
        note(f"Top predictions ({results.links.table['method'][0]}):")
        show_table(
            readable_links(results.links.head(10)).select("source", "relation", "target", "score")
        )
    note(
        f"Wrote {', '.join(path.name for path in paths)} in {output}.\nOpen {paths[-1]} in a browser."
    )
