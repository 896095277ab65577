"""Cardinality estimates for the join order, from capped counts and small samples of the data.

Averages mislead here, because `rdfs:subClassOf` leads from one class to two rows and from another
to thousands. So each join is tried on a sample of the very nodes that it will meet.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from owlnets.query.syntax import (
    Clause,
    Element,
    Filter,
    Group,
    Path,
    Select,
    Triple,
    Union,
    Values,
    bound,
    children,
    is_variable,
)

# The number of rows of each SELECT, or None if the source will not tell.
RowCounter = Callable[[Sequence[Select]], list[int] | None]

SAMPLE_ROWS = 24
# A count stops at a cap, and the next cap is tried only where the order depends on it.
COUNT_CAPS = (1_500, 30_000, 600_000)
# A count that reached its cap is taken as this many times the cap.
CAPPED_COUNT_FACTOR = 4
# A count of zero is smoothed to this. With 0, every later join would cost nothing, and their order
# would be arbitrary.
PSEUDO_COUNT = 0.5
UNKNOWN_SIZE = 1e6
# A filter that keeps less than this share of the rows is worth starting from.
SELECTIVE = 0.2
MAX_PROBES = 80


class Fanout(NamedTuple):
    """Per input row: the rows that a join finds, and those that the checks after it keep."""

    found: float
    kept: float


class JoinProbe(NamedTuple):
    """A join whose fan-out is to be measured on a sample.

    `lineage` is the chain of patterns that binds its `known` variables, and `done` the whole plan
    so far. `checks` are the patterns and filters that can be tested right after it.
    """

    element: Element
    known: frozenset[str]
    lineage: tuple[Element, ...]
    done: tuple[Element, ...]
    checks: tuple[Element, ...]


def as_lateral(element: Element) -> Clause:
    """Wrap the element in LATERAL, which makes the engine run it once for each row so far."""
    return Clause("LATERAL", element if isinstance(element, Group) else Group((element,)))


@dataclass
class Estimator:
    """`lateral` and `joins_samples` are as in `sources.dialects.Dialect`. Each count is cached."""

    count: RowCounter
    lateral: bool
    joins_samples: bool = True
    may_repeat: bool = False
    _graph: Clause | None = None
    # For each shape of pattern, its count and the cap that was used.
    _sizes: dict[tuple[object, ...], tuple[int, int]] = field(default_factory=dict)
    _fanouts: dict[tuple[Element, frozenset[str]], Fanout] = field(default_factory=dict)

    def within(self, graph: Clause) -> Estimator:
        return Estimator(self.count, self.lateral, self.joins_samples, False, graph)

    @property
    def takes_sub_selects(self) -> bool:
        """True for Oxigraph, except in `GRAPH ?g`, where it lets a sub-select match any graph."""
        return self.lateral and not (self._graph and is_variable(self._graph.term))

    def deduplicated(self, triple: Triple) -> Element:
        """A triple in two graphs would double the rows at each join, so its repeats are dropped."""
        if self.may_repeat and self.lateral and not isinstance(triple.predicate, Path):
            return distinct_matches(triple) if triple.variables else triple
        return triple

    def count_up_to(self, cap: int, elements: Iterable[Element]) -> None:
        """Count the patterns' matches up to `cap`, in one request. Exact counts are not redone."""
        leading = (each for element in elements for each in _leading_triples(element))
        triples = {_shape(each): each for each in leading if _is_countable(each)}
        counted = ((shape, *self._sizes.get(shape, (0, 0))) for shape in triples)
        unsettled = [shape for shape, rows, old_cap in counted if rows == old_cap < cap]
        selects = [self._select((triples[shape],), cap) for shape in unsettled]
        if selects and (counts := self.count(selects)):
            self._sizes |= {shape: (n, cap) for shape, n in zip(unsettled, counts, strict=True)}

    def counted(self, element: Element) -> float:
        """A pattern's raw count, which may have stopped at a cap."""
        return self._sizes.get(_shape(element), (UNKNOWN_SIZE,))[0]

    def size(self, element: Element) -> float:
        """The estimated number of rows of the element on its own."""
        match element:
            case Triple() if _shape(element) in self._sizes:
                rows, cap = self._sizes[_shape(element)]
                return max(rows, PSEUDO_COUNT) * (CAPPED_COUNT_FACTOR if rows == cap else 1)
            case Triple():
                # This only ranks what has no count: fewer variables first, and a path last.
                unknowns = len(element.variables) + isinstance(element.predicate, Path)
                return UNKNOWN_SIZE * 100**unknowns
            case Values():
                return len(element.rows)
            case Select():
                return min(element.limit or COUNT_CAPS[0], COUNT_CAPS[0])
            case Union():
                return sum(map(self.size, element.alternatives))
            case Clause(keyword="GRAPH"):
                return self.size(element.group)
            case Group():
                return min(map(self.size, element.elements), default=1)
        return UNKNOWN_SIZE

    def selectivity(self, element: Element, filters: Sequence[Filter], affordable: int) -> float:
        """The share of a pattern's rows that pass the filters.

        If a first sample shows a small share, it is measured again on up to `affordable` rows.
        """
        if not (filters and isinstance(element, Triple) and _is_countable(element)):
            return 1
        for cap in sorted({COUNT_CAPS[0], max(COUNT_CAPS[0], affordable)}):
            sample = self._select((element,), cap)
            rows, kept = self.count([sample, self._select((sample, *filters), None)]) or (1, 1)
            if rows < cap or kept >= SELECTIVE * rows:
                break
        return max(kept, PSEUDO_COUNT) / max(rows, 1)

    def fanout(self, element: Element, known: frozenset[str]) -> Fanout:
        """The measured fan-out, or else a guess."""
        guess = _guessed_fanout(element, known)
        return self._fanouts.get((element, known & bound(element)), Fanout(guess, guess))

    def sample_joins(self, probes: Iterable[JoinProbe], rows: float) -> None:
        """Measure the fan-out of these joins, in one request. The plan so far has `rows` rows."""
        selects: dict[tuple[Element, frozenset[str]], list[Select]] = {}
        for probe in probes:
            key = (probe.element, probe.known)
            if key not in self._fanouts and len(self._fanouts) + len(selects) < MAX_PROBES:
                selects[key] = (
                    self._sample_queries(probe)
                    if self.joins_samples
                    else self._unsampled_queries(probe, rows)
                )
        selects = {key: queries for key, queries in selects.items() if queries}
        results = (
            self.count([each for queries in selects.values() for each in queries])
            if selects
            else None
        )
        if not results:
            return
        counts = iter(results)
        for key, queries in selects.items():
            before, found, *checked = (next(counts) for _ in queries)
            if not self.joins_samples and found == COUNT_CAPS[0]:
                found = int(max(CAPPED_COUNT_FACTOR * found, before * _guessed_fanout(*key)))
            kept = checked[0] if checked else found
            self._fanouts[key] = Fanout(
                *(max(n, PSEUDO_COUNT) / max(before, 1) for n in (found, kept))
            )

    def _sample_queries(self, probe: JoinProbe) -> list[Select]:
        """The queries to count: a sample of the input, its join, and what the checks keep."""
        sample: list[Select] = []
        for step, following in zip(probe.lineage, (*probe.lineage[1:], probe.element), strict=True):
            onward = bound(step) & bound(following)
            passed = (
                each
                for each in probe.done
                if isinstance(each, Triple) and set(each.variables) == onward and each is not step
            )
            rows = self._select((*sample, step), COUNT_CAPS[0])
            sample = [self._select((rows, *passed), SAMPLE_ROWS, onward)]
        found = self._select((*sample, probe.element), COUNT_CAPS[0])
        checked = [self._select((found, *probe.checks), None)] if probe.checks else []
        return [*sample, found, *checked]

    def _unsampled_queries(self, probe: JoinProbe, rows: float) -> list[Select]:
        """For engines that miscount samples: the whole input and its join, if they are small."""
        joined = (*probe.lineage, probe.element)
        if rows >= COUNT_CAPS[0] or any(map(_joins_by_path, joined)):
            return []
        return [self._select(probe.lineage, COUNT_CAPS[0]), self._select(joined, COUNT_CAPS[0])]

    def _select(
        self, elements: Sequence[Element], limit: int | None, projected: set[str] | None = None
    ) -> Select:
        placed: list[Element] = []
        for element in elements:
            if isinstance(element, Triple):
                in_graph = self._graph and replace(self._graph, group=Group((element,)))
                element = in_graph or self.deduplicated(element)
                element = as_lateral(element) if placed and self.lateral else element
            placed.append(element)
        where = Group(tuple(placed))
        return Select(where, tuple(sorted(projected or bound(where))), limit=limit)


