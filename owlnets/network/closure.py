"""All that each node reaches, in time that grows with the answer and not with the depth."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import connected_components


def closure(steps: csr_array, check_size: Callable[[int], None]) -> csr_array:
    """Row i marks i and all that the steps lead to from it. `check_size` sees their count grow."""
    size = steps.shape[0]
    count, cycle = connected_components(steps, connection="strong")
    members = csr_array(
        (np.ones(size, bool), (cycle, np.arange(size, dtype=np.int32))), shape=(count, size)
    )
    parents = (members @ steps @ members.T) > eye_array(count, dtype=bool, format="csr")
    by_level, least = [], 0
    for depth, level in enumerate(levels(parents), 1):
        by_level.append(level)
        # A node reaches one of each level above it, so a deep hierarchy is refused at once.
        check_size(least := least + depth * len(level))
    order = np.concatenate(by_level)
    # In this order each level is a run of rows, and its parents are among the rows that are done.
    parents, members = parents[order][:, order], members[order]
    done, marks = _Rows(count, size), 0
    for level in by_level:
        run = slice(done.count, done.count + len(level))
        reached = members[run] + parents[run, : done.count] @ done.matrix()
        marks += int(
            np.diff(members.indptr[run.start : run.stop + 1]).astype(np.int64)
            @ np.diff(reached.indptr)
        )
        check_size(marks)
        done.append(reached)
    return done.matrix()[np.argsort(order)[cycle]].sorted_indices()


def levels(parents: csr_array) -> Iterator[NDArray[np.intp]]:
    """The roots of an acyclic graph, then again and again the nodes whose parents have all come."""
    children, waiting = parents.T.tocsr(), np.diff(parents.indptr)
    level = np.flatnonzero(waiting == 0)
    while True:
        yield level
        # Slicing the matrix would cost ten times as much for each of a deep hierarchy's levels.
        starts, sizes = children.indptr[level], children.indptr[level + 1] - children.indptr[level]
        places = np.arange(sizes.sum()) + np.repeat(starts - sizes.cumsum() + sizes, sizes)
        below, arrived = np.unique(children.indices[places], return_counts=True)
        waiting[below] -= arrived
        if not len(level := below[waiting[below] == 0]):
            return


class _Rows:
    """A Boolean matrix that gains rows. Stacking would copy all the earlier ones each time."""

    def __init__(self, height: int, width: int) -> None:
        self.count, self._width = 0, width
        self._starts = np.zeros(height + 1, np.int32)
        self._columns, self._marks = np.zeros(0, np.int32), np.ones(0, bool)

    def append(self, rows: csr_array) -> None:
        start = self._starts[self.count]
        if (end := start + rows.nnz) > len(self._columns):
            # SciPy copies a slice that is less than half of its array.
            self._columns, self._marks = (
                np.resize(self._columns, end + end // 2),
                np.ones(end + end // 2, bool),
            )
        self._columns[start:end] = rows.indices
        self._starts[self.count : self.count + len(rows.indptr)] = start + rows.indptr
        self.count += rows.shape[0]

    def matrix(self) -> csr_array:
        end = self._starts[self.count]
        parts = self._marks[:end], self._columns[:end], self._starts[: self.count + 1]
        return csr_array(parts, shape=(self.count, self._width))
