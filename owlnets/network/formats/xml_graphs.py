"""GraphML, for yEd, igraph and Cytoscape, and GEXF, for Gephi."""

from xml.sax.saxutils import quoteattr

import polars as pl

from owlnets import files
from owlnets.files import FilePath
from owlnets.network.formats.graphs import read_graph
from owlnets.network.formats.markup import around, attribute_tables, write_lines, xml_text
from owlnets.network.network import Network

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_ENDS = (around(' source="', xml_text("source"), '"'), around(' target="', xml_text("target"), '"'))
_NODE_ID = around('<node id="', xml_text("iri"), '"')


def write_graphml(network: Network, path: FilePath) -> None:
    nodes, edges = attribute_tables(network)
    keys, data = [], {}
    for owner, table in (("node", nodes.drop("iri")), ("edge", edges.drop("source", "target"))):
        named = {f"{owner[0]}{number}": column for number, column in enumerate(table)}
        keys += [
            f'<key id="{key}" for="{owner}" attr.name={quoteattr(column.name)} attr.type="{_type(column)}"/>\n'
            for key, column in named.items()
        ]
        data[owner] = [around(f'<data key="{key}">', xml_text(column.name), "</data>") for key, column in named.items()]
    opening = (
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n{"".join(keys)}<graph edgedefault="directed">\n'
    )
    with files.writing(path) as file:
        file.write((_DECLARATION + opening).encode())
        write_lines(file, nodes, _NODE_ID, ">", *data["node"], "</node>")
        write_lines(file, edges, "<edge", *_ENDS, ">", *data["edge"], "</edge>")
        file.write(b"</graph>\n</graphml>\n")


def write_gexf(network: Network, path: FilePath) -> None:
    nodes, edges = attribute_tables(network)
    opening = '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n<graph defaultedgetype="directed">\n'
    values: dict[str, list[str | pl.Expr]] = {}
    for owner, table in (("node", nodes.drop("iri", "label")), ("edge", edges.drop("source", "target", "weight"))):
        declared = (
            f'<attribute id="{key}" title={quoteattr(column.name)} type="{_type(column)}"/>\n'
            for key, column in enumerate(table)
        )
        opening += f'<attributes class="{owner}">\n{"".join(declared)}</attributes>\n'
        each = (around(f'<attvalue for="{key}" value="', xml_text(c.name), '"/>') for key, c in enumerate(table))
        values[owner] = ["><attvalues>", *each, f"</attvalues></{owner}>"]
    with files.writing(path) as file:
        file.write(f"{_DECLARATION}{opening}<nodes>\n".encode())
        write_lines(file, nodes, _NODE_ID, around(' label="', xml_text("label"), '"'), *values["node"])
        file.write(b"</nodes>\n<edges>\n")
        shown = (around(' label="', xml_text("relation_label"), '"'), around(' weight="', xml_text("weight"), '"'))
        start = around('<edge id="', pl.col("index"), '"')
        write_lines(file, edges.with_row_index(), start, *_ENDS, *shown, *values["edge"])
        file.write(b"</edges>\n</graph>\n</gexf>\n")


def read_graphml(path: FilePath, weight: str | None) -> Network:
    import networkx

    return read_graph(path, weight, "GraphML", lambda file: networkx.read_graphml(file, force_multigraph=True))


def read_gexf(path: FilePath, weight: str | None) -> Network:
    import networkx

    return read_graph(path, weight, "GEXF", networkx.read_gexf)


def _type(column: pl.Series) -> str:
    return "boolean" if column.dtype == pl.Boolean else "double" if column.dtype == pl.Float64 else "string"
