"""Why a query has no solution: the first pattern that matches nothing."""

import bisect
from dataclasses import replace

from owlnets.abstraction.asking import Asker
from owlnets.errors import OwlnetsError, OwlnetsWarning
from owlnets.query.planner import without_needless_braces
from owlnets.query.syntax import Bind, Clause, Element, Filter, Group, Select, Triple, is_made_up, walk
from owlnets.query.text import Writer


class EmptyResult(OwlnetsWarning, OwlnetsError):
    """The query gave no edge. The command line stops at this, so that an empty network replaces no file."""


def why_empty(asker: Asker) -> str:
    return _why(asker, asker.query.select)


def _why(asker: Asker, select: Select) -> str:
    elements = without_needless_braces(select.where).elements
    required = [each for each in elements if not isinstance(each, Bind | Filter) and not _is_optional(each)]
    for element in required:
        if getattr(element, "keyword", "GRAPH") == "GRAPH" and not asker.has_rows(Group((element,))):
            if isinstance(element, Select):
                return _why(asker, element)
            return f"{_shown(asker, element)} matches nothing in {asker.source.name}. Check its IRIs and prefixes."
    # Each further element can only remove rows, so the first that leaves none is found by bisection.
    ordered = sorted(elements, key=lambda each: isinstance(each, Filter))
    first = bisect.bisect_left(
        range(len(ordered)), True, key=lambda n: not asker.has_rows(Group(tuple(ordered[: n + 1])))
    )
    if first == len(ordered):
        return "its patterns match, but HAVING, OFFSET or LIMIT leaves no row."
    if isinstance(ordered[first], Filter) or getattr(ordered[first], "keyword", "") == "MINUS":
        return f"{_shown(asker, ordered[first])} removes every row."
    return f"{_shown(asker, ordered[first])} matches nothing together with the patterns before it."


def why_no_edge(asker: Asker) -> str:
    """For a query that has solutions, none of which holds a whole edge."""
    triples = (each for each in walk(asker.query.select) if isinstance(each, Triple) and not each.implied)
    for triple in triples:
        if not asker.has_rows(Group((triple,))):
            return f"{_shown(asker, triple)} matches nothing in {asker.source.name}. Check its IRIs and prefixes."
    return "it has solutions, but none binds a whole path between two named concepts."


def _is_optional(element: Element) -> bool:
    return isinstance(element, Clause) and element.keyword == "OPTIONAL"


def _shown(asker: Asker, element: Element) -> str:
    line = next((line for each in walk(element) if (line := getattr(each, "line", 0))), 0)
    if isinstance(element, Triple):
        ends = {name: "[]" for name in ("subject", "object") if is_made_up(getattr(element, name))}
        element = replace(element, **ends)  # type: ignore[arg-type]
    text = " ".join(Writer(asker.query.prefixes).element(element).removesuffix(" .").split())
    return f"{text[:300]}{'...' * (len(text) > 300)}" + (f" (line {line})" if line else "")
