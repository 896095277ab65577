"""Which pairs may be proposed.

One end of each pair is its *owner*. A pair is scored only in its owner's block, and so only once.
"""

from collections.abc import Sequence

import numpy as np

from owlnets.prediction.graph import Graph, Keys, Mask, Nodes, RelationType, distinct, entries


class RoleFilter:
    """Whether two nodes can be the ends of one of these relation types, in either direction.

    With no relation types, any two can.
    """

    def __init__(
        self, size: int, relations: Sequence[RelationType], among: Mask | None = None
    ) -> None:
        among = np.ones(size, bool) if among is None else among
        sides = {
            (id(relation.sources), id(relation.targets)): (relation.sources, relation.targets)
            for relation in relations
        }
        self.sides = [(one & among, other & among) for one, other in sides.values()] or [
            (among, among)
        ]
        # Nodes with the same roles form a group, so the test is made once per pair of groups.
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
        """A small vertex cover: nodes that include an end of every pair that fits."""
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
        relations: Sequence[RelationType] | None = None,
        around: Nodes | None = None,
        *,
        attached: bool = False,
    ) -> None:
        self.graph = graph
        self.fit = RoleFilter(
            graph.size,
            relations or (graph.relations if graph.typed else ()),
            graph.degree > 0 if attached else None,
        )
        self.closed = graph.matrix(distinct(np.r_[closed, graph.barred]))
        owns = self.fit.cover() if around is None else np.isin(np.arange(graph.size), around)
        # Hubs come first, so that a list of edges falls in few blocks.
        order = np.lexsort((-graph.degree, ~owns))
        self.owners: Nodes = order[: owns.sum()]
        self._position = np.argsort(order).astype(np.int32)

    def owned_by(self, nodes: Nodes) -> Mask:
        """A block's cells that are candidates."""
        chosen = self.fit.columns(nodes)
        chosen &= self._position[:, None] > self._position[nodes]
        columns, rows = self.closed[nodes].nonzero()
        chosen[rows, columns] = False
        return chosen

    def owner_first(self, x: Nodes, y: Nodes) -> tuple[Nodes, Nodes]:
        swap = self._position[x] > self._position[y]
        return np.where(swap, y, x), np.where(swap, x, y)

    def hold(self, x: Nodes, y: Nodes) -> Mask:
        """Whether each pair is a candidate."""
        owned = np.minimum(self._position[x], self._position[y]) < len(self.owners)
        return owned & (x != y) & self.fit(x, y) & (entries(self.closed, x, y) == 0)

    def counts(self) -> Nodes:
        """For each of the `owners`, the number of its pairs that fit, including closed ones."""
        order, counts = np.argsort(self._position), np.zeros(self.graph.size, np.int64)
        group = self.fit.group[order]
        for one in np.unique(group[: len(self.owners)]):
            members = np.flatnonzero(group == one)
            fitting = self.fit.columns(order[members[:1]])[order, 0]
            counts[members] = fitting.sum() - np.cumsum(fitting)[members]
        return counts[: len(self.owners)]
