"""Step 2b: the NETS edge that a route gives, with its direction, relation and quantifier."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from owlnets.network.direction import OWL_AXIOM
from owlnets.network.edge_types import NEGATIVE, POSITIVE, STEP_SEPARATOR
from owlnets.query import fans, owl
from owlnets.query.graph import Arc, inverses, leads_to_filler, restrictions
from owlnets.query.reification import RouteStep, negations, steps_of
from owlnets.query.routes import Route
from owlnets.query.syntax import Path, Triple, is_generated, is_variable

# The steps of a relation: each a term or a choice of terms, and whether it is followed backwards.
Relation = tuple[tuple[str, bool], ...]


@dataclass(frozen=True)
class Fan:
    """Describes a path whose arcs do not all point one way, such as `?a <- ?hub -> ?b`.

    `hub` is the inner node at which the direction changes. A *leg* is the part from the hub to one
    end, and `legs` has the property of each. `is_ordered` is false for a one-way edge whose
    direction is arbitrary, since nothing in the query gives it.
    """

    hub: str
    legs: tuple[str, str]
    is_ordered: bool = True


@dataclass(frozen=True)
class NetsEdge:
    """An edge from `route.start` to `route.end`. `head` is the CONSTRUCT triple, if one gave it."""

    route: Route
    relation: Relation
    quantifier: str
    reason: str
    fan: Fan | None = None
    two_way: bool = False
    head: Triple | None = None

    @property
    def is_one_step(self) -> bool:
        """Whether the relation is one property, followed forwards."""
        return [backwards for _, backwards in self.relation] == [False]

    @property
    def is_statement(self) -> bool:
        """Whether the edge says that its source has this relation to its target."""
        return self.fan is None and self.is_one_step and self.quantifier in POSITIVE | {"disjoint"}

    @property
    def relation_variables(self) -> list[str]:
        return list(dict.fromkeys(term for term, _ in self.relation if is_variable(term)))

    @property
    def quantifier_variables(self) -> list[str]:
        """The variables whose values decide the quantifier. Each combination is an edge type."""
        return _quantifier_variables(self.route)

    @property
    def terms(self) -> frozenset[str]:
        """The terms that one solution must bind to give this edge."""
        route = self.route
        return route.inner | {
            route.start.term,
            route.end.term,
            *self.relation_variables,
            *self.quantifier_variables,
        }


def nets_edge(route: Route, head: Triple | None = None) -> NetsEdge:
    """The edge of a route.

    A CONSTRUCT triple (`head`) gives the direction. Otherwise the edge points to a restriction's
    filler, or to a reified statement's object, or else along its triples.
    """
    if head:
        return _as_in_head(route, head)
    relation_steps = _relation_steps(route)
    if not any(step.forward for step in relation_steps):
        return nets_edge(route.reversed())
    if not all(step.forward for step in relation_steps):
        return _through_fan(route)
    fillers = len(_filler_steps(route))
    statements = [step.statement for step in relation_steps if step.statement]
    if fillers > 1:
        reason = f"through {fillers} restrictions in a chain"
    elif fillers:
        reason = "through a restriction, towards its filler"
    elif statements:
        reason = (
            f"from the subject to the object of the statement at {_display_name(statements[0])}"
        )
    else:
        reason = "along its triples"
    return NetsEdge(route, _relation(relation_steps, route), _quantifier(route), reason)


def relation_text(relation: Relation) -> str:
    """As the edge table has it: a bare IRI, or several with ` / ` between and `^` for backwards."""
    steps = (f"^{term}" if backwards else term for term, backwards in relation)
    return re.sub("[<>]", "", STEP_SEPARATOR.join(steps))


def _as_in_head(route: Route, head: Triple) -> NetsEdge:
    """The edge of a CONSTRUCT triple. Only the quantifier comes from the path."""
    quantifier = nets_edge(route).quantifier if route.path else "plain"
    route = route if route.start.term == head.subject else route.reversed()
    relation = ((str(head.predicate), False),)
    return NetsEdge(route, relation, quantifier, "it is a triple of the head", head=head)


def _through_fan(route: Route) -> NetsEdge:
    """The edge of a path that changes direction. See `Fan`."""
    two_way = fans.has_alike_legs(route, _quantifier_variables(route))
    route, is_ordered = (route, True) if two_way else fans.ordered(route)
    relation_steps = _relation_steps(route)
    hub = _hub(route, relation_steps)
    legs = [_relation([relation_steps[index]._replace(forward=True)], route) for index in (0, -1)]
    if _filler_steps(route):
        relation = legs[1]
        verb = "meet at" if relation_steps[0].forward else "fan out from"
        reason = f"restrictions {verb} {_display_name(hub)}"
    else:
        relation = _relation(relation_steps, route)
        reason = f"its triples change direction at {_display_name(hub)}"
    if two_way:
        reason += ", and the two legs are alike"
    elif is_ordered:
        reason += f"; the two legs differ, and {route.start.term} comes first"
    else:
        reason += "; the two legs differ, so list its ends in SELECT, the source first"
    fan = Fan(hub, (legs[0][0][0], legs[1][-1][0]), is_ordered)
    return NetsEdge(route, relation, _quantifier(route), reason, fan, two_way)


def _display_name(node: str) -> str:
    return "an unnamed node" if is_generated(node) else node


def _relation_steps(route: Route) -> list[RouteStep]:
    """The steps that give the edge its direction and relation.

    These are its restrictions and reified statements if it has any, and otherwise all steps.
    """
    steps, fillers = steps_of(route), _filler_steps(route)
    if fillers:
        # An owl:Axiom around a restriction only says that the restriction holds.
        return [
            step
            for step in steps
            if step in fillers or (step.statement and step.vocabulary != OWL_AXIOM)
        ]
    if any(step.statement for step in steps):
        to_a_class = ((owl.SUBCLASS_OF,), (owl.TYPE,))
        return [step for step in steps if step.statement or step.arc.predicates not in to_a_class]
    return steps


def _filler_steps(route: Route) -> list[RouteStep]:
    known = restrictions(route.arcs)
    return [RouteStep(arc, forward) for arc, forward in route.steps if leads_to_filler(arc, known)]


def _quantifier_variables(route: Route) -> list[str]:
    fillers = _filler_steps(route)
    # On the way to a restriction, a variable predicate may turn out to be owl:complementOf.
    found = [arc.predicate for arc in route.path] if fillers else []
    for arc in (step.arc for step in fillers):
        is_counted = arc.predicate == owl.ON_CLASS or is_variable(arc.predicate)
        if is_counted and (count := _cardinality_arc(arc, route)):
            found += (count.predicate, count.object)
    found += (arc.object for arc in negations(route.branches))
    return list(dict.fromkeys(str(term) for term in found if is_variable(term)))


def _relation(steps: list[RouteStep], route: Route) -> Relation:
    fillers = {step.arc for step in _filler_steps(route)}
    relation: list[tuple[str, bool]] = []
    for step in steps:
        own = (_property(step.arc, route),) if step.arc in fillers else _predicates(step.arc)
        relation += own if step.forward else [(term, not back) for term, back in reversed(own)]
    return tuple(relation)


def _property(filler: Arc, route: Route) -> tuple[str, bool]:
    """The `owl:onProperty` of the filler's restriction, and whether it is inverted."""
    stated = (
        arc.object
        for arc in route.arcs
        if (arc.subject, arc.predicate) == (filler.subject, owl.ON_PROPERTY)
    )
    # If there are several, `min` prefers an IRI to a variable.
    term, inverse = min(stated, default=str(filler.predicate)), inverses(route.arcs)
    return inverse.get(term, term), term in inverse


