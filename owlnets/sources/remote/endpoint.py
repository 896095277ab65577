"""An endpoint as a source."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import polars as pl

from owlnets.errors import SourceError, warn
from owlnets.network.vocabulary import SIGNS_OF_RUNS
from owlnets.query.syntax import Element, From, Group, Triple, union_of
from owlnets.sources.credentials import GRAPH_PARAMETERS
from owlnets.sources.dialects import Dialect
from owlnets.sources.graphs import with_runs, without_runs
from owlnets.sources.options import Options
from owlnets.sources.remote.address import Address, configuration_of
from owlnets.sources.remote.copying import copy_of
from owlnets.sources.remote.guards import Guards
from owlnets.sources.remote.scope import Scope
from owlnets.sources.remote.server import Server
from owlnets.sources.remote.survey import promotions, survey
from owlnets.sources.source import SelectQuery, Source


class Endpoint(Source):
    """A URL or a SPARQLWrapper. Nothing is sent until the first query."""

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
        return self._scope.may_repeat

    @cached_property
    def _scope(self) -> Scope:
        return survey(self._server, self._chosen)

    @cached_property
    def _promotions(self) -> tuple[str, ...]:
        return promotions(self._server)

    @cached_property
    def _copy(self) -> Source | SourceError:
        """A local copy of the data, or the error that prevents one."""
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
            f"into another (--graph fixes that). A local copy would be exact, but: {self._copy}"
        )
        return None

    def refresh(self) -> None:
        for learned in ("_scope", "_promotions", "_copy", "_copy_for_paths"):
            vars(self).pop(learned, None)

    def runs(self) -> list[str]:
        return list(self._scope.runs)

    def _select(self, query: SelectQuery) -> pl.DataFrame:
        return self._answer(query, self._guarded(query.where))

    def _guarded(self, where: Group) -> Group | None:
        """The group to send in its place, or None if only a copy can answer."""
        return where

    def _answer(self, query: SelectQuery, guarded: Group | None) -> pl.DataFrame:
        query = replace(query, dataset=() if self._chosen else query.dataset)
        if (self._chosen or query.dataset) and self._server.ignores_from:
            if isinstance(self._copy, SourceError):
                raise SourceError(f"{self.name} ignores a choice of graphs, and {self._copy}")
            return self._copy.select(query)
        is_inexact = guarded is None or (not query.dataset and self._scope.cuts_paths(query.where))
        if is_inexact and self._copy_for_paths:
            return self._copy_for_paths.select(query)
        query = replace(query, where=guarded or query.where)
        if query.dataset:
            return self._server.select(replace(query, dataset=self._dataset(query.dataset)))
        return self._server.select(self._scope.applied_to(query), self._scope.parameters)

    def raw_select(self, query: SelectQuery) -> pl.DataFrame:
        """With no graph added or left out, for queries that name theirs with GRAPH."""
        return self._server.select(query)

    def update(self, text: str) -> None:
        """Sends one update, once. After a `SourceError` it may or may not have been applied."""
        self.refresh()
        self._server.update(text)

    def triples(self) -> pl.DataFrame:
        return self.find("?subject", "?predicate", "?object")

    def asserted(self) -> Source | None:
        without = _AssertedEndpoint(self)
        return without if self._scope.runs or without.sees_marks else None

    def _dataset(self, clauses: Sequence[From]) -> tuple[From, ...]:
        return with_runs(clauses, self._scope.runs + self._promotions)


class _AssertedEndpoint(Endpoint):
    """An endpoint without its predictions.

    Queries leave out the runs' graphs. Predictions in other graphs are excluded by the filters of
    `Guards`, or else by querying a local copy.
    """

    def __init__(self, whole: Endpoint) -> None:
        Source.__init__(self, whole.options)
        self._whole, self._origin = whole, whole.origin
        self._server, self._chosen = whole._server, whole._chosen
        self._scope = whole._scope.without_runs()
        signs = union_of(Triple("?s", f"<{sign}>", "?o") for sign in SIGNS_OF_RUNS)
        marked = self._unguarded(SelectQuery(("s",), Group((signs,)), most=1))
        self.sees_marks = not marked.is_empty()

    def _unguarded(self, query: SelectQuery) -> pl.DataFrame:
        return self._answer(query, query.where)

    @cached_property
    def _guards(self) -> Guards:
        def properties(
            ask: Callable[[SelectQuery], pl.DataFrame], where: list[Element]
        ) -> set[str]:
            query = SelectQuery(("p",), Group(tuple(where)))
            return set(ask(query)["p"].drop_nulls())

        in_default = partial(properties, self.raw_select) if self._scope.has_own_default else None
        return Guards(partial(properties, self._unguarded), in_default, self.dialect)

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
        """This view is a snapshot. After a refresh, the whole source makes a new one."""

    def runs(self) -> list[str]:
        return []

    def asserted(self) -> None:
        return None

    def _guarded(self, where: Group) -> Group | None:
        return self._guards.guarded(where) if self.sees_marks else where

    def _dataset(self, clauses: Sequence[From]) -> tuple[From, ...]:
        return with_runs(without_runs(clauses), self._whole._promotions)
