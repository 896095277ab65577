"""What owlnets reads in a query: steps 1 to 3, before any data is seen."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from owlnets import files
from owlnets.errors import QueryError, listing
from owlnets.network.edge_types import EdgeType
from owlnets.query.augment import Augmented, Traits, augmented_query
from owlnets.query.edge_types import edge_types
from owlnets.query.edges import NetsEdge, nets_edge
from owlnets.query.graph import QueryGraph, query_graph
from owlnets.query.heads import Head
from owlnets.query.nodes import NetsNode, attributes, chosen_labels, how_to_name, nets_nodes
from owlnets.query.parser import parse
from owlnets.query.routes import find_routes
from owlnets.query.syntax import Path, Query, is_variable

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


@dataclass(frozen=True)
class Explanation:
    """A query's NETS nodes and edges, with the reason for each. `str` gives the account that people read."""

    graph: QueryGraph
    nodes: tuple[NetsNode, ...]
    edges: tuple[NetsEdge, ...]
    # Variables that hold a value of a node, each with that node's variable.
    attributes: dict[str, str]
    # Likewise, those that hold the labels that the query chose.
    labels: dict[str, str]

    @property
    def query(self) -> Query:
        return self.graph.query

    @cached_property
    def edge_types(self) -> list[EdgeType]:
        """One for each of `edges`. The data may yet split a type, where it decides the quantifier."""
        return edge_types(self.edges, self.graph)

    @cached_property
    def closure_ends(self) -> set[str]:
        """Node variables that a path such as `p*` joins to an inner node, so that they may be that very node."""
        inner = {name for edge in self.edges for name in edge.route.inner}
        paths = (
            arc
            for arc in self.graph.arcs
            if isinstance(arc.predicate, Path) and inner.intersection(arc.ends)
        )
        return {end for arc in paths for end in arc.ends if is_variable(end)} & {
            node.term for node in self.nodes
        }

    def augmented(self, also: Collection[str] = (), traits: Traits = Traits()) -> Augmented:
        shown = [*(node.term for node in self.nodes), *self.attributes, *self.labels, *also]
        # A further variable may be needed in one row with any edge.
        return augmented_query(
            self.graph,
            self.edges,
            shown,
            traits=traits._replace(is_oxigraph=False) if also else traits,
        )

    @property
    def augmented_query(self) -> str:
        """As standard SPARQL. When it runs, the planner may reorder its patterns."""
        from owlnets.query.account import augmented_text

        return augmented_text(self)

    def to_dict(self) -> dict[str, Any]:
        from owlnets.query.account import as_dict

        return as_dict(self)

    def diagram(self, names: Mapping[str, str] | None = None) -> Diagram:
        """Plain vertices and arcs, for drawing. `names` has labels for IRIs and edge types."""
        from owlnets.query.diagram import diagram

        return diagram(self.graph, self.nodes, self.edges, self.edge_types, names)

    def to_networkx(self) -> networkx.MultiDiGraph:
        return self.diagram().to_networkx()

    def __repr__(self) -> str:
        from owlnets.query.account import as_text

        return as_text(self)


def explain(
    query: QueryInput, nodes: Sequence[str] = (), *, literals: Collection[str] = ()
) -> Explanation:
    """Find the NETS nodes and edges of a query, given as text or as a file.

    `nodes` names the variables that stand for concepts, in place of those that the query marks. `literals` names
    variables that are known to hold only literals.
    """
    named = variables(nodes)
    graph = query_graph(read_query(query), named)
    if graph.query.head:
        return _explain_head(graph, literals)
    found = nets_nodes(graph, named, literals)
    edges = [nets_edge(route) for route in find_routes(graph, found)]
    if not edges:
        raise QueryError(
            f"{graph.query.name} gives no edge type: no path through other variables joins two of its NETS nodes "
            f"({listing(node.term for node in found)}). A constant, a property, a variable fixed to one value, and "
            f"patterns under MINUS or NOT EXISTS join nothing. {how_to_name(graph, literals)}"
        )
    places = {node.term: place for place, node in enumerate(found)}
    edges.sort(
        key=lambda edge: sorted(places[end.term] for end in (edge.route.start, edge.route.end))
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
