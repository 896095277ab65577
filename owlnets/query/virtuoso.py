"""Say the same in a way that Virtuoso answers rightly.

With a closure such as `p*`, Virtuoso 7 silently loses rows or makes some up in three cases: `p+` around a cycle,
a UNION beside the closure, and both of its ends bound beforehand.
"""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeGuard

from owlnets.query.syntax import (
    MADE_UP,
    AnyElement,
    Element,
    Expression,
    Filter,
    Group,
    Path,
    Select,
    Triple,
    Union,
    Values,
    bound,
    walk,
    with_children,
)

# How Virtuoso refuses an order in which it cannot see where a closure begins.
NO_START = "transitive start not given"


def with_first_steps(where: Group) -> Group:
    """`p+` as `p/p*`, which also gives it a start. Not within a SELECT, where rows would count twice."""
    numbers = itertools.count(1)

    def rewritten(element: Element) -> Element:
        if isinstance(element, Triple) and isinstance(path := element.predicate, Path) and path.text.endswith("+"):
            stop = f"{MADE_UP}_stop{next(numbers)}"
            first = path.text[:-1] if path.text.startswith("<") else replace(path, text=path.text[:-1])
            rest = replace(path, text=path.text[:-1] + "*")
            return Group((Triple(element.subject, first, stop), Triple(stop, rest, element.object)))
        return element if isinstance(element, Select) else with_children(element, rewritten)

    return with_children(where, rewritten)


def with_safe_closures(where: Group) -> Group:
    """For a group that is already in its final order."""
    numbers = itertools.count(1)

    def elements(group: Group) -> Iterator[Element]:
        known: set[str] = set()
        for element in group.elements:
            if _is_closure(element) and element.variables and set(element.variables) <= known:
                reached = f"{MADE_UP}_reached{next(numbers)}"
                side = "object" if element.subject in known else "subject"
                yield replace(element, **{side: reached})  # type: ignore[arg-type]
                yield Filter(Expression.of(f"( STR ( {reached} ) = STR ( {getattr(element, side)} ) )"))
            elif _offers_choice(element) and not _is_closure(element) and bound(element):
                yield Select(Group((rewritten(element),)), tuple(sorted(bound(element))))
            else:
                yield rewritten(element)
            known |= bound(element, always=True)

    def rewritten(element: AnyElement) -> AnyElement:
        if isinstance(element, Group):
            return replace(element, elements=tuple(elements(element)))
        return with_children(element, rewritten)

    return rewritten(where) if any(map(_is_closure, walk(where))) else where


def _is_closure(element: Element) -> TypeGuard[Triple]:
    return isinstance(element, Triple) and isinstance(element.predicate, Path) and element.predicate.text[-1] in "*+?"


def _offers_choice(element: Element) -> bool:
    alternative = isinstance(element, Triple) and isinstance(element.predicate, Path) and "|" in element.predicate.text
    return alternative or isinstance(element, Union | Values)
