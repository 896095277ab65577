"""Every kind of place that write-back can write to, each with a way to list its quads that bypasses
owlnets."""

import io
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

import pyoxigraph as ox
import pytest

KINDS = ("folder", "store", "dataset", "world", "oxigraph", "virtuoso")


@dataclass
class Place:
    target: object
    quads: Callable[[], Counter]
    options: dict = field(default_factory=dict)


def _store_quads(store):
    return Counter([*map(str, store), *map(str, store.named_graphs())])


def _folder(triples, path):
    ox.Store(path).load(triples, ox.RdfFormat.N_TRIPLES)
    return Place(path, lambda: _store_quads(ox.Store.read_only(str(path))))


def _store(triples, path):
    store = ox.Store()
    store.load(triples, ox.RdfFormat.N_TRIPLES)
    return Place(store, lambda: _store_quads(store))


def _dataset(triples, path):
    import rdflib

    dataset = rdflib.Dataset()
    dataset.default_graph.parse(data=triples, format="nt")
    return Place(
        dataset,
        lambda: Counter([*dataset.quads(), *(graph.identifier for graph in dataset.graphs())]),
    )


def _world(triples, path):
    import owlready2

    world = owlready2.World()
    world.get_ontology("http://example.org/kb").load(fileobj=io.BytesIO(triples), format="ntriples")
    return Place(
        world, lambda: Counter([*world.graph.execute("SELECT * FROM quads"), *world.ontologies])
    )


def server_quads(server):
    """Counts graph by graph, and lists the quads too unless that would pass Virtuoso's cap on
    rows."""
    anywhere = "{ GRAPH ?g { ?s ?p ?o } }"
    if hasattr(server, "built_in"):
        anywhere += f" FILTER (?g NOT IN ({', '.join(f'<{graph}>' for graph in server.built_in)}))"
    else:
        anywhere += " UNION { ?s ?p ?o } UNION { GRAPH ?g {} }"
    rows = server.rows(f"SELECT ?g (COUNT(*) AS ?n) {{ {anywhere} }} GROUP BY ?g")
    if sum(int(row["n"]) for row in rows) < 10_000:
        rows += server.rows(f"SELECT * {{ {anywhere} }}")
    return Counter(tuple(sorted(row.items())) for row in rows)


@pytest.fixture(params=KINDS)
def place_with(request, tmp_path):
    """A function from Turtle text to a `Place` that holds only that."""
    numbers = count()

    def make(turtle):
        if request.param in ("oxigraph", "virtuoso"):
            server.clear()
            return Place(server.load(turtle).url, lambda: server_quads(server), server.login)
        triples = ox.serialize(ox.parse(turtle, ox.RdfFormat.TURTLE), format=ox.RdfFormat.N_TRIPLES)
        local = {"folder": _folder, "store": _store, "dataset": _dataset, "world": _world}[
            request.param
        ]
        return local(triples, tmp_path / f"store-{next(numbers)}")

    server = (
        request.getfixturevalue(request.param)
        if request.param in ("oxigraph", "virtuoso")
        else None
    )
    return make
