"""Training examples by cross-validation: each fold holds edges out, and queries for them.

A fold's features come from the remaining graph only, so none sees the edge that it describes.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from owlnets import parallel
from owlnets.prediction import novelty
from owlnets.prediction.estimators import REJECTION_WEIGHT
from owlnets.prediction.graph import UNTYPED, Graph, Keys, Mask, Statements, distinct, is_among
from owlnets.prediction.sparse import Floats, Ints, ints
from owlnets.prediction.statements.features import CandidateSearch
from owlnets.prediction.statements.pool import (
    as_queries,
    asks_parent_of_orphan,
    is_query_direction,
    likely_queries,
)
from owlnets.prediction.statements.view import FeaturePlan, GraphView, both_ways

FOLDS = 10
BATCH = 512
# The share of edges that are held out together with the other edges of their pair. A pair's
# relations mostly go missing together, but a symmetric edge often lacks only its mirror.
_WHOLE_PAIRS, _WHOLE_MIRRORED = 0.6, 0.1
# The share of held-out parent edges whose class is *reparented* (put under its grandparents), and
# the share of leaves that lose every edge, to imitate new terms.
_REPARENTED_SHARE, _NEW_TERM_SHARE = 0.4, 0.2
_DOWNWARD_RATE = 0.3
_MAX_NEGATIVE_QUERIES = 10_000
# Reparented classes are down-weighted: few real classes lack a closer parent, and nearly all have a
# sibling that could pass for one.
_REPARENTED_WEIGHT = 0.2
# Negative sampling: a negative at position p on its best list is kept with probability min(1, this
# / p).
_ALWAYS_KEPT = 3


@dataclass(frozen=True)
class Examples:
    """The sampled candidates of some queries: `sizes` rows of `features` for each query.

    Every `positive` row is kept, and a negative with its `keep_probability`. `context` has each
    feature's maximum before sampling, and `weights` the queries' importance weights.
    """

    names: list[str]
    features: Floats
    positive: Mask
    keep_probability: Floats
    sizes: NDArray[np.int64]
    context: Floats
    sources: Ints
    steps: Ints
    weights: Floats

    @classmethod
    def joined(cls, parts: list[Examples]) -> Examples:
        """Concatenate the parts. Empties the list, so that the features are never held twice."""
        names, small = parts[0].names, [*vars(parts[0])][2:]
        arrays = [np.concatenate([vars(part)[name] for part in parts]) for name in small]
        features, end = np.empty((len(arrays[0]), len(names)), np.float32), len(arrays[0])
        while parts:
            last = parts.pop().features
            features[end - len(last) : end], end = last, end - len(last)
        return cls(names, features, *arrays)


@dataclass(frozen=True)
class Fold:
    """A view without the held-out edges, its queries' `keys` and `weights`, and their `answers`."""

    view: GraphView
    keys: Keys
    weights: Floats
    answers: Keys


def prepare(graph: Graph) -> tuple[GraphView, Examples | None]:
    """The view of the whole graph, and the training examples."""
    plan = FeaturePlan.of(graph)
    count = int(np.clip(round(FOLDS * plan.effort.queries / (2 * len(graph.edges))), 1, FOLDS))
    jobs = [None, *range(count)]
    whole, *folds = parallel.each(_fold, (graph, plan, count), jobs, "Finding rules")
    batches = [
        (number, start)
        for number, fold in enumerate(folds)
        for start in range(0, len(fold.keys), BATCH)
    ]
    parts = [
        part for part in parallel.each(_examples, folds, batches, "Asking for hidden edges") if part
    ]
    return whole.view, Examples.joined(parts) if parts else None


def hide(graph: Graph, plan: FeaturePlan, fold: int) -> tuple[Graph, Statements, Mask]:
    """One fold's training graph, its held-out edges, and which of those were reparented."""
    edges, random = graph.edges, graph.random(FOLDS)
    pair = np.unique(graph.edge_keys, return_inverse=True)[1]
    has_mirror = graph.has(Statements(edges.target, edges.relation, edges.source))
    share = np.where(has_mirror, _WHOLE_MIRRORED, _WHOLE_PAIRS)
    # A source may state a two-way edge in both directions, and either would give the other away.
    share[graph.two_way[edges.relation]] = 1
    is_whole = random.random(pair.max() + 1)[pair] < share
    of_pair = random.integers(FOLDS, size=pair.max() + 1)[pair]
    hidden = np.where(is_whole, of_pair, random.integers(FOLDS, size=len(pair))) == fold
    random = graph.random(FOLDS, fold)
    reparented = (
        hidden & plan.hierarchical[edges.relation] & (random.random(len(edges)) < _REPARENTED_SHARE)
    )
    if plan.lexicon and plan.has_hierarchy:
        is_leaf = np.bincount(edges.target, minlength=graph.size) == 0
        is_new = (is_leaf & (random.random(graph.size) < _NEW_TERM_SHARE))[edges.source]
        hidden, reparented = hidden | is_new, reparented & ~is_new
    return novelty.without_edges(graph, hidden, reparented), edges[hidden], reparented[hidden]


