"""Multi-source breadth-first search in an undirected graph (Then et al. 2014).

Up to 64 searches run at once, each in one bit of a node's machine word.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numba import njit
from numpy import ndarray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A frontier that holds more than one node in this many is expanded bottom-up.
_WIDE = 16


def distances(adjacency: csr_array, sources: ndarray, most: int | None = None) -> ndarray:
    """The distance to each node (rows) from each of the distinct `sources` (columns).

    It is 0 where there is no path of at most `most` edges.
    """
    size = adjacency.shape[0]
    indptr, indices = adjacency.indptr.astype(np.int64), np.asarray(adjacency.indices, np.int32)
    sources, limit = sources.astype(np.int64), size if most is None else most
    table = np.zeros((size, len(sources)), np.uint8 if limit < 256 else np.int32)
    for column in range(0, len(sources), 64):
        _search(indptr, indices, sources[column : column + 64], limit, table, column)
    return table


def path_lengths(indptr: ndarray, indices: ndarray, sources: ndarray) -> tuple[int, int, int]:
    """From up to 64 sources: the sum of all distances, the greatest, and a node that far away."""
    return _search(indptr, indices, sources.astype(np.int64), len(indptr), None, 0)


@njit(cache=True, nogil=True)
def bit(number: int) -> np.uint64:
    return np.uint64(1) << np.uint64(number & 63)


@njit(cache=True, nogil=True)
def popcount(word: np.uint64) -> int:
    """The set bits of a word. LLVM knows this loop, and makes one instruction of it."""
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count


@njit(cache=True, nogil=True)
def _search(
    indptr: ndarray,
    indices: ndarray,
    sources: ndarray,
    limit: int,
    table: ndarray | None,
    column: int,
) -> tuple[int, int, int]:
    """As `path_lengths`, to a depth of `limit`. Writes each distance to `table`, from `column`."""
    size = len(indptr) - 1
    seen, reached = np.zeros(size, np.uint64), np.zeros(size, np.uint64)
    frontier, following = np.empty(size, np.int64), np.empty(size, np.int64)
    for number, node in enumerate(sources):
        seen[node], frontier[number] = bit(number), node
    all_sources = ~np.uint64(0) >> np.uint64(64 - len(sources))
    width, depth, total = len(sources), 0, 0
    while depth < limit:
        if width * _WIDE < size:
            found = _step_top_down(indptr, indices, frontier[:width], seen, reached, following)
        else:
            found = _step_bottom_up(indptr, indices, all_sources, seen, reached, following)
        if not found:
            break
        depth += 1
        for node in following[:found]:
            new = reached[node]
            seen[node] |= new
            reached[node] = 0
            total += depth * popcount(new)
            if table is not None:
                while new:
                    rest = new & (new - np.uint64(1))
                    lowest = popcount((new ^ rest) - np.uint64(1))
                    table[np.uint64(node), np.uint64(column + lowest)] = depth
                    new = rest
        frontier, following, width = following, frontier, found
    return total, depth, frontier[0]


@njit(cache=True, nogil=True)
def _step_top_down(
    indptr: ndarray,
    indices: ndarray,
    frontier: ndarray,
    seen: ndarray,
    reached: ndarray,
    following: ndarray,
) -> int:
    """Each frontier node passes its searches on to its neighbours.

    Fills `reached` with the searches that are new to each node, and `following` with those nodes.
    Returns their number.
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
def _step_bottom_up(
    indptr: ndarray,
    indices: ndarray,
    all_sources: np.uint64,
    seen: ndarray,
    reached: ndarray,
    following: ndarray,
) -> int:
    """The same step, in which each node looks at its neighbours (Beamer et al. 2012)."""
    found = 0
    for node in range(len(seen)):
        if seen[node] != all_sources:
            around = np.uint64(0)
            for place in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                around |= seen[np.uint32(indices[place])]
            reached[node] = around & ~seen[node]
            following[found] = node
            found += reached[node] != 0
    return found
