"""From triples to the columns that describe nodes: a label to show, and every other name."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import polars as pl

from owlnets.abstraction.name_properties import (
    DEFINITIONS,
    NAMESPACE,
    PREFERRED_LABELS,
    XREFS,
    NameProperties,
)
from owlnets.network.vocabulary import DENOTES, rdfs
from owlnets.sources.terms import language_rank, text_of

METADATA = ("identifiers", "synonyms", "definition", "namespace", "xrefs")

# Two of the ranks that `language_rank` gives.
_WANTED, _UNTAGGED = 0, 2
_TEXTS = {"subject": pl.String, "predicate": pl.String, "text": pl.String, "rank": pl.Int32}
_SUBJECT, _PREDICATE, _OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
_TEXT, _RANK = pl.col("text"), pl.col("rank")


class Descriptions:
    """`rows` gives the triples that have any of some predicates, in N-Triples syntax."""

    def __init__(
        self, rows: Callable[..., pl.DataFrame], properties: NameProperties, language: str
    ) -> None:
        self._rows, self._properties, self._language = rows, properties, language

    @cached_property
    def labels(self) -> pl.DataFrame:
        """`subject`, and the `label` to show for it."""
        return self._ranked_labels[0].select("subject", label="text")

    def added_to(self, nodes: pl.DataFrame, columns: Collection[str]) -> pl.DataFrame:
        """The nodes, whose terms are in `subject`, with these columns of `METADATA`.

        With `synonyms` come `translations`, if any name is in another language.
        """
        readers: dict[str, Callable[[], pl.DataFrame]] = {
            "identifiers": self._identifiers,
            "synonyms": self._other_names,
            "definition": lambda: self._best(DEFINITIONS, "definition"),
            "namespace": lambda: self._best([NAMESPACE], "namespace"),
            "xrefs": lambda: _as_lists(self._texts(XREFS), "xrefs"),
        }
        for name, read in readers.items():
            if name in columns:
                nodes = nodes.join(read(), on="subject", how="left")
        if "translations" in nodes.columns and nodes["translations"].is_null().all():
            nodes = nodes.drop("translations")
        return nodes.with_columns(pl.col(pl.List(pl.String)).fill_null([]))

    def _texts(self, predicates: Sequence[str]) -> pl.DataFrame:
        return texts_of(self._rows(*predicates), self._language)

    @cached_property
    def _ranked_labels(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The best label of each subject, and all the others."""
        texts = self._texts(self._properties.all_labels)
        if texts["subject"].n_unique() == texts.height:
            return texts, texts.clear()
        is_alone = texts["subject"].is_unique()
        ranked = _best_label_first(texts.filter(~is_alone).unique(), self._properties)
        is_best = ranked["subject"].is_first_distinct()
        return pl.concat([texts.filter(is_alone), ranked.filter(is_best)]), ranked.filter(~is_best)

    def _other_names(self) -> pl.DataFrame:
        """Synonyms, and the labels that are not shown. Those in other languages are set apart."""
        best, others = self._ranked_labels
        synonyms = self._texts(self._properties.synonyms)
        others = others.join(best, on=["subject", "text"], how="anti")
        names = pl.concat([synonyms, others])
        if not (names["rank"] > _UNTAGGED).any():
            return _as_lists(names, "synonyms")
        # A node with no name in the language has its synonyms in the next best.
        ranks = pl.concat([best, names]).group_by("subject").agg(least=_RANK.min())
        names = names.join(ranks, on="subject")
        is_foreign = pl.max_horizontal("least", _UNTAGGED) < _RANK
        own = names.filter(~is_foreign)
        foreign = names.filter(is_foreign).join(own, on=["subject", "text"], how="anti")
        return _as_lists(own, "synonyms").join(
            _as_lists(foreign, "translations"), on="subject", how="full", coalesce=True
        )

    def _identifiers(self) -> pl.DataFrame:
        denoted = self._rows(f"<{DENOTES}>").select(
            subject="object", predicate="predicate", object="subject"
        )
        rows = pl.concat([self._rows(*self._properties.identifiers), denoted])
        return _as_lists(texts_of(rows, self._language), "identifiers")

    def _best(self, predicates: Sequence[str], column: str) -> pl.DataFrame:
        """One text for each subject: in the best language, then of the earliest predicate."""
        texts = self._texts(predicates)
        if texts["subject"].n_unique() < texts.height:
            texts = texts.sort("rank", _place_among(predicates), "text")
            texts = texts.unique("subject", keep="first")
        return texts.select("subject", _TEXT.alias(column))


