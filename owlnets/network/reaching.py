"""The steps that can be reached from some nodes. SciPy would take longer to import than this."""

from collections import defaultdict

import polars as pl


def is_reached(sources: pl.Series, targets: pl.Series, starts: pl.Series) -> pl.Series:
    """For each step from a source to a target, whether a path from one of the starts takes it."""
    onward = defaultdict(list)
    for source, target in zip(sources, targets, strict=True):
        onward[source].append(target)
    waiting = starts.to_list()
    while waiting:
        waiting += onward.pop(waiting.pop(), ())
    return ~sources.is_in(list(onward))
