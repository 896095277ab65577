"""A user's table of pairs, read alike for every kind of comparison."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from owlnets import tables
from owlnets.errors import InputError, warn
from owlnets.network import Links
from owlnets.network.ends import end_columns
from owlnets.network.links import LINK_COLUMNS
from owlnets.network.names import NodeNames
from owlnets.similarity.row_numbers import without_row_numbers
from owlnets.tables import Table

SCORES = ("score", "similarity", "weight", "value")
COUNTS = ("count", "counts", "n", "frequency", "occurrences", "co_occurrences", "weight")
_SAMPLE_ROWS = 20
_HEADINGS = [
    *LINK_COLUMNS,
    *["bp", "mf", "cc", "process", "function", "component", "phenotype", "doid", "hpo_id", "count"],
]


@dataclass(frozen=True)
class PairTable:
    """A user's table of pairs, with the ends as typed."""

    table: Table
    sources: pl.Series
    targets: pl.Series
    others: list[str]

    @classmethod
    def read(cls, pairs: Any, *names: NodeNames) -> PairTable:
        """From a file, a DataFrame, `Links`, or a list of rows. A first row that pairs two of `names` is no header."""
        if isinstance(pairs, Links):
            pairs = pairs.table
        if not isinstance(pairs, str | os.PathLike):
            table = tables.table_of(_frame_of(pairs), "the table of pairs")
        else:
            table = tables.read_table(
                pairs, _HEADINGS, is_data=lambda row: _starts_with_a_pair(row, names)
            )
            table = _below_header(table, names)
        table = without_row_numbers(table)
        ends = _ends(table, names)
        others = [name for name in table.cells.columns if name not in ends]
        return cls(table, table.filled(ends[0]), table.filled(ends[1]), others)

    def check(self, find_source: Callable[[str], Any], find_target: Callable[[str], Any]) -> None:
        """Look each name up, so that an unknown one is reported with its line."""
        for names, find in ((self.sources, find_source), (self.targets, find_target)):
            for name in names.unique(maintain_order=True).to_list():
                try:
                    find(name)
                except InputError as error:
                    line = self.table.lines.filter(names == name)[0]
                    raise InputError(f"{self.table.name}, line {line}: {error}") from None

    def scores(self) -> pl.Series:
        """The column named as a score, or else the only other one."""
        column = self.table.column(*SCORES) or (self.others[0] if len(self.others) == 1 else None)
        if column is None:
            raise InputError(f"{self.table.name} needs a column 'score' beside the two terms.")
        return self._numbers(column)

    def counts(self) -> pl.Series:
        """The column named as a count, or a third with no name; otherwise ones, since `pmid` is no count."""
        nameless = len(self.others) == 1 and self.others[0].startswith("column_")
        column = self.others[0] if nameless else self.table.column(*COUNTS)
        if column is None:
            if self.others:
                warn(f"{self.table.name} has no column 'count', so each of its rows counts once.")
            return pl.ones(len(self.sources), eager=True)
        counts = self._numbers(column)
        self.table.refuse(counts < 0, column, "is below 0")
        return counts

    def _numbers(self, column: str) -> pl.Series:
        self.table.filled(column)
        return self.table.numbers(column)


def _frame_of(pairs: Any) -> pl.DataFrame:
    if (frame := tables.as_frame(pairs)) is not None:
        return frame
    rows = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    if not all(
        isinstance(row, Collection) and not isinstance(row, str) and len(row) == len(rows[0])
        for row in rows
    ):
        raise InputError(
            "Pairs are a file, a DataFrame, Links, or a list of rows of one length, such as [(a, b)]."
        )
    if rows and isinstance(rows[0], Mapping):
        return pl.DataFrame(rows, infer_schema_length=None)
    columns = list(zip(*rows, strict=True)) or [(), ()]
    return pl.DataFrame(
        [
            pl.Series(f"column_{n}", cells, pl.String, strict=False)
            for n, cells in enumerate(columns)
        ]
    )


def _starts_with_a_pair(row: list[str], names: tuple[NodeNames, ...]) -> bool:
    # "disease" and "phenotype" are terms too, but side by side they are headings.
    if len(row) < 2 or all(tables.heading_of(cell) in (*_HEADINGS, "disease") for cell in row[:2]):
        return False
    return all(_is_known(cell, names) for cell in row[:2])


def _is_known(cell: str | None, names: tuple[NodeNames, ...]) -> bool:
    return cell is not None and any(each.matches(cell) for each in names)


def _below_header(table: Table, names: tuple[NodeNames, ...]) -> Table:
    """Headings of the user's own, such as `hpo1` and `hpo2`, are words that name nothing, above a row that does."""
    if table.has_header or table.cells.height < 2:
        return table
    first, second = table.cells.head(2).rows()
    is_data = any(cell and (_is_known(cell, names) or re.search(r":|\d\d", cell)) for cell in first)
    if is_data or not any(_is_known(cell, names) for cell in second[:2]):
        return table
    warn(
        f"{table.name}, line {table.lines[0]} names nothing that is known, and was taken for a header."
    )
    return replace(table, cells=table.cells.slice(1), lines=table.lines.slice(1))


def _ends(table: Table, names: tuple[NodeNames, ...]) -> tuple[str, str]:
    """The two columns that hold the pairs: not the scores, the row numbers, or the labels beside identifiers."""
    columns = [column for column in table.cells.columns if column not in (*SCORES, *COUNTS)]
    if {"source", "target"} <= set(columns) or len(columns) <= 2:
        return end_columns(columns, table.name)
    sample = table.cells.head(_SAMPLE_ROWS)

    def meanings(column: str) -> list[list[list[int]]]:
        return [[each.matches(cell or "") for each in names] for cell in sample[column]]

    def keep(fits: Callable[[str], Any]) -> list[str]:
        kept = list(filter(fits, columns))
        return kept if len(kept) > 1 else columns

    if (
        table.has_header and columns[0] == "column_1"
    ):  # the rows' own names, as pandas and R write them
        columns = columns[1:]
    columns = keep(lambda column: not re.search(r"(^|_)(name|label)(_?\w)?$", column))
    columns = keep(lambda column: any(_is_known(cell, names) for cell in sample[column]))
    if names:
        columns = keep(
            lambda column: column == columns[0] or meanings(column) != meanings(columns[0])
        )
    return end_columns(columns, table.name)
