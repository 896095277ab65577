"""Questions to learn from: some edges are hidden from every feature, and then asked for."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from owlnets.prediction import novelty
from owlnets.prediction.graph import Graph, Keys, Mask, Statements, distinct, is_among
from owlnets.prediction.sparse import Floats, Ints, ints
from owlnets.prediction.statements.features import Search
from owlnets.prediction.statements.pool import asks_for_an_orphan, is_asking, likely_questions
from owlnets.prediction.statements.view import Design, View, both_ways

FOLDS = 10
BATCH = 512
# The share of hidden edges that go with all the edges of their pair; that leave their node under
# its grandparents; and the share of leaves that lose every edge, as new terms have none.
_WHOLE_PAIRS, _RAISED, _NEW_TERMS = 0.2, 0.4, 0.06
_WANTED_EDGES, _MOST_FOLDS = 12_000, 10
_EMPTY_QUESTIONS = 10_000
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
        arrays = [name for name in vars(parts[0]) if name != "names"]
        return cls(
            parts[0].names,
            *(np.concatenate([vars(part)[name] for part in parts]) for name in arrays),
        )


def fold_count(graph: Graph) -> int:
    return int(np.clip(round(FOLDS * _WANTED_EDGES / len(graph.edges)), 1, _MOST_FOLDS))


def hide(graph: Graph, design: Design, fold: int) -> tuple[Graph, Statements, Mask]:
    """The graph without a tenth of its edges, those edges, and which of them were raised."""
    edges, random = graph.edges, graph.random(FOLDS)
    pair = np.unique(graph.edge_keys, return_inverse=True)[1]
    is_whole = (random.random(pair.max() + 1) < _WHOLE_PAIRS)[pair]
    of_pair = random.integers(FOLDS, size=pair.max() + 1)[pair]
    hidden = np.where(is_whole, of_pair, random.integers(FOLDS, size=len(pair))) == fold
    random = graph.random(FOLDS, fold)
    raised = hidden & design.hierarchical[edges.relation] & (random.random(len(edges)) < _RAISED)
    if design.lexicon and design.has_hierarchy:
        is_leaf = np.bincount(edges.target, minlength=graph.size) == 0
        is_new = (is_leaf & (random.random(graph.size) < _NEW_TERMS))[edges.source]
        hidden, raised = hidden | is_new, raised & ~is_new
    return novelty.thinned(graph, hidden, raised), edges[hidden], raised[hidden]


def fold_examples(whole: Graph, design: Design, fold: int, folds: int) -> list[Examples]:
    graph, hidden, raised = hide(whole, design, fold)
    random = whole.random(FOLDS, fold, 1)
    view = View(graph, design, random)
    source, step, target = both_ways(graph, hidden)
    asked = step.astype(np.int64) * view.size + source
    answers, answerable = np.sort(asked * view.size + target), distinct(asked)
    count = min(len(answerable), 2 * _WANTED_EDGES // folds)
    keys = random.choice(answerable, count, replace=False)
    weights = np.where(np.isin(keys, asked[np.tile(raised, 2)]), _WEIGHT_OF_RAISED, 1.0)
    empty, chance = _empty_questions(view, answerable, fold, folds)
    weights = np.r_[weights * len(answerable) / max(count, 1), 1 / chance].astype(np.float32)
    keys = np.r_[keys, empty]
    order = np.argsort(keys)
    batches = (order[start : start + BATCH] for start in range(0, len(keys), BATCH))
    parts = (_examples(view, keys[batch], weights[batch], answers, random) for batch in batches)
    return [part for part in parts if part]


def _empty_questions(view: View, answerable: Keys, fold: int, folds: int) -> tuple[Keys, Floats]:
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
    chance *= min(1, _EMPTY_QUESTIONS / max(chance.sum(), 1)) / folds
    lots = view.graph.random(FOLDS, FOLDS, 1).random(view.size + view.steps)
    lot = (lots[sources] + lots[view.size + steps] + fold / folds) % 1
    return keys[lot < chance], chance[lot < chance]


def _examples(
    view: View, keys: Keys, weights: Floats, answers: Keys, random: np.random.Generator
) -> Examples | None:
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
    rows = np.ascontiguousarray(table[:, taken].T), right[taken], kept[taken]
    return Examples(
        list(found.features), *rows, sizes, context, sources[asked], steps[asked], weights[asked]
    )
