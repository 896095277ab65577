"""The links that a review accepts, each once, with who accepted it and on what grounds."""

import polars as pl

from owlnets.errors import InputError, counted, warn
from owlnets.network import Links, Network
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.decisions import ACCEPTED
from owlnets.network.links import LINK_COLUMNS
from owlnets.writeback.fitting import fit_rows, identity, is_similarity

ANNOTATIONS = ("reviewer", "reference")


def accepted_rows(links: Links, network: Network, *, accept_all: bool) -> pl.DataFrame:
    """The columns of `Links`, and `reviewer` and `reference` as lists."""
    review = _accepted(links, accept_all).review_table
    for source, target in review.filter(is_similarity()).select("source", "target").head(1).rows():
        raise InputError(
            f"The link from {source} to {target} is a similarity, and no axiom. "
            "`to-owl` and `write-back` write those."
        )
    rows = fit_rows(Links(review), network)
    rows = rows.with_columns(review.select(pl.col(ANNOTATIONS).str.split("|"))[rows["row"]])
    texts = pl.col(ANNOTATIONS).explode().str.strip_chars().replace("", None)
    merged = (
        rows.sort("source", "method")
        .group_by(identity(network).alias("identity"))
        .agg(pl.col(LINK_COLUMNS).first(), texts.drop_nulls().unique().sort())
    )
    return _new(merged.drop("identity").sort("source", "edge_type", "relation", "target"), network)


def _accepted(links: Links, accept_all: bool) -> Links:
    if accept_all:
        accepted = links.affirmed(quietly=True)
    elif "decision" in links.table.columns:
        accepted = links.affirmed(quietly=True)
        accepted = accepted.filter(accepted.decisions == ACCEPTED)
    else:
        raise InputError(
            "Only accepted links are promoted, and these have no 'decision' column. Add one, or "
            "say that you accept every row with --accept-all (accept_all=True in Python)."
        )
    if not len(accepted):
        raise InputError("No link is accepted. Put 'accepted' in the 'decision' column.")
    return accepted


def _new(rows: pl.DataFrame, network: Network) -> pl.DataFrame:
    asserted = network.edges.filter(~pl.col("predicted"))
    new = rows.join(asserted, on=EDGE_KEY, how="anti", maintain_order="left")
    known = counted(rows.height - new.height, "accepted link")
    if new.is_empty():
        raise InputError(f"There is nothing to promote: the network already asserts the {known}.")
    if new.height < rows.height:
        warn(f"Left out {known} that the network already asserts.")
    return new
