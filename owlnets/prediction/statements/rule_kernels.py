"""Numba kernels that evaluate all the path rules of a head from a node, sharing prefixes.

A reached node's *share* is the probability that a random walk along the rule's body ends there.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from owlnets.prediction.sparse import Floats, Ints, Shortlist, keep_best, kernel
from owlnets.prediction.statements.adjacency import Adjacency, find_group

LONGEST = 6
# By path length: the share below which a path is pruned.
_MIN_SHARE = np.array([0, 1e-5, 2e-4, 5e-4, 1e-3, 1e-3, 1e-3], np.float32)
_WIDEST = 100_000
# Confidence is estimated separately in each of these *bands* (bins) of the share.
_SHARE_BANDS = (0.3, 0.06, 0.012)
BANDS = len(_SHARE_BANDS) + 1
_MAX_FIRINGS = 500_000
# The softmax mass of all the nodes that no rule reaches, and Adagrad's learning rate.
_UNREACHED, _RATE = 20.0, 0.15
# The columns that `apply_rules` fills: those of `rules.FEATURES`, then the best rule's number.
_SQUARES, _BEST, _SECOND, _THIRD, _COUNT, _FLOW, _BEST_FLOW, _OVERALL, _SUPPORT = range(9)
_BY_LENGTH, _WEIGHTED, _RULE = 9, 13, 14


class Tree(NamedTuple):
    """The rules of each head as a prefix tree, in preorder from `starts[head]`.

    An entry adds one of `steps` at one of `depths`. `ends` is where its subtree ends.
    """

    starts: Ints
    steps: Ints
    depths: Ints
    ends: Ints


class RuleStatistics(NamedTuple):
    """For each rule: `confidence` and learned `weight` by band, and its `overall` confidence.

    `walk_precision` is the fraction of its walks that end at a known answer; `support` is its hits.
    """

    confidence: Floats
    weight: Floats
    overall: Floats
    walk_precision: Floats
    support: Floats


class _Frontiers(NamedTuple):
    """The breadth-first frontier at each depth: its size, its `nodes` and their `shares`.

    `origins` is a node's predecessor, as an index into the previous frontier. `place` is a node's
    index in the latest frontier, and `passed` marks the nodes of the current path.
    """

    sizes: Ints
    nodes: Ints
    shares: Floats
    origins: Ints
    place: Ints
    passed: NDArray[np.bool_]


@kernel
def _new_frontiers(size: int) -> _Frontiers:
    shape = (LONGEST + 1, min(size, _WIDEST))
    return _Frontiers(
        np.ones(LONGEST + 1, np.int32),
        np.zeros(shape, np.int32),
        np.ones(shape, np.float32),
        np.zeros(shape, np.int32),
        np.zeros(size, np.int32),
        np.zeros(size, np.bool_),
    )


@numba.njit(inline="always")
def _advance(edges: Adjacency, frontiers: _Frontiers, depth: int, step: int) -> int:
    """Expand the previous frontier along `step`. Returns the size of the new one."""
    node_groups, _, steps, starts, targets, step_bits = edges
    sizes, nodes, shares, origins, place, passed = frontiers
    count = 0
    for origin in range(sizes[depth - 1]):
        node = nodes[depth - 1, origin]
        if not (step_bits[node] >> (step & 63)) & 1:
            continue
        group = find_group(node_groups, steps, node, step)
        if group < 0:
            continue
        share = shares[depth - 1, origin] / np.float32(starts[group + 1] - starts[group])
        if share < _MIN_SHARE[depth]:
            continue
        # A path may not return to a node that it has passed, so these are marked.
        back = origin
        for before in range(depth - 1, -1, -1):
            passed[nodes[before, back]], back = True, origins[before, back]
        for edge in range(starts[group], starts[group + 1]):
            end = targets[edge]
            if passed[end]:
                continue
            if place[end] < count and nodes[depth, place[end]] == end:
                shares[depth, place[end]] += share
            else:
                place[end], nodes[depth, count] = count, end
                shares[depth, count], origins[depth, count] = share, origin
                count += 1
        back = origin
        for before in range(depth - 1, -1, -1):
            passed[nodes[before, back]], back = False, origins[before, back]
    sizes[depth] = count
    return count


@numba.njit(inline="always")
def _band(share: float) -> int:
    return (share < _SHARE_BANDS[0]) + (share < _SHARE_BANDS[1]) + (share < _SHARE_BANDS[2])


@kernel
def count_cases(
    edges: Adjacency, tree: Tree, sources: Ints, heads: Ints, record: Floats, flow: Floats
) -> None:
    """Add each rule's cases and hits to `record`, by band, and to `flow`, weighted by share."""
    frontiers, known = (
        _new_frontiers(len(edges.step_bits)),
        np.full(len(edges.step_bits), -1, np.int32),
    )
    nodes, shares = frontiers.nodes, frontiers.shares
    for query in range(len(sources)):
        nodes[0, 0], head = sources[query], heads[query]
        group = find_group(edges.node_groups, edges.steps, sources[query], head)
        for edge in range(edges.starts[group], edges.starts[group + 1]):
            known[edges.targets[edge]] = query
        rule = tree.starts[head]
        while rule < tree.starts[head + 1]:
            depth = tree.depths[rule]
            reached = _advance(edges, frontiers, depth, tree.steps[rule])
            for place in range(reached):
                share, hit = shares[depth, place], known[nodes[depth, place]] == query
                record[rule, _band(share), 0] += 1
                record[rule, _band(share), 1] += hit
                flow[rule, 1] += share * hit
                flow[rule, 0] += share
            rule = rule + 1 if reached else tree.ends[rule]


