"""From names to arrays of scores and to `Links`, alike for terms and for annotated items."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from owlnets.arguments import Names, TableLike, as_list, check_top
from owlnets.errors import InputError, listing, warn
from owlnets.files import FilePath
from owlnets.network import Links
from owlnets.network.hierarchy import Rows, incidence
from owlnets.similarity import scorers
from owlnets.similarity.arguments import Parameters, check_min_score, check_plain_table, in_pairs
from owlnets.similarity.catalog import Catalog
from owlnets.similarity.links import link_table
from owlnets.similarity.lists import ListLike, read_list
from owlnets.similarity.overlap import Scores, sizes
from owlnets.similarity.pair_table import PairTable
from owlnets.similarity.scorers import (
    Cells,
    Operands,
    RankedCells,
    SetScorer,
    SimilarityScorer,
    TermScorer,
)
from owlnets.similarity.term_pairs import TermPairs
from owlnets.tables import write_blocks


class Comparison(ABC):
    """One measure, ready to be asked. `Similarity.terms` and `Similarity.sets` make these."""

    def __init__(self, scorer: SimilarityScorer, catalog: Catalog, parameters: Parameters) -> None:
        self._scorer, self._catalog, self.parameters = scorer, catalog, dict(parameters)

    def pairs(self, first: Names, second: Names) -> Scores:
        """Score pairs.

        Parameters
        ----------
        first, second
            Two lists of names, of one length.

        Returns
        -------
        The score of each `first[i]` with `second[i]`.

        Examples
        --------
        >>> import owlnets
        >>> lin = owlnets.Similarity("fixtures/phenotypes.obo").terms("lin")
        >>> lin.pairs(["Tremor"], ["Tremor"])
        array([1.])
        """
        return scorers.score_list(self._scorer, *map(self._operands, in_pairs(first, second)))

    def matrix(self, rows: Names | None = None, columns: Names | None = None) -> Scores:
        """Score each row with each column.

        Parameters
        ----------
        rows, columns
            Lists of names. The columns default to the rows, and those to `everything`.

        Returns
        -------
        An array of rows by columns.

        Examples
        --------
        >>> import owlnets
        >>> lin = owlnets.Similarity("fixtures/phenotypes.obo").terms("lin")
        >>> lin.matrix().shape
        (23, 23)
        """
        down = (
            self._operands_at(self._catalog.everything)
            if rows is None
            else self._operands(as_list(rows))
        )
        return scorers.score_matrix(
            self._scorer, down, down if columns is None else self._operands(as_list(columns))
        )

    @property
    def everything(self) -> pl.DataFrame:
        """The `id` and `label` of all that can be compared, in the order of `matrix()`."""
        return self._catalog.table[self._catalog.everything]

    def links(self, first: Names, second: Names) -> Links:
        """Score pairs, as links.

        Parameters
        ----------
        first, second
            Two lists of names, of one length.

        Returns
        -------
        A link for each pair, in order, with the names as typed and their identifiers in `source_id`
        and `target_id`.

        Examples
        --------
        >>> import owlnets
        >>> lin = owlnets.Similarity("fixtures/phenotypes.obo").terms("lin")
        >>> lin.links(["Tremor"], ["Unsteady gait"]).table["mica_label"].item()
        'Movement finding'
        """
        first, second = in_pairs(first, second)
        a, b = self._catalog.rows(first), self._catalog.rows(second)
        table = self._table(
            self._catalog, a, b, scorers.score_list(self._scorer, *map(self._operands_at, (a, b)))
        )
        typed = [
            pl.Series(end, names, pl.String, strict=False)
            for end, names in (("source", first), ("target", second))
        ]
        return self._as_links([table.with_columns(*typed, source_id="source", target_id="target")])

    def links_of(self, pairs: TableLike) -> Links:
        """Score the pairs of a table.

        Parameters
        ----------
        pairs
            A file, a DataFrame or a list of pairs: `source` and `target`, or two columns.

        Returns
        -------
        The same as `links`.

        Examples
        --------
        >>> import owlnets
        >>> lin = owlnets.Similarity("fixtures/phenotypes.obo").terms("lin")
        >>> len(lin.links_of([("Tremor", "Seizure")]))
        1
        """
        table = PairTable.read(pairs, self._catalog.names)
        find = partial(self._catalog.names.row, noun=self._catalog.noun)
        table.check(find, find)
        return self.links(table.sources, table.targets)

    def among(self, names: ListLike | None = None, *, min_score: float = 0) -> Links:
        """Score every two of a list.

        Parameters
        ----------
        names
            A list, or the `Path` of one; by default, everything. A few unknown ones are left out,
            with a warning.
        min_score
            Leave out the pairs that score less.

        Returns
        -------
        A link for each pair.

        Examples
        --------
        >>> import owlnets
        >>> lin = owlnets.Similarity("fixtures/phenotypes.obo").terms("lin")
        >>> len(lin.among(["Tremor", "Seizure", "Small head"]))
        3
        """
        return self._as_links(self._triangle(self._catalog, names, min_score))

    def neighbors(
        self, names: ListLike | None = None, top: int = 10, *, min_score: float = 0
    ) -> Links:
        """Find the most similar others.

        Parameters
        ----------
        names
            Those to find them for, as for `among`.
        top
            How many for each.
        min_score
            Leave out the pairs that score less.

        Returns
        -------
        Links, best first for each name, with their `rank` and how many are `tied` at it.

        Examples
        --------
        >>> import owlnets
        >>> lin = owlnets.Similarity("fixtures/phenotypes.obo").terms("lin")
        >>> lin.neighbors("Tremor", top=1).table["target_label"].item()
        'Movement finding'
        """
        rows, columns = self._listed_rows(names), self._catalog.everything
        own = np.where(np.isin(rows, columns), np.searchsorted(columns, rows), -1)
        operands = self._operands_at(rows), self._operands_at(columns)
        strips = scorers.score_nearest(
            self._scorer, *operands, own, check_top(top), check_min_score(min_score)
        )
        none = RankedCells(rows[:0], rows[:0], np.empty(0), rows[:0], rows[:0])
        best = RankedCells(*map(np.concatenate, zip(none, *strips, strict=True)))
        table = self._table(self._catalog, rows[best.rows], columns[best.columns], best.scores)
        return self._as_links([table.with_columns(rank=best.ranks, tied=best.tied)])

    def blocks(
        self, names: ListLike | None = None, *, min_score: float = 0
    ) -> Iterator[pl.DataFrame]:
        """Score every two of a list, in little memory.

        Parameters
        ----------
        names, min_score
            As for `among`.

        Returns
        -------
        The table of `among` in pieces, with text as categories.

        Examples
        --------
        >>> import owlnets
        >>> lin = owlnets.Similarity("fixtures/phenotypes.obo").terms("lin")
        >>> sum(block.height for block in lin.blocks())
        253
        """
        return self._triangle(self._catalog.coded, names, min_score)

    def write_all(self, path: FilePath, *, min_score: float = 0) -> None:
        """Stream all against all to a file, each pair once.

        Parameters
        ----------
        path
            A .tsv, .csv or .parquet file.
        min_score
            Leave out the pairs that score less.

        Examples
        --------
        >>> import owlnets
        >>> lin = owlnets.Similarity("fixtures/phenotypes.obo").terms("lin")
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     lin.write_all(f"{folder}/all.parquet")
        ...     len(owlnets.read_links(f"{folder}/all.parquet"))
        253
        """
        check_plain_table(path)
        write_blocks(self.blocks(min_score=min_score), path)

    def _triangle(
        self, catalog: Catalog, names: ListLike | None, min_score: float
    ) -> Iterator[pl.DataFrame]:
        rows = self._listed_rows(names, fewest=2)
        cells = scorers.score_triangle(
            self._scorer, self._operands_at(rows), check_min_score(min_score)
        )
        return self._tables(catalog, rows, cells)

    def _tables(
        self, catalog: Catalog, rows: Rows, cells: Iterable[Cells]
    ) -> Iterator[pl.DataFrame]:
        if not len(rows):
            yield self._table(catalog, rows, rows, np.empty(0))
        for row, column, scores in cells:
            yield self._table(catalog, rows[row], rows[column], scores)

    def _table(self, catalog: Catalog, a: Rows, b: Rows, scores: Scores) -> pl.DataFrame:
        ends = catalog.described(a, "source").hstack(catalog.described(b, "target"))
        return link_table(ends, scores, self.parameters)

    def _as_links(self, tables: Iterable[pl.DataFrame]) -> Links:
        return Links(pl.concat(tables), self.parameters, self._scorer.stats.hierarchy.network)

    def _operands(self, names: list) -> Operands:
        return self._operands_at(self._catalog.rows(names))

    def _listed_rows(self, names: ListLike | None, fewest: int = 0) -> Rows:
        if isinstance(names, os.PathLike):
            names = read_list(self._catalog, names)
        return self._catalog.usable_rows(names, fewest=fewest)

    @abstractmethod
    def _operands_at(self, rows: Rows) -> Operands: ...


class TermComparison(Comparison):
    """Terms, by IRI, CURIE, label, synonym or former identifier. Each link shows the MICA."""

    _scorer: TermScorer

    def _operands_at(self, rows: Rows) -> Rows:
        return rows

    def _table(self, catalog: Catalog, a: Rows, b: Rows, scores: Scores) -> pl.DataFrame:
        mica = scorers.score_list(TermScorer(self._scorer.stats, _mica), a, b).astype(np.intp)
        return super()._table(catalog, a, b, scores).hstack(catalog.described(mica, "mica"))


class SetComparison(Comparison):
    """Annotated items, by identifier, symbol or synonym.

    In `pairs` and `matrix`, a list of terms may stand for an item.
    """

    def __init__(
        self,
        scorer: SetScorer,
        items: Catalog,
        sets: csr_array,
        terms: Catalog,
        parameters: Parameters,
    ) -> None:
        super().__init__(scorer, items, parameters)
        self._sets, self._terms = sets, terms

    def terms_of(self, names: Names) -> csr_array:
        """Look up the terms by which items are compared.

        Parameters
        ----------
        names
            The items.

        Returns
        -------
        A sparse matrix whose row i marks the terms of `names[i]`, as rows of the ontology's nodes.

        Examples
        --------
        >>> import owlnets
        >>> sim = owlnets.Similarity("fixtures/phenotypes.obo", {"p": ["Tremor", "Seizure"]})
        >>> sim.sets().terms_of("p").nnz
        2
        """
        return self._operands(as_list(names))

    def _listed_rows(self, names: ListLike | None, fewest: int = 0) -> Rows:
        rows = super()._listed_rows(names, fewest)
        is_empty = sizes(self._sets)[rows] == 0
        if not is_empty.any() or (~is_empty).sum() < max(fewest, 1):
            return rows
        warn(f"Left out the items with {self._no_annotation(rows[is_empty])}.")
        return rows[~is_empty]

    def _operands_at(self, rows: Rows) -> csr_array:
        sets = self._sets[rows]
        if len(empty := rows[sizes(sets) == 0]):
            raise InputError(f"Leave out the items with {self._no_annotation(empty)}.")
        return sets

    def _no_annotation(self, rows: Rows) -> str:
        items = self._catalog.short["phrase"][np.unique(rows)]
        return f"no annotation under {listing(self.parameters['under'])}: {listing(items, 500)}"

    def _operands(self, names: list) -> csr_array:
        is_set = np.array(
            [isinstance(name, Iterable) and not isinstance(name, str) for name in names], bool
        )
        items = super()._operands(list(compress(names, ~is_set)))
        given = _term_sets(self._terms, list(compress(names, is_set)))
        return vstack([items, given], format="csr")[np.argsort(np.argsort(is_set, kind="stable"))]


def _term_sets(terms: Catalog, sets: list[Names]) -> csr_array:
    members = [terms.rows(names) for names in sets]
    if not all(map(len, members)):
        raise InputError("A set of terms is empty. Give at least one term.")
    owner = np.repeat(np.arange(len(sets)), np.array([len(rows) for rows in members], np.intp))
    return incidence(owner, np.concatenate([owner[:0], *members]), (len(sets), terms.table.height))


def _mica(pairs: TermPairs) -> NDArray:
    return pairs.mica
