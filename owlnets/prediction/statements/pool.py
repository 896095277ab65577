"""Choose the queries for a list of the best links. Every node with every step is too many."""

import numpy as np
from scipy.sparse import csr_array

from owlnets import parallel
from owlnets.prediction.graph import (
    Keys,
    Mask,
    Nodes,
    Scores,
    Statements,
    rank_within_groups,
    ratio,
    scaled,
)
from owlnets.prediction.novelty import is_implied
from owlnets.prediction.sparse import Ints, ints, ones, top_of_product
from owlnets.prediction.statements.rules import FEATURES, Rules
from owlnets.prediction.statements.view import GraphView, statements_of

# A node is queried for its own steps, and for this many more of each sort: steps that co-occur with
# its own, steps of its neighbours, and heads of confident rules that start with its own.
_FURTHER_STEPS = 4
_MIN_PRIORITY = 0.05
_MAX_ASKED, _MAX_SCREENED = 10_000, 150_000
_SCREENED_AT_ONCE, _SCREENED_ANSWERS = 2000, 12
_HIGH_CONFIDENCE = 0.15
_BEST_RULE = FEATURES.index("best rule")
_ROOT_SHARE = 0.01
_BACKWARDS_FROM = 3


def likely_queries(view: GraphView) -> tuple[Keys, Scores]:
    """Sorted query keys (`step * size + source`), and a rough priority for each."""
    own = view.has_step
    mean = scaled(own, ratio(1, np.diff(own.indptr)))
    priority = csr_array(own * 0.5)
    leads = (
        (mean, csr_array(view.step_cooccurrence.T)),
        (view.walk, own * 0.5),
        (own, view.rules.first_step_confidence()),
    )
    for left, right in leads:
        priority = priority.maximum(
            top_of_product(left, right, _FURTHER_STEPS, own).matrix(view.steps)
        )
    # A node without an edge may lack any of the commonest steps.
    alone = np.flatnonzero(view.degree[: view.graph.size] == 0)
    common = np.argsort(-own.sum(axis=0), kind="stable")[:_FURTHER_STEPS]
    node, step = np.repeat(alone, len(common)), np.tile(common, len(alone))
    priority = priority.maximum(ones(node, step, own.shape) * 0.5)
    if view.text_model:
        source, step, confidence = view.text_model.suggestions.best_confidences()
        priority = priority.maximum(csr_array((confidence, (source, step)), shape=own.shape))
    cells = csr_array(priority.T).sorted_indices().tocoo()
    masks, sides = view.graph.allowed_ends
    may_start = masks[sides.ravel()[cells.row], cells.col]
    may_start |= (view.inverse[cells.row] == cells.row) & masks[
        sides.ravel()[cells.row ^ 1], cells.col
    ]
    chosen = may_start & (cells.data >= _MIN_PRIORITY)
    return (cells.row.astype(np.int64) * view.size + cells.col)[chosen], cells.data[chosen]


def select_queries(view: GraphView, relations: Nodes, count: int) -> Keys:
    """The queries to run for the best `count` statements, with each relation in one direction.

    If there are too many, those with the most confident rule or pattern are kept.
    """
    keys, priority = likely_queries(view)
    steps = keys // view.size
    own = np.isin(steps // 2, relations) & is_query_direction(view, steps)
    # A parentless class with many descendants is a root, and needs no parent.
    is_large = view.ancestors.sum(axis=0) > max(_ROOT_SHARE * view.size, 10)
    own &= ~(asks_parent_of_orphan(view, keys) & is_large[keys % view.size])
    keys, priority = keys[own], priority[own]
    most = max(_MAX_ASKED, min(count, _MAX_SCREENED) // 2)
    if len(keys) <= most:
        return keys
    tie_break = view.graph.random(len(keys)).random(len(keys))
    keys = np.sort(keys[np.lexsort((tie_break, -priority))[:_MAX_SCREENED]])
    batches = np.array_split(keys, 1 + len(keys) // _SCREENED_AT_ONCE)
    shared = view, view.rules.above(_HIGH_CONFIDENCE)
    best_confidence = np.concatenate(
        list(parallel.each(_best_confidence, shared, batches, "Choosing questions"))
    )
    # Steps take turns, so that those with more confident rules do not crowd out the rest.
    order = np.lexsort((tie_break[: len(keys)], -best_confidence, keys // view.size))
    keys, best_confidence, steps = keys[order], best_confidence[order], keys[order] // view.size
    turn = rank_within_groups(steps) / np.sqrt(view.step_statistics["step edges"][steps] + 1)
    return np.sort(keys[np.lexsort((turn, best_confidence < _HIGH_CONFIDENCE))[:most]])


def _best_confidence(shared: tuple[GraphView, Rules], keys: Keys) -> Scores:
    """For each query, the highest confidence of any rule or pattern in a novel answer."""
    view, rules = shared
    steps, sources = map(ints, np.divmod(keys, view.size))
    best = rules.apply(view.paths, sources, steps, _SCREENED_ANSWERS)
    query, place = np.nonzero(best.nodes >= 0)
    node, support = best.nodes[query, place], best.values[query, place, _BEST_RULE]
    if view.text_model:
        asked, table = view.text_model.suggestions.of(sources, steps, _SCREENED_ANSWERS)
        query, node = np.r_[query, asked], np.r_[node, table["target"].to_numpy()]
        support = np.r_[support, table["confidence"].to_numpy()]
    novel = ~is_implied(view.graph, statements_of(sources[query], steps[query], node))
    best_confidence = np.zeros(len(keys))
    np.maximum.at(best_confidence, query[novel], support[novel])
    return best_confidence


def asks_parent_of_orphan(view: GraphView, keys: Keys) -> Mask:
    """Whether each query asks for the parent of a class that has none."""
    steps, sources = np.divmod(keys, view.size)
    return view.step_statistics["upward"][steps] & (np.diff(view.parents.indptr)[sources] == 0)


def is_query_direction(view: GraphView, steps: Nodes) -> Mask:
    return steps == _query_directions(view)[steps // 2]


def _query_directions(view: GraphView) -> Ints:
    """The step by which each relation is queried: forwards, unless that has far more answers."""
    forward = np.arange(0, view.steps, 2)
    fan_out, fan_in = (view.step_statistics[name][forward] for name in ("fan-out", "fan-in"))
    return ints(np.where(fan_out > _BACKWARDS_FROM * fan_in, view.inverse[forward], forward))


def as_queries(view: GraphView, statements: Statements) -> tuple[Ints, Ints, Ints]:
    """The source and the step of the query that scores each statement, and its answer."""
    steps = _query_directions(view)[statements.relation]
    forward, source, target = steps % 2 == 0, statements.source, statements.target
    return ints(np.where(forward, source, target)), steps, ints(np.where(forward, target, source))
