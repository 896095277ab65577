"""All against all, each pair once, streamed to Parquet by the command in a fresh process.

Every row has both labels, and for terms the MICA. The rows of each file are counted afterwards.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.harness import Figure, process, shared
from benchmarks.topics.similarity import hpo_folder


def measure(quick: bool) -> Iterator[Figure]:
    data = hpo_folder()
    terms = ["terms", data / "hp.obo", "--annotations", data / "genes_to_phenotype.txt"]
    if quick:
        yield from streamed("HPO's terms of the eye", *terms, "--under", "Abnormality of the eye")
        return
    yield from streamed("All of HPO against itself", *terms)
    ontology, genes = shared("go/go-2019-01-27.obo.gz"), shared("go/goa_human-2019-01-14.gaf.gz")
    sets = [
        "sets",
        ontology,
        "--annotations",
        genes,
        "--under",
        "biological_process",
        "--combine",
        "bma",
    ]
    yield from streamed("All human genes by best-match average over GO processes", *sets)


def streamed(job: str, *arguments: object) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "all.parquet"
        elapsed, peak = process(
            "-m", "owlnets", "similarity", *arguments, "--measure", "lin", "--all", "-o", output
        )
        pairs = pl.scan_parquet(output).select(pl.len()).collect().item()
        yield Figure(f"{job}, {pairs:,} pairs", elapsed)
        yield Figure(f"{job}, file size", output.stat().st_size / 1e9, "GB")
    yield Figure(f"{job}, peak memory", peak, "GB", target="under 2 GB", met=peak < 2)
