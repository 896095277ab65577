"""The strongest paths between the ends of a link, as its evidence."""

from itertools import pairwise

import numpy as np

from owlnets import progress
from owlnets.errors import counted
from owlnets.network.evidence import Direction, Reason, Step
from owlnets.network.vocabulary import LINKED_TO
from owlnets.prediction.graph import Graph, Nodes, Statements

PATHS_SHOWN = 3
_LONGEST_SPELLED = 6
# A hub has at least so many neighbours, and so many times the mean.
HUB_DEGREE, _HUB_FACTOR = 50, 10


def evidence(graph: Graph, statements: Statements) -> list[list[Reason]]:
    reasons = []
    with progress.task("Finding evidence", len(statements)) as advance:
        for x, y in zip(statements.source.tolist(), statements.target.tolist(), strict=True):
            reasons.append(path_reasons(graph, x, y) or [_no_path(graph, x, y)])
            advance(1)
    return reasons


def path_reasons(graph: Graph, x: int, y: int) -> list[Reason]:
    return [
        Reason(
            "path",
            start=graph.numbering.name(x),
            steps=tuple(_step(graph, *each) for each in pairwise(path)),
        )
        for path in strongest_paths(graph, x, y)
    ]


def is_hub(graph: Graph) -> np.ndarray:
    """A hub is near everything, so a path through it says nothing."""
    return graph.degree > max(HUB_DEGREE, _HUB_FACTOR * graph.degree[graph.degree > 0].mean())


def phrase(graph: Graph, relation: int) -> str:
    """What people read for one of the graph's relations; nothing in a plain graph."""
    relation_type = graph.relations[relation]
    if relation_type.relation == LINKED_TO:
        return ""
    return graph.numbering.network.relation_label(relation_type.relation, relation_type.edge_type)


def strongest_paths(graph: Graph, x: int, y: int) -> list[list[int]]:
    """The likeliest paths of up to three steps, or else a shortest one. None passes a hub."""
    steps = graph.normalized
    if graph.cached(_reach)[x] > graph.cached(_reach)[y]:
        return [path[::-1] for path in strongest_paths(graph, y, x)]
    first, last = (slice(steps.indptr[end], steps.indptr[end + 1]) for end in (x, y))
    hub = graph.cached(is_hub)
    near, out = steps.indices[first], steps.data[first]
    is_linked = y in near
    near, out = near[~hub[near]], out[~hub[near]]
    into = np.zeros(graph.size)
    into[steps.indices[last]], into[x] = steps.data[last] * ~hub[steps.indices[last]], 0
    onward = _edges_from(graph, near)
    via = np.repeat(np.arange(len(near)), graph.degree[near])
    longer = (out * (near != y))[via] * steps.data[onward] * into[steps.indices[onward]]
    strengths = np.r_[out * into[near], longer]
    found = np.flatnonzero(strengths)
    paths = [[x, y]] if is_linked else []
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
    """Searches from both ends, and only so far, so that a pair does not cost a whole sweep."""
    starts, neighbors = graph.neighbors.indptr, graph.neighbors.indices
    trails: list[dict[int, tuple[int, ...]]] = [{x: (x,)}, {y: (y,)}]
    fronts, hub = [[x], [y]], graph.cached(is_hub)
    for _ in range(_LONGEST_SPELLED):
        side = int(len(fronts[1]) < len(fronts[0]))
        own, other, front, fronts[side] = trails[side], trails[1 - side], fronts[side], []
        for node in front:
            for near in neighbors[starts[node] : starts[node + 1]].tolist():
                if near in other:
                    path = [*own[node], *reversed(other[near])]
                    return [path[::-1] if side else path]
                if near not in own and not hub[near]:
                    own[near] = (*own[node], near)
                    fronts[side].append(near)
    return []


def _no_path(graph: Graph, x: int, y: int) -> Reason:
    joined = graph.components[x] == graph.components[y]
    apart = "No short path avoids the hubs" if joined else "No path joins them"
    degrees = (
        f"{graph.numbering.name(end)} has {counted(graph.degree[end], 'neighbour')}"
        for end in (x, y)
    )
    return Reason("note", f"{apart}: {' and '.join(degrees)}")


def _edges_by_pair(graph: Graph) -> tuple[Nodes, Nodes]:
    order = np.argsort(graph.edge_keys, kind="stable")
    return graph.edge_keys[order], order


def _step(graph: Graph, start: int, end: int) -> Step:
    keys, order = graph.cached(_edges_by_pair)
    edge = order[keys.searchsorted(min(start, end) * graph.size + max(start, end))]
    relation = int(graph.edges.relation[edge])
    direction: Direction = "forward" if graph.edges.source[edge] == start else "backward"
    if graph.two_way[relation]:
        direction = "both"
    return Step(graph.cached(phrase, relation), direction, graph.numbering.name(end))
