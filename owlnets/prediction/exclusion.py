"""Links that a curator has decided on: none is proposed again, and the rejected ones teach."""

from dataclasses import replace

import numpy as np
import polars as pl

from owlnets.network import Links
from owlnets.prediction.facts import relation_table, with_an_edge
from owlnets.prediction.graph import UNTYPED, Graph, Mask, Statements, distinct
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
    left = ~_is_named(graph, rejected, named["edge_type"])
    edges, weight = graph.edges[left], graph.weight[left]
    return with_an_edge(
        replace(graph, edges=edges, weight=weight, barred=barred, rejected=rejected)
    )


def _is_named(graph: Graph, rejected: Statements, edge_types: pl.Series) -> Mask:
    """The edges between these pairs: of the type that a row names, or of any if it names none."""
    keys = graph.keys(rejected.source, rejected.target)
    named = np.isin(graph.edge_keys, keys[edge_types.is_null().to_numpy()])
    of_edges = relation_table(graph)["edge_type"].gather(graph.edges.relation)
    for name in edge_types.drop_nulls().unique():
        own = keys[edge_types.eq_missing(name).to_numpy()]
        named |= (of_edges == name).to_numpy() & np.isin(graph.edge_keys, own)
    return named
