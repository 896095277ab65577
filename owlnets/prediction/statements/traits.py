"""Predict a node's edges from those of similar nodes: trait rules and nearest-neighbour voting.

A *trait* is a binary attribute of a node: an edge to a given neighbour, an ancestor, or a word of
its name or definition. The nodes that have a trait are its *holders*.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from owlnets.prediction.graph import scaled, with_values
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
# The columns that `_follow` fills: those of `FEATURES`, then the best trait's number.
_SQUARES, _BEST, _SECOND, _OF_ALL, _LIFT, _TRAIT = range(6)
_PSEUDOCOUNT = 5
# Limits for one query: the holders of one trait, and the visits to all holders and to their edges.
# The visits are divided among the types of trait.
_MAX_HOLDERS = 500
_HOLDER_VISITS, _EDGE_VISITS = 10_000, 30_000
_MAX_TRAITS = 200
_VOTERS, _PROFILE = 40, 40


@dataclass(frozen=True)
class NodeTraits:
    """One type of trait. `held` is node by trait, rarest first, and `holders` is trait by node.

    `vectors` are the rows of `held` as unit TF-IDF vectors. `columns` has each trait's column in
    the input matrix.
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
            first_of_rows(held, _MAX_TRAITS),
            holders,
            first_of_rows(vectors, _MAX_TRAITS),
            weights,
            lengths,
            columns,
        )

    def with_last_nodes(self, held: csr_array) -> "NodeTraits":
        """A copy in which the last nodes have these traits. They are not added to `holders`."""
        held = csr_array(held[:, self.columns]).sorted_indices()
        lengths = np.maximum(np.sqrt(held @ self.weights**2), np.float32(1e-6))
        return replace(
            self,
            held=with_last_rows(self.held, held),
            vectors=with_last_rows(self.vectors, scaled(held, 1 / lengths, self.weights)),
            lengths=np.r_[self.lengths[: -len(lengths)], lengths],
        )

    def follow(
        self, edges: Adjacency, sources: Ints, steps: Ints, length: int, trait_types: int
    ) -> tuple[Shortlist, Shortlist]:
        """For each query, the best answers by trait rules, and its nearest neighbours (voters).

        A trait rule says "holders of this trait have that answer". An answer's values are the
        `FEATURES`, then its best trait. The voters are the nodes with the query's step that are
        most similar to its source, with their cosines.
        """
        answers = Shortlist.empty(len(sources), length, len(FEATURES) + 1)
        voters = Shortlist.empty(len(sources), _VOTERS)
        held, holders = rows_of(self.held), rows_of(self.holders)
        _follow(
            edges,
            held,
            holders,
            self.weights,
            self.lengths,
            sources,
            steps,
            trait_types,
            answers,
            voters,
        )
        return answers, voters

    def profile(self, known: csr_array) -> csr_array:
        """For each row of nodes, the share of each trait's holders that are among them."""
        counts = csr_array(first_of_rows(known, _MAX_HOLDERS) @ self.held)
        return scaled(counts, columns=1 / (np.diff(self.holders.indptr) + np.float32(_PSEUDOCOUNT)))

    def matching(self, profile: csr_array, length: int, without: csr_array) -> Shortlist:
        """The nodes that hold the most of each profile's strongest traits."""
        strongest = with_values(profile, profile.data**2)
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
    trait_types: int,
    answers: Shortlist,
    voters: Shortlist,
) -> None:
    node_groups, _, steps, starts, targets, step_bits = edges
    size = len(step_bits)
    scores, touched = (
        np.zeros((size, answers.values.shape[2]), np.float32),
        np.empty(size, np.int32),
    )
    similarity, alike = np.zeros((size, 1), np.float32), np.empty(size, np.int32)
    hits, reached = np.zeros(size, np.float32), np.empty(size + 1, np.int32)
    for query in range(len(sources)):
        source, head = sources[query], heads[query]
        first, last = held.starts[source], held.starts[source + 1]
        count, alike_count, budget = np.int64(0), np.int64(0), _EDGE_VISITS // trait_types
        visits = _HOLDER_VISITS // trait_types
        for entry in range(first, last):
            trait, allowance = held.columns[entry], budget // (last - entry)
            start, seen, having, spent, ends = holders.starts[trait], 0, 0, 0, 0
            most = min(
                holders.starts[trait + 1] - start, max(visits // (last - entry), 20), _MAX_HOLDERS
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
                if similarity[node, 0] == 0:
                    alike[alike_count] = node
                    alike_count += 1
                similarity[node, 0] += weights[trait] ** 2 / (lengths[node] * lengths[source])
                if spent < allowance:
                    having += 1
                    stop = min(starts[group + 1], starts[group] + _MAX_HOLDERS)
                    spent += stop - starts[group]
                    for edge in range(starts[group], stop):
                        reached[ends] = targets[edge]
                        ends += hits[targets[edge]] == 0
                        hits[targets[edge]] += 1
            budget = max(budget - spent, _EDGE_VISITS // trait_types // 10)
            for place in range(ends):
                end = reached[place]
                confidence = hits[end] / np.float32(having + _PSEUDOCOUNT)
                if scores[end, _SQUARES] == 0:
                    touched[count] = end
                    count += 1
                if confidence > scores[end, _BEST]:
                    scores[end, _TRAIT] = trait
                scores[end, _SQUARES] += confidence * confidence
                scores[end, _SECOND] = max(
                    scores[end, _SECOND], min(scores[end, _BEST], confidence)
                )
                scores[end, _BEST] = max(scores[end, _BEST], confidence)
                scores[end, _OF_ALL] = max(scores[end, _OF_ALL], hits[end] / np.float32(seen + 2))
                scores[end, _LIFT] += hits[end] / np.float32(spent + 1)
                hits[end] = 0
        scores[source, _SQUARES] = 0
        group = find_group(node_groups, steps, source, head)
        for edge in range(starts[group], starts[group + 1] if group >= 0 else 0):
            scores[targets[edge], _SQUARES] = 0
        keep_best(scores, touched, count, answers, query)
        keep_best(similarity, alike, alike_count, voters, query)
