"""Which terms are over-represented among the annotations of a list of items."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets import parallel
from owlnets.errors import InputError, choose
from owlnets.network.hierarchy import Rows, incidence
from owlnets.similarity.catalog import Catalog
from owlnets.similarity.overlap import Groups, column_bits, sizes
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


# Columns of a result, by name. Lists lie end to end, with their lengths in another column.
_Columns = dict[str, NDArray]


class Enrichment:
    """Tests lists against one background. Row i of `propagated` marks all terms of item i."""

    def __init__(
        self,
        scorer: TermScorer,
        terms: Catalog,
        items: Catalog,
        propagated: csr_array,
        background: Rows,
        settings: EnrichmentSettings,
    ) -> None:
        self._scorer, self._settings = scorer, settings
        hierarchy = scorer.stats.hierarchy
        self._propagated = propagated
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

    def table(self, lists: Rows | dict[str, Rows]) -> pl.DataFrame:
        """The result for a list of distinct items of the background, or for several by name."""
        pieces = list(lists.values()) if isinstance(lists, dict) else [lists]
        results = list(parallel.each(Enrichment._result, self, pieces, "Testing lists"))
        found = {name: np.concatenate([each[name] for each in results]) for name in results[0]}
        terms, names = found["term"], self._term_names
        K = self._background_counts[terms]
        N = self._background_sizes[terms]
        table = names.select(term="id", label="label")[terms].with_columns(
            p_value=found["p_value"],
            p_adjusted=found["p_adjusted"],
            fold_enrichment=found["count"] * N / (found["list_size"] * K),
            count=found["count"],
            list_size=found["list_size"],
            background_count=K,
            background_size=N,
            items=_lists(self._item_names[found["items"]], found["count"]),
        )
        if self._settings.summarize:
            similar = _lists(names["phrase"][found["folded"]], found["folded_count"])
            table = table.with_columns(similar_terms=similar)
        if isinstance(lists, dict):
            owners = np.repeat(np.arange(len(lists)), [len(each["term"]) for each in results])
            table = table.insert_column(4, pl.Series("list", list(lists))[owners])
        return table

    def _result(self, items: Rows) -> _Columns:
        """One list's rows. Here a term is its place among the tested terms."""
        items = items[np.argsort(self._name_ranks[items])]
        members = self._annotated[items].T.tocsr()
        rows = self._tested(items, sizes(members))
        terms = rows["term"]
        heads = np.arange(len(terms))
        if self._settings.summarize:
            significant = terms[rows["p_adjusted"] <= SIGNIFICANT]
            heads[: len(significant)] = representatives(
                self._scorer,
                self._terms[significant],
                self._settings.similarity,
                members[significant],
            )
        is_head = heads == np.arange(len(heads))
        return {
            **{name: values[is_head] for name, values in rows.items()},
            "items": items[members[terms[is_head]].indices],
            "folded": terms[~is_head][np.argsort(heads[~is_head], kind="stable")],
            "folded_count": np.bincount(heads[~is_head], minlength=len(heads))[is_head],
        }

    def _tested(self, items: Rows, counts: Counts) -> _Columns:
        """Best first. Of terms with the same items, the deepest says the most about them."""
        terms = np.flatnonzero(counts)
        k, n = counts[terms], self._eligible(items)[terms]
        p = hypergeometric_tail(k, n, self._background_counts[terms], self._background_sizes[terms])
        adjusted = benjamini_hochberg(p, len(self._terms))
        order = np.lexsort((-self._depths[terms], p))
        order = order[adjusted[order] <= self._settings.max_p]
        rows: _Columns = {
            "term": terms,
            "p_value": p,
            "p_adjusted": adjusted,
            "count": k,
            "list_size": n,
        }
        return {name: values[order] for name, values in rows.items()}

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
        parents = self._scorer.stats.hierarchy.parents[self._terms]
        return Groups(parents + incidence(np.arange(len(self._terms)), self._terms, parents.shape))


def _column_counts(marks: csr_array) -> Counts:
    return np.bincount(marks.indices, minlength=marks.shape[1])


def _lists(values: pl.Series, lengths: Counts) -> pl.Series:
    """Consecutive runs of the values, as a column of lists."""
    runs = pl.DataFrame({"start": np.cumsum(lengths) - lengths, "length": lengths})
    return runs.select(pl.lit(values.implode()).list.slice("start", "length")).to_series()
