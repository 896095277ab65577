"""Pairs of term sets for a combiner, in a list or a grid. A set is a sparse row, never empty."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from owlnets.network.hierarchy import Rows
from owlnets.similarity.measures import Measure
from owlnets.similarity.overlap import Groups, Scores, compact, sizes
from owlnets.similarity.term_pairs import TermColumns, TermGrid, TermList
from owlnets.similarity.term_statistics import TermStatistics

_PAIRS_AT_ONCE = 1 << 16
_CELLS_AT_ONCE = 1 << 24


class BestMatches(ABC):
    """For each term of one set, the score of its best match in the other set."""

    @abstractmethod
    def mean(self) -> Scores: ...

    @abstractmethod
    def reduce(self, operation: np.ufunc) -> Scores: ...


class SetPairs(ABC):
    @abstractmethod
    def forward(self) -> BestMatches:
        """Of the first set's terms."""

    @abstractmethod
    def backward(self) -> BestMatches:
        """Of the second set's terms."""

    @abstractmethod
    def mean(self) -> Scores:
        """Over all pairs of terms."""


class SetList(SetPairs):
    """Row i of `a` with row i of `b`."""

    def __init__(self, stats: TermStatistics, measure: Measure, a: csr_array, b: csr_array) -> None:
        self._a, self._b, self._counts = a, b, sizes(a) * sizes(b)
        self._best_a, self._best_b, self._totals = (
            np.zeros(a.nnz),
            np.zeros(b.nnz),
            np.zeros(a.shape[0]),
        )
        ends, widths = np.cumsum(self._counts), sizes(b)
        starts = ends - self._counts
        # Two large sets alone have more pairs of terms than memory holds.
        for start in range(0, ends[-1], _PAIRS_AT_ONCE):
            stop = min(start + _PAIRS_AT_ONCE, ends[-1])
            pair = np.repeat(
                np.arange(len(ends)), ends.clip(start, stop) - starts.clip(start, stop)
            )
            in_a, in_b = np.divmod(np.arange(start, stop) - starts[pair], widths[pair])
            in_a, in_b = in_a + a.indptr[pair], in_b + b.indptr[pair]
            scores = measure(TermList(stats, a.indices[in_a], b.indices[in_b]))
            np.maximum.at(self._best_a, in_a, scores)
            np.maximum.at(self._best_b, in_b, scores)
            np.add.at(self._totals, pair, scores)

    def forward(self) -> BestMatches:
        return _Listed(self._a, self._best_a)

    def backward(self) -> BestMatches:
        return _Listed(self._b, self._best_b)

    def mean(self) -> Scores:
        return self._totals / self._counts


class _Listed(BestMatches):
    def __init__(self, sets: csr_array, best: Scores) -> None:
        self._sets, self._best = sets, best

    def mean(self) -> Scores:
        counts = sizes(self._sets)
        return np.bincount(np.repeat(np.arange(len(counts)), counts), self._best) / counts

    def reduce(self, operation: np.ufunc) -> Scores:
        return operation.reduceat(self._best, self._sets.indptr[:-1])


class SetColumns:
    """The columns of a grid, with what can be worked out once for all of its strips of rows."""

    def __init__(self, stats: TermStatistics, sets: csr_array) -> None:
        terms, members = compact(sets)
        self.terms, self.groups = TermColumns(stats, terms), Groups(members)


class SetGrid(SetPairs):
    """Each of `rows` with each of `columns`. Terms that many sets share are scored once."""

    def __init__(self, measure: Measure, rows: csr_array, columns: SetColumns) -> None:
        self._terms, members = compact(rows)
        self._measure, self._column_terms = measure, columns.terms
        self._rows, self._columns = Groups(members), columns.groups
        # A strip holds at least one set, however large. Its terms are then scored in parts, once
        # for each direction.
        self._parts = 1 + len(self._terms) * len(columns.terms.terms) // _CELLS_AT_ONCE

    def forward(self) -> BestMatches:
        best = self._joined(
            [self._columns.reduce(np.maximum, scores.T) for scores in self._by_rows()]
        )
        return _Gridded(self._rows, best.T, transposed=False)

    def backward(self) -> BestMatches:
        best = self._joined(
            [self._rows.reduce(np.maximum, scores) for scores in self._by_columns()]
        )
        return _Gridded(self._columns, best.T, transposed=True)

    def mean(self) -> Scores:
        return self._columns.mean(
            self._joined([self._rows.mean(scores) for scores in self._by_columns()]).T
        ).T

    @cached_property
    def _whole(self) -> list[Scores]:
        return (
            [self._measure(TermGrid(self._terms, self._column_terms))] if self._parts == 1 else []
        )

    def _by_rows(self) -> Iterable[Scores]:
        return self._whole or (
            self._measure(TermGrid(part, self._column_terms)) for part in self._split(self._terms)
        )

    def _by_columns(self) -> Iterable[Scores]:
        stats, terms = self._column_terms.stats, self._column_terms.terms
        parts = (TermColumns(stats, part) for part in self._split(terms))
        return self._whole or (self._measure(TermGrid(self._terms, part)) for part in parts)

    def _split(self, terms: Rows) -> list[Rows]:
        return np.array_split(terms, min(self._parts, len(terms)))

    @staticmethod
    def _joined(parts: list[Scores]) -> Scores:
        return parts[0] if len(parts) == 1 else np.hstack(parts)


class _Gridded(BestMatches):
    def __init__(self, sets: Groups, best: Scores, *, transposed: bool) -> None:
        self._sets, self._best, self._axes = sets, best, (1, 0) if transposed else (0, 1)

    def mean(self) -> Scores:
        return self._sets.mean(self._best).transpose(self._axes)

    def reduce(self, operation: np.ufunc) -> Scores:
        return self._sets.reduce(operation, self._best).transpose(self._axes)


def best_matches(
    stats: TermStatistics, measure: Measure, terms: Rows, sets: csr_array
) -> tuple[Rows, Scores]:
    """For each set and each of `terms`, the set's most similar term and its score.

    Among equals the term itself wins, and then the most general, which is the nearest to their
    common ancestor.
    """
    used, members = compact(sets)
    general_last = np.argsort(stats.rank[used])[::-1]
    scores = measure(TermGrid(terms, TermColumns(stats, used)))
    merit = np.where(terms[:, None] == used, np.nextafter(scores, np.inf), scores)
    worst_first = general_last[np.argsort(merit[:, general_last], axis=1, kind="stable")]
    each = np.arange(len(terms))
    place = np.empty(worst_first.shape[::-1], np.min_scalar_type(len(used)))
    place[worst_first, each[:, None]] = np.arange(len(used))
    best = worst_first[each, Groups(members).reduce(np.maximum, place)]
    return used[best], scores[each, best]
