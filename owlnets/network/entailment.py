"""What a network entails, and what contradicts it, without an outside reasoner.

The rules are sound and not complete. They leave out what follows from class definitions, which a
full reasoner such as HermiT finds.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, eye_array

from owlnets.network.closure import closure
from owlnets.network.network import Network
from owlnets.network.reasoning.contradictions import (
    OVER_LIMIT,
    Check,
    Contradictions,
)
from owlnets.network.reasoning.derived import derive, exceeds_limit
from owlnets.network.reasoning.facts import PARENT, UNSATISFIABLE, Facts, Rows, check_size
from owlnets.network.reasoning.node_sets import BLOCK, ManySets, OneSet, Packed
from owlnets.network.reasoning.properties import INVERSE
from owlnets.network.reasoning.readings import EdgeMeaning, reading_of
from owlnets.network.reasoning.walks import Walks

_BLOCK_STATEMENTS = 500_000

# An edge type, a relation, and the rows of a source and a target.
Statement = tuple[str, str, int, int]


class Contradiction(NamedTuple):
    """Why a link should not be.

    A `logical` one makes a class unsatisfiable or the facts inconsistent. Any other, such as a
    cycle of `part of`, is allowed by OWL and never worth proposing.
    """

    reason: str
    logical: bool


class Entailment:
    """Answers for statements about a network's nodes, which are given as rows of `network.nodes`.

    It reads the asserted edges and `network.schema`. Nothing is computed before it is asked for.

    Parameters
    ----------
    network
        Any network. In a plain table, `is_a` and its like are the hierarchy.
    include_predicted
        Whether predicted edges count as facts too.

    Examples
    --------
    >>> import polars as pl
    >>> rows = [("a", "is_a", "b"), ("b", "part_of", "c"), ("c", "part_of", "d")]
    >>> edges = pl.DataFrame(rows, ["source", "relation", "target"], orient="row")
    >>> logic = Entailment(Network(edges))
    >>> logic.entailed("edge", "part_of", [0, 3], [3, 0]).tolist()
    [True, False]
    >>> logic.contradiction("edge", "part_of", 3, 1).reason
    "'part_of' leads from b to d, so it makes a cycle"
    """

    def __init__(self, network: Network, *, include_predicted: bool = False) -> None:
        self.network, self._include_predicted = network, include_predicted
        self._readings: dict[tuple[str, str], EdgeMeaning] = {}

    def __reduce__(self) -> tuple[object, ...]:
        """Its caches cannot travel to a cluster, and are filled again there."""
        return partial(Entailment, include_predicted=self._include_predicted), (self.network,)

    @cached_property
    def parents(self) -> csr_array:
        """Node by node: row i marks the nearest nodes above i, past any class that is no node."""
        steps, count = self._facts.matrix(PARENT), self._facts.node_count
        found = steps[:count, :count]
        if (leaving := steps[:count, count:]).nnz:
            found = (
                found + leaving @ closure(steps[count:, count:], check_size) @ steps[count:, :count]
            )
        return (found > eye_array(count, dtype=bool, format="csr")).tocsr().sorted_indices()

    @cached_property
    def ancestors(self) -> csr_array:
        """Node by node: row i marks i and every node above it. Boolean, with sorted indices."""
        if not self.parents.nnz:
            return eye_array(self._facts.node_count, dtype=bool, format="csr")
        return closure(self.parents, check_size)

    @property
    def unsatisfiable(self) -> Rows:
        """The rows of the classes that can have no member, as far as these rules can tell."""
        rows, _ = self._prepared_facts.pairs(UNSATISFIABLE)
        return rows[rows < self._facts.node_count]

    def reading(self, edge_type: str, relation: str) -> EdgeMeaning:
        """What such an edge means, and which way each of its ends generalises."""
        if (edge_type, relation) not in self._readings:
            definition = self.network.edge_type(edge_type)
            self._readings[edge_type, relation] = reading_of(definition, relation)
        return self._readings[edge_type, relation]

    def entailed(
        self, edge_type: str, relation: str, sources: ArrayLike, targets: ArrayLike
    ) -> NDArray[np.bool_]:
        """For each source and target, whether that statement is asserted or follows."""
        reading, (sources, targets) = self.reading(edge_type, relation), _ends(sources, targets)
        found = np.zeros(len(sources), bool)
        for block, distinct, positions in _blocks(sources):
            asked = positions << 32 | targets[block]
            for reached in self._walks.entailments(reading, Packed.singletons(distinct)):
                found[block] |= reached.holds(asked)
        return found

    def contradicted(
        self,
        edge_type: str,
        relation: str,
        sources: ArrayLike,
        targets: ArrayLike,
        *,
        logical_only: bool = False,
    ) -> NDArray[np.bool_]:
        """For each source and target, whether `contradiction` has anything against that statement.

        With `logical_only`, what is merely never worth proposing passes.
        """
        reading, (sources, targets) = self.reading(edge_type, relation), _ends(sources, targets)
        found = np.zeros(len(sources), bool)
        for block, distinct, positions in _blocks(sources):
            others, other_positions = np.unique(targets[block], return_inverse=True)
            ends = Packed.singletons(distinct), Packed.singletons(others)
            for check in self._contradictions.checks(reading, *ends):
                if check.rule.logical or not logical_only:
                    met = block[check.of_source.meets(check.of_target, positions, other_positions)]
                    if check.rule == OVER_LIMIT:
                        met = met[self._over_limit(check, sources[met], targets[met])]
                    found[met] = True
        found[found] = ~self.entailed(edge_type, relation, sources[found], targets[found])
        return found

    def contradiction(
        self, edge_type: str, relation: str, source: int, target: int
    ) -> Contradiction | None:
        """What speaks against one statement, in words. Nothing does against an entailed one."""
        return self._unchanged.contradiction(edge_type, relation, source, target)

    def selection(self) -> Selection:
        """An empty list of links, to be filled one by one."""
        return Selection(self, self._prepared_facts)

    def novel(self, statements: Iterable[Statement]) -> Iterator[int]:
        """The positions of the statements that a new `selection` keeps, read lazily."""
        selection = self.selection()
        return (place for place, each in enumerate(statements) if selection.offer(*each))

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self.network, include_predicted=self._include_predicted)

    @cached_property
    def _prepared_facts(self) -> Facts:
        derive(self._facts)
        return self._facts

    @cached_property
    def _walks(self) -> Walks[Packed]:
        return Walks(ManySets(self._facts))

    @cached_property
    def _contradictions(self) -> Contradictions[Packed]:
        return Contradictions(Walks(ManySets(self._prepared_facts)))

    @cached_property
    def _unchanged(self) -> Selection:
        return self.selection()

    def _over_limit(self, check: Check[Packed], sources: Rows, targets: Rows) -> NDArray[np.bool_]:
        walks = Walks(OneSet(self._facts))
        ends = (targets, sources) if check.reverse else (sources, targets)
        pairs = np.column_stack(ends).tolist()
        return np.array([exceeds_limit(walks, check.step, *pair) for pair in pairs], bool)


class Selection:
    """A network with the links that were added so far. `Entailment.selection` makes one."""

    def __init__(self, entailment: Entailment, facts: Facts) -> None:
        self._reading, self._facts = entailment.reading, facts
        self._sets = OneSet(facts)
        self._walks = Walks(self._sets)
        self._contradictions = Contradictions(self._walks)

    def offer(self, edge_type: str, relation: str, source: int, target: int) -> bool:
        """Add the link if it is neither entailed nor contradicted, and say whether it was added."""
        statement = edge_type, relation, int(source), int(target)
        if self.entailed(*statement) or next(self._objections(*statement), None):
            return False
        self.add(*statement)
        return True

    def add(self, edge_type: str, relation: str, source: int, target: int) -> None:
        reading = self._reading(edge_type, relation)
        self._sets.add(reading, source, target)
        if reading.edge_type.two_way:
            self._sets.add(reading.mirror, target, source)

    def entailed(self, edge_type: str, relation: str, source: int, target: int) -> bool:
        reading = self._reading(edge_type, relation)
        return any(target in reached for reached in self._walks.entailments(reading, {source}))

    def contradiction(
        self, edge_type: str, relation: str, source: int, target: int
    ) -> Contradiction | None:
        """What speaks against the link; a logical contradiction, if there is one."""
        statement = edge_type, relation, int(source), int(target)
        if self.entailed(*statement):
            return None
        checks = list(self._objections(*statement))
        if not checks:
            return None
        check = min(checks, key=lambda check: not check.rule.logical)
        ends = (target, source) if check.reverse else (source, target)
        shared = sorted(check.of_source & check.of_target)
        nearest = max(shared, key=lambda node: len(self._sets.up({node})))
        words = check.rule.words.format(
            source=self._name(ends[0]),
            target=self._name(ends[1]),
            node=self._name(nearest),
            step=self._step_name(check.step),
        )
        return Contradiction(words, check.rule.logical)

    def _objections(
        self, edge_type: str, relation: str, source: int, target: int
    ) -> Iterator[Check[set[int]]]:
        reading = self._reading(edge_type, relation)
        for check in self._contradictions.checks(reading, {source}, {target}):
            if check.of_source.isdisjoint(check.of_target):
                continue
            ends = (target, source) if check.reverse else (source, target)
            if check.rule != OVER_LIMIT or exceeds_limit(self._walks, check.step, *ends):
                yield check

    def _name(self, row: int) -> str:
        facts, row = self._facts, int(row)
        if row >= len(facts.iris):
            return "an unnamed filler"
        label = facts.network.nodes["label"][row] if row < facts.node_count else None
        return label or facts.network.curies.brief(facts.iris[row])

    def _step_name(self, step: str) -> str:
        network, iri = self._facts.network, step.removeprefix(INVERSE)
        name = network.relation_label(iri)
        name = network.curies.brief(iri) if name == iri else name
        return f"inverse of {name}" if step.startswith(INVERSE) else name


def _ends(sources: ArrayLike, targets: ArrayLike) -> list[Rows]:
    ends = (np.atleast_1d(np.asarray(each, np.int64)) for each in (sources, targets))
    return list(np.broadcast_arrays(*ends))


def _blocks(sources: Rows) -> Iterator[tuple[Rows, Rows, Rows]]:
    """Some statements' places, their distinct sources, and the position of each one's source."""
    order = np.argsort(sources)
    ordered = sources[order]
    is_first = np.diff(ordered, prepend=-1) != 0
    distinct, ranks = ordered[is_first], is_first.cumsum() - 1
    start = 0
    while start < len(order):
        first = ranks[start]
        end = min(int(np.searchsorted(ranks, first + BLOCK)), start + _BLOCK_STATEMENTS)
        yield order[start:end], distinct[first : ranks[end - 1] + 1], ranks[start:end] - first
        start = end
