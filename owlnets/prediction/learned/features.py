"""What the trees are told about a pair. Every feature is the same whichever end is named first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from owlnets.prediction.candidates import Fit
from owlnets.prediction.communities import blocks_of
from owlnets.prediction.formulas import steps_between
from owlnets.prediction.graph import Graph, Mask, Scores, scaled
from owlnets.prediction.learned import views
from owlnets.prediction.learned.listed import Listed
from owlnets.prediction.pairs import Block, Pairs, grouped
from owlnets.prediction.relations import activity, ancestors, edges_of, is_hierarchy

AnyPairs = Pairs | Listed
Features = Iterator[tuple[str, Scores]]

# Whole rows of walks cost about this many steps at most; beyond it, features come from near the two ends.
ROW_BUDGET = 300_000_000
_LONGEST_ROW = 50_000
_MOST_KINDS = 6
_FARTHEST = 30


@dataclass(frozen=True)
class FeatureSet:
    """Which features a network has. It is settled once, so that every fold gives the same columns."""

    whole_rows: bool
    weights: bool
    direction: bool
    hierarchy: bool
    kinds: tuple[int, ...]

    @classmethod
    def of(cls, graph: Graph) -> "FeatureSet":
        rows = Fit(graph.size, graph.kinds if graph.typed else ()).cover().sum()
        counts = np.bincount(graph.kind, minlength=len(graph.kinds))
        present = [int(kind) for kind in np.argsort(-counts, kind="stable") if counts[kind]]
        return cls(
            whole_rows=bool(
                graph.size <= _LONGEST_ROW
                and rows * (graph.size + len(graph.linked) / 2) <= ROW_BUDGET
            ),
            weights=bool(np.ptp(graph.pair_weights)),
            direction=any(not graph.kinds[kind].two_way for kind in present),
            hierarchy=any(is_hierarchy(graph, kind) for kind in present),
            kinds=tuple(present[:_MOST_KINDS]),
        )

    def of_pairs(self, p: AnyPairs) -> dict[str, Scores]:
        groups: list[tuple[Callable[..., Features], bool]] = [
            (_nearby, True),
            (_groupings, True),
            (_far if self.whole_rows else _sketched, True),
            (_weights, self.weights),
            (_direction, self.direction),
            (_hierarchy, self.hierarchy),
            (self._kinds, len(p.graph.kinds) > 1 or self.direction or not p.graph.typed),
            (self._ends, True),
        ]
        return {
            name: np.asarray(values, np.float32)
            for group, used in groups
            if used
            for name, values in group(p)
        }

    def _ends(self, p: AnyPairs) -> Features:
        leads = p.once(_x_leads)
        first, second = np.where(leads, p.x, p.y), np.where(leads, p.y, p.x)
        for name, values in p.graph.once(_node_table, self).items():
            yield f"first {name}", values.take(first)
            yield f"second {name}", values.take(second)

    def _kinds(self, p: AnyPairs) -> Features:
        yield "expected edges", p.dots(*p.graph.once(_activity_factors))
        for kind in self.kinds if len(self.kinds) > 1 else ():
            edges = p.graph.once(_kind_steps, kind)
            yield f"shared by kind {kind}", p.product(edges, edges)


def _x_leads(p: AnyPairs) -> Mask:
    standing = p.graph.once(_standing)
    return standing.take(p.x) > standing.take(p.y)


def _standing(graph: Graph) -> Scores:
    """An order of the nodes: by their roles, then by degree and their neighbours' degree."""
    table, roles = graph.once(views.node_table), Fit(graph.size, graph.kinds).group
    order = np.lexsort(
        (table["second neighbor degree"], table["neighbor degree"], table["degree"], roles)
    )
    return np.argsort(order).astype(np.int32)


def _both_ways(p: AnyPairs, name: str, from_x: Scores, from_y: Scores) -> Features:
    leads = p.once(_x_leads)
    yield f"{name} from first", np.where(leads, from_x, from_y)
    yield f"{name} from second", np.where(leads, from_y, from_x)


def _node_table(graph: Graph, chosen: FeatureSet) -> dict[str, Scores]:
    table = dict(graph.once(views.node_table))
    if (roles := Fit(graph.size, graph.kinds).group).any():
        table["roles"] = roles
    if chosen.weights:
        table["mean weight"] = graph.once(views.weighted).sum(axis=1) * graph.once(views.damping, 1)
    if chosen.hierarchy:
        table |= {
            "ancestors": graph.once(ancestors).sum(axis=1),
            "descendants": graph.once(ancestors).sum(axis=0),
        }
    for kind in chosen.kinds:
        edges, two_way = graph.once(edges_of, kind), graph.kinds[kind].two_way
        if len(chosen.kinds) > 1 or not two_way:
            table |= {
                f"kind {kind} degree {axis}": edges.sum(axis=axis)
                for axis in ((1,) if two_way else (1, 0))
            }
    return {name: values.astype(np.float32) for name, values in table.items()}


