"""Collapse a reified statement on a route into one step, with the statement's own predicate.

This covers RDF reification, `owl:Axiom`, OBAN, Biolink associations and Wikibase statements.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from owlnets.network.direction import REIFICATIONS, Reification, statement_nodes
from owlnets.network.vocabulary import LINKED_TO
from owlnets.query.graph import Arc
from owlnets.query.routes import Route
from owlnets.query.syntax import is_variable

# Wikibase gives each property three IRIs: to a statement, from there to its value, and direct.
WIKIBASE_VALUE, WIKIBASE_DIRECT = "/prop/statement/", "/prop/direct/"
_TO_STATEMENT = re.compile(r"<[^>]*/prop/P[0-9]+>")
_TO_VALUE = re.compile(rf"<[^>]*{WIKIBASE_VALUE}P[0-9]+>")
_STATEMENT_PROPERTY = "<http://wikiba.se/ontology#statementProperty>"
_NEGATED = {vocabulary.negated for vocabulary in REIFICATIONS}


class RouteStep(NamedTuple):
    """An arc, and whether the path follows it from subject to object.

    For a reified statement, `statement` is its node, and the arc replaces the two that meet there.
    """

    arc: Arc
    forward: bool
    statement: str | None = None
    vocabulary: Reification | None = None


def steps_of(route: Route) -> list[RouteStep]:
    """The steps from the route's start to its end."""
    nodes = statement_nodes((arc.subject, arc.predicate) for arc in route.path)
    steps: list[RouteStep] = []
    for arc, forward in route.steps:
        step = RouteStep(arc, forward)
        if steps and not steps[-1].statement:
            whole = _reified(steps[-1], step, nodes, route) or _wikibase(steps[-1], step, route)
            if whole:
                steps[-1] = whole
                continue
        steps.append(step)
    return steps


def negations(arcs: Collection[Arc]) -> list[Arc]:
    """The arcs that say whether a statement is negated."""
    return [arc for arc in arcs if arc.predicate in _NEGATED]


def wikibase_variables(route: Route) -> set[str]:
    """Variables that hold the property from a Wikibase statement to its value."""
    return {arc.object for arc in route.graph.arcs if arc.predicate == _STATEMENT_PROPERTY}


def _reified(
    first: RouteStep, second: RouteStep, nodes: dict[str, Reification], route: Route
) -> RouteStep | None:
    node = second.arc.subject
    if node not in nodes or node != first.arc.subject:
        return None
    vocabulary = nodes[node]
    forward = first.arc.predicate == vocabulary.subject
    subject, object_ = (first, second) if forward else (second, first)
    predicates = (
        arc.object
        for arc in route.branches
        if arc.subject == node and arc.predicate in vocabulary.predicates
    )
    # If there are several, `min` prefers an IRI to a variable. A literal cannot be a property.
    predicate = min((term for term in predicates if term[0] != '"'), default=f"<{LINKED_TO}>")
    return RouteStep(
        Arc(subject.arc.object, predicate, object_.arc.object), forward, node, vocabulary
    )


def _wikibase(first: RouteStep, second: RouteStep, route: Route) -> RouteStep | None:
    if first.forward != second.forward:
        return None
    claim, value = (first.arc, second.arc) if first.forward else (second.arc, first.arc)
    has_variable_predicate = is_variable(claim.predicate)
    if not (has_variable_predicate or _TO_STATEMENT.fullmatch(str(claim.predicate))):
        return None
    predicate = str(value.predicate)
    if not (
        _TO_VALUE.fullmatch(predicate)
        or (has_variable_predicate and predicate in wikibase_variables(route))
    ):
        return None
    direct = predicate.replace(WIKIBASE_VALUE, WIKIBASE_DIRECT)
    return RouteStep(Arc(claim.subject, direct, value.object), first.forward, claim.object)
