"""A user's table of pairs, read alike for every kind of comparison."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import polars as pl

from owlnets import tables
from owlnets.errors import InputError, listing, warn
from owlnets.network import Links
from owlnets.network.names import NodeNames
from owlnets.tables import Table, TableSchema

_PAIRS = TableSchema(
    {
        "score": "similarity value",
        "count": "counts n frequency occurrences co_occurrences",
        "weight": "",
    },
    ("source", "target"),
    tables.end_columns,
)


@dataclass(frozen=True)
class PairTable:
    """A user's table of pairs, with the ends as typed."""

    table: Table
    sources: pl.Series
    targets: pl.Series

    @classmethod
    def read(cls, pairs: object, *names: NodeNames) -> PairTable:
        """From a file, a DataFrame, `Links`, or a list of rows. The pairs are of these `names`."""
        knows = (lambda cell: any(each.matches(cell) for each in names)) if names else None
        source = pairs.table if isinstance(pairs, Links) else pairs
        schema = _PAIRS if names else replace(_PAIRS, in_order=("source", "target", "count"))
        table = tables.read_table(source, schema, knows, name="the table of pairs")
        return cls(table, table.filled("source"), table.filled("target"))

    def check(
        self, find_source: Callable[[str], object], find_target: Callable[[str], object]
    ) -> None:
        """Look each name up. The first unknown one is reported with its line, others by name."""
        failures: dict[str, tuple[int, InputError]] = {}
        for names, find in ((self.sources, find_source), (self.targets, find_target)):
            for row in names.is_first_distinct().arg_true():
                try:
                    find(names[row])
                except InputError as error:
                    failures.setdefault(names[row], (row, error))
                if len(failures) > 20:  # each costs a search for near names
                    break
        if failures:
            first, *others = sorted(failures, key=lambda name: failures[name][0])
            more = f" Also not found: {listing(others, 20)}." if others else ""
            raise self.table.error(failures[first][0], f"{failures[first][1]}{more}")

    def scores(self) -> pl.Series:
        """The column named as a score, or else the only other one."""
        others = [name for name in self.table.cells.columns if name not in ("source", "target")]
        column = self.table.column("score", "weight") or (others[0] if len(others) == 1 else None)
        if column is None:
            raise InputError(f"{self.table.name} needs a column 'score' beside the two terms.")
        return self._numbers(column)

    def counts(self) -> pl.Series:
        """The column named as a count, or the third where there is no header; otherwise ones."""
        column = self.table.column("count", "weight")
        if column is None:
            if self.table.cells.width > 2:
                warn(f"{self.table.name} has no column 'count', so each of its rows counts once.")
            return pl.ones(len(self.sources), eager=True)
        counts = self._numbers(column)
        self.table.refuse(counts < 0, column, "is below 0")
        return counts

    def _numbers(self, column: str) -> pl.Series:
        self.table.filled(column)
        return self.table.numbers(column)
