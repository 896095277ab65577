"""Which terms lie above which: a view of a network, or of plain child and parent arrays."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from owlnets.errors import InputError, choose
from owlnets.network import Network
from owlnets.network.vocabulary import OBO, OWL, SKOS, SUBCLASS_OF

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Rows = NDArray[np.intp]

# BFO's property, or the one that an OBO file or an older release makes of its own `part_of`.
PART_OF = rf"^{re.escape(OBO)}BFO_0000050$|[#/](OBO_REL_)?part_of$"
EQUIVALENT_TO = OWL + "equivalentClass"
IS_A = (SUBCLASS_OF, EQUIVALENT_TO, SKOS + "broader")
# The Gene Ontology has under a million.
MAX_PAIRS = 100_000_000


class Hierarchy:
    """Terms `0 .. size - 1`, and steps from a child to a parent. There may be several roots, and cycles.

    `is_a` tells, for each step, whether it is one of subsumption; by default all are. The terms of a cycle are each
    other's ancestors.
    """

    network: Network

    def __init__(
        self, size: int, child: ArrayLike, parent: ArrayLike, is_a: ArrayLike = True
    ) -> None:
        child, parent = np.asarray(child, np.intp), np.asarray(parent, np.intp)
        proper = child != parent
        self.size = size
        self.child, self.parent = child[proper], parent[proper]
        self.is_a = np.broadcast_to(np.asarray(is_a, bool), proper.shape)[proper]

    @classmethod
    def of(cls, network: Network, relations: str | Iterable[str] | None = None) -> Hierarchy:
        """The view of a network, which it keeps as `network`; a term is a row of `network.nodes`.

        `relations` are `is_a`, `part_of`, or any relation or edge type of the network. The default is `is_a`, with
        `part_of` too between terms of the Gene Ontology. No step leads from one of GO's aspects to another.
        """
        steps = _steps(
            network, [relations] if isinstance(relations, str) else list(relations or ())
        )
        view = cls(
            network.nodes.height,
            steps["source_row"],
            steps["target_row"],
            steps["relation"].is_in(IS_A),
        )
        view.network = network
        return view

    @cached_property
    def parents(self) -> csr_array:
        """Row t marks the parents of t."""
        return incidence(self.child, self.parent, (self.size, self.size))

    @cached_property
    def ancestors(self) -> csr_array:
        """Row t marks t and every term above it. Boolean, with sorted indices."""
        from owlnets.network.closure import closure

        return closure(self.parents, _check_size)

    @property
    def strictly_above(self) -> csr_array:
        """`ancestors`, without the term itself and its cycle."""
        return self.ancestors > self.ancestors.T

    @cached_property
    def roots(self) -> Rows:
        """The terms with nothing above them but their own cycle."""
        cycle = self._cycles
        return np.flatnonzero(
            ~np.isin(cycle, cycle[self.child[cycle[self.child] != cycle[self.parent]]])
        )

    @cached_property
    def leaves(self) -> Rows:
        """The terms with nothing below them but their own cycle."""
        cycle = self._cycles
        return np.flatnonzero(
            ~np.isin(cycle, cycle[self.parent[cycle[self.child] != cycle[self.parent]]])
        )

    @cached_property
    def part(self) -> Rows:
        """The number of each term's connected part, such as its aspect of GO."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.parents, connection="weak")[1]

    @cached_property
    def aspect(self) -> Rows:
        """Terms with the same number count toward one total: the parts of one OBO namespace, or else all terms."""
        nodes = self.network.nodes
        namespace = pl.col("namespace") if "namespace" in nodes.columns else pl.lit(None, pl.String)
        in_go = pl.col("iri").str.starts_with(OBO + "GO_")
        named = nodes.with_columns(part=self.part, name=namespace)[self.roots].with_columns(
            name=pl.coalesce(
                "name", pl.when(in_go).then(pl.col("part").cast(pl.String)), pl.lit("")
            )
        )
        parts = named.group_by("part").agg(pl.col("name").max()).sort("part")
        return (parts["name"].rank("dense").to_numpy().astype(np.intp) - 1)[self.part]

    @cached_property
    def has_step(self) -> NDArray[np.bool_]:
        """For each node, whether it has a parent or a child."""
        return np.bincount(np.r_[self.child, self.parent], minlength=self.size) > 0

    @cached_property
    def terms(self) -> Rows:
        """The nodes that hold a role of the hierarchy. In a network of genes and processes, that leaves out genes."""
        roles = self.network.nodes["roles"]
        ours = roles.filter(self.has_step).explode().unique()
        return np.flatnonzero(
            roles.list.eval(pl.element().is_in(ours.implode())).list.any() | (roles.list.len() == 0)
        )

    def without_shortcuts(self) -> Hierarchy:
        """The same ancestors, less each step that a longer path implies.

        An `is_a` step follows from a path of `is_a` alone, and any other step from a path that has another such.
        """
        if not len(self.child):
            return self
        cycle = self._cycles
        upward = cycle[self.child] != cycle[self.parent]
        is_a, other = self._only(self.is_a), self._only(~self.is_a)
        first_is_a, first_other = (
            self._only(upward & kind).parents for kind in (self.is_a, ~self.is_a)
        )
        by_is_a = first_is_a @ is_a.strictly_above
        by_other = (
            first_is_a @ is_a.ancestors @ other.parents @ self.ancestors
            + first_other @ self.strictly_above
        )
        implied = (paths.sorted_indices()[self.child, self.parent] for paths in (by_is_a, by_other))
        return self._only(~np.where(self.is_a, *implied))

    def _only(self, steps: NDArray[np.bool_]) -> Hierarchy:
        return Hierarchy(self.size, self.child[steps], self.parent[steps], self.is_a[steps])

    def below(self, terms: ArrayLike) -> NDArray[np.bool_]:
        """For each term, whether it is one of these or a descendant of one."""
        chosen = np.zeros(self.size, bool)
        chosen[np.asarray(terms, np.intp)] = True
        return self.ancestors @ chosen

    @cached_property
    def _cycles(self) -> Rows:
        """The number of each term's group of mutual ancestors. Outside a cycle a term is alone in one."""
        from scipy.sparse.csgraph import connected_components

        return connected_components(self.parents, connection="strong")[1]


