"""Bring a network's tables into one form and one order, whatever the order of the input."""

from collections.abc import Mapping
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
_NODE_COLUMNS: dict[str, Any] = {
    "iri": pl.String,
    "label": pl.String,
    "identifiers": pl.List(pl.String),
    "roles": pl.List(pl.String),
}


def canonical(
    edges: pl.DataFrame, nodes: pl.DataFrame | None, given: Mapping[str, EdgeType]
) -> tuple[pl.DataFrame, pl.DataFrame, dict[str, EdgeType]]:
    """The edges with their ends' rows, the nodes, and the edge types. The work is done on numbers, not on text."""
    edges, nodes = _checked_edges(edges), _checked_nodes(nodes)
    types = {name: given.get(name) or EdgeType(name) for name in sorted({*given, *edges["edge_type"].unique()})}
    backward = (kind.reverse_relation for kind in types.values() if kind.reverse_relation)
    relations = sorted({*edges["relation"].unique(), *backward})
    iris = pl.concat([nodes["iri"], edges["source"].unique(), edges["target"].unique()]).unique().sort()
    codes = {"source": pl.Enum(iris), "relation": pl.Enum(relations), "edge_type": pl.Enum(list(types))}
    codes["target"] = codes["source"]
    coded = edges.with_columns(pl.col(name).cast(kind).to_physical().cast(pl.Int32) for name, kind in codes.items())
    nodes = _with_roles(nodes, iris, coded, list(types.values()))
    coded = _merged(_with_mirrors(coded, list(types.values()), relations), len(iris))
    texts: dict[str, Any] = {"source": iris, "relation": relations, "target": iris, "edge_type": list(types)}
    spelled = (pl.Series(name, values, pl.String).gather(coded[name]) for name, values in texts.items())
    return coded.with_columns(*spelled, source_row=coded["source"], target_row=coded["target"]), nodes, types


def _checked_edges(edges: pl.DataFrame) -> pl.DataFrame:
    if not {"source", "target"} <= set(edges.columns):
        raise InputError(f"Edges need the columns 'source' and 'target', and these have: {listing(edges.columns)}.")
    edges = edges.with_columns(
        pl.col("source", "target").cast(pl.String),
        *(
            (pl.col(name).cast(kind).fill_null(value) if name in edges.columns else pl.lit(value, kind)).alias(name)
            for name, (value, kind) in _EDGE_DEFAULTS.items()
        ),
    ).select(*EDGE_KEY, "weight", "predicted", "mirror")
    if edges["source"].has_nulls() or edges["target"].has_nulls():
        raise InputError("An edge has no source or no target.")
    for source, _, target, _, weight, *_ in edges.filter(~pl.col("weight").is_finite()).head(1).rows():
        raise InputError(f"The edge from {source} to {target} has the weight {weight}. Weights must be finite.")
    return edges


def _checked_nodes(nodes: pl.DataFrame | None) -> pl.DataFrame:
    nodes = pl.DataFrame(schema={"iri": pl.String}) if nodes is None else nodes
    nodes = nodes.with_columns(
        (pl.col(name) if name in nodes.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in _NODE_COLUMNS.items()
    )
    if nodes["iri"].n_unique() < nodes.height or nodes["iri"].has_nulls():
        raise InputError("Each node needs an IRI of its own, and the node table repeats or lacks one.")
    return nodes


def _with_roles(nodes: pl.DataFrame, iris: pl.Series, coded: pl.DataFrame, types: list[EdgeType]) -> pl.DataFrame:
    """A row for each IRI, with the roles that it was given and those that its edges give it."""
    nodes = iris.to_frame("iri").join(nodes, on="iri", how="left", maintain_order="left")
    given = nodes.select("roles").with_row_index("row").explode("roles").drop_nulls()
    names = sorted(
        {*given["roles"].unique(), *(role for kind in types for role in (kind.source_role, kind.target_role))}
    )
    places = {name: place for place, name in enumerate(names)}
    of_type = np.array([(places[kind.source_role], places[kind.target_role]) for kind in types], np.int64).reshape(
        -1, 2
    )
    kinds, mirror = coded["edge_type"].to_numpy(), coded["mirror"].to_numpy().astype(np.int8)
    held = [
        (given["row"].to_numpy(), given["roles"].cast(pl.Enum(names)).to_physical().to_numpy()),
        (coded["source"].to_numpy(), of_type[kinds, mirror]),
        (coded["target"].to_numpy(), of_type[kinds, 1 - mirror]),
    ]
    keys = pl.Series(np.concatenate([rows.astype(np.int64) * len(names) + roles for rows, roles in held]))
    rows, roles = np.divmod(keys.unique().sort().to_numpy(), max(len(names), 1))
    listed = pl.DataFrame({"row": rows, "roles": pl.Series(names, dtype=pl.String).gather(roles)})
    listed = listed.set_sorted("row").group_by("row", maintain_order=True).agg("roles")
    return (
        nodes.drop("roles")
        .with_columns(row=pl.int_range(pl.len()))
        .join(listed, on="row", how="left", maintain_order="left")
        .with_columns(pl.col("identifiers").list.eval(pl.element().unique().sort()))
        .with_columns(pl.col("identifiers", "roles").fill_null([]))
        .select(*_NODE_COLUMNS, pl.exclude(*_NODE_COLUMNS, "row"))
    )


def _with_mirrors(coded: pl.DataFrame, types: list[EdgeType], relations: list[str]) -> pl.DataFrame:
    two_way = [number for number, kind in enumerate(types) if kind.two_way]
    own = {n: relations.index(kind.reverse_relation) for n, kind in enumerate(types) if kind.reverse_relation}
    backward = pl.col("edge_type").replace_strict(own, default=pl.col("relation"), return_dtype=pl.Int32)
    forward = coded.filter(pl.col("edge_type").is_in(two_way), ~pl.col("mirror"))
    return pl.concat([coded, forward.with_columns(source="target", target="source", mirror=True, relation=backward)])


def _merged(coded: pl.DataFrame, size: int) -> pl.DataFrame:
    """Sorted by source, target, relation and type, with repeated rows as one."""
    if coded.is_empty():
        return coded
    ends = pl.col("source").cast(pl.Int64) * size + pl.col("target")
    kinds = pl.col("relation").cast(pl.Int64) * (pl.col("edge_type").max() + 1) + pl.col("edge_type")
    keyed = coded.select(ends=ends, kinds=kinds).with_row_index().sort("ends", "kinds")
    coded = coded[keyed["index"]]
    first = np.flatnonzero(np.r_[True, np.diff(keyed["ends"].to_numpy()) | np.diff(keyed["kinds"].to_numpy())])
    if len(first) == coded.height:
        return coded
    rules = {"weight": np.maximum, "predicted": np.logical_and, "mirror": np.logical_and}
    return coded[first].with_columns(
        pl.Series(name, rule.reduceat(coded[name].to_numpy(), first)) for name, rule in rules.items()
    )
