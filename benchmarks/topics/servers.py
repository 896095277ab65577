"""The angiogenesis query on Jena's engine: the slowest of 10 shuffles, beside the best fixed order.

owlnets' time has its probes, its planning and the reading of the answer. The other side sends one
query and parses its JSON. Its order is the faster of the published one and the one that the
planner finds on a local store, both held with `OPTIONAL {}`, since Jena does not finish otherwise.
That time is the best of three runs. Each shuffle runs once, after one more has warmed the JVM.
"""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

import requests

import owlnets
from benchmarks.harness import Figure, Unavailable, seconds, shared
from benchmarks.topics.planner import joined_in_order
from owlnets.abstraction.executor import QueryExecutor
from owlnets.query import read_query
from owlnets.query.syntax import Filter, Group, Query, Triple, patterns
from owlnets.query.text import Writer
from tests.plugins import servers_java

COLUMNS = ["?process", "?protein", "?partner"]


def compare(name: str, query: Query, orders: list[list[Triple]], url: str, shuffles: int) -> Figure:
    filters = [each for each in query.select.where.elements if isinstance(each, Filter)]

    def by_hand(triples: list[Triple]) -> float:
        write = Writer(query.prefixes).element
        body = " ".join([" OPTIONAL {} ".join(map(write, triples)), *map(write, filters)])
        text = f"{query.prologue} SELECT DISTINCT {' '.join(COLUMNS)} {{ {body} }}"
        return seconds(lambda: requests.post(url, {"query": text}, timeout=120).json())

    def planned(seed: int) -> float:
        where = Group((*random.Random(seed).sample(orders[0], len(orders[0])), *filters))
        return seconds(lambda: QueryExecutor(query, owlnets.open(url)).rows(where, COLUMNS), 1)

    best = min(map(by_hand, orders))
    planned(-1)
    slowest = max(map(planned, range(shuffles)))
    return Figure(name, slowest, "s", "hand-written order", best, "at most 2", slowest <= 2 * best)


def measure(quick: bool) -> Iterator[Figure]:
    if not servers_java.is_installed():
        raise Unavailable(servers_java.NEEDS)
    query, data = (
        read_query(shared("angiogenesis/angiogenesis.rq")),
        shared("angiogenesis/kb.nt.gz"),
    )
    where = query.select.where
    orders = [
        joined_in_order(patterns(where)),
        patterns(QueryExecutor(query, owlnets.open(data)).planned(where)),
    ]
    with tempfile.TemporaryDirectory() as folder, servers_java.front(Path(folder)) as base:
        for dataset, name in (("memory", "Jena, in memory"), ("tdb", "Jena, TDB2 on disk")):
            url = servers_java.Jena.at(base, dataset).load(data).url
            yield compare(name, query, orders, url, 2 if quick else 10)
