"""Score terms in blocks: one list's vectors are held, and the other's stream past them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from owlnets import parallel
from owlnets.similarity.across.measures import CrossMeasure, Terms
from owlnets.similarity.matrices import Matrix, dense
from owlnets.similarity.scorers import ABOVE_ZERO, best_cells

BLOCK = 256


@dataclass(frozen=True)
class _TermVectors:
    measure: CrossMeasure
    terms: Terms
    vectors: Matrix
    genes: int


@dataclass(frozen=True)
class _Piece:
    """Terms to score against all the held ones, the `top` few, or just the given `cells`."""

    terms: Terms
    top: int | None = None
    cells: tuple[Terms, Terms] | None = None
    min_score: float = 0


def score_pairs(measure: CrossMeasure, first: Terms, second: Terms, genes: int = 0) -> pl.DataFrame:
    """`score` for each pair, in order.

    With `genes`, also that many of the `genes` that contribute most, and their `shares`.
    """
    if len(np.unique(first)) < len(np.unique(second)):
        first, second = second, first
    (streamed, rows), (held, columns) = (
        np.unique(first, return_inverse=True),
        np.unique(second, return_inverse=True),
    )
    order = np.argsort(rows, kind="stable")
    groups = np.split(order, np.searchsorted(rows[order], np.arange(BLOCK, len(streamed), BLOCK)))
    pieces = [
        _Piece(terms, cells=(rows[group] % BLOCK, columns[group]))
        for terms, group in zip(_blocks(streamed), groups, strict=True)
    ]
    scored = pl.concat(parallel.each(_score, _hold(measure, held, genes), pieces, "Scoring pairs"))
    return scored.drop("first", "second")[np.argsort(order)]


def score_against(
    measure: CrossMeasure,
    terms: Terms,
    others: Terms,
    top: int | None = None,
    genes: int = 0,
    min_score: float = 0,
) -> Iterator[pl.DataFrame]:
    """Blocks of `first`, `second` and `score`: each term with the others, or its `top` best."""
    pieces = [_Piece(block, top, min_score=min_score) for block in _blocks(terms)]
    return parallel.each(_score, _hold(measure, others, genes), pieces, "Scoring terms")


def _blocks(terms: Terms) -> list[Terms]:
    return np.split(terms, np.arange(BLOCK, len(terms), BLOCK))


def _hold(measure: CrossMeasure, terms: Terms, genes: int) -> _TermVectors:
    blocks = parallel.each(_right, measure, _blocks(terms), "Weighing genes")
    first = next(blocks)
    if sparse.issparse(first):
        return _TermVectors(measure, terms, sparse.vstack([first, *blocks], format="csr"), genes)
    # Filled in place, since stacking would hold it all twice.
    vectors = np.empty((len(terms), first.shape[1]), first.dtype)
    vectors[:BLOCK] = first
    for number, block in enumerate(blocks, 1):
        vectors[number * BLOCK : (number + 1) * BLOCK] = block
    return _TermVectors(measure, terms, vectors, genes)


def _right(measure: CrossMeasure, terms: Terms) -> Matrix:
    return measure.right(terms)


def _score(held: _TermVectors, piece: _Piece) -> pl.DataFrame:
    left, right, others = held.measure.left(piece.terms), held.vectors, held.terms
    if piece.cells:
        rows, columns = piece.cells
        if 2 * len(used := np.unique(columns)) < len(others):
            right, others, columns = right[used], others[used], np.searchsorted(used, columns)
    scores = np.clip(held.measure.finish(dense(right @ left.T).T, piece.terms, others), 0, 1)
    if piece.top:
        rows, columns = best_cells(scores, piece.top, max(piece.min_score, ABOVE_ZERO))
    elif not piece.cells:
        rows, columns = np.nonzero(scores >= piece.min_score)
    table = pl.DataFrame(
        {
            "first": piece.terms[rows],
            "second": others[columns],
            "score": scores[rows, columns].astype(np.float64),
        }
    )
    return (
        table.hstack(_contributing_genes(held, left, right, rows, columns)) if held.genes else table
    )


def _contributing_genes(
    held: _TermVectors, left: Matrix, right: Matrix, rows: Terms, columns: Terms
) -> pl.DataFrame:
    """For each cell, the genes with the greatest part in its product, and the share of each."""
    count = held.measure.sets.members.shape[1]
    found = []
    for cells in _blocks(np.arange(len(rows))):
        parts = dense(left[rows[cells]] * right[columns[cells]])
        parts = parts.reshape(len(cells), left.shape[1] // count, count).sum(axis=1)
        cell, gene = best_cells(parts, held.genes)
        shares = (parts[cell, gene] / parts.sum(axis=1)[cell]).astype(np.float64)
        found.append(pl.DataFrame({"cell": cells[cell], "genes": gene, "shares": shares}))
    lists = pl.concat(found).group_by("cell").agg("genes", "shares")
    every = pl.DataFrame({"cell": np.arange(len(rows))}).join(
        lists, on="cell", how="left", maintain_order="left"
    )
    return every.select(pl.col("genes", "shares").fill_null([]))
