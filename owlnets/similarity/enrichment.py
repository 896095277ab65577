"""Which terms are over-represented among the annotations of a list of items."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypedDict

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from owlnets import parallel
from owlnets.errors import InputError, choose
from owlnets.similarity.catalog import Catalog
from owlnets.similarity.hierarchy import Rows, incidence
from owlnets.similarity.overlap import Groups, Scores, column_bits, sizes
from owlnets.similarity.p_values import Counts, benjamini_hochberg, hypergeometric_tail
from owlnets.similarity.scorers import TermScorer
from owlnets.similarity.summaries import representatives

DEFAULT_TEST = "hypergeometric"
TESTS = (DEFAULT_TEST, "parent-child")
SIGNIFICANT = 0.05
_ITEMS_AT_ONCE = 4096


class EnrichmentOptions(TypedDict, total=False):
    """The keyword arguments of `Similarity.enrich`."""

    test: str
    min_size: int
    max_size: int | None
    max_p: float
    summarize: bool
    similarity: float
    max_unknown: float


@dataclass(frozen=True)
class EnrichmentSettings:
    test: str
    min_size: int
    max_size: int | None
    max_p: float
    summarize: bool
    similarity: float

    def __post_init__(self) -> None:
        if not 0 <= self.max_p <= 1:
            raise InputError(f"The greatest p-value must lie between 0 and 1, not {self.max_p}.")


class _Results(NamedTuple):
    """For each term that an item of the list has. `terms` are places among the tested terms."""

    terms: Rows
    p_value: Scores
    p_adjusted: Scores
    list_count: Counts
    list_size: Counts
    background_count: Counts
    background_size: Counts

    def take(self, places: Rows) -> "_Results":
        return self._make(values[places] for values in self)


class Enrichment:
    """Tests lists against one background. Row i of `sets` marks the terms of item i."""

    def __init__(
        self,
        scorer: TermScorer,
        terms: Catalog,
        items: Catalog,
        sets: csr_array,
        background: Rows,
        settings: EnrichmentSettings,
    ) -> None:
        self._scorer, self._settings = scorer, settings
        hierarchy = scorer.known.hierarchy
        self._propagated = propagated = sets @ hierarchy.ancestors
        counts = _column_counts(propagated[background])[terms.everything]
        is_tested = (counts >= max(1, settings.min_size)) & (
            counts <= (settings.max_size or np.inf)
        )
        if not is_tested.any():
            raise InputError("No term has a number of items between the least and the most size.")
        self._terms, self._background_counts = terms.everything[is_tested], counts[is_tested]
        self._annotated = propagated[:, self._terms]
        self._depths = sizes(hierarchy.ancestors)[self._terms]
        self._term_names = terms.short[self._terms]
        self._item_names = items.table.select(pl.coalesce("label", "id")).to_series()
        self._name_ranks = self._item_names.rank("ordinal").to_numpy()
        self._is_parent_child = choose("test", settings.test, TESTS) == "parent-child"
        self._background_sizes = self._eligible(background)

    def tables(self, lists: Mapping[str, Rows]) -> pl.DataFrame:
        """The results for several lists, one after another, with each one's name in `list`."""
        tables = parallel.each(Enrichment.table, self, [*lists.values()], "Testing lists")
        return pl.concat(
            table.insert_column(4, pl.lit(name).alias("list"))
            for name, table in zip(lists, tables, strict=True)
        )

    def table(self, items: Rows) -> pl.DataFrame:
        """The result for one list of distinct items of the background."""
        items = items[np.argsort(self._name_ranks[items])]
        members = self._annotated[items].T.tocsr()
        results = self._best_first(self._test(items, sizes(members)))
        significant = results.terms[results.p_adjusted <= SIGNIFICANT]
        heads = np.arange(len(results.terms))
        if self._settings.summarize:
            heads[: len(significant)] = representatives(
                self._scorer,
                self._terms[significant],
                self._settings.similarity,
                members[significant],
            )
        is_head = heads == np.arange(len(heads))
        shown = results.take(np.flatnonzero(is_head))
        members = members[shown.terms]
        expected = shown.list_size * shown.background_count / shown.background_size
        table = self._term_names[shown.terms].select(
            term="id",
            label="label",
            p_value=shown.p_value,
            p_adjusted=shown.p_adjusted,
            fold_enrichment=shown.list_count / expected,
            count=shown.list_count,
            list_size=shown.list_size,
            background_count=shown.background_count,
            background_size=shown.background_size,
            items=_lists(self._item_names[items[members.indices]], sizes(members)),
        )
        if not self._settings.summarize:
            return table
        folded = np.flatnonzero(~is_head)
        folded = folded[np.argsort(heads[folded], kind="stable")]
        names = self._term_names["phrase"][results.terms[folded]]
        counts = np.bincount(heads[folded], minlength=len(heads))[is_head]
        return table.with_columns(similar_terms=_lists(names, counts))

    def _test(self, items: Rows, counts: Counts) -> _Results:
        terms = np.flatnonzero(counts)
        k, K, N = counts[terms], self._background_counts[terms], self._background_sizes[terms]
        n = self._eligible(items)[terms]
        p = hypergeometric_tail(k, n, K, N)
        return _Results(terms, p, benjamini_hochberg(p, len(self._terms)), k, n, K, N)

    def _eligible(self, items: Rows) -> Counts:
        """For each tested term, how many of these items its test counts: all, or its parents'."""
        if not self._is_parent_child:
            return np.full(len(self._terms), len(items))
        counts = np.zeros(len(self._terms), np.int64)
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            bits = column_bits(self._propagated[items[start : start + _ITEMS_AT_ONCE]])
            in_parents = self._parents.reduce(np.bitwise_or, bits.toarray())
            counts += np.bitwise_count(in_parents).sum(axis=1, dtype=np.int64)
        return counts

    @cached_property
    def _parents(self) -> Groups:
        """With the term itself, so that a root is its own background."""
        parents = self._scorer.known.hierarchy.parents[self._terms]
        return Groups(parents + incidence(np.arange(len(self._terms)), self._terms, parents.shape))

    def _best_first(self, results: _Results) -> _Results:
        """Of terms with the same items, the deepest comes first: it says the most about them."""
        kept = np.flatnonzero(results.p_adjusted <= self._settings.max_p)
        order = kept[np.lexsort((-self._depths[results.terms[kept]], results.p_value[kept]))]
        return results.take(order)


def _column_counts(marks: csr_array) -> Counts:
    return np.bincount(marks.indices, minlength=marks.shape[1])


def _lists(values: pl.Series, lengths: Counts) -> pl.Series:
    """Consecutive runs of the values, as a column of lists."""
    runs = pl.DataFrame({"start": np.cumsum(lengths) - lengths, "length": lengths})
    return runs.select(pl.lit(values.implode()).list.slice("start", "length")).to_series()
