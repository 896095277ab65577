"""The best links as one list, in which no link repeats or contradicts another."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from owlnets.prediction import novelty
from owlnets.prediction.graph import UNTYPED, Graph, Keys, Nodes, Statements, is_among
from owlnets.prediction.scoring import Scored, StatementScorer

_MIN_RANKED = 200
_AT_ONCE = 2000


class TopLinks:
    """Caches the scorer's ranking, so that later lists are cheap."""

    def __init__(self, scorer: StatementScorer) -> None:
        self._scorer = scorer
        self._rankings: dict[bytes, tuple[int, Scored]] = {}

    def __call__(
        self,
        top: int,
        relations: Nodes,
        around: Nodes | None = None,
        barred: Keys | None = None,
        max_per_node: int | None = None,
    ) -> Scored:
        graph, count = self._scorer.graph, max(2 * top, _MIN_RANKED)
        while True:
            ranked = self._ranking(count, relations, around)
            is_whole = len(ranked) < count
            if barred is not None:
                keys = graph.keys(ranked.statements.source, ranked.statements.target)
                ranked = ranked[~is_among(keys, barred)]
            chosen = _chosen(graph, ranked.statements, top, max_per_node, around)
            if len(chosen) == top or is_whole:
                return ranked[chosen]
            count = 8 * max(count, len(ranked))

    def _ranking(self, count: int, relations: Nodes, around: Nodes | None) -> Scored:
        if around is not None:
            return self._scorer.best(count, relations, around)
        key = relations.tobytes()
        asked, ranked = self._rankings.get(key, (0, Scored.joined([])))
        if count > max(asked, len(ranked)) and len(ranked) >= asked:
            ranked = self._scorer.best(count, relations, None)
            self._rankings[key] = count, ranked
        return ranked


def _chosen(
    graph: Graph, ranked: Statements, top: int, max_per_node: int | None, around: Nodes | None
) -> Nodes:
    """The indices of the first `top` statements that earlier ones neither imply nor contradict.

    `max_per_node` does not apply to the nodes in `around`.
    """
    has_logic = novelty.has_logic(graph)
    if not has_logic and not max_per_node and graph.two_way.all():
        return np.arange(min(top, len(ranked)))
    selection, rows = graph.cached(novelty.logic).selection(), graph.numbering.rows
    reciprocal, free = (
        graph.cached(novelty.reciprocal),
        set(() if around is None else around.tolist()),
    )
    chosen, listed, counts = [], set(), Counter[int]()
    for place, (source, relation, target) in enumerate(_rows(ranked)):
        limited = {source, target} - free
        if max_per_node and any(counts[node] >= max_per_node for node in limited):
            continue
        if not reciprocal[relation] and (target, relation, source) in listed:
            continue
        if has_logic and relation != UNTYPED:
            relation_type = graph.relations[relation]
            if not selection.offer(
                relation_type.edge_type, relation_type.relation, rows[source], rows[target]
            ):
                continue
        chosen.append(place)
        listed.add((source, relation, target))
        counts.update(limited)
        if len(chosen) == top:
            break
    return np.array(chosen, np.int64)


def _rows(statements: Statements) -> Iterator[tuple[int, int, int]]:
    for start in range(0, len(statements), _AT_ONCE):
        part = statements[start : start + _AT_ONCE]
        yield from zip(
            part.source.tolist(), part.relation.tolist(), part.target.tolist(), strict=True
        )
