from typing import Any

import click

from owlnets.cli.options import OutputFile, network_output
from owlnets.cli.output import note, show_table
from owlnets.cli.query_options import with_abstraction_options
from owlnets.cli.source_options import with_source_options


@click.command("abstract")
@click.argument("query", type=click.Path(dir_okay=False))
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@network_output
@click.option(
    "--owl-graph",
    cls=OutputFile,
    metavar="NET",
    help="Also save the OWL representation network; without -o, only that.",
)
@with_abstraction_options
@with_source_options
def command(
    query: str,
    sources: tuple[str, ...],
    output: str | None,
    owl_graph: str | None,
    source_options: dict[str, Any],
    **options: Any,
) -> None:
    """Build the abstraction network of a SPARQL query.

    A SOURCE is an RDF or OBO file (also gzipped), a store folder or an endpoint's URL. Several
    files merge.
    """
    import warnings
    from pathlib import Path

    import owlnets
    from owlnets.abstraction.emptiness import EmptyResult
    from owlnets.formats import check_network_path
    from owlnets.formats.rows import edge_rows
    from owlnets.query import read_query

    for name in filter(None, (output, owl_graph)):
        check_network_path(name)
    warnings.simplefilter("error", EmptyResult)
    parsed = read_query(Path(query))
    source = owlnets.open(*sources, **source_options)
    networks = {}
    if output or not owl_graph:
        networks[output] = owlnets.abstract(parsed, source, **options)
    if owl_graph:
        shared = {name: options[name] for name in ("nodes", "language", "label_properties", "plan")}
        networks[owl_graph] = owlnets.owl_graph(parsed, source, **shared)
    for path, network in networks.items():
        if path:
            network.write(path)
            note(f"Wrote {path}: {network}.")
        else:
            show_table(edge_rows(network))
