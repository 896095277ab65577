"""The nodes and edges that two networks do not share."""

import polars as pl

from owlnets.network import Network
from owlnets.network.canonical import EDGE_KEY
from owlnets.releases.renaming import Renaming

_LABELS = ("source_label", "relation_label", "target_label")
_COLUMNS = {
    **dict.fromkeys(("change", "item", *EDGE_KEY, *_LABELS), pl.String),
    "predicted": pl.Boolean,
    "reason": pl.String,
}
# A prediction that became a fact is a change.
_EDGE = (*EDGE_KEY, "predicted")


def changes(renaming: Renaming) -> pl.DataFrame:
    """A node is in `source`. A renamed relation has its old IRI there, and its new in `target`."""
    old, new = renaming.old, renaming.new
    gone, come = _nodes_only_in(old, new), _nodes_only_in(new, old)
    fates = {
        iri: renaming.fate(iri, label or old.curies.brief(iri)) for iri, label in gone.iter_rows()
    }
    as_now = renaming.in_new_terms(old.edges.with_row_index("row"))
    removed = old.edges[as_now.join(new.edges, on=_EDGE, how="anti", maintain_order="left")["row"]]
    added = new.edges.join(as_now, on=_EDGE, how="anti", maintain_order="left")
    parts = {
        ("renamed", "relation"): _renamed(renaming),
        ("removed", "node"): gone.with_columns(reason=_fate_of("source", fates)),
        ("added", "node"): come,
        ("removed", "edge"): old.labelled(removed.select(_EDGE)).with_columns(
            reason=pl.coalesce(_fate_of("source", fates), _fate_of("target", fates))
        ),
        ("added", "edge"): new.labelled(added.select(_EDGE)),
    }
    tables = (
        part.with_columns(change=pl.lit(change), item=pl.lit(item))
        for (change, item), part in parts.items()
    )
    return pl.concat([pl.DataFrame(schema=_COLUMNS), *tables], how="diagonal_relaxed")


def _nodes_only_in(network: Network, other: Network) -> pl.DataFrame:
    nodes = network.nodes.join(other.nodes, on="iri", how="anti", maintain_order="left")
    return nodes.select(source="iri", source_label="label")


def _fate_of(end: str, fates: dict[str, str]) -> pl.Expr:
    return pl.col(end).replace_strict(fates, default=None, return_dtype=pl.String)


def _renamed(renaming: Renaming) -> pl.DataFrame:
    rows = [
        (before, after, renaming.old.relation_label(before), renaming.new.relation_label(after))
        for before, after in renaming.properties.items()
    ]
    columns = dict.fromkeys(("source", "target", "source_label", "target_label"), pl.String)
    return pl.DataFrame(rows, columns, orient="row")
