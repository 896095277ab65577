"""Test sets of terms, and the judging of their neighbours."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.network.hierarchy import Rows
from owlnets.similarity.dividing.branches import NO_CLASS
from owlnets.similarity.dividing.nearest import Neighbours, blocks

# For terms, a neighbour of each, and the N of P@N: whether that neighbour is a right one.
Judge = Callable[[Rows, Rows, int], NDArray[np.bool_]]


def stratified_sample(classes: Rows, order: Rows, share: float) -> Rows:
    """The first `share` of each class in this `order`. A class of two or more is on both sides."""
    chosen, ordered = np.zeros(len(order), bool), classes[order]
    for number in np.unique(classes[classes != NO_CLASS]):
        members = np.flatnonzero(ordered == number)
        count = min(max(1, round(share * len(members))), len(members) - 1)
        chosen[members[:count]] = True
    return order[chosen]


def shares_most_ancestors(
    ancestors: csr_array, sources: Rows, targets: Rows, top: int
) -> NDArray[np.bool_]:
    """Whether each target is among its source's `top` by the Jaccard index of their ancestors."""
    ancestors = ancestors.astype(np.float32)
    sizes, others = ancestors.sum(axis=1), ancestors.T.tocsr()
    is_right, top = np.zeros(len(sources), bool), min(top, len(sizes))
    for queries in blocks(np.unique(sources), len(sizes)):
        shared = (ancestors[queries] @ others).toarray()
        jaccard = shared / (sizes[queries, None] + sizes - shared)
        jaccard[np.arange(len(queries)), queries] = -1
        least = np.partition(jaccard, -top, axis=1)[:, -top]
        here = np.isin(sources, queries)
        rows = np.searchsorted(queries, sources[here])
        is_right[here] = jaccard[rows, targets[here]] >= least[rows]
    return is_right


def precisions(found: list[Neighbours], queries: Rows, judge: Judge, top: int) -> NDArray:
    """P@`top` for each method's neighbours (a row) and each of the sorted `queries` (a column)."""
    pairs = []
    for method, (sources, targets, _) in enumerate(found):
        ranks = np.arange(len(sources)) - np.searchsorted(sources, sources)
        pairs.append(np.stack([np.full(len(sources), method), sources, targets])[:, ranks < top])
    methods, sources, targets = np.hstack(pairs)
    hits = np.zeros((len(found), len(queries)))
    np.add.at(hits, (methods, np.searchsorted(queries, sources)), judge(sources, targets, top))
    return hits / top


def best_method(precisions: NDArray) -> int:
    """The row with the greatest gain over the first, if it has one of over two standard errors."""
    gains = precisions - precisions[0]
    mean, error = gains.mean(axis=1), gains.std(axis=1, ddof=1) / np.sqrt(gains.shape[1])
    return int(np.where(mean > 2 * error, mean, 0).argmax())
