"""The candidate answers to some questions, and what speaks for each.

A question is a source and a step. Several cheap sources each list their best answers, and every
answer on any list is then described by all of them.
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
    places_in_groups,
    ratio,
    refilled,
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
from owlnets.prediction.statements.view import GraphView, statements_of
from owlnets.prediction.statements.wording import Wording

Features = Iterator[tuple[str, np.ndarray]]
# How many answers a source describes, and how many of those become candidates.
_DESCRIBED = 200
_MANY, _SOME, _FEW = 40, 16, 8
_WALK_WIDTH, _RIVALS = 150, 200


@dataclass(frozen=True)
class CandidateAnswers:
    """A row for each answer, by `question`. `rank` is its best place on any source's list.

    A row that is not `listed` is there only because it was asked for. `rule` is the number of
    its best rule, or -1.
    """

    question: Ints
    node: Ints
    rank: Ints
    listed: Mask
    rule: Ints
    features: dict[str, np.ndarray]


class Search:
    """What each source of answers gives for some questions."""

    def __init__(self, view: GraphView, sources: Ints, steps: Ints) -> None:
        self.view, self.sources, self.steps = view, ints(sources), ints(steps)
        self._groups = view.edges.groups(self.sources, self.steps)
        self._known = view.members[self._groups]
        self._some_known = view.some_members[self._groups]
        self._lists: list[Ints] = []
        self.rules = view.rules.apply(view.paths, self.sources, self.steps, _DESCRIBED)
        self._lists += [self.rules.nodes[:, :_MANY], self._unanswered(self.rules.nodes)]
        self._ask_traits()
        self._ask_walks()
        self._ask_priors()
        if view.embedding:
            self._ask_embedding(view.embedding)
        if view.wording:
            self._ask_words(view.wording)

    def _unanswered(self, nodes: Ints) -> Ints:
        """The first nodes of each row that are nobody's answer to its step yet, such as orphans."""
        back = np.repeat(self.view.inverse[self.steps], nodes.shape[1])
        groups = self.view.edges.groups(np.maximum(nodes, 0).ravel(), back).reshape(nodes.shape)
        nodes = np.where(groups < 0, nodes, -1)
        return np.take_along_axis(nodes, np.argsort(nodes < 0, kind="stable")[:, :_SOME], axis=1)

    def _ask_traits(self) -> None:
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
            votes = top_of_product(self.voters[name], view.some_members, _SOME, self._known)
            self._votes = self._votes + votes.matrix(view.size)
            self.trait_rules[name], self._profiles[name] = answers, each.profile(self._some_known)
            self._lists += [answers.nodes[:, :_SOME], votes.nodes]
            if name != "definition":
                self._lists.append(each.matching(self._profiles[name], _SOME, self._known).nodes)
        if view.design.has_hierarchy:
            self._raised_votes = csr_array(self._votes @ view.informative_ancestors)
            self._lists.append(top_of_rows(self._raised_votes, _SOME, self._known).nodes)

    def _ask_walks(self) -> None:
        self._walks = [self.view.walk[self.sources]]
        for _ in range(3):
            reached = top_of_product(self._walks[-1], self.view.walk, _WALK_WIDTH)
            self._walks.append(reached.matrix(self.view.size))
            self._lists += [reached.nodes[:, :_FEW], self._unanswered(reached.nodes)[:, :_FEW]]

    def _ask_priors(self) -> None:
        """The commonest answers, the nodes that look as if they should be one, and a self-loop."""
        view = self.view
        steps, rows = np.unique(self.steps, return_inverse=True)
        arrivals = view.arrivals[steps]
        expecting = refilled(view.given, view.given.data**4)[view.inverse[steps]]
        holders = csr_array(view.has_step.T)
        self._lists += [
            top_of_rows(arrivals, _FEW).nodes[rows],
            top_of_product(expecting, holders, _FEW, arrivals).nodes[rows],
            np.where(view.step_facts["loops"][self.steps] > 0, self.sources, -1)[:, None],
        ]

    def _ask_embedding(self, embedding: Embedding) -> None:
        logits = embedding.questions(self.sources, self.steps) @ embedding.nodes.T
        logits[self._known.nonzero()] = -np.inf
        logits -= np.maximum(logits.max(axis=1, keepdims=True), -1e9)
        self._chances = np.exp(logits, out=logits)
        self._chances /= np.maximum(self._chances.sum(axis=1, keepdims=True), 1)
        likely = csr_array(self._chances * (self._chances > 1 / self.view.size))
        self._lists.append(top_of_rows(likely, 2 * _MANY).nodes)

    def _ask_words(self, wording: Wording) -> None:
        view = self.view
        self._suggested = wording.suggestions.of(self.sources, self.steps, _DESCRIBED)
        question, table = self._suggested
        cells = table["confidence"].to_numpy() ** 2, (question, table["target"].to_numpy())
        self._lists += [
            top_of_rows(csr_array(cells, shape=self._known.shape), _MANY).nodes,
            top_of_rows(wording.rows["similar"][self.sources], _SOME).nodes,
        ]
        for words in (wording.rows["names"], wording.rows["context"]):
            covered = top_of_product(
                words[self.sources],
                wording.lexicon.label_holders,
                _SOME,
                view.ancestors[self.sources],
            )
            self._lists.append(covered.nodes)

    def describe(
        self, asked: tuple[Ints, Ints] | None = None, at_least: int = 0
    ) -> CandidateAnswers:
        """The novel answers on the lists, and the `asked` ones: their questions and nodes.

        A question with fewer than `at_least` gets its step's commonest answers too.
        """
        size = self.view.size
        listed = np.concatenate(self._lists, axis=1)
        ranks = np.concatenate([np.arange(each.shape[1]) for each in self._lists])
        order = np.argsort(ranks, kind="stable")
        question, place = np.nonzero(listed[:, order] >= 0)
        keys, first = np.unique(question * size + listed[question, order[place]], return_index=True)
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
        question, node = map(ints, np.divmod(every, size))
        *of_rules, rule = self.rules.at(question, node, size)
        features = dict(zip(rules.FEATURES, of_rules, strict=True)) | dict(
            self._features(question, node)
        )
        rule = ints(np.where(of_rules[0] > 0, rule, -1))
        return CandidateAnswers(question, node, every_rank, is_listed, rule, features)

    def _fillers(self, keys: Keys, at_least: int) -> Keys:
        view, (masks, sides) = self.view, self.view.graph.allowed_ends
        lacking = at_least - np.bincount(keys // view.size, minlength=len(self.steps))
        parts = [keys[:0]]
        for step in np.unique(self.steps[lacking > 0]):
            own = np.flatnonzero((self.steps == step) & (lacking > 0))
            nodes = np.flatnonzero(masks[sides.ravel()[step ^ 1]])
            nodes = nodes[
                np.lexsort((-view.degree[nodes], -view.arrivals[[step]].toarray()[0, nodes]))
            ]
            length = 2 * at_least + int(view.group_sizes[self._groups[own]].max())
            parts.append((own[:, None] * view.size + nodes[:length]).ravel())
        found = np.concatenate(parts)
        found = found[~is_among(found, keys)]
        found = found[self._is_usable(*map(ints, np.divmod(found, view.size)))]
        return found[places_in_groups(found // view.size) < lacking[found // view.size]]

    def _is_usable(self, question: Ints, node: Ints) -> Mask:
        view, source, step = self.view, self.sources[question], self.steps[question]
        graph, (masks, sides) = view.graph, view.graph.allowed_ends
        usable = (node < graph.size) & ((source != node) | (view.step_facts["loops"][step] > 0))
        # Of a new term nothing is known, so any answer that may stand at its end will do.
        is_new, is_old = usable & (source >= graph.size), usable & (source < graph.size)
        usable[is_new] = masks[sides.ravel()[step[is_new] ^ 1], node[is_new]]
        statements = statements_of(source, step, node)[is_old]
        fits = graph.fits(statements)
        fits[fits] = is_novel(graph, statements[fits])
        usable[is_old] = fits
        return usable

    def _features(self, question: Ints, node: Ints) -> Features:
        view = self.view
        yield from self._trait_features(question, node)
        yield from self._shape_features(question, node)
        if view.design.has_hierarchy:
            yield from self._hierarchy_features(question, node)
        if view.embedding:
            yield from self._embedding_features(view.embedding, question, node)
        if view.wording:
            yield from view.wording.features(self.sources[question], node)
            yield from self._pattern_features(question, node)
        if view.wording and view.design.has_hierarchy:
            yield from self._suggested_ancestor_features(view.wording, question, node)

    def _trait_features(self, question: Ints, node: Ints) -> Features:
        view, source = self.view, self.sources[question]
        for name, each in view.traits.items():
            values = self.trait_rules[name].at(question, node, view.size)
            yield from zip(
                (f"{name} {feature}" for feature in traits.FEATURES), values, strict=False
            )
            votes, best = row_products(self.voters[name], question, view.memberships, node)
            yield f"{name} votes", votes
            yield f"{name} share of votes", ratio(votes, self.voters[name].sum(axis=1)[question])
            yield f"{name} best voter", best
            matches, best = row_products(self._profiles[name], question, each.held, node)
            yield f"{name} profile", ratio(matches, np.diff(each.held.indptr)[node])
            yield f"{name} best in profile", best
            known = csr_array(first_of_rows(self._some_known, 50) @ each.vectors)
            likeness = row_products(known, question, each.vectors, node)[0]
            yield (
                f"{name} like known",
                ratio(likeness, np.minimum(view.group_sizes[self._groups], 50)[question]),
            )
            yield f"{name} like source", row_products(each.vectors, source, each.vectors, node)[0]

    def _shape_features(self, question: Ints, node: Ints) -> Features:
        view, source, step = self.view, self.sources[question], self.steps[question]
        yield "itself", source == node
        yield "linked", entries(view.neighbors, source, node) > 0
        for length, reached in enumerate(self._walks, 2):
            yield f"walk {length}", row_products(reached, question, view.walk_back, node)[0]
        back = view.inverse[step]
        yield "known answers", view.group_sizes[self._groups][question]
        yield "answers others", view.group_sizes[view.edges.groups(node, back)]
        yield "asks the same", view.group_sizes[view.edges.groups(node, step)]
        yield (
            "source answers others",
            view.group_sizes[view.edges.groups(self.sources, view.inverse[self.steps])][question],
        )
        step_count = np.diff(view.edges.node_groups)
        for name, end, own in (("source", source, step), ("target", node, back)):
            total, best = row_products(view.given, own, view.has_step, end)
            yield f"{name} fit", ratio(total, step_count[end])
            yield f"{name} best fit", best
            yield f"{name} degree", view.degree[end]
            yield f"{name} steps", step_count[end]
        for name, values in view.step_facts.items():
            yield name, values[step]

    def _hierarchy_features(self, question: Ints, node: Ints) -> Features:
        view, source = self.view, self.sources[question]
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
        yield "under known", row_products(self._some_known, question, informative, node)[1]
        yield "child of known", row_products(self._some_known, question, view.parents, node)[0]
        near_known = csr_array(self._some_known @ above > 0, dtype=np.float32)
        yield "near known", row_products(near_known, question, informative, node)[1] ** 2
        total = self._votes.sum(axis=1)[question]
        yield (
            "votes below",
            ratio(entries(self._raised_votes.sorted_indices(), question, node), total),
        )
        yield "votes above", ratio(row_products(self._votes, question, above, node)[0], total)

    def _suggested_ancestor_features(
        self, wording: Wording, question: Ints, node: Ints
    ) -> Features:
        """What is defined as "a T cell that ..." belongs under "T cell", if not directly."""
        view = self.view
        suggested = wording.rows["suggested above"][self.sources]
        sure = refilled(suggested, suggested.data**3)
        kept, best = row_products(sure, question, view.ancestors, node)
        yield "suggested ancestors kept", kept
        yield "best suggested ancestor kept", best
        yield "suggested ancestors lost", np.maximum(sure.sum(axis=1)[question] - kept, 0).round(4)
        yield "suggested as ancestor", entries(suggested, question, node)
        raised = csr_array(sure @ view.informative_ancestors).sorted_indices()
        yield "above suggested ancestors", entries(raised, question, node)
        yield "near suggested ancestors", row_products(raised, question, view.ancestors, node)[1]

    def _embedding_features(self, embedding: Embedding, question: Ints, node: Ints) -> Features:
        view = self.view
        yield "embedding", self._chances[question, node]
        # Each answer is asked in return, and the source must beat that step's commonest answers.
        back, chances = view.inverse[self.steps[question]], np.zeros(len(node), np.float32)
        for step in np.unique(back):
            rows = np.flatnonzero(back == step)
            answers, own = np.unique(node[rows], return_inverse=True)
            rivals = top_of_rows(view.arrivals[[step]], _RIVALS).nodes[0]
            rivals, steps = rivals[rivals >= 0], np.full(len(answers), step, np.int32)
            asking = embedding.questions(answers, steps)
            odds = np.exp(np.minimum(asking @ embedding.nodes[rivals].T, 60))
            odds[view.members[view.edges.groups(answers, steps)][:, rivals].nonzero()] = 0
            logits = np.einsum(
                "ij,ij->i", asking[own], embedding.nodes[self.sources[question[rows]]]
            )
            chances[rows] = ratio(np.exp(np.minimum(logits, 60)), odds.sum(axis=1)[own] + 1)
        yield "embedding backwards", chances

    def _pattern_features(self, question: Ints, node: Ints) -> Features:
        asked, table = self._suggested
        keys = question.astype(np.int64) * self.view.size + node
        cells = asked.astype(np.int64) * self.view.size + table["target"].to_numpy()
        found = is_among(cells, keys)
        places = table["family"].to_numpy()[found], np.searchsorted(keys, cells[found])
        confidence = np.zeros((len(FAMILIES), len(keys)), np.float32)
        np.maximum.at(confidence, places, table["confidence"].to_numpy()[found])
        yield from zip(FAMILIES, confidence, strict=True)
