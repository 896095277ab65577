"""Tokenise and index the nodes' labels, synonyms and definitions. Nothing here reads edges.

A *mention* is one node's name inside another's text. A *frame* is a text with one span of words cut
out, as in "regulation of _". A *swap* is two labels with the same frame and different spans.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.prediction.graph import scaled
from owlnets.prediction.numbering import Numbering
from owlnets.prediction.sparse import ones, top_of_product
from owlnets.prediction.statements.patterns import (
    DEFINITION,
    DEFINITION_CONTEXT,
    LABEL,
    NAME_FRAME,
    SWAP,
    SYNONYM,
    text_instances,
)
from owlnets.prediction.statements.traits import NodeTraits

# Empty nodes after the network's own, as slots for new terms.
SPARE_NODES = 256
_MAX_WORDS, _MAX_SYNONYMS = 60, 12
_LONGEST_MENTION, _LONGEST_SWAP = 8, 3
# Names and frames that more nodes share are too ambiguous to use.
_MAX_NAMESAKES, _MAX_IN_FRAME = 4, 30
_SIMILAR, _MIN_COSINE = 24, 0.3
_UNKNOWN = 64
_COMMONEST_GRAM, _COMMONEST_WORD = 1000, 3000

_COUNTED = {"named in": NAME_FRAME, "defined by": DEFINITION_CONTEXT, "swapped": SWAP}

Hashes = NDArray[np.uint64]


_NEGATIONS = (
    ("^(non|un)(...)", "${2}"),
    ("negative$", "positive"),
    ("low$", "high"),
    ("^hypo", "hyper"),
)
_POLARITY = r"[-_](positive|negative|high|low)\b"


def words_of(text: pl.Expr) -> pl.Expr:
    """The tokenizer: splits CamelCase, lower-cases and strips plural endings.

    "Non-X" and "X-negative" each become one token, so that they do not match "X".
    """
    spaced = text.str.replace_all(r"(\p{Ll}{2})(\p{Lu})", "${1} ${2}").str.to_lowercase()
    singular = spaced.str.replace_all(r"(\p{L}{2}[^su\W])s\b", "${1}")
    bound = singular.str.replace_all(r"\bnon[-_ ]+", "non").str.replace_all(_POLARITY, "${1}")
    return bound.str.extract_all(r"[\p{L}\p{N}]+\+?").list.head(_MAX_WORDS)


class Texts:
    """Labels, synonyms and definitions as one array of tokens, with prefix sums to hash spans.

    `table` has `label`, `synonyms` and `definition` for the nodes from `first` on.
    """

    def __init__(self, table: pl.DataFrame, first: int = 0) -> None:
        table = table.with_columns(node=pl.int_range(first, first + pl.len(), dtype=pl.Int32))
        synonyms = table.select("node", text=pl.col("synonyms").list.head(_MAX_SYNONYMS))
        parts = {
            LABEL: table.select("node", text="label"),
            SYNONYM: synonyms.explode("text"),
            DEFINITION: table.select("node", text="definition"),
        }
        texts = (
            pl.concat(
                part.with_columns(field=pl.lit(field, pl.Int8)) for field, part in parts.items()
            )
            .select("node", "field", words=words_of(pl.col("text")))
            .filter(pl.col("words").list.len() > 0)
            .unique(["node", "words"], keep="first", maintain_order=True)
        )
        self.first, self.count = first, table.height
        self.node, self.field = texts["node"].to_numpy(), texts["field"].to_numpy()
        self.words = texts["words"].explode().drop_nulls()
        self.starts = np.r_[0, np.cumsum(texts["words"].list.len().to_numpy(), dtype=np.int64)]
        self.text = np.repeat(np.arange(texts.height), np.diff(self.starts))
        self.hashes: Hashes = self.words.hash().to_numpy()
        self._sums = np.r_[np.uint64(0), np.cumsum(self.hashes)]
        self._pair_sums = np.r_[np.uint64(0), np.cumsum(self.hashes[:-1] * (self.hashes[1:] >> 1))]

    def hash(self, start: NDArray, end: NDArray) -> Hashes:
        """A hash of each span that ignores the order of its words."""
        return self._sums[end] - self._sums[start]

    def name(self, start: NDArray, end: NDArray) -> Hashes:
        """A hash that depends on the order: "G0 to G1" is not "G1 to G0"."""
        return self.hash(start, end) + self._pair_sums[end - 1] - self._pair_sums[start]

    def whole(self, text: NDArray) -> Hashes:
        return self.hash(self.starts[text], self.starts[text + 1])

    def spans(self, length: int, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Where the spans of this length start, in the chosen texts."""
        fits = np.arange(len(self.text)) + length <= self.starts[self.text + 1]
        return np.flatnonzero(fits & chosen[self.text])

    def word_at(self, place: NDArray, text: NDArray) -> Hashes:
        """The word's hash, or 0 outside the text."""
        inside = (place >= self.starts[text]) & (place < self.starts[text + 1])
        return self.hashes[np.where(inside, place, 0)] * inside

    def phrase(self, start: int, end: int) -> str:
        return " ".join(self.words[start:end])

    def tokens(self, *fields: int) -> pl.DataFrame:
        """`node` and `token`, for each word of these fields."""
        table = pl.DataFrame({"node": self.node[self.text], "token": self.words})
        return table.filter(np.isin(self.field, fields)[self.text])

    @cached_property
    def labels(self) -> pl.DataFrame:
        """`node`, and the `words` of its label."""
        grouped = self.tokens(LABEL).group_by("node", maintain_order=True)
        return grouped.agg(words="token")

    def phrases(self) -> pl.DataFrame:
        """The words of the names, and each label's bigrams, with ^ and $ for its ends."""
        padded = pl.concat_list(pl.lit("^"), "words", pl.lit("$"))
        words = self.labels.select("node", token=padded).explode("token")
        pairs = words.select("node", token=pl.col("token") + " " + pl.col("token").shift(-1))
        return pl.concat([self.tokens(LABEL, SYNONYM), pairs.filter(words["token"] != "$")])

    @cached_property
    def grams(self) -> pl.DataFrame:
        """Each label's words, and their character 4-grams."""
        words = self.tokens(LABEL)
        padded = words.with_columns(token=" " + pl.col("token").str.head(40) + " ")
        starts = pl.int_ranges(pl.col("token").str.len_chars() - 3)
        grams = padded.with_columns(start=starts).explode("start").drop_nulls()
        gram = "#" + pl.col("token").str.slice("start", 4)
        return pl.concat([words, grams.select("node", token=gram)])


