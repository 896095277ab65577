"""Parse the head (the template) of a CONSTRUCT query, and check it against the WHERE clause."""

from collections.abc import Sequence

from owlnets.errors import QueryError
from owlnets.query.syntax import Element, Path, Select, Triple, bound, is_generated, variable_of
from owlnets.query.tokens import Tokens
from owlnets.query.triples import CLAUSE_STARTS, MAX_PATTERNS, TOO_MANY_PATTERNS, TripleParser

_ONLY_TRIPLES = "the head of a CONSTRUCT holds only triples. Move the rest to a WHERE clause."


def read_head(tokens: Tokens, triples: TripleParser) -> tuple[Triple, ...]:
    """The triples in the braces at the cursor."""
    opening = tokens.next
    tokens.expect("{")
    head: list[Triple] = []
    while not tokens.skip("}"):
        start = tokens.next
        if start.key in CLAUSE_STARTS:
            raise tokens.error(start, _ONLY_TRIPLES)
        head += (_plain(each, tokens.name) for each in triples.statement())
        if len(head) > MAX_PATTERNS:
            raise tokens.error(start, TOO_MANY_PATTERNS)
        tokens.skip(".")
    if not any(triple.variables for triple in head):
        raise tokens.error(opening, "this head needs a triple such as ?drug ex:treats ?disease.")
    return tuple(dict.fromkeys(head))


def check_head(head: Sequence[Triple], select: Select, name: str) -> None:
    """Refuse a variable that is never bound, since its triple would silently give no edge."""
    known = set(map(variable_of, select.group_by)) if select.aggregated else bound(select.where)
    fix = "not grouped. Add it to GROUP BY" if select.aggregated else "not bound in WHERE. Check it"
    for triple in head:
        for variable in triple.variables:
            if variable not in known:
                raise QueryError(f"{name}, line {triple.line}: {variable} in the head is {fix}.")


def _plain(element: Element, name: str) -> Triple:
    assert isinstance(element, Triple)  # a filter only ever follows a triple that is refused
    if isinstance(element.predicate, Path) or any(map(is_generated, element.variables)):
        raise QueryError(
            f"{name}, line {element.line}: each triple of the head is an edge, so it cannot hold "
            "a blank node or a path. Write it as ?source ex:relation ?target, and leave the "
            "structure to the WHERE clause."
        )
    return element
