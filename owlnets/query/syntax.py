"""The syntax tree of a SPARQL query. A term is `?name`, or a constant in N-Triples syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

# The prefix of generated variables: those for blank nodes, for the steps of a path, and for what
# the augmented query adds.
GENERATED = "?_nets"


def is_variable(term: object) -> bool:
    return isinstance(term, str) and term.startswith("?")


def is_generated(term: str) -> bool:
    return term.startswith(GENERATED)


@dataclass(frozen=True)
class Path:
    """A property path that cannot be expanded into triple patterns: `p*`, `p|q`, `!p` and so on.

    `steps` is one pass through it, as pairs of an IRI and whether it is inverted. It is None if the
    path has alternatives. `iris` are the properties that it names, other than negated ones.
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
    """A triple pattern.

    `implied` marks one that the user did not write, and that the module `implied` added.
    """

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
    """An expression as a list of tokens. IRIs are in full, and an EXISTS has a `Group`."""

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
    """`fixes` is (variable, constant) if the filter allows only that value, as `?x = c` does."""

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
    """A group graph pattern, `{ ... }`.

    The group of an OPTIONAL, and each alternative of a UNION, has a number that is unique in the
    query: its `scope`. A solution may or may not match such a group.
    """

    elements: tuple[Element, ...]
    scope: int | None = None


@dataclass(frozen=True)
class Clause:
    """OPTIONAL, MINUS or LATERAL with its group; or GRAPH or SERVICE, with a `term` as well."""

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
        """Whether it has a LIMIT or an OFFSET."""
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
    """A parsed query. `calls` maps the IRI of each extension function to the line that calls it.

    For a CONSTRUCT query, `head` holds the template's triples, and `select` selects their
    variables.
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
    """A copy with `change` applied to each direct child."""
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
    """Like `with_children`, but it also changes the pattern of each EXISTS."""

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
    """A copy with `change` applied to every descendant and then to the element, bottom-up."""
    return change(with_inner_groups(element, lambda inner: transformed(inner, change)))


def with_patterns(
    element: AnyElement, change: Callable[[Triple], Iterable[Element]], *, graphs: bool = True
) -> AnyElement:
    """A copy with each triple pattern replaced by the elements that `change` returns for it.

    It looks inside EXISTS, but not inside SERVICE, and inside GRAPH only if `graphs` is true.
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
    """The element and its descendants, without the patterns of EXISTS."""
    yield element
    for child in children(element):
        yield from walk(child)


def walk_all(element: Element) -> Iterator[Element]:
    """The element and its descendants, with the patterns of EXISTS."""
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
    """The variables that some solution of the element may bind; with `always`, every solution."""
    match element:
        case Triple():
            return set(element.variables)
        case Bind():
            # An expression can fail, and then leaves its variable unbound.
            is_constant = element.term is not None and not is_variable(element.term)
            return {element.variable} if is_constant or not always else set()
        case Values():
            return {
                name
                for column, name in enumerate(element.variables)
                if not always or all(row[column] for row in element.rows)
            }
        case Clause(keyword="MINUS"):
            return set()
        case Clause(keyword="OPTIONAL" | "SERVICE SILENT") if always:
            return set()
        case Clause():
            inside = bound(element.group, always=always)
            return inside | {element.term} if is_variable(element.term) else inside
        case Union() if always:
            return set.intersection(*(bound(group, always=True) for group in element.alternatives))
        case Select() if always:
            return set(element.selected) & bound(element.where, always=True)
        case Select():
            return set(element.selected)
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
