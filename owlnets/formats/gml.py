"""GML. Readers take a node's `label` as its key, so that holds the IRI, and `name` holds what
people read."""

import re
from typing import IO

import polars as pl

from owlnets import files
from owlnets.files import FilePath
from owlnets.formats.graphs import PlainGraph, parsed_by_networkx, read_graph
from owlnets.formats.markup import around, attribute_tables, write_lines
from owlnets.network.network import Network

_NOT_IN_STRINGS = r'[^ -~]|["&]'


def write(network: Network, path: FilePath) -> None:
    nodes, edges = attribute_tables(network)
    nodes = nodes.drop("id", "name", strict=False).rename({"iri": "label", "label": "name"})
    edges = edges.drop("source", "target")
    ends = network.indexed_edges.select(source="source_row", target="target_row")
    with files.writing(path) as file:
        file.write(b"graph [\n  directed 1\n  multigraph 1\n")
        for tag, table in (("node", nodes.with_row_index("id")), ("edge", ends.hstack(edges))):
            write_lines(file, table, f"  {tag} [", *map(_attribute, table), " ]")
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


def _parse(file: IO[bytes]) -> PlainGraph:
    import networkx

    # Many files have parallel edges and do not say so.
    text = re.sub(
        r"\bgraph\s*\[", "graph [ multigraph 1 ", file.read().decode("utf-8-sig"), count=1
    )
    graph = parsed_by_networkx(lambda: networkx.parse_gml(text, label=None))
    if len({str(data["label"]) for data in graph.nodes.values() if "label" in data}) < len(
        graph.nodes
    ):
        return graph
    labels = {node: data.pop("label") for node, data in graph.nodes.items()}
    return PlainGraph(
        {str(labels[node]): data for node, data in graph.nodes.items()},
        [(labels[source], labels[target], data) for source, target, data in graph.edges],
        graph.directed,
    )
