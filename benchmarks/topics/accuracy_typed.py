"""`auto` on typed networks, beside the best single score and a model learned from degrees alone.

A tenth of the edges is hidden, ten times (a hundred where there are under 200 edges), and all
methods get the same splits. The best single score is chosen afterwards, for each figure, which
favours it. The model of degrees is scikit-learn's boosted trees, trained on inner folds like
`auto`.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.graphs import angiogenesis, edge_list
from benchmarks.harness import Figure, shared
from owlnets import Network, parallel
from owlnets.prediction.facts import graph_of
from owlnets.prediction.graph import Graph, Nodes, Scores, Settings
from owlnets.prediction.methods import scorer_for
from owlnets.prediction.pairs.blocks import Block, Pairs
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.pairs.formulas import FORMULAS
from owlnets.prediction.pairs.scorer import PairScorer
from owlnets.prediction.pairs.trial import MAX_PAIRS, trial


class Degrees(PairScorer):
    name = "degrees"

    def __init__(self, graph: Graph) -> None:
        random, candidates = np.random.default_rng(0), CandidatePairs(graph, graph.linked)
        absent = Block(graph, candidates.owners).pairs(candidates.owned_by(candidates.owners))
        rows, labels = [], []
        for fold in np.array_split(random.permutation(graph.linked), 10):
            rest, drawn = graph.without(fold), random.integers(len(absent), size=20 * len(fold))
            rows += [
                _degrees(rest, *graph.ends(fold)),
                _degrees(rest, absent.x[drawn], absent.y[drawn]),
            ]
            labels += [np.ones(len(fold)), np.zeros(len(drawn))]
        self.trees = HistGradientBoostingClassifier(max_iter=50, max_leaf_nodes=8, random_state=0)
        self.trees.fit(np.concatenate(rows), np.concatenate(labels))

    def __call__(self, pairs: Pairs) -> Scores:
        degrees = _degrees(pairs.graph, pairs.x, pairs.y)
        _, first, same = np.unique(
            degrees @ [pairs.graph.size, 1], return_index=True, return_inverse=True
        )
        return self.trees.predict_proba(degrees[first])[same, 1]


def _degrees(graph: Graph, x: Nodes, y: Nodes) -> Nodes:
    """The two degrees: in the order of the roles where they differ, and otherwise the greater
    first."""
    standing = graph.degree + graph.size * graph.relations[0].sources
    leads = standing[x] >= standing[y]
    return graph.degree[np.c_[np.where(leads, x, y), np.where(leads, y, x)]]


def measure(quick: bool) -> Iterator[Figure]:
    if not quick:
        yield from _compared("angiogenesis", angiogenesis(), quick)
    for name in ("gpcr",) if quick else ("enzyme", "ion-channel", "gpcr", "nuclear-receptor"):
        yield from _compared(
            name, edge_list(shared(f"drug-target/{name}.tsv"), bipartite=True), quick
        )


def _compared(name: str, network: Network, quick: bool) -> Iterator[Figure]:
    graph = graph_of(network, Settings())
    repeats = 1 if quick else 100 if len(graph.linked) < 200 else 10
    means = np.nanmean(list(parallel.each(_split, graph, range(repeats), name)), axis=0)
    for figure, (ours, degrees, *singles) in zip(
        ("auc_attached", "top-L precision"), means.T, strict=True
    ):
        best = int(np.argmax(singles))
        yield Figure(
            f"{name}: {figure}", ours, "", "degrees alone", degrees, "higher", ours > degrees
        )
        yield Figure(
            f"{name}: {figure}",
            ours,
            "",
            [*FORMULAS][best],
            singles[best],
            "no lower",
            ours >= singles[best],
        )
    if name == "angiogenesis":
        yield Figure(
            f"{name}: auc_attached", means[0, 0], "", target="at least 0.90", met=means[0, 0] >= 0.9
        )


def _split(graph: Graph, repeat: int) -> list[tuple[float, float]]:
    hidden = np.random.default_rng(repeat).choice(
        graph.linked, round(len(graph.linked) / 10), replace=False
    )
    rest = graph.without(hidden)
    scorers = [scorer_for("auto", rest).pair_scorer(), Degrees(rest), *FORMULAS.values()]
    return [
        (each.attached.auc(), each.overall.precision())
        for each in trial(rest, scorers, hidden, {}, MAX_PAIRS)
    ]