def incidence(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """A boolean matrix that marks these cells, however often each is named."""
    from scipy.sparse import csr_array

    cells = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return csr_array((np.ones(len(cells[0]), bool), cells), shape=shape)


def _check_size(pairs: int) -> None:
    if pairs > MAX_PAIRS:
        raise InputError(
            f"The hierarchy has more than {MAX_PAIRS:,} pairs of a term and an ancestor. "
            "Choose only relations that lead upward, such as is_a and part_of."
        )


def _steps(network: Network, relations: Sequence[str]) -> pl.DataFrame:
    relation = pl.col("relation")
    # An edge through a fan or a chain carries a property without being a statement of it.
    statement = pl.col("edge_type").is_in(
        [name for name, kind in network.edge_types.items() if not kind.derived_name]
    )
    in_go = pl.all_horizontal(pl.col("source", "target").str.starts_with(OBO + "GO_"))
    facts = network.facts().filter(pl.col("target") != OWL + "Thing")
    if relations:
        steps = facts.filter(
            pl.any_horizontal(_named(name, network, statement) for name in relations)
        )
    else:
        steps = facts.filter(
            statement, relation.is_in(IS_A) | (relation.str.contains(PART_OF) & in_go)
        )
    if "namespace" in network.nodes.columns:
        aspect = pl.lit(network.nodes["namespace"])
        crossing = in_go & (
            aspect.gather(pl.col("source_row")) != aspect.gather(pl.col("target_row"))
        )
        steps = steps.filter(~crossing.fill_null(False) | relation.is_in(IS_A))
    back = steps.filter(relation == EQUIVALENT_TO).with_columns(
        source_row="target_row", target_row="source_row"
    )
    return pl.concat([steps, back])


def _named(name: str, network: Network, statement: pl.Expr) -> pl.Expr:
    """Which edges a user means by a relation's label, CURIE or IRI, or by an edge type."""
    relation = pl.col("relation")
    meanings: dict[str, Any] = {
        kind: (pl.col("edge_type") == kind) & ~pl.col("mirror") for kind in network.edge_types
    }
    present = network.edges["relation"].unique().sort()
    for iri in present:
        spellings = (iri, network.curies.shorten(iri))
        if name.strip() in spellings:
            return statement & (relation == iri)
        meanings[network.relation_label(iri).replace(" ", "_")] = statement & (relation == iri)
    meanings["is_a"] = statement & relation.is_in(IS_A)
    meanings["part_of"] = meanings.get("part_of", False) | (
        statement & relation.str.contains(PART_OF)
    )
    return meanings[
        name if name in meanings else choose("relation", "_".join(name.split()), meanings)
    ]
