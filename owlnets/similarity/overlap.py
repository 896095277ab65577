"""What two rows of a sparse matrix have in common, for lists of pairs and for whole grids.

A few columns, such as the terms near a root, are in most rows, and all others in very few. So the
commonest 64 are handled as the bits of one word or as a dense matrix, and the rest as a sparse one.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.network.hierarchy import Rows

Scores = NDArray[np.float64]

_WORD = 64
_CACHE_BYTES = 1 << 19
_ENTRIES_AT_ONCE = 1 << 21


def spans(costs: NDArray, budget: int) -> list[slice]:
    """Consecutive runs of rows, each of which costs about the budget."""
    spent = np.cumsum(costs)
    limits = np.arange(0, spent[-1] if len(spent) else 0, max(budget, 1))
    starts = {0, *np.searchsorted(spent, limits[1:], side="right").tolist(), len(costs)}
    return [slice(start, stop) for start, stop in pairwise(sorted(starts))]


def on_grid(values: Scores) -> Scores:
    """Rounded so that sums are exact, and so do not depend on the blocks or the threads."""
    return np.round(values * 2.0**40) / 2.0**40


def sizes(sets: csr_array) -> NDArray[np.int64]:
    return np.diff(sets.indptr).astype(np.int64)


def compact(sets: csr_array) -> tuple[Rows, csr_array]:
    """The columns that are in use, and the matrix with only those."""
    used = np.zeros(sets.shape[1], bool)
    used[sets.indices] = True
    columns = np.flatnonzero(used)
    place = np.empty(len(used), sets.indices.dtype)
    place[columns] = np.arange(len(columns))
    return columns, csr_array(
        (sets.data, place[sets.indices], sets.indptr), shape=(sets.shape[0], len(columns))
    )


def column_bits(marks: csr_array) -> csr_array:
    """Row c has a bit for each row of `marks` that marks the column c, in words of 64."""
    rows, columns = marks.nonzero()
    bits = np.uint64(1) << (rows % _WORD).astype(np.uint64)
    shape = marks.shape[1], 1 + marks.shape[0] // _WORD
    return csr_array((bits, (columns, rows // _WORD)), shape=shape)


class Groups:
    """For each row of a sparse matrix, none empty, reduces the dense rows that it marks."""

    def __init__(self, sets: csr_array) -> None:
        self.sets, self.sizes = sets, sizes(sets)

    @cached_property
    def _by_size(self) -> list[tuple[Rows, Rows]]:
        """Groups of one size make a rectangle of members, which numpy reduces in one step."""
        order = np.argsort(self.sizes, kind="stable")
        alike = (
            np.split(order, np.flatnonzero(np.diff(self.sizes[order])) + 1) if len(order) else []
        )
        return [
            (
                rows,
                self.sets.indices[
                    self.sets.indptr[rows] + np.arange(self.sizes[rows[0]])[:, None]
                ].astype(np.intp),
            )
            for rows in alike
        ]

    def reduce(self, operation: np.ufunc, values: NDArray) -> NDArray:
        values = np.ascontiguousarray(values)
        result = np.empty((len(self.sizes), values.shape[1]), values.dtype)
        for rows, members in self._by_size:
            step = max(1, _CACHE_BYTES // max(1, len(members) * values[0].nbytes))
            for start in range(0, len(rows), step):
                part = slice(start, start + step)
                result[rows[part]] = operation.reduce(values.take(members[:, part], axis=0), axis=0)
        return result

    @cached_property
    def _ones(self) -> csr_array:
        return self.sets.astype(float)

    def mean(self, values: Scores) -> Scores:
        total = self._ones @ values
        total /= self.sizes[:, None]
        return total


class Sets:
    """Each row of `members` is a set, and may give each of its members a weight."""

    def __init__(self, members: csr_array) -> None:
        self.members = members.sorted_indices().astype(float)
        self.members.data = on_grid(self.members.data)
        self.totals: Scores = self.members.sum(axis=1)
        self.marks = csr_array(
            (np.ones(members.nnz, bool), self.members.indices, self.members.indptr), members.shape
        )
        self._frequent = np.argsort(
            -np.bincount(members.indices, minlength=members.shape[1]), kind="stable"
        )[:_WORD]
        self._rare = np.setdiff1d(np.arange(members.shape[1]), self._frequent)

    def shared(self, a: Rows, b: Rows) -> Iterator[tuple[Rows, Rows]]:
        """Each member that sets `a[i]` and `b[i]` share, in batches of `i` and the member."""
        frequent, digests, rare = self._words
        bits = np.flatnonzero(np.unpackbits((frequent[a] & frequent[b]).view(np.uint8)).view(bool))
        yield bits >> 6, self._frequent[bits & (_WORD - 1)]
        possible = np.flatnonzero(digests[a] & digests[b])
        a, b = a[possible], b[possible]
        for span in spans(
            rare.indptr[a + 1] - rare.indptr[a] + rare.indptr[b + 1] - rare.indptr[b],
            _ENTRIES_AT_ONCE,
        ):
            both = rare[a[span]].multiply(rare[b[span]])
            yield np.repeat(possible[span], sizes(both)), self._rare[both.indices]

    def shared_weight(self, a: Rows, b: Rows, *, alike: bool = True) -> Scores:
        """The weight of what each pair shares: the sum of both weights, unless they are `alike`."""
        total = np.zeros(len(a))
        for pair, member in self.shared(a, b):
            for side in (a,) if alike else (a, b):
                if len(pair):
                    total += np.bincount(pair, self.members[side[pair], member], len(a))
        return total

    def split(self, rows: Rows, *, weighted: bool) -> tuple[Scores, csr_array]:
        """These sets' frequent members as a dense matrix, and their rare ones as a sparse one."""
        chosen = self.members[rows] if weighted else self.marks[rows].astype(float)
        return chosen[:, self._frequent].toarray(), chosen[:, self._rare]

    @cached_property
    def _words(self) -> tuple[NDArray[np.uint64], NDArray[np.uint64], csr_array]:
        """Each set's frequent members as bits, a hash of its rare ones, and those themselves.

        Hashes with no common bit rule out most pairs.
        """
        rare = self.marks[:, self._rare]
        return _folded(self.marks[:, self._frequent]), _folded(rare), rare


def _folded(sets: csr_array) -> NDArray[np.uint64]:
    bits = np.zeros((sets.shape[0], _WORD), bool)
    bits[np.repeat(np.arange(sets.shape[0]), sizes(sets)), sets.indices % _WORD] = True
    return np.packbits(bits, axis=1).view(np.uint64).ravel()
