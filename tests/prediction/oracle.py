"""Every formula written the slow and obvious way, on networkx graphs and dense matrices."""

from math import log, sqrt

import networkx as nx
import numpy as np


def scores(graph, method, beta=0.001, restart=0.15):
    """A function from two nodes to their score."""
    k = dict(graph.degree)
    place = {node: number for number, node in enumerate(graph)}
    matrix, eye = nx.to_numpy_array(graph, weight=None), np.eye(len(graph))
    if method == "katz":
        walks = np.linalg.inv(eye - beta * matrix) - eye
        return lambda x, y: walks[place[x], place[y]]
    if method == "rooted-pagerank":
        visits = restart * np.linalg.inv(
            eye - (1 - restart) * matrix / np.maximum(matrix.sum(1, keepdims=True), 1)
        )
        return lambda x, y: visits[place[x], place[y]] + visits[place[y], place[x]]
    if method == "shortest-path":
        steps = dict(nx.all_pairs_shortest_path_length(graph))
        return lambda x, y: over(1, steps[x].get(y, 0))

    def shared(x, y):
        return set(graph[x]) & set(graph[y])

    return {
        "degree-product": lambda x, y: k[x] * k[y],
        "common-neighbors": lambda x, y: len(shared(x, y)),
        "jaccard": lambda x, y: over(len(shared(x, y)), len(set(graph[x]) | set(graph[y]))),
        "sorensen": lambda x, y: over(2 * len(shared(x, y)), k[x] + k[y]),
        "leicht-holme-newman": lambda x, y: over(len(shared(x, y)), k[x] * k[y]),
        "adamic-adar": lambda x, y: sum(1 / log(k[z]) for z in shared(x, y)),
        "resource-allocation": lambda x, y: sum(1 / k[z] for z in shared(x, y)),
        "l3": lambda x, y: sum(
            1 / sqrt(k[u] * k[v]) for u in graph[x] for v in graph[y] if v in graph[u]
        ),
    }[method]


def over(top, bottom):
    return top / bottom if bottom else 0


METHODS = (
    *(
        "degree-product",
        "shortest-path",
        "common-neighbors",
        "jaccard",
        "sorensen",
        "leicht-holme-newman",
    ),
    *("adamic-adar", "resource-allocation", "katz", "rooted-pagerank", "l3"),
)
