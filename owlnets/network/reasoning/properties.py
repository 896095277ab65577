"""A schema's property axioms in one form. A step is a property, or `^` and one for its inverse."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import permutations

from owlnets.network.schema import Chain, Schema

INVERSE = "^"

Path = tuple[str, ...]


def inverted(step: str) -> str:
    return step[1:] if step.startswith(INVERSE) else INVERSE + step


class Properties:
    """Subproperties, inverses, symmetry and transitivity are all chains; each holds backwards too.

    >>> Properties(Schema(inverses=(("has", "in"),), transitive=("in",))).is_transitive("has")
    True
    """

    def __init__(self, schema: Schema) -> None:
        stated = {chain for chain in _stated_chains(schema) if chain.steps}
        backwards = {
            Chain(tuple(map(inverted, reversed(steps))), inverted(result))
            for steps, result in stated
        }
        self.chains = sorted(stated | backwards)
        singles = [(steps[0], result) for steps, result in self.chains if len(steps) == 1]
        self._above = cache(partial(_reached, _grouped(singles)))
        self._below = cache(partial(_reached, _grouped(pair[::-1] for pair in singles)))
        self._transitive = {result for steps, result in self.chains if steps == (result, result)}
        self.functional = {*schema.functional, *map(inverted, schema.inverse_functional)}
        self.asymmetric = _both_ways(schema.asymmetric)
        self.irreflexive = _both_ways(schema.irreflexive) | self.asymmetric
        strict = filter(self.is_transitive, self.irreflexive)
        # The steps that must have no cycle. A cycle of a subproperty is one of these too.
        self.orders = self.highest({*_both_ways(schema.antisymmetric), *strict})
        ranges = ((inverted(step), class_) for step, class_ in schema.ranges)
        self._domains = _grouped([*schema.domains, *ranges])
        apart = [pair for group in schema.disjoint_properties for pair in permutations(group, 2)]
        self._disjoint = _grouped([*apart, *((inverted(a), inverted(b)) for a, b in apart)])

    def above(self, step: str) -> frozenset[str]:
        """The step and its superproperties."""
        return self._above(step)

    def below(self, step: str) -> frozenset[str]:
        """The step and its subproperties."""
        return self._below(step)

    def highest(self, steps: Collection[str]) -> list[str]:
        """The fewest of the steps that have all the rest among their subproperties."""
        below = {step: self.below(step) for step in steps}
        found: list[str] = []
        for step in sorted(steps, key=lambda step: (-len(below[step]), INVERSE in step, step)):
            if not any(step in below[upper] for upper in found):
                found.append(step)
        return found

    def is_transitive(self, step: str) -> bool:
        return not self._transitive.isdisjoint(self.above(step) & self.below(step))

    def paths_around(self, step: str, result: str) -> list[tuple[Path, Path]]:
        """The steps before and after this one, in each chain by which it gives the result."""
        uppers, lowers = self.above(step), self.below(result)
        found: list[tuple[Path, Path]] = [((), ())] if result in uppers else []
        for steps, lower in self.chains:
            if lower in lowers and len(steps) > 1 and steps != (result, result):
                places = (place for place, each in enumerate(steps) if each in uppers)
                found += [(steps[:place], steps[place + 1 :]) for place in places]
        return found

    def domains(self, step: str) -> list[str]:
        """The classes of all that has this step. Those of the inverted step are its ranges."""
        return sorted(
            {class_ for upper in self.above(step) for class_ in self._domains.get(upper, ())}
        )

    def disjoint_with(self, step: str) -> list[str]:
        return sorted({one for upper in self.above(step) for one in self._disjoint.get(upper, ())})


def _stated_chains(schema: Schema) -> Iterator[Chain]:
    yield from schema.chains
    yield from (Chain((lower,), upper) for lower, upper in schema.subproperties)
    for one, other in schema.inverses:
        yield Chain((one,), inverted(other))
        yield Chain((inverted(other),), one)
    yield from (Chain((step,), inverted(step)) for step in schema.symmetric)
    yield from (Chain((step, step), step) for step in schema.transitive)


def _both_ways(steps: tuple[str, ...]) -> set[str]:
    return {*steps, *map(inverted, steps)}


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    groups = defaultdict(set)
    for key, value in pairs:
        groups[key].add(value)
    return dict(groups)


def _reached(onward: Mapping[str, set[str]], start: str) -> frozenset[str]:
    found, waiting = {start}, [start]
    while waiting:
        new = onward.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return frozenset(found)
