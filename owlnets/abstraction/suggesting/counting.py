"""Estimate how many links of a kind a sampled source holds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from owlnets.abstraction.suggesting.graph import ANY
from owlnets.abstraction.suggesting.paths import LinkType
from owlnets.abstraction.suggesting.patterns import Pattern
from owlnets.abstraction.suggesting.probing import Probe, Triple
from owlnets.errors import SourceError
from owlnets.query import owl

MOST_ESTIMATES = 30
# Shared among the kinds: the triples that are counted, and those from which a path is followed.
COUNTED, FOLLOWED = 2_000_000, 20_000

Accuracy = Literal["exact", "about", "at least"]


@dataclass(frozen=True)
class Count:
    links: int
    accuracy: Accuracy

    def __str__(self) -> str:
        if self.accuracy == "exact":
            return f"{self.links:,}"
        unit = 10 ** max(len(str(self.links)) - 2, 0)
        units = round(self.links / unit) if self.accuracy == "about" else self.links // unit
        return f"{self.accuracy} {units * unit:,}"


def estimates(
    probe: Probe, patterns: Mapping[LinkType, Pattern], main: int
) -> dict[LinkType, Count]:
    """The uses of a kind's most telling triple, times the links that some of those uses give.

    The first `main` kinds get most of the work.
    """
    counts = {link_type: Count(len(link_type.pairs), "at least") for link_type in patterns}
    asked = list(patterns.items())[:MOST_ESTIMATES]
    totals: dict[tuple[str, ...], int] = {}
    for number, (link_type, pattern) in enumerate(asked):
        most = min(COUNTED // len(asked), 250_000)
        followed = max(FOLLOWED // max(main, 2), 500) if number < main else 300
        triples = _in_join_order(pattern)
        anchor = tuple(term for term in triples[0] if not term.startswith("?"))
        try:
            if anchor not in totals:
                totals[anchor] = probe.count(triples[:1], most)
            found = probe.count_pairs(triples, ("?n0", f"?n{pattern.last}"), followed)
        except SourceError:
            break  # a server that will not count still gave the sample
        total = totals[anchor]
        links = found * max(total / followed, 1) / (2 if link_type.is_two_way else 1)
        if links >= len(link_type.pairs):
            counts[link_type] = Count(round(links), "about" if total < most else "at least")
    return counts


def _triples(pattern: Pattern) -> Iterator[Triple]:
    for descent in pattern.descents:
        yield f"?n{descent.place}", descent.path(), descent.category
    for number, (place, step, end) in enumerate(pattern.lines):
        subject, object_ = f"?n{place}", f"?n{end}" if isinstance(end, int) else end
        if step.family:
            yield ANY, step.family[0], step.family[1]
        if not step.restriction:
            yield subject, "/".join(step.path), object_
            continue
        node = f"?restriction{number}" if step.path else subject
        yield node, owl.ON_PROPERTY, step.restriction[0].on_property
        yield node, step.restriction[0].filler, object_
        if step.path:
            yield subject, "/".join(step.path), node


def _in_join_order(pattern: Pattern) -> list[Triple]:
    """From the most telling triple outwards, with each check as soon as it can be made."""
    ends = ("?n0", f"?n{pattern.last}")

    def as_anchor(triple: Triple) -> tuple[bool, bool, bool, bool]:
        subject, predicate, object_ = triple
        is_fixed = object_.startswith("<") and subject not in ends
        is_common = predicate in (owl.TYPE, owl.SUBCLASS_OF) or predicate in owl.OF_RESTRICTION
        is_guard = subject in ends and object_.startswith("<")
        return (
            "*" in predicate or predicate == ANY or object_.startswith('"'),
            is_guard,
            not is_fixed,
            is_common,
        )

    left = list(_triples(pattern))
    ordered = [min(left, key=as_anchor)]
    left.remove(ordered[0])
    while left:
        bound = {term for triple in ordered for term in triple if term.startswith("?")}
        joined = [triple for triple in left if bound.intersection(triple)]
        ordered.append(
            min(joined, key=lambda t: (t[0] not in bound, t[2][0] == "?" and t[2] not in bound))
        )
        left.remove(ordered[-1])
    return ordered
