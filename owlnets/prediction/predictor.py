"""The interface for a predictor of one's own."""

import copy
from typing import Protocol, runtime_checkable

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from owlnets.errors import InputError
from owlnets.network import Network
from owlnets.prediction.facts import network_of, table_of
from owlnets.prediction.graph import Graph, Scores, Statements
from owlnets.prediction.scoring import StatementScorer


@runtime_checkable
class Predictor(Protocol):
    """Anything that fits a network and scores statements. Pass one as the `method` of `predict`,
    `fit` or `evaluate`, which find the candidates, apply the logic and do the ranking.

    They fit copies, so the object that you pass is left as it is. Its `name`, or else its class's,
    becomes the links' `method`.

    Examples
    --------
    >>> import owlnets
    >>> class Popular:
    ...     def fit(self, network):
    ...         self.counts = dict(network.facts()["target"].value_counts().rows())
    ...
    ...     def score(self, statements):
    ...         return [self.counts.get(target, 0) for target in statements["target"]]
    >>> edges = [("ann", "reads", "emma"), ("bo", "reads", "emma"), ("cy", "reads", "dune")]
    >>> links = owlnets.predict(edges, Popular(), top=1, from_nodes="cy")
    >>> links.table.select("source", "target", "score", "method").row(0)
    ('cy', 'emma', 2.0, 'Popular')
    """

    def fit(self, network: Network) -> object:
        """Learn from a network's facts.

        Parameters
        ----------
        network
            The network. In an evaluation it lacks the hidden edges.

        Returns
        -------
        Anything; it is not used.

        Examples
        --------
        >>> def fit(self, network):
        ...     self.targets = set(network.facts()["target"])
        """

    def score(self, statements: pl.DataFrame) -> ArrayLike:
        """Score candidate statements.

        Parameters
        ----------
        statements
            A table of `source`, `relation`, `target` and `edge_type`.

        Returns
        -------
        A number for each row: higher is likelier.

        Examples
        --------
        >>> def score(self, statements):
        ...     return [float(target in self.targets) for target in statements["target"]]
        """


def name_of(predictor: Predictor) -> str:
    return str(getattr(predictor, "name", type(predictor).__name__))


class OwnPredictor(StatementScorer):
    def __init__(self, graph: Graph, predictor: Predictor) -> None:
        super().__init__(graph)
        self.name, self._predictor = name_of(predictor), copy.deepcopy(predictor)
        self._predictor.fit(network_of(graph))

    def score(self, statements: Statements) -> Scores:
        scores = np.asarray(self._predictor.score(table_of(self.graph, statements)), np.float64)
        if scores.shape != (len(statements),) or np.isnan(scores).any():
            raise InputError(
                f"{self.name}.score must give one number for each row, and no NaN. "
                f"For {len(statements):,} rows it gave an array of shape {scores.shape}."
            )
        return scores
