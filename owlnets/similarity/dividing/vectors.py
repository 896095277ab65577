"""A vector for each term: from its ancestors, words and items, or from the user's table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from owlnets import tables
from owlnets.arguments import TableLike
from owlnets.errors import InputError, counted, listing, warn
from owlnets.network.annotations import Annotations
from owlnets.network.hierarchy import Hierarchy, Rows, incidence
from owlnets.network.term_names import term_rows
from owlnets.similarity.dividing.pairs import Floats
from owlnets.similarity.matrices import unit_rows
from owlnets.tables.headings import ROW_NUMBERS

_TERM_HEADINGS = ("term", "id", "iri", "curie", "term_id", "node")
_TEXT_HEADINGS = ("label", "name", "term_label")
_FLAGS = {"True": "1", "TRUE": "1", "true": "1", "False": "0", "FALSE": "0", "false": "0"}
# Not 0, so that a term that shares nothing still has a place.
_OWN_FEATURE = 0.1
# Scripts that put no spaces between words count a character at a time.
_WORD = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w&&[^_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+"
)
FeaturesLike = TableLike | Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Terms:
    """Some `rows` of one ontology, and the `heads` of its branches."""

    hierarchy: Hierarchy
    rows: Rows
    heads: Rows
    annotations: Annotations | None

    @property
    def nodes(self) -> pl.DataFrame:
        return self.hierarchy.network.nodes[self.rows]


def _structure(terms: Terms) -> pl.DataFrame:
    """Each term's ancestors, less the heads and all above them, which give away its class."""
    ancestors = terms.hierarchy.ancestors
    cells = ancestors[terms.rows].tocoo()
    kept = ~np.isin(cells.col, ancestors[terms.heads].indices)
    iris = terms.hierarchy.network.nodes["iri"]
    return pl.DataFrame({"term": cells.row[kept], "feature": iris.gather(cells.col[kept])})


def _labels(terms: Terms) -> pl.DataFrame:
    """The words of the label and synonyms, or else of the IRI's end, with camelCase split."""
    nodes = terms.nodes
    label = pl.coalesce("label", pl.col("iri").str.extract(r"([^/#]+)$"))
    texts = pl.concat_list(label, *(["synonyms"] if "synonyms" in nodes.columns else []))
    spaced = texts.list.join(" ").str.replace_all(r"(\p{Ll}{2})(\p{Lu})", "$1 $2")
    words = nodes.select(feature=spaced.str.to_lowercase().str.extract_all(_WORD))
    return words.with_row_index("term").explode("feature").drop_nulls()


def _annotations(terms: Terms) -> pl.DataFrame:
    """The items annotated to the term or below it, by symbol, which two files can share."""
    if terms.annotations is None:
        raise InputError(
            "Vectors from annotations need an annotation file for each ontology (--annotations)."
        )
    cells = terms.annotations.propagated[:, terms.rows].tocoo()
    names = terms.annotations.items.select(pl.coalesce("symbol", "id")).to_series()
    return pl.DataFrame({"term": cells.col, "feature": names.gather(cells.row)})


VECTORS: dict[str, Callable[[Terms], pl.DataFrame]] = {
    "structure": _structure,
    "labels": _labels,
    "annotations": _annotations,
}


