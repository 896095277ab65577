"""Why a link is proposed: the strongest paths between its ends, in labels."""

from itertools import pairwise

import numpy as np
import polars as pl

from owlnets import progress
from owlnets.errors import counted
from owlnets.network.vocabulary import LINKED_TO
from owlnets.prediction.graph import Graph, Nodes
from owlnets.prediction.numbering import UNKNOWN, Numbering

PATHS_SHOWN = 3
_LONGEST_SPELLED = 6


def evidence(numbering: Numbering, graph: Graph, source: Nodes, target: Nodes) -> pl.Series:
    explainer, texts = _Explainer(numbering, graph), []
    with progress.task("Finding evidence", len(source)) as advance:
        for x, y in zip(source.tolist(), target.tolist(), strict=True):
            texts.append(None if UNKNOWN in (x, y) or x == y else explainer.explain(x, y))
            advance(1)
    return pl.Series("evidence", texts, pl.String)


def strongest_paths(graph: Graph, x: int, y: int) -> list[list[int]]:
    """The paths of up to three steps that a random walk most likely takes; failing those, a shortest of up to six."""
    steps = graph.normalized
    if graph.once(_reach)[x] > graph.once(_reach)[y]:
        return [path[::-1] for path in strongest_paths(graph, y, x)]
    first, last = (slice(steps.indptr[end], steps.indptr[end + 1]) for end in (x, y))
    near, out = steps.indices[first], steps.data[first]
    into = np.zeros(graph.size)
    into[steps.indices[last]], into[x] = steps.data[last], 0
    onward = _edges_from(graph, near)
    via = np.repeat(np.arange(len(near)), graph.degree[near])
    longer = (out * (near != y))[via] * steps.data[onward] * into[steps.indices[onward]]
    strengths = np.r_[out * into[near], longer]
    found = np.flatnonzero(strengths)
    paths = [[x, y]] if y in near else []
    for place in found[
        np.argsort(-strengths[found].astype(np.float32), kind="stable")[:PATHS_SHOWN]
    ]:
        edge = place - len(near)
        inner = [near[place]] if edge < 0 else [near[via[edge]], steps.indices[onward[edge]]]
        paths.append([x, *map(int, inner), y])
    return paths[:PATHS_SHOWN] or _shortest_path(graph, x, y)


def _reach(graph: Graph) -> Nodes:
    return graph.neighbors @ graph.degree


def _edges_from(graph: Graph, nodes: Nodes) -> Nodes:
    """The places of these nodes' rows in the graph's matrices."""
    counts = graph.degree[nodes]
    return np.arange(counts.sum()) + np.repeat(
        graph.neighbors.indptr[nodes] - np.cumsum(counts) + counts, counts
    )


def _shortest_path(graph: Graph, x: int, y: int) -> list[list[int]]:
    """Searches from both ends, and only so far, so that a long list of pairs does not cost a whole sweep for each."""
    starts, neighbors = graph.neighbors.indptr, graph.neighbors.indices
    trails: list[dict[int, tuple[int, ...]]] = [{x: (x,)}, {y: (y,)}]
    fronts = [[x], [y]]
    for _ in range(_LONGEST_SPELLED):
        side = int(len(fronts[1]) < len(fronts[0]))
        own, other, front, fronts[side] = trails[side], trails[1 - side], fronts[side], []
        for node in front:
            for near in neighbors[starts[node] : starts[node + 1]].tolist():
                if near in other:
                    path = [*own[node], *reversed(other[near])]
                    return [path[::-1] if side else path]
                if near not in own:
                    own[near] = (*own[node], near)
                    fronts[side].append(near)
    return []


class _Explainer:
    def __init__(self, numbering: Numbering, graph: Graph) -> None:
        self.graph, self.network = graph, numbering.network
        self.labels, self.iris = self.network.nodes["label"].gather(numbering.rows), numbering.iris
        keys = graph.keys(graph.source, graph.target)
        self.edges = np.argsort(keys, kind="stable")
        self.keys = keys[self.edges]
        self.phrases = [
            self.network.relation_label(kind.relation, kind.edge_type) for kind in graph.kinds
        ]

    def explain(self, x: int, y: int) -> str:
        paths = strongest_paths(self.graph, x, y)
        if paths:
            return "; ".join(
                self._name(x) + "".join(self._step(*step) for step in pairwise(path))
                for path in paths
            )
        joined = self.graph.components[x] == self.graph.components[y]
        apart = f"More than {_LONGEST_SPELLED} steps apart" if joined else "No path joins them"
        degrees = (
            f"{self._name(end)} has {counted(self.graph.degree[end], 'neighbour')}"
            for end in (x, y)
        )
        return f"{apart}: {' and '.join(degrees)}"

    def _name(self, node: int) -> str:
        return self.labels[node] or self.network.curies.shorten(self.iris[node])

    def _step(self, start: int, end: int) -> str:
        edge = self.edges[
            self.keys.searchsorted(min(start, end) * self.graph.size + max(start, end))
        ]
        kind = self.graph.kinds[self.graph.kind[edge]]
        phrase = "" if kind.relation == LINKED_TO else f"[{self.phrases[self.graph.kind[edge]]}]-"
        arrow = "-{}" if kind.two_way else "-{}>" if self.graph.source[edge] == start else "<-{}"
        return f" {arrow.format(phrase)} {self._name(end)}"
