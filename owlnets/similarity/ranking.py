"""Annotated items ranked against a query, such as diseases against a patient's findings."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from owlnets.errors import InputError, listing, warn
from owlnets.network.hierarchy import Rows, incidence
from owlnets.similarity.catalog import Catalog
from owlnets.similarity.measures import Measure
from owlnets.similarity.overlap import Scores, sizes
from owlnets.similarity.p_values import benjamini_hochberg
from owlnets.similarity.random_queries import RandomQueries
from owlnets.similarity.scorers import SetScorer, top_k
from owlnets.similarity.set_pairs import SetColumns, best_matches
from owlnets.similarity.term_pairs import TermList
from owlnets.similarity.term_statistics import TermStatistics

# What an item's score would lose if all of its terms were excluded. Few findings occur in every
# patient, and clinicians look for those of the disease that they suspect, so this is mild.
EXCLUSION_PENALTY = 0.1
# A match that scores under this share of a perfect one has only a root in common.
_NO_MATCH = 0.001


class ItemRanking:
    """Ranks the `items`. Row i of `sets` marks the terms of row i of their table."""

    def __init__(
        self, stats: TermStatistics, terms: Catalog, items: Catalog, sets: csr_array
    ) -> None:
        self._stats, self._terms, self._term_names = stats, terms, terms.short["phrase"]
        self._items, self._sets = items.table[items.everything], sets[items.everything]
        self._columns = SetColumns(stats, self._sets)
        self._random_queries: dict[Measure, RandomQueries] = {}

    def table(
        self,
        scorer: SetScorer,
        query: Rows,
        excluded: Rows,
        *,
        top: int | None,
        exclusion_penalty: float,
        p_values: bool,
    ) -> pl.DataFrame:
        """The best items, in the columns that `Similarity.rank` adds to those of links."""
        if not 0 <= exclusion_penalty <= 1:
            raise InputError(f"The exclusion penalty lies from 0 to 1, not {exclusion_penalty}.")
        excluded = self._consistent(excluded, query)
        as_set = incidence(np.zeros_like(query), query, (1, self._stats.hierarchy.size))
        scores = scorer.score_grid(as_set, self._columns)[0]
        if len(excluded):
            ruled_out = self._sets @ self._stats.hierarchy.below(excluded).astype(float)
            scores = scores * (1 - exclusion_penalty * ruled_out / sizes(self._sets))
        best = top_k(scorer, as_set, self._sets, scores[None], top or len(scores), 0)
        table = self._items[best.columns].select(
            source=pl.lit("query"),
            target="id",
            score=best.scores,
            rank=best.ranks,
            target_label="label",
            matches=self._matches(scorer.measure, query, best.columns),
            tied=best.tied,
        )
        if p_values:
            p = self._p_values(scorer.measure, query)
            table = table.with_columns(
                p_value=p[best.columns], p_adjusted=benjamini_hochberg(p)[best.columns]
            )
        if len(excluded):
            table = table.with_columns(conflicts=self._conflicts(excluded, best.columns))
        return table

    def _p_values(self, measure: Measure, query: Rows) -> Scores:
        if measure not in self._random_queries:
            self._random_queries[measure] = RandomQueries(
                self._stats, measure, self._terms.everything, self._sets
            )
        return self._random_queries[measure].p_values(query)

    def _consistent(self, excluded: Rows, query: Rows) -> Rows:
        """The excluded terms, less those that an observed term implies."""
        implied = np.isin(excluded, self._stats.hierarchy.ancestors[query].indices)
        if implied.any():
            warn(
                "These terms are excluded, yet they or narrower ones are observed, so they count "
                f"as observed: {listing(self._term_names[excluded[implied]], 20)}."
            )
        return excluded[~implied]

    def _conflicts(self, excluded: Rows, items: Rows) -> pl.Series:
        """For each item, the excluded terms that it is annotated to or below."""
        has = (self._sets[items] @ self._stats.hierarchy.ancestors[:, excluded]).sorted_indices()
        names = self._term_names[excluded].to_numpy()
        lists = [names[part].tolist() for part in np.split(has.indices, has.indptr[1:-1])]
        return pl.Series(lists, dtype=pl.List(pl.String))

    def _matches(self, measure: Measure, query: Rows, items: Rows) -> pl.Series:
        matched, scores = best_matches(self._stats, measure, query, self._sets[items])
        names = self._term_names
        # Many items share a match, so each phrase is made once.
        pair = (matched * len(query) + np.arange(len(query))).ravel()
        distinct, first, place = np.unique(pair, return_index=True, return_inverse=True)
        theirs, ours = np.divmod(distinct, len(query))
        parts = pl.DataFrame(
            {"ours": names[query[ours]], "theirs": names[theirs], "score": scores.ravel()[first]}
        )
        phrase = pl.format("{} ~ {}: {}", "ours", "theirs", pl.col("score").round_sig_figs(3))
        least = _NO_MATCH * measure(TermList(self._stats, query, query))[ours]
        phrases = parts.select(pl.when(pl.col("score") > least).then(phrase)).to_series()
        return phrases[place].reshape(matched.shape).arr.to_list().list.drop_nulls()
