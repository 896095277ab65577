"""Bring a network's tables into one form and one order, whatever the order of the input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from owlnets.errors import InputError, listing
from owlnets.network.edge_types import EdgeType
from owlnets.network.vocabulary import LINKED_TO

EDGE_KEY = ("source", "relation", "target", "edge_type")
_EDGE_DEFAULTS: dict[str, tuple[Any, Any]] = {
    "relation": (LINKED_TO, pl.String),
    "edge_type": ("edge", pl.String),
    "weight": (1.0, pl.Float64),
    "predicted": (False, pl.Boolean),
    "mirror": (False, pl.Boolean),
}
_MERGES = {"weight": np.maximum, "predicted": np.logical_and, "mirror": np.logical_and}
_NODE_COLUMNS: dict[str, Any] = {
    "iri": pl.String,
    "label": pl.String,
    "identifiers": pl.List(pl.String),
    "roles": pl.List(pl.String),
}


@dataclass(frozen=True)
class _Coded:
    """Edges as arrays, with a number for each text. The numbers sort as the texts do."""

    source: np.ndarray
    relation: np.ndarray
    target: np.ndarray
    edge_type: np.ndarray
    weight: np.ndarray
    predicted: np.ndarray
    mirror: np.ndarray


def canonical(
    edges: pl.DataFrame, nodes: pl.DataFrame | None, given: Mapping[str, EdgeType]
) -> tuple[pl.DataFrame, pl.DataFrame, dict[str, EdgeType]]:
    """The edges with their ends' rows, the nodes, and the edge types.

    The work is done on numbers, not on text.
    """
    edges, nodes = _checked_edges(edges), _checked_nodes(nodes)
    names, (edge_type, _) = _numbered(edges["edge_type"], list(given))
    types = [given.get(name) or EdgeType(name) for name in names]
    backward = [definition.reverse_relation for definition in types if definition.reverse_relation]
    relations, (relation, reverse) = _numbered(edges["relation"], backward)
    iris, (rows, source, target) = _numbered(nodes["iri"], edges["source"], edges["target"])
    for twice in iris.filter(np.bincount(rows, minlength=len(iris)) > 1).head(1):
        raise InputError(f"The node table has {twice} more than once. Give each node one row.")
    coded = _Coded(
        source, relation, target, edge_type, *(edges[name].to_numpy() for name in _MERGES)
    )
    nodes = _node_table(nodes, rows, iris, coded, types)
    coded = _merged(_with_mirrors(coded, types, reverse))
    texts = {"source": iris, "relation": relations, "target": iris, "edge_type": names}
    columns = vars(coded) | {
        name: values.gather(getattr(coded, name)) for name, values in texts.items()
    }
    indexed = pl.DataFrame(columns | {"source_row": coded.source, "target_row": coded.target})
    return indexed, nodes, {definition.name: definition for definition in types}


def _numbered(*columns: pl.Series | list[str]) -> tuple[pl.Series, list[np.ndarray]]:
    """The distinct texts of all columns, sorted, and each column as places among them.

    Each text is hashed once.
    """
    texts = pl.concat([pl.Series("text", column, pl.String) for column in columns], rechunk=True)
    first_use = (
        texts.to_frame()
        .with_row_index()
        .select(pl.col("index").min().over("text"))
        .to_series()
        .to_numpy()
    )
    distinct = np.flatnonzero(first_use == np.arange(len(texts)))
    distinct = distinct[texts.gather(distinct).arg_sort().to_numpy()]
    place = np.empty(len(texts), np.int32)
    place[distinct] = np.arange(len(distinct))
    ends = np.cumsum([len(column) for column in columns])
    return texts.gather(distinct), np.split(place[first_use], ends[:-1])


def _checked_edges(edges: pl.DataFrame) -> pl.DataFrame:
    if not {"source", "target"} <= set(edges.columns):
        raise InputError(
            "Edges need the columns 'source' and 'target', and these have: "
            f"{listing(edges.columns)}."
        )
    edges = edges.with_columns(
        pl.col("source", "target").cast(pl.String),
        *(
            (
                pl.col(name).cast(dtype).fill_null(value)
                if name in edges.columns
                else pl.lit(value, dtype)
            ).alias(name)
            for name, (value, dtype) in _EDGE_DEFAULTS.items()
        ),
    ).select(*EDGE_KEY, "weight", "predicted", "mirror")
    if edges["source"].has_nulls() or edges["target"].has_nulls():
        raise InputError("An edge has no source or no target.")
    for row in np.flatnonzero(~np.isfinite(edges["weight"].to_numpy()))[:1]:
        source, _, target, _, weight, *_ = edges.row(row)
        raise InputError(
            f"The edge from {source} to {target} has the weight {weight}. Weights must be finite."
        )
    return edges


def _checked_nodes(nodes: pl.DataFrame | None) -> pl.DataFrame:
    if nodes is None:
        return pl.DataFrame(schema=_NODE_COLUMNS)
    nodes = nodes.with_columns(
        (pl.col(name) if name in nodes.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in _NODE_COLUMNS.items()
    ).select(*_NODE_COLUMNS, pl.exclude(*_NODE_COLUMNS))
    if nodes["iri"].has_nulls():
        raise InputError("A row of the node table has no IRI.")
    return nodes


def _node_table(
    nodes: pl.DataFrame, rows: np.ndarray, iris: pl.Series, edges: _Coded, types: Sequence[EdgeType]
) -> pl.DataFrame:
    """A row for each IRI, with the roles that it was given and those of its asserted edges."""
    given = nodes["roles"].to_frame().with_columns(row=rows).explode("roles").drop_nulls()
    sides = [role for edge_type in types for role in (edge_type.source_role, edge_type.target_role)]
    names, (given_roles, role_of_side) = _numbered(given["roles"], sides)
    asserted = ~edges.predicted
    source_side = (2 * edges.edge_type + edges.mirror)[asserted]
    ends = [edges.source[asserted], edges.target[asserted]]
    holders = np.concatenate([given["row"].to_numpy(), *ends], dtype=np.int64)
    roles = np.concatenate([given_roles, role_of_side[source_side], role_of_side[source_side ^ 1]])
    held = np.sort(holders * len(names) + roles)
    holders, roles = np.divmod(held[_starts_of_runs(held)], max(len(names), 1))
    listed = pl.DataFrame({"row": holders, "roles": names.gather(roles)})
    listed = listed.set_sorted("row").group_by("row", maintain_order=True).agg("roles")
    identifiers = pl.col("identifiers")
    if (nodes["identifiers"].list.len() > 1).any():
        identifiers = identifiers.list.eval(pl.element().unique().sort())
    return _spread(nodes, rows, len(iris)).with_columns(
        iri=iris,
        identifiers=identifiers.fill_null([]),
        roles=pl.lit(_spread(listed, listed["row"].to_numpy(), len(iris))["roles"]).fill_null([]),
    )


def _spread(table: pl.DataFrame, rows: np.ndarray, height: int) -> pl.DataFrame:
    """A table of `height` rows, with those of `table` at `rows` and nulls elsewhere."""
    if np.array_equal(rows, np.arange(height)):
        return table
    origin = np.full(height, table.height)
    origin[rows] = np.arange(table.height)
    return table.vstack(table.clear(1))[origin]


def _with_mirrors(
    edges: _Coded, types: Sequence[EdgeType], reverse_relations: np.ndarray
) -> _Coded:
    """`reverse_relations` are those of the types that have one."""
    reverse_of = np.full(len(types), -1, np.int32)
    reverse_of[[bool(edge_type.reverse_relation) for edge_type in types]] = reverse_relations
    rows = np.flatnonzero(
        np.array([edge_type.two_way for edge_type in types], bool)[edges.edge_type] & ~edges.mirror
    )
    reverse = reverse_of[edges.edge_type[rows]]
    mirrors = {name: column[rows] for name, column in vars(edges).items()}
    mirrors |= {
        "source": mirrors["target"],
        "target": mirrors["source"],
        "relation": np.where(reverse < 0, mirrors["relation"], reverse),
        "mirror": ~mirrors["mirror"],
    }
    return _Coded(
        **{name: np.concatenate([column, mirrors[name]]) for name, column in vars(edges).items()}
    )


def _merged(edges: _Coded) -> _Coded:
    """Sorted by source, target, relation and type, with repeated rows as one."""
    ends, labels = _paired(edges.source, edges.target), _paired(edges.relation, edges.edge_type)
    order = np.argsort(ends)
    # All four numbers might not fit in one key. The rank of the ends does, and leaves little to
    # sort.
    keys = _paired(np.cumsum(_starts_of_runs(ends[order])), labels[order])
    within = np.argsort(keys, kind="stable")
    order, first = order[within], np.flatnonzero(_starts_of_runs(keys[within]))
    kept = order[first]
    if len(kept) == len(order):
        return _Coded(**{name: column[kept] for name, column in vars(edges).items()})
    # A prediction that repeats a fact has no say in it, so the fact stands in for it.
    predicted, sizes = edges.predicted[order], np.diff(first, append=len(order))
    a_fact = np.repeat(np.maximum.reduceat(np.where(predicted, -1, order), first), sizes)
    order = np.where(predicted & (a_fact >= 0), a_fact, order)
    return _Coded(
        **{name: getattr(edges, name)[kept] for name in EDGE_KEY},
        **{
            name: merge.reduceat(getattr(edges, name)[order], first)
            for name, merge in _MERGES.items()
        },
    )


def _paired(major: np.ndarray, minor: np.ndarray) -> np.ndarray:
    return major.astype(np.int64) * (int(minor.max(initial=0)) + 1) + minor


def _starts_of_runs(ordered: np.ndarray) -> np.ndarray:
    return np.diff(ordered, prepend=-1) != 0
