"""A SELECT query as values. A term is `?name`, or a constant in N-Triples syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

# Variables that owlnets makes up: for `[ ]`, for the steps of a path, and for what the augmented
# query adds.
GENERATED = "?_nets"


def is_variable(term: object) -> bool:
    return isinstance(term, str) and term.startswith("?")


def is_generated(term: str) -> bool:
    return term.startswith(GENERATED)


@dataclass(frozen=True)
class Path:
    """A property path that cannot be spelled out as triples: a closure, an alternative or a negated
    set.

    `steps` is one pass through it, as (IRI, whether backwards), or None where it leaves a choice.
    """

    text: str
    steps: tuple[tuple[str, bool], ...] | None
    iris: tuple[str, ...]

    @property
    def operators(self) -> set[str]:
        return set(re.sub(r"<[^>]*>", "", self.text))

    @property
    def repeats_one_property(self) -> bool:
        """Whether it is `p*`, `p+` or `p?`."""
        return len(self.iris) == 1 and self.text[:-1] == self.iris[0]


@dataclass(frozen=True)
class Triple:
    """`implied` marks a pattern that owlnets added to learn a restriction's property or
    cardinality."""

    subject: str
    predicate: str | Path
    object: str
    line: int = field(default=0, compare=False)
    implied: bool = False

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(
            str(term) for term in (self.subject, self.predicate, self.object) if is_variable(term)
        )


@dataclass(frozen=True)
class Expression:
    """The user's own tokens, with IRIs in full and a group for the pattern of each EXISTS."""

    parts: tuple[str | Group, ...]

    @classmethod
    def of(cls, text: str) -> Expression:
        """From text whose tokens are split by spaces."""
        return cls(tuple(text.split()))

    @property
    def variables(self) -> set[str]:
        direct = {str(part) for part in self.parts if is_variable(part)}
        return direct.union(*(mentioned(part) for part in self.parts if isinstance(part, Group)))


@dataclass(frozen=True)
class Filter:
    """`fixes` is the variable and the constant where the filter allows only that one value."""

    condition: Expression
    line: int = field(default=0, compare=False)
    fixes: tuple[str, str] | None = None

    @classmethod
    def of(cls, text: str) -> Filter:
        """From a condition whose tokens are split by spaces."""
        return cls(Expression.of(f"( {text} )"))

    @classmethod
    def not_exists(cls, *elements: Element) -> Filter:
        return cls(Expression(("NOT", "EXISTS", Group(elements))))


@dataclass(frozen=True)
class Bind:
    """`term` is set where the expression is just a variable or a constant."""

    expression: Expression
    variable: str
    term: str | None = None


@dataclass(frozen=True, kw_only=True)
class LabelLookup(Bind):
    """Binds the subject's text in the first of `languages` that has one. See `label_service`."""

    subject: str
    predicate: str
    languages: tuple[str, ...]


@dataclass(frozen=True)
class Values:
    variables: tuple[str, ...]
    rows: tuple[tuple[str | None, ...], ...]
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Group:
    """`scope` numbers a group that a solution may or may not pass through: an OPTIONAL or an
    alternative."""

    elements: tuple[Element, ...]
    scope: int | None = None


@dataclass(frozen=True)
class Clause:
    """A keyword before a group: OPTIONAL, MINUS, LATERAL, or GRAPH and SERVICE with their
    `term`."""

    keyword: str
    group: Group
    term: str = ""
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Union:
    alternatives: tuple[Group, ...]


@dataclass(frozen=True)
class Select:
    """`projection` is None for `*`. In `group_by`, an expression is bound to a variable."""

    where: Group
    projection: tuple[str | Bind, ...] | None = None
    distinct: bool = False
    aggregated: bool = False
    group_by: tuple[str | Bind, ...] = ()
    having: tuple[Expression, ...] = ()
    order_by: tuple[Expression, ...] = ()
    limit: int | None = None
    offset: int = 0

    @property
    def sliced(self) -> bool:
        return self.limit is not None or self.offset > 0

    @property
    def selected(self) -> tuple[str, ...]:
        if self.projection is None:
            return tuple(
                sorted(variable for variable in bound(self.where) if not is_generated(variable))
            )
        return tuple(map(variable_of, self.projection))


Element = Triple | Filter | Bind | Values | Group | Clause | Union | Select
AnyElement = TypeVar("AnyElement", bound=Element)


class From(NamedTuple):
    """FROM or FROM NAMED, and a graph's bare IRI."""

    keyword: str
    graph: str


@dataclass(frozen=True)
class Query:
    """`calls` has the line of each function that is called by its IRI.

    A CONSTRUCT query has its triples as `head`, and as `select` the SELECT of their variables.
    """

    text: str
    name: str
    prologue: str
    prefixes: Mapping[str, str]
    dataset: tuple[From, ...]
    select: Select
    uses_service: bool
    calls: Mapping[str, int]
    head: tuple[Triple, ...] = ()


def in_graph(term: str, *elements: Element) -> Clause:
    return Clause("GRAPH", Group(elements), term)


def union_of(elements: Iterable[Element]) -> Union:
    return Union(tuple(Group((element,)) for element in elements))


