"""A measure applied to terms or to sets of terms, and the blocks that keep its memory small."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets import parallel
from owlnets.network.hierarchy import Rows
from owlnets.similarity.combiners import Combiner, bma
from owlnets.similarity.measures import Measure, graphic
from owlnets.similarity.overlap import Scores, sizes, spans
from owlnets.similarity.set_pairs import SetColumns, SetGrid, SetList
from owlnets.similarity.term_pairs import TermColumns, TermGrid, TermList
from owlnets.similarity.term_statistics import TermStatistics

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


class RankedCells(NamedTuple):
    """`Cells`, with each one's rank in its row and how many cells of that row share the rank."""

    rows: Rows
    columns: Rows
    scores: Scores
    ranks: Rows
    tied: Rows


class SimilarityScorer(Protocol):
    @property
    def stats(self) -> TermStatistics: ...

    def sizes(self, operands: Operands) -> NDArray[np.int64]:
        """How many terms each holds."""

    def score_pairs(self, a: Operands, b: Operands) -> Scores: ...

    def columns(self, operands: Operands) -> Any:
        """What `score_grid` takes."""

    def score_grid(self, rows: Operands, columns: Any) -> Scores: ...

    def terms_in_strip(self, columns: Operands) -> int:
        """How many terms the rows of one strip may hold."""

    def tie_breaker(self) -> "SimilarityScorer":
        """What orders equal scores. `graphic` counts all that differs, which Resnik ignores."""


@dataclass(frozen=True)
class TermScorer:
    stats: TermStatistics
    measure: Measure

    def sizes(self, operands: Rows) -> NDArray[np.int64]:
        return np.broadcast_to(np.int64(1), len(operands))

    def score_pairs(self, a: Rows, b: Rows) -> Scores:
        return self.measure(TermList(self.stats, a, b))

    def columns(self, operands: Rows) -> TermColumns:
        return TermColumns(self.stats, operands)

    def score_grid(self, rows: Rows, columns: TermColumns) -> Scores:
        return self.measure(TermGrid(rows, columns))

    def terms_in_strip(self, columns: Rows) -> int:
        return TERM_GRID_BLOCK // len(columns)

    def tie_breaker(self) -> "TermScorer":
        return replace(self, measure=graphic)


@dataclass(frozen=True)
class SetScorer:
    stats: TermStatistics
    measure: Measure
    combiner: Combiner

    def sizes(self, operands: csr_array) -> NDArray[np.int64]:
        return sizes(operands)

    def score_pairs(self, a: csr_array, b: csr_array) -> Scores:
        return self.combiner(SetList(self.stats, self.measure, a, b))

    def columns(self, operands: csr_array) -> SetColumns:
        return SetColumns(self.stats, operands)

    def score_grid(self, rows: csr_array, columns: SetColumns) -> Scores:
        return self.combiner(SetGrid(self.measure, rows, columns))

    def terms_in_strip(self, columns: csr_array) -> int:
        return SET_GRID_BLOCK // max(
            columns.shape[0], int(np.count_nonzero(np.bincount(columns.indices)))
        )

    def tie_breaker(self) -> "SetScorer":
        return replace(self, measure=graphic, combiner=bma)


def score_list(scorer: SimilarityScorer, a: Operands, b: Operands) -> Scores:
    pieces = [(a[span], b[span]) for span in spans(scorer.sizes(a) * scorer.sizes(b), LIST_BLOCK)]
    return np.concatenate([np.empty(0), *parallel.each(_score_piece, scorer, pieces, _TITLE)])


def score_matrix(scorer: SimilarityScorer, rows: Operands, columns: Operands) -> Scores:
    strips = _strips(scorer, rows, columns)
    if len(strips) == 1:  # a copy into fresh memory would take as long as the scoring
        return np.ascontiguousarray(scorer.score_grid(rows, scorer.columns(columns)))
    matrix = np.empty((rows.shape[0], columns.shape[0]))
    blocks = parallel.each(_strip, (scorer, rows, scorer.columns(columns)), strips, _TITLE)
    for strip, scores in zip(strips, blocks, strict=True):
        matrix[strip] = scores
    return matrix


def score_triangle(
    scorer: SimilarityScorer, operands: Operands, min_score: float
) -> Iterator[Cells]:
    """Each operand with each later one, where they score at least `min_score`."""
    return parallel.each(
        _triangle, (scorer, operands, min_score), _strips(scorer, operands, operands), _TITLE
    )


