"""The one reader of users' tables: edges, links, pairs, annotations and lists."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from owlnets import files
from owlnets.errors import InputError, warn
from owlnets.tables.columns import TableFile, chosen_columns
from owlnets.tables.formats import PLAIN, Format, recognised
from owlnets.tables.frames import frame_of
from owlnets.tables.headings import ROW_NUMBERS, Knows, find_header, without_titles
from owlnets.tables.lines import Lines, Row, separator_in
from owlnets.tables.parquet import parse_parquet
from owlnets.tables.releases import opening_of, read_release
from owlnets.tables.table import ABSENT, Table, heading_of, table_of
from owlnets.tables.xlsx import read_sheet

# The headings of a column that negates its row, and the cells that do so in any column.
NEGATED = " ".join(
    ["negation predicate_modifier negative_interaction"]
    + [start + heading_of(word) for word in ABSENT for start in ("", "is", "is_")]
)
DENIAL = (
    r"not(\|.*)?|not[ _](observed|present|seen|found|detected)"
    "|negated|excluded|absent|denied|ruled out"
)
# Among edges this may be the sign of an effect.
NEGATIVE = "neg|negative"
# Headings that have no role, with the cells that speak against their row.
_VERDICTS = dict.fromkeys(
    ("observed", "present", "accept", "accepted", "verdict", "correct", "keep"),
    "no?|f|false|0|declined",
) | {"rejected": "y|yes|t|true|1|x", "status": "declined"}
_COMBINING = r"[\p{M}\u1160-\u11ff]"  # accents, and the parts of a Hangul syllable


@dataclass(frozen=True)
class TableSchema:
    """What a caller needs of a table.

    `roles` are the columns that it can use, each with its other headings in order of preference.
    `find` gives the columns of the `required` ones, unless the user has. A cell that matches
    `denial` negates its row. A table that `may_be_list` is split only where that is sure. With no
    header, a table has the roles `in_order`, if it has as many columns.
    """

    roles: Mapping[str, str] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    find: Callable[[Table, Knows | None], Mapping[str, str]] | None = None
    denial: str = ""
    may_be_list: bool = False
    in_order: tuple[str, ...] = ()

    def headings(self, role: str) -> list[str]:
        return [role, *self.roles.get(role, "").split()]


def read_table(
    source: object,
    schema: TableSchema,
    knows: Knows | None = None,
    *,
    name: str = "The table",
    weight: str | None = None,
) -> Table:
    """A file, a DataFrame or a list of rows, with its columns renamed to the schema's roles.

    `knows` tells whether a cell names a node. `weight` is a column that `--weight` chose.
    """
    file = TableFile.of(source) if isinstance(source, str | os.PathLike) else None
    entries = (file.entries if file else []) + ([("weight", heading_of(weight))] if weight else [])
    if file and files.extension(file) != ".parquet":
        table, form = _read_text(file, schema, knows, reads_all=bool(entries))
    else:
        table = source if isinstance(source, Table) else _read_frame(file or source, name)
        form = recognised(header="\t".join(table.cells.columns)) or PLAIN
    if column := form.reaches:
        table.refuse(table.cells[column].is_null(), column, "is missing: the row is cut off")
    chosen = chosen_columns(table, entries, schema.required, [*schema.required, *schema.roles])
    is_stated = not chosen.keys().isdisjoint(schema.required)
    table = replace(
        table if form.reads else _composed(table), is_stated=is_stated, format=form.name
    )
    table = _with_roles(table if is_stated else _by_rules(table, form), schema, chosen, knows)
    if (form.reads and not is_stated) or "negated" in chosen or not schema.denial:
        return table
    return _with_denials(table, schema.denial)


def _read_frame(source: object, name: str) -> Table:
    if isinstance(source, TableFile):
        with files.reading(source) as file:
            content = file.read()
        return table_of(parse_parquet(content, source, len(content)), str(source))
    return table_of(frame_of(source), name)


def _lines_of(text: str, file: TableFile, schema: TableSchema) -> Lines:
    ending = files.extension(file)
    text = re.sub(r"\Asep=.\n", "\n", text)
    if "#Format:" in text[:1000]:
        text = text.replace("<tab>", "\t")  # as HPO's older files write their header
    # A plain list of names may have commas and spaces in them.
    first = re.split("[;,] *", text[:1000].lstrip().partition("\n")[0].casefold())
    names_columns = len(first) > 1 and not set(first).isdisjoint(schema.roles)
    is_list = schema.may_be_list and not names_columns and not file.entries[1:]
    marks = ("\t;," if ending == ".csv" else "\t") if is_list else "\t;,| "
    if ending in (".sif", ".gmt") and re.search("[\t ]", text):
        return Lines.of_text(text, str(file), "\t" if "\t" in text else " ")
    return Lines.of_text(text, str(file), separator_in(text, marks))


def _read_text(
    file: TableFile, schema: TableSchema, knows: Knows | None, reads_all: bool
) -> tuple[Table, Format]:
    if files.extension(file) == ".xlsx":
        lines = Lines.of_sheet(read_sheet(file, len(schema.required)), str(file))
    elif not reads_all and (release := _read_release(file, schema)):
        return release
    else:
        lines = _lines_of(files.read_text(file), file, schema)
    form, names, header, first = _layout(lines, file, schema, knows)
    rows = lines.below(header) if header else lines.starting(first)
    rows = lines.unfolded(rows) if form.repeats else rows
    return lines.table(rows, names, () if reads_all else form.reads.split(), bool(header)), form


def _read_release(file: TableFile, schema: TableSchema) -> tuple[Table, Format] | None:
    if not (opening := opening_of(file)):
        return None
    try:
        lines = _lines_of(opening, file, schema)
        form, names, header, first = _layout(lines, file, schema, None)
    except InputError:  # a true fault is met again in the whole file
        return None
    wanted = form.reads.split()
    if not wanted or lines.separator != "\t" or names[0] not in wanted:
        return None
    table = read_release(file, first, names, wanted, bool(header))
    return (table, form) if table else None


def _layout(
    lines: Lines, file: TableFile, schema: TableSchema, knows: Knows | None
) -> tuple[Format, list[str], Row | None, int]:
    """The format, the names of the columns, the header, and the table's first line."""
    top = without_titles(lines.top, knows)
    form = recognised(
        row="\t".join(top[0].cells if top else ()),
        comment=" ".join(row.cells[0] for row in lines.comments),
        file=re.sub(r"(?i)\.gz$", "", str(file)),
    )
    known = {heading for role in schema.roles for heading in schema.headings(role)}
    if file.header is not False and (header := find_header(lines, file, known, knows, not form)):
        names = [heading_of(cell) for cell in header.cells]
        headed = recognised(header="\t".join(names)) or PLAIN
        names = headed.fields.split()[: len(names)] or names
        form = form if form and form.repeats and header.width == 3 else headed
        return form, names, header, header.line
    if not top:
        raise InputError(f"{file} has no rows.")
    form = form or PLAIN
    # In SIF a single cell is a node, and in OpenKE it is the count of the rows.
    first = (lines.top if form.repeats else top)[0]
    is_count = form.name == "OpenKE" and first.width == 1
    return form, form.fields.split(), None, first.line + is_count


