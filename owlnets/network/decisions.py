"""The columns that make a table of links a review."""

from dataclasses import replace

import polars as pl

from owlnets.errors import warn
from owlnets.tables import Table

REVIEW_COLUMNS = ("decision", "reviewer", "reference", "note")
ACCEPTED, REJECTED = "accepted", "rejected"
# A sheet shows a short `score`, and keeps every digit here, as text.
FULL_SCORE = "full_score"

_DECISIONS = {
    **dict.fromkeys((ACCEPTED, "accept", "yes", "y"), ACCEPTED),
    **dict.fromkeys((REJECTED, "reject", "no", "n"), REJECTED),
    **dict.fromkeys(("open", "undecided", ""), ""),
}


def decisions_in(table: Table) -> pl.Series:
    """Accepted, rejected or null for each row. An unknown word is an error, not an approval."""
    if not table.column("decision"):
        return pl.repeat(None, table.cells.height, dtype=pl.String, eager=True).alias("decision")
    words = _words(table.cells["decision"])
    table.refuse(~words.is_in(list(_DECISIONS)), "decision", "is not accepted, rejected or empty")
    return words.replace(_DECISIONS).replace("", None)


def with_decisions(table: Table) -> Table:
    """With each decision in its standard word, also where the column has another name."""
    if not table.column("decision"):
        named = (name for name in table.free if _holds_decisions(table.cells[name]))
        if (column := next(named, None)) is None:
            return table
        warn(f"{table.name}: the column {column!r} was read as the decisions.")
        table = table.with_roles({"decision": column})
    return replace(table, cells=table.cells.with_columns(decisions_in(table)))


def is_worked_on() -> pl.Expr:
    """The rows of a review in which a curator wrote anything."""
    return pl.any_horizontal(pl.col(REVIEW_COLUMNS).is_not_null())


def as_review(links: pl.DataFrame) -> pl.DataFrame:
    """With all four columns as text, empty where the table lacks them."""
    empty = {name: pl.lit(None) for name in REVIEW_COLUMNS if name not in links.columns}
    text = pl.col(REVIEW_COLUMNS).cast(pl.String).str.strip_chars().replace("", None)
    return links.with_columns(**empty).with_columns(text)


def short_score(score: pl.Expr) -> pl.Expr:
    return score.round_sig_figs(3)


def with_full_scores(links: pl.DataFrame) -> pl.DataFrame:
    """A score that was changed in the sheet stays as it was typed."""
    if not {"score", FULL_SCORE} <= set(links.columns):
        return links
    score, full = pl.col("score"), pl.col(FULL_SCORE).cast(pl.Float64, strict=False)
    restored = pl.when(short_score(full).is_close(score)).then(full).otherwise(score)
    return links.with_columns(score=restored).drop(FULL_SCORE)


def _words(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.to_lowercase().fill_null("")


def _holds_decisions(cells: pl.Series) -> bool:
    words = _words(cells)
    is_plain = words.is_in([ACCEPTED, REJECTED, "accept", "reject"])
    return is_plain.any() and not cells.name.endswith(("label", "name"))