def score_nearest(
    scorer: SimilarityScorer,
    rows: Operands,
    columns: Operands,
    own: Rows,
    top: int,
    min_score: float,
) -> Iterator[RankedCells]:
    """The `top_k` of each row, without the column that is its `own`."""
    shared = scorer, rows, columns, scorer.columns(columns), own, top, min_score
    return parallel.each(_nearest, shared, _strips(scorer, rows, columns), _TITLE)


def top_k(
    scorer: SimilarityScorer,
    rows: Operands,
    columns: Operands,
    scores: Scores,
    top: int,
    min_score: float,
) -> RankedCells:
    """Each row's `top` highest `scores` from `min_score` up, best first.

    The scorer's tie-breaker orders equal scores. Ties that remain come in the columns' order.
    """
    rounded = scores.round(TIE_DECIMALS)
    row, column = _sorted_top_cells(rounded, top, np.round(min_score, TIE_DECIMALS))
    first, second = rounded[row, column], np.zeros(len(row))
    is_tied = _runs(row, first)[1] > 1
    if is_tied.any():
        distinct, place = np.unique(column[is_tied], return_inverse=True)
        breaker = scorer.tie_breaker()
        grid = breaker.score_grid(rows, breaker.columns(columns[distinct]))
        second[is_tied] = grid[row[is_tied], place].round(TIE_DECIMALS)
        order = np.lexsort((-second, -first, row))
        column, second = column[order], second[order]
    run_starts, tied = _runs(row, first, second)
    row_starts = np.searchsorted(row, row)
    kept = np.arange(len(row)) - row_starts < top
    row, column, ranks = row[kept], column[kept], (run_starts - row_starts + 1)[kept]
    return RankedCells(row, column, scores[row, column], ranks, tied[kept])


def best_cells(
    scores: NDArray[np.floating], top: int, min_score: float = ABOVE_ZERO
) -> tuple[Rows, Rows]:
    """Where each row has its `top` highest scores from `min_score` up, best first."""
    rows, columns = _sorted_top_cells(scores, top, min_score)
    kept = np.arange(len(rows)) - np.searchsorted(rows, rows) < top
    return rows[kept], columns[kept]


def _sorted_top_cells(
    scores: NDArray[np.floating], top: int, min_score: float
) -> tuple[Rows, Rows]:
    """Each row's `top` highest scores from `min_score` up, and all that tie with the last."""
    top = min(top, scores.shape[1])
    cut = np.partition(scores, -top, axis=1)[:, [-top]]
    rows, columns = np.nonzero((scores >= cut) & (scores >= np.float64(min_score)))
    order = np.lexsort((-scores[rows, columns], rows))
    return rows[order], columns[order]


def _runs(*keys: NDArray) -> tuple[Rows, Rows]:
    """For each place, the start and the length of its run of equal keys."""
    starts = np.flatnonzero(np.any([np.diff(key, prepend=-1) != 0 for key in keys], axis=0))
    lengths = np.diff(starts, append=len(keys[0]))
    return np.repeat(starts, lengths), np.repeat(lengths, lengths)


def _strips(scorer: SimilarityScorer, rows: Operands, columns: Operands) -> list[slice]:
    return spans(scorer.sizes(rows), scorer.terms_in_strip(columns)) if columns.shape[0] else []


def _score_piece(scorer: SimilarityScorer, piece: tuple[Operands, Operands]) -> Scores:
    return scorer.score_pairs(*piece)


def _strip(shared: tuple[SimilarityScorer, Operands, Any], strip: slice) -> Scores:
    scorer, rows, columns = shared
    return scorer.score_grid(rows[strip], columns)


def _triangle(shared: tuple[SimilarityScorer, Operands, float], strip: slice) -> Cells:
    scorer, operands, min_score = shared
    scores = scorer.score_grid(operands[strip], scorer.columns(operands[strip.start :]))
    row, column = np.nonzero(np.triu(scores >= min_score, 1))
    return row + strip.start, column + strip.start, scores[row, column]


def _nearest(
    shared: tuple[SimilarityScorer, Operands, Operands, Any, Rows, int, float], strip: slice
) -> RankedCells:
    scorer, rows, columns, prepared, own, top, min_score = shared
    scores = scorer.score_grid(rows[strip], prepared)
    among = np.flatnonzero(own[strip] >= 0)
    scores[among, own[strip][among]] = -np.inf
    best = top_k(scorer, rows[strip], columns, scores, top, min_score)
    return best._replace(rows=best.rows + strip.start)
