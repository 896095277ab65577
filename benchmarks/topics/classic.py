"""The paper's ten predictors over every pair, with a tenth of the edges hidden and the AUC counted
exactly.

Each peer scores the same pairs of the angiogenesis network by common neighbours alone, and its
scores go through owlnets' AUC, so that only its scoring counts against it. The large network is
generated at the size of the paper's largest, and runs as a command of its own, start-up included.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import networkx
import numpy as np

import owlnets
from benchmarks.graphs import angiogenesis, generated
from benchmarks.harness import Figure, Unavailable, process, seconds
from owlnets.metrics import auc

TEN = (
    *(
        "degree-product",
        "shortest-path",
        "common-neighbors",
        "jaccard",
        "sorensen",
        "leicht-holme-newman",
    ),
    *("adamic-adar", "resource-allocation", "katz", "rooted-pagerank"),
)
Pair = tuple[int, int]


def measure(quick: bool) -> Iterator[Figure]:
    network = generated(400, 1000) if quick else angiogenesis()
    ours = seconds(
        lambda: owlnets.evaluate(network, TEN, [0.1], repeats=1, candidates="all"), repeats=5
    )
    job = f"All ten predictors, every pair of {'a small' if quick else 'the angiogenesis'} network"
    adjacency = network.adjacency()
    edges = [(int(x), int(y)) for x, y in zip(*adjacency.nonzero(), strict=True) if x < y]
    edges = [edges[place] for place in np.random.default_rng(0).permutation(len(edges))]
    hidden, kept = edges[: len(edges) // 10], edges[len(edges) // 10 :]
    for name, peer in (("networkx", _networkx), ("NetworKit", _networkit)):
        theirs = seconds(lambda peer=peer: peer(adjacency.shape[0], kept, hidden), repeats=2)
        yield Figure(
            job,
            ours,
            "s",
            f"{name}, common neighbours alone",
            theirs,
            "a tenth",
            ours <= theirs / 10,
        )
    yield from _largest(*((2000, 3000) if quick else (22_679, 33_848)))


def _networkx(size: int, kept: list[Pair], hidden: list[Pair]) -> float:
    graph = networkx.empty_graph(size)
    graph.add_edges_from(kept)
    whole = graph.copy()
    whole.add_edges_from(hidden)
    positives, negatives = (
        [len(networkx.common_neighbors(graph, x, y)) for x, y in pairs]
        for pairs in (hidden, networkx.non_edges(whole))
    )
    return auc(positives, negatives)


def _networkit(size: int, kept: list[Pair], hidden: list[Pair]) -> float:
    try:
        import networkit
    except ImportError:
        raise Unavailable("needs `pip install -r benchmarks/requirements-classic.txt`") from None
    graph = networkit.Graph(size)
    for x, y in kept:
        graph.addEdge(x, y)
    scored, true = networkit.linkprediction.CommonNeighborsIndex(graph).runAll(), set(hidden)
    scores = np.fromiter((score for _, score in scored), float, len(scored))
    found = np.fromiter((pair in true for pair, _ in scored), bool, len(scored))
    return auc(scores[found], scores[~found])


def _largest(nodes: int, edges: int) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.nets"
        generated(nodes, edges).write(path)
        methods = [word for name in TEN for word in ("--method", name)]
        time, memory = process(
            "-m", "owlnets", "evaluate", path, "--repeats", 1, "--candidates", "all", *methods
        )
    job = f"All ten predictors, every pair of {nodes:,} nodes with {edges:,} edges"
    yield Figure(job, time)
    yield Figure(f"{job}: peak memory", memory, "GB", target="under 1 GB", met=memory < 1)
