"""Lexical patterns that connect two nodes, and each pattern's confidence for each relation.

"Regulation of _" predicts `regulates`, "a _ that" predicts `subclass of`, and swapping "left" for
"right" predicts nothing. An *instance* is a pair of nodes that matches a pattern. `words` defines
mentions, frames and swaps.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from owlnets.prediction.sparse import Floats, Ints

LABEL, SYNONYM, DEFINITION = 0, 1, 2
_IN_NAME, _IN_DEFINITION = pl.col("field") != DEFINITION, pl.col("field") == DEFINITION
_BEFORE, _AFTER = pl.col("words_before").clip(0, 3), pl.col("words_after").clip(0, 3)
# For each family of patterns: the mentions that it applies to, and the columns that identify one
# pattern.
_MENTIONS: dict[str, tuple[pl.Expr, list[str | pl.Expr]]] = {
    "name frame": (_IN_NAME, ["frame", _BEFORE == 0, _AFTER == 0]),
    "name context": (_IN_NAME, ["before", "after", "widest", "field"]),
    "name place": (_IN_NAME, [_BEFORE, _AFTER, "widest", "field", "by"]),
    "definition context": (_IN_DEFINITION, ["earlier", "before", "widest"]),
    "definition opening": (_IN_DEFINITION, ["order", _BEFORE, "after", "widest"]),
    "definition place": (_IN_DEFINITION, ["order", _BEFORE, "widest", "by"]),
}
FAMILIES = (*_MENTIONS, "swap", "analogy")
NAME_FRAME, DEFINITION_CONTEXT, SWAP, ANALOGY = map(
    FAMILIES.index, ("name frame", "definition context", "swap", "analogy")
)
_PSEUDOCOUNT = 2
_KEY = ["family", "pattern"]


def _instances(table: pl.DataFrame, family: int, alike: list[str | pl.Expr]) -> pl.DataFrame:
    """Instances as `source`, `target`, `family`, `pattern` (a hash) and their `row` in `table`."""
    fields = [
        (pl.col(each) if isinstance(each, str) else each).alias(str(n))
        for n, each in enumerate(alike)
    ]
    return table.select(
        "source", "target", "row", family=pl.lit(family, pl.Int8), pattern=pl.struct(fields).hash()
    ).unique(["source", "target", "pattern"], keep="first", maintain_order=True)


def text_instances(mentions: pl.DataFrame, swaps: pl.DataFrame) -> pl.DataFrame:
    mentions = mentions.with_row_index("row")
    parts = [
        _instances(mentions.filter(applies), family, alike)
        for family, (applies, alike) in enumerate(_MENTIONS.values())
    ]
    return pl.concat(
        [*parts, _instances(swaps.with_row_index("row"), SWAP, ["span", "span_target"])]
    )


def analogies(sources: pl.DataFrame, related: pl.DataFrame, targets: pl.DataFrame) -> pl.DataFrame:
    """Pairs of names with the same frame around two related nodes: "heart cell", "organ cell".

    `sources` and `targets` are mentions. `related` links an `inner` node to an `outer` one, and
    `how` is the step between them. The result's `row` indexes `related`.
    """
    framed = (_IN_NAME, pl.col("frame") != 0)
    left = sources.filter(*framed).select("source", "frame", "field", inner="target")
    right = targets.filter(*framed).select("frame", outer="target", target="source", by="field")
    pairs = (
        left.join(right, on="frame", how="semi")
        .join(related.with_row_index("row"), on="inner")
        .join(right, on=["frame", "outer"])
        .filter(pl.col("source") != pl.col("target"))
        .sort("source", "target", "row", "field", "by")
    )
    return _instances(pairs, ANALOGY, ["how", pl.col("field") + pl.col("by") == 0])


@dataclass(frozen=True)
class Patterns:
    """`record` has, by pattern and `step`: the `cases`, the `hits` and the `confidence`.

    Cases are the pattern's instances, and hits are those that an edge of the step joins.
    """

    record: pl.DataFrame

    @classmethod
    def learn(cls, instances: pl.DataFrame, edges: pl.DataFrame) -> "Patterns":
        """`edges` has `source`, `step` and `target`, for both directions."""
        cases = instances.group_by(_KEY).len("cases")
        hits = instances.join(edges, on=["source", "target"]).group_by(*_KEY, "step").len("hits")
        confidence = pl.col("hits") / (pl.col("cases") + _PSEUDOCOUNT)
        return cls(hits.join(cases, on=_KEY).with_columns(confidence=confidence.cast(pl.Float32)))

    def apply(
        self, instances: pl.DataFrame, inverse: Ints, edges: pl.DataFrame | None = None
    ) -> pl.DataFrame:
        """The statements that the instances suggest and `edges` lacks, each in both directions."""
        found = instances.join(self.record, on=_KEY).filter(pl.col("confidence") >= 0.002)
        if edges is not None:
            found = found.join(edges, on=["source", "step", "target"], how="anti")
        found = found.with_columns(backwards=False)
        steps = pl.Series(inverse[found["step"].to_numpy()])
        turned = found.with_columns(source="target", target="source", step=steps, backwards=True)
        return pl.concat([found, turned]).sort(
            "source",
            "step",
            "confidence",
            "target",
            "family",
            "row",
            "backwards",
            descending=[False, False, True, False, False, False, False],
        )


class PatternMatches:
    """The result of `Patterns.apply`, by query."""

    def __init__(self, table: pl.DataFrame, steps: int) -> None:
        self.table, self._steps = table, steps
        self._keys = table["source"].to_numpy().astype(np.int64) * steps + table["step"].to_numpy()

    def of(self, sources: Ints, steps: Ints, most: int) -> tuple[Ints, pl.DataFrame]:
        """Up to `most` rows for each query, most confident first: their queries, and the rows."""
        keys = sources.astype(np.int64) * self._steps + steps
        first = np.searchsorted(self._keys, keys)
        counts = np.minimum(np.searchsorted(self._keys, keys, "right") - first, most)
        rows = np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
        return np.repeat(np.arange(len(keys), dtype=np.int32), counts), self.table[rows]

    def best_confidences(self) -> tuple[Ints, Ints, Floats]:
        """Each query's source and step, and its greatest confidence."""
        first = self.table.filter(np.diff(self._keys, prepend=-1) != 0)
        source, step, confidence = first.select("source", "step", "confidence")
        return source.to_numpy(), step.to_numpy(), confidence.to_numpy()
