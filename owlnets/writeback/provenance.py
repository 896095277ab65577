"""Runs as a target records them: PROV-O on the way in, `Run` on the way out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from owlnets.errors import InputError
from owlnets.network.edge_types import Triple
from owlnets.network.vocabulary import RUN_PREFIX, owl
from owlnets.version import __version__
from owlnets.writeback import terms
from owlnets.writeback.filling import as_table
from owlnets.writeback.owl import Owl
from owlnets.writeback.terms import TYPE, prov, typed

if TYPE_CHECKING:
    from owlnets.writeback.targets import Target

RUN_NAME = re.compile(re.escape(RUN_PREFIX) + "[0-9a-f]+")


class Run(str):
    """A run's IRI, with what its target records of it. A run that is not `complete` was cut off, or not written."""

    complete: bool = False
    link_count: int | None = None
    triple_count: int | None = None
    methods: tuple[str, ...] = ()
    started: str | None = None
    version: str | None = None
    parameters: str | None = None
    query: str | None = None

    def __new__(cls, iri: str, **facts: Any) -> Self:
        run = super().__new__(cls, iri)
        vars(run).update(facts)
        return run


def runs_table(runs: Iterable[Run]) -> pl.DataFrame:
    columns = {"run": str, "state": str, "links": int, "method": str, "started": str, "version": str}
    rows = [
        (
            str(run),
            "complete" if run.complete else "incomplete",
            run.link_count,
            ", ".join(run.methods),
            run.started,
            run.version,
        )
        for run in runs
    ]
    return pl.DataFrame(rows, schema=columns, orient="row")


def read_run(target: Target, name: str) -> tuple[Run | None, int]:
    """The run in this graph, if it is one, and the number of triples that the graph holds now."""
    size, facts = target.size(name), sorted(target.about(name))
    first = dict(reversed(facts))
    numbers = {predicate: int(value) for predicate, value in first.items() if value.isdecimal()}
    if terms.FORMAT not in numbers or not RUN_NAME.fullmatch(name):
        return None, size
    if numbers[terms.FORMAT] > terms.FORMAT_VERSION:
        raise InputError(f"The run {name} was written by a later release of owlnets. Upgrade owlnets.")
    expected = numbers.get(terms.TRIPLE_COUNT)
    run = Run(
        name,
        complete=terms.ENDED in first and expected is not None and size >= expected,
        link_count=numbers.get(terms.LINK_COUNT),
        triple_count=expected,
        methods=tuple(value for predicate, value in facts if predicate == terms.METHOD),
        started=first.get(terms.STARTED),
        version=first.get(terms.VERSION),
        parameters=first.get(terms.PARAMETERS),
        query=first.get(terms.QUERY),
    )
    return run, size


def with_provenance(filled: Owl) -> Owl:
    """All that goes in a run's graph, but for `ending`."""
    run, agent = f"<{filled.run}>", f"<{filled.run}#software>"
    activity = [
        (run, TYPE, prov("Activity")),
        (run, terms.STARTED, _now()),
        (run, prov("wasAssociatedWith"), agent),
        (agent, TYPE, prov("SoftwareAgent")),
        (agent, terms.VERSION, terms.text(__version__)),
        (terms.TRIPLE_COUNT, TYPE, owl("AnnotationProperty")),
    ]
    generated = filled.table.filter(pl.col("predicate") == terms.MARK, _carries_evidence())
    generated = generated.with_columns(predicate=pl.lit(prov("wasGeneratedBy")))
    total = len(filled) + len(activity) + generated.height + len(ending(run)) + 1
    activity.append((run, terms.TRIPLE_COUNT, typed(total, "integer")))
    table = pl.concat([as_table(activity), filled.table, generated]).sort("link", maintain_order=True)
    return Owl(table, filled.links, filled.run, filled.prefixes)


def _carries_evidence() -> pl.Expr:
    subject = pl.col("subject")
    return subject.is_in(subject.filter(pl.col("predicate").is_in([terms.SCORE, terms.METHOD])).implode())


def beginning(run: str) -> list[Triple]:
    """Goes in first and alone, since some servers can stop halfway through a request."""
    return [(f"<{run}>", terms.FORMAT, typed(terms.FORMAT_VERSION, "integer"))]


def ending(run: str) -> list[Triple]:
    return [(f"<{run}>", terms.ENDED, _now())]


def _now() -> str:
    return typed(datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), "dateTime")
