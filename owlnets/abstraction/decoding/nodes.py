"""Labels and other metadata of nodes, and the identifiers that are retired."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import polars as pl

from owlnets.abstraction.decoding.ontology import (
    OBJECT,
    SUBJECT,
    Ontology,
    among,
    distinct,
    distinct_terms,
    where,
)
from owlnets.network.vocabulary import (
    IDENTIFIER_PREDICATES,
    LABEL_PREDICATES,
    OBO,
    OBO_IN_OWL,
    SKOS,
)
from owlnets.sources.files.obo_text import Identifiers
from owlnets.sources.terms import iri_of, is_iri, language_rank, text_of

_SCOPES = ("Exact", "Narrow", "Broad", "Related")
_SYNONYMS = (
    *(f"{OBO_IN_OWL}has{scope}Synonym" for scope in _SCOPES),
    SKOS + "altLabel",
    OBO + "IAO_0000118",
)
_DEFINITIONS = (
    OBO + "IAO_0000115",
    SKOS + "definition",
    "http://purl.org/dc/terms/description",
    "http://purl.org/dc/elements/1.1/description",
)
_REPLACED_BY = (OBO + "IAO_0100001", "http://purl.org/dc/terms/isReplacedBy")
_ALTERNATIVE_ID = OBO_IN_OWL + "hasAlternativeId"
# Two of the ranks that `language_rank` gives.
_WANTED, _UNTAGGED = 0, 2
_TEXTS = {"subject": pl.String, "predicate": pl.String, "text": pl.String, "rank": pl.Int32}
_TEXT, _RANK = pl.col("text"), pl.col("rank")


def _texts(ontology: Ontology, predicates: Iterable[str], language: str) -> pl.DataFrame:
    """`subject`, `predicate`, `text` and the `rank` of its language."""
    rows = ontology.rows(*(f"<{predicate}>" for predicate in predicates))
    if rows.is_empty():
        return pl.DataFrame(schema=_TEXTS)
    # Most text is untagged or in the language, has no escape, and so needs no regular expression.
    untagged, tag = OBJECT.str.ends_with('"'), f"@{language.lower()}"
    is_simple = (untagged | OBJECT.str.ends_with('"' + tag)) & ~OBJECT.str.contains(
        "\\", literal=True
    )
    simple = rows.select(is_simple).to_series()
    text = OBJECT.str.strip_suffix(tag).str.slice(1).str.head(-1)
    rank = pl.when(untagged).then(_UNTAGGED).otherwise(_WANTED)
    texts = rows.filter(simple).select("subject", "predicate", text=text, rank=rank)
    if not simple.all():
        rank = language_rank(OBJECT, language)
        texts = texts.vstack(
            rows.filter(~simple).select("subject", "predicate", text=text_of(OBJECT), rank=rank)
        )
    return texts.filter(_TEXT != "")


def _best_text(ontology: Ontology, predicates: Sequence[str], language: str) -> pl.DataFrame:
    """`subject` and `text`: in the best language, then of the earliest predicate."""
    texts = _texts(ontology, predicates, language)
    if texts["subject"].n_unique() < texts.height:
        preference = pl.col("predicate").cast(
            pl.Enum([f"<{predicate}>" for predicate in predicates])
        )
        texts = texts.sort("rank", preference, "text").unique("subject", keep="first")
    return texts.select("subject", "text")


def _all_texts(ontology: Ontology, predicates: Sequence[str], language: str) -> pl.DataFrame:
    """The same with a list: those in the language or in none; for a node without any, those in the next best."""
    texts = _texts(ontology, predicates, language)
    if (texts["rank"] > _UNTAGGED).any():
        texts = texts.filter((_RANK <= _UNTAGGED) | (_RANK.min().over("subject") == _RANK))
    if texts["subject"].n_unique() == texts.height:
        return texts.select("subject", pl.concat_list("text"))
    texts = distinct(texts.select("subject", "text"))
    return texts.sort(SUBJECT.hash(), "text").group_by("subject").agg("text")


# The columns that describe a node, beside its label.
METADATA = {
    "identifiers": (_all_texts, IDENTIFIER_PREDICATES),
    "synonyms": (_all_texts, _SYNONYMS),
    "definition": (_best_text, _DEFINITIONS),
    "namespace": (_best_text, (OBO_IN_OWL + "hasOBONamespace",)),
    "xrefs": (_all_texts, (OBO_IN_OWL + "hasDbXref",)),
}


def labels_of(ontology: Ontology, language: str) -> pl.DataFrame:
    return _best_text(ontology, LABEL_PREDICATES, language).rename({"text": "label"})


def described(
    nodes: pl.DataFrame, ontology: Ontology, language: str, columns: Collection[str]
) -> pl.DataFrame:
    """The nodes, whose terms are in `subject`, with these columns of `METADATA`."""
    for name, (read, predicates) in METADATA.items():
        if name in columns:
            nodes = nodes.join(
                read(ontology, predicates, language).rename({"text": name}),
                on="subject",
                how="left",
            )
    return nodes.with_columns(pl.col(pl.List(pl.String)).fill_null([]))


def retired_terms(
    ontology: Ontology, labels: pl.DataFrame, live: pl.Series, prefixes: Mapping[str, str]
) -> pl.DataFrame:
    """Deprecated terms and alternative identifiers, each with its one live successor, if there is one."""
    deprecated, identifiers = ontology.deprecated, Identifiers("", prefixes, {})

    def named_by(*predicates: str) -> pl.DataFrame:
        rows = where(_texts(ontology, predicates, "en"), _TEXT.str.contains(r"^\S+[:_]\S+$"))
        names = rows["text"].str.replace(r"^([A-Za-z]+)_(\d+)$", "${1}:${2}")
        return distinct(rows.select("subject", other=identifiers.iris(names)))

    merged = named_by(_ALTERNATIVE_ID).select(subject="other", other="subject")
    if merged.is_empty() and deprecated.is_empty():
        return pl.DataFrame(schema=dict.fromkeys(("iri", "label", "replaced_by"), pl.String))
    replaced = where(
        named_by(*_REPLACED_BY), among(SUBJECT, deprecated), ~among(SUBJECT, merged["subject"])
    )
    successors = dict(pl.concat([merged, replaced]).filter(SUBJECT.is_unique()).rows())
    terms = distinct_terms(deprecated, merged["subject"]).filter(
        is_iri(SUBJECT), ~among(SUBJECT, live)
    )
    last = pl.Series(
        [_last(term, successors) for term in terms["subject"].to_list()], dtype=pl.String
    )
    terms = terms.with_columns(last=last).join(labels, on="subject", how="left")
    successor = pl.when(pl.col("last") != SUBJECT, ~among(pl.col("last"), deprecated)).then("last")
    return terms.select(iri=iri_of(SUBJECT), label="label", replaced_by=iri_of(successor))


def _last(term: str, successors: Mapping[str, str]) -> str:
    """The end of a run of replacements. Real runs have two or three steps, and one that loops has no end."""
    for _ in range(20):
        if term not in successors:
            break
        term = successors[term]
    return term
