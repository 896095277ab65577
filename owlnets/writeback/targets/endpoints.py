"""SPARQL 1.1 servers."""

import re

import polars as pl

from owlnets.query.syntax import Bind, Element, Expression, Filter, Group, Select, Triple, in_graph
from owlnets.sources import SelectQuery
from owlnets.sources.remote import Endpoint
from owlnets.sources.terms import text_of
from owlnets.writeback.targets.target import Target
from owlnets.writeback.terms import FORMAT

_SAMPLED_TRIPLES = 100


class EndpointTarget(Target):
    source: Endpoint
    # Virtuoso's parser gives up at about 2,000 triples.
    batch_size = 1000

    def shows_to_others(self, graph: str, *, is_written: bool) -> bool:
        """A server's default graph holds all of its named graphs or none, so any one tells."""
        if self.source.dialect.default_is_union:
            return True
        triple = Triple("?s", "?p", "?o")
        named = in_graph(f"<{graph}>" if is_written else "?g", triple)
        sample = Select(Group((named,)), triple.variables, limit=_SAMPLED_TRIPLES)
        has_graph = not self._select(("p",), sample).is_empty()
        return has_graph and self._select(("p",), sample, Filter.not_exists(triple)).is_empty()

    def graphs(self) -> list[str]:
        # Not by their marks, which a run that was cut off early lacks.
        graphs = self._select(("g",), in_graph("?g", Triple("?run", FORMAT, "?version")))
        return graphs["g"].drop_nulls().to_list()

    def size(self, graph: str) -> int:
        triples = Group((in_graph(f"<{graph}>", Triple("?s", "?p", "?o")),))
        counted = Select(triples, (Bind(Expression.of("COUNT ( * )"), "?n"),), aggregated=True)
        count = self._select(("n",), counted)["n"]
        return int(count[0]) if len(count) else 0

    def about(self, graph: str) -> list[tuple[str, str]]:
        facts = in_graph(f"<{graph}>", Triple(f"<{graph}>", "?p", "?o"))
        rows = self._select(("p", "o"), facts, Filter.of("isLiteral ( ?o )"))
        return [(f"<{predicate}>", value) for predicate, value in rows.rows()]

    def insert(self, graph: str, triples: str) -> None:
        quads = f"GRAPH <{graph}> {{\n{_without_false_escapes(triples)}}}"
        self.source.update(self.source.dialect.insert(quads))

    def remove(self, graph: str) -> None:
        # The record that this is a run goes last, since an update need not be atomic.
        block = f"GRAPH <{graph}> {{ ?s ?p ?o }}"
        self.source.update(f"DELETE {{ {block} }} WHERE {{ {block} FILTER (?p != {FORMAT}) }}")
        self.source.update(self.source.dialect.drop(graph))

    def _select(self, variables: tuple[str, ...], *elements: Element) -> pl.DataFrame:
        rows = self.source.raw_select(SelectQuery(variables, Group(elements)))
        return rows.select(text_of(pl.col(name)).alias(name) for name in variables)


def _without_false_escapes(triples: str) -> str:
    r"""Some servers undo `\uXXXX` before they parse, even where the backslash is itself escaped."""
    return re.sub(
        r"\\(?:\\([uU])|.)",
        lambda found: rf"\\\u{ord(found[1]):04X}" if found[1] else found[0],
        triples,
    )
