"""Step 2a: the paths that join two NETS nodes through other variables."""

import heapq
import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from owlnets.errors import QueryError
from owlnets.network.direction import REIFICATIONS
from owlnets.query import owl
from owlnets.query.graph import Arc, QueryGraph, by_node, inverses, properties
from owlnets.query.nodes import NetsNode
from owlnets.query.syntax import is_variable

MAX_ROUTES = 5_000


@dataclass(frozen=True)
class Route:
    """A `path` of arcs from one NETS node to another, through `inner` variables.

    `branches` are the other arcs that hang from the inner nodes, such as a restriction's
    `owl:onProperty`. `others` are any further NETS nodes that it touches. A solution gives the edge
    if it matched all of `scopes`, unless it also matched all of some set in `unless`.

    The path is empty only for a CONSTRUCT triple whose ends the WHERE clause does not connect.
    """

    graph: QueryGraph = field(compare=False, repr=False)
    start: NetsNode
    end: NetsNode
    path: tuple[Arc, ...]
    branches: tuple[Arc, ...]
    inner: frozenset[str]
    scopes: frozenset[int]
    others: tuple[str, ...] = ()
    unless: frozenset[frozenset[int]] = frozenset()

    @property
    def arcs(self) -> tuple[Arc, ...]:
        return self.path + self.branches

    @property
    def steps(self) -> list[tuple[Arc, bool]]:
        """Each arc of the path, and whether the path runs along it from subject to object."""
        at, steps = self.start.term, []
        for arc in self.path:
            steps.append((arc, arc.subject == at))
            at = arc.other(at)
        return steps

    def reversed(self) -> "Route":
        return replace(self, start=self.end, end=self.start, path=self.path[::-1])

    def with_values(self, values: dict[str, str]) -> "Route":
        path, branches = (
            tuple(arc.with_values(values) for arc in arcs) for arcs in (self.path, self.branches)
        )
        return replace(self, path=path, branches=branches, inner=self.inner.difference(values))


def find_routes(graph: QueryGraph, nodes: Sequence[NetsNode]) -> list[Route]:
    """Paths between the same two nodes that share an inner node are one route."""
    finder = _RouteFinder(graph, nodes)
    routes = list(itertools.islice(finder.routes(), MAX_ROUTES + 1))
    if len(routes) > MAX_ROUTES:
        raise _too_many(graph)
    return list(dict.fromkeys(routes))


def _too_many(graph: QueryGraph) -> QueryError:
    return QueryError(
        f"{graph.query.name} joins its NETS nodes in more than {MAX_ROUTES:,} ways. "
        "Name fewer with --node, or put VALUES in place of some UNIONs."
    )


def _are_fillers_of_one_restriction(first: Arc, second: Arc) -> bool:
    """A restriction has only one filler, so no solution matches both arcs."""
    return (
        first.subject == second.subject
        and len({first.predicate, second.predicate} & owl.FILLERS.keys()) == 2
    )


def _is_redundant(arc: Arc, neighbours: Sequence[Arc]) -> bool:
    """Whether the arc is an implied one, and asks for what the user's own arcs already give."""
    equivalents = {*owl.COUNTS, *owl.UNCOUNTED} if is_variable(arc.predicate) else {arc.predicate}
    for vocabulary in REIFICATIONS:
        if arc.predicate in vocabulary.predicates:
            equivalents = {*vocabulary.predicates}
    return arc.implied and any(
        other.subject == arc.subject and other.predicate in equivalents and not other.implied
        for other in neighbours
    )


