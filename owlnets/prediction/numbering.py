"""From a network's nodes to the numbers that predictors work on, and from names to those."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from owlnets.errors import InputError, counted, listing, warn
from owlnets.network import Network
from owlnets.prediction.graph import Cached, Keys, Nodes, distinct, pair_keys

UNKNOWN = -1
TEXTS: dict[str, Any] = {
    "label": pl.String,
    "synonyms": pl.List(pl.String),
    "definition": pl.String,
}
_ROUNDS = 4


class Numbering(Cached):
    """A pseudo-random order of the nodes that does not depend on their identifiers.

    Tie-breaks and folds that follow the numbers therefore leak nothing, and changing the IRIs
    changes no result. Indistinguishable nodes are ordered at random.
    """

    def __init__(self, network: Network, seed: int) -> None:
        self.network, self._cache = network, {}
        self.rows = np.argsort(_fingerprints(network, seed), kind="stable")
        self.numbers = np.argsort(self.rows)

    @cached_property
    def iris(self) -> pl.Series:
        return self.network.nodes["iri"].gather(self.rows)

    @cached_property
    def labels(self) -> pl.Series:
        return self.network.nodes["label"].gather(self.rows)

    def texts(self) -> pl.DataFrame:
        """Each node's `label`, `synonyms` and `definition`."""
        nodes = self.network.nodes
        own = (
            pl.col(name) if nodes.schema.get(name) == dtype else pl.lit(None, dtype).alias(name)
            for name, dtype in TEXTS.items()
        )
        return nodes.select(own)[self.rows]

    def name(self, node: int) -> str:
        """What people read for a node."""
        return self.labels[int(node)] or self.network.curies.shorten(self.iris[int(node)])

    def node(self, name: str) -> int:
        return int(self.numbers[self.network.names.row(name)])

    def find(self, names: pl.Series) -> Nodes:
        """The node of each name, or UNKNOWN. A name that several nodes share is an error."""
        matches = self.network.names.matches
        found = {
            name: self.node(name) if matches(name) else UNKNOWN
            for name in names.drop_nulls().unique().sort()
        }
        return np.array([found.get(name, UNKNOWN) for name in names.to_list()], np.int64)

    def find_pairs(self, pairs: pl.DataFrame, consequence: str) -> tuple[Nodes, Nodes]:
        """The nodes at each row's ends. A warning names the unknown ones, and the `consequence`."""
        names = pl.concat([pairs["source"], pairs["target"]])
        nodes = self.find(names)
        is_unknown = (nodes == UNKNOWN) & names.is_not_null().to_numpy()
        unknown = names.filter(is_unknown).unique(maintain_order=True)
        if len(unknown):
            lost = counted(int(is_unknown.reshape(2, -1).any(axis=0).sum()), "row")
            try:
                self.node(unknown[0])
            except InputError as error:
                others = f" Also unknown: {listing(unknown[1:])}." if len(unknown) > 1 else ""
                warn(f"{error}{others} {consequence}: {lost} of {pairs.height:,}.")
        return nodes[: pairs.height], nodes[pairs.height :]

    def ends(self, edges: pl.DataFrame) -> tuple[Nodes, Nodes]:
        source, target = (edges[end].to_numpy() for end in ("source_row", "target_row"))
        return self.numbers[source], self.numbers[target]

    def keys(self, edges: pl.DataFrame) -> Keys:
        """The distinct pairs of nodes that these rows join, by their IRIs."""
        numbers = pl.int_range(len(self.rows), eager=True)
        ends = pl.col("source", "target").replace_strict(
            self.iris, numbers, default=None, return_dtype=pl.Int64
        )
        x, y = (
            edges.select(ends).drop_nulls().to_numpy().astype(np.int64).T
            if edges.height
            else np.zeros((2, 0), np.int64)
        )
        return distinct(pair_keys(x, y, len(self.rows))[x != y])


def _fingerprints(network: Network, seed: int) -> np.ndarray:
    """A hash of each node's label and neighbourhood, by colour refinement (Weisfeiler-Leman).

    Nodes with equal hashes are then scattered at random, since adjacent numbers would leak their
    similarity.
    """
    edges = network.facts()
    source, target = (edges[end].to_numpy() for end in ("source_row", "target_row"))
    once = np.unique(source.astype(np.int64) * network.nodes.height + target, return_index=True)[1]
    source, target = source[once], target[once]
    colors = np.full(network.nodes.height, seed, np.uint64)
    labels = network.nodes["label"].rank("dense").fill_null(0).to_numpy().astype(np.uint64)
    colors = _mixed(_mixed(colors) + labels)
    for _ in range(_ROUNDS):
        around = colors.copy()
        np.add.at(around, source, _mixed(colors)[target])
        np.add.at(around, target, _mixed(~colors)[source])
        colors = _mixed(around)
    shuffle = np.random.default_rng(seed).permutation(len(colors))
    twin = pl.Series(colors[shuffle]).to_frame("color").select(pl.int_range(pl.len()).over("color"))
    colors[shuffle] += twin.to_series().to_numpy().astype(np.uint64)
    return _mixed(colors)


def _mixed(values: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
