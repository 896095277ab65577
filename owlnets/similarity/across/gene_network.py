"""Read a gene network with its weights, which published networks seldom head `weight`."""

import os
from typing import Any

from owlnets import files, tables
from owlnets.errors import InputError, listing, warn
from owlnets.formats import as_network, edge_tables, read_network
from owlnets.network import Network
from owlnets.network.ends import end_columns
from owlnets.similarity.row_numbers import without_row_numbers

# Where there are several, the first sums up the others.
_WEIGHTS = ("weight", "combined_score", "score", "confidence", "lls")
_TABLES = (*tables.EXTENSIONS, ".tab")


def read_gene_network(source: Any, weight: str | None) -> Network:
    if (frame := tables.as_frame(source)) is not None:
        table = tables.table_of(frame, "The gene network")
    elif not isinstance(source, str | os.PathLike):
        if weight:
            raise InputError(
                "weight names a column of a file or a DataFrame. A graph's weights are called 'weight'."
            )
        return as_network(source)
    elif files.extension(source) not in _TABLES:
        return read_network(source, weight=weight)
    else:
        table = edge_tables.read_cells(source)
        if table.column("predicate"):  # KGX, which names its genes in a second file
            return read_network(source, weight=weight or table.column(*_WEIGHTS))
    return edge_tables.from_table(table, weight or _weight_column(table))


def _weight_column(table: tables.Table) -> str | None:
    """Other numbers may be p-values or distances, where more is weaker, so they are not guessed at."""
    if (column := table.column(*_WEIGHTS)) or not table.has_header:
        return column
    cells = without_row_numbers(table).cells
    others = cells.drop(end_columns(cells.columns, table.name)).head(100)
    if numeric := [column.name for column in others if column.str.contains(tables.NUMBER).any()]:
        warn(
            f"{table.name} was read without weights. If {listing(numeric)} holds them, name it with --weight."
        )
    return None
