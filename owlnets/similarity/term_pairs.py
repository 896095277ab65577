"""Pairs of terms for a measure. Lists and grids offer the same quantities to one formula."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.network.hierarchy import Rows
from owlnets.similarity.overlap import Groups, Scores, Sets, compact, sizes
from owlnets.similarity.term_statistics import TermStatistics


class Overlap(NamedTuple):
    """The weight of the first term's set, of the second's, and of what is in both."""

    a: Scores
    b: Scores
    both: Scores

    @property
    def either(self) -> Scores:
        return self.a + self.b - self.both


class TermPairs(ABC):
    """`a` and `b` are rows of the hierarchy. They broadcast, and so does every quantity."""

    def __init__(self, stats: TermStatistics, a: Rows, b: Rows) -> None:
        self.stats, self.a, self.b = stats, a, b

    @cached_property
    def mica_rank(self) -> NDArray:
        """The rank of the most informative common ancestor, or 0 where there is none."""
        return self._highest_common_rank()

    @property
    def mica(self) -> Rows:
        """The most informative common ancestor, or -1."""
        return self.stats.term_at[self.mica_rank]

    def at_mica(self, by_rank: Scores) -> Scores:
        return by_rank.take(self.mica_rank, mode="clip")  # which skips a check of each index

    @property
    def ic_mica(self) -> Scores:
        return self.at_mica(self.stats.ic_at)

    @property
    def ic_sum(self) -> Scores:
        return self.stats.ic[self.a] + self.stats.ic[self.b]

    def overlap(self, sets: Sets, *, alike: bool = True) -> Overlap:
        """Unless the terms weigh a shared member `alike`, it counts with both its weights."""
        return Overlap(sets.totals[self.a], sets.totals[self.b], self._shared_weight(sets, alike))

    @abstractmethod
    def _highest_common_rank(self) -> NDArray: ...

    @abstractmethod
    def _shared_weight(self, sets: Sets, alike: bool) -> Scores: ...


class TermList(TermPairs):
    """`a[i]` with `b[i]`."""

    def _highest_common_rank(self) -> NDArray:
        highest = np.zeros(len(self.a), self.stats.rank.dtype)
        for pair, ancestor in self.stats.ancestors.shared(self.a, self.b):
            np.maximum.at(highest, pair, self.stats.rank[ancestor])
        return highest

    def _shared_weight(self, sets: Sets, alike: bool) -> Scores:
        return sets.shared_weight(self.a, self.b, alike=alike)


class TermColumns:
    """The columns of a grid, with what can be worked out once for all of its strips of rows."""

    def __init__(self, stats: TermStatistics, terms: Rows) -> None:
        self.stats, self.terms = stats, terms
        self._splits: dict[tuple[Sets, bool], tuple[Scores, csr_array]] = {}

    @cached_property
    def below(self) -> csr_array:
        """Row t marks the columns that t is an ancestor of."""
        return self.stats.hierarchy.ancestors[self.terms].T.tocsr()

    def split(self, sets: Sets, weighted: bool) -> tuple[Scores, csr_array]:
        if (sets, weighted) not in self._splits:
            dense, sparse = sets.split(self.terms, weighted=weighted)
            self._splits[sets, weighted] = dense.T, sparse.T.tocsr()
        return self._splits[sets, weighted]


class TermGrid(TermPairs):
    """Each of `rows` with each of `columns`."""

    def __init__(self, rows: Rows, columns: TermColumns) -> None:
        super().__init__(columns.stats, rows[:, None], columns.terms[None, :])
        self._rows, self._columns = rows, columns

    def _highest_common_rank(self) -> NDArray:
        ancestors, above_rows = compact(self.stats.hierarchy.ancestors[self._rows])
        below = self._columns.below[ancestors]
        ranks = np.repeat(self.stats.rank[ancestors], sizes(below))
        offered = csr_array((ranks, below.indices, below.indptr), below.shape).toarray()
        return Groups(above_rows).reduce(np.maximum, offered)

    def _shared_weight(self, sets: Sets, alike: bool) -> Scores:
        total = self._product(sets, weighted_rows=True)
        return total if alike else total + self._product(sets, weighted_rows=False)

    def _product(self, sets: Sets, *, weighted_rows: bool) -> Scores:
        frequent, rare = sets.split(self._rows, weighted=weighted_rows)
        their_frequent, their_rare = self._columns.split(sets, not weighted_rows)
        total = (rare @ their_rare).toarray()
        present = frequent.any(axis=0)
        total += frequent[:, present] @ their_frequent[present]
        return total
