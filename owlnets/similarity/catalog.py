"""The terms or the items that can be compared: from names to rows, and from rows to labels."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from owlnets.arguments import Names, as_list
from owlnets.network.hierarchy import Rows
from owlnets.network.names import MAX_UNKNOWN, NodeNames, obo_curies

# From here on, one join is quicker than a look-up for each name.
_MANY = 50_000


@dataclass(frozen=True, eq=False)
class Catalog:
    """`table` has `id` and `label`. Its rows in `everything` are used when no names are given."""

    noun: str
    names: NodeNames
    table: pl.DataFrame
    everything: Rows

    def rows(self, names: Names | None) -> Rows:
        """Unknown names are an error that gives the nearest matches. None is everything."""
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
            return self.names.rows(typed, self.noun).astype(np.intp)

    def usable_rows(
        self, names: Names | None, *, fewest: int = 0, max_unknown: float = MAX_UNKNOWN
    ) -> Rows:
        """As `rows`, for a list that can do without a few of its names."""
        if names is None:
            return self.everything
        return self.names.usable_rows(as_list(names), self.noun, fewest, max_unknown)

    def described(self, rows: Rows, column: str) -> pl.DataFrame:
        """The identifier as `column`, with its label beside it. Row -1 gives nulls."""
        found = self.table.select(pl.all().gather(pl.Series(rows).replace(-1, None)))
        return found.rename({"id": column, "label": f"{column}_label"})

    @cached_property
    def short(self) -> pl.DataFrame:
        """`table` with OBO terms as CURIEs, and with both columns as one `phrase` for people."""
        table = self.table.with_columns(obo_curies(pl.col("id")))
        return table.with_columns(phrase=pl.coalesce(pl.format("{} ({})", "label", "id"), "id"))

    @cached_property
    def coded(self) -> "Catalog":
        """The same with categories in place of text, which keeps millions of links small."""
        columns = (
            column.cast(pl.Enum(column.drop_nulls().unique().sort())) for column in self.table
        )
        return replace(self, table=self.table.select(columns))

    @cached_property
    def _exact(self) -> tuple[pl.Series, pl.Series]:
        return pl.Series(list(self.names.exact)), pl.Series(
            list(self.names.exact.values()), dtype=pl.Int32
        )
