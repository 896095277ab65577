"""Triangles and maximal cliques, which array operations cannot express.

Each function takes a sparse matrix's `indptr` and `indices`.
"""

import numpy as np
from numba import njit
from numpy import ndarray

from owlnets.network.breadth_first import bit, popcount


@njit(cache=True, nogil=True)
def triangles(indptr: ndarray, indices: ndarray) -> ndarray:
    """The triangles at each node, given only the edges to higher nodes, with the nodes in order of
    degree."""
    size = len(indptr) - 1
    counts, marked_by = np.zeros(size, np.int64), np.full(size, -1, np.int32)
    for node in range(size):
        higher = indices[indptr[node] : indptr[node + 1]]
        for second in higher:
            marked_by[second] = node
        for second in higher:
            for third in indices[indptr[second] : indptr[second + 1]]:
                if marked_by[third] == node:
                    counts[node] += 1
                    counts[second] += 1
                    counts[third] += 1
    return counts


@njit(cache=True, nogil=True)
def maximal_cliques(
    indptr: ndarray, indices: ndarray, lowest: ndarray, budget: int
) -> tuple[int, int, int]:
    """Of the maximal cliques with one of these `lowest` nodes: the count, the largest size, and the
    steps left.

    Bron-Kerbosch with a pivot, from each node over its higher neighbours (Eppstein et al. 2010). It
    takes the same edges as `triangles`, and their transpose after them: row `size + n` lists the
    lower neighbours of n.
    """
    size = (len(indptr) - 1) // 2
    place = np.full(size, -1, np.int64)
    count, largest = 0, 0
    for node in lowest:
        higher, lower = (
            indices[indptr[node] : indptr[node + 1]],
            indices[indptr[size + node] : indptr[size + node + 1]],
        )
        # Row r holds, as bits, the higher neighbours that are joined to the r-th of all neighbours.
        joined = np.zeros((len(higher) + len(lower), len(higher) // 64 + 1), np.uint64)
        for row, other in enumerate(higher):
            place[other] = row
        for row in range(len(joined)):
            member = higher[row] if row < len(higher) else lower[row - len(higher)]
            for other in indices[indptr[member] : indptr[member + 1]]:
                column = place[other]
                if column >= 0:
                    joined[row, column >> 6] |= bit(column)
                    if row < len(higher):
                        joined[column, row >> 6] |= bit(row)
        for other in higher:
            place[other] = -1
        found, deepest, budget = _extend(joined, len(higher), budget)
        count, largest = count + found, max(largest, deepest)
        if budget < 0:
            break
    return count, largest, budget


@njit(cache=True, nogil=True)
def _extend(joined: ndarray, higher: int, budget: int) -> tuple[int, int, int]:
    """Cliques among the first `higher` rows.

    Each level keeps its rows in play at the front of `rows`.
    """
    words = joined.shape[1]
    rows, in_play = np.arange(len(joined)), np.full(higher + 2, len(joined))
    free, to_try = (
        np.zeros((higher + 2, words), np.uint64),
        np.zeros((higher + 2, words), np.uint64),
    )
    for row in range(higher):
        free[0, row >> 6] |= bit(row)
    count, largest, level, is_new = 0, 0, 0, True
    while level >= 0 and budget >= 0:
        if is_new:
            budget -= (in_play[level] + 4) * words
            if not in_play[level]:
                count, largest = count + 1, max(largest, level + 1)
            _branches(joined, rows[: in_play[level]], free[level], to_try[level])
        word = 0
        while word < words and not to_try[level, word]:
            word += 1
        is_new = word < words
        if not is_new:
            level -= 1
            continue
        chosen = 64 * word + popcount(~to_try[level, word] & (to_try[level, word] - np.uint64(1)))
        to_try[level, word] ^= bit(chosen)
        free[level, word] ^= bit(chosen)
        for each in range(words):
            free[level + 1, each] = free[level, each] & joined[chosen, each]
        kept = 0
        for at in range(in_play[level]):
            if joined[rows[at], word] & bit(chosen):
                rows[at], rows[kept] = rows[kept], rows[at]
                kept += 1
        budget -= in_play[level]
        level += 1
        in_play[level] = kept
    return count, largest, budget


@njit(cache=True, nogil=True)
def _branches(joined: ndarray, rows: ndarray, free: ndarray, to_try: ndarray) -> None:
    """Only the free nodes that are not joined to the pivot, the row joined to most of them, need to
    be tried."""
    pivot, most = -1, -1
    for row in rows:
        shared = 0
        for word in range(len(free)):
            shared += popcount(joined[row, word] & free[word])
        if shared > most:
            pivot, most = row, shared
    for word in range(len(free)):
        to_try[word] = free[word] & ~joined[pivot, word] if pivot >= 0 else free[word]
