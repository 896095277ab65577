"""Each command on a small and a large input, from files to files, beside the last release.

Each is a fresh process, start-up included. Small is 30,000 generated triples, 100 links and the
bundled illustrations, after a first run that fills the caches. Large is a million generated
triples, 20,000 links, and GO with the yeast annotations. `write-back` runs without HermiT, and
includes running the query again. A command with nothing beside it is new.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import owlnets
from benchmarks.harness import RELEASE, ROOT, Figure, process, released, shared
from benchmarks.knowledge import write_pharmacology
from owlnets import files

QUERY = ROOT / "queries/drug-target-pathway.rq"
NEW = ("suggest", "promote", "diff", "enrich")
# The most that a command may take, as a share of the release's time.
TARGETS = {"run": 0.5}


def jobs(folder: Path, kb: Path, top: int, ontology: Path, annotations: Path) -> Iterator[tuple]:
    """A command's name and arguments. Each may read what an earlier one wrote."""
    net, links, store, out = (folder / name for name in ("kb.nets", "links.tsv", "store", "out"))
    yield "suggest", kb
    yield "run", QUERY, kb, "-o", folder / "run"
    yield "abstract", QUERY, kb, "-o", net
    yield "load", store, kb
    yield "convert", net, f"{out}.graphml"
    yield "stats", net
    yield "evaluate", net, "--method", "l3", "--repeats", 1
    yield "predict", net, "--top", top, "-o", links
    yield "to-owl", net, links, "-o", f"{out}.ttl"
    yield "write-back", net, links, store
    header, *rows = links.read_text().splitlines()
    review = folder / "review.tsv"
    review.write_text("\n".join([f"{header}\tdecision", *(f"{row}\taccepted" for row in rows)]))
    yield "promote", net, review, "-o", f"{out}.ttl"
    yield "diff", net, net, "--links", review
    yield "decode", ontology, "-o", f"{out}.nets"
    annotated = [line.split("\t") for line in _lines(annotations) if "\t" in line]
    known = owlnets.decode(ontology).names.exact
    terms = [term for term in dict.fromkeys(row[4] for row in annotated) if term in known][:10]
    given = ontology, "--annotations", annotations
    yield "similarity terms", *given, *terms
    yield "similarity rank", *given, *terms
    genes = sorted({row[1] for row in annotated})
    (folder / "genes.txt").write_text("\n".join(genes[: max(len(genes) // 30, 3)]))
    yield "enrich", *given, "--items", folder / "genes.txt"


def _lines(path: Path) -> list[str]:
    with files.reading(path) as file:
        return file.read().decode().splitlines()


def timed(source: Path, *inputs: object) -> dict[str, float]:
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, *arguments in jobs(Path(folder), *inputs):
            if source == ROOT and name == "write-back":
                arguments.append("--no-check")
            if source == ROOT or name not in NEW:
                command = "-m", "owlnets", *name.split(), *arguments
                times[name] = process(*command, source=source)[0]
    return times


def measure(quick: bool) -> Iterator[Figure]:
    sizes = {
        "small": (30_000, 100, ROOT / "fixtures/across/cell.obo", ROOT / "fixtures/across/cell.gaf")
    }
    if not quick:
        yeast = shared("go/go-2019-01-27.obo.gz"), shared("go/sgd-2017-01-14.gaf.gz")
        sizes["large"] = 1_000_000, 20_000, *yeast
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = ROOT, released(folder / "release")
        demo = "-m", "owlnets", "demo", "-o", folder / "demo"
        ours, theirs = (min(process(*demo, source=each)[0] for _ in range(3)) for each in sources)
        yield Figure("`demo`", ours, "s", RELEASE, theirs, "under 5 s", ours < 5)
        for size, (triples, *rest) in sizes.items():
            kb = write_pharmacology(folder / "kb.nt", triples)
            now, before = (timed(each, kb, *rest) for each in sources)
            for job, ours in now.items():
                peer = RELEASE if job in before else ""
                figure = f"`{job}`, {size}", ours, "s", peer, before.get(job)
                if share := TARGETS.get(job):
                    yield Figure(*figure, f"at most {share}", ours <= share * before[job])
                else:
                    yield Figure(*figure)
