"""The three searches that arrays cannot express.

Each takes a symmetric matrix's `indptr` and `indices`.
"""

import numpy as np
from numba import njit
from numpy import ndarray

# A frontier is wide when it holds more than one node in so many.
_WIDE = 16


@njit(cache=True, nogil=True)
def _bit(number: int) -> np.uint64:
    return np.uint64(1) << np.uint64(number & 63)


@njit(cache=True, nogil=True)
def _ones(word: np.uint64) -> int:
    """The set bits of a word. LLVM knows this loop, and makes one instruction of it."""
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count


@njit(cache=True, nogil=True)
def distances_from(indptr: ndarray, indices: ndarray, sources: ndarray) -> tuple[int, int, int]:
    """Breadth-first search from up to 64 sources at once, one bit for each (Then et al. 2014).

    Gives the sum of all distances, the greatest, and a node at that distance.
    """
    size = len(indptr) - 1
    seen, reached = np.zeros(size, np.uint64), np.zeros(size, np.uint64)
    frontier, following = np.empty(size, np.int64), np.empty(size, np.int64)
    for bit, node in enumerate(sources):
        seen[node], frontier[bit] = _bit(bit), node
    width, depth, total, everyone = (
        len(sources),
        0,
        0,
        ~np.uint64(0) >> np.uint64(64 - len(sources)),
    )
    while True:
        if width * _WIDE < size:
            found = _step_outward(indptr, indices, frontier[:width], seen, reached, following)
        else:
            found = _step_inward(indptr, indices, everyone, seen, reached, following)
        if not found:
            return total, depth, frontier[0]
        depth += 1
        for node in following[:found]:
            seen[node] |= reached[node]
            total += depth * _ones(reached[node])
            reached[node] = 0
        frontier, following, width = following, frontier, found


@njit(cache=True, nogil=True)
def _step_outward(
    indptr: ndarray,
    indices: ndarray,
    frontier: ndarray,
    seen: ndarray,
    reached: ndarray,
    following: ndarray,
) -> int:
    """The frontier hands its sources on.

    Fills `reached` with those that are new, and `following` with their nodes.
    """
    found = 0
    for node in frontier:
        for other in indices[indptr[node] : indptr[node + 1]]:
            new = seen[node] & ~seen[other]
            if new:
                if not reached[other]:
                    following[found] = other
                    found += 1
                reached[other] |= new
    return found


@njit(cache=True, nogil=True)
def _step_inward(
    indptr: ndarray,
    indices: ndarray,
    everyone: np.uint64,
    seen: ndarray,
    reached: ndarray,
    following: ndarray,
) -> int:
    """The same step, by asking each node's neighbours: the quicker way past a wide frontier (Beamer
    et al. 2012)."""
    found = 0
    for node in range(len(seen)):
        if seen[node] != everyone:
            around = np.uint64(0)
            for place in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                around |= seen[np.uint32(indices[place])]
            reached[node] = around & ~seen[node]
            following[found] = node
            found += reached[node] != 0
    return found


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
                    joined[row, column >> 6] |= _bit(column)
                    if row < len(higher):
                        joined[column, row >> 6] |= _bit(row)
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
        free[0, row >> 6] |= _bit(row)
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
        chosen = 64 * word + _ones(~to_try[level, word] & (to_try[level, word] - np.uint64(1)))
        to_try[level, word] ^= _bit(chosen)
        free[level, word] ^= _bit(chosen)
        for each in range(words):
            free[level + 1, each] = free[level, each] & joined[chosen, each]
        kept = 0
        for at in range(in_play[level]):
            if joined[rows[at], word] & _bit(chosen):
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
            shared += _ones(joined[row, word] & free[word])
        if shared > most:
            pivot, most = row, shared
    for word in range(len(free)):
        to_try[word] = free[word] & ~joined[pivot, word] if pivot >= 0 else free[word]
