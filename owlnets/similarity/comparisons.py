"""From the names that users type to arrays of scores and to `Links`, alike for terms and for annotated items."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import compress
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from owlnets.errors import InputError, listing
from owlnets.files import FilePath
from owlnets.network import Links
from owlnets.network.links import LINK_COLUMNS, SIMILARITY
from owlnets.network.names import NodeNames
from owlnets.network.vocabulary import SIMILAR_TO
from owlnets.similarity import scorers
from owlnets.similarity.hierarchy import Rows, incidence
from owlnets.similarity.overlap import Scores, sizes
from owlnets.similarity.pair_table import PairTable
from owlnets.similarity.scorers import Cells, Operands, Scorer, SetScorer, TermScorer
from owlnets.similarity.term_pairs import TermPairs
from owlnets.tables import flattened, separator_of, write_blocks

Names = str | Iterable[Any]

# From here on, one join is quicker than a look-up for each name.
_MANY = 50_000


class Catalog:
    """The things of one kind that can be compared. `table` has `id` and `label`; `everything` are rows of it."""

    def __init__(self, kind: str, names: NodeNames, table: pl.DataFrame, everything: Rows) -> None:
        self.kind, self.names, self.table, self.everything = kind, names, table, everything

    def rows(self, names: Names) -> Rows:
        """An unknown name is an error that gives the nearest matches."""
        typed = as_list(names)
        if len(typed) >= _MANY:
            known, rows = self._exact
            found = pl.Series(typed, dtype=pl.String, strict=False).replace_strict(known, rows, default=None)
            if not found.has_nulls():
                return found.to_numpy().astype(np.intp)
        try:
            return np.fromiter(map(self.names.exact.__getitem__, typed), np.intp, len(typed))
        except KeyError:
            loose = {name: self.names.row(name, self.kind) for name in dict.fromkeys(typed)}
            return np.fromiter(map(loose.__getitem__, typed), np.intp, len(typed))

    def described(self, rows: Rows, column: str) -> pl.DataFrame:
        """The identifier as `column`, with its label beside it. Row -1 gives nulls."""
        return self._categories[pl.Series(rows).replace(-1, None)].rename({"id": column, "label": f"{column}_label"})

    @cached_property
    def _exact(self) -> tuple[pl.Series, pl.Series]:
        return pl.Series(list(self.names.exact)), pl.Series(list(self.names.exact.values()), dtype=pl.Int32)

    @cached_property
    def _categories(self) -> pl.DataFrame:
        # Small codes in place of text keep a stream of millions of links light.
        return self.table.select(column.cast(pl.Enum(column.drop_nulls().unique().sort())) for column in self.table)


def as_list(names: Names) -> list[Any]:
    if isinstance(names, str):
        return [names]
    if isinstance(names, np.ndarray):
        return names.tolist()
    if isinstance(names, pl.Series):
        return names.to_list()
    return names if isinstance(names, list) else list(names)


def check_top(top: int) -> int:
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    return top


def check_plain_table(path: FilePath) -> None:
    separator_of(path)
    if re.search(r"\.(sssom|kgx\w*)\.tsv", PurePath(path).name.lower()):
        raise InputError(f"This result is written as a plain table, which {path} is not. End it in .tsv or .parquet.")


def check_least(min_score: float) -> float:
    if not np.isfinite(min_score):
        raise InputError(f"The least score must be a finite number, not {min_score}.")
    return min_score


class Comparison(ABC):
    """One measure, ready to be asked. `Similarity.terms` and `Similarity.sets` make these."""

    def __init__(self, scorer: Scorer, catalog: Catalog, parameters: Mapping[str, Any]) -> None:
        self._scorer, self._catalog, self.parameters = scorer, catalog, dict(parameters)

    def pairs(self, first: Names, second: Names) -> Scores:
        """The score of `first[i]` with `second[i]`."""
        return scorers.score_list(self._scorer, *map(self.operands, _in_pairs(first, second)))

    def matrix(self, rows: Names | None = None, columns: Names | None = None) -> Scores:
        """The score of each row with each column. The columns default to the rows, and the rows to `everything`."""
        down = self._operands_at(self._catalog.everything) if rows is None else self.operands(as_list(rows))
        return scorers.score_matrix(self._scorer, down, down if columns is None else self.operands(as_list(columns)))

    @property
    def everything(self) -> pl.DataFrame:
        """The `id` and `label` of all that can be compared, in the order of `matrix()`."""
        return self._catalog.table[self._catalog.everything]

    def links(self, first: Names, second: Names) -> Links:
        """As `pairs`: one link for each, in order, with the names as typed and their identifiers in `*_id`."""
        first, second = _in_pairs(first, second)
        a, b = self._catalog.rows(first), self._catalog.rows(second)
        table = self._table(a, b, scorers.score_list(self._scorer, self._operands_at(a), self._operands_at(b)))
        typed = [
            pl.Series(end, names, pl.String, strict=False) for end, names in (("source", first), ("target", second))
        ]
        return self._as_links([table.with_columns(*typed, source_id="source", target_id="target")])

    def links_of(self, pairs: Any) -> Links:
        """As `links`, for a file, a DataFrame or a list of pairs: `source` and `target`, or the first two columns."""
        table = PairTable.read(pairs, self._catalog.names)
        find = partial(self._catalog.names.row, kind=self._catalog.kind)
        table.check(find, find)
        return self.links(table.sources, table.targets)

    def among(self, names: Names | None = None, *, min_score: float = 0) -> Links:
        """A link for every two of these, or of everything."""
        return self._as_links(self.blocks(names, min_score=min_score))

    def neighbors(self, names: Names | None = None, top: int = 10, *, min_score: float = 0) -> Links:
        """For each of these, or for everything, links to the most similar others, best first."""
        rows, columns = self._rows(names), self._catalog.everything
        own = np.where(np.isin(rows, columns), np.searchsorted(columns, rows), -1)
        operands = self._operands_at(rows), self._operands_at(columns)
        cells = scorers.score_nearest(self._scorer, *operands, own, check_top(top), check_least(min_score))
        return self._as_links(self._tables(rows, columns, cells))

    def blocks(self, names: Names | None = None, *, min_score: float = 0) -> Iterator[pl.DataFrame]:
        """The table of `among`, in pieces that need little memory."""
        rows = self._rows(names)
        cells = scorers.score_triangle(self._scorer, self._operands_at(rows), check_least(min_score))
        return self._tables(rows, rows, cells)

    def write_all(self, path: FilePath, *, min_score: float = 0) -> None:
        """Stream all against all, each pair once, to a .tsv, .csv or .parquet file."""
        check_plain_table(path)
        write_blocks(self.blocks(min_score=min_score), path)

    def _rows(self, names: Names | None) -> Rows:
        return self._catalog.everything if names is None else self._catalog.rows(names)

    def _tables(self, rows: Rows, columns: Rows, cells: Iterable[Cells]) -> Iterator[pl.DataFrame]:
        if not len(rows) or not len(columns):
            yield self._table(rows[:0], columns[:0], np.empty(0))
        for row, column, scores in cells:
            yield self._table(rows[row], columns[column], scores)

    def _table(self, a: Rows, b: Rows, scores: Scores) -> pl.DataFrame:
        ends = self._catalog.described(a, "source").hstack(self._catalog.described(b, "target"))
        return link_table(ends, scores, self.parameters).hstack(self._evidence(a, b))

    def _as_links(self, tables: Iterable[pl.DataFrame]) -> Links:
        return Links(flattened(pl.concat(tables)), self.parameters, self._scorer.known.hierarchy.network)

    def operands(self, names: list[Any]) -> Operands:
        return self._operands_at(self._catalog.rows(names))

    @abstractmethod
    def _operands_at(self, rows: Rows) -> Operands: ...

    def _evidence(self, a: Rows, b: Rows) -> list[pl.Series]:
        return []


class TermComparison(Comparison):
    """Terms, by IRI, CURIE, label, synonym or former identifier. Each link shows the MICA."""

    _scorer: TermScorer

    def _operands_at(self, rows: Rows) -> Rows:
        return rows

    def _evidence(self, a: Rows, b: Rows) -> list[pl.Series]:
        mica = scorers.score_list(TermScorer(self._scorer.known, _mica), a, b).astype(np.intp)
        return self._catalog.described(mica, "mica").get_columns()


class SetComparison(Comparison):
    """Annotated items, by identifier, symbol or synonym. In `pairs` and `matrix`, a list of terms may stand for one."""

    def __init__(
        self, scorer: SetScorer, items: Catalog, sets: csr_array, terms: Catalog, parameters: Mapping[str, Any]
    ) -> None:
        super().__init__(scorer, items, parameters)
        self._sets, self._terms = sets, terms

    def _operands_at(self, rows: Rows) -> csr_array:
        sets = self._sets[rows]
        for row in rows[sizes(sets) == 0][:1]:
            raise InputError(
                f"{self._catalog.table['id'][int(row)]} has no annotation under {listing(self.parameters['under'])}, "
                "so there is nothing to compare. Leave it out."
            )
        return sets

    def operands(self, names: list[Any]) -> csr_array:
        is_set = np.array([isinstance(name, Iterable) and not isinstance(name, str) for name in names], bool)
        items = super().operands(list(compress(names, ~is_set)))
        given = term_sets(self._terms, list(compress(names, is_set)))
        return vstack([items, given], format="csr")[np.argsort(np.argsort(is_set, kind="stable"))]


def term_sets(terms: Catalog, sets: list[Names]) -> csr_array:
    members = [terms.rows(names) for names in sets]
    if not all(map(len, members)):
        raise InputError("A set of terms is empty. Give at least one term.")
    owner = np.repeat(np.arange(len(sets)), np.array([len(rows) for rows in members], np.intp))
    return incidence(owner, np.concatenate([owner[:0], *members]), (len(sets), terms.table.height))


def link_table(ends: pl.DataFrame, scores: Scores, parameters: Mapping[str, Any]) -> pl.DataFrame:
    """The columns of `Links`, and then the others of `ends`."""
    fixed = {"relation": SIMILAR_TO, "edge_type": SIMILARITY, "method": f"{SIMILARITY}:{parameters['measure']}"}
    fixed["relation_label"] = "similar to"
    if "combine" in parameters:
        fixed["combine"] = parameters["combine"]
    constants = {name: pl.lit(text, pl.Enum([text])) for name, text in fixed.items()}
    return ends.with_columns(score=pl.Series(scores), **constants).select(*LINK_COLUMNS, pl.exclude(*LINK_COLUMNS))


def _mica(pairs: TermPairs) -> Any:
    return pairs.mica


def _in_pairs(first: Names, second: Names) -> tuple[list[Any], list[Any]]:
    first, second = as_list(first), as_list(second)
    if len(first) != len(second):
        raise InputError(
            f"Pairs need two lists of one length, and these have {len(first):,} and {len(second):,}. "
            "For each against each, ask for a matrix."
        )
    return first, second
