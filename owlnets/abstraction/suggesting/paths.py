"""Walk from concept to concept through inner nodes, and group the paths by shape and by ends."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from owlnets.abstraction.suggesting import words
from owlnets.abstraction.suggesting.categories import Categories
from owlnets.abstraction.suggesting.graph import ANY, Arc, SampleStep
from owlnets.abstraction.suggesting.nodes import Nodes
from owlnets.network import vocabulary
from owlnets.query import owl

MOST_CONNECTORS = 5
# The pairs of a node's legs grow as the square, and many legs make a collection and not a link.
MOST_LEGS, MOST_MEETING = 25, 6
# Blank nodes that link to each other freely would give paths without end.
MOST_PATHS_BY_ARC = 1_000
MOST_SPLITS = 6

_DECLARATIONS = {owl.CLASS, owl.RESTRICTION, vocabulary.owl("Thing"), vocabulary.rdfs("Resource")}


Hops = tuple[tuple[SampleStep, bool], ...]


class Marks(NamedTuple):
    """What all inner nodes at one place have: classes and cardinalities, and the relation named."""

    constants: tuple[Arc, ...] = ()
    relation: tuple[Arc, ...] = ()


class Shape(NamedTuple):
    """`hops` are steps, each followed forwards or not, and `marks` describe the nodes between."""

    hops: Hops
    marks: tuple[Marks, ...] = ()

    def reversed(self) -> "Shape":
        return Shape(tuple((step, not ahead) for step, ahead in self.hops[::-1]), self.marks[::-1])

    @property
    def core(self) -> range:
        """The places of the hops, without those between a stand-in and its class."""
        if len(self.hops) == 1:
            return range(1)
        return range(self.hops[0][0].is_a, len(self.hops) - self.hops[-1][0].is_a)

    @property
    def steps(self) -> list[SampleStep]:
        return [self.hops[place][0] for place in self.core]

    @property
    def turn(self) -> int | None:
        """The place of the node at which the hops change direction."""
        places = self.core[1:]
        return next((at for at in places if self.hops[at][1] != self.hops[at - 1][1]), None)

    @property
    def hub(self) -> int | None:
        """The place of the connector that matters most: where the path turns, or else its last."""
        return self.turn or (self.core[-1] if len(self.core) > 1 else None)


Path = tuple[str, ...]


@dataclass(eq=False)
class LinkType:
    """The paths of one shape between concepts of two categories. Each lists its nodes.

    The user sees it as a "kind of link", and it becomes an edge type if it is picked.
    """

    shape: Shape
    paths: list[Path]
    is_two_way: bool

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        ends = ((path[0], path[-1]) for path in self.paths)
        return {(min(pair), max(pair)) for pair in ends} if self.is_two_way else set(ends)

    @cached_property
    def inner(self) -> set[str]:
        return {node for path in self.paths for node in path[1:-1]}

    def at(self, place: int) -> set[str]:
        return {path[place] for path in self.paths}


def find_link_types(nodes: Nodes, categories: Categories) -> list[LinkType]:
    by_shape = defaultdict(list)
    for shape, path in _Walker(nodes).paths():
        by_shape[shape].append(path)
    link_types = []
    for shape, paths in sorted(by_shape.items()):
        back = shape.reversed()
        if shape.turn is None or _precedence(nodes, shape, paths) >= _precedence(
            nodes, back, [path[::-1] for path in paths]
        ):
            link_types += _by_category(shape, paths, categories)
    return [link_type for link_type in link_types if not _is_idle(link_type, nodes, categories)]


def _is_idle(link_type: LinkType, nodes: Nodes, categories: Categories) -> bool:
    """That a protein is a protein is no link, and a record's source need not be listed twice."""
    shape, first = link_type.shape, link_type.shape.steps[0]
    if sum(ANY in step.path for step in shape.steps) > 1:
        return True  # two members of one container
    if first.is_a or first in categories.classifying:
        return all(categories.of(source) == target for source, target in link_type.pairs)
    if not nodes.is_record(first.predicate) or not shape.turn:
        return (
            shape.turn is not None and side(nodes, first) < 0 and _ends_in_record(link_type, nodes)
        )
    return not nodes.is_side(first, link_type.paths[0][shape.core[1]])


def _ends_in_record(link_type: LinkType, nodes: Nodes) -> bool:
    return any(nodes.is_record(step.predicate) for step in link_type.shape.steps[1:])


def side(nodes: Nodes, step: SampleStep) -> int:
    """1 for a leg that sounds like the start of a link, -1 for its end, and otherwise 0."""
    said = nodes.graph.phrase(step.predicate).split()
    # "Refers to" and "derived from" name no side.
    if len(said) > 1 and said[-1] in ("to", "from") and said[0] != "has":
        return 0
    return bool(words.FROM.intersection(said)) - bool(words.TO.intersection(said))


