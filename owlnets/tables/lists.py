"""Plain lists, with one name on each line, and the tables that can stand for them."""

import os
from collections.abc import Iterable

import polars as pl

from owlnets.tables.frames import as_frame
from owlnets.tables.headings import Knows
from owlnets.tables.reading import Schema, read_table

ITEM_HEADINGS = (
    "ncbi_gene_id database_id databaseid item_id db_object_id gene_product_id entrez entrezid "
    "entrez_id entrez_gene_id gene_id geneid gene_stable_id ensembl_gene_id gene protein "
    "disease_id diseaseid disease patient_id patient subject source gene_symbol symbol "
    "items genes gene_ids symbols proteins sample_id sample proband"
)
_ITEMS = Schema(
    {"item": f"{ITEM_HEADINGS} term term_id hpo_id go_id id name"}, ("item",), may_be_list=True
)
_NAMES = Schema(
    {"name": "label term names", "synonyms": "synonym", "definition": "description"},
    ("name",),
    may_be_list=True,
)


def read_items(source: object, knows: Knows | None = None) -> list[str]:
    """The names in a list, or in a table's column of items. `knows` tells whether one is known."""
    return read_table(_rows(source), _ITEMS, knows).cells["item"].drop_nulls().to_list()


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
