"""Read tables as people save them, and write tables that a spreadsheet shows as text."""

from owlnets.tables.columns import Columns, TableFile
from owlnets.tables.frames import as_frame
from owlnets.tables.headings import end_columns
from owlnets.tables.lists import read_items, read_names
from owlnets.tables.parquet import parse_parquet
from owlnets.tables.phenopackets import read_findings
from owlnets.tables.reading import DENIAL, NEGATED, TableSchema, read_table
from owlnets.tables.table import NUMBER, Table, flattened, heading_of, table_of
from owlnets.tables.writing import (
    EXTENSIONS,
    separator_of,
    write_blocks,
    write_delimited,
    write_table,
)

__all__ = [
    "DENIAL",
    "EXTENSIONS",
    "NEGATED",
    "NUMBER",
    "Columns",
    "Table",
    "TableFile",
    "TableSchema",
    "as_frame",
    "end_columns",
    "flattened",
    "heading_of",
    "parse_parquet",
    "read_findings",
    "read_items",
    "read_names",
    "read_table",
    "separator_of",
    "table_of",
    "write_blocks",
    "write_delimited",
    "write_table",
]
