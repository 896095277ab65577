"""Every command and its Python function, on a small and a large input.

The function, with imports left out, stands beside a floor that any tool must pay. The command, as a fresh process,
stands beside its function: what it adds is starting Python, imports, and reading and writing files.

Small: 30,000 generated triples, and the bundled illustrations. Large: 400,000 generated triples,
and GO with the yeast annotations and YeastNet. The other topics hold the comparisons with peers.
"""

import gzip
import itertools
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyoxigraph as ox
from rdflib.plugins.sparql.parser import parseQuery

import owlnets
from benchmarks.harness import ROOT, Figure, process, seconds, shared
from benchmarks.knowledge import write_pharmacology
from benchmarks.topics.abstraction import bare
from owlnets import report

QUERY = ROOT / "queries/drug-target-pathway.rq"


@dataclass(frozen=True)
class Job:
    name: str
    arguments: tuple
    function: Callable[[], object]
    floor: str
    floor_seconds: float


def on_networks(folder: Path, triples: int) -> Iterator[Job]:
    kb, store, out = write_pharmacology(folder / "kb.nt", triples), folder / "store", folder / "out"
    nets, listed, numbers = folder / "kb.nets", folder / "links.tsv", itertools.count()
    querying = ("bare query", seconds(lambda: bare(QUERY, kb), 1))
    yield Job("abstract", (QUERY, kb, "-o", nets), lambda: owlnets.abstract(QUERY, kb), *querying)

    def bulk_load() -> None:
        ox.Store(str(folder / f"store{next(numbers)}")).bulk_load(path=kb)

    loading = ("bulk load", seconds(bulk_load, 1))
    yield Job("load", (store, kb), lambda: owlnets.load(folder / f"store{next(numbers)}", kb), *loading)
    net = owlnets.read_network(nets)
    writing = ("writing the edge table", seconds(lambda: net.edges.write_csv(folder / "floor.csv")))
    yield Job("convert", (nets, f"{out}.graphml"), lambda: net.write(f"{out}.graphml"), *writing)
    matrix = net.adjacency()
    paths = ("A·A·A, sparse", seconds(lambda: matrix @ matrix @ matrix, 1))
    yield Job("stats", (nets,), lambda: owlnets.statistics(net), *paths)
    yield Job(
        "plot degrees",
        (nets, "-o", f"{out}.svg"),
        lambda: report.figure_bytes(report.plot_degrees(net), ".svg"),
        *paths,
    )
    evaluating = (nets, "--method", "l3", "--repeats", 1)
    yield Job("evaluate", evaluating, lambda: owlnets.evaluate(net, ["l3"], repeats=1), *paths)
    yield Job("predict", (nets, "--top", 100, "-o", listed), lambda: owlnets.predict(net, top=100), *paths)
    owl = list(owlnets.to_owl(net))
    serialising = ("serialising the triples", seconds(lambda: ox.serialize(owl, format=ox.RdfFormat.TURTLE), 1))
    yield Job("to-owl", (nets, "-o", f"{out}.ttl"), lambda: owlnets.to_owl(net).write(f"{out}.ttl"), *serialising)
    links, other = owlnets.read_links(listed), folder / "other"
    owlnets.load(other, kb)
    yield Job("write-back", (nets, listed, store), lambda: owlnets.write_back(net, links, other), *querying)
    opening = ("opening the store", seconds(lambda: ox.Store(str(other)), 1))
    yield Job("runs", (store,), lambda: owlnets.runs(other), *opening)
    [run] = owlnets.runs(store)
    yield Job("undo", (store, run), lambda: owlnets.undo(other, owlnets.runs(other)[0]), *opening)
    if triples < 100_000:
        yield Job(
            "explain",
            (QUERY,),
            lambda: str(owlnets.explain(QUERY)),
            "rdflib's parser",
            seconds(lambda: parseQuery(QUERY.read_text())),
        )
        yield Job("run", (QUERY, kb, "-o", out), lambda: owlnets.run(QUERY, kb, out), *querying)
        yield Job(
            "demo",
            ("-o", out),
            lambda: owlnets.demo(out),
            "bare query",
            seconds(lambda: bare(QUERY, ROOT / "fixtures/drug-target-pathway.ttl")),
        )


def on_ontologies(folder: Path, ontology: Path, annotations: Path, genes: Path, branch: str) -> Iterator[Job]:
    def split(*paths: Path) -> tuple[str, float]:
        def lines() -> None:
            for path in paths:
                content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
                content.decode().split("\n")

        return "splitting the files into lines", seconds(lines, 1)

    def similarity() -> owlnets.Similarity:
        return owlnets.Similarity(ontology, annotations)

    yield Job("decode", (ontology, "-o", folder / "ontology.nets"), lambda: owlnets.decode(ontology), *split(ontology))
    rows = pl.read_csv(
        annotations, separator="\t", has_header=False, comment_prefix="!", quote_char=None, infer_schema=False
    )
    known = set(owlnets.decode(ontology).names.exact)
    terms = [term for term in rows[:, 4].unique(maintain_order=True) if term in known][:10]
    items = owlnets.Similarity(ontology, annotations).rank(terms, top=10)["target"].to_list()
    given, floor = (ontology, "--annotations", annotations), split(ontology, annotations)
    yield Job("similarity terms", (*given, *terms), lambda: similarity().terms().among(terms), *floor)
    yield Job("similarity sets", (*given, *items), lambda: similarity().sets().among(items), *floor)
    yield Job("similarity rank", (*given, *terms), lambda: similarity().rank(terms), *floor)
    across = (*given, "--gene-network", genes, "--top", 3)
    yield Job(
        "similarity across",
        across,
        lambda: owlnets.CrossSimilarity(ontology, annotations, genes).neighbors(top=3),
        *split(ontology, annotations, genes),
    )
    yield Job("similarity divide", (ontology, "--under", branch), lambda: divide(ontology, branch), *split(ontology))


def divide(ontology: Path, root: str) -> None:
    division = owlnets.Division(ontology, under=root)
    division.evaluate()
    division.neighbors(top=10)


def measure(quick: bool) -> Iterator[Figure]:
    warnings.simplefilter("ignore", owlnets.OwlnetsWarning)
    cell = [ROOT / "fixtures/across" / name for name in ("cell.obo", "cell.gaf", "genes.tsv")]
    sizes = {"small": (30_000, *cell, "process")}
    if not quick:
        yeast = ("go/go-2019-01-27.obo.gz", "go/sgd-2017-01-14.gaf.gz", "yeastnet/yeastnet-v2.tsv.gz")
        sizes["large"] = (400_000, *map(shared, yeast), "cellular_component")
    for size, (triples, *files) in sizes.items():
        with tempfile.TemporaryDirectory() as name:
            for job in itertools.chain(on_networks(Path(name), triples), on_ontologies(Path(name), *files)):
                elapsed, _ = process("-m", "owlnets", *job.name.split(), *job.arguments)
                # The first call on the small input pays for imports. A run can be written or undone only once.
                inside = seconds(job.function, 1 if size == "large" or job.name in ("write-back", "undo", "run") else 2)
                yield Figure(f"{job.name}, {size}: Python", inside, "s", job.floor, job.floor_seconds)
                yield Figure(f"{job.name}, {size}: command", elapsed, "s", "its Python function", inside)
