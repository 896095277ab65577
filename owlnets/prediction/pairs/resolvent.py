"""Columns of (D − N)⁻¹, the sum over all walks that Katz, PageRank and diffusion share.

Nodes of low degree are eliminated exactly, a whole independent set at a time, which leaves little
of most networks. What is left is inverted if it is small, and otherwise solved by iteration.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array, vstack

from owlnets.prediction.graph import Nodes, Scores, scaled

# A level of elimination is worthwhile if (nodes eliminated) × (nodes before)² reaches this.
_MIN_SAVING = 20_000_000


@dataclass(frozen=True)
class SolverEffort:
    """Limits for the *core*, the nodes that are left after elimination.

    Up to `dense_core` nodes it is inverted. Otherwise it is iterated to `tolerance`, for at most
    `steps`.
    """

    dense_core: int
    tolerance: float
    steps: int


EXACT = SolverEffort(dense_core=4000, tolerance=1e-13, steps=2000)
ROUGH = SolverEffort(dense_core=1500, tolerance=0.05, steps=16)


class Resolvent:
    """`off` is symmetric and not negative; `radius` < 1 bounds the eigenvalues of `off` over
    `diagonal`.

    The columns have the precision of `diagonal` and `off`.
    """

    def __init__(
        self, diagonal: Scores, off: csr_array, radius: float, effort: SolverEffort = EXACT
    ) -> None:
        self._size, self._radius, self._effort = len(diagonal), radius, effort
        self._levels: list[tuple[Nodes, Scores, csr_array]] = []
        self._core = np.arange(self._size)
        # Fill-in is worth it only if it can bring the core down to a dense inverse.
        while len(
            leaving := _independent(off, 64 if len(diagonal) <= 2 * effort.dense_core else 4)
        ):
            diagonal, off = self._eliminate(leaving, diagonal, off)
        self._inflow = self._inflows()
        self._outflow = [
            (level, shares + self._own_cells(level, 1 / own)) for level, own, shares in self._levels
        ]
        del self._levels
        self._diagonal, self._inverse = diagonal, None
        if len(diagonal) <= effort.dense_core:
            self._inverse = _inverse(diagonal, off)
        else:
            self._step = scaled(off, 1 / diagonal)

    def columns(self, nodes: Nodes) -> Scores:
        values = np.zeros((self._size, len(nodes)), self._diagonal.dtype)
        values[nodes, np.arange(len(nodes))] = 1
        for level, inflow in self._inflow:
            values[level] += inflow @ values
        values[self._core] = self._solve_core(values[self._core])
        for level, shares in reversed(self._outflow):
            values[level] = shares @ values
        return values

    def _eliminate(
        self, leaving: Nodes, diagonal: Scores, off: csr_array
    ) -> tuple[Scores, csr_array]:
        """Go on with the Schur complement."""
        staying = np.delete(np.arange(len(diagonal)), leaving)
        coupling = off[leaving][:, staying]
        shares = scaled(coupling, 1 / diagonal[leaving])
        detours = csr_array(coupling.T @ shares)
        level, self._core = self._core[leaving], self._core[staying]
        spread = csr_array(
            (shares.data, self._core[shares.indices], shares.indptr), shape=(len(level), self._size)
        )
        self._levels.append((level, diagonal[leaving], spread))
        loops = detours.diagonal()
        return diagonal[staying] - loops, off[staying][:, staying] + (detours - diags_array(loops))

    def _own_cells(self, level: Nodes, values: Scores) -> csr_array:
        """A row for each of the level's nodes, with one value in that node's own column."""
        return csr_array((values, level, np.arange(len(level) + 1)), shape=(len(level), self._size))

    def _inflows(self) -> list[tuple[Nodes, csr_array]]:
        """For each level after the first, and for the core, what its nodes take from those
        eliminated earlier."""
        if not self._levels:
            return []
        order = np.concatenate([level for level, _, _ in self._levels])
        taken = csr_array(vstack([shares for _, _, shares in self._levels]).T)
        taken = csr_array(
            (taken.data, order[taken.indices], taken.indptr), shape=(self._size, self._size)
        )
        return [
            (level, taken[level])
            for level in [*(level for level, _, _ in self._levels[1:]), self._core]
        ]

    def _solve_core(self, given: Scores) -> Scores:
        if self._inverse is not None:
            reached = np.flatnonzero(given.any(axis=1))
            return self._inverse[reached].T @ given[reached]
        # Chebyshev iteration. It stops when every entry has settled, however small, since far pairs
        # are ranked too.
        start = given / self._diagonal[:, None]
        before, now, pace = np.zeros_like(start), start.copy(), 2.0
        for step in range(1, self._effort.steps + 1):
            pace = 1 / (1 - self._radius**2 * pace / 4)
            change = self._step @ now
            change += start
            change -= before
            change *= pace
            before += change
            before, now = now, before
            if step % 4 == 0 and (np.abs(change) <= self._effort.tolerance * now).all():
                break
        return now


def _independent(off: csr_array, most_neighbors: int) -> Nodes:
    """An independent set of low-degree nodes to eliminate. Empty if too small to be worthwhile."""
    size, degree = off.shape[0], np.diff(off.indptr).astype(np.int64)
    priority = degree * size + np.arange(size)
    owner = np.repeat(np.arange(size), degree)
    chosen = degree <= most_neighbors
    chosen[owner[priority[off.indices] < priority[owner]]] = False
    worthwhile = chosen.sum() >= max(0.03 * size, _MIN_SAVING / max(size, 1) ** 2)
    return np.flatnonzero(chosen & worthwhile)


def _inverse(diagonal: Scores, off: csr_array) -> Scores:
    from scipy.linalg import inv

    matrix = -off.toarray()
    matrix[np.diag_indices_from(matrix)] += diagonal
    return np.ascontiguousarray(inv(matrix.T, overwrite_a=True, check_finite=False).T)
