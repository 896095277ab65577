"""Candidate generation for large networks: best partners at two and three steps, and hubs."""

import numba
import numpy as np

from owlnets import parallel
from owlnets.prediction.graph import Keys, Mask, Nodes, Scores, distinct
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.pairs.learned import views
from owlnets.prediction.pairs.learned.listed import spread
from owlnets.prediction.sparse import Ints, Rows, rows_of

# A node lists this many partners of each sort, and one more for every few of its edges.
_LEAST, _EDGES_FOR_ONE_MORE, _MOST = 4, 4, 200
# The third step leads on only from this many of the nodes that are most like the first.
_ALIKE = 30
_HUBS = 300
_NODES_AT_ONCE = 5000
_PAIRS_IN_BEST_ROWS = 600_000


def shortlist(candidates: CandidatePairs) -> Keys:
    graph = candidates.graph
    pieces = np.array_split(np.arange(graph.size), -(-graph.size // _NODES_AT_ONCE))
    found = list(parallel.each(_partners_of, candidates, pieces, "Shortlisting pairs"))
    for side in candidates.fit.sides:
        hubs = (np.argsort(-graph.degree * holds, kind="stable")[:_HUBS] for holds in side)
        found.append(graph.keys(*np.meshgrid(*hubs)).ravel())
    keys = distinct(np.concatenate(found))
    return keys[candidates.hold(*graph.ends(keys))]


def rows_of_the_best(candidates: CandidatePairs, keys: Keys, scores: Scores) -> tuple[Nodes, Nodes]:
    """All remaining candidates of the nodes whose shortlisted pairs scored highest in total.

    That is where the shortlist most likely missed good pairs.
    """
    graph = candidates.graph
    listed = graph.matrix(keys, scores)
    nodes = np.argsort(-listed.sum(axis=1), kind="stable")[: _PAIRS_IN_BEST_ROWS // graph.size]
    new = np.ones((len(nodes), graph.size), bool)
    new[np.repeat(np.arange(len(nodes)), np.diff(listed.indptr)[nodes]), listed[nodes].indices] = (
        False
    )
    # A pair of two of these nodes is taken once.
    new[:, nodes] &= nodes[:, None] < nodes
    row, y = np.nonzero(new)
    held = candidates.hold(nodes[row], y)
    return nodes[row[held]], y[held]


def _partners_of(candidates: CandidatePairs, nodes: Nodes) -> Keys:
    graph, fit = candidates.graph, candidates.fit
    quota = np.minimum(_LEAST + graph.degree[nodes] // _EDGES_FOR_ONE_MORE, _MOST)
    examples = np.unique(fit.group, return_index=True)[1]
    fits = fit(*np.meshgrid(examples, examples))
    out, onward = (
        rows_of(graph.cached(views.steps, 0, 0.5)),
        rows_of(graph.cached(views.middle, views.steps, 0.5, 0)),
    )
    found = _partners(out, onward, nodes, quota, fit.group, fits, graph.cached(views.damping, 0.5))
    return graph.keys(np.repeat(nodes, 2 * quota), found)[found >= 0]


@numba.njit(cache=True, nogil=True)
def _partners(
    out: Rows,
    onward: Rows,
    nodes: Nodes,
    quota: Nodes,
    group: Nodes,
    fits: Mask,
    inverse_root: Scores,
) -> Nodes:
    """For each node, two runs of `quota` partners, padded with -1."""
    found, place = np.full(2 * quota.sum(), -1), 0
    reached, touched = np.zeros(len(group), np.float32), np.empty(len(group) + 1, np.int32)
    alike = Rows(
        np.array([0, 0], np.int32), np.empty(_ALIKE, np.int32), np.empty(_ALIKE, np.float32)
    )
    best, merit = np.empty(_ALIKE, np.int64), np.empty(_MOST, np.float32)
    for number, node in enumerate(nodes):
        count = spread(out, onward, node, reached, touched)
        reached[node] = 0
        alike[0][1] = _keep_best(touched[:count], reached, inverse_root, best, merit)
        for rank in range(alike[0][1]):
            alike[1][rank], alike[2][rank] = best[rank], merit[rank]
        for length in (2, 3):
            if length == 3:
                count = spread(alike, onward, 0, reached, touched)
            reached[node] = 0
            for neighbor in out[1][out[0][node] : out[0][node + 1]]:
                reached[neighbor] = 0
            for end in touched[:count]:
                reached[end] *= fits[group[node], group[end]]
            _keep_best(
                touched[:count],
                reached,
                inverse_root[:0],
                found[place : place + quota[number]],
                merit,
            )
            place += quota[number]
            for end in touched[:count]:
                reached[end] = 0
    return found


@numba.njit(cache=True, nogil=True)
def _keep_best(nodes: Ints, reached: Scores, factor: Scores, best: Nodes, merit: Scores) -> int:
    """Fill `best` with the nodes of highest positive `reached`, times `factor` unless empty."""
    count = 0
    for node in nodes:
        value = reached[node] * factor[node] if len(factor) else reached[node]
        if value > (merit[count - 1] if count == len(best) else 0):
            count = min(count + 1, len(best))
            place = count - 1
            while place and merit[place - 1] < value:
                best[place], merit[place] = best[place - 1], merit[place - 1]
                place -= 1
            best[place], merit[place] = node, value
    return count
