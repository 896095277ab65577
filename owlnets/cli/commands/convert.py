import click

from owlnets.cli import query_options
from owlnets.cli.output import note
from owlnets.cli.table_options import with_tables


@click.command()
@click.argument("source", metavar="NET")
@click.argument("target", metavar="NET")
@click.option(
    "--weight",
    metavar="COLUMN",
    help="Take the edges' weights from this column: its heading or its number.",
)
@query_options.names
@with_tables("source")
def command(source: str, target: str, weight: str | None, names: dict[str, str]) -> None:
    """Convert a network to another format, told by the end of the name.

    \b
    Read and written: .nets .tsv .csv .xlsx .parquet .graphml .gml .gexf .cyjs .kgx.tsv .triples
    Read only:        .sif .mitab, SSSOM, CTD
    Written only:     .nt
    Add .gz to compress. Only .nets keeps the OWL behind the edges.
    """
    from owlnets.formats import check_network_path, read_network

    check_network_path(target)
    network = read_network(source, weight=weight)
    if names:
        network = network.with_derived_names(names)
    network.write(target)
    note(f"Wrote {target}: {network}.")
