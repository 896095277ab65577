"""Edge tables: those that owlnets writes, other programs' formats, and plain lists."""

import os
import re
from dataclasses import replace

import polars as pl

from owlnets import tables
from owlnets.errors import counted, listing, warn
from owlnets.files import FilePath
from owlnets.formats.dictionaries import read_with_dictionaries
from owlnets.formats.rows import COLUMNS, FLAGS, edge_rows, network_of
from owlnets.network.decisions import REJECTED, decisions_in
from owlnets.network.links import sssom_prefixes
from owlnets.network.network import Network
from owlnets.tables import Table, TableSchema
from owlnets.tables.headings import column_about

_ENDS = ("source", "target")
EDGES = TableSchema(
    {
        **dict.fromkeys(
            (*COLUMNS, "score", "method", "decision", "source_type", "target_type"), ""
        ),
        "relation": "predicate predicate_id relationship interaction property relation_type "
        "interaction_type metaedge",
        "negated": tables.NEGATED,
    },
    _ENDS,
    tables.end_columns,
    tables.DENIAL,
)
# Kinds of thing that are numbered apart, so that `gene_id` 42 is not `disease_id` 42.
_KIND = re.compile(r"(?:.*_)?(gene|drug|compound|chemical|disease|pathway)_?id")
# What BioGRID and a failed look-up in a spreadsheet leave where there is no identifier.
_GAPS = ("-", "#N/A")


def write(network: Network, path: FilePath) -> None:
    rows = edge_rows(network)
    if lone := network.nodes.height - pl.concat([rows["source"], rows["target"]]).n_unique():
        warn(
            f"{path} lists edges, so it lacks {counted(lone, 'node')} with no edge. "
            "A .nets file keeps all."
        )
    tables.write_table(rows, path)


def read(source: object, weight: str | None = None) -> Network:
    return from_table(read_cells(source, weight))


def read_cells(source: object, weight: str | None = None, schema: TableSchema = EDGES) -> Table:
    if isinstance(source, str | os.PathLike):
        source = read_with_dictionaries(source) or source
    return tables.read_table(source, schema, weight=weight)


def from_table(table: Table, nodes: pl.DataFrame | None = None) -> Network:
    if table.format == "SIF" and (middle := table.column("relation", *table.free)):
        table = table if middle == "relation" else table.with_roles({"relation": middle})
        is_lone = table.cells["relation"].is_null() & table.cells["target"].is_null()
        nodes = table.cells.filter(is_lone).select(iri="source").unique()
        table = table.filter(~is_lone)
    is_links = table.column("decision") or {"score", "method"} <= set(table.headings.values())
    table = _with_distinct_ends(table.filter(decisions_in(table).ne_missing(REJECTED)))
    rows = pl.DataFrame(
        _values(table, name) for name in (*COLUMNS, "negated") if table.column(name)
    )
    if is_links:
        warn(
            f"{table.name} holds links, so its edges are flagged as predicted. "
            "If they are facts, give --columns method=,decision= or rename those columns."
        )
        rows = rows.with_columns(predicted=True)
    for gap in _GAPS:
        if count := int(((rows["source"] == gap) | (rows["target"] == gap)).sum()):
            warn(
                f"{table.name}: {gap!r} was read as one node, in {counted(count, 'row')}. "
                "Delete them if it is none."
            )
    roles = tuple(re.sub(r"^column_\d+$", end, table.headings[end]) for end in _ENDS)
    network = network_of(rows, table.name, nodes, headings=roles)
    return network.replace(prefixes=prefixes) if (prefixes := sssom_prefixes(table)) else network


def _values(table: Table, name: str) -> pl.Series:
    is_used = table.cells[name].count() > 0
    if name in _ENDS or (
        name in ("relation", "weight") and is_used and table.format != "PSI-MI TAB"
    ):
        table.filled(name)
    if name == "weight":
        return table.numbers(name)
    return table.flags(name) if name in (*FLAGS, "negated") and is_used else table.cells[name]


def _with_distinct_ends(table: Table) -> Table:
    """Labels come from beside the ends. Gene 42 and drug 42 become `gene:42` and `drug:42`."""
    for end in _ENDS:
        for role, aspects in (
            (f"{end}_label", "name|label|symbol"),
            (f"{end}_type", "type|category|kind"),
        ):
            if not table.column(role) and (column := column_about(table, end, aspects)):
                table = table.with_roles({role: column})
    if not table.column("source_type") or not table.column("target_type"):
        kinds = {f"{end}_type": _KIND.fullmatch(table.headings[end]) for end in _ENDS}
        if not all(kinds.values()):
            return table
        types = (pl.lit(kind[1]).alias(role) for role, kind in kinds.items() if kind)
        table = replace(table, cells=table.cells.with_columns(types))
    typed = (
        pl.concat(table.cells.select(node=end, type=f"{end}_type") for end in _ENDS)
        .drop_nulls()
        .unique()
    )
    # A CURIE or an IRI is one node, however many types it has.
    shared = typed.filter(pl.col("node").is_duplicated(), ~pl.col("node").str.contains(":"))["node"]
    if shared.is_empty():
        return table
    warn(
        f"{table.name}: {listing(shared.unique().sort(), 3)} occur with several types. "
        "Each type has a node of its own, named TYPE:IDENTIFIER."
    )
    named = (
        pl.when(pl.col(end).is_in(shared.implode()))
        .then(pl.concat_str(f"{end}_type", end, separator=":", ignore_nulls=True))
        .otherwise(end)
        .alias(end)
        for end in _ENDS
    )
    return replace(table, cells=table.cells.with_columns(named))
