"""The multi-dividing SVM on an ontology: classes from its branches, held-out figures, and each term's nearest terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets.arguments import as_list, check_top
from owlnets.errors import InputError, choose, counted, listing, warn
from owlnets.network import Links
from owlnets.similarity.annotations import Annotations, Codes
from owlnets.similarity.dividing.branches import NO_CLASS, branch_heads, classes_of, terms_under
from owlnets.similarity.dividing.nearest import Neighbours, blocks, by_cosine, on_line
from owlnets.similarity.dividing.pairs import Floats
from owlnets.similarity.dividing.ranker import Ranker, multi_dividing_auc
from owlnets.similarity.dividing.vectors import VECTORS, Terms, built_vectors, given_vectors
from owlnets.similarity.hierarchy import Hierarchy, Rows, incidence
from owlnets.similarity.links import link_table
from owlnets.similarity.matrices import dense, unit_rows
from owlnets.similarity.ontology import as_ontology
from owlnets.similarity.pair_table import PairTable

MEASURES = ("multi-dividing", "cosine")
MOST_QUERIES = 2000
# The loss sums over pairs, so C divided by the terms keeps the weight of each term the same in any ontology.
COST_OF_A_TERM = 1000
Judge = Callable[[Rows, Rows, int], int]


class Division:
    """Puts an ontology's terms on a line, on which its branches lie in order.

    `branches` names the classes, highest first. By default they are those at the first fork below `under`, the largest
    first. A term in several branches, or in none, has no class: it is not learned from, but it is placed.

    `vectors` is any of "structure", "labels" and "annotations"; by default, all that there is. `features` takes their
    place: a table of a term and its numbers, or a dict. With `to`, the nearest terms are those of that ontology,
    `annotations` is a list of two, and structure is not among the default vectors, since the two do not share it.

    `settings` go to `MultiDividingSVM`. Here C is 1,000 / (terms learned from) by default, and the tolerance 0.001.
    """

    def __init__(
        self,
        ontology: Any,
        *,
        branches: Sequence[str] = (),
        under: str | None = None,
        relations: str | Iterable[str] | None = None,
        vectors: Iterable[str] = (),
        annotations: Any = None,
        evidence: Codes = None,
        without_evidence: Codes = None,
        features: Any = None,
        to: Any = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self._seed, self._settings = seed, {"tol": 1e-3, "random_state": seed % 2**32, **settings}
        self.kinds = _kinds(vectors, features is not None, annotations is not None, to is not None)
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
        compared: Any
        learned_from: Any
        if features is None:
            compared, learned_from = built_vectors(self._ontologies, self.kinds)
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
    def svm(self) -> Ranker:
        """The model, fitted on every term that has a class."""
        return self._fit(np.flatnonzero(self._classes != NO_CLASS))

    def places(self) -> pl.DataFrame:
        """`term`, `label`, its `branch` if it has just one, and its `place` on the line, highest first."""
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
        self, terms: Iterable[str] | None = None, top: int = 10, measure: str = "multi-dividing"
    ) -> Links:
        """The nearest terms of each of `terms` (by default, all), by 1 / (1 + |f(u) − f(v)|) or by "cosine"."""
        measure = choose("measure", measure, MEASURES)
        queries = self._own if terms is None else self._named(as_list(terms), 0)
        svm = self.svm if measure == "multi-dividing" else None
        sources, targets, scores = self._neighbours(svm, queries, self._candidates, check_top(top))
        ends = self._terms[sources].select(source="iri", source_label="label")
        ends = ends.hstack(self._terms[targets].select(target="iri", target_label="label"))
        parameters = {
            "measure": measure,
            "vectors": self.kinds,
            "branches": self.branches["branch"].to_list(),
        }
        parameters |= {
            name: str(getattr(svm, name)) for name in ("C", "rho", "kernel", "penalty") if svm
        }
        return Links(
            link_table(ends, scores, parameters), parameters, self._ontologies[0].hierarchy.network
        )

    def evaluate(
        self, hold_out: float = 0.2, at: Sequence[int] = (3, 5, 10, 20), *, gold: Any = None
    ) -> pl.DataFrame:
        """`method`, `auc` and `p@N` for a model that never saw the held-out terms, and for plain cosine.

        The baseline puts a term in the class whose mean vector is nearest by cosine. For P@N, the right neighbours of a
        held-out term are the N that share most of their ancestors with it, and any that tie. `gold`, a table of pairs,
        gives the right neighbours instead, for the terms in its first column.
        """
        if not 0 < hold_out < 1 or not at or min(at) < 1:
            raise InputError(
                "hold_out must lie between 0 and 1, and each N of P@N must be at least 1."
            )
        test = self._held_out(hold_out)
        unseen = np.isin(np.arange(len(self._classes)), test)
        judge: Judge
        if gold is None:
            queries, candidates, judge = (
                np.sort(test[:MOST_QUERIES]),
                self._own,
                self._hierarchy_judge,
            )
        else:
            (queries, judge), candidates = self._gold_judge(gold), self._candidates
        train = np.flatnonzero((self._classes != NO_CLASS) & ~unseen)
        svm, rows = self._fit(train), []
        aucs = svm.decision_function(self._features[test]), self._centroid_scores(train, test)
        for method, model, scores in zip(MEASURES, (svm, None), aucs, strict=True):
            sources, targets, _ = self._neighbours(model, queries, candidates, max(at))
            ranks = np.arange(len(sources)) - np.searchsorted(sources, sources)
            precisions = {
                f"p@{n}": judge(sources[ranks < n], targets[ranks < n], n) / (n * len(queries))
                for n in sorted(at)
            }
            auc = multi_dividing_auc(scores, self._classes[test])
            rows.append({"method": f"similarity:{method}", "auc": auc, **precisions})
        return pl.DataFrame(rows).with_columns(held_out=len(test))

    def figures_text(self, figures: pl.DataFrame) -> str:
        """What `evaluate` gave, as people read it."""
        shown = figures.drop("method", "held_out")
        heading = f"{counted(figures['held_out'][0], 'term')} held out"
        lines = [heading.ljust(28) + "".join(name.upper().rjust(7) for name in shown.columns)]
        for method, row in zip(figures["method"], shown.rows(), strict=True):
            lines.append(method.ljust(28) + "".join(f"{value:7.3f}" for value in row))
        if "structure" in self.kinds:
            lines.append(
                "The hierarchy gives both vectors and right answers, which flatters both rows. Try --vectors labels."
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Division: {self}>"

    def __str__(self) -> str:
        branches = (f"{label or iri} ({count:,})" for iri, label, count in self.branches.rows())
        loose = counted(int((self._classes[self._own] == NO_CLASS).sum()), "term")
        return f"Branches, highest first: {listing(branches, 8)}. In several branches or in none: {loose}."

    def _of(self, ontology: int) -> Rows:
        return np.flatnonzero(self._terms["ontology"] == ontology)

    def _check(self, named: bool) -> None:
        empty = self.branches.filter(terms=0).select(pl.coalesce("label", "branch")).to_series()
        if self.branches.height - len(empty) < 2 or (named and len(empty)):
            raise InputError(
                f"Dividing needs at least two classes, and these branches have no term with a vector that lies in no "
                f"other branch: {listing(empty)}."
            )
        used = np.unique(self._vectors[self._own].nonzero()[1])
        if not abs(self._vectors[self._candidates][:, used]).sum():
            raise InputError(
                "The terms have no feature in common, so they cannot be compared. Give other vectors."
            )

    def _named(self, names: Sequence[str], ontology: int) -> Rows:
        rows = self._ontologies[ontology].hierarchy.network.names.rows(names, "term")
        here = self._of(ontology)
        place = dict(zip(self._terms["row"].gather(here), here, strict=True))
        if absent := [name for name, row in zip(names, rows, strict=True) if row not in place]:
            raise InputError(
                f"These terms have no vector, or are outside the branch that was chosen: {listing(absent)}."
            )
        return np.array([place[row] for row in rows], np.intp)

    def _fit(self, rows: Rows) -> Ranker:
        settings: dict[str, Any] = {"C": COST_OF_A_TERM / len(rows)} | self._settings
        return Ranker(**settings).fit(self._features[rows], self._classes[rows])

    def _neighbours(
        self, svm: Ranker | None, queries: Rows, candidates: Rows, top: int
    ) -> Neighbours:
        if svm is None:
            return by_cosine(self._vectors, queries, candidates, top)
        return on_line(svm.decision_function(self._features), queries, candidates, top)

    def _held_out(self, share: float) -> Rows:
        """That share of each class, in random order. A class of two or more keeps a term on either side."""
        shuffled = np.random.default_rng(self._seed).permutation(len(self._classes))
        hidden: NDArray[np.bool_] = np.zeros(len(shuffled), bool)
        for place, size in enumerate(self.branches["terms"]):
            count = min(max(1, round(share * size)), size - 1)
            hidden[np.flatnonzero(self._classes[shuffled] == place)[:count]] = True
        if len(np.unique(self._classes[shuffled[hidden]])) < 2:
            raise InputError(
                "Holding terms out needs two branches with two terms each. Give --hold-out 0."
            )
        return shuffled[hidden]

    def _centroid_scores(self, train: Rows, test: Rows) -> Floats:
        members = incidence(self._classes[train], train, (self.branches.height, len(self._classes)))
        centroids = unit_rows(members.astype(float) @ unit_rows(self._vectors))
        return -dense(self._vectors[test] @ centroids.T).argmax(axis=1)

    def _hierarchy_judge(self, sources: Rows, targets: Rows, top: int) -> int:
        """How many of these pairs are among the source's `top` by the Jaccard index of their ancestors."""
        ancestors = (
            self._ontologies[0]
            .hierarchy.ancestors[self._terms["row"].gather(self._own)]
            .astype(np.float32)
        )
        sizes, others, hits = ancestors.sum(axis=1), ancestors.T.tocsr(), 0
        for queries in blocks(np.unique(sources), len(sizes)):
            shared = (ancestors[queries] @ others).toarray()
            jaccard = shared / (sizes[queries, None] + sizes - shared)
            jaccard[np.arange(len(queries)), queries] = -1
            least = np.partition(jaccard, -min(top, len(sizes)), axis=1)[:, -min(top, len(sizes))]
            here = np.isin(sources, queries)
            rows = np.searchsorted(queries, sources[here])
            hits += int((jaccard[rows, targets[here]] >= least[rows]).sum())
        return hits

    def _gold_judge(self, gold: Any) -> tuple[Rows, Judge]:
        first, last = (self._ontologies[end].hierarchy.network.names for end in (0, -1))
        pairs = PairTable.read(gold, first, last)
        if pairs.sources.is_empty():
            raise InputError(f"{pairs.table.name} has no pairs.")
        pairs.check(partial(first.row, kind="term"), partial(last.row, kind="term"))
        ends = (
            self._named(pairs.sources.to_list(), 0),
            self._named(pairs.targets.to_list(), len(self._ontologies) - 1),
        )
        right = set(zip(*ends, strict=True))
        return np.unique(ends[0]), lambda sources, targets, _: len(
            right & set(zip(sources, targets, strict=True))
        )


def _term_table(ontologies: list[Terms]) -> pl.DataFrame:
    """Each term's `iri`, `label`, `ontology` (a number), `row` in that, `branch` (its class) and `is_head`."""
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


def _kinds(
    vectors: Iterable[str], has_features: bool, has_annotations: bool, has_other: bool
) -> list[str]:
    typed = [kind for text in as_list(vectors) for kind in text.split(",")]
    if has_features:
        if typed or has_annotations:
            raise InputError(
                "A table of features takes the place of other vectors. Give one or the other."
            )
        return ["features"]
    usual = {"structure": not has_other, "labels": True, "annotations": has_annotations}
    chosen = {choose("kind of vector", kind, VECTORS) for kind in typed}
    return [kind for kind in VECTORS if kind in chosen or (usual[kind] and not chosen)]


def _corpora(
    hierarchies: list[Hierarchy], annotations: Any, **codes: Codes
) -> list[Annotations | None]:
    if annotations is None:
        if any(codes.values()):
            raise InputError("Evidence codes filter annotations, and none were given.")
        return [None] * len(hierarchies)
    files = annotations if isinstance(annotations, list | tuple) else [annotations]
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
