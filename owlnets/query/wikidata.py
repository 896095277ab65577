"""Wikidata's extensions of SPARQL: built-in prefixes, named subqueries and query hints.

All of them become standard SPARQL, so such a query also runs on a mirror or on a dump.
"""

import re
from dataclasses import replace

from owlnets.query.syntax import Element, Group, Select, Triple, transformed
from owlnets.query.tokens import Token, Tokens

_SITE = "http://www.wikidata.org/"
PREFIXES = {
    "wd": f"{_SITE}entity/",
    "wds": f"{_SITE}entity/statement/",
    "wdv": f"{_SITE}value/",
    "wdref": f"{_SITE}reference/",
    "wdata": f"{_SITE}wiki/Special:EntityData/",
    "wdt": f"{_SITE}prop/direct/",
    "wdtn": f"{_SITE}prop/direct-normalized/",
    "wdno": f"{_SITE}prop/novalue/",
    "p": f"{_SITE}prop/",
    "ps": f"{_SITE}prop/statement/",
    "psv": f"{_SITE}prop/statement/value/",
    "psn": f"{_SITE}prop/statement/value-normalized/",
    "pq": f"{_SITE}prop/qualifier/",
    "pqv": f"{_SITE}prop/qualifier/value/",
    "pqn": f"{_SITE}prop/qualifier/value-normalized/",
    "pr": f"{_SITE}prop/reference/",
    "prv": f"{_SITE}prop/reference/value/",
    "prn": f"{_SITE}prop/reference/value-normalized/",
    "wikibase": "http://wikiba.se/ontology#",
    "mwapi": "https://www.mediawiki.org/ontology#API/",
    "bd": "http://www.bigdata.com/rdf#",
    "bds": "http://www.bigdata.com/rdf/search#",
    "gas": "http://www.bigdata.com/rdf/gas#",
    "hint": "http://www.bigdata.com/queryHints#",
    "schema": "http://schema.org/",
    "prov": "http://www.w3.org/ns/prov#",
    "geo": "http://www.opengis.net/ont/geosparql#",
    "geof": "http://www.opengis.net/def/function/geosparql/",
    "dct": "http://purl.org/dc/terms/",
    "ontolex": "http://www.w3.org/ns/lemon/ontolex#",
    "cc": "http://creativecommons.org/ns#",
}
# Subqueries that include each other can double a query's length with each one.
MAX_INCLUDED_TOKENS = 200_000

_WIKIDATA_NAME = re.compile(r"(wd\w*|p[sqr]?[vn]?):[PQL][0-9]+$|wikibase:|hint:(Query|Prior|Group)")


def built_in_prefixes(tokens: Tokens) -> dict[str, str]:
    """Only for a query that is plainly Wikidata's: in another, `p:` is a forgotten declaration."""
    names = (token.text for token in tokens.items if token.type == "name")
    return PREFIXES if any(map(_WIKIDATA_NAME.match, names)) else {}


def inline_named_subqueries(tokens: Tokens) -> None:
    """Puts each `WITH { SELECT ... } AS %name` in the place of each `INCLUDE %name`."""
    items = tokens.items
    if not any(token.type == "subquery" for token in items):
        return
    subqueries: dict[str, list[Token]] = {}
    rest: list[Token] = []
    start = 0
    for at in tokens.top_level(0, len(items)):
        end = tokens.closer.get(at + 1, len(items))
        naming = [(token.key, token.type) for token in items[end + 1 : end + 3]]
        if items[at].key == "WITH" and naming == [("AS", "word"), ("", "subquery")]:
            subqueries[items[end + 2].text] = _included(tokens, items[at + 1 : end + 1], subqueries)
            rest += items[start:at]
            start = end + 3
    tokens.replace_all(_included(tokens, rest + items[start:], subqueries))


def _included(
    tokens: Tokens, items: list[Token], subqueries: dict[str, list[Token]]
) -> list[Token]:
    result: list[Token] = []
    for token in items:
        if token.type != "subquery" or not result or result[-1].key != "INCLUDE":
            result.append(token)
            continue
        if token.text not in subqueries:
            fix = f"Put WITH {{ SELECT ... }} AS {token.text} before this."
            raise tokens.error(token, f"there is no subquery {token.text}. {fix}")
        result[-1:] = subqueries[token.text]
        if len(result) > MAX_INCLUDED_TOKENS:
            raise tokens.error(token, "this INCLUDE makes the query too long. Include less.")
    return result


def without_hints(select: Select) -> Select:
    """Remove Blazegraph's hints, such as `hint:Prior hint:runFirst true`."""

    def is_hint(element: Element) -> bool:
        return isinstance(element, Triple) and element.subject.startswith(f"<{PREFIXES['hint']}")

    def stripped(element: Element) -> Element:
        if not isinstance(element, Group):
            return element
        kept = (each for each in element.elements if not is_hint(each))
        return replace(element, elements=tuple(kept))

    return transformed(select, stripped)
