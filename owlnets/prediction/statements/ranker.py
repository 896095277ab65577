"""Learning to rank: a perceptron with two hidden layers orders each query's candidates.

Its input is a candidate's features and each feature's maximum over the query's candidates. It is
trained with a listwise softmax loss, which scikit-learn's trees do not offer.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from owlnets import progress
from owlnets.prediction.sparse import Floats, Ints

_WIDTHS = (96, 48)
_BATCH = 64
_HUB_DISCOUNT = 0.25
_LEARNING_RATE, _WEIGHT_DECAY = 4e-3, 0.5
_MAX_EPOCHS, _MIN_UPDATES = 16, 300


@dataclass(frozen=True)
class CandidateLists:
    """The candidates of some queries. A query's rows of `features` begin at `starts[query]`.

    `context` has each feature's maximum for each query. No list is empty.
    """

    features: Floats
    starts: NDArray[np.int64]
    context: Floats
    steps: Ints

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.starts)

    def rows(self, queries: NDArray[np.intp]) -> NDArray[np.int64]:
        sizes = self.starts[queries + 1] - self.starts[queries]
        before = np.cumsum(sizes) - sizes
        return np.arange(sizes.sum()) + np.repeat(self.starts[queries] - before, sizes)

    def take(self, queries: NDArray[np.intp]) -> "CandidateLists":
        starts = np.r_[0, np.cumsum(self.starts[queries + 1] - self.starts[queries])]
        features = self.features.take(self.rows(queries), axis=0)
        return CandidateLists(features, starts, self.context[queries], self.steps[queries])


class Ranker:
    def __init__(self, features: int, steps: int, random: np.random.Generator) -> None:
        first, second = _WIDTHS

        def initial(rows: int, columns: int, scale: float = 1.0) -> Floats:
            return random.standard_normal((rows, columns), np.float32) * np.float32(
                scale / rows**0.5
            )

        self._random = random
        self._weights = {
            "own": initial(features, first),
            "context": initial(features, first, 0.3),
            "step": np.zeros((steps, first), np.float32),
            "bias": np.zeros(first, np.float32),
            "inner": initial(first, second),
            "inner bias": np.zeros(second, np.float32),
            "out": initial(second, 1, 0.3)[:, 0],
            "direct": np.zeros(features, np.float32),
        }

    def __call__(self, lists: CandidateLists) -> Floats:
        """A logit for each row."""
        return self._forward(lists)[2]

    def fit(
        self,
        lists: CandidateLists,
        queries: NDArray[np.intp],
        positive: NDArray[np.bool_],
        offset: Floats,
        epochs: int,
    ) -> None:
        """Train on these queries by AdamW. `offset` corrects the logits for negative sampling."""
        if not len(queries):
            return
        per_epoch = -(-len(queries) // _BATCH)
        epochs = max(epochs, min(_MAX_EPOCHS, _MIN_UPDATES // per_epoch))
        means = {name: np.zeros_like(value) for name, value in self._weights.items()}
        squares = {name: np.zeros_like(value) for name, value in self._weights.items()}
        update, updates = 0, epochs * per_epoch
        with progress.task("Learning to rank", epochs) as advance:
            for _ in range(epochs):
                for batch in np.array_split(self._random.permutation(queries), per_epoch):
                    rows, update = lists.rows(batch), update + 1
                    gradients = self._gradients(lists.take(batch), positive[rows], offset[rows])
                    rate = _LEARNING_RATE * min(update / 20, 1) * (1 - update / (updates + 1))
                    unbiased = (1 - 0.99**update) ** 0.5 / (1 - 0.9**update)
                    for name, gradient in gradients.items():
                        means[name] += 0.1 * (gradient - means[name])
                        squares[name] += 0.01 * (gradient * gradient - squares[name])
                        change = unbiased * means[name] / (np.sqrt(squares[name]) + 1e-5)
                        self._weights[name] -= rate * (change + _WEIGHT_DECAY * self._weights[name])
                advance(1)

    def _forward(self, lists: CandidateLists) -> tuple[Floats, Floats, Floats]:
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
        self, lists: CandidateLists, positive: NDArray[np.bool_], offset: Floats
    ) -> dict[str, Floats]:
        weights = self._weights
        first, second, logits = self._forward(lists)
        d_logits = _softmax_gradient(logits + offset, positive, lists)
        d_second = np.outer(d_logits, weights["out"])
        d_second *= second > 0
        d_first = d_second @ weights["inner"].T
        d_first *= first > 0
        d_shared = np.add.reduceat(d_first, lists.starts[:-1])
        d_steps = np.zeros_like(weights["step"])
        np.add.at(d_steps, lists.steps, d_shared)
        return {
            "own": lists.features.T @ d_first,
            "context": lists.context.T @ d_shared,
            "step": d_steps,
            "bias": d_shared.sum(axis=0),
            "inner": first.T @ d_second,
            "inner bias": d_second.sum(axis=0),
            "out": d_logits @ second,
            "direct": d_logits @ lists.features,
        }


def _softmax_gradient(logits: Floats, positive: NDArray[np.bool_], lists: CandidateLists) -> Floats:
    """The gradient of the loss. A positive competes with its list's negatives only."""
    starts, sizes = lists.starts[:-1], lists.sizes
    odds = np.exp(np.maximum(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes), -30))
    negative_odds = np.repeat(np.add.reduceat(odds * ~positive, starts), sizes)
    # Down-weight the positives of a query that has many, so that hubs do not dominate.
    weight = positive / np.repeat(
        np.add.reduceat(positive, starts, dtype=np.float32) ** _HUB_DISCOUNT, sizes
    )
    pull = weight / (odds + negative_odds)
    push = np.repeat(np.add.reduceat(pull, starts), sizes)
    return np.where(positive, -pull * negative_odds, push * odds) / np.float32(len(starts))
