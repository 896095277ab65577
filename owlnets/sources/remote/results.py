"""SPARQL's JSON and XML results as tables of terms."""

import json
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import polars as pl
import pyoxigraph as ox

from owlnets.sources.iris import named_node

# Virtuoso's labels are its own row numbers, so they hold from one answer to the next.
STABLE_BLANK_PREFIX = "_:nodeID-"

_LONG_ESCAPE = re.compile(rb"(\\\\)|\\U([0-9A-Fa-f]{8})")


def parse(body: bytes, variables: Sequence[str], server: str) -> pl.DataFrame:
    """Raises ValueError unless `body` is one whole document with these variables."""
    try:
        if body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            body = _xml_as_json(body)
        document = json.loads(_repaired(body), strict=False)
        rows = document["results"]["bindings"]
        if not isinstance(rows, list) or (
            rows and not set(variables) & set(document["head"]["vars"])
        ):
            raise ValueError("it answers another query")
        term = _TermDecoder(server).of
        columns = {
            name: [term(row[name]) if name in row else None for row in rows] for name in variables
        }
        return pl.DataFrame(columns, schema=dict.fromkeys(variables, pl.String))
    except (KeyError, TypeError, AttributeError, SyntaxError, RecursionError) as error:
        raise ValueError(str(error)) from None


def _xml_as_json(body: bytes) -> bytes:
    if b"<!ENTITY" in body or not re.search(rb"</(\w+:)?sparql>\s*$", body[-200:]):
        raise ValueError("it is not a whole results document")
    answer: Any = ox.parse_query_results(
        body.replace(b">nodeID://", b">nodeID-"), ox.QueryResultsFormat.XML
    )
    return answer.serialize(format=ox.QueryResultsFormat.JSON)


def _repaired(body: bytes) -> bytes:
    r"""Virtuoso writes \U0001F600, which JSON does not have."""
    if b"\\U" not in body:
        return body
    return _LONG_ESCAPE.sub(lambda found: found[1] or chr(int(found[2], 16)).encode(), body)


class _TermDecoder:
    def __init__(self, server: str) -> None:
        self._iri = cache(lambda iri: str(named_node(iri, server)))

    def of(self, cell: dict[str, Any]) -> str:
        term_type, value = cell["type"], cell["value"]
        if term_type == "uri":
            return self._iri(value)
        if term_type == "bnode":
            return "_:" + re.sub(
                r"[^\w-]",
                lambda found: f"_{ord(found[0]):x}_",
                value.replace("nodeID://", "nodeID-"),
            )
        if term_type == "triple":
            parts = (self.of(value[part]) for part in ("subject", "predicate", "object"))
            return f"<<( {' '.join(parts)} )>>"
        quoted = str(ox.Literal(str(value)))
        if language := cell.get("xml:lang"):
            return f"{quoted}@{re.sub('[^a-z0-9]+', '-', language.lower())}"
        return f"{quoted}^^{self._iri(cell['datatype'])}" if cell.get("datatype") else quoted
