"""Which statements are novel: not asserted, not entailed and not contradicted."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from owlnets.network.entailment import Entailment
from owlnets.network.schema import Schema
from owlnets.network.vocabulary import LINKED_TO
from owlnets.prediction.facts import network_of
from owlnets.prediction.graph import UNTYPED, Graph, Mask, Statements, entries, is_among
from owlnets.prediction.numbering import Numbering

_MIN_SAMPLE, _CONSEQUENCE_SHARE = 50, 0.3


def has_logic(graph: Graph) -> bool:
    """False for a plain graph, which has no schema or named relation to reason with."""
    return graph.numbering.cached(_has_logic)


def _has_logic(numbering: Numbering) -> bool:
    network = numbering.network
    return network.schema != Schema() or bool((network.edges["relation"] != LINKED_TO).any())


def logic(graph: Graph) -> Entailment:
    return Entailment(network_of(graph))


def parents(graph: Graph) -> csr_array:
    """A row for each node, which marks the nearest classes above it."""
    if not has_logic(graph):
        return csr_array((graph.size, graph.size), dtype=np.float32)
    return _renumbered(graph, graph.cached(logic).parents)


def ancestors(graph: Graph) -> csr_array:
    """A row for each node, which marks itself and the classes above it."""
    return _renumbered(graph, graph.cached(logic).ancestors)


def _renumbered(graph: Graph, matrix: csr_array) -> csr_array:
    rows = graph.numbering.rows
    return csr_array(matrix[rows][:, rows], dtype=np.float32).sorted_indices()


def hierarchical(graph: Graph) -> Mask:
    """For each relation, whether its edges lead from a node to a class above it."""
    edges, count = graph.edges, len(graph.relations)
    upward = entries(graph.cached(parents), edges.source, edges.target) > 0
    share = np.bincount(edges.relation, upward, count) / np.maximum(
        np.bincount(edges.relation, None, count), 1
    )
    return (share > 0.95) & ~graph.two_way[:-1]


def reciprocal(graph: Graph) -> Mask:
    """For each relation, and last for `UNTYPED`: whether it ever holds in both directions."""
    edges = graph.edges[graph.edges.source != graph.edges.target]
    returned = graph.has(Statements(edges.target, edges.relation, edges.source))
    return graph.two_way | (np.bincount(edges.relation, returned, len(graph.two_way)) > 0)


def without_edges(graph: Graph, hidden: Mask, reparented: Mask) -> Graph:
    """The graph without the `hidden` edges.

    Where a `reparented` edge leads to a parent, its class is put under the grandparents, as if a
    closer parent had been overlooked.
    """
    lost = graph.edges[reparented & graph.cached(hierarchical)[graph.edges.relation]]
    row, grandparent = graph.cached(parents)[lost.target].nonzero()
    added = Statements(lost.source[row], lost.relation[row], grandparent)
    added = added[~graph.has(added)]
    added = added[np.unique(graph.codes(added), return_index=True)[1]]
    weight = np.r_[graph.weight[~hidden], np.full(len(added), np.median(graph.weight))]
    return replace(graph, edges=Statements.joined([graph.edges[~hidden], added]), weight=weight)


def with_reasoning(graph: Graph) -> Graph:
    """The graph, with reasoning turned off if its edges list their own consequences."""
    return replace(graph, reasons=False) if _lists_consequences(graph) else graph


def _lists_consequences(graph: Graph) -> bool:
    """Whether the graph is a plain table in which many rows are entailed by the others.

    In such a table an entailed statement that is absent is a missing row, and worth predicting.
    """
    types = graph.numbering.network.edge_types.values()
    if (
        any(edge_type.template for edge_type in types)
        or len(graph.edges) < _MIN_SAMPLE * 10
        or graph.two_way.all()
    ):
        return False
    sample = graph.random(len(graph.edges)).permutation(len(graph.edges))[
        : min(len(graph.edges) // 10, 2000)
    ]
    hidden = np.isin(np.arange(len(graph.edges)), sample)
    rest = replace(graph, edges=graph.edges[~hidden], weight=graph.weight[~hidden])
    return bool(is_implied(rest, graph.edges[hidden]).mean() > _CONSEQUENCE_SHARE)


def is_implied(graph: Graph, statements: Statements) -> Mask:
    """Whether each statement is an edge, or follows from the edges."""
    implied = graph.has(statements)
    for rows, arguments in _by_type(graph, statements, ~implied):
        implied[rows] = graph.cached(logic).entailed(*arguments)
    return implied


def is_contradicted(graph: Graph, statements: Statements) -> Mask:
    contradicted = np.zeros(len(statements), bool)
    for rows, arguments in _by_type(graph, statements, ~contradicted):
        contradicted[rows] = graph.cached(logic).contradicted(*arguments)
    return contradicted


def is_novel(graph: Graph, statements: Statements) -> Mask:
    """Whether each statement may be proposed.

    It is neither implied nor contradicted, its pair is not barred, and it does not reverse an edge
    unless its relation is `reciprocal`.
    """
    source, relation, target = statements.source, statements.relation, statements.target
    novel = ~is_among(graph.keys(source, target), graph.barred) & ~is_implied(graph, statements)
    one_way = ~graph.cached(reciprocal)[relation] & novel
    novel[one_way] = ~graph.has(Statements(target, relation, source)[one_way])
    novel[novel] = ~is_contradicted(graph, statements[novel])
    return novel


def _by_type(
    graph: Graph, statements: Statements, chosen: Mask
) -> Iterator[tuple[np.ndarray, tuple]]:
    """For each relation: the chosen rows that have it, and those as `Entailment` takes them."""
    if not graph.reasons or not has_logic(graph):
        return
    places, node_rows = np.flatnonzero(chosen), graph.numbering.rows
    for relation, own in statements[places].by_relation():
        if relation != UNTYPED:
            rows, relation_type = places[own], graph.relations[relation]
            ends = node_rows[statements.source[rows]], node_rows[statements.target[rows]]
            yield rows, (relation_type.edge_type, relation_type.relation, *ends)
