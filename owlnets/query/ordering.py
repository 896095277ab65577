"""Choose the order of joins, from counts on small samples of the data.

Averages mislead here, because `rdfs:subClassOf` leads from one class to two rows and from another to thousands. So each
step is tried on a sample of the very nodes that it will meet. A few starting points race; the cheapest plan wins.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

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
    is_variable,
)

# The number of rows of each SELECT, or None if the source will not tell.
Counter = Callable[[Sequence[Select]], list[int] | None]

SAMPLE_ROWS = 24
COUNT_CAPS = (1_500, 30_000, 600_000)
RACING_STARTS = 6
SELECTIVE = 0.2
MAX_TRIED_STEPS = 80
MAX_TRAIL = 10
UNKNOWN_SIZE = 1e6


@dataclass(frozen=True)
class Context:
    """What is bound at a point of a plan. A variable's trail is the run of patterns that first led to it."""

    certain: frozenset[str] = frozenset()
    possible: frozenset[str] = frozenset()
    trails: Mapping[str, tuple[Element, ...]] = field(default_factory=dict)

    def trail_to(self, element: Element) -> tuple[Element, ...] | None:
        """Patterns that give a sample of the rows which the element will extend, if there are such."""
        shared = sorted(bound(element) & self.certain)
        if not isinstance(element, Triple | Values) or len(shared) > 1:
            return None
        return self.trails.get(shared[0]) if shared else ()

    def after(self, element: Element) -> Context:
        fresh, trail = bound(element, always=True) - self.certain, self.trail_to(element)
        led = (
            dict.fromkeys(fresh, (*trail, element))
            if trail is not None and len(trail) < MAX_TRAIL
            else {}
        )
        return Context(self.certain | fresh, self.possible | bound(element), {**self.trails, **led})


def pinned(element: Element) -> Clause:
    """The element, to be run once for each row so far."""
    return Clause("LATERAL", element if isinstance(element, Group) else Group((element,)))


@dataclass(frozen=True)
class _Join:
    element: Element
    variables: frozenset[str]
    # Orders ties without regard to the user's order.
    spelling: str


# A join, the rows that it finds for each row so far, and how many of those the checks after it keep.
_Step = tuple[_Join, float, float]


@dataclass(frozen=True)
class _Plan:
    done: tuple[Element, ...]
    left: tuple[_Join, ...]
    context: Context
    rows: float = 1.0
    cost: float = 0.0