def built_vectors(
    ontologies: Sequence[Terms], vector_types: Sequence[str]
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Vectors for each ontology's terms in turn: those for cosine, and those to learn from.

    Rare features tell a term's neighbours, so cosine takes TF-IDF. A class is told by what many of
    its terms share.
    """
    starts = np.cumsum([0, *(len(terms.rows) for terms in ontologies)])
    blocks = []
    for vector_type in vector_types:
        cells = pl.concat(
            VECTORS[vector_type](terms).with_columns(pl.col("term").cast(pl.Int64) + start)
            for terms, start in zip(ontologies, starts, strict=False)
        )
        features = cells["feature"].unique().sort()
        columns = cells["feature"].cast(pl.Enum(features)).to_physical()
        blocks.append(
            incidence(cells["term"], columns, (starts[-1], max(1, len(features)))).astype(
                np.float64
            )
        )
    return _joined(map(_by_rarity, blocks)), _joined(map(_by_reach, blocks))


def _by_rarity(marks: sparse.csr_array) -> sparse.csr_array:
    """Smoothed inverse document frequency: 1 + ln((1 + terms) / (1 + terms with the feature))."""
    return unit_rows(
        marks @ sparse.diags_array(1 + np.log((1 + marks.shape[0]) / (1 + marks.sum(axis=0))))
    )


def _by_reach(marks: sparse.csr_array) -> sparse.csr_array:
    """A feature weighs ln(terms that have it). A term's own features only lead to overfitting."""
    reach = np.log(np.maximum(marks.sum(axis=0), 1))
    return unit_rows(marks @ sparse.diags_array(np.maximum(reach, _OWN_FEATURE)))


def _joined(blocks: Iterable[sparse.csr_array]) -> sparse.csr_array:
    """Side by side, with length 1 (or 0). Each kind weighs the same."""
    return unit_rows(sparse.hstack(list(blocks), format="csr")).sorted_indices()


def given_vectors(ontologies: Sequence[Terms], features: FeaturesLike) -> Floats:
    """The user's vectors for each ontology's terms in turn; NaN where there is none."""
    name, typed, values = _read_features(features)
    placed, matched = [], np.zeros(len(typed), bool)
    for terms in ontologies:
        found = term_rows(terms.hierarchy.network, typed)
        rows = pl.Series([found[term] for term in typed], dtype=pl.Int64).fill_null(-1).to_numpy()
        known = rows >= 0
        if not np.isin(rows, terms.rows).any():
            raise InputError(
                f"No row of {name} is for one of the ontology's terms. "
                f"It names {listing(typed, 3)}, and the ontology "
                f"{listing(terms.nodes['iri'].head(3))}. Put the terms in the first column."
            )
        if len(repeated := typed.filter(known & pl.Series(rows).is_duplicated().to_numpy())):
            raise InputError(
                f"{name} has several rows for one term: {listing(repeated, 4)}. Keep one of them."
            )
        vectors = np.full((terms.hierarchy.size, values.shape[1]), np.nan)
        vectors[rows[known]] = values[known]
        placed.append(vectors[terms.rows])
        matched |= known
    if len(unknown := typed.filter(~matched)):
        warn(
            f"Dropped {counted(len(unknown), 'row')} of {name} on unknown terms: "
            f"{listing(unknown, 3)}."
        )
    return np.vstack(placed)


def _is_text(cells: pl.Series) -> bool:
    """Words, such as a remark. NaN and inf are numbers, and are refused as such."""
    return (
        bool(len(cells))
        and (cells.str.contains(r"^\p{L}") & cells.cast(pl.Float64, strict=False).is_null()).all()
    )


def _feature_table(features: FeaturesLike) -> tables.Table:
    if isinstance(features, Mapping):
        if len(set(map(len, features.values()))) != 1:
            raise InputError("A dict of features needs a vector for each term, all of one length.")
        features = pl.DataFrame(
            [(str(term), *map(float, vector)) for term, vector in features.items()], orient="row"
        )
    table = tables.read_table(features, _FEATURES, lambda cell: False, name="the features")
    cells, first = table.cells, table.cells.head(1).select("term", *table.free).rows()
    if not table.has_header and first and _is_heading(first[0]):
        table = table.filter(pl.int_range(cells.height, eager=True) > 0)
    return replace(table, cells=table.cells.with_columns(pl.all().replace(_FLAGS)))


def _term_column(table: tables.Table, knows: object) -> dict[str, str]:
    return {"term": table.column(*_TERM_HEADINGS) or table.cells.columns[0]}


_FEATURES = tables.TableSchema({"term": " ".join(_TERM_HEADINGS)}, ("term",), _term_column)


def _is_heading(row: tuple[str | None, ...]) -> bool:
    """The header may be numbers: pandas' 0, 1, 2, or word2vec's counts of rows and columns."""
    count = len(row) - 1
    is_numbered = row[1:] == tuple(map(str, range(count))) and row[0] in _TERM_HEADINGS
    return is_numbered or (
        (row[0] or "").isdecimal() and row[1:2] == (str(count),) and count > 1 and not any(row[2:])
    )


def _read_features(features: FeaturesLike) -> tuple[str, pl.Series, Floats]:
    table, term = _feature_table(features), "term"
    skipped = (*_TERM_HEADINGS, *_TEXT_HEADINGS)
    columns = [
        name for name in table.free if name not in skipped and not ROW_NUMBERS.fullmatch(name)
    ]
    if words := [column for column in columns if _is_text(table.cells[column].drop_nulls())]:
        warn(f"Left out the columns of {table.name} that hold no numbers: {listing(words)}.")
        columns = [column for column in columns if column not in words]
    if not columns or table.cells.is_empty():
        raise InputError(f"{table.name} needs a column of terms, and then columns of numbers.")
    for column in columns:
        table.filled(column)
    return (
        table.name,
        table.filled(term),
        np.column_stack([table.numbers(column) for column in columns]),
    )
