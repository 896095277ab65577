"""Networks of `.nets` version 1, in which every path that fans out is two-way."""

from dataclasses import replace

import polars as pl

from owlnets.errors import listing, warn
from owlnets.network.direction import is_symmetric, statement_nodes
from owlnets.network.edge_types import SOURCE, TARGET, EdgeType, Template
from owlnets.network.network import Network


def with_directions(network: Network, name: str) -> Network:
    """The network as `abstract` directs it: an edge type whose two legs differ is one-way."""
    edge_types = dict(network.edge_types)
    changed = [
        edge_type
        for edge_type in edge_types.values()
        if edge_type.two_way and _legs_differ(edge_type)
    ]
    if not changed:
        return network
    edges = network.edges
    for edge_type in changed:
        is_backwards = _is_backwards(edge_type)
        directed = _one_way(_reversed(edge_type) if is_backwards else edge_type)
        own = pl.col("edge_type") == edge_type.name
        rows = edges.filter(own & ~pl.col("mirror"))
        if is_backwards:
            rows = rows.with_columns(source="target", target="source")
        if directed.relation:
            rows = rows.with_columns(relation=pl.lit(directed.relation))
        edges, edge_types[edge_type.name] = pl.concat([edges.filter(~own), rows]), directed
    arrows = (
        f"{edge_types[old.name].source_role} → {edge_types[old.name].target_role}"
        for old in changed
    )
    warn(
        f"{name} was saved with two-way edges whose ends differ. They are read one way: "
        f"{listing(arrows)}. Check the direction of links that were predicted from it earlier."
    )
    return network.replace(edges=edges, edge_types=edge_types.values())


def _legs_differ(edge_type: EdgeType) -> bool:
    if edge_type.template is None:
        return edge_type.reverse_relation is not None
    return not is_symmetric(edge_type.template.triples, SOURCE, TARGET, {})


def _is_backwards(edge_type: EdgeType) -> bool:
    """Whether the subject of a reified statement lies on the target's side."""
    import networkx

    triples = edge_type.template.triples if edge_type.template else ()
    for node, vocabulary in statement_nodes(triple[:2] for triple in triples).items():
        subject = next(o for s, p, o in triples if (s, p) == (node, vocabulary.subject))
        legs = networkx.Graph((s, o) for s, _, o in triples if s != node and o[0] in "?_")
        legs.add_nodes_from((subject, TARGET))
        return networkx.has_path(legs, subject, TARGET)
    return False


def _reversed(edge_type: EdgeType) -> EdgeType:
    swap = {SOURCE: TARGET, TARGET: SOURCE}
    return replace(
        edge_type,
        source_role=edge_type.target_role,
        target_role=edge_type.source_role,
        relation=edge_type.reverse_relation or edge_type.relation,
        template=edge_type.template and Template(tuple(edge_type.template.fill(swap))),
    )


def _one_way(edge_type: EdgeType) -> EdgeType:
    """A statement from the source to the target gives the type its own predicate."""
    edge_type = replace(edge_type, two_way=False, reverse_relation=None)
    triples = edge_type.template.triples if edge_type.template else ()
    for node, vocabulary in statement_nodes(triple[:2] for triple in triples).items():
        if {(node, vocabulary.subject, SOURCE), (node, vocabulary.object, TARGET)} <= {*triples}:
            for subject, predicate, term in triples:
                if subject == node and predicate in vocabulary.predicates and term[0] == "<":
                    # A name that the user chose stays.
                    is_made_up = (edge_type.derived_name or "").startswith("shares ")
                    name = None if is_made_up else edge_type.derived_name
                    return replace(edge_type, relation=term[1:-1], derived_name=name)
    return edge_type
