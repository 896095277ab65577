"""Which graphs a query reads: the user's, and those of write-back runs."""

from collections.abc import Iterable, Sequence

import pyoxigraph as ox

from owlnets.network.vocabulary import PROMOTION_PREFIX, RUN_PREFIX
from owlnets.query.syntax import From

EMPTY_GRAPH = "urn:owlnets:empty:"


def is_run(graph: str) -> bool:
    return graph.startswith(RUN_PREFIX)


def is_promotion(graph: str) -> bool:
    return graph.startswith(PROMOTION_PREFIX)


def is_written(graph: str) -> bool:
    """Whether owlnets wrote this graph. Such graphs are added to any that the user chooses."""
    return is_run(graph) or is_promotion(graph)


def holds_run(graph: object) -> bool:
    return isinstance(graph, ox.NamedNode) and is_run(graph.value)


def clauses(keyword: str, graphs: Iterable[str]) -> tuple[From, ...]:
    return tuple(From(keyword, graph) for graph in graphs)


def with_runs(dataset: Sequence[From], runs: Sequence[str]) -> tuple[From, ...]:
    """The user's FROM and FROM NAMED, plus the runs, so that a query sees what was written."""
    added = (From(clause.keyword, run) for clause in dataset for run in runs)
    return tuple(dict.fromkeys([*dataset, *added]))


def without_runs(dataset: Sequence[From]) -> tuple[From, ...]:
    """The user's clauses, with each run that they name swapped for a graph that holds nothing."""
    return tuple(
        From(keyword, EMPTY_GRAPH if is_run(graph) else graph) for keyword, graph in dataset
    )