@dataclass
class Orderer:
    """`lateral` and `joins_samples` are as in `sources.dialects.Dialect`."""

    count: Counter
    lateral: bool
    joins_samples: bool = True
    may_repeat: bool = False
    _graph: Clause | None = None
    _sizes: dict[tuple[object, ...], tuple[int, int]] = field(default_factory=dict)
    _growths: dict[tuple[Element, frozenset[str]], tuple[float, float]] = field(
        default_factory=dict
    )

    def within(self, graph: Clause) -> Orderer:
        return Orderer(self.count, self.lateral, self.joins_samples, False, graph)

    @property
    def takes_sub_selects(self) -> bool:
        """Whether this is Oxigraph, and outside `GRAPH ?g`, where it lets a sub-select match in any graph."""
        return self.lateral and not (self._graph and is_variable(self._graph.term))

    def matched_once(self, triple: Triple) -> Element:
        """A triple that is in two graphs would double the rows at every join, so each pattern drops its repeats."""
        if not (self.may_repeat and self.lateral and triple.variables) or isinstance(
            triple.predicate, Path
        ):
            return triple
        return Select(Group((triple,)), tuple(dict.fromkeys(triple.variables)), distinct=True)

    def order(
        self, elements: Sequence[Element], filters: Sequence[Filter], context: Context
    ) -> Sequence[Element]:
        if len(elements) < 2:
            return elements
        if not self.lateral and (
            first := next((each for each in elements if isinstance(each, Select)), None)
        ):
            # Virtuoso runs a later sub-select once for each row, and then loses some of its groups.
            return [
                first,
                *self.order(
                    [each for each in elements if each is not first], filters, context.after(first)
                ),
            ]
        joins = (_Join(each, frozenset(bound(each)), _spelling(each)) for each in elements)
        empty = self._with_checks(
            _Plan((), tuple(sorted(joins, key=lambda join: join.spelling)), context)
        )
        if any(join.variables & context.certain for join in empty.left) or not empty.left:
            plans = [empty]
        else:
            plans = [
                self._advanced(empty, *start)
                for start in _unlike(self._starts(empty.left, filters))
            ]
        race = [(plan.cost, number, plan) for number, plan in enumerate(plans)]
        heapq.heapify(race)
        while race[0][2].left:
            _, number, plan = race[0]
            plan = self._advanced(plan, *self._best_step(plan, filters))
            heapq.heapreplace(race, (plan.cost, number, plan))
        return race[0][2].done

    def _advanced(self, plan: _Plan, join: _Join, found: float, kept: float) -> _Plan:
        """The plan after a join that finds so many rows for each row, of which the checks after it keep so many."""
        left = tuple(each for each in plan.left if each is not join)
        further = self._with_checks(
            _Plan((*plan.done, join.element), left, plan.context.after(join.element))
        )
        checks = len(left) - len(further.left)
        cost = plan.cost + plan.rows * (1 + found + (found + kept * (checks - 1) if checks else 0))
        return replace(further, rows=min(plan.rows * kept, 1e18), cost=cost)

    def _with_checks(self, plan: _Plan) -> _Plan:
        """A pattern that binds nothing new only removes rows, so it goes in at once: the rarest first."""
        checks = [join for join in plan.left if join.variables <= plan.context.certain]
        checks.sort(key=lambda join: self._sizes.get(_shape(join.element), (UNKNOWN_SIZE,))[0])
        left = tuple(join for join in plan.left if not join.variables <= plan.context.certain)
        return replace(plan, done=(*plan.done, *(join.element for join in checks)), left=left)

    def _best_step(self, plan: _Plan, filters: Sequence[Filter]) -> _Step:
        known = plan.context.certain
        options = [join for join in plan.left if _is_connected(join.element, known)]
        if not options:
            return self._starts(plan.left, filters)[0]
        self._try_steps(options, plan, filters)
        steps = []
        for join in options:
            guess = _guessed_growth(join.element, known)
            found, kept = self._growths.get((join.element, join.variables & known), (guess, guess))
            steps.append((join, found, kept))
        # The usual rank of a join: how much it grows the rows, for what it costs.
        return min(
            steps, key=lambda step: (step[2] - 1) / (1 + step[1]) if step[2] < 1 else _weight(step)
        )

    def _try_steps(self, options: Sequence[_Join], plan: _Plan, filters: Sequence[Filter]) -> None:
        trials: dict[tuple[Element, frozenset[str]], list[Select]] = {}
        for join in options:
            key, trail = (
                (join.element, join.variables & plan.context.certain),
                plan.context.trail_to(join.element),
            )
            if (
                trail
                and key not in self._growths
                and len(self._growths) + len(trials) < MAX_TRIED_STEPS
            ):
                trials[key] = (
                    self._trial(trail, join, plan, filters)
                    if self.joins_samples
                    else self._whole_trial(trail, join, plan)
                )
        trials = {key: trial for key, trial in trials.items() if trial}
        if trials and (
            answers := self.count([select for trial in trials.values() for select in trial])
        ):
            counts = iter(answers)
            for key, trial in trials.items():
                sampled, found, *checked = (next(counts) for _ in trial)
                if not self.joins_samples and found == COUNT_CAPS[0]:
                    found = int(max(4 * found, sampled * _guessed_growth(key[0], key[1])))
                # Half a row stands for what a larger sample might have found.
                kept = checked[0] if checked else found
                self._growths[key] = (
                    max(found, 0.5) / max(sampled, 1),
                    max(kept, 0.5) / max(sampled, 1),
                )

    def _trial(
        self, trail: tuple[Element, ...], join: _Join, plan: _Plan, filters: Sequence[Filter]
    ) -> list[Select]:
        """A sample of the rows so far; what the join finds for it; and what of that the checks after it keep."""
        sample: list[Select] = []
        for step, following in zip(trail, (*trail[1:], join.element), strict=True):
            onward = bound(step) & bound(following)
            passed = (
                each
                for each in plan.done
                if isinstance(each, Triple) and set(each.variables) == onward
            )
            rows = self._select((*sample, step), COUNT_CAPS[0])
            sample = [
                self._select(
                    (rows, *(each for each in passed if each is not step)), SAMPLE_ROWS, onward
                )
            ]
        found = self._select((*sample, join.element), COUNT_CAPS[0])
        triples = (
            each for each in plan.left if each is not join and isinstance(each.element, Triple)
        )
        checks = [each.element for each in triples if each.variables <= join.variables]
        checks += _filters_on(join, filters)
        return [*sample, found, *([self._select((found, *checks), None)] if checks else [])]

    def _whole_trial(self, trail: tuple[Element, ...], join: _Join, plan: _Plan) -> list[Select]:
        """Virtuoso miscounts a join with a sample. So count the rows before and after the join, while they are few."""
        if plan.rows >= COUNT_CAPS[0] or any(map(_joins_by_path, (*trail, join.element))):
            return []
        return [
            self._select(trail, COUNT_CAPS[0]),
            self._select((*trail, join.element), COUNT_CAPS[0]),
        ]

    def _select(
        self, elements: Sequence[Element], limit: int | None, shown: set[str] | None = None
    ) -> Select:
        placed: list[Element] = []
        for element in elements:
            if isinstance(element, Triple):
                element = (
                    replace(self._graph, group=Group((element,)))
                    if self._graph
                    else self.matched_once(element)
                )
                element = pinned(element) if placed and self.lateral else element
            placed.append(element)
        where = Group(tuple(placed))
        return Select(where, tuple(sorted(shown or bound(where))), limit=limit)

    def _starts(self, joins: Sequence[_Join], filters: Sequence[Filter]) -> list[_Step]:
        """The joins, smallest first. Counting goes on only until one is known to be the smallest."""
        for cap in COUNT_CAPS:
            self._count_up_to(cap, joins)
            if any(self._size(join.element) < cap for join in joins):
                break
        affordable = int(min(20 * min(self._size(join.element) for join in joins), COUNT_CAPS[-1]))
        shares = {id(join): self._share_kept(join, filters, affordable) for join in joins}
        # A search of all labels leaves few rows, so what the search itself costs must be known.
        self._count_up_to(COUNT_CAPS[-1], [join for join in joins if shares[id(join)] < SELECTIVE])
        sizes = ((join, self._size(join.element)) for join in joins)
        return sorted(((join, size, size * shares[id(join)]) for join, size in sizes), key=_weight)

    def _count_up_to(self, cap: int, joins: Sequence[_Join]) -> None:
        leading = (each for join in joins for each in _leading_triples(join.element))
        triples = {_shape(each): each for each in leading if _is_countable(each)}
        open_shapes = [
            shape
            for shape in triples
            if (size := self._sizes.get(shape, (0, 0)))[0] == size[1] < cap
        ]
        if open_shapes and (
            counts := self.count([self._select((triples[shape],), cap) for shape in open_shapes])
        ):
            self._sizes |= {
                shape: (rows, cap) for shape, rows in zip(open_shapes, counts, strict=True)
            }

    def _share_kept(self, join: _Join, filters: Sequence[Filter], affordable: int) -> float:
        """The share of a pattern's rows that its filters keep. If that is small at first, more rows are tried."""
        element = join.element
        if not (
            isinstance(element, Triple)
            and _is_countable(element)
            and (checks := _filters_on(join, filters))
        ):
            return 1
        for cap in sorted({COUNT_CAPS[0], max(COUNT_CAPS[0], affordable)}):
            sample = self._select((element,), cap)
            rows, kept = self.count([sample, self._select((sample, *checks), None)]) or (1, 1)
            if rows < cap or kept >= SELECTIVE * rows:
                break
        return max(kept, 0.5) / max(rows, 1)

    def _size(self, element: Element) -> float:
        match element:
            case Triple() if _shape(element) in self._sizes:
                rows, cap = self._sizes[_shape(element)]
                return max(rows, 0.5) * (4 if rows == cap else 1)
            case Triple():
                return UNKNOWN_SIZE * 100 ** (
                    len(element.variables) + isinstance(element.predicate, Path)
                )
            case Values():
                return len(element.rows)
            case Select():
                return min(element.limit or COUNT_CAPS[0], COUNT_CAPS[0])
            case Union():
                return sum(map(self._size, element.alternatives))
            case Clause(keyword="GRAPH"):
                return self._size(element.group)
            case Group():
                return min(map(self._size, element.elements), default=1)
        return UNKNOWN_SIZE


