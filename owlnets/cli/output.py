"""Tables go to a file or to standard output; all else goes to standard error."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    import polars as pl

    from owlnets.network import Links

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from users' data, with nothing left that a terminal would obey."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def note(message: str) -> None:
    click.echo(printable(message), err=True)


def show_table(table: pl.DataFrame, output: str | None = None) -> None:
    """Write to `output`; without one, align on a terminal and write TSV in a pipe."""
    from owlnets import tables

    if output:
        tables.write_table(table, output)
    elif sys.stdout.isatty():
        _align(tables.flattened(table))
    else:
        sys.stdout.flush()
        tables.write_delimited(table, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def show_links(links: Links, output: str | None = None) -> None:
    """As `show_table`; a terminal gets labels beside short identifiers in place of the columns for
    programs."""
    if output:
        links.write(output)
    else:
        from owlnets.network.readable import readable_links

        show_table(readable_links(links) if sys.stdout.isatty() else links.saved_table)


def _align(table: pl.DataFrame) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = Table(box=None, pad_edge=False, header_style="bold")
    for name, dtype in table.schema.items():
        shown.add_column(
            Text(printable(name)),
            justify="right" if dtype.is_numeric() else "left",
            overflow="fold",
        )
    for row in table.iter_rows():
        shown.add_row(*(Text(_cell(value)) for value in row))
    Console().print(shown)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return "" if value is None else printable(str(value))
