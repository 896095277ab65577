"""Small networks whose right answers are known."""

import networkx as nx
import numpy as np
import polars as pl

from owlnets import EdgeType, Network
from owlnets.formats import as_network
from owlnets.prediction.facts import graph_of
from owlnets.prediction.graph import Settings

EX = "http://example.org/"
TARGETS = EdgeType("targets", "drug", "protein", EX + "targets")
INHIBITS = EdgeType("inhibits", "drug", "protein", EX + "inhibits")
BINDS = EdgeType("binds", "protein", "protein", EX + "binds", two_way=True)


def typed(rows, *kinds, **more):
    """A network from rows of source, edge type and target."""
    relations = {kind.name: kind.relation for kind in kinds}
    edges = pl.DataFrame(rows, ["source", "edge_type", "target"], orient="row")
    return Network(
        edges.with_columns(relation=pl.col("edge_type").replace_strict(relations)),
        edge_types=kinds,
        **more,
    )


def pharmacy(*extra, kinds=()):
    rows = [
        "d1 targets p1",
        "d1 targets p2",
        "d2 targets p1",
        "d2 targets p2",
        "d2 targets p3",
        "d3 targets p4",
    ]
    labels = pl.DataFrame(
        {"iri": ["d1", "d2", "p1", "p3"], "label": ["Aspirin", "Ibuprofen", "COX-1", "PPARG"]}
    )
    return typed(
        [row.split() for row in (*rows, "p3 binds p4", *extra)],
        *(TARGETS, BINDS, *kinds),
        nodes=labels,
        relation_labels={TARGETS.relation: "targets", BINDS.relation: "binds"},
    )


def grouped_drugs(seed=0, groups=8, size=8):
    """Pairs of a drug and a protein of the same group, each there with a chance of 0.7."""
    random = np.random.default_rng(seed)
    every = [
        (f"d{g}.{i}", f"p{g}.{j}") for g in range(groups) for i in range(size) for j in range(size)
    ]
    return [pair for pair in every if random.random() < 0.7]


def numbered(network, **settings):
    graph = graph_of(as_network(network), Settings(**settings))
    return graph.numbering, graph


def named(graph):
    return nx.relabel_nodes(graph, lambda node: f"n{node}")


def ends(links):
    return links.table.select("source", "target").rows()
