"""The predictors that are one formula each. A is the adjacency matrix, and k the degree."""

from collections.abc import Callable

import numpy as np

from owlnets.errors import InputError
from owlnets.prediction.graph import Graph, Scores, ratio
from owlnets.prediction.pairs.blocks import Block, Pairs
from owlnets.prediction.pairs.resolvent import Resolvent
from owlnets.prediction.pairs.scorer import PairScorer

PAPER_BETA = 0.001
Function = Callable[[Pairs], Scores]


class Formula(PairScorer):
    def __init__(self, function: Function, local: bool) -> None:
        self.name, self.function, self.local = function.__name__.replace("_", "-"), function, local
        self.description = (function.__doc__ or "").partition("\n")[0]

    def __call__(self, pairs: Pairs) -> Scores:
        return np.asarray(self.function(pairs), np.float64)


FORMULAS: dict[str, Formula] = {}


def formula(*, local: bool = False) -> Callable[[Function], Function]:
    """Registers a predictor under its function's name.

    The first line of the docstring describes it to users.
    """

    def register(function: Function) -> Function:
        scorer = Formula(function, local)
        FORMULAS[scorer.name] = scorer
        return function

    return register


@formula()
def degree_product(p: Pairs) -> Scores:
    """The product of the two degrees: well-connected nodes gain more."""
    return p.kx * p.ky


@formula()
def shortest_path(p: Pairs) -> Scores:
    """One over the number of steps between the two nodes."""
    steps = p.of(steps_between)
    return np.r_[0, 1 / np.arange(1, int(steps.max(initial=0)) + 1)].take(steps)


@formula(local=True)
def common_neighbors(p: Pairs) -> Scores:
    """The number of neighbours that the two nodes share."""
    return p.common


@formula(local=True)
def jaccard(p: Pairs) -> Scores:
    """Shared neighbours over all the neighbours of either node."""
    return ratio(p.common, p.kx + p.ky - p.common)


@formula(local=True)
def sorensen(p: Pairs) -> Scores:
    """Shared neighbours over the mean of the two degrees."""
    return ratio(2 * p.common, p.kx + p.ky)


@formula(local=True)
def leicht_holme_newman(p: Pairs) -> Scores:
    """Shared neighbours over the product of the two degrees."""
    return ratio(p.common, p.kx * p.ky)


@formula(local=True)
def adamic_adar(p: Pairs) -> Scores:
    """Shared neighbours, each counting one over the logarithm of its degree."""
    return p.through(_one_over_log_degree)


@formula(local=True)
def resource_allocation(p: Pairs) -> Scores:
    """Shared neighbours, each counting one over its degree."""
    return p.through(_one_over_degree)


@formula()
def katz(p: Pairs) -> Scores:
    """All walks between the two nodes, each damped by beta for every step."""
    return p.of(_solved, _katz_system)


@formula()
def rooted_pagerank(p: Pairs) -> Scores:
    """How often a random walk that restarts at one node is found at the other, both ways.

    With G = (D − (1 − r)·A)⁻¹, which is symmetric, πx(y) = r·ky·G[x, y].
    """
    return p.graph.settings.restart * (p.kx + p.ky) * p.of(_solved, _pagerank_system)


@formula()
def l3(p: Pairs) -> Scores:
    """Paths of three steps, discounted by the degrees on the way. Works on bipartite networks.

    Kovács et al. 2019.
    """
    return p.product(p.graph.adjacency, p.graph.normalized, p.graph.adjacency)


@formula()
def community(p: Pairs) -> Scores:
    """The density of edges between the two nodes' communities, corrected for degree."""
    from owlnets.prediction.pairs.communities import blocks_of

    return p.kx * p.ky * p.between(*p.graph.cached(blocks_of))


def _one_over_log_degree(graph: Graph) -> Scores:
    return ratio(1, np.log(np.maximum(graph.degree, 1)))


def _one_over_degree(graph: Graph) -> Scores:
    return ratio(1, graph.strength)


def steps_between(block: Block, most: int | None = None) -> Scores:
    from owlnets.network.breadth_first import distances  # the other formulas need no numba

    return distances(block.graph.neighbors, block.nodes, most)


def _solved(block: Block, system: Callable[[Graph], Resolvent]) -> Scores:
    return block.graph.cached(system).columns(block.nodes)


def _pagerank_system(graph: Graph) -> Resolvent:
    onward = 1 - graph.settings.restart
    return Resolvent(
        np.where(graph.degree > 0, graph.strength, 1), onward * graph.adjacency, onward
    )


def _katz_system(graph: Graph) -> Resolvent:
    beta, radius = graph.cached(katz_damping)
    return Resolvent(np.ones(graph.size), beta * graph.adjacency, radius)


def katz_damping(graph: Graph) -> tuple[float, float]:
    """Beta, and a bound on beta·λmax."""
    asked = graph.settings.katz_beta
    largest = float(np.sqrt((graph.adjacency @ graph.strength).max()))
    if (asked or PAPER_BETA) * largest > 0.5:
        from scipy.sparse.linalg import eigsh

        largest = float(
            eigsh(
                graph.adjacency, 1, which="LA", v0=np.ones(graph.size), return_eigenvectors=False
            )[0]
        )
    if asked and asked * largest >= 1 - 1e-9:
        raise InputError(
            f"Katz's sum has no limit with beta {asked} here. Choose a beta below "
            f"{1 / largest:.4g}."
        )
    beta = asked or (PAPER_BETA if PAPER_BETA * largest < 1 - 1e-9 else 0.5 / largest)
    return beta, beta * largest
