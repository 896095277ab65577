from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli import options, prediction_options
from owlnets.cli.output import note, printable, show_links
from owlnets.cli.table_options import with_tables

if TYPE_CHECKING:
    from owlnets.network import Links


@click.command()
@click.argument("network", metavar="NET")
@prediction_options.method
@prediction_options.top
@click.option(
    "--from",
    "from_nodes",
    metavar="NODE",
    multiple=True,
    help="Only links of this IRI, CURIE or label; repeatable.",
)
@options.pairs
@click.option("--edge-type", metavar="TYPE", help="Only links of this edge type.")
@click.option(
    "--exclude", metavar="LINKS", help="Links that were rejected. Their pairs are not proposed."
)
@prediction_options.candidates
@click.option(
    "--evidence/--no-evidence", default=True, help="Give each link's strongest supporting paths."
)
@options.table_output
@prediction_options.with_scoring_options
@with_tables("network", "pairs", "exclude")
def command(network: str, output: str | None, **choices: Any) -> None:
    """Propose the links that a network most likely lacks."""
    from owlnets.errors import counted
    from owlnets.formats import check_links_path
    from owlnets.prediction import predict

    if output:
        check_links_path(output)
    links = predict(network, **options.given(choices))
    if used := links.parameters.get("used"):
        note(f"auto used {used}.")
    if sys.stdout.isatty() and choices["evidence"] and not output:
        links = _show_evidence(links)
    show_links(links, output)
    if output:
        note(f"Wrote {counted(len(links), 'link')} to {output}.")


def _show_evidence(links: Links) -> Links:
    """Paths are too long for a column of a terminal, so they come first, a line each. Gives the links without them."""
    from owlnets.network import Links
    from owlnets.network.readable import evidence_paths, readable_links

    for source, target, paths in (
        readable_links(links).select("source", "target", "evidence").drop_nulls().rows()
    ):
        click.secho(printable(f"{source}, {target}"), bold=True)
        click.echo(printable("".join(f"  {path}\n" for path in evidence_paths(paths))))
    return Links(links.table.drop("evidence"), links.parameters, links.network)
