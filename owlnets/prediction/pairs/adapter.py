"""Turns a scorer of pairs into a scorer of statements."""

import numpy as np

from owlnets.prediction.graph import (
    UNTYPED,
    Graph,
    Keys,
    Mask,
    Nodes,
    Scores,
    Statements,
    is_among,
    rank_within_groups,
)
from owlnets.prediction.novelty import is_novel
from owlnets.prediction.pairs.affinity import affinity, candidate_triples, saturated_pairs
from owlnets.prediction.pairs.blocks import Block
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.pairs.scorer import PairScorer
from owlnets.prediction.scoring import Queries, Scored, StatementScorer

# Without this, one pair of an ontology with fifty properties would fill a ranking.
MOST_LINKS_OF_A_PAIR = 3
_SPARE_PAIRS = 200
_TRIPLES_AT_ONCE = 1_000_000


class PairAdapter(StatementScorer):
    """With a formula, a statement gets its pair's score, and `affinity` orders a pair's statements.

    A learned probability is divided among the pair's statements in proportion to their `affinity`.
    """

    sees_relations = False

    def __init__(self, graph: Graph, scorer: PairScorer) -> None:
        super().__init__(graph)
        self._scorer = scorer
        self.name, self.description, self.learned = scorer.name, scorer.description, scorer.learned

    def pair_scorer(self) -> PairScorer:
        return self._scorer

    def score(self, statements: Statements) -> Scores:
        graph, x, y = self.graph, statements.source, statements.target
        # Scores are symmetric, so the more frequent end can be x, which needs fewer blocks.
        named = np.bincount(np.r_[x, y])
        swap = (named[y] > named[x]) | ((named[y] == named[x]) & (y < x))
        scores = self._scorer.score_pairs(graph, np.where(swap, y, x), np.where(swap, x, y))
        return scores * self._shares(statements) if self.learned else scores

    def score_table(self, queries: Queries, usable: Mask) -> Scores:
        nodes, column = np.unique(queries.node, return_inverse=True)
        wanted = np.zeros((len(nodes), self.graph.size), bool)
        for row, own in enumerate(column):
            wanted[own] |= usable[row]
        pairs, table = Block(self.graph, nodes).pairs(wanted.T), np.zeros(wanted.shape[::-1])
        if len(pairs):
            table.ravel()[pairs.places] = self._scorer(pairs)
        table = table.T[column]
        if self.learned and len(self.graph.relations) > 1:
            query, node = np.nonzero(usable)
            table[query, node] *= self._shares(queries[query].answered(node))
        return table

    def _shares(self, statements: Statements) -> Scores:
        graph, typed = self.graph, statements.relation != UNTYPED
        asked, shares = statements[typed], np.ones(len(statements))
        competitors, pair = candidate_triples(
            graph, asked.source, asked.target, np.arange(len(graph.relations))
        )
        total = np.bincount(pair, affinity(graph, competitors), len(asked))
        shares[typed] = np.minimum(affinity(graph, asked) / np.maximum(total, 1e-300), 1)
        return shares

    def best(self, count: int, relations: Nodes, around: Nodes | None) -> Scored:
        graph, is_all = self.graph, len(relations) == len(self.graph.relations)
        fitting = None if is_all else [graph.relations[relation] for relation in relations]
        # A learned model skips linked pairs, whose features would see their edge. It also skips
        # isolated nodes: in training, those always have a held-out edge.
        closed = graph.linked if self.learned else saturated_pairs(graph, relations)
        candidates = CandidatePairs(
            graph, closed, fitting, around, attached=self.learned and around is None
        )
        pairs = min(2 * count, graph.size**2) + _SPARE_PAIRS
        while True:
            keys, scores = self._scorer.top_k(candidates, pairs)
            parts = np.array_split(
                np.arange(len(keys)), 1 + len(keys) * len(relations) // _TRIPLES_AT_ONCE
            )
            found = Scored.joined(
                self._statements(keys[part], scores[part], relations) for part in parts
            )
            if len(found) >= count or len(keys) < pairs:
                return found.ranked(graph)
            pairs *= 8

    def _statements(self, keys: Keys, scores: Scores, relations: Nodes) -> Scored:
        """Each pair's likeliest novel statements, or the bare pair where no relation fits it."""
        graph = self.graph
        x, y = graph.ends(keys)
        every, pair = candidate_triples(graph, x, y, relations)
        bare = np.setdiff1d(np.arange(len(keys)), pair)
        bare = bare[~is_among(keys[bare], graph.linked)]
        order = np.lexsort((-affinity(graph, every), pair))
        order = order[rank_within_groups(pair[order]) < 4 * MOST_LINKS_OF_A_PAIR]
        order = order[is_novel(graph, every[order])]
        relation_of_pair = pair[order] * len(graph.relations) + every.relation[order]
        order = order[np.sort(np.unique(relation_of_pair, return_index=True)[1])]
        order = order[rank_within_groups(pair[order]) < MOST_LINKS_OF_A_PAIR]
        chosen = Statements.joined(
            [every[order], Statements(x[bare], np.full(len(bare), UNTYPED), y[bare])]
        )
        pair = np.r_[pair[order], bare]
        return Scored(chosen, scores[pair] * (self._shares(chosen) if self.learned else 1), pair)
