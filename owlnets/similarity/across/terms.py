"""One numbering for the annotated terms of both sides, and the way there from what people type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets.arguments import as_list
from owlnets.errors import InputError
from owlnets.similarity.across.sides import Side
from owlnets.similarity.pair_table import PairTable

# The numbers of a term that has no gene, and of a name that is no term of either side.
UNANNOTATED, UNKNOWN = -1, -2


class TermIndex:
    """`rows` lists each side's annotated terms, as rows of its network. Those of the source side are numbered first."""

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
        """`name`, `number`, `iri` and `label`. A name is looked for on the given side first, then on the other."""
        typed = pl.Series("name", as_list(names), pl.String, strict=False).to_frame()
        found = [
            (name, *self._find(name, side, strict))
            for name in typed["name"].unique(maintain_order=True)
        ]
        columns = {"name": pl.String, "number": pl.Int64, "iri": pl.String, "label": pl.String}
        distinct = pl.DataFrame(found, columns, orient="row")
        return typed.join(distinct, on="name", how="left", maintain_order="left")

    def read_pairs(self, pairs: Any, *, strict: bool = True) -> PairTable:
        """If `strict`, a name that is no term of either side is an error that gives its line."""
        table = PairTable.read(pairs, *(side.network.names for side in self._sides))
        if strict:
            table.check(
                lambda name: self._find(name, 0, strict), lambda name: self._find(name, 1, strict)
            )
        return table

    def _find(self, name: str, side: int, strict: bool) -> tuple[Any, ...]:
        found, outside = [], False
        for place in (side, 1 - side):
            rows = self._sides[place].network.names.matches(name)
            inside = [row for row in rows if self._sides[place].within[row]]
            outside |= bool(rows) and not inside
            if len(inside) == 1:
                found.append(
                    (int(self._number_of_row[place][inside[0]]), *self._nodes[place].row(inside[0]))
                )
        if found:
            return min(found, key=lambda term: term[0] == UNANNOTATED)
        if not strict:
            return UNKNOWN, None, None
        if outside:
            raise InputError(
                f"The term {name!r} is in neither {self._sides[0].name} nor {self._sides[1].name}, which are being "
                "compared. Choose other parts with --source and --target."
            )
        return (
            self._sides[side].network.names.row(name, "term"),
            None,
            None,
        )  # which raises, with the reason
