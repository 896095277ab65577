"""The conditions that a query puts on the node at one end of an edge, apart from the edge.

They define the candidates of link prediction: a link whose ends meet them is found by the query
once it has been written back.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from owlnets.query.graph import Arc
from owlnets.query.optionals import without_unread_optionals
from owlnets.query.routes import Route
from owlnets.query.syntax import (
    Bind,
    Clause,
    Element,
    Expression,
    Filter,
    Group,
    LabelLookup,
    Select,
    Triple,
    Union,
    Values,
    bound,
    children,
    is_variable,
    mentioned,
    transformed,
    walk,
)


@dataclass(frozen=True)
class Conditions:
    """Patterns that `variable` must match.

    Each group in `further` is an edge to another NETS node. `own` holds the rest, such as a type or
    a filter.
    """

    variable: str
    own: tuple[Element, ...] = ()
    further: tuple[Group, ...] = ()

    @property
    def joined(self) -> Group:
        """All of them as one group."""
        further = (each for group in self.further for each in group.elements)
        return Group((*further, *self.own))

    @property
    def with_exists(self) -> Group:
        """All of them as one group, with each further edge as a FILTER EXISTS."""
        tests = (Filter(Expression(("EXISTS", group))) for group in self.further)
        return Group((*self.own, *tests))


def end_conditions(route: Route, end: str, nodes: Collection[str]) -> Conditions | None:
    """The conditions on the node at `end`. `nodes` are the query's NETS nodes.

    A condition on both ends together is left out. Returns None if they cannot be stated for one
    link alone, as under LIMIT or HAVING, or if the route is inside a GRAPH clause.
    """
    if not is_variable(end):
        return Conditions("?end", (Values(("?end",), ((end,),)),))
    conjuncts = _without_aliases(
        list(_conjuncts(route.graph.query.select, route.scopes)), nodes, route
    )
    arcs = {(arc.subject, arc.predicate, arc.object) for arc in route.arcs}
    constants = {name: value for name, value in route.graph.fixed.items() if name not in nodes}

    def is_in_template(element: Element) -> bool:
        if not isinstance(element, Triple):
            return False
        arc = Arc(element.subject, element.predicate, element.object).with_values(constants)
        is_arc = (arc.subject, arc.predicate, arc.object) in arcs
        return is_arc or not route.inner.isdisjoint(element.variables)

    ends = {route.start.term, route.end.term}
    pattern_ends = {(each.subject, each.object) for each in conjuncts if isinstance(each, Triple)}
    pattern_ends = {(constants.get(s, s), constants.get(o, o)) for s, o in pattern_ends}
    if not route.path or any(arc.ends not in pattern_ends for arc in route.path):
        return None
    rest_of_route = (route.inner | ends) - {end}
    rest = [
        each
        for each in conjuncts
        if not is_in_template(each)
        and (rest_of_route.isdisjoint(mentioned(each)) or _binds_both_ends(each, ends, route.inner))
    ]
    kept = _connected(rest, end, bound(Group(tuple(conjuncts))))
    return _split(_joins_first(kept), end, set(nodes) - ends)


def _conjuncts(element: Element, scopes: frozenset[int]) -> Iterator[Element]:
    """The elements that a solution must match, given that it matches these scopes."""
    if isinstance(element, Union):
        taken = [each for each in element.alternatives if each.scope in scopes]
    elif isinstance(element, Clause):
        is_entered = element.keyword == "OPTIONAL" and element.group.scope in scopes
        taken = [element.group] if is_entered else []
    else:
        taken = []
    if taken:
        yield from _conjuncts(taken[0], scopes)
    elif isinstance(element, Group) or (
        isinstance(element, Select) and not (element.aggregated or element.sliced)
    ):
        yield from (each for child in children(element) for each in _conjuncts(child, scopes))
    elif not isinstance(element, LabelLookup):
        yield element


def _without_aliases(
    elements: list[Element], nodes: Collection[str], route: Route
) -> list[Element]:
    """Merge the two variables of each `BIND(?a AS ?b)`, under the name that the route uses."""
    names = {*nodes, *route.inner}
    for alias in [each for each in elements if isinstance(each, Bind) and is_variable(each.term)]:
        old, new = str(alias.term), alias.variable
        renaming = {old: new} if new in names else {new: old}
        elements = [_renamed(each, renaming) for each in elements if each != alias]
    return elements


def _renamed(element: Element, names: Mapping[str, str]) -> Element:
    def name(term: Any) -> Any:
        return names.get(term, term) if isinstance(term, str) else term

    def change(each: Element) -> Element:
        match each:
            case Triple():
                return replace(each, subject=name(each.subject), object=name(each.object))
            case Values():
                return replace(each, variables=tuple(map(name, each.variables)))
            case Filter():
                return Filter(Expression(tuple(map(name, each.condition.parts))))
            case Bind():
                return replace(each, expression=Expression(tuple(map(name, each.expression.parts))))
            case Select(projection=tuple(items)):
                keys = tuple(map(name, each.group_by))
                return replace(each, projection=tuple(map(name, items)), group_by=keys)
        return each

    return transformed(element, change)


def _binds_both_ends(element: Element, ends: set[str], inner: frozenset[str]) -> bool:
    """Whether it is a VALUES or a triple pattern with both ends, which also constrains each."""
    return (
        isinstance(element, Values | Triple)
        and ends <= set(element.variables)
        and inner.isdisjoint(element.variables)
    )


def _is_dependent(element: Element) -> bool:
    """Whether it works on the solutions of other elements: FILTER, BIND, MINUS or OPTIONAL."""
    return isinstance(element, Filter | Bind) or (
        isinstance(element, Clause) and element.keyword in ("MINUS", "OPTIONAL")
    )


def _connected(elements: Sequence[Element], end: str, ever_bound: set[str]) -> list[Element]:
    """The elements that shared variables connect to `end`.

    A dependent element is kept only if all the variables that it reads are bound by kept ones.
    """
    known, kept = {end}, set[int]()
    while True:
        before = len(kept)
        for index, element in enumerate(elements):
            if not _is_dependent(element):
                is_relevant = not known.isdisjoint(bound(element))
            elif isinstance(element, Clause) and element.keyword == "OPTIONAL":
                is_relevant = not known.isdisjoint(mentioned(element))
            else:
                read = (mentioned(element) - bound(element)) & ever_bound
                is_relevant = bool(read) and read <= known
            if is_relevant or (
                isinstance(element, Bind) and element.term and element.variable in known
            ):
                kept.add(index)
                known |= bound(element)
        if len(kept) == before:
            return [elements[index] for index in sorted(kept)]


def _joins_first(elements: Sequence[Element]) -> list[Element]:
    """Move dependent elements last, since without the edge they might precede what they read."""
    computed = {each.variable for each in elements if isinstance(each, Bind)}

    def is_late(element: Element) -> bool:
        is_constant = isinstance(element, Bind) and element.term is not None
        return not is_constant and (_is_dependent(element) or bool(computed & bound(element)))

    return sorted(elements, key=is_late)


def _split(elements: Sequence[Element], end: str, others: set[str]) -> Conditions:
    """Split the elements into components that share only `end`.

    A component that has one of the `others`, the other NETS nodes, is a further edge.
    """
    anchored = without_unread_optionals(Group((Values((end,), ()), *elements)), {end})
    parts: list[tuple[set[str], list[Element]]] = []
    for element in anchored.elements[1:]:
        names, members = mentioned(element) - {end}, [element]
        for part in [part for part in parts if part[0] & names]:
            parts.remove(part)
            names, members = names | part[0], part[1] + members
        parts.append((names, members))
    further = [
        Group(tuple(members))
        for names, members in parts
        if names & others
        and all(
            isinstance(each, Triple | Filter | Union | Group)
            for each in walk(Group(tuple(members)))
        )
    ]
    taken = {id(each) for group in further for each in group.elements}
    own = tuple(each for each in anchored.elements[1:] if id(each) not in taken)
    return Conditions(end, own, tuple(further))