def _weight(step: _Step) -> float:
    """A row that is read and dropped costs far less than one that the later joins must extend."""
    _, found, kept = step
    return kept + (found - kept) / 20


def _filters_on(join: _Join, filters: Sequence[Filter]) -> list[Filter]:
    """Those that read only the join's variables, and no pattern."""
    simple = (
        each for each in filters if all(isinstance(part, str) for part in each.condition.parts)
    )
    return [
        each
        for each in simple
        if each.condition.variables and each.condition.variables <= join.variables
    ]


def _unlike(starts: Sequence[_Step]) -> list[_Step]:
    """The first few starts that bind different variables, and that are not far larger than the best."""
    most = max(COUNT_CAPS[0], 20 * _weight(starts[0]))
    by_variables = {
        start[0].variables: start for start in reversed(starts) if _weight(start) <= most
    }
    return sorted(by_variables.values(), key=lambda start: (_weight(start), start[0].spelling))[
        :RACING_STARTS
    ]


def _leading_triples(element: Element) -> list[Triple]:
    inside = (
        element.alternatives
        if isinstance(element, Union)
        else element.elements
        if isinstance(element, Group)
        else ()
    )
    return (
        [element]
        if isinstance(element, Triple)
        else [each for child in inside for each in _leading_triples(child)]
    )


