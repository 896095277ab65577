"""The learned scorer of pairs: a blend of logistic regression and boosted trees."""

import copy

import numpy as np
from scipy.special import expit

from owlnets import parallel
from owlnets.errors import counted
from owlnets.prediction.estimators import Trees
from owlnets.prediction.graph import Graph, Keys, Mask, Nodes, Scores
from owlnets.prediction.pairs.blocks import Pairs
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.pairs.learned.examples import describe, examples
from owlnets.prediction.pairs.learned.features import AnyPairs, FeatureSet
from owlnets.prediction.pairs.learned.linear import Columns, Linear, some_rows
from owlnets.prediction.pairs.learned.listed import PairList
from owlnets.prediction.pairs.learned.shortlist import rows_of_the_best, shortlist
from owlnets.prediction.pairs.scorer import PairScorer
from owlnets.prediction.pairs.ties import top_k_pairs

# Up to this many candidates are all scored.
_SHORTLIST_ABOVE = 3_000_000
_MIN_NEGATIVES = 50
_LISTED_AT_ONCE = 40_000
_ROWS_FOR_LINEAR = 20_000
# Of the negatives that the linear model finds easy, the trees still see about this many.
_EASY_NEGATIVES = 2000
# The trees are slow, and add little on easy negatives. In a large network, and in top-k search,
# they score only the pairs whose linear log-odds exceed this.
_MIN_ODDS, _LARGE = -3.0, 6000


class Stack(PairScorer):
    """A score is the probability of a missing link, if a random tenth of the edges is missing."""

    name = "auto"
    learned = True

    @classmethod
    def fitted(cls, graph: Graph) -> "Stack | None":
        """Fit the model. None if nearly every candidate has an edge, leaving too few negatives."""
        chosen = FeatureSet.of(graph)
        columns, positive = examples(graph, chosen)
        return (
            cls(graph, chosen, columns, positive) if (~positive).sum() >= _MIN_NEGATIVES else None
        )

    def __init__(self, graph: Graph, chosen: FeatureSet, columns: Columns, positive: Mask) -> None:
        self.graph, self.chosen = graph, chosen
        self._least_odds = _MIN_ODDS if graph.size > _LARGE else -np.inf
        random = graph.random(len(positive))
        rows = random.permutation(len(positive))[:_ROWS_FOR_LINEAR]
        self.linear = Linear(some_rows(columns, rows), positive[rows])
        self._least_rate = min(1.0, _EASY_NEGATIVES / int((~positive).sum()))
        kept = positive | (
            random.random(len(positive)) < self._rate_for_trees(self.linear(columns))
        )
        # With more edges: more and larger trees, and less weight on the linear model.
        size = np.log10(len(graph.linked))
        rounds, leaves = (
            round(np.interp(size, (2, 3, 4), span)) for span in ((20, 50, 90), (4, 8, 16))
        )
        self.trees = Trees(
            _table(columns, kept), positive[kept], rounds, leaves, graph.settings.seed
        )
        self.linear_share = float(np.interp(size, (3, 4), (0.5, 0.2)))
        self.description = (
            f"boosted trees and a linear model over {len(columns)} features, "
            f"trained on {counted(int(positive.sum()), 'hidden edge')}"
        )

    def __call__(self, pairs: Pairs) -> Scores:
        return (
            self._probability(pairs) if self.chosen.whole_rows else self._of_list(pairs.x, pairs.y)
        )

    def _probability(self, pairs: AnyPairs) -> Scores:
        columns = describe(self.chosen, pairs)
        linear_logits = self.linear(columns)
        close, odds = np.flatnonzero(linear_logits > self._least_odds), linear_logits.astype(float)
        tree_logits = self.trees(_table(columns, close)) + np.log(self._rate_for_trees(odds[close]))
        odds[close] += (1 - self.linear_share) * (tree_logits - odds[close])
        return expit(odds + columns["log rate"])

    def _rate_for_trees(self, linear_odds: Scores) -> Scores:
        """The probability that a negative is sampled to train the trees. Low for easy ones."""
        return np.clip(2 * expit(linear_odds), self._least_rate, 1)

    def score_pairs(self, graph: Graph, x: Nodes, y: Nodes) -> Scores:
        self.prepare(graph)
        return self._of_list(x, y) if len(x) else np.zeros(0)

    def _of_list(self, x: Nodes, y: Nodes) -> Scores:
        order, scores = np.argsort(x, kind="stable"), np.empty(len(x))
        parts = [
            (x[part], y[part]) for part in np.array_split(order, len(x) // _LISTED_AT_ONCE + 1)
        ]
        scores[order] = np.concatenate(
            list(parallel.each(_probabilities, self, parts, "Scoring pairs"))
        )
        return scores

    def top_k(self, candidates: CandidatePairs, count: int) -> tuple[Keys, Scores]:
        quick = copy.copy(self)
        quick._least_odds = _MIN_ODDS
        keys = quick._search(candidates, count)[0]
        return keys, self.score_pairs(self.graph, *candidates.owner_first(*self.graph.ends(keys)))

    def _search(self, candidates: CandidatePairs, count: int) -> tuple[Keys, Scores]:
        if candidates.counts().sum() <= _SHORTLIST_ABOVE:
            return super().top_k(candidates, count)
        keys = shortlist(candidates)
        if self.chosen.whole_rows and len(keys) < 2 * count:
            return super().top_k(candidates, count)
        scores = self.score_pairs(self.graph, *candidates.owner_first(*self.graph.ends(keys)))
        x, y = rows_of_the_best(candidates, keys, scores)
        return top_k_pairs(
            self.graph,
            np.r_[keys, self.graph.keys(x, y)],
            np.r_[scores, self.score_pairs(self.graph, x, y)],
            count,
        )


def _table(columns: Columns, rows: Nodes | Mask) -> Scores:
    return np.stack([values[rows] for values in columns.values()], axis=1)


def _probabilities(stack: Stack, ends: tuple[Nodes, Nodes]) -> Scores:
    return stack._probability(PairList(stack.graph, *ends))
