"""Every edge that follows from the hierarchies, transitivity, symmetry, inverses and chains.

An individual counts as the class that holds only it, so that one set of rules serves both.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from owlnets.abstraction.decoding.forms import (
    INSTANCE,
    INVERSE,
    SAME,
    SUBCLASS,
    EdgeForm,
    Edges,
    inverted,
)
from owlnets.abstraction.decoding.ontology import BUILT_IN
from owlnets.errors import InputError
from owlnets.network.closure import closure, two_steps
from owlnets.network.reasoning.properties import Properties
from owlnets.network.schema import Chain
from owlnets.progress import task

MAX_EDGES = 200_000_000


class _Graph:
    """Positive edges as Boolean matrices over classes, then individuals, then the unnamed fillers
    inside chains."""

    def __init__(self, edges: Edges) -> None:
        ends: dict[bool, list[pl.Series]] = {
            kind: [pl.Series("term", [], pl.String)] for kind in (False, True)
        }
        for form, rows in edges.items():
            ends[form.of_individual].append(rows["source"])
            ends[_ends_at_individual(form)].append(rows["target"])
        classes, individuals = (pl.concat(ends[kind]).unique().sort() for kind in (False, True))
        self.terms = pl.concat([classes, individuals])
        self._of_kind = {False: (classes, 0), True: (individuals, len(classes))}
        self.named = len(self.terms)
        self.size = self.named + sum(
            max(len(form.steps) - 1, 0) * rows.height for form, rows in edges.items()
        )
        self.is_individual = (np.arange(self.size) >= len(classes)) & (
            np.arange(self.size) < self.named
        )
        self.identity = diags_array(np.ones(self.size, bool), dtype=bool, format="csr")
        self.empty = csr_array((self.size, self.size), dtype=bool)
        self.subsumptions = self.identity
        self.relations: dict[str, csr_array] = defaultdict(lambda: self.empty)
        self._next_filler = self.named
        for form, rows in edges.items():
            self._add(form, *self.ends(form, rows))

    def ends(self, form: EdgeForm, rows: pl.DataFrame) -> list[np.ndarray]:
        kinds = {
            "source": self._of_kind[form.of_individual],
            "target": self._of_kind[_ends_at_individual(form)],
        }
        return [
            terms.search_sorted(rows[end]).to_numpy() + start
            for end, (terms, start) in kinds.items()
        ]

    def _add(self, form: EdgeForm, sources: np.ndarray, targets: np.ndarray) -> None:
        if form._replace(entailed=False) in (SUBCLASS, INSTANCE, SAME):
            self.subsumptions = self.subsumptions + self._matrix(sources, targets)
            return
        for step in form.steps[:-1]:
            fillers = np.arange(len(sources)) + self._next_filler
            self._next_filler += len(sources)
            self.relations[step] = self.relations[step] + self._matrix(sources, fillers)
            sources = fillers
        self.relations[form.steps[-1]] = self.relations[form.steps[-1]] + self._matrix(
            sources, targets
        )

    def _matrix(self, sources: np.ndarray, targets: np.ndarray) -> csr_array:
        return csr_array((np.ones(len(sources), bool), (sources, targets)), shape=self.empty.shape)

    def edges(self, matrix: csr_array, step: str | None) -> Iterator[tuple[EdgeForm, pl.DataFrame]]:
        """A relation's matrix, or with no step that of subsumption, as edges between named
        things."""
        sources, targets = matrix[: self.named, : self.named].nonzero()
        from_one, to_one = self.is_individual[sources], self.is_individual[targets]
        forms: dict[tuple[bool, bool], EdgeForm] = {
            (False, False): SUBCLASS,
            (True, False): INSTANCE,
            (True, True): SAME,
        }
        if step:
            quantifiers = {
                (False, False): "some",
                (False, True): "value",
                (True, False): "some",
                (True, True): "plain",
            }
            forms = {
                kinds: EdgeForm(each, (step,), of_individual=kinds[0])
                for kinds, each in quantifiers.items()
            }
        for kinds, form in forms.items():
            chosen = (
                (from_one == kinds[0]) & (to_one == kinds[1]) & ((sources != targets) | bool(step))
            )
            if chosen.any():
                ends = {"source": sources[chosen], "target": targets[chosen]}
                yield (
                    form,
                    pl.DataFrame({end: self.terms.gather(rows) for end, rows in ends.items()}),
                )


def _ends_at_individual(form: EdgeForm) -> bool:
    return form.to_individual or (form.quantifier == "self" and form.of_individual)


def _product(*matrices: csr_array) -> csr_array:
    result = matrices[0]
    for matrix in matrices[1:]:
        result = result @ matrix
        _check_size(result.nnz)
    return result


def _check_size(edges: int) -> None:
    if edges > MAX_EDGES:
        raise InputError(
            f"More than {MAX_EDGES:,} edges are entailed. Decode a module of the ontology."
        )


def _saturate(graph: _Graph, above: csr_array, chains: Sequence[Chain]) -> None:
    """Apply the chains until nothing is new.

    Hierarchies are crossed between steps, and not yet at the two ends.
    """
    relations, individuals = (
        graph.relations,
        diags_array(graph.is_individual, dtype=bool, format="csr"),
    )
    changed = set(relations)
    # Transitivity is applied to its end at once, since squaring again and again takes the cube of a
    # chain's length.
    closed: dict[str, csr_array] = {}

    def add(step: str, matrix: csr_array) -> None:
        if (grown := relations[step] + matrix).nnz > relations[step].nnz:
            relations[step] = grown
            changed.add(step)

    with task("Entailing") as advance:
        while changed:
            due, changed = changed, set()
            # Only between two individuals does a relation also hold backwards.
            for step in due if graph.is_individual.any() else ():
                add(
                    inverted(step),
                    _product(individuals, above, relations[step], individuals).T.tocsr(),
                )
            for steps, result in chains:
                if not due.intersection(steps) or not all(relations[step].nnz for step in steps):
                    continue
                if steps != (result, result):
                    add(
                        result,
                        _product(
                            *[each for step in steps for each in (relations[step], above)][:-1]
                        ),
                    )
                elif relations[result] is not closed.get(result):
                    onward = closure(_product(relations[result], above), _check_size)
                    add(result, _product(onward, relations[result]))
                    closed[result] = relations[result]
                advance(0)


def entailed_edges(edges: Edges, properties: Properties) -> Edges:
    """The edges that follow from these and are not among them."""
    graph = _Graph({form: rows for form, rows in edges.items() if form.positive})
    above = closure(graph.subsumptions, _check_size)
    _saturate(graph, above, properties.chains)
    found = dict(graph.edges(above, None))
    for step, matrix in graph.relations.items():
        if matrix.nnz and not step.startswith((INVERSE, *BUILT_IN)):
            found.update(graph.edges(_product(above, matrix, above), step))
    # A cardinality or a Self restriction already gives the edge that `some` would.
    stated = defaultdict(list)
    for form, rows in edges.items():
        is_existential = form.quantifier in ("min", "exactly", "self")
        stated[form._replace(quantifier="some", number=0) if is_existential else form].append(rows)
    for form in found.keys() & stated.keys():
        found[form] = found[form].join(pl.concat(stated[form]), on=["source", "target"], how="anti")
    return {form._replace(entailed=True): rows for form, rows in found.items() if rows.height}


def pruned(edges: Edges, properties: Properties) -> Edges:
    """Without the edges that the others give by subclass, subproperty or transitivity.

    `edges` must be closed.
    """
    simple = {
        form: rows
        for form, rows in edges.items()
        if form.positive and len(form.steps) < 2 and rows.height
    }
    graph = _Graph(simple)
    higher = _one_way(graph.subsumptions)
    redundant: dict[str | None, csr_array] = {None: two_steps(higher)}
    uppers = {step: properties.above(step) for step in graph.relations}
    for step, matrix in graph.relations.items():
        implied = higher @ matrix + matrix @ higher
        for lower, upper in uppers.items():
            if step in upper and lower not in uppers[step]:
                implied = implied + graph.relations[lower]
        if properties.is_transitive(step):
            # Edges on a cycle would each excuse the other.
            onward = _one_way(matrix + graph.subsumptions).multiply(matrix).tocsr()
            implied = implied + two_steps(onward)
        redundant[step] = implied
    kept = dict(edges)
    for form, rows in simple.items():
        if form.quantifier in ("plain", "some", "value"):
            matrix = redundant[
                None
                if form._replace(entailed=False) in (SUBCLASS, INSTANCE, SAME)
                else form.steps[0]
            ]
            matrix.sum_duplicates()
            kept[form] = rows.filter(~matrix[tuple(graph.ends(form, rows))])
    return {form: rows for form, rows in kept.items() if rows.height}


def _one_way(matrix: csr_array) -> csr_array:
    return (matrix > matrix.T).tocsr()
