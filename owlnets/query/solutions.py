"""The user's solutions as one group in which the variables that a SELECT hides can be read."""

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
    """For each scope, a variable that is bound just in the solutions that pass through it: its own,
    or a new one."""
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
    """A group whose solutions are those that the SELECT keeps, each perhaps several times, with
    `needed` in scope.

    `may_repeat` says that the source can match one triple twice, which must not count towards a
    LIMIT or a COUNT.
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
            return Group((self._as_written(select),))
        if not (select.aggregated or select.distinct) and set(hidden) <= bound(select.where):
            # More columns do not change which rows a plain LIMIT keeps.
            return Group(
                (
                    self._as_written(
                        replace(
                            select, projection=(*(select.projection or select.selected), *hidden)
                        )
                    ),
                )
            )
        return self._joined(select, aliases)

    def _group(self, group: Group) -> Group:
        return self._element(group)  # type: ignore[return-value]

    def _element(self, element: Element) -> Element:
        if isinstance(element, Select):
            return self.select(element)
        if isinstance(element, Clause) and element.keyword in ("MINUS", "LATERAL"):
            return self._kept(element)
        return with_children(element, self._element)

    def _joined(self, select: Select, aliases: tuple[Bind, ...]) -> Group:
        """The user's rows, joined to the solutions that they came from."""
        keys = tuple(map(variable_of, select.group_by)) if select.aggregated else select.selected
        computed = (
            tuple(key for key in select.group_by if isinstance(key, Bind))
            if select.aggregated
            else aliases
        )
        added = tuple(key for key in keys if key not in select.selected)
        rows = self._as_written(
            replace(select, projection=(*(select.projection or select.selected), *added))
        )
        # An unbound key would join with any value, so it is compared through a stand-in.
        certain = bound(select.where, always=True)
        stand_ins = tuple(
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
        shown = (*(key for key in keys if key in certain), *map(variable_of, stand_ins), *results)
        chosen = Select(Group((rows, *stand_ins)), shown, distinct=True)
        where = self._group(select.where)
        return Group(
            (chosen, Group((where, *computed, *stand_ins)) if computed or stand_ins else where)
        )

    def _kept(self, element: Element) -> Element:
        return (
            self._as_written(element)
            if isinstance(element, Select)
            else with_children(element, self._kept)
        )

    def _as_written(self, select: Select) -> Select:
        """The same SELECT, but that rows have a total order wherever it matters, and no triple
        counts twice."""
        select = replace(
            select,
            where=with_children(select.where, self._kept),
            projection=select.projection or select.selected,
        )
        counts_rows = select.aggregated or not select.distinct
        if self._may_repeat and counts_rows:
            where = self._tell_alternatives_apart(select.where)
            select = replace(
                select,
                where=Group((Select(where, tuple(sorted(bound(where))), distinct=True),)),  # type: ignore[arg-type]
            )
        if order := _total_order(_read_in_order(select)):
            select = replace(
                select,
                where=Group(
                    (
                        Select(
                            select.where, tuple(sorted(bound(select.where))), order_by=tuple(order)
                        ),
                    )
                ),
            )
        if not select.sliced:
            return select
        ties = map(variable_of, select.group_by) if select.aggregated else select.selected
        named = dict.fromkeys(
            name for name in ties if not is_generated(name) or name in self._needed
        )
        return replace(select, order_by=(*select.order_by, *_total_order(named)))

    def _tell_alternatives_apart(self, element: Element) -> Element:
        if isinstance(element, Select):
            return element
        element = with_children(element, self._tell_alternatives_apart)
        if not isinstance(element, Union):
            return element
        return Union(
            tuple(
                _flagged(each, f"{GENERATED}_via{next(self._numbers)}")
                for each in element.alternatives
            )
        )


def _read_in_order(select: Select) -> list[str]:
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
