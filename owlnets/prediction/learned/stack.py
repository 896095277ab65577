"""The learned predictor, once fitted to a graph."""

from functools import cached_property

import numpy as np
import polars as pl
from scipy.special import expit

from owlnets import parallel
from owlnets.errors import counted
from owlnets.prediction.candidates import Candidates
from owlnets.prediction.graph import Graph, Keys, Mask, Nodes, Scores
from owlnets.prediction.learned.examples import describe, examples
from owlnets.prediction.learned.features import AnyPairs, FeatureSet
from owlnets.prediction.learned.listed import Listed
from owlnets.prediction.learned.models import Columns, Linear, Trees
from owlnets.prediction.learned.relating import Relater
from owlnets.prediction.learned.shortlist import shortlist
from owlnets.prediction.pairs import Pairs
from owlnets.prediction.scorer import Scorer
from owlnets.prediction.ties import best_of

# In a network too large for whole rows, up to this many candidates are still all scored.
_SHORTLIST_ABOVE = 3_000_000
_LEAST_NEGATIVES = 50
_LISTED_AT_ONCE = 100_000


class Stack(Scorer):
    """A score is the chance that the link is real and missing, if one edge in ten is missing at random."""

    name = "auto"
    learned = True

    @classmethod
    def fitted(cls, graph: Graph) -> "Stack | None":
        """None where nearly every candidate has an edge, so that there are too few without one to learn from."""
        chosen = FeatureSet.of(graph)
        columns, positive = examples(graph, chosen)
        return cls(graph, chosen, columns, positive) if (~positive).sum() >= _LEAST_NEGATIVES else None

    def __init__(self, graph: Graph, chosen: FeatureSet, columns: Columns, positive: Mask) -> None:
        self.graph, self.chosen = graph, chosen
        # More edges bear more and larger trees, and leave less to the linear model.
        size = np.log10(len(graph.linked))
        rounds, leaves = (round(np.interp(size, (2, 3, 4), span)) for span in ((30, 70, 130), (4, 8, 16)))
        self.trees = Trees(columns, positive, rounds=rounds, leaves=leaves, seed=graph.settings.seed)
        self.linear, self.linear_share = Linear(columns, positive), float(np.interp(size, (3, 4), (0.5, 0.2)))
        self.description = (
            f"boosted trees and a linear model over {len(columns)} features, "
            f"trained on {counted(int(positive.sum()), 'hidden edge')}"
        )

    def __call__(self, pairs: Pairs) -> Scores:
        return self._chance(pairs) if self.chosen.whole_rows else _chances(self, (pairs.x, pairs.y))

    def _chance(self, pairs: AnyPairs) -> Scores:
        columns = describe(self.chosen, pairs)
        sampled = self.linear_share * self.linear(columns) + (1 - self.linear_share) * self.trees(columns)
        return expit(sampled + columns["log rate"])

    def listed(self, graph: Graph, x: Nodes, y: Nodes) -> Scores:
        if self.chosen.whole_rows:
            return super().listed(graph, x, y)
        order, scores = np.argsort(x, kind="stable"), np.empty(len(x))
        parts = np.array_split(order, len(x) // _LISTED_AT_ONCE + 1)
        self.prepare(graph)
        chances = parallel.each(_chances, self, [(x[part], y[part]) for part in parts], "Scoring pairs")
        scores[order] = np.concatenate(list(chances))
        return scores

    def leaders(self, candidates: Candidates, count: int) -> tuple[Keys, Scores]:
        if self.chosen.whole_rows or candidates.counts().sum() <= _SHORTLIST_ABOVE:
            return super().leaders(candidates, count)
        keys = shortlist(candidates)
        return best_of(
            self.graph, keys, self.listed(self.graph, *candidates.owner_first(*self.graph.ends(keys))), count
        )

    def link_scores(self, links: pl.DataFrame, pair_scores: Scores) -> Scores:
        """A known link scores 1. A linked pair's own score is not used, since its features see the edge."""
        if links["pair"].is_unique().all():
            return np.where(links["known"].to_numpy(), 1, pair_scores)
        linked = links.select(pl.col("known").any().over("pair")).to_series().to_numpy()
        return np.where(links["known"].to_numpy(), 1, np.where(linked, 1, pair_scores) * self._relater(links))

    @cached_property
    def _relater(self) -> Relater:
        return Relater(self.graph)


def _chances(stack: Stack, ends: tuple[Nodes, Nodes]) -> Scores:
    x, y = ends
    order, scores = np.argsort(x, kind="stable"), np.empty(len(x))
    for start in range(0, len(x), _LISTED_AT_ONCE):
        part = order[start : start + _LISTED_AT_ONCE]
        scores[part] = stack._chance(Listed(stack.graph, x[part], y[part]))
    return scores
