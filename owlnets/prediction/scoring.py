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
from owlnets.prediction.graph import Graph, Mask, Nodes, Scores, Statements, places_in_groups
from owlnets.prediction.novelty import has_logic, is_novel
from owlnets.prediction.pairs.scorer import PairScorer, StoredScores
from owlnets.prediction.pairs.ties import tie_breakers

_CELLS_AT_ONCE = 500_000
# A predictor that can only score is given at most so many candidates for a list of the best.
_MOST_CANDIDATES = 50_000_000


@dataclass(frozen=True)
class Questions:
    """Statements with one end open: the target of `node` where `forward`, and otherwise its
    source."""

    node: Nodes
    relation: Nodes
    forward: Mask

    def __len__(self) -> int:
        return len(self.node)

    def __getitem__(self, rows: np.ndarray | slice) -> Questions:
        return Questions(self.node[rows], self.relation[rows], self.forward[rows])

    def answered(self, answers: Nodes) -> Statements:
        source = np.where(self.forward, self.node, answers).astype(np.int64)
        target = np.where(self.forward, answers, self.node).astype(np.int64)
        return Statements(source, self.relation.astype(np.int64), target)


@dataclass(frozen=True)
class Scored:
    """Statements with their scores, and the number of the `question` that each answers."""

    statements: Statements
    scores: Scores
    question: Nodes

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, rows: np.ndarray | slice) -> Scored:
        return Scored(self.statements[rows], self.scores[rows], self.question[rows])

    @classmethod
    def joined(cls, parts: Iterable[Scored]) -> Scored:
        parts = list(parts)
        scores = np.concatenate([np.zeros(0), *(part.scores for part in parts)])
        question = np.concatenate([np.zeros(0, np.int64), *(part.question for part in parts)])
        return cls(Statements.joined(part.statements for part in parts), scores, question)

    def ranked(self, graph: Graph) -> Scored:
        """The best first. Scores that differ only by rounding are tied, and ties go by lot."""
        keys = graph.keys(self.statements.source, self.statements.target)
        scores = rounded(self.scores)
        order = np.lexsort((tie_breakers(graph, keys), -scores))
        return Scored(self.statements, scores, self.question)[order]

    def best_of_each(self, graph: Graph, top: int) -> Scored:
        """The `top` answers of each question, in the order of the questions."""
        ranked = self.ranked(graph)
        ranked = ranked[np.argsort(ranked.question, kind="stable")]
        return ranked[places_in_groups(ranked.question) < top]


def rounded(scores: Scores) -> Scores:
    mantissa, exponent = np.frexp(np.asarray(scores, np.float64))
    return np.ldexp(np.round(mantissa * 2.0**38) / 2.0**38, exponent)


class StatementScorer(ABC):
    """Only `score` is needed. The other methods then try every candidate, and may be replaced by
    something quicker. The scores of a `learned` one are chances."""

    name: str
    description: str = ""
    learned = False
    sees_relations = True

    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    @abstractmethod
    def score(self, statements: Statements) -> Scores: ...

    def prepare(self) -> None:
        """Do now what the first question would otherwise wait for."""
        self.score(self.graph.edges[:1])

    def score_table(self, questions: Questions, usable: Mask) -> Scores:
        """Question by node: the score of each `usable` answer.

        The other cells may hold anything.
        """
        table, (question, node) = np.zeros(usable.shape), np.nonzero(usable)
        if len(node):
            table[question, node] = self.score(questions[question].answered(node))
        return table

    def answers(self, questions: Questions, top: int) -> Scored:
        """The best novel answers to each question."""
        parts = []
        for rows in in_batches(self.graph, len(questions)):
            usable = candidate_table(self.graph, questions[rows])
            table = np.where(usable, self.score_table(questions[rows], usable), -np.inf)
            least = np.partition(table, -min(top, table.shape[1]))[:, -min(top, table.shape[1])]
            question, node = np.nonzero(usable & (table >= least[:, None]))
            found = Scored(
                questions[rows][question].answered(node), table[question, node], rows[question]
            )
            parts.append(found.best_of_each(self.graph, top))
        return Scored.joined(parts)

    def best(self, count: int, relations: Nodes, around: Nodes | None) -> Scored:
        """The best novel statements of these relations, in order: `count` or more, if there are.

        With `around`, only those that touch one of these nodes.
        """
        questions = (
            self._every_question(relations)
            if around is None
            else questions_about(around, relations)
        )
        return distinct_statements(self.graph, self.answers(questions, count))

    def pair_scorer(self) -> PairScorer:
        """Each pair's best score, for the figures on pairs."""
        every = self.best(_MOST_CANDIDATES, np.arange(len(self.graph.relations)), None)
        ranks = np.unique(every.scores, return_inverse=True)[1] + 1.0
        return StoredScores(self.graph, every.statements, ranks)

    def explain(self, statements: Statements) -> list[list[Reason]]:
        """What speaks for each statement."""
        return paths.evidence(self.graph, statements)

    def _every_question(self, relations: Nodes) -> Questions:
        masks, sides = self.graph.allowed_ends
        total = int(masks.sum(axis=1)[sides[relations]].prod(axis=1).sum())
        if total > _MOST_CANDIDATES:
            raise InputError(
                f"{self.name} would have to score {total:,} candidates, and the limit is "
                f"{_MOST_CANDIDATES:,}. Name some nodes or edge types, or give questions to "
                "complete."
            )
        relation, node = np.nonzero(masks[sides[relations, 0]])
        return Questions(node, relations[relation], np.ones(len(node), bool))


def in_batches(graph: Graph, questions: int) -> list[Nodes]:
    """The numbers of so many questions, in runs whose tables are small enough to hold."""
    width = int(np.clip(_CELLS_AT_ONCE // graph.size, 16, 512))
    return [np.arange(start, min(start + width, questions)) for start in range(0, questions, width)]


def candidate_table(graph: Graph, questions: Questions) -> Mask:
    """Question by node: whether the node is a novel answer that fits."""
    masks, sides = graph.allowed_ends
    sides = np.where(
        questions.forward[:, None], sides[questions.relation], sides[questions.relation, ::-1]
    )
    own, other = (masks[side, questions.node] for side in sides.T)
    other &= graph.two_way[questions.relation]
    usable = (own[:, None] & masks[sides[:, 1]]) | (other[:, None] & masks[sides[:, 0]])
    usable[np.arange(len(questions)), questions.node] = False
    # Where nothing follows from anything, only a linked or a barred pair can fail to be novel.
    doubtful = usable if has_logic(graph) else graph.cached(_closed_pairs)[questions.node] * usable
    question, node = doubtful.nonzero()
    usable[question, node] = is_novel(graph, questions[question].answered(node))
    return usable


def _closed_pairs(graph: Graph) -> csr_array:
    return graph.neighbors + graph.matrix(graph.barred)


def questions_about(nodes: Nodes, relations: Nodes) -> Questions:
    """Each node with each relation, in both directions."""
    grid = np.meshgrid(relations, [True, False], nodes, indexing="ij")
    relation, forward, node = (each.ravel() for each in grid)
    return Questions(node, relation, forward.astype(bool))


def distinct_statements(graph: Graph, scored: Scored) -> Scored:
    """The best first, and each statement once."""
    ranked = scored.ranked(graph)
    return ranked[np.sort(np.unique(graph.codes(ranked.statements), return_index=True)[1])]
