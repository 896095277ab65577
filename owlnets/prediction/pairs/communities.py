"""Communities by the Louvain method (Blondel et al. 2008)."""

import numba
import numpy as np
from scipy.sparse import csr_array

from owlnets.prediction.graph import Graph, Nodes, Scores, ratio, scaled

_MAX_SWEEPS = 20


def blocks_of(graph: Graph) -> tuple[Nodes, csr_array]:
    """Each node's community, and the degree-corrected density between communities.

    The density is the number of edges between two communities over the product of their degrees.
    """
    community, between = np.arange(graph.size), graph.adjacency
    while True:
        strength = between.sum(axis=1)
        moved = _move_nodes(
            between.indptr.astype(np.int64),
            between.indices.astype(np.int64),
            between.data,
            strength,
        )
        names, joined = np.unique(moved, return_inverse=True)
        if len(names) == len(joined):
            return community, scaled(between, ratio(1, strength), ratio(1, strength))
        ends = np.repeat(joined, np.diff(between.indptr)), joined[between.indices]
        community, between = (
            joined[community],
            csr_array((between.data, ends), shape=(len(names), len(names))),
        )


@numba.njit(cache=True, nogil=True)
def _move_nodes(starts: Nodes, neighbors: Nodes, weights: Scores, strength: Scores) -> Nodes:
    """Move each node in turn to the neighbouring community that raises modularity most, until none
    moves."""
    community, total, pull = np.arange(len(strength)), strength.copy(), np.zeros(len(strength))
    cost = 1 / max(strength.sum(), 1e-300)
    for _ in range(_MAX_SWEEPS):
        moves = 0
        for node in range(len(strength)):
            for edge in range(starts[node], starts[node + 1]):
                if neighbors[edge] != node:
                    pull[community[neighbors[edge]]] += weights[edge]
            best = home = community[node]
            total[home] -= strength[node]
            best_gain = pull[home] - cost * strength[node] * total[home]
            for edge in range(starts[node], starts[node + 1]):
                other = community[neighbors[edge]]
                gain = pull[other] - cost * strength[node] * total[other]
                if pull[other] > 0 and gain > best_gain + 1e-12 * strength[node]:
                    best, best_gain = other, gain
                pull[other] = 0
            community[node] = best
            total[best] += strength[node]
            moves += best != home
        if moves == 0:
            break
    return community
