"""Choose a join order: greedily from each of a few first patterns, keeping the cheapest plan.

A plan is a chain of index nested-loop joins. Its cost is the look-ups that it makes plus the rows
that they read. A *join* binds a new variable. A *check* is a pattern whose variables are all bound
already, so it can only remove rows. A *closure* is a path such as `p*` or `p+`.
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
    Fanout,
    JoinProbe,
    distinct_matches,
)
from owlnets.query.syntax import Element, Filter, Path, Select, Triple, Union, Values, bound

MAX_STARTS = 6
MAX_LINEAGE = 10
# A row that is kept costs about this many times one that is read and dropped, since every later
# join must extend it.
KEPT_ROW_COST = 20
# The rows that a check such as `?x rdfs:subClassOf* :root` reads for one value of ?x.
ROWS_PER_TRAVERSAL = 30


@dataclass(frozen=True)
class Context:
    """The variables that are certainly, and those that are possibly, bound at a point of a plan.

    A variable's *lineage* is the chain of patterns that led to it. Running that chain with a LIMIT
    gives a sample of its values.
    """

    certain: frozenset[str] = frozenset()
    possible: frozenset[str] = frozenset()
    lineages: Mapping[str, tuple[Element, ...]] = field(default_factory=dict)

    def lineage_of(self, element: Element) -> tuple[Element, ...] | None:
        """The lineage of the one bound variable that the element joins on.

        It is empty if the element shares no variable, and None if no sample can be drawn.
        """
        shared = sorted(bound(element) & self.certain)
        if not isinstance(element, Triple | Values) or len(shared) > 1:
            return None
        return self.lineages.get(shared[0]) if shared else ()

    def after(self, element: Element) -> Context:
        new, lineage = bound(element, always=True) - self.certain, self.lineage_of(element)
        extended = (
            dict.fromkeys(new, (*lineage, element))
            if lineage is not None and len(lineage) < MAX_LINEAGE
            else {}
        )
        return Context(
            self.certain | new, self.possible | bound(element), {**self.lineages, **extended}
        )


@dataclass(frozen=True)
class _Join:
    element: Element
    variables: frozenset[str]
    # Breaks ties, so that the order in which the user wrote the patterns does not matter.
    tie_break: str


class _Step(NamedTuple):
    join: _Join
    fanout: Fanout

    @property
    def weight(self) -> float:
        """The rows that later joins must extend, plus a smaller charge for the rows dropped."""
        found, kept = self.fanout
        return kept + (found - kept) / KEPT_ROW_COST

    @property
    def rank(self) -> float:
        """Lowest goes first: steps that shrink the rows, and then those that add fewest.

        For the former it is the textbook rank of a selection, (selectivity - 1) / cost per row,
        which is negative.
        """
        found, kept = self.fanout
        return (kept - 1) / (1 + found) if kept < 1 else self.weight


@dataclass(frozen=True)
class _PartialPlan:
    """`traversals` maps each check that is a closure to the number of rows that reach it."""

    done: tuple[Element, ...]
    remaining: tuple[_Join, ...]
    context: Context
    rows: float = 1.0
    cost: float = 0.0
    traversals: Mapping[Element, float] = field(default_factory=dict)


@dataclass(frozen=True)
class JoinOrderer:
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
        joins = (_Join(each, frozenset(bound(each)), _tie_break(each)) for each in elements)
        plan = _PartialPlan((), tuple(sorted(joins, key=lambda join: join.tie_break)), context)
        plan = self._cheapest(self._with_checks(plan), filters)
        # A group that runs for each row of another would also run its sub-selects for each.
        traversals = {} if context.certain else plan.traversals
        return [self._materialize_if_small(each, traversals.get(each)) for each in plan.done]

    def _cheapest(self, empty: _PartialPlan, filters: Sequence[Filter]) -> _PartialPlan:
        """Best-first search. Costs only grow, so the first plan to be complete is the cheapest."""
        is_started = any(join.variables & empty.context.certain for join in empty.remaining)
        if is_started or not empty.remaining:
            plans = [empty]
        else:
            starts = _diverse_starts(self._starts(empty.remaining, filters))
            plans = [self._extend(empty, start) for start in starts]
        heap = [(plan.cost, number, plan) for number, plan in enumerate(plans)]
        heapq.heapify(heap)
        while heap[0][2].remaining:
            _, number, plan = heap[0]
            plan = self._extend(plan, self._best_step(plan, filters))
            heapq.heapreplace(heap, (plan.cost, number, plan))
        return heap[0][2]

    def _extend(self, plan: _PartialPlan, step: _Step) -> _PartialPlan:
        """The plan after this join, and after the checks that it makes possible."""
        join, (found, kept) = step
        remaining = tuple(each for each in plan.remaining if each is not join)
        joined = _PartialPlan(
            (*plan.done, join.element), remaining, plan.context.after(join.element)
        )
        checked = self._with_checks(joined)
        checks = checked.done[len(joined.done) :]
        # For each row so far: one look-up, and the rows that it finds. The first check sees all of
        # those. It is the rarest, so the others see about as many as are kept in the end.
        per_row = 1 + found + (found + kept * (len(checks) - 1) if checks else 0)
        traversals = {each: plan.rows * found for each in checks if _is_closure(each)}
        traversal_cost = sum(self._traversal_cost(each, rows) for each, rows in traversals.items())
        return replace(
            checked,
            rows=min(plan.rows * kept, 1e18),
            cost=plan.cost + plan.rows * per_row + traversal_cost,
            traversals={**plan.traversals, **traversals},
        )

    def _traversal_cost(self, closure: Element, rows: float) -> float:
        """One traversal per row; or, if cheaper, one from the constant end and then a join."""
        if self._can_traverse_once(closure):
            return min(rows * ROWS_PER_TRAVERSAL, self.estimator.size(closure))
        return rows * ROWS_PER_TRAVERSAL

    def _can_traverse_once(self, element: Element) -> TypeGuard[Triple]:
        has_constant_end = isinstance(element, Triple) and len(element.variables) == 1
        return has_constant_end and self.estimator.takes_sub_selects

    def _materialize_if_small(self, element: Element, traversals: float | None) -> Element:
        """Run a closure check once, as a sub-select, if a count shows its result to be small.

        A hierarchy may be far deeper than `ROWS_PER_TRAVERSAL`, and one traversal per row is then
        quadratic. So the cap on the count is generous: about the expected cost of those traversals.
        """
        if traversals is None or not self._can_traverse_once(element):
            return element
        cap = int(min(max(traversals * ROWS_PER_TRAVERSAL, COUNT_CAPS[1]), COUNT_CAPS[-1]))
        self.estimator.count_up_to(cap, [element])
        return distinct_matches(element) if self.estimator.counted(element) < cap else element

    def _with_checks(self, plan: _PartialPlan) -> _PartialPlan:
        """Append every check that is possible now: the most selective first, and closures last."""
        known = plan.context.certain
        checks = [join.element for join in plan.remaining if join.variables <= known]
        checks.sort(key=lambda check: (_is_closure(check), self.estimator.counted(check)))
        remaining = tuple(join for join in plan.remaining if not join.variables <= known)
        return replace(plan, done=(*plan.done, *checks), remaining=remaining)

    def _best_step(self, plan: _PartialPlan, filters: Sequence[Filter]) -> _Step:
        known = plan.context.certain
        connected = [join for join in plan.remaining if _is_connected(join.element, known)]
        if not connected:
            return self._starts(plan.remaining, filters)[0]
        probes = (_join_probe(join, plan, filters) for join in connected)
        self.estimator.sample_joins(filter(None, probes), plan.rows)
        steps = (_Step(join, self.estimator.fanout(join.element, known)) for join in connected)
        return min(steps, key=lambda step: step.rank)

    def _starts(self, joins: Sequence[_Join], filters: Sequence[Filter]) -> list[_Step]:
        """The joins as first steps, smallest first. Counting stops once the smallest is known."""
        estimator, elements = self.estimator, [join.element for join in joins]
        for cap in COUNT_CAPS:
            estimator.count_up_to(cap, elements)
            if min(map(estimator.size, elements)) < cap:
                break
        # A filtered scan of more rows than this cannot beat the smallest start.
        affordable = int(min(KEPT_ROW_COST * min(map(estimator.size, elements)), COUNT_CAPS[-1]))
        selectivities = [
            estimator.selectivity(join.element, _filters_on(join, filters), affordable)
            for join in joins
        ]
        # A selective filter, such as a search of all labels, keeps few rows but may scan many.
        searches = (
            each
            for each, selectivity in zip(elements, selectivities, strict=True)
            if selectivity < SELECTIVE
        )
        estimator.count_up_to(COUNT_CAPS[-1], searches)
        steps = (
            _Step(join, Fanout(size, size * selectivity))
            for join, size, selectivity in zip(
                joins, map(estimator.size, elements), selectivities, strict=True
            )
        )
        return sorted(steps, key=lambda step: step.weight)


def _join_probe(join: _Join, plan: _PartialPlan, filters: Sequence[Filter]) -> JoinProbe | None:
    """How to try the join on a sample of its input rows, or None if no lineage gives one."""
    lineage = plan.context.lineage_of(join.element)
    if not lineage:
        return None
    triples = (
        each for each in plan.remaining if each is not join and isinstance(each.element, Triple)
    )
    checks = [each.element for each in triples if each.variables <= join.variables]
    known = join.variables & plan.context.certain
    return JoinProbe(
        join.element, known, lineage, plan.done, (*checks, *_filters_on(join, filters))
    )


def _filters_on(join: _Join, filters: Sequence[Filter]) -> list[Filter]:
    """The filters that read only the join's variables and have no EXISTS."""
    return [
        each
        for each in filters
        if all(isinstance(part, str) for part in each.condition.parts)
        and each.condition.variables
        and each.condition.variables <= join.variables
    ]


def _diverse_starts(starts: Sequence[_Step]) -> list[_Step]:
    """The first few starts that bind different variables, and are not far larger than the best."""
    most = max(COUNT_CAPS[0], KEPT_ROW_COST * starts[0].weight)
    best = {start.join.variables: start for start in reversed(starts) if start.weight <= most}
    ranked = sorted(best.values(), key=lambda start: (start.weight, start.join.tie_break))
    return ranked[:MAX_STARTS]


def _tie_break(element: Element) -> str:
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
