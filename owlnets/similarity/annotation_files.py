"""Read files of annotations into one form: HPO's three, GAF, and any table of item and term."""

import re

import polars as pl

from owlnets import files
from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.network.names import NodeNames
from owlnets.tables import Table, heading_of, read_table

# Each column that is read, with its headings in order of preference.
_HEADINGS = {
    "item": "ncbi_gene_id database_id item item_id entrez entrez_id entrez_gene_id gene_id gene protein disease_id "
    "disease subject source gene_symbol symbol",
    "term": "hpo_id term term_id go_id go doid hpo hpo_term_id phenotype_id class object target phenotype",
    "symbol": "gene_symbol symbol entrez_gene_symbol disease_name item_label source_label label name",
    "synonyms": "synonyms",
    "evidence": "evidence evidence_code",
    "qualifier": "qualifier",
    "frequency": "frequency",
    "negated": "negated",
    "database": "db",
}
_KNOWN = " ".join(_HEADINGS.values()).split()
_GAF_COLUMNS = {0: "db", 1: "item", 2: "symbol", 3: "qualifier", 4: "term", 6: "evidence", 10: "synonyms"}
_GAF_WIDTH = 15  # GAF 2 adds two more, which are optional
_GAF_ROW = re.compile(rb"([^\t]*\t){4}\s*\w+:\w+\s*(\t[^\t]*){10}")
# How each of HPO's files starts, and the columns that are read.
_HPO_FILES = {
    b"ncbi_gene_id\tgene_symbol\thpo_id\t": set(_KNOWN) - {"frequency", "disease_id"},
    b"hpo_id\thpo_name\tncbi_gene_id\t": set(_KNOWN) - {"disease_id"},
    b"database_id\tdisease_name\tqualifier\t": set(_KNOWN),
}
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:[ \t]*(?:[!#][^\n]*)?\r?\n)*+")
_SCHEMA = dict.fromkeys(("item", "term", "symbol", "synonyms", "evidence", "database"), pl.String)


def read_annotation_table(path: FilePath, terms: NodeNames) -> Table:
    def is_data(row: list[str]) -> bool:
        # An ontology may well have a term called "phenotype" or "disease".
        return len(row) > 1 and heading_of(row[1]) not in _KNOWN and bool(terms.matches(row[1]))

    return _read_release(path) or read_table(path, _KNOWN, is_data=is_data)


def lists_ancestors(table: Table) -> bool:
    """HPO's phenotype_to_genes.txt repeats each annotation for every term above it."""
    return table.cells.columns[0] == "hpo_id" and table.column("ncbi_gene_id") is not None


def annotation_rows(table: Table) -> pl.DataFrame:
    """`item`, `term`, `symbol`, `synonyms`, `evidence`, `database` and `negated`."""
    found = {name: table.column(*headings.split()) for name, headings in _HEADINGS.items()}
    others = [column for column in table.cells.columns if column not in (found["item"], found["term"])]
    unnamed = iter(sorted(others, key=lambda column: column in found.values()))
    item, term = found["item"] or next(unnamed, None), found["term"] or next(unnamed, None)
    if item is None or term is None:
        raise InputError(f"{table.name} needs a column of items and a column of terms.")
    if found["symbol"] == term:
        found["symbol"] = None
    text = {name: pl.col(column) if column else pl.lit(None, pl.String) for name, column in found.items()}
    if item == "ncbi_gene_id" or item.startswith("entrez"):
        text["database"] = pl.lit("NCBIGene")
    if item == "ncbi_gene_id" and term == "hpo_id":
        # Only one of HPO's two gene files has frequencies, and both must give the same, published, counts.
        text["frequency"] = pl.lit(None, pl.String)
    # Seen in none of the patients, or HPO's term for "excluded".
    never = text["frequency"].str.contains(r"^(0+\s*/\s*\d+|0+([.,]0+)?\s*%?|HP:0040285)$")
    denied = text["qualifier"].str.contains(r"(?i)(^|\|)\s*not\b")
    flagged = pl.lit(table.flags("negated")) if found["negated"] else pl.lit(False)
    text |= {"item": pl.lit(table.filled(item)), "term": pl.lit(table.filled(term))}
    return table.cells.select(
        **{name: text[name] for name in _SCHEMA}, negated=(never | denied | flagged).fill_null(False)
    )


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
    wanted = next((names for opening, names in _HPO_FILES.items() if first.startswith(opening)), None)
    if wanted and first.isascii():
        headings = map(heading_of, first.decode().split("\t"))
        columns = {place: name for place, name in enumerate(headings) if name in wanted}
        table = _tab_separated(content, str(path), line, columns)
        is_quoted = table.cells.select(pl.any_horizontal(pl.all().str.starts_with('"').any())).item()
        return None if is_quoted else table  # as a spreadsheet saves it
    if _GAF_ROW.match(first):
        table = _tab_separated(content, str(path), line, _GAF_COLUMNS)
        table.refuse(table.cells["evidence"].is_null(), "evidence", "is missing: the row is cut off or damaged")
        return table
    if files.extension(path) == ".gaf" or b"gaf-version" in content[:start]:
        raise InputError(f"{path}, line {line}: a row of GAF has at least {_GAF_WIDTH} columns, split by tabs.")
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
        raise InputError(f"{name} is not UTF-8 text split by tabs ({str(error).splitlines()[0]}).") from None
    cells.columns = list(columns.values())
    opening = pl.col(cells.columns[0])
    remark = opening.str.starts_with("!") | opening.str.starts_with("#") | (opening == cells.columns[0])
    rows = (
        cells.select(pl.all().str.strip_chars().replace("", None))
        .with_row_index("line", first_line)
        .filter(pl.any_horizontal(pl.exclude("line").is_not_null()), ~remark.fill_null(False))
    )
    return Table(name, rows.drop("line"), rows["line"], True)
