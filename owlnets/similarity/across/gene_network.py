"""Read a gene network with its weights, which published networks seldom head `weight`."""

import os
from dataclasses import replace

import polars as pl

from owlnets import files, tables
from owlnets.errors import InputError, listing, warn
from owlnets.formats import as_network, edge_tables, kgx, read_network
from owlnets.network import Network

# Where there are several, the first sums up the others.
_WEIGHTS = "combined_score score confidence lls"
_EDGES = replace(edge_tables.EDGES, roles={**edge_tables.EDGES.roles, "weight": _WEIGHTS})


def read_gene_network(source: object, weight: str | None) -> Network:
    if isinstance(source, str | os.PathLike):
        if files.extension(source) not in (*tables.EXTENSIONS, ".tab"):
            return read_network(source, weight=weight)
    elif tables.as_frame(source) is None:
        if weight:
            raise InputError(
                "weight names a column of a file or a DataFrame. A graph's weights are 'weight'."
            )
        return as_network(source)
    table = edge_tables.read_cells(source, weight, _EDGES)
    if table.format == "KGX" and isinstance(source, str | os.PathLike):
        return kgx.read_if_kgx(source, table.headings.get("weight"))
    # Other numbers may be p-values or distances, where more is weaker, so they are not guessed at.
    others = table.cells.head(100).select(pl.exclude(*table.headings, "column_1"))
    numeric = [cells.name for cells in others if cells.str.contains(tables.NUMBER).any()]
    if numeric and not table.column("weight"):
        warn(
            f"{table.name} was read without weights. If {listing(numeric)} holds them, name it "
            "with --weight."
        )
    return edge_tables.from_table(table)
