"""A kernel as features with the same inner products, so that the linear solver serves for all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from owlnets.errors import InputError
from owlnets.similarity.dividing.pairs import Floats, Integers
from owlnets.similarity.matrices import Matrix, dense

KERNELS = ("linear", "rbf", "poly", "laplacian", "cosine", "precomputed")


@dataclass(frozen=True)
class Landmarks:
    """The training samples that f is a sum over: all for an exact kernel, or Nyström's few."""

    kernel: str | Callable[[Matrix, Matrix], Matrix]
    settings: dict[str, float]
    rows: Integers
    vectors: Matrix

    def kernel_with(self, samples: Matrix) -> Floats:
        if self.kernel == "precomputed":
            values = samples[:, self.rows]
        elif callable(self.kernel):
            values = self.kernel(samples, self.vectors)
        else:
            from sklearn.metrics.pairwise import pairwise_kernels

            values = pairwise_kernels(
                samples, self.vectors, self.kernel, filter_params=True, **self.settings
            )
        values = np.asarray(dense(values), float)
        if not np.isfinite(values).all():
            raise InputError(
                "The kernel gave a value that is not finite. Scale the features, or lower gamma."
            )
        return values


def whitening(gram: Floats) -> Floats:
    """A basis B of the kernel's range with BᵀKB = I, in which a function's norm is ‖w‖."""
    values, vectors = linalg.eigh(gram)
    if not np.allclose(gram, gram.T) or values[0] < -1e-6 * abs(values[-1]):
        raise InputError(
            "The kernel matrix is not symmetric and positive semi-definite, so it is no kernel."
        )
    kept = values > 1e-12 * values[-1]
    return vectors[:, kept] / np.sqrt(values[kept]) if kept.any() else np.zeros((len(gram), 1))


def scaled_gamma(samples: Matrix) -> float:
    """1 / (features · variance), as scikit-learn's SVC has it."""
    variance = (
        (samples**2).mean() - samples.mean() ** 2 if sparse.issparse(samples) else samples.var()
    )
    return 1 / (samples.shape[1] * variance) if variance > 0 else 1.0
