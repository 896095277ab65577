"""The predictors by name, and what `auto` stands for on a given graph."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from owlnets.errors import choose
from owlnets.prediction.formulas import FORMULAS
from owlnets.prediction.graph import Graph
from owlnets.prediction.scorer import Scorer
from owlnets.prediction.trial import MAX_PAIRS, trial

AUTO = "auto"
# With fewer linked pairs than this, `auto` does not learn.
LEAST_TO_LEARN = 50
_FOLDS = 10
# What `auto` uses where the edges cannot tell the formulas apart. It ranks any two nodes that a path joins.
_FIRST_CHOICE = "katz"


def predictors() -> dict[str, str]:
    """Each predictor's name, with one line that describes it."""
    learned = "Learns from the network itself how to combine many scores with roles, edge types and direction."
    return {AUTO: learned} | {name: scorer.description for name, scorer in FORMULAS.items()}


def predictor_name(typed: str) -> str:
    return choose("method", typed, predictors())


@contextmanager
def repeatable_arithmetic() -> Iterator[None]:
    """Keeps linear algebra to one thread, since its rounding depends on their number. Blocks still run in parallel."""
    import scipy.linalg  # noqa: F401  (SciPy has a BLAS of its own, which can be limited only once it is loaded)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, user_api="blas"):
        yield


def scorer_for(name: str, graph: Graph) -> Scorer:
    """The predictor, ready for this graph. What `auto` gives is named for what it chose."""
    if name != AUTO:
        return FORMULAS[name]
    if len(graph.linked) >= LEAST_TO_LEARN:
        from owlnets.prediction.learned.stack import Stack

        if stack := Stack.fitted(graph):
            return stack
    return best_formula(graph)


def best_formula(graph: Graph) -> Scorer:
    """The formula that best finds the graph's own edges, hidden a tenth at a time, among attached pairs."""
    scorers = sorted(FORMULAS.values(), key=lambda scorer: scorer.name != _FIRST_CHOICE)
    merit = np.zeros(len(scorers))
    for fold in np.array_split(graph.random(_FOLDS).permutation(graph.linked), _FOLDS):
        if 0 < len(fold) < len(graph.linked):
            for outcome in trial(graph.without(fold), scorers, fold, {}, MAX_PAIRS // 100):
                merit[outcome.scorer] += np.nan_to_num(outcome.attached.auc()) * len(
                    outcome.attached.positives
                )
    return scorers[int(np.argmax(merit.round(9)))]
