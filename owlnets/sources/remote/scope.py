"""How to make a server search the right graphs. SPARQL leaves the default graph to each server, and they differ."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from owlnets.errors import InputError, listing
from owlnets.network.vocabulary import OWL, RUN_PREFIX, SIGNS_OF_RUNS
from owlnets.sources.graphs import EMPTY_GRAPH, clauses, is_run
from owlnets.sources.remote.client import Refusal
from owlnets.sources.remote.forming import Form
from owlnets.sources.remote.server import Server
from owlnets.sources.source import Select
from owlnets.sources.terms import iri_of

MOST_LISTED_GRAPHS = 200
SAMPLED_GRAPHS, SAMPLED_TRIPLES = 25, 100

_OXIGRAPH_UNION = (("union-default-graph", ""),)
# What a new Virtuoso database holds about itself.
_VIRTUOSO_OWN = (
    "http://www.openlinksw.com/schemas/virtrdf#",
    "http://www.w3.org/ns/ldp#",
    "http://localuriqaserver/sparql",
    "http://localhost:8890/sparql",
    "http://localhost:8890/DAV/",
    "urn:activitystreams-owl:map",
    "urn:core:services:sparql",
    OWL,
)
_ANY = "?s ?p ?o"
_IRI = r'<[^<>"\s]*>'
_STRING = "|".join(rf"{quote}(?:\\.|[^\\])*?{quote}" for quote in ('"""', "'''", '"', "'"))
# Strings, IRIs, comments and other words are matched only to be passed over.
_TOKEN = re.compile(
    rf"GRAPH\b\s*(?:(?P<variable>[?$]\w+)|(?P<graph>{_IRI}|[\w.-]*:[^\s{{]*))(?=\s*{{)"
    rf"|{_STRING}|{_IRI}|#.*|(?:[\w?$:%-]|\\.)+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Scope:
    """What a query with no FROM searches: `graphs` if there are any, and otherwise the server's default graph.

    Virtuoso's default graph is the union of all, less `excluded`. Oxigraph's becomes so by `parameters`.
    Where nothing else reaches the named graphs, `spans` has each pattern tried in them too.
    `skips_runs` keeps GRAPH out of the runs where no dataset clause can.
    """

    runs: tuple[str, ...] = ()
    graphs: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    parameters: Form = ()
    spans: bool = False
    has_other_graphs: bool = False
    skips_runs: bool = False

    def applied_to(self, query: Select) -> Select:
        keyword, graphs = ("FROM", self.graphs) if self.graphs else ("NOT FROM", self.excluded)
        dataset = f"{clauses(keyword, graphs)} {clauses(f'{keyword} NAMED', graphs)}"
        body = _TOKEN.sub(_through_a_variable, query.body) if self.excluded else query.body
        return replace(
            query,
            dataset=dataset,
            body=_TOKEN.sub(_outside_runs, body) if self.skips_runs else body,
        )

    def without_runs(self) -> Scope:
        """As far as a choice of graphs can leave them out."""
        if self.graphs:
            return replace(
                self,
                graphs=tuple(graph for graph in self.graphs if not is_run(graph)) or (EMPTY_GRAPH,),
            )
        if self.excluded:
            return replace(self, excluded=self.excluded + self.runs)
        return replace(self if self.has_other_graphs else Scope(self.runs), skips_runs=True)


def _outside_runs(token: re.Match[str]) -> str:
    if not (graph := token["variable"] or token["graph"]):
        return token[0]
    return f'FILTER (isBlank({graph}) || !STRSTARTS(STR({graph}), "{RUN_PREFIX}")) {token[0]}'


def _through_a_variable(token: re.Match[str]) -> str:
    """Beside NOT FROM, Virtuoso finds nothing in a GRAPH that is named outright."""
    if not token["graph"]:
        return token[0]
    variable = f"?owlnets_graph_{token.start()}"
    return f"FILTER (sameTerm({variable}, {token['graph']})) GRAPH {variable}"


def survey(server: Server, chosen: Sequence[str]) -> Scope:
    """A few look-ups, none of which reads more than a sample of the data."""
    if server.dialect == "virtuoso":
        # Its default graph is the union, and listing its graphs would read them all.
        runs = _runs(server)
        return (
            _chosen(server, chosen, runs)
            if chosen
            else Scope(runs, excluded=_VIRTUOSO_OWN, has_other_graphs=True)
        )
    named = _named_graphs(server)
    is_complete = len(named) <= MOST_LISTED_GRAPHS and None not in named
    listed = [graph for graph in named if graph is not None]
    runs = tuple(sorted(filter(is_run, listed))) if is_complete else _runs(server)
    if chosen:
        return _chosen(server, chosen, runs)
    others = [graph for graph in listed if not is_run(graph)]
    scope = Scope(runs, has_other_graphs=bool(others) or not is_complete)
    sample = [*others[:SAMPLED_GRAPHS], *runs[:SAMPLED_GRAPHS]]
    if not named or (sample and not _hides(server, sample)):
        return scope
    if is_complete and not _finds(server, _ANY):
        return replace(scope, graphs=tuple(listed))
    if server.dialect == "oxigraph" and sample and not _hides(server, sample, _OXIGRAPH_UNION):
        return replace(scope, parameters=_OXIGRAPH_UNION)
    return replace(scope, spans=True)


def _finds(server: Server, body: str, parameters: Form = ()) -> bool:
    return not server.select(
        Select(("s",), f"{{ SELECT ?s {{ {body} }} LIMIT 1 }}", most=1), parameters
    ).is_empty()


def _graph_names(server: Server, body: str, most: int | None = None) -> list[str | None]:
    return (
        server.select(Select(("g",), body, most=most))
        .select(iri_of(pl.col("g")))
        .to_series()
        .to_list()
    )


def _named_graphs(server: Server) -> list[str | None]:
    try:
        # Engines that keep no list of their graphs answer the empty pattern with nothing.
        listed = _graph_names(server, "GRAPH ?g { }", MOST_LISTED_GRAPHS + 1)
        if listed or server.dialect == "oxigraph":
            return listed
        return _graph_names(server, f"GRAPH ?g {{ {_ANY} }}", MOST_LISTED_GRAPHS + 1)
    except Refusal as refusal:
        if refusal.status == 501 or re.search("(not |un)supported", str(refusal), re.IGNORECASE):
            return []  # a store of triples only, such as Wikidata's
        raise


def _runs(server: Server) -> tuple[str, ...]:
    signs = (f"{{ GRAPH ?g {{ ?s <{sign}> ?o }} }}" for sign in SIGNS_OF_RUNS)
    marked = _graph_names(server, " UNION ".join(signs))
    return tuple(sorted(graph for graph in marked if graph and is_run(graph)))


def _chosen(server: Server, chosen: Sequence[str], runs: tuple[str, ...]) -> Scope:
    if absent := [graph for graph in chosen if not _finds(server, f"GRAPH <{graph}> {{ {_ANY} }}")]:
        raise InputError(
            f"{server.name} has nothing in the graph {listing(absent)}. Check its IRI."
        )
    return Scope(runs, graphs=tuple(dict.fromkeys([*chosen, *runs])))


def _hides(server: Server, graphs: Sequence[str], parameters: Form = ()) -> bool:
    """Whether the default graph lacks some triple of these graphs."""
    samples = (
        f"{{ SELECT {_ANY} {{ GRAPH <{graph}> {{ {_ANY} }} }} LIMIT {SAMPLED_TRIPLES} }}"
        for graph in graphs
    )
    return _finds(
        server, f"{{ {' UNION '.join(samples)} }} FILTER NOT EXISTS {{ {_ANY} }}", parameters
    )
