"""Step 2b: the NETS edge that a route gives, with its direction, its relation and its quantifier."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from owlnets.network.edge_types import NEGATIVE, POSITIVE, STEP_SEPARATOR
from owlnets.query import owl
from owlnets.query.graph import Arc, inverses, leads_to_filler, restrictions
from owlnets.query.routes import Route
from owlnets.query.syntax import Path, is_made_up, is_variable

# The steps of a relation: each a term or a choice of terms, and whether it is followed backwards.
Relation = tuple[tuple[str, bool], ...]


@dataclass(frozen=True)
class NetsEdge:
    """An edge from `route.start` to `route.end`. With a `reverse_relation` it points both ways.

    `hub` is the inner node from which a two-way edge fans out.
    """

    route: Route
    relation: Relation
    reverse_relation: Relation | None
    quantifier: str
    reason: str
    hub: str | None = None

    @property
    def is_one_step(self) -> bool:
        """Whether the relation is one property, followed forwards."""
        return [backwards for _, backwards in self.relation] == [False]

    @property
    def is_statement(self) -> bool:
        """Whether the edge says that its source has this relation to its target."""
        return self.hub is None and self.is_one_step and self.quantifier in POSITIVE | {"disjoint"}

    @property
    def relation_variables(self) -> list[str]:
        steps = self.relation + (self.reverse_relation or ())
        return list(dict.fromkeys(term for term, _ in steps if is_variable(term)))

    @property
    def deciders(self) -> list[str]:
        """Variables whose values decide the quantifier. Each combination of them is an edge type of its own."""
        fillers = _filler_steps(self.route)
        # On the way to a restriction, a variable predicate may turn out to be owl:complementOf.
        found = [arc.predicate for arc in self.route.path] if fillers else []
        for arc, _ in fillers:
            count = (
                _count(arc, self.route)
                if arc.predicate == owl.ON_CLASS or is_variable(arc.predicate)
                else None
            )
            found += (count.predicate, count.object) if count else ()
        return list(dict.fromkeys(str(term) for term in found if is_variable(term)))

    @property
    def terms(self) -> frozenset[str]:
        """All that one row must hold to give this edge."""
        route = self.route
        return route.inner | {
            route.start.term,
            route.end.term,
            *self.relation_variables,
            *self.deciders,
        }


def nets_edges(route: Route) -> list[NetsEdge]:
    """The edge points to the filler's side, or with no restriction along the triples; both ways if they disagree."""
    fillers = _filler_steps(route)
    directions = [forward for _, forward in fillers or route.steps]
    if not any(directions):
        return nets_edges(route.reversed())
    quantifier = _quantifier(route)
    if all(directions):
        relation = tuple(_property(arc, route) for arc, _ in fillers) or _predicates(route)
        through = (
            "a restriction, towards its filler"
            if len(fillers) == 1
            else f"{len(fillers)} restrictions in a chain"
        )
        return [
            NetsEdge(
                route,
                relation,
                None,
                quantifier,
                f"through {through}" if fillers else "along its triples",
            )
        ]
    hub = _hub(route, fillers or route.steps)
    at = "an unnamed node" if is_made_up(hub) else hub
    there: Relation
    back: Relation
    if fillers:
        there, back = ((_property(fillers[place][0], route),) for place in (-1, 0))
        reason = f"restrictions {'meet at' if directions[0] else 'fan out from'} {at}"
    else:
        there, back = _predicates(route), _predicates(route.reversed())
        reason = f"its triples change direction at {at}"
    edge = NetsEdge(route, there, back, quantifier, reason, hub)
    if there != back and edge.relation_variables:
        # A two-way edge has room for only one relation of its own.
        one_way = replace(edge, reverse_relation=None)
        return [one_way, replace(one_way, route=route.reversed(), relation=back)]
    return [edge]


def relation_text(relation: Relation) -> str:
    """A relation as the edge table has it: a bare IRI, or several with ` / ` between and `^` for backwards."""
    return STEP_SEPARATOR.join(
        "^" * backwards + re.sub("[<>]", "", term) for term, backwards in relation
    )


