"""Predicted edges beside asserted ones, which they never change."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import polars as pl

from owlnets.network.canonical import EDGE_KEY
from owlnets.network.edge_types import EdgeType
from owlnets.network.network import Network
from owlnets.network.vocabulary import OWL, OWLNETS, PROV, RUN_PREFIX


def with_predictions(facts: Network, whole: Network) -> Network:
    """`facts` as it is, and flagged as predicted each edge that only `whole` has.

    The two are made in the same way, from a source without its predictions and with them. `whole`
    alone would not do: under a negation, an aggregate or a limit, more triples give fewer edges.
    """
    matches = _matching_types(facts, whole)
    names = {name: edge_type.name for name, edge_type in matches.items()}
    added = (
        whole.edges.with_columns(pl.col("edge_type").replace(names), predicted=True)
        .join(facts.edges, on=EDGE_KEY, how="anti")
        .filter(~pl.col("mirror"), ~_is_about_a_run())
    )
    if added.is_empty():
        return facts
    used = set(added["edge_type"])
    types = {**facts.edge_types} | {
        edge_type.name: edge_type for edge_type in matches.values() if edge_type.name in used
    }
    new_nodes = whole.nodes.filter(_is_end(added)).join(facts.nodes, on="iri", how="anti")
    return facts.replace(
        edges=pl.concat([facts.edges, added]),
        nodes=pl.concat([facts.nodes, _shaped_like(facts.nodes, new_nodes)], how="diagonal"),
        edge_types=types.values(),
        relation_labels={**whole.relation_labels, **facts.relation_labels},
    )


def without_predictions(network: Network) -> Network:
    """The asserted part: no predicted edge, and no node that only such edges bring.

    >>> edges = pl.DataFrame({"source": "a", "target": ["b", "c"], "predicted": [False, True]})
    >>> without_predictions(Network(edges)).nodes["iri"].to_list()
    ['a', 'b']
    """
    edges = network.edges
    if not edges["predicted"].any():
        return network
    # Only facts give roles.
    is_brought = _is_end(edges.filter("predicted")) & (pl.col("roles").list.len() == 0)
    return network.replace(
        edges=edges.filter(~pl.col("predicted")), nodes=network.nodes.filter(~is_brought)
    )


def _is_about_a_run() -> pl.Expr:
    """A query with an open predicate also finds a run's record, and the terms that it declares."""
    source, target = pl.col("source").str, pl.col("target").str
    is_declaration = (source.starts_with(PROV) | source.starts_with(OWLNETS)) & (
        target.starts_with(OWL)
    )
    return is_declaration | source.starts_with(RUN_PREFIX) | target.starts_with(RUN_PREFIX)


def _is_end(edges: pl.DataFrame) -> pl.Expr:
    return pl.col("iri").is_in(pl.concat([edges["source"], edges["target"]]).implode())


def _shaped_like(known: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """Without roles, and without an attribute that would change the type of the facts' column."""
    shared = [name for name, dtype in nodes.schema.items() if known.schema.get(name) == dtype]
    return nodes.select(shared).drop("roles")


def _matching_types(facts: Network, whole: Network) -> dict[str, EdgeType]:
    """For each edge type of `whole`, the same one among the facts', or itself under a free name.

    A type's name, and the kind of its inner nodes, can depend on what else an answer holds.
    """
    known = {name: facts.edge_types[name] for name in facts.edges["edge_type"].unique().sort()}
    unpaired = {
        name: edge_type
        for name, edge_type in known.items()
        if whole.edge_types.get(name) != edge_type
    }
    matches = {}
    for name, edge_type in whole.edge_types.items():
        if known.get(name) == edge_type:
            matches[name] = edge_type
        elif twin := _twin(edge_type, unpaired):
            matches[name] = twin
        elif name in known:
            numbered = (f"{name}-{number}" for number in count(2))
            taken = {*facts.edge_types, *whole.edge_types}
            matches[name] = replace(edge_type, name=next(n for n in numbered if n not in taken))
        else:
            matches[name] = edge_type
    return matches


def _twin(edge_type: EdgeType, others: Mapping[str, EdgeType]) -> EdgeType | None:
    """The type that differs only in its name, or else the one that differs only in its template."""
    renamed = [other for other in others.values() if replace(edge_type, name=other.name) == other]
    reshaped = [
        other
        for other in others.values()
        if replace(edge_type, template=other.template, unwritable=other.unwritable) == other
    ]
    return next(iter(renamed + reshaped), None)
