"""The OWL representation network: the triples that a query's solutions use, inner nodes and all."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import polars as pl

from owlnets import progress, sources
from owlnets.abstraction import blank_nodes
from owlnets.abstraction.edge_rows import QueryResult
from owlnets.abstraction.executor import QueryExecutor
from owlnets.abstraction.metadata import describe, with_descriptions
from owlnets.abstraction.name_properties import NameProperties
from owlnets.abstraction.node_rows import found_roles
from owlnets.arguments import as_list
from owlnets.network import EdgeType, Network
from owlnets.network.predictions import with_predictions
from owlnets.network.prefixes import Prefixes
from owlnets.query import Explanation, explain
from owlnets.query.augment import augmented_query
from owlnets.query.edges import relation_text
from owlnets.query.explanation import QueryInput
from owlnets.query.graph import Arc
from owlnets.query.syntax import Path, is_variable
from owlnets.sources.credentials import without_logins
from owlnets.sources.terms import iri_of
from owlnets.version import __version__


def owl_graph(
    query: QueryInput,
    source: sources.SourceLike,
    *,
    nodes: Sequence[str] = (),
    language: str = "en",
    label_properties: str | Sequence[str] = (),
    plan: bool = True,
) -> Network:
    """Build the network of the triples that a query matches, before any abstraction.

    Literals are left out, and a path such as `p*` is one edge. NETS nodes keep their roles. A
    triple that only the solutions with predictions match is flagged as predicted.

    Parameters
    ----------
    query, source, nodes, language, label_properties, plan
        As in `abstract`.

    Returns
    -------
    A network with one edge for each triple, and one edge type for each predicate.

    Examples
    --------
    >>> print(owl_graph("queries/obo-relations.rq", "fixtures/heart.ttl"))
    17 nodes, 21 edges, 7 edge types
    """
    explanation, opened = explain(query, nodes), sources.open(source)
    asserted = opened.asserted()
    network = partial(_network, explanation, language, as_list(label_properties))
    triples, roles = _solutions(explanation, asserted or opened, plan)
    facts = network(asserted or opened, blank_nodes.canonical(triples), roles)
    if asserted is None:
        return facts
    all_triples, all_roles = _solutions(explanation, opened, plan)
    added = blank_nodes.canonical(blank_nodes.difference(all_triples, triples), "predicted")
    return with_predictions(facts, network(opened, added, all_roles))


def _solutions(
    explanation: Explanation, source: sources.Source, plan: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The triples that the solutions match, and the roles of the NETS nodes."""
    graph = explanation.graph
    executor = QueryExecutor(graph.query, source, plan=plan)
    arcs = [arc for arc in graph.arcs if not arc.implied]
    variables = sorted(
        {str(term) for arc in arcs for term in (*arc.ends, arc.predicate) if is_variable(term)}
    )
    scopes = {scope for arc in arcs for scope in arc.scopes}
    augmented = augmented_query(graph, (), (), raw=variables, scopes=scopes, traits=executor.traits)
    with progress.task("Running the query for the OWL representation"):
        answer = QueryResult(augmented, executor.rows(augmented.where, augmented.columns))
    triples = pl.concat(_matched(answer, arc) for arc in arcs).unique()
    return triples, found_roles(answer, explanation)


def _network(
    explanation: Explanation,
    language: str,
    label_properties: list[str],
    source: sources.Source,
    triples: pl.DataFrame,
    roles: pl.DataFrame,
) -> Network:
    query = without_logins(explanation.graph.query)
    prefixes = {**source.prefixes, **query.prefixes}
    names = {
        relation: Prefixes(prefixes).shorten(relation) for relation in triples["relation"].unique()
    }
    properties = NameProperties.named(label_properties, prefixes)
    described = describe(source, sorted(roles["iri"]), language, properties)
    return Network(
        triples.with_columns(
            pl.col("source", "target").str.strip_prefix("<").str.strip_suffix(">"),
            edge_type=pl.col("relation").replace(names),
        ),
        with_descriptions(roles, described),
        [
            EdgeType(
                name,
                relation=relation,
                unwritable="it belongs to an OWL representation, which is OWL already",
            )
            for relation, name in names.items()
        ],
        prefixes=prefixes,
        about={
            "made_by": "owl_graph",
            "version": __version__,
            "query": query.text,
            "sources": source.name,
        },
    )


def _matched(answer: QueryResult, arc: Arc) -> pl.DataFrame:
    if isinstance(arc.predicate, Path):
        relation = pl.lit(relation_text(arc.predicate.steps or ((arc.predicate.text, False),)))
    else:
        relation = iri_of(answer.value(arc.predicate))
    rows = answer.through(arc.scopes, (*arc.ends, *arc.predicates)).with_columns(
        source=answer.value(arc.subject), relation=relation, target=answer.value(arc.object)
    )
    no_step = (pl.col("source") == pl.col("target")) & isinstance(arc.predicate, Path)
    literal = pl.any_horizontal(pl.col("source", "target").str.starts_with('"'))
    return (
        rows.select("source", "relation", "target").unique().drop_nulls().filter(~no_step, ~literal)
    )
