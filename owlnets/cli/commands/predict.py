from typing import Any

import click

from owlnets.cli import options, prediction_options
from owlnets.cli.output import note, show_links


@click.command()
@click.argument("network", metavar="NET")
@prediction_options.method
@prediction_options.top
@click.option(
    "--from", "from_nodes", metavar="NODE", multiple=True, help="Only links of this IRI, CURIE or label; repeatable."
)
@click.option("--pairs", metavar="FILE", help="Score these pairs: one row for each, in order.")
@click.option("--edge-type", metavar="T", help="Only links of this edge type.")
@click.option("--exclude", metavar="LINKS", help="Links that were rejected. Their pairs are not proposed.")
@prediction_options.candidates
@click.option("--evidence/--no-evidence", default=True, help="Give each link's strongest supporting paths.")
@options.table_output
@prediction_options.with_scoring_options
def command(network: str, output: str | None, **choices: Any) -> None:
    """Propose the links that a network most likely lacks."""
    from owlnets.errors import counted
    from owlnets.network.formats import check_links_path
    from owlnets.prediction import predict

    if output:
        check_links_path(output)
    links = predict(network, **options.given(choices))
    if used := links.parameters.get("used"):
        note(f"auto used {used}.")
    show_links(links, output)
    if output:
        note(f"Wrote {counted(len(links), 'link')} to {output}.")
