"""The terms or the items that can be compared: from their names to rows, and from rows to what people read."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from owlnets.arguments import Names, as_list
from owlnets.network.names import NodeNames
from owlnets.similarity.hierarchy import Rows

# From here on, one join is quicker than a look-up for each name.
_MANY = 50_000


@dataclass(frozen=True, eq=False)
class Catalog:
    """`table` has `id` and `label`, and `everything` are the rows of it that take part when no names are given."""

    kind: str
    names: NodeNames
    table: pl.DataFrame
    everything: Rows

    def rows(self, names: Names | None) -> Rows:
        """An unknown name is an error that gives the nearest matches. None stands for everything."""
        if names is None:
            return self.everything
        typed = as_list(names)
        if len(typed) >= _MANY:
            known, rows = self._exact
            found = pl.Series(typed, dtype=pl.String, strict=False).replace_strict(
                known, rows, default=None
            )
            if not found.has_nulls():
                return found.to_numpy().astype(np.intp)
        try:
            return np.fromiter(map(self.names.exact.__getitem__, typed), np.intp, len(typed))
        except KeyError:
            loose = {name: self.names.row(name, self.kind) for name in dict.fromkeys(typed)}
            return np.fromiter(map(loose.__getitem__, typed), np.intp, len(typed))

    def described(self, rows: Rows, column: str) -> pl.DataFrame:
        """The identifier as `column`, with its label beside it. Row -1 gives nulls."""
        found = self.table.select(pl.all().gather(pl.Series(rows).replace(-1, None)))
        return found.rename({"id": column, "label": f"{column}_label"})

    @cached_property
    def coded(self) -> "Catalog":
        """The same with small codes in place of text, which keep a stream of millions of links light."""
        columns = (
            column.cast(pl.Enum(column.drop_nulls().unique().sort())) for column in self.table
        )
        return replace(self, table=self.table.select(columns))

    @cached_property
    def _exact(self) -> tuple[pl.Series, pl.Series]:
        return pl.Series(list(self.names.exact)), pl.Series(
            list(self.names.exact.values()), dtype=pl.Int32
        )
