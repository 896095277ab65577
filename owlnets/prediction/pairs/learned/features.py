"""The features of a pair. Each is symmetric in the two ends."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from owlnets.prediction.graph import Graph, Mask, Scores, distinct, scaled
from owlnets.prediction.pairs.affinity import activity
from owlnets.prediction.pairs.blocks import Block, Pairs, grouped
from owlnets.prediction.pairs.candidates import RoleFilter
from owlnets.prediction.pairs.communities import blocks_of
from owlnets.prediction.pairs.formulas import steps_between
from owlnets.prediction.pairs.learned import views
from owlnets.prediction.pairs.learned.listed import PairList

AnyPairs = Pairs | PairList
Features = Iterator[tuple[str, Scores]]

# The most operations to spend on whole rows of walk matrices. Above it, random sketches replace
# those features.
ROW_BUDGET = 300_000_000
_LONGEST_ROW = 50_000
_MAX_RELATIONS = 6
_FARTHEST = 30


@dataclass(frozen=True)
class FeatureSet:
    """Which features a network has.

    It is settled once, so that every fold gives the same columns.
    """

    whole_rows: bool
    weights: bool
    names: bool
    relations: tuple[int, ...]

    @classmethod
    def of(cls, graph: Graph) -> "FeatureSet":
        rows = RoleFilter(graph.size, graph.relations if graph.typed else ()).cover().sum()
        counts = np.bincount(graph.edges.relation, minlength=len(graph.relations))
        present = [
            int(relation) for relation in np.argsort(-counts, kind="stable") if counts[relation]
        ]
        return cls(
            whole_rows=bool(
                graph.size <= _LONGEST_ROW
                and rows * (graph.size + len(graph.linked) / 2) <= ROW_BUDGET
            ),
            weights=bool(np.ptp(graph.pair_weights)),
            names=graph.cached(views.named_alike).nnz > 0,
            relations=tuple(present[:_MAX_RELATIONS]),
        )

    def of_pairs(self, p: AnyPairs) -> dict[str, Scores]:
        groups: list[tuple[Callable[..., Features], bool]] = [
            (_nearby, True),
            (_groupings, True),
            (_far if self.whole_rows else _sketched, True),
            (_weights, self.weights),
            (_names, self.names),
            (
                self._relation_features,
                len(p.graph.relations) > 1 or not p.graph.two_way.all() or not p.graph.typed,
            ),
            (self._ends, True),
        ]
        return {
            name: np.asarray(values, np.float32)
            for group, used in groups
            if used
            for name, values in group(p)
        }

    def _ends(self, p: AnyPairs) -> Features:
        leads = p.cached(_x_is_first)
        first, second = np.where(leads, p.x, p.y), np.where(leads, p.y, p.x)
        for name, values in p.graph.cached(_node_table, self).items():
            yield f"first {name}", values.take(first)
            yield f"second {name}", values.take(second)

    def _relation_features(self, p: AnyPairs) -> Features:
        yield "expected edges", p.dots(*p.graph.cached(_activity_factors))
        for relation in self.relations if len(self.relations) > 1 else ():
            edges = p.graph.cached(_relation_steps, relation)
            yield f"shared by kind {relation}", p.product(edges, edges)


def _x_is_first(p: AnyPairs) -> Mask:
    node_order = p.graph.cached(_node_order)
    return node_order.take(p.x) > node_order.take(p.y)


def _node_order(graph: Graph) -> Scores:
    """A rank for each node, by roles and degrees, which decides a pair's "first" end."""
    table, roles = graph.cached(views.node_table), RoleFilter(graph.size, graph.relations).group
    order = np.lexsort(
        (table["second neighbor degree"], table["neighbor degree"], table["degree"], roles)
    )
    return np.argsort(order).astype(np.int32)


def _both_ways(p: AnyPairs, name: str, from_x: Scores, from_y: Scores) -> Features:
    leads = p.cached(_x_is_first)
    yield f"{name} from first", np.where(leads, from_x, from_y)
    yield f"{name} from second", np.where(leads, from_y, from_x)


def _node_table(graph: Graph, chosen: FeatureSet) -> dict[str, Scores]:
    table = dict(graph.cached(views.node_table))
    if (roles := RoleFilter(graph.size, graph.relations).group).any():
        table["roles"] = roles
    if chosen.weights:
        table["mean weight"] = graph.cached(views.weighted).sum(axis=1) * graph.cached(
            views.damping, 1
        )
    for relation in chosen.relations if len(chosen.relations) > 1 else ():
        sending, taking = graph.cached(activity, relation)
        table |= {f"relation {relation} sent": sending, f"relation {relation} taken": taking}
    return {name: values.astype(np.float32) for name, values in table.items()}


