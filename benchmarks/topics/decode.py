"""Decoding the Sequence Ontology, beside merely iterating it with `pyoxigraph.parse` and beside
pkt-kg.

The file is unpacked first. Each time is the best of several runs from the file to the finished
network, without imports, and owlnets keeps labels, synonyms and definitions. pkt-kg 3.1 runs in an
environment of its own: rdflib reads the file and its OwlNets class decodes it in one process, which
leaves out the start of its Ray cluster and its writing.
"""

import gzip
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyoxigraph as ox

import owlnets
from benchmarks.harness import ROOT, Figure, Unavailable, peer_python, seconds, shared

NO_LOGGING = (
    "[loggers]\nkeys=root\n[handlers]\nkeys=\n[formatters]\nkeys=\n[logger_root]\nhandlers=\n"
)


def beside_parsing(job: str, path: Path, repeats: int) -> Figure:
    def iterate() -> None:
        for _ in ox.parse(path=path):
            pass

    ours, floor = seconds(lambda: owlnets.decode(path), repeats), seconds(iterate, repeats)
    return Figure(job, ours, "s", "pyoxigraph.parse", floor, "at most 5 times", ours <= 5 * floor)


def pkt_kg_seconds(folder: Path, ontology: Path) -> float | None:
    """None where it does not install."""
    try:
        python = peer_python(folder, "pkt-kg==3.1.2")
    except Unavailable:
        return None
    # It cannot be imported without these two in the working folder.
    (folder / "work" / "builds").mkdir(parents=True)
    (folder / "work" / "logging.ini").write_text(NO_LOGGING)
    command = [python, ROOT / "benchmarks" / "pkt_kg_peer.py", ontology]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder / "work", check=True)
    return float(done.stdout.split()[-1])


def measure(quick: bool) -> Iterator[Figure]:
    packed, go = shared("owl/so.owl.gz"), shared("go/go-2019-01-27.obo.gz")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "so.rdf")
        path.write_bytes(gzip.decompress(packed.read_bytes()))
        figure = beside_parsing("decode the Sequence Ontology", path, repeats=3 if quick else 10)
        yield figure
        yield Figure(
            "decode the Sequence Ontology, entailed",
            seconds(lambda: owlnets.decode(path, entailed=True)),
        )
        if quick:
            return
        if theirs := pkt_kg_seconds(Path(folder, "peer"), path):
            yield Figure(
                figure.job,
                figure.ours,
                "s",
                "pkt-kg",
                theirs,
                "10 times faster",
                figure.ours * 10 <= theirs,
            )
    yield Figure("decode the Gene Ontology from gzipped OBO", seconds(lambda: owlnets.decode(go)))
    yield Figure(
        "decode the Gene Ontology, entailed", seconds(lambda: owlnets.decode(go, entailed=True), 1)
    )
