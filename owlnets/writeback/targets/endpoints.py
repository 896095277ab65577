"""SPARQL 1.1 servers."""

import re

import polars as pl

from owlnets.sources import Select
from owlnets.sources.remote import Endpoint
from owlnets.sources.terms import text_of
from owlnets.writeback.targets.target import Target
from owlnets.writeback.terms import FORMAT


class EndpointTarget(Target):
    source: Endpoint
    # Virtuoso's parser gives up at about 2,000 triples.
    batch_size = 1000

    def graphs(self) -> list[str]:
        # Not by their marks, which a run that was cut off early lacks.
        return (
            self._select(("g",), f"GRAPH ?g {{ ?run {FORMAT} ?version }}")["g"]
            .drop_nulls()
            .to_list()
        )

    def size(self, graph: str) -> int:
        count = self._select(
            ("n",), f"{{ SELECT (COUNT(*) AS ?n) {{ GRAPH <{graph}> {{ ?s ?p ?o }} }} }}"
        )["n"]
        return int(count[0]) if len(count) else 0

    def about(self, graph: str) -> list[tuple[str, str]]:
        rows = self._select(
            ("p", "o"), f"GRAPH <{graph}> {{ <{graph}> ?p ?o }} FILTER isLiteral(?o)"
        )
        return [(f"<{predicate}>", value) for predicate, value in rows.rows()]

    def insert(self, graph: str, triples: str) -> None:
        block = f"{{ GRAPH <{graph}> {{\n{_without_false_escapes(triples)}}} }}"
        # Virtuoso refuses blank nodes in INSERT DATA.
        self.source.update(
            f"INSERT {block} WHERE {{}}" if self._is_virtuoso else f"INSERT DATA {block}"
        )

    def remove(self, graph: str) -> None:
        # The record that this is a run goes last, since an update need not be atomic.
        block = f"GRAPH <{graph}> {{ ?s ?p ?o }}"
        self.source.update(f"DELETE {{ {block} }} WHERE {{ {block} FILTER (?p != {FORMAT}) }}")
        self.source.update(f"{'CLEAR' if self._is_virtuoso else 'DROP'} SILENT GRAPH <{graph}>")

    @property
    def _is_virtuoso(self) -> bool:
        return self.source.dialect == "virtuoso"

    def _select(self, variables: tuple[str, ...], body: str) -> pl.DataFrame:
        rows = self.source.raw_select(Select(variables, body))
        return rows.select(text_of(pl.col(name)).alias(name) for name in variables)


def _without_false_escapes(triples: str) -> str:
    r"""Some servers undo `\uXXXX` before they parse, even where the backslash is itself escaped."""
    return re.sub(
        r"\\(?:\\([uU])|.)",
        lambda found: rf"\\\u{ord(found[1]):04X}" if found[1] else found[0],
        triples,
    )
