"""What a run says of itself in PROV-O, and how runs are shown."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

import polars as pl

from owlnets.network.edge_types import Triple
from owlnets.network.vocabulary import owl
from owlnets.sources import Source
from owlnets.version import __version__
from owlnets.writeback import terms
from owlnets.writeback.owl import TRIPLE_COLUMNS, Owl, as_table
from owlnets.writeback.records import Run, time_properties
from owlnets.writeback.targets import Target
from owlnets.writeback.terms import TYPE, prov, typed

# The graphs of a store are one ontology, which can have only one header.
_IS_HEADER = (pl.col("object") == owl("Ontology")) & pl.col("link").is_null()
_GENERATED_BY = prov("wasGeneratedBy")
_KINDS = {
    prov("Activity"): owl("Class"),
    prov("SoftwareAgent"): owl("Class"),
    prov("wasAssociatedWith"): owl("ObjectProperty"),
    terms.STARTED: owl("DatatypeProperty"),
    terms.ENDED: owl("DatatypeProperty"),
    _GENERATED_BY: owl("AnnotationProperty"),
}


def runs_table(runs: Iterable[Run]) -> pl.DataFrame:
    columns = {
        "run": str,
        "state": str,
        "links": int,
        "method": str,
        "started": str,
        "version": str,
        "holds": str,
    }
    rows = [
        (
            str(run),
            run.state,
            run.link_count,
            ", ".join(run.methods),
            run.started,
            run.version,
            "facts" if run.promoted else "predictions",
        )
        for run in runs
    ]
    return pl.DataFrame(rows, schema=columns, orient="row")


def with_provenance(filled: Owl, target: Target) -> Owl:
    """All that goes in a run's graph, but for `ending`. It keeps the target in OWL 2 DL."""
    run, agent = f"<{filled.run}>", f"<{filled.run}#software>"
    declared = _declared_in(target.source)
    activity = [
        *(triple for term in _KINDS if term not in declared for triple in _declaration(term, run)),
        (run, TYPE, prov("Activity")),
        (run, terms.STARTED, _now()),
        (run, prov("wasAssociatedWith"), agent),
        (agent, TYPE, prov("SoftwareAgent")),
        (agent, terms.VERSION, terms.text(__version__)),
        (terms.TRIPLE_COUNT, TYPE, owl("AnnotationProperty")),
        (terms.MARK, TYPE, owl("AnnotationProperty")),
    ]
    is_repeated = (pl.col("subject") == terms.MARK) & pl.col("link").is_null()
    own = filled.table.filter(~is_repeated, ~_IS_HEADER | target.runs_are_ontologies)
    generated = own.filter(pl.col("predicate") == terms.MARK, _carries_evidence())
    generated = generated.with_columns(predicate=pl.lit(_GENERATED_BY))
    if declared.get(_GENERATED_BY) == owl("ObjectProperty"):
        # As in PROV-O itself. It then cannot annotate an axiom, and the mark says the same.
        generated = generated.clear()
    removed = filled.table.height - own.height
    total = len(filled) - removed + len(activity) + generated.height + len(ending(run)) + 1
    activity.append((run, terms.TRIPLE_COUNT, typed(total, "integer")))
    table = pl.concat([as_table(activity), own, generated]).sort("link", maintain_order=True)
    return Owl(table, filled.links, filled.run, filled.prefixes)


def with_record(promoted: Owl, run: str, target: Target) -> Owl:
    """As `with_provenance` for a promotion, whose record is only annotations."""
    record = [
        *beginning(run),
        (f"<{run}>", terms.PROMOTION_STARTED, _now()),
        (f"<{run}>", terms.LINK_COUNT, typed(promoted.links.height, "integer")),
    ]
    used = [*(term for _, term, _ in record), terms.TRIPLE_COUNT, terms.PROMOTION_ENDED]
    record += [(term, TYPE, owl("AnnotationProperty")) for term in used]
    if target.runs_are_ontologies:
        record.append((f"<{run}>", TYPE, owl("Ontology")))
    own = promoted.table.filter(~_IS_HEADER)
    total = own.n_unique(TRIPLE_COLUMNS) + len(record) + len(ending(run)) + 1
    record.append((f"<{run}>", terms.TRIPLE_COUNT, typed(total, "integer")))
    return Owl(pl.concat([as_table(record), own]), promoted.links, run, promoted.prefixes)


def _declared_in(source: Source) -> dict[str, str]:
    """The PROV terms that the target declares itself. Another run's declaration can be undone."""
    found = source.find("?term", TYPE, "?kind", among=("?term", list(_KINDS)), named=["?kind"])
    if found.height and (asserted := source.asserted()):
        return _declared_in(asserted)
    return {term: kind for term, kind in sorted(found.rows()) if kind in _KINDS.values()}


def _declaration(term: str, run: str) -> list[Triple]:
    """It has a mark, or in a merged file it would pass for a term of the knowledge base."""
    axiom = f"_:{re.sub('[^A-Za-z0-9]', '', run + term.rpartition('#')[2])}"
    return [
        (term, TYPE, _KINDS[term]),
        (axiom, TYPE, owl("Axiom")),
        (axiom, owl("annotatedSource"), term),
        (axiom, owl("annotatedProperty"), TYPE),
        (axiom, owl("annotatedTarget"), _KINDS[term]),
        (axiom, terms.MARK, run),
    ]


def _carries_evidence() -> pl.Expr:
    subject = pl.col("subject")
    return subject.is_in(
        subject.filter(pl.col("predicate").is_in([terms.SCORE, terms.METHOD])).implode()
    )


def beginning(run: str) -> list[Triple]:
    """Goes in first and alone, since some servers can stop halfway through a request."""
    return [(f"<{run}>", terms.FORMAT, typed(terms.FORMAT_VERSION, "integer"))]


def ending(run: str) -> list[Triple]:
    return [(f"<{run}>", time_properties(run)[1], _now())]


def _now() -> str:
    return typed(datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), "dateTime")
