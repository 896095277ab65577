"""From a pair of nodes to statements: which relations and directions fit it, and how well."""

import numpy as np
from scipy.sparse import csr_array

from owlnets.prediction.graph import Graph, Keys, Nodes, Scores, Statements, distinct, entries
from owlnets.prediction.novelty import reciprocal

# A node with no edge of a relation counts as having this share of the mean.
_SMOOTHING = 0.1


def _counts(graph: Graph) -> tuple[csr_array, csr_array]:
    """Node by relation: how many edges leave the node, and how many enter it."""
    edges, shape = graph.edges, (graph.size, len(graph.relations))
    leaving, entering = (
        csr_array((np.ones(len(edges)), (end, edges.relation)), shape=shape)
        for end in (edges.source, edges.target)
    )
    two_way = graph.two_way[:-1]
    return csr_array(leaving + entering * two_way), csr_array(entering + leaving * two_way)


def _totals(graph: Graph) -> tuple[Scores, Scores]:
    """For each relation: its edges, and the floor that each of its two ends gets."""
    total = graph.cached(_counts)[0].sum(axis=0) + 1
    masks, sides = graph.allowed_ends
    return total, _SMOOTHING * total / np.maximum(masks.sum(axis=1), 1)[sides].T


def activity(graph: Graph, relation: int) -> tuple[Scores, Scores]:
    """Each node's out- and in-factor for a relation: its smoothed degree over √edges."""
    total, floors = graph.cached(_totals)
    sending, taking = (
        (counts[:, [relation]].toarray()[:, 0] + floor[relation]) / np.sqrt(total[relation])
        for counts, floor in zip(graph.cached(_counts), floors, strict=True)
    )
    return sending, taking


def affinity(graph: Graph, statements: Statements) -> Scores:
    """The expected number of such edges from degrees alone: the product of the ends' `activity`."""
    (leaving, entering), (total, floors) = graph.cached(_counts), graph.cached(_totals)
    relation = statements.relation
    sending = entries(leaving, statements.source, relation) + floors[0, relation]
    taking = entries(entering, statements.target, relation) + floors[1, relation]
    return sending * taking / total[relation]


def candidate_triples(
    graph: Graph, x: Nodes, y: Nodes, relations: Nodes
) -> tuple[Statements, Nodes]:
    """Every statement of these relations that each pair could be, and the number of its pair.

    A two-way statement is given once.
    """
    pair, relation = np.repeat(np.arange(len(x)), len(relations)), np.tile(relations, len(x))
    one_way = ~graph.two_way[relation]
    backward = Statements(y[pair], relation, x[pair])[one_way]
    every = Statements.joined([Statements(x[pair], relation, y[pair]), backward])
    fits = graph.fits(every)
    return every[fits], np.r_[pair, pair[one_way]][fits]


def saturated_pairs(graph: Graph, relations: Nodes) -> Keys:
    """The linked pairs that have every statement of these relations that fits them."""
    x, y = graph.ends(graph.linked)
    masks, sides = graph.allowed_ends
    shapes = np.c_[sides, graph.two_way[:-1], graph.cached(reciprocal)[:-1]][relations]
    room = np.zeros(len(x), np.int64)
    for (source, target, two_way, both), count in zip(
        *np.unique(shapes, axis=0, return_counts=True), strict=True
    ):
        forward, backward = masks[source, x] & masks[target, y], masks[source, y] & masks[target, x]
        room += count * (
            forward.astype(int) + backward if both and not two_way else forward | backward
        )
    edges = graph.edges[np.isin(graph.edges.relation, relations)]
    edges = edges[edges.source != edges.target]
    once = np.unique(graph.codes(edges), return_index=True)[1]
    keys = graph.keys(edges.source, edges.target)[once]
    return distinct(
        graph.linked[np.bincount(np.searchsorted(graph.linked, keys), minlength=len(x)) >= room]
    )
