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
    # Maps each variable that holds a literal value of a node to that node's variable.
    attributes: dict[str, str]
    # The same for the label variables that the query filters.
    labels: dict[str, str]

    @property
    def query(self) -> Query:
        return self.graph.query

    @cached_property
    def edge_types(self) -> list[EdgeType]:
        """The type of each edge. If the data decides the quantifier, a type may split later."""
        return edge_types(self.edges, self.graph)

    @cached_property
    def closure_ends(self) -> set[str]:
        """The node variables that a path such as `p*` joins to an inner node.

        By zero steps, such a variable can be bound to the inner node itself.
        """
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
        variables = [*(node.term for node in self.nodes), *self.attributes, *self.labels, *also]
        # The variables in `also` may be needed beside any edge, so OPTIONALs are not split.
        return augmented_query(
            self.graph,
            self.edges,
            variables,
            traits=traits._replace(is_oxigraph=False) if also else traits,
        )
