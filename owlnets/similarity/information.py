"""Information content: from annotations, from the hierarchy alone, or from the user's table."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from owlnets.arguments import TableLike
from owlnets.errors import InputError, choose, counted, listing, warn
from owlnets.network.annotations import Annotations
from owlnets.network.hierarchy import Hierarchy, incidence
from owlnets.network.term_names import term_rows
from owlnets.similarity.overlap import Scores, sizes
from owlnets.tables import Table, TableSchema, as_frame, read_table

_TABLE = TableSchema(
    {"term": "id iri curie term_id", "ic": "information_content ic_value score value"},
    ("term", "ic"),
)


def corpus_totals(annotations: Annotations) -> Scores:
    """N for each term: how many items are annotated in its aspect, or at all where none is."""
    size, aspect = annotations.hierarchy.size, annotations.hierarchy.aspect
    reached = annotations.direct @ incidence(np.arange(size), aspect, (size, size))
    totals = np.bincount(reached.indices, minlength=size)[aspect].astype(float)
    return np.where(totals > 0, totals, annotations.items.height)


def from_corpus(annotations: Annotations) -> Scores:
    """−ln P(t). A term with no annotation counts as having one, so IC never falls downward."""
    items = np.bincount(annotations.propagated.indices, minlength=annotations.hierarchy.size)
    return np.log(corpus_totals(annotations) / np.maximum(items, 1))


def seco(hierarchy: Hierarchy) -> Scores:
    """1 − ln(descendants + 1) / ln(terms) (Seco et al. 2004)."""
    below = np.bincount(hierarchy.ancestors.indices, minlength=hierarchy.size)
    terms = np.bincount(hierarchy.aspect[hierarchy.terms], minlength=hierarchy.size)[
        hierarchy.aspect
    ]
    return 1 - np.log(below) / np.log(np.maximum(terms, 2))


def sanchez(hierarchy: Hierarchy) -> Scores:
    """−ln((leaves / ancestors + 1) / (all leaves + 1)) (Sánchez et al. 2011)."""
    leaves = np.intersect1d(hierarchy.leaves, hierarchy.terms)
    below = np.bincount(hierarchy.ancestors[leaves].indices, minlength=hierarchy.size)
    total = np.bincount(hierarchy.aspect[leaves], minlength=hierarchy.size)[hierarchy.aspect]
    return np.log((total + 1) / (below / sizes(hierarchy.ancestors) + 1))


INTRINSIC: dict[str, Callable[[Hierarchy], Scores]] = {"seco": seco, "sanchez": sanchez}


def information_content(
    source: TableLike | Mapping[str, float] | None,
    hierarchy: Hierarchy,
    annotations: Annotations | None,
) -> tuple[str, Scores]:
    """The source's name and each term's IC, by "corpus", "seco", "sanchez" or a table.

    The default is the corpus if there is one, or `seco`.
    """
    if source is None:
        source = "corpus" if annotations else "seco"
    if not isinstance(source, str) or Path(source).suffix or Path(source).is_file():
        table = _as_table(source)
        return Path(table.name).name, from_table(table, hierarchy)
    name = choose("source of information content", source, ["corpus", *INTRINSIC])
    if name in INTRINSIC:
        return name, INTRINSIC[name](hierarchy)
    if annotations is None:
        raise InputError(
            "Information content from a corpus needs annotations. Give some, "
            "or choose seco or sanchez."
        )
    return name, from_corpus(annotations)


def _as_table(source: TableLike | Mapping[str, float]) -> Table:
    if isinstance(source, str | os.PathLike):
        return read_table(source, _TABLE, knows=lambda cell: False)
    if isinstance(source, Mapping):
        source = pl.DataFrame(
            {"term": list(map(str, source)), "ic": list(map(str, source.values()))}
        )
    if (frame := as_frame(source)) is None or frame.width < 2:
        raise InputError(
            "ic is corpus, seco, sanchez, or a file, a DataFrame or a dict of term and IC."
        )
    return read_table(frame, _TABLE, name="the table of IC")


def from_table(table: Table, hierarchy: Hierarchy) -> Scores:
    """A table of term and IC. No term gets less than an ancestor, which keeps measures bounded."""
    given = _read_values(table, hierarchy)
    above = hierarchy.ancestors
    values = np.maximum.reduceat(np.nan_to_num(given)[above.indices], above.indptr[:-1])
    lacking, raised = int(np.isnan(given[hierarchy.terms]).sum()), int((values > given).sum())
    if lacking or raised:
        warn(
            f"{table.name} lacks {counted(lacking, 'term')} and rates {raised:,} below an "
            "ancestor. Each takes the information content of its most informative ancestor."
        )
    return values


def _read_values(table: Table, hierarchy: Hierarchy) -> Scores:
    term, ic = _TABLE.required
    table.filled(ic)
    values = table.numbers(ic)
    table.refuse((values < 0) | (values > 1000), ic, "is not between 0 and 1,000")
    found = list(map(term_rows(hierarchy.network, table.filled(term)).get, table.cells[term]))
    rows = pl.DataFrame(
        {"row": pl.Series(found, dtype=pl.Int64), "ic": values, "typed": table.cells[term]}
    )
    clash = pl.col("row").is_not_null() & (pl.col("ic") != pl.col("ic").first().over("row"))
    table.refuse(rows.select(clash).to_series(), term, "already has another value")
    known, unknown = rows.drop_nulls("row"), rows.filter(pl.col("row").is_null())["typed"]
    if known.is_empty():
        raise InputError(
            f"{table.name} names no term of this ontology. It needs the columns 'term' and 'ic'."
        )
    if len(unknown):
        rows_dropped = counted(len(unknown), "row")
        warn(
            f"Dropped {rows_dropped} of {table.name} on obsolete or unknown terms "
            f"({listing(unknown, 3)})."
        )
    given = np.full(hierarchy.size, np.nan)
    given[known["row"].to_numpy()] = known["ic"].to_numpy()
    return given
