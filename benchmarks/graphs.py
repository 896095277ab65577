"""Networks for the prediction topics: the shared ones under shuffled names, and generated ones of
any size."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

import owlnets
from benchmarks.harness import shared
from owlnets import EdgeType, Network


def angiogenesis() -> Network:
    return owlnets.abstract(shared("angiogenesis/angiogenesis.rq"), shared("angiogenesis/kb.nt.gz"))


def edge_list(path: Path, *, bipartite: bool = False, nodes: Iterable[object] = ()) -> Network:
    """A two-column list with every node renamed at random. `nodes` adds those that have no edge."""
    edges = pl.read_csv(path, separator="\t", infer_schema=False, new_columns=["source", "target"])
    old = sorted({*edges["source"], *edges["target"], *map(str, nodes)})
    new = [f"n{number}" for number in np.random.default_rng(1).permutation(len(old))]
    roles = ("drug", "target") if bipartite else ("node", "node")
    table = None if bipartite else pl.DataFrame({"iri": new, "roles": [["node"]] * len(new)})
    return Network(
        edges.select(pl.all().replace_strict(old, new)),
        table,
        [EdgeType("edge", *roles, two_way=True)],
    )


def generated(nodes: int, edges: int, seed: int = 0) -> Network:
    """Exactly this many nodes and edges, with hubs, and with groups of 10 to 200 nodes that hold
    70% of the edges."""
    random = np.random.default_rng(seed)
    pull = np.minimum(random.pareto(1.8, nodes) + 1, np.sqrt(nodes))
    reach = np.r_[0, np.cumsum(pull)]
    bounds = np.unique(np.minimum(np.r_[0, np.cumsum(random.integers(10, 200, nodes))], nodes))
    source = np.r_[np.arange(nodes), random.choice(nodes, 3 * edges, p=pull / pull.sum())]
    group = np.searchsorted(bounds, source, "right")
    inside = random.random(len(source)) < 0.7
    low, high = (
        np.where(inside, reach[bounds[group - 1]], 0),
        np.where(inside, reach[bounds[group]], reach[-1]),
    )
    target = np.searchsorted(reach, random.uniform(low, high), "right") - 1
    target = np.where(target == source, (source + 1) % nodes, target)
    names = random.permutation(nodes)
    pairs = pl.DataFrame(
        {"source": names[np.minimum(source, target)], "target": names[np.maximum(source, target)]}
    )
    return Network(
        pairs.unique(maintain_order=True).head(edges), edge_types=[EdgeType("edge", two_way=True)]
    )
