"""A long list of terms as groups of similar ones, in the manner of REVIGO (Supek et al. 2011)."""

import math

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from owlnets.errors import InputError
from owlnets.network.hierarchy import Rows
from owlnets.similarity.catalog import Catalog
from owlnets.similarity.overlap import sizes, spans
from owlnets.similarity.scorers import TIE_DECIMALS, TermScorer, score_list

SUMMARY_MEASURE, SUMMARY_SIMILARITY = "lin", 0.5
# Related terms that share this much of their items (Jaccard) are one finding under two names.
SAME_ITEMS = 0.7


def representatives(
    scorer: TermScorer, terms: Rows, similarity: float, items: csr_array | None = None
) -> Rows:
    """For each of the terms, which come best first, the place of the one that stands for it.

    That is the first representative to which it has at least this `similarity`, or else itself.
    Where row i of `items` marks those of term i, any score above 0 will do for `SAME_ITEMS`.
    """
    if not math.isfinite(similarity) or similarity <= 0:
        raise InputError(f"The similarity within a group must be above 0, not {similarity}.")
    chosen = np.full(len(terms), -1)
    if not len(terms):
        return chosen
    columns = scorer.columns(terms)
    for strip in spans(scorer.sizes(terms), scorer.terms_in_strip(terms)):
        free = strip.start + np.flatnonzero(chosen[strip] < 0)
        if not len(free):
            continue
        scores = scorer.score_grid(terms[free], columns)
        is_similar = scores >= similarity - 10.0**-TIE_DECIMALS
        if items is not None:
            shared = (items[free].astype(np.int32) @ items.T).toarray()
            either = sizes(items)[free, None] + sizes(items) - shared
            is_similar |= (scores > 0) & (shared >= SAME_ITEMS * either)
        for place, similar in zip(free, is_similar, strict=True):
            if chosen[place] < 0:
                chosen[similar & (chosen < 0)] = chosen[place] = place
    return chosen


def summary_table(
    scorer: TermScorer, catalog: Catalog, terms: Rows, similarity: float
) -> pl.DataFrame:
    """The result of `Similarity.summarize`, for distinct terms that come best first."""
    heads = representatives(scorer, terms, similarity)
    names = catalog.short[terms]
    table = names.select(
        term="id",
        label="label",
        group=pl.Series(heads).rank("dense"),
        representative=names["id"][heads],
        representative_label=names["label"][heads],
        similarity=score_list(scorer, terms, terms[heads]),
    )
    return table.sort("group", maintain_order=True)
