"""Scores for the pairs of a block, for a list of pairs, and the best pairs of all."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from owlnets import parallel
from owlnets.prediction.graph import Graph, Keys, Nodes, Scores, Statements
from owlnets.prediction.pairs.blocks import Block, Pairs, grouped, in_blocks
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.pairs.ties import kth_best_score, top_k_pairs


class PairScorer(ABC):
    """Scores are symmetric and not negative.

    A `local` one is 0 for pairs with no common neighbour.
    """

    name: str
    description: str
    local = False
    learned = False

    @abstractmethod
    def __call__(self, pairs: Pairs) -> Scores: ...

    def prepare(self, graph: Graph) -> None:
        """Fill the graph's caches for this scorer now, so that each worker need not."""
        self(Pairs(Block(graph, np.zeros(1, np.int64)), np.ones(1, np.int64)))

    def score_pairs(self, graph: Graph, x: Nodes, y: Nodes) -> Scores:
        """The score of each pair. The fewer distinct nodes x holds, the quicker."""
        self.prepare(graph)
        groups, scores = list(grouped(graph, x, y)), np.empty(len(x))
        parts = parallel.each(
            _score_cells, (self, graph), [group[1:] for group in groups], "Scoring pairs"
        )
        for part, (members, _, _) in zip(parts, groups, strict=True):
            scores[members] = part
        return scores

    def top_k(self, candidates: CandidatePairs, count: int) -> tuple[Keys, Scores]:
        """The `count` best candidates, in no order, found without holding the rest."""
        graph = candidates.graph
        self.prepare(graph)
        blocks = in_blocks(graph, candidates.owners)
        for near_only in (True, False) if self.local else (False,):
            keys, scores = np.zeros(0, np.int64), np.zeros(0)
            for more_keys, more in parallel.each(
                _top_k_of_block, (self, candidates, count, near_only), blocks, "Scoring pairs"
            ):
                keys, scores = top_k_pairs(
                    graph, np.r_[keys, more_keys], np.r_[scores, more], count
                )
            if len(keys) == count:
                break
        return keys, scores


class StoredScores(PairScorer):
    """Each pair's best score among some statements, and 0 for the other pairs."""

    def __init__(self, graph: Graph, statements: Statements, scores: Scores) -> None:
        order = np.argsort(-scores, kind="stable")
        order = order[statements.source[order] != statements.target[order]]
        keys = graph.keys(statements.source, statements.target)[order]
        keys, first = np.unique(keys, return_index=True)
        self._matrix = graph.matrix(keys, scores[order[first]])

    def __call__(self, pairs: Pairs) -> Scores:
        return pairs.product(self._matrix)


def _score_cells(shared: tuple[PairScorer, Graph], cells: tuple[Nodes, Nodes]) -> Scores:
    scorer, graph = shared
    return scorer(Pairs(Block(graph, cells[0]), cells[1]))


def _top_k_of_block(
    shared: tuple[PairScorer, CandidatePairs, int, bool], nodes: Nodes
) -> tuple[Keys, Scores]:
    scorer, candidates, count, near_only = shared
    graph = candidates.graph
    block, chosen = Block(graph, nodes), candidates.owned_by(nodes)
    pairs = block.near(chosen) if near_only else block.pairs(chosen)
    scores = scorer(pairs) if len(pairs) else np.zeros(0)
    high = np.flatnonzero(scores >= kth_best_score(scores, count))
    pairs = Pairs(block, pairs.places[high])
    return top_k_pairs(graph, graph.keys(pairs.x, pairs.y), scores[high], count)