def _filler_steps(route: Route) -> list[tuple[Arc, bool]]:
    known = restrictions(route.arcs)
    return [(arc, forward) for arc, forward in route.steps if leads_to_filler(arc, known)]


def _property(filler: Arc, route: Route) -> tuple[str, bool]:
    stated = (
        arc.object
        for arc in route.arcs
        if (arc.subject, arc.predicate) == (filler.subject, owl.ON_PROPERTY)
    )
    # Of several, a constant comes first.
    term, inverse = min(stated, default=str(filler.predicate)), inverses(route.arcs)
    return inverse.get(term, term), term in inverse


def _predicates(route: Route) -> Relation:
    steps: list[tuple[str, bool]] = []
    for arc, forward in route.steps:
        predicate = arc.predicate
        if isinstance(predicate, Path):
            own = predicate.steps or ((re.sub(r"^\((.*)\)[*+?]?$", r"\1", predicate.text), False),)
        else:
            own = ((predicate, False),)
        steps += own if forward else [(term, not backwards) for term, backwards in reversed(own)]
    return tuple(steps)


def _hub(route: Route, deciding: list[tuple[Arc, bool]]) -> str:
    """The vertex at which the path first turns, between the two deciding arcs that disagree."""
    turn = next(place for place, (_, forward) in enumerate(deciding) if forward != deciding[0][1])
    steps = route.steps[route.path.index(deciding[turn - 1][0]) :]
    arc, forward = next(step for step in steps if step[1] != steps[0][1])
    return arc.subject if forward else arc.object


def _count(filler: Arc, route: Route) -> Arc | None:
    beside = (arc for arc in route.branches if arc.subject == filler.subject)
    counts = (
        arc
        for arc in beside
        if arc.predicate in owl.COUNTS or (arc.implied and arc.predicate != owl.ON_PROPERTY)
    )
    return next(counts, None)


def _quantifier(route: Route) -> str:
    """One word where it is exact, and otherwise the words along the path, which count as neither true nor false."""
    words = list(_quantifying_words(route))
    odd = [word for word in words if word not in POSITIVE]
    if not odd:
        return words[0] if len(set(words)) == 1 else "some" if words else "plain"
    one_way = len({forward for _, forward in _filler_steps(route)}) < 2
    if len(odd) == 1 and (odd[0] not in NEGATIVE or (words[0] == odd[0] and one_way)):
        # To be disjoint with `p some B` is not to have p to any B.
        return "not" if odd[0] == "disjoint" and _filler_steps(route) else odd[0]
    return "only" if odd == ["only", "union"] else " ".join(words)


def _quantifying_words(route: Route) -> Iterator[str]:
    known = restrictions(route.arcs)
    if any(owl.DISJOINT_LISTS & {*arc.predicates, arc.object} for arc in route.arcs):
        yield "disjoint"
    for arc in route.path:
        if isinstance(arc.predicate, Path):
            # A row does not tell whether it took that step of the path, or how often.
            hidden = (owl.FILLERS.get(iri) or owl.CONNECTIVES.get(iri) for iri in arc.predicates)
            yield from (word if word in POSITIVE else f"maybe {word}" for word in hidden if word)
            if not arc.predicates and arc.subject in known:
                yield "any"
        elif leads_to_filler(arc, known):
            word = owl.FILLERS.get(arc.predicate, "any")
            yield _counting_word(_count(arc, route)) if word == "count" else word
        elif arc.predicate in owl.CONNECTIVES:
            yield owl.CONNECTIVES[arc.predicate]


def _counting_word(count: Arc | None) -> str:
    number = count and re.match(r'"\+?([0-9]+)', count.object)
    if not count or not number or count.predicate not in owl.COUNTS:
        return "count"
    word = owl.COUNTS[str(count.predicate)]
    return word if number[1].strip("0") else "min 0" if word == "min" else "max 0"
