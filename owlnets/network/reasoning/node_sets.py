"""The few operations on sets of nodes that the rules are written in, done in two ways.

`ManySets` holds a set for each of many statements in one array, over facts that stay as they are.
`OneSet` uses plain sets for one statement, and its facts can grow.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.network.reasoning.facts import IMPLIED_PARENT, PARENT, Facts, Key, Rows
from owlnets.network.reasoning.readings import EdgeMeaning

# No more sources than this are walked from at once, which bounds the memory.
BLOCK = 4_096
# A dictionary of all pairs is quicker than looking nodes up: for so few, and so many in all.
_FEW_PAIRS, _PAIRS_IN_DICTIONARIES = 10_000, 100_000
_LOW = 0xFFFFFFFF


class NodeSet(Protocol):
    def __or__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...
    def __len__(self) -> int: ...


S = TypeVar("S", bound=NodeSet)


class Operations(Protocol[S]):
    """No operation changes the set that it is given."""

    facts: Facts
    keys: set[Key]
    empty: S

    def image(self, nodes: S, key: Key, backwards: bool = False) -> S:
        """What the key's pairs lead to from the nodes."""

    def up(self, nodes: S) -> S:
        """The nodes and their ancestors."""

    def down(self, nodes: S) -> S:
        """The nodes and their descendants."""

    def instead(self, nodes: S, others: Sequence[int]) -> S:
        """The others, unless there are no nodes."""

    def where(self, nodes: S, others: S) -> S:
        """The nodes, unless there are no others."""


class Packed:
    """Several sets in one sorted array: each number holds a set's position and one member."""

    def __init__(self, numbers: Rows) -> None:
        self.numbers = numbers

    @classmethod
    def of(cls, positions: Rows, members: NDArray[np.integer]) -> Packed:
        return cls(_distinct(np.sort(positions << 32 | members)))

    @classmethod
    def singletons(cls, members: Rows) -> Packed:
        return cls(np.arange(len(members)) << 32 | members)

    @property
    def positions(self) -> Rows:
        return self.numbers >> 32

    @property
    def members(self) -> Rows:
        return self.numbers & _LOW

    def __or__(self, other: Packed) -> Packed:
        if not self or not other:
            return self or other
        # A stable sort merges two sorted runs in linear time.
        return Packed(_distinct(np.sort(np.r_[self.numbers, other.numbers], kind="stable")))

    def __sub__(self, other: Packed) -> Packed:
        return Packed(self.numbers[~other.holds(self.numbers)]) if other else self

    def __len__(self) -> int:
        return len(self.numbers)

    def holds(self, numbers: Rows) -> NDArray[np.bool_]:
        if not self:
            return np.zeros(len(numbers), bool)
        return self.numbers.take(np.searchsorted(self.numbers, numbers), mode="clip") == numbers

    def meets(self, other: Packed, own: Rows, others: Rows) -> NDArray[np.bool_]:
        """For each i, whether set `own[i]` shares a member with the other's set `others[i]`."""
        met = np.zeros(len(own), bool)
        if self and other:
            other = Packed(other.numbers[np.isin(other.members, self.members)])
            sizes = np.bincount(other.positions, minlength=others.max() + 1)
            pairs, places = _ranges((sizes.cumsum() - sizes)[others], sizes[others])
            met[pairs[self.holds(own[pairs] << 32 | other.members[places])]] = True
        return met


