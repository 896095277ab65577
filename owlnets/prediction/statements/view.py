"""A graph with all that is computed from it to answer queries: indexes, rules and embeddings."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array, eye_array

from owlnets.prediction import novelty
from owlnets.prediction.graph import Graph, Statements, ratio, scaled
from owlnets.prediction.sparse import Floats, Ints, first_of_rows, ints, ones
from owlnets.prediction.statements.adjacency import Adjacency
from owlnets.prediction.statements.effort import Effort
from owlnets.prediction.statements.embedding import Embedding
from owlnets.prediction.statements.rules import Rules
from owlnets.prediction.statements.text_model import TextModel
from owlnets.prediction.statements.traits import NodeTraits
from owlnets.prediction.statements.words import SPARE_NODES, Lexicon, lexicon_of

# Derived links, from the hierarchy and from text, that a rule's body may also follow.
EXTRA_STEPS = ("is a kind of", "is named after", "is defined by", "mentions", "is named like")
_EMBEDDING_EXAMPLES, _EPOCHS = 2_400_000, (4, 16)
_LONGEST_ROW = 500


@dataclass(frozen=True)
class FeaturePlan:
    """Choices made once for a network, so that every fold has the same features."""

    lexicon: Lexicon | None
    hierarchical: np.ndarray
    has_hierarchy: bool
    effort: Effort

    @classmethod
    def of(cls, graph: Graph) -> FeaturePlan:
        lexicon = graph.numbering.cached(lexicon_of)
        has_hierarchy = graph.cached(novelty.parents).nnz > 0
        return cls(
            lexicon,
            graph.cached(novelty.hierarchical),
            has_hierarchy,
            Effort.of(graph, lexicon is not None),
        )


def inverse_steps(graph: Graph) -> Ints:
    """The inverse of each step. A symmetric (two-way) relation is its own inverse."""
    steps = np.arange(2 * len(graph.relations))
    return ints(np.where(graph.two_way[steps // 2], steps, steps ^ 1))


def both_ways(graph: Graph, statements: Statements) -> tuple[Ints, Ints, Ints]:
    """The source, the step and the target of each statement, and then of each one backwards."""
    source, step, target = statements.source, 2 * statements.relation, statements.target
    back = graph.cached(inverse_steps)[step]
    return ints(np.r_[source, target]), ints(np.r_[step, back]), ints(np.r_[target, source])


def statements_of(sources: Ints, steps: Ints, answers: Ints) -> Statements:
    forward = steps % 2 == 0
    source, target = np.where(forward, sources, answers), np.where(forward, answers, sources)
    return Statements(*(each.astype(np.int64) for each in (source, steps // 2, target)))


class GraphView:
    """The whole graph, or a fold's training graph, indexed for queries.

    `edges` indexes the relations' steps, and `paths` adds the `EXTRA_STEPS`. `members` is group by
    node: the targets of each group of `edges`, with an empty last row for group -1. `information`
    is each class's information content, from 0 to 1.
    """

    def __init__(self, graph: Graph, plan: FeaturePlan, random: np.random.Generator) -> None:
        self.graph, self.plan, self._new_names = graph, plan, pl.Series([], dtype=pl.String)
        self.size = graph.size + (SPARE_NODES if plan.lexicon else 0)
        self.inverse = graph.cached(inverse_steps)
        self.steps = len(self.inverse)
        self.directed = both_ways(graph, graph.edges)
        self.edges = Adjacency.of(self.size, *self.directed)
        self.parents = self._padded(graph.cached(novelty.parents))
        itself = eye_array(self.size, dtype=np.float32, format="csr")
        self.ancestors = csr_array(self._padded(graph.cached(novelty.ancestors)).maximum(itself))
        self._index()
        self.text_model = TextModel.learn(plan.lexicon, self) if plan.lexicon else None
        self.paths = self._with_extra_steps()
        self.rules = Rules.learn(self.paths, self.steps, plan.effort, random)
        self.traits = self._traits()
        self.embedding = self._embedding(random) if plan.effort.embedding else None

    def with_terms(self, terms: pl.DataFrame) -> GraphView:
        """A copy in which the spare nodes have these texts. Nothing is learned from them."""
        assert self.text_model
        view, lexicon = copy.copy(self), self.text_model.lexicon
        parsed = lexicon.read(terms)
        view._new_names, view.text_model = (
            terms["label"],
            self.text_model.with_new_terms(parsed, self),
        )
        links = [
            (source - self.graph.size, np.full(len(source), self.steps + 2 * number), target)
            for number, (source, target) in enumerate(view.text_model.links(parsed), 1)
        ]
        view.paths = self.paths.with_last_nodes(
            SPARE_NODES, *map(np.concatenate, zip(*links, strict=True))
        )
        view.traits = self.traits | {
            "name": self.traits["name"].with_last_nodes(parsed.phrases),
            "definition": self.traits["definition"].with_last_nodes(parsed.definition),
        }
        return view

    def _padded(self, matrix: csr_array) -> csr_array:
        padded = csr_array(matrix, dtype=np.float32, copy=True)
        padded.resize((self.size, self.size))
        return padded

    def _index(self) -> None:
        edges, size = self.edges, self.size
        parts = (
            np.ones(len(edges.targets), np.float32),
            edges.targets,
            np.r_[edges.starts, edges.starts[-1:]],
        )
        self.members = csr_array(parts, shape=(len(edges.steps) + 1, size))
        self.capped_members = first_of_rows(self.members, _LONGEST_ROW)
        self.memberships = csr_array(self.members.T)
        self.group_sizes = np.r_[edges.sizes, 0].astype(np.float32)
        self.has_step = ones(edges.nodes, edges.steps, (size, self.steps))
        together = csr_array(self.has_step.T @ self.has_step)
        # [a, b]: the share of the nodes with step b that have step a.
        self.step_cooccurrence = scaled(together, columns=1 / (together.diagonal() + np.float32(2)))
        self.degree = np.bincount(edges.nodes, edges.sizes, size).astype(np.float32)
        neighbors = self.graph.matrix(self.graph.linked, _ranks(self.graph.pair_weights))
        self.neighbors = self._padded(neighbors)
        share = ratio(1, self.neighbors.sum(axis=1)).astype(np.float32)
        self.walk = first_of_rows(scaled(self.neighbors, share), _LONGEST_ROW)
        self.walk_back = scaled(self.neighbors, columns=share)
        below = self.ancestors.sum(axis=0)
        self.information = (np.log(size / below) / np.log(size)).astype(np.float32)
        self.informative_ancestors = scaled(self.ancestors, columns=self.information)

    def _with_extra_steps(self) -> Adjacency:
        stated = self.plan.hierarchical[self.graph.edges.relation]
        own = ones(
            self.graph.edges.source[stated], self.graph.edges.target[stated], self.parents.shape
        )
        links = [
            (self.parents > own).nonzero(),
            *(self.text_model.links(self.text_model.parsed) if self.text_model else ()),
        ]
        parts = [self.directed]
        for number, (source, target) in enumerate(links):
            step = np.full(len(source), self.steps + 2 * number)
            parts += [(source, step, target), (target, step + 1, source)]
        return Adjacency.of(self.size, *map(np.concatenate, zip(*parts, strict=True)))

    def _traits(self) -> dict[str, NodeTraits]:
        held = {"edge": self.memberships}
        if self.plan.has_hierarchy:
            edges = self.graph.edges
            onward = first_of_rows(
                ones(edges.source, edges.target, self.parents.shape), _LONGEST_ROW
            )
            held["class"] = csr_array(
                onward @ self.ancestors + self.ancestors > 0, dtype=np.float32
            )
        traits = {name: NodeTraits.of(matrix) for name, matrix in held.items()}
        return traits | (self.plan.lexicon.traits if self.plan.lexicon else {})

    def _embedding(self, random: np.random.Generator) -> Embedding:
        embedding = Embedding(self.size, self.steps, random)
        epochs = np.clip(_EMBEDDING_EXAMPLES // len(self.directed[0]), *_EPOCHS)
        embedding.train(*self.directed, int(epochs))
        return embedding

    def name(self, node: int) -> str:
        new = int(node) - self.graph.size
        return self._new_names[new] if new >= 0 else self.graph.numbering.name(node)

    @cached_property
    def step_statistics(self) -> dict[str, Floats]:
        """Features that depend only on the step."""
        source, step, target = self.directed
        edges = np.bincount(step, minlength=self.steps)
        groups = np.bincount(self.edges.steps, minlength=self.steps)
        upward = np.repeat(self.plan.hierarchical, 2)
        forward = np.arange(self.steps) % 2 == 0
        return {
            "step edges": edges,
            "fan-out": ratio(edges, groups),
            "fan-in": ratio(edges, groups[self.inverse]),
            "loops": ratio(np.bincount(step, source == target, self.steps), edges),
            "upward": upward & forward,
            "downward": upward & ~forward,
        }

    @cached_property
    def answer_counts(self) -> csr_array:
        """Step by node: how many edges of the step lead to the node."""
        edges = self.edges
        cells = self.inverse[edges.steps], edges.nodes
        return csr_array((edges.sizes.astype(np.float32), cells), shape=(self.steps, self.size))

    def edge_table(self) -> pl.DataFrame:
        return pl.DataFrame(dict(zip(("source", "step", "target"), self.directed, strict=True)))


def _ranks(weights: np.ndarray) -> np.ndarray:
    """Each weight as its rank, between 0 and 1, so that any scale and sign will do."""
    _, level, counts = np.unique(weights, return_inverse=True, return_counts=True)
    return ((np.cumsum(counts) - counts / 2) / len(level))[level]
