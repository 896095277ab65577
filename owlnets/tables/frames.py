"""Take the data frames that people have."""

import sys
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import polars as pl

from owlnets.errors import InputError


def as_frame(table: Any) -> pl.DataFrame | None:
    """A polars or pandas DataFrame as a polars one, and None for anything else.

    A pandas index of names, and not of row numbers, becomes the first column.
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
    # One empty cell makes pandas hold whole numbers, such as NCBI's identifiers, as floats.
    columns = {
        str(name): [
            None if is_empty else _text(cell)
            for cell, is_empty in zip(cells, cells.isna(), strict=True)
        ]
        for name, cells in table.convert_dtypes().items()
    }
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))


def frame_of(table: object) -> pl.DataFrame:
    """A DataFrame, or a list of rows or of dicts. Floats after a pair are its weights."""
    if (frame := as_frame(table)) is not None:
        return frame
    rows: list[Any] = list(table) if isinstance(table, Iterable) else [table]
    if not all(_is_list(row) and len(row) == len(rows[0]) for row in rows):
        raise InputError("Expected a file, a DataFrame, or rows of one length, such as [(a, b)].")
    if rows and isinstance(rows[0], Mapping):
        return pl.DataFrame(rows, infer_schema_length=None)
    if not rows:
        return pl.DataFrame(schema=dict.fromkeys(("source", "target"), pl.String))
    columns = list(zip(*rows, strict=True))
    names = [f"column_{place}" for place in range(len(columns))]
    if len(columns) == 3 and all(isinstance(cell, float) for cell in columns[2]):
        names = ["source", "target", "weight"]
    texts = ([None if cell is None else _text(cell) for cell in cells] for cells in columns)
    return pl.DataFrame(dict(zip(names, texts, strict=True)), dict.fromkeys(names, pl.String))


def _is_list(cell: object) -> bool:
    return isinstance(cell, Collection) and not isinstance(cell, str)


def _text(cell: Any) -> str | None:
    return ("|".join(map(str, cell)) if _is_list(cell) else str(cell)) or None
