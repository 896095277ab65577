"""Which columns of a table of annotations hold what: by their headings, and by what their cells name."""

import re
from collections.abc import Callable
from functools import cache

import polars as pl

from owlnets.errors import InputError, listing, warn
from owlnets.network import Network
from owlnets.similarity.row_numbers import without_row_numbers
from owlnets.similarity.term_names import several_terms, term_rows
from owlnets.tables import Table

_ITEM_LISTS = "items genes gene_ids symbols proteins"
# Each column that is read, with its headings in order of preference.
_HEADINGS = {
    "item": "ncbi_gene_id database_id item item_id db_object_id gene_product_id entrez entrezid entrez_id "
    "entrez_gene_id gene_id geneid gene_stable_id ensembl_gene_id gene protein disease_id disease "
    "patient_id patient subject source gene_symbol symbol " + _ITEM_LISTS,
    "term": "hpo_id term term_id go_id go go_term_accession doid hpo hpo_term_id phenotype_id class object target "
    "phenotype",
    "symbol": "gene_symbol symbol db_object_symbol entrez_gene_symbol gene_name disease_name item_label source_label "
    "subject_label label name",
    "synonyms": "synonyms",
    "evidence": "evidence evidence_code go_evidence_code go_term_evidence_code go_linkage_type",
    "qualifier": "qualifier",
    "frequency": "frequency",
    "negated": "negated excluded",
    "observed": "observed present",
    "database": "db",
}
KNOWN_HEADINGS = " ".join(_HEADINGS.values()).split()
_SAMPLE_ROWS = 200
_MARK = r"(?i)^([01]|true|false)$"


