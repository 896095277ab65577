"""The best-scoring pairs among the candidates, found without holding the rest."""

import numpy as np

from owlnets import parallel
from owlnets.metrics import TIE_TOLERANCE
from owlnets.prediction.candidates import Candidates
from owlnets.prediction.formulas import Scorer
from owlnets.prediction.graph import Graph, Keys, Nodes, Scores
from owlnets.prediction.pairs import Block, in_blocks
from owlnets.prediction.scoring import prepare


def lots(graph: Graph, keys: Keys) -> Scores:
    """A random number for each pair, to break ties with."""
    x, y = graph.ends(keys)
    own = graph.once(_node_lots)
    return own[x] * own[y]


def _node_lots(graph: Graph) -> Scores:
    return graph.random(graph.size).integers(2**64, size=graph.size, dtype=np.uint64) | np.uint64(1)


def best_of(graph: Graph, keys: Keys, scores: Scores, count: int) -> tuple[Keys, Scores]:
    """The `count` best, in no order."""
    if len(keys) <= count:
        return keys, scores
    cut = np.partition(scores, -count)[-count]
    above = scores > cut * (1 + TIE_TOLERANCE)
    tied = np.flatnonzero(~above & (scores >= cut * (1 - TIE_TOLERANCE)))
    room = count - int(above.sum())
    above[tied[np.argpartition(lots(graph, keys[tied]), room - 1)[:room]]] = True
    return keys[above], scores[above]


def leaders(candidates: Candidates, scorer: Scorer, count: int) -> tuple[Keys, Scores]:
    graph = candidates.graph
    prepare(graph, [scorer])
    blocks = in_blocks(graph, candidates.owners)
    for near_only in (True, False) if scorer.local else (False,):
        keys, scores = np.zeros(0, np.int64), np.zeros(0)
        for more_keys, more in parallel.each(_lead, (candidates, scorer, count, near_only), blocks, "Scoring pairs"):
            keys, scores = best_of(graph, np.r_[keys, more_keys], np.r_[scores, more], count)
        if len(keys) == count:
            break
    return keys, scores


def _lead(shared: tuple[Candidates, Scorer, int, bool], nodes: Nodes) -> tuple[Keys, Scores]:
    candidates, scorer, count, near_only = shared
    graph = candidates.graph
    block, chosen = Block(graph, nodes), candidates.owned_by(nodes)
    pairs = block.near(chosen) if near_only else block.pairs(chosen)
    return best_of(graph, graph.keys(pairs.x, pairs.y), scorer(pairs) if len(pairs) else np.zeros(0), count)
