"""Step 5: ask which concepts meet the conditions of each end, with or without an edge so far."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import polars as pl

from owlnets import progress
from owlnets.abstraction.edge_rows import concept_of
from owlnets.abstraction.executor import QueryExecutor
from owlnets.errors import SourceError, warn
from owlnets.network.candidates import SIDES, Candidates, End, Side
from owlnets.network.edge_types import EdgeType, is_iri
from owlnets.network.vocabulary import MINTED_PREFIX
from owlnets.query import Explanation
from owlnets.query.conditions import Conditions, end_conditions
from owlnets.query.edges import NetsEdge
from owlnets.query.syntax import (
    GENERATED,
    Bind,
    Expression,
    Group,
    Path,
    Select,
    Values,
    bound,
    patterns,
)

# Where an end's conditions have this many more matches than the network has nodes, only the
# network's own nodes are asked about.
MOST_FURTHER_MATCHES = 20_000
# Ends whose conditions are alike share one question. Past this many, roles decide.
MOST_QUESTIONS = 200


def find_candidates(
    executor: QueryExecutor,
    explanation: Explanation,
    edges: Sequence[tuple[NetsEdge, EdgeType]],
    nodes: pl.Series,
    describe: Callable[[list[str]], pl.DataFrame],
) -> Candidates:
    """What may stand at each end of these edges. `describe` names the concepts beyond `nodes`."""
    ends = _ends(executor, explanation, edges, nodes)
    listed = {iri for end in ends for iri in end.nodes or ()}
    unlinked = sorted(listed.difference(nodes))
    return Candidates.of(ends, describe(unlinked) if unlinked else None)


def _ends(
    executor: QueryExecutor,
    explanation: Explanation,
    edges: Sequence[tuple[NetsEdge, EdgeType]],
    nodes: pl.Series,
) -> list[End]:
    """Those whose conditions the query lets one tell."""
    conditions = _conditions(explanation, edges)
    questions = list(dict.fromkeys(each for ways in conditions.values() for each in ways))
    if len(questions) > MOST_QUESTIONS:
        return []
    try:
        with progress.task("Finding the candidates for new links", len(questions)) as advance:
            answers = {}
            for question in questions:
                answers[question] = _meeting(question, executor, nodes)
                advance(1)
    except SourceError as error:
        warn(f"New links are limited to nodes that hold an edge type's roles, since: {error}")
        return []
    return [
        End(name, side, nodes=_any_of([answers[each] for each in ways]))
        for (name, side), ways in conditions.items()
    ]


def _conditions(
    explanation: Explanation, edges: Sequence[tuple[NetsEdge, EdgeType]]
) -> dict[tuple[str, Side], list[Conditions]]:
    """For each end of each type, those of every way in which the query gives that type."""
    terms = [node.term for node in explanation.nodes]
    ways = defaultdict(list)
    for edge, kind in edges:
        for side, node in zip(SIDES, (edge.route.start, edge.route.end), strict=True):
            ways[kind.name, side].append(end_conditions(edge.route, node.term, terms))
    return {end: list(filter(None, found)) for end, found in ways.items() if None not in found}


def _any_of(answers: list[pl.Series | None]) -> list[str] | None:
    listed = [each for each in answers if each is not None]
    return pl.concat(listed).unique().sort().to_list() if len(listed) == len(answers) else None


def _meeting(conditions: Conditions, executor: QueryExecutor, nodes: pl.Series) -> pl.Series | None:
    """The IRIs that meet the conditions; None if there are no conditions."""
    if not (conditions.own or conditions.further):
        return None
    variable = conditions.variable
    tables = [executor.rows(where, [variable]) for where in _groups(conditions, executor, nodes)]
    found = pl.concat([pl.DataFrame(schema={variable: pl.String}), *tables])
    iris = found.select(concept_of(pl.col(variable))).to_series().drop_nulls()
    return iris.filter(~iris.str.starts_with(MINTED_PREFIX))


def _groups(conditions: Conditions, executor: QueryExecutor, nodes: pl.Series) -> Iterator[Group]:
    """The conditions whole if they have few matches, and otherwise for batches of the nodes."""
    variable, own = conditions.variable, Group(conditions.own)
    where = conditions.with_exists
    # With EXISTS, the cost goes by the matches of the end's own patterns alone.
    whole, counted = where, own
    dialect = executor.source.dialect
    if dialect.mistrusted(where) or not dialect.suits_long_exists:
        where = whole = counted = conditions.joined
    elif variable not in bound(own, always=True):
        whole = counted = conditions.joined
    most = len(nodes) + MOST_FURTHER_MATCHES
    can_count = variable in bound(counted, always=True)
    if executor.traits.may_page and _has_open_path(counted):
        can_count = False
    if can_count and _count(counted, executor, most + 1) <= most:
        yield whole
        return
    rows = [(f"<{iri}>",) for iri in nodes.sort() if is_iri(iri)]
    size = executor.source.dialect.values_per_query
    for start in range(0, len(rows), size):
        yield Group((Values((variable,), tuple(rows[start : start + size])), *where.elements))


def _has_open_path(where: Group) -> bool:
    """A server follows a path that has no start from all its nodes, whatever the LIMIT."""
    triples = patterns(where)
    paths = [
        each for each in triples if isinstance(each.predicate, Path) and len(each.variables) == 2
    ]
    started = {name for each in triples if each not in paths for name in each.variables}
    return any(started.isdisjoint(each.variables) for each in paths)


def _count(where: Group, executor: QueryExecutor, limit: int) -> int:
    count = f"{GENERATED}_matches"
    some = Select(where, tuple(sorted(bound(where))), distinct=True, limit=limit)
    total = Select(Group((some,)), (Bind(Expression.of("COUNT ( * )"), count),), aggregated=True)
    found = executor.rows(Group((total,)), [count], most=1)[count].drop_nulls()
    return int(found[0].split('"')[1]) if len(found) else 0
