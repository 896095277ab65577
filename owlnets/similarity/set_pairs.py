"""Pairs of term sets as a combiner sees them, in a list or a grid. A set is a row of a sparse matrix, never empty."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.sparse import csr_array

from owlnets.similarity.hierarchy import Rows
from owlnets.similarity.knowledge import Knowledge
from owlnets.similarity.measures import Measure
from owlnets.similarity.overlap import Groups, Scores, compact, sizes
from owlnets.similarity.term_pairs import TermColumns, TermGrid, TermList

_PAIRS_AT_ONCE = 1 << 16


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

    def __init__(self, known: Knowledge, measure: Measure, a: csr_array, b: csr_array) -> None:
        self._a, self._b, self._counts = a, b, sizes(a) * sizes(b)
        self._pair = np.repeat(np.arange(a.shape[0]), self._counts)
        place = np.arange(len(self._pair)) - (np.cumsum(self._counts) - self._counts)[self._pair]
        in_a, in_b = np.divmod(place, sizes(b)[self._pair])
        self._in_a, self._in_b = in_a + a.indptr[self._pair], in_b + b.indptr[self._pair]
        parts = [slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(place), _PAIRS_AT_ONCE)]
        self._scores = np.concatenate(
            [measure(TermList(known, a.indices[self._in_a[part]], b.indices[self._in_b[part]])) for part in parts]
        )

    def forward(self) -> BestMatches:
        return _Listed(self._a, self._in_a, self._scores)

    def backward(self) -> BestMatches:
        return _Listed(self._b, self._in_b, self._scores)

    def mean(self) -> Scores:
        return np.bincount(self._pair, self._scores) / self._counts


class _Listed(BestMatches):
    def __init__(self, sets: csr_array, entry: Rows, scores: Scores) -> None:
        self._sets, self._best = sets, np.zeros(sets.nnz)
        np.maximum.at(self._best, entry, scores)

    def mean(self) -> Scores:
        counts = sizes(self._sets)
        return np.bincount(np.repeat(np.arange(len(counts)), counts), self._best) / counts

    def reduce(self, operation: np.ufunc) -> Scores:
        return operation.reduceat(self._best, self._sets.indptr[:-1])


class SetColumns:
    """The columns of a grid, with what can be worked out once for all of its strips of rows."""

    def __init__(self, known: Knowledge, sets: csr_array) -> None:
        terms, members = compact(sets)
        self.terms, self.groups = TermColumns(known, terms), Groups(members)


class SetGrid(SetPairs):
    """Each of `rows` with each of `columns`. Two terms are scored once, however many sets hold them."""

    def __init__(self, measure: Measure, rows: csr_array, columns: SetColumns) -> None:
        terms, members = compact(rows)
        self._rows, self._columns = Groups(members), columns.groups
        self._scores = measure(TermGrid(terms, columns.terms))

    def forward(self) -> BestMatches:
        return _Gridded(self._rows, self._columns.reduce(np.maximum, self._scores.T).T, transposed=False)

    def backward(self) -> BestMatches:
        return _Gridded(self._columns, self._rows.reduce(np.maximum, self._scores).T, transposed=True)

    def mean(self) -> Scores:
        return self._columns.mean(self._rows.mean(self._scores).T).T


class _Gridded(BestMatches):
    def __init__(self, sets: Groups, best: Scores, *, transposed: bool) -> None:
        self._sets, self._best, self._axes = sets, best, (1, 0) if transposed else (0, 1)

    def mean(self) -> Scores:
        return self._sets.mean(self._best).transpose(self._axes)

    def reduce(self, operation: np.ufunc) -> Scores:
        return self._sets.reduce(operation, self._best).transpose(self._axes)


def best_matches(known: Knowledge, measure: Measure, terms: Rows, sets: csr_array) -> tuple[Rows, Scores]:
    """For each set and each of `terms`, the set's most similar term and its score.

    Among equals the term itself wins, and then the most general, which is the nearest to their common ancestor.
    """
    used, members = compact(sets)
    general_last = np.argsort(known.rank[used])[::-1]
    scores = measure(TermGrid(terms, TermColumns(known, used)))
    merit = np.where(terms[:, None] == used, np.nextafter(scores, np.inf), scores)
    worst_first = general_last[np.argsort(merit[:, general_last], axis=1, kind="stable")]
    each = np.arange(len(terms))
    place = np.empty(worst_first.shape[::-1], np.min_scalar_type(len(used)))
    place[worst_first, each[:, None]] = np.arange(len(used))
    best = worst_first[each, Groups(members).reduce(np.maximum, place)]
    return used[best], scores[each, best]
