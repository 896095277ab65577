"""The multi-dividing SVM on an ontology: its classes, test figures and nearest terms."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets.arguments import TableLike, as_list, check_top
from owlnets.errors import InputError, choose, counted, listing, warn
from owlnets.network import Links
from owlnets.network.annotations import Annotations, AnnotationsLike, Codes
from owlnets.network.hierarchy import Hierarchy, Rows, incidence
from owlnets.similarity.arguments import OntologyLike
from owlnets.similarity.dividing.branches import NO_CLASS, branch_heads, classes_of, terms_under
from owlnets.similarity.dividing.held_out import (
    Judge,
    best_method,
    precisions,
    shares_most_ancestors,
    stratified_sample,
)
from owlnets.similarity.dividing.nearest import Neighbours, by_cosine, on_line
from owlnets.similarity.dividing.pairs import Floats
from owlnets.similarity.dividing.ranker import DividingRanker, multi_dividing_auc
from owlnets.similarity.dividing.vectors import (
    VECTORS,
    FeaturesLike,
    Terms,
    built_vectors,
    given_vectors,
)
from owlnets.similarity.links import link_table
from owlnets.similarity.matrices import Matrix, dense, unit_rows
from owlnets.similarity.ontology import as_ontology
from owlnets.similarity.pair_table import PairTable

DEFAULT_MEASURE = "blended"
MEASURES = ("multi-dividing", "cosine", DEFAULT_MEASURE)
MOST_QUERIES = 2000
# The loss sums over pairs, so dividing C by the terms gives a term one weight in any ontology.
COST_OF_A_TERM = 1000
# The weights of the learned order that are tried, on this share of the terms, by P@10.
ORDER_WEIGHTS, VALIDATION_SHARE = (0, 0.25, 0.5, 1), 0.2
_FEWEST_VALIDATION_TERMS, _MOST_VALIDATION_QUERIES = 10, 500


class Division:
    """Puts an ontology's terms on a line, on which its branches lie in order.

    Parameters
    ----------
    ontology, relations, annotations, evidence, without_evidence
        As for `Similarity`.
    branches
        The classes, highest first. By default those at the first fork below `under`, the largest
        first. A term in several branches, or in none, has no class: it is not learned from, but it
        is placed.
    under
        Keep to this term and those below it.
    vectors
        Any of "structure", "labels" and "annotations". By default, all that there is.
    features
        In place of those, a table of a term and its numbers, or a dict.
    to
        Another ontology, from which the nearest terms come. `annotations` is then a list of two,
        and structure is not among the default vectors, since the two do not share it.
    seed
        For the choice of held-out terms, and for the kernel's approximation.
    **settings
        Those of `MultiDividingSVM`. Here C is 1,000 / (terms learned from) by default, and the
        tolerance 0.001.

    Examples
    --------
    >>> Division("fixtures/phenotypes.obo").branches["label"][0]
    'Nervous system finding'
    """

    def __init__(
        self,
        ontology: OntologyLike,
        *,
        branches: Sequence[str] = (),
        under: str | None = None,
        relations: str | Iterable[str] | None = None,
        vectors: Iterable[str] = (),
        annotations: AnnotationsLike | Sequence[AnnotationsLike] | None = None,
        evidence: Codes = None,
        without_evidence: Codes = None,
        features: FeaturesLike | None = None,
        to: OntologyLike | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self._seed, self._settings = seed, {"tol": 1e-3, "random_state": seed % 2**32, **settings}
        self._vector_types = _vector_types(
            vectors, features is not None, annotations is not None, to is not None
        )
        hierarchies = [
            Hierarchy.of(as_ontology(each), relations)
            for each in (ontology, to)
            if each is not None
        ]
        corpora = _corpora(
            hierarchies, annotations, evidence=evidence, without_evidence=without_evidence
        )
        self._ontologies = _sides(hierarchies, corpora, under, as_list(branches))
        terms = _term_table(self._ontologies)
        compared: Matrix
        learned_from: Matrix
        if features is None:
            compared, learned_from = built_vectors(self._ontologies, self._vector_types)
            has_vector = np.diff(learned_from.indptr) > 0
        else:
            compared = learned_from = given_vectors(self._ontologies, features)
            has_vector = ~np.isnan(learned_from[:, 0])
        if lacking := int((~has_vector & ~terms["is_head"].to_numpy()).sum()):
            warn(f"Left out {counted(lacking, 'term')} with no vector.")
        kept = np.flatnonzero(has_vector)
        self._terms, self._vectors, self._features = terms[kept], compared[kept], learned_from[kept]
        self._classes = self._terms["branch"].to_numpy()
        self._own, self._candidates = self._of(0), self._of(len(hierarchies) - 1)
        heads = self._ontologies[0].heads
        counts = np.bincount(self._classes[self._classes != NO_CLASS], minlength=len(heads))
        self.branches = (
            hierarchies[0].network.nodes[heads].select(branch="iri", label="label", terms=counts)
        )
        self._check(named=len(as_list(branches)) > 0)

    @cached_property
    def svm(self) -> DividingRanker:
        """The model, fitted on every term that has a class."""
        return self._fit(np.flatnonzero(self._classes != NO_CLASS))

    @cached_property
    def order_weight(self) -> float:
        """How much the learned order counts in "blended": 0 unless it clearly beats plain cosine.

        It is chosen on terms that the model did not see, from the other end of the random order
        than those of `evaluate`. They say nothing of a second ontology, so with one it is 0.
        """
        validation = stratified_sample(self._classes, self._shuffled[::-1], VALIDATION_SHARE)
        if len(self._ontologies) > 1 or len(validation) < _FEWEST_VALIDATION_TERMS:
            return 0
        places = self._fit(self._training_set(validation)).decision_function(self._features)
        queries = np.sort(validation[:_MOST_VALIDATION_QUERIES])
        found = [by_cosine(self._vectors, queries, self._own, 10, places, w) for w in ORDER_WEIGHTS]
        return ORDER_WEIGHTS[best_method(precisions(found, queries, self._hierarchy_judge, 10))]

    def places(self) -> pl.DataFrame:
        """Place each term on the line.

        Returns
        -------
        `term`, `label`, its `branch` if it has just one, and its `place`, highest first.

        Examples
        --------
        >>> Division("fixtures/phenotypes.obo").places().columns
        ['term', 'label', 'branch', 'place']
        """
        heads = dict(enumerate(self.branches["branch"]))
        branch = pl.Series(self._classes).replace_strict(
            heads, default=None, return_dtype=pl.String
        )
        table = self._terms.select(
            term="iri",
            label="label",
            branch=branch,
            place=self.svm.decision_function(self._features),
        )
        return table.sort("place", descending=True, maintain_order=True)

    def neighbors(
        self, terms: Iterable[str] | None = None, top: int = 10, measure: str = DEFAULT_MEASURE
    ) -> Links:
        """Find each term's nearest terms.

        Parameters
        ----------
        terms
            Those to find them for. By default, all.
        top
            How many for each.
        measure
            "multi-dividing" is the paper's closeness on the line, `1 / (1 + |f(u) − f(v)|)`.
            "cosine" compares the vectors. "blended" is cosine × closeness ^ `order_weight`.

        Returns
        -------
        Links from each term to its neighbours, the nearest first.

        Examples
        --------
        >>> links = Division("fixtures/phenotypes.obo").neighbors(["Focal seizure"], top=1)
        >>> links.table["target_label"].item()
        'Seizure'
        """
        measure = choose("measure", measure, MEASURES)
        queries = self._own if terms is None else self._named(as_list(terms), 0)
        uses_line = self.order_weight if measure == "blended" else measure == "multi-dividing"
        svm = self.svm if uses_line else None
        places = svm.decision_function(self._features) if svm else np.zeros(len(self._classes))
        sources, targets, scores = self._neighbours(
            measure, places, queries, self._candidates, check_top(top)
        )
        ends = self._terms[sources].select(source="iri", source_label="label")
        ends = ends.hstack(self._terms[targets].select(target="iri", target_label="label"))
        parameters = {
            "measure": measure,
            "vectors": self._vector_types,
            "branches": self.branches["branch"].to_list(),
        }
        if measure == "blended":
            parameters["order_weight"] = str(self.order_weight)
        parameters |= {
            name: str(getattr(svm, name)) for name in ("C", "rho", "kernel", "penalty") if svm
        }
        return Links(
            link_table(ends, scores, parameters), parameters, self._ontologies[0].hierarchy.network
        )

    def evaluate(
        self,
        hold_out: float = 0.2,
        at: Sequence[int] = (3, 5, 10, 20),
        *,
        gold: TableLike | None = None,
    ) -> pl.DataFrame:
        """Test each measure on terms that the model never saw.

        Parameters
        ----------
        hold_out
            The share of each class to test on.
        at
            Each N of P@N. A term's right neighbours are the N that share most of their ancestors
            with it, and any that tie.
        gold
            A table of pairs, which gives the right neighbours instead, for the terms in its first
            column.

        Returns
        -------
        `method`, `auc`, `p@N` and `held_out`, with a row for each measure. For its AUC, cosine puts
        a term in the class with the nearest mean vector. The blend orders no classes, and has none.

        Examples
        --------
        >>> Division("fixtures/phenotypes.obo").evaluate(at=[3]).columns
        ['method', 'auc', 'p@3', 'held_out']
        """
        if not 0 < hold_out < 1 or not at or min(at) < 1:
            raise InputError(
                "hold_out must lie between 0 and 1, and each N of P@N must be at least 1."
            )
        test = stratified_sample(self._classes, self._shuffled, hold_out)
        if len(np.unique(self._classes[test])) < 2:
            raise InputError(
                "Holding terms out needs two branches with two terms each. Give --hold-out 0."
            )
        judge: Judge
        if gold is None:
            queries, judge = np.sort(test[:MOST_QUERIES]), self._hierarchy_judge
        else:
            queries, judge = self._gold_judge(gold)
        candidates = self._own if gold is None else self._candidates
        train = self._training_set(test)
        places = self._fit(train).decision_function(self._features)
        found = [self._neighbours(name, places, queries, candidates, max(at)) for name in MEASURES]
        orders = places[test], self._centroid_scores(train, test)
        figures = {
            "method": [f"similarity:{name}" for name in MEASURES],
            "auc": [*(multi_dividing_auc(order, self._classes[test]) for order in orders), None],
            **{f"p@{n}": precisions(found, queries, judge, n).mean(axis=1) for n in sorted(at)},
        }
        return pl.DataFrame(figures).with_columns(held_out=len(test))

    def figures_text(self, figures: pl.DataFrame) -> str:
        """Lay out held-out figures for people to read.

        Parameters
        ----------
        figures
            What `evaluate` gave.

        Returns
        -------
        A line of headings, a line for each measure, and remarks.

        Examples
        --------
        >>> division = Division("fixtures/phenotypes.obo")
        >>> division.figures_text(division.evaluate(at=[3])).split()[1:6]
        ['terms', 'held', 'out', 'AUC', 'P@3']
        """
        shown = figures.drop("method", "held_out")
        heading = f"{counted(figures['held_out'][0], 'term')} held out"
        lines = [heading.ljust(28) + "".join(name.upper().rjust(7) for name in shown.columns)]
        for method, row in zip(figures["method"], shown.rows(), strict=True):
            cells = (" " * 7 if value is None else f"{value:7.3f}" for value in row)
            lines.append(method.ljust(28) + "".join(cells))
        if self.order_weight:
            lines.append(f"The blend gives the learned order a weight of {self.order_weight}.")
        else:
            lines.append("The learned order was not shown to help, so the blend is plain cosine.")
        if "structure" in self._vector_types:
            lines.append(
                "The hierarchy gives both vectors and right answers, which flatters every row. "
                "Try --vectors labels."
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Division: {self}>"

    def __str__(self) -> str:
        branches = (f"{label or iri} ({count:,})" for iri, label, count in self.branches.rows())
        loose = counted(int((self._classes[self._own] == NO_CLASS).sum()), "term")
        return (
            f"Branches, highest first: {listing(branches, 8)}. "
            f"In several branches or in none: {loose}."
        )

    def _of(self, ontology: int) -> Rows:
        return np.flatnonzero(self._terms["ontology"] == ontology)

    def _check(self, named: bool) -> None:
        empty = self.branches.filter(terms=0).select(pl.coalesce("label", "branch")).to_series()
        if self.branches.height - len(empty) < 2 or (named and len(empty)):
            raise InputError(
                "Dividing needs at least two classes, "
                "and these branches have no term with a vector that lies in no "
                f"other branch: {listing(empty)}."
            )
        used = np.unique(self._vectors[self._own].nonzero()[1])
        if not abs(self._vectors[self._candidates][:, used]).sum():
            raise InputError(
                "The terms have no feature in common, so they cannot be compared. "
                "Give other vectors."
            )

    def _named(self, names: Sequence[str], ontology: int) -> Rows:
        rows = self._ontologies[ontology].hierarchy.network.names.rows(names, "term")
        here = self._of(ontology)
        place = dict(zip(self._terms["row"].gather(here), here, strict=True))
        if absent := [name for name, row in zip(names, rows, strict=True) if row not in place]:
            raise InputError(
                "These terms have no vector, or are outside the branch that was chosen: "
                f"{listing(absent)}."
            )
        return np.array([place[row] for row in rows], np.intp)

    def _fit(self, rows: Rows) -> DividingRanker:
        settings: dict[str, Any] = {"C": COST_OF_A_TERM / len(rows)} | self._settings
        return DividingRanker(**settings).fit(self._features[rows], self._classes[rows])

    def _neighbours(
        self, measure: str, places: Floats, queries: Rows, candidates: Rows, top: int
    ) -> Neighbours:
        if measure == "multi-dividing":
            return on_line(places, queries, candidates, top)
        weight = self.order_weight if measure == "blended" else 0
        return by_cosine(self._vectors, queries, candidates, top, places, weight)

    @property
    def _shuffled(self) -> Rows:
        return np.random.default_rng(self._seed).permutation(len(self._classes))

    def _training_set(self, held_out: Rows) -> Rows:
        return np.setdiff1d(np.flatnonzero(self._classes != NO_CLASS), held_out)

    def _centroid_scores(self, train: Rows, test: Rows) -> Floats:
        members = incidence(self._classes[train], train, (self.branches.height, len(self._classes)))
        centroids = unit_rows(members.astype(float) @ unit_rows(self._vectors))
        return -dense(self._vectors[test] @ centroids.T).argmax(axis=1)

    def _hierarchy_judge(self, sources: Rows, targets: Rows, top: int) -> NDArray[np.bool_]:
        ancestors = self._ontologies[0].hierarchy.ancestors[self._terms["row"].gather(self._own)]
        return shares_most_ancestors(ancestors, sources, targets, top)

    def _gold_judge(self, gold: TableLike) -> tuple[Rows, Judge]:
        first, last = (self._ontologies[end].hierarchy.network.names for end in (0, -1))
        pairs = PairTable.read(gold, first, last)
        if pairs.sources.is_empty():
            raise InputError(f"{pairs.table.name} has no pairs.")
        pairs.check(partial(first.row, noun="term"), partial(last.row, noun="term"))
        ends = (
            self._named(pairs.sources.to_list(), 0),
            self._named(pairs.targets.to_list(), len(self._ontologies) - 1),
        )
        count = len(self._classes)
        right = ends[0] * count + ends[1]
        return np.unique(ends[0]), lambda first, second, _: np.isin(first * count + second, right)


def _term_table(ontologies: list[Terms]) -> pl.DataFrame:
    """Each term's `iri`, `label`, `ontology` (a number), `row` there, `branch` and `is_head`."""
    tables = []
    for number, terms in enumerate(ontologies):
        branch, is_head = (
            classes_of(terms.hierarchy, terms.heads)[terms.rows],
            np.isin(terms.rows, terms.heads),
        )
        tables.append(
            terms.nodes.select(
                "iri", "label", ontology=number, row=terms.rows, branch=branch, is_head=is_head
            )
        )
    return pl.concat(tables)


