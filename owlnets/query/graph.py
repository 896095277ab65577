"""Step 1a: the query graph, with one arc for each triple pattern."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from owlnets.network.direction import statement_nodes
from owlnets.query import owl
from owlnets.query.implied import with_implied_patterns
from owlnets.query.syntax import (
    Bind,
    Clause,
    Element,
    Filter,
    Group,
    Path,
    Query,
    Triple,
    Union,
    Values,
    children,
    is_generated,
    is_variable,
)


@dataclass(frozen=True)
class Arc:
    """A triple pattern, with the OPTIONALs and alternatives that it lies in."""

    subject: str
    predicate: str | Path
    object: str
    scopes: frozenset[int] = frozenset()
    implied: bool = False

    @property
    def ends(self) -> tuple[str, str]:
        return self.subject, self.object

    @property
    def predicates(self) -> tuple[str, ...]:
        """The predicate, or those that its path names."""
        return self.predicate.iris if isinstance(self.predicate, Path) else (self.predicate,)

    def other(self, end: str) -> str:
        return self.object if end == self.subject else self.subject

    def with_values(self, values: dict[str, str]) -> "Arc":
        predicate = (
            values.get(self.predicate, self.predicate)
            if isinstance(self.predicate, str)
            else self.predicate
        )
        subject, object_ = (values.get(end, end) for end in self.ends)
        return replace(self, subject=subject, predicate=predicate, object=object_)


@dataclass
class QueryGraph:
    """NOT EXISTS and MINUS add nothing to it.

    Two arcs in rival alternatives of a UNION never meet in one solution.
    """

    query: Query
    # The variables that the user chose as nodes, in the user's order.
    named: tuple[str, ...] = ()
    arcs: list[Arc] = field(default_factory=list)
    filters: list[tuple[Filter, frozenset[int]]] = field(default_factory=list)
    binds: list[tuple[Bind, frozenset[int]]] = field(default_factory=list)
    # Variables that the query gives values to, and among them those with just one.
    assigned: set[str] = field(default_factory=set)
    fixed: dict[str, str] = field(default_factory=dict)
    # Each variable that is set to one value, with the value and the scopes in which it is.
    fixings: list[tuple[str, str, frozenset[int]]] = field(default_factory=list)
    # For each alternative of a UNION, all of that UNION's alternatives; and for each scope, those
    # around it.
    rivals: dict[int, tuple[int, ...]] = field(default_factory=dict)
    enclosing: dict[int, frozenset[int]] = field(default_factory=dict)

    @cached_property
    def literal_variables(self) -> frozenset[str]:
        """Those known to hold literals before any data is seen."""
        textual = {*owl.LABELS, *owl.IDENTIFIERS, *owl.NOTES, *owl.COUNTS}
        objects = (
            arc.object for arc in self.arcs if set(arc.predicates) <= textual and arc.predicates
        )
        return frozenset(
            {
                *objects,
                *(variable for variable, value in self.fixed.items() if value.startswith('"')),
            }
        )


def query_graph(query: Query, named: Collection[str] = ()) -> QueryGraph:
    """`named` are the variables that the user chose as nodes, which keep their names when
    aliased."""
    query = replace(query, select=with_implied_patterns(query.select))
    graph = QueryGraph(query, tuple(named))
    graph.fixings = list(_collect(query.select, frozenset(), graph))
    _merge_aliases(
        graph, set(named) | set(query.select.selected if query.select.projection else ())
    )
    for variable, group in itertools.groupby(
        sorted(graph.fixings, key=lambda each: each[0]), key=lambda each: each[0]
    ):
        uses = [arc.scopes for arc in graph.arcs if variable in (*arc.ends, arc.predicate)]
        for _, value, scopes in group:
            if all(scopes <= use for use in uses):
                graph.fixed[variable] = value
    return graph


def restrictions(arcs: Iterable[Arc]) -> set[str]:
    return {arc.subject for arc in arcs if owl.marks_restriction(arc.predicate, arc.object)}


def properties(arcs: Collection[Arc]) -> set[str]:
    """Predicates, the properties of restrictions and statements, and those related to them."""
    statements = statement_nodes((arc.subject, arc.predicate) for arc in arcs)
    terms = [arc.predicate for arc in arcs] + [
        arc.object
        for arc in arcs
        if arc.predicate == owl.ON_PROPERTY
        or (arc.subject in statements and arc.predicate in statements[arc.subject].predicates)
    ]
    found = {str(term) for term in terms if is_variable(term)}
    related = [
        arc.ends for arc in arcs if arc.predicates and set(arc.predicates) <= owl.BETWEEN_PROPERTIES
    ]
    while (
        more := {
            end for ends in related if found.intersection(ends) for end in ends if is_variable(end)
        }
        - found
    ):
        found |= more
    return found


def inverses(arcs: Iterable[Arc]) -> dict[str, str]:
    """For each `[ owl:inverseOf p ]`, that p."""
    return {
        arc.subject: arc.object
        for arc in arcs
        if arc.predicate == owl.INVERSE_OF and is_generated(arc.subject)
    }


def leads_to_filler(arc: Arc, restriction_nodes: Collection[str]) -> bool:
    return arc.predicate in owl.FILLERS or (
        arc.subject in restriction_nodes and is_variable(arc.predicate)
    )


def by_node(arcs: Iterable[Arc]) -> dict[str, list[Arc]]:
    """The arcs that touch each term."""
    touching = defaultdict(list)
    for arc in arcs:
        for end in dict.fromkeys(arc.ends):
            touching[end].append(arc)
    return touching


def _collect(
    element: Element, scopes: frozenset[int], graph: QueryGraph
) -> Iterator[tuple[str, str, frozenset[int]]]:
    """Fill the graph, and yield each variable that is set to one value, with the value and the
    scopes."""
    match element:
        case Triple():
            graph.arcs.append(
                Arc(element.subject, element.predicate, element.object, scopes, element.implied)
            )
        case Filter():
            graph.filters.append((element, scopes))
            if element.fixes:
                yield *element.fixes, scopes
        case Bind():
            graph.binds.append((element, scopes))
            graph.assigned.add(element.variable)
            if element.term and not is_variable(element.term):
                yield element.variable, element.term, scopes
        case Values():
            for place, variable in enumerate(element.variables):
                graph.assigned.add(variable)
                values = {row[place] for row in element.rows}
                if len(values) == 1 and (value := values.pop()):
                    yield variable, value, scopes
        case Clause(keyword="MINUS"):
            return
        case Union():
            numbers = tuple(group.scope or 0 for group in element.alternatives)
            graph.rivals |= dict.fromkeys(numbers, numbers)
        case Group(scope=int(scope)):
            graph.enclosing[scope] = scopes
            scopes |= {scope}
    for child in children(element):
        yield from _collect(child, scopes, graph)


def _merge_aliases(graph: QueryGraph, shown: set[str]) -> None:
    """After `BIND(?a AS ?b)` the two are one vertex, under the name that the user shows."""
    for bind, scopes in graph.binds:
        if bind.term and is_variable(bind.term):
            forward = bind.variable in shown and bind.term not in shown
            old, new = (bind.term, bind.variable) if forward else (bind.variable, bind.term)
            elsewhere = {
                rival for scope in scopes for rival in graph.rivals.get(scope, ())
            } - scopes
            graph.arcs = [
                arc if arc.scopes & elsewhere else arc.with_values({old: new}) for arc in graph.arcs
            ]
            graph.assigned.discard(bind.variable)
