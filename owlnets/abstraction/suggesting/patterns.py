"""The graph pattern that matches one kind of link, and no other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from owlnets.abstraction.name_properties import LABELS
from owlnets.abstraction.suggesting.categories import Categories
from owlnets.abstraction.suggesting.graph import INSTANCE, Arc, SampleStep
from owlnets.abstraction.suggesting.nodes import Nodes
from owlnets.abstraction.suggesting.paths import LinkType
from owlnets.query import owl

# A place on the path, a step from it, and a place or a constant.
Line = tuple[int, SampleStep, int | str]


@dataclass(frozen=True)
class Descent:
    """The node at `place` reaches `category` by `first`, if any, then any number of `onward`."""

    place: int
    first: str | None
    onward: tuple[str, ...]
    category: str

    def path(self, spelled: Callable[[str], str] = str) -> str:
        choice = "|".join(map(spelled, self.onward))
        repeated = f"({choice})*" if len(self.onward) > 1 else f"{choice}*"
        return f"{spelled(self.first)}/{repeated}" if self.first else repeated


@dataclass(frozen=True)
class Condition:
    """The node at `place` has, or has not, this `predicate`; with none, it is an IRI, or is not.

    A `value` narrows that down to one object of the predicate, or to one IRI.
    """

    place: int
    holds: bool
    predicate: str | None = None
    value: str | None = None


@dataclass(frozen=True)
class Pattern:
    """The first place is the link's source, and `last` its target.

    `labels` are the ends that are named by a predicate which `abstract` does not know, with that.
    """

    lines: tuple[Line, ...]
    descents: tuple[Descent, ...]
    conditions: tuple[Condition, ...]
    last: int
    ends_differ: bool
    is_two_way: bool
    labels: tuple[tuple[int, str], ...]


class PatternBuilder:
    """Adds a condition only where the sample has a node that would otherwise match by mistake."""

    def __init__(self, nodes: Nodes, categories: Categories) -> None:
        self._nodes, self._graph, self._categories = nodes, nodes.graph, categories

    def of(self, link_type: LinkType) -> Pattern:
        shape, last = link_type.shape, len(link_type.shape.hops)
        lines: list[Line] = []
        conditions: list[Condition] = []
        for place, (step, ahead) in enumerate(shape.hops):
            lines.append((place, step, place + 1) if ahead else (place + 1, step, place))
        for place, marks in enumerate(shape.marks, 1):
            lines += [(place, *arc) for arc in (*marks.constants, *marks.relation)]
            conditions += self._of_inner(link_type, place, marks.constants)
        guards = [self._category(link_type, place) for place in (0, last)]
        descents = tuple(guard for guard in guards if isinstance(guard, Descent))
        for place, guard in zip((0, last), guards, strict=True):
            lines += [(place, *guard)] if isinstance(guard, tuple) else []
            conditions += self._of_end(link_type, place, guard)
        # Two legs that are alike may otherwise be one and the same.
        ends_differ = shape == shape.reversed() and (link_type.is_two_way or None in guards)
        labels = tuple(
            (place, naming)
            for place in (0, last)
            if (naming := self._usual_label(link_type.at(place))) and naming not in LABELS
        )
        return Pattern(
            tuple(lines),
            descents,
            tuple(conditions),
            last,
            ends_differ,
            link_type.is_two_way,
            labels,
        )

    def _usual_label(self, concepts: set[str]) -> str | None:
        used = Counter(map(self._nodes.naming, concepts))
        return max(
            (each for each in self._nodes.labels if used[each]), key=used.__getitem__, default=None
        )

    @cached_property
    def _players(self) -> Mapping[tuple[SampleStep, bool], set[str]]:
        """The subjects, and the objects, of each step."""
        players = defaultdict(set)
        for arcs in (self._graph.links, self._graph.parents):
            for node, own in arcs.items():
                for step, end in own:
                    players[step, True].add(node)
                    players[step, False].add(end)
        return players

    def _matching(self, link_type: LinkType, place: int, constants: tuple[Arc, ...]) -> set[str]:
        """The nodes that have the steps on either side of this place."""
        hops, graph = link_type.shape.hops, self._graph
        roles = [(step, not ahead) for step, ahead in hops[max(place - 1, 0) : place]]
        found = set.intersection(
            *(self._players[role] for role in (*roles, *hops[place : place + 1]))
        )
        for arc in constants:
            tables = (graph.parents, graph.facts, graph.links)
            found = {node for node in found if any(arc in each.get(node, ()) for each in tables)}
        return found - graph.unseen

    def _category(self, link_type: LinkType, place: int) -> Arc | Descent | None:
        ends, categories = link_type.at(place), self._categories
        category = categories.narrowest(ends)
        if category is None:
            is_declared = all((INSTANCE, owl.CLASS) in self._graph.facts.get(e, ()) for e in ends)
            return (
                (INSTANCE, owl.CLASS) if is_declared and self._is_class(link_type, place) else None
            )
        shared = set.intersection(*(set(categories.direct(node)) for node in ends))
        if direct := sorted(arc for arc in shared if arc[1] == category):
            return direct[0]
        first, onward = categories.way_up(ends, category)
        if len(first) == 1 and onward and not first & onward and category not in ends:
            return Descent(place, first.pop(), tuple(sorted(onward)), category)
        return Descent(place, None, tuple(sorted(first | onward or {owl.SUBCLASS_OF})), category)

    def _is_class(self, link_type: LinkType, place: int) -> bool:
        return link_type.shape.hops[min(place, len(link_type.shape.hops) - 1)][0].is_a

    def _of_end(
        self, link_type: LinkType, place: int, guard: Arc | Descent | None
    ) -> Iterator[Condition]:
        nodes = self._nodes
        constants = (guard,) if isinstance(guard, tuple) else ()
        strays = self._matching(link_type, place, constants) - nodes.concepts
        step, ahead = link_type.shape.hops[min(place, len(link_type.shape.hops) - 1)]
        is_object = ahead == bool(place)
        # OWL's own classes, restrictions and literals match too, and the graph has set those aside.
        is_loose = (
            guard is None and is_object and (step.is_a or step.predicate in self._with_values)
        )
        if not strays and not is_loose:
            return
        namings = {nodes.naming(node) for node in link_type.at(place)}
        if (
            len(namings) == 1
            and None not in namings
            and (step.is_a or any(n[0] == "<" for n in strays))
        ):
            yield Condition(place, True, namings.pop())
            return
        yield Condition(place, True)
        if step == INSTANCE and is_object and guard is None:
            facts = (self._graph.facts.get(node, ()) for node in self._players[step, True])
            for built_in in sorted({end for own in facts for s, end in own if s == INSTANCE}):
                yield Condition(place, False, None, built_in)

    @cached_property
    def _with_values(self) -> set[str]:
        return {predicate for _, predicate in self._graph.literals}

    def _of_inner(
        self, link_type: LinkType, place: int, constants: tuple[Arc, ...]
    ) -> Iterator[Condition]:
        nodes, inner = self._nodes, link_type.at(place)
        strays = (self._matching(link_type, place, constants) & nodes.concepts) - nodes.connectors
        if strays and all(node.startswith("_:") for node in inner):
            yield Condition(place, False)
        else:
            namings = set(map(nodes.naming, strays)) - set(map(nodes.naming, inner))
            yield from (Condition(place, False, each) for each in sorted(filter(None, namings)))
        denied = self._matching(link_type, place, constants) & nodes.denied.keys()
        for denial in sorted({nodes.denied[node] for node in denied}):
            yield Condition(place, False, *denial)
