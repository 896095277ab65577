"""From what people type to nodes."""

import difflib
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from owlnets.errors import InputError, listing
from owlnets.network.prefixes import OBO_TERM, Prefixes


def obo_curies(iris: pl.Expr) -> pl.Expr:
    """`HP:0001250` for each OBO term's IRI; other text is left as it is."""
    return iris.str.replace(OBO_TERM, "${1}:${2}")


class NodeNames:
    """Finds a network's nodes by IRI, CURIE, identifier, former identifier, label or synonym."""

    def __init__(self, nodes: pl.DataFrame, retired: pl.DataFrame, prefixes: Prefixes) -> None:
        self._nodes, self._retired, self._prefixes = nodes, retired, prefixes

    @cached_property
    def exact(self) -> dict[str, int]:
        """The row of each node, by its IRI and by its OBO CURIE."""
        rows = range(self._nodes.height)
        curies = self._nodes.select(obo_curies(pl.col("iri"))).to_series().to_list()
        return dict(zip(curies, rows, strict=True)) | dict(zip(self._nodes["iri"].to_list(), rows, strict=True))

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
        found = self._loose.get(_folded(typed), [])
        return [row for row in found if self._nodes["label"][row] == typed] or found

    def is_pair(self, row: list[str]) -> bool:
        """Whether a table's row starts with the names of two nodes, and so is no header."""
        usual_header = {cell.casefold() for cell in row} >= {"source", "target"}
        return len(row) > 1 and not usual_header and all(map(self.matches, row[:2]))

    @cached_property
    def _loose(self) -> dict[str, list[int]]:
        """Rows by case-folded name. A name counts only in the most trusted way that it occurs."""
        nodes = self._nodes.with_row_index("row")
        former = self._retired.join(nodes.select("row", replaced_by="iri"), on="replaced_by")
        iri = pl.col("iri")
        ways = [
            nodes.select("row", name=pl.concat_list(iri, obo_curies(iri))),
            former.select("row", name=pl.concat_list(iri, obo_curies(iri), iri.str.extract(r"([^/#]+)$"))),
            nodes.select("row", name=pl.concat_list("label")),
            nodes.select("row", name="identifiers"),
            nodes.select("row", name=pl.concat_list(iri.str.extract(r"([^/#]+)$"))),
            nodes.select("row", name=pl.col("identifiers").list.eval(pl.element().str.extract(r"([^/#]+)$"))),
        ]
        if "synonyms" in nodes.columns:
            ways.append(nodes.select("row", name="synonyms"))
        found: dict[str, list[int]] = {}
        for way in reversed(ways):
            names = way.explode("name").drop_nulls().with_columns(pl.col("name").str.to_lowercase()).unique()
            grouped = names.sort("row").group_by("name").agg("row")
            found.update(zip(grouped["name"].to_list(), grouped["row"].to_list(), strict=True))
        return found

    def _nearest(self, typed: str) -> str:
        # Shared three-letter pieces narrow the field quickly; difflib then orders the few that are left.
        pieces = list({typed[start : start + 3] for start in range(max(1, min(len(typed), 200) - 2))})
        name = pl.col("name")
        shared = name.str.extract_many(pieces, overlapping=True).list.n_unique()
        field = pl.DataFrame({"name": list(self._loose)}, schema={"name": pl.String}).sort("name")
        close = field.sort(shared / (name.str.len_chars() + len(typed)), descending=True, maintain_order=True)
        near = difflib.get_close_matches(typed[:200], close["name"].head(200).to_list(), n=6, cutoff=0.5)
        rows = list(dict.fromkeys(row for each in near for row in self._loose[each]))[:3]
        return f" Nearest: {listing(map(self._shown, rows))}." if rows else " Give an IRI, a CURIE or a label."

    def _shown(self, row: int) -> str:
        short, label = self._prefixes.shorten(self._nodes["iri"][row]), self._nodes["label"][row]
        return f"{label} ({short})" if label else short


def _folded(text: str) -> str:
    return " ".join(text.lower().split())
