"""Ask, optionally, for the property and the cardinality of restrictions where the query does not."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from owlnets.query import owl
from owlnets.query.syntax import (
    MADE_UP,
    Clause,
    Element,
    Filter,
    Group,
    Select,
    Triple,
    Union,
    Values,
    children,
    is_variable,
    with_children,
)

# A subject, with a predicate that the query states for it.
Stated = set[tuple[str, object]]
_CHOOSING = {"(", ")", ",", "=", "||", "IN", "SAMETERM"}


def with_implied_patterns(select: Select) -> Select:
    numbers = itertools.count(1)
    elements = list(_positive(select))
    allowed = (pair for element in elements for pair in _allowed_values(element))
    quantifying = {
        *owl.FILLERS,
        *(name for name, values in allowed if values and values <= owl.OF_RESTRICTION),
    }
    known = {
        each.subject
        for each in elements
        if isinstance(each, Triple) and owl.marks_restriction(each.predicate, each.object)
    }

    def is_filler(triple: Triple) -> bool:
        is_open = is_variable(triple.predicate) and triple.subject in known
        return is_variable(triple.subject) and (triple.predicate in quantifying or is_open)

    def rewrite(element: Element, stated: Stated) -> Element:
        if isinstance(element, Clause) and (
            element.keyword == "MINUS" or _asks_for_property(element)
        ):
            # With no scope, the property belongs to the restriction's edges as an implied one does.
            return replace(element, group=replace(element.group, scope=None))
        if not isinstance(element, Group):
            return with_children(element, lambda child: rewrite(child, stated))
        stated = stated | _stated(element)
        fillers = (
            each for each in element.elements if isinstance(each, Triple) and is_filler(each)
        )
        added = [
            Clause("OPTIONAL", group)
            for each in fillers
            for group in _missing(each, stated, numbers)
        ]
        return replace(
            element, elements=(*(rewrite(each, stated) for each in element.elements), *added)
        )

    return with_children(select, lambda where: rewrite(where, set()))


def _missing(filler: Triple, stated: Stated, numbers: Iterator[int]) -> Iterator[Group]:
    node = filler.subject
    if (node, owl.ON_PROPERTY) not in stated:
        yield Group(
            (Triple(node, owl.ON_PROPERTY, f"{MADE_UP}_property{next(numbers)}", implied=True),)
        )
    if filler.predicate not in owl.UNCOUNTED and stated.isdisjoint(
        (node, kind) for kind in owl.COUNTS
    ):
        kind, count = (f"{MADE_UP}_{name}{next(numbers)}" for name in ("bound", "count"))
        yield Group(
            (
                Values((kind,), tuple((iri,) for iri in owl.COUNTS)),
                Triple(node, kind, count, implied=True),
            )
        )


def _stated(element: Element) -> Stated:
    """What every solution of the element matches."""
    match element:
        case Triple():
            return {(element.subject, element.predicate)}
        case Union():
            return set.intersection(*map(_stated, element.alternatives))
        case Clause(keyword="OPTIONAL" | "MINUS") if not _asks_for_property(element):
            return set()
    return set().union(*map(_stated, children(element)))


def _asks_for_property(clause: Clause) -> bool:
    match clause:
        case Clause("OPTIONAL", Group((Triple(predicate=owl.ON_PROPERTY, object=term),))):
            return is_variable(term)
    return False


def _positive(element: Element) -> Iterator[Element]:
    """The element and all within it that is not under MINUS."""
    if not (isinstance(element, Clause) and element.keyword == "MINUS"):
        yield element
        yield from (each for child in children(element) for each in _positive(child))


def _allowed_values(element: Element) -> Iterator[tuple[str, set[str | None]]]:
    """Each variable that a VALUES, or a FILTER of `=`, `||` and IN, holds to a few constants, with those."""
    if isinstance(element, Values):
        yield from (
            (name, {row[place] for row in element.rows})
            for place, name in enumerate(element.variables)
        )
    elif isinstance(element, Filter) and len(names := element.condition.variables) == 1:
        parts = (part for part in map(str, element.condition.parts) if part not in names)
        yield min(names), {part for part in parts if part.upper() not in _CHOOSING}
