"""What callers pass, in one form and checked, alike for every kind of comparison."""

import math
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TypeAlias

from owlnets.arguments import Names, as_list
from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.network import Network
from owlnets.tables import separator_of

if TYPE_CHECKING:
    from owlnets.sources import SourceLike

OntologyLike: TypeAlias = "Network | SourceLike"
# The settings that made some scores, as links record them: JSON values.
Parameters = Mapping[str, Any]


def in_pairs(first: Names, second: Names) -> tuple[list[str], list[str]]:
    first, second = as_list(first), as_list(second)
    if len(first) != len(second):
        raise InputError(
            "Pairs need two lists of one length, "
            f"and these have {len(first):,} and {len(second):,}. "
            "For each against each, ask for a matrix."
        )
    return first, second


def check_min_score(min_score: float) -> float:
    if not math.isfinite(min_score):
        raise InputError(f"The least score must be a finite number, not {min_score}.")
    return min_score


def check_plain_table(path: FilePath) -> None:
    separator_of(path)
    if re.search(r"\.(sssom|kgx\w*)\.tsv", PurePath(path).name.lower()):
        raise InputError(
            f"This result is written as a plain table, which {path} is not. "
            "End it in .tsv or .parquet."
        )
