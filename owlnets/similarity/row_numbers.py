"""The column of row numbers that pandas and R put before a table's own."""

import re
from dataclasses import replace

from owlnets.tables import Table

# With no heading, or with the one that pandas or readr gave it on reading the file again.
_UNNAMED = re.compile(r"column_1|unnamed:_0(\.\d)?|\.\.\.\d|index")


def without_row_numbers(table: Table) -> Table:
    """Two columns always stay. A number that comes twice is no row's, and may well be a gene's."""
    first = table.cells.to_series()
    is_unnamed = table.has_header and table.cells.width > 2 and _UNNAMED.fullmatch(first.name)
    if is_unnamed and first.str.contains(r"^\d+(\.\d+)?$").all() and first.is_unique().all():
        return without_row_numbers(replace(table, cells=table.cells.drop(first.name)))
    return table
