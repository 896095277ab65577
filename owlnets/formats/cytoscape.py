"""Cytoscape JSON, for Cytoscape and Cytoscape.js."""

import json
from typing import IO

import polars as pl

from owlnets import files
from owlnets.files import FilePath
from owlnets.formats.graphs import PlainGraph, read_graph
from owlnets.formats.markup import around, attribute_tables, write_lines
from owlnets.network.network import Network


def write(network: Network, path: FilePath) -> None:
    nodes, edges = attribute_tables(network)
    # Cytoscape shows `name` and `interaction`; networkx keys its nodes by `value`.
    nodes = nodes.with_columns(id="iri", value="iri", name=pl.coalesce("label", "iri")).drop("iri")
    nodes = nodes.fill_nan(None)
    edges = edges.with_columns(
        id=pl.format("edge {}", pl.int_range(pl.len())), interaction="relation_label"
    )
    with files.writing(path) as file:
        file.write(b'{"data": {}, "directed": true, "multigraph": true, "elements": {\n')
        for opening, table in ((b'"nodes": [\n', nodes), (b'], "edges": [\n', edges)):
            file.write(opening)
            element = _element(table.columns)
            write_lines(file, table.head(-1), element, ",")
            write_lines(file, table.tail(1), element)
        file.write(b"]}}\n")


def _element(columns: list[str]) -> pl.Expr:
    """A row as JSON. Cytoscape refuses a null, so an empty cell has no key."""
    members = (
        pl.when(cell.is_not_null()).then(
            pl.struct(cell).struct.json_encode().str.slice(1).str.head(-1)
        )
        for cell in map(pl.nth, range(len(columns)))
    )
    return around('{"data":{', pl.concat_str(members, separator=",", ignore_nulls=True), "}}")


def read(path: FilePath, weight: str | None) -> Network:
    return read_graph(path, weight, "Cytoscape JSON", _parse)


def _parse(file: IO[bytes]) -> PlainGraph:
    document = json.load(file)
    elements = document["elements"] if isinstance(document, dict) else document
    if isinstance(elements, dict):
        elements = [*elements.get("nodes", ()), *elements.get("edges", ())]
    nodes, edges = {}, []
    for data in (element["data"] for element in elements):
        if "source" in data and "target" in data:
            edges.append((data.pop("source"), data.pop("target"), data))
        else:
            node = str(data.pop("id"))
            nodes[node] = {
                key: text
                for key, text in data.items()
                if key not in ("name", "value") or str(text) != node
            }
    return PlainGraph(
        nodes, edges, not isinstance(document, dict) or bool(document.get("directed", True))
    )
