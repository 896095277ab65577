"""The slowest of 20 shuffles of a query, planning included, beside the best hand-written order.

The hand-written order runs in bare pyoxigraph, both as written and pinned with LATERAL, and the
faster counts. Both sides read the same distinct rows from a store that is already loaded. The
hand-written time is the better of two runs; each shuffle runs once.

On a chain of classes, where a walk up the hierarchy for each row is quadratic, `abstract` is timed
with its plan and without.
"""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyoxigraph as ox

import owlnets
from benchmarks.harness import Figure, seconds, shared
from benchmarks.knowledge import write_pharmacology
from owlnets.abstraction.executor import QueryExecutor
from owlnets.network.vocabulary import SUBCLASS_OF
from owlnets.query import read_query
from owlnets.query.estimates import as_lateral
from owlnets.query.syntax import Group, Triple
from owlnets.query.text import Writer

# Drugs that act on one pathway, the drugs that they interact with, and the targets of those.
PHARMACOLOGY = """PREFIX ex: <http://example.org/pharmacology/>
SELECT ?drug ?other ?otherTarget {
  ?membership owl:someValuesFrom ex:pathway7 ; owl:onProperty obo:RO_0000056 .
  ?target rdfs:subClassOf ?membership .
  ?binding owl:someValuesFrom ?target ; owl:onProperty obo:RO_0002436 .
  ?drug rdfs:subClassOf ?binding , ex:Drug .
  ?one owl:someValuesFrom ?drug ; owl:onProperty obo:RO_0000057 .
  ?interaction rdfs:subClassOf ?one , ex:DrugInteraction , ?two .
  ?two owl:someValuesFrom ?other ; owl:onProperty obo:RO_0000057 .
  ?other rdfs:subClassOf ?otherBinding .
  ?otherBinding owl:onProperty obo:RO_0002436 ; owl:someValuesFrom ?otherTarget .
}"""


def joined_in_order(triples: list[Triple]) -> list[Triple]:
    """As written, but that a pattern waits until it shares a variable with one before it."""
    done, left = triples[:1], triples[1:]
    while left:
        known = {variable for triple in done for variable in triple.variables}
        done.append(next(triple for triple in left if known & set(triple.variables)))
        left.remove(done[-1])
    return done


def compare(name: str, text: str | Path, store: ox.Store, shuffles: int) -> Figure:
    query = read_query(text)
    columns = [node.term for node in owlnets.explain(query).nodes]
    triples = [each for each in query.select.where.elements if isinstance(each, Triple)]
    rest = [each for each in query.select.where.elements if not isinstance(each, Triple)]

    def by_hand(elements: list) -> float:
        body = Writer(query.prefixes).element(Group((*elements, *rest)))
        written = f"{query.prologue} SELECT DISTINCT {' '.join(columns)} {body}"
        return seconds(lambda: store.query(written).serialize(format=ox.QueryResultsFormat.TSV), 2)

    def planned(seed: int) -> float:
        where = replace(
            query.select.where, elements=(*random.Random(seed).sample(triples, len(triples)), *rest)
        )
        return seconds(lambda: QueryExecutor(query, owlnets.open(store)).rows(where, columns), 1)

    best = min(
        by_hand(triples), by_hand([triples[0], *map(as_lateral, joined_in_order(triples)[1:])])
    )
    slowest = max(map(planned, range(shuffles)))
    return Figure(name, slowest, "s", "hand-written order", best, "at most 2", slowest <= 2 * best)


def on_a_chain(classes: int) -> Iterator[Figure]:
    store = ox.Store()
    store.extend(
        ox.Quad(
            ox.NamedNode(f"urn:c:{n + 1}"), ox.NamedNode(SUBCLASS_OF), ox.NamedNode(f"urn:c:{n}")
        )
        for n in range(classes)
    )
    for name, closure in (
        ("under its root", "?child rdfs:subClassOf* <urn:c:0>"),
        ("above its leaf", f"<urn:c:{classes}> rdfs:subClassOf* ?child"),
    ):
        query = f"SELECT ?child ?parent {{ {closure} . ?child rdfs:subClassOf ?parent }}"
        ours, unplanned = (
            seconds(partial(owlnets.abstract, query, store, plan=plan)) for plan in (True, False)
        )
        job, is_met = f"chain of {classes:,} classes, {name}", ours <= 1.5 * unplanned
        yield Figure(job, ours, "s", "--no-plan", unplanned, "at most 1.5", is_met)


def measure(quick: bool) -> Iterator[Figure]:
    shuffles = 2 if quick else 20
    yield from on_a_chain(1_000 if quick else 8_000)
    with tempfile.TemporaryDirectory() as folder:
        generated = write_pharmacology(Path(folder, "kb.nt"), 30_000 if quick else 600_000)
        for name, query, data in (
            (
                "angiogenesis",
                shared("angiogenesis/angiogenesis.rq"),
                shared("angiogenesis/kb.nt.gz"),
            ),
            ("generated drugs", PHARMACOLOGY, generated),
        ):
            owlnets.load(Path(folder, name), data)
            on_disk, in_memory = ox.Store.read_only(str(Path(folder, name))), ox.Store()
            in_memory.extend(on_disk)
            yield compare(f"{name}, in memory", query, in_memory, shuffles)
            yield compare(f"{name}, on disk", query, on_disk, shuffles)
            del on_disk
