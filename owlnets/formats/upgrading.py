"""Networks of `.nets` version 1, in which every path that fans out is two-way."""

from dataclasses import replace

import polars as pl

from owlnets.errors import listing, warn
from owlnets.network.direction import is_symmetric, statement_nodes
from owlnets.network.edge_types import SOURCE, TARGET, EdgeType, Template
from owlnets.network.network import Network


def with_directions(network: Network, name: str) -> Network:
    """The network as `abstract` directs it: an edge type whose two legs differ is one-way."""
    kinds = dict(network.edge_types)
    changed = [kind for kind in kinds.values() if kind.two_way and _legs_differ(kind)]
    if not changed:
        return network
    edges = network.edges
    for kind in changed:
        is_backwards = _is_backwards(kind)
        directed = _one_way(_reversed(kind) if is_backwards else kind)
        own = pl.col("edge_type") == kind.name
        rows = edges.filter(own & ~pl.col("mirror"))
        if is_backwards:
            rows = rows.with_columns(source="target", target="source")
        if directed.relation:
            rows = rows.with_columns(relation=pl.lit(directed.relation))
        edges, kinds[kind.name] = pl.concat([edges.filter(~own), rows]), directed
    arrows = (f"{kinds[old.name].source_role} → {kinds[old.name].target_role}" for old in changed)
    warn(
        f"{name} was saved with two-way edges whose ends differ. They are read one way: "
        f"{listing(arrows)}. Check the direction of links that were predicted from it earlier."
    )
    return network.replace(edges=edges, edge_types=kinds.values())


def _legs_differ(kind: EdgeType) -> bool:
    if kind.template is None:
        return kind.reverse_relation is not None
    return not is_symmetric(kind.template.triples, SOURCE, TARGET, {})


def _is_backwards(kind: EdgeType) -> bool:
    """Whether the subject of a reified statement lies on the target's side."""
    import networkx

    triples = kind.template.triples if kind.template else ()
    for node, vocabulary in statement_nodes(triple[:2] for triple in triples).items():
        subject = next(o for s, p, o in triples if (s, p) == (node, vocabulary.subject))
        legs = networkx.Graph((s, o) for s, _, o in triples if s != node and o[0] in "?_")
        legs.add_nodes_from((subject, TARGET))
        return networkx.has_path(legs, subject, TARGET)
    return False


def _reversed(kind: EdgeType) -> EdgeType:
    swap = {SOURCE: TARGET, TARGET: SOURCE}
    return replace(
        kind,
        source_role=kind.target_role,
        target_role=kind.source_role,
        relation=kind.reverse_relation or kind.relation,
        template=kind.template and Template(tuple(kind.template.fill(swap))),
    )


def _one_way(kind: EdgeType) -> EdgeType:
    """A statement from the source to the target gives the type its own predicate."""
    kind = replace(kind, two_way=False, reverse_relation=None)
    triples = kind.template.triples if kind.template else ()
    for node, vocabulary in statement_nodes(triple[:2] for triple in triples).items():
        if {(node, vocabulary.subject, SOURCE), (node, vocabulary.object, TARGET)} <= {*triples}:
            for subject, predicate, term in triples:
                if subject == node and predicate in vocabulary.predicates and term[0] == "<":
                    # A name that the user chose stays.
                    is_made_up = (kind.derived_name or "").startswith("shares ")
                    name = None if is_made_up else kind.derived_name
                    return replace(kind, relation=term[1:-1], derived_name=name)
    return kind
