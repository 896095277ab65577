"""`auto` with its defaults beside SEAL, a graph neural network, on the graphs of Zhang and Chen
2018.

A tenth of the edges is hidden, ten times, with node names shuffled and NS's isolated nodes
restored. The AUC is exact over all pairs. SEAL's is the published one, which sampled its negatives,
and is not measured here.
"""

from collections.abc import Iterator

import polars as pl

import owlnets
from benchmarks.graphs import edge_list
from benchmarks.harness import Figure, shared

NS_NODES = 1589


def measure(quick: bool) -> Iterator[Figure]:
    published = pl.read_csv(shared("linkpred/published-auc.tsv"), separator="\t").filter(
        method="SEAL"
    )
    our_error = their_error = 0.0
    for name in ("USAir",) if quick else ("USAir", "NS", "Yeast", "Power", "Ecoli"):
        network = edge_list(
            shared(f"linkpred/{name}.tsv"), nodes=range(NS_NODES) if name == "NS" else ()
        )
        result = owlnets.evaluate(
            network, "auto", 0.1, repeats=1 if quick else 10, max_pairs=10**9
        ).row(0, named=True)
        seal, spread = published.filter(graph=name).select("auc", "sd").row(0)
        ours = 100 * result["auc"]
        job = (
            f"{name}: AUC (sd {100 * result['auc_sd']:.2f}; "
            f"among attached pairs {100 * result['auc_attached']:.2f})"
        )
        yield Figure(
            job, ours, "%", "SEAL", seal, f"at least {seal - spread:.2f}", ours >= seal - spread
        )
        our_error, their_error = our_error + 100 - ours, their_error + 100 - seal
    yield Figure(
        "Error, summed",
        our_error,
        "points",
        "SEAL",
        their_error,
        "half",
        our_error <= their_error / 2,
    )