def variable_of(item: str | Bind) -> str:
    return item if isinstance(item, str) else item.variable


def children(element: Element) -> tuple[Element, ...]:
    match element:
        case Group():
            return element.elements
        case Clause():
            return (element.group,)
        case Union():
            return element.alternatives
        case Select():
            return (
                element.where,
                *(item for item in element.projection or () if isinstance(item, Bind)),
            )
    return ()


def with_children(element: AnyElement, change: Callable[[Any], Any]) -> AnyElement:
    """The element with `change` applied to each group or element directly within it."""
    match element:
        case Group():
            return replace(element, elements=tuple(map(change, element.elements)))
        case Clause():
            return replace(element, group=change(element.group))
        case Union():
            return replace(element, alternatives=tuple(map(change, element.alternatives)))
        case Select():
            return replace(element, where=change(element.where))
    return element


def with_inner_groups(element: AnyElement, change: Callable[[Any], Any]) -> AnyElement:
    """As `with_children`, and to the pattern of each EXISTS in the element's own expressions."""

    def changed(part: Any) -> Any:
        if isinstance(part, Expression):
            return Expression(tuple(map(changed, part.parts)))
        if isinstance(part, Bind):
            return replace(part, expression=changed(part.expression))
        return change(part) if isinstance(part, Group) else part

    match element:
        case Filter():
            return replace(element, condition=changed(element.condition))
        case Bind():
            return changed(element)
        case Select():
            return replace(
                element,
                where=change(element.where),
                projection=element.projection and tuple(map(changed, element.projection)),
                group_by=tuple(map(changed, element.group_by)),
                having=tuple(map(changed, element.having)),
                order_by=tuple(map(changed, element.order_by)),
            )
    return with_children(element, change)


def transformed(element: AnyElement, change: Callable[[Any], Any]) -> AnyElement:
    """The element with `change` applied to all within it, innermost first, and then to itself."""
    return change(with_inner_groups(element, lambda inner: transformed(inner, change)))


def with_patterns(
    element: AnyElement, change: Callable[[Triple], Iterable[Element]], *, graphs: bool = True
) -> AnyElement:
    """Each triple pattern, also of an EXISTS, replaced by the elements that `change` gives.

    Those under SERVICE are another server's, and stay. So do those under GRAPH, without `graphs`.
    """
    kept = ("SERVICE",) if graphs else ("SERVICE", "GRAPH")
    if isinstance(element, Clause) and element.keyword.startswith(kept):
        return element
    changed = with_inner_groups(element, lambda inner: with_patterns(inner, change, graphs=graphs))
    if not isinstance(changed, Group):
        return changed
    parts = (change(each) if isinstance(each, Triple) else [each] for each in changed.elements)
    return replace(changed, elements=tuple(each for part in parts for each in part))


def walk(element: Element) -> Iterator[Element]:
    """The element and all within it, but for the patterns of EXISTS."""
    yield element
    for child in children(element):
        yield from walk(child)


def walk_all(element: Element) -> Iterator[Element]:
    """As `walk`, and into the patterns of EXISTS too."""
    for inner in walk(element):
        yield inner
        groups = (
            part for each in _expressions(inner) for part in each.parts if isinstance(part, Group)
        )
        yield from (each for group in groups for each in walk_all(group))


def _expressions(element: Element) -> tuple[Expression, ...]:
    match element:
        case Filter():
            return (element.condition,)
        case Bind():
            return (element.expression,)
        case Select():
            keys = (key.expression for key in element.group_by if isinstance(key, Bind))
            return (*keys, *element.having, *element.order_by)
    return ()


def patterns(element: Element) -> list[Triple]:
    """Every triple pattern within the element, negated or not."""
    return [each for each in walk_all(element) if isinstance(each, Triple)]


def bound(element: Element, *, always: bool = False) -> set[str]:
    """The variables that a solution of this element may bind, or with `always`, those that it
    must."""
    match element:
        case Triple():
            return set(element.variables)
        case Bind():
            return (
                set()
                if always and (element.term is None or is_variable(element.term))
                else {element.variable}
            )
        case Values():
            given = enumerate(element.variables)
            return {
                name
                for place, name in given
                if not always or all(row[place] for row in element.rows)
            }
        case Clause():
            if element.keyword == "MINUS" or (
                always and element.keyword in ("OPTIONAL", "SERVICE SILENT")
            ):
                return set()
            return bound(element.group, always=always) | (
                {element.term} if is_variable(element.term) else set()
            )
        case Union() if always:
            return set.intersection(*(bound(group, always=True) for group in element.alternatives))
        case Select():
            return (
                set(element.selected) & bound(element.where, always=True)
                if always
                else set(element.selected)
            )
    return set().union(*(bound(child, always=always) for child in children(element)))


def mentioned(element: Element) -> set[str]:
    """Every variable that the element binds or reads, at any depth."""
    found: set[str] = set()
    for inner in walk(element):
        match inner:
            case Triple() | Values():
                found.update(inner.variables)
            case Filter():
                found |= inner.condition.variables
            case Bind():
                found |= inner.expression.variables | {inner.variable}
            case Clause() if is_variable(inner.term):
                found.add(inner.term)
    return found
