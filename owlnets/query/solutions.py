"""Rewrite a SELECT as a group that exposes the variables that its projection hides.

The network needs inner nodes that the user did not select, but LIMIT, GROUP BY and HAVING must
still keep the same solutions.
"""

import itertools
from collections.abc import Collection, Iterable
from dataclasses import replace

from owlnets.query.syntax import (
    GENERATED,
    Bind,
    Clause,
    Element,
    Expression,
    Group,
    Select,
    Union,
    bound,
    is_generated,
    variable_of,
    walk,
    with_children,
)

FLAG = f"{GENERATED}_in"
_NO_VALUE = "<urn:owlnets:unbound>"


def with_scope_markers(select: Select, scopes: Collection[int]) -> tuple[Select, dict[int, str]]:
    """For each scope, find a variable that is bound in exactly the solutions that match it.

    If the scope has no such variable of its own, a BIND of a new one is added to the SELECT.
    """
    scope_markers: dict[int, str] = {}
    binders: dict[str, set[int]] = {}
    for element in walk(select):
        if not isinstance(element, Group | Union | Select | Clause):
            for variable in bound(element):
                binders.setdefault(variable, set()).add(id(element))

    def mark(element: Element) -> Element:
        marked = with_children(element, mark)
        if not (
            isinstance(element, Group) and element.scope in scopes and isinstance(marked, Group)
        ):
            return marked
        assert element.scope is not None
        within = {id(each) for each in walk(element)}
        own = [
            variable
            for variable in bound(element, always=True)
            if binders.get(variable, {0}) <= within
        ]
        scope_markers[element.scope] = min(own, default=f"{FLAG}{element.scope}")
        return marked if own else _flagged(marked, scope_markers[element.scope])

    return mark(select), scope_markers  # type: ignore[return-value]


def expose_variables(select: Select, needed: Collection[str], *, may_repeat: bool = False) -> Group:
    """A group with the solutions that the SELECT keeps, and with the `needed` variables in scope.

    A solution may occur more than once. `may_repeat` says that the source can match one triple
    twice, which must not count towards a LIMIT or a COUNT.
    """
    return _Exposer(set(needed), may_repeat).select(select)


class _Exposer:
    def __init__(self, needed: set[str], may_repeat: bool) -> None:
        self._needed, self._may_repeat = needed, may_repeat
        self._numbers = itertools.count(1)

    def select(self, select: Select) -> Group:
        aliases = tuple(item for item in select.projection or () if isinstance(item, Bind))
        if not (select.aggregated or select.sliced):
            where = self._group(select.where)
            return Group((where, *aliases)) if aliases else where
        inside = {variable for element in walk(select) for variable in bound(element)}
        hidden = sorted((inside & self._needed) - set(select.selected))
        if not hidden:
            return Group((self._deterministic(select),))
        if not (select.aggregated or select.distinct) and set(hidden) <= bound(select.where):
            # More columns do not change which rows a plain LIMIT keeps.
            projection = (*(select.projection or select.selected), *hidden)
            return Group((self._deterministic(replace(select, projection=projection)),))
        return self._join_back(select, aliases)

    def _group(self, group: Group) -> Group:
        return self._element(group)  # type: ignore[return-value]

    def _element(self, element: Element) -> Element:
        if isinstance(element, Select):
            return self.select(element)
        if isinstance(element, Clause) and element.keyword in ("MINUS", "LATERAL"):
            return self._keep_projections(element)
        return with_children(element, self._element)

    def _join_back(self, select: Select, aliases: tuple[Bind, ...]) -> Group:
        """Join the rows of the SELECT back to the solutions that they came from."""
        keys = tuple(map(variable_of, select.group_by)) if select.aggregated else select.selected
        computed = (
            tuple(key for key in select.group_by if isinstance(key, Bind))
            if select.aggregated
            else aliases
        )
        added = tuple(key for key in keys if key not in select.selected)
        rows = self._deterministic(
            replace(select, projection=(*(select.projection or select.selected), *added))
        )
        # An unbound key would join with any value, so it is replaced by a placeholder.
        certain = bound(select.where, always=True)
        null_safe_keys = tuple(
            Bind(
                Expression.of(f"COALESCE ( {key} , {_NO_VALUE} )"),
                f"{GENERATED}_key{next(self._numbers)}",
            )
            for key in keys
            if key not in certain
        )
        results = (
            alias.variable for alias in aliases if select.aggregated and alias.variable not in keys
        )
        projection = (
            *(key for key in keys if key in certain),
            *map(variable_of, null_safe_keys),
            *results,
        )
        chosen = Select(Group((rows, *null_safe_keys)), projection, distinct=True)
        where = self._group(select.where)
        return Group(
            (
                chosen,
                Group((where, *computed, *null_safe_keys)) if computed or null_safe_keys else where,
            )
        )

    def _keep_projections(self, element: Element) -> Element:
        return (
            self._deterministic(element)
            if isinstance(element, Select)
            else with_children(element, self._keep_projections)
        )

    def _deterministic(self, select: Select) -> Select:
        """The same SELECT, with a total order where order matters, and no match counted twice."""
        select = replace(
            select,
            where=with_children(select.where, self._keep_projections),
            projection=select.projection or select.selected,
        )
        counts_rows = select.aggregated or not select.distinct
        if self._may_repeat and counts_rows:
            where = self._flag_alternatives(select.where)
            select = replace(
                select,
                where=Group((Select(where, tuple(sorted(bound(where))), distinct=True),)),  # type: ignore[arg-type]
            )
        if order := _total_order(_order_dependent_variables(select)):
            variables = tuple(sorted(bound(select.where)))
            sorted_rows = Select(select.where, variables, order_by=tuple(order))
            select = replace(select, where=Group((sorted_rows,)))
        if not select.sliced:
            return select
        ties = map(variable_of, select.group_by) if select.aggregated else select.selected
        named = dict.fromkeys(
            name for name in ties if not is_generated(name) or name in self._needed
        )
        return replace(select, order_by=(*select.order_by, *_total_order(named)))

    def _flag_alternatives(self, element: Element) -> Element:
        """Bind a flag in each UNION alternative, so that DISTINCT keeps their rows apart."""
        if isinstance(element, Select):
            return element
        element = with_children(element, self._flag_alternatives)
        if not isinstance(element, Union):
            return element
        return Union(
            tuple(
                _flagged(each, f"{GENERATED}_via{next(self._numbers)}")
                for each in element.alternatives
            )
        )


def _order_dependent_variables(select: Select) -> list[str]:
    """The variables of the aggregates whose value depends on the order of the rows."""
    computed = (item.expression for item in select.projection or () if isinstance(item, Bind))
    ordered = (
        each
        for each in computed
        if {"SAMPLE", "GROUP_CONCAT"} & {str(part).upper() for part in each.parts}
    )
    return sorted({name for each in ordered for name in each.variables} & bound(select.where))


def _flagged(group: Group, variable: str) -> Group:
    return replace(group, elements=(*group.elements, Bind(Expression.of("1"), variable, '"1"')))


def _total_order(variables: Iterable[str]) -> list[Expression]:
    # A blank node's label differs from one reading to the next, so it must not decide anything.
    return [
        Expression.of(f'( IF ( ! BOUND ( {name} ) || isBlank ( {name} ) , "" , STR ( {name} ) ) )')
        for name in variables
    ]
