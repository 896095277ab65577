"""A measure applied to terms or to sets of terms, and the blocks that keep its memory small."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets import parallel
from owlnets.similarity.combiners import Combiner
from owlnets.similarity.hierarchy import Rows
from owlnets.similarity.knowledge import Knowledge
from owlnets.similarity.measures import Measure
from owlnets.similarity.overlap import Scores, sizes, spans
from owlnets.similarity.set_pairs import SetColumns, SetGrid, SetList
from owlnets.similarity.term_pairs import TermColumns, TermGrid, TermList

# Rows of the hierarchy for terms, and rows of a sparse matrix for sets.
Operands = Any
# Places among the rows, places among the columns, and the scores there.
Cells = tuple[Rows, Rows, Scores]

LIST_BLOCK = 1 << 16
TERM_GRID_BLOCK = 1 << 19
SET_GRID_BLOCK = 1 << 22
# Scores that differ only past this many decimals differ by rounding, and are ties.
TIE_DECIMALS = 12
ABOVE_ZERO = float(np.finfo(float).tiny)
_TITLE = "Comparing"


class Scorer(Protocol):
    @property
    def known(self) -> Knowledge: ...

    def sizes(self, operands: Operands) -> NDArray[np.int64]:
        """How many terms each holds."""

    def listed(self, a: Operands, b: Operands) -> Scores: ...

    def columns(self, operands: Operands) -> Any:
        """What `grid` takes."""

    def grid(self, rows: Operands, columns: Any) -> Scores: ...

    def terms_in_strip(self, columns: Operands) -> int:
        """How many terms the rows of one strip may hold."""


@dataclass(frozen=True)
class TermScorer:
    known: Knowledge
    measure: Measure

    def sizes(self, operands: Rows) -> NDArray[np.int64]:
        return np.broadcast_to(np.int64(1), len(operands))

    def listed(self, a: Rows, b: Rows) -> Scores:
        return self.measure(TermList(self.known, a, b))

    def columns(self, operands: Rows) -> TermColumns:
        return TermColumns(self.known, operands)

    def grid(self, rows: Rows, columns: TermColumns) -> Scores:
        return self.measure(TermGrid(rows, columns))

    def terms_in_strip(self, columns: Rows) -> int:
        return TERM_GRID_BLOCK // len(columns)


@dataclass(frozen=True)
class SetScorer:
    known: Knowledge
    measure: Measure
    combiner: Combiner

    def sizes(self, operands: csr_array) -> NDArray[np.int64]:
        return sizes(operands)

    def listed(self, a: csr_array, b: csr_array) -> Scores:
        return self.combiner(SetList(self.known, self.measure, a, b))

    def columns(self, operands: csr_array) -> SetColumns:
        return SetColumns(self.known, operands)

    def grid(self, rows: csr_array, columns: SetColumns) -> Scores:
        return self.combiner(SetGrid(self.measure, rows, columns))

    def terms_in_strip(self, columns: csr_array) -> int:
        return SET_GRID_BLOCK // max(
            columns.shape[0], int(np.count_nonzero(np.bincount(columns.indices)))
        )


def score_list(scorer: Scorer, a: Operands, b: Operands) -> Scores:
    pieces = [(a[span], b[span]) for span in spans(scorer.sizes(a) * scorer.sizes(b), LIST_BLOCK)]
    return np.concatenate([np.empty(0), *parallel.each(_listed, scorer, pieces, _TITLE)])


def score_matrix(scorer: Scorer, rows: Operands, columns: Operands) -> Scores:
    strips = _strips(scorer, rows, columns)
    if len(strips) == 1:  # a copy into fresh memory would take as long as the scoring
        return np.ascontiguousarray(scorer.grid(rows, scorer.columns(columns)))
    matrix = np.empty((rows.shape[0], columns.shape[0]))
    blocks = parallel.each(_strip, (scorer, rows, scorer.columns(columns)), strips, _TITLE)
    for strip, scores in zip(strips, blocks, strict=True):
        matrix[strip] = scores
    return matrix


def score_triangle(scorer: Scorer, operands: Operands, least: float) -> Iterator[Cells]:
    """Each operand with each later one, where they score at least `least`."""
    return parallel.each(
        _triangle, (scorer, operands, least), _strips(scorer, operands, operands), _TITLE
    )


def score_nearest(
    scorer: Scorer, rows: Operands, columns: Operands, own: Rows, top: int, least: float
) -> Iterator[Cells]:
    """Each row's best columns, best first and ties in the columns' order, without the column that is its `own`."""
    shared = scorer, rows, scorer.columns(columns), own, top, least
    return parallel.each(_nearest, shared, _strips(scorer, rows, columns), _TITLE)


def best_cells(
    scores: NDArray[np.floating], top: int, least: float = ABOVE_ZERO
) -> tuple[Rows, Rows]:
    """Where each row has its `top` highest scores from `least` up, best first. Of equals, the first wins."""
    top = min(top, scores.shape[1])
    cut = np.partition(scores, -top, axis=1)[:, [-top]]
    rows, columns = np.nonzero((scores >= cut) & (scores >= np.float64(least)))
    order = np.lexsort((-scores[rows, columns], rows))
    kept = order[np.arange(len(rows)) - np.searchsorted(rows, rows) < top]
    return rows[kept], columns[kept]


def _strips(scorer: Scorer, rows: Operands, columns: Operands) -> list[slice]:
    return spans(scorer.sizes(rows), scorer.terms_in_strip(columns)) if columns.shape[0] else []


def _listed(scorer: Scorer, piece: tuple[Operands, Operands]) -> Scores:
    return scorer.listed(*piece)


def _strip(shared: tuple[Scorer, Operands, Any], strip: slice) -> Scores:
    scorer, rows, columns = shared
    return scorer.grid(rows[strip], columns)


def _triangle(shared: tuple[Scorer, Operands, float], strip: slice) -> Cells:
    scorer, operands, least = shared
    scores = scorer.grid(operands[strip], scorer.columns(operands[strip.start :]))
    row, column = np.nonzero(np.triu(scores >= least, 1))
    return row + strip.start, column + strip.start, scores[row, column]


def _nearest(shared: tuple[Scorer, Operands, Any, Rows, int, float], strip: slice) -> Cells:
    scorer, rows, columns, own, top, least = shared
    scores = scorer.grid(rows[strip], columns)
    among = np.flatnonzero(own[strip] >= 0)
    scores[among, own[strip][among]] = -np.inf
    row, column = best_cells(scores.round(TIE_DECIMALS), top, np.round(least, TIE_DECIMALS))
    return row + strip.start, column, scores[row, column]
