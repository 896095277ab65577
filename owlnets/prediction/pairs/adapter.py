"""The one adapter through which scores of pairs score statements."""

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
    places_in_groups,
)
from owlnets.prediction.novelty import is_novel
from owlnets.prediction.pairs.affinity import affinity, candidate_triples, spent_pairs
from owlnets.prediction.pairs.blocks import Block
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.pairs.scorer import PairScorer
from owlnets.prediction.scoring import Questions, Scored, StatementScorer

# Without this, one pair of an ontology with fifty properties would fill a ranking.
MOST_LINKS_OF_A_PAIR = 3
_SPARE_PAIRS = 200
_TRIPLES_AT_ONCE = 1_000_000


class PairAdapter(StatementScorer):
    """A formula gives each statement its pair's score, and degrees choose among a pair's
    statements.

    A learned chance is shared out among the statements that fit the pair, by the same degrees.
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
        # The scores are symmetric, so the end that is named more often can lead: fewer blocks.
        named = np.bincount(np.r_[x, y])
        swap = (named[y] > named[x]) | ((named[y] == named[x]) & (y < x))
        scores = self._scorer.score_pairs(graph, np.where(swap, y, x), np.where(swap, x, y))
        return scores * self._shares(statements) if self.learned else scores

    def score_table(self, questions: Questions, usable: Mask) -> Scores:
        nodes, column = np.unique(questions.node, return_inverse=True)
        wanted = np.zeros((len(nodes), self.graph.size), bool)
        for row, own in enumerate(column):
            wanted[own] |= usable[row]
        pairs, table = Block(self.graph, nodes).pairs(wanted.T), np.zeros(wanted.shape[::-1])
        if len(pairs):
            table.ravel()[pairs.places] = self._scorer(pairs)
        table = table.T[column]
        if self.learned and len(self.graph.relations) > 1:
            question, node = np.nonzero(usable)
            table[question, node] *= self._shares(questions[question].answered(node))
        return table

    def _shares(self, statements: Statements) -> Scores:
        graph, typed = self.graph, statements.relation != UNTYPED
        asked, shares = statements[typed], np.ones(len(statements))
        rivals, pair = candidate_triples(
            graph, asked.source, asked.target, np.arange(len(graph.relations))
        )
        total = np.bincount(pair, affinity(graph, rivals), len(asked))
        shares[typed] = np.minimum(affinity(graph, asked) / np.maximum(total, 1e-300), 1)
        return shares

    def best(self, count: int, relations: Nodes, around: Nodes | None) -> Scored:
        graph, is_all = self.graph, len(relations) == len(self.graph.relations)
        fitting = None if is_all else [graph.relations[relation] for relation in relations]
        # A model's features would see the edge of a linked pair. And it has learned that a node
        # with no edge lacks one, which says nothing of a node that really has none.
        closed = graph.linked if self.learned else spent_pairs(graph, relations)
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
        order = order[places_in_groups(pair[order]) < 4 * MOST_LINKS_OF_A_PAIR]
        order = order[is_novel(graph, every[order])]
        relation_of_pair = pair[order] * len(graph.relations) + every.relation[order]
        order = order[np.sort(np.unique(relation_of_pair, return_index=True)[1])]
        order = order[places_in_groups(pair[order]) < MOST_LINKS_OF_A_PAIR]
        chosen = Statements.joined(
            [every[order], Statements(x[bare], np.full(len(bare), UNTYPED), y[bare])]
        )
        pair = np.r_[pair[order], bare]
        return Scored(chosen, scores[pair] * (self._shares(chosen) if self.learned else 1), pair)
