"""Similarity between the terms of two ontologies, through their genes and a gene network."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from owlnets.arguments import as_list, check_top
from owlnets.errors import InputError, counted, listing, warn
from owlnets.network import Links
from owlnets.similarity.across.gene_network import read_gene_network
from owlnets.similarity.across.genes import LEAST_JOINED, Genes
from owlnets.similarity.across.measures import (
    DEFAULT_MEASURE,
    MEASURES,
    Flow,
    GeneSets,
    Measure,
    Terms,
    measure_named,
)
from owlnets.similarity.across.scoring import score_against, score_pairs
from owlnets.similarity.across.sides import Side, read_sides
from owlnets.similarity.across.terms import TermIndex
from owlnets.similarity.annotations import Codes
from owlnets.similarity.arguments import check_least, in_pairs
from owlnets.similarity.hierarchy import incidence
from owlnets.similarity.links import link_table

MAX_DAMPING = 0.99


class CrossSimilarity:
    """Compares the terms of two ontologies, or of two parts of one, by InfAcrOnt or one of its baselines.

    `ontologies` and `annotations` are each one, or a list of two. `gene_network` is any network, weighted or not;
    `weight` names its column of weights.

    `source` and `target` narrow the sides to an aspect of GO ("process", "function", "component") or to a term's
    branch. With GO alone they are process and function.

    The defaults are the paper's: direct annotations without IEA, a damping of 0.85, and every gene. `propagate` also
    gives each term the genes of its descendants, and `top_genes` keeps only so many in each term's vector.
    `relations` make the hierarchies, as in `Similarity`.

    `gene_map` is a table that has a gene's names side by side, or a dict. If under `least_joined` of the genes are
    found in the network, the files are taken not to belong together. `joins` says how many were.
    """

    def __init__(
        self,
        ontologies: Any,
        annotations: Any,
        gene_network: Any,
        *,
        source: str | None = None,
        target: str | None = None,
        relations: str | Iterable[str] | None = None,
        weight: str | None = None,
        gene_map: Any = None,
        least_joined: float = LEAST_JOINED,
        evidence: Codes = None,
        without_evidence: Codes = "IEA",
        propagate: bool = False,
        damping: float = 0.85,
        top_genes: int | None = None,
    ) -> None:
        if not 0 < damping <= MAX_DAMPING:
            raise InputError(
                f"The damping must be above 0 and at most {MAX_DAMPING}, not {damping}."
            )
        self._flow = Flow(damping, top_genes if top_genes is None else check_top(top_genes))
        network = read_gene_network(gene_network, weight)
        links = network.adjacency(weighted=True)
        if not links.nnz:
            raise InputError("The gene network has no edge between two genes.")
        # Codes that are asked for by name count, IEA included.
        unwanted = None if evidence and as_list(without_evidence) == ["IEA"] else without_evidence
        self.sides = read_sides(
            ontologies, annotations, (source, target), relations, evidence, unwanted
        )
        genes = Genes(network, gene_map, least_joined)
        # One file that serves two ontologies has other items in each, so the name of the file is no key.
        corpora = {side.annotations: side.file for side in self.sides}
        joined = dict(
            zip(
                corpora,
                genes.join([(file, read.items) for read, file in corpora.items()]),
                strict=True,
            )
        )
        members = [
            _members(side, joined[side.annotations], len(genes.names), propagate)
            for side in self.sides
        ]
        rows = [np.flatnonzero(np.diff(matrix.indptr)) for matrix in members]
        links.resize((len(genes.names),) * 2)
        stacked = sparse.vstack(
            [matrix[used] for matrix, used in zip(members, rows, strict=True)], format="csr"
        )
        self.joins, self.index = genes.joins, TermIndex(self.sides, rows)
        self.gene_sets = GeneSets(stacked, len(rows[0]), links)
        self.in_network = stacked[:, : genes.in_network].sum(axis=1) > 0
        self._gene_names = pl.Series(genes.names, dtype=pl.String)
        self._parameters = {"propagate": propagate}
        self._measures: dict[str, Measure] = {}

    def pairs(
        self, sources: Iterable[str], targets: Iterable[str], measure: str = DEFAULT_MEASURE
    ) -> NDArray[np.float64]:
        """The score of each source with the target beside it. A term with no gene scores 0."""
        sources, targets = in_pairs(sources, targets)
        return self._scored(self._find(sources, 0), self._find(targets, 1), measure)[
            "score"
        ].to_numpy()

    def matrix(
        self, rows: Iterable[str], columns: Iterable[str], measure: str = DEFAULT_MEASURE
    ) -> NDArray[np.float64]:
        """The score of every row term with every column term."""
        first, second = (
            self._find(rows, 0)["number"].to_numpy(),
            self._find(columns, 1)["number"].to_numpy(),
        )
        scores, used = (
            np.zeros((len(first), len(second))),
            (np.flatnonzero(first >= 0), np.flatnonzero(second >= 0)),
        )
        if all(map(len, used)):
            blocks = score_against(self.measure(measure), first[used[0]], second[used[1]])
            found = np.concatenate([block["score"] for block in blocks])
            scores[np.ix_(*used)] = found.reshape(len(used[0]), -1)
        return scores

    def links_of(self, pairs: Any, measure: str = DEFAULT_MEASURE, *, genes: int = 0) -> Links:
        """One link for each row of a file, a DataFrame or a list of pairs, in order, with the names as typed.

        With `genes`, a column lists so many of the genes that carry each score, and another their shares of it.
        """
        table = self.index.read_pairs(pairs)
        sources, targets = self._find(table.sources, 0), self._find(table.targets, 1)
        ends = _ends(sources, targets, name="", label="_label", iri="_id")
        return self._links(ends, self._scored(sources, targets, measure, genes), measure)

    def neighbors(
        self,
        terms: Iterable[str] | None = None,
        top: int = 10,
        measure: str = DEFAULT_MEASURE,
        *,
        min_score: float = 0,
        genes: int = 0,
    ) -> Links:
        """For each of `terms` (by default, the source side), the best of the other side that score above 0."""
        numbers = self.index.numbers[0]
        if terms is not None:
            numbers = self._find(terms, 0)["number"].unique(maintain_order=True).to_numpy()
        blocks = list(
            self._against(numbers[numbers >= 0], measure, check_top(top), genes, min_score)
        )
        return Links(
            pl.concat(block.table for block in blocks), blocks[0].parameters, blocks[0].network
        )

    def all_pairs(
        self, measure: str = DEFAULT_MEASURE, *, min_score: float = 0, genes: int = 0
    ) -> Iterator[Links]:
        """Every annotated source term with every annotated target term, in blocks, since there may be many millions."""
        return self._against(self.index.numbers[0], measure, None, genes, min_score)

    def genes(
        self, source: str, target: str, measure: str = DEFAULT_MEASURE, *, top: int = 10
    ) -> pl.DataFrame:
        """The genes that carry a pair's score: `gene`, its `share`, and whether each term annotates it."""
        ends = self._find([source], 0), self._find([target], 1)
        carried = self._scored(*ends, measure, check_top(top)).select("genes", "shares").row(0)
        table = pl.DataFrame(carried, {"gene": pl.Int64, "share": pl.Float64}, orient="col")
        own = [self.gene_sets.members[[end["number"][0]]].indices.tolist() for end in ends]
        return table.with_columns(
            gene=self._gene_names.gather(table["gene"]),
            in_source=pl.col("gene").is_in(own[0]),
            in_target=pl.col("gene").is_in(own[1]),
        )

    def measure(self, name: str) -> Measure:
        name = measure_named(name)
        if name not in self._measures:
            self._measures[name] = MEASURES[name](self.gene_sets, self._flow)
        return self._measures[name]

    def __str__(self) -> str:
        sizes = (counted(len(numbers), "annotated term") for numbers in self.index.numbers)
        return " against ".join(
            f"{side.name} ({size})" for side, size in zip(self.sides, sizes, strict=True)
        )

    def __repr__(self) -> str:
        return f"<CrossSimilarity: {self}>"

    def _find(self, names: Iterable[str], side: int) -> pl.DataFrame:
        found = self.index.find(names, side)
        if len(empty := found.filter(pl.col("number") < 0)["name"].unique(maintain_order=True)):
            warn(
                f"No gene is annotated to {counted(len(empty), 'term')}, whose scores are 0: {listing(empty, 3)}."
            )
        return found

    def _scored(
        self, sources: pl.DataFrame, targets: pl.DataFrame, measure: str, genes: int = 0
    ) -> pl.DataFrame:
        first, second = sources["number"].to_numpy(), targets["number"].to_numpy()
        used = np.flatnonzero((first >= 0) & (second >= 0))
        scored = score_pairs(self.measure(measure), first[used], second[used], genes).with_columns(
            row=used
        )
        every = pl.DataFrame({"row": np.arange(len(first))}).join(
            scored, on="row", how="left", maintain_order="left"
        )
        return every.select(pl.col("score").fill_null(0), pl.exclude("row", "score").fill_null([]))

    def _against(
        self, numbers: Terms, measure: str, top: int | None, genes: int, least: float
    ) -> Iterator[Links]:
        described = self.index.described
        of_source = numbers < self.gene_sets.sources
        for terms, others in zip(
            (numbers[of_source], numbers[~of_source]), self.index.numbers[::-1], strict=True
        ):
            if len(terms) or not len(
                numbers
            ):  # with no terms, an empty block still gives the columns
                for block in score_against(
                    self.measure(measure),
                    terms,
                    others if len(terms) else others[:1],
                    top,
                    genes,
                    check_least(least),
                ):
                    ends = _ends(
                        described[block["first"]],
                        described[block["second"]],
                        iri="",
                        label="_label",
                    )
                    yield self._links(ends, block, measure)

    def _links(self, ends: pl.DataFrame, scored: pl.DataFrame, measure: str) -> Links:
        name = measure_named(measure)
        parameters = {
            "measure": name,
            **self._parameters,
            **(asdict(self._flow) if name == "infacront" else {}),
        }
        if "genes" in scored.columns:
            names = pl.element().replace_strict(np.arange(len(self._gene_names)), self._gene_names)
            ends = ends.with_columns(
                scored["genes"].list.eval(names),
                scored["shares"].list.eval(pl.element().round_sig_figs(3)),
            )
        return Links(
            link_table(ends, scored["score"].to_numpy(), parameters),
            parameters,
            self.sides[0].network,
        )


def _ends(sources: pl.DataFrame, targets: pl.DataFrame, **suffixes: str) -> pl.DataFrame:
    """Side by side, with each of the columns in `suffixes` named for its end."""
    sides = (("source", sources), ("target", targets))
    return pl.DataFrame(
        {end + suffix: terms[column] for column, suffix in suffixes.items() for end, terms in sides}
    )


def _members(side: Side, gene_of_item: Terms, genes: int, propagate: bool) -> sparse.csr_array:
    """Row t marks the genes of term t, if it is on this side."""
    cells = (side.annotations.propagated if propagate else side.annotations.direct).tocoo()
    kept = side.within[cells.col]
    return incidence(
        cells.col[kept], gene_of_item[cells.row[kept]], (len(side.within), genes)
    ).astype(np.float64)
