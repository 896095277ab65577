"""From a `Network` to the `Graph` that predictors work on, and from numbers back to names."""

from functools import cached_property

import numpy as np
import polars as pl

from owlnets.errors import InputError, choose, counted, listing, warn
from owlnets.network import EdgeType, Network
from owlnets.network.edge_types import SOURCE, TARGET
from owlnets.network.vocabulary import OWL, SUBCLASS_OF
from owlnets.prediction.graph import Graph, Keys, Kind, Nodes, Settings, distinct, pair_keys

CANDIDATES = ("typed", "all")
UNKNOWN = -1


class Numbering:
    """A network's nodes in a random order. Whatever follows the numbers, such as a tie-break, then carries nothing."""

    def __init__(self, network: Network, seed: int) -> None:
        self.network = network
        self.rows = np.random.default_rng(seed).permutation(network.nodes.height)
        self.numbers = np.argsort(self.rows)

    @cached_property
    def iris(self) -> pl.Series:
        return self.network.nodes["iri"].gather(self.rows)

    def node(self, name: str) -> int:
        return int(self.numbers[self.network.names.row(name)])

    def find(self, names: pl.Series) -> Nodes:
        """The node of each name, or UNKNOWN. A name that several nodes share is an error."""
        matches = self.network.names.matches
        found = {
            name: self.node(name) if matches(name) else UNKNOWN
            for name in names.drop_nulls().unique().sort()
        }
        return np.fromiter(
            (found.get(name, UNKNOWN) for name in names.to_list()), np.int64, len(names)
        )

    def find_pairs(self, pairs: pl.DataFrame, consequence: str) -> tuple[Nodes, Nodes]:
        """The nodes at each row's `source` and `target`, with a warning that ends in `consequence` for unknown ones."""
        names = pl.concat([pairs["source"], pairs["target"]])
        nodes = self.find(names)
        unknown = names.filter(nodes == UNKNOWN).fill_null("").unique(maintain_order=True)
        source, target = np.split(nodes, 2)
        if len(unknown):
            lost = counted(int(((source == UNKNOWN) | (target == UNKNOWN)).sum()), "row")
            try:
                self.node(unknown[0])
            except InputError as error:
                others = f" Also unknown: {listing(unknown[1:])}." if len(unknown) > 1 else ""
                warn(f"{error}{others} {consequence}: {lost} of {pairs.height:,}.")
        return source, target

    def ends(self, edges: pl.DataFrame) -> tuple[Nodes, Nodes]:
        return self.numbers[edges["source_row"].to_numpy()], self.numbers[
            edges["target_row"].to_numpy()
        ]

    def keys(self, edges: pl.DataFrame) -> Keys:
        """The distinct pairs that these edges join."""
        x, y = self.ends(edges)
        return distinct(pair_keys(x, y, len(self.rows))[x != y])


def candidates_name(typed: str) -> str:
    return choose("kind of candidates", typed, CANDIDATES)


def graph_of(
    numbering: Numbering,
    settings: Settings,
    candidates: str,
    include_predicted: bool,
    exclude: pl.DataFrame | None = None,
) -> Graph:
    """The network's facts. A pair that is denied, excluded or already predicted is barred."""
    network = numbering.network
    edges = network.facts(include_predicted=include_predicted).filter(~pl.col("mirror"))
    kinds = _kinds(network, edges)
    edges = edges.filter(pl.col("source_row") != pl.col("target_row"))
    edges = edges.join(
        kinds.with_row_index("kind"), on=["edge_type", "relation"], maintain_order="left"
    )
    barred = [numbering.keys(network.indexed_edges.filter(_denied(network, include_predicted)))]
    disjoint = [name for name, kind in network.edge_types.items() if kind.quantifier == "disjoint"]
    if exclude is not None:
        rejected = _rejected(numbering, exclude)
        barred.append(numbering.keys(rejected))
        edges = _without(edges, rejected)
    if edges.is_empty():
        raise InputError(
            "The network has no edge to learn from. Self-loops do not count, nor do predicted edges "
            "or edges of `only` and negation."
        )
    if settings.weighted and (edges["weight"] <= 0).any():
        raise InputError(
            f"Weighted scores need weights above 0, and one is {edges['weight'].min()!r}."
        )
    if settings.weighted and (edges["weight"] == 1).all():
        warn(
            "Every edge has the weight 1, so weighting changes nothing. Head a column 'weight', "
            "or choose the weights with `convert --weight` or `abstract --weight`."
        )
    return Graph(
        len(numbering.rows),
        *numbering.ends(edges),
        kind=edges["kind"].to_numpy().astype(np.int64),
        weight=edges["weight"].to_numpy(),
        kinds=_with_roles(numbering, kinds),
        barred=distinct(np.concatenate(barred)),
        disjoint=numbering.keys(network.indexed_edges.filter(pl.col("edge_type").is_in(disjoint))),
        typed=candidates_name(candidates) == "typed",
        settings=settings,
    )