def _composed(table: Table) -> Table:
    """An accented letter has two Unicode forms. IRIs keep theirs, since RDF tells them apart."""
    cell = pl.col(cells.name for cells in table.cells if cells.str.contains(_COMBINING).any())
    composed = pl.when(cell.str.contains("://")).then(cell).otherwise(cell.str.normalize("NFC"))
    return replace(table, cells=table.cells.with_columns(composed))


def _by_rules(table: Table, form: Format) -> Table:
    made = {
        name: column.cast(pl.String)
        for name, column in form.columns.items()
        if set(column.meta.root_names()) <= set(table.cells.columns)
    }
    table = replace(table, cells=table.cells.with_columns(**made))
    return table if form.where is None else table.filter(form.where)


def _with_roles(
    table: Table, schema: TableSchema, chosen: Mapping[str, str | None], knows: Knows | None
) -> Table:
    is_bare, cells = not (table.has_header or chosen), table.cells
    # Questions in a sheet, which keeps no trace of a last column that is all empty.
    if is_bare and schema.in_order[cells.width :] == ("target",) and cells.drop_nulls().height:
        table = replace(table, cells=cells.with_columns(column_3=pl.lit(None, pl.String)))
    if is_bare and table.cells.width == len(schema.in_order):
        return table.with_roles(dict(zip(schema.in_order, table.cells.columns, strict=True)))
    table = table.with_roles(chosen)
    for role in schema.roles:
        # `target` means one thing beside `source` and another beside `drug`.
        is_for_find = role in schema.required and schema.find and not table.is_stated
        usual = [name for name in schema.headings(role) if name in table.free]
        if usual and role not in chosen and not is_for_find:
            table = table.with_roles({role: usual[0]})
    missing = [role for role in schema.required if role not in table.headings]
    if missing and schema.find and not table.is_stated:
        return table.with_roles(schema.find(table, knows))
    free = [name for name in table.free if not ROW_NUMBERS.fullmatch(name)]
    free = free if table.has_header and len(free) >= len(missing) else table.free
    if missing and len(missing) != len(free):
        raise table.unclear(" and ".join(missing), ",".join(f"{role}=COLUMN" for role in missing))
    return table.with_roles(dict(zip(missing, free, strict=False)))


def _with_denials(table: Table, denial: str) -> Table:
    # A fly has a gene called `not`, and KGX's `owlnets_quantifier` goes with `negated`.
    for column in (n for n in table.free if not re.search("name|_label|symbol|^owlnets_", n)):
        words = table.cells[column]
        if column in _VERDICTS and "decision" not in table.headings:
            table.refuse(
                words.str.contains(f"(?i)^({_VERDICTS[column]})$"),
                column,
                "may rule the row out. Delete such rows, or give --columns negated= to keep them",
            )
        if (denied := words.str.contains(f"(?i)^({denial})$")).any():
            warn(
                f"{table.name}: {words.filter(denied)[0]!r} in {column} was read as a negation. "
                "If it is none, give --columns negated= with nothing after it."
            )
            negated = denied.fill_null(False) | table.flags("negated")
            cells = table.cells.with_columns(negated=negated.cast(pl.String))
            table = replace(
                table, cells=cells, headings={column: column, "negated": column, **table.headings}
            )
        elif "negated" not in table.headings and words.str.contains(f"(?i)^({NEGATIVE})$").any():
            warn(
                f"{table.name}: left out {column}, so every row is a fact. If it negates some, "
                "mark them in a column `negated`. If not, give --columns negated= alone."
            )
    return table
