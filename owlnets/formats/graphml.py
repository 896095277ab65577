"""GraphML, for yEd, igraph and Cytoscape."""

from collections.abc import Callable
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

import polars as pl

from owlnets import files
from owlnets.files import FilePath
from owlnets.formats.graphs import PlainGraph, read_graph
from owlnets.formats.markup import around, attribute_tables, write_lines
from owlnets.formats.xml_text import DECLARATION, ENDS, NODE_ID, escaped, type_of
from owlnets.network.network import Network

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
# Files written by hand often lack the namespace.
_NAME_OF = {
    start + name: name
    for name in ("graphml", "key", "node", "edge", "hyperedge")
    for start in ("", f"{{{_NAMESPACE}}}")
}
_TYPES: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: text.strip().lower() in ("true", "1"),
    **dict.fromkeys(("int", "integer", "long"), int),
    **dict.fromkeys(("float", "double"), float),
}


def write(network: Network, path: FilePath) -> None:
    nodes, edges = map(escaped, attribute_tables(network))
    node_keys, node_data = _attributes("node", nodes.drop("iri"))
    edge_keys, edge_data = _attributes("edge", edges.drop("source", "target"))
    opening = (
        f'{DECLARATION}<graphml xmlns="{_NAMESPACE}">\n{node_keys}{edge_keys}<graph '
        'edgedefault="directed">\n'
    )
    with files.writing(path) as file:
        file.write(opening.encode())
        write_lines(file, nodes, NODE_ID, ">", *node_data, "</node>")
        write_lines(file, edges, "<edge", *ENDS, ">", *edge_data, "</edge>")
        file.write(b"</graph>\n</graphml>\n")


def read(path: FilePath, weight: str | None) -> Network:
    return read_graph(path, weight, "GraphML", _parse)


def _attributes(owner: str, table: pl.DataFrame) -> tuple[str, list[pl.Expr]]:
    """The declaration of the columns, and their elements in each node or edge."""
    columns = {f"{owner[0]}{number}": column for number, column in enumerate(table)}
    declared = "".join(
        f'<key id="{key}" for="{owner}" attr.name="{column.name}" attr.type="{type_of(column)}"/>\n'
        for key, column in columns.items()
    )
    return declared, [
        around(f'<data key="{key}">', pl.col(column.name), "</data>")
        for key, column in columns.items()
    ]


class _Keys:
    """The attributes that a file declares for its nodes, or for its edges."""

    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._declared: dict[str, tuple[str, Callable[[str], Any]]] = {}
        self._defaults: dict[str, Any] = {}

    def declare(self, key: Element) -> None:
        name, convert = (
            key.get("attr.name", key.attrib["id"]),
            _TYPES.get(key.get("attr.type", ""), str),
        )
        self._declared[key.attrib["id"]] = name, convert
        if key.get("for", "all") in (self._owner, "all") and (
            default := key.findtext("{*}default")
        ):
            self._defaults[name] = convert(default)

    def values(self, owner: Element) -> dict[str, Any]:
        values = self._defaults.copy()
        for data in owner:
            if (key := data.get("key")) is None:
                continue
            name, convert = self._declared[key]
            if len(data):
                # yEd keeps a node's label in its own description of the drawing.
                if label := data.findtext(".//{*}NodeLabel", "").strip():
                    values.setdefault("label", label)
            elif data.text:
                values[name] = convert(data.text)
        return values


def _parse(file: IO[bytes]) -> PlainGraph:
    """Nested graphs are flattened.

    Each element is emptied once it is read, so the tree stays small.
    """
    node_keys, edge_keys = _Keys("node"), _Keys("edge")
    nodes, edges, directions = {}, [], []
    for _, element in iterparse(file):
        name = _NAME_OF.get(element.tag)
        if name == "edge":
            edges.append(
                (element.attrib["source"], element.attrib["target"], edge_keys.values(element))
            )
            directions.append(element.get("directed"))
            element.clear()
        elif name == "node":
            nodes[element.attrib["id"]] = node_keys.values(element)
            element.clear()
        elif name == "key":
            node_keys.declare(element)
            edge_keys.declare(element)
        elif name == "hyperedge":
            raise ValueError("it has a hyperedge, and a network's edges have two ends")
    graph = element.find("{*}graph")
    if name != "graphml" or graph is None:
        raise ValueError("it has no <graph> in a <graphml>")
    by_default = graph.get("edgedefault") == "directed"
    one_way = [by_default if stated is None else stated in ("true", "1") for stated in directions]
    if not any(one_way):
        return PlainGraph(nodes, edges, False)
    backward = [
        (edge[1], edge[0], edge[2])
        for edge, directed in zip(edges, one_way, strict=True)
        if not directed
    ]
    return PlainGraph(nodes, edges + backward, True)
