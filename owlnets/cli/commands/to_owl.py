import click

from owlnets.cli.output import note


@click.command("to-owl")
@click.argument("net", metavar="NET")
@click.argument("links", metavar="[LINKS]", required=False)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write .ttl, .nt, .owl, .rdf, .jsonld, .trig or .nq here. [default: Turtle on standard output]",
)
@click.option("--edge-type", "edge_types", metavar="TYPE", multiple=True, help="Write only this edge type. Repeatable.")
def command(net: str, links: str | None, output: str | None, edge_types: tuple[str, ...]) -> None:
    """Write LINKS as OWL, marked as predictions; without LINKS, the edges of NET."""
    from owlnets.errors import counted
    from owlnets.writeback import to_owl
    from owlnets.writeback.owl import format_of

    if output:
        format_of(output)
    owl = to_owl(net, links, edge_types=edge_types or None)
    if output:
        owl.write(output)
        note(f"Wrote {counted(len(owl), 'triple')} for {counted(owl.links.height, 'edge')} to {output}.")
    else:
        click.echo(owl.turtle().encode(), nl=False)
