"""`owlnets predict` with `auto` on generated networks with hubs and groups, each run as a command
of its own.

For the recall of the shortlist, the same fitted model ranks the shortlist and then every pair of
the smaller network. The command fits twice, the second time for its sentence on accuracy.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.graphs import generated
from benchmarks.harness import Figure, process
from owlnets import Network
from owlnets.prediction.facts import graph_of
from owlnets.prediction.graph import Settings
from owlnets.prediction.methods import scorer_for
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.pairs.scorer import PairScorer


def measure(quick: bool) -> Iterator[Figure]:
    sizes = (1000,) if quick else (10_000, 100_000)
    for nodes in sizes:
        network, size = generated(nodes, 10 * nodes), f"{nodes:,} nodes, {10 * nodes:,} edges"
        with tempfile.TemporaryDirectory() as folder:
            network.write(path := Path(folder) / "large.nets")
            time, memory = process("-m", "owlnets", "predict", path, "--top", 100)
            yield Figure(f"predict --top 100, {size}", time)
            yield Figure(
                f"predict --top 100, {size}: peak memory",
                memory,
                "GB",
                target="under 4 GB",
                met=memory < 4,
            )
            yield Figure(
                f"predict --from, {size}", process("-m", "owlnets", "predict", path, "--from", 0)[0]
            )
        if nodes == sizes[0]:
            yield from recall(network, size)


def recall(network: Network, title: str) -> Iterator[Figure]:
    graph = graph_of(network, Settings())
    candidates, stack = (
        CandidatePairs(graph, graph.linked, attached=True),
        scorer_for("auto", graph).pair_scorer(),
    )
    found, (keys, scores) = (
        stack.top_k(candidates, 10_000)[0],
        PairScorer.top_k(stack, candidates, 1000),
    )
    best = keys[np.argsort(-scores)]
    for top in (100, 1000):
        yield Figure(
            f"Shortlist, {title}: recall of the best {top:,}",
            100 * np.isin(best[:top], found).mean(),
            "%",
        )
