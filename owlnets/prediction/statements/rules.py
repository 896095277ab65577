"""Path rules: "where these steps lead from x to y, the relation holds between x and y too".

Each rule is followed from nodes that have its relation, to count how often it holds. No path visits
a node twice, so the edge that a rule explains is never part of its own evidence.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from owlnets.prediction.sparse import Floats, Ints, Shortlist, ints
from owlnets.prediction.statements import rule_kernels as kernels
from owlnets.prediction.statements.adjacency import Adjacency
from owlnets.prediction.statements.effort import Effort
from owlnets.prediction.statements.rule_kernels import BANDS, Merits, Tree
from owlnets.prediction.statements.rule_mining import mine

FEATURES = (
    *("rules", "best rule", "second rule", "third rule", "rule count", "rule flow", "best flow"),
    *("best overall", "support", "rule of 1", "rule of 2", "rule of 3", "longer rule"),
    "weighted rules",
)
# Cases that are assumed to fail, so that a rule with few cases is not trusted.
_UNSEEN = 5
_LEAST_CONFIDENCE, _LEAST_HITS = 0.003, 2
_SURE = 0.3


@dataclass(frozen=True)
class Rules:
    """`bodies` has the steps of each entry of the tree, padded with -1, and `record` its cases and
    its hits in each band."""

    bodies: Ints
    record: Floats
    tree: Tree
    merits: Merits

    @classmethod
    def learn(
        cls, edges: Adjacency, heads: int, effort: Effort, random: np.random.Generator
    ) -> "Rules":
        """Rules for the steps below `heads`. Their bodies may use any step."""
        head, bodies = _with_prefixes(*mine(edges, heads, effort, random))
        tree, record = _tree(head, bodies, heads), np.zeros((len(head), BANDS, 2), np.float32)
        flow = np.zeros((len(head), 2), np.float32)
        kernels.count_cases(
            edges, tree, *_questions(edges, heads, effort.trials, random), record, flow
        )
        rules = cls(bodies, record, tree, _merits(record, flow)).above(_LEAST_CONFIDENCE)
        questions = _questions(edges, heads, 2 * effort.trials, random)
        kernels.fit_weights(edges, rules.tree, *questions, rules.merits.weight)
        return rules

    @property
    def heads(self) -> Ints:
        return np.repeat(np.arange(len(self.tree.starts) - 1), np.diff(self.tree.starts))

    def above(self, confidence: float) -> "Rules":
        """The rules that are at least so sure in some band, and the beginnings of their bodies."""
        is_sure = (self.merits.confidence.max(axis=1) >= confidence) & (
            self.merits.support >= _LEAST_HITS
        )
        sure_before = np.r_[0, np.cumsum(is_sure)]
        kept = sure_before[self.tree.ends] > sure_before[:-1]
        tree = _tree(self.heads[kept], self.bodies[kept], len(self.tree.starts) - 1)
        return Rules(
            self.bodies[kept],
            self.record[kept],
            tree,
            Merits(*(each[kept] for each in self.merits)),
        )

    def __len__(self) -> int:
        return int((self.merits.support >= _LEAST_HITS).sum())

    def record_of(self, rule: int) -> tuple[int, int]:
        """The cases that were tried, and in how many the rule held."""
        cases, hits = self.record[rule].sum(axis=0)
        return int(cases), int(hits)

    def openings(self) -> csr_array:
        """Step by head: the confidence of the surest rule that starts with the step, if it is
        high."""
        heads, head = len(self.tree.starts) - 1, self.heads
        first, overall = self.bodies[:, 0], self.merits.overall
        sure = np.flatnonzero((overall >= _SURE) & (first < heads))
        sure = sure[np.argsort(-overall[sure], kind="stable")]
        sure = sure[
            np.unique(first[sure].astype(np.int64) * heads + head[sure], return_index=True)[1]
        ]
        return csr_array((overall[sure], (first[sure], head[sure])), shape=(heads, heads))

    def apply(self, edges: Adjacency, sources: Ints, steps: Ints, length: int) -> Shortlist:
        """The `FEATURES` of each question's best new answers, and last the best rule's number."""
        best = Shortlist.empty(len(sources), length, len(FEATURES) + 1)
        kernels.apply_rules(edges, self.tree, self.merits, sources, steps, best)
        return best


def _merits(record: Floats, flow: Floats) -> Merits:
    cases, hits = record[:, :, 0], record[:, :, 1]
    overall = hits.sum(axis=1) / (cases.sum(axis=1) + _UNSEEN)
    banded = (hits + _UNSEEN * overall[:, None]) / (cases + 2 * _UNSEEN)
    arriving = flow[:, 1] / (flow[:, 0] + _UNSEEN)
    return Merits(banded, np.zeros_like(banded), overall, arriving, hits.sum(axis=1))


def _with_prefixes(heads: Ints, bodies: Ints) -> tuple[Ints, Ints]:
    """The rules and the beginnings of their bodies, in the order of a prefix tree."""
    places = np.arange(bodies.shape[1])
    every = np.concatenate([np.c_[heads, np.where(places <= last, bodies, -1)] for last in places])
    table = pl.DataFrame(every, orient="row").unique().sort(pl.all()).to_numpy()
    return ints(table[:, 0]), ints(table[:, 1:])


def _tree(head: Ints, bodies: Ints, heads: int) -> Tree:
    depths = (bodies >= 0).sum(axis=1)
    ends = np.empty(len(head), np.int32)
    for depth in range(1, bodies.shape[1] + 1):
        bounds = np.r_[np.flatnonzero(depths <= depth), len(head)]
        own = depths[bounds[:-1]] == depth
        ends[bounds[:-1][own]] = bounds[1:][own]
    steps = bodies[np.arange(len(head)), depths - 1]
    return Tree(ints(np.searchsorted(head, np.arange(heads + 1))), ints(steps), ints(depths), ends)


def _questions(
    edges: Adjacency, heads: int, count: int, random: np.random.Generator
) -> tuple[Ints, Ints]:
    """About so many nodes, each with a step that it has. A rare step gets more than its share."""
    counts = np.bincount(edges.steps, minlength=heads).astype(float)
    counts[heads:] = 0
    quota = count * np.sqrt(counts) / max(np.sqrt(counts).sum(), 1)
    is_drawn = random.random(len(edges.steps)) * counts[edges.steps] < quota[edges.steps]
    groups = random.permutation(np.flatnonzero(is_drawn))
    return edges.nodes[groups], edges.steps[groups]
