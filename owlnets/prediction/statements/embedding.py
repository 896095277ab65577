"""ComplEx embeddings (Trouillon et al. 2016), with inverse relations and the N3 penalty of Lacroix
et al. 2018. They see what no short rule does, where nodes have many edges."""

import numba
import numpy as np

from owlnets import progress
from owlnets.prediction.sparse import Floats, Ints

_WIDTH = 128
_BATCH, _NEGATIVES = 512, 512
_RATE, _PENALTY = 0.1, 0.025


class Embedding:
    """Complex vectors are stored as pairs of real numbers, so a score is a plain dot product."""

    def __init__(self, size: int, steps: int, random: np.random.Generator) -> None:
        self._random = random
        self.nodes = random.standard_normal((size, _WIDTH), np.float32) * np.float32(0.01)
        self.steps = random.standard_normal((steps, _WIDTH), np.float32) * np.float32(0.1)
        self._node_squares = np.full_like(self.nodes, 1e-8)
        self._step_squares = np.full_like(self.steps, 1e-8)

    def questions(self, sources: Ints, steps: Ints) -> Floats:
        return _times(self.nodes[sources], self.steps[steps])

    def train(self, sources: Ints, steps: Ints, targets: Ints, epochs: int) -> None:
        """Adagrad on a sampled softmax, with rivals that a whole batch shares."""
        size = len(self.nodes)
        chance = np.sqrt(np.bincount(targets, minlength=size) + 1.0)
        chance /= chance.sum()
        batches = -(-len(sources) // _BATCH)
        with progress.task("Learning embeddings", epochs) as advance:
            for _ in range(epochs):
                rivals = self._random.choice(size, (batches, _NEGATIVES), p=chance).astype(np.int32)
                offsets = -np.log(_NEGATIVES * chance[rivals]).astype(np.float32)
                order = np.array_split(self._random.permutation(len(sources)), batches)
                for batch, rival, offset in zip(order, rivals, offsets, strict=True):
                    self._update(sources[batch], steps[batch], targets[batch], rival, offset)
                advance(1)

    def _update(
        self, sources: Ints, steps: Ints, targets: Ints, rivals: Ints, offset: Floats
    ) -> None:
        source, step, target = self.nodes[sources], self.steps[steps], self.nodes[targets]
        question, rival = _times(source, step), self.nodes[rivals]
        odds = question @ rival.T
        odds += offset
        odds -= np.einsum("ij,ij->i", question, target)[:, None]
        np.exp(np.minimum(odds, 30, out=odds), out=odds)
        odds *= rivals != targets[:, None]
        total = odds.sum(axis=1, keepdims=True)
        share, missed = 1 / (1 + total), total / (1 + total)
        of_question = share * (odds @ rival) - missed * target
        nodes = (self.nodes, self._node_squares)
        _adagrad(*nodes, rivals, odds.T @ (share * question), 0.0)
        _adagrad(*nodes, targets, -missed * question, _PENALTY)
        _adagrad(*nodes, sources, _times(of_question, step, conjugate=True), _PENALTY)
        of_step = _times(of_question, source, conjugate=True)
        _adagrad(self.steps, self._step_squares, steps, of_step, _PENALTY)


def _times(left: Floats, right: Floats, conjugate: bool = False) -> Floats:
    factor = right.view(np.complex64)
    return (left.view(np.complex64) * (factor.conj() if conjugate else factor)).view(np.float32)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _adagrad(
    values: Floats, squares: Floats, rows: Ints, gradients: Floats, penalty: float
) -> None:
    strength, rate = np.float32(3 * penalty), np.float32(_RATE)
    for place in range(len(rows)):
        value, square, gradient = values[rows[place]], squares[rows[place]], gradients[place]
        for axis in range(len(value)):
            change = gradient[axis] + strength * abs(value[axis]) * value[axis]
            square[axis] += change * change
            value[axis] -= rate * change / np.sqrt(square[axis])
