"""The restrictions that the qualifiers of an OBO `relationship` ask for."""

import re

import polars as pl

from owlnets.network.vocabulary import XSD, owl
from owlnets.sources.files.obo_text import qualifier_pattern

COUNTS = {
    "cardinality": owl("qualifiedCardinality"),
    "minCardinality": owl("minQualifiedCardinality"),
    "maxCardinality": owl("maxQualifiedCardinality"),
}
QUANTIFYING = (*COUNTS, "all_only", "all_some")
SOME = owl("someValuesFrom")
# OBO 1.4 maps a cardinality of 0 to `only not`, which takes more than one predicate.
NONE = "none"


def quantified(rows: pl.DataFrame) -> pl.DataFrame:
    """A row for each restriction of these clauses, with its predicate `form` and object `by`."""
    found = [
        (place, *part)
        for place, (value, filler) in enumerate(rows.select("value", "filler").iter_rows())
        for part in _parts(value, filler)
    ]
    schema = {"place": pl.UInt32, "form": pl.String, "by": pl.String}
    table = pl.DataFrame(found, schema, orient="row")
    return rows[table["place"]].hstack(table.drop("place"))


def _parts(value: str, filler: str) -> list[tuple[str, str | None]]:
    given = {
        name: match[1]
        for name in QUANTIFYING
        if (match := re.search(qualifier_pattern(name), value))
    }
    counts = {name: _count(given[name]) for name in COUNTS if name in given}
    if _count("0") in (counts.get("cardinality"), counts.get("maxCardinality")):
        return [(NONE, filler)]
    parts = [(COUNTS[name], count) for name, count in counts.items()]
    if given.get("all_only") == "true":
        parts.append((owl("allValuesFrom"), filler))
    if given.get("all_some") == "true" or not parts:
        parts.append((SOME, filler))
    return parts


def _count(text: str) -> str | None:
    is_number = re.fullmatch(r"\+?[0-9]{1,9}", text)
    return f'"{int(text)}"^^<{XSD}nonNegativeInteger>' if is_number else None
