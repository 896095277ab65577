"""From a pair of nodes to links: which edge types and directions are open to it, and how likely each is."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from owlnets.network.vocabulary import LINKED_TO, SUBCLASS_OF
from owlnets.prediction.graph import Graph, Keys, Mask, Nodes, Scores, distinct, entries, ratio
from owlnets.similarity.hierarchy import Hierarchy

# A node with no edge of a kind counts as having this share of the mean.
_SMOOTHING = 0.1
_OPTIONS_AT_ONCE = 1_000_000
_SCHEMA = dict.fromkeys(("pair", "kind", "source", "target"), pl.Int64) | {
    "affinity": pl.Float64,
    "known": pl.Boolean,
}


def edges_of(graph: Graph, kind: int) -> csr_array:
    """The matrix of one kind of edge, from rows to columns; symmetric if the kind is two-way."""
    chosen = graph.kind == kind
    source, target = graph.source[chosen], graph.target[chosen]
    if graph.kinds[kind].two_way:
        return graph.matrix(distinct(graph.keys(source, target)))
    return csr_array((np.ones(len(source)), (source, target)), shape=(graph.size, graph.size))


def activity(graph: Graph, kind: int) -> tuple[Scores, Scores]:
    """Two factors for each node, whose product is the number of edges of this kind that degrees lead one to expect."""
    edges, roles = graph.once(edges_of, kind), graph.kinds[kind]
    sides = [roles.sources | roles.targets] * 2 if roles.two_way else [roles.sources, roles.targets]
    total = edges.nnz + 1
    sending, taking = (
        (edges.sum(axis=axis) + _SMOOTHING * total / max(1, side.sum())) / np.sqrt(total)
        for axis, side in zip((1, 0), sides, strict=True)
    )
    return sending, taking


def options(graph: Graph, x: Nodes, y: Nodes, kinds: Sequence[int] | None = None) -> pl.DataFrame:
    """Every link that each pair could be: `pair`, `kind`, `source`, `target`, `affinity`, and whether it is `known`.

    A two-way link is given once, from x to y if that fits the roles.
    """
    parts = []
    for kind in range(len(graph.kinds)) if kinds is None else kinds:
        sending, taking = activity(graph, kind)
        for pair, source, target in _orientations(graph, kind, x, y):
            known = entries(graph.once(edges_of, kind), source, target) > 0
            parts.append(
                (
                    pair,
                    np.full(len(pair), kind),
                    source,
                    target,
                    sending[source] * taking[target],
                    known,
                )
            )
    return pl.DataFrame(
        [np.concatenate(column) for column in zip(*parts, strict=True)], _SCHEMA, orient="col"
    )


def _orientations(
    graph: Graph, kind: int, x: Nodes, y: Nodes
) -> Iterator[tuple[Nodes, Nodes, Nodes]]:
    roles = graph.kinds[kind]
    forward = roles.sources[x] & roles.targets[y]
    backward = roles.sources[y] & roles.targets[x] & ~(forward & roles.two_way)
    yield np.flatnonzero(forward), x[forward], y[forward]
    yield np.flatnonzero(backward), y[backward], x[backward]


def is_open(graph: Graph, links: pl.DataFrame) -> Mask:
    """Whether each of the `options` would be news.

    It is not if it is known under any edge type, or if it turns a known edge round where no edge of its kind goes both
    ways. Nor is it if the hierarchy implies it, or if it would put a class below itself or below two disjoint classes.
    """
    news = ~links["known"].to_numpy()
    for kind, own, source, target in by_kind(links):
        above, edges = graph.once(ancestors), graph.once(edges_of, kind)
        for twin in graph.once(_twins, kind):
            news[own] &= entries(graph.once(edges_of, twin), source, target) == 0
        if is_hierarchy(graph, kind):
            news[own] &= (entries(above, source, target) + entries(above, target, source)) == 0
            news[own] &= ~_meet(graph.once(_ruled_out), source, above, target)
        elif not graph.once(_ever_both_ways, kind):
            news[own] &= entries(edges, target, source) == 0
        if graph.kinds[kind].existential:
            news[own] &= entries(graph.once(_implied, kind), source, target) == 0
    return news


def _twins(graph: Graph, kind: int) -> list[int]:
    """The other kinds that state the same relation, in other OWL."""
    own = graph.kinds[kind]
    alike = (
        n
        for n, each in enumerate(graph.kinds)
        if (each.relation, each.two_way) == (own.relation, own.two_way)
    )
    return [] if own.relation == LINKED_TO else [number for number in alike if number != kind]


def _ruled_out(graph: Graph) -> csr_array:
    """A row for each class, which marks those that it or an ancestor is disjoint with."""
    return graph.once(ancestors) @ graph.matrix(graph.disjoint)


def _implied(graph: Graph, kind: int) -> csr_array:
    """An existential edge holds from every class below its source to every class above its target."""
    above = graph.once(ancestors)
    return (above @ graph.once(edges_of, kind) @ above).sorted_indices()


def _meet(left: csr_array, left_rows: Nodes, right: csr_array, right_rows: Nodes) -> Mask:
    return left[left_rows].multiply(right[right_rows]).sum(axis=1) > 0


def _ever_both_ways(graph: Graph, kind: int) -> bool:
    edges = graph.once(edges_of, kind)
    return graph.kinds[kind].two_way or edges.multiply(edges.T).nnz > 0


def by_kind(links: pl.DataFrame) -> Iterator[tuple[int, Nodes, Nodes, Nodes]]:
    """Each kind among the links, with its rows, their sources (equal ones together) and their targets."""
    rows = links.select("kind", "source", "target").with_row_index("row").sort("source")
    for (kind,), own in rows.partition_by("kind", as_dict=True).items():
        yield (
            kind,
            own["row"].to_numpy(),
            own["source"].to_numpy(writable=True),
            own["target"].to_numpy(writable=True),
        )


def in_batches(graph: Graph, pairs: int) -> list[slice]:
    """Runs of pairs, each with few enough `options` to hold at once."""
    length = max(1, _OPTIONS_AT_ONCE // (2 * len(graph.kinds)))
    return [slice(start, start + length) for start in range(0, max(pairs, 1), length)]


def is_hierarchy(graph: Graph, kind: int) -> bool:
    return graph.kinds[kind].relation == SUBCLASS_OF and not graph.kinds[kind].two_way


def ancestors(graph: Graph) -> csr_array:
    """A row for each node, which marks itself and the classes above it."""
    steps = np.array([is_hierarchy(graph, kind) for kind in range(len(graph.kinds))])[graph.kind]
    return Hierarchy(graph.size, graph.source[steps], graph.target[steps]).ancestors.astype(
        np.float32
    )


def spent_pairs(graph: Graph, kinds: Sequence[int] | None) -> Keys:
    """The linked pairs that can gain no further link of these kinds."""
    spent = graph.linked
    # One open link settles a pair, so among many kinds the first few settle nearly all.
    for kind in range(len(graph.kinds)) if kinds is None else kinds:
        if len(spent):
            links = options(graph, *graph.ends(spent), [kind])
            spent = np.delete(spent, links["pair"].to_numpy()[is_open(graph, links)])
    return spent


def likeliest_to_gain(graph: Graph, linked: Keys, count: int) -> Keys:
    """Of some linked pairs, those that have the fewest edges for pairs with an edge of their kind; then hubs' pairs."""
    pair = np.searchsorted(graph.linked, graph.keys(graph.source, graph.target))
    edges = np.bincount(pair)[pair]
    usual = ratio(np.bincount(graph.kind, edges), np.bincount(graph.kind))
    lacking = np.full(len(graph.linked), -np.inf)
    np.maximum.at(lacking, pair, usual[graph.kind] - edges)
    x, y = graph.ends(linked)
    order = np.lexsort(
        (graph.degree[x] * graph.degree[y], lacking[np.searchsorted(graph.linked, linked)])
    )
    return np.sort(linked[order[-count:]])
