"""An explanation as text for people and as JSON for programs."""

from typing import Any

from owlnets.network.edge_types import STEP_SEPARATOR, EdgeType
from owlnets.query.analysis import Analysis
from owlnets.query.edges import NetsEdge, Relation, relation_text
from owlnets.query.label_service import expand_label_lookups
from owlnets.query.nodes import NetsNode
from owlnets.query.planner import flatten_groups
from owlnets.query.syntax import is_generated, is_variable
from owlnets.query.text import Writer, dataset_text


def augmented_text(analysis: Analysis) -> str:
    query, augmented = analysis.query, analysis.augmented()
    where = Writer(query.prefixes).element(flatten_groups(expand_label_lookups(augmented.where)))
    lines = (
        query.prologue,
        f"SELECT DISTINCT {' '.join(augmented.columns)}",
        dataset_text(query.dataset),
        f"WHERE {where}",
    )
    return "\n".join(line for line in lines if line)


def as_dict(analysis: Analysis) -> dict[str, Any]:
    """A two-way edge is two entries."""
    edges = []
    for kind, edge in _distinct(analysis).items():
        start, end = edge.route.start, edge.route.end
        for source, target in [(start, end), (end, start)] if edge.two_way else [(start, end)]:
            ends = {"source": _name(source), "target": _name(target)}
            edges.append(ends | {"relation": relation_text(edge.relation)} | _about(kind, edge))
    return {
        "nodes": [
            {"variable": _name(node), "role": node.role, "reason": node.reason}
            for node in analysis.nodes
        ],
        "edges": edges,
        "attributes": [
            {"variable": name[1:], "node": node[1:]} for name, node in analysis.attributes.items()
        ],
        "augmented_query": augmented_text(analysis),
    }


def as_text(analysis: Analysis) -> str:
    writer = Writer(analysis.query.prefixes)
    width = max(len(writer.term(node.term)) for node in analysis.nodes)
    lines = ["NETS nodes"]
    for node in analysis.nodes:
        held = [name for name, owner in analysis.attributes.items() if owner == node.term]
        lines.append(
            f"  {writer.term(node.term):{width}}  {node.reason}"
            + f"; attributes: {' '.join(held)}" * bool(held)
        )
    lines += ["", "NETS edges"]
    for kind, edge in _distinct(analysis).items():
        lines += _describe(kind, edge, writer)
    return "\n".join([*lines, "", "Augmented query", augmented_text(analysis)])


def _distinct(analysis: Analysis) -> dict[EdgeType, NetsEdge]:
    return dict(zip(analysis.edge_types, analysis.edges, strict=True))


def _name(node: NetsNode) -> str:
    return node.term[1:] if is_variable(node.term) else node.term[1:-1]


def _about(kind: EdgeType, edge: NetsEdge) -> dict[str, Any]:
    return {
        "edge_type": kind.name,
        "two_way": kind.two_way,
        "quantifier": kind.quantifier,
        "derived_name": kind.derived_name,
        "reason": edge.reason,
        "writable": kind.template is not None,
        "unwritable": kind.unwritable,
        "template": kind.template and [list(triple) for triple in kind.template.triples],
    }


def _describe(kind: EdgeType, edge: NetsEdge, writer: Writer) -> list[str]:
    def spelled(relation: Relation) -> str:
        steps = (
            "^" * back + ("read from the data" if is_generated(term) else writer.path(term))
            for term, back in relation
        )
        return STEP_SEPARATOR.join(steps)

    def shown(term: str) -> str:
        return "[]" if is_generated(term) else writer.term(term)

    route = edge.route
    start, end = writer.term(route.start.term), writer.term(route.end.term)
    relation = spelled(edge.relation)
    path = start + "".join(
        f" -{writer.term(arc.predicate)}-> {shown(arc.object)}"
        if forward
        else f" <-{writer.term(arc.predicate)}- {shown(arc.subject)}"
        for arc, forward in route.steps
    )
    facts = {
        "relation": relation
        + (
            f', read as "{kind.derived_name}"'
            if kind.derived_name and not edge.quantifier_variables
            else ""
        ),
        "quantifier": "read from the data, with an edge type for each"
        if edge.quantifier_variables
        else kind.quantifier,
        "reason": edge.reason,
        "path": path if route.path else "none",
        "writable": f"no: {kind.unwritable}" if kind.unwritable else "yes",
    }
    heading = f"  {kind.name}: {start} {'<->' if kind.two_way else '->'} {end}"
    return [heading, *(f"    {name:10}  {text}" for name, text in facts.items())]
