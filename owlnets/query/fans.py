"""The direction of an edge whose path changes direction at a hub: `?a <- ?hub -> ?b`.

The edge goes both ways if the two legs are alike, as for two participants of one interaction.
Otherwise the order in which the user lists the ends gives the direction. See `edges.Fan`.
"""

import re
from collections.abc import Collection, Hashable, Iterator
from itertools import product

from owlnets.network.direction import is_symmetric
from owlnets.query import owl
from owlnets.query.graph import Arc, QueryGraph, properties
from owlnets.query.nodes import listed_variables
from owlnets.query.routes import Route
from owlnets.query.syntax import Path, Values, is_variable, walk
from owlnets.query.text import Writer

_EQUALITY = {"(", ")", ",", "!", "=", "!=", "SAMETERM", "STR"}
# The numbers are those of RO's "has input" and "has output".
_SOURCE_WORDS = {"subject", "source", "from", "input", "left", "agent", "head", "0002233"}
_TARGET_WORDS = {"object", "target", "to", "output", "right", "patient", "tail", "0002234"}


def has_alike_legs(route: Route, quantifier_variables: Collection[str]) -> bool:
    """Whether the route, with its branches and filters, is the same with its ends swapped.

    Two property variables count as different. The `quantifier_variables` do not, since their values
    are compared once the data gives them.
    """
    colours: dict[str, Hashable] = {
        name: frozenset(_constraints_on(name, route)) or None
        for name in {*route.inner, *quantifier_variables}
    }
    colours |= {name: name for name in properties(route.arcs) if name not in quantifier_variables}
    triples = [_one_step(arc) for arc in route.arcs]
    return is_symmetric(triples, route.start.term, route.end.term, colours)


def ordered(route: Route) -> tuple[Route, bool]:
    """The route from source to target, and False if only alphabetical order decided that."""
    ends = (route.start, route.end)
    ranks = [_listed_position(end.term, route.graph) for end in ends]
    if ranks[0] == ranks[1]:
        half = len(route.path) // 2
        ranks = [
            _direction_by_names(route, route.path[:half], route.start.role),
            _direction_by_names(route, route.path[half:], route.end.role),
        ]
    in_order = (ranks[0], route.start.role) <= (ranks[1], route.end.role)
    return route if in_order else route.reversed(), ranks[0] != ranks[1]


def _one_step(arc: Arc) -> tuple[str, str, str]:
    """The arc as a triple, with `p*` and `p+` taken as `p`, as in a template."""
    if isinstance(arc.predicate, Path) and len(arc.predicate.steps or ()) == 1:
        [(predicate, backwards)] = arc.predicate.steps or ()
        subject, object_ = reversed(arc.ends) if backwards else arc.ends
        return subject, predicate, object_
    return arc.subject, str(arc.predicate), arc.object


def _constraints_on(name: str, route: Route) -> Iterator[Hashable]:
    """The filters and VALUES on one inner variable, in a form that ignores variable names."""
    graph, writer = route.graph, Writer({})
    on_path = any(name in arc.ends for arc in route.path)
    for each, scopes in graph.filters:
        variables = each.condition.variables
        if name not in variables or not scopes <= route.scopes or name in graph.fixed:
            continue
        operators = {str(part).upper() for part in each.condition.parts if not is_variable(part)}
        # `?x != ?y` keeps two legs apart, and `STR(?x) < STR(?y)` counts each pair once.
        is_between_legs = len(variables & route.inner) > 1
        if not (is_between_legs and (on_path or operators <= _EQUALITY)):
            text = writer.expression(each.condition)
            yield re.sub(r"\?\w+", lambda found: "?this" if found[0] == name else "?", text)
    if name in graph.assigned:
        for element in walk(graph.query.select):
            if isinstance(element, Values) and name in element.variables:
                yield frozenset(row[element.variables.index(name)] for row in element.rows)


def _listed_position(term: str, graph: QueryGraph) -> int:
    """The position in `--node`, or else in SELECT, of the term or of its label or identifier."""
    listed = graph.named or listed_variables(graph)
    if term in listed:
        return listed.index(term)
    values = {arc.object for arc in graph.arcs if arc.subject == term} & graph.literal_variables
    values |= {
        arc.subject for arc in graph.arcs if (arc.predicate, arc.object) == (owl.DENOTES, term)
    }
    return next((index for index, name in enumerate(listed) if name in values), len(listed))


def _direction_by_names(route: Route, leg: Collection[Arc], role: str) -> int:
    """Negative if the names on the leg suggest a source, and positive if they suggest a target."""
    named = [str(arc.predicate) for arc in leg] + [
        branch.object
        for arc, branch in product(leg, route.branches)
        if (branch.subject, branch.predicate) == (arc.subject, owl.ON_PROPERTY)
    ]
    names = " ".join([role, *(re.split("[/#]", name)[-1] for name in named)])
    words = {word.lower() for word in re.findall("[A-Z]?[a-z]+|[0-9]+", names)}
    return len(words & _TARGET_WORDS) - len(words & _SOURCE_WORDS)
