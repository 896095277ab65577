"""What every predictor offers once it is fitted, in node numbers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from owlnets.errors import InputError
from owlnets.network.evidence import Reason
from owlnets.prediction import paths
from owlnets.prediction.graph import Graph, Mask, Nodes, Scores, Statements, rank_within_groups
from owlnets.prediction.novelty import has_logic, is_novel
from owlnets.prediction.pairs.scorer import PairScorer, StoredScores
from owlnets.prediction.pairs.ties import tie_break_keys

_CELLS_AT_ONCE = 500_000
# A predictor that can only score is given at most so many candidates for a list of the best.
_MAX_CANDIDATES = 50_000_000


@dataclass(frozen=True)
class Queries:
    """Statements with one end open: tail prediction from `node` if `forward`, else head."""

    node: Nodes
    relation: Nodes
    forward: Mask

    def __len__(self) -> int:
        return len(self.node)

    def __getitem__(self, rows: np.ndarray | slice) -> Queries:
        return Queries(self.node[rows], self.relation[rows], self.forward[rows])

    def answered(self, answers: Nodes) -> Statements:
        source = np.where(self.forward, self.node, answers).astype(np.int64)
        target = np.where(self.forward, answers, self.node).astype(np.int64)
        return Statements(source, self.relation.astype(np.int64), target)


@dataclass(frozen=True)
class Scored:
    """Statements with their scores, and the number of the `query` that each answers."""

    statements: Statements
    scores: Scores
    query: Nodes

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: np.ndarray | slice) -> Scored:
        return Scored(self.statements[rows], self.scores[rows], self.query[rows])

    @classmethod
    def joined(cls, parts: Iterable[Scored]) -> Scored:
        parts = list(parts)
        scores = np.concatenate([np.zeros(0), *(part.scores for part in parts)])
        query = np.concatenate([np.zeros(0, np.int64), *(part.query for part in parts)])
        return cls(Statements.joined(part.statements for part in parts), scores, query)

    def ranked(self, graph: Graph) -> Scored:
        """Best first. Scores that differ only by rounding are ordered by tie-break keys."""
        keys = graph.keys(self.statements.source, self.statements.target)
        scores = rounded(self.scores)
        order = np.lexsort((tie_break_keys(graph, keys), -scores))
        return Scored(self.statements, scores, self.query)[order]

    def best_of_each(self, graph: Graph, top: int) -> Scored:
        """The `top` answers of each query, in the order of the queries."""
        ranked = self.ranked(graph)
        ranked = ranked[np.argsort(ranked.query, kind="stable")]
        return ranked[rank_within_groups(ranked.query) < top]


def rounded(scores: Scores) -> Scores:
    mantissa, exponent = np.frexp(np.asarray(scores, np.float64))
    return np.ldexp(np.round(mantissa * 2.0**38) / 2.0**38, exponent)


class StatementScorer(ABC):
    """A fitted predictor. The scores of a `learned` one are probabilities.

    A subclass needs only `score`. The other methods score every candidate by default, and may be
    overridden with something faster.
    """

    name: str
    description: str = ""
    learned = False
    sees_relations = True

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @abstractmethod
    def score(self, statements: Statements) -> Scores: ...

    def prepare(self) -> None:
        """Do now what the first query would otherwise wait for."""
        self.score(self.graph.edges[:1])

    def score_table(self, queries: Queries, usable: Mask) -> Scores:
        """Query by node: the score of each `usable` answer.

        The other cells may hold anything.
        """
        table, (query, node) = np.zeros(usable.shape), np.nonzero(usable)
        if len(node):
            table[query, node] = self.score(queries[query].answered(node))
        return table

    def answers(self, queries: Queries, top: int) -> Scored:
        """The best novel answers to each query."""
        parts = []
        for rows in in_batches(self.graph, len(queries)):
            usable = candidate_table(self.graph, queries[rows])
            table = np.where(usable, self.score_table(queries[rows], usable), -np.inf)
            least = np.partition(table, -min(top, table.shape[1]))[:, -min(top, table.shape[1])]
            query, node = np.nonzero(usable & (table >= least[:, None]))
            found = Scored(queries[rows][query].answered(node), table[query, node], rows[query])
            parts.append(found.best_of_each(self.graph, top))
        return Scored.joined(parts)

    def best(self, count: int, relations: Nodes, around: Nodes | None) -> Scored:
        """The best novel statements of these relations, in order: `count` or more, if there are.

        With `around`, only those that touch one of these nodes.
        """
        queries = (
            self._every_query(relations) if around is None else queries_about(around, relations)
        )
        return distinct_statements(self.graph, self.answers(queries, count))

    def pair_scorer(self) -> PairScorer:
        """Each pair's best score, for the figures on pairs."""
        every = self.best(_MAX_CANDIDATES, np.arange(len(self.graph.relations)), None)
        ranks = np.unique(every.scores, return_inverse=True)[1] + 1.0
        return StoredScores(self.graph, every.statements, ranks)

    def explain(self, statements: Statements) -> list[list[Reason]]:
        """What speaks for each statement."""
        return paths.evidence(self.graph, statements)

    def _every_query(self, relations: Nodes) -> Queries:
        masks, sides = self.graph.allowed_ends
        total = int(masks.sum(axis=1)[sides[relations]].prod(axis=1).sum())
        if total > _MAX_CANDIDATES:
            raise InputError(
                f"{self.name} would have to score {total:,} candidates, and the limit is "
                f"{_MAX_CANDIDATES:,}. Name some nodes or edge types, or give questions to "
                "complete."
            )
        relation, node = np.nonzero(masks[sides[relations, 0]])
        return Queries(node, relations[relation], np.ones(len(node), bool))


def in_batches(graph: Graph, queries: int) -> list[Nodes]:
    """The indices of `queries` queries, in batches whose score tables fit in memory."""
    width = int(np.clip(_CELLS_AT_ONCE // graph.size, 16, 512))
    return [np.arange(start, min(start + width, queries)) for start in range(0, queries, width)]


def candidate_table(graph: Graph, queries: Queries) -> Mask:
    """Query by node: whether the node is a novel answer that fits."""
    masks, sides = graph.allowed_ends
    sides = np.where(
        queries.forward[:, None], sides[queries.relation], sides[queries.relation, ::-1]
    )
    own, other = (masks[side, queries.node] for side in sides.T)
    other &= graph.two_way[queries.relation]
    usable = (own[:, None] & masks[sides[:, 1]]) | (other[:, None] & masks[sides[:, 0]])
    usable[np.arange(len(queries)), queries.node] = False
    # Without logic, only a linked or a barred pair can fail to be novel.
    doubtful = usable if has_logic(graph) else graph.cached(_closed_pairs)[queries.node] * usable
    query, node = doubtful.nonzero()
    usable[query, node] = is_novel(graph, queries[query].answered(node))
    return usable


def _closed_pairs(graph: Graph) -> csr_array:
    return graph.neighbors + graph.matrix(graph.barred)


def queries_about(nodes: Nodes, relations: Nodes) -> Queries:
    """Each node with each relation, in both directions."""
    grid = np.meshgrid(relations, [True, False], nodes, indexing="ij")
    relation, forward, node = (each.ravel() for each in grid)
    return Queries(node, relation, forward.astype(bool))


def distinct_statements(graph: Graph, scored: Scored) -> Scored:
    """The best first, and each statement once."""
    ranked = scored.ranked(graph)
    return ranked[np.sort(np.unique(graph.codes(ranked.statements), return_index=True)[1])]
