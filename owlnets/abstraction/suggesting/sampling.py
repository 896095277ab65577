"""Read a small source whole, and of a large one a sample that has some of every shape."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import TypeVar

import polars as pl

from owlnets import progress
from owlnets.abstraction.name_properties import LABELS
from owlnets.abstraction.suggesting import words
from owlnets.abstraction.suggesting.probing import COLUMNS, Probe, Triple
from owlnets.network import vocabulary
from owlnets.network.edge_types import is_iri
from owlnets.query import owl

READ_WHOLE = 250_000
ROUNDS, HIERARCHY_ROUNDS = 7, 6
# The first rounds look for new shapes. The others only finish the paths that were begun.
SEEDING_ROUNDS = 3
ANCHORS_IN_ROUND, ANCHORS_IN_QUERY, SEEDS_OF_ANCHOR = 120, 10, 20
NODES_IN_ROUND = 2_000
INCOMING_IN_ROUND, INCOMING_IN_QUERY, INCOMING_OF_NODE = 150, 30, 12

_OBJECT_PROPERTY = vocabulary.owl("ObjectProperty")
Item = TypeVar("Item")


@dataclass(frozen=True)
class Sample:
    """`unseen` are the IRIs that the triples point at, and whose own triples were not read."""

    triples: pl.DataFrame
    is_whole: bool
    unseen: frozenset[str] = frozenset()


def sample(probe: Probe) -> Sample:
    whole = probe.everything(READ_WHOLE if probe.is_local else probe.most_rows)
    return _Crawl(probe).run() if whole is None else Sample(whole, is_whole=True)


class _Crawl:
    """Starts from some uses of each predicate, class and restricted property, and follows them."""

    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._batch = NODES_IN_ROUND if probe.is_local else 250
        self._parts = [pl.DataFrame(schema=dict.fromkeys(COLUMNS, pl.String))]
        self._arcs: dict[str, dict[tuple[str, str], None]] = defaultdict(dict)
        self._predicates = dict.fromkeys([owl.TYPE, *sorted(probe.predicates(1_000))])
        self._described: set[str] = set()
        self._tried: set[tuple[Triple, ...]] = set()
        self._looked_into: set[str] = set()
        self._referrers: list[str] = []

    def run(self) -> Sample:
        with progress.task("Sampling the source", ROUNDS) as advance:
            for number in range(ROUNDS):
                if number < SEEDING_ROUNDS:
                    self._seed()
                self._describe(self._frontier(everything=number < SEEDING_ROUNDS))
                if number < SEEDING_ROUNDS:
                    self._look_into()
                advance(1)
            self._complete_meetings()
            for _ in range(HIERARCHY_ROUNDS):
                self._describe(self._fresh(self._classes()))
        nodes = sorted(filter(_can_be_asked, self._described))
        if owl.DENOTES in self._predicates:
            for batch in _batches(nodes, 2 * self._batch):
                self._parts.append(self._probe.pointing_at(batch, owl.DENOTES))
        triples = pl.concat(self._parts).unique()
        mentioned = pl.concat([triples["subject"], triples["object"]])
        iris = mentioned.filter(mentioned.str.starts_with("<"))
        return Sample(triples, False, frozenset(iris) - self._described)

    def _complete_meetings(self) -> None:
        """An unnamed node that leads nowhere can only be known by what points at it."""
        dead_ends = (
            node
            for node, arcs in self._arcs.items()
            if _can_be_asked(node)
            if all(p == owl.TYPE or (o.startswith('"') and p not in LABELS) for p, o in arcs)
            if not any(words.is_built_in(object_) for _, object_ in arcs)
        )
        for batch in _batches(list(islice(dead_ends, NODES_IN_ROUND // 2)), self._batch):
            triples = self._probe.pointing_at(batch)
            triples = triples.filter(pl.col("subject").str.starts_with("<"))
            self._parts.append(triples)
            self._referrers.extend(triples["subject"])
        self._describe(self._fresh(reversed(self._referrers)))

    def _add(self, triples: pl.DataFrame) -> None:
        self._parts.append(triples)
        for subject, predicate, object_ in triples.iter_rows():
            self._arcs[subject][predicate, object_] = None
            self._predicates.setdefault(predicate)
        self._described.update(triples["subject"])

    def _seed(self) -> None:
        fresh = (anchor for anchor in self._anchors() if anchor not in self._tried)
        anchors = list(dict.fromkeys(fresh))[:ANCHORS_IN_ROUND]
        self._tried.update(anchors)
        for batch in _batches(anchors, ANCHORS_IN_QUERY):
            triples, is_whole = self._probe.subjects(batch, SEEDS_OF_ANCHOR)
            self._add(triples)
            if not is_whole:  # the first anchors may have crowded out the others
                for anchor in batch[1:]:
                    self._add(self._probe.subjects([anchor], SEEDS_OF_ANCHOR // 4)[0])

    def _anchors(self) -> Iterator[tuple[Triple, ...]]:
        arcs = dict.fromkeys(arc for own in self._arcs.values() for arc in own)
        properties = [object_ for predicate, object_ in arcs if predicate == owl.ON_PROPERTY]
        properties += [s for s, own in self._arcs.items() if (owl.TYPE, _OBJECT_PROPERTY) in own]
        properties = list(filter(_can_be_asked, properties))
        linking = {p for p, o in arcs if not o.startswith('"')}
        only_values = {p for p, _ in arcs} - linking
        by_predicate = [
            (("?n0", predicate, "?value"),)
            for predicate in sorted([*self._predicates, *properties], key=only_values.__contains__)
            if _can_be_asked(predicate) and predicate not in _SYNTAX
        ]
        by_property = [
            (("?restriction", owl.ON_PROPERTY, name), ("?n0", "?link", "?restriction"))
            for name in properties
            if owl.ON_PROPERTY in self._predicates
        ]
        by_value = [
            (("?n0", predicate, value),)
            for predicate, value in [(owl.TYPE, _OBJECT_PROPERTY), *arcs]
            if predicate == owl.TYPE or words.of_iri(predicate) & words.RELATION
            if value != owl.RESTRICTION and _can_be_asked(predicate) and _can_be_asked(value)
        ]
        return _in_turn([by_predicate, by_property, by_value])

    def _frontier(self, everything: bool) -> list[str]:
        """What unnamed nodes point at comes first, since a path that stops there is lost."""
        urgent: list[str] = list(self._predicates)
        urgent += filter(None, map(words.wikibase_entity, self._predicates))
        later: dict[str, list[str]] = defaultdict(list)
        for arcs in self._arcs.values():
            is_named = any(predicate in LABELS for predicate, _ in arcs)
            for predicate, object_ in arcs:
                if not is_named or predicate in words.CLASSIFYING:
                    urgent.append(object_)
                else:
                    later[predicate].append(object_)
        wanted: Iterator[str] = chain(urgent, self._referrers)
        if everything:
            wanted = _in_turn([wanted, _in_turn(later.values())])
        return self._fresh(wanted)

    def _classes(self) -> Iterator[str]:
        arcs = (arc for own in self._arcs.values() for arc in own)
        return (object_ for predicate, object_ in arcs if predicate in words.CLASSIFYING)

    def _fresh(self, nodes: Iterable[str]) -> list[str]:
        unread = (node for node in dict.fromkeys(nodes) if node not in self._described)
        return list(islice(filter(_can_be_asked, unread), NODES_IN_ROUND))

    def _describe(self, nodes: list[str]) -> None:
        for batch in _batches(nodes, self._batch):
            triples, is_whole = self._probe.describe(batch)
            self._add(triples)
            if is_whole:
                self._described.update(batch)

    def _look_into(self) -> None:
        """Some nodes of each look are asked what points at them, which finds the rarer shapes."""
        alike = defaultdict(list)
        for node, arcs in self._arcs.items():
            if node not in self._looked_into and _can_be_asked(node):
                alike[frozenset(predicate for predicate, _ in arcs)].append(node)
        nodes = list(_in_turn(alike.values()))[:INCOMING_IN_ROUND]
        self._looked_into.update(nodes)
        for batch in _batches(nodes, INCOMING_IN_QUERY):
            found = self._probe.incoming(batch, INCOMING_OF_NODE)
            self._referrers.extend(found["subject"])
            self._predicates |= dict.fromkeys(found["predicate"])


# These are reached from the classes that they describe.
_SYNTAX = {*owl.OF_RESTRICTION, *owl.OF_CLASS_EXPRESSION, owl.FIRST, owl.REST}


def _can_be_asked(term: str) -> bool:
    return term.startswith("<") and is_iri(term[1:-1])


def _in_turn(groups: Iterable[Iterable[Item]]) -> Iterator[Item]:
    """The first of each group, then the second of each, and so on."""
    return (item for items in zip_longest(*groups) for item in items if item is not None)


def _batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
