"""ComplEx embeddings (Trouillon et al. 2016), for networks whose nodes have many edges.

Inverse relations and the N3 penalty follow Lacroix et al. 2018.
"""

import numba
import numpy as np

from owlnets import progress
from owlnets.prediction.sparse import Floats, Ints

_DIMENSIONS = 128
_BATCH, _NEGATIVES = 512, 512
_LEARNING_RATE = 0.1
# More epochs overfit more, so the penalty rises from the first of these to the second.
_PENALTY_EPOCHS, _PENALTIES = (4, 16), (0.025, 0.06)


class Embedding:
    """Complex vectors are stored as pairs of real numbers, so a score is a plain dot product."""

    def __init__(self, size: int, steps: int, random: np.random.Generator) -> None:
        self._random = random
        self.nodes = random.standard_normal((size, _DIMENSIONS), np.float32) * np.float32(0.01)
        self.steps = random.standard_normal((steps, _DIMENSIONS), np.float32) * np.float32(0.1)
        self._node_squares = np.full_like(self.nodes, 1e-8)
        self._step_squares = np.full_like(self.steps, 1e-8)

    def queries(self, sources: Ints, steps: Ints) -> Floats:
        """A vector for each query. Its dot product with a node's vector scores that answer."""
        return _complex_product(self.nodes[sources], self.steps[steps])

    def train(self, sources: Ints, steps: Ints, targets: Ints, epochs: int) -> None:
        """Adagrad on a sampled softmax loss, with negative samples shared by each batch."""
        size, self._penalty = len(self.nodes), float(np.interp(epochs, _PENALTY_EPOCHS, _PENALTIES))
        probability = np.sqrt(np.bincount(targets, minlength=size) + 1.0)
        probability /= probability.sum()
        batches = -(-len(sources) // _BATCH)
        with progress.task("Learning embeddings", epochs) as advance:
            for _ in range(epochs):
                negatives = self._random.choice(size, (batches, _NEGATIVES), p=probability).astype(
                    np.int32
                )
                offsets = -np.log(_NEGATIVES * probability[negatives]).astype(np.float32)
                order = np.array_split(self._random.permutation(len(sources)), batches)
                for batch, negative, offset in zip(order, negatives, offsets, strict=True):
                    self._update(sources[batch], steps[batch], targets[batch], negative, offset)
                advance(1)

    def _update(
        self, sources: Ints, steps: Ints, targets: Ints, negatives: Ints, offset: Floats
    ) -> None:
        source, step, target = self.nodes[sources], self.steps[steps], self.nodes[targets]
        query, negative = _complex_product(source, step), self.nodes[negatives]
        odds = query @ negative.T
        odds += offset
        odds -= np.einsum("ij,ij->i", query, target)[:, None]
        np.exp(np.minimum(odds, 30, out=odds), out=odds)
        odds *= negatives != targets[:, None]
        total = odds.sum(axis=1, keepdims=True)
        share, missed = 1 / (1 + total), total / (1 + total)
        d_query = share * (odds @ negative) - missed * target
        nodes = (self.nodes, self._node_squares)
        _adagrad(*nodes, negatives, odds.T @ (share * query), 0.0)
        _adagrad(*nodes, targets, -missed * query, self._penalty)
        _adagrad(*nodes, sources, _complex_product(d_query, step, conjugate=True), self._penalty)
        d_step = _complex_product(d_query, source, conjugate=True)
        _adagrad(self.steps, self._step_squares, steps, d_step, self._penalty)


def _complex_product(left: Floats, right: Floats, conjugate: bool = False) -> Floats:
    factor = right.view(np.complex64)
    return (left.view(np.complex64) * (factor.conj() if conjugate else factor)).view(np.float32)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _adagrad(
    values: Floats, squares: Floats, rows: Ints, gradients: Floats, penalty: float
) -> None:
    strength, rate = np.float32(3 * penalty), np.float32(_LEARNING_RATE)
    for place in range(len(rows)):
        value, square, gradient = values[rows[place]], squares[rows[place]], gradients[place]
        for axis in range(len(value)):
            change = gradient[axis] + strength * abs(value[axis]) * value[axis]
            square[axis] += change * change
            value[axis] -= rate * change / np.sqrt(square[axis])
