"""An explanation as text for people and as JSON for programs."""

from typing import Any

from owlnets.network.edge_types import STEP_SEPARATOR, EdgeType
from owlnets.query.analysis import Analysis
from owlnets.query.edges import NetsEdge, relation_text
from owlnets.query.label_service import expand_label_lookups
from owlnets.query.nodes import NetsNode
from owlnets.query.planner import flatten_groups
from owlnets.query.routes import Route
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
    for edge_type, edge in _distinct(analysis).items():
        start, end = edge.route.start, edge.route.end
        for source, target in [(start, end), (end, start)] if edge.two_way else [(start, end)]:
            ends = {"source": _name(source), "target": _name(target)}
            edges.append(
                ends | {"relation": relation_text(edge.relation)} | _edge_details(edge_type, edge)
            )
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
        attributes = [name for name, owner in analysis.attributes.items() if owner == node.term]
        suffix = f"; attributes: {' '.join(attributes)}" if attributes else ""
        lines.append(f"  {writer.term(node.term):{width}}  {node.reason}{suffix}")
    lines += ["", "NETS edges"]
    for edge_type, edge in _distinct(analysis).items():
        lines += _describe(edge_type, edge, writer)
    return "\n".join([*lines, "", "Augmented query", augmented_text(analysis)])


def _distinct(analysis: Analysis) -> dict[EdgeType, NetsEdge]:
    return dict(zip(analysis.edge_types, analysis.edges, strict=True))


def _name(node: NetsNode) -> str:
    return node.term[1:] if is_variable(node.term) else node.term[1:-1]


def _edge_details(edge_type: EdgeType, edge: NetsEdge) -> dict[str, Any]:
    return {
        "edge_type": edge_type.name,
        "two_way": edge_type.two_way,
        "quantifier": edge_type.quantifier,
        "derived_name": edge_type.derived_name,
        "reason": edge.reason,
        "writable": edge_type.template is not None,
        "unwritable": edge_type.unwritable,
        "template": edge_type.template and [list(triple) for triple in edge_type.template.triples],
    }


def _describe(edge_type: EdgeType, edge: NetsEdge, writer: Writer) -> list[str]:
    route = edge.route
    relation = STEP_SEPARATOR.join(_step(term, back, writer) for term, back in edge.relation)
    quantifier = edge_type.quantifier
    if edge.quantifier_variables:
        quantifier = "read from the data, with an edge type for each"
    elif edge_type.derived_name:
        relation += f', read as "{edge_type.derived_name}"'
    facts = {
        "relation": relation,
        "quantifier": quantifier,
        "reason": edge.reason,
        "path": _path(route, writer) if route.path else "none",
        "writable": f"no: {edge_type.unwritable}" if edge_type.unwritable else "yes",
    }
    start, end = writer.term(route.start.term), writer.term(route.end.term)
    heading = f"  {edge_type.name}: {start} {'<->' if edge_type.two_way else '->'} {end}"
    return [heading, *(f"    {name:10}  {text}" for name, text in facts.items())]


def _step(term: str, backwards: bool, writer: Writer) -> str:
    text = "read from the data" if is_generated(term) else writer.path(term)
    return f"^{text}" if backwards else text


def _path(route: Route, writer: Writer) -> str:
    words = [writer.term(route.start.term)]
    for arc, forward in route.steps:
        predicate, node = writer.term(arc.predicate), arc.object if forward else arc.subject
        words.append(f"-{predicate}->" if forward else f"<-{predicate}-")
        words.append("[]" if is_generated(node) else writer.term(node))
    return " ".join(words)
