"""Edge weights: from a variable of the query, or from the number of OWL structures behind each
edge."""

from dataclasses import replace

import polars as pl

from owlnets.abstraction.edge_rows import KEY, Found, QueryResult, found_edges
from owlnets.abstraction.executor import QueryExecutor
from owlnets.errors import InputError, choose
from owlnets.query import Explanation
from owlnets.query.augment import augmented_query
from owlnets.query.edges import NetsEdge
from owlnets.query.explanation import variables
from owlnets.query.syntax import (
    GENERATED,
    Bind,
    Expression,
    Group,
    Query,
    Select,
    bound,
    is_generated,
    walk,
)
from owlnets.sources.terms import text_of

SUPPORT = "support"


def weight_variables(query: Query, weight: str | None) -> list[str]:
    """The variable that `weight` names; none for no weights and for `support`."""
    if weight in (None, SUPPORT):
        return []
    names = {
        name[1:]
        for element in walk(query.select)
        for name in bound(element)
        if not is_generated(name)
    }
    try:
        return [
            "?" + choose("weight variable", name[1:], sorted(names))
            for name in variables(str(weight))
        ]
    except InputError as error:
        raise InputError(
            f"{error} Or give {SUPPORT!r}, to count the OWL structures behind each edge."
        ) from None


def by_variable(found: Found, answer: QueryResult, explanation: Explanation, name: str) -> Found:
    """The variable weighs the edges whose inner nodes it describes, or all if it describes none.

    Unbound weighs 1.
    """
    holders = {arc.subject for arc in explanation.graph.arcs if arc.object == name}
    if (
        any(holders & edge.route.inner for edge in explanation.edges)
        and not holders & found.edge.route.inner
    ):
        return found
    rows = found.rows.with_columns(
        weight=text_of(answer.value(name)).cast(pl.Float64, strict=False)
    )
    wrong = rows.filter(
        answer.value(name).is_not_null() & ~pl.col("weight").is_finite().fill_null(False)
    )
    for value, source, target in (
        wrong.select(answer.value(name), "source", "target").head(1).rows()
    ):
        raise InputError(
            f"The weight {name} is {value} for the edge from {source} to {target}, and must be a "
            "number."
        )
    # An unbound weight must not outweigh a bound one of the same edge.
    return replace(found, rows=rows.with_columns(pl.col("weight").max().over(KEY)))


def by_support(
    found: list[Found], executor: QueryExecutor, explanation: Explanation
) -> list[Found]:
    """The number of ways through each edge's inner nodes.

    The source counts, so that no blank node travels.
    """
    counted = {
        each.edge: each.rows
        for edge in explanation.edges
        for each in _ways(executor, explanation, edge)
    }
    return [
        replace(each, rows=counted[each.edge].group_by(KEY).agg(pl.col("weight").sum()))
        for each in found
    ]


def _ways(executor: QueryExecutor, explanation: Explanation, edge: NetsEdge) -> list[Found]:
    route, count = edge.route, f"{GENERATED}_support"
    inner = sorted({end for arc in route.path for end in arc.ends} & route.inner)
    ends = [route.start.term, route.end.term]
    augmented = augmented_query(explanation.graph, [edge], ends, raw=inner, traits=executor.traits)
    keys = tuple(column for column in augmented.columns if column not in inner)
    ways = Select(augmented.where, tuple(augmented.columns), distinct=True)
    counted = Select(
        Group((ways,)),
        (*keys, Bind(Expression.of("COUNT ( * )"), count)),
        aggregated=True,
        group_by=keys,
    )
    values = {name: column for name, column in augmented.values.items() if name not in inner} | {
        count: count
    }
    answer = QueryResult(
        replace(augmented, values=values), executor.rows(Group((counted,)), [*keys, count])
    )
    weight = text_of(pl.col(count)).cast(pl.Float64)
    return [
        replace(each, rows=each.rows.with_columns(weight=weight))
        for each in found_edges(answer, [edge], [count])
    ]
