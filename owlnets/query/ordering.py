"""Choose a join order: greedily from each of a few starts, of which the cheapest wins.

A plan is a chain of index look-ups, and its cost is the look-ups that it makes and the rows that
they read. A *join* binds a new variable. A *check* binds none, so it can only remove rows.
"""

from __future__ import annotations

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeGuard

from owlnets.query.estimates import (
    COUNT_CAPS,
    SELECTIVE,
    Estimator,
    Growth,
    Trial,
    distinct_matches,
)
from owlnets.query.syntax import Element, Filter, Path, Select, Triple, Union, Values, bound

RACING_STARTS = 6
MAX_TRAIL = 10
# A row that is kept costs about this many times one that is read and dropped, since every later
# join must extend it.
KEPT_ROW_COST = 20
# The rows that a check such as `?x rdfs:subClassOf* :root` reads for one value of ?x.
WALK_ROWS = 30


@dataclass(frozen=True)
class Context:
    """What is bound at a point of a plan. A variable's trail is the patterns that led to it."""

    certain: frozenset[str] = frozenset()
    possible: frozenset[str] = frozenset()
    trails: Mapping[str, tuple[Element, ...]] = field(default_factory=dict)

    def trail_to(self, element: Element) -> tuple[Element, ...] | None:
        """Patterns that give a sample of the rows which the element will extend, if any do."""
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


@dataclass(frozen=True)
class _Join:
    element: Element
    variables: frozenset[str]
    # Orders ties without regard to the user's order.
    spelling: str


class _Step(NamedTuple):
    join: _Join
    growth: Growth

    @property
    def weight(self) -> float:
        """What the step leaves for the later joins, and a little for what it reads in vain."""
        found, kept = self.growth
        return kept + (found - kept) / KEPT_ROW_COST

    @property
    def rank(self) -> float:
        """Lowest goes first: steps that shrink the rows, and then those that add fewest.

        For the former it is the textbook rank of a selection, (selectivity - 1) / cost per row,
        which is negative.
        """
        found, kept = self.growth
        return (kept - 1) / (1 + found) if kept < 1 else self.weight


