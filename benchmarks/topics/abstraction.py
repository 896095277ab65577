"""Abstraction beside its floor: bare pyoxigraph loading the same file, running the same query and
reading its rows.

One process, imports left out, best of five. The generated knowledge base has drugs, targets,
pathways and interactions with heavy-tailed degrees, and is queried by
`queries/drug-target-pathway.rq`.
"""

import gzip
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox

import owlnets
from benchmarks.harness import ROOT, Figure, seconds, shared
from benchmarks.knowledge import write_pharmacology
from owlnets.network.vocabulary import STANDARD_PREFIXES


def bare(query: Path, data: Path) -> None:
    store = ox.Store()
    syntax = ox.RdfFormat.from_extension(
        data.name.removesuffix(".gz").rpartition(".")[2].replace("owl", "rdf")
    )
    store.load(
        gzip.decompress(data.read_bytes()) if data.suffix == ".gz" else data.read_bytes(), syntax
    )
    for row in store.query(query.read_text(), prefixes=STANDARD_PREFIXES):
        tuple(row)


def measure(quick: bool) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        size = 20_000 if quick else 300_000
        generated = write_pharmacology(Path(folder, "kb.nt"), size)
        for name, query, data, target in (
            (
                "angiogenesis",
                shared("angiogenesis/angiogenesis.rq"),
                shared("angiogenesis/kb.nt.gz"),
                1.5,
            ),
            ("Sequence Ontology", ROOT / "queries/obo-relations.rq", shared("owl/so.owl.gz"), None),
            (
                f"generated, {size:,} triples",
                ROOT / "queries/drug-target-pathway.rq",
                generated,
                None,
            ),
        ):
            owlnets.abstract(query, data)
            repeats = 1 if quick else 2 if data == generated else 5
            ours = seconds(lambda: owlnets.abstract(query, data), repeats)  # noqa: B023
            floor = seconds(lambda: bare(query, data), repeats)  # noqa: B023
            goal = {"target": f"at most {target}", "met": ours <= target * floor} if target else {}
            yield Figure(f"abstract: {name}", ours, "s", "bare pyoxigraph", floor, **goal)

    def python(*arguments: str) -> float:
        return seconds(
            lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True), 5
        )

    helping = python("-m", "owlnets", "--help")
    yield Figure(
        "`owlnets --help`",
        helping,
        "s",
        "starting Python",
        python("-c", ""),
        "under 0.3 s",
        helping < 0.3,
    )
