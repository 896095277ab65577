"""Information flow from each term back to itself: the channel model, in blocks of terms.

With S the normalised weights, g the genes, t the terms and R = μ·S[g,t], the gene rows of the
solution of (I − μS)·Y = e(s) are X[:,s] = (I − μ·S[g,g] − R·Rᵀ)⁻¹·R[:,s]. The walk's visits to the
genes are proportional to X².
"""

from __future__ import annotations

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from owlnets.errors import OwlnetsError

# Larger networks are solved in single precision, which halves the memory and the time.
MOST_NODES_IN_DOUBLE = 3000
# Longer walks magnify rounding, until single precision never settles.
_MOST_DAMPING_IN_SINGLE = 0.9
_TOLERANCE = {"float64": 1e-14, "float32": 5e-7}
_MOST_SWEEPS = 2000
_COLUMNS = 64


class Channel:
    """A term-gene-gene network: `annotation` weighs terms by genes, and `links` genes by genes."""

    def __init__(
        self, annotation: sparse.csr_array, links: sparse.csr_array, damping: float
    ) -> None:
        self.terms, self.genes = annotation.shape
        weights = sparse.block_array([[None, annotation], [annotation.T, links]], format="csr")
        weights.eliminate_zeros()
        degrees = weights.sum(axis=1)
        scaling = sparse.diags_array(np.where(degrees > 0, degrees, 1) ** -0.5)
        is_single = len(degrees) > MOST_NODES_IN_DOUBLE and damping <= _MOST_DAMPING_IN_SINGLE
        self.dtype = np.dtype(np.float32 if is_single else np.float64)
        self._step = (
            (damping * scaling @ weights @ scaling).tocsr().sorted_indices().astype(self.dtype)
        )
        # Young's factor of over-relaxation, for a matrix whose eigenvalues lie within ±damping.
        self._relaxation = 2 / (1 + np.sqrt(1 - damping**2))

    def visits(self, terms: NDArray[np.intp]) -> NDArray[np.floating]:
        """For each term, the expected visits to each gene of a walk from the term back to it."""
        flows = np.empty((len(terms), self.genes), self.dtype)
        for start in range(0, len(terms), _COLUMNS):
            flows[start : start + _COLUMNS] = self._solve(terms[start : start + _COLUMNS]).T
        entry = self._step[terms][:, self.terms :]
        returns = entry.multiply(flows).sum(axis=1)
        flows *= flows
        flows /= np.where(returns > 0, returns * (1 + returns), 1)[:, None]
        return flows

    def _solve(self, terms: NDArray[np.intp]) -> NDArray[np.floating]:
        step = self._step
        matrix = step.indptr.astype(np.int64), step.indices.astype(np.uint32), step.data
        # Every block has the same width, and each column stops by itself, so no term's result
        # depends on the others.
        sources = np.resize(terms, _COLUMNS).astype(np.int64)
        relaxation = np.full(_COLUMNS, self._relaxation, self.dtype)
        flows = np.zeros((step.shape[0], _COLUMNS), self.dtype)
        for _ in range(_MOST_SWEEPS):
            change, size = _sweep(*matrix, flows, sources, relaxation, self.terms)
            relaxation[change <= _TOLERANCE[self.dtype.name] ** 2 * size] = 0
            if not relaxation.any():
                return flows[self.terms :, : len(terms)]
        raise OwlnetsError(
            f"The information flow did not converge in {_MOST_SWEEPS:,} sweeps. Lower the damping."
        )


@numba.njit(cache=True, nogil=True, fastmath=True)
def _sweep(
    starts: NDArray,
    columns: NDArray,
    weights: NDArray,
    flows: NDArray,
    sources: NDArray,
    relaxation: NDArray,
    first_gene: int,
) -> tuple[NDArray, NDArray]:
    """One pass of successive over-relaxation, in place.

    Returns each column's squared change and squared size over the genes.

    Each row reads the rows just written, which arrays cannot express. It takes as few passes as
    conjugate gradients do, with a quarter of the memory to walk through.
    """
    width = flows.shape[1]
    inflow = np.empty(width, flows.dtype)
    change, size = np.zeros(width, flows.dtype), np.zeros(width, flows.dtype)
    for row in range(len(starts) - 1):
        if row == first_gene:
            change[:], size[:] = 0, 0
        for k in range(width):
            inflow[k] = sources[k] == row
        # Four neighbours at a time spare three of four loads and stores of the sum.
        whole = starts[row] + (starts[row + 1] - starts[row]) // 4 * 4
        for at in range(starts[row], whole, 4):
            a, b, c, d = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            wa, wb, wc, wd = weights[at], weights[at + 1], weights[at + 2], weights[at + 3]
            for k in range(width):
                inflow[k] += (
                    wa * flows[a, k] + wb * flows[b, k] + wc * flows[c, k] + wd * flows[d, k]
                )
        for at in range(whole, starts[row + 1]):
            a, wa = columns[at], weights[at]
            for k in range(width):
                inflow[k] += wa * flows[a, k]
        for k in range(width):
            moved = relaxation[k] * (inflow[k] - flows[row, k])
            flows[row, k] += moved
            change[k] += moved * moved
            size[k] += flows[row, k] * flows[row, k]
    return change, size