def _is_countable(triple: Triple) -> bool:
    """A path between two variables starts from every node, which even a LIMIT does not make cheap."""
    return bool(triple.variables) and not _joins_by_path(triple)


def _joins_by_path(element: Element) -> bool:
    return (
        isinstance(element, Triple)
        and isinstance(element.predicate, Path)
        and len(element.variables) == 2
    )


def _shape(element: Element) -> tuple[object, ...]:
    if not isinstance(element, Triple):
        return ()
    return tuple(
        None if is_variable(term) else term
        for term in (element.subject, element.predicate, element.object)
    )


def _spelling(element: Element) -> str:
    return (
        f"{element.subject} {element.predicate} {element.object}"
        if isinstance(element, Triple)
        else "~"
    )


def _is_connected(element: Element, known: frozenset[str]) -> bool:
    if isinstance(element, Union):
        return all(_is_connected(each, known) for each in element.alternatives)
    return not known.isdisjoint(bound(element, always=True))


def _guessed_growth(element: Element, known: frozenset[str]) -> float:
    """Rows for each row, where no sample tells: a subject has few objects, and an object may have many subjects."""
    if isinstance(element, Union):
        return sum(_guessed_growth(each, known) for each in element.alternatives)
    growths = []
    for triple in _leading_triples(element):
        subject, object_ = (
            end in known or not is_variable(end) for end in (triple.subject, triple.object)
        )
        growth = 1 if subject and object_ else 2 if subject else 10 if object_ else UNKNOWN_SIZE
        growths.append(
            growth
            * (
                3
                if isinstance(triple.predicate, Path)
                or triple.predicate in set(triple.variables) - known
                else 1
            )
        )
    return min(growths, default=1)
