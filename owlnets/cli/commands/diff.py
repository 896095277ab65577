from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from owlnets.cli import options
from owlnets.cli.output import note, show_links, show_table
from owlnets.cli.table_options import with_tables

if TYPE_CHECKING:
    import polars as pl


@click.command("diff")
@click.argument("old", metavar="OLD")
@click.argument("new", metavar="NEW")
@click.option(
    "--links",
    metavar="LINKS",
    help="Say what became of these: confirmed, entailed, contradicted, stale or open.",
)
@options.table_output
@with_tables("old", "new", "links")
def command(old: str, new: str, links: str | None, output: str | None) -> None:
    """List what changed between two networks, or what became of some links.

    OLD and NEW are network files, or ontologies to decode.
    """
    from owlnets.formats import check_links_path
    from owlnets.network import Links
    from owlnets.releases import as_release, diff

    if output:
        check_links_path(output)
    before = as_release(old)
    table = diff(before, new, links)
    is_for_reading = sys.stdout.isatty() and not output
    if links is None:
        show_table(_readable(table, "change", "item") if is_for_reading else table, output)
    elif is_for_reading:
        show_table(_readable(table, "status", "^decision$"))
    else:
        show_links(Links(table, network=before), output)
    note(_statuses(table) if links else _changes(table))


def _readable(table: pl.DataFrame, *first: str) -> pl.DataFrame:
    from owlnets.network import Links
    from owlnets.network.readable import readable_links

    return readable_links(Links(table)).select(*first, "source", "relation", "target", "reason")


def _changes(table: pl.DataFrame) -> str:
    from owlnets.errors import counted

    counts = table.group_by("item", "change", maintain_order=True).len().rows()
    said = ", ".join(f"{counted(count, item)} {change}" for item, change, count in counts)
    return f"{said}." if said else "The two have the same nodes and edges."


def _statuses(table: pl.DataFrame) -> str:
    """A line for each decision, since a confirmed link means something else if it was rejected."""
    from owlnets.errors import counted
    from owlnets.network import Links
    from owlnets.releases import STATUSES

    decisions = Links(table).decisions
    lines = []
    for (decision,), group in (
        table.with_columns(decisions)
        .sort("decision", nulls_last=True)
        .group_by("decision", maintain_order=True)
    ):
        noun = f"{decision or 'undecided'} link" if decisions.count() else "link"
        counts = dict(group["status"].value_counts().rows())
        said = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if status in counts)
        lines.append(f"Of {counted(group.height, noun)}: {said}.")
    return "\n".join(lines) or "There are no links."
