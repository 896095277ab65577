"""Text features that depend on the edges, and so are learned again for each fold."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from owlnets.prediction.graph import entries, with_values
from owlnets.prediction.sparse import (
    Floats,
    Ints,
    first_of_rows,
    ints,
    ones,
    row_products,
    with_last_rows,
)
from owlnets.prediction.statements.patterns import (
    PatternMatches,
    Patterns,
    analogies,
)
from owlnets.prediction.statements.words import DEFINITION, LABEL, Lexicon, ParsedTexts

if TYPE_CHECKING:
    from owlnets.prediction.statements.view import GraphView

ANCESTOR = -1
_NAMED_LIKE, _MIN_LIKENESS = 3, 0.15
_MAX_RELATED = 50
_MIN_CONFIDENCE = 0.1


@dataclass(frozen=True)
class TextModel:
    """The lexical patterns of one view, and the text features of pairs of nodes.

    `patterns` predict edges, and `ancestor_patterns` ancestors at any distance. `related` has the
    pairs of nodes that analogies use. `contrast` is word by word: how often swapping the two leads
    to a sibling. `rows` has the matrices of `_rows`, for every node.
    """

    lexicon: Lexicon
    parsed: ParsedTexts
    patterns: Patterns
    ancestor_patterns: Patterns
    related: pl.DataFrame
    suggestions: PatternMatches
    contrast: csr_array
    rows: dict[str, csr_array]
    head: np.ndarray

    @classmethod
    def learn(cls, lexicon: Lexicon, view: GraphView) -> TextModel:
        parsed, edges = lexicon.own, view.edge_table()
        related = _related(view, edges)
        instances = pl.concat(
            [parsed.instances, analogies(parsed.mentions, related, parsed.mentions)]
        )
        patterns = Patterns.learn(instances, edges)
        suggestions = PatternMatches(patterns.apply(instances, view.inverse, edges), view.steps)
        rows = _rows(
            lexicon, parsed, view, csr_array(view.ancestors @ parsed.names > 0, dtype=np.float32)
        )
        source, target = map(ints, view.ancestors.nonzero())
        above = pl.DataFrame({"source": source, "step": 0, "target": target})
        ancestor_patterns = Patterns.learn(instances, above)
        rows["suggested above"] = _suggested_above(ancestor_patterns, instances, parsed, view)
        return cls(
            lexicon,
            parsed,
            patterns,
            ancestor_patterns,
            related,
            suggestions,
            csr_array(_contrast(parsed, view.parents).maximum(lexicon.opposites)),
            rows,
            parsed.head,
        )

    def with_new_terms(self, parsed: ParsedTexts, view: GraphView) -> TextModel:
        """A copy for queries about new terms."""
        instances = pl.concat(
            [
                parsed.instances,
                analogies(parsed.mentions, self.related, self.lexicon.own.mentions),
            ]
        )
        rows = _rows(self.lexicon, parsed, view, parsed.names)
        rows["suggested above"] = _suggested_above(self.ancestor_patterns, instances, parsed, view)
        return replace(
            self,
            parsed=parsed,
            suggestions=PatternMatches(self.patterns.apply(instances, view.inverse), view.steps),
            rows={name: with_last_rows(self.rows[name], own) for name, own in rows.items()},
            head=np.r_[self.head[: parsed.texts.first], parsed.head],
        )

    @staticmethod
    def links(parsed: ParsedTexts) -> list[tuple[np.ndarray, np.ndarray]]:
        """The pairs of each of the `EXTRA_STEPS` that comes from words."""
        widest = parsed.mentions.filter("widest")
        defining = widest.filter(pl.col("field") == DEFINITION)
        nearest = first_of_rows(parsed.similar, _NAMED_LIKE).tocoo()
        # A shared ending, as in "pituitary" and "mammary", is no likeness.
        row, alike = (each[nearest.data > _MIN_LIKENESS] for each in nearest.coords)
        return [
            _ends(widest.filter(pl.col("field") != DEFINITION)),
            _ends(defining.filter(pl.col("order") == 1)),
            _ends(defining.filter(pl.col("order") > 1)),
            (row + parsed.texts.first, alike),
        ]

    def shared_words(self, one: int, other: int) -> list[str]:
        """Up to four words that the two nodes' names share, rarest first."""
        names = self.rows["names"]
        shared = np.intersect1d(names[[one]].indices, names[[other]].indices)
        return [self.lexicon.words.token(int(number)) for number in shared[:4]]

    def negates(self, sources: Ints, targets: Ints) -> np.ndarray:
        """Whether a word of the source's label negates a word that only the target's label has."""
        distinct, places = np.unique(sources, return_inverse=True)
        label = self.rows["label"][distinct]
        negated = csr_array(label @ self.lexicon.opposites)
        negated = csr_array(negated - negated.multiply(label))
        return row_products(negated, ints(places), self.rows["label"], targets)[0] > 0

    def features(self, sources: Ints, targets: Ints) -> Iterator[tuple[str, Floats]]:
        rows, shares = self.rows, self.rows["shares"]

        def dot(left: csr_array, right: csr_array) -> Floats:
            return row_products(left, sources, right, targets)[0]

        for name in ("label", "names", "definition", "inherited", "context"):
            covered = dot(rows[name], shares)
            yield f"target in {name}", covered
            yield f"source in {name}", dot(shares, rows[name])
        distinct, places = np.unique(sources, return_inverse=True)
        weights = self.lexicon.words.weights
        weight = rows["label"][targets] @ weights
        yield "target words beyond context", np.maximum(weight * (1 - covered), 0).round(3)
        yield "source words", (rows["label"][distinct] @ weights)[places]
        yield "target words", weight
        yield "name likeness", dot(rows["grams"], rows["grams"])
        yield "definition likeness", dot(rows["meaning"], rows["meaning"])
        yield "source defined", np.diff(rows["meaning"].indptr)[sources] > 0
        yield "same head", (self.head[sources] == self.head[targets]) & (self.head[sources] != 0)
        opposed = csr_array(rows["label"][distinct] @ self.contrast)
        opposed = csr_array(opposed - opposed.multiply(rows["names"][distinct]))
        for name in ("label", "inherited"):
            yield (
                f"contrast with {name}",
                row_products(opposed, ints(places), rows[name], targets)[1],
            )
        yield "denial", self.negates(sources, targets)
        for name in ("named in", "defined by", "swapped"):
            yield name, entries(rows[name], sources, targets)
            yield f"{name} backwards", entries(rows[name], targets, sources)


