"""`owlnets predict` with `auto` on generated networks with hubs and groups, each run as a command of its own.

The recall of the shortlist is measured on the smaller network, with a tenth of its edges hidden: the same fitted model
ranks the shortlist and then every pair.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.graphs import generated
from benchmarks.harness import Figure, process
from owlnets import Network
from owlnets.prediction.candidates import Candidates
from owlnets.prediction.graph import Settings
from owlnets.prediction.learned.shortlist import shortlist
from owlnets.prediction.methods import scorer_for
from owlnets.prediction.numbering import Numbering, graph_of
from owlnets.prediction.scorer import Scorer


def measure(quick: bool) -> Iterator[Figure]:
    sizes = (1000,) if quick else (10_000, 100_000)
    for nodes in sizes:
        network, size = generated(nodes, 10 * nodes), f"{nodes:,} nodes, {10 * nodes:,} edges"
        with tempfile.TemporaryDirectory() as folder:
            network.write(path := Path(folder) / "large.nets")
            time, memory = process("-m", "owlnets", "predict", path, "--top", 100)
            yield Figure(f"predict --top 100, {size}", time)
            yield Figure(f"predict --top 100, {size}: peak memory", memory, "GB", target="under 4 GB", met=memory < 4)
            yield Figure(f"predict --from, {size}", process("-m", "owlnets", "predict", path, "--from", 0)[0])
        if nodes == sizes[0]:
            yield from recall(network, size)


def recall(network: Network, title: str) -> Iterator[Figure]:
    whole = graph_of(Numbering(network, 0), Settings(), "typed", include_predicted=False)
    hidden = np.random.default_rng(0).choice(whole.linked, len(whole.linked) // 10, replace=False)
    graph = whole.without(hidden)
    candidates, stack = Candidates(graph, graph.linked, attached=True), scorer_for("auto", graph)
    listed, (keys, scores) = shortlist(candidates), Scorer.leaders(stack, candidates, 10_000)
    best = keys[np.argsort(-scores)]
    yield Figure(f"Shortlist, {title}: share of all pairs", 100 * len(listed) / candidates.counts().sum(), "%")
    for top in (100, 1000, 10_000):
        yield Figure(
            f"Shortlist: recall of the best {top:,} of all pairs", 100 * np.isin(best[:top], listed).mean(), "%"
        )
    yield Figure("Shortlist: recall of the hidden edges", 100 * np.isin(hidden, listed).mean(), "%")
