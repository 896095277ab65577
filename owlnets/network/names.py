"""From what people type to nodes."""

import difflib
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets.errors import InputError, counted, listing, warn
from owlnets.network.identifiers import well_known_iri
from owlnets.network.prefixes import OBO_TERM, Prefixes
from owlnets.network.vocabulary import OBO


def obo_curies(iris: pl.Expr) -> pl.Expr:
    """`HP:0001250` for each OBO term's IRI; other text is left as it is."""
    return iris.str.replace(OBO_TERM, "${1}:${2}")


_NAME = pl.col("name").cast(pl.String)
_CURIE = pl.when(_NAME.str.starts_with(OBO)).then(obo_curies(_NAME))
_LAST_PART = _NAME.str.extract(r"([^/#]+)$")
# A database and an accession inside an identifier, as in `UNIPROT_P49767_ICE` or `NCBIGene:7422`.
_ACCESSION = r"^(?:.*[^A-Za-z])??([A-Za-z]+)[_:/=]([A-Za-z]*\d[A-Za-z0-9.-]{3,})(?:_[^/#]*|/)?$"


def accessions(identifiers: pl.Expr, spelling: str = "${2}") -> pl.Expr:
    """The accession inside each identifier, or null. In `spelling`, `${1}` is the database."""
    found = identifiers.str.replace(_ACCESSION, spelling)
    return pl.when(identifiers.str.contains(_ACCESSION)).then(found)


_ACCESSIONS = tuple(accessions(_NAME, form) for form in ("${2}", "${1}:${2}", "${1}_${2}"))
# The ways in which people name a node, most trusted first: the column, and its spellings.
_WAYS = {
    "iri": ("iri", (_NAME, _CURIE)),
    "former": ("iri", (_NAME, _CURIE, _LAST_PART)),
    "label": ("label", (_NAME,)),
    "identifier": ("identifiers", (_NAME, _CURIE)),
    "end of the iri": ("iri", (_LAST_PART,)),
    "end of an identifier": ("identifiers", (_LAST_PART,)),
    "synonym": ("synonyms", (_NAME,)),
    "translation": ("translations", (_NAME,)),
    "accession": ("identifiers", _ACCESSIONS),
}
# How many names a message explains, each at the cost of a search, and how many more it lists.
_EXPLAINED, _LISTED = 10, 500
# The share of a list's names that may be unknown. More is a sign of the wrong kind of name.
MAX_UNKNOWN = 0.5


class NodeNames:
    """Finds a network's nodes by IRI, CURIE, label, synonym, or an identifier, old or new."""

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

    def rows(self, names: Iterable[str], noun: str = "node") -> NDArray[np.int64]:
        """The row of each name. Unknown and ambiguous ones are one error that lists them all."""
        names = list(names)
        rows = self.find(names)
        if (rows < 0).any():
            raise InputError(self.why_not_found(compress(names, rows < 0), noun))
        return rows

    def row(self, name: str, noun: str = "node") -> int:
        return int(self.rows([name], noun)[0])

    def usable_rows(
        self, names: Sequence[str], noun: str, fewest: int = 0, max_unknown: float = MAX_UNKNOWN
    ) -> NDArray[np.int64]:
        """The rows of a list that can do without a few of its names.

        A warning lists those. It is an error if they are most, or if fewer than `fewest` remain.
        """
        rows = self.find(names)
        if lost := int((rows < 0).sum()):
            why = self.why_not_found(compress(names, rows < 0), noun)
            if lost > max_unknown * len(names) or len(names) - lost < fewest:
                raise InputError(why)
            warn(f"Left out {lost:,} of {counted(len(names), noun)}:\n{why}")
        return rows[rows >= 0]

    def find(self, names: Sequence[str]) -> NDArray[np.int64]:
        """The row of each name, or -1 for one that is unknown or ambiguous."""
        found = {name: self.matches(name) for name in dict.fromkeys(names)}
        row_of = {name: rows[0] if len(rows) == 1 else -1 for name, rows in found.items()}
        return np.fromiter(map(row_of.__getitem__, names), np.int64, len(names))

    def why_not_found(self, names: Iterable[str], noun: str = "node") -> str:
        """A line for each name, with its nearest matches. Past the first few, just the names."""
        names = list(dict.fromkeys(names))
        lines = [self._problem(name, noun) for name in names[:_EXPLAINED]]
        if names[_EXPLAINED:]:
            lines.append(f"Also unknown or ambiguous: {listing(names[_EXPLAINED:], _LISTED)}.")
        return "\n".join(lines)

    def _problem(self, name: str, noun: str) -> str:
        found = self.matches(name)
        if found:
            shown = listing(map(self._shown, found))
            return f"{name!r} names several {noun}s: {shown}. Give the identifier."
        typed = _folded(self._prefixes.shorten(str(name)))
        if any(
            typed in (_folded(self._prefixes.shorten(iri)), _folded(label or ""))
            for iri, label, *_ in self._retired.rows()
        ):
            return f"The {noun} {name!r} is obsolete, and nothing here replaces it."
        # A cross-reference need not mean the same thing, so it is offered and never taken.
        if citing := _index(self._named("xrefs", [_NAME])).get(_folded(str(name))):
            return (
                f"Unknown {noun} {name!r}. "
                f"It is a cross-reference of {listing(map(self._shown, citing))}."
            )
        return f"Unknown {noun} {name!r}.{self._nearest(_folded(str(name)))}"

    def matches(self, name: str) -> list[int]:
        """The rows that a name may mean: none, one or several."""
        if (row := self.exact.get(name)) is not None:
            return [row]
        typed = str(name).strip().removeprefix("<").removesuffix(">")
        expanded = self._prefixes.expand(typed)
        for iri in (expanded, well_known_iri(typed) or typed):
            if iri in self.exact:
                return [self.exact[iri]]
        found = self._loosely(_folded(typed)) or self._loosely(_folded(expanded))
        return self._spelt_so(found, typed) if len(found) > 1 else found

    def _spelt_so(self, rows: list[int], name: str) -> list[int]:
        """The rows with just this label or else synonym, if any. That tells `Srf` from `SRF`."""
        for column in ("label", "synonyms"):
            if column in self._nodes.columns:
                names = self._nodes[rows].select(pl.concat_list(column)).to_series().to_list()
                if same := [
                    row for row, own in zip(rows, names, strict=True) if name in (own or ())
                ]:
                    return same
        return rows

    def _loosely(self, folded: str) -> list[int]:
        """A name counts only in the most trusted way that it occurs. Indexes are built lazily."""
        for way, (column, spellings) in _WAYS.items():
            if way not in self._indexes:
                self._indexes[way] = _index(self._named(column, spellings, retired=way == "former"))
            if found := self._indexes[way].get(folded):
                return list(found)
        return []

    def _named(
        self, column: str, spellings: Sequence[pl.Expr], *, retired: bool = False
    ) -> pl.DataFrame:
        """`row` and `name`, for each spelling of a column of the nodes or of what they replace."""
        nodes = self._nodes.with_row_index("row")
        if retired:
            nodes = self._retired.join(nodes.select("row", replaced_by="iri"), on="replaced_by")
        names = nodes.select(
            "row", name=column if column in nodes.columns else pl.lit(None, pl.String)
        )
        names = names.explode("name") if names["name"].dtype == pl.List else names
        return pl.concat(names.select("row", name=spelling) for spelling in spellings)

    def _nearest(self, typed: str) -> str:
        # Shared three-letter pieces narrow the field quickly; difflib orders the few that are left.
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
    """The CURIE with its leading zeros, or a digit more or less.

    By likeness, hundreds would tie.
    """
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
