"""Plain lists, with one name on each line, and the tables that can stand for them."""

import os
import re
from collections.abc import Iterable

import polars as pl

from owlnets.tables.frames import as_frame
from owlnets.tables.headings import ROW_NUMBERS, Knows, names_things
from owlnets.tables.reading import TableSchema, read_table
from owlnets.tables.table import NUMBER, Table

ITEM_HEADINGS = (
    "ncbi_gene_id database_id databaseid item_id db_object_id gene_product_id entrez entrezid "
    "entrez_id entrez_gene_id gene_id geneid gene_stable_id ensembl_gene_id gene protein "
    "disease_id diseaseid disease patient_id patient subject source gene_symbol symbol "
    "items genes gene_ids symbols proteins sample_id sample proband"
)


def _item_column(table: Table, knows: Knows | None) -> dict[str, str]:
    """By its heading, unless only other columns have known names, as symbols beside Ensembl IDs."""
    headed = [name for name in _ITEMS.headings("item") if name in table.free]
    texts = [name for name in table.free if not table.cells[name].str.contains(NUMBER).all()]
    named = [name for name in (*headed, *texts) if knows and names_things(table, name, knows)]
    if named and (named[0] in headed or len(named) == 1):
        return {"item": named[0]}
    rest = [name for name in table.free if not ROW_NUMBERS.fullmatch(name)]
    rest = rest if table.has_header and rest else table.free
    if not headed and len(rest) != 1:
        raise table.unclear("items", "item=COLUMN")
    return {"item": (headed or rest)[0]}


_ITEMS = TableSchema(
    {"item": f"{ITEM_HEADINGS} term term_id hpo_id go_id id name"},
    ("item",),
    _item_column,
    may_be_list=True,
)
_NAMES = TableSchema(
    {
        "name": "label term_name term_label new_term new_terms term names",
        "synonyms": "synonym synonym(s) exact_synonym exact_synonyms",
        "definition": "def description",
    },
    ("name",),
    may_be_list=True,
)


def read_items(source: object, knows: Knows | None = None) -> list[str]:
    """The names in a list, or in a table's column of items. `knows` tells whether one is known."""
    cells = read_table(_rows(source), _ITEMS, knows).cells["item"].drop_nulls().to_list()
    return [name for cell in cells for name in _names_in(cell, knows)] if knows else cells


def _names_in(cell: str, knows: Knows) -> list[str]:
    """A cell that names nothing may be a list by itself, if most of its parts are known."""
    for part in (r"[^,;|]+", r"[^,;|\s]+"):
        names = [name for each in re.findall(part, cell) if (name := each.strip(" []'\""))]
        if names[2:] and not knows(cell) and 2 * sum(map(bool, map(knows, names))) > len(names):
            return names
    return [cell]


def read_names(source: object) -> pl.DataFrame:
    """`name`, `synonyms` (a list, from a cell split by `|` or `;`) and `definition`."""
    table = read_table(_rows(source), _NAMES)
    cells = pl.concat(
        [pl.DataFrame(schema=dict.fromkeys(_NAMES.roles, pl.String)), table.cells], how="diagonal"
    )
    synonyms = pl.col("synonyms").fill_null("").str.extract_all(r"[^\s|;]([^|;]*[^\s|;])?")
    return cells.select(table.filled("name"), synonyms, "definition")


def _rows(source: object) -> object:
    if isinstance(source, str | os.PathLike) or as_frame(source) is not None:
        return source
    rows = source if isinstance(source, Iterable) else [source]
    return [[row] if isinstance(row, str | int) else row for row in rows] or pl.DataFrame({"": []})
