"""What callers pass, in one form and checked, alike for every kind of comparison."""

import math
import re
from pathlib import PurePath
from typing import Any

from owlnets.arguments import Names, as_list
from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.tables import separator_of


def in_pairs(first: Names, second: Names) -> tuple[list[Any], list[Any]]:
    first, second = as_list(first), as_list(second)
    if len(first) != len(second):
        raise InputError(
            f"Pairs need two lists of one length, and these have {len(first):,} and {len(second):,}. "
            "For each against each, ask for a matrix."
        )
    return first, second


def check_least(min_score: float) -> float:
    if not math.isfinite(min_score):
        raise InputError(f"The least score must be a finite number, not {min_score}.")
    return min_score


def check_plain_table(path: FilePath) -> None:
    separator_of(path)
    if re.search(r"\.(sssom|kgx\w*)\.tsv", PurePath(path).name.lower()):
        raise InputError(
            f"This result is written as a plain table, which {path} is not. End it in .tsv or .parquet."
        )
