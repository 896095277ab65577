import click

from owlnets.cli import query_options
from owlnets.cli.output import printable


@click.command("explain")
@click.argument("query", type=click.Path(dir_okay=False))
@query_options.nodes
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
def command(query: str, nodes: tuple[str, ...], as_json: bool) -> None:
    """Show a query's NETS nodes and edges, and why.

    Also prints the augmented query. No data is read.
    """
    import json
    from pathlib import Path

    from owlnets.query import explain

    explanation = explain(Path(query), nodes)
    click.echo(
        json.dumps(explanation.to_dict(), indent=2) if as_json else printable(str(explanation))
    )
