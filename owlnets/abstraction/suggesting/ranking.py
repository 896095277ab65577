"""Which kinds of link are worth a network, and why each of the others is not."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from owlnets.abstraction.suggesting import words
from owlnets.abstraction.suggesting.categories import Categories
from owlnets.abstraction.suggesting.graph import PROVENANCE
from owlnets.abstraction.suggesting.naming import mostly
from owlnets.abstraction.suggesting.nodes import Nodes
from owlnets.abstraction.suggesting.paths import LinkType, side

# The lowest tier, for a leg such as a role or a unit.
_QUALIFYING = 5


class Rank(IntEnum):
    MAIN = 0
    HIERARCHY = 1
    SECONDARY = 2
    BOOKKEEPING = 3


@dataclass(frozen=True)
class Verdict:
    """`beside` is the better kind that the `reason` ends by naming."""

    rank: Rank
    reason: str = ""
    beside: LinkType | None = None


def judge(
    link_types: Sequence[LinkType], nodes: Nodes, categories: Categories
) -> dict[LinkType, Verdict]:
    judging = _Judge(nodes, categories)
    verdicts = {link_type: judging.alone(link_type) for link_type in link_types}
    if all(verdict.rank != Rank.MAIN for verdict in verdicts.values()):
        verdicts |= dict.fromkeys(judging.last_resort(verdicts), Verdict(Rank.MAIN))
    main: list[LinkType] = []
    for link_type in sorted(
        (k for k in link_types if verdicts[k].rank == Rank.MAIN), key=judging.merit
    ):
        if better := next((each for each in main if judging.qualifies(link_type, each)), None):
            verdicts[link_type] = Verdict(Rank.SECONDARY, "a detail of", better)
            if link_type.shape.turn and not set(link_type.shape.steps) & set(better.shape.steps):
                del verdicts[link_type]  # from one detail to another
        else:
            main.append(link_type)
    kept: list[LinkType] = []
    for link_type in sorted(main, key=judging.directness):
        if same := next((each for each in kept if judging.repeats(link_type, each)), None):
            verdicts[link_type] = Verdict(Rank.SECONDARY, "repeats", same)
        else:
            kept.append(link_type)
    return verdicts


class _Judge:
    def __init__(self, nodes: Nodes, categories: Categories) -> None:
        self._nodes, self._graph, self._categories = nodes, nodes.graph, categories
        self._merits: dict[LinkType, tuple[int, bool, int]] = {}
        self._hubs: dict[LinkType, set[str]] = {}
        self._unordered: dict[LinkType, set[frozenset[str]]] = {}

    def alone(self, link_type: LinkType) -> Verdict:
        shape, nodes = link_type.shape, self._nodes
        self._hubs[link_type] = link_type.at(shape.hub) if shape.hub else set()
        self._unordered[link_type] = set(map(frozenset, link_type.pairs))
        if reason := (
            self._by_words(link_type) or self._by_spread(link_type) or self._by_ends(link_type)
        ):
            return Verdict(Rank.BOOKKEEPING, reason)
        if shape.steps[0].is_a or shape.steps[0].predicate in words.CLASSIFYING:
            return Verdict(Rank.HIERARCHY, "the class hierarchy")
        if any(mostly(node in nodes.connectors for node in link_type.at(end)) for end in (0, -1)):
            return Verdict(Rank.SECONDARY, "ends at a node that only joins others")
        if shape.turn and shape.hops[shape.turn - 1][1] and not self._always_meet(link_type):
            return Verdict(Rank.SECONDARY, "the two only share a node")
        is_owned = mostly(map(self._graph.incoming.get, self._hubs[link_type]))
        if shape.turn and is_owned and self._tier(link_type) == _QUALIFYING:
            return Verdict(Rank.SECONDARY, "joins two details")
        return Verdict(Rank.MAIN)

    def last_resort(self, verdicts: Mapping[LinkType, Verdict]) -> list[LinkType]:
        """With nothing better: the hierarchy, or else what only sounded like provenance."""
        hierarchies = [
            link_type for link_type, each in verdicts.items() if each.rank == Rank.HIERARCHY
        ]
        sourced = [link_type for link_type, each in verdicts.items() if each.reason == PROVENANCE]
        return hierarchies or [
            link_type
            for link_type in sourced
            if self._is_named(link_type) and not self._by_spread(link_type)
        ]

    def _is_named(self, link_type: LinkType) -> bool:
        return all(mostly(map(self._nodes.naming, link_type.at(end)), 0.5) for end in (0, -1))

    def _by_words(self, link_type: LinkType) -> str | None:
        shape, path = link_type.shape, link_type.paths[0]
        for place in shape.core:
            step, ahead = shape.hops[place]
            reason = self._nodes.is_record(step.predicate)
            if reason and not self._nodes.is_side(step, path[place if ahead else place + 1]):
                return reason
            is_typing = step.predicate in words.INSTANCE_OF or step in self._categories.classifying
            if is_typing and step.predicate not in words.CLASSIFYING - words.INSTANCE_OF:
                return "says what kind of thing it is"
        named = (relation for marks in shape.marks for _, relation in marks.relation)
        return next(filter(None, map(self._nodes.is_record, named)), None)

    def _by_ends(self, link_type: LinkType) -> str | None:
        """An end may be a mere record, or a part of the other end's description."""
        graph, nodes, steps = self._graph, self._nodes, link_type.shape.steps
        sources, targets = link_type.at(0), link_type.at(-1)
        said = {graph.last_word(step.predicate) for step in steps}
        kinds = [set(map(self._categories.of, end)) for end in (sources, targets)]
        if said & words.CITING and kinds[0].isdisjoint(kinds[1]):
            return PROVENANCE
        if not nodes.labels or any(step.restriction or step.is_a for step in steps):
            return None
        if said & words.MAKING and not any(map(nodes.naming, sources)):
            return PROVENANCE
        reasons = Counter(map(self._why_mentioned, sources))
        if (reason := reasons.most_common(1)[0][0]) and reasons[reason] >= 0.8 * len(sources):
            return reason
        is_name = graph.last_word(steps[-1].predicate) in words.LABEL | words.IDENTIFIER
        are_parts = len(link_type.shape.hops) == 1 and all(
            len(graph.incoming[node]) == 1
            and graph.values.get(node)
            and not graph.links.get(node)
            and (is_name or not nodes.naming(node))
            for node in targets
        )
        if are_parts and len(targets) >= 3 and mostly(map(nodes.naming, sources)):
            return "only describes its source"
        return None

    def _why_mentioned(self, node: str) -> str | None:
        """For an unnamed node to which nothing but bookkeeping leads."""
        arcs = self._graph.incoming.get(node, ())
        reasons = {
            None if self._nodes.is_side(step, start) else self._nodes.is_record(step.predicate)
            for step, start in arcs
        }
        return reasons.pop() if len(reasons) == 1 and not self._nodes.naming(node) else None

    def _by_spread(self, link_type: LinkType) -> str | None:
        """An end that nearly all concepts share tells nothing about any of them."""
        shape, total = link_type.shape, len(link_type.pairs)
        is_taxon = self._graph.words(shape.steps[-1].predicate) & words.TAXON
        if is_taxon and 2 * len(link_type.at(-1)) <= max(total, 2):
            return "the taxon"
        if link_type.is_two_way or total < 3 or shape.steps[0].is_a:
            return None
        for end in (1, 0):
            uses = Counter(pair[end] for pair in link_type.pairs)
            others = link_type.at(end - 1)
            is_common = len(others) >= 0.6 * self._population(others)
            is_one = max(uses.values()) >= 0.9 * total
            is_few = len(uses) <= 3 and total >= 20 * len(uses) and total == len(others)
            if is_common and (is_one or is_few) and self._is_direct(link_type, end):
                return f"nearly all have the same {'target' if end else 'source'}"
        if self._points_outside(link_type):
            return "a cross-reference"
        is_plain = len(shape.hops) == 1 or not any(s.restriction or s.is_a for s, _ in shape.hops)
        is_one_to_one = len(link_type.at(0)) == len(link_type.at(-1)) == total and is_plain
        has_names = any(map(self._nodes.naming, link_type.at(0) | link_type.at(-1)))
        return (
            "pairs off unnamed records"
            if is_one_to_one and self._nodes.labels and not has_names
            else None
        )

    def _is_direct(self, link_type: LinkType, end: int) -> bool:
        """A model about one gene has it in every link, each time by a stand-in of its own."""
        return not link_type.at(-2 if end else 1) <= self._nodes.stand_ins

    def _population(self, concepts: set[str]) -> int:
        return sum(map(self._categories.size, set(map(self._categories.of, concepts))))

    def _points_outside(self, link_type: LinkType) -> bool:
        """Whether named things each point at an IRI of their own, of which nothing else is said."""
        graph, targets = self._graph, link_type.at(-1)
        return (
            link_type.shape.hops == ((link_type.shape.steps[0], True),)
            and not link_type.shape.steps[0].restriction
            and len(targets) >= 0.95 * len(link_type.pairs)
            and mostly(map(self._nodes.naming, link_type.at(0)))
            and not any(
                graph.values.get(node) or graph.links.get(node) or graph.parents.get(node)
                for node in targets
            )
        )

    def _always_meet(self, link_type: LinkType) -> bool:
        """Two drugs meet at every interaction, but two people at an address only now and then."""
        step = link_type.shape.steps[0]
        reached = sum(
            any(each == step for each, _ in self._graph.incoming.get(node, ()))
            for node in self._nodes.connectors
        )
        is_owned = (
            any(self._nodes.legs(hub) for hub in self._hubs[link_type]) and not link_type.is_two_way
        )
        return len(self._hubs[link_type]) >= 0.6 * reached and not is_owned

    def merit(self, link_type: LinkType) -> tuple[int, bool, int]:
        """Less for the kind that an inner node with many legs is most likely there to state."""
        if link_type not in self._merits:
            variety = min(len(link_type.at(0)), len(link_type.at(-1)))
            self._merits[link_type] = self._tier(link_type), not self._is_named(link_type), -variety
        return self._merits[link_type]

    def _tier(self, link_type: LinkType) -> int:
        shape, hub = link_type.shape, link_type.shape.hub
        if hub is None:
            return 0
        before, after = shape.hops[hub - 1][0], shape.hops[hub][0]
        legs = (before, after) if shape.turn else (after,)
        if before != after and any(
            self._graph.last_word(leg.predicate) in words.QUALIFIER for leg in legs
        ):
            return _QUALIFYING
        if not shape.turn:
            # As in Wikidata and schema.org, the value comes by the property that led here.
            return (
                0 if words.local_name(before.predicate) == words.local_name(after.predicate) else 2
            )
        if side(self._nodes, before) * side(self._nodes, after) < 0:
            return 0
        if before == after:
            per_hub = Counter(path[hub] for path in link_type.paths)
            return 1 if mostly(count <= 2 for count in per_hub.values()) else 4
        ends = [set(map(self._categories.of, link_type.at(end))) for end in (0, -1)]
        return 1 if ends[0] == ends[1] != {None} else 3

    def qualifies(self, link_type: LinkType, better: LinkType) -> bool:
        """Whether the kind runs through the inner nodes of a better one, by a lesser leg."""
        hubs, theirs = self._hubs[link_type], self._hubs[better]
        if not hubs or not theirs or link_type.shape == better.shape:
            return False
        if (
            not link_type.shape.turn
            and better.shape.turn
            and link_type.shape.steps[-1] in better.shape.steps
        ):
            return False  # a pathway, to those that take part in its reactions
        tier, is_unnamed, variety = self.merit(link_type)
        best_tier, best_is_unnamed, best_variety = self.merit(better)
        is_narrow = tier > 0 and 3 * abs(variety) < abs(best_variety)
        if len(hubs & theirs) < 0.5 * len(hubs):
            is_nearby = len(hubs & better.inner) >= 0.5 * len(hubs)
            return is_nearby and is_narrow and abs(variety) <= 5
        is_optional = tier > 1 and len(hubs) < 0.6 * len(theirs)
        return (tier, is_unnamed) != (best_tier, best_is_unnamed) or is_narrow or is_optional

    def directness(self, link_type: LinkType) -> tuple[int, int, int]:
        """Of two that say the same, the fuller is kept, then the shorter, then many to one."""
        return -len(self._unordered[link_type]), len(link_type.shape.hops), -len(link_type.at(0))

    def repeats(self, link_type: LinkType, other: LinkType) -> bool:
        """Whether it gives the other's pairs again: by the same relation, or by its inverse."""
        own, theirs = self._unordered[link_type], self._unordered[other]
        if not own <= theirs:
            return False
        if self._relation(link_type) == self._relation(other):
            return True
        if link_type.inner and link_type.inner <= other.inner and self._is_twin(link_type, other):
            return True
        is_inverse = link_type.pairs.isdisjoint(other.pairs)
        is_shortcut = len(link_type.shape.core) != len(other.shape.core)
        return len(own) >= 3 and len(own) >= 0.8 * len(theirs) and (is_inverse or is_shortcut)

    def _is_twin(self, link_type: LinkType, other: LinkType) -> bool:
        """Whether it passes the very same nodes, by properties that stand beside the other's."""
        paths = {*other.paths, *(path[::-1] for path in other.paths if other.shape.turn)}
        is_joined = link_type.inner <= self._nodes.connectors
        return is_joined and paths.issuperset(link_type.paths)

    def _relation(self, link_type: LinkType) -> tuple[str, ...]:
        named = [relation for marks in link_type.shape.marks for _, relation in marks.relation]
        predicates = [step.predicate for step in link_type.shape.steps]
        if link_type.shape.turn and not named:
            predicates += [name for marks in link_type.shape.marks for _, name in marks.constants]
        return tuple(dict.fromkeys(map(words.local_name, named or predicates)))
