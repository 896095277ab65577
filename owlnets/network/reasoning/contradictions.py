"""The rules against a new edge. Each gives two sets, and objects if they share a node."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Generic, NamedTuple

from owlnets.network.reasoning.facts import (
    AT_MOST,
    DISJOINT,
    INDIVIDUAL,
    NOT,
    ONLY,
    SOME,
    UNSATISFIABLE,
    Key,
)
from owlnets.network.reasoning.node_sets import S
from owlnets.network.reasoning.properties import Path, inverted
from owlnets.network.reasoning.readings import EdgeMeaning
from owlnets.network.reasoning.walks import Walks


class Rule(NamedTuple):
    """`words` may name the `source`, the `target`, the `step` and the shared `node`.

    A rule that is not `logical` finds links that OWL allows, and that no curator wants.
    """

    words: str
    logical: bool = True


_OWN = "{source}, or something under it,"
DISJOINTNESS = Rule(_OWN + " is disjoint with {node}")
OVERLAP = Rule("{node} is under both {source} and {target}")
EMPTY_TARGET = Rule("{target} is unsatisfiable")
DOMAIN = Rule("the domain of '{step}' rules out " + _OWN[:-1])
RANGE = Rule("the range of '{step}' is disjoint with {node}")
NEGATED = Rule("it implies '{step}' {node}, which is negated")
NEGATED_PARENT = Rule("it puts {source} under {node}, which is negated")
HOLDS = Rule("the network entails the opposite")
OUTSIDE_ONLY = Rule("it implies '{step}' {node}, which an `only` restriction rules out")
FUNCTIONAL = Rule("'{step}' is functional, and has a value that is disjoint with {node}")
OVER_LIMIT = Rule("it exceeds the greatest number of '{step}' {node}")
IRREFLEXIVE = Rule("'{step}' is irreflexive")
ASYMMETRIC = Rule("'{step}' is asymmetric, and holds from {target} to {source}")
DISJOINT_PROPERTY = Rule("'{step}' holds between them, and is disjoint with this relation")
EMPTY_SOURCE = Rule("{source} is unsatisfiable already", logical=False)
SECOND_VALUE = Rule("'{step}' is functional, and {source} has another value", logical=False)
SUBCLASS_CYCLE = Rule("{target} is under {source}, so it makes a cycle", logical=False)
CYCLE = Rule("'{step}' leads from {target} to {source}, so it makes a cycle", logical=False)
OWN_LINEAGE = Rule("'{step}' would join a class to its own ancestor or subclass", logical=False)

_BOUNDS = {NOT: NEGATED, ONLY: OUTSIDE_ONLY}


class Check(NamedTuple, Generic[S]):
    """`of_source` is worked out from the sources, and `of_target` from the targets.

    If `reverse`, the rule was applied to the edge read backwards, and its words swap the ends.
    """

    rule: Rule
    step: str
    of_source: S
    of_target: S
    reverse: bool = False


class Contradictions(Generic[S]):
    def __init__(self, walks: Walks[S]) -> None:
        self._walks, self._sets, self._properties = walks, walks.sets, walks.properties
        self._key_count = -1
        self._bounds: list[Key] = []
        self._paths_around = cache(self._properties.paths_around)

    def checks(self, reading: EdgeMeaning, sources: S, targets: S) -> Iterator[Check[S]]:
        """Lazily, since the first that objects is often enough."""
        meaning = reading.meaning
        if meaning == "superclass":
            yield from _reversed(self._of_subclass(reading, targets, sources))
        elif meaning in ("subclass", "instance"):
            yield from self._of_subclass(reading, sources, targets)
        elif meaning == "equivalent":
            yield from self._of_membership(self._under(sources), targets)
            yield from _reversed(self._of_membership(self._under(targets), sources))
        elif meaning == "property":
            yield from self._of_property(reading, sources, targets)
        elif meaning == "pattern":
            yield from self._of_pattern(reading, sources, targets)
        elif meaning == "disjoint":
            yield Check(OVERLAP, "", self._under(sources), self._under(targets))
        elif meaning == "negation":
            reached = self._walks.along(self._sets.up(self._under(sources)), reading.steps)
            yield Check(HOLDS, "", reached, targets)

    def _under(self, nodes: S) -> S:
        """The nodes and their descendants, but for those that nothing can make worse."""
        below = self._sets.down(nodes)
        return below - self._sets.image(below, UNSATISFIABLE)

    def _upper_bounds(self) -> list[Key]:
        if self._key_count != len(self._sets.keys):
            self._key_count = len(self._sets.keys)
            self._bounds = sorted(key for key in self._sets.keys if key.what in _BOUNDS)
        return self._bounds

    def _of_unsatisfiable(self, sources: S, targets: S) -> Iterator[Check[S]]:
        sets = self._sets
        if UNSATISFIABLE in sets.keys:
            lost, empty = (sets.image(ends, UNSATISFIABLE) for ends in (sources, targets))
            yield self._both(EMPTY_TARGET, "", sources - lost, empty)
            yield self._both(EMPTY_SOURCE, "", lost, targets)

    def _both(self, rule: Rule, step: str, of_source: S, of_target: S) -> Check[S]:
        """Objects where neither set is empty."""
        instead = self._sets.instead
        return Check(rule, step, instead(of_source, [0]), instead(of_target, [0]))

    def _of_subclass(self, reading: EdgeMeaning, sources: S, targets: S) -> Iterator[Check[S]]:
        sets, walks = self._sets, self._walks
        above = sets.up(targets)
        if DISJOINT in sets.keys or self._upper_bounds():
            under = self._under(sources)
            denied = sets.image(under, Key(NOT, reading.relation))
            yield Check(NEGATED_PARENT, "", denied, above)
            yield from self._of_membership(under, targets)
            yield from self._of_unsatisfiable(sources, targets)
        yield Check(SUBCLASS_CYCLE, "", sources, above)
        for step in self._properties.orders:
            if walks.can_take(step):
                yield Check(CYCLE, step, sources, walks.onwards(above, step))
                yield Check(OWN_LINEAGE, step, sets.image(sources, Key(SOME, step)), targets)

    def _of_membership(self, under: S, classes: S) -> Iterator[Check[S]]:
        """Against putting all of `under` in the classes."""
        sets, walks = self._sets, self._walks
        held, gained = sets.up(under), sets.up(classes)
        yield Check(DISJOINTNESS, "", sets.image(held, DISJOINT), gained)
        if empty := sets.image(classes, UNSATISFIABLE):
            yield self._both(EMPTY_TARGET, "", under, empty)
        for key in self._upper_bounds():
            rule, step, path = _BOUNDS[key.what], key.relation, (key.relation,)
            if not walks.can_take(step):
                continue
            if ruled_out := sets.image(held, key):
                yield Check(rule, step, ruled_out, walks.along(gained, path))
            if ruled_out := sets.image(gained, key):
                yield Check(rule, step, walks.along(held, path), ruled_out)
            if sets.image(gained, key, backwards=True):
                holders = self._under(walks.along(under, path, backwards=True))
                yield Check(rule, step, sets.image(sets.up(holders), key), gained)
        if DISJOINT not in sets.keys:
            return
        for step in sorted(self._properties.functional):
            if values := walks.along(gained, (step,)):
                yield Check(FUNCTIONAL, step, self._apart(walks.along(held, (step,))), values)

    def _apart(self, nodes: S) -> S:
        return self._sets.image(nodes, DISJOINT)

    def _of_pattern(self, reading: EdgeMeaning, sources: S, targets: S) -> Iterator[Check[S]]:
        sets = self._sets
        for relation in sorted(self._properties.above(reading.relation)):
            if (key := Key(NOT, relation)) in sets.keys:
                holders = sets.up(sources if reading.source == "up" else sets.down(sources))
                fillers = sets.up(targets) if reading.target == "up" else sets.down(targets)
                yield Check(NEGATED, relation, sets.image(holders, key), fillers)

    def _of_property(self, reading: EdgeMeaning, sources: S, targets: S) -> Iterator[Check[S]]:
        if len(reading.steps) > 1:
            yield from self._of_pattern(reading, sources, targets)
            return
        step, of_individuals = reading.relation, reading.joins_individuals
        yield from self._of_step(step, sources, targets)
        if of_individuals:
            yield from _reversed(self._of_step(inverted(step), targets, sources))
        if of_individuals or reading.edge_type.quantifier == "value":
            yield from self._of_value(step, sources, targets)
        if of_individuals:
            yield from _reversed(self._of_value(inverted(step), targets, sources))
        yield from self._of_unsatisfiable(sources, targets)
        yield from self._of_order(step, sources, targets, of_individuals)

    def _of_step(self, step: str, sources: S, targets: S) -> Iterator[Check[S]]:
        """Against `source subClassOf step some target`."""
        sets, properties = self._sets, self._properties
        if DISJOINT not in sets.keys and not self._upper_bounds():
            return
        under, above = cache(lambda: self._under(sources)), cache(lambda: sets.up(targets))
        held = cache(lambda: sets.up(under()))
        for key in self._upper_bounds():
            for before, after in self._paths_around(step, key.relation):
                yield from self._of_bound(key, before, under, after, above())
        if DISJOINT not in sets.keys:
            return
        domains = sets.facts.classes(properties.domains(step))
        if domains and (lacking := sets.instead(sources, domains) - sets.up(sources)):
            joining = sets.where(under(), lacking)
            for check in self._of_membership(joining, sets.instead(targets, domains)):
                yield check._replace(rule=DOMAIN, step=step)
        if ranges := sets.facts.classes(properties.domains(inverted(step))):
            yield Check(RANGE, step, self._apart(sets.up(sets.instead(under(), ranges))), above())
        for upper in sorted(properties.above(step)):
            if upper in properties.functional:
                values = self._walks.along(held(), (upper,))
                yield Check(FUNCTIONAL, upper, self._apart(values), above())
            if (key := Key(AT_MOST, upper)) in sets.keys:
                # This only says where `exceeds_limit` has to count.
                yield Check(OVER_LIMIT, upper, sets.image(held(), key), above())

    def _of_bound(
        self, bound: Key, before: Path, under: Callable[[], S], after: Path, above: S
    ) -> Iterator[Check[S]]:
        """Against a new step that, with those before and after it, gives what is ruled out."""
        sets, walks, result = self._sets, self._walks, bound.relation
        is_transitive = self._properties.is_transitive(result)
        fillers = walks.along(above, after)
        fillers = walks.onwards(fillers, result) if is_transitive else fillers
        if sets.image(fillers, bound, backwards=True):
            holders = walks.along(under(), before, backwards=True)
            holders = walks.onwards(holders, result, backwards=True) if is_transitive else holders
            holders = holders - sets.image(holders, UNSATISFIABLE)
            yield Check(_BOUNDS[bound.what], result, sets.image(sets.up(holders), bound), fillers)

    def _of_value(self, step: str, sources: S, targets: S) -> Iterator[Check[S]]:
        """Against an edge whose target is one individual."""
        sets, walks, properties = self._sets, self._walks, self._properties
        for other in properties.disjoint_with(step):
            values = walks.along(sets.up(self._under(sources)), (other,))
            yield Check(DISJOINT_PROPERTY, other, values, targets)
        for upper in sorted(properties.above(step) & properties.functional):
            values = sets.image(walks.along(sets.up(sources), (upper,)), INDIVIDUAL)
            yield self._both(SECOND_VALUE, upper, values, targets)

    def _of_order(
        self, step: str, sources: S, targets: S, of_individuals: bool
    ) -> Iterator[Check[S]]:
        """Between classes these contradict nothing: each cell may come from another cell."""
        sets, walks, properties = self._sets, self._walks, self._properties
        for upper in sorted(properties.above(step)):
            if upper in properties.irreflexive and of_individuals:
                yield Check(IRREFLEXIVE, upper, sources, sets.up(targets))
            if upper in properties.asymmetric:
                rule = ASYMMETRIC._replace(logical=of_individuals)
                yield Check(rule, upper, sources, walks.along(sets.up(targets), (upper,)))
        for upper in sorted(properties.above(step).intersection(properties.orders)):
            held, above = sets.up(sources), sets.up(targets)
            yield Check(OWN_LINEAGE, step, held, targets)
            yield Check(OWN_LINEAGE, step, sources, above)
            yield Check(CYCLE, step, sources, walks.onwards(above, upper))
            yield Check(CYCLE, step, walks.along(held, (inverted(upper),)), targets)


def _reversed(checks: Iterator[Check[S]]) -> Iterator[Check[S]]:
    for rule, step, of_source, of_target, reverse in checks:
        yield Check(rule, step, of_target, of_source, not reverse)
