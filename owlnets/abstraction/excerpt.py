"""A copy of the triples that some patterns can match, for a query that a server gets wrong."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import polars as pl
import pyoxigraph as ox

from owlnets import progress
from owlnets.errors import SourceError
from owlnets.query.syntax import (
    Clause,
    Group,
    Path,
    Query,
    Triple,
    in_graph,
    is_variable,
    patterns,
    walk_all,
)
from owlnets.sources.local import StoreSource
from owlnets.sources.options import Options
from owlnets.sources.remote import copying
from owlnets.sources.source import SelectQuery, Source


class _Part(NamedTuple):
    """One pattern, with `?s`, `?p` and `?o` as variables. `graph` is `?g`, an IRI, or empty."""

    subject: str = "?s"
    predicate: str = "?p"
    object: str = "?o"
    graph: str = ""

    @property
    def where(self) -> Group:
        triple = Triple(self.subject, self.predicate, self.object)
        return Group((in_graph(self.graph, triple) if self.graph else triple,))


class Excerpt(StoreSource):
    """Its default graph is what the query sees on the server, whose blank nodes keep labels."""

    def __init__(self, server: Source, query: Query) -> None:
        super().__init__(ox.Store(), Options(allow_service=server.allow_service))
        self._server, self._query = server, query
        self._held: set[_Part] = set()
        self._size = 0

    @property
    def name(self) -> str:
        return f"the copy of {self._server.name}"

    @property
    def may_repeat(self) -> bool:
        return False

    def _select(self, query: SelectQuery) -> pl.DataFrame:
        return self._solutions(replace(query, dataset=()).text())

    def cover(self, where: Group) -> None:
        """Fetch what these patterns can match. Raises `SourceError` if that is too much."""
        wanted = set(_parts(where))
        missing = sorted(
            part for part in wanted - self._held if not _is_within(part, wanted | self._held)
        )
        for part in missing:
            self._size += copying.capped_count(self._ask, part.where)
            if self._size > copying.MOST_COPIED_TRIPLES:
                raise SourceError(
                    f"The patterns match more than {copying.MOST_COPIED_TRIPLES:,} triples there."
                )
        with progress.task(f"Copying from {self._server.name}", len(missing)) as advance:
            for part in missing:
                copying.add_quads(self.store(), self._quads(part), self._server.name)
                self._held.add(part)
                advance(1)

    def _quads(self, part: _Part) -> pl.DataFrame:
        # Some variable must be selected, even if it stays unbound.
        rows = self._ask(
            SelectQuery(tuple(term[1:] for term in part if is_variable(term)) or ("s",), part.where)
        )
        terms = (
            pl.col(term[1:]) if is_variable(term) else pl.lit(term or None, pl.String)
            for term in part
        )
        return rows.with_columns(**dict(zip(copying.QUAD, terms, strict=True)))

    def _ask(self, select: SelectQuery) -> pl.DataFrame:
        return self._server.select(
            replace(select, prologue=self._query.prologue, dataset=self._query.dataset)
        )


def _parts(where: Group) -> Iterator[_Part]:
    # An inner GRAPH comes later, and so overrides an outer one.
    clauses = (
        each for each in walk_all(where) if isinstance(each, Clause) and each.keyword == "GRAPH"
    )
    graphs = {id(triple): clause.term for clause in clauses for triple in patterns(clause)}
    by_graph = defaultdict(list)
    for triple in patterns(where):
        by_graph[graphs.get(id(triple), "")].append(triple)
    for graph, triples in by_graph.items():
        plain = {
            name
            for each in triples
            if not isinstance(each.predicate, Path)
            for name in each.variables
        }
        parts = (part for triple in triples for part in _matched_by(triple, plain))
        yield from (part._replace(graph="?g" if is_variable(graph) else graph) for part in parts)


def _matched_by(triple: Triple, plain: set[str]) -> list[_Part]:
    """`plain` are the variables that patterns without a path bind."""
    path = triple.predicate
    if not isinstance(path, Path):
        terms = zip((triple.subject, path, triple.object), ("?s", "?p", "?o"), strict=True)
        return [_Part(*(variable if is_variable(term) else term for term, variable in terms))]
    # By no step at all, a path leads from every node to itself, whichever triples hold that node.
    if "!" in path.operators or (
        {"*", "?"} & path.operators and plain.isdisjoint(triple.variables)
    ):
        return [_Part()]
    return [_Part(predicate=iri) for iri in path.iris]


def _is_within(part: _Part, others: set[_Part]) -> bool:
    wider = {_Part(graph=part.graph), _Part(predicate=part.predicate, graph=part.graph)}
    return not others.isdisjoint(wider - {part})
