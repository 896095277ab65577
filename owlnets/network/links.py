"""Scored pairs: what predictors and similarity measures yield, and what write-back takes."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from owlnets.errors import InputError, counted, listing
from owlnets.files import FilePath
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.ends import end_columns
from owlnets.network.network import Network
from owlnets.tables import Table, as_frame, read_table, table_of

LINK_COLUMNS = (*EDGE_KEY, "score", "method")
# The edge type of a similarity. Its template is built in, so it needs no network.
SIMILARITY = "similarity"


class Links:
    """A table of `source`, `relation`, `target`, `edge_type`, `score` and `method`; labels and evidence may follow.

    A two-way link is one row. `parameters` records how the scores were made (JSON values), for provenance.
    `network` is the one that they were scored on, where known; exports take its prefixes and derived names.
    """

    def __init__(
        self,
        table: pl.DataFrame,
        parameters: Mapping[str, Any] | None = None,
        network: Network | None = None,
    ) -> None:
        if not {"source", "target"} <= set(table.columns):
            raise InputError(
                f"Links need the columns 'source' and 'target', and these have: {listing(table.columns)}."
            )
        self._table = table.with_columns(
            (pl.col(name) if name in table.columns else pl.lit(None))
            .cast(pl.Float64 if name == "score" else pl.String)
            .alias(name)
            for name in LINK_COLUMNS
        ).select(*LINK_COLUMNS, pl.exclude(*LINK_COLUMNS))
        self.parameters = dict(parameters or {})
        self.network = network

    @property
    def table(self) -> pl.DataFrame:
        return self._table.clone()

    @property
    def saved_table(self) -> pl.DataFrame:
        """`table` with the parameters on every row, so that they outlast the deletion of any."""
        text = json.dumps(self.parameters, sort_keys=True, ensure_ascii=False, default=str)
        return self._table.with_columns(parameters=pl.lit(text)) if self.parameters else self.table

    def filter(self, *conditions: pl.Expr | pl.Series) -> Links:
        return Links(self._table.filter(*conditions), self.parameters, self.network)

    def head(self, count: int = 10) -> Links:
        return Links(self._table.head(count), self.parameters, self.network)

    def write(self, path: FilePath) -> None:
        """Save in the format that the extension names."""
        from owlnets.formats import write_links

        write_links(self, path, self.network)

    def __len__(self) -> int:
        return self._table.height

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self._table.iter_rows(named=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Links) and self._table.equals(other._table)

    def __repr__(self) -> str:
        return f"<Links: {counted(len(self), 'link')}>\n{self._table}"

    def _repr_html_(self) -> str:
        from owlnets.network.notebook import links_html

        return links_html(self)


def read_links(path: FilePath, network: Network | None = None) -> Links:
    """Read links that owlnets wrote and a curator may have edited, or a plain list of pairs.

    With the `network`, a first row that names two of its nodes is never taken for a header.
    """
    return _links_of(
        read_table(path, LINK_COLUMNS, is_data=network.names.is_pair if network else None), network
    )


def _links_of(table: Table, network: Network | None) -> Links:
    # An empty cell comes back from R as NA. Among nodes that may be a name; here it cannot.
    table = replace(
        table,
        cells=table.cells.with_columns(pl.col("^(score|relation|edge_type)$").replace("NA", None)),
    )
    source, target = end_columns(table.cells.columns, table.name)
    cells = table.cells.drop(source, target).with_columns(
        source=table.filled(source), target=table.filled(target)
    )
    cells = cells.with_columns(table.numbers("score")) if table.column("score") else cells
    parameters = _shared_parameters(cells["parameters"]) if table.column("parameters") else {}
    return Links(cells.drop("parameters") if parameters else cells, parameters, network)


def _shared_parameters(column: pl.Series) -> dict[str, Any]:
    """What the rows agree on, since a curator may have pasted several lists together. Other text stays a column."""
    try:
        first, *others = (dict(json.loads(text)) for text in column.drop_nulls().unique())
    except (ValueError, TypeError, RecursionError):
        return {}
    return {
        name: value
        for name, value in first.items()
        if all(other.get(name) == value for other in others)
    }


def as_links(links: Any, network: Network | None = None) -> Links:
    """`Links` from themselves, a file's path, or a polars or pandas table."""
    if isinstance(links, Links):
        return links
    if isinstance(links, str | os.PathLike):
        return read_links(links, network)
    if isinstance(links, pl.DataFrame) and {"source", "target"} <= set(links.columns):
        return Links(links)
    if (frame := as_frame(links)) is not None:
        return _links_of(table_of(frame, "The table"), network)
    raise InputError(f"Expected Links, a path or a DataFrame, not {type(links).__name__}.")
