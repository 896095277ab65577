"""What a run says of itself in PROV-O, and how runs are shown."""

from collections.abc import Iterable
from datetime import UTC, datetime

import polars as pl

from owlnets.network.edge_types import Triple
from owlnets.network.vocabulary import owl
from owlnets.version import __version__
from owlnets.writeback import terms
from owlnets.writeback.owl import Owl, as_table
from owlnets.writeback.records import Run
from owlnets.writeback.terms import TYPE, prov, typed


def runs_table(runs: Iterable[Run]) -> pl.DataFrame:
    columns = {
        "run": str,
        "state": str,
        "links": int,
        "method": str,
        "started": str,
        "version": str,
    }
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
    table = pl.concat([as_table(activity), filled.table, generated]).sort(
        "link", maintain_order=True
    )
    return Owl(table, filled.links, filled.run, filled.prefixes)


def _carries_evidence() -> pl.Expr:
    subject = pl.col("subject")
    return subject.is_in(
        subject.filter(pl.col("predicate").is_in([terms.SCORE, terms.METHOD])).implode()
    )


def beginning(run: str) -> list[Triple]:
    """Goes in first and alone, since some servers can stop halfway through a request."""
    return [(f"<{run}>", terms.FORMAT, typed(terms.FORMAT_VERSION, "integer"))]


def ending(run: str) -> list[Triple]:
    return [(f"<{run}>", terms.ENDED, _now())]


def _now() -> str:
    return typed(datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), "dateTime")
