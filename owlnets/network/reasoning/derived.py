"""What the rules against new edges need, and a network does not state."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from owlnets.network.reasoning.facts import (
    AT_MOST,
    DISJOINT,
    INDIVIDUAL,
    NOT,
    ONLY,
    SOME,
    UNSATISFIABLE,
    Facts,
    Key,
)
from owlnets.network.reasoning.node_sets import BLOCK, ManySets, OneSet, Packed
from owlnets.network.reasoning.properties import inverted
from owlnets.network.reasoning.walks import Walks, repeated


def derive(facts: Facts) -> None:
    """Add what `only` rules out, and which classes are unsatisfiable already."""
    if DISJOINT in facts.filed():
        _file_exclusions(facts)
    if any(key == DISJOINT or key.what == NOT for key in facts.filed()):
        _file_unsatisfiable(facts)


def _file_exclusions(facts: Facts) -> None:
    """`r only (A or B)` negates `r some C`, for each C that is disjoint with both A and B."""
    sets = OneSet(facts)

    @cache
    def excluded(fillers: tuple[int, ...]) -> list[int]:
        apart = [sets.image(sets.up({filler}), DISJOINT) for filler in fillers]
        candidates = set().union(*apart)
        return [
            class_ for class_ in candidates if not any(map(sets.up({class_}).isdisjoint, apart))
        ]

    for step, restrictions in facts.only.items():
        pairs = [
            (source, class_) for source, fillers in restrictions for class_ in excluded(fillers)
        ]
        facts.add(Key(ONLY, step), *np.array(pairs, np.int64).reshape(-1, 2).T)


def _file_unsatisfiable(facts: Facts) -> None:
    """A class that is empty already would otherwise count against each link of its ancestors."""
    walks, found = Walks(ManySets(facts)), set()
    for start in range(0, facts.size, BLOCK):
        nodes = np.arange(start, min(start + BLOCK, facts.size))
        for has, excluded in _clashes(walks, walks.sets.up(Packed.singletons(nodes))):
            found.update(nodes[excluded.positions[has.holds(excluded.numbers)]].tolist())
    single = Walks(OneSet(facts))
    sets = single.sets
    for key in (key for key in sets.keys if key.what == AT_MOST):
        holders = sets.down(set(facts.pairs(key)[0].tolist()))
        found.update(each for each in holders if _has_too_many(single, key.relation, each, None))
    steps = [key for key in sets.keys if key.what == SOME]

    def classes(nodes: set[int]) -> set[int]:
        """One faulty individual makes all the facts inconsistent, which no link is to blame for."""
        return nodes - sets.image(nodes, INDIVIDUAL)

    def depending(nodes: set[int]) -> set[int]:
        holders = set().union(*(sets.image(nodes, key, backwards=True) for key in steps))
        return classes(sets.down(holders))

    empty = np.array(sorted(repeated(classes(found), depending)), np.int64)
    facts.add(UNSATISFIABLE, empty, empty)


def _clashes(walks: Walks[Packed], held: Packed) -> Iterator[tuple[Packed, Packed]]:
    """For classes with their ancestors: what each has, beside what it must not have."""
    sets, properties = walks.sets, walks.properties
    yield held, sets.image(held, DISJOINT)
    for key in sets.keys:
        if key.what in (NOT, ONLY) and (excluded := sets.image(held, key)):
            yield walks.along(held, (key.relation,)), excluded
        if key.what == SOME and (ranges := properties.domains(inverted(key.relation))):
            values = sets.up(sets.image(held, key))
            in_range = sets.up(sets.instead(values, sets.facts.classes(ranges)))
            yield values, sets.image(in_range, DISJOINT)
    for step in properties.functional:
        values = walks.along(held, (step,))
        yield values, sets.image(values, DISJOINT)


def exceeds_limit(walks: Walks[set[int]], step: str, source: int, target: int) -> bool:
    """Whether the target would be one filler too many, for the source or a class under it."""
    below = walks.sets.down({source})
    holders = below - walks.sets.image(below, UNSATISFIABLE)
    return any(_has_too_many(walks, step, holder, target) for holder in holders)


def _has_too_many(walks: Walks[set[int]], step: str, holder: int, added: int | None) -> bool:
    """Fillers count as several only where each is disjoint with all the others."""
    sets = walks.sets
    held = sets.up({holder})
    # The most specific first: those are disjoint with the most.
    fillers = [sets.up({filler}) for filler in sorted(walks.along(held, (step,)))]
    fillers.sort(key=len, reverse=True)
    if added is not None:
        fillers.insert(0, sets.up({added}))
    for limited, class_, number in sets.facts.at_most[step]:
        if limited not in held:
            continue
        apart: list[set[int]] = []
        for classes in fillers:
            if class_ in classes and not any(map(classes.isdisjoint, apart)):
                apart.append(sets.image(classes, DISJOINT))
        if len(apart) > number:
            return True
    return False
