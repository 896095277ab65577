"""The learned predictor of statements, once fitted to a graph."""

from __future__ import annotations

import numpy as np

from owlnets import parallel
from owlnets.errors import counted
from owlnets.network.evidence import Reason
from owlnets.prediction.graph import UNTYPED, Graph, Keys, Mask, Nodes, Scores, Statements
from owlnets.prediction.models import Scaling
from owlnets.prediction.scoring import (
    Questions,
    Scored,
    StatementScorer,
    distinct_statements,
    questions_about,
)
from owlnets.prediction.sparse import Floats, Ints, ints
from owlnets.prediction.statements import pool, training
from owlnets.prediction.statements.chance import Chance, leading
from owlnets.prediction.statements.features import CandidateAnswers, Search
from owlnets.prediction.statements.ranker import Lists, Ranker
from owlnets.prediction.statements.reasons import reasons
from owlnets.prediction.statements.view import GraphView

_LEAST_ANSWERED = 30
_RANKERS = 4
# One rejected link outweighs so many of the known edges that its rule explains.
_HITS_OF_A_REJECTION = 30
_DENIAL = np.float32(6)
_LEAST_ANSWERS, _MOST_ANSWERS = 20, 1_000_000
_ROWS_FOR_SCALING = 50_000


class StatementModel(StatementScorer):
    """Rankers order each question's answers, and trees give the chance that the first is right.

    The other answers' chances fall off from that as the rankers say. A chance is that of being an
    edge, when a tenth of the edges is hidden.
    """

    name = "auto"
    learned = True

    @classmethod
    def fitted(cls, graph: Graph) -> StatementModel | None:
        """None where too few hidden edges can be found again to learn from."""
        view, examples = training.prepare(graph)
        is_enough = examples is not None and examples.right.sum() >= _LEAST_ANSWERED
        return cls(view, examples) if examples and is_enough else None

    def __init__(self, view: GraphView, examples: training.Examples) -> None:
        super().__init__(view.graph)
        self.view, self._names = view, examples.names
        self._scaling = Scaling(examples.features[:: 1 + len(examples.right) // _ROWS_FOR_SCALING])
        features, context = (
            self._scaling(each, out=each) for each in (examples.features, examples.context)
        )
        lists = Lists(features, np.r_[0, np.cumsum(examples.sizes)], context, examples.steps)
        # Each ranker leaves out a part of the nodes, whose questions then show how good it is.
        part = examples.sources % _RANKERS
        shared = (view.graph, lists, examples.right, examples.kept, part, view.design.effort.epochs)
        self._rankers = list(
            parallel.each(_fit_ranker, shared, range(_RANKERS), "Learning to rank")
        )
        self._chance = self._fit_chance(lists, examples, part)
        self._trust = _trust_in_rules(view)
        self.description = (
            f"{counted(len(view.rules), 'path rule')} and {len(self._names)} features"
            f"{', with words' if view.wording else ''}, "
            f"trained on {counted(int(examples.right.sum()), 'hidden answer')}"
        )

    def _fit_chance(self, lists: Lists, examples: training.Examples, part: Ints) -> Chance:
        tables, right, weights = [], [], []
        for number, ranker in enumerate(self._rankers):
            unseen = np.flatnonzero(part == number)
            for batch in np.array_split(unseen, 1 + len(unseen) // training.BATCH):
                if len(batch):
                    rows, own = lists.rows(batch), lists.take(batch)
                    share = np.where(examples.right[rows], 1, examples.kept[rows])
                    first, table = leading(own, ranker(own), 1 / share)
                    tables.append(table)
                    right.append(examples.right[rows[first]])
                    weights.append(examples.weights[batch])
        table, positive, weight = map(np.concatenate, (tables, right, weights))
        return Chance(table, positive, weight, self.graph.settings.seed)

    def _ranked(self, found: CandidateAnswers, steps: Ints) -> tuple[Lists, Floats]:
        table = np.array(list(found.features.values()), np.float32)
        asked, starts = np.unique(found.question, return_index=True)
        context = np.maximum.reduceat(table * _rivals(found, starts), starts, axis=1).T
        lists = Lists(
            self._scaling(table.T),
            np.r_[starts, len(found.node)],
            self._scaling(context),
            steps[asked],
        )
        logits = np.mean([ranker(lists) for ranker in self._rankers], axis=0)
        if "denial" in found.features:
            # No class is a kind of its own opposite. Examples of that are too few to learn it from.
            is_hierarchy = self.view.design.hierarchical[steps[found.question] // 2]
            logits -= _DENIAL * (found.features["denial"] & is_hierarchy)
        return lists, logits

    def chances(self, found: CandidateAnswers, steps: Ints) -> Scores:
        if not len(found.node):
            return np.zeros(0)
        lists, logits = self._ranked(found, steps)
        first, table = leading(lists, logits, _rivals(found, lists.starts[:-1]))
        chance = self._chance(table)
        behind = logits.astype(float) - np.repeat(logits[first], lists.sizes)
        falling = np.exp(np.minimum(behind, 0)) * self._trust[found.rule]
        return np.repeat(chance, lists.sizes) * falling

    def score(self, statements: Statements) -> Scores:
        typed, scores = statements.relation != UNTYPED, np.zeros(len(statements))
        sources, steps, answers = pool.asked_as(self.view, statements[typed])
        keys, question = np.unique(
            steps.astype(np.int64) * self.view.size + sources, return_inverse=True
        )
        order = np.argsort(question, kind="stable")
        bounds = np.searchsorted(
            question[order], np.arange(0, len(keys) + training.BATCH, training.BATCH)
        )
        pieces = [
            (
                keys[number * training.BATCH :][: training.BATCH],
                question[rows] % training.BATCH,
                answers[rows],
            )
            for number, rows in enumerate(np.split(order, bounds[1:-1]))
            if len(rows)
        ]
        found = parallel.each(_score_answers, self, pieces, "Scoring statements")
        scores[np.flatnonzero(typed)[order]] = np.concatenate([np.zeros(0), *found])
        return scores

    def score_table(self, questions: Questions, usable: Mask) -> Scores:
        """An answer that is on no list scores 0."""
        steps, table = self._steps(questions), np.zeros(usable.shape)
        found = Search(self.view, questions.node, steps).describe()
        table[found.question, found.node] = self.chances(found, steps)
        return table

    def _steps(self, questions: Questions) -> Ints:
        steps = 2 * questions.relation
        return ints(np.where(questions.forward, steps, self.view.inverse[steps]))

    def answers(self, questions: Questions, top: int, *, fill: bool = True) -> Scored:
        steps = self._steps(questions).astype(np.int64)
        order = np.argsort(steps * self.view.size + questions.node, kind="stable")
        batches = [
            order[start : start + training.BATCH] for start in range(0, len(order), training.BATCH)
        ]
        pieces = [(questions[batch], steps[batch], batch, top, fill) for batch in batches]
        found = Scored.joined(parallel.each(_answer, self, pieces, "Answering questions"))
        return found[np.argsort(found.question, kind="stable")]

    def best(self, count: int, relations: Nodes, around: Nodes | None) -> Scored:
        if around is None:
            steps, nodes = np.divmod(pool.promising(self.view, relations, count), self.view.size)
            questions = Questions(nodes, steps // 2, steps % 2 == 0)
        else:
            questions = questions_about(around, relations)
        top = min(count, max(_LEAST_ANSWERS, _MOST_ANSWERS // max(len(questions), 1)))
        found = self.answers(questions, top, fill=False)
        found = found[found.statements.source != found.statements.target]
        return distinct_statements(self.graph, found)

    def explain(self, statements: Statements) -> list[list[Reason]]:
        return reasons(self.view, statements)


def _trust_in_rules(view: GraphView) -> Scores:
    """For each rule, and last for none: the factor by which its rejected links lower its others."""
    rejected = view.graph.rejected[view.graph.rejected.relation != UNTYPED]
    support = view.rules.merits.support + 1.0
    if not len(rejected):
        return np.ones(len(support) + 1)
    sources, steps, answers = pool.asked_as(view, rejected)
    found = Search(view, sources, steps).describe((np.arange(len(sources)), answers))
    rules = found.rule[(found.node == answers[found.question]) & (found.rule >= 0)]
    against = _HITS_OF_A_REJECTION * np.bincount(rules, minlength=len(support))
    return np.r_[support / (support + against), 1]


def _fit_ranker(shared: tuple[Graph, Lists, Mask, Floats, Ints, int], number: int) -> Ranker:
    graph, lists, right, kept, part, epochs = shared
    ranker = Ranker(
        lists.features.shape[1], 2 * len(graph.relations), graph.random(len(right), number)
    )
    answered = np.logical_or.reduceat(right, lists.starts[:-1])
    ranker.fit(lists, np.flatnonzero(answered & (part != number)), right, -np.log(kept), epochs)
    return ranker


def _rivals(found: CandidateAnswers, starts: Nodes) -> Mask:
    """The rows that set a question's standard: the listed ones, so that asking changes no score."""
    sizes = np.diff(starts, append=len(found.node))
    return found.listed | ~np.repeat(np.logical_or.reduceat(found.listed, starts), sizes)


def _answer(model: StatementModel, piece: tuple[Questions, Nodes, Nodes, int, bool]) -> Scored:
    questions, steps, numbers, top, fill = piece
    found = Search(model.view, questions.node, steps).describe(at_least=top if fill else 0)
    statements = questions[found.question].answered(found.node)
    scored = Scored(statements, model.chances(found, ints(steps)), numbers[found.question])
    return scored.best_of_each(model.graph, top)


def _score_answers(model: StatementModel, piece: tuple[Keys, Nodes, Ints]) -> Scores:
    keys, question, answers = piece
    size = model.view.size
    steps, sources = map(ints, np.divmod(keys, size))
    found = Search(model.view, sources, steps).describe((question, answers))
    rows = np.searchsorted(
        found.question.astype(np.int64) * size + found.node, question * size + answers
    )
    return model.chances(found, steps)[rows]
