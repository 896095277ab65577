"""Parts of sparse products, for when the whole product would be too large."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# Kernels get 32-bit arrays, which `ints` and `rows_of` see to.
Ints = NDArray[Any]
Floats = NDArray[Any]

kernel: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.njit(cache=True, nogil=True)


class Rows(NamedTuple):
    """A CSR matrix, always in the same types, so that each kernel is compiled once."""

    starts: Ints
    columns: Ints
    values: Floats


def rows_of(matrix: csr_array) -> Rows:
    return Rows(ints(matrix.indptr), ints(matrix.indices), np.asarray(matrix.data, np.float32))


def ints(values: NDArray[np.integer]) -> Ints:
    return np.require(values, np.int32, ["C", "W"])


def ones(
    rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]
) -> csr_array:
    """A matrix with 1 in these cells, which may repeat."""
    matrix = csr_array((np.ones(len(rows), np.float32), (ints(rows), ints(columns))), shape=shape)
    matrix.data[:] = 1
    return matrix


def first_of_rows(matrix: csr_array, most: int) -> csr_array:
    """The matrix with each row cut off after so many entries."""
    counts = np.diff(matrix.indptr)
    if counts.max(initial=0) <= most:
        return matrix
    kept = np.arange(matrix.nnz) - np.repeat(matrix.indptr[:-1], counts) < most
    starts = np.r_[0, np.cumsum(np.minimum(counts, most))].astype(np.int32)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


def with_last_rows(matrix: csr_array, rows: csr_array) -> csr_array:
    """The matrix with other rows in place of its last ones."""
    first = matrix.shape[0] - rows.shape[0]
    end = matrix.indptr[first]
    values = np.concatenate([matrix.data[:end], rows.data], dtype=np.float32)
    columns, starts = (
        np.r_[matrix.indices[:end], rows.indices],
        np.r_[matrix.indptr[:first], rows.indptr + end],
    )
    return csr_array((values, ints(columns), ints(starts)), shape=matrix.shape)


class Shortlist(NamedTuple):
    """Each row's top `nodes`, padded with -1, and their `values`, ordered by the first value."""

    nodes: Ints
    values: Floats

    @classmethod
    def empty(cls, rows: int, length: int, values: int = 1) -> "Shortlist":
        nodes = np.full((rows, length), -1, np.int32)
        return cls(nodes, np.zeros((rows, length, values), np.float32))

    def matrix(self, size: int) -> csr_array:
        """Value 0 of each listed node."""
        listed = self.nodes >= 0
        starts = ints(np.r_[0, np.cumsum(listed.sum(axis=1))])
        parts = self.values[:, :, 0][listed], self.nodes[listed], starts
        return csr_array(parts, shape=(len(listed), size))

    def at(self, rows: Ints, nodes: Ints, size: int) -> Floats:
        """The values of these cells, a row for each value; 0 where a node is not listed."""
        return _values_at(self.nodes, self.values, rows, nodes, size)


def top_of_product(
    left: csr_array, right: csr_array, length: int, without: csr_array | None = None
) -> Shortlist:
    """The greatest entries of each row of `left @ right`, outside the cells of `without`."""
    best = Shortlist.empty(left.shape[0], length)
    without = csr_array((left.shape[0], 1), dtype=np.float32) if without is None else without
    _top_of_product(rows_of(left), rows_of(right), rows_of(without), right.shape[1], best)
    return best


def top_of_rows(matrix: csr_array, length: int, without: csr_array | None = None) -> Shortlist:
    """The greatest entries of each row, outside the cells of `without`."""
    rows = np.arange(matrix.shape[0])
    return top_of_product(ones(rows, rows, (len(rows), len(rows))), matrix, length, without)


def row_products(left: csr_array, rows: Ints, right: csr_array, others: Ints) -> Floats:
    """The sum (row 0) and the greatest (row 1) of `left[row] * right[other]`, for each pair.

    It is quickest where equal `rows` stand together.
    """
    return _row_products(rows_of(left), rows, rows_of(right), others, left.shape[1])


