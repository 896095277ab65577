"""Links as a spreadsheet that a curator fills in, and a review that a new list must not replace."""

import re

import polars as pl

from owlnets import files, tables
from owlnets.errors import InputError, counted, warn
from owlnets.files import FilePath
from owlnets.network import Links, Network, read_links
from owlnets.network.decisions import (
    ACCEPTED,
    FULL_SCORE,
    REJECTED,
    as_review,
    is_worked_on,
    short_score,
)
from owlnets.network.links import SIMILARITY
from owlnets.tables.xlsx import Layout, read_sheet, write_sheet

_ENDS = ("source", "target")
# What a curator reads and fills in, in the sheet's order, with each width in characters.
_WIDTHS = {
    "source_label": 24,
    "relation_label": 16,
    "target_label": 24,
    "source_definition": 38,
    "target_definition": 38,
    "score": 9,
    "decision": 12,
    "reviewer": 14,
    "reference": 16,
    "note": 24,
    "status": 12,
    "reason": 40,
    "evidence": 70,
}
_LAYOUT = Layout(
    widths=_WIDTHS,
    frozen=("source_label", "relation_label", "target_label"),
    hidden=("evidence_data", "parameters", FULL_SCORE),
    choices={"decision": {ACCEPTED: "#C6EFCE", REJECTED: "#FFC7CE"}},
)
_HEAD_BYTES = 1 << 16
_SIGN_OF_REVIEW = re.compile(
    r'(?im)(^|[\t,;|])[\ufeff" ]*(decision|accept(ed)?|reject(ed)?)[" ]*([\t,;|\r]|$)'
)


def write(links: Links, path: FilePath, network: Network | None) -> None:
    """An .xlsx file is laid out for review, unless it holds similarities with no decisions."""
    links = _with_earlier_work(links, path)
    table = links.saved_table
    are_similarities = len(links) and table["edge_type"].eq_missing(SIMILARITY).all()
    if files.extension(path) == ".xlsx" and ("decision" in table.columns or not are_similarities):
        _write_sheet(as_review(table), path, network)
    else:
        tables.write_table(table, path)


def _write_sheet(table: pl.DataFrame, path: FilePath, network: Network | None) -> None:
    table = _described(table, network) if network else table
    table = table.with_columns(
        short_score(pl.col("score")), pl.col("score").cast(pl.String).alias(FULL_SCORE)
    )
    first = [name for name in _WIDTHS if name in table.columns]
    last = [name for name in _LAYOUT.hidden if name in table.columns]
    with files.writing(path) as file:
        write_sheet([table.select(*first, pl.exclude(*first, *last), *last)], file, path, _LAYOUT)


def _described(links: pl.DataFrame, network: Network) -> pl.DataFrame:
    """With the labels and definitions that it lacks. A node with no label shows its short name."""
    found = network.labelled(links.select("source", "relation", "target", "edge_type"))
    for end in _ENDS:
        short = pl.Series(map(network.curies.brief, links[end]), dtype=pl.String)
        found = found.with_columns(pl.col(f"{end}_label").fill_null(short))
        if "definition" in network.nodes.columns:
            texts = network.nodes.select(**{end: "iri", f"{end}_definition": "definition"})
            found = found.join(texts, on=end, how="left", maintain_order="left")
    return links.with_columns(
        links[column.name].fill_null(column) if column.name in links.columns else column
        for column in found.select("^.*_(label|definition)$")
        if column.count()
    )


def _with_earlier_work(links: Links, path: FilePath) -> Links:
    """A new list, after the rows that a curator worked on in the file that it is to replace."""
    if "decision" in links.table.columns or not is_review(path):
        return links
    try:
        earlier = read_links(path, links.network)
    except InputError as error:
        raise InputError(
            f"{path} holds a review that cannot be read, so it is left as it is. {error}"
        ) from None
    kept = Links(as_review(earlier.saved_table), network=links.network).filter(is_worked_on())
    if not len(kept):
        return links
    rows = counted(len(kept), "reviewed row")
    warn(f"{files.path_of(path).name} keeps its {rows}. The new links follow.")
    new = tables.flattened(links.saved_table).filter(~links.is_among(kept))
    return Links(pl.concat([kept.table, new], how="diagonal_relaxed"), network=links.network)


def is_review(path: FilePath) -> bool:
    """Whether the file is there, and has decisions or their column. It reads only the start."""
    if not files.path_of(path).is_file():
        return False
    try:
        if files.extension(path) == ".xlsx":
            start = read_sheet(path).head(1000).write_csv()
        elif files.extension(path) == ".parquet":
            start = ",".join(pl.read_parquet_schema(files.path_of(path)))
        else:
            with files.reading(path) as file:
                start = file.read(_HEAD_BYTES).decode(errors="replace").replace("\0", "")
    except (InputError, pl.exceptions.PolarsError):
        return False
    return _SIGN_OF_REVIEW.search(start) is not None