def _precedence(nodes: Nodes, shape: Shape, paths: list[Path]) -> tuple[int, int, int, Shape]:
    """Greater for the way round that a path with a turn is read.

    That is from subject to object; or as in "gene disease association"; or from many to few.
    """
    turn = shape.turn or 0
    leg, graph = shape.hops[turn - 1][0], nodes.graph
    said = [w for _, name in shape.marks[turn - 1].constants for w in graph.phrase(name).split()]
    places = [place for place, word in enumerate(said) if word in graph.words(leg.predicate)]
    is_record = nodes.is_record(leg.predicate) and not nodes.is_side(leg, paths[0][turn])
    return (
        -2 if is_record else side(nodes, leg),
        -min(places, default=99),
        len({path[0] for path in paths}),
        shape,
    )


def _by_category(shape: Shape, paths: list[Path], categories: Categories) -> list[LinkType]:
    groups = defaultdict(list)
    for path in paths:
        groups[categories.of(path[0]) or "", categories.of(path[-1]) or ""].append(path)
    is_symmetric = shape == shape.reversed()
    # An end is split only by categories that a pattern can tell apart.
    at_ends = [set(each) for each in zip(*groups, strict=True)]
    splits = ["" not in each and not categories.are_nested(each) for each in at_ends]
    if len(groups) > MOST_SPLITS or (is_symmetric and not all(splits)):
        return [LinkType(shape, paths, is_symmetric)]
    merged: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for (source, target), own in sorted(groups.items()):
        merged[source if splits[0] else "", target if splits[1] else ""] += own

    def order(category: str) -> tuple[int, str]:
        return categories.size(category), category

    return [
        LinkType(shape, own, is_symmetric and source == target)
        for (source, target), own in merged.items()
        if not is_symmetric or order(source) >= order(target)
    ]


class _Walker:
    def __init__(self, nodes: Nodes) -> None:
        self._nodes, self._graph = nodes, nodes.graph
        self._marks = cache(self._marks_of)
        self._legs = cache(nodes.legs)

    def paths(self) -> Iterator[tuple[Shape, Path]]:
        """A path that turns is found from both of its ends, and any other from its start."""
        graph, nodes = self._graph, self._nodes
        for start in sorted(nodes.concepts | nodes.stand_ins):
            for hops, path in self._onward((), (start,)):
                is_end = path[-1] in nodes.concepts or path[-1] in nodes.stand_ins
                if is_end and any(ahead for _, ahead in hops):
                    yield from self._between_concepts(hops, path)
            if start in nodes.concepts:
                for step, parent in graph.parents.get(start, ()):
                    if parent in nodes.concepts:
                        yield Shape(((step, True),)), (start, parent)

    def _onward(self, hops: Hops, path: Path) -> Iterator[tuple[Hops, Path]]:
        nodes = self._nodes
        for hop, node in self._choices(hops, path):
            if node in path or node in nodes.denied:
                continue
            yield (*hops, hop), (*path, node)
            if node in nodes.connectors and len(path) <= MOST_CONNECTORS:
                yield from islice(self._onward((*hops, hop), (*path, node)), MOST_PATHS_BY_ARC)

    def _choices(self, hops: Hops, path: Path) -> Iterator[tuple[tuple[SampleStep, bool], str]]:
        """A path turns once at most: where legs fan out, or where two concepts meet."""
        node, ways = path[-1], [ahead for _, ahead in hops]
        legs, incoming = self._legs(node), self._graph.incoming.get(node, [])
        has_met = ways == [True, False]
        if not ways or ways[-1] or (len(legs) <= MOST_LEGS and not has_met):
            yield from (((step, True), end) for step, end in legs)
        if not any(ways):
            inner = (arc for arc in incoming if arc[1] in self._nodes.connectors)
            yield from (((step, False), end) for step, end in inner)
        elif ways == [True] and len(incoming) <= MOST_MEETING:
            outer = (arc for arc in incoming if arc[1] not in self._nodes.connectors)
            yield from (((step, False), end) for step, end in outer)

    def _between_concepts(self, hops: Hops, path: Path) -> Iterator[tuple[Shape, Path]]:
        for before, source in self._stood_for(path[0], ahead=False):
            for after, target in self._stood_for(path[-1], ahead=True):
                whole = (*source, *path, *target)
                if whole[0] != whole[-1]:
                    marks = tuple(map(self._marks, whole[1:-1]))
                    yield Shape((*before, *hops, *after), marks), whole

    def _stood_for(self, node: str, ahead: bool) -> list[tuple[Hops, Path]]:
        if node not in self._nodes.stand_ins:
            return [((), ())]
        parents = self._graph.parents[node]
        return [(((step, ahead),), (end,)) for step, end in parents if end in self._nodes.concepts]

    def _marks_of(self, node: str) -> Marks:
        facts = [arc for arc in self._graph.facts.get(node, ()) if arc[1] not in _DECLARATIONS]
        if node in self._nodes.stand_ins:
            return Marks(tuple(sorted(facts)))
        slot = self._nodes.relation_slot(node)
        classes = [arc for arc in self._graph.parents.get(node, ()) if len(arc[0].path) == 1]
        return Marks(tuple(sorted([*classes, *facts])), (slot,) if slot else ())
