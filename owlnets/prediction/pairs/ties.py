"""Top-k selection with seeded random tie-breaks that ignore identifiers and input order."""

import numpy as np

from owlnets.metrics import TIE_TOLERANCE
from owlnets.prediction.graph import Graph, Keys, Scores


def tie_break_keys(graph: Graph, keys: Keys) -> Scores:
    """A random number for each pair."""
    x, y = graph.ends(keys)
    own = graph.cached(_node_keys)
    return own.take(x, mode="wrap") * own.take(y, mode="wrap")


def _node_keys(graph: Graph) -> Scores:
    return graph.random(graph.size).integers(2**64, size=graph.size, dtype=np.uint64) | np.uint64(1)


def kth_best_score(scores: Scores, count: int) -> float:
    """The least score that is among the `count` best, or is tied with one of them."""
    return (
        np.partition(scores, -count)[-count] * (1 - TIE_TOLERANCE) if len(scores) > count else 0.0
    )


def top_k_pairs(graph: Graph, keys: Keys, scores: Scores, count: int) -> tuple[Keys, Scores]:
    """The `count` best, in no order."""
    if len(keys) <= count:
        return keys, scores
    lowest = kth_best_score(scores, count)
    chosen = scores > lowest * (1 + 2 * TIE_TOLERANCE)
    tied, room = np.flatnonzero(~chosen & (scores >= lowest)), count - int(chosen.sum())
    chosen[tied[np.argpartition(tie_break_keys(graph, keys[tied]), room - 1)[:room]]] = True
    return keys[chosen], scores[chosen]