def _nearby(p: AnyPairs) -> Features:
    def steps(leaving: float, entering: float) -> csr_array:
        return p.graph.cached(views.steps, leaving, entering)

    ones, to_few = steps(0, 0), steps(0, 0.5)
    plain, damped = (p.graph.cached(views.middle, views.steps, power, power) for power in (0, 0.5))
    inverse_root = p.graph.cached(views.damping, 0.5)
    inverse_root_x, inverse_root_y = inverse_root.take(p.x), inverse_root.take(p.y)
    inverse_root_xy = inverse_root_x * inverse_root_y
    common, allocation = p.product(ones, ones), p.product(to_few, to_few)
    yield "degree product", inverse_root_xy**-2
    yield "common", common
    yield "cosine", common * inverse_root_xy
    yield "overlap", common * np.maximum(inverse_root_x, inverse_root_y) ** 2
    yield "resource allocation", allocation
    yield "walk 2", allocation * inverse_root_xy
    embedded = p.graph.cached(views.embedded)
    yield "embedded common", p.product(embedded, embedded)
    paths, walks = p.product(ones, plain, ones), p.product(to_few, damped, to_few)
    yield "paths 3", paths
    yield "path density 3", paths * inverse_root_xy**2
    yield "l3", p.product(ones, damped, ones)
    yield "flow 3", walks
    yield "walk 3", walks * inverse_root_xy
    # The cosine similarity of x to the neighbours of y, and of y to those of x.
    like_x, like_y = (
        p.product(to_few, plain, ones) * inverse_root_x,
        p.product(ones, plain, to_few) * inverse_root_y,
    )
    yield from _both_ways(p, "likeness", like_x, like_y)
    yield from _both_ways(
        p, "mean likeness", like_x * inverse_root_y**2, like_y * inverse_root_x**2
    )


def _groupings(p: AnyPairs) -> Features:
    for rank in (6, 16, 36):
        yield f"rank {rank}", p.dots(*p.graph.cached(views.low_rank, rank))
    yield "community", p.between(*p.graph.cached(blocks_of)) * p.graph.strength.sum()


def _far(p: AnyPairs) -> Features:
    if isinstance(p, Pairs):
        return _from_whole_rows(p)
    groups = list(grouped(p.graph, p.x, p.y))
    parts = [
        dict(_from_whole_rows(Pairs(Block(p.graph, nodes), cells))) for _, nodes, cells in groups
    ]
    back = np.argsort(np.concatenate([members for members, _, _ in groups]), kind="stable")
    return ((name, np.concatenate([part[name] for part in parts])[back]) for name in parts[0])


def _from_whole_rows(p: Pairs) -> Features:
    both = p.graph.cached(views.steps, 0.5, 0.5)
    for length in (4, 5):
        yield f"walk {length}", p.product(*[both] * length)
    distance, joined = p.of(steps_between, _FARTHEST), _connected(p)
    yield (
        "distance",
        np.where(distance > 0, distance, np.where(joined, _FARTHEST + 1, np.float32(p.graph.size))),
    )
    diffusion = p.of(_diffused)
    yield "diffusion", diffusion
    inverse_root = p.graph.cached(views.damping, 0.5)
    balance = inverse_root.take(p.x) / inverse_root.take(p.y)
    yield "rooted pagerank", diffusion * (balance + 1 / balance)


def _connected(p: AnyPairs) -> Mask:
    return p.graph.components.take(p.x) == p.graph.components.take(p.y)


def _diffused(block: Block) -> Scores:
    return block.graph.cached(views.diffusion).columns(block.nodes)


def _sketched(p: PairList) -> Features:
    yield "connected", _connected(p)
    for length, points in p.graph.cached(views.sketches).items():
        yield f"walks alike {length}", p.dots(points, points)


def _weights(p: AnyPairs) -> Features:
    weights, both = p.graph.cached(views.weighted), p.graph.cached(views.weighted_steps)
    yield "weighted common", p.product(weights, weights)
    yield "weighted walk 2", p.product(both, both)
    yield (
        "weighted walk 3",
        p.product(both, p.graph.cached(views.middle, views.weighted_steps), both),
    )


def _names(p: AnyPairs) -> Features:
    alike, to_few = p.graph.cached(views.named_alike), p.graph.cached(views.steps, 0, 0.5)
    yield "named alike", p.product(alike)
    yield from _both_ways(
        p, "neighbors named alike", p.product(to_few, alike), p.product(alike, to_few)
    )


def _activity_factors(graph: Graph) -> tuple[Scores, Scores]:
    """Two factors whose dot product is a pair's expected number of edges, from its degrees."""
    sending, taking = [], []
    for number in np.argsort(
        -np.bincount(graph.edges.relation, minlength=len(graph.relations)), kind="stable"
    )[:32]:
        out, into = graph.cached(activity, int(number))
        sending.append(out * graph.relations[number].sources)
        taking.append(into * graph.relations[number].targets)
    left, right = np.stack(sending + taking, 1), np.stack(taking + sending, 1)
    return left.astype(np.float32), right.astype(np.float32)


def _relation_steps(graph: Graph, relation: int) -> csr_array:
    own = (graph.edges.relation == relation) & (graph.edges.source != graph.edges.target)
    edges = graph.matrix(distinct(graph.edge_keys[own]))
    return scaled(edges, columns=graph.cached(views.damping, 0.5)).astype(np.float32)
