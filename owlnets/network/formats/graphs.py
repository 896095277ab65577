"""To and from networkx."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from owlnets import files, tables
from owlnets.errors import InputError, choose
from owlnets.files import FilePath
from owlnets.network.formats.native import arguments_of, manifest_of
from owlnets.network.formats.rows import COLUMNS, FLAGS, network_of
from owlnets.network.network import Network

if TYPE_CHECKING:
    import networkx

_MANIFEST = "owlnets"
_DAMAGE = (SyntaxError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
_LISTS = ("identifiers", "roles", "synonyms", "xrefs")


def to_networkx(network: Network) -> networkx.MultiDiGraph:
    """Nodes and edges carry their columns as attributes; `graph.graph["owlnets"]` holds all the rest."""
    import networkx

    nodes = network.nodes
    graph = networkx.MultiDiGraph()
    graph.graph[_MANIFEST] = manifest_of(network) | {"retired": network.retired.rows(), "node_columns": nodes.schema}
    graph.add_nodes_from(
        (node.pop("iri"), {key: value for key, value in node.items() if value is not None}) for node in nodes.to_dicts()
    )
    for edge in network.edges.iter_rows(named=True):
        graph.add_edge(edge.pop("source"), edge.pop("target"), **edge)
    return graph


def from_networkx(graph: networkx.Graph, weight: str | None = None, name: str = "The graph") -> Network:
    """Any graph. The edges of an undirected one go both ways, and a `bipartite` attribute gives the nodes' roles."""
    manifest = graph.graph.get(_MANIFEST)
    nodes = _node_table(graph, name, manifest["node_columns"] if isinstance(manifest, dict) else {})
    rows = _edge_table(graph, weight, name)
    if isinstance(manifest, dict):
        retired = pl.DataFrame(manifest["retired"], ["iri", "label", "replaced_by"], orient="row")
        network = Network(rows, nodes, retired=retired, **arguments_of(manifest, name))
        # An undirected copy has forgotten which end of an edge is its source.
        if graph.is_directed():
            return network
        rows = _without_direction(rows, network)
    if "bipartite" in nodes.columns and not graph.is_directed():
        return network_of(_from_side_to_side(rows, nodes), name, nodes.drop("bipartite"), directed=False)
    return network_of(rows, name, nodes, directed=graph.is_directed(), headings=None)


def read_graph(
    path: FilePath, weight: str | None, syntax: str, parse: Callable[[IO[bytes]], networkx.Graph]
) -> Network:
    """The network in a graph file. A node with no `label` is labelled by its `name`."""
    import networkx

    with files.reading(path) as file:
        try:
            graph = parse(file)
        except InputError:
            raise
        except (networkx.NetworkXException, *_DAMAGE) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path} is cut off or is not {syntax} ({cause}). Export it again.") from None
    for _, attributes in graph.nodes(data=True):
        if attributes.get("label") is None:
            attributes["label"] = attributes.pop("name", None)
    graph.graph.clear()
    return from_networkx(graph, weight, str(path))


def _without_direction(rows: pl.DataFrame, network: Network) -> pl.DataFrame:
    quantifiers = {name: kind.quantifier for name, kind in network.edge_types.items()}
    rows = rows.drop("mirror", strict=False)
    if "edge_type" not in rows.columns:
        return rows
    return rows.with_columns(
        quantifier=pl.col("edge_type").replace_strict(quantifiers, default=None, return_dtype=pl.String),
        derived_name="edge_type",
    )


def _from_side_to_side(rows: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    first_side = nodes.filter(pl.col("bipartite") == pl.col("bipartite").min())["iri"].implode()
    forward = pl.col("source").is_in(first_side)
    return rows.with_columns(
        source=pl.when(forward).then("source").otherwise("target"),
        target=pl.when(forward).then("target").otherwise("source"),
    )


def _node_table(graph: networkx.Graph, name: str, schema: Mapping[str, Any]) -> pl.DataFrame:
    iris = pl.Series([str(node) for node in graph], dtype=pl.String)
    for twice in iris.filter(iris.is_duplicated()).head(1):
        raise InputError(f"{name} has two nodes that are both written {twice!r}. Rename one.")
    attributes = [data for _, data in graph.nodes(data=True)]
    columns = {"iri": iris}
    for key in dict.fromkeys([*schema, *sorted(_keys(attributes))]):
        values = [data.get(key) for data in attributes]
        if key in _LISTS:
            lists = [value.split("|") if isinstance(value, str) else value for value in values]
            columns[key] = pl.Series(lists, dtype=pl.List(pl.String), strict=False)
        elif key != "iri":
            columns[key] = pl.Series(values, dtype=schema[key], strict=False) if key in schema else _plain(values)
    return pl.DataFrame(columns)


def _edge_table(graph: networkx.Graph, weight: str | None, name: str) -> pl.DataFrame:
    edges = list(graph.edges(data=True))
    keys = _keys(data for *_, data in edges)
    wanted = {key: key for key in COLUMNS if key in keys and key not in ("source", "target")}
    for other in ("interaction", "predicate"):
        if other in keys and "relation" not in keys:
            wanted["relation"] = other
    if weight:
        wanted["weight"] = choose("edge attribute", weight, sorted(keys))
    cells = {column: _texts([data.get(key) for *_, data in edges]) for column, key in wanted.items()}
    ends = {end: _texts([edge[place] for edge in edges]) for place, end in enumerate(("source", "target"))}
    table = tables.table_of(pl.DataFrame(ends | cells), name, row_noun="edge")
    return table.cells.with_columns(
        *(table.flags(column) for column in FLAGS if column in cells),
        *(table.numbers(column) for column in ["weight"] if column in cells),
    )


def _keys(attributes: Iterable[Mapping[Any, Any]]) -> set[str]:
    return {key for key in set().union(*attributes) if isinstance(key, str)}


def _texts(values: Sequence[Any]) -> pl.Series:
    return pl.Series([None if value is None or value == "" else str(value) for value in values], dtype=pl.String)


def _plain(values: Sequence[Any]) -> pl.Series:
    """Numbers and flags stay what they are; anything else becomes text."""
    kinds = {type(value) for value in values} - {type(None)}
    return pl.Series(values, strict=False) if kinds in ({bool}, {int}, {float}, {int, float}) else _texts(values)
