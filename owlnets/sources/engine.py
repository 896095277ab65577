"""Run a query on an Oxigraph store, and get a table with no Python loop over its cells."""

import io
import threading
from itertools import compress
from typing import Any

import polars as pl
import pyoxigraph as ox

from owlnets.errors import QueryError, SourceError
from owlnets.network.vocabulary import STANDARD_PREFIXES, XSD
from owlnets.sources.waiting import interruptibly

# SPARQL's TSV leaves these as they are, and N-Triples escapes them.
_CONTROLS = {chr(code): f"\\u{code:04X}" for code in (*range(8), 11, *range(14, 32), 127)} | {
    "\b": "\\b",
    "\f": "\\f",
}


class _CancellableBuffer(io.BytesIO):
    """Stops the engine at its next write once the query has been cancelled."""

    def __init__(self, cancelled: threading.Event) -> None:
        super().__init__()
        self._cancelled = cancelled

    def write(self, data: Any) -> int:
        if self._cancelled.is_set():
            raise InterruptedError
        return super().write(data)


def solutions(store: ox.Store, text: str, name: str, **dataset: Any) -> pl.DataFrame:
    """The rows of a SELECT query, in N-Triples syntax.

    `dataset` takes the graph keywords of `Store.query`.
    """

    def answer(cancelled: threading.Event) -> bytes:
        written = _CancellableBuffer(cancelled)
        try:
            rows: Any = store.query(text, prefixes=STANDARD_PREFIXES, **dataset)
            rows.serialize(written, ox.QueryResultsFormat.TSV)
        except SyntaxError as error:
            raise QueryError(f"The query is not valid SPARQL 1.1: {str(error)[:300]}") from None
        except (OSError, RuntimeError) as error:
            raise SourceError(f"{name} could not answer the query: {error}") from None
        return written.getvalue()

    return _table(interruptibly(f"Querying {name}", answer))


def _table(tsv: bytes) -> pl.DataFrame:
    rows = pl.read_csv(tsv, separator="\t", quote_char=None, infer_schema=False).rename(
        lambda name: name[1:]
    )
    has_literals = rows.select(
        (~pl.all().str.starts_with("<") & ~pl.all().str.starts_with("_")).any()
    ).row(0)
    literal_columns = list(compress(rows.columns, has_literals))
    return rows.with_columns(_as_ntriples(pl.col(literal_columns))) if literal_columns else rows


def _as_ntriples(term: pl.Expr) -> pl.Expr:
    """TSV has short forms for numbers and booleans."""
    datatype = (
        pl.when(term.is_in(["true", "false"]))
        .then(pl.lit("boolean"))
        .when(term.str.contains("[eE]"))
        .then(pl.lit("double"))
        .when(term.str.contains(".", literal=True))
        .then(pl.lit("decimal"))
        .otherwise(pl.lit("integer"))
    )
    typed = '"' + term + f'"^^<{XSD}' + datatype + ">"
    return (
        pl.when(term.str.contains('^["<_]')).then(term.str.replace_many(_CONTROLS)).otherwise(typed)
    )
