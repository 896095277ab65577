"""The table formats that are recognised, and the rules by which each is read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations

import polars as pl
from polars import col, lit


@dataclass(frozen=True)
class Format:
    """A format is known by a pattern for its `header`, a `row`, a `comment` or its `file` name.

    `fields` names its columns by place, with `-` for one to skip; if the last `repeats`, a line
    gives a row for each further cell. Of a big release, only the columns in `reads` are read.
    `columns` are made from the format's own, where it has them. Rows that fail `where` say nothing.
    A row that stops short of `reaches` is cut off.
    """

    name: str
    header: str = ""
    row: str = ""
    comment: str = ""
    file: str = ""
    fields: str = ""
    repeats: bool = False
    reads: str = ""
    reaches: str = ""
    columns: Mapping[str, pl.Expr] = field(default_factory=dict)
    where: pl.Expr | None = None


def _having(*headings: str) -> str:
    return "^" + "".join(rf"(?=.*\b({heading})\b)" for heading in headings)


def _interactor(end: str, side: str, other: str) -> dict[str, pl.Expr]:
    """The first identifier. A molecule that acts on itself has "-" on one side."""
    cell = pl.coalesce(col(side).replace("-", None), other).str.replace_all('"', "")
    label = col(f"aliases_{side}").str.extract(r':"?([^|("]+)"?\((?:gene name|display_short)\)')
    return {end: cell.str.extract("^([^|(]+)"), f"{end}_label": label, f"{end}_role": lit("node")}


def _ctd(*entities: tuple[str, str]) -> Format:
    # `Interaction` is a sentence about its row.
    columns = {
        "relation": col("directevidence").fill_null("inferred"),
        "interaction": col("interactionactions"),
    }
    for end, (role, label) in zip(("source", "target"), entities, strict=True):
        columns |= {end: col(f"{role}id"), f"{end}_label": col(label), f"{end}_role": lit(role)}
    own = [heading for role, label in entities for heading in (f"{role}id", label)]
    others = "|".join(f"{role}id" for role in _CTD if role not in dict(entities))
    return Format("CTD", header=_having(*own) + rf"(?!.*\b({others})\b)", columns=columns)


_CELL, _CURIE = r"[^\t]*\t", r"\w+:\w+\t"
_CAUSAL = col("causal_statement").str.extract(r"\((.+?)\)")
_CYTOSCAPE = col("name").str.split(pl.format(" ({}) ", "interaction")).list
_GEPHI = col("type").str.to_lowercase()
_CTD = {name: f"{name}name" for name in ("chemical", "gene", "disease", "pathway", "goterm")}
_CTD |= {"gene": "genesymbol", "phenotype": "phenotypename"}
# Only some of HPO's gene files have frequencies. None is read, so that all give the same counts.
_HPO_GENES = (
    "ncbi_gene_id entrez_gene_id gene_id gene_symbol entrez_gene_symbol gene_name "
    "hpo_id hpo_term_id hpo_term_name"
)
# Some releases swap the column names of a term's identifier and its label.
_HPO_TERM = pl.when(col("hpo_term_name").str.contains(r"^\w+:\d+$")).then("hpo_term_name")
NOT = col("qualifier").str.contains(r"(?i)(^|\|)\s*not\b").fill_null(False)
# Seen in none of the patients, or HPO's term for "excluded".
_ZERO = r"(?i)^(0+\s*/\s*\d+|0+([.,]0+)?\s*%?|HP:0040285|excluded.*)$"
NEVER = col("frequency").str.contains(_ZERO).fill_null(False)
HPO_ANCESTORS = "HPO's phenotype_to_genes"

# The first that fits is taken. Cells are joined by tabs, and headings are as `heading_of` has them.
FORMATS = (
    Format(
        "SSSOM",
        header=_having("subject_id", "predicate_id", "object_id"),
        columns={
            "source": col("subject_id"),
            "target": col("object_id"),
            "source_label": col("subject_label"),
            "target_label": col("object_label"),
            "score": col("ext_score"),
            "method": pl.when(col("ext_score").is_not_null()).then("similarity_measure"),
        },
        where=~pl.any_horizontal(col("source", "target").eq_missing("sssom:NoTermFound")),
    ),
    Format(
        "KGX",
        header=_having("subject", "predicate", "object"),
        columns={
            "source": col("subject"),
            "relation": col("predicate"),
            "target": col("object"),
            "predicted": col("knowledge_level") == "prediction",
        },
    ),
    Format(
        "PSI-MI TAB",
        header=rf"^(id(\(s\))?_interactor_a|uida)\t({_CELL}){{13}}",
        row=rf"^(([\w /-]+:[^\t]+|-)\t){{2}}({_CELL}){{7}}(taxid:[^\t]+|-)\t({_CELL}){{4}}",
        file=r"\.mitab\d*(\.txt)?$",
        fields=f"a b - - aliases_a aliases_b {'- ' * 29} negative {'- ' * 9} causal_statement",
        reads="a b aliases_a aliases_b negative causal_statement",
        columns=_interactor("source", "a", "b")
        | _interactor("target", "b", "a")
        | {"relation": _CAUSAL, "two_way": _CAUSAL.is_null()},
    ),
    Format(
        "GAF",
        row=rf"^({_CELL}){{4}}{_CURIE}{_CELL}[A-Z]+\t({_CELL}){{7}}",
        comment="gaf-version",
        file=r"\.gaf$",
        fields="db item symbol qualifier term - evidence - - - synonyms",
        reads="db item symbol qualifier term evidence synonyms",
        reaches="evidence",
        columns={"negated": NOT},
    ),
    Format(
        "GPAD 2.0",
        row=rf"^[^\t]+:[^\t]+\t(NOT)?\t{_CELL}{_CURIE}{_CELL}ECO:",
        comment=r"gpad?-version: *2",
        fields="item qualifier - term - evidence",
        reads="item qualifier term evidence",
        reaches="evidence",
        columns={
            "db": col("item").str.extract("^([^:]+):"),
            "item": col("item").str.replace("^[^:]+:", ""),
            "negated": NOT,
        },
    ),
    Format(
        "GPAD 1.1",
        row=rf"^({_CELL}){{3}}{_CURIE}{_CELL}ECO:",
        comment=r"gpad?-version: *1",
        file=r"\.gpad?$",
        fields="db item qualifier term - evidence",
        reads="db item qualifier term evidence",
        reaches="evidence",
        columns={"negated": NOT},
    ),
    Format(
        "HPOA",
        header=r"\bdatabase_?id\tdisease_?name\tqualifier\thpo_id\b",
        reads="database_id databaseid disease_name diseasename qualifier hpo_id evidence frequency",
        columns={"negated": NOT | NEVER},
    ),
    Format(
        "HPO's genes_to_phenotype",
        header=r"(ncbi|entrez)_gene_id\t(entrez_)?gene_symbol\thpo_",
        reads=_HPO_GENES,
        columns={"db": lit("NCBIGene"), "hpo_term_id": _HPO_TERM.otherwise("hpo_term_id")},
    ),
    Format(
        HPO_ANCESTORS,
        header=r"\bhpo_id\thpo_(name|label)\t(ncbi_|entrez_)?gene_id",
        reads=_HPO_GENES,
        columns={"db": lit("NCBIGene")},
    ),
    Format("HPO's diseases_to_genes", header=r"^diseaseid\t.*\thpo_id", reads="diseaseid hpo_id"),
    *(_ctd(*entities) for entities in combinations(_CTD.items(), 2)),
    Format(
        "Cytoscape's edge table",
        header=_having("suid|shared_name", "name", "interaction") + r"(?!.*\bsource\b)",
        columns={"source": _CYTOSCAPE.first(), "target": _CYTOSCAPE.get(1, null_on_oob=True)},
    ),
    Format(
        "Gephi's edge table",
        header=_having("source", "target", "type") + r"(?!.*\btwo_way\b)",
        columns={
            "two_way": _GEPHI.replace_strict(["directed", "undirected"], [0, 1], default=None)
        },
    ),
    Format("GMT", file=r"\.gmt$", fields="term - item", repeats=True, where=col("item") != ""),
    Format("SIF", file=r"\.sif$", fields="source relation target", repeats=True),
    Format(
        "triples",
        header=r"^(h\tr\tt|(source|subj|head)\t(edge|link|rel|pred)\t(target|obj|tail))$",
        file=r"\.triples(\.tsv)?$",
        fields="source relation target",
    ),
    Format("OpenKE", file=r"(train|test|valid|triple)2id\.txt$", fields="source target relation"),
    Format("NCOL", file=r"\.(ncol|edgelist)$", fields="source target weight"),
)
PLAIN = Format("")


def recognised(**signs: str) -> Format | None:
    """The format that fits the first of these signs that any fits, such as `file="a.gaf"`."""
    for sign, text in signs.items():
        for form in FORMATS:
            if getattr(form, sign) and re.search(getattr(form, sign), text, re.IGNORECASE):
                return form
    return None
