"""One numbering for the annotated terms of both sides, and the way there from what people type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets import tables
from owlnets.errors import InputError
from owlnets.network import Links
from owlnets.network.links import LINK_COLUMNS, end_columns
from owlnets.similarity.across.sides import Side
from owlnets.similarity.comparisons import as_list
from owlnets.tables import Table

# The numbers of a term that has no gene, and of a name that is no term of either side.
UNANNOTATED, UNKNOWN = -1, -2
_HEADINGS = (
    *LINK_COLUMNS,
    "bp",
    "mf",
    "cc",
    "process",
    "function",
    "component",
    "phenotype",
    "doid",
    "hpo_id",
    "count",
)


class TermIndex:
    """`rows` lists each side's annotated terms, as rows of its network. Those of the source side are numbered first."""

    def __init__(self, sides: tuple[Side, Side], rows: Sequence[NDArray[np.intp]]) -> None:
        self._sides, self._nodes = sides, [side.network.nodes.select("iri", "label") for side in sides]
        self.numbers = np.split(np.arange(len(rows[0]) + len(rows[1])), [len(rows[0])])
        self._number_of_row = [np.full(len(side.within), UNANNOTATED) for side in sides]
        for lookup, annotated, numbers in zip(self._number_of_row, rows, self.numbers, strict=True):
            lookup[annotated] = numbers
        self.described = pl.concat(
            nodes[annotated] for nodes, annotated in zip(self._nodes, rows, strict=True)
        ).rechunk()

    def find(self, names: Iterable[str], side: int, *, strict: bool = True) -> pl.DataFrame:
        """`name`, `number`, `iri` and `label`. A name is looked for on the given side first, then on the other."""
        typed = pl.DataFrame({"name": as_list(names)}, schema={"name": pl.String})
        found = [(name, *self._find(name, side, strict)) for name in typed["name"].unique(maintain_order=True)]
        columns = {"name": pl.String, "number": pl.Int64, "iri": pl.String, "label": pl.String}
        distinct = pl.DataFrame(found, columns, orient="row")
        return typed.join(distinct, on="name", how="left", maintain_order="left")

    def _find(self, name: str, side: int, strict: bool) -> tuple[Any, ...]:
        found, outside = [], False
        for place in (side, 1 - side):
            rows = self._sides[place].network.names.matches(name)
            inside = [row for row in rows if self._sides[place].within[row]]
            outside |= bool(rows) and not inside
            if len(inside) == 1:
                found.append((int(self._number_of_row[place][inside[0]]), *self._nodes[place].row(inside[0])))
        if found:
            return min(found, key=lambda term: term[0] == UNANNOTATED)
        if not strict:
            return UNKNOWN, None, None
        if outside:
            raise InputError(
                f"The term {name!r} is in neither {self._sides[0].name} nor {self._sides[1].name}, which are being "
                "compared. Choose other parts with --source and --target."
            )
        return self._sides[side].network.names.row(name, "term"), None, None  # which raises, with the reason


@dataclass(frozen=True)
class PairTable:
    """A user's table of pairs of terms, with the ends as typed."""

    table: Table
    sources: pl.Series
    targets: pl.Series
    others: list[str]

    @classmethod
    def read(cls, pairs: Any) -> PairTable:
        """From a file, a DataFrame, `Links`, or a list of rows."""
        if isinstance(pairs, PairTable):
            return pairs
        if isinstance(pairs, Links):
            pairs = pairs.table
        elif isinstance(pairs, list | tuple):
            pairs = pl.DataFrame(list(pairs), orient="row")
        is_frame = isinstance(pairs, pl.DataFrame)
        table = tables.table_of(pairs, "the table of pairs") if is_frame else tables.read_table(pairs, _HEADINGS)
        ends = end_columns(table.cells.columns, table.name)
        others = [column for column in table.cells.columns if column not in ends]
        return cls(table, table.filled(ends[0]), table.filled(ends[1]), others)

    def values(self, *headings: str, least: float = -np.inf) -> pl.Series | None:
        """The numbers under one of these headings, or else in the only other column."""
        column = self.table.column(*headings) or (self.others[0] if len(self.others) == 1 else None)
        if column is None:
            return None
        self.table.filled(column)
        numbers = self.table.numbers(column)
        self.table.refuse(numbers < least, column, f"is below {least:g}")
        return numbers
