"""InfAcrOnt for all human process-function pairs, beside solving term by term with SciPy's
conjugate gradients.

owlnets is timed as a whole command, from the ontology, GAF and network files to a Parquet file of
every pair. The peer is timed only while it solves the same system for an even sample of 300 terms,
to a relative residual of 1e-6, on one thread, and its time is scaled to all the terms. Its scores
among the sampled terms check those in the file.
"""

import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.linalg import cg
from threadpoolctl import threadpool_limits

from benchmarks.harness import Figure, process, shared
from benchmarks.topics.across import GO, SPECIES
from owlnets import OwlnetsWarning
from owlnets.similarity.across import CrossSimilarity
from owlnets.similarity.across.measures import GeneSets, min_max


def measure(quick: bool) -> Iterator[Figure]:
    species = "yeast" if quick else "human"
    go, annotations, network = map(shared, (GO, *SPECIES[species][:2]))
    with warnings.catch_warnings(action="ignore", category=OwlnetsWarning):
        similarity = CrossSimilarity(go, annotations, network)
    sets, iris = similarity.gene_sets, similarity.index.described["iri"]
    sample = np.linspace(0, len(iris) - 1, 300).astype(int)
    spent, scores = _term_by_term(sets, sample)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "all.parquet"
        options = ("--annotations", annotations, "--gene-network", network, "--all", "-o", output)
        ours, peak = process("-m", "owlnets", "similarity", "across", go, *options)
        sampled = pl.all_horizontal(pl.col("source", "target").is_in(iris[sample].to_list()))
        written = (
            pl.scan_parquet(output).filter(sampled).select("score").collect()["score"].to_numpy()
        )
    theirs, pairs = spent * len(iris) / len(sample), sets.sources * (len(iris) - sets.sources)
    job = f"{species}, {pairs:,} pairs"
    yield Figure(
        job, ours, "s", "SciPy cg, term by term", theirs, "5 times faster", theirs >= 5 * ours
    )
    yield Figure(f"{job}: peak memory", peak, "GB", target="under 4 GB", met=peak < 4)
    expected = scores[sample < sets.sources][:, sample >= sets.sources].ravel()
    yield Figure(
        "greatest difference from the peer's scores", float(np.abs(written - expected).max()), ""
    )


def _term_by_term(sets: GeneSets, terms: np.ndarray) -> tuple[float, np.ndarray]:
    """The seconds spent solving, and the scores among these terms."""
    annotation = sets.members.copy()
    annotation.data = min_max(-np.log(sets.terms_of_gene[annotation.indices]))
    weights = sparse.block_array(
        [[None, annotation], [annotation.T, sets.scaled_links()]], format="csr"
    )
    scaling = sparse.diags_array(np.maximum(weights.sum(axis=1), 1e-30) ** -0.5)
    system = (
        (sparse.eye_array(weights.shape[0]) - 0.85 * scaling @ weights @ scaling)
        .tocsr()
        .sorted_indices()
    )
    with threadpool_limits(1):
        start = time.perf_counter()
        flows = [cg(system, np.eye(1, system.shape[0], term)[0], rtol=1e-6)[0] for term in terms]
        spent = time.perf_counter() - start
    visits = np.array(flows)[:, len(sets.sizes) :] ** 2
    visits *= (
        min_max(-np.log(sets.sizes))[terms] / np.maximum(np.linalg.norm(visits, axis=1), 1e-300)
    )[:, None]
    return spent, visits @ visits.T
