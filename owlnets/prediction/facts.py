"""From a `Network` to the `Graph` of its facts, and back."""

import numpy as np
import polars as pl

from owlnets.errors import InputError, choose, warn
from owlnets.network import Network
from owlnets.network.predictions import without_predictions
from owlnets.prediction.graph import (
    Graph,
    Mask,
    RelationType,
    Settings,
    Statements,
)
from owlnets.prediction.numbering import UNKNOWN, Numbering

CANDIDATES = ("typed", "all")
_TYPE = ["edge_type", "relation"]


def candidates_name(typed: str) -> str:
    return choose("kind of candidates", typed, CANDIDATES)


def graph_of(network: Network, settings: Settings, candidates: str = "typed") -> Graph:
    """The network's facts. A pair that is denied or already predicted is barred."""
    if settings.include_predicted:
        network, proposed = network.replace(edges=network.edges.with_columns(predicted=False)), None
    else:
        network, proposed = without_predictions(network), network.edges.filter("predicted")
    numbering = Numbering(network, settings.seed)
    edges = network.facts().filter(~pl.col("mirror"))
    types = _relation_types(network, edges)
    edges = edges.join(types.with_row_index("number"), on=_TYPE, maintain_order="left")
    _check_weights(edges["weight"], settings)
    source, target = numbering.ends(edges)
    relation = edges["number"].to_numpy().astype(np.int64)
    # The order of the table follows the identifiers, and this one does not.
    order = np.lexsort((relation, np.maximum(source, target), np.minimum(source, target)))
    negative = [name for name, edge_type in network.edge_types.items() if edge_type.negative]
    denied = network.edges.filter(pl.col("edge_type").is_in(negative))
    denied = denied if proposed is None else pl.concat([denied, proposed])
    return with_an_edge(
        Graph(
            numbering,
            Statements(source, relation, target)[order],
            weight=edges["weight"].to_numpy()[order],
            relations=_with_ends(numbering, types),
            barred=numbering.keys(denied),
            rejected=Statements.joined(),
            typed=candidates_name(candidates) == "typed",
            settings=settings,
        )
    )


def relation_table(graph: Graph) -> pl.DataFrame:
    """`edge_type` and `relation`, a row for each of the graph's relations."""
    rows = [(each.edge_type, each.relation) for each in graph.relations]
    return pl.DataFrame(rows, dict.fromkeys(_TYPE, pl.String), orient="row")


def table_of(graph: Graph, statements: Statements) -> pl.DataFrame:
    """`source`, `relation`, `target` and `edge_type`; null for what is unknown or untyped."""

    def places(numbers: np.ndarray) -> pl.Series:
        return pl.Series(numbers).set(pl.Series(numbers < 0), None)

    types = graph.cached(relation_table).select(pl.all().gather(places(statements.relation)))
    iris = pl.concat([graph.numbering.iris, pl.Series([None], dtype=pl.String)])
    source, target = (
        iris.gather(np.where(end < graph.size, end, UNKNOWN))
        for end in (statements.source, statements.target)
    )
    return pl.DataFrame(
        {
            "source": source,
            "relation": types["relation"],
            "target": target,
            "edge_type": types["edge_type"],
        }
    )


def network_of(graph: Graph) -> Network:
    """The network with only the graph's edges as its facts."""
    network = graph.numbering.network
    positive = [name for name, edge_type in network.edge_types.items() if edge_type.positive]
    others = network.edges.filter(~pl.col("edge_type").is_in(positive))
    facts = table_of(graph, graph.edges).with_columns(weight=graph.weight)
    return network.replace(edges=pl.concat([facts, others], how="diagonal"))


def with_an_edge(graph: Graph) -> Graph:
    if not len(graph.linked):
        raise InputError(
            "The network has no edge to learn from. Self-loops do not count, nor do predicted "
            "edges or edges of `only` and negation."
        )
    return graph


def _check_weights(weights: pl.Series, settings: Settings) -> None:
    if settings.weighted and (weights <= 0).any():
        raise InputError(f"Weighted scores need weights above 0, and one is {weights.min()!r}.")
    if settings.weighted and (weights == 1).all():
        warn(
            "Every edge has the weight 1, so weighting changes nothing. Name the column 'weight', "
            "or choose the weights with `convert --weight` or `abstract --weight`."
        )


def _relation_types(network: Network, edges: pl.DataFrame) -> pl.DataFrame:
    """The edge types with each relation that they have, or would have if they had an edge."""
    seen = edges.select(_TYPE).unique()
    used = set(seen["edge_type"])
    empty = [
        (name, edge_type.relation)
        for name, edge_type in network.edge_types.items()
        if edge_type.positive and edge_type.relation and name not in used
    ]
    return pl.concat([seen, pl.DataFrame(empty, seen.schema, orient="row")]).sort(_TYPE)


def _with_ends(numbering: Numbering, types: pl.DataFrame) -> tuple[RelationType, ...]:
    network = numbering.network
    # Equal masks are one object, so that work on them is done once for thousands of relations.
    masks: dict[bytes, Mask] = {}
    ends = {
        name: [
            masks.setdefault(allowed.tobytes(), allowed[numbering.rows])
            for allowed in network.allowed_ends(name, alike=True)
        ]
        for name in types["edge_type"].unique()
    }
    return tuple(
        RelationType(name, relation, network.edge_types[name].two_way, *ends[name])
        for name, relation in types.rows()
    )
