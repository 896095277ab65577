"""What callers pass, in one form and checked, alike for every kind of comparison."""

import math
import re
import sys
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl

from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.tables import separator_of

Names = str | Iterable[Any]


def as_list(names: Names | None) -> list[Any]:
    if names is None:
        return []
    if isinstance(names, str):
        return [names]
    if isinstance(names, np.ndarray):
        return names.tolist()
    if isinstance(names, pl.Series):
        return names.to_list()
    return names if isinstance(names, list) else list(names)


def in_pairs(first: Names, second: Names) -> tuple[list[Any], list[Any]]:
    first, second = as_list(first), as_list(second)
    if len(first) != len(second):
        raise InputError(
            f"Pairs need two lists of one length, and these have {len(first):,} and {len(second):,}. "
            "For each against each, ask for a matrix."
        )
    return first, second


def as_frame(table: Any) -> pl.DataFrame | None:
    """A polars or pandas DataFrame as a polars one, and None for anything else.

    A pandas index of names, and not of row numbers, becomes the first column. Neither pandas nor pyarrow is needed.
    """
    if isinstance(table, pl.DataFrame):
        return table
    if "pandas" not in sys.modules or not isinstance(table, sys.modules["pandas"].DataFrame):
        return None
    if any(table.index.names) or table.index.dtype.kind not in "iu":
        table = table.reset_index(names=[name or "index" for name in table.index.names], allow_duplicates=True)
    if table.columns.has_duplicates:
        raise InputError(f"The table has two columns named {table.columns[table.columns.duplicated()][0]!r}.")
    # One empty cell makes pandas hold whole numbers, such as NCBI's identifiers, as floats. This undoes that.
    columns = {
        str(name): [None if is_empty else _text(cell) for cell, is_empty in zip(cells, cells.isna(), strict=True)]
        for name, cells in table.convert_dtypes().items()
    }
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String))


def _text(cell: Any) -> str | None:
    return ("|".join(map(str, cell)) if isinstance(cell, list | tuple | set | np.ndarray) else str(cell)) or None


def check_top(top: int) -> int:
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    return top


def check_least(min_score: float) -> float:
    if not math.isfinite(min_score):
        raise InputError(f"The least score must be a finite number, not {min_score}.")
    return min_score


def check_plain_table(path: FilePath) -> None:
    separator_of(path)
    if re.search(r"\.(sssom|kgx\w*)\.tsv", PurePath(path).name.lower()):
        raise InputError(f"This result is written as a plain table, which {path} is not. End it in .tsv or .parquet.")
