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
Counter = Callable[[Sequence[Select]], list[int] | None]

SAMPLE_ROWS = 24
# A count stops at a cap, and the next cap is tried only where the order depends on it.
COUNT_CAPS = (1_500, 30_000, 600_000)
# A count that reached its cap is taken as this many times the cap.
BEYOND_CAP = 4
# A count of none is taken as this, for what a larger sample might have found. With 0, all that
# follows would cost nothing, and so be left in any order.
NEARLY_NONE = 0.5
UNKNOWN_SIZE = 1e6
# A filter that keeps less than this share of the rows is worth starting from.
SELECTIVE = 0.2
MAX_TRIALS = 80


class Growth(NamedTuple):
    """For each row so far: the rows that a join finds, and those that the checks after it keep."""

    found: float
    kept: float


class Trial(NamedTuple):
    """A join to try. `trail` leads to its `known` variables, through the patterns in `done`.

    `checks` are the patterns and filters that can be tested once it is made.
    """

    element: Element
    known: frozenset[str]
    trail: tuple[Element, ...]
    done: tuple[Element, ...]
    checks: tuple[Element, ...]


def as_lateral(element: Element) -> Clause:
    """The element, to be run once for each row so far."""
    return Clause("LATERAL", element if isinstance(element, Group) else Group((element,)))


