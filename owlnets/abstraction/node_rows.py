"""Step 4c: read the nodes, with their roles and attributes, out of the augmented query's rows."""

import polars as pl

from owlnets.abstraction.descriptions import best_labels
from owlnets.abstraction.edge_rows import QueryResult, concept_of
from owlnets.network.vocabulary import XSD
from owlnets.query import Explanation
from owlnets.query.augment import BLANK
from owlnets.sources.terms import text_of

_RESERVED = ("iri", "label", "identifiers", "roles")
_NUMBER = rf"\^\^<{XSD}(decimal|double|float|long|short|byte|int|\w*[iI]nteger|unsigned\w+)>$"


def found_nodes(answer: QueryResult, explanation: Explanation) -> pl.DataFrame:
    """`iri`, `roles`, the `label` that the query chose if any, and a column for each attribute."""
    nodes = found_roles(answer, explanation)
    chosen = [_values(answer, name, node) for name, node in explanation.labels.items()]
    if chosen:
        labels = best_labels(pl.concat(chosen).rename({"iri": "subject"}))
        nodes = nodes.join(labels.select(iri="subject", label="text"), on="iri", how="left")
    for name, node in explanation.attributes.items():
        column = f"{name[1:]}_value" if name[1:] in _RESERVED else name[1:]
        nodes = nodes.join(_attribute(_values(answer, name, node), column), on="iri", how="left")
    return nodes


def found_roles(answer: QueryResult, explanation: Explanation) -> pl.DataFrame:
    roles = {node.term: node.role for node in explanation.nodes}
    held = answer.rows.select(
        answer.value(term).unique().implode().alias(term) for term in roles
    ).unpivot()
    named = held.explode("value").select(
        iri=concept_of(pl.col("value")), roles=pl.col("variable").replace(roles)
    )
    # Without a solution, a constant end is no node either.
    return (
        (named if answer.rows.height else named.clear())
        .drop_nulls()
        .unique()
        .group_by("iri")
        .agg("roles")
    )


def _values(answer: QueryResult, name: str, node: str) -> pl.DataFrame:
    pairs = (
        answer.rows.select(iri=answer.concept(node), term=answer.value(name)).unique().drop_nulls()
    )
    return (
        pairs.filter(pl.col("term") != BLANK)
        .with_columns(text=text_of(pl.col("term")))
        .drop_nulls()
    )


def _attribute(values: pl.DataFrame, column: str) -> pl.DataFrame:
    """Numbers stay numbers. A node with several values makes the column a list."""
    numeric = values.height and values["term"].str.contains(_NUMBER).all()
    value = pl.col("text").cast(pl.Float64, strict=False) if numeric else pl.col("text")
    grouped = values.group_by("iri").agg(value.unique().sort().alias(column))
    return (
        grouped
        if (grouped[column].list.len() > 1).any()
        else grouped.with_columns(pl.col(column).list.first())
    )
