"""A node's neighbours in columns, where long labels can be read. `drawings.html` draws them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

_ROW, _HEADING, _MARGIN = 22, 30, 14


@dataclass(frozen=True)
class Branch:
    """One relation of a node, with the neighbours that are drawn. `side` is 1 right, -1 left."""

    direction: str
    relation: str
    total: int
    side: int
    y: float
    leaves: list[dict[str, Any]]


@dataclass(frozen=True)
class Star:
    """A node at x = 0, halfway down, with its neighbours in a column on one side or on both."""

    sides: int
    height: float
    branches: list[Branch]
    shown: int
    total: int


def star(edges: pl.DataFrame, sides: int, most: int = 18) -> Star:
    """`edges` is a neighbourhood. About `most` go on a side, shared fairly among the relations."""
    groups = edges.partition_by("direction", "relation_label")
    # A node's own statements, such as its parents, are few and matter most.
    groups = sorted(groups, key=lambda group: (group["direction"][0] == "in", -len(group)))
    groups = groups[: 5 * sides]
    each = max(
        size
        for size in range(1, most * sides + 1)
        if sum(min(size, len(g)) for g in groups) <= most * sides
    )
    columns: list[list[tuple[pl.DataFrame, int]]] = [[] for _ in range(sides)]
    for group in groups:
        drawn = group.head(each)
        for part in drawn.iter_slices(math.ceil(len(drawn) / sides) if len(drawn) > most else most):
            min(columns, key=_height).append((part, len(group)))
    height = max(120, *map(_height, columns)) + 2 * _MARGIN
    branches = [
        branch
        for side, column in zip((1, -1), columns, strict=False)
        for branch in _branches(column, side, height)
    ]
    return Star(sides, height, branches, sum(len(branch.leaves) for branch in branches), len(edges))


def _height(column: list[tuple[pl.DataFrame, int]]) -> int:
    return sum(_HEADING + _ROW * len(part) for part, _ in column)


def _branches(column: list[tuple[pl.DataFrame, int]], side: int, height: float) -> Iterator[Branch]:
    top = (height - _height(column)) / 2
    for part, total in column:
        leaves = [
            row | {"y": top + _HEADING + _ROW * (place + 0.5)}
            for place, row in enumerate(part.to_dicts())
        ]
        yield Branch(
            part["direction"][0], part["relation_label"][0], total, side, top + _HEADING - 7, leaves
        )
        top += _HEADING + _ROW * len(part)