@dataclass
class Estimator:
    """`lateral` and `joins_samples` are as in `sources.dialects.Dialect`. Each count is cached."""

    count: Counter
    lateral: bool
    joins_samples: bool = True
    may_repeat: bool = False
    _graph: Clause | None = None
    # For each shape of pattern, its count and the cap that was used.
    _sizes: dict[tuple[object, ...], tuple[int, int]] = field(default_factory=dict)
    _growths: dict[tuple[Element, frozenset[str]], Growth] = field(default_factory=dict)

    def within(self, graph: Clause) -> Estimator:
        return Estimator(self.count, self.lateral, self.joins_samples, False, graph)

    @property
    def takes_sub_selects(self) -> bool:
        """On Oxigraph, but not in `GRAPH ?g`, where it lets a sub-select match in any graph."""
        return self.lateral and not (self._graph and is_variable(self._graph.term))

    def matched_once(self, triple: Triple) -> Element:
        """A triple in two graphs would double the rows at each join, so its repeats are dropped."""
        if self.may_repeat and self.lateral and not isinstance(triple.predicate, Path):
            return distinct_matches(triple) if triple.variables else triple
        return triple

    def count_up_to(self, cap: int, elements: Iterable[Element]) -> None:
        """Counts, in one request, the patterns that no lower cap has settled."""
        leading = (each for element in elements for each in _leading_triples(element))
        triples = {_shape(each): each for each in leading if _is_countable(each)}
        counted = ((shape, *self._sizes.get(shape, (0, 0))) for shape in triples)
        unsettled = [shape for shape, rows, old_cap in counted if rows == old_cap < cap]
        selects = [self._select((triples[shape],), cap) for shape in unsettled]
        if selects and (counts := self.count(selects)):
            self._sizes |= {shape: (n, cap) for shape, n in zip(unsettled, counts, strict=True)}

    def counted(self, element: Element) -> float:
        """The rows that were counted for a pattern, with no allowance for a cap."""
        return self._sizes.get(_shape(element), (UNKNOWN_SIZE,))[0]

    def size(self, element: Element) -> float:
        """The rows of an element by itself, by the counts so far."""
        match element:
            case Triple() if _shape(element) in self._sizes:
                rows, cap = self._sizes[_shape(element)]
                return max(rows, NEARLY_NONE) * (BEYOND_CAP if rows == cap else 1)
            case Triple():
                # This only ranks what has no count: fewer variables first, and a path last.
                freedom = len(element.variables) + isinstance(element.predicate, Path)
                return UNKNOWN_SIZE * 100**freedom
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

    def share_kept(self, element: Element, filters: Sequence[Filter], affordable: int) -> float:
        """The share of a pattern's rows that filters keep. If it looks small, more are tried."""
        if not (filters and isinstance(element, Triple) and _is_countable(element)):
            return 1
        for cap in sorted({COUNT_CAPS[0], max(COUNT_CAPS[0], affordable)}):
            sample = self._select((element,), cap)
            rows, kept = self.count([sample, self._select((sample, *filters), None)]) or (1, 1)
            if rows < cap or kept >= SELECTIVE * rows:
                break
        return max(kept, NEARLY_NONE) / max(rows, 1)

    def growth(self, element: Element, known: frozenset[str]) -> Growth:
        """As a trial showed it, or else a guess."""
        guess = _guessed_growth(element, known)
        return self._growths.get((element, known & bound(element)), Growth(guess, guess))

    def try_joins(self, trials: Iterable[Trial], rows: float) -> None:
        """Measures, in one request, the growth of these joins after a plan that has `rows`."""
        selects: dict[tuple[Element, frozenset[str]], list[Select]] = {}
        for trial in trials:
            key = (trial.element, trial.known)
            if key not in self._growths and len(self._growths) + len(selects) < MAX_TRIALS:
                selects[key] = (
                    self._on_sample(trial) if self.joins_samples else self._whole(trial, rows)
                )
        selects = {key: some for key, some in selects.items() if some}
        answers = (
            self.count([each for some in selects.values() for each in some]) if selects else None
        )
        if not answers:
            return
        counts = iter(answers)
        for key, some in selects.items():
            before, found, *checked = (next(counts) for _ in some)
            if not self.joins_samples and found == COUNT_CAPS[0]:
                found = int(max(BEYOND_CAP * found, before * _guessed_growth(*key)))
            kept = checked[0] if checked else found
            self._growths[key] = Growth(
                *(max(n, NEARLY_NONE) / max(before, 1) for n in (found, kept))
            )

    def _on_sample(self, trial: Trial) -> list[Select]:
        """A sample of the rows so far; what the join finds for it; and what the checks keep."""
        sample: list[Select] = []
        for step, following in zip(trial.trail, (*trial.trail[1:], trial.element), strict=True):
            onward = bound(step) & bound(following)
            passed = (
                each
                for each in trial.done
                if isinstance(each, Triple) and set(each.variables) == onward and each is not step
            )
            rows = self._select((*sample, step), COUNT_CAPS[0])
            sample = [self._select((rows, *passed), SAMPLE_ROWS, onward)]
        found = self._select((*sample, trial.element), COUNT_CAPS[0])
        checked = [self._select((found, *trial.checks), None)] if trial.checks else []
        return [*sample, found, *checked]

    def _whole(self, trial: Trial, rows: float) -> list[Select]:
        """Where samples do not work: all rows before and after the join, while they are few."""
        joined = (*trial.trail, trial.element)
        if rows >= COUNT_CAPS[0] or any(map(_joins_by_path, joined)):
            return []
        return [self._select(trial.trail, COUNT_CAPS[0]), self._select(joined, COUNT_CAPS[0])]

    def _select(
        self, elements: Sequence[Element], limit: int | None, shown: set[str] | None = None
    ) -> Select:
        placed: list[Element] = []
        for element in elements:
            if isinstance(element, Triple):
                in_graph = self._graph and replace(self._graph, group=Group((element,)))
                element = in_graph or self.matched_once(element)
                element = as_lateral(element) if placed and self.lateral else element
            placed.append(element)
        where = Group(tuple(placed))
        return Select(where, tuple(sorted(shown or bound(where))), limit=limit)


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


def _guessed_growth(element: Element, known: frozenset[str]) -> float:
    """Rows for each row, where no sample tells."""
    if isinstance(element, Union):
        return sum(_guessed_growth(each, known) for each in element.alternatives)
    return min((_guessed_matches(each, known) for each in _leading_triples(element)), default=1)


def _guessed_matches(triple: Triple, known: frozenset[str]) -> float:
    """A subject has few objects, and an object may have many subjects. Only the ranks matter."""
    has_subject, has_object = (
        end in known or not is_variable(end) for end in (triple.subject, triple.object)
    )
    by_ends = {(True, True): 1, (True, False): 2, (False, True): 10, (False, False): UNKNOWN_SIZE}
    is_open = (
        isinstance(triple.predicate, Path) or triple.predicate in set(triple.variables) - known
    )
    return by_ends[has_subject, has_object] * (3 if is_open else 1)
