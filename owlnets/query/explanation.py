"""`explain`: the analysis of a query (steps 1 to 3), which needs no data."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from owlnets import files
from owlnets.errors import QueryError, listing
from owlnets.query.analysis import Analysis
from owlnets.query.construct_edges import Head
from owlnets.query.edges import nets_edge
from owlnets.query.graph import QueryGraph, query_graph
from owlnets.query.nodes import attributes, chosen_labels, how_to_name, nets_nodes
from owlnets.query.parser import parse
from owlnets.query.rendering import as_dict, as_text, augmented_text
from owlnets.query.routes import find_routes
from owlnets.query.syntax import Query

if TYPE_CHECKING:
    import networkx

    from owlnets.query.diagram import Diagram

QueryInput = str | os.PathLike[str] | Query

_DATA_EXTENSIONS = [
    ".owl",
    ".owx",
    ".ofn",
    ".omn",
    ".rdf",
    ".ttl",
    ".nt",
    ".nq",
    ".trig",
    ".jsonld",
    ".obo",
    ".nets",
]


class Explanation(Analysis):
    """An `Analysis` with its renderings. `str` gives the text that `owlnets explain` prints."""

    @property
    def augmented_query(self) -> str:
        """As standard SPARQL. When it runs, the planner may reorder its patterns."""
        return augmented_text(self)

    def to_dict(self) -> dict[str, Any]:
        return as_dict(self)

    def diagram(self, names: Mapping[str, str] | None = None) -> Diagram:
        """Plain vertices and arcs, for drawing. `names` has labels for IRIs and edge types."""
        from owlnets.query.diagram import diagram

        return diagram(self.graph, self.nodes, self.edges, self.edge_types, names)

    def to_networkx(self) -> networkx.MultiDiGraph:
        return self.diagram().to_networkx()

    def __repr__(self) -> str:
        return as_text(self)


def explain(
    query: QueryInput, nodes: Sequence[str] = (), *, literals: Collection[str] = ()
) -> Explanation:
    """Find the NETS nodes and edges of a query, given as text or as a file.

    `nodes` names the variables that stand for concepts, in place of those that the query marks.
    `literals` names variables that are known to hold only literals.
    """
    named = variables(nodes)
    graph = query_graph(read_query(query), named)
    if graph.query.head:
        return _explain_head(graph, literals)
    found = nets_nodes(graph, named, literals)
    edges = [nets_edge(route) for route in find_routes(graph, found)]
    if not edges:
        raise QueryError(
            f"{graph.query.name} gives no edge type: no path through other variables joins two of "
            f"its NETS nodes ({listing(node.term for node in found)}). A constant, a property, a "
            "variable fixed to one value, and patterns under MINUS or NOT EXISTS join nothing. "
            f"{how_to_name(graph, literals)}"
        )
    positions = {node.term: index for index, node in enumerate(found)}
    edges.sort(
        key=lambda edge: sorted(positions[end.term] for end in (edge.route.start, edge.route.end))
    )
    values = attributes(graph, found, literals)
    return Explanation(graph, tuple(found), tuple(edges), values, chosen_labels(graph, found))


def _explain_head(graph: QueryGraph, literals: Collection[str]) -> Explanation:
    if graph.named:
        raise QueryError(
            f"{graph.query.name} is a CONSTRUCT query, whose head names its nodes. "
            "Leave out --node (in Python, nodes=)."
        )
    head = Head(graph, literals)
    nodes = tuple(head.nodes.values())
    labels = chosen_labels(graph, nodes) | head.values(labels=True)
    return Explanation(graph, nodes, tuple(head.edges()), head.values(labels=False), labels)


def read_query(query: QueryInput) -> Query:
    if isinstance(query, Query):
        return query
    if isinstance(query, str) and (
        re.search(r"[{\n]|^\s*$|^\s*(?i:select|construct|prefix)\s", query) and not _is_file(query)
    ):
        return parse(query.removeprefix("\ufeff"))
    if files.extension(query) in _DATA_EXTENSIONS:
        raise QueryError(
            f"{query} holds data, not a query. Give the query first, and then the sources."
        )
    return parse(files.read_text(query), os.fspath(query))


def variables(names: str | Iterable[str]) -> list[str]:
    """`?drug` for each of `drug`, `$drug` and `?drug`."""
    return [
        "?" + name.strip().lstrip("?$") for name in ([names] if isinstance(names, str) else names)
    ]


def _is_file(text: str) -> bool:
    return "\n" not in text and os.path.isfile(text)  # noqa: PTH113  Path.is_file raises on a long name
