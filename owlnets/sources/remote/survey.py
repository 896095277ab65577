"""Finds out how a server keeps its graphs, with a few look-ups that read a sample at most."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from owlnets.errors import InputError, listing
from owlnets.network.vocabulary import PROMOTED_AT, SIGNS_OF_RUNS
from owlnets.query.syntax import Element, Filter, Group, Select, Triple, in_graph, union_of
from owlnets.sources.graphs import is_promotion, is_run
from owlnets.sources.remote.operation import Form
from owlnets.sources.remote.refusals import Refusal
from owlnets.sources.remote.scope import Scope
from owlnets.sources.remote.server import Server
from owlnets.sources.source import SelectQuery
from owlnets.sources.terms import iri_of

MAX_LISTED_GRAPHS = 200
SAMPLED_GRAPHS, SAMPLED_TRIPLES = 25, 100
# Read to find some named graphs, where the engine keeps no list of them.
SAMPLED_QUADS = 10_000

_ANY = Triple("?s", "?p", "?o")


def survey(server: Server, chosen: Sequence[str]) -> Scope:
    """`chosen` are the graphs that the user named."""
    if chosen:
        if absent := [each for each in chosen if not _finds(server, in_graph(f"<{each}>", _ANY))]:
            raise InputError(
                f"{server.name} has nothing in the graph {listing(absent)}. Check its IRI."
            )
        runs = _runs(server)
        return Scope(runs, graphs=tuple(dict.fromkeys([*chosen, *runs, *promotions(server)])))
    try:
        if server.dialect.default_is_union:
            # To list the graphs would read them all, and nothing depends on the list.
            return Scope(_runs(server), excluded=server.dialect.own_graphs, has_other_graphs=True)
        return _sampled(server)
    except Refusal as refusal:
        if not refusal.is_unsupported:
            raise
        return Scope()  # a store of triples only, such as Wikidata's


def _sampled(server: Server) -> Scope:
    """For a server whose default graph may or may not include the named ones."""
    dialect = server.dialect
    named, is_list = _some_graphs(server)
    if not named:
        return Scope()
    is_complete = is_list and _is_complete(named)
    runs = tuple(sorted(filter(is_run, filter(None, named)))) if is_complete else _runs(server)
    others = [graph for graph in named if graph and not is_run(graph)]
    scope = Scope(runs, has_other_graphs=bool(others) or not is_complete)
    sample = [*others[:SAMPLED_GRAPHS], *runs[:SAMPLED_GRAPHS]]
    if sample and not _hides(server, sample):
        return scope
    if not is_list:
        # The user's query is about to search all of these graphs anyway.
        named = _graph_names(server, in_graph("?g", _ANY), MAX_LISTED_GRAPHS + 1)
        scope = replace(scope, has_other_graphs=not set(named) <= set(runs))
    if _is_complete(named):
        listed = replace(scope, graphs=tuple(filter(None, named)))
        if not _finds(server, _ANY):
            return listed
        if dialect.default_graph:
            return replace(listed, default_graph=dialect.default_graph)
    union = [(dialect.union_parameter, "")] if dialect.union_parameter else []
    if union and sample and not _hides(server, sample, union):
        return replace(scope, parameters=tuple(union))
    return replace(scope, spans=True)


def _some_graphs(server: Server) -> tuple[list[str | None], bool]:
    """Names of graphs, None for a blank one; and whether they come from the engine's own list."""
    if server.dialect.lists_graphs:
        return _graph_names(server, in_graph("?g"), MAX_LISTED_GRAPHS + 1), True
    # Others answer `GRAPH ?g { }` with nothing, with one empty row, or with subjects.
    quads = Select(Group((in_graph("?g", _ANY),)), ("?g",), limit=SAMPLED_QUADS)
    return _graph_names(server, quads, MAX_LISTED_GRAPHS + 1), False


def _is_complete(named: list[str | None]) -> bool:
    return len(named) <= MAX_LISTED_GRAPHS and None not in named


def _graph_names(server: Server, element: Element, most: int | None = None) -> list[str | None]:
    graphs = server.select(SelectQuery(("g",), Group((element,)), most=most)).drop_nulls()
    return graphs.select(iri_of(pl.col("g"))).to_series().to_list()


def _runs(server: Server) -> tuple[str, ...]:
    signs = union_of(in_graph("?g", Triple("?s", f"<{sign}>", "?o")) for sign in SIGNS_OF_RUNS)
    return tuple(sorted(graph for graph in _graph_names(server, signs) if graph and is_run(graph)))


def promotions(server: Server) -> tuple[str, ...]:
    graphs = _graph_names(server, in_graph("?g", Triple("?s", f"<{PROMOTED_AT}>", "?o")))
    return tuple(sorted(graph for graph in graphs if graph and is_promotion(graph)))


def _finds(server: Server, *elements: Element, parameters: Form = ()) -> bool:
    first = Group((Select(Group(elements), ("?s",), limit=1),))
    return not server.select(SelectQuery(("s",), first, most=1), parameters).is_empty()


def _hides(server: Server, graphs: Sequence[str], parameters: Form = ()) -> bool:
    """Whether the default graph lacks some triple of these graphs."""
    samples = union_of(
        Select(Group((in_graph(f"<{graph}>", _ANY),)), _ANY.variables, limit=SAMPLED_TRIPLES)
        for graph in graphs
    )
    return _finds(server, samples, Filter.not_exists(_ANY), parameters=parameters)
