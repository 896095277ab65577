"""How well random terms match each item: the null distribution behind a ranking's p-values.

The test is that of Köhler et al. 2009. Its statistic is the sum of the query's best matches. For a
random query that is a sum of independent draws, so a convolution takes the place of sampling.
"""

from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from owlnets import parallel
from owlnets.network.hierarchy import Rows
from owlnets.similarity.measures import Measure, resnik
from owlnets.similarity.overlap import Scores, column_bits, sizes, spans
from owlnets.similarity.p_values import Counts, sum_tail
from owlnets.similarity.set_pairs import SetColumns
from owlnets.similarity.term_pairs import TermGrid, TermList
from owlnets.similarity.term_statistics import TermStatistics

# Scores are rounded to levels. The time goes with items × levels, so few items can have more.
FEWEST_LEVELS, MOST_LEVELS = 64, 1024
_FEWEST_MERGED_LEVELS = 8
_HISTOGRAM_CELLS = 1 << 18
_CONVOLVED_CELLS = 1 << 23
_PAIRS_IN_STRIP = 1 << 19
_WORDS_AT_ONCE = 1 << 24
# Past this many pairs of terms, a sample of the terms stands for them all.
_MOST_PAIRS, _SMALLEST_SAMPLE = 1 << 24, 1024
# A sample overstates small p-values. The smallest are found again from all terms, as far as so
# many pairs go.
_SMALL_P, _RECOUNTED_PAIRS = 0.001, 1 << 23


