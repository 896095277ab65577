"""Rewrite queries around Virtuoso's bugs, or report that no rewrite is safe.

Virtuoso 7 silently loses or invents rows in many uses of a closure such as `p*`. Where the closure
is a required pattern on one property, rewriting fixes that; `mistrusted` finds the others.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeGuard

from owlnets.query.syntax import (
    GENERATED,
    AnyElement,
    Clause,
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
    children,
    patterns,
    walk,
    with_children,
)


def mistrusted(where: Group) -> Triple | Values | None:
    """An element that Virtuoso may answer wrongly however it is written, if there is one."""
    has_optional = any(
        isinstance(each, Clause) and each.keyword == "OPTIONAL" for each in walk(where)
    )
    has_limit_or_aggregate = any(
        isinstance(each, Select) and (each.sliced or each.aggregated) for each in walk(where)
    )
    joined = (
        set()
        if has_optional and has_limit_or_aggregate
        else {id(each) for each in _required_patterns(where)}
    )
    for triple in filter(_is_closure, patterns(where)):
        of_one_property = isinstance(path := triple.predicate, Path) and path.repeats_one_property
        if not (of_one_property and id(triple) in joined and triple.subject != triple.object):
            return triple
    groups = (each for each in walk(where) if isinstance(each, Group))
    return next((values for group in groups for values in _values_on_optionals(group)), None)


def _required_patterns(element: Element, counted: bool = False) -> Iterator[Triple]:
    """The patterns that every solution matches, outside GRAPH, whose repeats change nothing."""
    if isinstance(element, Select):
        counted = element.aggregated or not element.distinct
    if isinstance(element, Triple) and not counted:
        yield element
    elif isinstance(element, Group | Select):
        yield from (
            each for child in children(element) for each in _required_patterns(child, counted)
        )


def _values_on_optionals(group: Group) -> Iterator[Values]:
    """Each VALUES on a variable that only some of the rows before it bind."""
    for index, element in enumerate(group.elements):
        if isinstance(element, Values):
            before = Group(group.elements[:index])
            if bound(element) & (bound(before) - bound(before, always=True)):
                yield element


def adapted(where: Group, arrange: Callable[[Group], Group]) -> Group:
    """All of the rewrites, around `arrange`, which puts the patterns in their final order."""
    return _with_safe_closures(
        _with_safe_exists(arrange(_with_first_steps(_with_safe_limits(where))))
    )


def _with_first_steps(where: Group) -> Group:
    """`p+` as `p/p*`, which gives it a start and takes it around cycles. That repeats rows."""
    numbers = itertools.count(1)

    def rewritten(element: Element) -> Element:
        if (
            isinstance(element, Triple)
            and isinstance(path := element.predicate, Path)
            and path.text.endswith("+")
        ):
            stop = f"{GENERATED}_stop{next(numbers)}"
            rest = replace(path, text=path.text[:-1] + "*")
            return Group(
                (Triple(element.subject, path.text[:-1], stop), Triple(stop, rest, element.object))
            )
        return with_children(element, rewritten)

    return with_children(where, rewritten)


def _with_safe_limits(element: AnyElement) -> AnyElement:
    """Virtuoso moves an outer DISTINCT within a LIMIT. So limit whole, distinct solutions."""
    element = with_children(element, _with_safe_limits)
    if (
        isinstance(element, Select)
        and element.sliced
        and not (element.distinct or element.aggregated)
    ):
        hidden = sorted(bound(element.where) - set(element.selected))
        return replace(
            element, projection=(*(element.projection or element.selected), *hidden), distinct=True
        )
    return element


def _with_safe_exists(element: AnyElement) -> AnyElement:
    """With a fixed join order, Virtuoso can lose the variables of a filter beside a bare EXISTS."""
    if isinstance(element, Filter) and any(
        isinstance(part, Group) for part in element.condition.parts
    ):
        return opaque(element)  # type: ignore[return-value]
    return with_children(element, _with_safe_exists)


def opaque(each: Filter) -> Filter:
    """The same filter, which Virtuoso then only tests, and does not turn into joins."""
    return Filter(Expression(("(", "IF", "(", *each.condition.parts, ",", "1", ",", "0", ")", ")")))


def _with_safe_closures(where: Group) -> Group:
    """For a group that is already in its final order."""
    numbers = itertools.count(1)

    def elements(group: Group) -> Iterator[Element]:
        known: set[str] = set()
        for element in group.elements:
            if _is_closure(element):
                yield from _with_one_free_end(element, known, f"{GENERATED}_reached{next(numbers)}")
            elif isinstance(element, Filter):
                yield opaque(element)
            elif _has_alternatives(element) and bound(element):
                yield Select(Group((rewritten(element),)), tuple(sorted(bound(element))))
            else:
                yield rewritten(element)
            known |= bound(element, always=True)

    def rewritten(element: AnyElement) -> AnyElement:
        if isinstance(element, Group):
            return replace(element, elements=tuple(elements(_with_constant_ends(element))))
        return with_children(element, rewritten)

    return rewritten(where) if any(map(_is_closure, walk(where))) else where


def _with_constant_ends(group: Group) -> Group:
    """Put the constant at a closure's end where the group's VALUES allows only that one."""
    fixed: dict[str, str] = {}
    for each in group.elements:
        if isinstance(each, Values) and len(set(each.rows)) == 1:
            row = zip(each.variables, each.rows[0], strict=True)
            fixed |= {name: value for name, value in row if value}

    def substituted(element: Element) -> Element:
        if not _is_closure(element):
            return element
        subject, object_ = (fixed.get(end, end) for end in (element.subject, element.object))
        return replace(element, subject=subject, object=object_)

    return with_children(group, substituted)


def _with_one_free_end(closure: Triple, known: set[str], reached: str) -> list[Element]:
    if not closure.variables or not set(closure.variables) <= known:
        return [closure]
    if closure.subject in known:
        opened, end = replace(closure, object=reached), closure.object
    else:
        opened, end = replace(closure, subject=reached), closure.subject
    return [opened, Filter(Expression.of(f"( STR ( {reached} ) = STR ( {end} ) )"))]


def _is_closure(element: Element) -> TypeGuard[Triple]:
    return (
        isinstance(element, Triple)
        and isinstance(element.predicate, Path)
        and bool(element.predicate.operators & set("*+?"))
    )


def _has_alternatives(element: Element) -> bool:
    alternative = (
        isinstance(element, Triple)
        and isinstance(element.predicate, Path)
        and "|" in element.predicate.operators
    )
    return alternative or isinstance(element, Union | Values)
