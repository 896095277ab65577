"""A generated knowledge base from `load` to `write-back`, each step a command of its own, at two
sizes.

The knowledge base has drugs, targets, pathways and interactions, and is queried on disk by
`queries/drug-target-pathway.rq`. `predict` is `auto` with `--top 100`. `write-back` includes its
check, which runs the query again at the links. With ten times the input, a ratio near 10 is linear
growth. The last release abstracts the same store.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import RELEASE, ROOT, Figure, process, released
from benchmarks.knowledge import write_pharmacology

MOST_GB = 8


def steps(triples: int, with_release: bool = False) -> dict[str, tuple[float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        store, net, links = (Path(folder, name) for name in ("store", "kb.nets", "links.tsv"))
        commands = {
            "load": (store, write_pharmacology(Path(folder, "kb.nt"), triples)),
            "abstract": (ROOT / "queries/drug-target-pathway.rq", store, "-o", net),
            "predict": (net, "--top", 100, "-o", links),
            "write-back": (net, links, store),
        }
        figures = {}
        for name, arguments in commands.items():
            figures[name] = process("-m", "owlnets", name, *arguments)
            if name == "abstract" and with_release:
                command = "-m", "owlnets", name, *arguments[:-1], Path(folder, "old.nets")
                figures[RELEASE] = process(*command, source=released(Path(folder, "release")))
        return figures


def measure(quick: bool) -> Iterator[Figure]:
    size = 20_000 if quick else 1_000_000
    small, large = steps(size), steps(10 * size, with_release=True)
    job, ours, theirs = (
        f"`abstract`, {10 * size:,} triples",
        large["abstract"][0],
        large.pop(RELEASE)[0],
    )
    yield Figure(job, ours, "s", RELEASE, theirs, "at most 0.5", ours <= theirs / 2)
    for name, (elapsed, peak) in large.items():
        job, beside = f"`{name}`, {10 * size:,} triples", f"{size:,} triples"
        yield Figure(job, elapsed, "s", beside, small[name][0])
        yield Figure(job, peak, "GB", beside, small[name][1], f"under {MOST_GB} GB", peak < MOST_GB)
