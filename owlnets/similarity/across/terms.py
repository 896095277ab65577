"""One numbering for the annotated terms of both sides, and the way there from what people type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets import tables
from owlnets.errors import InputError, warn
from owlnets.network import Links
from owlnets.network.links import LINK_COLUMNS, end_columns
from owlnets.similarity.across.sides import Side
from owlnets.similarity.comparisons import as_list
from owlnets.tables import Table

# The numbers of a term that has no gene, and of a name that is no term of either side.
UNANNOTATED, UNKNOWN = -1, -2
SCORES = ("score", "similarity", "weight", "value")
COUNTS = ("count", "counts", "n", "frequency", "occurrences", "co_occurrences", "weight")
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
        columns = table.cells.columns
        plain = [column for column in columns if column not in (*SCORES, *COUNTS)]
        bare = [column for column in plain if not column.endswith("_name")]
        ends = end_columns(bare if len(bare) > 1 else plain, table.name)
        return cls(table, table.filled(ends[0]), table.filled(ends[1]), [name for name in columns if name not in ends])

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
