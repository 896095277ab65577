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
from owlnets.similarity.overlap import Scores, column_bits, spans
from owlnets.similarity.p_values import Counts, sum_tail
from owlnets.similarity.set_pairs import SetColumns
from owlnets.similarity.term_pairs import TermGrid, TermList
from owlnets.similarity.term_statistics import TermStatistics

# Scores are rounded to levels. The time goes with items × levels, so few items can have more.
FEWEST_LEVELS, MOST_LEVELS = 64, 1024
_FEWEST_MERGED_LEVELS = 8
_HISTOGRAM_CELLS = 1 << 18
_CONVOLVED_CELLS = 1 << 23
_TERMS_IN_STRIP = 128
_WORDS_AT_ONCE = 1 << 24


class RandomQueries:
    """Queries drawn evenly from `terms`, against the items that are the rows of `sets`."""

    def __init__(
        self, stats: TermStatistics, measure: Measure, terms: Rows, sets: csr_array
    ) -> None:
        self._measure, self._items = measure, SetColumns(stats, sets)
        self._levels = int(np.clip(_HISTOGRAM_CELLS // sets.shape[0], FEWEST_LEVELS, MOST_LEVELS))
        # No term is more like another than the best is like itself.
        highest = measure(TermList(stats, terms, terms)).max()
        self._scale = (self._levels - 1) / (highest or 1)
        if measure is resnik:
            self._histograms = self._resnik_histograms(stats, terms, sets)
        else:
            strips = np.array_split(terms, 1 + len(terms) // _TERMS_IN_STRIP)
            counts = parallel.each(RandomQueries._count, self, strips, "Scoring random queries")
            self._histograms = reduce(np.add, counts)

    def p_values(self, query: Rows) -> Scores:
        """For each item, the share of random queries of this size that match it as well."""
        # The convolution grows with the query, and a longer sum needs less precise parts.
        merged = 1 + self._histograms.size * len(query) // _CONVOLVED_CELLS
        merged = min(merged, self._levels // _FEWEST_MERGED_LEVELS)
        histograms = np.add.reduceat(self._histograms, np.arange(0, self._levels, merged), axis=1)
        sums = (self._best_levels(query) // merged).sum(axis=1, dtype=np.int64)
        return sum_tail(histograms, len(query), sums)

    def _level(self, scores: Scores) -> Counts:
        levels = scores * self._scale
        np.rint(levels, out=levels).clip(0, self._levels - 1, out=levels)
        return levels.astype(np.min_scalar_type(self._levels - 1))

    def _best_levels(self, terms: Rows) -> Counts:
        """For each item and each of these terms, the level of the term's best match."""
        levels = self._level(self._measure(TermGrid(terms, self._items.terms)))
        return self._items.groups.reduce(np.maximum, levels.T)

    def _count(self, terms: Rows) -> Counts:
        best = self._best_levels(terms)
        cells = best + self._levels * np.arange(len(best))[:, None]
        return np.bincount(cells.ravel(), minlength=len(best) * self._levels).reshape(len(best), -1)

    def _resnik_histograms(self, stats: TermStatistics, terms: Rows, sets: csr_array) -> Counts:
        """The same as `_count`, without scoring any pair.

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


def _descendant_bits(ancestors: csr_array) -> csr_array:
    """Row t has a bit for each term that lies below t, in words of 64."""
    # Terms of one branch share their largest ancestors, so this order packs them into few words.
    branch = ancestors @ np.bincount(ancestors.indices, minlength=ancestors.shape[1]) ** 2
    return column_bits(ancestors[np.argsort(branch)])