def _nearby(p: AnyPairs) -> Features:
    def steps(leaving: float, entering: float) -> csr_array:
        return p.graph.once(views.steps, leaving, entering)

    ones, to_few = steps(0, 0), steps(0, 0.5)
    plain, damped = (p.graph.once(views.middle, views.steps, power, power) for power in (0, 0.5))
    light = p.graph.once(views.damping, 0.5)
    light_x, light_y = light.take(p.x), light.take(p.y)
    light_pair = light_x * light_y
    common, allocation = p.product(ones, ones), p.product(to_few, to_few)
    yield "degree product", light_pair**-2
    yield "common", common
    yield "cosine", common * light_pair
    yield "overlap", common * np.maximum(light_x, light_y) ** 2
    yield "resource allocation", allocation
    yield "walk 2", allocation * light_pair
    embedded = p.graph.once(views.embedded)
    yield "embedded common", p.product(embedded, embedded)
    paths, walks = p.product(ones, plain, ones), p.product(to_few, damped, to_few)
    yield "paths 3", paths
    yield "path density 3", paths * light_pair**2
    yield "l3", p.product(ones, damped, ones)
    yield "flow 3", walks
    yield "walk 3", walks * light_pair
    # How like x, by the cosine of their neighbours, the neighbours of y are; and the other way round.
    like_x, like_y = (
        p.product(to_few, plain, ones) * light_x,
        p.product(ones, plain, to_few) * light_y,
    )
    yield from _both_ways(p, "likeness", like_x, like_y)
    yield from _both_ways(p, "mean likeness", like_x * light_y**2, like_y * light_x**2)


def _groupings(p: AnyPairs) -> Features:
    for rank in (6, 16, 36):
        yield f"rank {rank}", p.dots(*p.graph.once(views.low_rank, rank))
    yield "community", p.between(*p.graph.once(blocks_of)) * p.graph.strength.sum()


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
    both = p.graph.once(views.steps, 0.5, 0.5)
    for length in (4, 5):
        yield f"walk {length}", p.product(*[both] * length)
    distance, joined = p.of(steps_between, _FARTHEST), _connected(p)
    yield (
        "distance",
        np.where(distance > 0, distance, np.where(joined, _FARTHEST + 1, np.float32(p.graph.size))),
    )
    diffusion = p.of(_diffused)
    yield "diffusion", diffusion
    light = p.graph.once(views.damping, 0.5)
    balance = light.take(p.x) / light.take(p.y)
    yield "rooted pagerank", diffusion * (balance + 1 / balance)


def _connected(p: AnyPairs) -> Mask:
    return p.graph.components.take(p.x) == p.graph.components.take(p.y)


def _diffused(block: Block) -> Scores:
    return block.graph.once(views.diffusion).columns(block.nodes)


def _sketched(p: Listed) -> Features:
    yield "connected", _connected(p)
    for length, points in p.graph.once(views.sketches).items():
        yield f"walks alike {length}", p.dots(points, points)


def _weights(p: AnyPairs) -> Features:
    weights, both = p.graph.once(views.weighted), p.graph.once(views.weighted_steps)
    yield "weighted common", p.product(weights, weights)
    yield "weighted walk 2", p.product(both, both)
    yield "weighted walk 3", p.product(both, p.graph.once(views.middle, views.weighted_steps), both)


def _direction(p: AnyPairs) -> Features:
    out, into = (p.graph.once(views.directed, backward, 0.25) for backward in (False, True))
    yield "shared targets", p.product(out, out)
    yield "shared sources", p.product(into, into)
    yield from _both_ways(p, "chain", p.product(into, out), p.product(out, into))
    middle = p.graph.once(views.middle, views.steps, 0.5, 0.5)
    yield from _both_ways(
        p, "out and in", p.product(into, middle, out), p.product(out, middle, into)
    )


def _hierarchy(p: AnyPairs) -> Features:
    above, specific = (p.graph.once(views.lineage, power) for power in (0.0, 1.0))
    inherited = p.graph.once(views.inherited)
    yield "shared ancestors", p.product(above, above)
    yield "specific shared ancestors", p.product(specific, above)
    yield "one above the other", p.product(above) + p.product(p.graph.once(_descendants))
    yield from _both_ways(
        p, "relatives linked", p.product(inherited, specific), p.product(specific, inherited)
    )


def _descendants(graph: Graph) -> csr_array:
    return csr_array(graph.once(ancestors).T)


def _activity_factors(graph: Graph) -> tuple[Scores, Scores]:
    """Factors of the number of edges, of any kind and either way, that the two ends' degrees lead one to expect."""
    sending, taking = [], []
    for number in np.argsort(-np.bincount(graph.kind, minlength=len(graph.kinds)), kind="stable")[
        :32
    ]:
        out, into = graph.once(activity, int(number))
        sending.append(out * graph.kinds[number].sources)
        taking.append(into * graph.kinds[number].targets)
    return np.stack(sending + taking, 1).astype(np.float32), np.stack(taking + sending, 1).astype(
        np.float32
    )


def _kind_steps(graph: Graph, kind: int) -> csr_array:
    edges = graph.once(edges_of, kind)
    return scaled(edges + edges.T, columns=graph.once(views.damping, 0.5)).astype(np.float32)
