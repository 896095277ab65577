"""What nodes with the same traits do.

A trait is a neighbour by a relation, an ancestor or a word.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from owlnets.prediction.graph import refilled, scaled
from owlnets.prediction.sparse import (
    Floats,
    Ints,
    Rows,
    Shortlist,
    first_of_rows,
    ints,
    keep_best,
    kernel,
    rows_of,
    top_of_product,
    top_of_rows,
    with_last_rows,
)
from owlnets.prediction.statements.adjacency import Adjacency, find_group

FEATURES = (
    "trait rules",
    "best trait rule",
    "second trait rule",
    "trait rule of all",
    "trait lift",
)
_UNSEEN = 5
# One question looks at so many of a trait's holders. Its visits to holders in all, and to their
# edges, are shared among the kinds of trait.
_MOST_HOLDERS = 500
_HOLDER_VISITS, _EDGE_VISITS = 10_000, 30_000
_MOST_TRAITS = 200
_VOTERS, _PROFILE = 40, 40


@dataclass(frozen=True)
class NodeTraits:
    """`held` has a row for each node, the rarest traits first, and `holders` one for each trait.

    `vectors` are the rows of `held` by TF-IDF, with length 1. `columns` has each trait's number in
    the matrix that it came from.
    """

    held: csr_array
    holders: csr_array
    vectors: csr_array
    weights: Floats
    lengths: Floats
    columns: Ints

    @classmethod
    def of(cls, held: csr_array) -> "NodeTraits":
        counts = np.bincount(held.indices, minlength=held.shape[1])
        columns = ints(np.argsort(counts, kind="stable"))
        holders = csr_array(held.T)[columns]
        counts = np.diff(holders.indptr)
        weights = np.log1p(held.shape[0] / np.maximum(counts, 1)).astype(np.float32)
        held = csr_array(holders.T)
        lengths = np.maximum(np.sqrt(held @ weights**2), np.float32(1e-6))
        vectors = scaled(held, 1 / lengths, weights)
        return cls(
            first_of_rows(held, _MOST_TRAITS),
            holders,
            first_of_rows(vectors, _MOST_TRAITS),
            weights,
            lengths,
            columns,
        )

    def with_last_nodes(self, held: csr_array) -> "NodeTraits":
        """A copy in which the last nodes have these traits, and still count as holders of none."""
        held = csr_array(held[:, self.columns]).sorted_indices()
        lengths = np.maximum(np.sqrt(held @ self.weights**2), np.float32(1e-6))
        return replace(
            self,
            held=with_last_rows(self.held, held),
            vectors=with_last_rows(self.vectors, scaled(held, 1 / lengths, self.weights)),
            lengths=np.r_[self.lengths[: -len(lengths)], lengths],
        )

    def follow(
        self, edges: Adjacency, sources: Ints, steps: Ints, length: int, kinds: int
    ) -> tuple[Shortlist, Shortlist]:
        """Rules with a constant, and voters.

        The rules say "the holders of this trait have that answer": each question gets the
        `FEATURES` of its best new answers, and then the best trait. The voters are the nodes with
        the question's step that are most like its source, with their cosine.
        """
        answers = Shortlist.empty(len(sources), length, len(FEATURES) + 1)
        voters = Shortlist.empty(len(sources), _VOTERS)
        held, holders = rows_of(self.held), rows_of(self.holders)
        _follow(
            edges, held, holders, self.weights, self.lengths, sources, steps, kinds, answers, voters
        )
        return answers, voters

    def profile(self, known: csr_array) -> csr_array:
        """For each row of nodes, the share of each trait's holders that are among them."""
        counts = csr_array(first_of_rows(known, _MOST_HOLDERS) @ self.held)
        return scaled(counts, columns=1 / (np.diff(self.holders.indptr) + np.float32(_UNSEEN)))

    def matching(self, profile: csr_array, length: int, without: csr_array) -> Shortlist:
        """The nodes that hold the most of each profile's strongest traits."""
        strongest = refilled(profile, profile.data**2)
        traits = top_of_rows(strongest, _PROFILE)
        return top_of_product(traits.matrix(profile.shape[1]), self.holders, length, without)


@kernel
def _follow(
    edges: Adjacency,
    held: Rows,
    holders: Rows,
    weights: Floats,
    lengths: Floats,
    sources: Ints,
    heads: Ints,
    kinds: int,
    answers: Shortlist,
    voters: Shortlist,
) -> None:
    node_groups, _, steps, starts, targets, step_bits = edges
    size = len(step_bits)
    scores, touched = (
        np.zeros((size, answers.values.shape[2]), np.float32),
        np.empty(size, np.int32),
    )
    likeness, alike = np.zeros((size, 1), np.float32), np.empty(size, np.int32)
    hits, reached = np.zeros(size, np.float32), np.empty(size + 1, np.int32)
    for question in range(len(sources)):
        source, head = sources[question], heads[question]
        first, last = held.starts[source], held.starts[source + 1]
        count, alike_count, budget = np.int64(0), np.int64(0), _EDGE_VISITS // kinds
        visits = _HOLDER_VISITS // kinds
        for entry in range(first, last):
            trait, allowance = held.columns[entry], budget // (last - entry)
            start, seen, having, spent, ends = holders.starts[trait], 0, 0, 0, 0
            most = min(
                holders.starts[trait + 1] - start, max(visits // (last - entry), 20), _MOST_HOLDERS
            )
            visits -= most
            for place in range(start, start + most):
                node, group = holders.columns[place], -1
                if node == source:
                    continue
                seen += spent < allowance
                if (step_bits[node] >> (head & 63)) & 1:
                    group = find_group(node_groups, steps, node, head)
                if group < 0:
                    continue
                if likeness[node, 0] == 0:
                    alike[alike_count] = node
                    alike_count += 1
                likeness[node, 0] += weights[trait] ** 2 / (lengths[node] * lengths[source])
                if spent < allowance:
                    having += 1
                    stop = min(starts[group + 1], starts[group] + _MOST_HOLDERS)
                    spent += stop - starts[group]
                    for edge in range(starts[group], stop):
                        reached[ends] = targets[edge]
                        ends += hits[targets[edge]] == 0
                        hits[targets[edge]] += 1
            budget = max(budget - spent, _EDGE_VISITS // kinds // 10)
            for place in range(ends):
                end = reached[place]
                sure = hits[end] / np.float32(having + _UNSEEN)
                if scores[end, 0] == 0:
                    touched[count] = end
                    count += 1
                if sure > scores[end, 1]:
                    scores[end, 5] = trait
                scores[end, 0] += sure * sure
                scores[end, 2] = max(scores[end, 2], min(scores[end, 1], sure))
                scores[end, 1] = max(scores[end, 1], sure)
                scores[end, 3] = max(scores[end, 3], hits[end] / np.float32(seen + 2))
                scores[end, 4] += hits[end] / np.float32(spent + 1)
                hits[end] = 0
        scores[source, 0] = 0
        group = find_group(node_groups, steps, source, head)
        for edge in range(starts[group], starts[group + 1] if group >= 0 else 0):
            scores[targets[edge], 0] = 0
        keep_best(scores, touched, count, answers, question)
        keep_best(likeness, alike, alike_count, voters, question)
