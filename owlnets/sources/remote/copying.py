"""Copy a server's data into a local store, for queries that the server cannot answer exactly.

No query follows a path from the default graph into a named one, or around a given triple; and some
servers ignore FROM.
"""

from collections.abc import Callable

import polars as pl
import pyoxigraph as ox

from owlnets.errors import SourceError
from owlnets.query.syntax import Bind, Expression, Filter, Group, Select, Triple, Union, in_graph
from owlnets.sources.graphs import holds_run
from owlnets.sources.local import StoreSource
from owlnets.sources.marks import predicted_quads
from owlnets.sources.options import Options
from owlnets.sources.remote.scope import Scope
from owlnets.sources.remote.server import Server
from owlnets.sources.source import SelectQuery
from owlnets.sources.terms import text_of

MOST_COPIED_TRIPLES = 250_000

QUAD = ("s", "p", "o", "g")


def copy_of(server: Server, scope: Scope) -> StoreSource:
    """The graphs in scope. Raises `SourceError` if they are too large, or cannot be had whole."""
    where = _quads_in(scope)
    if capped_count(server.select, where) > MOST_COPIED_TRIPLES:
        raise SourceError(
            f"{server.name} holds more than {MOST_COPIED_TRIPLES:,} triples, too many to copy. "
            "Load a dump of the data with `owlnets load`."
        )
    store = ox.Store()
    # One query, since blank nodes keep their labels only within an answer.
    add_quads(store, server.select(SelectQuery(QUAD, where)), server.name)
    if not scope.has_own_default:
        # The default graph is the union, so it repeats the runs.
        for quad in predicted_quads(store, holds_run):
            store.remove(ox.Quad(quad.subject, quad.predicate, quad.object))
    return StoreSource(store, Options())


def capped_count(select: Callable[[SelectQuery], pl.DataFrame], where: Group) -> int:
    """The number of solutions, counted only until they are too many to copy."""
    some = Group((Select(where, limit=MOST_COPIED_TRIPLES + 1),))
    counted = Select(some, (Bind(Expression.of("COUNT ( * )"), "?n"),), aggregated=True)
    counts = select(SelectQuery(("n",), Group((counted,)), most=1))
    return counts.select(text_of(pl.col("n")).cast(pl.Int64, strict=False).sum()).item()


def add_quads(store: ox.Store, quads: pl.DataFrame, server: str) -> None:
    """Blank nodes keep their labels. A null graph is the default one."""
    lines = quads.select(
        pl.concat_str(*QUAD, pl.lit(".\n"), separator=" ", ignore_nulls=True).str.join()
    ).item()
    try:
        store.extend(ox.parse(lines, ox.RdfFormat.N_QUADS, lenient=True))
    except SyntaxError:
        raise SourceError(
            f"{server} holds statements that are not RDF, so it cannot be copied."
        ) from None


def _quads_in(scope: Scope) -> Group:
    triple = Triple("?s", "?p", "?o")
    default, named = Group((triple,)), Group((in_graph("?g", triple),))
    if graphs := " , ".join(f"<{graph}>" for graph in scope.graphs or scope.excluded):
        chosen = Filter.of(f"?g {'IN' if scope.graphs else 'NOT IN'} ( {graphs} )")
        named = Group((*named.elements, chosen))
        if not scope.default_graph:
            return named
    return Group((Union((default, named)),)) if scope.runs or scope.has_other_graphs else default
