"""Edges by node and step. A step is a relation, followed forwards (2r) or backwards (2r + 1)."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from owlnets.prediction.sparse import Ints, ints


class Adjacency(NamedTuple):
    """A two-level CSR index. A *group* is the edges of one node along one step.

    A node's groups start at `node_groups[node]`, sorted by `steps`, and a group's `targets` start
    at `starts[group]`. `step_bits` is a quick filter: a node has bit `step % 64` set for each of
    its steps.
    """

    node_groups: Ints
    nodes: Ints
    steps: Ints
    starts: Ints
    targets: Ints
    step_bits: NDArray[np.int64]

    @classmethod
    def of(cls, size: int, source: NDArray, step: NDArray, target: NDArray) -> "Adjacency":
        reach = max(size, int(target.max(initial=0)) + 1)
        width = int(step.max(initial=0)) + 1
        keys = (source.astype(np.int64) * width + step) * reach + target
        groups, targets = np.divmod(np.unique(keys, return_counts=True)[0], reach)
        first = np.flatnonzero(np.diff(groups, prepend=-1))
        nodes, steps = np.divmod(groups[first], width)
        bits = np.zeros(size, np.int64)
        np.bitwise_or.at(bits, nodes, 1 << (steps & 63))
        node_groups = np.searchsorted(nodes, np.arange(size + 1))
        starts = np.r_[first, len(targets)]
        return cls(ints(node_groups), ints(nodes), ints(steps), ints(starts), ints(targets), bits)

    def with_last_nodes(
        self, count: int, source: NDArray, step: NDArray, target: NDArray
    ) -> "Adjacency":
        """A copy with edges for the last `count` nodes, which have none so far.

        `source` numbers those nodes from 0.
        """
        last, first = Adjacency.of(count, source, step, target), len(self.step_bits) - count
        return Adjacency(
            ints(np.r_[self.node_groups[:first], last.node_groups + len(self.steps)]),
            ints(np.r_[self.nodes, last.nodes + first]),
            ints(np.r_[self.steps, last.steps]),
            ints(np.r_[self.starts[:-1], last.starts + len(self.targets)]),
            ints(np.r_[self.targets, last.targets]),
            np.r_[self.step_bits[:first], last.step_bits],
        )

    @property
    def sizes(self) -> Ints:
        """How many targets each group has."""
        return np.diff(self.starts)

    def ends(self, node: int, step: int) -> Ints:
        """Where one step leads from one node."""
        first, last = self.node_groups[node : node + 2]
        group = first + np.searchsorted(self.steps[first:last], step)
        found = group < last and self.steps[group] == step
        return (
            self.targets[self.starts[group] : self.starts[group + 1]] if found else self.targets[:0]
        )

    def groups(self, nodes: Ints, steps: Ints) -> Ints:
        """The group of each node and step, or -1."""
        return _groups(self, nodes, steps)


@numba.njit(inline="always")
def find_group(node_groups: Ints, steps: Ints, node: int, step: int) -> int:
    """The group of a node and a step, by binary search, or -1."""
    low, high = node_groups[node], node_groups[node + 1]
    end = high
    while low < high:
        middle = (low + high) >> 1
        if steps[middle] < step:
            low = middle + 1
        else:
            high = middle
    return low if low < end and steps[low] == step else -1


@numba.njit(cache=True, nogil=True)
def _groups(edges: Adjacency, nodes: Ints, steps: Ints) -> Ints:
    found = np.empty(len(nodes), np.int32)
    for place in range(len(nodes)):
        found[place] = find_group(edges.node_groups, edges.steps, nodes[place], steps[place])
    return found
