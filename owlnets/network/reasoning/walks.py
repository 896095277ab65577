"""The rules of entailment: what a set of nodes has a relation to, by all the property axioms."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic

from owlnets.network.reasoning.facts import SOME, Key, stated
from owlnets.network.reasoning.node_sets import Operations, S
from owlnets.network.reasoning.properties import Path
from owlnets.network.reasoning.readings import Direction, EdgeMeaning
from owlnets.network.schema import Chain


@dataclass
class _Ways:
    """The ways to take a step r: as `before* (direct | through) after*`, repeated if transitive."""

    direct: list[Key]
    through: list[Path] = field(default_factory=list)
    before: list[Path] = field(default_factory=list)
    after: list[Path] = field(default_factory=list)
    transitive: bool = False


class Walks(Generic[S]):
    """What a walk reaches comes with its ancestors; backwards, with its descendants."""

    def __init__(self, sets: Operations[S]) -> None:
        self.sets, self.properties = sets, sets.facts.properties
        self._key_count = -1
        self._chains: dict[str, list[Chain]] = {}
        self._ways: dict[tuple[str, bool], _Ways] = {}

    def entailments(self, reading: EdgeMeaning, sources: S) -> Iterator[S]:
        """Sets of targets to which the sources have such an edge, stated or entailed."""
        sets, meaning = self.sets, reading.meaning
        yield sets.image(sources, stated(reading))
        if meaning in ("subclass", "instance"):
            yield sets.up(sources)
        elif meaning == "superclass":
            yield sets.down(sources)
        elif meaning == "equivalent":
            above = sets.up(sources)
            yield above - (above - sets.down(sources))
        elif meaning == "pattern":
            yield self._pattern_targets(reading, sources)
        elif meaning == "property" and reading.edge_type.quantifier in ("plain", "some", "value"):
            yield self.along(sets.up(sources), reading.steps)
        elif meaning == "property":
            # A cardinality says more than `some`, so only its like entails it.
            yield sets.image(sets.up(sources), stated(reading))

    def along(self, nodes: S, path: Sequence[str], backwards: bool = False, within: Path = ()) -> S:
        """What the nodes reach by these steps. They must come with their ancestors.

        Backwards, it is what reaches the nodes, which must come with their descendants.
        """
        for step in reversed(path) if backwards else path:
            # OWL allows a step within itself only first or last in a chain. This cuts off others.
            if not nodes or step in within:
                return self.sets.empty
            nodes = self._step(nodes, step, backwards, (*within, step))
        return nodes

    def onwards(self, nodes: S, step: str, backwards: bool = False) -> S:
        """The nodes, and what they reach by any number of this step."""
        if self.properties.is_transitive(step):
            return nodes | self.along(nodes, (step,), backwards)
        return repeated(nodes, lambda new: self.along(new, (step,), backwards))

    def can_take(self, step: str) -> bool:
        """Whether any fact gives this step."""
        ways = self._ways_of(step, False)
        return bool(ways.direct or ways.through)

    def _step(self, nodes: S, step: str, backwards: bool, within: Path) -> S:
        sets, ways = self.sets, self._ways_of(step, backwards)

        def by_any(nodes: S, paths: list[Path]) -> S:
            found = sets.empty
            for path in paths:
                found = found | self.along(nodes, path, backwards, within)
            return found

        def once(nodes: S) -> S:
            if ways.before:
                nodes = repeated(nodes, lambda new: by_any(new, ways.before))
            found = sets.empty
            for key in ways.direct:
                found = found | sets.image(nodes, key, backwards)
            found = (sets.down if backwards else sets.up)(found) | by_any(nodes, ways.through)
            return repeated(found, lambda new: by_any(new, ways.after)) if ways.after else found

        if not ways.direct and not ways.through:
            return sets.empty
        return repeated(once(nodes), once) if ways.transitive else once(nodes)

    def _pattern_targets(self, reading: EdgeMeaning, sources: S) -> S:
        sets = self.sets
        opposite: dict[Direction, Direction] = {"up": "down", "down": "up", "fixed": "fixed"}
        sources, found = self._spread(sources, opposite[reading.source]), sets.empty
        for relation in self.properties.below(reading.relation):
            found = found | sets.image(sources, stated(reading)._replace(relation=relation))
        return self._spread(found, reading.target)

    def _spread(self, nodes: S, direction: Direction) -> S:
        if direction == "fixed":
            return nodes
        return self.sets.up(nodes) if direction == "up" else self.sets.down(nodes)

    def _ways_of(self, step: str, backwards: bool) -> _Ways:
        if self._key_count != len(self.sets.keys):
            self._key_count, self._ways = len(self.sets.keys), {}
            self._chains = self._usable_chains()
        if (step, backwards) not in self._ways:
            ways = self._ways[step, backwards] = self._find_ways(step)
            if backwards:
                ways.before, ways.after = ways.after, ways.before
        return self._ways[step, backwards]

    def _find_ways(self, step: str) -> _Ways:
        below = self.properties.below(step)
        same = below & self.properties.above(step)
        keys = (Key(SOME, lower) for lower in sorted(below))
        ways = _Ways([key for key in keys if key in self.sets.keys])
        with_chains = (below - same).intersection(self._chains)
        ways.through = [(lower,) for lower in self.properties.highest(with_chains)]
        for steps, _ in (chain for each in sorted(same) for chain in self._chains.get(each, ())):
            if len(steps) == 2 and same.issuperset(steps):
                ways.transitive = True
            elif steps[0] in same:
                ways.after.append(steps[1:])
            elif steps[-1] in same:
                ways.before.append(steps[:-1])
            else:
                ways.through.append(steps)
        return ways

    def _usable_chains(self) -> dict[str, list[Chain]]:
        """By result, the chains of several steps that the facts can fill. RO has hundreds more."""
        above = self.properties.above
        steps = (key.relation for key in self.sets.keys if key.what == SOME)
        usable = set().union(*map(above, steps))
        waiting = [chain for chain in self.properties.chains if len(chain.steps) > 1]
        found = defaultdict(list)
        while ready := [chain for chain in waiting if usable.issuperset(chain.steps)]:
            waiting = [chain for chain in waiting if not usable.issuperset(chain.steps)]
            for chain in ready:
                found[chain.result].append(chain)
                usable |= above(chain.result)
        return dict(found)


def repeated(nodes: S, move: Callable[[S], S]) -> S:
    """The nodes, and all that any number of moves leads to."""
    # Merging runs of like size, and not each into one, keeps a long path from costing its square.
    runs, new = [nodes], nodes
    while new:
        new = move(new)
        for run in runs:
            new = new - run
        runs.append(new)
        while len(runs) > 1 and (not new or 2 * len(runs[-1]) >= len(runs[-2])):
            runs.append(runs.pop() | runs.pop())
    return runs[0]
