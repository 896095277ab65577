"""What the writers of graph files share: the attributes to write, and lines of text made a column
at a time."""

import io
from typing import IO

import polars as pl

from owlnets import tables
from owlnets.formats.rows import edge_rows
from owlnets.network.network import Network


def attribute_tables(network: Network) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Nodes and edges with text, floats and flags only. A column with nothing in it is left out."""
    nodes = tables.flattened(network.nodes)
    edges = edge_rows(network).drop("source_label", "target_label")
    return _filled(nodes, ["iri", "label"]), _filled(
        edges, ["source", "target", "relation_label", "weight"]
    )


def around(before: str, value: pl.Expr, after: str) -> pl.Expr:
    """Null where the value is, so that `write_lines` leaves it out."""
    return pl.concat_str(pl.lit(before), value, pl.lit(after))


def write_lines(file: IO[bytes], table: pl.DataFrame, *parts: str | pl.Expr) -> None:
    """One line for each row. A string stands for itself."""
    line = pl.concat_str(
        [pl.lit(part) if isinstance(part, str) else part for part in parts], ignore_nulls=True
    )
    for block in table.iter_slices(50_000):
        buffer = io.BytesIO()
        block.select(line).write_csv(buffer, include_header=False, quote_style="never")
        file.write(buffer.getbuffer())


def _filled(table: pl.DataFrame, always: list[str]) -> pl.DataFrame:
    return pl.DataFrame(
        [
            column
            if column.dtype == pl.Boolean
            else column.cast(pl.Float64 if column.dtype.is_numeric() else pl.String)
            for column in table
            if column.name in always or column.null_count() < table.height
        ]
    )
