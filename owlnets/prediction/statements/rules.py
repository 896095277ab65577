"""Path rules: "if these steps (the *body*) lead from x to y, so does this step (the *head*)".

A rule is followed from nodes that have its head. Each node reached is a *case*, and a *hit* if it
is a known answer; the rule's confidence is the smoothed ratio of hits to cases. No path visits a
node twice, so an edge is never evidence for itself.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from owlnets.prediction.sparse import Floats, Ints, Shortlist, ints
from owlnets.prediction.statements import rule_kernels as kernels
from owlnets.prediction.statements.adjacency import Adjacency
from owlnets.prediction.statements.effort import Effort
from owlnets.prediction.statements.rule_kernels import BANDS, RuleStatistics, Tree
from owlnets.prediction.statements.rule_mining import mine

FEATURES = (
    *("rules", "best rule", "second rule", "third rule", "rule count", "rule flow", "best flow"),
    *("best overall", "support", "rule of 1", "rule of 2", "rule of 3", "longer rule"),
    "weighted rules",
)
# Added to the cases, so that a rule with few of them gets a low confidence.
_PSEUDOCOUNT = 5
_MIN_CONFIDENCE, _MIN_HITS = 0.003, 2
_HIGH_CONFIDENCE = 0.3


@dataclass(frozen=True)
class Rules:
    """Path rules, one for each entry of a prefix `tree`.

    `bodies` has their steps, padded with -1, and `record` their cases and hits in each band.
    """

    bodies: Ints
    record: Floats
    tree: Tree
    statistics: RuleStatistics

    @classmethod
    def learn(
        cls, edges: Adjacency, heads: int, effort: Effort, random: np.random.Generator
    ) -> "Rules":
        """Rules for the steps below `heads`. Their bodies may use any step."""
        head, bodies = _with_prefixes(*mine(edges, heads, effort, random))
        tree, record = _tree(head, bodies, heads), np.zeros((len(head), BANDS, 2), np.float32)
        flow = np.zeros((len(head), 2), np.float32)
        kernels.count_cases(
            edges, tree, *_sample_queries(edges, heads, effort.trials, random), record, flow
        )
        rules = cls(bodies, record, tree, _statistics(record, flow)).above(_MIN_CONFIDENCE)
        queries = _sample_queries(edges, heads, 2 * effort.trials, random)
        kernels.fit_weights(edges, rules.tree, *queries, rules.statistics.weight)
        return rules

    @property
    def heads(self) -> Ints:
        return np.repeat(np.arange(len(self.tree.starts) - 1), np.diff(self.tree.starts))

    def above(self, confidence: float) -> "Rules":
        """The rules that reach this confidence in some band, and their prefixes."""
        is_confident = (self.statistics.confidence.max(axis=1) >= confidence) & (
            self.statistics.support >= _MIN_HITS
        )
        confident_before = np.r_[0, np.cumsum(is_confident)]
        kept = confident_before[self.tree.ends] > confident_before[:-1]
        tree = _tree(self.heads[kept], self.bodies[kept], len(self.tree.starts) - 1)
        return Rules(
            self.bodies[kept],
            self.record[kept],
            tree,
            RuleStatistics(*(each[kept] for each in self.statistics)),
        )

    def __len__(self) -> int:
        return int((self.statistics.support >= _MIN_HITS).sum())

    def cases_and_hits(self, rule: int) -> tuple[int, int]:
        """The cases that were tried, and in how many the rule held."""
        cases, hits = self.record[rule].sum(axis=0)
        return int(cases), int(hits)

    def first_step_confidence(self) -> csr_array:
        """Step by head: the best confidence, if high, of a rule that starts with the step."""
        heads, head = len(self.tree.starts) - 1, self.heads
        first, overall = self.bodies[:, 0], self.statistics.overall
        confident = np.flatnonzero((overall >= _HIGH_CONFIDENCE) & (first < heads))
        confident = confident[np.argsort(-overall[confident], kind="stable")]
        confident = confident[
            np.unique(
                first[confident].astype(np.int64) * heads + head[confident], return_index=True
            )[1]
        ]
        return csr_array(
            (overall[confident], (first[confident], head[confident])), shape=(heads, heads)
        )

    def apply(self, edges: Adjacency, sources: Ints, steps: Ints, length: int) -> Shortlist:
        """The `FEATURES` of each query's best new answers, and last the best rule's number."""
        best = Shortlist.empty(len(sources), length, len(FEATURES) + 1)
        kernels.apply_rules(edges, self.tree, self.statistics, sources, steps, best)
        return best


def _statistics(record: Floats, flow: Floats) -> RuleStatistics:
    cases, hits = record[:, :, 0], record[:, :, 1]
    overall = hits.sum(axis=1) / (cases.sum(axis=1) + _PSEUDOCOUNT)
    banded = (hits + _PSEUDOCOUNT * overall[:, None]) / (cases + 2 * _PSEUDOCOUNT)
    walk_precision = flow[:, 1] / (flow[:, 0] + _PSEUDOCOUNT)
    return RuleStatistics(banded, np.zeros_like(banded), overall, walk_precision, hits.sum(axis=1))


def _with_prefixes(heads: Ints, bodies: Ints) -> tuple[Ints, Ints]:
    """The rules and all prefixes of their bodies, in the preorder of a prefix tree."""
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


def _sample_queries(
    edges: Adjacency, heads: int, count: int, random: np.random.Generator
) -> tuple[Ints, Ints]:
    """About `count` queries that have a known answer. Rare steps are oversampled."""
    counts = np.bincount(edges.steps, minlength=heads).astype(float)
    counts[heads:] = 0
    quota = count * np.sqrt(counts) / max(np.sqrt(counts).sum(), 1)
    is_drawn = random.random(len(edges.steps)) * counts[edges.steps] < quota[edges.steps]
    groups = random.permutation(np.flatnonzero(is_drawn))
    return edges.nodes[groups], edges.steps[groups]
