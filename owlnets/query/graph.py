"""Step 1a: the query graph, with one arc for each triple pattern."""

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
    """A triple pattern. `scopes` are the OPTIONALs and UNION alternatives that enclose it."""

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
    """The triple patterns of a query, as arcs, with its filters and bindings.

    Patterns under NOT EXISTS and MINUS are left out. Arcs from different alternatives of one UNION
    are all here, though no solution matches both.
    """

    query: Query
    # The variables that the user chose as nodes, in the user's order.
    named: tuple[str, ...] = ()
    arcs: list[Arc] = field(default_factory=list)
    filters: list[tuple[Filter, frozenset[int]]] = field(default_factory=list)
    binds: list[tuple[Bind, frozenset[int]]] = field(default_factory=list)
    # The variables that BIND or VALUES assigns.
    assigned: set[str] = field(default_factory=set)
    # The variables that have one constant value in every pattern that uses them.
    fixed: dict[str, str] = field(default_factory=dict)
    # (variable, constant, scopes) for each BIND, VALUES or FILTER that allows only one value.
    constant_bindings: list[tuple[str, str, frozenset[int]]] = field(default_factory=list)
    # For the scope of each UNION alternative, the scopes of all that UNION's alternatives.
    union_alternatives: dict[int, tuple[int, ...]] = field(default_factory=dict)
    # For each scope, the scopes that enclose it.
    enclosing: dict[int, frozenset[int]] = field(default_factory=dict)

    @cached_property
    def literal_variables(self) -> frozenset[str]:
        """The variables that can only hold literals, as the query itself shows."""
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
    """Build the graph. `named` are the variables that the user chose as nodes."""
    query = replace(query, select=with_implied_patterns(query.select))
    graph = QueryGraph(query, tuple(named))
    graph.constant_bindings = list(_collect(query.select, frozenset(), graph))
    _merge_aliases(
        graph, set(named) | set(query.select.selected if query.select.projection else ())
    )
    for variable, value, scopes in graph.constant_bindings:
        uses = (arc for arc in graph.arcs if variable in (*arc.ends, arc.predicate))
        if all(scopes <= arc.scopes for arc in uses):
            graph.fixed[variable] = value
    return graph


def restrictions(arcs: Iterable[Arc]) -> set[str]:
    """The terms that stand for OWL restrictions."""
    return {arc.subject for arc in arcs if owl.marks_restriction(arc.predicate, arc.object)}


def properties(arcs: Collection[Arc]) -> set[str]:
    """The variables that stand for properties.

    These are predicates, the properties of restrictions and of reified statements, and variables
    that `rdfs:subPropertyOf` or the like connects to those.
    """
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
    while True:
        reached = {end for ends in related if found.intersection(ends) for end in ends}
        new = set(filter(is_variable, reached)) - found
        if not new:
            return found
        found |= new


def inverses(arcs: Iterable[Arc]) -> dict[str, str]:
    """Maps the blank node of each `[ owl:inverseOf p ]` to p."""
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
    """Add the element to the graph, and yield its `QueryGraph.constant_bindings`."""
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
            for column, variable in enumerate(element.variables):
                graph.assigned.add(variable)
                values = {row[column] for row in element.rows}
                if len(values) == 1 and (value := values.pop()):
                    yield variable, value, scopes
        case Clause(keyword="MINUS"):
            return
        case Union():
            numbers = tuple(group.scope or 0 for group in element.alternatives)
            graph.union_alternatives |= dict.fromkeys(numbers, numbers)
        case Group(scope=int(scope)):
            graph.enclosing[scope] = scopes
            scopes |= {scope}
    for child in children(element):
        yield from _collect(child, scopes, graph)


def _merge_aliases(graph: QueryGraph, selected: set[str]) -> None:
    """Merge the two variables of each `BIND(?a AS ?b)`, under the name that the user selects."""
    for bind, scopes in graph.binds:
        if bind.term and is_variable(bind.term):
            forward = bind.variable in selected and bind.term not in selected
            old, new = (bind.term, bind.variable) if forward else (bind.variable, bind.term)
            other_alternatives = {
                other for scope in scopes for other in graph.union_alternatives.get(scope, ())
            } - scopes
            graph.arcs = [
                arc if arc.scopes & other_alternatives else arc.with_values({old: new})
                for arc in graph.arcs
            ]
            graph.assigned.discard(bind.variable)