def _kinds(network: Network, edges: pl.DataFrame) -> pl.DataFrame:
    """The edge types with each relation that they have, or would have if they had an edge."""
    seen = edges.select("edge_type", "relation").unique()
    used = set(seen["edge_type"])
    empty = [
        (name, kind.relation)
        for name, kind in network.edge_types.items()
        if kind.positive and kind.relation and name not in used
    ]
    return pl.concat([seen, pl.DataFrame(empty, seen.schema, orient="row")]).sort(
        "edge_type", "relation"
    )


def _with_roles(numbering: Numbering, kinds: pl.DataFrame) -> tuple[Kind, ...]:
    types, roles = numbering.network.edge_types, numbering.network.nodes["roles"]
    wanted = {role for kind in types.values() for role in (kind.source_role, kind.target_role)}
    # An isolated node of a plain graph has no role, and is a node all the same.
    plain = roles.list.len() == 0
    holds = {
        role: (roles.list.contains(role) | (plain & (role == EdgeType.source_role))).to_numpy()[
            numbering.rows
        ]
        for role in wanted
    }
    found = [(types[name], relation) for name, relation in kinds.rows()]
    return tuple(
        Kind(
            kind.name,
            relation,
            kind.two_way,
            _is_existential(kind),
            holds[kind.source_role],
            holds[kind.target_role],
        )
        for kind, relation in found
    )


def _is_existential(kind: EdgeType) -> bool:
    if kind.template is None or len(kind.template.inner_nodes) != 1:
        return False
    (restriction,) = kind.template.inner_nodes
    needed = {
        (SOURCE, f"<{SUBCLASS_OF}>", restriction),
        (restriction, f"<{OWL}someValuesFrom>", TARGET),
    }
    return needed <= set(kind.template.triples)


def _denied(network: Network, include_predicted: bool) -> pl.Expr:
    negative = [name for name, kind in network.edge_types.items() if kind.negative]
    proposed = pl.col("predicted") & (not include_predicted)
    return pl.col("edge_type").is_in(negative) | proposed


def _rejected(numbering: Numbering, table: pl.DataFrame) -> pl.DataFrame:
    source, target = numbering.find_pairs(table, "Links that exclude nothing")
    rows = pl.DataFrame(
        {"source_row": numbering.rows[source], "target_row": numbering.rows[target]}
    ).cast(pl.Int32)
    return rows.with_columns(rejected_type=table["edge_type"]).filter(
        (source != UNKNOWN) & (target != UNKNOWN)
    )


def _without(edges: pl.DataFrame, rejected: pl.DataFrame) -> pl.DataFrame:
    """The edges less the rejected ones: of the type that the rejection names, or of any if it names none."""
    ends = ["source_row", "target_row"]
    both_ways = pl.concat(
        [rejected, rejected.with_columns(source_row="target_row", target_row="source_row")]
    )
    edges = edges.join(
        both_ways.filter(pl.col("rejected_type").is_null()),
        on=ends,
        how="anti",
        maintain_order="left",
    )
    named = both_ways.rename({"rejected_type": "edge_type"})
    return edges.join(named, on=[*ends, "edge_type"], how="anti", maintain_order="left")
