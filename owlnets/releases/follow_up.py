"""What a later release says of some links."""

import numpy as np
import polars as pl

from owlnets.network import Entailment, Links, Network
from owlnets.network.canonical import EDGE_KEY
from owlnets.network.links import LINK_COLUMNS
from owlnets.network.predictions import without_predictions
from owlnets.releases.renaming import Renaming
from owlnets.writeback.fitting import fit_rows, is_similarity

STATUSES = ("confirmed", "entailed", "contradicted", "stale", "open")
_ENDS = ("source", "target")
_VERDICT = {"row": pl.UInt32, "status": pl.String, "reason": pl.String}


def followed_up(links: Links, renaming: Renaming) -> pl.DataFrame:
    """A link to a replaced term is judged with its successor, and is otherwise stale."""
    table = links.saved_table.drop("status", "reason", strict=False)
    meant = _with_iris(table.select(LINK_COLUMNS), renaming).with_row_index("row")
    fates = _fates(meant, renaming)
    now = meant.with_columns(pl.col(_ENDS).replace(renaming.successors))
    is_there = pl.all_horizontal(pl.col(_ENDS).is_in(renaming.new.nodes["iri"].implode()))
    is_merged = (now["source"] == now["target"]) & (meant["source"] != meant["target"])
    verdicts = _verdicts(meant.filter(now.select(is_there).to_series() & ~is_merged), renaming)
    found = meant.join(verdicts, on="row", how="left", maintain_order="left").with_columns(fates)
    undecided = pl.when(pl.col("fate").is_null()).then(pl.lit("open")).otherwise(pl.lit("stale"))
    reason = pl.concat_str("fate", "reason", separator="; ", ignore_nulls=True).replace("", None)
    found = found.select(pl.col("status").fill_null(undecided), reason=reason)
    labels = renaming.old.labelled(meant).select("^.*_label$").drop(table.columns, strict=False)
    return table.select(LINK_COLUMNS).with_columns(*found, *labels, *table.drop(LINK_COLUMNS))


def _with_iris(links: pl.DataFrame, renaming: Renaming) -> pl.DataFrame:
    """A name that `old` lacks may be that of a term that `new` has added."""
    names = pl.concat(links.select(_ENDS)).unique().to_list()
    iris: dict[str, str] = {}
    for network in (renaming.old, renaming.new):
        names = [name for name in names if name not in iris]
        known, rows = network.nodes["iri"], network.names.find(names).tolist()
        iris |= {name: known[row] for name, row in zip(names, rows, strict=True) if row >= 0}
    return links.with_columns(pl.col(_ENDS).replace(iris))


def _fates(links: pl.DataFrame, renaming: Renaming) -> pl.Series:
    """For each link, what happened to the ends that `new` lacks; null if it has both."""
    old, ends = renaming.old, pl.concat(links.select(_ENDS)).unique()
    fates = {
        iri: renaming.fate(iri, renaming.name_in(old, iri))
        if iri in old.names.exact
        else f"{iri!r} names no one node of either network"
        for iri in ends.filter(~ends.is_in(renaming.new.nodes["iri"].implode()))
    }
    each = pl.col(_ENDS).replace_strict(fates, default=None, return_dtype=pl.String)
    both = pl.concat_str(each, separator="; ", ignore_nulls=True).replace("", None)
    return links.select(fate=both).to_series()


def _verdicts(links: pl.DataFrame, renaming: Renaming) -> pl.DataFrame:
    """The `status` and `reason` of each `row` that `new` says something about."""
    old, new = renaming.old, without_predictions(renaming.new)
    has_one_type = sum(edge_type.positive for edge_type in old.edge_types.values()) == 1
    names_no_type = pl.all_horizontal(pl.col("relation", "edge_type").is_null())
    is_pair = is_similarity() | (names_no_type & (not has_one_type))
    typed, pairs = links.filter(~is_pair), links.filter(is_pair)
    fitted = fit_rows(Links(typed.drop("row")), _with_nodes(old, new, typed))
    typed = renaming.in_new_terms(fitted.with_columns(row=typed["row"].gather(fitted["row"])))
    if renaming.vanished:
        new = new.replace(edge_types=[*new.edge_types.values(), *renaming.vanished.values()])
    logic = Entailment(new)
    groups = _located(typed, renaming, new).partition_by("edge_type", "relation")
    parts = [_of_statements(group, logic) for group in groups]
    parts += [_of_pairs(_located(pairs, renaming, new), logic)] if pairs.height else []
    return pl.concat([pl.DataFrame(schema=_VERDICT), *parts])


def _with_nodes(old: Network, new: Network, links: pl.DataFrame) -> Network:
    is_end = pl.col("iri").is_in(pl.concat(links.select(_ENDS)).implode())
    added = new.nodes.filter(is_end).select("iri").join(old.nodes, on="iri", how="anti")
    return old.replace(nodes=pl.concat([old.nodes, added], how="diagonal")) if added.height else old


def _located(links: pl.DataFrame, renaming: Renaming, new: Network) -> pl.DataFrame:
    """With each end's successor, and its row among the nodes of `new`."""
    links = links.with_columns(pl.col(_ENDS).replace(renaming.successors))
    for end in _ENDS:
        rows = new.nodes.select(**{end: "iri"}).with_row_index(f"{end}_row")
        links = links.join(rows, on=end, maintain_order="left")
    return links


def _of_statements(links: pl.DataFrame, logic: Entailment) -> pl.DataFrame:
    """These share their edge type and their relation."""
    type_and_relation = links["edge_type"][0], links["relation"][0]
    sources, targets = (links[f"{end}_row"].to_numpy() for end in _ENDS)
    asserted = links.join(logic.network.edges, on=EDGE_KEY, how="semi")["row"]
    tests = {
        "confirmed": links["row"].is_in(asserted.implode()).to_numpy(),
        "entailed": logic.entailed(*type_and_relation, sources, targets),
        "contradicted": logic.contradicted(*type_and_relation, sources, targets),
    }
    statuses = np.select(list(tests.values()), list(tests), "")
    objections = (
        logic.contradiction(*type_and_relation, source, target)
        if status == "contradicted"
        else None
        for status, source, target in zip(statuses, sources, targets, strict=True)
    )
    return _table(links, statuses, [found.reason if found else None for found in objections])


def _of_pairs(links: pl.DataFrame, logic: Entailment) -> pl.DataFrame:
    """A pair that names no relation is confirmed by any edge, in either direction."""
    one, other = (links[f"{end}_row"].to_numpy() for end in _ENDS)
    joined = logic.network.adjacency()[one, other] > 0
    related = logic.ancestors[one, other] | logic.ancestors[other, one]
    statuses = np.select([joined, related], ["confirmed", "entailed"], "")
    return _table(links, statuses, [None] * links.height)


def _table(links: pl.DataFrame, statuses: np.ndarray, reasons: list[str | None]) -> pl.DataFrame:
    columns = {"row": links["row"], "status": statuses.tolist(), "reason": reasons}
    return pl.DataFrame(columns, _VERDICT).filter(pl.col("status") != "")
