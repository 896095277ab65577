"""Which graphs a query reads: the user's, and those of write-back runs."""

import re
from collections.abc import Iterable, Sequence

import pyoxigraph as ox

from owlnets.network.vocabulary import RUN_PREFIX

EMPTY_GRAPH = "urn:owlnets:empty:"

_CLAUSE = re.compile(r"#[^\n]*|FROM(\s+NAMED(?![\w.-]*:))?\s*(<[^>]*>|[^\s#]+)", re.IGNORECASE)


def is_run(graph: str) -> bool:
    return graph.startswith(RUN_PREFIX)


def holds_run(graph: object) -> bool:
    return isinstance(graph, ox.NamedNode) and is_run(graph.value)


def clauses(keyword: str, graphs: Iterable[str]) -> str:
    return " ".join(f"{keyword} <{graph}>" for graph in graphs)


def with_runs(dataset: str, runs: Sequence[str]) -> str:
    """The user's FROM and FROM NAMED clauses, each kind extended by the runs, so that what was written comes back."""
    named = _named_by(dataset)
    kinds = dict.fromkeys(keyword for keyword, _ in named)
    added = [(keyword, f"<{run}>") for keyword in kinds for run in runs]
    return " ".join(f"{keyword} {graph}" for keyword, graph in dict.fromkeys([*named, *added]))


def without_runs(dataset: str) -> str:
    """The user's clauses, with each run that they name swapped for a graph that holds nothing."""
    return dataset.replace(f"<{RUN_PREFIX}", f"<{EMPTY_GRAPH}")


def _named_by(dataset: str) -> list[tuple[str, str]]:
    return [
        ("FROM NAMED" if named else "FROM", graph)
        for named, graph in _CLAUSE.findall(dataset)
        if graph
    ]