class Vocabulary:
    """Numbers some tokens, and weighs each by its inverse document frequency."""

    def __init__(self, tokens: pl.DataFrame, nodes: int) -> None:
        counts = tokens.unique().group_by("token").len().sort("len", "token")
        # A new term's unknown tokens get these numbers, so that they weigh as a rare token does.
        unknown = pl.DataFrame({"token": [None] * _UNKNOWN, "len": [1] * _UNKNOWN}, counts.schema)
        counts = pl.concat([unknown, counts])
        self._numbers = counts.select("token").with_row_index("number")
        self.counts = counts["len"].to_numpy()
        self.weights = np.log1p(nodes / self.counts).astype(np.float32)

    def matrix(self, tokens: pl.DataFrame, texts: Texts) -> csr_array:
        """The binary matrix of nodes by tokens."""
        cells = tokens.join(self._numbers, on="token", how="left")
        if cells["number"].has_nulls():
            place = pl.col("number").is_null().cum_sum().over("node") % _UNKNOWN
            cells = cells.unique().with_columns(pl.col("number").fill_null(place))
        rows = cells["node"].to_numpy() - texts.first
        return ones(rows, cells["number"].to_numpy(), (texts.count, len(self.weights)))

    def token(self, number: int) -> str:
        return self._numbers["token"][number]

    def numbers(self, tokens: pl.Series) -> NDArray:
        numbers = self._numbers[_UNKNOWN:]
        return tokens.replace_strict(numbers["token"], numbers["number"], default=0).to_numpy()

    def opposites(self) -> csr_array:
        """Symmetric: 1 for two words that negate each other, such as "nonX" and "X"."""
        token, words = pl.col("token"), self._numbers
        negated = [token.str.replace(*change) for change in _NEGATIONS]
        pairs = pl.concat(
            words.select("number", token=each).filter(token != words["token"]) for each in negated
        )
        one, other = pairs.join(words, on="token").select("number", "number_right").to_numpy().T
        return ones(np.r_[one, other], np.r_[other, one], (words.height, words.height))

    def shares(self, matrix: csr_array) -> csr_array:
        """Each token's share of its row's weight."""
        return scaled(matrix, 1 / np.maximum(matrix @ self.weights, np.float32(1e-6)), self.weights)

    def vectors(self, matrix: csr_array) -> csr_array:
        lengths = np.maximum(np.sqrt(matrix @ self.weights**2), np.float32(1e-6))
        return scaled(matrix, 1 / lengths, self.weights)


