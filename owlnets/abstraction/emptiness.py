"""Why a query has no solution: the first pattern that matches nothing."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import replace

from owlnets.abstraction.executor import QueryExecutor
from owlnets.errors import OwlnetsError, OwlnetsWarning, SourceError
from owlnets.network.edge_types import is_iri
from owlnets.query.planner import flatten_groups
from owlnets.query.syntax import (
    Bind,
    Clause,
    Element,
    Expression,
    Filter,
    Group,
    Path,
    Select,
    Triple,
    Values,
    children,
    patterns,
)
from owlnets.query.text import quoted


class EmptyResult(OwlnetsWarning, OwlnetsError):
    """The query gave no edge. The command line stops at this, so that an empty network replaces no
    file."""


def why_no_edge(executor: QueryExecutor, *, has_solutions: bool) -> str:
    """A server need not answer these further questions, so its refusal is no error."""
    try:
        if not has_solutions:
            return _why(executor, executor.query.select)
        unmatched = _unmatched(executor, executor.query.select, required=False)
    except SourceError:
        return f"{executor.source.name} would not say which of its patterns match."
    return unmatched or "it has solutions, but none binds a whole path between two named concepts."


def _why(executor: QueryExecutor, select: Select) -> str:
    elements = flatten_groups(select.where).elements
    for element in elements:
        if _keyword(element) in ("", "GRAPH") and not isinstance(element, Bind | Filter):
            if executor.has_rows(Group((element,))):
                continue
            if isinstance(element, Select):
                return _why(executor, element)
            return _unmatched(executor, element, required=True) or _matches_nothing(
                executor, element
            )
    # Each further element can only remove rows, so the first that leaves none is found by
    # bisection.
    ordered = sorted(elements, key=lambda each: isinstance(each, Filter))
    first = bisect.bisect_left(
        range(len(ordered)),
        True,
        key=lambda n: not executor.has_rows(Group(tuple(ordered[: n + 1]))),
    )
    if first == len(ordered):
        return "its patterns match, but HAVING, OFFSET or LIMIT leaves no row." + _about_having(
            select
        )
    if isinstance(ordered[first], Filter) or _keyword(ordered[first]) == "MINUS":
        return f"{quoted(ordered[first], executor.query.prefixes)} removes every row."
    return (
        f"{quoted(ordered[first], executor.query.prefixes)} matches nothing together with the "
        "patterns before it."
    )


def _unmatched(executor: QueryExecutor, element: Element, *, required: bool) -> str | None:
    """About the first triple pattern within the element that matches nothing by itself."""
    alone = (each for each in _patterns(element, required) if not executor.has_rows(Group((each,))))
    return next((_matches_nothing(executor, each) for each in alone), None)


def _patterns(element: Element, required: bool) -> Iterator[Element]:
    """Each triple pattern by itself, within its GRAPH."""
    keyword = _keyword(element)
    if isinstance(element, Triple):
        yield element
    elif isinstance(element, Clause) and keyword == "GRAPH":
        yield from (
            replace(element, group=Group((each,)), line=0)
            for each in _patterns(element.group, required)
        )
    elif not keyword or (keyword == "OPTIONAL" and not required):
        yield from (each for child in children(element) for each in _patterns(child, required))


def _matches_nothing(executor: QueryExecutor, element: Element) -> str:
    graphs = ", and the graphs after FROM" * bool(executor.query.dataset)
    pattern = quoted(element, executor.query.prefixes)
    advice = _other_namespace(executor, element) or f"Check its IRIs and prefixes{graphs}."
    return f"{pattern} matches nothing in {executor.source.name}. {advice}"


def _other_namespace(executor: QueryExecutor, element: Element) -> str | None:
    """About an IRI that the data lacks, but has under one of its own prefixes."""
    for triple in patterns(element):
        named = triple.predicate.iris if isinstance(triple.predicate, Path) else (triple.predicate,)
        for term in (
            term for term in (triple.subject, *named, triple.object) if term.startswith("<")
        ):
            name = re.split("[/#:]", term[1:-1])[-1]
            others = {
                f"<{iri}{name}>" for iri in executor.source.prefixes.values() if is_iri(iri + name)
            } - {term}
            if (
                others
                and (held := _in_the_data(executor, [term, *sorted(others)]))
                and term not in held
            ):
                return f"The data has {min(held)}, and not {term}. Check the query's prefixes."
    return None


def _in_the_data(executor: QueryExecutor, terms: list[str]) -> list[str]:
    places = (Triple("?term", "?p", "?o"), Triple("?s", "?term", "?o"), Triple("?s", "?p", "?term"))
    tests = [part for place in places for part in ("||", "EXISTS", Group((place,)))][1:]
    where = Group(
        (
            Values(("?term",), tuple((term,) for term in terms)),
            Filter(Expression(("(", *tests, ")"))),
        )
    )
    return executor.rows(where, ["?term"])["?term"].to_list()


def _about_having(select: Select) -> str:
    aliases = {item.variable for item in select.projection or () if isinstance(item, Bind)}
    read = sorted(name for condition in select.having for name in condition.variables & aliases)
    return f" HAVING cannot see {read[0]}: repeat its expression there." if read else ""


def _keyword(element: Element) -> str:
    return element.keyword if isinstance(element, Clause) else ""
