"""The predictors by name, and scoring a list of pairs with them."""

from collections.abc import Sequence
from inspect import getdoc

import numpy as np

from owlnets import parallel
from owlnets.errors import choose
from owlnets.prediction.formulas import FORMULAS, Scorer
from owlnets.prediction.graph import Graph, Nodes, Scores
from owlnets.prediction.pairs import Block, Pairs, grouped

AUTO = "auto"


class Learned(Scorer):
    description = ""


def predictors() -> dict[str, str]:
    """Each predictor's name, with one line that describes it."""
    described = {name: (getdoc(scorer.formula) or "").partition("\n")[0] for name, scorer in FORMULAS.items()}
    return {AUTO: "Learns from the network itself how to combine the other scores, roles and direction."} | described


def predictor_name(typed: str) -> str:
    return choose("method", typed, predictors())


def scorer_for(name: str, graph: Graph) -> Scorer:
    """The predictor, ready for this graph. What `auto` gives is named for what it chose."""
    if name != AUTO:
        return FORMULAS[name]
    return FORMULAS["l3"]


def prepare(graph: Graph, scorers: Sequence[Scorer]) -> None:
    """Have the graph work out what the scorers keep on it, once and not in every worker."""
    for scorer in scorers:
        scorer(Pairs(Block(graph, np.zeros(1, np.int64)), np.ones(1, np.int64)))


def score_list(graph: Graph, scorers: Sequence[Scorer], x: Nodes, y: Nodes) -> Scores:
    """A row for each scorer and a column for each pair. The fewer distinct nodes x holds, the quicker."""
    prepare(graph, scorers)
    groups = list(grouped(graph, x, y))
    scores = np.empty((len(scorers), len(x)))
    parts = parallel.each(_score_cells, (graph, scorers), [group[1:] for group in groups], "Scoring pairs")
    for part, (members, _, _) in zip(parts, groups, strict=True):
        scores[:, members] = part
    return scores


def _score_cells(shared: tuple[Graph, Sequence[Scorer]], cells: tuple[Nodes, Nodes]) -> list[Scores]:
    graph, scorers = shared
    pairs = Pairs(Block(graph, cells[0]), cells[1])
    return [scorer(pairs) for scorer in scorers]
