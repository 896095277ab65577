"""Candidate generation and features for a batch of queries.

Several cheap generators (rules, traits, walks, priors, embeddings, text) each list their best
answers. The candidates are the union of those lists, and each gets features from every generator.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from owlnets.prediction.graph import (
    Keys,
    Mask,
    distinct,
    entries,
    is_among,
    rank_within_groups,
    ratio,
    with_values,
)
from owlnets.prediction.novelty import is_novel
from owlnets.prediction.sparse import (
    Ints,
    first_of_rows,
    ints,
    row_products,
    top_of_product,
    top_of_rows,
)
from owlnets.prediction.statements import rules, traits
from owlnets.prediction.statements.embedding import Embedding
from owlnets.prediction.statements.patterns import FAMILIES
from owlnets.prediction.statements.text_model import TextModel
from owlnets.prediction.statements.view import GraphView, statements_of

Features = Iterator[tuple[str, np.ndarray]]
# How many answers a generator scores, and how many of its best become candidates.
_DESCRIBED = 200
_MANY, _SOME, _FEW = 40, 16, 8
_WALK_WIDTH, _COMPETITORS = 150, 200


@dataclass(frozen=True)
class CandidateAnswers:
    """A row for each candidate, sorted by `query`.

    `rank` is its best position on any generator's list. `listed` is false for a row that no
    generator proposed and the caller added. `rule` is the number of its best path rule, or -1.
    """

    query: Ints
    node: Ints
    rank: Ints
    listed: Mask
    rule: Ints
    features: dict[str, np.ndarray]


class CandidateSearch:
    """Runs the generators on some queries. `describe` then merges their lists and adds features."""

    def __init__(self, view: GraphView, sources: Ints, steps: Ints) -> None:
        self.view, self.sources, self.steps = view, ints(sources), ints(steps)
        self._groups = view.edges.groups(self.sources, self.steps)
        self._known = view.members[self._groups]
        self._capped_known = view.capped_members[self._groups]
        self._lists: list[Ints] = []
        self.rules = view.rules.apply(view.paths, self.sources, self.steps, _DESCRIBED)
        self._lists += [self.rules.nodes[:, :_MANY], self._unanswered(self.rules.nodes)]
        self._add_trait_candidates()
        self._add_walk_candidates()
        self._add_prior_candidates()
        if view.embedding:
            self._add_embedding_candidates(view.embedding)
        if view.text_model:
            self._add_text_candidates(view.text_model)

    def _unanswered(self, nodes: Ints) -> Ints:
        """Each row's first nodes that no edge of the query's step leads to yet, such as orphans."""
        back = np.repeat(self.view.inverse[self.steps], nodes.shape[1])
        groups = self.view.edges.groups(np.maximum(nodes, 0).ravel(), back).reshape(nodes.shape)
        nodes = np.where(groups < 0, nodes, -1)
        return np.take_along_axis(nodes, np.argsort(nodes < 0, kind="stable")[:, :_SOME], axis=1)

    def _add_trait_candidates(self) -> None:
        """From trait rules, nearest-neighbour voting, and similarity to the known answers."""
        view = self.view
        self.trait_rules, self.voters, self._profiles = {}, {}, {}
        self._votes = csr_array(self._known.shape, dtype=np.float32)
        for name, each in view.traits.items():
            answers, voters = each.follow(
                view.edges, self.sources, self.steps, _DESCRIBED, len(view.traits)
            )
            alike = voters.matrix(view.size)
            groups = view.edges.groups(
                ints(alike.indices), np.repeat(self.steps, np.diff(alike.indptr))
            )
            shape = len(self.sources), view.members.shape[0]
            self.voters[name] = csr_array((alike.data**2, groups, alike.indptr), shape=shape)
            votes = top_of_product(self.voters[name], view.capped_members, _SOME, self._known)
            self._votes = self._votes + votes.matrix(view.size)
            self.trait_rules[name], self._profiles[name] = answers, each.profile(self._capped_known)
            self._lists += [answers.nodes[:, :_SOME], votes.nodes]
            if name != "definition":
                self._lists.append(each.matching(self._profiles[name], _SOME, self._known).nodes)
        if view.plan.has_hierarchy:
            self._ancestor_votes = csr_array(self._votes @ view.informative_ancestors)
            self._lists.append(top_of_rows(self._ancestor_votes, _SOME, self._known).nodes)

    def _add_walk_candidates(self) -> None:
        self._walks = [self.view.walk[self.sources]]
        for _ in range(3):
            reached = top_of_product(self._walks[-1], self.view.walk, _WALK_WIDTH)
            self._walks.append(reached.matrix(self.view.size))
            self._lists += [reached.nodes[:, :_FEW], self._unanswered(reached.nodes)[:, :_FEW]]

    def _add_prior_candidates(self) -> None:
        """The step's commonest answers, nodes whose other steps suggest it, and a self-loop."""
        view = self.view
        steps, rows = np.unique(self.steps, return_inverse=True)
        answer_counts = view.answer_counts[steps]
        expecting = with_values(view.step_cooccurrence, view.step_cooccurrence.data**4)[
            view.inverse[steps]
        ]
        holders = csr_array(view.has_step.T)
        self._lists += [
            top_of_rows(answer_counts, _FEW).nodes[rows],
            top_of_product(expecting, holders, _FEW, answer_counts).nodes[rows],
            np.where(view.step_statistics["loops"][self.steps] > 0, self.sources, -1)[:, None],
        ]

    def _add_embedding_candidates(self, embedding: Embedding) -> None:
        logits = embedding.queries(self.sources, self.steps) @ embedding.nodes.T
        logits[self._known.nonzero()] = -np.inf
        logits -= np.maximum(logits.max(axis=1, keepdims=True), -1e9)
        self._probabilities = np.exp(logits, out=logits)
        self._probabilities /= np.maximum(self._probabilities.sum(axis=1, keepdims=True), 1)
        likely = csr_array(self._probabilities * (self._probabilities > 1 / self.view.size))
        self._lists.append(top_of_rows(likely, 2 * _MANY).nodes)

    def _add_text_candidates(self, text_model: TextModel) -> None:
        view = self.view
        self._suggested = text_model.suggestions.of(self.sources, self.steps, _DESCRIBED)
        query, table = self._suggested
        cells = table["confidence"].to_numpy() ** 2, (query, table["target"].to_numpy())
        self._lists += [
            top_of_rows(csr_array(cells, shape=self._known.shape), _MANY).nodes,
            top_of_rows(text_model.rows["similar"][self.sources], _SOME).nodes,
        ]
        for words in (text_model.rows["names"], text_model.rows["context"]):
            covered = top_of_product(
                words[self.sources],
                text_model.lexicon.label_holders,
                _SOME,
                view.ancestors[self.sources],
            )
            self._lists.append(covered.nodes)

    def describe(
        self, asked: tuple[Ints, Ints] | None = None, at_least: int = 0
    ) -> CandidateAnswers:
        """The novel candidates with their features.

        `asked` holds (queries, nodes) to include in any case. Without it, a query with fewer than
        `at_least` candidates is filled up with its step's commonest answers.
        """
        size = self.view.size
        listed = np.concatenate(self._lists, axis=1)
        ranks = np.concatenate([np.arange(each.shape[1]) for each in self._lists])
        order = np.argsort(ranks, kind="stable")
        query, place = np.nonzero(listed[:, order] >= 0)
        keys, first = np.unique(query * size + listed[query, order[place]], return_index=True)
        usable = self._is_usable(*map(ints, np.divmod(keys, size)))
        keys, rank = keys[usable], ranks[order[place[first[usable]]]]
        further = (
            self._fillers(keys, at_least)
            if asked is None
            else asked[0].astype(np.int64) * size + asked[1]
        )
        every = distinct(np.r_[keys, further]) if len(further) else keys
        is_listed, every_rank = is_among(every, keys), np.full(len(every), _DESCRIBED, np.int32)
        every_rank[is_listed] = rank
        query, node = map(ints, np.divmod(every, size))
        *of_rules, rule = self.rules.at(query, node, size)
        features = dict(zip(rules.FEATURES, of_rules, strict=True)) | dict(
            self._features(query, node)
        )
        rule = ints(np.where(of_rules[0] > 0, rule, -1))
        return CandidateAnswers(query, node, every_rank, is_listed, rule, features)

    def _fillers(self, keys: Keys, at_least: int) -> Keys:
        view, (masks, sides) = self.view, self.view.graph.allowed_ends
        lacking = at_least - np.bincount(keys // view.size, minlength=len(self.steps))
        parts = [keys[:0]]
        for step in np.unique(self.steps[lacking > 0]):
            own = np.flatnonzero((self.steps == step) & (lacking > 0))
            nodes = np.flatnonzero(masks[sides.ravel()[step ^ 1]])
            nodes = nodes[
                np.lexsort((-view.degree[nodes], -view.answer_counts[[step]].toarray()[0, nodes]))
            ]
            length = 2 * at_least + int(view.group_sizes[self._groups[own]].max())
            parts.append((own[:, None] * view.size + nodes[:length]).ravel())
        found = np.concatenate(parts)
        found = found[~is_among(found, keys)]
        found = found[self._is_usable(*map(ints, np.divmod(found, view.size)))]
        return found[rank_within_groups(found // view.size) < lacking[found // view.size]]

    def _is_usable(self, query: Ints, node: Ints) -> Mask:
        view, source, step = self.view, self.sources[query], self.steps[query]
        graph, (masks, sides) = view.graph, view.graph.allowed_ends
        usable = (node < graph.size) & (
            (source != node) | (view.step_statistics["loops"][step] > 0)
        )
        # A new term has no edges to check against, so only the answer's role is checked.
        is_new, is_old = usable & (source >= graph.size), usable & (source < graph.size)
        usable[is_new] = masks[sides.ravel()[step[is_new] ^ 1], node[is_new]]
        statements = statements_of(source, step, node)[is_old]
        fits = graph.fits(statements)
        fits[fits] = is_novel(graph, statements[fits])
        usable[is_old] = fits
        return usable

    def _features(self, query: Ints, node: Ints) -> Features:
        view = self.view
        yield from self._trait_features(query, node)
        yield from self._shape_features(query, node)
        if view.plan.has_hierarchy:
            yield from self._hierarchy_features(query, node)
        if view.embedding:
            yield from self._embedding_features(view.embedding, query, node)
        if view.text_model:
            yield from view.text_model.features(self.sources[query], node)
            yield from self._pattern_features(query, node)
        if view.text_model and view.plan.has_hierarchy:
            yield from self._suggested_ancestor_features(view.text_model, query, node)

    def _trait_features(self, query: Ints, node: Ints) -> Features:
        view, source = self.view, self.sources[query]
        for name, each in view.traits.items():
            values = self.trait_rules[name].at(query, node, view.size)
            yield from zip(
                (f"{name} {feature}" for feature in traits.FEATURES), values, strict=False
            )
            votes, best = row_products(self.voters[name], query, view.memberships, node)
            yield f"{name} votes", votes
            yield f"{name} share of votes", ratio(votes, self.voters[name].sum(axis=1)[query])
            yield f"{name} best voter", best
            matches, best = row_products(self._profiles[name], query, each.held, node)
            yield f"{name} profile", ratio(matches, np.diff(each.held.indptr)[node])
            yield f"{name} best in profile", best
            known = csr_array(first_of_rows(self._capped_known, 50) @ each.vectors)
            likeness = row_products(known, query, each.vectors, node)[0]
            yield (
                f"{name} like known",
                ratio(likeness, np.minimum(view.group_sizes[self._groups], 50)[query]),
            )
            yield f"{name} like source", row_products(each.vectors, source, each.vectors, node)[0]

    def _shape_features(self, query: Ints, node: Ints) -> Features:
        view, source, step = self.view, self.sources[query], self.steps[query]
        yield "itself", source == node
        yield "linked", entries(view.neighbors, source, node) > 0
        for length, reached in enumerate(self._walks, 2):
            yield f"walk {length}", row_products(reached, query, view.walk_back, node)[0]
        back = view.inverse[step]
        yield "known answers", view.group_sizes[self._groups][query]
        yield "answers others", view.group_sizes[view.edges.groups(node, back)]
        yield "asks the same", view.group_sizes[view.edges.groups(node, step)]
        yield (
            "source answers others",
            view.group_sizes[view.edges.groups(self.sources, view.inverse[self.steps])][query],
        )
        step_count = np.diff(view.edges.node_groups)
        for name, end, own in (("source", source, step), ("target", node, back)):
            total, best = row_products(view.step_cooccurrence, own, view.has_step, end)
            yield f"{name} fit", ratio(total, step_count[end])
            yield f"{name} best fit", best
            yield f"{name} degree", view.degree[end]
            yield f"{name} steps", step_count[end]
        for name, values in view.step_statistics.items():
            yield name, values[step]

    def _hierarchy_features(self, query: Ints, node: Ints) -> Features:
        view, source = self.view, self.sources[query]
        above, informative = view.ancestors, view.informative_ancestors
        depth, parents = np.diff(above.indptr), np.diff(view.parents.indptr)
        shared = row_products(above, source, above, node)[0]
        for name, end in (("source", source), ("target", node)):
            yield f"{name} information", view.information[end] ** 4
            yield (
                f"{name} descendants",
                np.expm1((1 - view.information[end]) * np.log(view.size)).round(),
            )
            yield f"{name} parents", parents[end]
            yield f"{name} own ancestors", depth[end] - shared
        yield "shared ancestors", shared
        yield "common information", row_products(above, source, informative, node)[1] ** 2
        yield "siblings", row_products(view.parents, source, view.parents, node)[0]
        yield "target under parent", row_products(view.parents, source, above, node)[0]
        yield "source under parent", row_products(above, source, view.parents, node)[0]
        yield "under known", row_products(self._capped_known, query, informative, node)[1]
        yield "child of known", row_products(self._capped_known, query, view.parents, node)[0]
        near_known = csr_array(self._capped_known @ above > 0, dtype=np.float32)
        yield "near known", row_products(near_known, query, informative, node)[1] ** 2
        total = self._votes.sum(axis=1)[query]
        yield (
            "votes below",
            ratio(entries(self._ancestor_votes.sorted_indices(), query, node), total),
        )
        yield "votes above", ratio(row_products(self._votes, query, above, node)[0], total)

    def _suggested_ancestor_features(
        self, text_model: TextModel, query: Ints, node: Ints
    ) -> Features:
        """Compare each candidate with the ancestors that the source's text suggests.

        A term defined as "a T cell that ..." belongs under "T cell", though perhaps not directly. A
        suggested ancestor is "kept" if it is the candidate or above it, and otherwise "lost".
        """
        view = self.view
        suggested = text_model.rows["suggested above"][self.sources]
        sharpened = with_values(suggested, suggested.data**3)
        kept, best = row_products(sharpened, query, view.ancestors, node)
        yield "suggested ancestors kept", kept
        yield "best suggested ancestor kept", best
        yield (
            "suggested ancestors lost",
            np.maximum(sharpened.sum(axis=1)[query] - kept, 0).round(4),
        )
        yield "suggested as ancestor", entries(suggested, query, node)
        propagated = csr_array(sharpened @ view.informative_ancestors).sorted_indices()
        yield "above suggested ancestors", entries(propagated, query, node)
        yield "near suggested ancestors", row_products(propagated, query, view.ancestors, node)[1]

    def _embedding_features(self, embedding: Embedding, query: Ints, node: Ints) -> Features:
        view = self.view
        yield "embedding", self._probabilities[query, node]
        # The inverse query: from each answer, the source competes with the commonest answers of the
        # inverse step.
        back, probabilities = view.inverse[self.steps[query]], np.zeros(len(node), np.float32)
        for step in np.unique(back):
            rows = np.flatnonzero(back == step)
            answers, own = np.unique(node[rows], return_inverse=True)
            competitors = top_of_rows(view.answer_counts[[step]], _COMPETITORS).nodes[0]
            competitors, steps = (
                competitors[competitors >= 0],
                np.full(len(answers), step, np.int32),
            )
            asking = embedding.queries(answers, steps)
            odds = np.exp(np.minimum(asking @ embedding.nodes[competitors].T, 60))
            odds[view.members[view.edges.groups(answers, steps)][:, competitors].nonzero()] = 0
            logits = np.einsum("ij,ij->i", asking[own], embedding.nodes[self.sources[query[rows]]])
            probabilities[rows] = ratio(np.exp(np.minimum(logits, 60)), odds.sum(axis=1)[own] + 1)
        yield "embedding backwards", probabilities

    def _pattern_features(self, query: Ints, node: Ints) -> Features:
        asked, table = self._suggested
        keys = query.astype(np.int64) * self.view.size + node
        cells = asked.astype(np.int64) * self.view.size + table["target"].to_numpy()
        found = is_among(cells, keys)
        places = table["family"].to_numpy()[found], np.searchsorted(keys, cells[found])
        confidence = np.zeros((len(FAMILIES), len(keys)), np.float32)
        np.maximum.at(confidence, places, table["confidence"].to_numpy()[found])
        yield from zip(FAMILIES, confidence, strict=True)
