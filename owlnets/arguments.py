"""What callers pass to any part of the library, in one form and checked."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from owlnets.errors import InputError
from owlnets.files import FilePath

Names = str | Iterable[Any]
# A file, a polars or pandas DataFrame, or rows.
TableLike = FilePath | pl.DataFrame | Iterable[Sequence[object]]


def as_list(names: Names | float | None) -> list[Any]:
    """One value, several or None, as a list."""
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [names]
    if isinstance(names, np.ndarray):
        return names.tolist()
    if isinstance(names, pl.Series):
        return names.to_list()
    return names if isinstance(names, list) else list(names)


def check_top(top: int) -> int:
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    return top
