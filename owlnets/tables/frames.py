"""Take the data frames that people have."""

import sys
from collections.abc import Collection
from typing import Any

import polars as pl

from owlnets.errors import InputError


def as_frame(table: Any) -> pl.DataFrame | None:
    """A polars or pandas DataFrame as a polars one, and None for anything else.

    A pandas index of names, and not of row numbers, becomes the first column. Neither pandas nor pyarrow is needed.
    """
    if isinstance(table, pl.DataFrame):
        return table
    if "pandas" not in sys.modules or not isinstance(table, sys.modules["pandas"].DataFrame):
        return None
    if any(table.index.names) or table.index.dtype.kind not in "iu":
        table = table.reset_index(
            names=[name or "index" for name in table.index.names], allow_duplicates=True
        )
    if table.columns.has_duplicates:
        raise InputError(
            f"The table has two columns named {table.columns[table.columns.duplicated()][0]!r}."
        )
    # One empty cell makes pandas hold whole numbers, such as NCBI's identifiers, as floats. This undoes that.
    columns = {
        str(name): [
            None if is_empty else _text(cell)
            for cell, is_empty in zip(cells, cells.isna(), strict=True)
        ]
        for name, cells in table.convert_dtypes().items()
    }
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))


def _text(cell: Any) -> str | None:
    is_list = isinstance(cell, Collection) and not isinstance(cell, str)
    return ("|".join(map(str, cell)) if is_list else str(cell)) or None
