"""The query planner: reorder a group's patterns without changing its solutions.

This module knows which reorderings are valid, and `ordering` picks the join order among them. A
*barrier* is an element whose meaning depends on what precedes it, such as OPTIONAL, MINUS or BIND.
A pattern moves across one only if that cannot change the result.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeGuard

from owlnets.query.estimates import Estimator, as_lateral
from owlnets.query.ordering import Context, JoinOrderer
from owlnets.query.syntax import (
    Bind,
    Clause,
    Element,
    Expression,
    Filter,
    Group,
    Select,
    Triple,
    Union,
    Values,
    bound,
    is_variable,
    mentioned,
    walk,
    with_children,
)


@dataclass(frozen=True)
class Planner:
    estimator: Estimator

    def plan(self, group: Group, context: Context | None = None) -> Group:
        """Reorder the group. If it runs once for each outer row, `context` is what those bind."""
        context = context or Context()
        outside = context.possible
        elements = list(_flattened(group))
        filters = [each for each in elements if isinstance(each, Filter)]
        remaining: list[Element] = [each for each in elements if not isinstance(each, Filter)]
        certain = bound(group, always=True)
        # A filter that allows one IRI is the best place to start from.
        fixes = (
            each.fixes for each in filters if each.fixes and each.fixes[0] in certain - outside
        )
        seeds: list[Element] = [
            Values((variable,), ((value,),)) for variable, value in fixes if value[0] == "<"
        ]
        planned: list[Element] = []
        while remaining:
            joinable, remaining = _next_joins(remaining, context.certain)
            joinable += [
                seed
                for seed in seeds
                if any(bound(seed) <= bound(each, always=True) for each in joinable)
            ]
            seeds = [seed for seed in seeds if seed not in joinable]
            for element in [
                *JoinOrderer(self.estimator).order(joinable, filters, context),
                *remaining[:1],
            ]:
                placed = self._plan_element(element, context, outside, first=not planned)
                is_join = planned and self.estimator.takes_sub_selects and not _is_barrier(placed)
                planned = (
                    _join_materialized(planned, placed, outside) if is_join else [*planned, placed]
                )
                context = context.after(element)
            remaining = remaining[1:]
        return replace(
            group,
            elements=(*planned, *(self._with_planned_exists(each, context) for each in filters)),
        )

    def _with_planned_exists(self, each: Filter, context: Context) -> Filter:
        """The patterns of an EXISTS run once for each row."""
        parts = (
            self.plan(part, context) if _is_plain_pattern(part) else part
            for part in each.condition.parts
        )
        return replace(each, condition=Expression(tuple(parts)))

    def _plan_element(
        self, element: Element, context: Context, outside: frozenset[str], *, first: bool
    ) -> Element:
        """Plan the inside of one element, and wrap it in LATERAL where that is valid and useful.

        `outside` are the variables that an enclosing LATERAL binds. They are visible here even if
        this element is not run row by row.
        """
        if isinstance(element, Clause) and element.keyword.startswith(("SERVICE", "LATERAL")):
            return element
        row_by_row = not isinstance(element, Bind | Values) and _can_run_laterally(
            element, context.possible
        )
        inside = context if row_by_row else Context(possible=outside)
        planner = self
        if isinstance(element, Clause) and element.keyword == "GRAPH":
            planner = Planner(self.estimator.within(element))
        if isinstance(element, Triple):
            element = self.estimator.deduplicated(element)
        elif isinstance(element, Group):
            element = self.plan(element, inside)
        else:
            element = with_children(element, lambda group: planner.plan(group, inside))
        return (
            as_lateral(element) if row_by_row and self.estimator.lateral and not first else element
        )


def _is_plain_pattern(part: str | Group) -> TypeGuard[Group]:
    """Whether the group of an EXISTS is safe to reorder.

    For any other element, the standard leaves open how it sees the outer row's variables.
    """
    return isinstance(part, Group) and all(
        isinstance(each, Triple | Filter | Union | Group) for each in walk(part)
    )


def _join_materialized(
    planned: list[Element], element: Element, outside: frozenset[str]
) -> list[Element]:
    """Join the plan so far with an element that is not lateral, so that each side runs once.

    Oxigraph may run either side of a join once for each row of the other. It then repeats a whole
    chain of LATERALs, or lets an EXISTS see variables that it should not. It does not do that to a
    sub-select, or to a group that begins with one.
    """

    def as_sub_select(*elements: Element) -> Select:
        where = Group(elements)
        return Select(where, tuple(sorted(bound(where) | (mentioned(where) & outside))))

    is_safe = isinstance(planned[0], Select) or all(
        isinstance(each, Triple | Values) for each in planned
    )
    left = planned if is_safe else [as_sub_select(*planned)]
    return [*left, as_sub_select(element) if isinstance(element, Union | Group) else element]


def flatten_groups(group: Group) -> Group:
    return replace(group, elements=tuple(_flattened(group)))


def _flattened(group: Group) -> Iterator[Element]:
    """The group's elements, with those of any inner group whose braces change nothing."""
    for index, element in enumerate(group.elements):
        if isinstance(element, Group):
            inner = list(_flattened(element))
            certain = bound(element, always=True)
            read = (each.condition.variables for each in inner if isinstance(each, Filter))
            if all(names <= certain for names in read) and (
                index == 0 or not any(map(_is_barrier, inner))
            ):
                yield from inner
                continue
        if isinstance(element, Bind) and element.term and element.term.startswith("<"):
            yield Values((element.variable,), ((element.term,),))
        else:
            yield element


