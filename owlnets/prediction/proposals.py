"""Scored links, by node number: the best of all, or those of a given list."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from owlnets.prediction.candidates import Candidates
from owlnets.prediction.formulas import Scorer
from owlnets.prediction.graph import Graph, Keys, Nodes, Scores
from owlnets.prediction.leaders import leaders, lots
from owlnets.prediction.relations import is_open, options, spent_pairs
from owlnets.prediction.scoring import Learned, score_list

# Without this, one pair of an ontology with fifty properties would fill a ranking.
MOST_LINKS_OF_A_PAIR = 3
_SPARE_PAIRS = 200
# A learned score is the pair's times its edge type's, so a link among the best may come from far down the pairs.
_SPARE_PAIRS_TO_RELATE = 20_000


def best_links(
    graph: Graph, scorer: Scorer, top: int, kinds: Sequence[int] | None, around: Nodes | None
) -> pl.DataFrame:
    """`source`, `target`, `kind` and `score`, best first. `kind` is null where no edge type fits the pair."""
    learned = isinstance(scorer, Learned)
    spent = spent_pairs(graph, kinds)
    fitting = None if kinds is None else [graph.kinds[kind] for kind in kinds]
    candidates = Candidates(graph, graph.linked if learned else spent, fitting, around)
    again = np.setdiff1d(graph.linked, spent) if learned else np.zeros(0, np.int64)
    again = again[Candidates(graph, spent, fitting, around).hold(*graph.ends(again))] if len(again) else again
    count = 2 * top + (_SPARE_PAIRS_TO_RELATE if learned else _SPARE_PAIRS)
    while True:
        if isinstance(scorer, Learned):
            keys, scores = scorer.leaders(candidates, count)
        else:
            keys, scores = leaders(candidates, scorer, count)
        links = _ranked(graph, scorer, np.r_[keys, again], np.r_[scores, np.ones(len(again))], kinds)
        if links.height >= top or len(keys) < count:
            return links.head(top)
        count *= 8


def _ranked(graph: Graph, scorer: Scorer, keys: Keys, scores: Scores, kinds: Sequence[int] | None) -> pl.DataFrame:
    x, y = graph.ends(keys)
    every = options(graph, x, y, kinds)
    links = _scored(graph, scorer, every.filter(is_open(graph, every)), scores)
    if not isinstance(scorer, Learned):
        links = links.unique(["pair", "kind"], keep="first", maintain_order=True)
    untyped = pl.DataFrame({"source": x, "target": y, "score": scores}).with_row_index("pair").cast({"pair": pl.Int64})
    links = pl.concat(
        [
            links.filter(pl.int_range(pl.len()).over("pair") < MOST_LINKS_OF_A_PAIR),
            untyped.join(every, on="pair", how="anti", maintain_order="left"),
        ],
        how="diagonal",
    )
    return (
        links.with_columns(pl.col("score").round_sig_figs(12), lot=lots(graph, keys[links["pair"].to_numpy()]))
        .sort("score", "lot", descending=[True, False], maintain_order=True)
        .select("source", "target", "kind", "score")
    )


def _scored(graph: Graph, scorer: Scorer, links: pl.DataFrame, pair_scores: Scores) -> pl.DataFrame:
    """Some `options` with their `score`, the likeliest first."""
    scores = pair_scores[links["pair"].to_numpy()]
    if isinstance(scorer, Learned):
        scores = np.where(links["known"].to_numpy(), 1, scores * scorer.relate(links))
    return links.with_columns(score=scores).sort("score", "affinity", descending=True, maintain_order=True)


def listed_links(graph: Graph, scorer: Scorer, asked: pl.DataFrame) -> pl.DataFrame:
    """`kind`, `score` and `known` for each row of `source`, `target` and `kinds`, which lists those it may have."""
    x, y = asked["source"].to_numpy(), asked["target"].to_numpy()
    linked = np.isin(graph.keys(x, y), graph.linked)
    # The scores are symmetric, so the end that is named more often can lead, which makes for fewer blocks.
    named = np.bincount(np.r_[x, y])
    swap = (named[y] > named[x]) | ((named[y] == named[x]) & (y < x))
    scores = score_list(graph, [scorer], np.where(swap, y, x), np.where(swap, x, y))[0]
    if isinstance(scorer, Learned):
        scores[linked] = 1
    links = options(graph, x, y)
    pair, two_way = links["pair"].to_numpy(), np.array([kind.two_way for kind in graph.kinds])
    as_typed = (links["source"].to_numpy() == x[pair]) | two_way[links["kind"].to_numpy()]
    links = links.filter(as_typed & asked["kinds"].gather(pair).list.contains(links["kind"]).to_numpy())
    likeliest = _scored(graph, scorer, links, scores).sort("known", descending=True, maintain_order=True)
    return (
        pl.DataFrame({"pair": np.arange(len(x)), "pair_score": scores, "linked": linked})
        .join(likeliest.unique("pair", keep="first"), on="pair", how="left", maintain_order="left")
        .select(
            "kind", score=pl.coalesce("score", "pair_score").round_sig_figs(12), known=pl.coalesce("known", "linked")
        )
    )