@kernel
def keep_best(scores: Floats, touched: Ints, count: int, best: Shortlist, row: int) -> None:
    """Copy the top `touched` rows of `scores`, by column 0, to `best`; zero the touched rows."""
    nodes, values = best.nodes[row], best.values[row]
    merits, kept = np.empty(len(nodes), np.float32), 0
    # A min-heap of the best so far, followed by a heapsort.
    for place in range(count):
        node = touched[place]
        merit = scores[node, 0]
        if merit <= 0:
            continue
        if kept < len(nodes):
            hole = kept
            kept += 1
            while hole and merits[(hole - 1) // 2] > merit:
                merits[hole], nodes[hole] = merits[(hole - 1) // 2], nodes[(hole - 1) // 2]
                hole = (hole - 1) // 2
            merits[hole], nodes[hole] = merit, node
        elif merit > merits[0]:
            _sift_down(merits, nodes, kept, merit, node)
    for last in range(kept - 1, -1, -1):
        weakest = nodes[0]
        _sift_down(merits, nodes, last, merits[last], nodes[last])
        nodes[last] = weakest
        for value in range(values.shape[1]):
            values[last, value] = scores[weakest, value]
    for place in range(count):
        for value in range(scores.shape[1]):
            scores[touched[place], value] = 0


@numba.njit(inline="always")
def _sift_down(merits: Floats, nodes: Ints, size: int, merit: float, node: int) -> None:
    hole = 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        if child + 1 < size and merits[child + 1] < merits[child]:
            child += 1
        if merits[child] >= merit:
            break
        merits[hole], nodes[hole] = merits[child], nodes[child]
        hole = child
    merits[hole], nodes[hole] = merit, node


@kernel
def _top_of_product(left: Rows, right: Rows, without: Rows, size: int, best: Shortlist) -> None:
    scores, touched = np.zeros((size, 1), np.float32), np.empty(size + 1, np.int32)
    starts, columns, values = right
    for row in range(len(left.starts) - 1):
        count = np.int64(0)
        for entry in range(left.starts[row], left.starts[row + 1]):
            via, share = left.columns[entry], left.values[entry]
            for step in range(starts[via], starts[via + 1]):
                end, amount = columns[step], share * values[step]
                touched[count] = end
                count += (scores[end, 0] == 0) & (amount > 0)
                scores[end, 0] += amount
        for entry in range(without.starts[row], without.starts[row + 1]):
            scores[without.columns[entry], 0] = 0
        keep_best(scores, touched, count, best, row)


@kernel
def _row_products(left: Rows, rows: Ints, right: Rows, others: Ints, size: int) -> Floats:
    found, dense = np.zeros((2, len(rows)), np.float32), np.zeros(size, np.float32)
    starts, columns, values = right
    for pair in range(len(rows)):
        first, last = left.starts[rows[pair]], left.starts[rows[pair] + 1]
        if first == last:
            continue
        if pair == 0 or rows[pair] != rows[pair - 1]:
            for entry in range(first, last):
                dense[left.columns[entry]] = left.values[entry]
        total = greatest = np.float32(0)
        for entry in range(starts[others[pair]], starts[others[pair] + 1]):
            product = dense[columns[entry]] * values[entry]
            total += product
            greatest = max(greatest, product)
        found[0, pair], found[1, pair] = total, greatest
        if pair + 1 == len(rows) or rows[pair] != rows[pair + 1]:
            for entry in range(first, last):
                dense[left.columns[entry]] = 0
    return found


@kernel
def _values_at(listed: Ints, values: Floats, rows: Ints, nodes: Ints, size: int) -> Floats:
    found = np.zeros((values.shape[2], len(rows)), np.float32)
    place = np.zeros(size + 1, np.int32)
    for pair in range(len(rows)):
        row = rows[pair]
        if pair == 0 or row != rows[pair - 1]:
            for rank in range(listed.shape[1]):
                place[listed[row, rank]] = rank
        # A place may be left over from an earlier row.
        if listed[row, place[nodes[pair]]] == nodes[pair]:
            for value in range(values.shape[2]):
                found[value, pair] = values[row, place[nodes[pair]], value]
    return found
