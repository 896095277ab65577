"""What the writers of GraphML and GEXF share."""

import polars as pl

from owlnets.formats.markup import around

_ESCAPES = {
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    '"': "&quot;",
    "\n": "&#10;",
    "\r": "&#13;",
    "\t": "&#9;",
}
_NOT_IN_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
NODE_ID = around('<node id="', pl.col("iri"), '"')
ENDS = (around(' source="', pl.col("source"), '"'), around(' target="', pl.col("target"), '"'))


def escaped(table: pl.DataFrame) -> pl.DataFrame:
    """The table with its text, and its headings, fit to stand in XML."""
    safe = pl.DataFrame(
        [_escaped(column) if column.dtype == pl.String else column for column in table]
    )
    safe.columns = _escaped(pl.Series(table.columns)).to_list()
    return safe


def type_of(column: pl.Series) -> str:
    return (
        "boolean"
        if column.dtype == pl.Boolean
        else "double"
        if column.dtype == pl.Float64
        else "string"
    )


def _escaped(texts: pl.Series) -> pl.Series:
    # Most columns need nothing, and looking is much quicker than copying.
    if not texts.str.contains(f"[{''.join(_ESCAPES)}]|{_NOT_IN_XML}").any():
        return texts
    return texts.str.replace_many(_ESCAPES).str.replace_all(_NOT_IN_XML, "\ufffd")
