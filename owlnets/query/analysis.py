"""The result of steps 1 to 3, as data."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from owlnets.network.edge_types import EdgeType
from owlnets.query.augment import Augmented, SourceTraits, augmented_query
from owlnets.query.edge_types import edge_types
from owlnets.query.edges import NetsEdge
from owlnets.query.graph import QueryGraph
from owlnets.query.nodes import NetsNode
from owlnets.query.syntax import Path, Query, is_variable


@dataclass(frozen=True)
class Analysis:
    """A query's NETS nodes and edges, with the reason for each."""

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
        """One for each of `edges`. Data that decides the quantifier may yet split a type."""
        return edge_types(self.edges, self.graph)

    @cached_property
    def closure_ends(self) -> set[str]:
        """Node variables that a path such as `p*` joins to an inner node, which they may equal."""
        inner = {name for edge in self.edges for name in edge.route.inner}
        paths = (
            arc
            for arc in self.graph.arcs
            if isinstance(arc.predicate, Path) and inner.intersection(arc.ends)
        )
        return {end for arc in paths for end in arc.ends if is_variable(end)} & {
            node.term for node in self.nodes
        }

    def augmented(
        self, also: Collection[str] = (), traits: SourceTraits = SourceTraits()
    ) -> Augmented:
        shown = [*(node.term for node in self.nodes), *self.attributes, *self.labels, *also]
        # A further variable may be needed in one row with any edge.
        return augmented_query(
            self.graph,
            self.edges,
            shown,
            traits=traits._replace(is_oxigraph=False) if also else traits,
        )
