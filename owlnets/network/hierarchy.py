"""Which terms lie above which: a view of a network, or of plain child and parent arrays."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from owlnets.arguments import as_list
from owlnets.errors import InputError
from owlnets.network.hierarchy_steps import upward_steps
from owlnets.network.network import Network
from owlnets.network.vocabulary import OBO

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Rows = NDArray[np.intp]

# The Gene Ontology has under a million.
MAX_PAIRS = 100_000_000


class Hierarchy:
    """Terms `0 .. size - 1`, and steps from a child to a parent.

    There may be several roots, and cycles. The terms of a cycle are each other's ancestors.

    Parameters
    ----------
    size
        How many terms there are.
    child, parent
        The two ends of each step.
    is_a
        For each step, whether it is one of subsumption. By default all are.

    Examples
    --------
    >>> Hierarchy(3, child=[2, 1], parent=[1, 0]).ancestors[[2]].indices.tolist()
    [0, 1, 2]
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
        """View a network as a hierarchy.

        Parameters
        ----------
        network
            Any network. A term is a row of its `nodes`.
        relations
            `is_a`, `part_of`, or any relation or edge type of the network. The default is `is_a`,
            with `part_of` too between terms of the Gene Ontology. No step leads from one of GO's
            aspects to another.

        Returns
        -------
        The hierarchy, which keeps the network as `network`.

        Examples
        --------
        >>> import owlnets
        >>> hierarchy = Hierarchy.of(owlnets.decode("fixtures/phenotypes.obo"))
        >>> hierarchy.network.nodes["label"][hierarchy.roots].to_list()
        ['Phenotype']
        """
        steps = upward_steps(network, as_list(relations))
        view = cls(network.nodes.height, steps["child"], steps["parent"], steps["is_a"])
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
        """Each term's OBO namespace, as a number. Information content has a total for each."""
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
        """The nodes that hold a role of the hierarchy: processes, say, and not their genes."""
        roles = self.network.nodes["roles"]
        ours = roles.filter(self.has_step).explode().unique()
        return np.flatnonzero(
            roles.list.eval(pl.element().is_in(ours.implode())).list.any() | (roles.list.len() == 0)
        )

    def without_shortcuts(self) -> Hierarchy:
        """Drop each step that a longer path implies: the transitive reduction.

        An `is_a` step follows from a path of `is_a` alone, and any other step from a path that has
        another such.

        Returns
        -------
        A hierarchy with the same ancestors.

        Examples
        --------
        >>> Hierarchy(3, child=[2, 1, 2], parent=[1, 0, 0]).without_shortcuts().child.tolist()
        [2, 1]
        """
        if not len(self.child):
            return self
        cycle = self._cycles
        upward = cycle[self.child] != cycle[self.parent]
        is_a, other = self._only(self.is_a), self._only(~self.is_a)
        first_is_a, first_other = (
            self._only(upward & selected).parents for selected in (self.is_a, ~self.is_a)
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
        """Find the terms at or below some terms.

        Parameters
        ----------
        terms
            Their numbers.

        Returns
        -------
        For each term, whether it is one of these or a descendant of one.

        Examples
        --------
        >>> Hierarchy(3, child=[2, 1], parent=[1, 0]).below([1]).tolist()
        [False, True, True]
        """
        chosen = np.zeros(self.size, bool)
        chosen[np.asarray(terms, np.intp)] = True
        return self.ancestors @ chosen

    @cached_property
    def _cycles(self) -> Rows:
        """The number of each term's strongly connected component: its cycle, or itself."""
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
