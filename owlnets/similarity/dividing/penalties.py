"""The two penalties on the coefficients, with what Newton's method and the duality gap need."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from owlnets.similarity.dividing.pairs import Floats


class Ridge:
    """½‖β‖², which needs no smoothing.

    A `force` is C·Σ α(vi − vj), which the slope balances at the best β.
    """

    def value(self, beta: Floats) -> float:
        return float(beta @ beta) / 2

    def slope(self, beta: Floats) -> Floats:
        return beta

    def curvature(self, beta: Floats, force: Floats) -> Floats:
        return np.ones_like(beta)

    def dual(self, reward: float, force: Floats) -> float:
        """A lower bound on the objective; `reward` is C·Σ αρ."""
        return reward - float(force @ force) / 2

    def smoothing_gap(self, beta: Floats) -> float:
        return 0.0

    def drift(self, beta: Floats) -> Floats:
        """To first order, how the force left over would change if the smoothing went."""
        return np.zeros_like(beta)

    def sharpened(self, factor: float) -> Ridge:
        return self

    def tidied(self, beta: Floats) -> Floats:
        return beta


@dataclass(frozen=True)
class Lasso:
    """‖β‖₁, with each |β| smoothed to √(β² + (softness · usual)²); `usual` is a likely size."""

    usual: Floats
    softness: float = 0.2

    def value(self, beta: Floats) -> float:
        return float(np.abs(beta).sum())

    def slope(self, beta: Floats) -> Floats:
        return beta / np.hypot(beta, self.softness * self.usual)

    def curvature(self, beta: Floats, force: Floats) -> Floats:
        # The primal-dual form: the force stands in for one factor of the slope, which keeps steps
        # from overshooting.
        slope = self.slope(beta)
        agreement = np.minimum(slope * np.clip(force, -1, 1), slope**2)
        return np.maximum(1 - agreement, 1e-12) / np.hypot(beta, self.softness * self.usual)

    def dual(self, reward: float, force: Floats) -> float:
        return reward / max(1.0, float(np.abs(force).max()))

    def smoothing_gap(self, beta: Floats) -> float:
        return self.value(beta) - float(self.slope(beta) @ beta)

    def drift(self, beta: Floats) -> Floats:
        slope = self.slope(beta)
        return slope * (slope**2 - 1)

    def sharpened(self, factor: float) -> Lasso:
        return replace(self, softness=factor * self.softness)

    def tidied(self, beta: Floats) -> Floats:
        """Exact zeros for the coefficients that only the smoothing keeps off zero."""
        return np.where(np.abs(beta) < 10 * self.softness * self.usual, 0.0, beta)
