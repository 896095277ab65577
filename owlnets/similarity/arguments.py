"""What callers pass, in one form and checked, alike for every kind of comparison."""

import math
import re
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
    if isinstance(names, str) or not isinstance(names, Iterable):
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
