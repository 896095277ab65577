"""Keep OPTIONALs that have nothing to do with each other from multiplying the rows."""

from collections.abc import Collection
from dataclasses import replace

from owlnets.query.syntax import Clause, Element, Filter, Group, Union, bound, mentioned, walk


def without_unread_optionals(group: Group, needed: Collection[str]) -> Group:
    """An OPTIONAL removes no row, so one that binds nothing that is read changes no distinct row."""
    unread = [each for each, own in _independent(group) if own.isdisjoint(needed)]
    return _without(group, unread)


def with_optionals_side_by_side(group: Group, edge_scopes: Collection[frozenset[int]]) -> Group:
    """OPTIONALs that each hold edges of their own, as alternatives of one: their rows then add up.

    `edge_scopes` has the scopes that each edge needs in one row.
    """
    holders = []
    for clause, _ in _independent(group):
        inside = {each.scope for each in walk(clause) if isinstance(each, Group)}
        touched = [scopes for scopes in edge_scopes if scopes & inside]
        # As an alternative, it no longer sees the outer row before the join.
        certain = bound(clause.group, always=True)
        read = (each.condition.variables for each in clause.group.elements if isinstance(each, Filter))
        if touched and all(scopes <= inside for scopes in touched) and all(names <= certain for names in read):
            holders.append(clause)
    if len(holders) < 2:
        return group
    merged = Clause("OPTIONAL", Group((Union(tuple(clause.group for clause in holders)),)))
    return replace(group, elements=(*_without(group, holders).elements, merged))


def _independent(group: Group) -> list[tuple[Clause, set[str]]]:
    """Each OPTIONAL that shares with the rest only what is always bound before it, with its own variables."""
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