def _rows(
    lexicon: Lexicon, parsed: ParsedTexts, view: GraphView, inherited: csr_array
) -> dict[str, csr_array]:
    """Matrices with a row for each parsed node.

    `inherited` has the words of its own and its ancestors' names. `context` adds the words of its
    definition, and the labels of the terms that its label mentions and of their ancestors.
    """
    source, target = _ends(parsed.mentions.filter(pl.col("field") == LABEL, "widest"))
    named = ones(source - parsed.texts.first, target, parsed.similar.shape)
    context = inherited + named @ view.ancestors @ lexicon.own.label + parsed.definition
    return {
        **{
            name: getattr(parsed, name)
            for name in ("label", "names", "definition", "grams", "similar")
        },
        **lexicon.cases(parsed),
        "inherited": inherited,
        "context": csr_array(context > 0, dtype=np.float32),
        "shares": lexicon.words.shares(parsed.label),
        "meaning": lexicon.words.vectors(parsed.definition),
    }


def _suggested_above(
    patterns: Patterns, instances: pl.DataFrame, parsed: ParsedTexts, view: GraphView
) -> csr_array:
    """For each parsed node, the ancestors that its text suggests and the hierarchy lacks.

    The value is the confidence of the best pattern.
    """
    found = instances.join(patterns.record, on=["family", "pattern"])
    found = found.filter(pl.col("confidence") >= _MIN_CONFIDENCE)
    found = found.group_by("source", "target").agg(pl.col("confidence").max())
    source, target = map(ints, _ends(found))
    is_new = entries(view.ancestors, source, target) == 0
    cells = source[is_new] - parsed.texts.first, target[is_new]
    return csr_array((found["confidence"].to_numpy()[is_new], cells), shape=parsed.similar.shape)


def _ends(table: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return table["source"].to_numpy(), table["target"].to_numpy()


def _related(view: GraphView, edges: pl.DataFrame) -> pl.DataFrame:
    """The pairs for analogies: the ends of edges, and each class with its indirect ancestors."""
    forward = edges.filter(pl.col("step") % 2 == 0, pl.len().over("source", "step") <= _MAX_RELATED)
    inner, outer = (view.ancestors > view.parents).nonzero()
    higher = pl.DataFrame({"inner": inner, "outer": outer}).cast(pl.Int32).filter(inner != outer)
    return pl.concat(
        [
            forward.select(inner="source", outer="target", how="step"),
            higher.with_columns(how=pl.lit(ANCESTOR, pl.Int32)),
        ]
    )


def _contrast(parsed: ParsedTexts, parents: csr_array) -> csr_array:
    single = parsed.swaps.filter(
        pl.col("end") - pl.col("start") == 1, pl.col("end_target") - pl.col("start_target") == 1
    )
    source, target = (end.astype(np.int32) for end in _ends(single))
    siblings = np.minimum(row_products(parents, source, parents, target)[0], 1)
    cells = tuple(
        parsed.word_numbers[single[name].to_numpy()] for name in ("start", "start_target")
    )
    shape = (parsed.label.shape[1],) * 2
    cases = csr_array((np.ones(len(source), np.float32), cells), shape=shape)
    hits = csr_array((siblings, cells), shape=shape)
    return csr_array(hits.multiply(with_values(cases, 1 / (cases.data + 1))))