class _Sample:
    """Which terms the cells of some rows name. A column is looked up only when it is asked about."""

    def __init__(self, table: Table, ontology: Network) -> None:
        self.ontology = ontology
        self._cells = table.cells.gather_every(max(1, table.cells.height // _SAMPLE_ROWS))
        self._terms = cache(self._look_up)

    def has_terms(self, column: str) -> bool:
        return 2 * sum(map(bool, self._terms(column))) > self._cells[column].count()

    def term_column(self, usual: str, rivals: list[str]) -> str:
        """The usual one, unless a rival names far more terms. Of two that tie, identifiers go before labels."""
        columns = [usual, *rivals]
        best = max(
            columns,
            key=lambda column: (self._variety(column), self._cells[column].str.contains(":").any()),
        )
        return best if self._variety(best) > 2 * self._variety(usual) else usual

    def agree(self, one: str, other: str) -> bool:
        """Whether most rows name the same term in both, as a label and an identifier do."""
        same = [
            bool(ours & theirs)
            for ours, theirs in zip(self._terms(one), self._terms(other), strict=True)
        ]
        return 2 * sum(same) > sum(map(bool, self._terms(other)))

    def _variety(self, column: str) -> int:
        return len(set(self._terms(column)) - {frozenset()})

    def _look_up(self, column: str) -> list[frozenset[int]]:
        cells = [{cell, *several_terms(cell)} if cell else set() for cell in self._cells[column]]
        rows = term_rows(self.ontology, set().union(*cells))
        return [
            frozenset(row for name in names if (row := rows[name]) is not None) for names in cells
        ]


def annotation_rows(table: Table, ontology: Network) -> pl.DataFrame:
    """`item`, `term` (null where the cell is empty), `symbol`, `synonyms`, `evidence`, `database` and `negated`."""
    found, terms = _columns(table, _Sample(table, ontology))
    text = {
        name: pl.col(column) if column else pl.lit(None, pl.String)
        for name, column in found.items()
    }
    item = found["item"] or ""
    if item == "ncbi_gene_id" or item.startswith("entrez"):
        text["database"] = pl.lit("NCBIGene")
    if item == "ncbi_gene_id" and terms == ["hpo_id"]:
        # Only one of HPO's two gene files has frequencies, and both must give the same, published, counts.
        text["frequency"] = pl.lit(None, pl.String)
    flagged = pl.lit(table.flags(found["negated"])) if found["negated"] else pl.lit(False)
    rows = table.cells.select(
        item=table.filled(item),
        term=pl.concat_list(terms).list.drop_nulls() if len(terms) > 1 else terms[0],
        **{name: text[name] for name in ("symbol", "synonyms", "evidence", "database")},
        negated=(_denied(text) | flagged).fill_null(False),
    )
    if item in _ITEM_LISTS.split():
        rows = rows.with_columns(
            pl.col("item").str.extract_all(r"[^\s,;|]([^,;|]*[^\s,;|])?")
        ).explode("item")
    return (rows.explode("term") if len(terms) > 1 else rows).drop_nulls("item")


def _denied(text: dict[str, pl.Expr]) -> pl.Expr:
    # Seen in none of the patients, or HPO's term for "excluded".
    never = text["frequency"].str.contains(
        r"(?i)^(0+\s*/\s*\d+|0+([.,]0+)?\s*%?|HP:0040285|excluded.*)$"
    )
    absent = text["observed"].str.contains(r"(?i)^(no?|f(alse)?|0(\.0)?|absent|excluded)$")
    return never | absent | text["qualifier"].str.contains(r"(?i)(^|\|)\s*not\b")


def _columns(table: Table, sample: _Sample) -> tuple[dict[str, str | None], list[str]]:
    """The column for each of `_HEADINGS`, and all the columns of terms."""
    found = {name: table.column(*headings.split()) for name, headings in _HEADINGS.items()}
    # A column with a job of its own is the last to be taken for items or terms.
    jobs = set(found.values()) - {found["item"]}
    columns = sorted(without_row_numbers(table).cells.columns, key=jobs.__contains__)
    if len(columns) < 2:
        raise InputError(f"{table.name} needs a column of items and a column of terms.")
    likely = (
        [found["term"]]
        if found["term"]
        else [each for each in columns if each != (found["item"] or columns[0])]
    )
    term = sample.term_column(likely[0], likely if sample.has_terms(likely[0]) else columns)
    if not table.has_header:
        return found | {"item": _item_by_place(table, term, sample)}, [
            term,
            *_further_terms(table, sample),
        ]
    terms = [
        column for column in columns if _stem(column) == _stem(term) and column != "column_1"
    ] or [term]
    others = [column for column in columns if column not in terms]
    headed = [column for column in _HEADINGS["item"].split() if column in others]
    item = (
        headed[0]
        if headed
        else _first_free(table, others, jobs, lambda column: sample.agree(column, term))
    )
    if found["symbol"] in terms or (
        found["symbol"] in ("label", "name") and sample.agree(found["symbol"], term)
    ):
        found["symbol"] = None
    return found | {"item": item}, terms


def _stem(heading: str) -> str:
    """What `hpo1` and `hpo2` share."""
    return re.sub(r"[\W_]*\d+$", "", heading)


def _first_free(
    table: Table, others: list[str], jobs: set[str | None], is_label: Callable[[str], bool]
) -> str:
    """The column of items, where no heading says which it is."""
    if not others:
        raise InputError(f"{table.name} needs a column of items beside its terms. Head it 'item'.")
    free = [
        column
        for column in others
        if column not in jobs and (len(others) == 1 or not is_label(column))
    ]
    if len(free) > 1:
        warn(
            f"The items of {table.name} may be in {listing(free)}. The first was taken; head the right one 'item'."
        )
    return (free or others)[0]


def _item_by_place(table: Table, term: str, sample: _Sample) -> str:
    """With no header, items and terms must be the first two columns, either way round."""
    first, second, *rest = table.cells.columns
    item = second if term == first else first
    if term in rest or (rest and sample.agree(item, term)):
        raise InputError(
            f"{table.name} has no header, and does not start with a column of items and one of terms. "
            "Head those two 'item' and 'term'."
        )
    if (
        rest
        and table.cells[1:, 1:].select(pl.all_horizontal(pl.all().str.contains(_MARK).any())).item()
    ):
        raise InputError(
            f"{table.name} looks like a matrix. Save it as a list, with a row for each item and term."
        )
    return item


def _further_terms(table: Table, sample: _Sample) -> list[str]:
    """With no header, a row may go on with more identifiers of terms. Labels there are remarks."""
    identifiers = {
        cells.name: cells.filter(cells.str.contains(":")).head(20) for cells in table.cells[:, 2:]
    }
    further = [
        name
        for name, cells in identifiers.items()
        if set(term_rows(sample.ontology, cells).values()) - {None}
    ]
    if further:
        warn(
            f"{table.name} has no header, and {len(further) + 1} columns of terms. All of them count."
        )
    return further