def texts_of(rows: pl.DataFrame, language: str) -> pl.DataFrame:
    """`subject`, `predicate`, `text` and the `rank` of its language, for triples that have text."""
    if rows.is_empty():
        return pl.DataFrame(schema=_TEXTS)
    # Most text is untagged or in the language, has no escape, and so needs no regular expression.
    untagged, tag = _OBJECT.str.ends_with('"'), f"@{language.lower()}"
    has_escape = _OBJECT.str.contains("\\", literal=True)
    simple = rows.select((untagged | _OBJECT.str.ends_with('"' + tag)) & ~has_escape).to_series()
    text = _OBJECT.str.strip_suffix(tag).str.slice(1).str.head(-1)
    rank = pl.when(untagged).then(_UNTAGGED).otherwise(_WANTED)
    texts = rows.filter(simple).select("subject", "predicate", text=text, rank=rank)
    if not simple.all():
        rank = language_rank(_OBJECT, language)
        texts = texts.vstack(
            rows.filter(~simple).select("subject", "predicate", text=text_of(_OBJECT), rank=rank)
        )
    return texts.filter(_TEXT.str.strip_chars_start() != "")


def best_labels(labels: pl.DataFrame) -> pl.DataFrame:
    """The one `text` that a person would choose for each `subject`, where all rank alike."""
    alike = labels.select("subject", "text").unique().with_columns(predicate=pl.lit(""), rank=0)
    ranked = _best_label_first(alike, NameProperties())
    return ranked.unique("subject", keep="first").select("subject", "text")


def _as_lists(texts: pl.DataFrame, column: str) -> pl.DataFrame:
    """Each subject's distinct texts, sorted."""
    texts = texts.select("subject", "text")
    if texts["subject"].n_unique() == texts.height:
        return texts.select("subject", pl.concat_list("text").alias(column))
    texts = texts.filter(texts.hash_rows().is_first_distinct())
    return texts.sort(_SUBJECT.hash(), "text").group_by("subject").agg(_TEXT.alias(column))


def _place_among(predicates: Sequence[str]) -> pl.Expr:
    return _PREDICATE.replace_strict(predicates, range(len(predicates)), default=len(predicates))


def _best_label_first(labels: pl.DataFrame, properties: NameProperties) -> pl.DataFrame:
    """Sorted so that the label a person would choose comes first among those of its subject."""
    digits, length = _TEXT.str.count_matches(r"\d"), _TEXT.str.len_chars()
    is_one_word = ~_TEXT.str.contains(" ", literal=True)
    is_code = is_one_word & (
        ((digits >= 4) & (2 * digits > length)) | _TEXT.str.contains(r"^[A-Za-z]+:(//|\S*\d{3})")
    )
    is_sole_label = (pl.len().over("subject", "predicate", "rank") == 1) & _PREDICATE.eq(
        rdfs("label")
    )
    return labels.sort(
        _place_among(properties.chosen),
        "rank",
        is_code,
        ~is_sole_label,
        ~_PREDICATE.is_in(PREFERRED_LABELS),
        _place_among(properties.all_labels),
        is_one_word & _TEXT.str.contains("_", literal=True),
        length <= 2,
        -pl.lit(_support(labels)),
        length,
        digits,
        "text",
    )


def _support(labels: pl.DataFrame) -> pl.Series:
    """How many of its subject's labels hold a label's rarest word.

    It is high for a name that others build on, as `p-EGFR` and `EGFR L858R` do on `EGFR`.
    """
    words = _TEXT.str.to_lowercase().str.extract_all(r"[\p{L}\p{N}]+").list.unique()
    return (
        labels.select("subject", word=words)
        .with_row_index()
        .explode("word", empty_as_null=True)
        .with_columns(holders=pl.len().over("subject", "word").cast(pl.Int64))
        .group_by("index", maintain_order=True)
        .agg(pl.col("holders").min())["holders"]
    )
