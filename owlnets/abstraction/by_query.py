"""Step 4: run the augmented query, and build the abstraction network from its rows."""

import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from owlnets import progress, sources
from owlnets.abstraction import weights
from owlnets.abstraction.asking import Asker
from owlnets.abstraction.edge_rows import Answer, Found, found_edges
from owlnets.abstraction.emptiness import EmptyResult, why_empty, why_no_edge
from owlnets.abstraction.metadata import describe
from owlnets.abstraction.node_rows import found_nodes, with_metadata
from owlnets.errors import warn
from owlnets.network import EdgeType, Network
from owlnets.query import Explanation, explain, read_query
from owlnets.query.edge_types import edge_types
from owlnets.query.explanation import QueryInput
from owlnets.query.syntax import is_variable
from owlnets.version import __version__

_KEY = ["source", "relation", "target"]


def abstract(
    query: QueryInput,
    source: Any,
    *,
    nodes: Sequence[str] = (),
    weight: str | None = None,
    names: Mapping[str, str] | None = None,
    language: str = "en",
    plan: bool = True,
) -> Network:
    """The abstraction network of a query, given as text or as a file, on anything that `owlnets.open` takes.

    `nodes` names the variables that stand for concepts, where the query does not mark them. `weight` is a variable
    such as "?score", or "support" for the number of OWL structures behind each edge. `names` gives edge types the
    phrases that people read. With `plan` off, the patterns run as written.
    """
    parsed = read_query(query)
    weighing = weights.weight_variable(parsed, weight)
    extra = [weighing] if weighing else []
    explanation = explain(parsed, nodes, literals=extra)
    asker = Asker(parsed, sources.open(source), plan=plan)
    answer = _ask(asker, explanation, extra)
    if literals := _literal_nodes(explanation, answer, nodes):
        explanation = explain(
            parsed, [name for name in _listed(nodes) if name not in literals], literals=extra + literals
        )
        answer = _ask(asker, explanation, extra, answer)

    found = [each for edge in explanation.edges for each in found_edges(answer, edge)]
    _warn_of_unnamed_ends(found)
    tables = _weighted(found, answer, asker, explanation, weight, weighing)
    tables = _flagged(found, tables, asker, explanation, answer, plan)
    concepts = found_nodes(answer, explanation)
    relations = _relations(found)
    described = describe(asker.source, sorted({*concepts["iri"], *relations}), language)
    labels = dict(described.filter(pl.col("iri").is_in(relations)).drop_nulls("label").select("iri", "label").rows())
    types = edge_types([each.edge for each in found], explanation.graph, [each.kinds for each in found], labels)
    options = {"nodes": _listed(nodes), "weight": weight, "names": dict(names or {}), "language": language}
    network = Network(
        _one_table(tables, types),
        with_metadata(concepts, described),
        types,
        relation_labels=labels,
        prefixes={**asker.source.prefixes, **parsed.prefixes},
        about={
            "made_by": "abstract",
            "version": __version__,
            "query": parsed.text,
            "options": {name: value for name, value in options.items() if value},
            "sources": asker.source.name,
            "literals": extra + literals,
        },
    )
    if network.edges.is_empty():
        reason = why_empty(asker) if answer.rows.is_empty() else why_no_edge(asker)
        warnings.warn(f"{parsed.name} gives no edge: {reason}", EmptyResult, stacklevel=2)
    return network.with_derived_names(names) if names else network


def _listed(nodes: Sequence[str]) -> list[str]:
    return [weights.variable(name) for name in ([nodes] if isinstance(nodes, str) else nodes)]


def _ask(asker: Asker, explanation: Explanation, extra: list[str], earlier: Answer | None = None) -> Answer:
    augmented = explanation.augmented(extra, asker.traits)
    if earlier and set(augmented.columns) <= set(earlier.rows.columns):
        return Answer(augmented, earlier.rows)
    with progress.task("Running the query"):
        return Answer(augmented, asker.rows(augmented.where, augmented.columns))


def _literal_nodes(explanation: Explanation, answer: Answer, named: Sequence[str]) -> list[str]:
    """Variables that were taken for nodes, and that the data binds only to literals."""
    values = {node.term: answer.value(node.term) for node in explanation.nodes if is_variable(node.term)}
    tests = {name: value.is_not_null().any() & value.str.starts_with('"').all() for name, value in values.items()}
    return (
        [name for name, literal in answer.rows.select(**tests).row(0, named=True).items() if literal] if tests else []
    )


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


def _weighted(
    found: list[Found], answer: Answer, asker: Asker, explanation: Explanation, weight: str | None, name: str | None
) -> list[pl.DataFrame]:
    if name:
        return [weights.from_variable(each, answer, explanation, name) for each in found]
    if weight:
        counts = {
            key: rows
            for edge in explanation.edges
            for key, rows in weights.from_support(asker, explanation, edge).items()
        }
        return [counts[each.edge] for each in found]
    return [each.rows for each in found]


def _flagged(
    found: list[Found], tables: list[pl.DataFrame], asker: Asker, explanation: Explanation, answer: Answer, plan: bool
) -> list[pl.DataFrame]:
    """An edge is predicted if the query no longer gives it once the predicted triples are left out."""
    asserted = asker.source.asserted()
    if asserted is None:
        return tables
    before = _ask(Asker(asker.query, asserted, plan=plan), explanation, [])
    known = {
        each.edge: each.rows.select(_KEY).unique() for edge in explanation.edges for each in found_edges(before, edge)
    }
    return [
        table.join(known[each.edge].with_columns(predicted=False), on=_KEY, how="left").with_columns(
            pl.col("predicted").fill_null(True)
        )
        if each.edge in known
        else table.with_columns(predicted=True)
        for each, table in zip(found, tables, strict=True)
    ]


def _relations(found: list[Found]) -> list[str]:
    texts = {text for each in found for text in each.rows["relation"].unique()}
    texts |= {term for each in found for term, _ in each.edge.relation + (each.edge.reverse_relation or ())}
    return sorted({iri for text in texts for iri in re.findall(r"[^\s^|<>]+:[^\s|<>]+", text)})


def _one_table(tables: list[pl.DataFrame], types: list[EdgeType]) -> pl.DataFrame:
    wanted = [*_KEY, "weight", "predicted"]
    parts = (
        table.select(name for name in wanted if name in table.columns)
        .drop_nulls(_KEY)
        .with_columns(edge_type=pl.lit(kind.name))
        for table, kind in zip(tables, types, strict=True)
    )
    return pl.concat(parts, how="diagonal")
