"""To and from networkx, and from the nodes and edges with attributes that graph files hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import IO, TYPE_CHECKING, Any, NamedTuple

import polars as pl

from owlnets import files, tables
from owlnets.errors import InputError, choose
from owlnets.files import FilePath
from owlnets.formats.native import arguments_of, manifest_of
from owlnets.formats.rows import COLUMNS, FLAGS, network_of
from owlnets.network.network import Network

if TYPE_CHECKING:
    import networkx

_MANIFEST = "owlnets"
_DAMAGE = (SyntaxError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
_LISTS = ("identifiers", "roles", "synonyms", "translations", "xrefs")


class PlainGraph(NamedTuple):
    """Each node's attributes, and each edge's two ends and attributes."""

    nodes: Mapping[Any, dict[str, Any]]
    edges: Sequence[tuple[Any, Any, Mapping[str, Any]]]
    directed: bool

    @classmethod
    def of(cls, graph: networkx.Graph) -> PlainGraph:
        return cls(dict(graph.nodes(data=True)), list(graph.edges(data=True)), graph.is_directed())


def to_networkx(network: Network) -> networkx.MultiDiGraph:
    """Nodes and edges carry their columns as attributes; `graph.graph["owlnets"]` holds all the
    rest."""
    import networkx

    nodes = network.nodes
    graph = networkx.MultiDiGraph()
    graph.graph[_MANIFEST] = manifest_of(network) | {
        "retired": network.retired.rows(),
        "node_columns": nodes.schema,
    }
    graph.add_nodes_from(
        (node.pop("iri"), {key: value for key, value in node.items() if value is not None})
        for node in nodes.to_dicts()
    )
    for edge in network.edges.iter_rows(named=True):
        graph.add_edge(edge.pop("source"), edge.pop("target"), **edge)
    return graph


def from_networkx(graph: networkx.Graph) -> Network:
    """Any graph. The edges of an undirected one go both ways, and a `bipartite` attribute gives the
    nodes' roles."""
    plain, manifest, name = PlainGraph.of(graph), graph.graph.get(_MANIFEST), "The graph"
    rows = _edge_table(plain, None, name)
    if not isinstance(manifest, dict):
        return _inferred(rows, _node_table(plain, name, {}), plain.directed, name)
    nodes = _node_table(plain, name, manifest["node_columns"])
    retired = pl.DataFrame(manifest["retired"], ["iri", "label", "replaced_by"], orient="row")
    network = Network(rows, nodes, retired=retired, **arguments_of(manifest, name))
    # An undirected copy has forgotten which end of an edge is its source.
    return (
        network
        if plain.directed
        else _inferred(_without_direction(rows, network), nodes, False, name)
    )


def read_graph(
    path: FilePath, weight: str | None, syntax: str, parse: Callable[[IO[bytes]], PlainGraph]
) -> Network:
    """The network in a graph file. A node with no `label` is labelled by its `name`."""
    with files.reading(path) as file:
        try:
            graph = parse(file)
        except InputError:
            raise
        except _DAMAGE as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{path} is cut off or is not {syntax} ({cause}). Export it again."
            ) from None
    graph = _keyed_by_name(graph)
    for attributes in graph.nodes.values():
        if attributes.get("label") is None:
            attributes["label"] = attributes.pop("name", None)
    name = str(path)
    return _inferred(
        _edge_table(graph, weight, name), _node_table(graph, name, {}), graph.directed, name
    )


def _keyed_by_name(graph: PlainGraph) -> PlainGraph:
    """igraph keys nodes n0, n1 and so on, and Cytoscape by SUID. In another file the same key is
    another node."""
    names = {}
    for place, (node, attributes) in enumerate(graph.nodes.items()):
        is_serial = str(node) in (f"n{place}", str(attributes.get("SUID")))
        if not is_serial or attributes.get("name") in (None, "") or "label" in attributes:
            return graph
        names[str(node)] = str(attributes["name"])
    if not names or len(set(names.values())) < len(names):
        return graph
    edges = [
        (names.get(str(source), source), names.get(str(target), target), data)
        for source, target, data in graph.edges
    ]
    return PlainGraph(
        dict(zip(names.values(), graph.nodes.values(), strict=True)), edges, graph.directed
    )


