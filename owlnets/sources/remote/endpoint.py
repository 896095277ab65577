"""An endpoint as a source."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from typing import Any

import polars as pl

from owlnets.errors import SourceError, warn
from owlnets.network.vocabulary import SIGNS_OF_RUNS
from owlnets.sources.graphs import with_runs, without_runs
from owlnets.sources.options import Options
from owlnets.sources.remote.address import GRAPH_PARAMETERS, Address, configuration_of
from owlnets.sources.remote.copying import copy_of
from owlnets.sources.remote.guards import Guards, is_path
from owlnets.sources.remote.scope import Scope, survey
from owlnets.sources.remote.server import Server
from owlnets.sources.source import Dialect, Select, Source

# Heads a pattern that this server can only answer in part, so `select` takes its query to a copy.
_INEXACT = "# owlnets: inexact path\n"
_fresh = (f"?owlnets_{number}" for number in count())


class Endpoint(Source):
    """A URL or a SPARQLWrapper. Nothing is sent until the first question."""

    def __init__(self, origin: Any, options: Options) -> None:
        super().__init__(options)
        self._origin = origin
        url, options = (
            (origin, options) if isinstance(origin, str) else configuration_of(origin, options)
        )
        address = Address.of(url, options)
        # As parameters, graphs would override the FROM clauses that add the runs.
        in_url = [value for name, value in address.parameters if name in GRAPH_PARAMETERS and value]
        others = tuple(pair for pair in address.parameters if pair[0] not in GRAPH_PARAMETERS)
        self._chosen = options.graphs or Options(graphs=in_url).graphs
        self._server = Server(replace(address, parameters=others), options)

    @property
    def name(self) -> str:
        return self._server.name

    @property
    def origin(self) -> object:
        return self._origin

    @property
    def dialect(self) -> Dialect:
        return self._server.dialect

    @property
    def may_repeat(self) -> bool:
        scope = self._scope
        return len(scope.graphs) > 1 if scope.graphs else bool(scope.runs) or scope.has_other_graphs

    @cached_property
    def _scope(self) -> Scope:
        return survey(self._server, self._chosen)

    @cached_property
    def _copy(self) -> Source | SourceError:
        """The data in a local store, or why it cannot be had."""
        try:
            return copy_of(self._server, self._scope)
        except SourceError as error:
            return error

    @cached_property
    def _copy_for_paths(self) -> Source | None:
        if isinstance(self._copy, Source):
            return self._copy
        warn(
            f"On {self.name}, a property path is followed within each graph, and not from one "
            f"into another (--graph mends that). A local copy would be exact, but: {self._copy}"
        )
        return None

    def refresh(self) -> None:
        for learned in ("_scope", "_copy", "_copy_for_paths"):
            vars(self).pop(learned, None)

    def runs(self) -> list[str]:
        return list(self._scope.runs)

    def select(self, query: Select) -> pl.DataFrame:
        query = replace(query, dataset="" if self._chosen else query.dataset.strip())
        if (self._chosen or query.dataset) and self._server.ignores_from:
            if isinstance(self._copy, SourceError):
                raise SourceError(f"{self.name} ignores a choice of graphs, and {self._copy}")
            return self._copy.select(query)
        if _INEXACT in query.body and self._copy_for_paths:
            return self._copy_for_paths.select(query)
        if query.dataset:
            return self._server.select(replace(query, dataset=self._dataset(query.dataset)))
        return self._server.select(self._scope.applied_to(query), self._scope.parameters)

    def raw_select(self, query: Select) -> pl.DataFrame:
        """The whole answer with no graph added or left out, for queries that name theirs with GRAPH."""
        return self._server.select(query)

    def update(self, text: str) -> None:
        """Sends one SPARQL update, once. After a `SourceError` it may or may not have been applied."""
        self.refresh()
        self._server.update(text)

    def match(
        self, subject: str, predicate: str, object_: str, *, graph_chosen: bool = False
    ) -> str:
        pattern = super().match(subject, predicate, object_)
        if graph_chosen or not self._scope.spans:
            return pattern
        caveat = _INEXACT if is_path(predicate) else ""
        return f"{caveat}{{ {{ {pattern} }} UNION {{ GRAPH {next(_fresh)} {{ {pattern} }} }} }}"

    def triples(self) -> pl.DataFrame:
        body = self.match("?subject", "?predicate", "?object")
        return self.select(Select(("subject", "predicate", "object"), body))

    def asserted(self) -> Source | None:
        without = _Asserted(self)
        return without if self._scope.runs or without.sees_marks else None

    def _dataset(self, clauses: str) -> str:
        return with_runs(clauses, self._scope.runs)


class _Asserted(Endpoint):
    """Leaves the runs out. Predictions that still show are kept out by `Guards`, or in a copy."""

    def __init__(self, whole: Endpoint) -> None:
        Source.__init__(self, whole.options)
        self._whole, self._origin = whole, whole.origin
        self._server, self._chosen = whole._server, whole._chosen
        self._scope = whole._scope.without_runs()
        match = super().match
        body = " UNION ".join(f"{{ {match('?s', f'<{sign}>', '?o')} }}" for sign in SIGNS_OF_RUNS)
        self.sees_marks = not self.select(Select(("s",), body, most=1)).is_empty()

    @cached_property
    def _guards(self) -> Guards:
        def properties(ask: Callable[[Select], pl.DataFrame], body: str) -> set[str]:
            return set(ask(Select(("p",), body))["p"].drop_nulls())

        has_own_default = self._scope.spans or self._scope.parameters
        return Guards(
            partial(properties, self.select),
            partial(properties, self.raw_select) if has_own_default else None,
            super().match,
            is_virtuoso=self.dialect == "virtuoso",
        )

    @cached_property
    def _copy(self) -> Source | SourceError:
        copy = self._whole._copy
        return (copy.asserted() or copy) if isinstance(copy, Source) else copy

    @cached_property
    def _copy_for_paths(self) -> Source | None:
        if self.sees_marks and isinstance(self._copy, SourceError):
            raise SourceError(
                f"{self.name} holds predictions among its facts, and for this query only a local "
                f"copy can tell them apart. But: {self._copy} Or, if the facts have graphs of "
                "their own, choose those with --graph."
            )
        return super()._copy_for_paths

    def refresh(self) -> None:
        """It describes one moment of the whole source, which gives another when asked."""

    def runs(self) -> list[str]:
        return []

    def asserted(self) -> None:
        return None

    def match(
        self, subject: str, predicate: str, object_: str, *, graph_chosen: bool = False
    ) -> str:
        unguarded = partial(super().match, graph_chosen=graph_chosen)
        pattern = unguarded(subject, predicate, object_)
        if not self.sees_marks:
            return pattern
        filters = self._guards.filters(unguarded, subject, predicate, object_)
        return _INEXACT + pattern if filters is None else pattern + filters

    def _dataset(self, clauses: str) -> str:
        return without_runs(clauses)
