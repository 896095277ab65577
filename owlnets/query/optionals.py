"""Keep independent OPTIONALs from multiplying the rows of a result."""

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
    """Drop each OPTIONAL that binds no `needed` variable. That changes no distinct row."""
    unread = [each for each, own in _independent(group) if own.isdisjoint(needed)]
    return _without(group, unread)


def split_independent_optionals(
    group: Group, needs: Collection[tuple[frozenset[int], frozenset[str]]]
) -> Group:
    """Turn independent OPTIONALs into the alternatives of a UNION, so that their rows add up.

    Each runs once for each distinct value of the one variable that it shares with the rest. `needs`
    has, for each edge, the scopes and the terms that must be in one row.
    """
    by_shared_variable: dict[str, list[Clause]] = {}
    for clause, own in _independent(group):
        inside, variables = (
            {each.scope for each in walk(clause) if isinstance(each, Group)},
            mentioned(clause),
        )
        self_contained = [
            scopes <= inside and terms <= variables for scopes, terms in needs if scopes & inside
        ]
        # Once it is split off, its filters no longer see the variables of the rest.
        certain = bound(clause.group, always=True)
        read = (
            each.condition.variables for each in clause.group.elements if isinstance(each, Filter)
        )
        if (
            self_contained
            and all(self_contained)
            and len(shared := variables - own) == 1
            and all(names <= certain for names in read)
        ):
            by_shared_variable.setdefault(shared.pop(), []).append(clause)
    clauses = [clause for sharing in by_shared_variable.values() for clause in sharing]
    # With a constant end, a row of one alternative could pass for an edge of another.
    if len(clauses) < 2 or not all(is_variable(term) for _, terms in needs for term in terms):
        return group
    rest = _without(group, clauses)
    parts = [rest]
    for variable, sharing in by_shared_variable.items():
        values = Select(without_unread_optionals(rest, ()), (variable,), distinct=True)
        groups = tuple(clause.group for clause in sharing)
        parts.append(Group((values, Union(groups) if len(groups) > 1 else groups[0])))
    return Group((Union(tuple(parts)),))


def _independent(group: Group) -> list[tuple[Clause, set[str]]]:
    """The OPTIONALs that share only variables that are always bound before them.

    Each comes with the variables that it does not share.
    """
    found, certain = [], set[str]()
    mentions = [mentioned(element) for element in group.elements]
    for index, element in enumerate(group.elements):
        if isinstance(element, Clause) and element.keyword == "OPTIONAL":
            own = mentions[index] - certain
            if all(own.isdisjoint(other) for other in mentions[:index] + mentions[index + 1 :]):
                found.append((element, own))
        certain |= bound(element, always=True)
    return found


def _without(group: Group, unwanted: Collection[Element]) -> Group:
    removed = set(map(id, unwanted))
    return replace(
        group, elements=tuple(each for each in group.elements if id(each) not in removed)
    )
