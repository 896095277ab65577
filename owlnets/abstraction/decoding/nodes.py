"""What describes an ontology's nodes, and the identifiers that are retired."""

from collections.abc import Collection, Mapping

import polars as pl

from owlnets.abstraction.decoding.ontology import (
    SUBJECT,
    Ontology,
    among,
    distinct,
    distinct_terms,
    where,
)
from owlnets.abstraction.descriptions import Descriptions, texts_of
from owlnets.abstraction.name_properties import (
    ALTERNATIVE_ID,
    DEFINITIONS,
    SYNONYMS,
    XREFS,
    NameProperties,
)
from owlnets.network.vocabulary import OBO, OBO_IN_OWL, rdfs
from owlnets.sources.files.obo_text import Identifiers
from owlnets.sources.terms import iri_of, is_iri

_REPLACED_BY = (f"<{OBO}IAO_0100001>", "<http://purl.org/dc/terms/isReplacedBy>")
_EDITORS_NOTES = (rdfs("comment"), f"<{OBO_IN_OWL}created_by>", f"<{OBO_IN_OWL}creation_date>")


def unread_properties(metadata: Collection[str]) -> set[str]:
    """Common annotation properties that nodes with only this metadata take nothing from."""
    columns = {"synonyms": SYNONYMS, "definition": DEFINITIONS, "xrefs": XREFS}
    return {*_EDITORS_NOTES}.union(*(columns[name] for name in columns if name not in metadata))


def descriptions_of(ontology: Ontology, properties: NameProperties, language: str) -> Descriptions:
    properties = properties.with_subproperties(ontology.pairs(rdfs("subPropertyOf")))
    return Descriptions(ontology.rows, properties, language)


def retired_terms(
    ontology: Ontology, labels: pl.DataFrame, live: pl.Series, prefixes: Mapping[str, str]
) -> pl.DataFrame:
    """Deprecated terms and alternative identifiers, each with its one live successor, if there is
    one."""
    deprecated, identifiers = ontology.deprecated, Identifiers("", prefixes, {})

    def named_by(*predicates: str) -> pl.DataFrame:
        rows = texts_of(ontology.rows(*predicates), "en")
        rows = where(rows, pl.col("text").str.contains(r"^\S+[:_]\S+$"))
        names = rows["text"].str.replace(r"^([A-Za-z]+)_(\d+)$", "${1}:${2}")
        return distinct(rows.select("subject", other=identifiers.iris(names)))

    merged = named_by(ALTERNATIVE_ID).select(subject="other", other="subject")
    if merged.is_empty() and deprecated.is_empty():
        return pl.DataFrame(schema=dict.fromkeys(("iri", "label", "replaced_by"), pl.String))
    replaced = where(
        named_by(*_REPLACED_BY), among(SUBJECT, deprecated), ~among(SUBJECT, merged["subject"])
    )
    successors = dict(pl.concat([merged, replaced]).filter(SUBJECT.is_unique()).rows())
    terms = distinct_terms(ontology.obsolete_terms, merged["subject"]).filter(
        is_iri(SUBJECT), ~among(SUBJECT, live)
    )
    last = pl.Series(
        [_last(term, successors) for term in terms["subject"].to_list()], dtype=pl.String
    )
    terms = terms.with_columns(last=last).join(labels, on="subject", how="left")
    successor = pl.when(pl.col("last") != SUBJECT, ~among(pl.col("last"), deprecated)).then("last")
    return terms.select(iri=iri_of(SUBJECT), label="label", replaced_by=iri_of(successor))


def _last(term: str, successors: Mapping[str, str]) -> str:
    """The end of a run of replacements.

    Real runs have two or three steps, and one that loops has no end.
    """
    for _ in range(20):
        if term not in successors:
            break
        term = successors[term]
    return term
