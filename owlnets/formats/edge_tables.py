"""Edge tables: those that owlnets writes, and the plain lists of two or three columns that people have."""

from dataclasses import replace

import polars as pl

from owlnets import tables
from owlnets.errors import InputError, choose, counted, warn
from owlnets.files import FilePath
from owlnets.formats.dictionaries import read_with_dictionaries
from owlnets.formats.rows import COLUMNS, FLAGS, edge_rows, network_of
from owlnets.network.ends import end_columns, is_a_guess
from owlnets.network.network import Network
from owlnets.tables import Table

_RELATION_HEADINGS = (
    *("relation", "predicate", "predicate_id", "relationship", "interaction", "property"),
    *("relation_type", "interaction_type", "metaedge"),
)
_HEADINGS = (*COLUMNS, *_RELATION_HEADINGS, "negated")
# What BioGRID and a failed look-up in a spreadsheet leave where there is no identifier.
_GAPS = ("-", "#N/A")


def write(network: Network, path: FilePath) -> None:
    rows = edge_rows(network)
    if lone := network.nodes.height - pl.concat([rows["source"], rows["target"]]).n_unique():
        warn(
            f"{path} lists edges, so it lacks {counted(lone, 'node')} with no edge. A .nets file keeps all."
        )
    tables.write_table(rows, path)


def read(path: FilePath, weight: str | None = None) -> Network:
    return from_table(read_cells(path), weight)


def read_cells(path: FilePath) -> Table:
    return read_with_dictionaries(path) or tables.read_table(path, _HEADINGS)


def from_frame(frame: pl.DataFrame) -> Network:
    """pandas numbers the columns that have no names."""
    is_named = frame.columns != [str(place) for place in range(frame.width)]
    return from_table(replace(tables.table_of(frame, "The table"), has_header=is_named))


def from_table(
    table: Table, weight: str | None = None, nodes: pl.DataFrame | None = None
) -> Network:
    _refuse_matrix(table)
    weight = weight and _chosen_column(table, weight)
    table = _with_ends_from_names(table)
    columns = _by_heading(table, weight) if table.has_header else _by_position(table, weight)
    rows = pl.DataFrame({name: _values(table, name, column) for name, column in columns.items()})
    for gap in _GAPS:
        if count := int(((rows["source"] == gap) | (rows["target"] == gap)).sum()):
            warn(
                f"{table.name}: {gap!r} was read as one node, in {counted(count, 'row')}. Delete them if it is none."
            )
    if table.column("negated"):
        stated = pl.col("quantifier") if "quantifier" in columns else pl.lit(None, pl.String)
        rows = rows.with_columns(
            quantifier=pl.coalesce(stated, pl.when(table.flags("negated")).then(pl.lit("not")))
        )
    headings = (columns["source"], columns["target"]) if table.has_header else ("source", "target")
    return network_of(rows, table.name, nodes, headings=headings, directed=_stated_direction(table))


def _refuse_matrix(table: Table) -> None:
    """Names down the first column, under an empty corner, and nothing but numbers beside them."""
    cells = table.cells
    if cells.width < 4 or cells.is_empty() or table.column("source", "from"):
        return
    has_corner = cells.columns[0] == "column_1" if table.has_header else cells[0, 0] is None
    if has_corner and not _is_numeric(cells[:, 0]) and all(map(_is_numeric, cells[1:, 1:])):
        raise InputError(
            f"{table.name} looks like a matrix. Save it as a list, with a row for each edge."
        )


def _with_ends_from_names(table: Table) -> Table:
    """Cytoscape's edge table tells the ends only in the edge's name, as in `A (binds) B`."""
    name = table.column("shared_name", "name")
    if not name or not table.column("interaction") or table.column("source"):
        return table
    parts = table.cells.select(
        pl.col(name).str.split(pl.format(" ({}) ", "interaction"))
    ).to_series()
    if not (parts.list.len() == 2).any():
        return table
    table.refuse(
        parts.list.len().ne_missing(2), name, "is not of the form 'source (interaction) target'"
    )
    ends = pl.DataFrame({"source": parts.list.first(), "target": parts.list.last()})
    return replace(table, cells=ends.hstack(table.cells.drop("target", strict=False)))


def _stated_direction(table: Table) -> bool | None:
    """Gephi's tables say it in the column `Type`."""
    stated = (
        table.cells["type"].str.to_lowercase().unique().to_list() if table.column("type") else []
    )
    return {("directed",): True, ("undirected",): False}.get(tuple(stated))


def _values(table: Table, name: str, column: str) -> pl.Series:
    if name in ("source", "target", "relation"):
        return table.filled(column)
    if name == "weight":
        return table.numbers(column)
    return table.flags(column) if name in FLAGS else table.cells[column]


def _chosen_column(table: Table, typed: str) -> str:
    """A column by its heading, or by its number from 1."""
    headings = table.cells.columns
    if typed.isdecimal() and 1 <= int(typed) <= len(headings):
        return headings[int(typed) - 1]
    return choose(f"column of {table.name}", tables.heading_of(typed), headings)


def _by_heading(table: Table, weight: str | None) -> dict[str, str]:
    """The table's column for each of `COLUMNS` that it has."""
    columns = {name: name for name in COLUMNS if table.column(name)}
    if relation := table.column(*_RELATION_HEADINGS):
        columns["relation"] = relation
    if weight:
        columns["weight"] = weight
    taken = {column for name, column in columns.items() if name not in ("source", "target")}
    free = [name for name in table.cells.columns if name not in taken]
    source, target = end_columns(free, table.name)
    if is_a_guess((source, target), free):
        warn(
            f"{table.name}: the columns {source!r} and {target!r} were taken for the ends of each edge. "
            "To choose others, head them 'source' and 'target'."
        )
    return columns | {"source": source, "target": target}


def _by_position(table: Table, weight: str | None) -> dict[str, str]:
    """With no header: source, target and a weight; or source, relation, target and a weight."""
    free = [column for column in table.cells.columns if column != weight]
    if len(free) < 2:
        raise InputError(f"{table.name} needs two columns of nodes beside the weight.")
    numeric = [_is_numeric(table.cells[column]) for column in free]
    names = ["source", "target"]
    if len(free) > 2 and not numeric[2]:
        # The relation is the column that shares no value with the others and repeats most.
        second, third = (table.cells[column] for column in free[1:3])
        is_last = (
            third.n_unique() < second.n_unique()
            and not third.is_in(table.cells[free[0]].implode()).any()
        )
        names = ["source", "target", "relation"] if is_last else ["source", "relation", "target"]
    elif len(free) > 2 and numeric[0] and not numeric[1]:
        names = ["source", "relation", "target"]
    if not weight and len(free) == len(names) + 1 and numeric[-1]:
        names.append("weight")
    if len(free) > len(names):
        warn(
            f"{table.name} has no header, so its first columns were read as {', '.join(names)}, and the rest left out."
        )
    return dict(zip(names, free, strict=False)) | ({"weight": weight} if weight else {})


def _is_numeric(cells: pl.Series) -> bool:
    """Judged by most cells, so that a slip in a column of weights is reported and not read as a node."""
    sample = cells.drop_nulls().head(1000)
    return 2 * sample.str.contains(tables.NUMBER).sum() > len(sample)
