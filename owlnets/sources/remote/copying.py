"""A server's data in a local store, for what SPARQL cannot ask of that server.

No query follows a path from the default graph into a named one, or around a given triple; and some servers ignore FROM.
"""

import polars as pl
import pyoxigraph as ox

from owlnets.errors import SourceError
from owlnets.sources.graphs import holds_run
from owlnets.sources.local import StoreSource
from owlnets.sources.marks import predicted_quads
from owlnets.sources.options import Options
from owlnets.sources.remote.scope import Scope
from owlnets.sources.remote.server import Server
from owlnets.sources.source import Select

MOST_COPIED_TRIPLES = 250_000

_QUAD = ("s", "p", "o", "g")


def copy_of(server: Server, scope: Scope) -> StoreSource:
    """The graphs in scope. Raises `SourceError` if they are too large, or the server cannot give them whole."""
    body = _quads_in(scope)
    past_the_limit = f"{{ SELECT ?s {{ {body} }} LIMIT 1 OFFSET {MOST_COPIED_TRIPLES} }}"
    if not server.select(Select(("s",), past_the_limit, most=1)).is_empty():
        raise SourceError(
            f"{server.name} holds more than {MOST_COPIED_TRIPLES:,} triples, too many to copy. "
            "Load a dump of the data with `owlnets load`."
        )
    # One query, since blank nodes keep their labels only within an answer.
    quads = server.select(Select(_QUAD, body))
    lines = quads.select(pl.concat_str(*_QUAD, pl.lit(".\n"), separator=" ", ignore_nulls=True).str.join()).item()
    store = ox.Store()
    try:
        store.load(lines, ox.RdfFormat.N_QUADS, lenient=True)
    except SyntaxError:
        raise SourceError(f"{server.name} holds statements that are not RDF, so it cannot be copied.") from None
    if not (scope.spans or scope.parameters):
        # The default graph is the union, so it repeats the runs.
        for quad in predicted_quads(store, holds_run):
            store.remove(ox.Quad(quad.subject, quad.predicate, quad.object))
    return StoreSource(store, Options())


def _quads_in(scope: Scope) -> str:
    named = "GRAPH ?g { ?s ?p ?o }"
    if graphs := ", ".join(f"<{graph}>" for graph in scope.graphs or scope.excluded):
        return f"{named} FILTER (?g {'IN' if scope.graphs else 'NOT IN'} ({graphs}))"
    return f"{{ ?s ?p ?o }} UNION {{ {named} }}" if scope.runs or scope.has_other_graphs else "?s ?p ?o"
