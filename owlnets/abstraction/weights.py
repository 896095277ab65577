"""Edge weights: from a variable of the query, or from the number of OWL structures behind each edge."""

import polars as pl

from owlnets.abstraction.asking import Asker
from owlnets.abstraction.edge_rows import Answer, Found, found_edges
from owlnets.errors import InputError, choose
from owlnets.query import Explanation
from owlnets.query.augment import augmented_query
from owlnets.query.edges import NetsEdge
from owlnets.query.explanation import variable
from owlnets.query.syntax import MADE_UP, Bind, Expression, Group, Query, Select, bound, is_made_up, walk
from owlnets.sources.terms import text_of

SUPPORT = "support"
_KEY = ["source", "relation", "target"]


def weight_variable(query: Query, weight: str | None) -> str | None:
    """The variable that `weight` names; None for no weights and for `support`."""
    if weight in (None, SUPPORT):
        return None
    names = {name[1:] for element in walk(query.select) for name in bound(element) if not is_made_up(name)}
    return "?" + choose("weight variable", variable(str(weight))[1:], sorted(names))


def from_variable(found: Found, answer: Answer, explanation: Explanation, name: str) -> pl.DataFrame:
    """The variable weighs the edges whose inner nodes it describes, or all if it describes none. Unbound weighs 1."""
    holders = {arc.subject for arc in explanation.graph.arcs if arc.object == name}
    if any(holders & edge.route.inner for edge in explanation.edges) and not holders & found.edge.route.inner:
        return found.rows
    text = text_of(answer.value(name))
    rows = found.rows.with_columns(weight=text.cast(pl.Float64, strict=False))
    wrong = rows.filter(answer.value(name).is_not_null() & ~pl.col("weight").is_finite().fill_null(False))
    for value, source, target in wrong.select(answer.value(name), "source", "target").head(1).rows():
        raise InputError(f"The weight {name} is {value} for the edge from {source} to {target}, and must be a number.")
    # An unbound weight must not outweigh a bound one of the same edge.
    return rows.with_columns(pl.col("weight").max().over(_KEY))


def from_support(asker: Asker, explanation: Explanation, edge: NetsEdge) -> dict[NetsEdge, pl.DataFrame]:
    """For each edge, the number of ways through its inner nodes. The source counts, so no blank node travels."""
    route = edge.route
    inner = sorted({end for arc in route.path for end in arc.ends} & route.inner)
    ends = [route.start.term, route.end.term]
    augmented = augmented_query(explanation.graph, [edge], ends, raw=inner, traits=asker.traits)
    keys = tuple(column for column in augmented.columns if column not in inner)
    count = f"{MADE_UP}_support"
    ways = Select(augmented.where, tuple(augmented.columns), distinct=True)
    counted = Select(Group((ways,)), (*keys, Bind(Expression.of("COUNT ( * )"), count)), aggregated=True, group_by=keys)
    answer = Answer(augmented, asker.rows(Group((counted,)), [*keys, count]))
    weight = text_of(pl.col(count)).cast(pl.Float64).sum()
    return {found.edge: found.rows.group_by(_KEY).agg(weight=weight) for found in found_edges(answer, edge)}
