"""Links as people read them: labels beside short identifiers."""

import polars as pl

from owlnets.network.evidence import EVIDENCE_DATA
from owlnets.network.links import LINK_COLUMNS, Links
from owlnets.network.names import obo_curies

_ENDS = ("source", "relation", "target")


def readable_links(links: Links) -> pl.DataFrame:
    table = links.table
    labels = [f"{end}_label" for end in _ENDS]
    table = table.with_columns(
        pl.lit(None, pl.String).alias(name) for name in labels if name not in table.columns
    )
    short = {
        end: obo_curies(pl.col(end)).str.replace(r"^https?://.*[/#]([^/#]+)$", "$1")
        for end in _ENDS
    }
    return table.select(
        _named("source", short["source"]),
        pl.coalesce("relation_label", short["relation"]).alias("relation"),
        _named("target", short["target"]),
        "score",
        pl.exclude(*LINK_COLUMNS, *labels, "source_id", "target_id", EVIDENCE_DATA),
    )


def _named(end: str, short: pl.Expr) -> pl.Expr:
    label = pl.col(f"{end}_label")
    both = pl.when(label == short).then(label).otherwise(pl.format("{} ({})", label, short))
    return pl.coalesce(both, end).alias(end)
