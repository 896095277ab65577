"""Inputs of an awkward shape: a long chain of subclasses, and a hub. Each is a command of its own.

The hub has 20,000 neighbours, a tenth of which are linked to the next. `evaluate` has its defaults:
every method, five times.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import RELEASE, ROOT, Figure, process, released
from owlnets.network.vocabulary import SUBCLASS_OF


def chain(folder: Path, classes: int) -> Path:
    path = folder / f"chain{classes}.nt"
    lines = (f"<urn:c:{n + 1}> <{SUBCLASS_OF}> <urn:c:{n}> .\n" for n in range(classes))
    path.write_text("".join(lines))
    return path


def decoding(path: Path, option: str, source: Path = ROOT) -> float:
    output = path.with_suffix(".nets")
    return process("-m", "owlnets", "decode", path, option, "-o", output, source=source)[0]


def refusal(path: Path) -> float:
    start = time.perf_counter()
    try:
        decoding(path, "--entailed")
    except RuntimeError as error:
        if "edges are entailed" in str(error):
            return time.perf_counter() - start
        raise
    raise RuntimeError("The closure was not refused.")


def measure(quick: bool) -> Iterator[Figure]:
    size = 400 if quick else 4000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        short, long = chain(folder, size), chain(folder, 10 * size)
        ours, theirs = (decoding(short, "--prune", each) for each in (ROOT, released(folder / "r")))
        yield Figure(f"`decode --prune`, a chain of {size:,}", ours, "s", RELEASE, theirs)
        job, longer = f"`decode --prune`, a chain of {10 * size:,}", decoding(long, "--prune")
        yield Figure(job, longer, "s", f"{size:,}", ours, "at most 10", longer <= 10 * ours)
        yield Figure(
            "`decode --entailed` refuses a chain of 40,000", refusal(chain(folder, 40_000))
        )

        leaves = range(5 * size)
        pairs = [*(("hub", n) for n in leaves), *((n, n + 1) for n in leaves[::10])]
        (hub := folder / "hub.tsv").write_text("".join(f"n{a}\tn{b}\n" for a, b in pairs))
        elapsed = process("-m", "owlnets", "evaluate", hub)[0]
        job = f"`evaluate`, a hub of {len(leaves):,}"
        yield Figure(job, elapsed, target="under 20 s", met=elapsed < 20)