def parsed_by_networkx(parse: Callable[[], networkx.Graph]) -> PlainGraph:
    import networkx

    try:
        return PlainGraph.of(parse())
    except networkx.NetworkXException as error:
        raise ValueError(error) from None


def _inferred(rows: pl.DataFrame, nodes: pl.DataFrame, directed: bool, name: str) -> Network:
    if "bipartite" in nodes.columns and not directed:
        return network_of(
            _from_side_to_side(rows, nodes), name, nodes.drop("bipartite"), directed=False
        )
    return network_of(rows, name, nodes, directed=directed, headings=None)


def _without_direction(rows: pl.DataFrame, network: Network) -> pl.DataFrame:
    quantifiers = {name: edge_type.quantifier for name, edge_type in network.edge_types.items()}
    rows = rows.drop("mirror", strict=False)
    if "edge_type" not in rows.columns:
        return rows
    return rows.with_columns(
        quantifier=pl.col("edge_type").replace_strict(
            quantifiers, default=None, return_dtype=pl.String
        ),
        derived_name="edge_type",
    )


def _from_side_to_side(rows: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    first_side = nodes.filter(pl.col("bipartite") == pl.col("bipartite").min())["iri"].implode()
    forward = pl.col("source").is_in(first_side)
    return rows.with_columns(
        source=pl.when(forward).then("source").otherwise("target"),
        target=pl.when(forward).then("target").otherwise("source"),
    )


def _node_table(graph: PlainGraph, name: str, schema: Mapping[str, Any]) -> pl.DataFrame:
    iris = pl.Series([str(node) for node in graph.nodes], dtype=pl.String)
    for twice in iris.filter(iris.is_duplicated()).head(1):
        raise InputError(f"{name} has two nodes that are both written {twice!r}. Rename one.")
    attributes = list(graph.nodes.values())
    columns = {"iri": iris}
    for key in dict.fromkeys([*schema, *sorted(_keys(attributes))]):
        values = [data.get(key) for data in attributes]
        if key in _LISTS:
            lists = [value.split("|") if isinstance(value, str) else value for value in values]
            columns[key] = pl.Series(lists, dtype=pl.List(pl.String), strict=False)
        elif key != "iri":
            columns[key] = (
                pl.Series(values, dtype=schema[key], strict=False)
                if key in schema
                else _plain(values)
            )
    return pl.DataFrame(columns)


def _edge_table(graph: PlainGraph, weight: str | None, name: str) -> pl.DataFrame:
    sources, targets, attributes = ([edge[place] for edge in graph.edges] for place in range(3))
    keys = _keys(attributes)
    wanted = {key: key for key in COLUMNS if key in keys and key not in ("source", "target")}
    for other in ("interaction", "predicate"):
        if other in keys and "relation" not in keys:
            wanted["relation"] = other
    if weight:
        wanted["weight"] = choose("edge attribute", weight, sorted(keys))
    cells = {
        column: _texts([data.get(key) for data in attributes]) for column, key in wanted.items()
    }
    ends = {"source": _texts(sources), "target": _texts(targets)}
    table = tables.table_of(pl.DataFrame(ends | cells), name, row_noun="edge")
    return table.cells.with_columns(
        *map(table.filled, ends),
        *(table.flags(column) for column in FLAGS if column in cells),
        *(table.numbers(column) for column in ["weight"] if column in cells),
    )


def _keys(attributes: Iterable[Mapping[Any, Any]]) -> set[str]:
    return {key for key in set().union(*attributes) if isinstance(key, str)}


def _texts(values: Sequence[Any]) -> pl.Series:
    return pl.Series(
        [None if value is None or value == "" else str(value) for value in values], dtype=pl.String
    )


def _plain(values: Sequence[Any]) -> pl.Series:
    """Numbers and flags stay what they are; anything else becomes text."""
    value_types = {type(value) for value in values} - {type(None)}
    return (
        pl.Series(values, strict=False)
        if value_types in ({bool}, {int}, {float}, {int, float})
        else _texts(values)
    )
