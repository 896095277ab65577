"""Keep OPTIONALs that have nothing to do with each other from multiplying the rows."""

from collections.abc import Collection
from dataclasses import replace

from owlnets.query.syntax import (
    Clause,
    Element,
    Filter,
    Group,
    Select,
    Union,
    bound,
    is_variable,
    mentioned,
    walk,
)


def without_unread_optionals(group: Group, needed: Collection[str]) -> Group:
    """An OPTIONAL removes no row, so one that binds nothing that is read changes no distinct
    row."""
    unread = [each for each, own in _independent(group) if own.isdisjoint(needed)]
    return _without(group, unread)


def with_optionals_apart(
    group: Group, needs: Collection[tuple[frozenset[int], frozenset[str]]]
) -> Group:
    """Each OPTIONAL that holds edges of its own runs once for each value that it hangs from, and
    the rows add up.

    `needs` has the scopes and the terms that each edge needs in one row.
    """
    hanging: dict[str, list[Clause]] = {}
    for clause, own in _independent(group):
        inside, variables = (
            {each.scope for each in walk(clause) if isinstance(each, Group)},
            mentioned(clause),
        )
        held = [
            scopes <= inside and terms <= variables for scopes, terms in needs if scopes & inside
        ]
        # Apart from the rest, it no longer sees the outer row before the join.
        certain = bound(clause.group, always=True)
        read = (
            each.condition.variables for each in clause.group.elements if isinstance(each, Filter)
        )
        if (
            held
            and all(held)
            and len(shared := variables - own) == 1
            and all(names <= certain for names in read)
        ):
            hanging.setdefault(shared.pop(), []).append(clause)
    clauses = [clause for some in hanging.values() for clause in some]
    # A row of one part must not look like a whole edge of another, as it would to an edge with a
    # constant end.
    if len(clauses) < 2 or not all(is_variable(term) for _, terms in needs for term in terms):
        return group
    rest = _without(group, clauses)
    parts = [rest]
    for variable, some in hanging.items():
        values = Select(without_unread_optionals(rest, ()), (variable,), distinct=True)
        groups = tuple(clause.group for clause in some)
        parts.append(Group((values, Union(groups) if len(groups) > 1 else groups[0])))
    return Group((Union(tuple(parts)),))


def _independent(group: Group) -> list[tuple[Clause, set[str]]]:
    """Each OPTIONAL that shares with the rest only what is always bound before it, with its own
    variables."""
    found, certain = [], set[str]()
    mentions = [mentioned(element) for element in group.elements]
    for place, element in enumerate(group.elements):
        if isinstance(element, Clause) and element.keyword == "OPTIONAL":
            own = mentions[place] - certain
            if all(own.isdisjoint(other) for other in mentions[:place] + mentions[place + 1 :]):
                found.append((element, own))
        certain |= bound(element, always=True)
    return found


def _without(group: Group, unwanted: Collection[Element]) -> Group:
    gone = set(map(id, unwanted))
    return replace(group, elements=tuple(each for each in group.elements if id(each) not in gone))