class RandomQueries:
    """Queries drawn evenly from `terms`, against the items that are the rows of `sets`."""

    def __init__(
        self, stats: TermStatistics, measure: Measure, terms: Rows, sets: csr_array
    ) -> None:
        self._stats, self._measure, self._terms, self._sets = stats, measure, terms, sets
        self._items = SetColumns(stats, sets)
        self._levels = int(np.clip(_HISTOGRAM_CELLS // sets.shape[0], FEWEST_LEVELS, MOST_LEVELS))
        # No term is more like another than the best is like itself.
        highest = measure(TermList(stats, terms, terms)).max()
        self._scale = (self._levels - 1) / (highest or 1)
        size = max(_SMALLEST_SAMPLE, _MOST_PAIRS // len(self._items.terms.terms))
        self._is_sampled = measure is not resnik and size < len(terms)
        if measure is resnik:
            self._histograms = self._resnik_histograms(stats, terms, sets)
        else:
            counted = _even_sample(stats, terms, size) if self._is_sampled else terms
            self._histograms = self._histograms_of(self._items, counted)

    def p_values(self, query: Rows) -> Scores:
        """For each item, the share of random queries of this size that match it as well."""
        best = self._best_levels(self._items, query)
        if not self._is_sampled:
            return self._tails(self._histograms, best)
        # As in a permutation test, the query joins the sample, so that no match seems impossible.
        p = self._tails(self._histograms + self._counts(best), best)
        smallest = np.argsort(p, kind="stable")[: np.count_nonzero(p < _SMALL_P)]
        if len(smallest):
            costs = sizes(self._sets)[smallest] * len(self._terms)
            rows = smallest[spans(costs, _RECOUNTED_PAIRS)[0]]
            items = SetColumns(self._stats, self._sets[rows])
            p[rows] = self._tails(self._histograms_of(items, self._terms), best[rows])
        return p

    def _tails(self, histograms: Counts, best: Counts) -> Scores:
        # The convolution grows with the query, and a longer sum needs less precise parts.
        draws = best.shape[1]
        merged = 1 + self._histograms.size * draws // _CONVOLVED_CELLS
        merged = min(merged, self._levels // _FEWEST_MERGED_LEVELS)
        histograms = np.add.reduceat(histograms, np.arange(0, self._levels, merged), axis=1)
        return sum_tail(histograms, draws, (best // merged).sum(axis=1, dtype=np.int64))

    def _level(self, scores: Scores) -> Counts:
        levels = scores * self._scale
        np.rint(levels, out=levels).clip(0, self._levels - 1, out=levels)
        return levels.astype(np.min_scalar_type(self._levels - 1))

    def _best_levels(self, items: SetColumns, terms: Rows) -> Counts:
        """For each item and each of these terms, the level of the term's best match."""
        strips = spans(np.full(len(terms), len(items.terms.terms)), _PAIRS_IN_STRIP)
        grids = (TermGrid(terms[strip], items.terms) for strip in strips)
        levels = np.vstack([self._level(self._measure(grid)) for grid in grids])
        return items.groups.reduce(np.maximum, levels.T)

    def _counts(self, best: Counts) -> Counts:
        cells = best + self._levels * np.arange(len(best))[:, None]
        return np.bincount(cells.ravel(), minlength=len(best) * self._levels).reshape(len(best), -1)

    def _histograms_of(self, items: SetColumns, terms: Rows) -> Counts:
        """For each item, how many of these terms have their best match at each level."""
        width = max(len(items.terms.terms), len(items.groups.sizes))
        strips = spans(np.full(len(terms), width), 4 * _PAIRS_IN_STRIP)
        pieces, title = [terms[strip] for strip in strips], "Scoring random queries"
        return reduce(np.add, parallel.each(_strip_counts, (self, items), pieces, title))

    def _resnik_histograms(self, stats: TermStatistics, terms: Rows, sets: csr_array) -> Counts:
        """The same as `_histograms_of`, without scoring any pair.

        By Resnik, a term's best match is the IC of its most informative ancestor among the item's
        terms and their ancestors. So those are visited from the most informative down, and each
        counts its descendants that no earlier one has.
        """
        ancestors, levels = stats.hierarchy.ancestors, self._level(stats.ic)
        below = _descendant_bits(ancestors[terms])
        by_ic = np.argsort(stats.ic)[::-1]
        by_ic = by_ic[(levels[by_ic] > 0) & (np.diff(below.indptr)[by_ic] > 0)]
        counts = np.zeros((sets.shape[0], self._levels), np.int64)
        for span in spans(np.full(len(counts), below.shape[1]), _WORDS_AT_ONCE):
            annotated = (sets[span] @ ancestors).T.tocsr()
            counted = np.zeros(below.shape[1] * annotated.shape[1], np.uint64)
            for term in by_ic[np.diff(annotated.indptr)[by_ic] > 0].tolist():
                items = annotated.indices[annotated.indptr[term] : annotated.indptr[term + 1]]
                words = slice(below.indptr[term], below.indptr[term + 1])
                cells = below.indices[words, None] * annotated.shape[1] + items.astype(np.intp)
                before = counted[cells]
                new = below.data[words, None] & ~before
                counted[cells] = before | new
                counts[span][items, levels[term]] += np.bitwise_count(new).sum(0, np.int64)
        counts[:, 0] = len(terms) - counts.sum(axis=1)
        return counts


def _strip_counts(shared: tuple[RandomQueries, SetColumns], terms: Rows) -> Counts:
    queries, items = shared
    return queries._counts(queries._best_levels(items, terms))


def _branches(ancestors: csr_array) -> Counts:
    """A key that sorts a branch's terms together, since they share their largest ancestors."""
    return ancestors @ np.bincount(ancestors.indices, minlength=ancestors.shape[1]) ** 2


def _even_sample(stats: TermStatistics, terms: Rows, size: int) -> Rows:
    """A systematic sample, in which each branch has its share."""
    order = np.lexsort((stats.ic[terms], _branches(stats.hierarchy.ancestors[terms])))
    return terms[order[(2 * np.arange(size) + 1) * len(terms) // (2 * size)]]


def _descendant_bits(ancestors: csr_array) -> csr_array:
    """Row t has a bit for each term that lies below t. A branch fills few words of 64."""
    return column_bits(ancestors[np.argsort(_branches(ancestors))])
