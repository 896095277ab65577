"""A network as the predictors see it: numbered nodes, arrays of edges, and their matrices."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.errors import InputError

if TYPE_CHECKING:
    from owlnets.prediction.numbering import Numbering

UNTYPED = -1

Nodes = NDArray[np.int64]
Keys = NDArray[np.int64]
Scores = NDArray[Any]
Mask = NDArray[np.bool_]
Value = TypeVar("Value")


class Cached:
    """A cache that, unlike `functools.cache`, is freed with the object, and takes no lock."""

    _cache: dict[Hashable, Any]

    def cached(self, make: Callable[..., Value], *arguments: Hashable) -> Value:
        """`make(self, *arguments)`, computed on first use."""
        key = (make, *arguments)
        if key not in self._cache:
            self._cache[key] = make(self, *arguments)
        return self._cache[key]


def cached_attribute(make: Callable[[Any], Value]) -> Any:
    """`functools.cached_property` for a `Cached`. In Python 3.11 that one makes threads queue."""

    def read(self: Cached) -> Value:
        if make.__name__ not in self._cache:
            self._cache[make.__name__] = make(self)
        return self._cache[make.__name__]

    return property(read, doc=make.__doc__)


@dataclass(frozen=True)
class Settings:
    """`katz_beta` is None for 0.001, or for half of 1/λmax where 0.001 is too large."""

    weighted: bool = False
    katz_beta: float | None = None
    restart: float = 0.15
    seed: int = 0
    include_predicted: bool = False

    def __post_init__(self) -> None:
        if not 0 < self.restart < 1:
            raise InputError(
                f"The restart probability must lie between 0 and 1, not {self.restart}."
            )
        if self.katz_beta is not None and not self.katz_beta > 0:
            raise InputError(f"Katz's beta must be above 0, not {self.katz_beta}.")
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")


@dataclass(frozen=True)
class RelationType:
    """An edge type with one of its relations, and which nodes may stand at each end."""

    edge_type: str
    relation: str
    two_way: bool
    sources: Mask
    targets: Mask

    def fits(self, source: Nodes, target: Nodes) -> Mask:
        forward = self.sources[source] & self.targets[target]
        return forward | (self.sources[target] & self.targets[source]) if self.two_way else forward


@dataclass(frozen=True)
class Statements:
    """Triples by number.

    `relation` indexes a graph's `relations`, and is `UNTYPED` for a bare pair.
    """

    source: Nodes
    relation: Nodes
    target: Nodes

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: NDArray[Any] | slice) -> Statements:
        return Statements(self.source[rows], self.relation[rows], self.target[rows])

    @classmethod
    def joined(cls, parts: Iterable[Statements] = ()) -> Statements:
        columns = zip(*((part.source, part.relation, part.target) for part in parts), strict=True)
        arrays = [np.concatenate(column, dtype=np.int64) for column in columns]
        return cls(*(arrays or [np.zeros(0, np.int64)] * 3))

    def by_relation(self) -> Iterator[tuple[int, Nodes]]:
        """Each relation that occurs, with its rows."""
        order = np.argsort(self.relation, kind="stable")
        relations, starts = np.unique(self.relation[order], return_index=True)
        return zip(relations.tolist(), np.split(order, starts[1:]), strict=False)


@dataclass(frozen=True, eq=False)
class Graph(Cached):
    """A network's facts as arrays, with nodes numbered by `numbering` and symmetric edges once.

    `barred` holds the `keys` of pairs that are never candidates, and `rejected` the statements that
    a curator turned down. With `typed`, a candidate must fit one of the `relations`. With
    `reasons`, entailed statements count as known; otherwise only the edges do.
    """

    numbering: Numbering
    edges: Statements
    weight: Scores
    relations: tuple[RelationType, ...]
    barred: Keys
    rejected: Statements
    typed: bool
    settings: Settings
    reasons: bool = True
    _cache: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def size(self) -> int:
        return len(self.numbering.rows)

    def keys(self, x: Nodes, y: Nodes) -> Keys:
        return pair_keys(x, y, self.size)

    def ends(self, keys: Keys) -> tuple[Nodes, Nodes]:
        return np.divmod(keys, self.size)

    def matrix(self, keys: Keys, values: Scores | None = None) -> csr_array:
        """The symmetric matrix of some distinct pairs."""
        x, y = (end.astype(np.int32) for end in self.ends(keys))
        data = np.ones(2 * len(keys)) if values is None else np.tile(values, 2)
        return csr_array((data, (np.r_[x, y], np.r_[y, x])), shape=(self.size, self.size))

    def without(self, hidden: Keys) -> Graph:
        """The graph with every edge between these pairs gone, and no trace of them."""
        left = ~np.isin(self.edge_keys, hidden)
        return replace(self, edges=self.edges[left], weight=self.weight[left])

    def codes(self, statements: Statements) -> Keys:
        """One number for each statement, the same for both directions of a two-way one."""
        source, relation, target = statements.source, statements.relation, statements.target
        ends = np.where(
            self.two_way[relation], self.keys(source, target), source * self.size + target
        )
        return ends * (len(self.relations) + 1) + relation

    def fits(self, statements: Statements) -> Mask:
        """Whether each statement's ends have the roles that its relation needs."""
        masks, sides = self.allowed_ends
        source, target = sides[statements.relation].T
        forward = masks[source, statements.source] & masks[target, statements.target]
        backward = masks[target, statements.source] & masks[source, statements.target]
        return forward | (backward & self.two_way[statements.relation])

    @cached_attribute
    def allowed_ends(self) -> tuple[Mask, Nodes]:
        """`masks`, the distinct node masks, and `sides`, which indexes them by relation.

        `masks[sides[r, 0]]` marks the possible sources of relation r, and `masks[sides[r, 1]]` its
        targets.
        """
        masks: dict[int, tuple[int, Mask]] = {}
        sides = [
            [
                masks.setdefault(id(side), (len(masks), side))[0]
                for side in (each.sources, each.targets)
            ]
            for each in self.relations
        ]
        return np.array([side for _, side in masks.values()]), np.array(sides)

    def has(self, statements: Statements) -> Mask:
        """Whether each statement is an edge."""
        return is_among(self.codes(statements), self._edge_codes)

    def random(self, *purpose: int) -> np.random.Generator:
        """A generator that depends only on the seed and on `purpose`."""
        return np.random.default_rng([self.settings.seed, *purpose])

    @cached_attribute
    def two_way(self) -> Mask:
        """For each relation, and last for `UNTYPED`."""
        return np.array([*(relation.two_way for relation in self.relations), True])

    @cached_attribute
    def edge_keys(self) -> Keys:
        return self.keys(self.edges.source, self.edges.target)

    @cached_attribute
    def _edge_codes(self) -> Keys:
        return np.sort(self.codes(self.edges))

    @cached_attribute
    def linked(self) -> Keys:
        """The pairs that have an edge, in order. A self-loop is no pair."""
        return distinct(self.edge_keys[self.edges.source != self.edges.target])

    @cached_attribute
    def pair_weights(self) -> Scores:
        """The greatest weight on each of the `linked` pairs."""
        weights, own = np.full(len(self.linked), -np.inf), self.edges.source != self.edges.target
        np.maximum.at(weights, np.searchsorted(self.linked, self.edge_keys[own]), self.weight[own])
        return weights

    @cached_attribute
    def neighbors(self) -> csr_array:
        """The adjacency matrix of ones."""
        return self.matrix(self.linked)

    @cached_attribute
    def adjacency(self) -> csr_array:
        """A in the formulas: `neighbors`, or the weights where the settings ask for them."""
        return (
            self.matrix(self.linked, self.pair_weights)
            if self.settings.weighted
            else self.neighbors
        )

    @cached_attribute
    def degree(self) -> NDArray[np.int64]:
        return np.diff(self.neighbors.indptr).astype(np.int64)

    @cached_attribute
    def components(self) -> Nodes:
        """The number of each node's connected component."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.neighbors, directed=False)[1]

    @cached_attribute
    def strength(self) -> Scores:
        """k in the formulas: the row sums of A."""
        return self.adjacency.sum(axis=1)

    @cached_attribute
    def normalized(self) -> csr_array:
        """A[u, v] / √(ku·kv)."""
        scale = ratio(1, np.sqrt(self.strength))
        return scaled(self.adjacency, scale, scale)


def pair_keys(x: Nodes, y: Nodes, size: int) -> Keys:
    """One number for each unordered pair."""
    return np.minimum(x, y).astype(np.int64) * size + np.maximum(x, y)


def distinct(keys: Keys) -> Keys:
    """`np.unique` by sorting, which on many distinct integers is far quicker than its hashing."""
    return np.unique(keys, return_counts=True)[0]


def is_among(keys: Keys, ordered: Keys) -> Mask:
    """`np.isin`, for a second array that is sorted already."""
    if not len(ordered):
        return np.zeros(len(keys), bool)
    return ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys


def rank_within_groups(groups: NDArray[Any]) -> Nodes:
    """0, 1, 2, ... along each run of equal values."""
    places = np.arange(len(groups))
    return places - np.maximum.accumulate(
        places * np.r_[False, groups[1:] != groups[:-1]][: len(groups)]
    )


def entries(matrix: csr_array, rows: Nodes, columns: Nodes) -> Scores:
    # Copies, since SciPy sets a flag on its indices, which NumPy refuses for polars' memory.
    return matrix[rows.copy(), columns.copy()] if len(rows) else np.zeros(0)


def ratio(top: Scores | float, bottom: Scores) -> Scores:
    """top / bottom, and 0 where the bottom is 0."""
    return np.divide(top, bottom, out=np.zeros(np.shape(bottom)), where=bottom != 0)


def with_values(matrix: csr_array, values: Scores) -> csr_array:
    """A matrix with other values in the same cells."""
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def scaled(
    matrix: csr_array, rows: Scores | None = None, columns: Scores | None = None
) -> csr_array:
    """The matrix with each row and each column times its factor."""
    values = matrix.data if rows is None else matrix.data * np.repeat(rows, np.diff(matrix.indptr))
    return with_values(matrix, values if columns is None else values * columns[matrix.indices])
