"""The learned predictor of statements, once fitted to a graph."""

from __future__ import annotations

import numpy as np

from owlnets import parallel
from owlnets.errors import counted
from owlnets.network.evidence import Reason
from owlnets.prediction.estimators import Scaling
from owlnets.prediction.graph import UNTYPED, Graph, Keys, Mask, Nodes, Scores, Statements
from owlnets.prediction.scoring import (
    Queries,
    Scored,
    StatementScorer,
    distinct_statements,
    queries_about,
)
from owlnets.prediction.sparse import Floats, Ints, ints
from owlnets.prediction.statements import pool, training
from owlnets.prediction.statements.calibration import Calibrator, top_answer_features
from owlnets.prediction.statements.features import CandidateAnswers, CandidateSearch
from owlnets.prediction.statements.ranker import CandidateLists, Ranker
from owlnets.prediction.statements.reasons import reasons
from owlnets.prediction.statements.view import GraphView

_MIN_ANSWERED = 30
_RANKERS = 4
# When a rule is discounted, one rejected link counts as much as this many of its hits.
_HITS_OF_A_REJECTION = 30
_NEGATION_PENALTY = np.float32(6)
_MIN_ANSWERS, _MAX_ANSWERS = 20, 1_000_000
_ROWS_FOR_SCALING = 50_000


