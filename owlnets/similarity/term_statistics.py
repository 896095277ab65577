"""All that the measures know of each term, worked out when a measure first asks for it."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.errors import InputError
from owlnets.network.annotations import Annotations
from owlnets.network.hierarchy import Hierarchy, Rows, incidence
from owlnets.similarity.information import corpus_totals
from owlnets.similarity.overlap import Scores, Sets, on_grid, sizes

WANG_IS_A, WANG_OTHER = 0.8, 0.6


class TermStatistics:
    def __init__(
        self, hierarchy: Hierarchy, ic: Scores, annotations: Annotations | None = None
    ) -> None:
        self.hierarchy, self.ic, self._annotations = hierarchy, ic, annotations
        # Ranks order the terms by IC, then by depth. The MICA is the common ancestor of the highest
        # rank, and small integers compare several times faster than floats. Rank 0 stands for no
        # common ancestor.
        order = np.lexsort((sizes(hierarchy.ancestors), ic))
        self.term_at: Rows = np.r_[-1, order]
        self.ic_at: Scores = np.r_[0.0, ic[order]]
        self.rank: NDArray[np.unsignedinteger] = (np.argsort(order) + 1).astype(
            np.min_scalar_type(len(order))
        )

    @cached_property
    def one_less_twice_ic_at(self) -> Scores:
        """For Jiang-Conrath. Infinite at rank 0, or two separate roots of IC 0 would score 1."""
        return np.r_[np.inf, 1 - 2 * on_grid(self.ic_at[1:])]

    @cached_property
    def ancestors(self) -> Sets:
        return Sets(self.hierarchy.ancestors)

    @cached_property
    def ancestors_by_ic(self) -> Sets:
        return self._weighted(self.ic[self.hierarchy.ancestors.indices])

    @cached_property
    def ancestors_by_contribution(self) -> Sets:
        # A logical definition names a distant genus, such as GO's root, and decodes to a step
        # straight there. That changes no term's ancestors, but Wang's measure counts steps.
        axioms = self.hierarchy.network.about.get("axioms", ())
        has_definitions = any(each["axiom"] == "equivalent classes" for each in axioms)
        return self._weighted(
            _contributions(
                self.hierarchy.without_shortcuts() if has_definitions else self.hierarchy
            )
        )

    @cached_property
    def items(self) -> Sets:
        """S(t): the items annotated to each term or to a descendant."""
        return Sets(self._corpus.propagated.T.tocsr())

    @cached_property
    def probability(self) -> Scores:
        return self.items.totals / corpus_totals(self._corpus)

    @property
    def _corpus(self) -> Annotations:
        if self._annotations is None:
            raise InputError(
                "This measure compares the items that are annotated to two terms. Give annotations."
            )
        return self._annotations

    def _weighted(self, weights: Scores) -> Sets:
        above = self.hierarchy.ancestors
        return Sets(csr_array((weights, above.indices, above.indptr), above.shape))


def _contributions(hierarchy: Hierarchy) -> Scores:
    """Wang's S-value for each entry of `ancestors`: the best product of weights on a path up."""
    size, above = hierarchy.size, hierarchy.ancestors
    term, ancestor = np.repeat(np.arange(size), sizes(above)), above.indices
    entries = term * size + ancestor
    parent, weight = hierarchy.parent, np.where(hierarchy.is_a, WANG_IS_A, WANG_OTHER)
    steps_from = incidence(hierarchy.child, np.arange(len(parent)), (size, len(parent)))
    best = (term == ancestor).astype(float)
    improved = np.flatnonzero(best)
    while len(improved):
        steps = steps_from[ancestor[improved]]
        start = np.repeat(improved, sizes(steps))
        end = np.searchsorted(entries, term[start] * size + parent[steps.indices])
        offer = best[start] * weight[steps.indices]
        improved = np.unique(end[offer > best[end]])
        np.maximum.at(best, end, offer)
    return best
