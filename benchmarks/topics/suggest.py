"""`owlnets suggest` on a loaded store, as a command of its own, at two sizes.

The knowledge base is that of the `scale` topic. Each time is the better of two runs, start-up
included.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import owlnets
from benchmarks.harness import Figure, process
from benchmarks.knowledge import write_pharmacology

MOST_SECONDS = 10


def timed(triples: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        store, data = Path(folder, "store"), write_pharmacology(Path(folder, "kb.nt"), triples)
        process("-m", "owlnets", "load", store, data)
        if len(owlnets.suggest(store).picked) != 3:
            raise RuntimeError("The three kinds of link were not all found.")
        return min(process("-m", "owlnets", "suggest", store)[0] for _ in range(2))


def measure(quick: bool) -> Iterator[Figure]:
    size = 20_000 if quick else 1_000_000
    small, large = timed(size), timed(10 * size)
    target = f"under {MOST_SECONDS} s, and at most 2"
    is_met = large < MOST_SECONDS and large <= 2 * small
    job = f"`suggest`, {10 * size:,} triples"
    yield Figure(job, large, "s", f"{size:,} triples", small, target, is_met)
