"""Pairs of nodes, and the quantities that the formulas are written in.

Work goes by blocks: a few nodes x against every node y. No matrix is ever wider than a block.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from owlnets.prediction.graph import Cached, Graph, Mask, Nodes, Scores, cached_attribute, scaled

_BLOCK_CELLS = 600_000
_BLOCK_WIDTHS = (32, 1024)


def in_blocks(graph: Graph, nodes: Nodes) -> list[Nodes]:
    width = int(np.clip(_BLOCK_CELLS // graph.size // 32 * 32, *_BLOCK_WIDTHS))
    return [nodes[start : start + width] for start in range(0, len(nodes), width)]


class Block(Cached):
    """A block's matrices have a row for every node y, and a column for each of `nodes`."""

    def __init__(self, graph: Graph, nodes: Nodes) -> None:
        self.graph, self.nodes, self._cache = graph, nodes, {}
        self.shape = (graph.size, len(nodes))

    def product(self, *matrices: csr_array) -> Any:
        """The block's columns of a matrix product.

        The last matrix is given transposed, since CSR rows are cheap to slice.
        """
        key = tuple(map(id, matrices))
        if key not in self._cache:
            rest = self.product(*matrices[1:]) if len(matrices) > 1 else None
            if isinstance(rest, csr_array) and 20 * rest.nnz > self.shape[0] * self.shape[1]:
                rest = rest.toarray()
            # Keep the matrices alive, so that their ids are not reused.
            self._cache[key] = (
                (csr_array(matrices[0][self.nodes].T) if rest is None else matrices[0] @ rest),
                matrices,
            )
        return self._cache[key][0]

    def pairs(self, chosen: Mask) -> Pairs:
        return Pairs(self, np.flatnonzero(chosen))

    def near(self, chosen: Mask) -> Pairs:
        """The chosen pairs that have a common neighbour."""
        common = self.product(self.graph.neighbors, self.graph.neighbors)
        if not issparse(common):
            return self.pairs(chosen & (common > 0))
        places = (
            np.repeat(np.arange(self.shape[0]) * self.shape[1], np.diff(common.indptr))
            + common.indices
        )
        return Pairs(self, places[chosen.ravel()[places]])


class Pairs(Cached):
    """Some cells of a block. Each quantity is an array with one value for each pair."""

    def __init__(self, block: Block, places: NDArray[np.int64]) -> None:
        self.block, self.graph, self.places, self._cache = block, block.graph, places, {}

    def __len__(self) -> int:
        return len(self.places)

    @cached_attribute
    def y(self) -> Nodes:
        return self.places // self.block.shape[1]

    @cached_attribute
    def column(self) -> NDArray[np.int64]:
        return self.places - self.y * self.block.shape[1]

    @cached_attribute
    def x(self) -> Nodes:
        return self.block.nodes.take(self.column)

    @cached_attribute
    def kx(self) -> Scores:
        return self.graph.strength[self.block.nodes].take(self.column)

    @cached_attribute
    def ky(self) -> Scores:
        return self.graph.strength.take(self.y)

    @cached_attribute
    def common(self) -> Scores:
        return self.through(None)

    def through(self, node_weight: Callable[[Graph], Scores] | None) -> Scores:
        """Σ node_weight(z) over the common neighbours z.

        In a weighted graph, each term is multiplied by the mean weight of its two edges.
        """
        graph = self.graph
        valued = graph.neighbors if node_weight is None else graph.cached(_valued, node_weight)
        if not graph.settings.weighted:
            return self.product(graph.neighbors, valued)
        return (self.product(graph.adjacency, valued) + self.product(valued, graph.adjacency)) / 2

    def product(self, *matrices: csr_array) -> Scores:
        """Entry [y, x] of the product of the matrices, the last one transposed."""
        return self.pick(self.block.product(*matrices))

    def dots(self, left: Scores, right: Scores) -> Scores:
        """The dot product of x's row on the left with y's on the right."""
        return self.pick(right @ left[self.block.nodes].T)

    def between(self, group: Nodes, matrix: csr_array) -> Scores:
        """The entry of a symmetric matrix for x's group and y's."""
        return self.pick(
            np.ascontiguousarray(matrix[group[self.block.nodes]].toarray().T).take(group, axis=0)
        )

    def of(self, columns: Callable[..., Any], *arguments: Any) -> Scores:
        """The pairs' entries in `columns(block, *arguments)`, which is cached on the block."""
        return self.pick(self.block.cached(columns, *arguments))

    def pick(self, matrix: Any) -> Scores:
        if not issparse(matrix):
            return matrix.ravel().take(self.places)
        if 0 < 20 * len(self) < matrix.shape[0] * matrix.shape[1]:
            return matrix[self.y, self.column]
        return matrix.toarray().ravel().take(self.places)


def _valued(graph: Graph, node_weight: Callable[[Graph], Scores]) -> csr_array:
    return scaled(graph.neighbors, columns=node_weight(graph))


def grouped(
    graph: Graph, x: Nodes, y: Nodes
) -> Iterator[tuple[NDArray[np.int64], Nodes, NDArray[np.int64]]]:
    """Split pairs into blocks by x. Yields their indices, the block's nodes and their cells."""
    order = np.argsort(x, kind="stable")
    in_order = x[order]
    for nodes in in_blocks(graph, np.unique(x)):
        members = order[
            np.searchsorted(in_order, nodes[0]) : np.searchsorted(in_order, nodes[-1], "right")
        ]
        yield members, nodes, y[members] * len(nodes) + np.searchsorted(nodes, x[members])
