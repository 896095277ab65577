"""What `auto` costs on ontologies and on networks with many relations.

Each `predict` is a command of its own, and fits twice, the second time for its sentence on
accuracy. The generated networks are those of `predict_large`, with a relation drawn for each edge.
Later questions are put to a model that `owlnets.fit` made, and each is the median of five.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import owlnets
from benchmarks.graphs import generated
from benchmarks.harness import Figure, process, shared
from owlnets import Network


def measure(quick: bool) -> Iterator[Figure]:
    cells = owlnets.decode(shared("releases/cl/old.obo.gz"))
    yield from later_questions("Cell Ontology", cells)
    yield Figure("predict, Cell Ontology", predicting(cells)[0])
    tenth = predicting(with_relations(500, 2500, 200))[0]
    if quick:
        return
    whole = predicting(with_relations(5000, 25_000, 2000))[0]
    yield Figure(
        "predict, 25,000 edges in 2,000 relations",
        whole,
        "s",
        "a tenth of both",
        tenth,
        "at most 10 times",
        whole <= 10 * tenth,
    )
    seconds, memory = predicting(owlnets.decode(shared("go/go-2019-01-27.obo.gz")))
    yield Figure("predict, all of GO", seconds, target="under 180 s", met=seconds < 180)
    yield Figure(
        "predict, all of GO: peak memory", memory, "GB", target="under 4 GB", met=memory < 4
    )
    seconds, memory = predicting(with_relations(100_000, 1_000_000, 20), "--no-accuracy")
    yield Figure(
        f"predict --no-accuracy, a million edges in 20 relations ({memory:.1f} GB)",
        seconds,
        target="under 60 s",
        met=seconds < 60,
    )


def with_relations(nodes: int, edges: int, relations: int) -> Network:
    pairs = generated(nodes, edges).facts().filter(~pl.col("mirror")).select("source", "target")
    drawn = np.random.default_rng(0).integers(relations, size=pairs.height)
    return Network(pairs.with_columns(relation=pl.Series([f"r{number}" for number in drawn])))


def predicting(network: Network, *options: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        network.write(path := Path(folder) / "network.nets")
        return process("-m", "owlnets", "predict", path, *options)


def later_questions(title: str, network: Network) -> Iterator[Figure]:
    model = owlnets.fit(network)
    nodes = network.nodes.drop_nulls("label").sample(5, seed=0)
    requests = {
        "the links of one node": [{"from_nodes": iri} for iri in nodes["iri"]],
        "one question to complete": [{"complete": [(iri, "is_a", None)]} for iri in nodes["iri"]],
        "one new term": [
            {"new_terms": [f"mature {label} of the skin"]} for label in nodes["label"]
        ],
        "a list of the best again": [{"top": top} for top in (20, 10, 30, 40, 50)],
    }
    for job, asked in requests.items():
        times = []
        for options in asked:
            start = time.perf_counter()
            model.predict(**options)
            times.append(time.perf_counter() - start)
        median = float(np.median(times))
        yield Figure(f"{title}: {job}", median, target="under 0.2 s", met=median < 0.2)