def _is_barrier(element: Element) -> bool:
    """Whether the element's meaning depends on what comes before it."""
    return isinstance(element, Bind) or (isinstance(element, Clause) and element.keyword != "GRAPH")


def _next_joins(
    elements: list[Element], known: frozenset[str]
) -> tuple[list[Element], list[Element]]:
    """Split off the elements that can be joined next, in any order, from the rest.

    They are those before the first barrier, and later ones that can safely move in front of it.
    """
    cut = next((index for index, each in enumerate(elements) if _is_barrier(each)), len(elements))
    joins, rest = elements[:cut], elements[cut:]
    # Variables bound outside the group do not count: a barrier does not see them.
    certain = bound(Group(tuple(joins)), always=True)
    while not all(map(_is_barrier, rest)):
        read_by_barriers: set[str] = set()
        staying = []
        for element in rest:
            if _is_barrier(element):
                read_by_barriers |= mentioned(element)
            elif (own := bound(element)) & (certain | known) and own & read_by_barriers <= certain:
                joins.append(element)
                certain |= bound(element, always=True)
                continue
            staying.append(element)
        if len(staying) == len(rest):
            break
        rest = staying
    return joins, rest


def _can_run_laterally(element: Element, outside: frozenset[str]) -> bool:
    """Whether running it once per row, with the `outside` variables bound, equals joining it."""
    match element:
        case Triple():
            return True
        case Values():
            return outside.isdisjoint(element.variables)
        case Union():
            return all(_can_run_laterally(each, outside) for each in element.alternatives)
        case Clause(keyword="GRAPH"):
            return _can_run_laterally(element.group, outside) and not (
                is_variable(element.term) and element.term in outside
            )
        case Clause(keyword="OPTIONAL"):
            # Its own filters see the outer row either way.
            unfiltered = tuple(
                each for each in element.group.elements if not isinstance(each, Filter)
            )
            return _can_run_laterally(Group(unfiltered), outside)
        case Group():
            return _group_can_run_laterally(element, outside)
    return False


def _group_can_run_laterally(group: Group, outside: frozenset[str]) -> bool:
    own: set[str] = set()
    for element in sorted(group.elements, key=lambda each: isinstance(each, Filter)):
        if isinstance(element, Select) or (
            isinstance(element, Bind) and element.variable in outside
        ):
            return False
        reads_context = isinstance(element, Filter) or _is_barrier(element)
        if reads_context and (mentioned(element) & outside) - own:
            return False
        if not isinstance(element, Filter | Bind) and not _can_run_laterally(element, outside):
            return False
        own |= bound(element, always=True)
    return True
