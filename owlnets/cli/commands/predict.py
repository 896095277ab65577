"""`owlnets predict`, and the options that it shares with `owlnets evaluate`."""

from typing import Any

import click

from owlnets.cli import options
from owlnets.cli.output import note, show_links


def describe_methods() -> str:
    from owlnets.prediction import predictors

    return f"One of: {', '.join(predictors())}."


def scoring_options(command: options.Command) -> options.Command:
    shared: list[Any] = [
        click.option("--weighted", is_flag=True, help="Put edge weights into the formulas; auto always sees them."),
        click.option("--include-predicted", is_flag=True, help="Treat edges that were predicted earlier as facts."),
        click.option("--katz-beta", type=float, metavar="B", help="Katz's damping. [default: 0.001]"),
        click.option(
            "--restart", metavar="P", default=0.15, show_default=True, help="Rooted PageRank's chance to restart."
        ),
        options.seed,
        options.with_workers,
    ]
    for option in reversed(shared):
        command = option(command)
    return command


@click.command()
@click.argument("network", metavar="NET")
@click.option(
    "--method", metavar="M", default="auto", show_default=True, cls=options.LazyHelp, describe=describe_methods
)
@click.option("--top", metavar="K", type=click.IntRange(min=1), help="How many links to give. [default: 20]")
@click.option("--from", "from_nodes", metavar="NODE", multiple=True, help="Only links of this IRI, CURIE or label.")
@click.option("--pairs", metavar="FILE", help="Score these pairs: one row for each, in order.")
@click.option("--edge-type", metavar="T", help="Only links of this edge type.")
@click.option("--exclude", metavar="LINKS", help="Links that were rejected. Their pairs are not proposed.")
@options.candidates
@click.option("--evidence/--no-evidence", default=True, help="Give each link's strongest supporting paths.")
@options.table_output
@scoring_options
def command(network: str, output: str | None, **choices: Any) -> None:
    """Propose the links that a network most likely lacks."""
    from owlnets.errors import counted
    from owlnets.network.formats import check_links_path
    from owlnets.prediction import predict

    if output:
        check_links_path(output)
    links = predict(network, **choices)
    if used := links.parameters.get("used"):
        note(f"auto used {used}.")
    show_links(links, output)
    if output:
        note(f"Wrote {counted(len(links), 'link')} to {output}.")
