"""Apply a curator's decisions: decided links are not proposed, and rejections are negatives."""

from dataclasses import replace

import numpy as np
import polars as pl

from owlnets.network import Links
from owlnets.prediction.facts import with_an_edge
from owlnets.prediction.graph import UNTYPED, Graph, Statements, distinct
from owlnets.prediction.numbering import UNKNOWN
from owlnets.prediction.requests import likeliest, relations_of_rows


def excluding(graph: Graph, links: pl.DataFrame) -> Graph:
    """The graph with these links' pairs barred, and without the edges that they reject.

    In a review, the undecided rows stay open and the accepted ones reject nothing.
    """
    decision = Links(links).decisions
    if "decision" in links.columns:
        links, decision = links.filter(decision.is_not_null()), decision.drop_nulls()
    source, target = graph.numbering.find_pairs(links, "Links that exclude nothing")
    found = (source != UNKNOWN) & (target != UNKNOWN)
    barred = distinct(np.r_[graph.barred, graph.keys(source[found], target[found])])
    is_rejected = found & decision.ne_missing("accepted").to_numpy()
    named, source, target = links.filter(is_rejected), source[is_rejected], target[is_rejected]
    row, relation, _ = relations_of_rows(graph, named, np.arange(len(graph.relations)))
    chosen = likeliest(graph, Statements(source[row], relation, target[row]), row, 1)
    rejected = Statements(source, np.full(len(source), UNTYPED), target)
    rejected.relation[row[chosen]] = relation[chosen]
    # A row rejects its pair's edges of the type and the relation that it names, or else of any.
    width = len(graph.relations)
    denied = graph.keys(source, target)[row] * width + relation
    left = ~np.isin(graph.edge_keys * width + graph.edges.relation, denied)
    edges, weight = graph.edges[left], graph.weight[left]
    return with_an_edge(
        replace(graph, edges=edges, weight=weight, barred=barred, rejected=rejected)
    )