@dataclass(frozen=True)
class _PartialPlan:
    """`walks` has each check that is a closure, with the rows that reach it."""

    done: tuple[Element, ...]
    left: tuple[_Join, ...]
    context: Context
    rows: float = 1.0
    cost: float = 0.0
    walks: Mapping[Element, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Orderer:
    estimator: Estimator

    def order(
        self, elements: Sequence[Element], filters: Sequence[Filter], context: Context
    ) -> Sequence[Element]:
        if len(elements) < 2:
            return elements
        selects = [each for each in elements if isinstance(each, Select)]
        if selects and not self.estimator.lateral:
            # Virtuoso runs a later sub-select once for each row, and then loses some of its groups.
            rest = [each for each in elements if each is not selects[0]]
            return [selects[0], *self.order(rest, filters, context.after(selects[0]))]
        joins = (_Join(each, frozenset(bound(each)), _spelling(each)) for each in elements)
        plan = _PartialPlan((), tuple(sorted(joins, key=lambda join: join.spelling)), context)
        plan = self._cheapest(self._with_checks(plan), filters)
        # A group that runs for each row of another would also run its sub-selects for each.
        walks = {} if context.certain else plan.walks
        return [self._placed(each, walks.get(each)) for each in plan.done]

    def _cheapest(self, empty: _PartialPlan, filters: Sequence[Filter]) -> _PartialPlan:
        """Always extends the cheapest plan so far. Costs only grow, so the first to finish wins."""
        if any(join.variables & empty.context.certain for join in empty.left) or not empty.left:
            plans = [empty]
        else:
            starts = _unlike(self._starts(empty.left, filters))
            plans = [self._advanced(empty, start) for start in starts]
        race = [(plan.cost, number, plan) for number, plan in enumerate(plans)]
        heapq.heapify(race)
        while race[0][2].left:
            _, number, plan = race[0]
            plan = self._advanced(plan, self._best_step(plan, filters))
            heapq.heapreplace(race, (plan.cost, number, plan))
        return race[0][2]

    def _advanced(self, plan: _PartialPlan, step: _Step) -> _PartialPlan:
        """The plan after this join, and after the checks that it makes possible."""
        join, (found, kept) = step
        left = tuple(each for each in plan.left if each is not join)
        joined = _PartialPlan((*plan.done, join.element), left, plan.context.after(join.element))
        checked = self._with_checks(joined)
        checks = checked.done[len(joined.done) :]
        # For each row so far: one look-up, and the rows that it finds. The first check sees all of
        # those. It is the rarest, so the others see about as many as are kept in the end.
        per_row = 1 + found + (found + kept * (len(checks) - 1) if checks else 0)
        walks = {each: plan.rows * found for each in checks if _is_closure(each)}
        walking = sum(self._walking_cost(each, rows) for each, rows in walks.items())
        return replace(
            checked,
            rows=min(plan.rows * kept, 1e18),
            cost=plan.cost + plan.rows * per_row + walking,
            walks={**plan.walks, **walks},
        )

    def _walking_cost(self, closure: Element, rows: float) -> float:
        """A walk for each row; or one from the constant end, whose rows are then joined whole."""
        if self._can_walk_once(closure):
            return min(rows * WALK_ROWS, self.estimator.size(closure))
        return rows * WALK_ROWS

    def _can_walk_once(self, element: Element) -> TypeGuard[Triple]:
        has_constant_end = isinstance(element, Triple) and len(element.variables) == 1
        return has_constant_end and self.estimator.takes_sub_selects

    def _placed(self, element: Element, walks: float | None) -> Element:
        """A closure that is a check runs once, as a sub-select, if a count shows it to be small.

        A hierarchy may be far deeper than `WALK_ROWS`, and a walk for each row is then quadratic.
        So the cap is generous: the count costs at most what the walks were expected to, or little.
        """
        if walks is None or not self._can_walk_once(element):
            return element
        cap = int(min(max(walks * WALK_ROWS, COUNT_CAPS[1]), COUNT_CAPS[-1]))
        self.estimator.count_up_to(cap, [element])
        return distinct_matches(element) if self.estimator.counted(element) < cap else element

    def _with_checks(self, plan: _PartialPlan) -> _PartialPlan:
        """Each check goes in at once: the rarest first, and closures last."""
        known = plan.context.certain
        checks = [join.element for join in plan.left if join.variables <= known]
        checks.sort(key=lambda check: (_is_closure(check), self.estimator.counted(check)))
        left = tuple(join for join in plan.left if not join.variables <= known)
        return replace(plan, done=(*plan.done, *checks), left=left)

    def _best_step(self, plan: _PartialPlan, filters: Sequence[Filter]) -> _Step:
        known = plan.context.certain
        options = [join for join in plan.left if _is_connected(join.element, known)]
        if not options:
            return self._starts(plan.left, filters)[0]
        trials = (_trial(join, plan, filters) for join in options)
        self.estimator.try_joins(filter(None, trials), plan.rows)
        steps = (_Step(join, self.estimator.growth(join.element, known)) for join in options)
        return min(steps, key=lambda step: step.rank)

    def _starts(self, joins: Sequence[_Join], filters: Sequence[Filter]) -> list[_Step]:
        """The joins, smallest first. Counting goes on only until one is known to be smallest."""
        estimator, elements = self.estimator, [join.element for join in joins]
        for cap in COUNT_CAPS:
            estimator.count_up_to(cap, elements)
            if min(map(estimator.size, elements)) < cap:
                break
        # A search that reads more than this cannot beat the smallest start, whatever it keeps.
        affordable = int(min(KEPT_ROW_COST * min(map(estimator.size, elements)), COUNT_CAPS[-1]))
        shares = [
            estimator.share_kept(join.element, _filters_on(join, filters), affordable)
            for join in joins
        ]
        # A search of all labels leaves few rows, so what the search itself costs must be known.
        searches = (each for each, share in zip(elements, shares, strict=True) if share < SELECTIVE)
        estimator.count_up_to(COUNT_CAPS[-1], searches)
        steps = (
            _Step(join, Growth(size, size * share))
            for join, size, share in zip(joins, map(estimator.size, elements), shares, strict=True)
        )
        return sorted(steps, key=lambda step: step.weight)


def _trial(join: _Join, plan: _PartialPlan, filters: Sequence[Filter]) -> Trial | None:
    """None where no trail gives a sample of the rows that the join will meet."""
    trail = plan.context.trail_to(join.element)
    if not trail:
        return None
    triples = (each for each in plan.left if each is not join and isinstance(each.element, Triple))
    checks = [each.element for each in triples if each.variables <= join.variables]
    known = join.variables & plan.context.certain
    return Trial(join.element, known, trail, plan.done, (*checks, *_filters_on(join, filters)))


def _filters_on(join: _Join, filters: Sequence[Filter]) -> list[Filter]:
    """Those that read only the join's variables, and no pattern."""
    return [
        each
        for each in filters
        if all(isinstance(part, str) for part in each.condition.parts)
        and set() < each.condition.variables <= join.variables
    ]


def _unlike(starts: Sequence[_Step]) -> list[_Step]:
    """The first few starts that bind different variables, and are not far larger than the best."""
    most = max(COUNT_CAPS[0], KEPT_ROW_COST * starts[0].weight)
    best = {start.join.variables: start for start in reversed(starts) if start.weight <= most}
    ranked = sorted(best.values(), key=lambda start: (start.weight, start.join.spelling))
    return ranked[:RACING_STARTS]


def _spelling(element: Element) -> str:
    if isinstance(element, Triple):
        return f"{element.subject} {element.predicate} {element.object}"
    return "~"


def _is_closure(element: Element) -> bool:
    path = element.predicate if isinstance(element, Triple) else None
    return isinstance(path, Path) and not path.operators.isdisjoint("*+")


def _is_connected(element: Element, known: frozenset[str]) -> bool:
    if isinstance(element, Union):
        return all(_is_connected(each, known) for each in element.alternatives)
    return not known.isdisjoint(bound(element, always=True))