class StatementModel(StatementScorer):
    """An ensemble of rankers orders each query's candidates, and a calibrator scores the first.

    Another candidate gets the first one's probability times exp(its logit − the first's logit). A
    probability is that of being a held-out edge when a tenth of the edges is held out.
    """

    name = "auto"
    learned = True

    @classmethod
    def fitted(cls, graph: Graph) -> StatementModel | None:
        """Fit the model. None if the candidates include too few held-out edges to learn from."""
        view, examples = training.prepare(graph)
        is_enough = examples is not None and examples.positive.sum() >= _MIN_ANSWERED
        return cls(view, examples) if examples and is_enough else None

    def __init__(self, view: GraphView, examples: training.Examples) -> None:
        super().__init__(view.graph)
        self.view, self._names = view, examples.names
        self._scaling = Scaling(
            examples.features[:: 1 + len(examples.positive) // _ROWS_FOR_SCALING]
        )
        features, context = (
            self._scaling(each, out=each) for each in (examples.features, examples.context)
        )
        lists = CandidateLists(
            features, np.r_[0, np.cumsum(examples.sizes)], context, examples.steps
        )
        # Cross-validation by source node: the calibrator learns from out-of-fold rankings.
        part = examples.sources % _RANKERS
        shared = (
            view.graph,
            lists,
            examples.positive,
            examples.keep_probability,
            part,
            view.plan.effort.epochs,
        )
        self._rankers = list(
            parallel.each(_fit_ranker, shared, range(_RANKERS), "Learning to rank")
        )
        self._calibrator = self._fit_calibrator(lists, examples, part)
        self._rule_discounts = _rule_discounts(view)
        self.description = (
            f"{counted(len(view.rules), 'path rule')} and {len(self._names)} features"
            f"{', with words' if view.text_model else ''}, "
            f"trained on {counted(int(examples.positive.sum()), 'hidden answer')}"
        )

    def _fit_calibrator(
        self, lists: CandidateLists, examples: training.Examples, part: Ints
    ) -> Calibrator:
        tables, labels, weights = [], [], []
        for number, ranker in enumerate(self._rankers):
            unseen = np.flatnonzero(part == number)
            for batch in np.array_split(unseen, 1 + len(unseen) // training.BATCH):
                if len(batch):
                    rows, own = lists.rows(batch), lists.take(batch)
                    share = np.where(examples.positive[rows], 1, examples.keep_probability[rows])
                    first, table = top_answer_features(own, ranker(own), 1 / share)
                    tables.append(table)
                    labels.append(examples.positive[rows[first]])
                    weights.append(examples.weights[batch])
        table, positive, weight = map(np.concatenate, (tables, labels, weights))
        return Calibrator(table, positive, weight, self.graph.settings.seed)

    def _ranked(self, found: CandidateAnswers, steps: Ints) -> tuple[CandidateLists, Floats]:
        table = np.array(list(found.features.values()), np.float32)
        asked, starts = np.unique(found.query, return_index=True)
        context = np.maximum.reduceat(table * _competing_rows(found, starts), starts, axis=1).T
        lists = CandidateLists(
            self._scaling(table.T),
            np.r_[starts, len(found.node)],
            self._scaling(context),
            steps[asked],
        )
        logits = np.mean([ranker(lists) for ranker in self._rankers], axis=0)
        if "denial" in found.features:
            # "Non-X" is no subclass of "X". Examples are too rare to learn that from.
            is_hierarchy = self.view.plan.hierarchical[steps[found.query] // 2]
            logits -= _NEGATION_PENALTY * (found.features["denial"] & is_hierarchy)
        return lists, logits

    def probabilities(self, found: CandidateAnswers, steps: Ints) -> Scores:
        if not len(found.node):
            return np.zeros(0)
        lists, logits = self._ranked(found, steps)
        first, table = top_answer_features(lists, logits, _competing_rows(found, lists.starts[:-1]))
        probability = self._calibrator(table)
        behind = logits.astype(float) - np.repeat(logits[first], lists.sizes)
        falling = np.exp(np.minimum(behind, 0)) * self._rule_discounts[found.rule]
        return np.repeat(probability, lists.sizes) * falling

    def score(self, statements: Statements) -> Scores:
        typed, scores = statements.relation != UNTYPED, np.zeros(len(statements))
        sources, steps, answers = pool.as_queries(self.view, statements[typed])
        keys, query = np.unique(
            steps.astype(np.int64) * self.view.size + sources, return_inverse=True
        )
        order = np.argsort(query, kind="stable")
        bounds = np.searchsorted(
            query[order], np.arange(0, len(keys) + training.BATCH, training.BATCH)
        )
        pieces = [
            (
                keys[number * training.BATCH :][: training.BATCH],
                query[rows] % training.BATCH,
                answers[rows],
            )
            for number, rows in enumerate(np.split(order, bounds[1:-1]))
            if len(rows)
        ]
        found = parallel.each(_score_answers, self, pieces, "Scoring statements")
        scores[np.flatnonzero(typed)[order]] = np.concatenate([np.zeros(0), *found])
        return scores

    def score_table(self, queries: Queries, usable: Mask) -> Scores:
        """An answer that no generator proposes scores 0."""
        steps, table = self._steps(queries), np.zeros(usable.shape)
        found = CandidateSearch(self.view, queries.node, steps).describe()
        table[found.query, found.node] = self.probabilities(found, steps)
        return table

    def _steps(self, queries: Queries) -> Ints:
        steps = 2 * queries.relation
        return ints(np.where(queries.forward, steps, self.view.inverse[steps]))

    def answers(self, queries: Queries, top: int, *, fill: bool = True) -> Scored:
        steps = self._steps(queries).astype(np.int64)
        order = np.argsort(steps * self.view.size + queries.node, kind="stable")
        batches = [
            order[start : start + training.BATCH] for start in range(0, len(order), training.BATCH)
        ]
        pieces = [(queries[batch], steps[batch], batch, top, fill) for batch in batches]
        found = Scored.joined(parallel.each(_answer, self, pieces, "Answering questions"))
        return found[np.argsort(found.query, kind="stable")]

    def best(self, count: int, relations: Nodes, around: Nodes | None) -> Scored:
        if around is None:
            steps, nodes = np.divmod(
                pool.select_queries(self.view, relations, count), self.view.size
            )
            queries = Queries(nodes, steps // 2, steps % 2 == 0)
        else:
            queries = queries_about(around, relations)
        top = min(count, max(_MIN_ANSWERS, _MAX_ANSWERS // max(len(queries), 1)))
        found = self.answers(queries, top, fill=False)
        found = found[found.statements.source != found.statements.target]
        return distinct_statements(self.graph, found)

    def explain(self, statements: Statements) -> list[list[Reason]]:
        return reasons(self.view, statements)


def _rule_discounts(view: GraphView) -> Scores:
    """A factor for each rule, below 1 if its links were rejected. The last, for no rule, is 1."""
    rejected = view.graph.rejected[view.graph.rejected.relation != UNTYPED]
    support = view.rules.statistics.support + 1.0
    if not len(rejected):
        return np.ones(len(support) + 1)
    sources, steps, answers = pool.as_queries(view, rejected)
    found = CandidateSearch(view, sources, steps).describe((np.arange(len(sources)), answers))
    rules = found.rule[(found.node == answers[found.query]) & (found.rule >= 0)]
    against = _HITS_OF_A_REJECTION * np.bincount(rules, minlength=len(support))
    return np.r_[support / (support + against), 1]


def _fit_ranker(
    shared: tuple[Graph, CandidateLists, Mask, Floats, Ints, int], number: int
) -> Ranker:
    graph, lists, positive, keep_probability, part, epochs = shared
    ranker = Ranker(
        lists.features.shape[1], 2 * len(graph.relations), graph.random(len(positive), number)
    )
    answered = np.logical_or.reduceat(positive, lists.starts[:-1])
    ranker.fit(
        lists,
        np.flatnonzero(answered & (part != number)),
        positive,
        -np.log(keep_probability),
        epochs,
    )
    return ranker


def _competing_rows(found: CandidateAnswers, starts: Nodes) -> Mask:
    """The rows that candidates are compared with: the listed ones, or all if a query has none.

    Rows that the caller added are left out, so that adding one changes no other score.
    """
    sizes = np.diff(starts, append=len(found.node))
    return found.listed | ~np.repeat(np.logical_or.reduceat(found.listed, starts), sizes)


def _answer(model: StatementModel, piece: tuple[Queries, Nodes, Nodes, int, bool]) -> Scored:
    queries, steps, numbers, top, fill = piece
    found = CandidateSearch(model.view, queries.node, steps).describe(at_least=top if fill else 0)
    statements = queries[found.query].answered(found.node)
    scored = Scored(statements, model.probabilities(found, ints(steps)), numbers[found.query])
    return scored.best_of_each(model.graph, top)


def _score_answers(model: StatementModel, piece: tuple[Keys, Nodes, Ints]) -> Scores:
    keys, query, answers = piece
    size = model.view.size
    steps, sources = map(ints, np.divmod(keys, size))
    found = CandidateSearch(model.view, sources, steps).describe((query, answers))
    rows = np.searchsorted(found.query.astype(np.int64) * size + found.node, query * size + answers)
    return model.probabilities(found, steps)[rows]
