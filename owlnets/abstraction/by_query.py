"""Step 4: run the augmented query, and build the abstraction network from its rows."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl

from owlnets import progress, sources
from owlnets.abstraction import weights
from owlnets.abstraction.candidates import find_candidates
from owlnets.abstraction.edge_rows import KEY, Found, QueryResult, found_edges
from owlnets.abstraction.emptiness import EmptyResult, why_no_edge
from owlnets.abstraction.executor import QueryExecutor
from owlnets.abstraction.metadata import describe, with_descriptions
from owlnets.abstraction.name_properties import NameProperties
from owlnets.abstraction.node_rows import found_nodes
from owlnets.abstraction.schema import with_schema
from owlnets.arguments import as_list
from owlnets.errors import warn
from owlnets.network import Network
from owlnets.network.about import About
from owlnets.network.predictions import with_predictions
from owlnets.network.relation_names import RELATION_NAMES
from owlnets.network.vocabulary import MINTED_PREFIX
from owlnets.query import Explanation, explain, read_query
from owlnets.query.edge_types import edge_types, naming_terms
from owlnets.query.explanation import QueryInput, variables
from owlnets.query.syntax import is_variable
from owlnets.sources.credentials import without_logins
from owlnets.version import __version__


def abstract(
    query: QueryInput,
    source: sources.SourceLike,
    *,
    nodes: Sequence[str] = (),
    weight: str | None = None,
    names: Mapping[str, str] | None = None,
    language: str = "en",
    label_properties: str | Sequence[str] = (),
    plan: bool = True,
) -> Network:
    """Build the abstraction network of a query (OWL-NETS, Callahan et al. 2018).

    Parameters
    ----------
    query
        A SPARQL SELECT or CONSTRUCT query, as text or as a file.
    source
        Anything that `owlnets.open` takes.
    nodes
        The variables that stand for concepts, where the query does not mark them.
    weight
        A variable such as "?score", or "support" for the number of OWL structures behind each edge.
    names
        For edge types, the phrases that people read.
    language
        The preferred language of labels.
    label_properties
        IRIs or CURIEs of properties that hold labels. They come before the usual ones.
    plan
        Whether to choose the join order. Otherwise the patterns run as written.

    Returns
    -------
    The network. An edge that rests on a predicted triple is flagged as predicted.

    Examples
    --------
    >>> print(abstract("queries/obo-relations.rq", "fixtures/heart.ttl"))
    6 nodes, 6 edges, 2 edge types
    """
    parsed = read_query(query)
    options = {
        "nodes": variables(nodes),
        "weight": weight,
        "names": dict(names or {}),
        "language": language,
        "label_properties": as_list(label_properties),
    }
    weighing = weights.weight_variables(parsed, weight)
    explanation = explain(parsed, variables(nodes), literals=weighing)
    executor = QueryExecutor(parsed, sources.open(source), plan=plan, language=language)
    asserted = executor.source.asserted()
    of_facts = (
        QueryExecutor(parsed, asserted, plan=plan, language=language) if asserted else executor
    )
    network, found, answer = _abstracted(
        of_facts, explanation, weighing, options, with_candidates=True
    )
    network = with_schema(network, of_facts.source)
    _warn_of_unnamed_ends(found)
    _warn_of_unordered_ends(found)
    if asserted:
        whole, _, _ = _abstracted(executor, explanation, weighing, options, with_candidates=False)
        network = with_predictions(network, whole)
    if network.edges.is_empty():
        reason = why_no_edge(of_facts, has_solutions=not answer.rows.is_empty())
        warnings.warn(f"{parsed.name} gives no edge: {reason}", EmptyResult, stacklevel=2)
    return network.with_derived_names(names) if names else network


def _abstracted(
    executor: QueryExecutor,
    explanation: Explanation,
    weighing: list[str],
    options: Mapping[str, Any],
    *,
    with_candidates: bool,
) -> tuple[Network, list[Found], QueryResult]:
    """The network of all that one source holds, with the rows that it was made from."""
    answer = _ask(executor, explanation, weighing)
    if literals := _literal_nodes(explanation, answer):
        explanation = explain(explanation.query, options["nodes"], literals=weighing + literals)
        answer = _ask(executor, explanation, weighing, answer)
    weighed = found = found_edges(answer, explanation.edges, weighing)
    if weighing:
        weighed = [weights.by_variable(each, answer, explanation, weighing[0]) for each in found]
    elif options["weight"]:
        weighed = weights.by_support(found, executor, explanation)
    about: About = {
        "options": {name: value for name, value in options.items() if value},
        "literals": weighing + literals,
    }
    nodes = found_nodes(answer, explanation)
    network = _network(
        weighed,
        nodes,
        explanation,
        executor,
        options["language"],
        about,
        with_candidates=with_candidates,
    )
    return network, found, answer


def _ask(
    executor: QueryExecutor,
    explanation: Explanation,
    also: list[str],
    earlier: QueryResult | None = None,
) -> QueryResult:
    augmented = explanation.augmented(also, executor.traits)
    if earlier and set(augmented.columns) <= set(earlier.rows.columns):
        return QueryResult(augmented, earlier.rows)
    with progress.task("Running the query"):
        rows = executor.rows(augmented.where, augmented.columns)
    # By zero steps of `p*`, an inner node that `to_owl` minted would come back as a concept.
    ends = pl.col([augmented.values[name] for name in explanation.closure_ends])
    return QueryResult(
        augmented, rows.with_columns(pl.when(~ends.str.starts_with(f"<{MINTED_PREFIX}")).then(ends))
    )


def _literal_nodes(explanation: Explanation, answer: QueryResult) -> list[str]:
    """Variables that were taken for nodes, and that the data binds only to literals."""
    terms = [node.term for node in explanation.nodes if is_variable(node.term)]
    # The least is null where there is no value, and false where any is not a literal.
    only_literals = answer.rows.select(
        answer.value(term).str.starts_with('"').min() for term in terms
    )
    return [term for term, column in zip(terms, only_literals, strict=True) if column.item()]


def _warn_of_unnamed_ends(found: list[Found]) -> None:
    ends = {
        node.term
        for each in found
        for node, column in ((each.edge.route.start, "source"), (each.edge.route.end, "target"))
        if each.rows[column].has_nulls()
    }
    if ends:
        warn(
            f"Some solutions bind {' or '.join(sorted(ends))} to a blank node or a literal. "
            "These name no concept, so they give no edge."
        )


def _warn_of_unordered_ends(found: list[Found]) -> None:
    routes = (each.edge.route for each in found if each.edge.fan and not each.edge.fan.is_ordered)
    for start, end in sorted({(route.start.term, route.end.term) for route in routes}):
        warn(
            f"Edges point from {start} to {end}, but nothing in the query gives them a direction. "
            "List the two in SELECT or with --node, the source first."
        )


def _network(
    found: list[Found],
    nodes: pl.DataFrame,
    explanation: Explanation,
    executor: QueryExecutor,
    language: str,
    about: About,
    *,
    with_candidates: bool,
) -> Network:
    relations, query, source = _relations(found), without_logins(explanation.query), executor.source
    prefixes = {**source.prefixes, **query.prefixes}
    properties = NameProperties.named(about["options"].get("label_properties", ()), prefixes)
    if properties.chosen:
        nodes = nodes.drop("label", strict=False)
    described = describe(source, sorted({*nodes["iri"], *relations}), language, properties)
    labels = {iri: RELATION_NAMES[iri] for iri in relations if iri in RELATION_NAMES}
    labels |= dict(
        described.filter(pl.col("iri").is_in(relations))
        .drop_nulls("label")
        .select("iri", "label")
        .rows()
    )
    types = edge_types(
        [each.edge for each in found],
        explanation.graph,
        [each.term_types for each in found],
        labels,
    )
    candidates = None
    if with_candidates and nodes.height:
        typed = [(each.edge, kind) for each, kind in zip(found, types, strict=True)]
        names = partial(describe, source, language=language, properties=properties)
        candidates = find_candidates(executor, explanation, typed, nodes["iri"], names)
    tables = (
        each.rows.select(*KEY, pl.col("^weight$"), edge_type=pl.lit(kind.name))
        for each, kind in zip(found, types, strict=True)
    )
    return Network(
        pl.concat(tables, how="diagonal").drop_nulls(KEY).unique(),
        with_descriptions(nodes, described),
        types,
        relation_labels=labels,
        prefixes=prefixes,
        candidates=candidates,
        about={
            "made_by": "abstract",
            "version": __version__,
            "query": query.text,
            "sources": source.name,
            **about,
        },
    )


def _relations(found: list[Found]) -> list[str]:
    """The IRIs in the edges' relations and derived names."""
    texts = {text for each in found for text in each.rows["relation"].unique()}
    texts |= {term for each in found for term in naming_terms(each.edge)}
    return sorted({iri for text in texts for iri in re.findall(r"[^\s^|<>]+:[^\s|<>]+", text)})