def _distinct(ordered: Rows) -> Rows:
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def _ranges(starts: NDArray[np.integer], sizes: NDArray[np.integer]) -> tuple[Rows, Rows]:
    """The ranges one after another: for each of their numbers, which range it is of, and itself."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (starts - sizes.cumsum() + sizes)[owners]


class ManySets:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.keys = facts, facts.filed()
        self.empty = Packed(np.zeros(0, np.int64))
        self._is_flat = self.keys.isdisjoint((PARENT, IMPLIED_PARENT))

    def image(self, nodes: Packed, key: Key, backwards: bool = False) -> Packed:
        if key not in self.keys or not nodes:
            return self.empty
        sources, targets = self.facts.pairs(key, backwards)
        members = nodes.members
        starts = np.searchsorted(sources, members)
        found = np.flatnonzero(sources.take(starts, mode="clip") == members)
        starts, ends = starts[found], np.searchsorted(sources, members[found], side="right")
        owners, places = _ranges(starts, ends - starts)
        return Packed.of(nodes.positions[found][owners], targets[places])

    def up(self, nodes: Packed) -> Packed:
        return nodes if self._is_flat or not nodes else _times(nodes, self.facts.above)

    def down(self, nodes: Packed) -> Packed:
        return nodes if self._is_flat or not nodes else _times(nodes, self.facts.below)

    def instead(self, nodes: Packed, others: Sequence[int]) -> Packed:
        positions = _distinct(nodes.positions)
        members = np.tile(np.array(others, np.int64), len(positions))
        return Packed.of(positions.repeat(len(others)), members)

    def where(self, nodes: Packed, others: Packed) -> Packed:
        return Packed(nodes.numbers[np.isin(nodes.positions, others.positions)])


def _times(nodes: Packed, matrix: csr_array) -> Packed:
    members = nodes.members
    starts = matrix.indptr[members]
    owners, places = _ranges(starts, matrix.indptr[members + 1] - starts)
    return Packed.of(nodes.positions[owners], matrix.indices[places])


class _Neighbours(dict[int, list[int]]):
    """Looks each node up once, so that a few questions never pay for a whole relation."""

    def __init__(self, pairs: list[tuple[Rows, Rows]], *, at_once: bool) -> None:
        self._pairs = [each for each in pairs if len(each[0])]
        if at_once:
            self._pairs = []
            for sources, targets in pairs:
                for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
                    self.setdefault(source, []).append(target)

    def of_all(self, nodes: set[int]) -> set[int]:
        asked = nodes if self._pairs else self.keys() & nodes
        return set(chain.from_iterable(map(self.__getitem__, asked)))

    def __missing__(self, node: int) -> list[int]:
        found = self[node] = []
        for sources, targets in self._pairs:
            found += targets[sources.searchsorted(node) : sources.searchsorted(node + 1)].tolist()
        return found


class OneSet:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.keys = facts, facts.filed()
        self.empty: set[int] = set()
        self._size, self._room = facts.size, _PAIRS_IN_DICTIONARIES
        self._neighbours: dict[tuple[Key, bool], _Neighbours] = {}

    def add(self, reading: EdgeMeaning, source: int, target: int) -> None:
        """One more edge, which the `Facts` never see."""
        ends = np.array([source]), np.array([target])
        for key, sources, targets in self.facts.said_by(reading, *ends, self._mint):
            self.keys.add(key)
            key = PARENT if key == IMPLIED_PARENT else key
            self._of(key, False)[sources.item()].append(targets.item())
            self._of(key, True)[targets.item()].append(sources.item())

    def image(self, nodes: set[int], key: Key, backwards: bool = False) -> set[int]:
        if key not in self.keys:
            return self.empty
        return self._of(key, backwards).of_all(nodes)

    def up(self, nodes: set[int]) -> set[int]:
        return _reached(nodes, self._of(PARENT, False))

    def down(self, nodes: set[int]) -> set[int]:
        return _reached(nodes, self._of(PARENT, True))

    def instead(self, nodes: set[int], others: Sequence[int]) -> set[int]:
        return set(others) if nodes else self.empty

    def where(self, nodes: set[int], others: set[int]) -> set[int]:
        return nodes if others else self.empty

    def _of(self, key: Key, backwards: bool) -> _Neighbours:
        if (key, backwards) not in self._neighbours:
            keys = (PARENT, IMPLIED_PARENT) if key == PARENT else (key,)
            pairs = [self.facts.pairs(each, backwards) for each in keys]
            count = sum(len(sources) for sources, _ in pairs)
            if at_once := count <= min(_FEW_PAIRS, self._room):
                self._room -= count
            self._neighbours[key, backwards] = _Neighbours(pairs, at_once=at_once)
        return self._neighbours[key, backwards]

    def _mint(self, count: int) -> Rows:
        self._size += count
        return np.arange(self._size - count, self._size)


def _reached(nodes: set[int], neighbours: _Neighbours) -> set[int]:
    found, new = set(nodes), nodes
    while new := neighbours.of_all(new) - found:
        found |= new
    return found
