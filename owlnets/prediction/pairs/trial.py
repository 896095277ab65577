"""One evaluation trial: rank the true pairs (positives) against all other candidates."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from owlnets import parallel
from owlnets.metrics import Ranking
from owlnets.prediction.graph import Graph, Keys, Mask, Nodes, Scores
from owlnets.prediction.pairs.blocks import Block, in_blocks
from owlnets.prediction.pairs.candidates import CandidatePairs, RoleFilter
from owlnets.prediction.pairs.scorer import PairScorer

# Above the 257 million pairs of the paper's largest network.
MAX_PAIRS = 300_000_000
# When sampling, the positives come from at least this many owners.
_MIN_ROWS_OF_POSITIVES = 256
# The scorer's place in the list, the group (None for all together), and whether both ends have an
# edge.
_Part = tuple[int, Any, bool]


@dataclass(frozen=True)
class TrialResult:
    """`attached` keeps to the pairs whose two ends both have an edge.

    Where the candidates were sampled, the rankings are those of a random `share` of all pairs.
    """

    scorer: int
    group: Any
    overall: Ranking
    attached: Ranking
    share: float
    is_exact: bool


@dataclass(frozen=True)
class _RankingTask:
    candidates: CandidatePairs
    scorers: Sequence[PairScorer]
    positives: Sequence[Scores]
    fits: Mapping[Any, RoleFilter]


def trial(
    graph: Graph,
    scorers: Sequence[PairScorer],
    true: Keys,
    groups: Mapping[Any, tuple[Nodes, Keys]],
    max_pairs: int,
) -> Iterator[TrialResult]:
    """Rank the `true` pairs with each scorer: overall, and within each of the `groups`.

    A group is some relations and their true pairs. Above `max_pairs` candidates, a sample of the
    true pairs is ranked against the candidates of a random sample of owners.
    """
    candidates = CandidatePairs(graph, np.r_[graph.linked, true])
    owners, owners_share = _sample(candidates, max_pairs)
    x, y = candidates.owner_first(*graph.ends(true))
    taken = np.arange(len(x)) if owners_share == 1 else _within_rows(graph, x, len(owners))
    share = len(taken) / len(x) if len(x) else 1.0
    x, y, true = x[taken], y[taken], true[taken]
    fits = {
        name: RoleFilter(graph.size, [graph.relations[number] for number in relations])
        for name, (relations, _) in groups.items()
    }
    task = _RankingTask(
        candidates, scorers, [scorer.score_pairs(graph, x, y) for scorer in scorers], fits
    )
    totals: dict[_Part, Ranking] = {}
    for part in parallel.each(_rank_block, task, in_blocks(graph, owners), "Ranking candidates"):
        totals = {key: totals[key] + ranking for key, ranking in part.items()} if totals else part
    attached = (graph.degree[x] > 0) & (graph.degree[y] > 0)
    for name, (_, keys) in [(None, (None, true)), *groups.items()]:
        own = np.isin(true, keys)
        for number in range(len(scorers)):
            inner, outer = (
                totals[number, name, side].scaled(share / owners_share) for side in (True, False)
            )
            rankings = (inner + outer).only(own), inner.only(own & attached)
            yield TrialResult(number, name, *rankings, share, is_exact=owners_share == 1)


def _within_rows(graph: Graph, owners: Nodes, rows: int) -> Nodes:
    """The indices of a random sample of pairs that has about `rows` distinct owners.

    Sampling the owners instead would take all of a hub's pairs or none.
    """
    order = graph.random(len(owners), rows).permutation(len(owners))
    firsts = np.sort(np.unique(owners[order], return_index=True)[1])
    end = np.r_[firsts, len(order)][min(max(rows, _MIN_ROWS_OF_POSITIVES), len(firsts))]
    return np.sort(order[:end])


def _sample(candidates: CandidatePairs, max_pairs: int) -> tuple[Nodes, float]:
    owners, total = candidates.owners, int(candidates.counts().sum())
    if total <= max_pairs:
        return owners, 1.0
    count = max(1, len(owners) * max_pairs // total)
    random = candidates.graph.random(len(owners), int(candidates.graph.linked.sum() % 2**32))
    return owners[np.sort(random.choice(len(owners), count, replace=False))], count / len(owners)


def _rank_block(task: _RankingTask, nodes: Nodes) -> dict[_Part, Ranking]:
    graph = task.candidates.graph
    block, chosen = Block(graph, nodes), task.candidates.owned_by(nodes)
    attached = (graph.degree > 0)[:, None] & (graph.degree[nodes] > 0)
    typed = {name: fit.columns(nodes) for name, fit in task.fits.items()}
    return {
        (number, name, inner): ranking
        for inner in (True, False)
        for number, name, ranking in _rank_cells(task, block, chosen & (attached == inner), typed)
    }


def _rank_cells(
    task: _RankingTask, block: Block, chosen: Mask, typed: Mapping[Any, Mask]
) -> Iterator[tuple[int, Any, Ranking]]:
    by_reach = defaultdict(list)
    for number, scorer in enumerate(task.scorers):
        by_reach[scorer.local].append(number)
    count, typed_counts = (
        np.count_nonzero(chosen),
        {name: np.count_nonzero(chosen & typed[name]) for name in typed},
    )
    for local, numbers in by_reach.items():
        pairs = block.near(chosen) if local else block.pairs(chosen)
        fitting = {name: pairs.pick(cells) for name, cells in typed.items()}
        for number in numbers:
            scores = task.scorers[number](pairs) if len(pairs) else np.zeros(0)
            positives = task.positives[number]
            yield number, None, Ranking.of(positives, scores, zeros=int(count) - len(scores))
            for name, fits in fitting.items():
                yield (
                    number,
                    name,
                    Ranking.of(positives, scores[fits], zeros=int(typed_counts[name] - fits.sum())),
                )
