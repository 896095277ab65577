"""`Similarity`: an ontology and its annotations, loaded once and asked many times."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from owlnets.arguments import Names, as_list, check_top
from owlnets.errors import InputError, choose, counted, listing, warn
from owlnets.network.names import obo_curies
from owlnets.similarity.annotations import Annotations, Codes
from owlnets.similarity.catalog import Catalog
from owlnets.similarity.combiners import COMBINERS, DEFAULT_COMBINER
from owlnets.similarity.comparisons import SetComparison, TermComparison
from owlnets.similarity.hierarchy import Hierarchy, Rows, incidence
from owlnets.similarity.information import information_content
from owlnets.similarity.knowledge import Knowledge
from owlnets.similarity.links import link_table
from owlnets.similarity.measures import DEFAULT_MEASURE, MEASURES
from owlnets.similarity.ontology import as_ontology, branch
from owlnets.similarity.overlap import Scores, sizes
from owlnets.similarity.scorers import TIE_DECIMALS, SetScorer, TermScorer, best_cells
from owlnets.similarity.set_pairs import SetColumns, best_matches
from owlnets.similarity.term_names import several_terms


class Similarity:
    """Compares the terms of an ontology, and the items that are annotated to them.

    `ontology` is an OBO, OWL or network file, any other source, or a `Network`. `relations` make its hierarchy: by
    default `is_a`, and `part_of` too in the Gene Ontology.

    `annotations` is an HPO or GAF file, a table of item and term, a DataFrame, a dict of each item's terms, or a
    `Network`. `evidence` keeps only those evidence codes, and `without_evidence` drops those.

    `ic` is where information content comes from: `corpus` (the default with annotations), `seco` (the default
    without), `sanchez`, or a table or a dict of term and IC.

    `under` names terms, such as `biological_process`. Items are then compared by their annotations at or below those,
    and neighbours are sought there. Information content stays that of the whole corpus.
    """

    def __init__(
        self,
        ontology: Any,
        annotations: Any = None,
        *,
        relations: str | Iterable[str] | None = None,
        ic: Any = None,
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
                "The annotations have no column 'evidence' with codes, so no row was dropped for its evidence."
            )
        ic_name, values = information_content(ic, self.hierarchy, self.annotations)
        self._known = Knowledge(self.hierarchy, values, self.annotations)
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
        """This measure on terms: pairs, matrices, links, neighbours, and all against all."""
        name = choose("measure", measure, MEASURES)
        scorer = TermScorer(self._known, MEASURES[name])
        return TermComparison(scorer, self._terms, {"measure": name, **self._parameters})

    def sets(
        self, measure: str = DEFAULT_MEASURE, combine: str = DEFAULT_COMBINER
    ) -> SetComparison:
        """The same for annotated items, each taken as the set of its terms."""
        scorer, parameters = self._set_scorer(measure, combine)
        return SetComparison(scorer, self._items, self._sets, self._terms, parameters)

    def pairs(self, first: Names, second: Names, measure: str = DEFAULT_MEASURE) -> Scores:
        """The score of the term `first[i]` with `second[i]`."""
        return self.terms(measure).pairs(first, second)

    def matrix(
        self, rows: Names, columns: Names | None = None, measure: str = DEFAULT_MEASURE
    ) -> Scores:
        """The score of each term of `rows` with each of `columns`, which default to the rows."""
        return self.terms(measure).matrix(rows, columns)

    def ic(self, terms: Names) -> Scores:
        """Each term's information content."""
        return self._known.ic[self._terms.rows(terms)]

    def rank(
        self,
        terms: Names,
        measure: str = DEFAULT_MEASURE,
        combine: str = DEFAULT_COMBINER,
        top: int | None = 10,
    ) -> pl.DataFrame:
        """The items most like a set of terms, best first; all of them if `top` is None.

        The columns are those of `Links`, with the item as `target`, then `rank`, `target_label` and `matches`: for each
        of the terms, the item's most similar one and their score, unless that is 0.
        """
        scorer, parameters = self._set_scorer(measure, combine)
        query = self._distinct(terms)
        scores = scorer.grid(
            incidence(np.zeros_like(query), query, (1, self.hierarchy.size)), self._all_items
        )[0]
        rounded = scores.round(TIE_DECIMALS)
        _, best = best_cells(rounded[None], len(scores) if top is None else check_top(top), 0)
        items = self._items.everything[best]
        ends = self._items.table[items].select(
            source=pl.lit("query"),
            target="id",
            rank=pl.Series(rounded[best]).rank("min", descending=True),
            target_label="label",
        )
        table = link_table(ends, scores[best], parameters)
        return table.with_columns(matches=self._matches_in_words(scorer, query, items))

    def matches(self, terms: Names, item: str, measure: str = DEFAULT_MEASURE) -> pl.DataFrame:
        """Why an item ranks as it does: a link from each term to the item's most similar one, with their MICA."""
        query, formula = self._distinct(terms), MEASURES[choose("measure", measure, MEASURES)]
        terms_of_item = self.sets(measure).terms_of([item])
        matched, _ = best_matches(self._known, formula, query, terms_of_item)
        iris = self._terms.table["id"]
        return (
            self.terms(measure)
            .links(iris[query], iris[matched[0]])
            .table.drop("source_id", "target_id")
        )

    def __repr__(self) -> str:
        items = f", {counted(len(self._items.everything), 'item')}" if self.annotations else ""
        return f"<Similarity: {counted(len(self._terms.everything), 'term')}{items}>"

    def _set_scorer(self, measure: str, combine: str) -> tuple[SetScorer, dict[str, Any]]:
        measure, combine = (
            choose("measure", measure, MEASURES),
            choose("way to combine", combine, COMBINERS),
        )
        parameters = {"measure": measure, "combine": combine, **self._parameters}
        return SetScorer(self._known, MEASURES[measure], COMBINERS[combine]), parameters

    def _distinct(self, terms: Names) -> Rows:
        """People paste a patient's terms as one list, such as "HP:0001250,HP:0000252"."""
        parts = []
        for name in map(str, as_list(terms)):
            parts += [name] if self._terms.names.matches(name) else several_terms(name) or [name]
        rows = list(dict.fromkeys(self._terms.rows(parts).tolist()))
        if not rows:
            raise InputError("Give at least one term.")
        return np.array(rows)

    def _matches_in_words(self, scorer: SetScorer, query: Rows, items: Rows) -> pl.Series:
        matched, scores = best_matches(self._known, scorer.measure, query, self._sets[items])
        words = self._term_words
        # Many items share a match, so each phrase is made once.
        pair = (matched * len(query) + np.arange(len(query))).ravel()
        distinct, first, place = np.unique(pair, return_index=True, return_inverse=True)
        theirs, ours = np.divmod(distinct, len(query))
        parts = pl.DataFrame(
            {"ours": words[query[ours]], "theirs": words[theirs], "score": scores.ravel()[first]}
        )
        phrase = pl.format("{} ~ {}: {}", "ours", "theirs", pl.col("score").round_sig_figs(3))
        phrases = parts.select(pl.when(pl.col("score") > 0).then(phrase)).to_series()
        return phrases[place].reshape(matched.shape).arr.to_list().list.drop_nulls()

    @cached_property
    def _term_words(self) -> pl.Series:
        short = obo_curies(pl.col("id"))
        return self._terms.table.select(
            pl.coalesce(pl.format("{} ({})", "label", short), short)
        ).to_series()

    @property
    def _corpus(self) -> Annotations:
        if self.annotations is None:
            raise InputError("Comparing or ranking items needs annotations. Give some.")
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
    def _all_items(self) -> SetColumns:
        return SetColumns(self._known, self._sets[self._items.everything])


def _hierarchy(ontology: Any, relations: list[str]) -> Hierarchy:
    hierarchy = Hierarchy.of(as_ontology(ontology), relations)
    if not len(hierarchy.child):
        network = hierarchy.network
        present = sorted(
            {*map(network.relation_label, network.edges["relation"].unique()), *network.edge_types}
        )
        raise InputError(
            f"The ontology has no {' or '.join(relations) or 'is_a'} edges, so every term stands alone. "
            f"Choose the relations that lead from a term to its parents, from: {listing(present, 30) or '(none)'}."
        )
    return hierarchy
