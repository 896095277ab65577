"""Every edge that follows from the hierarchies, transitivity, symmetry, inverses and chains.

An individual counts as the class that holds only it, so that one set of rules serves both.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, vstack
from scipy.sparse.csgraph import connected_components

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
from owlnets.network.closure import closure
from owlnets.network.reasoning.properties import Properties
from owlnets.progress import task

# As a network, so many take about 12 GB.
MAX_EDGES = 100_000_000
_CELLS_AT_ONCE = 50_000_000


class EdgeMatrices:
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

    @cached_property
    def above(self) -> csr_array:
        """Each row marks its own node and all the classes above it."""
        return closure(self.subsumptions, _check_size)

    @cached_property
    def equivalents(self) -> csr_array:
        """Each row marks its own node and those on a cycle of subclasses with it."""
        cycle = connected_components(self.subsumptions, connection="strong")[1]
        members = self._matrix(cycle, np.arange(self.size))
        return _product(members.T.tocsr(), members)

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
        if is_subsumption(form):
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


def is_subsumption(form: EdgeForm) -> bool:
    return form._replace(entailed=False) in (SUBCLASS, INSTANCE, SAME)


def _ends_at_individual(form: EdgeForm) -> bool:
    return form.to_individual or (form.quantifier == "self" and form.of_individual)


def _product(left: csr_array, *others: csr_array) -> csr_array:
    """A block of rows at a time, so that too large a product is refused before it is held."""
    for right in others:
        most_cells = np.minimum(left @ np.diff(right.indptr).astype(np.int64), right.shape[1])
        starts = np.unique(most_cells.cumsum() // _CELLS_AT_ONCE, return_index=True)[1]
        blocks = []
        for start, end in zip(starts, [*starts[1:], left.shape[0]], strict=False):
            blocks.append(left[start:end] @ right)
            _check_size(sum(block.nnz for block in blocks))
        left = vstack(blocks, format="csr") if blocks else left
    return left


def _check_size(edges: int) -> None:
    if edges > MAX_EDGES:
        raise InputError(
            f"More than {MAX_EDGES:,} edges are entailed. Decode a module of the ontology."
        )


def _saturate(graph: EdgeMatrices, properties: Properties, *, whole: bool) -> None:
    """Apply the chains until nothing is new.

    Hierarchies are crossed between steps, and not yet at the two ends.
    """
    relations = graph.relations
    individuals = diags_array(graph.is_individual, dtype=bool, format="csr")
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
                between = _product(individuals, graph.above, relations[step], individuals)
                add(inverted(step), between.T.tocsr())
            for steps, result in properties.chains:
                if not due.intersection(steps) or not all(relations[step].nnz for step in steps):
                    continue
                if steps != (result, result):
                    rest = (each for step in steps[1:] for each in (graph.above, relations[step]))
                    add(result, _product(relations[steps[0]], *rest))
                elif relations[result] is not closed.get(result):
                    if whole or _closure_matters(graph, result, properties):
                        onward = closure(_product(relations[result], graph.above), _check_size)
                        add(result, _product(onward, relations[result]))
                    closed[result] = relations[result]
                advance(0)


def _closure_matters(graph: EdgeMatrices, step: str, properties: Properties) -> bool:
    """Whether the closure of a transitive relation may give an edge that pruning would keep."""
    matrix = graph.relations[step]
    feeds_a_rule = any(
        steps not in ((step,), (result, result)) or not properties.is_transitive(result)
        for steps, result in properties.chains
        if step in steps
    )
    has_unnamed_fillers = bool((matrix.indices >= graph.named).any())
    if feeds_a_rule or has_unnamed_fillers or graph.is_individual.any():
        return True
    component = connected_components(matrix + graph.subsumptions, connection="strong")[1]
    sources, targets = matrix.nonzero()
    return bool((component[sources] == component[targets]).any())


def entailed_edges(edges: Edges, properties: Properties, *, whole: bool = True) -> Edges:
    """The edges that follow from these and are not among them.

    Unless `whole`, most of those that the class hierarchy or transitivity gives are left out.
    """
    graph = EdgeMatrices({form: rows for form, rows in edges.items() if form.positive})
    _saturate(graph, properties, whole=whole)
    at_ends = graph.above if whole else graph.equivalents
    matrices: dict[str | None, csr_array] = {
        None: at_ends if whole else _product(at_ends, graph.subsumptions, at_ends)
    }
    for step, matrix in graph.relations.items():
        if matrix.nnz and not step.startswith((INVERSE, *BUILT_IN)):
            matrices[step] = _product(at_ends, matrix, at_ends)
            _check_size(sum(each.nnz for each in matrices.values()))
    found = dict(each for step, matrix in matrices.items() for each in graph.edges(matrix, step))
    # A cardinality or a Self restriction already gives the edge that `some` would.
    stated = defaultdict(list)
    for form, rows in edges.items():
        is_existential = form.quantifier in ("min", "exactly", "self")
        stated[form._replace(quantifier="some", number=0) if is_existential else form].append(rows)
    for form in found.keys() & stated.keys():
        found[form] = found[form].join(pl.concat(stated[form]), on=["source", "target"], how="anti")
    return {form._replace(entailed=True): rows for form, rows in found.items() if rows.height}
