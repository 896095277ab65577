"""One server: which engine it is, queries exactly as they are given, and updates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import polars as pl

from owlnets.errors import SourceError
from owlnets.sources.graphs import EMPTY_GRAPH
from owlnets.sources.options import Options
from owlnets.sources.remote import results
from owlnets.sources.remote.address import Address, origin_of
from owlnets.sources.remote.client import Client, Refusal, Reply
from owlnets.sources.remote.forming import Form
from owlnets.sources.remote.paging import Pager
from owlnets.sources.source import Dialect, Select

KEEP_ORDER = 'DEFINE sql:select-option "order"'

_TRIVIAL = "SELECT ?x WHERE { BIND(1 AS ?x) }"
_ONLY_UNDERSTOOD_BY: dict[Dialect, str] = {
    "oxigraph": "SELECT ?x WHERE { BIND(1 AS ?y) LATERAL { BIND(1 AS ?x) } }",
    "virtuoso": f"{KEEP_ORDER} {_TRIVIAL}",
}


class Server:
    def __init__(self, address: Address, options: Options) -> None:
        self.name = address.url
        self._options = options
        self._client = Client(address, options)

    @cached_property
    def dialect(self) -> Dialect:
        """By the Server header, or, since proxies replace that, by the syntax that it accepts."""
        reply = self._client.query(_TRIVIAL)
        self._table(reply, ["x"])
        for dialect in _ONLY_UNDERSTOOD_BY:
            if reply.headers.get("Server", "").lower().startswith(dialect):
                return dialect
        for dialect, text in _ONLY_UNDERSTOOD_BY.items():
            try:
                if not self._ask(text, ["x"]).is_empty():
                    return dialect
            except Refusal:
                continue
        return "standard"

    @cached_property
    def ignores_from(self) -> bool:
        """As Oxigraph does when it is set to search all graphs."""
        if self.dialect == "virtuoso":
            return False
        try:
            return not self._ask(
                f"SELECT ?s FROM <{EMPTY_GRAPH}> {{ ?s ?p ?o }} LIMIT 1", ["s"]
            ).is_empty()
        except Refusal:
            return False  # it looked for the graph

    def select(self, query: Select, parameters: Form = ()) -> pl.DataFrame:
        is_virtuoso = self.dialect == "virtuoso"
        if is_virtuoso and query.ordered:
            query = replace(query, prologue=f"{KEEP_ORDER}\n{query.prologue}")
        ask = partial(self._ask, parameters=parameters)
        return Pager(self.name, ask, self._options.page_size, sorts_inside=is_virtuoso).whole(query)

    def update(self, text: str) -> None:
        self._writer.update(text)

    @cached_property
    def _writer(self) -> Client:
        address = self._client.address
        if self._options.update_url:
            named = Address.of(self._options.update_url, self._options)
            is_beside = origin_of(named.url) == origin_of(address.url)
            return Client(
                replace(named, login=named.login or address.login) if is_beside else named,
                self._options,
            )
        folder, _, last = address.url.rstrip("/").rpartition("/")
        if last == "query":
            address = replace(address, url=f"{folder}/update")
        elif last == "sparql" and address.login and self.dialect == "virtuoso":
            address = replace(address, url=f"{folder}/sparql-auth")
        return Client(address, self._options)

    def _ask(self, text: str, variables: Sequence[str], parameters: Form = ()) -> pl.DataFrame:
        return self._table(self._client.query(text, parameters), variables)

    def _table(self, reply: Reply, variables: Sequence[str]) -> pl.DataFrame:
        try:
            return results.parse(reply.body, variables, self.name)
        except ValueError:
            pass
        if reply.body.lstrip().startswith(
            (b"{", b"<?xml", b"<sparql")
        ) and "html" not in _media_type(reply):
            ending = self._client.excerpt(reply.body, from_end=True)
            raise SourceError(
                f"{self.name} broke off its answer, as servers do at their time limit; it ends with: {ending}. "
                "Narrow the query, or load a dump of the data with `owlnets load`."
            )
        raise SourceError(
            f"{self.name} answered with {_media_type(reply)} and not with SPARQL results. An endpoint's URL often "
            "ends in /sparql or /query; to read an RDF file, download it first."
        )


def _media_type(reply: Reply) -> str:
    return reply.headers.get("Content-Type", "").partition(";")[0][:60] or "nothing"
