"""Find the bodies of path rules by random walks, as AnyBURL does (Meilicke et al. 2019)."""

import numba
import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets.prediction.sparse import Ints, ints, kernel
from owlnets.prediction.statements.adjacency import Adjacency
from owlnets.prediction.statements.effort import Effort

_WALKS_PER_EDGE, _MAX_WALKS = 100, 4_000_000
_MIN_RULES = 20


def mine(
    edges: Adjacency, heads: int, effort: Effort, random: np.random.Generator
) -> tuple[Ints, Ints]:
    """Sample rules. Returns their heads, and the steps of their bodies, padded with -1.

    A rule gains for each node from which it reaches a known answer, and gains more if the path
    branches little (its `width`). Steps numbered from `heads` on are `view.EXTRA_STEPS`. A body
    that has some is limited to a length of 5, with each of them counted twice.
    """
    base = int(edges.steps.max(initial=0)) + 2
    longest = min(effort.max_rule_length, int(62 / np.log2(base)))
    sizes = np.bincount(edges.steps, edges.sizes, heads)[:heads]
    degree = np.bincount(edges.nodes, edges.sizes * (edges.steps < heads), len(edges.step_bits))
    total = min(_WALKS_PER_EDGE * sizes.sum(), _MAX_WALKS)
    walks = (total * np.sqrt(degree) / max(np.sqrt(degree).sum(), 1)).astype(np.int32)
    found = np.empty((4, 2 * int(total)), np.int64)
    count = _walk(edges, heads, walks, longest, base, random.integers(1, 2**62), found)
    quota = pl.lit(
        pl.Series(np.clip(5 * np.sqrt(sizes), _MIN_RULES, effort.max_rules_per_head))
    ).gather(pl.col("head"))
    # Integers, so that the sum does not depend on the order of addition.
    gain = (1000 / pl.col("width").min() ** 0.25).cast(pl.Int64)
    rules = (
        pl.DataFrame(dict(zip(("node", "head", "body", "width"), found[:, :count], strict=True)))
        .group_by("head", "body", "node")
        .agg(gain=gain)
        .group_by("head", "body")
        .agg(pl.col("gain").sum(), support=pl.len())
        .filter(pl.col("support") >= 2)
        .sort("head", "gain", "body", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("head") < quota)
    )
    digits = rules["body"].to_numpy()[:, None] // base ** np.arange(longest) % base
    return ints(rules["head"].to_numpy()), ints(digits - 1)


@numba.njit(inline="always")
def _draw(state: int, count: int) -> tuple[int, int]:
    """The next state of a linear congruential generator, and a number below `count`."""
    state = state * 6364136223846793005 + 1442695040888963407
    return state, (((state >> 32) & 0xFFFFFFFF) * count) >> 32


@kernel
def _walk(
    edges: Adjacency, heads: int, walks: Ints, longest: int, base: int, state: int, found: NDArray
) -> int:
    """Record the start, head, body and width of each walk that meets a neighbour of its start."""
    node_groups, _, steps, starts, targets, _ = edges
    # The edges from the start to each node, as linked lists.
    latest, earlier = np.full(len(walks), -1, np.int32), np.empty(len(targets), np.int32)
    step_of, path, count = np.empty(len(targets), np.int32), np.empty(longest + 1, np.int32), 0
    for start in range(len(walks)):
        for group in range(node_groups[start], node_groups[start + 1]):
            for edge in range(starts[group], starts[group + 1] if steps[group] < heads else 0):
                earlier[edge], step_of[edge] = latest[targets[edge]], steps[group]
                latest[targets[edge]] = edge
        room, path[0] = count + 2 * walks[start], start
        for _ in range(walks[start]):
            body, digit, width, extra = 0, 1, 1, 0
            for length in range(1, longest + 1):
                node = path[length - 1]
                state, group = _draw(state, node_groups[node + 1] - node_groups[node])
                group += node_groups[node]
                state, edge = _draw(state, starts[group + 1] - starts[group])
                path[length], repeats = targets[starts[group] + edge], False
                for before in range(length):
                    repeats |= path[before] == path[length]
                extra += steps[group] >= heads
                if repeats or (extra and length + extra > 5):
                    break
                body, digit = body + digit * (steps[group] + 1), digit * base
                width = min(width * (starts[group + 1] - starts[group]), 1 << 30)
                edge = latest[path[length]]
                while edge >= 0 and count < room:
                    if body != step_of[edge] + 1:
                        found[0, count], found[1, count] = start, step_of[edge]
                        found[2, count], found[3, count] = body, width
                        count += 1
                    edge = earlier[edge]
        for edge in range(starts[node_groups[start]], starts[node_groups[start + 1]]):
            latest[targets[edge]] = -1
    return count
