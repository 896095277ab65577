"""Pairs as a list: much faster than blocks when only a few pairs of each node are needed."""

import numba
import numpy as np
from scipy.sparse import csr_array, eye_array

from owlnets.prediction.graph import Cached, Graph, Nodes, Scores, entries
from owlnets.prediction.sparse import Ints, Rows, rows_of


class PairList(Cached):
    """Like `Pairs`, but only for products of up to three matrices. Fastest when sorted by x."""

    def __init__(self, graph: Graph, x: Nodes, y: Nodes) -> None:
        self.graph, self.x, self.y, self._cache = graph, x, y, {}

    def product(self, *matrices: csr_array) -> Scores:
        """Entry [y, x] of a product of up to three matrices, the last one transposed.

        A middle one is symmetric.
        """
        identity = self.graph.cached(_identity)
        first = matrices[0] if len(matrices) > 1 else identity
        middle = matrices[1] if len(matrices) > 2 else identity
        return _entries(rows_of(first), rows_of(middle), rows_of(matrices[-1]), self.x, self.y)

    def between(self, group: Nodes, matrix: csr_array) -> Scores:
        return entries(matrix, group[self.x], group[self.y])

    def dots(self, left: Scores, right: Scores) -> Scores:
        return _dots(left, right, self.x, self.y)


def _identity(graph: Graph) -> csr_array:
    return eye_array(graph.size, dtype=np.float32, format="csr")


@numba.njit(cache=True, nogil=True)
def _entries(first: Rows, middle: Rows, last: Rows, x: Nodes, y: Nodes) -> Scores:
    values, reached = np.zeros(len(x), np.float32), np.zeros(len(first[0]), np.float32)
    touched, count = np.empty(len(reached) + 1, np.int32), 0
    for pair in range(len(x)):
        if pair == 0 or x[pair] != x[pair - 1]:
            for place in range(count):
                reached[touched[place]] = 0
            count = spread(last, middle, x[pair], reached, touched)
        for edge in range(first[0][y[pair]], first[0][y[pair] + 1]):
            values[pair] += first[2][edge] * reached[first[1][edge]]
    return values


@numba.njit(cache=True, nogil=True)
def spread(out: Rows, onward: Rows, node: int, reached: Scores, touched: Ints) -> int:
    """Add a row of `out @ onward` to `reached`, which is zero.

    Lists the nodes in `touched` and gives their number.
    """
    count = 0
    for edge in range(out[0][node], out[0][node + 1]):
        via, share = out[1][edge], out[2][edge]
        for step in range(onward[0][via], onward[0][via + 1]):
            end, amount = onward[1][step], share * onward[2][step]
            touched[count] = end
            count += (reached[end] == 0) & (amount > 0)
            reached[end] += amount
    return count


@numba.njit(cache=True, nogil=True, fastmath=True)
def _dots(left: Scores, right: Scores, x: Nodes, y: Nodes) -> Scores:
    values = np.empty(len(x), np.float32)
    for pair in range(len(x)):
        total = np.float32(0)
        for axis in range(left.shape[1]):
            total += left[x[pair], axis] * right[y[pair], axis]
        values[pair] = total
    return values
