"""Rename variables that share a name but not a scope, so that no rewrite can confuse them."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from owlnets.query.tokens import Tokens

AGGREGATES = {"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT"}


def rename_shadowed_variables(tokens: Tokens) -> None:
    items = tokens.items
    everywhere = Counter(token.text[1:] for token in items if token.type == "variable")
    for start in [at for at, token in enumerate(items) if token.key == "SELECT"]:
        end = tokens.closer.get(start - 1, len(items))
        where = next((at for at in tokens.top_level(start, end) if items[at].key == "{"), None)
        if where is not None:
            _rename(tokens, _shadowed(tokens, start, where, end), everywhere)
            _rename(tokens, _unprojected(tokens, start, where, end), everywhere)


def unaggregated(tokens: Tokens, start: int, end: int) -> Iterator[int]:
    """The token indices of the variables that are outside any aggregate and any `{ }`."""
    at = start
    while at < end:
        token = tokens.items[at]
        if token.type == "variable":
            yield at
        elif token.key in AGGREGATES:
            at = tokens.closer.get(at + 1, at)
        elif token.key == "{":
            at = tokens.closer[at]
        at += 1


def _shadowed(tokens: Tokens, start: int, where: int, end: int) -> list[int]:
    """In `(SAMPLE(?x) AS ?x)`, the ?x of the patterns is not the ?x that comes out."""
    items = tokens.items
    inside = {items[at].text[1:] for at in _variables(tokens, where, tokens.closer[where])}
    aliases = {
        items[at].text[1:]: at
        for at in _variables(tokens, start, where)
        if items[at - 1].key == "AS"
    }
    order = next((at for at in tokens.top_level(where, end) if items[at].key == "ORDER"), end)
    outside = {*unaggregated(tokens, start, where), *unaggregated(tokens, order, end)}
    shared = inside & aliases.keys()
    named = (at for at in _variables(tokens, start, end) if items[at].text[1:] in shared)
    return [at for at in named if at not in outside or at < aliases[items[at].text[1:]]]


def _unprojected(tokens: Tokens, start: int, where: int, end: int) -> list[int]:
    """A variable that a sub-select does not project is not the one of the same name outside."""
    items, select_list = tokens.items, tokens.top_level(start, where)
    if any(items[at].key == "*" for at in select_list):
        return []
    last_tokens = (
        items[tokens.closer[at] - 1 if at in tokens.closer else at] for at in select_list
    )
    projected = {token.text[1:] for token in last_tokens if token.type == "variable"}
    return [at for at in _variables(tokens, start, end) if items[at].text[1:] not in projected]


def _variables(tokens: Tokens, start: int, end: int) -> Iterable[int]:
    return (at for at in range(start, end) if tokens.items[at].type == "variable")


def _rename(tokens: Tokens, indices: list[int], everywhere: Counter[str]) -> None:
    """Rename each variable at these indices that also occurs elsewhere in the query."""
    items, new_names = tokens.items, {}
    for name, count in Counter(items[at].text[1:] for at in indices).items():
        if count < everywhere[name]:
            new_names[name] = next(
                f"{name}_{n}" for n in itertools.count(2) if f"{name}_{n}" not in everywhere
            )
            everywhere.update({name: -count, new_names[name]: count})
    for at in indices:
        items[at] = replace(
            items[at], text="?" + new_names.get(items[at].text[1:], items[at].text[1:])
        )
