import click

from owlnets.cli.options import OutputFile
from owlnets.cli.output import note
from owlnets.cli.table_options import with_tables


@click.command("to-owl")
@click.argument("net", metavar="NET")
@click.argument("links", metavar="[LINKS]", required=False)
@click.option(
    "-o",
    "--output",
    cls=OutputFile,
    metavar="FILE",
    help=(
        "Write to this file (.ttl, .nt, .owl, .rdf, .jsonld, .trig or .nq) in place of standard "
        "output."
    ),
)
@click.option(
    "--edge-type",
    "edge_types",
    metavar="TYPE",
    multiple=True,
    help="Write only this edge type; repeatable.",
)
@click.option(
    "--standalone",
    is_flag=True,
    help="For opening the file by itself: declare classes, keep restrictions blank.",
)
@with_tables("net", "links")
def command(
    net: str, links: str | None, output: str | None, edge_types: tuple[str, ...], standalone: bool
) -> None:
    """Write links as OWL, marked as predictions.

    Without LINKS, write the edges of NET. For similarities, NET may be the ontology, or be left
    out.
    """
    from owlnets import files, tables
    from owlnets.errors import counted
    from owlnets.writeback import to_owl
    from owlnets.writeback.owl import format_of

    if output:
        format_of(output)
    # A table holds no templates, so by itself it can only be links.
    only_links = links is None and files.extension(net) in tables.EXTENSIONS
    inputs = (None, net) if only_links else (net, links)
    owl = to_owl(*inputs, edge_types=edge_types or None, standalone=standalone)
    if output:
        owl.write(output)
        rows = counted(owl.links.height, "link" if inputs[1] else "edge")
        note(f"Wrote {counted(len(owl), 'triple')} for {rows} to {output}.")
    else:
        click.echo(owl.turtle().encode(), nl=False)