class Spelling:
    """Labels as TF-IDF vectors of their words and character 4-grams."""

    def __init__(self, texts: Texts) -> None:
        self._grams = Vocabulary(texts.grams, texts.count)
        rare = (self._grams.counts <= _COMMONEST_GRAM).astype(np.float32)
        self._holders = csr_array(scaled(self.vectors(texts), columns=rare).T)
        self._holders.eliminate_zeros()

    def vectors(self, texts: Texts) -> csr_array:
        return self._grams.vectors(self._grams.matrix(texts.grams, texts))

    def similar(self, vectors: csr_array, *, is_own: bool) -> csr_array:
        """For each row, the cosine with the labels that are most like it, apart from its own."""
        size = self._holders.shape[1]
        itself = ones(np.arange(size), np.arange(size), (size, size)) if is_own else None
        return top_of_product(vectors, self._holders, _SIMILAR, itself).matrix(size)


def similar_labels(numbering: Numbering) -> csr_array:
    """Symmetric: the cosine of two labels, if high and one is a nearest neighbour of the other."""
    size = len(numbering.rows)
    if numbering.labels.count() < size / 2:
        return csr_array((size, size), dtype=np.float32)
    table = numbering.texts()
    texts = Texts(table.clear(size).with_columns(table["label"]))
    spelling = Spelling(texts)
    similar = spelling.similar(spelling.vectors(texts), is_own=True)
    similar = similar.multiply(similar > _MIN_COSINE)
    return csr_array(similar.maximum(similar.T))


@dataclass(frozen=True)
class ParsedTexts:
    """The tokens, mentions and swaps of some nodes. Each matrix has a row for each node.

    `mentions` has a row for each name of a `target` in a text of a `source`. `head` is the hash of
    each label's last word.
    """

    texts: Texts
    label: csr_array
    names: csr_array
    definition: csr_array
    phrases: csr_array
    grams: csr_array
    similar: csr_array
    head: Hashes
    mentions: pl.DataFrame
    swaps: pl.DataFrame
    word_numbers: NDArray

    @cached_property
    def instances(self) -> pl.DataFrame:
        return text_instances(self.mentions, self.swaps)


class Lexicon:
    """The text index of a network. `own` has its nodes' parsed texts; `read` parses new terms."""

    def __init__(self, table: pl.DataFrame) -> None:
        texts = Texts(pl.concat([table, table.clear(SPARE_NODES)]))
        size = texts.count
        phrases = texts.phrases()
        self.words = Vocabulary(texts.tokens(LABEL, SYNONYM, DEFINITION), size)
        self._phrases, self._spelling = Vocabulary(phrases, size), Spelling(texts)
        self.opposites = self.words.opposites()
        self._names = _names(texts)
        self._frames = _frames(texts).filter(pl.len().over("frame") <= _MAX_IN_FRAME)
        self.own = self._read(texts, phrases)
        rare = (self.words.counts <= _COMMONEST_WORD).astype(np.float32)
        self.label_holders = csr_array(
            scaled(
                self.words.shares(self.own.label),
                (self.own.label @ self.words.weights) ** 0.3,
                rare,
            ).T
        )
        self.label_holders.eliminate_zeros()
        self.traits = {
            "name": NodeTraits.of(self.own.phrases),
            "definition": NodeTraits.of(self.own.definition),
        }
        self._cases = (
            self.own.instances.filter(pl.col("family").is_in(list(_COUNTED.values())))
            .group_by("family", "pattern")
            .len("cases")
        )

    def cases(self, parsed: ParsedTexts) -> dict[str, csr_array]:
        """For each pair with a mention or a swap: how often its pattern occurs in the network."""
        texts, matrices = parsed.texts, {}
        for name, family in _COUNTED.items():
            own = parsed.instances.filter(family=family).join(
                self._cases, on=["family", "pattern"], how="left"
            )
            own = own.group_by("source", "target").agg(
                pl.col("cases").fill_null(1).max().cast(pl.Float32)
            )
            source, target, cases = (column.to_numpy() for column in own)
            shape = texts.count, self.own.texts.count
            matrices[name] = csr_array((cases, (source - texts.first, target)), shape=shape)
        return matrices

    def phrase(self, number: int) -> str:
        return self._phrases.token(number).replace("^ ", "").replace(" $", "")

    def read(self, table: pl.DataFrame) -> ParsedTexts:
        """Parse new terms, which take the slots of the spare nodes."""
        table = pl.concat([table, table.clear(SPARE_NODES - table.height)])
        texts = Texts(table, self.own.texts.count - SPARE_NODES)
        return self._read(texts, texts.phrases())

    def _read(self, texts: Texts, phrases: pl.DataFrame) -> ParsedTexts:
        vectors = self._spelling.vectors(texts)
        head = np.zeros(texts.count, np.uint64)
        labels = np.flatnonzero(texts.field == LABEL)
        head[texts.node[labels] - texts.first] = texts.hashes[texts.starts[labels + 1] - 1]
        return ParsedTexts(
            texts,
            label=self.words.matrix(texts.tokens(LABEL), texts),
            names=self.words.matrix(texts.tokens(LABEL, SYNONYM), texts),
            definition=self.words.matrix(texts.tokens(DEFINITION), texts),
            phrases=self._phrases.matrix(phrases, texts),
            grams=vectors,
            similar=self._spelling.similar(vectors, is_own=not texts.first),
            head=head,
            mentions=_mentions(texts, self._names),
            swaps=_swaps(_frames(texts), self._frames),
            word_numbers=self.words.numbers(texts.words),
        )


