"""The query graph as plain vertices and arcs, for drawing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Literal

from owlnets.network.edge_types import EdgeType
from owlnets.network.relation_names import RELATION_NAMES
from owlnets.query import owl
from owlnets.query.edges import NetsEdge
from owlnets.query.graph import QueryGraph, restrictions
from owlnets.query.nodes import NetsNode, candidates, never_concepts
from owlnets.query.syntax import Path, is_generated, is_variable
from owlnets.query.text import Writer

if TYPE_CHECKING:
    import networkx

VertexKind = Literal["nets node", "restriction", "metadata", "variable", "constant"]


@dataclass(frozen=True)
class Vertex:
    """`metadata` is an identifier, a label or a property.

    `variable` is set where the vertex can be made a node.
    """

    id: str
    label: str
    kind: VertexKind
    variable: str | None = None


@dataclass(frozen=True)
class Arrow:
    source: str
    target: str
    label: str
    two_way: bool = False


@dataclass(frozen=True)
class Diagram:
    """`arcs` are the triple patterns and `edges` the NETS edges.

    Each use of a constant is a vertex of its own.
    """

    vertices: tuple[Vertex, ...]
    arcs: tuple[Arrow, ...]
    edges: tuple[Arrow, ...]

    def to_networkx(self) -> networkx.MultiDiGraph:
        import networkx

        graph = networkx.MultiDiGraph()
        graph.add_nodes_from((vertex.id, asdict(vertex)) for vertex in self.vertices)
        for kind, arrows in (("pattern", self.arcs), ("nets edge", self.edges)):
            graph.add_edges_from(
                (each.source, each.target, {"label": each.label, "kind": kind}) for each in arrows
            )
        return graph


def diagram(
    graph: QueryGraph,
    nodes: Sequence[NetsNode] = (),
    edges: Sequence[NetsEdge] = (),
    types: Sequence[EdgeType] = (),
    names: Mapping[str, str] | None = None,
) -> Diagram:
    """Works with no nodes too, for a query that gives no edge type yet.

    `names` maps IRIs and edge types to labels. Common relations have built-in ones.
    """
    writer, words = Writer(graph.query.prefixes), {**RELATION_NAMES, **(names or {})}

    def label_of(term: str | Path) -> str:
        is_iri = isinstance(term, str) and term.startswith("<")
        return (is_iri and words.get(str(term)[1:-1])) or writer.term(term)

    kinds: dict[str, VertexKind] = dict.fromkeys(never_concepts(graph), "metadata")
    kinds |= dict.fromkeys(restrictions(graph.arcs), "restriction")
    kinds |= dict.fromkeys((node.term for node in nodes), "nets node")
    choosable = set(candidates(graph))
    if not graph.query.head:
        choosable |= {node.term for node in nodes if is_variable(node.term)}
    vertices: dict[str, Vertex] = {}

    def vertex(term: str) -> str:
        key = term if is_variable(term) or term in kinds else f"{term} {len(vertices)}"
        kind = kinds.get(term, "variable" if is_variable(term) else "constant")
        label = "[ ]" if is_generated(term) else label_of(term)
        vertices.setdefault(key, Vertex(key, label, kind, term[1:] if term in choosable else None))
        return key

    # The kind of a vertex already says that it is a restriction.
    drawn = (
        arc
        for arc in graph.arcs
        if not arc.implied and (arc.predicate, arc.object) != (owl.TYPE, owl.RESTRICTION)
    )
    arcs = dict.fromkeys(
        Arrow(vertex(arc.subject), vertex(arc.object), label_of(arc.predicate)) for arc in drawn
    )
    for node in nodes:
        vertex(node.term)  # a head can name a node that no pattern has
    joined = dict.fromkeys(
        Arrow(
            edge.route.start.term,
            edge.route.end.term,
            words.get(edge_type.name, edge_type.name),
            edge_type.two_way,
        )
        for edge, edge_type in zip(edges, types, strict=True)
    )
    return Diagram(tuple(vertices.values()), tuple(arcs), tuple(joined))
