"""GML. Readers take a node's `label` as its key, so that holds the IRI, and `name` holds what people read."""

from __future__ import annotations

import re
from typing import IO, TYPE_CHECKING

import polars as pl

from owlnets import files
from owlnets.files import FilePath
from owlnets.network.formats.graphs import read_graph
from owlnets.network.formats.markup import around, attribute_tables, write_lines
from owlnets.network.network import Network

if TYPE_CHECKING:
    import networkx

_NOT_IN_STRINGS = r'[^ -~]|["&]'


def write(network: Network, path: FilePath) -> None:
    nodes, edges = attribute_tables(network)
    nodes = nodes.drop("id", "name", strict=False).rename({"iri": "label", "label": "name"})
    edges = edges.drop("source", "target")
    ends = network.indexed_edges.select(source="source_row", target="target_row")
    with files.writing(path) as file:
        file.write(b"graph [\n  directed 1\n  multigraph 1\n")
        for kind, table in (("node", nodes.with_row_index("id")), ("edge", ends.hstack(edges))):
            write_lines(file, table, f"  {kind} [", *map(_attribute, table), " ]")
        file.write(b"]\n")


def read(path: FilePath, weight: str | None) -> Network:
    return read_graph(path, weight, "GML", _parse)


def _attribute(column: pl.Series) -> pl.Expr:
    key, value = re.sub(r"[^A-Za-z0-9_]|^[^A-Za-z]", "x", column.name), pl.col(column.name)
    if column.dtype == pl.String:
        found = column.unique().str.extract_all(_NOT_IN_STRINGS).explode().drop_nulls().unique()
        entities = {character: f"&#{ord(character)};" for character in found}
        return around(f' {key} "', value.str.replace_many(entities) if entities else value, '"')
    if column.dtype == pl.Float64:
        # A real number must have a decimal point.
        return around(f" {key} ", value.cast(pl.String).str.replace(r"^(-?\d+)e", "${1}.0e"), "")
    return around(f" {key} ", value.cast(pl.Int64), "")


def _parse(file: IO[bytes]) -> networkx.Graph:
    import networkx

    # Many files have parallel edges and do not say so.
    text = file.read().decode("utf-8-sig")
    graph = networkx.parse_gml(re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1), label=None)
    labels = networkx.get_node_attributes(graph, "label")
    if len(set(map(str, labels.values()))) < len(graph):
        return graph
    for _, attributes in graph.nodes(data=True):
        del attributes["label"]
    return networkx.relabel_nodes(graph, labels)
