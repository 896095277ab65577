"""An uploaded review, in the terms of the network."""

from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from owlnets.errors import InputError
from owlnets.network import Links, Network, read_links
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.decisions import REJECTED
from owlnets.writeback.fitting import fit_rows

# What the workbench's own files add to a review, and would be out of date in the next one.
_DERIVED = "^(.*_definition|(source|relation|target)_label|status|reason|negated|row|rank)$"


def read_review(path: str, network: Network) -> Links:
    """With full IRIs, edge types and labels. A row that is negated or disputed is rejected."""
    links = read_links(path, network)
    if not len(links):
        raise InputError(f"{path} holds no link.")
    table = _in_full(links.review_table, network)
    if not (table["source"].is_in(network.nodes["iri"].implode())).any():
        raise InputError(f"No link in {path} is between nodes of this network. Is it another's?")
    named = Links(table, network=network)
    is_affirmed = named.is_among(named.affirmed(quietly=True))
    decision = pl.when(is_affirmed).then("decision").otherwise(pl.lit(REJECTED))
    table = table.with_columns(decision=decision).drop(_DERIVED, strict=False)
    return Links(network.labelled(table), links.parameters, network)


def _in_full(table: pl.DataFrame, network: Network) -> pl.DataFrame:
    """A row that fits no edge type stays as it is, and its card says so."""
    is_full = pl.all_horizontal(
        pl.col("source", "target").is_in(network.nodes["iri"].implode()),
        pl.col("relation").is_in(network.edges["relation"].unique().implode()),
        pl.col("edge_type").is_in(list(network.edge_types)),
    )
    table = table.with_row_index("place")
    for fitted in _fitted(table.filter(~is_full.fill_null(False)), network):
        table = table.update(fitted, on="place")
    return table.drop("place")


def _fitted(rows: pl.DataFrame, network: Network) -> Iterator[pl.DataFrame]:
    """Halves the rows until those that fail stand alone."""
    if rows.is_empty():
        return
    with suppress(InputError):
        fitted = fit_rows(Links(rows), network)
        yield fitted.select(*EDGE_KEY, place=rows["place"].gather(fitted["row"]))
        return
    if rows.height > 1:
        yield from _fitted(rows[: rows.height // 2], network)
        yield from _fitted(rows[rows.height // 2 :], network)
