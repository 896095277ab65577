"""From the cells of a user's table to the terms that they name."""

import re
from collections.abc import Iterable

import polars as pl

from owlnets.network.names import obo_curies
from owlnets.network.network import Network

_CURIE = re.compile(r"[A-Za-z]+:\d+")
# As in `nucleus [GO:0005634]`, `GO:0005634(InterPro)`, `NUCLEUS%GOCC%GO:0005634` and printed lists.
_DECORATED = re.compile(r"(?<![A-Za-z])[A-Za-z]+:\d+(?![\w:])")
# Text beside an identifier that says that it is absent, as in `NOT HP:1` and `HP:1 (excluded)`.
_DENIED = re.compile(
    r"(?i)^([!-]|(not?|neg|negated|excluded|absent)\W+)[a-z]+:\d|^not?\s"
    r"|\d\W+(not?|neg|negated|excluded|absent|false|not \w+)\W*$"
)


def term_rows(ontology: Network, typed: Iterable[str]) -> dict[str, int | None]:
    """The row of each name among the nodes; None if it is unknown, obsolete or ambiguous."""
    names = ontology.names
    found = {text: names.exact.get(text) for text in typed}
    missed = [text for text, row in found.items() if row is None]
    if not missed:
        return found
    # Nearly every real file has a few identifiers that are too old or too new. They are no labels
    # or synonyms, and indexing those would take longer than reading the file.
    prefixes = {
        text.partition(":")[0]
        for text, row in found.items()
        if row is not None and _CURIE.fullmatch(text)
    }
    successors = dict(ontology.retired.select(obo_curies(pl.col("iri")), "replaced_by").rows())
    for text in missed:
        if _CURIE.fullmatch(text) and text.partition(":")[0] in prefixes:
            found[text] = names.exact.get(successors.get(text, ""))
        elif len(matches := names.matches(text)) == 1:
            found[text] = matches[0]
    return found


def several_terms(cell: str) -> list[str]:
    """The terms of a cell that lists several. A comma splits only between identifiers."""
    parts = re.findall(r"[^\s|;,]+", cell)
    if not all(":" in part for part in parts):
        parts = [part.strip() for part in re.split(r"[|;]", cell) if part.strip()]
    terms = [
        term
        for part in parts
        for term in ([] if _DENIED.search(part) or "://" in part else _DECORATED.findall(part))
        or [part]
    ]
    return terms if terms != [cell] else []
