"""The statements that a later release, or a gold list, adds to a network."""

from __future__ import annotations

import numpy as np
import polars as pl

from owlnets.errors import InputError, counted, warn
from owlnets.formats import NetworkLike, as_network
from owlnets.network import Links, as_links
from owlnets.network.vocabulary import LINKED_TO
from owlnets.prediction.graph import UNTYPED, Graph, Statements, is_among
from owlnets.prediction.numbering import UNKNOWN
from owlnets.prediction.pairs.candidates import CandidatePairs
from owlnets.prediction.requests import likeliest, relations_of_rows


def new_statements(graph: Graph, against: NetworkLike) -> Statements:
    """The other network's edges that the graph lacks, among its own nodes.

    A relation is known by its IRI or its name. An edge that names none gets the likeliest that
    fits, and one of a relation that the graph does not have is a bare pair.
    """
    edges = _edges(against)
    x, y = graph.numbering.find_pairs(edges, "Edges to test against that are left out")
    found = (x != UNKNOWN) & (y != UNKNOWN) & (x != y)
    edges, x, y = edges.filter(found), x[found], y[found]
    every = np.arange(len(graph.relations))
    names = (
        edges.select(relation=name, edge_type=pl.lit(None, pl.String))
        for name in ("relation", "relation_label")
    )
    matches = [relations_of_rows(graph, each, every)[:2] for each in names]
    row, relation = map(np.concatenate, zip(*matches, strict=True))
    chosen = likeliest(graph, Statements(x[row], relation, y[row]), row, 1)
    relations = np.full(len(x), UNTYPED)
    relations[row[chosen]] = relation[chosen]
    statements = Statements(x, relations, y)
    statements = statements[np.unique(graph.codes(statements), return_index=True)[1]]
    return _candidates(graph, statements[~graph.has(statements)])


def _edges(against: NetworkLike) -> pl.DataFrame:
    if isinstance(against, pl.DataFrame | Links):
        edges = as_links(against).affirmed().table.with_columns(relation_label="relation")
    else:
        gold = as_network(against)
        # A file of links is all predictions, and is meant as the list to find all the same.
        is_list = bool(gold.edges["predicted"].all())
        edges = gold.labelled(gold.facts(include_predicted=is_list).filter(~pl.col("mirror")))
    is_named = pl.col("relation") != LINKED_TO
    return edges.with_columns(pl.when(is_named).then(pl.col("relation", "relation_label")))


def _candidates(graph: Graph, statements: Statements) -> Statements:
    x, y = statements.source, statements.target
    is_linked = is_among(graph.keys(x, y), graph.linked)
    is_candidate = CandidatePairs(graph, graph.linked).hold(x, y)
    usable = is_candidate | (is_linked & (statements.relation != UNTYPED))
    if not usable.any():
        raise InputError(
            "The edges to test against hold no new candidate pair among this network's nodes."
        )
    if unfit := len(np.unique(graph.keys(x, y)[~is_linked & ~is_candidate])):
        warn(
            f"Left out {counted(unfit, 'new pair')} that no edge type fits, or that are known to "
            "be false."
        )
    return statements[usable]
