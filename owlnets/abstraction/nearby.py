"""The edges that a network's own query gives now at a few nodes, without running it over the whole
source."""

from dataclasses import replace

import polars as pl

from owlnets import progress, sources
from owlnets.abstraction.edge_rows import KEY, QueryResult, found_edges
from owlnets.abstraction.executor import QueryExecutor
from owlnets.network import Network
from owlnets.network.edge_types import is_iri
from owlnets.query import explain
from owlnets.query.augment import augmented_query
from owlnets.query.edges import NetsEdge
from owlnets.query.syntax import Values, bound

# Past this many nodes the query runs whole, once for all its edges: Virtuoso takes about 4,000
# values.
MOST_LISTED_NODES = 2_000


def edges_at(network: Network, source: sources.Source, links: pl.DataFrame) -> pl.DataFrame:
    """`source`, `relation`, `target` and `edge_type` of edges, among them each link that is one.

    No mirror rows.
    """
    about = network.about
    explanation = explain(
        about["query"], about["options"].get("nodes", ()), literals=about.get("literals", ())
    )
    executor = QueryExecutor(explanation.query, sources.open(source))
    tables = [pl.DataFrame(schema=dict.fromkeys((*KEY, "edge_type"), pl.String))]
    iris = {*links["source"], *links["target"]}
    wanted = (kind for name, kind in network.edge_types.items() if name in links["edge_type"])
    roles = {(kind.source_role, kind.target_role) for kind in wanted}
    edges = [
        edge for edge in explanation.edges if (edge.route.start.role, edge.route.end.role) in roles
    ]
    are_few = len(iris) <= MOST_LISTED_NODES
    for together in [[edge] for edge in edges] if are_few else [list(explanation.edges)]:
        ends = [end.term for edge in together for end in (edge.route.start, edge.route.end)]
        augmented = augmented_query(explanation.graph, together, ends, traits=executor.traits)
        where = augmented.where
        anchor = next((end for end in ends if end in bound(where, always=True)), None)
        if anchor and are_few:
            listed = Values((anchor,), tuple((f"<{iri}>",) for iri in sorted(iris) if is_iri(iri)))
            where = replace(where, elements=(*where.elements, listed))
        with progress.task("Running the query at the links"):
            answer = QueryResult(augmented, executor.rows(where, augmented.columns))
        for found in found_edges(answer, together):
            rows = found.rows.select(KEY).drop_nulls().unique()
            tables += [
                rows.with_columns(edge_type=pl.lit(name))
                for name in _types_like(found.edge, network)
            ]
    return pl.concat(tables).unique()


def _types_like(edge: NetsEdge, network: Network) -> list[str]:
    """By meaning, since a type's name can depend on which other types the whole answer holds."""
    meaning = (edge.route.start.role, edge.route.end.role, edge.quantifier)
    kinds = network.edge_types.values()
    return [
        kind.name
        for kind in kinds
        if (kind.source_role, kind.target_role, kind.quantifier) == meaning
    ]
