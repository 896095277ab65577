"""GEXF, for Gephi."""

from typing import IO

import polars as pl

from owlnets import files
from owlnets.files import FilePath
from owlnets.formats.graphs import PlainGraph, parsed_by_networkx, read_graph
from owlnets.formats.markup import around, attribute_tables, write_lines
from owlnets.formats.xml_text import DECLARATION, ENDS, NODE_ID, escaped, type_of
from owlnets.network.network import Network

_OPENING = (
    '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n<graph '
    'defaultedgetype="directed">\n'
)


def write(network: Network, path: FilePath) -> None:
    nodes, edges = map(escaped, attribute_tables(network))
    node_keys, node_values = _attributes("node", nodes.drop("iri", "label"))
    edge_keys, edge_values = _attributes("edge", edges.drop("source", "target", "weight"))
    with files.writing(path) as file:
        file.write(f"{DECLARATION}{_OPENING}{node_keys}{edge_keys}<nodes>\n".encode())
        write_lines(file, nodes, NODE_ID, around(' label="', pl.col("label"), '"'), *node_values)
        file.write(b"</nodes>\n<edges>\n")
        start = around('<edge id="', pl.col("index"), '"')
        shown = (
            around(' label="', pl.col("relation_label"), '"'),
            around(' weight="', pl.col("weight"), '"'),
        )
        write_lines(file, edges.with_row_index(), start, *ENDS, *shown, *edge_values)
        file.write(b"</edges>\n</graph>\n</gexf>\n")


def read(path: FilePath, weight: str | None) -> Network:
    return read_graph(path, weight, "GEXF", _parse)


def _attributes(owner: str, table: pl.DataFrame) -> tuple[str, list[str | pl.Expr]]:
    """The declaration of the columns, and the rest of each node's or edge's element."""
    declared = "".join(
        f'<attribute id="{key}" title="{column.name}" type="{type_of(column)}"/>\n'
        for key, column in enumerate(table)
    )
    values = (
        around(f'<attvalue for="{key}" value="', pl.col(name), '"/>')
        for key, name in enumerate(table.columns)
    )
    rest: list[str | pl.Expr] = ["><attvalues>", *values, f"</attvalues></{owner}>"]
    return f'<attributes class="{owner}">\n{declared}</attributes>\n', rest


def _parse(file: IO[bytes]) -> PlainGraph:
    import networkx

    return parsed_by_networkx(lambda: networkx.read_gexf(file))
