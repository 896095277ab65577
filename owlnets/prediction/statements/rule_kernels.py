"""Follow all the rules of a head from one node at once, sharing the steps that they begin with."""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from owlnets.prediction.sparse import Floats, Ints, Shortlist, keep_best, kernel
from owlnets.prediction.statements.adjacency import Adjacency, find_group

LONGEST = 6
# A path is dropped once a walk along its steps would take it less often than this, by its length.
_LEAST_SHARE = np.array([0, 1e-5, 2e-4, 5e-4, 1e-3, 1e-3, 1e-3], np.float32)
_WIDEST = 100_000
# A rule's record is kept apart for the ends that get more or less of its walks.
_SHARE_BANDS = (0.3, 0.06, 0.012)
BANDS = len(_SHARE_BANDS) + 1
_MOST_FIRINGS = 500_000
# The odds of all the nodes that no rule reaches, and Adagrad's rate.
_UNREACHED, _RATE = 20.0, 0.15


class Tree(NamedTuple):
    """The rules of each head as a prefix tree, in preorder from `starts[head]`.

    An entry adds one of `steps` at one of `depths`. `ends` is where its subtree ends.
    """

    starts: Ints
    steps: Ints
    depths: Ints
    ends: Ints


class Merits(NamedTuple):
    """For each rule: its `confidence` and its `weight` in each band, its `overall` confidence,
    the share of its walks that are `arriving` at an answer, and its hits as `support`."""

    confidence: Floats
    weight: Floats
    overall: Floats
    arriving: Floats
    support: Floats


class _Fronts(NamedTuple):
    """For each depth: how many nodes are reached, and for each its share of the walks and where
    on the depth before it was first reached from. `place` finds a node on the latest depth."""

    sizes: Ints
    nodes: Ints
    shares: Floats
    origins: Ints
    place: Ints
    passed: NDArray[np.bool_]


@kernel
def _new_fronts(size: int) -> _Fronts:
    shape = (LONGEST + 1, min(size, _WIDEST))
    return _Fronts(
        np.ones(LONGEST + 1, np.int32),
        np.zeros(shape, np.int32),
        np.ones(shape, np.float32),
        np.zeros(shape, np.int32),
        np.zeros(size, np.int32),
        np.zeros(size, np.bool_),
    )


@numba.njit(inline="always")
def _advance(edges: Adjacency, fronts: _Fronts, depth: int, step: int) -> int:
    """Take one step from the depth before, and give the number of nodes reached."""
    node_groups, _, steps, starts, targets, step_bits = edges
    sizes, nodes, shares, origins, place, passed = fronts
    count = 0
    for origin in range(sizes[depth - 1]):
        node = nodes[depth - 1, origin]
        if not (step_bits[node] >> (step & 63)) & 1:
            continue
        group = find_group(node_groups, steps, node, step)
        if group < 0:
            continue
        share = shares[depth - 1, origin] / np.float32(starts[group + 1] - starts[group])
        if share < _LEAST_SHARE[depth]:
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
    """Add to each rule's `record` of cases and hits by band, and to its `flow` of walks and
    hits."""
    fronts, known = _new_fronts(len(edges.step_bits)), np.full(len(edges.step_bits), -1, np.int32)
    nodes, shares = fronts.nodes, fronts.shares
    for question in range(len(sources)):
        nodes[0, 0], head = sources[question], heads[question]
        group = find_group(edges.node_groups, edges.steps, sources[question], head)
        for edge in range(edges.starts[group], edges.starts[group + 1]):
            known[edges.targets[edge]] = question
        rule = tree.starts[head]
        while rule < tree.starts[head + 1]:
            depth = tree.depths[rule]
            reached = _advance(edges, fronts, depth, tree.steps[rule])
            for place in range(reached):
                share, hit = shares[depth, place], known[nodes[depth, place]] == question
                record[rule, _band(share), 0] += 1
                record[rule, _band(share), 1] += hit
                flow[rule, 1] += share * hit
                flow[rule, 0] += share
            rule = rule + 1 if reached else tree.ends[rule]


