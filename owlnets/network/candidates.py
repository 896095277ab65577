"""Which nodes may stand at each end of a new link, whether or not they have such an edge."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets.network.edge_types import EdgeType

Mask = NDArray[np.bool_]
Side = Literal["source", "target"]
SIDES: tuple[Side, Side] = ("source", "target")

_TEXT, _TEXTS = pl.String(), pl.List(pl.String)
_ENDS = pl.Schema({"edge_type": _TEXT, "side": _TEXT, "role": _TEXT, "nodes": _TEXTS})
_UNLINKED = pl.Schema({"iri": _TEXT, "label": _TEXT, "identifiers": _TEXTS, "synonyms": _TEXTS})


class End(NamedTuple):
    """One end of an edge type takes the holders of `role`, or these `nodes`, or else any node."""

    edge_type: str
    side: Side
    role: str | None = None
    nodes: list[str] | None = None


class Candidates:
    """What the maker of a network knew of its possible links.

    `ends` has the columns of `End`. An end that it leaves out takes the holders of its own role.
    `unlinked` names concepts that may stand at an end, but are in no solution and so no nodes.
    """

    def __init__(self, ends: pl.DataFrame | None = None, unlinked: pl.DataFrame | None = None):
        self.ends = _shaped(ends, _ENDS).sort("edge_type", "side")
        self.unlinked = _shaped(unlinked, _UNLINKED).sort("iri")

    @classmethod
    def of(cls, ends: Iterable[End], unlinked: pl.DataFrame | None = None) -> "Candidates":
        columns = zip(_ENDS, zip(*ends, strict=True), strict=False)
        table = pl.DataFrame([pl.Series(name, values, _ENDS[name]) for name, values in columns])
        return cls(table if table.height else None, unlinked)


class Masks:
    """`Candidates` as Boolean arrays over the rows of a node table. Shared ones are read-only."""

    def __init__(self, candidates: Candidates, nodes: pl.DataFrame) -> None:
        self._nodes, self._ends = nodes, candidates.ends
        keys = self._ends.select("edge_type", "side").rows()
        self._places = {key: place for place, key in enumerate(keys)}
        self._holders: dict[str, Mask] = {}
        self._alike: dict[str, Mask] = {}

    def is_recorded(self, edge_type: EdgeType) -> bool:
        return any((edge_type.name, side) in self._places for side in SIDES)

    def allowed(self, edge_type: EdgeType, side: Side, *, alike: bool = False) -> Mask:
        place = self._places.get((edge_type.name, side))
        if place is None:
            return self.holders(role_of(edge_type, side))
        role, iris = self._ends["role"][place], self._ends["nodes"][place]
        if role is not None:
            return self.holders(role)
        mask = self.alike(role_of(edge_type, side)) if alike else np.ones(self._nodes.height, bool)
        return mask if iris is None else mask & self._nodes["iri"].is_in(iris.implode()).to_numpy()

    def holders(self, role: str) -> Mask:
        if role not in self._holders:
            held = self._nodes["roles"].list.contains(role).to_numpy()
            # An isolated node of a plain graph has no role, and is a node all the same.
            self._holders[role] = _frozen(held | (self._roleless & (role == EdgeType.source_role)))
        return self._holders[role]

    def alike(self, role: str) -> Mask:
        """The nodes with no role, or with one that some holder of this role also has."""
        if role not in self._alike:
            related = self._nodes["roles"].filter(self.holders(role)).explode().unique()
            rows = self._held.filter(pl.col("roles").is_in(related.implode()))["row"].to_numpy()
            mask = self._roleless.copy()
            mask[rows] = True
            self._alike[role] = _frozen(mask)
        return self._alike[role]

    @cached_property
    def _held(self) -> pl.DataFrame:
        return self._nodes.select("roles").with_row_index("row").explode("roles").drop_nulls()

    @cached_property
    def _roleless(self) -> Mask:
        return (self._nodes["roles"].list.len() == 0).to_numpy()


def role_of(edge_type: EdgeType, side: Side) -> str:
    return edge_type.source_role if side == "source" else edge_type.target_role


def _frozen(mask: Mask) -> Mask:
    mask.setflags(write=False)
    return mask


def _shaped(table: pl.DataFrame | None, schema: pl.Schema) -> pl.DataFrame:
    if table is None:
        return pl.DataFrame(schema=schema)
    return table.with_columns(
        (pl.col(name) if name in table.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in schema.items()
    ).select(schema.names())
