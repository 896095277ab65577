import click

from owlnets.cli.output import note


@click.command()
@click.argument("source", metavar="NET")
@click.argument("target", metavar="NET")
@click.option("--weight", metavar="COLUMN", help="Take the edges' weights from this column: its heading or its number.")
@click.option(
    "--name",
    "names",
    metavar="TYPE=PHRASE",
    multiple=True,
    help="Show and export this edge type by this phrase or IRI. May be repeated.",
)
def command(source: str, target: str, weight: str | None, names: tuple[str, ...]) -> None:
    """Convert a network to another format, told by the end of the name.

    \b
    Read and written: .nets .tsv .csv .parquet .graphml .gml .gexf .cyjs .kgx.tsv .triples
    Written only:     .nt
    Add .gz to compress. Only .nets keeps the OWL behind the edges.
    """
    from owlnets.network.formats import check_network_path, read_network

    check_network_path(target)
    phrases = dict(map(_type_and_phrase, names))
    network = read_network(source, weight=weight)
    if phrases:
        network = network.with_derived_names(phrases)
    network.write(target)
    note(f"Wrote {target}: {network}.")


def _type_and_phrase(typed: str) -> tuple[str, str]:
    edge_type, _, phrase = (part.strip() for part in typed.partition("="))
    if not edge_type or not phrase:
        raise click.BadParameter(f"{typed!r} is not TYPE=PHRASE.", param_hint="--name")
    return edge_type, phrase
