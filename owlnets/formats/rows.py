"""A network as one row for each edge, and back.

Tables, graph files and networkx graphs all pass through here.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from owlnets.errors import InputError
from owlnets.formats.inferring import infer_types
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.edge_types import NEGATIVE, RELATION, SOURCE, TARGET, EdgeType, Template
from owlnets.network.network import Network
from owlnets.network.vocabulary import LINKED_TO

LABELS = ("source_label", "relation_label", "target_label")
FLAGS = ("predicted", "two_way", "mirror")
# What an edge type says of itself on each of its rows, with the value that an empty cell stands
# for.
TYPE_COLUMNS: Mapping[str, Any] = {
    "quantifier": "plain",
    "source_role": "node",
    "target_role": "node",
    "two_way": False,
    "reverse_relation": None,
    "derived_name": None,
}
COLUMNS = (*EDGE_KEY, *LABELS, "weight", "predicted", "mirror", *TYPE_COLUMNS)
# Stricter than the grammar, by which a CURIE such as HP:0001250 would pass.
FULL_IRI = r'^([A-Za-z][A-Za-z0-9+.-]*://|urn:|mailto:|tag:|info:)[^\x00-\x20<>"{}|^`\\]+$'


def edge_rows(network: Network) -> pl.DataFrame:
    """The edges with their labels and all that prediction needs to know of their types."""
    edges, labels = network.indexed_edges, network.nodes["label"]
    relation_types = edges.select("relation", "edge_type").unique()
    described = [
        (
            *key,
            network.relation_label(*key),
            *(getattr(network.edge_types[key[1]], name) for name in TYPE_COLUMNS),
        )
        for key in relation_types.rows()
    ]
    schema = {
        name: column_type(name)
        for name in (*relation_types.columns, "relation_label", *TYPE_COLUMNS)
    }
    rows = edges.with_columns(
        source_label=labels.gather(edges["source_row"]),
        target_label=labels.gather(edges["target_row"]),
    ).join(
        pl.DataFrame(described, schema, orient="row"),
        on=relation_types.columns,
        maintain_order="left",
    )
    return _swap_mirrored_roles(rows).select(COLUMNS)


def network_of(
    rows: pl.DataFrame, name: str, nodes: pl.DataFrame | None = None, **hints: Any
) -> Network:
    """The network of rows with `source`, `target`, and any of `COLUMNS` or `negated`.

    `hints` go to `infer_types`.
    """
    given = {
        column
        for column in COLUMNS
        if column in rows.columns and rows[column].null_count() < rows.height
    }
    rows = rows.with_columns(
        (pl.col(column) if column in given else pl.lit(None))
        .cast(column_type(column))
        .alias(column)
        for column in COLUMNS
    ).with_columns(
        pl.col("relation").fill_null(LINKED_TO),
        pl.col("mirror").fill_null(False),
        pl.col("quantifier").str.to_lowercase().fill_null("plain"),
    )
    if "negated" in rows.columns:
        denied = pl.col("negated").cast(pl.Boolean) & ~pl.col("quantifier").is_in(NEGATIVE)
        rows = rows.with_columns(
            quantifier=pl.when(denied).then(pl.lit("not")).otherwise("quantifier"),
            edge_type=pl.when(denied).then(pl.col("edge_type") + " not").otherwise("edge_type"),
        )
    rows = infer_types(rows, given, **hints)
    edge_types = _edge_types(
        rows, name, is_quantified="quantifier" in given or "edge_type" not in given
    )
    labels = _relation_labels(rows) if "relation_label" in given else None
    if nodes is None and given & {"source_label", "target_label"}:
        ends = pl.concat(
            rows.select(iri=end, label=f"{end}_label").unique() for end in ("source", "target")
        )
        nodes = ends.group_by("iri").agg(pl.col("label").min())
    return Network(rows, nodes, edge_types, relation_labels=labels)


def column_type(column: str) -> type[pl.DataType]:
    return pl.Boolean if column in FLAGS else pl.Float64 if column == "weight" else pl.String


def _swap_mirrored_roles(rows: pl.DataFrame) -> pl.DataFrame:
    """A row names the roles of its own ends, which on a mirror row are its type's the other way
    round."""
    return rows.with_columns(
        source_role=pl.when("mirror").then("target_role").otherwise("source_role"),
        target_role=pl.when("mirror").then("source_role").otherwise("target_role"),
    )


def _edge_types(rows: pl.DataFrame, name: str, is_quantified: bool) -> list[EdgeType]:
    between_iris = pl.all_horizontal(pl.col("source", "target", "relation").str.contains(FULL_IRI))
    variants = rows.select(
        "edge_type", "relation", "mirror", *TYPE_COLUMNS, between_iris=between_iris
    ).unique()
    variants = _swap_mirrored_roles(variants).with_columns(
        pl.col(column).fill_null(default)
        for column, default in TYPE_COLUMNS.items()
        if default is not None
    )
    summary = variants.group_by("edge_type").agg(
        pl.col(*TYPE_COLUMNS).unique().sort(),
        pl.col("between_iris").all(),
        relations=pl.col("relation").filter(~pl.col("mirror")).unique(),
    )
    edge_types = []
    for row in summary.sort("edge_type").iter_rows(named=True):
        for column in (column for column in TYPE_COLUMNS if len(row[column]) > 1):
            raise InputError(
                f"{name}: the rows of the edge type {row['edge_type']!r} differ in {column} "
                f"({row[column][0]!r}, {row[column][1]!r}). Give each kind of edge an edge_type "
                "of its own."
            )
        relation = row["relations"][0] if len(row["relations"]) == 1 else None
        edge_type = EdgeType(
            row["edge_type"],
            relation=relation,
            **{column: row[column][0] for column in TYPE_COLUMNS},
        )
        edge_types.append(_with_template(edge_type, row["between_iris"], is_quantified))
    return edge_types


def _with_template(edge_type: EdgeType, between_iris: bool, is_quantified: bool) -> EdgeType:
    """Only a plain statement between IRIs has an obvious OWL form."""
    if edge_type.quantifier != "plain" or edge_type.derived_name or not is_quantified:
        return replace(
            edge_type,
            unwritable="its OWL is not kept in a table or a graph file; use the .nets file",
        )
    if not between_iris:
        return replace(
            edge_type,
            unwritable=(
                "its nodes and relations are not all full IRIs; use a .nets file made from OWL"
            ),
        )
    back = f"<{edge_type.reverse_relation}>" if edge_type.reverse_relation else RELATION
    triples = ((SOURCE, RELATION, TARGET), (TARGET, back, SOURCE))
    return replace(edge_type, template=Template(triples if edge_type.two_way else triples[:1]))


def _relation_labels(rows: pl.DataFrame) -> dict[str, str]:
    stated = (
        rows.filter(pl.col("derived_name").is_null())
        .select("relation", "relation_label")
        .drop_nulls()
        .unique()
    )
    return dict(stated.sort("relation", "relation_label").rows())
