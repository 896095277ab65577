"""Reading, writing and statistics, beside networkx.

Files: a preferential-attachment graph of 100,000 edges with IRIs as names, written and read by each
library. owlnets writes an undirected edge as two rows, each with its type's columns; that is the
GraphML "with attributes", and the other has none. Statistics: components, diameter, mean path
length, clustering, assortativity and maximal cliques, all exact, on a graph of 2,000 nodes. Then a
million edges, alone.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx as nx

from benchmarks.harness import Figure, seconds
from owlnets.formats import as_network, read_network
from owlnets.network.statistics import statistics


def measure(quick: bool) -> Iterator[Figure]:
    scale = 20 if quick else 1
    with tempfile.TemporaryDirectory() as folder:
        yield from _files(_graph(10_000 // scale), Path(folder))
        graph = _graph(2000 // scale)
        network = as_network(graph)
        yield _beside(
            "Exact statistics", partial(statistics, network), partial(_by_networkx, graph)
        )
        path = Path(folder) / "large.tsv"
        nx.write_edgelist(_graph(100_000 // scale), path, delimiter="\t", data=False)
        yield _beside(
            "Read a large edge list", partial(read_network, path), partial(nx.read_edgelist, path)
        )
        yield Figure(
            "Bounded statistics of the large list",
            seconds(partial(statistics, read_network(path)), 1),
        )


def _graph(size: int) -> nx.Graph:
    return nx.relabel_nodes(
        nx.barabasi_albert_graph(size, 10, seed=0), "http://example.org/node/{}".format
    )


def _files(graph: nx.Graph, folder: Path) -> Iterator[Figure]:
    network = as_network(graph)
    same = network.to_networkx()
    for ending in ("graphml", "gml", "gexf"):
        path = folder / f"a.{ending}"
        same.graph.clear()
        for _, attributes in same.nodes(data=True):
            attributes.clear()
        theirs = partial(getattr(nx, f"write_{ending}"), same, path)
        yield _beside(f"Write .{ending}", partial(network.write, path), theirs)
    network.write(path := folder / "a.graphml")
    yield _beside(
        "Read .graphml with attributes", partial(read_network, path), partial(nx.read_graphml, path)
    )
    path = folder / "b.graphml"
    nx.write_graphml(graph, path)
    yield _beside("Read .graphml", partial(read_network, path), partial(nx.read_graphml, path))
    yield Figure("Write .nets", seconds(partial(network.write, folder / "a.nets")))
    yield Figure("Read .nets", seconds(partial(read_network, folder / "a.nets")))


def _by_networkx(graph: nx.Graph) -> None:
    nx.number_connected_components(graph)
    lengths = [
        (max(row.values()), sum(row.values()))
        for _, row in nx.all_pairs_shortest_path_length(graph)
    ]
    max(lengths)
    nx.average_clustering(graph)
    nx.degree_assortativity_coefficient(graph)
    sum(1 for _ in nx.find_cliques(graph))


def _beside(job: str, ours: partial, theirs: partial) -> Figure:
    mine, peer = seconds(ours, 2), seconds(theirs, 1)
    return Figure(
        job, mine, peer="networkx", theirs=peer, target="at most half", met=mine <= peer / 2
    )
