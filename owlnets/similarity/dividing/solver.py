"""Minimise penalty(β) + C · (hinge loss over ordered pairs), to a proven duality gap.

Newton's method runs on a smoothed loss whose band narrows as the gap closes. Any smoothing's α is
feasible in the dual of the unsmoothed problem, so the gap bounds the true objective.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg
from threadpoolctl import threadpool_limits

from owlnets import progress
from owlnets.errors import InputError, OwlnetsError
from owlnets.similarity.dividing.pairs import Band, Floats, Hinge, OrderedPairs
from owlnets.similarity.dividing.penalties import Lasso, Ridge
from owlnets.similarity.matrices import Matrix, dense

# Above this many features, conjugate gradients take the place of a factorised Hessian.
MOST_FACTORISED = 2000
MAX_SCALE = 1e50
NARROWING = 0.2
ROUNDING = float(np.finfo(float).eps)
_BLOCK_CELLS = 1 << 24


class ConvergenceError(OwlnetsError, RuntimeError):
    """The solver stopped before it could show that its answer is the best."""


@dataclass(frozen=True)
class Solution:
    coefficients: Floats
    objective: float
    gap: float
    iterations: int


def minimise(
    features: Matrix,
    pairs: OrderedPairs,
    cost: float,
    *,
    sparse_penalty: bool,
    tolerance: float,
    most_iterations: int,
) -> Solution:
    """Solve to a relative duality gap of `tolerance`. `features` is sorted by class."""
    point = _start(features, pairs, cost, sparse_penalty)
    best, least, bound = point.beta, point.objective, 0.0
    # Conjugate gradients make many short BLAS calls, in which threads only wait for each other.
    threads = 1 if features.shape[1] > MOST_FACTORISED else None
    with progress.task("Fitting the SVM") as advance, threadpool_limits(threads, user_api="blas"):
        for iteration in range(1, most_iterations + 1):
            advance(0)
            solve = point.newton_system()
            step = solve(point.descent)
            decrement = step @ point.descent
            # Once a step gains less than rounding, the force left over is noise, and is not held
            # against the bound.
            bound = max(
                bound, point.hoped_dual if decrement <= ROUNDING * point.objective else point.dual
            )
            settled = decrement <= 0.1 * (point.hinge_gap + point.penalty_gap)
            if settled or point.objective - bound <= tolerance * point.objective:
                drifts = solve(point.hinge_drift), solve(point.problem.penalty.drift(point.beta))
                guess, objective = point.best_guess(point.beta + step + sum(drifts))
                if objective < least:
                    best, least = guess, objective
            if least - bound <= tolerance * least:
                return Solution(best, least, max(0.0, float(1 - bound / least)), iteration)
            if settled and least - point.hoped_dual > tolerance * least / 2:
                point = point.sharpened(step, *drifts)
            else:
                point = point.line_search(step)
    raise ConvergenceError(
        "The SVM did not converge: "
        f"after {most_iterations:,} iterations its objective may still be "
        f"{1 - bound / least:.2g} (relative) above the best, and the tolerance is {tolerance:g}. "
        "Scale the features, lower C, or raise the tolerance or the number of iterations."
    )


@dataclass(frozen=True)
class _Problem:
    features: Matrix
    pairs: OrderedPairs
    cost: float
    penalty: Ridge | Lasso
    width: float


def _start(features: Matrix, pairs: OrderedPairs, cost: float, sparse_penalty: bool) -> _Point:
    """Zero, with a band so wide that the loss is no stiffer than the penalty at any scale."""
    spreads = _spreads(features)
    if max(cost, 1) ** 0.5 * spreads.max() > MAX_SCALE:
        raise InputError(
            f"C ({cost:g}) or the features (up to {spreads.max():g} apart) are too large. "
            "Scale them down."
        )
    stiffness = cost * (spreads.max() * pairs.widest if sparse_penalty else spreads.max() ** 2)
    penalty = Lasso(pairs.widest / spreads / len(spreads)) if sparse_penalty else Ridge()
    problem = _Problem(features, pairs, cost, penalty, max(2 * pairs.widest, stiffness / 10))
    return _Point(problem, np.zeros(len(spreads)))


class _Point:
    """Coefficients, with the state of the smoothed problem there."""

    def __init__(self, problem: _Problem, beta: Floats) -> None:
        features, cost, penalty = problem.features, problem.cost, problem.penalty
        self.problem, self.beta = problem, beta
        self.hinge = hinge = Hinge(problem.pairs, features @ beta, problem.width)
        self.force, reward = cost * (hinge.pull @ features), cost * hinge.reward
        self.descent = self.force - penalty.slope(beta)
        self.dual = penalty.dual(reward, self.force)
        self.objective = float(penalty.value(beta) + cost * hinge.loss)
        self.penalty_gap = penalty.smoothing_gap(beta)
        # What the dual would be if Newton's method had finished with this smoothing.
        self.hoped_dual = penalty.value(beta) - self.penalty_gap + reward - self.force @ beta
        self.stretch = 1.0
        # Where the classes come apart, longer coefficients meet every margin, which may cost less
        # than the loss does.
        if (
            hinge.worst < 0.9
            and (stretched := penalty.value(beta / (1 - hinge.worst))) < self.objective
        ):
            self.objective, self.stretch = stretched, 1 / (1 - hinge.worst)
        self.hinge_gap = max(0.0, self.objective - self.hoped_dual - self.penalty_gap)

    @property
    def hinge_drift(self) -> Floats:
        return self.problem.cost * (self.hinge.band_pull @ self.problem.features)

    def best_guess(self, limit: Floats) -> tuple[Floats, float]:
        """This point, or the `limit` of its path as the smoothing vanishes.

        The limit is exact once the band has the right pairs.
        """
        guesses = [self.problem.penalty.tidied(guess) for guess in (limit, self.beta)]
        points = [
            self if np.array_equal(guess, self.beta) else _Point(self.problem, guess)
            for guess in guesses
        ]
        best = min(points, key=lambda point: point.objective)
        return best.beta * best.stretch, best.objective

    def sharpened(self, step: Floats, hinge_drift: Floats, penalty_drift: Floats) -> _Point:
        """Lessen each smoothing that holds the gap open, and follow the path of best points."""
        problem = self.problem
        if self.hinge_gap >= NARROWING * self.penalty_gap:
            problem, step = (
                replace(problem, width=NARROWING * problem.width),
                step + (1 - NARROWING) * hinge_drift,
            )
        if self.penalty_gap >= NARROWING * self.hinge_gap:
            problem = replace(problem, penalty=problem.penalty.sharpened(NARROWING))
            step = step + (1 - NARROWING) * penalty_drift
        return _Point(problem, self.beta).line_search(step)

    def line_search(self, step: Floats) -> _Point:
        """A point along the step where the slope has mostly gone. It only rises, so bracket it."""
        start = -float(self.descent @ step)
        if start >= 0:
            return self
        (low, at_low), (high, at_high), length = (0.0, start), (np.inf, 0.0), 1.0
        for _ in range(40):
            trial = _Point(self.problem, self.beta + length * step)
            slope = -float(trial.descent @ step)
            if 0.3 * start <= slope <= -0.05 * start:
                break
            if slope < 0:
                low, at_low = length, slope
            else:
                high, at_high = length, slope
            share = np.clip(at_low / (at_low - at_high), 0.2, 0.8)
            length = 3 * length if np.isinf(high) else low + share * (high - low)
        return trial

    def newton_system(self) -> Callable[[Floats], Floats]:
        problem, band = self.problem, self.hinge.band()
        method = _factorised if len(self.beta) <= MOST_FACTORISED else _iterative
        curvature = problem.penalty.curvature(self.beta, self.force)
        return method(problem.features[band.samples], band, problem.cost / problem.width, curvature)


def _factorised(
    rows: Matrix, band: Band, weight: float, curvature: Floats
) -> Callable[[Floats], Floats]:
    half = np.empty((len(curvature), len(curvature)))
    columns = max(1, _BLOCK_CELLS // max(1, rows.shape[0]))
    for start in range(0, len(curvature), columns):
        block = dense(rows[:, start : start + columns])
        half[:, start : start + columns] = band.half_form(rows, block)
    hessian = weight * (half + half.T) + np.diag(curvature)
    # Rounding in the prefix sums can cost a nearly singular Hessian its definiteness.
    jitter = 1e-15 * (weight * band.diagonal(rows) + curvature)
    while True:
        try:
            factor = linalg.cho_factor(hessian + np.diag(jitter))
            return lambda right: linalg.cho_solve(factor, right)
        except linalg.LinAlgError:
            jitter *= 100


def _iterative(
    rows: Matrix, band: Band, weight: float, curvature: Floats
) -> Callable[[Floats], Floats]:
    transposed, shape = rows.T, (len(curvature), len(curvature))
    hessian = LinearOperator(
        shape,
        lambda v: curvature * v + weight * (transposed @ band.laplacian(rows @ v)),
        dtype=float,
    )
    # A small share of the loss's diagonal serves best: most directions lie outside the band, where
    # there is none.
    scaling = sparse.diags_array(1 / (curvature + 0.01 * weight * band.diagonal(rows)))
    return lambda right: cg(hessian, right, rtol=1e-2, maxiter=2000, M=scaling)[0]


def _spreads(features: Matrix) -> Floats:
    spreads = dense(features.max(axis=0) - features.min(axis=0))
    return np.where(spreads > 0, spreads, 1.0)