class _RouteFinder:
    def __init__(self, graph: QueryGraph, nodes: Sequence[NetsNode]) -> None:
        self._graph = graph
        self._nodes = {node.term: node for node in nodes}
        self._order = {term: index for index, term in enumerate(self._nodes)}
        # A path cannot pass through a constant, a variable with one value, or a property.
        constants = {name: value for name, value in graph.fixed.items() if name not in self._nodes}
        self._arcs = list(dict.fromkeys(arc.with_values(constants) for arc in graph.arcs))
        self._not_inner = (
            properties(self._arcs) - inverses(self._arcs).keys()
        ) | self._nodes.keys()
        self._not_inner |= {str(triple.predicate) for triple in graph.query.head}

    def routes(self) -> Iterator[Route]:
        for arc in self._arcs:
            ends = self._ends([arc])
            if len(ends) == 2:
                yield Route(self._graph, ends[0], ends[1], (arc,), (), frozenset(), arc.scopes)
        for component in self._components(self._arcs):
            if len(self._ends(component)) > 1:
                for chosen in self._union_choices(component):
                    present = [
                        arc
                        for arc in component
                        if arc.scopes & self._graph.union_alternatives.keys() <= chosen
                    ]
                    for part in self._components(present):
                        yield from self._routes_through(part)

    def _is_inner(self, term: str) -> bool:
        return is_variable(term) and term not in self._not_inner

    def _is_end(self, term: str, arc: Arc) -> bool:
        node = self._nodes.get(term)
        return node is not None and (
            is_variable(term) or any(arc.ends == each.ends for each in node.anchors)
        )

    def _ends(self, arcs: Collection[Arc]) -> list[NetsNode]:
        terms = {end for arc in arcs for end in arc.ends if self._is_end(end, arc)}
        return [self._nodes[term] for term in sorted(terms, key=self._order.__getitem__)]

    def _components(self, arcs: Sequence[Arc]) -> Iterator[list[Arc]]:
        """The arcs of each connected component of the inner nodes."""
        touching, seen = by_node(arcs), set()
        for first in touching:
            if first in seen or not self._is_inner(first):
                continue
            members = [first]
            seen.add(first)
            for member in members:
                new_members = {
                    end for arc in touching[member] for end in arc.ends if self._is_inner(end)
                } - seen
                seen |= new_members
                members += sorted(new_members)
            yield list(dict.fromkeys(arc for member in members for arc in touching[member]))

    def _union_choices(self, arcs: Sequence[Arc]) -> list[frozenset[int]]:
        """Each way to pick one alternative from every UNION that these arcs lie in."""
        graph = self._graph
        unions = {
            graph.union_alternatives[scope]
            for arc in arcs
            for scope in arc.scopes
            if scope in graph.union_alternatives
        }
        choices: list[frozenset[int]] = [frozenset()]
        for alternatives in sorted(unions, key=lambda each: (len(graph.enclosing[each[0]]), each)):
            needed = graph.enclosing[alternatives[0]] & graph.union_alternatives.keys()
            reached = [
                chosen | {scope} for chosen in choices if needed <= chosen for scope in alternatives
            ]
            choices = reached + [chosen for chosen in choices if not needed <= chosen]
            if len(choices) > MAX_ROUTES:
                raise _too_many(graph)
        return choices

    def _routes_through(self, arcs: list[Arc]) -> Iterator[Route]:
        touching = by_node(arcs)
        ends = self._ends(arcs)
        for index, start in enumerate(ends[:-1]):
            paths = self._shortest_paths(start.term, touching)
            for end in ends[index + 1 :]:
                for path in self._with_fallbacks(paths[end.term], start.term, end.term, arcs):
                    if not any(map(_are_fillers_of_one_restriction, path, path[1:])):
                        yield self._route(start, end, path, touching)

    def _with_fallbacks(
        self, path: tuple[Arc, ...], start: str, end: str, arcs: Sequence[Arc]
    ) -> Iterator[tuple[Arc, ...]]:
        """The path, and the paths that replace it in solutions that miss one of its OPTIONALs."""
        yield path
        queue, seen = [(path, frozenset[int]())], {path}
        for path, missed in queue:
            for scope in sorted(
                {scope for arc in path for scope in arc.scopes}
                - self._graph.union_alternatives.keys()
            ):
                remaining = [
                    arc for arc in arcs if scope not in arc.scopes and missed.isdisjoint(arc.scopes)
                ]
                if {start, end} <= (touching := by_node(remaining)).keys():
                    other = self._shortest_paths(start, touching).get(end)
                    if other and other not in seen:
                        seen.add(other)
                        queue.append((other, missed | {scope}))
                        yield other

    def _shortest_paths(
        self, start: str, touching: dict[str, list[Arc]]
    ) -> dict[str, tuple[Arc, ...]]:
        """Dijkstra's algorithm, by the number of OPTIONALs and then by the number of arcs.

        Ties are broken by the predicates, so that the order of the patterns does not matter.
        """
        paths: dict[str, tuple[Arc, ...]] = {}
        tie_break = itertools.count()
        queue: list[tuple[int, int, str, int, str, tuple[Arc, ...]]] = [
            (0, 0, "", next(tie_break), start, ())
        ]
        while queue:
            optionals, length, sort_key, _, at, path = heapq.heappop(queue)
            if at in paths:
                continue
            paths[at] = path
            if path and not self._is_inner(at):
                continue  # a path stops at the first NETS node
            for arc in touching[at]:
                onward = arc.other(at)
                if (path or self._is_end(at, arc)) and (
                    self._is_inner(onward) or self._is_end(onward, arc)
                ):
                    cost = optionals + len(arc.scopes - self._graph.union_alternatives.keys())
                    next_key = f"{sort_key}{arc.predicate}{arc.subject == at}"
                    heapq.heappush(
                        queue, (cost, length + 1, next_key, next(tie_break), onward, (*path, arc))
                    )
        return paths

    def _route(
        self, start: NetsNode, end: NetsNode, path: tuple[Arc, ...], touching: dict[str, list[Arc]]
    ) -> Route:
        """The path with its branches: the arcs on its inner nodes that need no further OPTIONAL."""
        entered = frozenset().union(*(arc.scopes for arc in path))
        inner = list(
            dict.fromkeys(term for arc in path for term in arc.ends if self._is_inner(term))
        )
        branches: dict[Arc, None] = {}
        for node in inner:
            required = [
                arc
                for arc in touching[node]
                if arc.scopes - self._graph.union_alternatives.keys() <= entered
            ]
            for arc in required:
                if arc in path or _is_redundant(arc, required):
                    continue
                branches[arc] = None
                entered |= arc.scopes
                inner += [term for term in arc.ends if self._is_inner(term) and term not in inner]
        others = tuple(node.term for node in self._ends(branches) if node not in (start, end))
        return Route(
            self._graph, start, end, path, tuple(branches), frozenset(inner), entered, others
        )
