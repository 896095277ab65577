"""Labels and other metadata of nodes, and the identifiers that are retired."""

from collections.abc import Iterable, Iterator, Mapping

import polars as pl

from owlnets.abstraction.decoding.ontology import OBJECT, SUBJECT, Ontology, among
from owlnets.network.vocabulary import IDENTIFIER_PREDICATES, LABEL_PREDICATES, OBO, OBO_IN_OWL, SKOS
from owlnets.sources.files.obo_text import Identifiers
from owlnets.sources.terms import iri_of, is_iri, language_rank, text_of

_SCOPES = ("Exact", "Narrow", "Broad", "Related")
_SYNONYMS = (*(f"{OBO_IN_OWL}has{scope}Synonym" for scope in _SCOPES), SKOS + "altLabel", OBO + "IAO_0000118")
_DEFINITIONS = (
    OBO + "IAO_0000115",
    SKOS + "definition",
    "http://purl.org/dc/terms/description",
    "http://purl.org/dc/elements/1.1/description",
)
_REPLACED_BY = (OBO + "IAO_0100001", "http://purl.org/dc/terms/isReplacedBy")
_UNTAGGED = 2
_TEXTS = {"subject": pl.String, "text": pl.String, "rank": pl.Int32, "preference": pl.Int32}


def _texts(ontology: Ontology, predicates: Iterable[str], language: str) -> pl.DataFrame:
    """`subject`, `text`, the `rank` of its language and the `preference` of its predicate."""
    parts = [pl.DataFrame(schema=_TEXTS)]
    for preference, predicate in enumerate(predicates):
        if (rows := ontology.rows(f"<{predicate}>")).height:
            parts += (part.with_columns(preference=pl.lit(preference, pl.Int32)) for part in _ranked(rows, language))
    return pl.concat(parts)


def _ranked(rows: pl.DataFrame, language: str) -> Iterator[pl.DataFrame]:
    # Most text has no tag, datatype or escape, and needs no regular expression.
    is_simple = rows["object"].str.ends_with('"') & ~rows["object"].str.contains("\\", literal=True)
    simple = rows.filter(is_simple & (rows["object"].str.len_bytes() > len('""')))
    yield simple.select("subject", text=OBJECT.str.strip_prefix('"').str.head(-1), rank=pl.lit(_UNTAGGED, pl.Int32))
    if not is_simple.all():
        rank = language_rank(OBJECT, language).cast(pl.Int32)
        yield rows.filter(~is_simple).select("subject", text=text_of(OBJECT), rank=rank).filter(pl.col("text") != "")


def best_text(ontology: Ontology, predicates: Iterable[str], language: str, name: str) -> pl.DataFrame:
    texts = _texts(ontology, predicates, language)
    if texts["subject"].n_unique() < texts.height:
        texts = texts.sort("rank", "preference", "text").unique("subject", keep="first")
    return texts.select("subject", pl.col("text").alias(name))


def _all_texts(ontology: Ontology, predicates: Iterable[str], language: str, name: str) -> pl.DataFrame:
    """Those in the language or in none; for a node without any, those in the next best language."""
    texts, rank = _texts(ontology, predicates, language), pl.col("rank")
    if (texts["rank"] > _UNTAGGED).any():
        texts = texts.filter((rank <= _UNTAGGED) | (rank == rank.min().over("subject")))
    if texts["subject"].n_unique() == texts.height:
        return texts.select("subject", pl.concat_list("text").alias(name))
    return texts.unique(["subject", "text"]).sort("text").group_by("subject").agg(pl.col("text").alias(name))


def labels_of(ontology: Ontology, language: str) -> pl.DataFrame:
    return best_text(ontology, LABEL_PREDICATES, language, "label")


def described(nodes: pl.DataFrame, ontology: Ontology, language: str) -> pl.DataFrame:
    """The nodes, whose terms are in `subject`, with their identifiers, synonyms, definition, namespace and xrefs."""
    for column in (
        _all_texts(ontology, IDENTIFIER_PREDICATES, language, "identifiers"),
        _all_texts(ontology, _SYNONYMS, language, "synonyms"),
        best_text(ontology, _DEFINITIONS, language, "definition"),
        best_text(ontology, [OBO_IN_OWL + "hasOBONamespace"], language, "namespace"),
        _all_texts(ontology, [OBO_IN_OWL + "hasDbXref"], language, "xrefs"),
    ):
        nodes = nodes.join(column, on="subject", how="left")
    return nodes.with_columns(pl.col("synonyms", "xrefs").fill_null([]))


def retired_terms(
    ontology: Ontology, labels: pl.DataFrame, live: pl.Series, prefixes: Mapping[str, str]
) -> pl.DataFrame:
    """Deprecated terms and alternative identifiers, each with its one live successor, if there is one."""
    identifiers = Identifiers("", prefixes, {})

    def resolved(predicates: Iterable[str]) -> pl.DataFrame:
        rows = _texts(ontology, predicates, "en").filter(pl.col("text").str.contains(r"^\S+[:_]\S+$"))
        names = rows["text"].str.replace(r"^([A-Za-z]+)_(\d+)$", "${1}:${2}")
        return rows.select("subject", other=identifiers.iris(names)).unique()

    merged = resolved([OBO_IN_OWL + "hasAlternativeId"]).select(subject="other", other="subject")
    replaced = resolved(_REPLACED_BY).filter(among(SUBJECT, ontology.deprecated)).join(merged, on="subject", how="anti")
    successors = dict(pl.concat([merged, replaced]).filter(SUBJECT.is_unique()).rows())
    terms = pl.concat([ontology.deprecated, merged["subject"]]).unique().to_frame()
    terms = terms.filter(is_iri(SUBJECT), ~among(SUBJECT, live))
    last = pl.Series([_last(term, successors) for term in terms["subject"]], dtype=pl.String)
    terms = terms.with_columns(replaced_by=last).join(labels, on="subject", how="left")
    successor = pl.when(pl.col("replaced_by") != SUBJECT, ~among(pl.col("replaced_by"), ontology.deprecated)).then(
        "replaced_by"
    )
    return terms.select(iri=iri_of(SUBJECT), label="label", replaced_by=iri_of(successor))


def _last(term: str, successors: Mapping[str, str]) -> str:
    """The end of a run of replacements. Real runs have two or three steps, and one that loops has no end."""
    for _ in range(20):
        if term not in successors:
            break
        term = successors[term]
    return term
