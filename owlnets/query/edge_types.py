"""From NETS edges to a network's edge types, with names that people can read and type."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from owlnets.network.edge_types import POSITIVE, STEP_SEPARATOR, EdgeType
from owlnets.network.prefixes import Prefixes
from owlnets.query import owl
from owlnets.query.edges import NetsEdge, Relation, relation_text
from owlnets.query.graph import QueryGraph
from owlnets.query.syntax import is_made_up, is_variable
from owlnets.query.templates import Kind, template, why_unwritable


def edge_types(
    edges: Sequence[NetsEdge],
    graph: QueryGraph,
    kinds: Sequence[Mapping[str, Kind]] | None = None,
    labels: Mapping[str, str] | None = None,
) -> list[EdgeType]:
    """One for each edge, and the same one for edges that say the same. `labels` are those of the relations."""
    prefixes = Prefixes(graph.query.prefixes)
    found = [
        _edge_type(edge, graph, known, labels or {}, prefixes)
        for edge, known in zip(edges, kinds or [{}] * len(edges), strict=True)
    ]
    namesakes = defaultdict(list)
    for kind in sorted(set(found), key=lambda kind: (_features(kind), repr(kind))):
        namesakes[kind.name].append(kind)
    named = {}
    for name, group in namesakes.items():
        features = [_features(kind) for kind in group]
        holders = Counter(feature for own in features for feature in set(own))
        seen: Counter[str] = Counter()
        for kind, own in zip(group, features, strict=True):
            rarest = min(own, key=holders.__getitem__)
            longer = f"{name}-{rarest}" if holders[rarest] < len(group) else name
            seen[longer] += 1
            named[kind] = replace(
                kind, name=longer if seen[longer] == 1 else f"{longer}-{seen[longer]}"
            )
    return [named[kind] for kind in found]


def _edge_type(
    edge: NetsEdge,
    graph: QueryGraph,
    kinds: Mapping[str, Kind],
    labels: Mapping[str, str],
    prefixes: Prefixes,
) -> EdgeType:
    route, unwritable = edge.route, why_unwritable(edge, graph, kinds)
    qualified = () if edge.quantifier in POSITIVE or edge.deciders else edge.quantifier.split()
    back = edge.reverse_relation
    return EdgeType(
        name="-".join((route.start.role, route.end.role, *qualified)),
        source_role=route.start.role,
        target_role=route.end.role,
        relation=None if edge.relation_variables else relation_text(edge.relation),
        two_way=back is not None,
        reverse_relation=relation_text(back)
        if back is not None and back != edge.relation
        else None,
        quantifier=edge.quantifier,
        derived_name=None if edge.is_statement else _derived_name(edge, labels, prefixes),
        template=None if unwritable else template(edge, kinds),
        unwritable=unwritable,
    )


def _derived_name(edge: NetsEdge, labels: Mapping[str, str], prefixes: Prefixes) -> str:
    def phrase(relation: Relation) -> str:
        steps = (
            relation_text(((term, False),)) if not is_variable(term) else "" for term, _ in relation
        )
        words = STEP_SEPARATOR.join(
            labels.get(step) or prefixes.shorten(step) or "related to" for step in steps
        )
        return (
            f"inverse of {words}" if [backwards for _, backwards in relation] == [True] else words
        )

    if edge.hub is None:
        name = phrase(edge.relation)
    elif is_made_up(edge.hub):
        name = f"shares a link by {phrase(edge.relation)} with"
    else:
        name = f"shares {re.sub(r'(?<=[a-z])(?=[A-Z])|_', ' ', edge.hub[1:]).lower()} with"
    return name if edge.quantifier in POSITIVE else f"{name} ({edge.quantifier})"


def _features(kind: EdgeType) -> list[str]:
    """Short words that may tell a type from others between the same two nodes, the most telling first."""
    triples = kind.template.triples if kind.template else ()
    constants = (
        term.split("^^")[0] for triple in triples for term in triple if term.startswith(("<", '"'))
    )
    counts = [
        count.split('"')[1]
        for _, predicate, count in triples
        if predicate in owl.COUNTS and '"' in count
    ]
    # Any other quantifier is in the name already.
    quantifier = [kind.quantifier] if kind.positive else []
    texts = [kind.relation or "", "-".join([*quantifier, *counts]), *constants, kind.quantifier]
    names = (
        "-".join(re.split(r"[/#]", step)[-1] for step in text.split(STEP_SEPARATOR))
        for text in texts
    )
    return [word for name in names if (word := re.sub(r"[^\w-]+", "_", name).strip("_")[:40])]
