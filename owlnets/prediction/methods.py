"""The predictors by name, and what `auto` stands for on a given graph."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from owlnets.errors import InputError, choose
from owlnets.prediction import novelty
from owlnets.prediction.graph import Graph
from owlnets.prediction.pairs.adapter import PairAdapter
from owlnets.prediction.pairs.formulas import FORMULAS
from owlnets.prediction.pairs.scorer import PairScorer
from owlnets.prediction.pairs.trial import MAX_PAIRS, trial
from owlnets.prediction.predictor import OwnPredictor, Predictor, name_of
from owlnets.prediction.scoring import StatementScorer

Method = str | Predictor

AUTO = "auto"
# With fewer linked pairs than this, `auto` does not learn.
LEAST_TO_LEARN = 50
_FOLDS = 10
# What `auto` uses where the edges cannot tell the formulas apart. It ranks any two joined nodes.
_FIRST_CHOICE = "katz"
# If this share of the nodes has a parent, or a definition, `auto` ranks statements, not pairs.
_DESCRIBED_SHARE = 0.25
_MAX_RELATIONS_OF_PAIRS = 20


def predictors() -> dict[str, str]:
    """The names that `predict` and `evaluate` take as a method.

    Returns
    -------
    Each name, with one line that describes it.

    Examples
    --------
    >>> predictors()["jaccard"]
    'Shared neighbours over all the neighbours of either node.'
    """
    learned = "Learns from the network itself: its paths, its words, its hierarchy and its shape."
    return {AUTO: learned} | {name: scorer.description for name, scorer in FORMULAS.items()}


def checked_method(method: Method) -> Method:
    if isinstance(method, str):
        return choose("method", method, predictors())
    if isinstance(method, type) or not isinstance(method, Predictor):
        raise InputError(
            f"A method is a name, or an object with `fit` and `score`, not {method!r}."
        )
    return method


def method_name(method: Method) -> str:
    return method if isinstance(method, str) else name_of(method)


@contextmanager
def repeatable_arithmetic() -> Iterator[None]:
    """Keeps linear algebra to one thread, since its rounding depends on their number."""
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS can be limited only once it is loaded)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, user_api="blas"):
        yield


def scorer_for(method: Method, graph: Graph) -> StatementScorer:
    """The predictor, fitted to this graph. What `auto` gives is named for what it chose."""
    if not isinstance(method, str):
        return OwnPredictor(graph, method)
    if method != AUTO:
        return PairAdapter(graph, FORMULAS[method])
    if len(graph.linked) >= LEAST_TO_LEARN and (learned := _learned(graph)):
        return learned
    return PairAdapter(graph, best_formula(graph))


def _learned(graph: Graph) -> StatementScorer | None:
    if not _pairs_suffice(graph):
        from owlnets.prediction.statements.model import StatementModel

        return StatementModel.fitted(graph)
    from owlnets.prediction.pairs.learned.stack import Stack

    stack = Stack.fitted(graph)
    return PairAdapter(graph, stack) if stack else None


def _pairs_suffice(graph: Graph) -> bool:
    """Whether each pair of nodes determines its statement, with little hierarchy or text to use."""
    placed = np.diff(graph.cached(novelty.parents).indptr) > 0
    defined = graph.numbering.texts()["definition"].is_not_null().to_numpy()
    if max(placed.mean(), defined.mean()) >= _DESCRIBED_SHARE:
        return False
    if len(graph.relations) > _MAX_RELATIONS_OF_PAIRS:
        return False
    # Each way in which a relation may join two nodes, by the nodes that it has at each end.
    ways: list[tuple[np.ndarray, np.ndarray]] = []
    for relation, rows in graph.edges.by_relation():
        sources, targets = (
            np.bincount(end[rows], minlength=graph.size) > 0
            for end in (graph.edges.source, graph.edges.target)
        )
        if not graph.two_way[relation] and (sources & targets).any():
            return False
        if any((sources & one).any() and (targets & other).any() for one, other in ways):
            return False
        ways += [(sources, targets), (targets, sources)]
    return True


def best_formula(graph: Graph) -> PairScorer:
    """The formula with the best AUC in ten-fold cross-validation, ignoring isolated nodes."""
    scorers = sorted(FORMULAS.values(), key=lambda scorer: scorer.name != _FIRST_CHOICE)
    merit = np.zeros(len(scorers))
    for fold in np.array_split(graph.random(_FOLDS).permutation(graph.linked), _FOLDS):
        if 0 < len(fold) < len(graph.linked):
            for result in trial(graph.without(fold), scorers, fold, {}, MAX_PAIRS // 100):
                attached = result.attached
                merit[result.scorer] += np.nan_to_num(attached.auc()) * len(attached.positives)
    return scorers[int(np.argmax(merit.round(9)))]
