"""From NETS edges to a network's edge types, with names that people can read and type."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from owlnets.network.edge_types import POSITIVE, SIMILARITY, STEP_SEPARATOR, EdgeType
from owlnets.network.prefixes import Prefixes
from owlnets.query import owl
from owlnets.query.edges import NetsEdge, relation_text
from owlnets.query.graph import QueryGraph
from owlnets.query.syntax import is_generated, is_variable
from owlnets.query.templates import TermType, template, why_unwritable

_NAMES_A_PREDICATE = re.compile(
    r"((predicate|relation|relationship|property)(_?type)?"
    r"|(interaction|association|link|edge)_?type)>$",
    re.IGNORECASE,
)


def edge_types(
    edges: Sequence[NetsEdge],
    graph: QueryGraph,
    term_types: Sequence[Mapping[str, TermType]] | None = None,
    labels: Mapping[str, str] | None = None,
) -> list[EdgeType]:
    """The edge type of each edge. Edges with the same meaning get the same one.

    Types that would share a name get their rarest feature as a suffix, or else a number. `labels`
    maps the IRIs of relations to their labels.
    """
    prefixes = Prefixes(graph.query.prefixes)
    found = [
        _edge_type(edge, graph, known, labels or {}, prefixes)
        for edge, known in zip(edges, term_types or [{}] * len(edges), strict=True)
    ]
    by_name = defaultdict(list)
    for edge_type in sorted(
        set(found), key=lambda edge_type: (_features(edge_type), repr(edge_type))
    ):
        by_name[edge_type.name].append(edge_type)
    renamed = {}
    for name, group in by_name.items():
        features = [_features(edge_type) for edge_type in group]
        frequency = Counter(feature for own in features for feature in set(own))
        seen: Counter[str] = Counter()
        for edge_type, own in zip(group, features, strict=True):
            rarest = min(own, key=frequency.__getitem__)
            longer = f"{name}-{rarest}" if frequency[rarest] < len(group) else name
            seen[longer] += 1
            renamed[edge_type] = replace(
                edge_type, name=longer if seen[longer] == 1 else f"{longer}-{seen[longer]}"
            )
    return [renamed[edge_type] for edge_type in found]


def _edge_type(
    edge: NetsEdge,
    graph: QueryGraph,
    term_types: Mapping[str, TermType],
    labels: Mapping[str, str],
    prefixes: Prefixes,
) -> EdgeType:
    route, unwritable = edge.route, why_unwritable(edge, graph, term_types)
    qualified = (
        () if edge.quantifier in POSITIVE or edge.quantifier_variables else edge.quantifier.split()
    )
    return EdgeType(
        name="-".join((_short_name(edge), *qualified)),
        source_role=route.start.role,
        target_role=route.end.role,
        relation=None if edge.relation_variables else relation_text(edge.relation),
        two_way=edge.two_way,
        quantifier=edge.quantifier,
        derived_name=None if edge.is_statement else _derived_name(edge, labels, prefixes),
        template=None if unwritable else template(edge, term_types),
        unwritable=unwritable,
    )


def _short_name(edge: NetsEdge) -> str:
    """The last part of the predicate that a head gives, or else the two roles."""
    predicate = str(edge.head.predicate) if edge.head else ""
    last_part = re.split("[/#:]", predicate)[-1] if predicate.startswith("<") else ""
    name = re.sub(r"[^\w-]+", "_", last_part).strip("_")
    # That name is taken by the built-in type.
    if name.lower() in ("", SIMILARITY):
        return f"{edge.route.start.role}-{edge.route.end.role}"
    return name


def naming_terms(edge: NetsEdge) -> list[str]:
    """The terms whose labels are needed for the edge type's derived name."""
    terms = [term for term, _ in edge.relation]
    return [*terms, *edge.fan.legs, *_own_predicates(edge)] if edge.fan else terms


def _derived_name(edge: NetsEdge, labels: Mapping[str, str], prefixes: Prefixes) -> str:
    """A readable name for an edge that is not a plain statement of one property."""

    def word(term: str) -> str:
        text = "" if is_variable(term) else relation_text(((term, False),))
        return labels.get(text) or prefixes.shorten(text) or "related to"

    phrase = STEP_SEPARATOR.join(word(term) for term, _ in edge.relation)
    if [backwards for _, backwards in edge.relation] == [True]:
        phrase = f"inverse of {phrase}"
    if edge.fan is None:
        name = phrase
    elif predicates := _own_predicates(edge):
        name = word(predicates[0])
    elif edge.two_way:
        shared = f"a link by {phrase}" if is_generated(edge.fan.hub) else _words(edge.fan.hub[1:])
        name = f"shares {shared} with"
    else:
        first, last = map(word, edge.fan.legs)
        if first == last:
            first, last = _words(edge.route.start.role), _words(edge.route.end.role)
        shared = "link" if is_generated(edge.fan.hub) else _words(edge.fan.hub[1:])
        name = f"{shared} ({first} → {last})"
    return name if edge.quantifier in POSITIVE else f"{name} ({edge.quantifier})"


def _own_predicates(edge: NetsEdge) -> list[str]:
    """The IRIs that the query gives as the predicate of a fan's shared node, in any vocabulary."""
    return sorted(
        arc.object
        for arc in edge.route.branches
        if edge.fan
        and arc.subject == edge.fan.hub
        and arc.object.startswith("<")
        and _NAMES_A_PREDICATE.search(str(arc.predicate))
    )


def _words(variable: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", variable).lower()


def _features(edge_type: EdgeType) -> list[str]:
    """Words that may distinguish a type from others of the same name, the most useful first."""
    triples = edge_type.template.triples if edge_type.template else ()
    constants = (
        term.split("^^")[0] for triple in triples for term in triple if term.startswith(("<", '"'))
    )
    counts = [
        count.split('"')[1]
        for _, predicate, count in triples
        if predicate in owl.COUNTS and '"' in count
    ]
    # Any other quantifier is in the name already.
    quantifier = [edge_type.quantifier] if edge_type.positive else []
    roles = f"{edge_type.source_role}-{edge_type.target_role}"
    texts = [
        edge_type.relation or "",
        roles,
        "-".join([*quantifier, *counts]),
        *constants,
        edge_type.quantifier,
    ]
    names = (
        "-".join(re.split(r"[/#]", step)[-1] for step in text.split(STEP_SEPARATOR))
        for text in texts
    )
    return [word for name in names if (word := re.sub(r"[^\w-]+", "_", name).strip("_")[:40])]
