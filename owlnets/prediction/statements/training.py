"""Questions to learn from: some edges are hidden from every feature, and then asked for."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from owlnets import parallel
from owlnets.prediction import novelty
from owlnets.prediction.graph import UNTYPED, Graph, Keys, Mask, Statements, distinct, is_among
from owlnets.prediction.models import REJECTION_WEIGHT
from owlnets.prediction.sparse import Floats, Ints, ints
from owlnets.prediction.statements.features import Search
from owlnets.prediction.statements.pool import (
    asked_as,
    asks_for_an_orphan,
    is_asking,
    likely_questions,
)
from owlnets.prediction.statements.view import Design, GraphView, both_ways

FOLDS = 10
BATCH = 512
# The share of hidden edges that go with all the edges of their pair. A pair's relations mostly go
# missing together, but a symmetric edge often lacks only its mirror.
_WHOLE_PAIRS, _WHOLE_MIRRORED = 0.6, 0.1
# The share of hidden parents whose class goes under its grandparents, and the share of leaves that
# lose every edge, as new terms have none.
_RAISED, _NEW_TERMS = 0.4, 0.2
_DOWNWARD = 0.3
_MOST_EMPTY = 10_000
# Few classes really lack a closer parent, and nearly all have a sibling that could pass for one.
_WEIGHT_OF_RAISED = 0.2
# An answer is kept with a chance that falls with its best place on a list.
_SURELY_KEPT = 3


@dataclass(frozen=True)
class Examples:
    """`sizes` rows of `features` for each question. `context` has each feature's greatest value.

    A row was kept with the chance `kept`, unless it is `right`. A question stands for `weights`
    of its fold's questions.
    """

    names: list[str]
    features: Floats
    right: Mask
    kept: Floats
    sizes: NDArray[np.int64]
    context: Floats
    sources: Ints
    steps: Ints
    weights: Floats

    @classmethod
    def joined(cls, parts: list[Examples]) -> Examples:
        """Empties the list as it goes, so that the features are never held twice."""
        names, small = parts[0].names, [*vars(parts[0])][2:]
        arrays = [np.concatenate([vars(part)[name] for part in parts]) for name in small]
        features, end = np.empty((len(arrays[0]), len(names)), np.float32), len(arrays[0])
        while parts:
            last = parts.pop().features
            features[end - len(last) : end], end = last, end - len(last)
        return cls(names, features, *arrays)


@dataclass(frozen=True)
class Fold:
    """A view without some edges, the `keys` and `weights` of its questions, and their `answers`."""

    view: GraphView
    keys: Keys
    weights: Floats
    answers: Keys


def prepare(graph: Graph) -> tuple[GraphView, Examples | None]:
    """The view of the whole graph, and what to learn from."""
    design = Design.of(graph)
    count = int(np.clip(round(FOLDS * design.effort.questions / (2 * len(graph.edges))), 1, FOLDS))
    jobs = [None, *range(count)]
    whole, *folds = parallel.each(_fold, (graph, design, count), jobs, "Finding rules")
    batches = [
        (number, start)
        for number, fold in enumerate(folds)
        for start in range(0, len(fold.keys), BATCH)
    ]
    parts = [
        part for part in parallel.each(_examples, folds, batches, "Asking for hidden edges") if part
    ]
    return whole.view, Examples.joined(parts) if parts else None


def hide(graph: Graph, design: Design, fold: int) -> tuple[Graph, Statements, Mask]:
    """The graph without a tenth of its edges, those edges, and which of them were raised."""
    edges, random = graph.edges, graph.random(FOLDS)
    pair = np.unique(graph.edge_keys, return_inverse=True)[1]
    has_mirror = graph.has(Statements(edges.target, edges.relation, edges.source))
    share = np.where(has_mirror, _WHOLE_MIRRORED, _WHOLE_PAIRS)
    is_whole = random.random(pair.max() + 1)[pair] < share
    of_pair = random.integers(FOLDS, size=pair.max() + 1)[pair]
    hidden = np.where(is_whole, of_pair, random.integers(FOLDS, size=len(pair))) == fold
    random = graph.random(FOLDS, fold)
    raised = hidden & design.hierarchical[edges.relation] & (random.random(len(edges)) < _RAISED)
    if design.lexicon and design.has_hierarchy:
        is_leaf = np.bincount(edges.target, minlength=graph.size) == 0
        is_new = (is_leaf & (random.random(graph.size) < _NEW_TERMS))[edges.source]
        hidden, raised = hidden | is_new, raised & ~is_new
    return novelty.thinned(graph, hidden, raised), edges[hidden], raised[hidden]


def _fold(shared: tuple[Graph, Design, int], number: int | None) -> Fold:
    """With no number, nothing is hidden and nothing asked."""
    whole, design, folds = shared
    if number is None:
        nothing = np.zeros(0, np.int64)
        return Fold(GraphView(whole, design, whole.random(FOLDS, FOLDS)), nothing, nothing, nothing)
    graph, hidden, raised = hide(whole, design, number)
    random = whole.random(FOLDS, number, 1)
    # A rejected link stays a candidate here, to show what a wrong answer looks like.
    barred = np.setdiff1d(graph.barred, graph.keys(whole.rejected.source, whole.rejected.target))
    view = GraphView(replace(graph, barred=barred), design, random)
    source, step, target = both_ways(graph, hidden)
    asked = step.astype(np.int64) * view.size + source
    answerable = distinct(asked)
    # A curator asks for a class's parents far more often than for its children.
    chance = np.where(view.step_facts["downward"][answerable // view.size], _DOWNWARD, 1)
    chance *= min(1, design.effort.questions / folds / max(chance.sum(), 1))
    is_drawn = random.random(len(chance)) < chance
    weights = (
        np.where(np.isin(answerable, asked[np.tile(raised, 2)]), _WEIGHT_OF_RAISED, 1) / chance
    )
    empty, chance = _empty_questions(view, answerable, number, folds)
    keys, weights = np.r_[answerable[is_drawn], empty], np.r_[weights[is_drawn], 1 / chance]
    sources, steps, _ = asked_as(view, whole.rejected[whole.rejected.relation != UNTYPED])
    rejected = np.setdiff1d(steps.astype(np.int64) * view.size + sources, answerable)
    keys, weights = np.r_[keys, rejected], np.r_[weights, np.full(len(rejected), REJECTION_WEIGHT)]
    order = np.argsort(keys)
    return Fold(view, keys[order], weights[order], np.sort(asked * view.size + target))


def _empty_questions(
    view: GraphView, answerable: Keys, fold: int, folds: int
) -> tuple[Keys, Floats]:
    """Some questions with no hidden answer, and the chance with which each was drawn.

    They show what looks right and is no edge. No two folds draw the same one, and those that a
    list of the best links asks are drawn most.
    """
    keys, promise = likely_questions(view)
    # An orphan does lack a parent, so its best answer is no example of a wrong one.
    is_empty = ~is_among(keys, answerable) & ~asks_for_an_orphan(view, keys)
    keys, promise = keys[is_empty], promise[is_empty]
    steps, sources = np.divmod(keys, view.size)
    chance = np.minimum(2 * promise, 1) * np.where(is_asking(view, steps), 1, 0.2)
    most = min(_MOST_EMPTY, 0.7 * view.design.effort.questions)
    chance *= min(1, most / max(chance.sum(), 1)) / folds
    lots = view.graph.random(FOLDS, FOLDS, 1).random(view.size + view.steps)
    lot = (lots[sources] + lots[view.size + steps] + fold / folds) % 1
    return keys[lot < chance], chance[lot < chance]


def _examples(folds: list[Fold], batch: tuple[int, int]) -> Examples | None:
    fold, rows = folds[batch[0]], slice(batch[1], batch[1] + BATCH)
    view, keys, weights, answers = fold.view, fold.keys[rows], fold.weights[rows], fold.answers
    random = view.graph.random(FOLDS, *batch, 2)
    steps, sources = map(ints, np.divmod(keys, view.size))
    found = Search(view, sources, steps).describe()
    if not len(found.node):
        return None
    table = np.array(list(found.features.values()), np.float32)
    asked, starts = np.unique(found.question, return_index=True)
    context = np.maximum.reduceat(table, starts, axis=1).T
    right = is_among(keys[found.question] * view.size + found.node, answers)
    kept = np.minimum(1, _SURELY_KEPT / (found.rank + 1.0)).astype(np.float32)
    taken = right | (random.random(len(kept)) < kept)
    taken[starts] |= ~np.logical_or.reduceat(taken, starts)
    sizes = np.bincount(found.question[taken], minlength=len(keys))[asked]
    of_rows = np.ascontiguousarray(table[:, taken].T), right[taken], kept[taken]
    return Examples(
        list(found.features), *of_rows, sizes, context, sources[asked], steps[asked], weights[asked]
    )
