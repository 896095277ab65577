"""Read annotations from a recognised format, phenopackets, or any table of item and term."""

import os
import re
from dataclasses import replace

import polars as pl

from owlnets import files, tables
from owlnets.errors import InputError, listing, warn
from owlnets.network.network import Network
from owlnets.network.term_names import several_terms
from owlnets.tables import Table, TableSchema
from owlnets.tables.formats import NEVER, NOT
from owlnets.tables.headings import (
    ROW_NUMBERS,
    Knows,
    distinct_things,
    is_known,
    names_things,
    thing_of,
)
from owlnets.tables.lists import ITEM_HEADINGS
from owlnets.tables.phenopackets import read_phenopackets
from owlnets.tables.reading import NEGATIVE

_DENIAL = f"{tables.DENIAL}|{NEGATIVE}"
_LABELS = (
    *("symbol", "gene_symbol", "db_object_symbol", "entrez_gene_symbol", "gene_name", "item_label"),
    *("disease_name", "diseasename", "source_label", "subject_label", "label", "name"),
)


def _find(table: Table, knows: Knows | None) -> dict[str, str]:
    """By their headings; or else the terms are in the one column whose cells name terms."""
    assert knows
    free, unclear = table.free, table.unclear("items and the terms", "item=COLUMN,term=COLUMN")
    if not table.has_header:
        named = [name for name in free if names_things(table, name, knows)]
        further = [
            name for name in named if name in free[2:] and table.cells[name].str.contains(":").any()
        ]
        if len(free) < 2 or further or (free[2:] and len(set(named) & set(free[:2])) != 1):
            raise unclear
        is_reversed = free[0] in named and free[1] not in named
        return dict(zip(("term", "item") if is_reversed else ("item", "term"), free, strict=False))
    term = table.column(*_ANNOTATIONS.headings("term"))
    if not term or not (
        table.format or table.column("edge_type") or names_things(table, term, knows)
    ):
        named = [name for name in distinct_things(free) if names_things(table, name, knows)]
        named = [name for name in named if table.cells[name].str.contains(":").any()] or named
        if len(set(map(_stem, named))) > 1 or not (named or term or len(free) == 2):
            raise unclear
        term = next(iter(named), term or free[-1])
    others = [name for name in table.cells.columns if _stem(name) != _stem(term)]
    items = [name for name in (*_ANNOTATIONS.headings("item"), "target") if name in others]
    others = [name for name in others if name in free and thing_of(name) != thing_of(term)]
    if not items and len(items := distinct_things(others) or others) != 1:
        raise unclear
    return {"item": items[0], "term": term}


_ANNOTATIONS = TableSchema(
    {
        "item": ITEM_HEADINGS,
        "term": "hpo_id hpo_term_id term_id go_id go go_term_accession doid hpo phenotype_id class "
        "object target phenotype",
        "evidence": "evidence_code go_evidence_code go_term_evidence_code go_linkage_type",
        "negated": tables.NEGATED,
        "observed": "present",
        **dict.fromkeys(("symbol", "synonyms", "qualifier", "quantifier", "frequency", "db"), ""),
    },
    ("item", "term"),
    _find,
    denial=_DENIAL,
)


def read_annotation_table(source: object, ontology: Network, name: str) -> Table:
    if isinstance(source, str | os.PathLike):
        if files.extension(source) in (".obo", ".owl", ".ttl", ".rdf"):
            raise InputError(
                f"{source} is an ontology, not annotations. If it holds some, `owlnets decode` it "
                "into a network."
            )
        if files.extension(source) in (".yaml", ".yml", ".pb"):
            raise InputError(f"{source} is no table. If it is a phenopacket, save it as JSON.")
        if files.extension(source) == ".json" or files.path_of(source).is_dir():
            table = read_phenopackets(source)
            source = replace(table, cells=table.cells.drop("relative"))
    return tables.read_table(source, _ANNOTATIONS, _knower(ontology), name=name)


def annotation_rows(table: Table, ontology: Network) -> pl.DataFrame:
    """`item`, `term` (may be null), `symbol`, `synonyms`, `evidence`, `database` and `negated`."""
    item, term = table.headings["item"], table.headings["term"]
    more = [name for name in table.free if table.has_header and _stem(name) == _stem(term)]
    symbol = table.column(*_LABELS) or ("item" if item in _LABELS else None)
    is_about_terms = symbol in ("label", "name") and (
        symbol not in table.free or names_things(table, symbol, _knower(ontology))
    )
    symbol = None if is_about_terms else symbol
    if not (table.format or table.is_stated):
        _check_unread([name for name in table.free if name not in more], table)
    absent = [name for name in _ANNOTATIONS.roles if name not in table.cells.columns]
    cells = table.cells.with_columns(pl.lit(None, pl.String).alias(name) for name in absent)
    is_entrez = item == "ncbi_gene_id" or item.startswith("entrez")
    is_denied = pl.col("qualifier").str.contains(f"(?i)^(no|{_DENIAL})$").fill_null(False)
    is_marked = table.flags("negated") | ~table.flags("observed", empty=True)
    rows = cells.select(
        "synonyms",
        "evidence",
        item=table.filled("item"),
        term=pl.concat_list("term", *more).list.drop_nulls() if more else "term",
        symbol=symbol or "symbol",
        database=pl.lit("NCBIGene") if is_entrez else "db",
        negated=NOT | NEVER | is_denied | is_marked,
    )
    if item in ("items", "genes", "gene_ids", "symbols", "proteins"):
        listed = pl.col("item").str.extract_all(r"[^\s,;|]([^,;|]*[^\s,;|])?")
        rows = rows.with_columns(listed).explode("item").drop_nulls("item")
    return rows.explode("term") if more else rows


def _check_unread(columns: list[str], table: Table) -> None:
    """A column that is ignored may say, in unknown words, that a finding is absent."""
    advice = "name it with --columns negated=COLUMN or observed=COLUMN"
    for name in columns:
        marks = set(table.cells[name].drop_nulls().unique().str.to_lowercase())
        says_no = marks & {"no", "n", "false"} and len(marks) <= 3
        if says_no or (marks in ({"+", "-"}, {"0", "1"}) and not ROW_NUMBERS.fullmatch(name)):
            raise InputError(
                f"{table.name}: the column {name} may mark absent findings. If so, {advice}. "
                "If not, give --columns item=COLUMN,term=COLUMN."
            )
    doubtful = [
        name
        for name in columns
        if not (table.has_header and (is_known(name) or ROW_NUMBERS.fullmatch(name)))
    ]
    if doubtful:
        warn(f"{table.name}: left out {listing(doubtful)}. If one marks absent findings, {advice}.")


def _knower(ontology: Network) -> Knows:
    return lambda cell: any(map(ontology.names.matches, [*several_terms(cell), cell]))


def _stem(heading: str) -> str:
    """What `hpo1` and `hpo2` share."""
    return heading if heading.startswith("column_") else re.sub(r"[\W_]*\d+$", "", heading)
