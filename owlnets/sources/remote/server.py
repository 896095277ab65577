"""One server: which engine it is, queries exactly as they are given, and updates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import polars as pl

from owlnets.errors import SourceError
from owlnets.sources.dialects import DIALECTS, STANDARD, Dialect
from owlnets.sources.dialects.dialect import usual_update_url
from owlnets.sources.graphs import EMPTY_GRAPH
from owlnets.sources.options import Options
from owlnets.sources.remote import results
from owlnets.sources.remote.address import Address, origin_of
from owlnets.sources.remote.client import Client
from owlnets.sources.remote.operation import Form
from owlnets.sources.remote.paging import Pager
from owlnets.sources.remote.refusals import ADVICE_TO_NARROW, Refusal, Reply
from owlnets.sources.source import SelectQuery

_TRIVIAL = "SELECT ?x WHERE { BIND(1 AS ?x) }"


class _TruncatedResponse(SourceError):
    """The server began to give results, and stopped."""


class Server:
    def __init__(self, address: Address, options: Options) -> None:
        self.name = address.url
        self._options = options
        self._client = Client(address, options)

    @cached_property
    def dialect(self) -> Dialect:
        engine = self._options.engine
        self._client.dialect = DIALECTS[engine] if engine else self._detect_dialect()
        return self._client.dialect

    def _detect_dialect(self) -> Dialect:
        """By the headers; or, since proxies replace those, by probe queries that read no data.

        Most engines reject the first probe with a distinctive error, which ends the search.
        """
        reply = self._client.query(_TRIVIAL)
        self._table(reply, ["x"])
        if reply.dialect:
            return reply.dialect
        for dialect in DIALECTS.values():
            try:
                if dialect.probe and self._query(dialect.probe, ["x"])["x"].count():
                    return dialect
            except Refusal as refusal:
                if refusal.dialect:
                    return refusal.dialect
            except _TruncatedResponse:
                continue  # it met the unknown function only after it had sent its status
        return STANDARD

    @cached_property
    def ignores_from(self) -> bool:
        """As Oxigraph does when it is set to search all graphs."""
        if not self.dialect.may_ignore_from:
            return False
        try:
            rows = self._query(f"SELECT ?s FROM <{EMPTY_GRAPH}> {{ ?s ?p ?o }} LIMIT 1", ["s"])
        except Refusal:
            return False  # it looked for the graph
        return not rows.is_empty()

    def select(self, query: SelectQuery, parameters: Form = ()) -> pl.DataFrame:
        if query.ordered:
            prologue = f"{self.dialect.order_hint}\n{query.prologue}"
            query = replace(
                query, prologue=prologue, where=self.dialect.with_fixed_order(query.where)
            )
        send = partial(self._query, parameters=parameters)
        return Pager(self.name, send, self._options.page_size, self.dialect).whole(query)

    def update(self, text: str) -> None:
        self._writer.update(text)

    @cached_property
    def _writer(self) -> Client:
        address = self._client.address
        if self._options.update_url:
            named = Address.of(self._options.update_url, self._options)
            is_beside = origin_of(named.url) == origin_of(address.url)
            address = replace(named, login=named.login or address.login) if is_beside else named
        elif url := usual_update_url(address.url):
            address = replace(address, url=url)
        else:
            url = self.dialect.update_url(address.url, has_login=address.login is not None)
            address = replace(address, url=url)
        writer = Client(address, self._options)
        writer.dialect = self._client.dialect
        return writer

    def _query(self, text: str, variables: Sequence[str], parameters: Form = ()) -> pl.DataFrame:
        return self._table(self._client.query(text, parameters), variables)

    def _table(self, reply: Reply, variables: Sequence[str]) -> pl.DataFrame:
        try:
            return results.parse(reply.body, variables, self.name)
        except ValueError:
            pass
        media_type = reply.headers.get("Content-Type", "").partition(";")[0][:60] or "nothing"
        if (
            reply.body.lstrip().startswith((b"{", b"<?xml", b"<sparql"))
            and "html" not in media_type
        ):
            raise _TruncatedResponse(
                f"{self.name} broke off its answer, as servers do at their time limit; "
                f"it ends with: {self._client.ending(reply.body)}. {ADVICE_TO_NARROW}"
            )
        raise SourceError(
            f"{self.name} answered with {media_type} and not with SPARQL results. An endpoint's "
            "URL often ends in /sparql or /query; to read an RDF file, download it first."
        )
