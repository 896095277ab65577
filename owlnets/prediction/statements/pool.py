"""The questions that are worth asking. Every node with every relation would be too many."""

import numpy as np
from scipy.sparse import csr_array

from owlnets import parallel
from owlnets.prediction.graph import (
    Keys,
    Mask,
    Nodes,
    Scores,
    Statements,
    places_in_groups,
    ratio,
    scaled,
)
from owlnets.prediction.novelty import is_implied
from owlnets.prediction.sparse import Ints, ints, ones, top_of_product
from owlnets.prediction.statements.rules import FEATURES, Rules
from owlnets.prediction.statements.view import GraphView, statements_of

# Beside the steps that a node has: so many that go with those, so many that its neighbours have,
# and so many whose surest rules start with them.
_FURTHER_STEPS = 4
_LEAST_PROMISE = 0.05
_MOST_ASKED, _MOST_SCREENED = 10_000, 150_000
_SCREENED_AT_ONCE, _SCREENED_ANSWERS = 2000, 12
_SURE = 0.15
_BEST_RULE = FEATURES.index("best rule")
_ROOT_SHARE = 0.01
_BACKWARDS_FROM = 3


def likely_questions(view: GraphView) -> tuple[Keys, Scores]:
    """Questions as `step * size + source`, in order, and roughly how promising each is."""
    own = view.has_step
    mean = scaled(own, ratio(1, np.diff(own.indptr)))
    promise = csr_array(own * 0.5)
    leads = ((mean, csr_array(view.given.T)), (view.walk, own * 0.5), (own, view.rules.openings()))
    for left, right in leads:
        promise = promise.maximum(
            top_of_product(left, right, _FURTHER_STEPS, own).matrix(view.steps)
        )
    # A node without an edge may lack any of the commonest steps.
    alone = np.flatnonzero(view.degree[: view.graph.size] == 0)
    common = np.argsort(-own.sum(axis=0), kind="stable")[:_FURTHER_STEPS]
    node, step = np.repeat(alone, len(common)), np.tile(common, len(alone))
    promise = promise.maximum(ones(node, step, own.shape) * 0.5)
    if view.wording:
        source, step, confidence = view.wording.suggestions.surest()
        promise = promise.maximum(csr_array((confidence, (source, step)), shape=own.shape))
    cells = csr_array(promise.T).sorted_indices().tocoo()
    masks, sides = view.graph.allowed_ends
    may_start = masks[sides.ravel()[cells.row], cells.col]
    may_start |= (view.inverse[cells.row] == cells.row) & masks[
        sides.ravel()[cells.row ^ 1], cells.col
    ]
    chosen = may_start & (cells.data >= _LEAST_PROMISE)
    return (cells.row.astype(np.int64) * view.size + cells.col)[chosen], cells.data[chosen]


def promising(view: GraphView, relations: Nodes, count: int) -> Keys:
    """The questions to put for the best `count` statements: each relation from one end only.

    Where they are many, those on which a rule or a pattern is surest.
    """
    keys, promise = likely_questions(view)
    steps = keys // view.size
    own = np.isin(steps // 2, relations) & is_asking(view, steps)
    # A class with no parent and much of the network below it is a root, and no orphan.
    is_large = view.ancestors.sum(axis=0) > max(_ROOT_SHARE * view.size, 10)
    own &= ~(asks_for_an_orphan(view, keys) & is_large[keys % view.size])
    keys, promise = keys[own], promise[own]
    most = max(_MOST_ASKED, min(count, _MOST_SCREENED) // 2)
    if len(keys) <= most:
        return keys
    lot = view.graph.random(len(keys)).random(len(keys))
    keys = np.sort(keys[np.lexsort((lot, -promise))[:_MOST_SCREENED]])
    batches = np.array_split(keys, 1 + len(keys) // _SCREENED_AT_ONCE)
    shared = view, view.rules.above(_SURE)
    sureness = np.concatenate(list(parallel.each(_sureness, shared, batches, "Choosing questions")))
    # Rules are surer for some relations than for others, and those must not crowd the rest out.
    order = np.lexsort((lot[: len(keys)], -sureness, keys // view.size))
    keys, sureness, steps = keys[order], sureness[order], keys[order] // view.size
    turn = places_in_groups(steps) / np.sqrt(view.step_facts["step edges"][steps] + 1)
    return np.sort(keys[np.lexsort((turn, sureness < _SURE))[:most]])


def _sureness(shared: tuple[GraphView, Rules], keys: Keys) -> Scores:
    """The strongest support that rules or words give to a novel answer to each question."""
    view, rules = shared
    steps, sources = map(ints, np.divmod(keys, view.size))
    best = rules.apply(view.paths, sources, steps, _SCREENED_ANSWERS)
    question, place = np.nonzero(best.nodes >= 0)
    node, support = best.nodes[question, place], best.values[question, place, _BEST_RULE]
    if view.wording:
        asked, table = view.wording.suggestions.of(sources, steps, _SCREENED_ANSWERS)
        question, node = np.r_[question, asked], np.r_[node, table["target"].to_numpy()]
        support = np.r_[support, table["confidence"].to_numpy()]
    novel = ~is_implied(view.graph, statements_of(sources[question], steps[question], node))
    sureness = np.zeros(len(keys))
    np.maximum.at(sureness, question[novel], support[novel])
    return sureness


def asks_for_an_orphan(view: GraphView, keys: Keys) -> Mask:
    """Whether each question asks for the parent of a class that has none."""
    steps, sources = np.divmod(keys, view.size)
    return view.step_facts["upward"][steps] & (np.diff(view.parents.indptr)[sources] == 0)


def is_asking(view: GraphView, steps: Nodes) -> Mask:
    return steps == _asking_steps(view)[steps // 2]


def _asking_steps(view: GraphView) -> Ints:
    """For each relation, the step that has fewer answers: a class has fewer parents than
    children."""
    forward = np.arange(0, view.steps, 2)
    fan_out, fan_in = (view.step_facts[name][forward] for name in ("fan-out", "fan-in"))
    return ints(np.where(fan_out > _BACKWARDS_FROM * fan_in, view.inverse[forward], forward))


def asked_as(view: GraphView, statements: Statements) -> tuple[Ints, Ints, Ints]:
    """The source and the step of the question that scores each statement, and its answer."""
    steps = _asking_steps(view)[statements.relation]
    forward, source, target = steps % 2 == 0, statements.source, statements.target
    return ints(np.where(forward, source, target)), steps, ints(np.where(forward, target, source))