@kernel
def apply_rules(
    edges: Adjacency, tree: Tree, merits: Merits, sources: Ints, heads: Ints, best: Shortlist
) -> None:
    """Fill `best` with the columns of `rules.FEATURES`, and last the number of the best rule."""
    size = len(edges.step_bits)
    fronts, touched = _new_fronts(size), np.empty(size, np.int32)
    scores = np.zeros((size, best.values.shape[2]), np.float32)
    nodes, shares = fronts.nodes, fronts.shares
    for question in range(len(sources)):
        nodes[0, 0], head, count = sources[question], heads[question], np.int64(0)
        rule = tree.starts[head]
        while rule < tree.starts[head + 1]:
            depth = tree.depths[rule]
            reached = _advance(edges, fronts, depth, tree.steps[rule])
            overall, arriving, support = (
                merits.overall[rule],
                merits.arriving[rule],
                merits.support[rule],
            )
            for place in range(reached if support else 0):
                end, share = nodes[depth, place], shares[depth, place]
                sure = merits.confidence[rule, _band(share)]
                if scores[end, 4] == 0:
                    touched[count] = end
                    count += 1
                if sure > scores[end, 1]:
                    scores[end, 8], scores[end, 14] = support, rule
                scores[end, 0] += sure * sure
                scores[end, 3] = max(scores[end, 3], min(scores[end, 2], sure))
                scores[end, 2] = max(scores[end, 2], min(scores[end, 1], sure))
                scores[end, 1] = max(scores[end, 1], sure)
                scores[end, 4] += 1
                scores[end, 5] += share * arriving
                scores[end, 6] = max(scores[end, 6], share * arriving)
                scores[end, 7] = max(scores[end, 7], overall)
                scores[end, 8 + min(depth, 4)] = max(scores[end, 8 + min(depth, 4)], sure)
                scores[end, 13] += merits.weight[rule, _band(share)]
            rule = rule + 1 if reached else tree.ends[rule]
        for place in range(count):
            scores[touched[place], 13] = np.exp(min(scores[touched[place], 13], 40) / 2)
        group = find_group(edges.node_groups, edges.steps, sources[question], head)
        for edge in range(edges.starts[group], edges.starts[group + 1] if group >= 0 else 0):
            scores[edges.targets[edge], 0] = 0
        keep_best(scores, touched, count, best, question)


@kernel
def fit_weights(edges: Adjacency, tree: Tree, sources: Ints, heads: Ints, weights: Floats) -> None:
    """One pass of Adagrad, so that the weights of the rules that reach a known answer add up to
    more than those of any other node. Rules that say the same then share their weight."""
    size, bands = len(edges.step_bits), weights.shape[1]
    fronts, squares = _new_fronts(size), np.full(weights.size, 0.1, np.float32)
    nodes, shares, flat = fronts.nodes, fronts.shares, weights.reshape(-1)
    fired, ends = np.empty(_MOST_FIRINGS, np.int32), np.empty(_MOST_FIRINGS, np.int32)
    odds, touched = np.zeros(size, np.float32), np.empty(size, np.int32)
    seen, known = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    gradient = np.zeros(weights.size, np.float32)
    for question in range(len(sources)):
        nodes[0, 0], head, firings, count = sources[question], heads[question], 0, 0
        group = find_group(edges.node_groups, edges.steps, sources[question], head)
        for edge in range(edges.starts[group], edges.starts[group + 1]):
            known[edges.targets[edge]] = question
        rule = tree.starts[head]
        while rule < tree.starts[head + 1]:
            depth = tree.depths[rule]
            reached = _advance(edges, fronts, depth, tree.steps[rule])
            for place in range(min(reached, _MOST_FIRINGS - firings)):
                end = nodes[depth, place]
                if seen[end] != question:
                    seen[end], odds[end], touched[count] = question, 0, end
                    count += 1
                fired[firings], ends[firings] = rule * bands + _band(shares[depth, place]), end
                odds[end] += flat[fired[firings]]
                firings += 1
            rule = rule + 1 if reached else tree.ends[rule]
        wrong, push, right = _UNREACHED, 0.0, 0
        for end in touched[:count]:
            odds[end] = np.exp(min(odds[end], 40))
            wrong += odds[end] * (known[end] != question)
        for end in touched[:count]:
            if known[end] == question:
                push, right = push + 1 / (odds[end] + wrong), right + 1
        if right == 0:
            continue
        for end in touched[:count]:
            odds[end] = -wrong / (odds[end] + wrong) if known[end] == question else push * odds[end]
        for firing in range(firings):
            gradient[fired[firing]] += odds[ends[firing]]
        for weight in range(tree.starts[head] * bands, tree.starts[head + 1] * bands):
            change, gradient[weight] = gradient[weight] / np.sqrt(right), 0
            squares[weight] += change * change
            flat[weight] -= _RATE * change / np.sqrt(squares[weight])
