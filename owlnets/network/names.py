"""From what people type to nodes."""

import difflib
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets.errors import InputError, listing
from owlnets.network.prefixes import OBO_TERM, Prefixes
from owlnets.network.vocabulary import OBO


def obo_curies(iris: pl.Expr) -> pl.Expr:
    """`HP:0001250` for each OBO term's IRI; other text is left as it is."""
    return iris.str.replace(OBO_TERM, "${1}:${2}")


_NAME = pl.col("name").cast(pl.String)
_CURIE = pl.when(_NAME.str.starts_with(OBO)).then(obo_curies(_NAME))
_LAST_PART = _NAME.str.extract(r"([^/#]+)$")
# The ways in which people name a node, most trusted first: the column, and its spellings.
_WAYS = {
    "iri": ("iri", (_NAME, _CURIE)),
    "former": ("iri", (_NAME, _CURIE, _LAST_PART)),
    "label": ("label", (_NAME,)),
    "identifier": ("identifiers", (_NAME,)),
    "end of the iri": ("iri", (_LAST_PART,)),
    "end of an identifier": ("identifiers", (_LAST_PART,)),
    "synonym": ("synonyms", (_NAME,)),
}


class NodeNames:
    """Finds a network's nodes by IRI, CURIE, identifier, former identifier, label or synonym."""

    def __init__(self, nodes: pl.DataFrame, retired: pl.DataFrame, prefixes: Prefixes) -> None:
        self._nodes, self._retired, self._prefixes = nodes, retired, prefixes
        self._indexes: dict[str, dict[str, Sequence[int]]] = {}

    @cached_property
    def exact(self) -> dict[str, int]:
        """The row of each node, by its IRI and by its OBO CURIE."""
        rows = range(self._nodes.height)
        curies = self._nodes.select(obo_curies(pl.col("iri"))).to_series().to_list()
        return dict(zip(curies, rows, strict=True)) | dict(
            zip(self._nodes["iri"].to_list(), rows, strict=True)
        )

    def rows(self, names: Iterable[str], kind: str = "node") -> NDArray[np.int64]:
        """The row of each name. An unknown or ambiguous name is an error that gives the nearest matches."""
        return np.fromiter((self.row(name, kind) for name in names), np.int64)

    def row(self, name: str, kind: str = "node") -> int:
        found = self.matches(name)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{name!r} names several {kind}s: {listing(map(self._shown, found))}. Give the identifier."
            )
        typed = _folded(self._prefixes.shorten(str(name)))
        if any(
            typed in (_folded(self._prefixes.shorten(iri)), _folded(label or ""))
            for iri, label, *_ in self._retired.rows()
        ):
            raise InputError(f"The {kind} {name!r} is obsolete, and nothing here replaces it.")
        raise InputError(f"Unknown {kind} {name!r}.{self._nearest(_folded(str(name)))}")

    def matches(self, name: str) -> list[int]:
        """The rows that a name may mean: none, one or several."""
        if (row := self.exact.get(name)) is not None:
            return [row]
        typed = str(name).strip().removeprefix("<").removesuffix(">")
        if (row := self.exact.get(self._prefixes.expand(typed))) is not None:
            return [row]
        found = self._loosely(_folded(typed))
        if len(found) > 1:
            return [row for row in found if self._nodes["label"][row] == typed] or found
        return found

    def is_pair(self, row: list[str]) -> bool:
        """Whether a table's row starts with the names of two nodes, and so is no header."""
        usual_header = {cell.casefold() for cell in row} >= {"source", "target"}
        return len(row) > 1 and not usual_header and all(map(self.matches, row[:2]))

    def _loosely(self, folded: str) -> list[int]:
        """A name counts only in the most trusted way that it occurs. Each way is indexed when it is first needed."""
        for way in _WAYS:
            if way not in self._indexes:
                self._indexes[way] = _index(self._named(way))
            if found := self._indexes[way].get(folded):
                return list(found)
        return []

    def _named(self, way: str) -> pl.DataFrame:
        """`row` and `name`, for one of `_WAYS`."""
        nodes = self._nodes.with_row_index("row")
        if way == "former":
            nodes = self._retired.join(nodes.select("row", replaced_by="iri"), on="replaced_by")
        column, spellings = _WAYS[way]
        names = nodes.select(
            "row", name=column if column in nodes.columns else pl.lit(None, pl.String)
        )
        names = names.explode("name") if names["name"].dtype == pl.List else names
        return pl.concat(names.select("row", name=spelling) for spelling in spellings)

    def _nearest(self, typed: str) -> str:
        # Shared three-letter pieces narrow the field quickly; difflib then orders the few that are left.
        pieces = list(
            {typed[start : start + 3] for start in range(max(1, min(len(typed), 200) - 2))}
        )
        name = pl.col("name")
        shared = name.str.extract_many(pieces, overlapping=True).list.n_unique()
        known = list(set().union(*self._indexes.values()))
        field = pl.DataFrame({"name": known}, schema={"name": pl.String}).sort("name")
        close = field.sort(
            shared / (name.str.len_chars() + len(typed)), descending=True, maintain_order=True
        )
        near = difflib.get_close_matches(
            typed[:200], close["name"].head(200).to_list(), n=6, cutoff=0.5
        )
        rows = list(
            dict.fromkeys(
                row for each in [*_other_digits(typed), *near] for row in self._loosely(each)
            )
        )[:3]
        return (
            f" Nearest: {listing(map(self._shown, rows))}."
            if rows
            else " Give an IRI, a CURIE or a label."
        )

    def _shown(self, row: int) -> str:
        short, label = self._prefixes.shorten(self._nodes["iri"][row]), self._nodes["label"][row]
        return f"{label} ({short})" if label else short


def _other_digits(curie: str) -> list[str]:
    """The CURIE with its leading zeros, with a digit more, or with one fewer. By likeness alone, hundreds would tie."""
    prefix, _, digits = curie.partition(":")
    longer = (curie + digit for digit in "0123456789")
    return [f"{prefix}:{digits.zfill(7)}", *longer, curie[:-1]] if digits.isdecimal() else []


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


def _index(named: pl.DataFrame) -> dict[str, Sequence[int]]:
    """The rows of each name, folded as by `_folded`."""
    folded = (
        pl.col("name").str.to_lowercase().str.replace_all(r"\s{2,}|[^\S ]", " ").str.strip_chars()
    )
    named = named.with_columns(folded).filter(pl.col("name") != "")
    # Most names have one row, and a tuple of one is much cheaper to make than a list from polars.
    index: dict[str, Sequence[int]] = dict(
        zip(named["name"].to_list(), zip(named["row"].to_list()), strict=True)
    )
    if len(index) < named.height:
        shared = (
            named.filter(pl.col("name").is_duplicated())
            .unique()
            .sort("row")
            .group_by("name")
            .agg("row")
        )
        index.update(shared.iter_rows())
    return index
