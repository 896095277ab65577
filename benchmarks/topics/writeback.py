"""Writing links as OWL, beside the floor: bare pyoxigraph handling the same triples, ready made as
N-Triples.

The links are random pairs of 20,000 classes, in a template of one restriction. The floor of
`to_owl` parses the triples and writes them as Turtle. The floor of `write_back` loads them into a
named graph of a new store, in memory or on disk, in one transaction; that of `undo` removes the
graph. The query is not run again (`verify=False`), since that is the cost of `abstract`. HermiT is
off (`check=False`). Each figure is the best of three.

The last row does run the query again, once, as `write_back` does by default. Its links are
predictions for a million generated triples on disk, and its floor adds their OWL to such a store.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyoxigraph as ox

import owlnets
from benchmarks.harness import ROOT, Figure, seconds
from benchmarks.knowledge import write_pharmacology
from owlnets.network.vocabulary import OWL, SUBCLASS_OF

CLASSES = 20_000
EX = "http://example.org/"


def _input(size: int) -> tuple[owlnets.Network, owlnets.Links]:
    restriction = (
        ("?source", f"<{SUBCLASS_OF}>", "_:r"),
        ("_:r", f"<{OWL}onProperty>", f"<{EX}binds>"),
        ("_:r", f"<{OWL}someValuesFrom>", "?target"),
    )
    kind = owlnets.EdgeType("edge", relation=f"{EX}binds", template=owlnets.Template(restriction))
    names = pl.Series([f"{EX}class{number}" for number in range(CLASSES)])
    network = owlnets.Network(pl.DataFrame({"source": names, "target": names}), edge_types=[kind])
    random = np.random.default_rng(0)
    ends = {end: names[random.integers(CLASSES, size=size)] for end in ("source", "target")}
    return network, owlnets.Links(
        pl.DataFrame({**ends, "score": random.random(size), "method": "random"})
    )


def _best(
    new: Callable[[], Any], write: Callable[[Any], Any], undo: Callable[[Any, Any], Any]
) -> list[float]:
    times = []
    for _ in range(3):
        store = new()
        start = time.perf_counter()
        run = write(store)
        middle = time.perf_counter()
        undo(store, run)
        times.append((middle - start, time.perf_counter() - middle))
    return [min(column) for column in zip(*times, strict=True)]


def _with_the_query(folder: Path, triples: int, top: int) -> Figure:
    kb = write_pharmacology(folder / "kb.nt", triples)
    owlnets.load(folder / "ours", kb)
    (bare := ox.Store(folder / "bare")).bulk_load(path=kb)
    network = owlnets.abstract(ROOT / "queries/drug-target-pathway.rq", kb)
    links = owlnets.predict(network, top=top)
    quads = [ox.Quad(*triple, ox.NamedNode("urn:run")) for triple in owlnets.to_owl(network, links)]
    floor = seconds(lambda: bare.extend(quads), 1)
    ours = seconds(lambda: owlnets.write_back(network, links, folder / "ours", check=False), 1)
    job = f"write_back, {top:,} links, with the query"
    return Figure(job, ours, "s", "bare pyoxigraph", floor, "at most 2", ours <= 2 * floor)


def measure(quick: bool) -> Iterator[Figure]:
    size = 2_000 if quick else 30_000
    network, links = _input(size)
    with tempfile.TemporaryDirectory() as name:
        folder, numbers = Path(name), count()
        owlnets.to_owl(network, links).write(folder / "links.nt")
        ours = seconds(lambda: owlnets.to_owl(network, links).write(folder / "ours.ttl"))
        floor = seconds(
            lambda: ox.serialize(ox.parse(path=folder / "links.nt"), folder / "floor.ttl")
        )
        yield Figure(
            f"to_owl, {size:,} links to Turtle", ours, peer="bare pyoxigraph", theirs=floor
        )

        planned = owlnets.write_back(network, links, ox.Store(), dry_run=True, check=False)
        planned.owl.write(folder / "run.nq")
        for place, new in (
            ("in memory", ox.Store),
            ("on disk", lambda: ox.Store(folder / f"store{next(numbers)}")),
        ):
            mine = _best(
                new,
                lambda store: owlnets.write_back(network, links, store, check=False, verify=False),
                owlnets.undo,
            )
            bare = _best(
                new,
                lambda store: store.load(path=folder / "run.nq"),
                lambda store, _: store.remove_graph(ox.NamedNode(planned)),
            )
            for job, ours, floor in zip(("write_back", "undo"), mine, bare, strict=True):
                yield Figure(
                    f"{job}, {size:,} links, store {place}",
                    ours,
                    peer="bare pyoxigraph",
                    theirs=floor,
                )
        yield _with_the_query(folder, *((30_000, 100) if quick else (1_000_000, 20_000)))
