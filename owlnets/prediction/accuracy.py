"""How far to trust a list of links, in one sentence."""

from dataclasses import dataclass

import numpy as np

from owlnets.errors import counted
from owlnets.prediction import novelty
from owlnets.prediction.graph import UNTYPED, Graph, Nodes, distinct, is_among
from owlnets.prediction.methods import Method, scorer_for
from owlnets.prediction.top_links import TopLinks

_HIDDEN_SHARE = 0.1
_MIN_HIDDEN, _LONGEST_LIST = 5, 100
_LOW_SHARE = 0.3


@dataclass(frozen=True)
class Accuracy:
    """How a predictor did on edges that were hidden from it. `str` gives that as a sentence.

    Attributes
    ----------
    right
        How many of its best links were hidden edges, with the right relation and direction.
    top
        How many links were looked at; 0 where the network is too small to hide any edge.
    hidden
        How many edges were there to find.

    Examples
    --------
    >>> print(Accuracy(right=14, top=20, hidden=83))
    In a test with 83 known edges hidden, 14 of the top 20 links were right.
    """

    right: int
    top: int
    hidden: int

    @property
    def is_low(self) -> bool:
        """Whether under three in ten were right."""
        return self.right < _LOW_SHARE * self.top

    def __str__(self) -> str:
        if not self.top:
            return (
                "The network has too few edges to test the predictions, so treat them as guesses."
            )
        said = (
            f"In a test with {counted(self.hidden, 'known edge')} hidden, {self.right} of the top "
            f"{counted(self.top, 'link')} {'was' if self.right == 1 else 'were'} right."
        )
        return (
            f"{said} That is low: expect most of these links to be wrong." if self.is_low else said
        )


class HeldOutTest:
    """The method, fitted again with a tenth of the linked pairs held out.

    A class that loses its parent is put under its grandparents. Orphans are easy to spot and to
    place, and real ontologies have none, so leaving them would inflate the accuracy.
    """

    def __init__(self, method: Method, graph: Graph) -> None:
        count = round(_HIDDEN_SHARE * len(graph.linked))
        pairs = graph.random(count, len(graph.linked)).choice(graph.linked, count, replace=False)
        is_hidden = np.isin(graph.edge_keys, pairs)
        self._graph = novelty.without_edges(graph, is_hidden, reparented=is_hidden)
        hidden = graph.edges[is_hidden]
        hidden = hidden[np.unique(graph.codes(hidden), return_index=True)[1]]  # two-way ones once
        self._hidden = hidden[novelty.is_novel(self._graph, hidden)]
        is_testable = len(self._hidden) >= _MIN_HIDDEN
        self._top_links = TopLinks(scorer_for(method, self._graph)) if is_testable else None

    def accuracy(self, top: int, relations: Nodes, max_per_node: int | None) -> Accuracy:
        graph, hidden = self._graph, self._hidden[np.isin(self._hidden.relation, relations)]
        if self._top_links is None or len(hidden) < _MIN_HIDDEN:
            return Accuracy(0, 0, len(hidden))
        count = min(max(top, 2 * _MIN_HIDDEN), _LONGEST_LIST, len(hidden))
        found = self._top_links(count, relations, max_per_node=max_per_node).statements
        right = is_among(graph.codes(found), distinct(graph.codes(hidden))) & (
            found.relation != UNTYPED
        )
        return Accuracy(int(right.sum()), len(found), len(hidden))
