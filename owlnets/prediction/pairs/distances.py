"""Breadth-first search from many nodes at once, 64 to a machine word."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.prediction.graph import Nodes

# Each level sweeps every edge, so in a network this deep one search for each node is quicker.
_MOST_LEVELS = 127


def distances(neighbors: csr_array, starts: Nodes, most: int | None = None) -> NDArray[np.integer]:
    """The number of steps to each node (rows) from each start (columns); 0 where no path of at
    `most` steps leads."""
    size, words = neighbors.shape[0], -(-len(starts) // 64)
    bits = np.zeros((size, 8 * words), np.uint8)
    column = np.arange(len(starts))
    bits[starts, column // 8] = 128 >> column % 8
    frontier = np.ascontiguousarray(bits.view(np.uint64).T)
    unseen, digits = ~frontier, np.zeros((_MOST_LEVELS.bit_length(), words, size), np.uint64)
    attached = np.flatnonzero(np.diff(neighbors.indptr))
    for level in range(1, _MOST_LEVELS + 1):
        offered = frontier.take(neighbors.indices, axis=1)
        frontier = np.zeros_like(frontier)
        frontier[:, attached] = np.bitwise_or.reduceat(offered, neighbors.indptr[attached], axis=1)
        frontier &= unseen
        if not frontier.any() or level - 1 == most:
            return _decoded(digits[: level.bit_length()], len(starts))
        unseen ^= frontier
        for digit in range(level.bit_length()):
            if level >> digit & 1:
                digits[digit] |= frontier
    return _one_at_a_time(neighbors, starts, most)


def _decoded(digits: NDArray[np.uint64], count: int) -> NDArray[np.uint8]:
    steps = np.zeros((digits.shape[2], count), np.uint8)
    for digit in digits[::-1]:
        steps += steps
        steps += np.unpackbits(np.ascontiguousarray(digit.T).view(np.uint8), axis=1, count=count)
    return steps


def _one_at_a_time(neighbors: csr_array, starts: Nodes, most: int | None) -> NDArray[np.int32]:
    from scipy.sparse.csgraph import dijkstra

    steps = dijkstra(neighbors, indices=starts, unweighted=True, limit=most or np.inf)
    return np.nan_to_num(steps.T, posinf=0).astype(np.int32, order="C")