def distinct_matches(triple: Triple) -> Select:
    return Select(Group((triple,)), tuple(dict.fromkeys(triple.variables)), distinct=True)


def _leading_triples(element: Element) -> list[Triple]:
    if isinstance(element, Union | Group):
        return [each for child in children(element) for each in _leading_triples(child)]
    return [element] if isinstance(element, Triple) else []


def _is_countable(triple: Triple) -> bool:
    """A path between two variables starts from every node, which no LIMIT makes cheap."""
    return bool(triple.variables) and not _joins_by_path(triple)


def _joins_by_path(element: Element) -> bool:
    if not isinstance(element, Triple):
        return False
    return isinstance(element.predicate, Path) and len(element.variables) == 2


def _shape(element: Element) -> tuple[object, ...]:
    """Patterns that differ only in the names of their variables have one count."""
    if not isinstance(element, Triple):
        return ()
    terms = (element.subject, element.predicate, element.object)
    return tuple(None if is_variable(term) else term for term in terms)


def _guessed_fanout(element: Element, known: frozenset[str]) -> float:
    """Output rows per input row, for a join that has not been sampled."""
    if isinstance(element, Union):
        return sum(_guessed_fanout(each, known) for each in element.alternatives)
    return min((_guessed_matches(each, known) for each in _leading_triples(element)), default=1)


def _guessed_matches(triple: Triple, known: frozenset[str]) -> float:
    """A subject has few objects, and an object may have many subjects. Only the ranks matter."""
    has_subject, has_object = (
        end in known or not is_variable(end) for end in (triple.subject, triple.object)
    )
    by_ends = {(True, True): 1, (True, False): 2, (False, True): 10, (False, False): UNKNOWN_SIZE}
    has_open_predicate = (
        isinstance(triple.predicate, Path) or triple.predicate in set(triple.variables) - known
    )
    return by_ends[has_subject, has_object] * (3 if has_open_predicate else 1)
