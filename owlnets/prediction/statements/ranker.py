"""A small neural network that orders the candidate answers of a question.

It sees each candidate's features beside the best values that any rival has, and learns from the
whole list at once (a softmax loss), which trees in scikit-learn cannot do.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from owlnets import progress
from owlnets.prediction.sparse import Floats, Ints

_WIDTHS = (96, 48)
_BATCH = 64
_HUB_DISCOUNT = 0.25
_RATE, _DECAY = 4e-3, 0.5
_MOST_EPOCHS, _LEAST_UPDATES = 16, 300


@dataclass(frozen=True)
class Lists:
    """Questions, each with the rows of `features` from `starts[question]`.

    `context` has, for each question, the greatest value of each feature. No list is empty.
    """

    features: Floats
    starts: NDArray[np.int64]
    context: Floats
    steps: Ints

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def rows(self, questions: NDArray[np.intp]) -> NDArray[np.int64]:
        sizes = self.starts[questions + 1] - self.starts[questions]
        before = np.cumsum(sizes) - sizes
        return np.arange(sizes.sum()) + np.repeat(self.starts[questions] - before, sizes)

    def take(self, questions: NDArray[np.intp]) -> "Lists":
        starts = np.r_[0, np.cumsum(self.starts[questions + 1] - self.starts[questions])]
        features = self.features.take(self.rows(questions), axis=0)
        return Lists(features, starts, self.context[questions], self.steps[questions])


class Ranker:
    def __init__(self, features: int, steps: int, random: np.random.Generator) -> None:
        first, second = _WIDTHS

        def drawn(rows: int, columns: int, scale: float = 1.0) -> Floats:
            return random.standard_normal((rows, columns), np.float32) * np.float32(
                scale / rows**0.5
            )

        self._random = random
        self._weights = {
            "own": drawn(features, first),
            "context": drawn(features, first, 0.3),
            "step": np.zeros((steps, first), np.float32),
            "bias": np.zeros(first, np.float32),
            "inner": drawn(first, second),
            "inner bias": np.zeros(second, np.float32),
            "out": drawn(second, 1, 0.3)[:, 0],
            "direct": np.zeros(features, np.float32),
        }

    def __call__(self, lists: Lists) -> Floats:
        """A logit for each row."""
        return self._forward(lists)[2]

    def fit(
        self,
        lists: Lists,
        questions: NDArray[np.intp],
        right: NDArray[np.bool_],
        offset: Floats,
        epochs: int,
    ) -> None:
        """Learn from some of the lists, by AdamW. `offset` corrects each row for its sampling."""
        if not len(questions):
            return
        per_epoch = -(-len(questions) // _BATCH)
        epochs = max(epochs, min(_MOST_EPOCHS, _LEAST_UPDATES // per_epoch))
        means = {name: np.zeros_like(value) for name, value in self._weights.items()}
        squares = {name: np.zeros_like(value) for name, value in self._weights.items()}
        update, updates = 0, epochs * per_epoch
        with progress.task("Learning to rank", epochs) as advance:
            for _ in range(epochs):
                for batch in np.array_split(self._random.permutation(questions), per_epoch):
                    rows, update = lists.rows(batch), update + 1
                    gradients = self._gradients(lists.take(batch), right[rows], offset[rows])
                    rate = _RATE * min(update / 20, 1) * (1 - update / (updates + 1))
                    unbiased = (1 - 0.99**update) ** 0.5 / (1 - 0.9**update)
                    for name, gradient in gradients.items():
                        means[name] += 0.1 * (gradient - means[name])
                        squares[name] += 0.01 * (gradient * gradient - squares[name])
                        change = unbiased * means[name] / (np.sqrt(squares[name]) + 1e-5)
                        self._weights[name] -= rate * (change + _DECAY * self._weights[name])
                advance(1)

    def _forward(self, lists: Lists) -> tuple[Floats, Floats, Floats]:
        weights = self._weights
        shared = lists.context @ weights["context"] + weights["step"][lists.steps] + weights["bias"]
        first = lists.features @ weights["own"]
        first += np.repeat(shared, lists.sizes, axis=0)
        np.maximum(first, 0, out=first)
        second = first @ weights["inner"]
        second += weights["inner bias"]
        np.maximum(second, 0, out=second)
        return first, second, second @ weights["out"] + lists.features @ weights["direct"]

    def _gradients(
        self, lists: Lists, right: NDArray[np.bool_], offset: Floats
    ) -> dict[str, Floats]:
        weights = self._weights
        first, second, logits = self._forward(lists)
        of_logits = _softmax_gradient(logits + offset, right, lists)
        of_second = np.outer(of_logits, weights["out"])
        of_second *= second > 0
        of_first = of_second @ weights["inner"].T
        of_first *= first > 0
        of_shared = np.add.reduceat(of_first, lists.starts[:-1])
        of_steps = np.zeros_like(weights["step"])
        np.add.at(of_steps, lists.steps, of_shared)
        return {
            "own": lists.features.T @ of_first,
            "context": lists.context.T @ of_shared,
            "step": of_steps,
            "bias": of_shared.sum(axis=0),
            "inner": first.T @ of_second,
            "inner bias": of_second.sum(axis=0),
            "out": of_logits @ second,
            "direct": of_logits @ lists.features,
        }


def _softmax_gradient(logits: Floats, right: NDArray[np.bool_], lists: Lists) -> Floats:
    """Each right answer competes with the wrong ones of its list, and not with the other right
    ones."""
    starts, sizes = lists.starts[:-1], lists.sizes
    odds = np.exp(np.maximum(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes), -30))
    wrong = np.repeat(np.add.reduceat(odds * ~right, starts), sizes)
    # A hub's many answers count for more than one answer, but do not drown the other questions.
    weight = right / np.repeat(
        np.add.reduceat(right, starts, dtype=np.float32) ** _HUB_DISCOUNT, sizes
    )
    pull = weight / (odds + wrong)
    push = np.repeat(np.add.reduceat(pull, starts), sizes)
    return np.where(right, -pull * wrong, push * odds) / np.float32(len(starts))
