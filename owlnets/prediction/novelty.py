"""Which statements would be news: neither asserted nor entailed, and against nothing that is
known."""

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

_LEAST_SAMPLE, _CONSEQUENCE_SHARE = 50, 0.3


def has_logic(graph: Graph) -> bool:
    """False for a plain graph, where nothing follows from anything."""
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
    """For each relation, and last for `UNTYPED`: whether any of its edges has one turned round."""
    edges = graph.edges[graph.edges.source != graph.edges.target]
    returned = graph.has(Statements(edges.target, edges.relation, edges.source))
    return graph.two_way | (np.bincount(edges.relation, returned, len(graph.two_way)) > 0)


def thinned(graph: Graph, hidden: Mask, raised: Mask) -> Graph:
    """The graph without the `hidden` edges. Where a `raised` one leads to a parent, its class goes
    under the grandparents, as if a closer parent had been overlooked."""
    lost = graph.edges[raised & graph.cached(hierarchical)[graph.edges.relation]]
    row, grandparent = graph.cached(parents)[lost.target].nonzero()
    added = Statements(lost.source[row], lost.relation[row], grandparent)
    added = added[~graph.has(added)]
    added = added[np.unique(graph.codes(added), return_index=True)[1]]
    weight = np.r_[graph.weight[~hidden], np.full(len(added), np.median(graph.weight))]
    return replace(graph, edges=Statements.joined([graph.edges[~hidden], added]), weight=weight)


def with_reasoning(graph: Graph) -> Graph:
    return replace(graph, reasons=False) if _lists_consequences(graph) else graph


def _lists_consequences(graph: Graph) -> bool:
    """Whether the graph is a plain table in which many rows follow from the others.

    There a missing consequence is a missing row, and so a fair answer to a question.
    """
    types = graph.numbering.network.edge_types.values()
    if (
        any(kind.template for kind in types)
        or len(graph.edges) < _LEAST_SAMPLE * 10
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

    Beside logic, its pair must not be barred, and it must not turn an edge round where no edge of
    its relation goes both ways.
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
            rows, kind = places[own], graph.relations[relation]
            ends = node_rows[statements.source[rows]], node_rows[statements.target[rows]]
            yield rows, (kind.edge_type, kind.relation, *ends)
