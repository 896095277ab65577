"""Every command and public function, on a small and a large input.

The function, with imports left out, stands beside a floor that any tool must pay. The command is a
fresh process, from files to files. It stands beside the time of its imports, as `-X importtime`
counts it, so a ratio under 2 means that they take most of its time. `serve` is timed in
`workbench`.

Small: 30,000 generated triples, 100 links, and the bundled illustrations. Large: a million
generated triples, 20,000 links, a query of 500 patterns, and GO with the yeast annotations and
YeastNet. The other topics compare with peers.
"""

import gzip
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pyoxigraph as ox
from matplotlib.figure import Figure as Plot
from rdflib.plugins.sparql.parser import parseQuery

import owlnets
from benchmarks.harness import ROOT, Figure, imports_and_whole, seconds, shared
from benchmarks.knowledge import write_pharmacology
from benchmarks.topics.abstraction import bare
from owlnets import report

QUERY = ROOT / "queries/drug-target-pathway.rq"


@dataclass(frozen=True)
class Job:
    """`arguments` is None for a function with no command.

    A job that changes a store can be done only `once`.
    """

    name: str
    arguments: tuple | None
    function: Callable[[], object]
    floor: str
    floor_seconds: float
    once: bool = False


def on_sources(folder: Path, kb: Path, patterns: int) -> Iterator[Job]:
    parsing = ("parsing", seconds(lambda: sum(1 for _ in ox.parse(path=kb)), 1))
    yield Job("open, and list the triples", None, lambda: owlnets.open(kb).triples(), *parsing)
    querying = ("bare query", seconds(lambda: bare(QUERY, kb), 2))
    yield Job(
        "abstract",
        (QUERY, kb, "-o", folder / "kb.nets"),
        lambda: owlnets.abstract(QUERY, kb),
        *querying,
    )
    owl_graph = (QUERY, kb, "--owl-graph", folder / "owl.nets")
    yield Job("abstract (OWL graph)", owl_graph, lambda: owlnets.owl_graph(QUERY, kb), *querying)
    yield Job(
        "run",
        (QUERY, kb, "-o", folder / "run"),
        lambda: owlnets.run(QUERY, kb, folder / "run"),
        *querying,
    )
    loading = ("bulk load", seconds(lambda: ox.Store(str(folder / "bare")).bulk_load(path=kb), 1))
    yield Job(
        "load",
        (folder / "store", kb),
        lambda: owlnets.load(folder / "other", kb),
        *loading,
        once=True,
    )
    step = (
        "?c{0} rdfs:label ?l{0} ; rdfs:subClassOf ?r{0} . ?r{0} owl:onProperty obo:RO_{0} ; "
        "owl:someValuesFrom ?c{1}"
    )
    steps = [step.format(n, n + 1) for n in range(patterns // 4)]
    query = folder / "chain.rq"
    query.write_text(f"SELECT * WHERE {{ {' . '.join(steps)} }}")
    # rdflib's parser recurses once for each statement, so it gets them a few at a time.
    pieces = [f"ASK {{ {' . '.join(steps[n : n + 10])} }}" for n in range(0, len(steps), 10)]
    by_rdflib = ("rdflib's parser", seconds(lambda: list(map(parseQuery, pieces))))
    yield Job("explain", (query,), lambda: str(owlnets.explain(query)), *by_rdflib)


def on_networks(folder: Path, top: int) -> Iterator[Job]:
    nets, owl_nets, out = folder / "kb.nets", folder / "owl.nets", folder / "out"
    net, owl_net = owlnets.read_network(nets), owlnets.read_network(owl_nets)
    writing = ("writing the edge table", seconds(lambda: net.edges.write_csv(folder / "floor.csv")))
    reading = ("reading the edge table", seconds(lambda: pl.read_csv(folder / "floor.csv")))
    yield Job("read_network", None, lambda: owlnets.read_network(nets), *reading)
    yield Job("convert", (nets, f"{out}.graphml"), lambda: net.write(f"{out}.graphml"), *writing)
    matrix = net.adjacency()
    paths = ("A·A·A, sparse", seconds(lambda: matrix @ matrix @ matrix, 1))
    yield Job("stats", (nets,), lambda: owlnets.statistics(net), *paths)
    yield Job(
        "stats (compare)",
        (nets, owl_nets, "--compare"),
        lambda: owlnets.compare(net, owl_net),
        *paths,
    )

    def bare_plot() -> None:
        plot = Plot()
        plot.subplots().loglog(*np.unique(np.diff(matrix.indptr), return_counts=True), "o")
        plot.savefig(f"{out}.svg")

    def degrees() -> None:
        report.figure_bytes(report.plot_degrees(net), ".svg")

    yield Job(
        "plot degrees", (nets, "-o", f"{out}.svg"), degrees, "bare matplotlib", seconds(bare_plot)
    )
    evaluating = (nets, "--method", "l3", "--repeats", 1)
    yield Job("evaluate", evaluating, lambda: owlnets.evaluate(net, ["l3"], repeats=1), *paths)
    yield Job(
        "predict",
        (nets, "--top", top, "-o", folder / "links.tsv"),
        lambda: owlnets.predict(net, top=top),
        *paths,
    )
    owl = list(owlnets.to_owl(net))
    serialising = (
        "serialising the triples",
        seconds(lambda: ox.serialize(owl, format=ox.RdfFormat.TURTLE), 1),
    )
    yield Job(
        "to-owl",
        (nets, "-o", f"{out}.ttl"),
        lambda: owlnets.to_owl(net).write(f"{out}.ttl"),
        *serialising,
    )


def on_links(folder: Path) -> Iterator[Job]:
    nets, listed, store, other = (
        folder / name for name in ("kb.nets", "links.tsv", "store", "other")
    )
    reading = ("reading the table", seconds(lambda: pl.read_csv(listed, separator="\t")))
    yield Job("read_links", None, lambda: owlnets.read_links(listed), *reading)
    net, links = owlnets.read_network(nets), owlnets.read_links(listed)
    graph, triples = ox.NamedNode("urn:run"), list(owlnets.to_owl(net, links))
    quads, bare_store = (
        [ox.Quad(*triple, graph) for triple in triples],
        ox.Store(str(folder / "bare")),
    )
    adding = ("adding the triples", seconds(lambda: bare_store.extend(quads), 1))
    yield Job(
        "write-back",
        (nets, listed, store),
        lambda: owlnets.write_back(net, links, other),
        *adding,
        once=True,
    )
    opening = ("opening the store", seconds(lambda: ox.Store(str(other)), 1))
    yield Job("runs", (store,), lambda: owlnets.runs(other), *opening)
    [run] = owlnets.runs(store)
    removing = ("removing the triples", seconds(lambda: bare_store.remove_graph(graph), 1))
    yield Job("undo", (store, run), lambda: owlnets.undo(other, run), *removing, once=True)


def on_demo(folder: Path) -> Iterator[Job]:
    querying = (
        "bare query",
        seconds(lambda: bare(QUERY, ROOT / "fixtures/drug-target-pathway.ttl")),
    )
    yield Job("demo", ("-o", folder / "demo"), lambda: owlnets.demo(folder / "demo"), *querying)


def on_ontologies(
    folder: Path, ontology: Path, annotations: Path, genes: Path, branch: str
) -> Iterator[Job]:
    def split(*paths: Path) -> tuple[str, float]:
        def lines() -> None:
            for path in paths:
                content = (
                    gzip.decompress(path.read_bytes())
                    if path.suffix == ".gz"
                    else path.read_bytes()
                )
                content.decode().split("\n")

        return "splitting the files into lines", seconds(lines, 1)

    def similarity() -> owlnets.Similarity:
        return owlnets.Similarity(ontology, annotations)

    yield Job(
        "decode",
        (ontology, "-o", folder / "ontology.nets"),
        lambda: owlnets.decode(ontology),
        *split(ontology),
    )
    rows = pl.read_csv(
        annotations,
        separator="\t",
        has_header=False,
        comment_prefix="!",
        quote_char=None,
        infer_schema=False,
    )
    known = set(owlnets.decode(ontology).names.exact)
    terms = [term for term in rows[:, 4].unique(maintain_order=True) if term in known][:10]
    items = owlnets.Similarity(ontology, annotations).rank(terms, top=10)["target"].to_list()
    given, floor = (ontology, "--annotations", annotations), split(ontology, annotations)
    yield Job(
        "similarity terms", (*given, *terms), lambda: similarity().terms().among(terms), *floor
    )
    yield Job("similarity sets", (*given, *items), lambda: similarity().sets().among(items), *floor)
    yield Job("similarity rank", (*given, *terms), lambda: similarity().rank(terms), *floor)
    across = (*given, "--gene-network", genes, "--top", 3)
    yield Job(
        "similarity across",
        across,
        lambda: owlnets.CrossSimilarity(ontology, annotations, genes).neighbors(top=3),
        *split(ontology, annotations, genes),
    )
    yield Job(
        "similarity divide",
        (ontology, "--under", branch),
        lambda: divide(ontology, branch),
        *split(ontology),
    )


def divide(ontology: Path, root: str) -> None:
    division = owlnets.Division(ontology, under=root)
    division.evaluate()
    division.neighbors(top=10)


def jobs(folder: Path, size: str) -> Iterator[Job]:
    if size == "small":
        triples, patterns, top, branch = 30_000, 12, 100, "process"
        files = [ROOT / "fixtures/across" / name for name in ("cell.obo", "cell.gaf", "genes.tsv")]
        yield from on_demo(folder)
    else:
        triples, patterns, top, branch = 1_000_000, 500, 20_000, "cellular_component"
        yeast = (
            "go/go-2019-01-27.obo.gz",
            "go/sgd-2017-01-14.gaf.gz",
            "yeastnet/yeastnet-v2.tsv.gz",
        )
        files = list(map(shared, yeast))
    yield from on_sources(folder, write_pharmacology(folder / "kb.nt", triples), patterns)
    yield from on_networks(folder, top)
    yield from on_links(folder)
    yield from on_ontologies(folder, *files, branch)


def measure(quick: bool) -> Iterator[Figure]:
    warnings.simplefilter("ignore", owlnets.OwlnetsWarning)
    for size in ("small",) if quick else ("small", "large"):
        with tempfile.TemporaryDirectory() as name:
            for job in jobs(Path(name), size):
                # The first call on the small input pays for imports.
                inside = seconds(job.function, 1 if size == "large" or job.once else 2)
                yield Figure(
                    f"{job.name}, {size}: Python", inside, "s", job.floor, job.floor_seconds
                )
                if job.arguments is not None:
                    words = job.name.partition(" (")[0].split()
                    imports, whole = imports_and_whole("-m", "owlnets", *words, *job.arguments)
                    yield Figure(f"{job.name}, {size}: command", whole, "s", "its imports", imports)
