"""One numbering for the annotated terms of both sides, and the way there from what people type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets.arguments import TableLike, as_list
from owlnets.errors import InputError, listing
from owlnets.similarity.across.sides import Side
from owlnets.similarity.pair_table import PairTable

# The numbers of a term that has no gene, and of a name that is no term of either side.
UNANNOTATED, UNKNOWN = -1, -2


class TermIndex:
    """Numbers the annotated terms, those of the source side first.

    `rows` lists each side's annotated terms, as rows of its network.
    """

    def __init__(self, sides: tuple[Side, Side], rows: Sequence[NDArray[np.intp]]) -> None:
        self._sides, self._nodes = (
            sides,
            [side.network.nodes.select("iri", "label") for side in sides],
        )
        self.numbers = np.split(np.arange(len(rows[0]) + len(rows[1])), [len(rows[0])])
        self._number_of_row = [np.full(len(side.within), UNANNOTATED) for side in sides]
        for lookup, annotated, numbers in zip(self._number_of_row, rows, self.numbers, strict=True):
            lookup[annotated] = numbers
        self.described = pl.concat(
            nodes[annotated] for nodes, annotated in zip(self._nodes, rows, strict=True)
        ).rechunk()

    def find(self, names: Iterable[str], side: int, *, strict: bool = True) -> pl.DataFrame:
        """`name`, `number`, `iri` and `label`, from the given side, or else from the other."""
        typed = pl.Series("name", as_list(names), pl.String, strict=False).to_frame()
        distinct_names = typed["name"].unique(maintain_order=True).to_list()
        if strict:
            self._require(distinct_names, side)
        found = [(name, *self._find(name, side)) for name in distinct_names]
        columns = {"name": pl.String, "number": pl.Int64, "iri": pl.String, "label": pl.String}
        distinct = pl.DataFrame(found, columns, orient="row")
        return typed.join(distinct, on="name", how="left", maintain_order="left")

    def read_pairs(self, pairs: TableLike, *, strict: bool = True) -> PairTable:
        """If `strict`, a name that is no term of either side is an error that gives its line."""
        table = PairTable.read(pairs, *(side.network.names for side in self._sides))
        if strict:
            table.check(
                lambda name: self._require([name], 0), lambda name: self._require([name], 1)
            )
        return table

    def _find(self, name: str, side: int) -> tuple[int, str | None, str | None]:
        found = []
        for place in (side, 1 - side):
            rows = self._sides[place].network.names.matches(name)
            inside = [row for row in rows if self._sides[place].within[row]]
            if len(inside) == 1:
                iri, label = self._nodes[place].row(inside[0])
                found.append((int(self._number_of_row[place][inside[0]]), iri, label))
        return min(found, key=lambda term: term[0] == UNANNOTATED, default=(UNKNOWN, None, None))

    def _require(self, names: list[str], side: int) -> None:
        missing = [name for name in names if self._find(name, side)[0] == UNKNOWN]
        if not missing:
            return
        outside = [
            name
            for name in missing
            if any(len(each.network.names.matches(name)) == 1 for each in self._sides)
        ]
        unknown = (name for name in missing if name not in outside)
        lines = [self._sides[side].network.names.why_not_found(unknown, "term")]
        if outside:
            lines.append(
                f"These terms are in neither {self._sides[0].name} nor {self._sides[1].name}, "
                f"which are being compared: {listing(map(repr, outside), 500)}. "
                "Choose other parts with --source and --target."
            )
        raise InputError("\n".join(filter(None, lines)))
