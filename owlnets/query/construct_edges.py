"""Steps 1b and 2 for a CONSTRUCT query, whose head (its template) gives the nodes and edges."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from owlnets.errors import QueryError
from owlnets.network.edge_types import POSITIVE
from owlnets.query import owl
from owlnets.query.edges import NetsEdge, nets_edge
from owlnets.query.graph import QueryGraph
from owlnets.query.nodes import NetsNode, constant_role
from owlnets.query.routes import Route, find_routes
from owlnets.query.syntax import (
    Clause,
    Element,
    Group,
    Select,
    Triple,
    Union,
    bound,
    children,
    is_generated,
    is_variable,
)

_TEXTUAL = {*owl.LABELS, *owl.IDENTIFIERS, *owl.NOTES}


class Head:
    """The triples of a head: each joins two nodes, or gives one node a value."""

    def __init__(self, graph: QueryGraph, literals: Collection[str]) -> None:
        self._graph = graph
        literal_variables = graph.literal_variables | set(literals)
        self._links = [
            triple
            for triple in graph.query.head
            if triple.predicate not in _TEXTUAL
            and not any(
                end in literal_variables or end[0] == '"' for end in (triple.subject, triple.object)
            )
        ]
        if not self._links:
            raise QueryError(
                f"{graph.query.name} gives no edge type: no triple of its head joins two concepts. "
                "Add one, such as ?drug ex:treats ?disease."
            )
        ends = (end for triple in self._links for end in (triple.subject, triple.object))
        self.nodes = {end: self._node(end) for end in ends}
        self._routes: dict[tuple[NetsNode, ...], list[Route]] = {}

    def values(self, *, labels: bool) -> dict[str, str]:
        """Maps each label variable of the head to its node; or, without `labels`, each attribute.

        A label or identifier that is just copied from the data is left out: a separate query
        fetches those, as it does for a SELECT.
        """
        fetched = (*owl.LABELS, *owl.IDENTIFIERS)
        copied = {arc.ends for arc in self._graph.arcs if arc.predicate in fetched}
        return {
            triple.object: triple.subject
            for triple in self._graph.query.head
            if triple not in self._links
            and triple.subject in self.nodes
            and is_variable(triple.object)
            and (triple.subject, triple.object) not in copied
            and (triple.predicate in owl.LABELS) == labels
        }

    def edges(self) -> list[NetsEdge]:
        """One for each way in which the WHERE clause gives a triple of the head.

        A triple and its reverse, through a symmetric path, are one two-way edge.
        """
        edges: list[NetsEdge] = []
        two_way = set()
        for triple in self._links:
            reverse = Triple(triple.object, triple.predicate, triple.subject)
            for route in self._routes_of(triple):
                if (reverse, frozenset(route.arcs)) in two_way:
                    continue
                edge = _edge(route, triple)
                if (
                    reverse in self._links
                    and _is_symmetric(route)
                    and not edge.quantifier_variables
                ):
                    two_way.add((triple, frozenset(route.arcs)))
                    edge = replace(edge, two_way=True)
                edges.append(edge)
        return edges

    def _node(self, term: str) -> NetsNode:
        if is_variable(term):
            return NetsNode(term, term[1:], "it is in the head")
        anchors = frozenset(arc for arc in self._graph.arcs if term in arc.ends)
        return NetsNode(term, constant_role(self._graph, term), "it is in the head", anchors)

    def _routes_of(self, triple: Triple) -> list[Route]:
        """Routes that together cover every solution that binds the triple.

        If some solutions do not connect its ends at all, the last route has an empty path.
        """
        start, end = self.nodes[triple.subject], self.nodes[triple.object]
        # Any other constant stays a constant, so that it can lie on a branch.
        nodes = [n for n in self.nodes.values() if is_variable(n.term) or n in (start, end)]
        routes = _merge_required_routes(self._between(start, end, nodes), triple)
        if self._has_uncovered_solutions(triple, routes):
            routes += [
                replace(route, others=tuple(sorted(route.inner & self.nodes.keys())))
                for route in self._between(start, end, [start, end])
                if not any(known.scopes <= route.scopes for known in routes)
            ]
        if self._has_uncovered_solutions(triple, routes):
            covered = frozenset(route.scopes for route in routes)
            routes.append(
                Route(self._graph, start, end, (), (), frozenset(), frozenset(), (), covered)
            )
        return routes

    def _between(self, start: NetsNode, end: NetsNode, nodes: Sequence[NetsNode]) -> list[Route]:
        key = tuple(nodes)
        if key not in self._routes:
            self._routes[key] = find_routes(self._graph, nodes)
        return [route for route in self._routes[key] if {route.start, route.end} == {start, end}]

    def _has_uncovered_solutions(self, triple: Triple, routes: Sequence[Route]) -> bool:
        """Whether a solution may bind the triple and match none of these routes."""
        wanted = frozenset(triple.variables)
        outcomes = _outcomes(self._graph.query.select, wanted, [route.scopes for route in routes])
        return any(variables == wanted for variables, _ in outcomes)


def _edge(route: Route, triple: Triple) -> NetsEdge:
    predicate = str(triple.predicate)
    for variable, value, scopes in route.graph.constant_bindings:
        if variable == predicate and value[0] == "<" and scopes <= route.scopes:
            route, predicate = route.with_values({variable: value}), value
    # Where the WHERE clause leaves a restriction's property open, the template takes the head's.
    unstated = [
        arc.object
        for arc in route.branches
        if arc.implied and arc.predicate in owl.NAMING_A_PROPERTY and is_generated(arc.object)
    ]
    route = route.with_values(dict.fromkeys(unstated, predicate))
    return nets_edge(route, replace(triple, predicate=predicate))


def _is_symmetric(route: Route) -> bool:
    return bool(route.path) and nets_edge(route).two_way


def _merge_required_routes(routes: list[Route], triple: Triple) -> list[Route]:
    """Merge the routes that one solution must match together. Drop those that add an OPTIONAL."""

    def is_optional_extra(route: Route) -> bool:
        added = (route.scopes - other.scopes for other in routes if other.scopes < route.scopes)
        return any(scopes - route.graph.union_alternatives.keys() for scopes in added)

    needed = [route for route in routes if not is_optional_extra(route)]
    widest = dict.fromkeys(
        route.scopes for route in needed if not any(route.scopes < other.scopes for other in needed)
    )
    return [
        _merge([route for route in needed if route.scopes <= scopes], scopes, triple)
        for scopes in widest
    ]


def _merge(routes: list[Route], scopes: frozenset[int], triple: Triple) -> Route:
    """One route: the path that best fits the triple, with the other paths as its branches.

    A symmetric route, such as a shared parent, is only a condition on the ends, and is left out.
    """

    def rank(route: Route) -> tuple[object, ...]:
        edge = nets_edge(route)
        is_own = edge.relation == ((triple.predicate, False),)
        return (
            not is_own,
            edge.two_way,
            edge.quantifier not in POSITIVE,
            len(route.path),
            edge.relation,
        )

    first, *rest = sorted(routes, key=rank)
    rest = [route for route in rest if not _is_symmetric(route)]
    added = (arc for route in rest for arc in route.arcs if arc not in first.arcs)
    return replace(
        first,
        branches=tuple(dict.fromkeys((*first.branches, *added))),
        inner=first.inner.union(*(route.inner for route in rest)),
        scopes=scopes,
        others=tuple(name for route in (first, *rest) for name in route.others),
    )


# Stands for the solutions that bind these variables and match these scopes.
_Outcome = tuple[frozenset[str], frozenset[int]]


def _outcomes(
    element: Element, wanted: frozenset[str], covered: Sequence[frozenset[int]]
) -> set[_Outcome]:
    """The possible outcomes of the element, less those that match a set of scopes in `covered`."""

    def uncovered(outcomes: Iterable[_Outcome]) -> set[_Outcome]:
        return {
            outcome for outcome in outcomes if not any(scopes <= outcome[1] for scopes in covered)
        }

    no_match: _Outcome = (frozenset(), frozenset())
    if isinstance(element, Union):
        return set().union(*(_outcomes(each, wanted, covered) for each in element.alternatives))
    if isinstance(element, Clause):
        inside = set() if element.keyword == "MINUS" else _outcomes(element.group, wanted, covered)
        return inside | {no_match} if element.keyword in ("OPTIONAL", "MINUS") else inside
    if not isinstance(element, Group | Select):
        return {(wanted & bound(element), frozenset())}
    scope = element.scope if isinstance(element, Group) else None
    entered = frozenset(each for scopes in covered for each in scopes if each == scope)
    outcomes = uncovered([(frozenset(), entered)])
    for child in children(element):
        pairs = itertools.product(outcomes, _outcomes(child, wanted, covered))
        outcomes = uncovered((one[0] | other[0], one[1] | other[1]) for one, other in pairs)
    return outcomes