@kernel
def apply_rules(
    edges: Adjacency,
    tree: Tree,
    statistics: RuleStatistics,
    sources: Ints,
    heads: Ints,
    best: Shortlist,
) -> None:
    """Fill `best` with each query's top new answers, and their rule features."""
    size = len(edges.step_bits)
    frontiers, touched = _new_frontiers(size), np.empty(size, np.int32)
    scores = np.zeros((size, best.values.shape[2]), np.float32)
    nodes, shares = frontiers.nodes, frontiers.shares
    for query in range(len(sources)):
        nodes[0, 0], head, count = sources[query], heads[query], np.int64(0)
        rule = tree.starts[head]
        while rule < tree.starts[head + 1]:
            depth = tree.depths[rule]
            reached = _advance(edges, frontiers, depth, tree.steps[rule])
            overall, walk_precision, support = (
                statistics.overall[rule],
                statistics.walk_precision[rule],
                statistics.support[rule],
            )
            by_length = _BY_LENGTH + min(depth, 4) - 1
            for place in range(reached if support else 0):
                end, share = nodes[depth, place], shares[depth, place]
                confidence = statistics.confidence[rule, _band(share)]
                if scores[end, _COUNT] == 0:
                    touched[count] = end
                    count += 1
                if confidence > scores[end, _BEST]:
                    scores[end, _SUPPORT], scores[end, _RULE] = support, rule
                scores[end, _SQUARES] += confidence * confidence
                scores[end, _THIRD] = max(
                    scores[end, _THIRD], min(scores[end, _SECOND], confidence)
                )
                scores[end, _SECOND] = max(
                    scores[end, _SECOND], min(scores[end, _BEST], confidence)
                )
                scores[end, _BEST] = max(scores[end, _BEST], confidence)
                scores[end, _COUNT] += 1
                scores[end, _FLOW] += share * walk_precision
                scores[end, _BEST_FLOW] = max(scores[end, _BEST_FLOW], share * walk_precision)
                scores[end, _OVERALL] = max(scores[end, _OVERALL], overall)
                scores[end, by_length] = max(scores[end, by_length], confidence)
                scores[end, _WEIGHTED] += statistics.weight[rule, _band(share)]
            rule = rule + 1 if reached else tree.ends[rule]
        for place in range(count):
            scores[touched[place], _WEIGHTED] = np.exp(
                min(scores[touched[place], _WEIGHTED], 40) / 2
            )
        group = find_group(edges.node_groups, edges.steps, sources[query], head)
        for edge in range(edges.starts[group], edges.starts[group + 1] if group >= 0 else 0):
            scores[edges.targets[edge], _SQUARES] = 0
        keep_best(scores, touched, count, best, query)


@kernel
def fit_weights(edges: Adjacency, tree: Tree, sources: Ints, heads: Ints, weights: Floats) -> None:
    """Learn the rule weights by one pass of Adagrad on a softmax loss over the reached nodes.

    A node's logit is the sum of the weights of the rules that reach it, so redundant rules share
    their weight.
    """
    size, bands = len(edges.step_bits), weights.shape[1]
    frontiers, squares = _new_frontiers(size), np.full(weights.size, 0.1, np.float32)
    nodes, shares, flat = frontiers.nodes, frontiers.shares, weights.reshape(-1)
    fired, ends = np.empty(_MAX_FIRINGS, np.int32), np.empty(_MAX_FIRINGS, np.int32)
    odds, touched = np.zeros(size, np.float32), np.empty(size, np.int32)
    seen, known = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    gradient = np.zeros(weights.size, np.float32)
    for query in range(len(sources)):
        nodes[0, 0], head, firings, count = sources[query], heads[query], 0, 0
        group = find_group(edges.node_groups, edges.steps, sources[query], head)
        for edge in range(edges.starts[group], edges.starts[group + 1]):
            known[edges.targets[edge]] = query
        rule = tree.starts[head]
        while rule < tree.starts[head + 1]:
            depth = tree.depths[rule]
            reached = _advance(edges, frontiers, depth, tree.steps[rule])
            for place in range(min(reached, _MAX_FIRINGS - firings)):
                end = nodes[depth, place]
                if seen[end] != query:
                    seen[end], odds[end], touched[count] = query, 0, end
                    count += 1
                fired[firings], ends[firings] = rule * bands + _band(shares[depth, place]), end
                odds[end] += flat[fired[firings]]
                firings += 1
            rule = rule + 1 if reached else tree.ends[rule]
        wrong, push, right = _UNREACHED, 0.0, 0
        for end in touched[:count]:
            odds[end] = np.exp(min(odds[end], 40))
            wrong += odds[end] * (known[end] != query)
        for end in touched[:count]:
            if known[end] == query:
                push, right = push + 1 / (odds[end] + wrong), right + 1
        if right == 0:
            continue
        for end in touched[:count]:
            odds[end] = -wrong / (odds[end] + wrong) if known[end] == query else push * odds[end]
        for firing in range(firings):
            gradient[fired[firing]] += odds[ends[firing]]
        for weight in range(tree.starts[head] * bands, tree.starts[head + 1] * bands):
            change, gradient[weight] = gradient[weight] / np.sqrt(right), 0
            squares[weight] += change * change
            flat[weight] -= _RATE * change / np.sqrt(squares[weight])