def lexicon_of(numbering: Numbering) -> Lexicon | None:
    """None where few nodes have a label."""
    labels = numbering.labels.drop_nulls()
    has_words = labels.str.contains(r"\p{L}").sum() >= max(len(numbering.rows) / 10, 2)
    return Lexicon(numbering.texts()) if has_words else None


def _names(texts: Texts) -> pl.DataFrame:
    named = np.flatnonzero(texts.field != DEFINITION)
    name = texts.name(texts.starts[named], texts.starts[named + 1])
    table = {"name": name, "target": texts.node[named], "by": texts.field[named]}
    names = pl.DataFrame(table).unique(["name", "target"], keep="first", maintain_order=True)
    return names.filter(pl.len().over("name") <= _MAX_NAMESAKES)


def _mentions(texts: Texts, names: pl.DataFrame) -> pl.DataFrame:
    """Find names in texts. `by` is the name's field; a `widest` mention is in no longer one."""
    found = []
    for length in range(1, _LONGEST_MENTION + 1):
        start = texts.spans(length, np.ones(len(texts.node), bool))
        spans = pl.DataFrame({"start": start, "name": texts.name(start, start + length)})
        found.append(spans.join(names, on="name").with_columns(end=pl.col("start") + length))
    table = pl.concat(found)
    text = texts.text[table["start"].to_numpy()]
    table = table.with_columns(text=text, source=texts.node[text], field=texts.field[text])
    table = table.filter(pl.col("source") != pl.col("target"))
    table = table.sort("start", "end", "by", "target", descending=[False, True, False, False])
    is_new = pl.col("end") > pl.col("end").cum_max().shift(fill_value=0)
    table = table.with_columns(widest=is_new.any().over("start", "end"), is_new=is_new)
    start, end, text = (table[name].to_numpy() for name in ("start", "end", "text"))
    return table.with_columns(
        order=pl.col("is_new").cum_sum().over("text").clip(0, 4),
        frame=texts.whole(text) - texts.hash(start, end),
        words_before=start - texts.starts[text],
        words_after=texts.starts[text + 1] - end,
        earlier=texts.word_at(start - 2, text),
        before=texts.word_at(start - 1, text),
        after=texts.word_at(end, text),
    ).drop("is_new", "name")


def _frames(texts: Texts) -> pl.DataFrame:
    """Each label with each short span cut out: what is left is its frame."""
    parts = []
    for length in range(1, _LONGEST_SWAP + 1):
        start = texts.spans(length, texts.field == LABEL)
        text, span = texts.text[start], texts.hash(start, start + length)
        table = {"node": texts.node[text], "frame": texts.whole(text) - span, "span": span}
        parts.append(pl.DataFrame(table | {"start": start, "end": start + length}))
    return pl.concat(parts).filter(pl.col("frame") != 0)


def _swaps(sources: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    """The pairs of labels with one frame, each with the shortest spans that tell them apart."""
    pairs = sources.join(targets, on="frame", suffix="_target").rename(
        {"node": "source", "node_target": "target"}
    )
    return (
        pairs.filter(pl.col("source") != pl.col("target"))
        .sort("source", "target", pl.col("end") - pl.col("start"), "start", "start_target")
        .unique(["source", "target"], keep="first", maintain_order=True)
        .drop("frame")
    )
