from __future__ import annotations

import shutil
import sys
from typing import TYPE_CHECKING, Any

import click

from owlnets.cli import options, prediction_options
from owlnets.cli.output import note, show_table
from owlnets.cli.table_options import with_tables

if TYPE_CHECKING:
    import polars as pl

_WIDE_TERMINAL = 160


@click.command()
@click.argument("network", metavar="NET")
@click.option(
    "--method",
    "methods",
    metavar="M",
    multiple=True,
    cls=options.LazyHelp,
    describe=lambda: f"{prediction_options.describe_methods()} Repeatable. [default: all]",
)
@prediction_options.with_splits("0.1", 5)
@prediction_options.candidates
@click.option(
    "--against",
    metavar="NET",
    help="Hide nothing, and test on the new edges of a later release or gold list.",
)
@click.option(
    "--paper",
    is_flag=True,
    help="The paper's experiment: the formulas, 7 fractions, 100 repeats, all pairs.",
)
@click.option(
    "--beside", metavar="NET", help="Evaluate this network too, such as the OWL representation."
)
@click.option("--by-edge-type", is_flag=True, help="Add rows for each edge type.")
@click.option("--by-relation", is_flag=True, help="Add rows for each relation of each edge type.")
@click.option(
    "--top",
    metavar="L",
    type=click.IntRange(min=1),
    help="The L of precision. [default: the number hidden]",
)
@click.option(
    "--hits",
    metavar="K",
    type=int,
    multiple=True,
    default=(10, 100),
    show_default=True,
    help="The k of hits@k; repeatable.",
)
@click.option(
    "--max-pairs",
    metavar="N",
    type=click.IntRange(min=1),
    help="With more candidates than this, estimate from a sample. "
    "[default: from 15 to 300 million, by the methods and repeats]",
)
@options.table_output
@prediction_options.with_scoring_options
@with_tables("network", "against", "beside")
def command(network: str, output: str | None, **choices: Any) -> None:
    """Measure how well each predictor finds edges that are hidden from it."""
    from owlnets import tables
    from owlnets.prediction import evaluate

    if output:
        tables.separator_of(output)
    table = evaluate(network, **options.given(choices))
    if sys.stdout.isatty() and not output:
        _show_on_terminal(table)
    else:
        show_table(table, output)
    _conclude(table, choices["paper"])


def _show_on_terminal(table: pl.DataFrame) -> None:
    """The main columns, and the further figures in a second table where one would be too wide."""
    names = [
        name
        for name in ("network", "edge_type", "relation", "method", "hold_out")
        if name in table.columns
    ]
    table = table.with_columns(
        table[name].fill_null("(all)") for name in ("edge_type", "relation") if name in names
    )
    main = ["filtered_mrr", "filtered_hits_at_10", "auc_attached", "precision"]
    further = ["auc", "auc_sd", "average_precision", "^hits_at_.*$"]
    if shutil.get_terminal_size().columns >= _WIDE_TERMINAL:
        show_table(table.select(*names, *main, *further))
    else:
        show_table(table.select(*names, *further))
        click.echo()
        show_table(table.select(*names, *main))


def _conclude(table: pl.DataFrame, paper: bool) -> None:
    import polars as pl

    if "edge_type" in table.columns:
        table = table.filter(pl.col("edge_type").is_null())
    for used in (
        table.filter(pl.col("method") == "auto", pl.col("used") != "auto")["used"].unique().sort()
    ):
        note(
            "Where too few edges were left to learn from, auto fell back on a single score. It "
            f"used: {used}."
        )
    if table["method"].n_unique() == 1:
        return
    least = table.filter(pl.col("hold_out") == pl.col("hold_out").min()).drop_nulls("filtered_mrr")
    for row in least.top_k(1, by="filtered_mrr").iter_rows(named=True):
        note(
            f"Best on statements{_where(row)}: {row['method']}, with the right answer in its top "
            f"10 for {row['filtered_hits_at_10']:.0%} of the questions."
        )
    half = table.filter(pl.col("hold_out") == 0.5).sort(
        "auc", descending=True, nulls_last=True, maintain_order=True
    )
    firsts = (
        half.unique("network", keep="first", maintain_order=True)
        if "network" in half.columns
        else half.head(1)
    )
    if paper:
        for row in firsts.iter_rows(named=True):
            note(
                f"The paper's choice{_where(row)}, by AUC with half hidden: {row['method']} "
                f"({row['auc']:.3f})."
            )
    best = table.filter("best", pl.col("hold_out") == pl.col("hold_out").min())
    for row in best.iter_rows(named=True):
        metric = "auc" if row["auc_attached"] is None else "auc_attached"
        note(f"Best by {metric}{_where(row)}: {row['method']} ({row[metric]:.3f}).")


def _where(row: dict[str, Any]) -> str:
    return " for the network beside" if row.get("network") == "beside" else ""
