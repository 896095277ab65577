"""Which pairs may be proposed.

Each pair has one owner among its two ends, so that it is scored once.
"""

from collections.abc import Sequence

import numpy as np

from owlnets.prediction.graph import Graph, Keys, Mask, Nodes, RelationType, distinct, entries


class Fit:
    """Whether two nodes can stand at the ends of one of some kinds of edge, either way round.

    No kinds: any two.
    """

    def __init__(self, size: int, kinds: Sequence[RelationType], among: Mask | None = None) -> None:
        among = np.ones(size, bool) if among is None else among
        sides = {
            (id(kind.sources), id(kind.targets)): (kind.sources, kind.targets) for kind in kinds
        }
        self.sides = [(one & among, other & among) for one, other in sides.values()] or [
            (among, among)
        ]
        # Nodes with the same roles form a group, and the question is settled once for each two
        # groups.
        self.group = np.zeros(size, np.int64)
        for holds in (holds for side in self.sides for holds in side):
            _, examples, self.group = np.unique(
                2 * self.group + holds, return_index=True, return_inverse=True
            )
        self._roles = np.array(self.sides)[:, :, examples]

    def __call__(self, x: Nodes, y: Nodes) -> Mask:
        return np.logical_or.reduce(
            [(one[x] & other[y]) | (one[y] & other[x]) for one, other in self.sides]
        )

    def columns(self, nodes: Nodes) -> Mask:
        """Every node (rows) against these."""
        held = self._roles.reshape(-1, self._roles.shape[2]).astype(np.float32)
        opposite = self._roles[:, ::-1, self.group[nodes]].reshape(len(held), -1).astype(np.float32)
        return (held.T @ opposite > 0).take(self.group, axis=0)

    def cover(self) -> Mask:
        """Few nodes that hold an end of every pair that fits."""
        return np.logical_or.reduce([min(side, key=np.count_nonzero) for side in self.sides])


class CandidatePairs:
    """The pairs that fit, less those that are `closed`.

    With `around`, only those that touch one of these nodes. With `attached`, only those whose ends
    both have an edge.
    """

    def __init__(
        self,
        graph: Graph,
        closed: Keys,
        kinds: Sequence[RelationType] | None = None,
        around: Nodes | None = None,
        *,
        attached: bool = False,
    ) -> None:
        self.graph = graph
        self.fit = Fit(
            graph.size,
            kinds or (graph.relations if graph.typed else ()),
            graph.degree > 0 if attached else None,
        )
        self.closed = graph.matrix(distinct(np.r_[closed, graph.barred]))
        owns = self.fit.cover() if around is None else np.isin(np.arange(graph.size), around)
        # Hubs come first, so that a list of edges falls in few blocks.
        order = np.lexsort((-graph.degree, ~owns))
        self.owners: Nodes = order[: owns.sum()]
        self._turn = np.argsort(order).astype(np.int32)

    def owned_by(self, nodes: Nodes) -> Mask:
        """A block's cells that are candidates."""
        chosen = self.fit.columns(nodes)
        chosen &= self._turn[:, None] > self._turn[nodes]
        columns, rows = self.closed[nodes].nonzero()
        chosen[rows, columns] = False
        return chosen

    def owner_first(self, x: Nodes, y: Nodes) -> tuple[Nodes, Nodes]:
        swap = self._turn[x] > self._turn[y]
        return np.where(swap, y, x), np.where(swap, x, y)

    def hold(self, x: Nodes, y: Nodes) -> Mask:
        """Whether each pair is a candidate."""
        owned = np.minimum(self._turn[x], self._turn[y]) < len(self.owners)
        return owned & (x != y) & self.fit(x, y) & (entries(self.closed, x, y) == 0)

    def counts(self) -> Nodes:
        """How many pairs that fit each of the `owners` owns, closed or not."""
        order, counts = np.argsort(self._turn), np.zeros(self.graph.size, np.int64)
        group = self.fit.group[order]
        for one in np.unique(group[: len(self.owners)]):
            members = np.flatnonzero(group == one)
            fitting = self.fit.columns(order[members[:1]])[order, 0]
            counts[members] = fitting.sum() - np.cumsum(fitting)[members]
        return counts[: len(self.owners)]
