"""Labels and symbols can look like headings. Only the ontology can tell that a table's first row is data."""

import re
from collections.abc import Iterable

import polars as pl

from owlnets import files
from owlnets.network.names import NodeNames
from owlnets.tables import Table


def with_first_row(table: Table, names: NodeNames, columns: Iterable[str]) -> Table:
    """The table with its header as a row of data, if the headings of these columns all name something."""
    if not table.has_header or files.extension(table.name) == ".parquet":
        return table
    lines = files.read_text(table.name).split("\n")
    above = "\n".join(reversed(lines[: table.lines[0] - 1] if len(table.lines) else lines))
    typed = {heading: _as_typed(heading, above) for heading in table.cells.columns}
    if not all(names.matches(typed[column] or "") for column in columns):
        return table
    cells = pl.concat([pl.DataFrame([typed], schema=table.cells.schema), table.cells])
    cells.columns = [f"column_{place + 1}" for place in range(cells.width)]
    return Table(table.name, cells, pl.concat([pl.Series([1], dtype=table.lines.dtype), table.lines]), False)


def _as_typed(heading: str, text: str) -> str | None:
    # A repeated heading was given the ending _2.
    for spelling in (heading, heading.removesuffix("_2")):
        if found := re.search(r"[\s_-]+".join(map(re.escape, spelling.split("_"))), text, re.IGNORECASE):
            return found[0]
    return None
