"""Similarity between the terms of two ontologies, through their genes and a gene network."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from owlnets.arguments import TableLike, as_list, check_top
from owlnets.errors import InputError, counted, listing, warn
from owlnets.network import Links, Network
from owlnets.network.annotations import AnnotationsLike, Codes
from owlnets.network.hierarchy import incidence
from owlnets.similarity.across.gene_network import read_gene_network
from owlnets.similarity.across.genes import LEAST_JOINED, Genes
from owlnets.similarity.across.measures import (
    DEFAULT_MEASURE,
    MEASURES,
    CrossMeasure,
    Flow,
    GeneSets,
    Terms,
    measure_named,
)
from owlnets.similarity.across.scoring import score_against, score_pairs
from owlnets.similarity.across.sides import Side, read_sides
from owlnets.similarity.across.terms import TermIndex
from owlnets.similarity.arguments import OntologyLike, check_min_score, in_pairs
from owlnets.similarity.links import link_table

if TYPE_CHECKING:
    import networkx as nx

MAX_DAMPING = 0.99


class CrossSimilarity:
    """Compares the terms of two ontologies, or of two parts of one, through a gene network.

    Parameters
    ----------
    ontologies, annotations
        Each one, or a list of two, in the forms that `Similarity` takes.
    gene_network
        Any network, weighted or not.
    source, target
        Narrow a side to an aspect of GO ("process", "function", "component") or to a term's branch.
        With GO alone they are process and function.
    relations
        What makes the hierarchies, as in `Similarity`.
    weight
        The network's column of weights.
    gene_map
        A table that has a gene's names side by side, or a dict.
    least_joined
        If a smaller share of the genes is found in the network, the files are taken not to belong
        together. `joins` says how many were.
    evidence, without_evidence
        The evidence codes to keep, and those to drop. As in the paper (Cheng et al. 2018), IEA is
        dropped.
    propagate
        Also give each term the genes of its descendants.
    damping
        The chance that InfAcrOnt's walk goes on.
    top_genes
        Keep only that many genes in each term's vector.

    Examples
    --------
    >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
    >>> cross = CrossSimilarity(*files)
    >>> print(cross)
    biological_process (7 annotated terms) against molecular_function (6 annotated terms)
    """

    def __init__(
        self,
        ontologies: OntologyLike | Sequence[OntologyLike],
        annotations: AnnotationsLike | Sequence[AnnotationsLike],
        gene_network: Network | TableLike | nx.Graph,
        *,
        source: str | None = None,
        target: str | None = None,
        relations: str | Iterable[str] | None = None,
        weight: str | None = None,
        gene_map: TableLike | Mapping[str, str] | None = None,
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
        # One file that serves two ontologies has other items in each, so the name of the file is no
        # key.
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
        self._measures: dict[str, CrossMeasure] = {}

    def pairs(
        self, sources: Iterable[str], targets: Iterable[str], measure: str = DEFAULT_MEASURE
    ) -> NDArray[np.float64]:
        """Score pairs of terms.

        Parameters
        ----------
        sources, targets
            Two lists of terms, of one length.
        measure
            "infacront", "asr", "vsm" or "crogo".

        Returns
        -------
        The score of each source with the target beside it. A term with no gene scores 0.

        Examples
        --------
        >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
        >>> cross = CrossSimilarity(*files)
        >>> cross.pairs(["sugar uptake"], ["sugar channel activity"], "asr").round(2)
        array([1.])
        """
        sources, targets = in_pairs(sources, targets)
        return self._scored(self._find(sources, 0), self._find(targets, 1), measure)[
            "score"
        ].to_numpy()

    def matrix(
        self, rows: Iterable[str], columns: Iterable[str], measure: str = DEFAULT_MEASURE
    ) -> NDArray[np.float64]:
        """Score each of some terms with each of others.

        Parameters
        ----------
        rows, columns
            Lists of terms.
        measure
            "infacront", "asr", "vsm" or "crogo".

        Returns
        -------
        An array of rows by columns.

        Examples
        --------
        >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
        >>> cross = CrossSimilarity(*files)
        >>> cross.matrix(["sugar uptake"], ["sugar channel activity"]).shape
        (1, 1)
        """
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

    def links_of(
        self, pairs: TableLike, measure: str = DEFAULT_MEASURE, *, genes: int = 0
    ) -> Links:
        """Score the pairs of a table.

        Parameters
        ----------
        pairs
            A file, a DataFrame or a list of pairs.
        measure
            "infacront", "asr", "vsm" or "crogo".
        genes
            List that many of the genes that contribute most to each score, with their shares.

        Returns
        -------
        A link for each row, in order, with the names as typed.

        Examples
        --------
        >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
        >>> cross = CrossSimilarity(*files)
        >>> len(cross.links_of([("sugar uptake", "sugar channel activity")]))
        1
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
        """Find the most similar terms of the other side.

        Parameters
        ----------
        terms
            Those to find them for. By default, the source side.
        top
            How many for each. Only scores above 0 count.
        measure, genes
            As for `links_of`.
        min_score
            Leave out the pairs that score less.

        Returns
        -------
        Links, best first for each term.

        Examples
        --------
        >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
        >>> cross = CrossSimilarity(*files)
        >>> cross.neighbors(["sugar uptake"], top=1).table["target_label"].item()
        'sugar channel activity'
        """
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
        """Score every annotated source term with every annotated target term.

        Parameters
        ----------
        measure, min_score, genes
            As for `neighbors`.

        Returns
        -------
        Links in blocks, since there may be many millions.

        Examples
        --------
        >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
        >>> cross = CrossSimilarity(*files)
        >>> sum(map(len, cross.all_pairs()))
        42
        """
        return self._against(self.index.numbers[0], measure, None, genes, min_score)

    def genes(
        self, source: str, target: str, measure: str = DEFAULT_MEASURE, *, top: int = 10
    ) -> pl.DataFrame:
        """Find the genes that contribute most to a pair's score.

        Parameters
        ----------
        source, target
            The two terms.
        measure
            "infacront", "asr", "vsm" or "crogo".
        top
            How many genes.

        Returns
        -------
        `gene`, its `share` of the score, and whether it is `in_source` and `in_target`.

        Examples
        --------
        >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
        >>> cross = CrossSimilarity(*files)
        >>> cross.genes("sugar uptake", "sugar channel activity").columns
        ['gene', 'share', 'in_source', 'in_target']
        """
        ends = self._find([source], 0), self._find([target], 1)
        carried = self._scored(*ends, measure, check_top(top)).select("genes", "shares").row(0)
        table = pl.DataFrame(carried, {"gene": pl.Int64, "share": pl.Float64}, orient="col")
        own = [self.gene_sets.members[[end["number"][0]]].indices.tolist() for end in ends]
        return table.with_columns(
            gene=self._gene_names.gather(table["gene"]),
            in_source=pl.col("gene").is_in(own[0]),
            in_target=pl.col("gene").is_in(own[1]),
        )

    def measure(self, name: str) -> CrossMeasure:
        """Prepare a measure for these genes, once.

        Parameters
        ----------
        name
            A name in `MEASURES`.

        Returns
        -------
        What turns terms into vectors over the genes, and their products into scores.

        Examples
        --------
        >>> files = [f"fixtures/across/{name}" for name in ("cell.obo", "cell.gaf", "genes.tsv")]
        >>> cross = CrossSimilarity(*files)
        >>> type(cross.measure("vsm")).__name__
        'VectorSpace'
        """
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
                f"No gene is annotated to {counted(len(empty), 'term')}, whose scores are 0: "
                f"{listing(empty, 3)}."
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
        self, numbers: Terms, measure: str, top: int | None, genes: int, min_score: float
    ) -> Iterator[Links]:
        described = self.index.described
        of_source = numbers < self.gene_sets.sources
        for terms, others in zip(
            (numbers[of_source], numbers[~of_source]), self.index.numbers[::-1], strict=True
        ):
            # With no terms at all, an empty block still gives the columns.
            if len(numbers) and not len(terms):
                continue
            targets = others if len(terms) else others[:1]
            for block in score_against(
                self.measure(measure), terms, targets, top, genes, check_min_score(min_score)
            ):
                first, second = described[block["first"]], described[block["second"]]
                yield self._links(_ends(first, second, iri="", label="_label"), block, measure)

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
