"""Training examples by cross-validation: held-out edges as positives, and sampled negatives.

Features come from the graph without the held-out edges. Nearly all pairs are far apart and teach
little, so hard negatives are drawn by short random walks. Each pair's sampling rate is known, and
adding `log_rate` to the log-odds corrects for it (Fithian and Hastie 2014).
"""

import numpy as np

from owlnets import parallel
from owlnets.prediction.estimators import REJECTION_WEIGHT
from owlnets.prediction.graph import Graph, Keys, Mask, Nodes, Scores
from owlnets.prediction.pairs.candidates import CandidatePairs, RoleFilter
from owlnets.prediction.pairs.learned import views
from owlnets.prediction.pairs.learned.features import AnyPairs, FeatureSet
from owlnets.prediction.pairs.learned.listed import PairList

FOLDS = 10
_WANTED_POSITIVES, _MAX_POSITIVES, _MAX_FOLDS = 8000, 20_000, 30
# Negatives per positive: drawn uniformly, and by walks of each length (two and three steps).
_UNIFORM, _WALKS = 4, 2
_ROWS_OF_NEGATIVES = 300

Examples = tuple[dict[str, Scores], Mask]


def inner_folds(graph: Graph) -> list[Keys]:
    """Ten-fold splits of the linked pairs: only some folds if they are many, repeated if few."""
    count = int(np.clip(np.ceil(FOLDS * _WANTED_POSITIVES / len(graph.linked)), 1, _MAX_FOLDS))
    deals = (
        graph.random(FOLDS, deal).permutation(graph.linked) for deal in range(-(-count // FOLDS))
    )
    return [fold for deal in deals for fold in np.array_split(deal, FOLDS) if len(fold)][:count]


def examples(graph: Graph, chosen: FeatureSet) -> Examples:
    """Columns of features, and whether each row is a hidden edge."""
    folds = inner_folds(graph)
    shared = (graph, chosen, len(folds))
    parts = list(
        parallel.each(_fold_examples, shared, list(enumerate(folds)), "Learning from known edges")
    )
    columns = {name: np.concatenate([part[name] for part, _ in parts]) for name in parts[0][0]}
    return columns, np.concatenate([positive for _, positive in parts])


def describe(chosen: FeatureSet, pairs: AnyPairs) -> dict[str, Scores]:
    features = chosen.of_pairs(pairs)
    return features | {"log rate": log_rate(pairs.graph, features)}


def log_rate(graph: Graph, features: dict[str, Scores]) -> Scores:
    """The logarithm of how often each pair is expected among a fold's negatives."""
    edges = len(graph.linked)
    by_walks = (features["resource allocation"] + features["flow 3"]) * np.float32(_WALKS / FOLDS)
    return np.log(by_walks + np.float32(_UNIFORM * edges / FOLDS / graph.cached(_candidate_count)))


def _candidate_count(graph: Graph) -> int:
    return int(CandidatePairs(graph, graph.linked).counts().sum())


def _fold_examples(shared: tuple[Graph, FeatureSet, int], fold: tuple[int, Keys]) -> Examples:
    (whole, chosen, folds), (number, hidden) = shared, fold
    most = _MAX_POSITIVES // folds
    rejected = whole.keys(whole.rejected.source, whole.rejected.target)
    graph, random = whole.without(hidden), whole.random(number, len(hidden))
    candidates, share = CandidatePairs(graph, whole.linked), min(1.0, most / len(hidden))
    hidden = hidden[:most]
    keys = np.r_[hidden, _negatives(candidates, hidden, share, chosen.whole_rows, random)]
    keys = np.r_[
        keys, np.repeat(np.setdiff1d(rejected, whole.linked), -(-REJECTION_WEIGHT // folds))
    ]
    positive = np.arange(len(keys)) < len(hidden)
    return _described(graph, chosen, *candidates.owner_first(*graph.ends(keys))), positive


def _described(graph: Graph, chosen: FeatureSet, x: Nodes, y: Nodes) -> dict[str, Scores]:
    order = np.argsort(x, kind="stable")
    back = np.argsort(order)
    return {
        name: values[back]
        for name, values in describe(chosen, PairList(graph, x[order], y[order])).items()
    }


def _negatives(
    candidates: CandidatePairs,
    hidden: Keys,
    share: float,
    by_rows: bool,
    random: np.random.Generator,
) -> Keys:
    """Sample pairs with no edge.

    With `by_rows`, features cost a matrix row for each owner, so the negatives come from the
    positives' owners and few others.
    """
    graph = candidates.graph
    kept = np.clip(_ROWS_OF_NEGATIVES / len(candidates.owners), 0.05, 1) if by_rows else 1.0
    count = share / kept * len(graph.linked) / FOLDS
    drawn = [_uniform_pairs(candidates.fit, round(_UNIFORM * count), random)]
    drawn += [_walk_pairs(graph, length, round(_WALKS * count), random) for length in (2, 3)]
    x, y = candidates.owner_first(*np.concatenate(drawn, axis=1))
    needed = np.isin(x, candidates.owner_first(*graph.ends(hidden))[0])
    taken = np.where(needed, random.random(len(x)), random.random(graph.size)[x]) < kept
    return graph.keys(x, y)[taken & candidates.hold(x, y)]


def _uniform_pairs(fit: RoleFilter, count: int, random: np.random.Generator) -> Nodes:
    """A uniform sample of the pairs that fit.

    Rejection sampling corrects for the pairs that fit in several ways.
    """
    sides = [(np.flatnonzero(one), np.flatnonzero(other)) for one, other in fit.sides]
    sizes = np.array([len(one) * len(other) for one, other in sides], float)
    found = np.zeros((2, 0), np.int64)
    while found.shape[1] < count:
        draws = zip(sides, random.multinomial(2 * count, sizes / sizes.sum()), strict=True)
        x, y = np.concatenate(
            [[random.choice(side, n) for side in both] for both, n in draws], axis=1
        )
        ways = sum(
            (one[x] & other[y]).astype(int) + (one[y] & other[x]) for one, other in fit.sides
        )
        found = np.c_[
            found, random.permutation(np.array([x, y])[:, random.random(len(x)) * ways < 1], axis=1)
        ]
    return found[:, :count]


def _walk_pairs(graph: Graph, length: int, count: int, random: np.random.Generator) -> Nodes:
    """The two ends of random walks from the end of a random edge.

    As in "flow 3", three steps avoid giant hubs.
    """
    ones = graph.neighbors
    path = [random.choice(ones.indices, count)]
    for _ in range(length):
        path.append(ones.indices[ones.indptr[path[-1]] + random.integers(graph.degree[path[-1]])])
    counted = views.is_not_giant_hub(graph)[np.array(path[1:-1])].all(axis=0) | (length == 2)
    return np.array([path[0], path[-1]], np.int64)[:, counted]
