"""A network as the predictors see it: numbered nodes, arrays of edges, and the matrices made from them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.errors import InputError

Nodes = NDArray[np.int64]
Keys = NDArray[np.int64]
Scores = NDArray[Any]
Mask = NDArray[np.bool_]
Value = TypeVar("Value")


class Remembering:
    """Keeps what is costly to work out. Unlike `functools.cache`, what it keeps is freed with the object."""

    _kept: dict[Hashable, Any]

    def once(self, make: Callable[..., Value], *arguments: Hashable) -> Value:
        """`make(self, *arguments)`, worked out on first use."""
        key = (make, *arguments)
        if key not in self._kept:
            self._kept[key] = make(self, *arguments)
        return self._kept[key]


def kept(make: Callable[[Any], Value]) -> Any:
    """A property of a `Remembering` that is worked out once."""

    def read(self: Remembering) -> Value:
        if make.__name__ not in self._kept:
            self._kept[make.__name__] = make(self)
        return self._kept[make.__name__]

    return property(read, doc=make.__doc__)


@dataclass(frozen=True)
class Settings:
    """`katz_beta` is None for 0.001, or for half of 1/λmax where 0.001 is too large."""

    weighted: bool = False
    katz_beta: float | None = None
    restart: float = 0.15
    seed: int = 0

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
class Kind:
    """An edge type with one of its relations, and which nodes may stand at each end.

    An `existential` edge says that the source is a subclass of `relation some target`.
    """

    edge_type: str
    relation: str
    two_way: bool
    existential: bool
    sources: Mask
    targets: Mask

    def fits(self, source: Nodes, target: Nodes) -> Mask:
        forward = self.sources[source] & self.targets[target]
        return forward | (self.sources[target] & self.targets[source]) if self.two_way else forward


@dataclass(frozen=True, eq=False)
class Graph(Remembering):
    """Edges without self-loops, a two-way edge once. Node numbers are shuffled, so that they say nothing.

    `kind` indexes `kinds`. `barred` holds the `keys` of pairs that are never candidates, and `disjoint` those of
    disjoint classes. With `typed`, a candidate must fit one of the kinds.
    """

    size: int
    source: Nodes
    target: Nodes
    kind: NDArray[np.int64]
    weight: Scores
    kinds: tuple[Kind, ...]
    barred: Keys
    disjoint: Keys
    typed: bool
    settings: Settings
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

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
        return self.with_edges(~np.isin(self.keys(self.source, self.target), hidden))

    def with_edges(self, chosen: NDArray[Any]) -> Graph:
        return replace(
            self,
            **{
                name: getattr(self, name)[chosen] for name in ("source", "target", "kind", "weight")
            },
        )

    def random(self, *purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, *purpose])

    @kept
    def linked(self) -> Keys:
        """The pairs that have an edge, in order."""
        return distinct(self.keys(self.source, self.target))

    @kept
    def pair_weights(self) -> Scores:
        """The greatest weight on each of the `linked` pairs."""
        weights = np.full(len(self.linked), -np.inf)
        np.maximum.at(
            weights, np.searchsorted(self.linked, self.keys(self.source, self.target)), self.weight
        )
        return weights

    @kept
    def neighbors(self) -> csr_array:
        """The adjacency matrix of ones."""
        return self.matrix(self.linked)

    @kept
    def adjacency(self) -> csr_array:
        """A in the formulas: `neighbors`, or the weights where the settings ask for them."""
        return (
            self.matrix(self.linked, self.pair_weights)
            if self.settings.weighted
            else self.neighbors
        )

    @kept
    def degree(self) -> NDArray[np.int64]:
        return np.diff(self.neighbors.indptr).astype(np.int64)

    @kept
    def components(self) -> Nodes:
        """The number of each node's connected component."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.neighbors, directed=False)[1]

    @kept
    def strength(self) -> Scores:
        """k in the formulas: the row sums of A."""
        return self.adjacency.sum(axis=1)

    @kept
    def normalized(self) -> csr_array:
        """A[u, v] / √(ku·kv)."""
        scale = ratio(1, np.sqrt(self.strength))
        return scaled(self.adjacency, scale, scale)


def pair_keys(x: Nodes, y: Nodes, size: int) -> Keys:
    """One number for each unordered pair."""
    return np.minimum(x, y).astype(np.int64) * size + np.maximum(x, y)


def distinct(keys: Keys) -> Keys:
    """`np.unique` by sorting, which on many distinct integers is far quicker than the hashing it does by default."""
    return np.unique(keys, return_counts=True)[0]


def entries(matrix: csr_array, rows: Nodes, columns: Nodes) -> Scores:
    # Copies, since SciPy sets a flag on its indices, which NumPy may refuse for memory that polars owns.
    return matrix[rows.copy(), columns.copy()] if len(rows) else np.zeros(0)


def ratio(top: Scores | float, bottom: Scores) -> Scores:
    """top / bottom, and 0 where the bottom is 0."""
    return np.divide(top, bottom, out=np.zeros(np.shape(bottom)), where=bottom != 0)


def refilled(matrix: csr_array, values: Scores) -> csr_array:
    """A matrix with other values in the same cells."""
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def scaled(
    matrix: csr_array, rows: Scores | None = None, columns: Scores | None = None
) -> csr_array:
    """The matrix with each row and each column times its factor."""
    values = matrix.data if rows is None else matrix.data * np.repeat(rows, np.diff(matrix.indptr))
    return refilled(matrix, values if columns is None else values * columns[matrix.indices])