def _predicates(arc: Arc) -> Relation:
    if not isinstance(arc.predicate, Path):
        return ((arc.predicate, False),)
    return arc.predicate.steps or ((re.sub(r"^\((.*)\)[*+?]?$", r"\1", arc.predicate.text), False),)


def _hub(route: Route, relation_steps: list[RouteStep]) -> str:
    """The node at which the path first changes direction."""
    turn = next(
        index
        for index, step in enumerate(relation_steps)
        if step.forward != relation_steps[0].forward
    )
    steps = steps_of(route)
    onward = steps[steps.index(relation_steps[turn - 1]) :]
    back = next(step for step in onward if step.forward != relation_steps[0].forward)
    return back.arc.subject if back.forward else back.arc.object


def _cardinality_arc(filler: Arc, route: Route) -> Arc | None:
    on_restriction = (arc for arc in route.branches if arc.subject == filler.subject)
    counts = (
        arc
        for arc in on_restriction
        if arc.predicate in owl.COUNTS or (arc.implied and arc.predicate != owl.ON_PROPERTY)
    )
    return next(counts, None)


def _quantifier(route: Route) -> str:
    """The quantifier of the whole path, such as "some", "only" or "not".

    If no single word is exact, it is the words along the path, and the edge then neither asserts
    nor denies its relation.
    """
    words = list(_quantifying_words(route))
    non_positive = [word for word in words if word not in POSITIVE]
    if not non_positive:
        if not words:
            return "plain"
        return words[0] if len(set(words)) == 1 else "some"
    one_way = len({step.forward for step in _filler_steps(route)}) < 2
    if len(non_positive) == 1 and (
        non_positive[0] not in NEGATIVE or (words[0] == non_positive[0] and one_way)
    ):
        # Disjointness with `p some B` means `not (p some B)`.
        return "not" if non_positive[0] == "disjoint" and _filler_steps(route) else non_positive[0]
    return "only" if non_positive == ["only", "union"] else " ".join(words)


def _quantifying_words(route: Route) -> Iterator[str]:
    known = restrictions(route.arcs)
    if any(owl.DISJOINT_LISTS & {*arc.predicates, arc.object} for arc in route.arcs):
        yield "disjoint"
    if any(arc.object.lower().startswith(('"true"', '"1"')) for arc in negations(route.branches)):
        yield "not"
    stated = (step.arc.predicate for step in steps_of(route) if step.statement)
    yield from (owl.CONNECTIVES[str(each)] for each in stated if each in owl.CONNECTIVES)
    for arc in route.path:
        if isinstance(arc.predicate, Path):
            # A solution does not show whether it took this step of the path, or how often.
            hidden = (owl.FILLERS.get(iri) or owl.CONNECTIVES.get(iri) for iri in arc.predicates)
            yield from (word if word in POSITIVE else f"maybe {word}" for word in hidden if word)
            if not arc.predicates and arc.subject in known:
                yield "any"
        elif leads_to_filler(arc, known):
            word = owl.FILLERS.get(arc.predicate, "any")
            yield _cardinality_quantifier(_cardinality_arc(arc, route)) if word == "count" else word
        elif arc.predicate in owl.CONNECTIVES:
            yield owl.CONNECTIVES[arc.predicate]


def _cardinality_quantifier(count: Arc | None) -> str:
    number = count and re.match(r'"\+?([0-9]+)', count.object)
    if not count or not number or count.predicate not in owl.COUNTS:
        return "count"
    word = owl.COUNTS[str(count.predicate)]
    if number[1].strip("0"):
        return word
    return "min 0" if word == "min" else "max 0"
