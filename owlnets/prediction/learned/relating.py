"""Which edge type and direction a pair would have, learned like the pairs themselves from edges hidden on purpose."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import expit

from owlnets.prediction.graph import Graph, Scores, distinct, entries
from owlnets.prediction.learned import views
from owlnets.prediction.learned.examples import FOLDS
from owlnets.prediction.learned.listed import Listed
from owlnets.prediction.learned.models import Trees
from owlnets.prediction.relations import ancestors, by_kind, edges_of, is_open, options

_WANTED_EDGES, _MOST_EXAMPLES, _LEAST_OF_EACH_CLASS = 4000, 100_000, 40


class _Rates(NamedTuple):
    """How often a fold takes a pair that lost its last edge, any pair still linked, and one that lost only some."""

    unlinked: float
    linked: float
    thinned: float

    @classmethod
    def of(cls, graph: Graph, pairs_of_each: int) -> "_Rates":
        edges = np.unique(graph.keys(graph.source, graph.target), return_counts=True)[1]
        expected = ((edges == 1).sum() / FOLDS, len(edges), edges[edges > 1].sum() / FOLDS)
        return cls(*(pairs_of_each / max(pairs, pairs_of_each) for pairs in expected))


class Relater:
    """For an unlinked pair, the chance of each link if it gains any. For a linked pair, that of gaining this one."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        folds = np.array_split(
            graph.random(len(graph.source)).permutation(len(graph.source)), FOLDS
        )
        folds = folds[: -(-FOLDS * _WANTED_EDGES // len(graph.source))]
        self._rates = _Rates.of(
            graph, max(1, _MOST_EXAMPLES // (4 * len(folds) * len(graph.kinds)))
        )
        examples = pl.concat(
            _examples(graph, fold, number, self._rates) for number, fold in enumerate(folds)
        )
        true = examples.drop_in_place("true").to_numpy()
        self._trees = None
        if min(true.sum(), (~true).sum()) >= _LEAST_OF_EACH_CLASS:
            self._trees = Trees(
                _columns(examples), true, rounds=55, leaves=16, seed=graph.settings.seed
            )

    def __call__(self, links: pl.DataFrame) -> Scores:
        """`links` are all the `options` of some pairs."""
        features = _features(self._graph, links)
        linked, share = features["linked"].to_numpy() > 0, features["share"].to_numpy()
        if self._trees is None:
            return np.where(linked, (features["company"].to_numpy() + share / FOLDS) / FOLDS, share)
        odds = self._trees(_columns(features)) + linked * np.log(
            self._rates.linked / self._rates.thinned
        )
        return np.where(~linked & (share == 1), 1, expit(odds))


def _columns(features: pl.DataFrame) -> dict[str, Scores]:
    return {column.name: column.to_numpy() for column in features}


def _examples(whole: Graph, hidden: Scores, number: int, rates: _Rates) -> pl.DataFrame:
    """The open links of pairs that lost their last edge, and of pairs that are still linked.

    Few linked pairs lack an edge, so their true links are drawn apart from the false ones, and more often.
    """
    graph, random = (
        whole.with_edges(np.delete(np.arange(len(whole.source)), hidden)),
        whole.random(len(hidden), number),
    )
    lost = distinct(whole.keys(whole.source[hidden], whole.target[hidden]))
    still_linked = entries(graph.neighbors, *graph.ends(lost)) > 0
    pools = (lost[~still_linked], graph.linked, lost[still_linked])
    drawn = [keys[random.random(len(keys)) < rate] for keys, rate in zip(pools, rates, strict=True)]
    links = options(graph, *graph.ends(np.concatenate(drawn)))
    true = np.zeros(links.height, bool)
    for kind, own, source, target in by_kind(links):
        true[own] = entries(whole.once(edges_of, kind), source, target) > 0
    pool = np.repeat(range(len(drawn)), list(map(len, drawn)))[links["pair"].to_numpy()]
    wanted = np.choose(pool, [True, ~true, true])
    return _features(graph, links).with_columns(true=true).filter(wanted & is_open(graph, links))


def _features(graph: Graph, links: pl.DataFrame) -> pl.DataFrame:
    source, target = links["source"].to_numpy(), links["target"].to_numpy()
    above, ones, both = (
        graph.once(ancestors),
        graph.once(views.steps, 0, 0),
        graph.once(views.steps, 0.5, 0.5),
    )
    middle = graph.once(views.middle, views.steps, 0.5, 0.5)
    forward, backward = (graph.once(views.directed, back, 0.25) for back in (False, True))
    typed = np.zeros((10, links.height), np.float32)
    for kind, own, x, y in by_kind(links):
        out, into = graph.once(_either_way, kind)
        p, sent, taken = Listed(graph, x, y), np.diff(out.indptr), np.diff(into.indptr)
        typed[:4, own] = sent[x], taken[x], sent[y], taken[y]
        # Edges of this kind to the target from the source's surroundings, and from the source to the target's.
        typed[4:6, own] = p.product(into, ones), p.product(ones, out)
        typed[6:8, own] = p.product(into, middle, both), p.product(both, middle, out)
        # Chains that lead the link's way, and against it.
        typed[8:, own] = p.product(into, forward), p.product(out, backward)
    below = above.sum(axis=0)
    return links.select(
        "kind",
        "affinity",
        *(pl.Series(f"typed {number}", values) for number, values in enumerate(typed)),
        share=pl.col("affinity") / pl.col("affinity").sum().over("pair"),
        linked=pl.col("known").sum().over("pair"),
        company=_company(graph, links),
        source_degree=graph.degree[source],
        target_degree=graph.degree[target],
        generality=np.log(below[target] / below[source]),
    ).cast(pl.Float32)


def _either_way(graph: Graph, kind: int) -> tuple[csr_array, csr_array]:
    edges = graph.once(edges_of, kind).astype(np.float32)
    return edges, csr_array(edges.T)


def _company(graph: Graph, links: pl.DataFrame) -> pl.Series:
    """How often an edge like one that the pair has is joined by an edge like this link."""
    states, confidence = graph.once(_confidence)
    found = (
        links.with_row_index("row")
        .join(states, on=["source", "target"])
        .join(confidence, on=["state", "kind"])
    )
    best = found.group_by("row").agg(pl.col("confidence").max())
    return pl.zeros(links.height, eager=True).scatter(best["row"], best["confidence"])


def _confidence(graph: Graph) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each edge as seen from both its ends, as a `state`; and for each state and kind, how often they go together."""
    one_way = ~np.array([kind.two_way for kind in graph.kinds])[graph.kind]
    ends = {
        "source": np.r_[graph.source, graph.target],
        "target": np.r_[graph.target, graph.source],
    }
    states = pl.DataFrame(
        ends | {"state": np.r_[2 * graph.kind, 2 * graph.kind + one_way]}
    ).unique()
    edges = states.filter(pl.col("state") % 2 == 0).select(
        "source", "target", kind=pl.col("state") // 2
    )
    together = states.with_columns(all=pl.len().over("state")).join(edges, on=["source", "target"])
    return states, together.group_by("state", "kind").agg(
        confidence=pl.len() / (pl.col("all").first() + 1)
    )
