"""`Similarity`: an ontology and its annotations, loaded once and asked many times."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Unpack

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from owlnets.arguments import Names, TableLike, as_list, check_top
from owlnets.errors import InputError, choose, counted, listing, warn
from owlnets.files import FilePath
from owlnets.network.annotations import Annotations, AnnotationsLike, Codes
from owlnets.network.hierarchy import Hierarchy, incidence
from owlnets.network.names import MAX_UNKNOWN
from owlnets.similarity.arguments import OntologyLike, Parameters
from owlnets.similarity.catalog import Catalog
from owlnets.similarity.combiners import COMBINERS, DEFAULT_COMBINER
from owlnets.similarity.comparisons import SetComparison, TermComparison
from owlnets.similarity.enrichment import (
    DEFAULT_TEST,
    Enrichment,
    EnrichmentOptions,
    EnrichmentSettings,
)
from owlnets.similarity.information import information_content
from owlnets.similarity.links import link_table
from owlnets.similarity.lists import (
    ListLike,
    background_rows,
    query_rows,
    study_rows,
    terms_best_first,
)
from owlnets.similarity.measures import DEFAULT_MEASURE, MEASURES
from owlnets.similarity.ontology import as_ontology, branch, ontology_for
from owlnets.similarity.overlap import Scores, sizes
from owlnets.similarity.ranking import EXCLUSION_PENALTY, ItemRanking
from owlnets.similarity.scorers import SetScorer, TermScorer
from owlnets.similarity.set_pairs import best_matches
from owlnets.similarity.summaries import SUMMARY_MEASURE, SUMMARY_SIMILARITY, summary_table
from owlnets.similarity.term_statistics import TermStatistics


class Similarity:
    """Compares the terms of an ontology, and the items that are annotated to them.

    Parameters
    ----------
    ontology
        An OBO, OWL or network file, any other source, or a `Network`.
    annotations
        An HPO or GAF file, a table of item and term, a DataFrame, a dict of each item's terms, or a
        `Network`.
    relations
        What makes the hierarchy. By default `is_a`, and `part_of` too in the Gene Ontology.
    ic
        Where information content comes from: "corpus" (the default with annotations), "seco" (the
        default without), "sanchez", or a table or a dict of term and IC.
    evidence, without_evidence
        The evidence codes to keep, and those to drop.
    under
        Terms, such as "biological_process". Items are then compared by their annotations at or
        below those, and neighbours are sought there. Information content stays that of the whole
        corpus.

    Examples
    --------
    >>> Similarity("fixtures/phenotypes.obo", "fixtures/phenotypes-of-diseases.tsv")
    <Similarity: 23 terms, 8 items>
    """

    def __init__(
        self,
        ontology: OntologyLike,
        annotations: AnnotationsLike | None = None,
        *,
        relations: str | Iterable[str] | None = None,
        ic: TableLike | Mapping[str, float] | None = None,
        evidence: Codes = None,
        without_evidence: Codes = None,
        under: Names = (),
    ) -> None:
        if annotations is None and (evidence or without_evidence):
            raise InputError("Evidence codes filter annotations, and none were given.")
        relations = as_list(relations)
        self.hierarchy = _hierarchy(ontology, relations)
        codes = {"evidence": as_list(evidence), "without_evidence": as_list(without_evidence)}
        self.annotations = (
            None if annotations is None else Annotations.read(annotations, self.hierarchy, **codes)
        )
        if self.annotations and without_evidence and not self.annotations.rows["evidence"].count():
            warn(
                "The annotations have no column 'evidence' with codes, "
                "so no row was dropped for its evidence."
            )
        ic_name, values = information_content(ic, self.hierarchy, self.annotations)
        self._stats = TermStatistics(self.hierarchy, values, self.annotations)
        network, under = self.hierarchy.network, as_list(under)
        terms = self.hierarchy.terms
        if under:
            terms = np.flatnonzero(
                np.any([branch(self.hierarchy, name)[1] for name in under], axis=0)
            )
        self._terms = Catalog(
            "term", network.names, network.nodes.select(id="iri", label="label"), terms
        )
        chosen = {"ic": ic_name, "relations": relations, "under": under, **codes}
        self._parameters = {name: value for name, value in chosen.items() if value}

    def terms(self, measure: str = DEFAULT_MEASURE) -> TermComparison:
        """One measure on terms.

        Parameters
        ----------
        measure
            A name in `MEASURES`.

        Returns
        -------
        An object that gives pairs, matrices, links, neighbours, and all against all.

        Examples
        --------
        >>> sim = Similarity("fixtures/phenotypes.obo")
        >>> sim.terms("lin").neighbors("Focal seizure", top=1).table["target_label"].item()
        'Seizure'
        """
        name = choose("measure", measure, MEASURES)
        scorer = self._term_scorer(name)
        return TermComparison(scorer, self._terms, {"measure": name, **self._parameters})

    def sets(
        self, measure: str = DEFAULT_MEASURE, combine: str = DEFAULT_COMBINER
    ) -> SetComparison:
        """One measure on annotated items, each taken as the set of its terms.

        Parameters
        ----------
        measure
            A name in `MEASURES`.
        combine
            How the scores of two sets' terms become one; a name in `COMBINERS`.

        Returns
        -------
        An object with the same methods as that of `terms`.

        Examples
        --------
        >>> sim = Similarity("fixtures/phenotypes.obo", "fixtures/phenotypes-of-diseases.tsv")
        >>> sim.sets("lin").neighbors("Amber syndrome", top=1).table["target_label"].item()
        'Granite syndrome'
        """
        scorer, parameters = self._set_scorer(measure, combine)
        return SetComparison(scorer, self._items, self._sets, self._terms, parameters)

    def pairs(self, first: Names, second: Names, measure: str = DEFAULT_MEASURE) -> Scores:
        """Score pairs of terms.

        Parameters
        ----------
        first, second
            Two lists of terms, of one length.
        measure
            A name in `MEASURES`.

        Returns
        -------
        The score of each `first[i]` with `second[i]`.

        Examples
        --------
        >>> Similarity("fixtures/phenotypes.obo").pairs(["Tremor"], ["Tremor"], "lin")
        array([1.])
        """
        return self.terms(measure).pairs(first, second)

    def matrix(
        self, rows: Names, columns: Names | None = None, measure: str = DEFAULT_MEASURE
    ) -> Scores:
        """Score each of some terms with each of others.

        Parameters
        ----------
        rows, columns
            Lists of terms. The columns default to the rows.
        measure
            A name in `MEASURES`.

        Returns
        -------
        An array of rows by columns.

        Examples
        --------
        >>> Similarity("fixtures/phenotypes.obo").matrix(["Seizure", "Tremor"]).shape
        (2, 2)
        """
        return self.terms(measure).matrix(rows, columns)

    def ic(self, terms: Names) -> Scores:
        """Look up information content.

        Parameters
        ----------
        terms
            One term or several.

        Returns
        -------
        Each term's information content.

        Examples
        --------
        >>> Similarity("fixtures/phenotypes.obo", ic="seco").ic("Tremor")
        array([1.])
        """
        return self._stats.ic[self._terms.rows(terms)]

    def rank(
        self,
        terms: Names | FilePath,
        measure: str = DEFAULT_MEASURE,
        combine: str = DEFAULT_COMBINER,
        top: int | None = 10,
        *,
        excluded: Names = (),
        exclusion_penalty: float = EXCLUSION_PENALTY,
        p_values: bool = True,
    ) -> pl.DataFrame:
        """Rank the annotated items against some terms, such as diseases against a patient.

        Parameters
        ----------
        terms
            The observed terms, or the path of a phenopacket.
        measure, combine
            As for `sets`.
        top
            How many items to list; None for all.
        excluded
            Terms that were looked for and are absent. Items that have them lose score.
        exclusion_penalty
            The share of its score that an item loses if all its terms are excluded.
        p_values
            False leaves them out, which is quicker.

        Returns
        -------
        A row for each item, best first. The columns are those of `Links`, with the item as
        `target`, then `rank`, `target_label`, `matches` (each term with the item's most similar
        one), `tied` (how many items share the rank), `p_value` and `p_adjusted` (Köhler et al.
        2009), and with excluded terms `conflicts` (those that the item has).

        Examples
        --------
        >>> sim = Similarity("fixtures/phenotypes.obo", "fixtures/phenotypes-of-diseases.tsv")
        >>> sim.rank(["Focal seizure", "Small head"], top=1)["target_label"].item()
        'Amber syndrome'
        """
        scorer, parameters = self._set_scorer(measure, combine)
        observed, absent = query_rows(self._terms, terms, excluded)
        top = None if top is None else check_top(top)
        table = self._ranking.table(
            scorer,
            observed,
            absent,
            top=top,
            exclusion_penalty=exclusion_penalty,
            p_values=p_values,
        )
        return link_table(table, table["score"].to_numpy(), parameters)

    def matches(
        self, terms: Names | FilePath, item: str, measure: str = DEFAULT_MEASURE
    ) -> pl.DataFrame:
        """Show why an item ranks as it does.

        Parameters
        ----------
        terms, measure
            As for `rank`.
        item
            Its identifier, symbol or name.

        Returns
        -------
        A link from each term to the item's most similar one, with their MICA.

        Examples
        --------
        >>> sim = Similarity("fixtures/phenotypes.obo", "fixtures/phenotypes-of-diseases.tsv")
        >>> sim.matches("Seizure", "Amber syndrome")["target_label"].item()
        'Focal seizure'
        """
        query, _ = query_rows(self._terms, terms)
        terms_of_item = self.sets(measure).terms_of([item])
        formula = self._term_scorer(measure).measure
        matched, _ = best_matches(self._stats, formula, query, terms_of_item)
        iris = self._terms.table["id"]
        links = self.terms(measure).links(iris[query], iris[matched[0]])
        return links.table.drop("source_id", "target_id")

    def enrich(
        self,
        items: ListLike | Mapping[str, ListLike],
        background: ListLike | None = None,
        *,
        test: str = DEFAULT_TEST,
        min_size: int = 1,
        max_size: int | None = None,
        max_p: float = 1,
        summarize: bool = True,
        similarity: float = SUMMARY_SIMILARITY,
        max_unknown: float = MAX_UNKNOWN,
    ) -> pl.DataFrame:
        """Find the terms that are over-represented in a list of genes or other items.

        Parameters
        ----------
        items
            A list, or its file. Many lists go in a dict by name, or in a list of lists.
        background
            The items that could have been on the list. By default, all annotated ones.
        test
            "hypergeometric", or "parent-child" (Grossmann et al. 2007).
        min_size, max_size
            Test only the terms with so many items of the background.
        max_p
            Leave out the terms whose adjusted p-value is greater.
        summarize
            Fold each significant term into the row of a better, similar one.
        similarity
            The least Lin similarity for that.
        max_unknown
            Stop if more than this share of a list cannot be used.

        Returns
        -------
        A row for each term that an item of the list has, best first: `term`, `label`, `p_value`,
        `p_adjusted` (Benjamini-Hochberg), with many lists `list`, then `fold_enrichment`, which is
        (`count` / `list_size`) / (`background_count` / `background_size`), `items`, and
        `similar_terms` (those folded into the row).

        Examples
        --------
        >>> sim = Similarity("fixtures/phenotypes.obo", "fixtures/phenotypes-of-diseases.tsv")
        >>> table = sim.enrich(["Amber syndrome", "Ember syndrome", "Granite syndrome"])
        >>> table.select("label", "count", "background_count").row(0)
        ('Short stature', 3, 3)
        """
        settings = EnrichmentSettings(test, min_size, max_size, max_p, summarize, similarity)
        population = background_rows(self._items, background)
        scorer = self._term_scorer(SUMMARY_MEASURE)
        propagated = self._corpus.propagated
        if "under" in self._parameters:
            propagated = self._sets @ self.hierarchy.ancestors
        enrichment = Enrichment(scorer, self._terms, self._items, propagated, population, settings)
        return enrichment.table(study_rows(self._items, items, population, max_unknown))

    def summarize(
        self,
        terms: ListLike | Mapping[str, float],
        measure: str = SUMMARY_MEASURE,
        similarity: float = SUMMARY_SIMILARITY,
    ) -> pl.DataFrame:
        """Group a long list of terms, and name a representative for each group.

        Parameters
        ----------
        terms
            A list with the best first, a dict of each term's p-value, or a table of either.
        measure
            A name in `MEASURES`.
        similarity
            A term joins the first representative with which it scores at least this.

        Returns
        -------
        A row for each term, group by group with the representative first: `term`, `label`, `group`
        (from 1), `representative`, `representative_label`, and their `similarity`.

        Examples
        --------
        >>> sim = Similarity("fixtures/phenotypes.obo")
        >>> table = sim.summarize(["Seizure", "Small head", "Focal seizure"])
        >>> table.select("label", "group").rows()
        [('Seizure', 1), ('Focal seizure', 1), ('Small head', 2)]
        """
        rows = terms_best_first(self._terms, terms)
        return summary_table(self._term_scorer(measure), self._terms, rows, similarity)

    def __repr__(self) -> str:
        items = f", {counted(len(self._items.everything), 'item')}" if self.annotations else ""
        return f"<Similarity: {counted(len(self._terms.everything), 'term')}{items}>"

    def _set_scorer(self, measure: str, combine: str) -> tuple[SetScorer, Parameters]:
        measure, combine = (
            choose("measure", measure, MEASURES),
            choose("way to combine", combine, COMBINERS),
        )
        parameters = {"measure": measure, "combine": combine, **self._parameters}
        return SetScorer(self._stats, MEASURES[measure], COMBINERS[combine]), parameters

    def _term_scorer(self, measure: str) -> TermScorer:
        return TermScorer(self._stats, MEASURES[choose("measure", measure, MEASURES)])

    @property
    def _corpus(self) -> Annotations:
        if self.annotations is None:
            raise InputError("Comparing, ranking or testing items needs annotations. Give some.")
        return self.annotations

    @cached_property
    def _sets(self) -> csr_array:
        direct, kept = self._corpus.direct, self._terms.everything
        if "under" not in self._parameters:
            return direct
        return (direct @ incidence(kept, kept, (direct.shape[1], direct.shape[1]))).sorted_indices()

    @cached_property
    def _items(self) -> Catalog:
        annotated = np.flatnonzero(sizes(self._sets))
        if not len(annotated):
            raise InputError(
                f"No item has an annotation under {listing(self._parameters['under'])}."
            )
        return Catalog(
            "item",
            self._corpus.names,
            self._corpus.items.select(id="curie", label="symbol"),
            annotated,
        )

    @cached_property
    def _ranking(self) -> ItemRanking:
        return ItemRanking(self._stats, self._terms, self._items, self._sets)


def enrich(
    ontology: OntologyLike,
    annotations: AnnotationsLike,
    items: ListLike | Mapping[str, ListLike],
    background: ListLike | None = None,
    *,
    relations: str | Iterable[str] | None = None,
    evidence: Codes = None,
    without_evidence: Codes = None,
    under: Names = (),
    **options: Unpack[EnrichmentOptions],
) -> pl.DataFrame:
    """Find the terms that are over-represented in a list of genes or other items.

    Parameters
    ----------
    ontology, annotations, relations, evidence, without_evidence, under
        As for `Similarity`.
    items
        A list, or its file. Many lists go in a dict by name, or in a list of lists.
    background
        The items that could have been on the list. By default, all annotated ones.
    **options
        Those of `Similarity.enrich`, which also spares loading the files again.

    Returns
    -------
    `term`, `label`, `p_value`, `p_adjusted` and the other columns of `Similarity.enrich`, best
    first.

    Examples
    --------
    >>> diseases = ["Amber syndrome", "Ember syndrome", "Granite syndrome"]
    >>> table = enrich("fixtures/phenotypes.obo", "fixtures/phenotypes-of-diseases.tsv", diseases)
    >>> table["label"][0], round(table["p_value"][0], 3)
    ('Short stature', 0.018)
    """
    under = as_list(under)
    similarity = Similarity(
        ontology if under else ontology_for(ontology, annotations),
        annotations,
        relations=relations,
        evidence=evidence,
        without_evidence=without_evidence,
        under=under,
    )
    return similarity.enrich(items, background, **options)


def _hierarchy(ontology: OntologyLike, relations: list[str]) -> Hierarchy:
    hierarchy = Hierarchy.of(as_ontology(ontology), relations)
    if not len(hierarchy.child):
        network = hierarchy.network
        present = sorted(
            {*map(network.relation_label, network.edges["relation"].unique()), *network.edge_types}
        )
        raise InputError(
            f"The ontology has no {' or '.join(relations) or 'is_a'} edges, so every term stands "
            "alone. Choose the relations that lead from a term to its parents, from: "
            f"{listing(present, 30) or '(none)'}."
        )
    return hierarchy
