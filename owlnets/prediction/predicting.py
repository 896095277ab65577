"""Propose the links that a network most likely lacks, or answer questions of one's own."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from owlnets.formats import NetworkLike
from owlnets.network import Links
from owlnets.prediction.methods import (
    AUTO,
    Method,
    repeatable_arithmetic,
)
from owlnets.prediction.model import LinksLike, Model, NamesLike


def predict(
    network: NetworkLike,
    method: Method = AUTO,
    top: int | None = None,
    *,
    from_nodes: Iterable[str] | str | None = None,
    pairs: LinksLike | None = None,
    complete: LinksLike | None = None,
    new_terms: NamesLike | None = None,
    edge_type: Iterable[str] | str | None = None,
    exclude: LinksLike | None = None,
    max_per_node: int | None = None,
    evidence: bool = True,
    **settings: Any,
) -> Links:
    """The links that a network most likely lacks, best first, with labels and evidence.

    None is asserted, entailed or contradicted by the network. To ask more than once, use `fit`.

    Parameters
    ----------
    network
        A `Network`, a file, a networkx graph or a table of edges.
    method
        One of `predictors()`, or a `Predictor` of your own.
    top
        How many links: in all (20 by default), for each question (20), or for each new term (5).
    from_nodes
        Only links that touch these nodes.
    pairs
        Links to score. Each gets one row, in order and as typed.
    complete
        Questions: rows of `source`, `relation` and `target` with one end empty.
    new_terms
        Names, with optional `synonyms` and `definition`, to find parents and relations for.
    edge_type
        Only links of this edge type, or of these.
    exclude
        Links that were rejected, or a review. They are not proposed, and `auto` learns from them.
    max_per_node
        The most links of the list that one node may be in.
    evidence
        Whether to say what speaks for each link.
    **settings
        `candidates`, `weighted`, `include_predicted`, `katz_beta`, `restart` and `seed`, as in
        `fit`.

    Returns
    -------
    The links. Answers to questions and new terms also have `row` (the input's, from 1) and `rank`.

    Examples
    --------
    >>> edges = [("a", "b"), ("b", "c"), ("a", "d"), ("d", "c"), ("c", "e")]
    >>> links = predict(edges, "jaccard", top=1)
    >>> links.table.select("source", "target", "score", "evidence").row(0)
    ('b', 'd', 1.0, 'b - a - d; b - c - d')
    """
    model = Model(network, method, exclude=exclude, **settings)
    asked: dict[str, Any] = {
        "pairs": pairs,
        "complete": complete,
        "new_terms": new_terms,
        "edge_type": edge_type,
    }
    return model.predict(
        top, from_nodes=from_nodes, max_per_node=max_per_node, evidence=evidence, **asked
    )


@repeatable_arithmetic()
def fit(
    network: NetworkLike,
    method: Method = AUTO,
    *,
    exclude: LinksLike | None = None,
    candidates: str = "typed",
    weighted: bool = False,
    include_predicted: bool = False,
    katz_beta: float | None = None,
    restart: float = 0.15,
    seed: int = 0,
) -> Model:
    """Learn from a network once, so that each later question is quick.

    Parameters
    ----------
    network, method, exclude
        As in `predict`.
    candidates
        "typed" for the links that fit an edge type, or "all" for any pair of nodes.
    weighted
        Whether the formulas use the edges' weights. `auto` always does.
    include_predicted
        Whether edges that were predicted earlier count as facts.
    katz_beta, restart
        Katz's damping, and rooted PageRank's chance to restart.
    seed
        Seeds every random choice.

    Returns
    -------
    A `Model`, whose `predict` takes the options of `predict`.

    Examples
    --------
    >>> model = fit([("a", "b"), ("b", "c"), ("c", "d")], "katz")
    >>> model.predict(top=1, from_nodes="a").table.select("source", "target").row(0)
    ('a', 'c')
    """
    settings = {"weighted": weighted, "katz_beta": katz_beta, "restart": restart, "seed": seed}
    model = Model(
        network,
        method,
        exclude=exclude,
        candidates=candidates,
        include_predicted=include_predicted,
        **settings,
    )
    model._scorer.prepare()
    return model
