"""Virtuoso, which is behind DBpedia and Ontobee."""

import re
from collections.abc import Callable

from owlnets.network.vocabulary import OWL
from owlnets.query.syntax import Element, Filter, Group
from owlnets.sources.dialects import virtuoso_rewrites as rewrites
from owlnets.sources.dialects.dialect import Dialect

_NO_START = re.compile("transitive start not given|transitive derived table but neither end")


class Virtuoso(Dialect):
    name, title = "virtuoso", "Virtuoso"

    header_pattern = re.compile(r"server: virtuoso", re.IGNORECASE)
    error_pattern = re.compile(r"\s*Virtuoso \w{5} Error")
    order_hint = 'DEFINE sql:select-option "order"'
    probe = f"{order_hint} SELECT ?x WHERE {{ BIND(1 AS ?x) }}"

    keeps_order = True
    joins_samples = False  # it miscounts them
    repeats_rows = True
    has_open_paths = False

    sorts_beside_offset = False

    default_is_union = True
    may_ignore_from = False
    own_graphs = (
        "http://www.openlinksw.com/schemas/virtrdf#",
        "http://www.w3.org/ns/ldp#",
        "http://localuriqaserver/sparql",
        "http://localhost:8890/sparql",
        "http://localhost:8890/DAV/",
        "urn:activitystreams-owl:map",
        "urn:core:services:sparql",
        OWL,
    )

    def arranged(self, where: Group, plan: Callable[[Group], Group]) -> Group:
        return rewrites.adapted(where, plan)

    def mistrusted(self, where: Group) -> Element | None:
        return rewrites.mistrusted(where)

    def lacks_start(self, message: str) -> bool:
        return _NO_START.search(message) is not None

    def safe_filter(self, condition: Filter) -> Filter:
        return rewrites.opaque(condition)

    def cause(self, body: str, sent: str) -> str:
        return super().cause(body.partition("SPARQL query:")[0], sent)

    def wants_login(self, status: int, cause: str) -> bool:
        """It refuses an update for lack of rights with HTTP 500."""
        return super().wants_login(status, cause) or ":SECURITY:" in cause

    def update_url(self, url: str, *, has_login: bool) -> str:
        plain = url.rstrip("/")
        return f"{plain}-auth" if has_login and plain.endswith("/sparql") else url

    def insert(self, quads: str) -> str:
        """It refuses blank nodes in INSERT DATA."""
        return f"INSERT {{ {quads} }} WHERE {{}}"

    def drop(self, graph: str) -> str:
        return f"CLEAR SILENT GRAPH <{graph}>"
