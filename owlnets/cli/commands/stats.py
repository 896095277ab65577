import json
import sys
from dataclasses import asdict
from typing import Any

import click

from owlnets.cli import options
from owlnets.cli.output import show_table
from owlnets.cli.table_options import with_tables


@click.command()
@click.argument("paths", metavar="NET...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
@click.option(
    "--exact", is_flag=True, help="Estimate nothing, however long paths and cliques take."
)
@click.option("--include-predicted", is_flag=True, help="Count predicted edges too.")
@click.option(
    "--compare",
    is_flag=True,
    help="Compare two networks over random samples, with Mann-Whitney U tests.",
)
@click.option("--role", metavar="ROLE", help="With --compare: draw nodes of this role.")
@click.option(
    "--samples",
    metavar="N",
    type=click.IntRange(min=2),
    default=100,
    show_default=True,
    help="With --compare: how many.",
)
@click.option(
    "--size",
    metavar="N",
    type=click.IntRange(min=1),
    default=50,
    show_default=True,
    help="With --compare: nodes in each.",
)
@options.seed
@options.table_output
@options.with_workers
@with_tables("paths")
def command(
    paths: tuple[str, ...],
    as_json: bool,
    compare: bool,
    exact: bool,
    include_predicted: bool,
    output: str | None,
    seed: int,
    **sampling: Any,
) -> None:
    """Show the statistics of networks, side by side.

    They are of the undirected network. On a large one, paths and cliques are estimated, and marked
    so.
    """
    import polars as pl

    from owlnets import tables
    from owlnets.network import statistics

    if as_json and output:
        raise click.UsageError("--json prints to standard output, so it does not go with --output.")
    if output:
        tables.separator_of(output)
    if sampling["role"] and not compare:
        raise click.UsageError("--role goes with --compare.")
    if compare:
        if len(paths) != 2 or include_predicted:
            raise click.UsageError("--compare takes two networks, and no --include-predicted.")
        table = statistics.compare(*paths, seed=seed, exact=exact, **sampling)
        document = table.to_dicts()
    else:
        results = {
            str(path): statistics.statistics(
                path, seed=seed, exact=exact, include_predicted=include_predicted
            )
            for path in paths
        }
        table = statistics.side_by_side(results)
        document = [{"network": path} | asdict(result) for path, result in results.items()]
        if sys.stdout.isatty() and not output:
            texts = {
                path: list(map(result.text, table["statistic"])) for path, result in results.items()
            }
            table = table.select("statistic").hstack(pl.DataFrame(texts))
        elif not output or tables.separator_of(output):
            table = table.with_columns(pl.col(pl.Float64).cast(pl.String).str.strip_suffix(".0"))
    if as_json:
        click.echo(json.dumps(document, indent=2))
    else:
        show_table(table, output)
