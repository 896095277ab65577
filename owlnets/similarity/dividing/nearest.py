"""Each term's nearest terms: on the line that the SVM learned, by cosine, or by both."""

from __future__ import annotations

import numpy as np

from owlnets import parallel
from owlnets.network.hierarchy import Rows
from owlnets.similarity.dividing.pairs import Floats
from owlnets.similarity.matrices import Matrix, dense, unit_rows
from owlnets.similarity.scorers import best_cells

# Queries and their neighbours, as rows of the vectors, and the similarity of each pair. The nearest
# comes first.
Neighbours = tuple[Rows, Rows, Floats]
_BLOCK_CELLS = 1 << 22


def on_line(scores: Floats, queries: Rows, candidates: Rows, top: int) -> Neighbours:
    """By 1 / (1 + |f(u) − f(v)|), from the candidates on either side of a query on the line."""
    candidates = candidates[np.argsort(scores[candidates], kind="stable")]
    width = min(len(candidates), 2 * top + 2)
    starts = np.clip(
        np.searchsorted(scores[candidates], scores[queries]) - top - 1, 0, len(candidates) - width
    )
    near = candidates[starts[:, None] + np.arange(width)]
    closeness = (near != queries[:, None]) / (1 + np.abs(scores[near] - scores[queries, None]))
    rows, columns = best_cells(closeness, top)
    return queries[rows], near[rows, columns], closeness[rows, columns]


def by_cosine(
    vectors: Matrix,
    queries: Rows,
    candidates: Rows,
    top: int,
    places: Floats | None = None,
    weight: float = 0,
) -> Neighbours:
    """By cosine / (1 + |f(u) − f(v)|)^weight, with f in `places`. Only a cosine above 0 counts."""
    unit = unit_rows(vectors)
    others = unit[candidates].T
    others = others if isinstance(others, np.ndarray) else others.tocsr()
    shared = unit, others, candidates, top, places, weight
    pieces = blocks(queries, len(candidates))
    found = list(parallel.each(_cosines, shared, pieces, "Finding the nearest terms"))
    sources, targets, scores = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return sources, targets, scores


def blocks(queries: Rows, width: int) -> list[Rows]:
    step = max(1, _BLOCK_CELLS // width)
    return np.split(queries, np.arange(step, len(queries), step))


def _cosines(
    shared: tuple[Matrix, Matrix, Rows, int, Floats | None, float], queries: Rows
) -> Neighbours:
    unit, others, candidates, top, places, weight = shared
    cosines = np.minimum(dense(unit[queries] @ others), 1)
    cosines[queries[:, None] == candidates] = 0
    if places is not None and weight:
        cosines /= (1 + np.abs(places[queries, None] - places[candidates])) ** weight
    rows, columns = best_cells(cosines, top)
    return queries[rows], candidates[columns], cosines[rows, columns]
