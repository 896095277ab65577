"""Scored links, by node number: the best of all, or those of a given list."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from owlnets.prediction.candidates import Candidates
from owlnets.prediction.graph import Graph, Keys, Nodes, Scores, entries
from owlnets.prediction.relations import (
    in_batches,
    is_open,
    likeliest_to_gain,
    options,
    spent_pairs,
)
from owlnets.prediction.scorer import Scorer
from owlnets.prediction.ties import lots

# Without this, one pair of an ontology with fifty properties would fill a ranking.
MOST_LINKS_OF_A_PAIR = 3
_SPARE_PAIRS = 200
# A learned score is the pair's times its edge type's, so a link among the best may come from far down the pairs.
_SPARE_PAIRS_TO_RELATE = 10_000
# Each pair may be any kind of link, either way round. Among hundreds of kinds, this bounds the pairs to relate.
_MOST_OPTIONS = 3_000_000


def best_links(
    graph: Graph, scorer: Scorer, top: int, kinds: Sequence[int] | None, around: Nodes | None
) -> pl.DataFrame:
    """`source`, `target`, `kind` and `score`, best first. `kind` is null where no edge type fits the pair."""
    fitting = None if kinds is None else [graph.kinds[kind] for kind in kinds]
    candidates = Candidates(graph, spent_pairs(graph, kinds), fitting, around)
    linked, spare = graph.linked[:0], _SPARE_PAIRS
    if scorer.learned:
        most = max(_SPARE_PAIRS, _MOST_OPTIONS // (2 * len(graph.kinds)))
        linked = likeliest_to_gain(
            graph, graph.linked[candidates.hold(*graph.ends(graph.linked))], max(most, top)
        )
        spare = min(most, _SPARE_PAIRS_TO_RELATE)
        # Hidden edges teach that a node with no edge lacks one. Of a node that really has none, nothing is known.
        candidates = Candidates(graph, graph.linked, fitting, around, attached=around is None)
    count = 2 * top + spare
    while True:
        found, scores = scorer.leaders(candidates, count)
        keys, scores = np.r_[found, linked], np.r_[scores, np.ones(len(linked))]
        batches = (
            _links(graph, scorer, keys[part], scores[part], kinds)
            for part in in_batches(graph, len(keys))
        )
        links = _in_order(pl.concat(_in_order(batch).head(top) for batch in batches))
        if links.height >= top or len(found) < count:
            return links.head(top).drop("lot")
        count *= 8


def _in_order(links: pl.DataFrame) -> pl.DataFrame:
    return links.sort("score", "lot", descending=[True, False], maintain_order=True)


def _links(
    graph: Graph, scorer: Scorer, keys: Keys, scores: Scores, kinds: Sequence[int] | None
) -> pl.DataFrame:
    x, y = graph.ends(keys)
    every = _scored(scorer, options(graph, x, y), scores)
    links = every.filter(
        is_open(graph, every), True if kinds is None else pl.col("kind").is_in(kinds)
    )
    if not scorer.learned:
        links = links.unique(["pair", "kind"], keep="first", maintain_order=True)
    pairs = pl.DataFrame({"pair": np.arange(len(keys)), "source": x, "target": y, "score": scores})
    untyped = pairs.join(every, on="pair", how="anti", maintain_order="left")
    links = pl.concat(
        [links.filter(pl.int_range(pl.len()).over("pair") < MOST_LINKS_OF_A_PAIR), untyped],
        how="diagonal",
    )
    lot = lots(graph, keys[links["pair"].to_numpy()])
    return links.select("source", "target", "kind", pl.col("score").round_sig_figs(12), lot=lot)


def _scored(scorer: Scorer, links: pl.DataFrame, pair_scores: Scores) -> pl.DataFrame:
    """Some `options` with their `score`, the likeliest first."""
    scores = np.asarray(
        scorer.link_scores(links, pair_scores[links["pair"].to_numpy()]), np.float64
    )
    return links.with_columns(score=scores).sort(
        "score", "affinity", descending=True, maintain_order=True
    )


def listed_links(graph: Graph, scorer: Scorer, asked: pl.DataFrame) -> pl.DataFrame:
    """`kind`, `score` and `known` for each row of `source`, `target` and `kinds`, which lists those it may have."""
    x, y = asked["source"].to_numpy(), asked["target"].to_numpy()
    # The scores are symmetric, so the end that is named more often can lead, which makes for fewer blocks.
    named = np.bincount(np.r_[x, y])
    swap = (named[y] > named[x]) | ((named[y] == named[x]) & (y < x))
    scores = scorer.listed(graph, np.where(swap, y, x), np.where(swap, x, y))
    return pl.concat(
        _answers(graph, scorer, asked[part], scores[part]) for part in in_batches(graph, len(x))
    )


def _answers(graph: Graph, scorer: Scorer, asked: pl.DataFrame, scores: Scores) -> pl.DataFrame:
    x, y = asked["source"].to_numpy(), asked["target"].to_numpy()
    linked = entries(graph.neighbors, x, y) > 0
    links = _scored(scorer, options(graph, x, y), scores)
    pair, two_way = links["pair"].to_numpy(), np.array([kind.two_way for kind in graph.kinds])
    as_typed = (links["source"].to_numpy() == x[pair]) | two_way[links["kind"].to_numpy()]
    wanted = asked.select(pl.int_range(pl.len()).alias("pair"), kind="kinds").explode("kind")
    links = links.filter(as_typed).join(
        wanted, on=["pair", "kind"], how="semi", maintain_order="left"
    )
    likeliest = links.sort("known", descending=True, maintain_order=True).unique(
        "pair", keep="first"
    )
    untyped = np.where(linked & scorer.learned, 1, scores)
    return (
        pl.DataFrame({"pair": np.arange(len(x)), "untyped": untyped, "linked": linked})
        .join(likeliest, on="pair", how="left", maintain_order="left")
        .select(
            "kind",
            score=pl.coalesce("score", "untyped").round_sig_figs(12),
            known=pl.coalesce("known", "linked"),
        )
    )
