import click

from owlnets.cli import query_options
from owlnets.cli.table_options import with_tables


def _checked(ctx: click.Context, param: click.Parameter, path: str) -> str:
    from owlnets.report import check_figure_path

    check_figure_path(path)
    return path


_output = click.option(
    "-o", "--output", metavar="FILE", required=True, callback=_checked, help="A .svg, .png or .pdf."
)


@click.group()
def command() -> None:
    """Save one of the report's plots."""


@command.command("query")
@click.argument("query")
@query_options.nodes
@_output
def query_graph(query: str, nodes: tuple[str, ...], output: str) -> None:
    """The query graph, with NETS nodes, restrictions and edges marked."""
    from pathlib import Path

    from owlnets import explain, report

    report.save_figure(report.plot_query(explain(Path(query), nodes)), output)


@command.command()
@click.argument("net")
@click.option(
    "--around",
    metavar="NODE",
    multiple=True,
    help="Draw what surrounds this IRI, CURIE or label; repeatable.",
)
@click.option(
    "--most", metavar="N", type=int, default=80, show_default=True, help="The most nodes to draw."
)
@_output
@with_tables("net")
def network(net: str, around: tuple[str, ...], most: int, output: str) -> None:
    """The network, or a readable part of a large one."""
    from owlnets import report

    report.save_figure(report.plot_network(net, around=around, most=most), output)


@command.command()
@click.argument("net")
@click.argument("owl_net")
@_output
@with_tables("net", "owl_net")
def representations(net: str, owl_net: str, output: str) -> None:
    """The OWL representation beside the abstraction."""
    from owlnets import report

    report.save_figure(report.plot_representations(net, owl_net), output)


@command.command()
@click.argument("nets", metavar="NET...", nargs=-1, required=True)
@_output
@with_tables("nets")
def degrees(nets: tuple[str, ...], output: str) -> None:
    """The degree CCDF with its power-law fit."""
    from owlnets import report

    report.save_figure(report.plot_degrees({str(net): net for net in nets}), output)


@command.command()
@click.argument("table")
@_output
@with_tables("table")
def evaluation(table: str, output: str) -> None:
    """AUC and precision against the hidden fraction, from a table that `evaluate` wrote."""
    from owlnets import report, tables
    from owlnets.report.charts import MEASURES

    numbers = ("hold_out", *MEASURES)
    read = tables.read_table(table, tables.TableSchema(dict.fromkeys(("method", *numbers), "")))
    figures = read.cells.with_columns(read.numbers(name) for name in numbers if read.column(name))
    report.save_figure(report.plot_evaluation(figures), output)