def _vector_types(
    vectors: Iterable[str], has_features: bool, has_annotations: bool, has_other: bool
) -> list[str]:
    typed = [vector_type for text in as_list(vectors) for vector_type in text.split(",")]
    if has_features:
        if typed or has_annotations:
            raise InputError(
                "A table of features takes the place of other vectors. Give one or the other."
            )
        return ["features"]
    usual = {"structure": not has_other, "labels": True, "annotations": has_annotations}
    chosen = {choose("kind of vector", vector_type, VECTORS) for vector_type in typed}
    return [
        vector_type
        for vector_type in VECTORS
        if vector_type in chosen or (usual[vector_type] and not chosen)
    ]


def _corpora(
    hierarchies: list[Hierarchy],
    annotations: AnnotationsLike | Sequence[AnnotationsLike] | None,
    **codes: Codes,
) -> list[Annotations | None]:
    if annotations is None:
        if any(codes.values()):
            raise InputError("Evidence codes filter annotations, and none were given.")
        return [None] * len(hierarchies)
    files: Sequence = annotations if isinstance(annotations, list | tuple) else [annotations]
    if len(files) != len(hierarchies):
        raise InputError(
            f"Give one annotation file for each ontology, not {len(files)} for {len(hierarchies)}."
        )
    return [
        Annotations.read(file, hierarchy, **codes)
        for file, hierarchy in zip(files, hierarchies, strict=True)
    ]


def _sides(
    hierarchies: list[Hierarchy],
    corpora: list[Annotations | None],
    under: str | None,
    branches: Sequence[str],
) -> list[Terms]:
    """Only the first ontology is narrowed and has classes."""
    found = []
    for number, (hierarchy, corpus) in enumerate(zip(hierarchies, corpora, strict=True)):
        within = terms_under(hierarchy, None if number else under)
        heads = np.zeros(0, np.intp) if number else branch_heads(hierarchy, within, branches)
        found.append(Terms(hierarchy, np.flatnonzero(within), heads, corpus))
    return found
