"""Read files of annotations: HPO's three, GAF, GMT, and any table of item and term."""

import re

import polars as pl

from owlnets import files
from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.network.names import NodeNames
from owlnets.similarity.annotation_columns import KNOWN_HEADINGS
from owlnets.similarity.row_numbers import without_row_numbers
from owlnets.tables import Table, heading_of, read_table

_GAF_COLUMNS = {
    0: "db",
    1: "item",
    2: "symbol",
    3: "qualifier",
    4: "term",
    6: "evidence",
    10: "synonyms",
}
_GAF_WIDTH = 15  # GAF 2 adds two more, which are optional
_GAF_ROW = re.compile(rb"([^\t]*\t){4}\s*\w+:\w+\s*(\t[^\t]*){10}")
# How each of HPO's files starts, and the columns that are read.
_HPO_FILES = {
    b"ncbi_gene_id\tgene_symbol\thpo_id\t": set(KNOWN_HEADINGS) - {"frequency", "disease_id"},
    b"hpo_id\thpo_name\tncbi_gene_id\t": set(KNOWN_HEADINGS) - {"disease_id"},
    b"database_id\tdisease_name\tqualifier\t": set(KNOWN_HEADINGS),
}
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:[ \t]*(?:[!#][^\n]*)?\r?\n)*+")


def read_annotation_table(path: FilePath, terms: NodeNames) -> Table:
    def is_data(row: list[str]) -> bool:
        # An ontology may well have a term called "phenotype" or "disease".
        return (
            len(row) > 1
            and heading_of(row[1]) not in KNOWN_HEADINGS
            and bool(terms.matches(row[1]))
        )

    if files.extension(path) == ".gmt":
        return _read_gene_sets(path)
    if files.extension(path) in (".obo", ".owl", ".ttl", ".rdf"):
        raise InputError(
            f"{path} is an ontology, not annotations. If it holds some, `owlnets decode` it into a network."
        )
    if release := _read_release(path):
        return release
    if files.path_of(path).is_fifo():
        raise InputError(
            f"{path} is a pipe, from which only GAF and HPO's files are read. Save the table to a file."
        )
    return read_table(path, KNOWN_HEADINGS, is_data=is_data)


def lists_ancestors(table: Table) -> bool:
    """HPO's phenotype_to_genes.txt repeats each annotation for every term above it."""
    return (
        table.column("ncbi_gene_id") is not None
        and without_row_numbers(table).cells.columns[0] == "hpo_id"
    )


def _read_gene_sets(path: FilePath) -> Table:
    """GMT: each line has a term, a description, and then the term's genes."""
    cells = pl.col("text").str.split("\t").list.eval(pl.element().str.strip_chars())
    rows = (
        pl.DataFrame({"text": files.read_text(path).split("\n")})
        .with_row_index("line", 1)
        .select("line", term=cells.list.first(), item=cells.list.slice(2))
        .explode("item")
        .filter(pl.col("item") != "")
    )
    return Table(str(path), rows.drop("line"), rows["line"], True)


def _read_release(path: FilePath) -> Table | None:
    """A GAF or HPO file as released: up to a million rows with no quoted cell, which need no general reader."""
    if files.extension(path) == ".parquet":
        return None
    with files.reading(path) as file:
        content = file.read()
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    start = _PREAMBLE.match(content).end()  # type: ignore[union-attr]
    first = content[start : start + 100_000].partition(b"\n")[0]
    line = content.count(b"\n", 0, start) + 1
    wanted = next(
        (names for opening, names in _HPO_FILES.items() if first.startswith(opening)), None
    )
    if wanted and first.isascii():
        headings = map(heading_of, first.decode().split("\t"))
        columns = {place: name for place, name in enumerate(headings) if name in wanted}
        table = _tab_separated(content, str(path), line, columns)
        is_quoted = table.cells.select(
            pl.any_horizontal(pl.all().str.starts_with('"').any())
        ).item()
        return None if is_quoted else table  # as a spreadsheet saves it
    if _GAF_ROW.match(first):
        table = _tab_separated(content, str(path), line, _GAF_COLUMNS)
        table.refuse(
            table.cells["evidence"].is_null(),
            "evidence",
            "is missing: the row is cut off or damaged",
        )
        return table
    if files.extension(path) == ".gaf" or b"gaf-version" in content[:start]:
        raise InputError(
            f"{path}, line {line}: a row of GAF has at least {_GAF_WIDTH} columns, split by tabs."
        )
    return None


def _tab_separated(content: bytes, name: str, first_line: int, columns: dict[int, str]) -> Table:
    try:
        cells = pl.read_csv(
            content,
            has_header=False,
            separator="\t",
            quote_char=None,
            skip_lines=first_line - 1,
            columns=list(columns),
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"{name} is not UTF-8 text split by tabs ({str(error).splitlines()[0]})."
        ) from None
    cells.columns = list(columns.values())
    opening = pl.col(cells.columns[0])
    remark = (
        opening.str.starts_with("!") | opening.str.starts_with("#") | (opening == cells.columns[0])
    )
    rows = (
        cells.select(pl.all().str.strip_chars().replace("", None))
        .with_row_index("line", first_line)
        .filter(pl.any_horizontal(pl.exclude("line").is_not_null()), ~remark.fill_null(False))
    )
    return Table(name, rows.drop("line"), rows["line"], True)
