"""Read tables as people save them, and write tables that a spreadsheet shows as text."""

from owlnets.tables.frames import as_frame
from owlnets.tables.parquet import parse_parquet
from owlnets.tables.reading import read_table
from owlnets.tables.table import NUMBER, Table, flattened, heading_of, pick, table_of
from owlnets.tables.writing import (
    EXTENSIONS,
    separator_of,
    write_blocks,
    write_delimited,
    write_table,
)

__all__ = [
    "EXTENSIONS",
    "NUMBER",
    "Table",
    "as_frame",
    "flattened",
    "heading_of",
    "parse_parquet",
    "pick",
    "read_table",
    "separator_of",
    "table_of",
    "write_blocks",
    "write_delimited",
    "write_table",
]