def _fold(shared: tuple[Graph, FeaturePlan, int], number: int | None) -> Fold:
    """Build a fold. With `number` None: the view of the whole graph, and no queries."""
    whole, plan, folds = shared
    if number is None:
        nothing = np.zeros(0, np.int64)
        return Fold(GraphView(whole, plan, whole.random(FOLDS, FOLDS)), nothing, nothing, nothing)
    graph, hidden, reparented = hide(whole, plan, number)
    random = whole.random(FOLDS, number, 1)
    # A rejected link stays a candidate here, to serve as a negative.
    barred = np.setdiff1d(graph.barred, graph.keys(whole.rejected.source, whole.rejected.target))
    view = GraphView(replace(graph, barred=barred), plan, random)
    source, step, target = both_ways(graph, hidden)
    asked = step.astype(np.int64) * view.size + source
    answerable = distinct(asked)
    # A curator asks for a class's parents far more often than for its children.
    probability = np.where(
        view.step_statistics["downward"][answerable // view.size], _DOWNWARD_RATE, 1
    )
    probability *= min(1, plan.effort.queries / folds / max(probability.sum(), 1))
    is_drawn = random.random(len(probability)) < probability
    weights = (
        np.where(np.isin(answerable, asked[np.tile(reparented, 2)]), _REPARENTED_WEIGHT, 1)
        / probability
    )
    empty, probability = _negative_queries(view, answerable, number, folds)
    keys, weights = np.r_[answerable[is_drawn], empty], np.r_[weights[is_drawn], 1 / probability]
    sources, steps, _ = as_queries(view, whole.rejected[whole.rejected.relation != UNTYPED])
    rejected = np.setdiff1d(steps.astype(np.int64) * view.size + sources, answerable)
    keys, weights = np.r_[keys, rejected], np.r_[weights, np.full(len(rejected), REJECTION_WEIGHT)]
    order = np.argsort(keys)
    return Fold(view, keys[order], weights[order], np.sort(asked * view.size + target))


def _negative_queries(
    view: GraphView, answerable: Keys, fold: int, folds: int
) -> tuple[Keys, Floats]:
    """A sample of queries with no held-out answer, and their sampling probabilities.

    They teach the calibrator what looks right but is no edge. No two folds draw the same query, and
    those that `pool.select_queries` would choose are drawn most.
    """
    keys, priority = likely_queries(view)
    # An orphan does lack a parent, so its top answer is no safe negative.
    is_empty = ~is_among(keys, answerable) & ~asks_parent_of_orphan(view, keys)
    keys, priority = keys[is_empty], priority[is_empty]
    steps, sources = np.divmod(keys, view.size)
    probability = np.minimum(2 * priority, 1) * np.where(is_query_direction(view, steps), 1, 0.2)
    most = min(_MAX_NEGATIVE_QUERIES, 0.7 * view.plan.effort.queries)
    probability *= min(1, most / max(probability.sum(), 1)) / folds
    offsets = view.graph.random(FOLDS, FOLDS, 1).random(view.size + view.steps)
    draw = (offsets[sources] + offsets[view.size + steps] + fold / folds) % 1
    return keys[draw < probability], probability[draw < probability]


def _examples(folds: list[Fold], batch: tuple[int, int]) -> Examples | None:
    fold, rows = folds[batch[0]], slice(batch[1], batch[1] + BATCH)
    view, keys, weights, answers = fold.view, fold.keys[rows], fold.weights[rows], fold.answers
    random = view.graph.random(FOLDS, *batch, 2)
    steps, sources = map(ints, np.divmod(keys, view.size))
    found = CandidateSearch(view, sources, steps).describe()
    if not len(found.node):
        return None
    table = np.array(list(found.features.values()), np.float32)
    asked, starts = np.unique(found.query, return_index=True)
    context = np.maximum.reduceat(table, starts, axis=1).T
    positive = is_among(keys[found.query] * view.size + found.node, answers)
    keep_probability = np.minimum(1, _ALWAYS_KEPT / (found.rank + 1.0)).astype(np.float32)
    taken = positive | (random.random(len(keep_probability)) < keep_probability)
    taken[starts] |= ~np.logical_or.reduceat(taken, starts)
    sizes = np.bincount(found.query[taken], minlength=len(keys))[asked]
    of_rows = np.ascontiguousarray(table[:, taken].T), positive[taken], keep_probability[taken]
    return Examples(
        list(found.features), *of_rows, sizes, context, sources[asked], steps[asked], weights[asked]
    )
