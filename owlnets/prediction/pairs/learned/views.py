"""Matrices and node statistics that the features share. Each is cached by `Graph.cached`."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import qr
from scipy.sparse import csr_array, eye_array

from owlnets.prediction.graph import Graph, Mask, Scores, ratio, scaled, with_values
from owlnets.prediction.pairs.learned.listed import PairList
from owlnets.prediction.pairs.resolvent import ROUGH, Resolvent
from owlnets.prediction.statements.words import similar_labels

_GIANT_DEGREE = 3000
_ONWARD = 0.9
_SPECTRUM, _POWER_STEPS = 40, 6
_SKETCH_WIDTH, _SKETCH_LENGTHS = 32, (4, 12, 36)


def damping(graph: Graph, power: float) -> Scores:
    """1 / degree ** power, with a degree of at least 1."""
    return (np.maximum(graph.degree, 1) ** -float(power)).astype(np.float32)


def steps(graph: Graph, leaving: float, entering: float) -> csr_array:
    """D^-leaving · A · D^-entering, with A the unweighted adjacency matrix and D the degrees."""
    return scaled(
        graph.neighbors, graph.cached(damping, leaving), graph.cached(damping, entering)
    ).astype(np.float32)


def is_not_giant_hub(graph: Graph) -> Mask:
    """False for a giant hub, such as `owl:Class` or a species."""
    return graph.degree <= _GIANT_DEGREE


def middle(graph: Graph, view: Callable[..., csr_array], *arguments: float) -> csr_array:
    """The matrix `view` without the edges of giant hubs, for the middle step of a path.

    Paths through such hubs are very many, and say little.
    """
    matrix, ordinary = graph.cached(view, *arguments), is_not_giant_hub(graph)
    if not ordinary.all():
        matrix = scaled(matrix, ordinary, ordinary).copy()
        matrix.eliminate_zeros()
    return matrix


def _with_values(matrix: csr_array, values: Scores) -> csr_array:
    return with_values(matrix, values.astype(np.float32))


def embedded(graph: Graph) -> csr_array:
    """Each edge's embeddedness: common neighbours over (the smaller degree − 1)."""
    ones = graph.cached(steps, 0, 0)
    x, y = np.repeat(np.arange(graph.size), graph.degree), ones.indices
    return _with_values(
        ones,
        graph.cached(_triangles) / np.maximum(np.minimum(graph.degree[x], graph.degree[y]) - 1, 1),
    )


def _triangles(graph: Graph) -> Scores:
    """The number of triangles on each edge, in the matrix's order."""
    ones = graph.cached(steps, 0, 0)
    x, y = graph.ends(graph.linked)
    # The cost is the degree of the second end.
    swap = graph.degree[x] < graph.degree[y]
    x, y = np.where(swap, y, x), np.where(swap, x, y)
    order, counts = np.argsort(x), np.empty(len(x))
    counts[order] = PairList(graph, x[order], y[order]).product(ones, ones)
    return graph.matrix(graph.linked, counts + 1).data - 1


def weighted(graph: Graph) -> csr_array:
    """Each edge's weight as its rank, between 0 and 1, so that any scale and sign will do."""
    _, level, counts = np.unique(graph.pair_weights, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2) / len(level)
    return graph.matrix(graph.linked, ranks[level]).astype(np.float32)


def weighted_steps(graph: Graph) -> csr_array:
    weights = graph.cached(weighted)
    scale = ratio(1, np.sqrt(weights.sum(axis=1)))
    return scaled(weights, scale, scale).astype(np.float32)


def named_alike(graph: Graph) -> csr_array:
    """The cosine of two nodes' labels, where one is among the most like the other."""
    return graph.numbering.cached(similar_labels)


def diffusion(graph: Graph) -> Resolvent:
    """(I − 0.9·S)⁻¹, with S the adjacency normalised on both sides. A feature needs few digits."""
    off = _ONWARD * graph.cached(steps, 0.5, 0.5)
    return Resolvent(np.ones(graph.size, np.float32), off, _ONWARD, ROUGH)


def low_rank(graph: Graph, rank: int) -> tuple[Scores, Scores]:
    """Two factors of a low-rank approximation to the degree-damped adjacency matrix."""
    values, vectors = graph.cached(_spectrum)
    leading = vectors[:, :rank]
    return np.ascontiguousarray(leading * values[:rank]), np.ascontiguousarray(leading)


def _spectrum(graph: Graph) -> tuple[Scores, Scores]:
    """The largest eigenvalues by size and their vectors, by subspace iteration from a random
    start."""
    matrix = graph.cached(steps, 0.25, 0.25)
    basis = graph.random(_SPECTRUM).standard_normal((graph.size, _SPECTRUM), np.float32)
    for _ in range(_POWER_STEPS):
        basis = qr(matrix @ (matrix @ basis), mode="economic", check_finite=False)[0]
    values, turn = np.linalg.eigh(basis.T @ (matrix @ basis))
    order = np.argsort(-np.abs(values), kind="stable")
    return values[order], basis @ turn[:, order]


def sketches(graph: Graph) -> dict[int, Scores]:
    """Random projections of lazy random walks, by length.

    The cosine of two nodes' rows estimates how similar their walks are.
    """
    lazy = (graph.cached(steps, 1, 0) + eye_array(graph.size, dtype=np.float32)) / 2
    points = graph.random(_SKETCH_WIDTH).standard_normal((graph.size, _SKETCH_WIDTH), np.float32)
    points *= graph.cached(damping, 0.5)[:, None]
    found = {}
    for length in range(1, max(_SKETCH_LENGTHS) + 1):
        points = lazy @ points
        if length in _SKETCH_LENGTHS:
            points -= (graph.degree / graph.degree.sum()).astype(np.float32) @ points
            found[length] = points / np.maximum(
                np.linalg.norm(points, axis=1, keepdims=True), np.float32(1e-20)
            )
    return found


def node_table(graph: Graph) -> dict[str, Scores]:
    """The features of single nodes."""
    degree, ones, walk = graph.degree, graph.neighbors, graph.cached(steps, 1, 0)
    triangles = _with_values(ones, graph.cached(_triangles)).sum(axis=1)
    clustering = ratio(triangles, degree * (degree - 1.0))
    around = _with_values(ones, degree[ones.indices])
    return {
        "degree": degree,
        "neighbor degree": walk @ degree,
        "greatest neighbor degree": around.max(axis=1).toarray(),
        "dependents": ones @ graph.cached(damping, 1),
        "second neighbor degree": walk @ (walk @ degree),
        "clustering": clustering,
        "neighbor clustering": walk @ clustering,
        "open wedges": degree * (degree - 1.0) - triangles,
        "component size": np.bincount(graph.components)[graph.components],
    }
