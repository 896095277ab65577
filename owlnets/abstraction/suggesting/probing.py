"""Every query that `suggest` sends. Each has a LIMIT, and all but one read a bounded part."""

from collections.abc import Iterable, Sequence
from itertools import count

import polars as pl

from owlnets.sources.local import FileSource, LocalSource
from owlnets.sources.source import PagedBlankNodes, SelectQuery, Source
from owlnets.sources.terms import text_of

Triple = tuple[str, str, str]
COLUMNS = ("subject", "predicate", "object")

SCANNED_FOR_PREDICATES = 500_000
SCANNED_FOR_VARIETY = 5_000
# Enough for the third member of `A owl:equivalentClass [ owl:intersectionOf ( ... ) ]`.
BLANK_DEPTH = 6


class Probe:
    """Asks a source small questions. Predictions that were written back to it are left out."""

    def __init__(self, source: Source) -> None:
        self._source = source.asserted() or source
        self._has_lateral = source.dialect.has_lateral
        self._is_file = isinstance(source, FileSource)
        self._answers = count()
        self._read: set[str] = set()
        self.is_local = isinstance(source, LocalSource)
        # Public servers cut an answer at 10,000 rows.
        self.most_rows = 100_000 if self.is_local else 9_000

    def everything(self, most: int) -> pl.DataFrame | None:
        """All triples, or None if there are more than `most`."""
        everything = ("?subject", "?predicate", "?object")
        if self.count([everything], most + 1) > most:
            return None
        before = self.most_rows
        triples = self._rows(COLUMNS, _match(everything), most + 1)
        return triples if self.most_rows == before else None  # or the server cut it short

    def count(self, patterns: Sequence[Triple], most: int) -> int:
        return self._count(f"SELECT * {{ {self._joined(patterns)} }} LIMIT {most}")

    def count_pairs(self, patterns: Sequence[Triple], ends: tuple[str, str], first: int) -> int:
        """The pairs of different ends that the `first` matches of the first pattern lead to."""
        start = f"{{ SELECT * {{ {_match(patterns[0])} }} LIMIT {first} }}"
        body = f"{self._joined(patterns[1:], start)} FILTER ({ends[0]} != {ends[1]})"
        return self._count(f"SELECT DISTINCT {' '.join(ends)} {{ {body} }} LIMIT {20 * first}")

    def predicates(self, most: int) -> list[str]:
        # Files were just read whole, so to scan them adds little.
        limit = "" if self._is_file else f"LIMIT {SCANNED_FOR_PREDICATES}"
        body = f"{{ SELECT ?p {{ {_match(('?s', '?p', '?o'))} }} {limit} }}"
        return self._rows(("p",), body, most)["p"].to_list()

    def subjects(self, anchors: Sequence[Sequence[Triple]], each: int) -> tuple[pl.DataFrame, bool]:
        """As `describe`, for some values of `?n0` in each group of patterns.

        The first matches tend to share one object, so as many again come from different objects.
        """
        starts = []
        for patterns in anchors:
            body = self._joined(patterns)
            starts.append(f"{{ SELECT ?n0 {{ {body} }} LIMIT {each} }}")
            if patterns[0][2] == "?value":
                scan = f"SELECT (?n0 AS ?any) ?value {{ {body} }} LIMIT {SCANNED_FOR_VARIETY}"
                starts.append(
                    f"{{ SELECT (SAMPLE(?any) AS ?n0) {{ {{ {scan} }} }} "
                    f"GROUP BY ?value LIMIT {each} }}"
                )
        return self._described(f"{{ {' UNION '.join(starts)} }}")

    def describe(self, iris: Sequence[str]) -> tuple[pl.DataFrame, bool]:
        """The triples of these nodes and of their blank nodes, and whether that is all of them."""
        return self._described(_values("?n0", iris))

    def pointing_at(self, iris: Sequence[str], predicate: str = "?predicate") -> pl.DataFrame:
        """The triples that have one of these nodes as their object, as far as one answer goes."""
        body = self._joined([("?subject", predicate, "?object")], _values("?object", iris))
        if predicate != "?predicate":
            body += f" BIND ({predicate} AS ?predicate)"
        return self._own_blanks(self._rows(COLUMNS, body, self.most_rows))

    def incoming(self, iris: Sequence[str], each: int) -> pl.DataFrame:
        """A few of the triples that point at each node."""
        starts = (
            f"{{ SELECT ?subject ?predicate ({iri} AS ?object) "
            f"{{ {_match(('?subject', '?predicate', iri))} }} LIMIT {each} }}"
            for iri in iris
        )
        return self._rows(COLUMNS, " UNION ".join(starts), self.most_rows)

    def _described(self, start: str) -> tuple[pl.DataFrame, bool]:
        # A blank node cannot be asked about later, so one answer must hold all that hangs from it.
        deeper = ""
        for level in range(BLANK_DEPTH, 1, -1):
            blank = f"?blank{level}"
            pattern = _match((blank, f"?p{level}", f"?n{level}"))
            optional = f"OPTIONAL {{ {pattern} {deeper} }}"
            above = f"?n{level - 1}"
            deeper = f"BIND (IF(isBlank({above}), {above}, <urn:owlnets:none>) AS {blank}) " + (
                f"LATERAL {{ {optional} }}" if self._has_lateral else optional
            )
        levels = range(1, BLANK_DEPTH + 1)
        variables = ("n0", *(f"{letter}{level}" for level in levels for letter in "pn"))
        body = f"{self._joined([('?n0', '?p1', '?n1')], start)} {deeper}"
        rows = self._rows(variables, body, self.most_rows)
        is_whole = rows.height < self.most_rows
        if not is_whole and rows["n0"].n_unique() > 1:
            rows = rows.filter(pl.col("n0") != rows["n0"][-1])
        # A node that is read twice would have each of its blank nodes twice.
        rows = rows.filter(~pl.col("n0").is_in(self._read))
        self._read.update(node for node in rows["n0"].unique() if node.startswith("<"))
        triples = pl.concat(
            rows.select(subject=f"n{level - 1}", predicate=f"p{level}", object=f"n{level}")
            for level in levels
        )
        return self._own_blanks(triples.drop_nulls().unique(maintain_order=True)), is_whole

    def _own_blanks(self, triples: pl.DataFrame) -> pl.DataFrame:
        """Two answers may use one label for different blank nodes."""
        prefix = f"_:{next(self._answers)}-"
        return triples.with_columns(pl.col("subject", "object").str.replace("^_:", prefix))

    def _count(self, select: str) -> int:
        rows = self._rows(("n",), f"{{ SELECT (COUNT(*) AS ?n) {{ {{ {select} }} }} }}", 1)
        return int(rows.select(text_of(pl.col("n"))).item()) if rows.height else 0

    def _joined(self, patterns: Sequence[Triple], start: str = "") -> str:
        """The patterns, to be matched in this order."""
        first, *rest = filter(None, [start, *map(_match, patterns)])
        return " ".join([first, *(f"LATERAL {{ {p} }}" if self._has_lateral else p for p in rest)])

    def _rows(self, variables: tuple[str, ...], body: str, most: int) -> pl.DataFrame:
        projection = " ".join(f"?{name}" for name in variables)
        text = f"SELECT DISTINCT {projection} {{ {body} }} LIMIT {most}"
        try:
            return self._source.select(SelectQuery.parse(text, ordered=True))
        except PagedBlankNodes as cut:
            if cut.size >= most:
                raise
            self.most_rows = cut.size
            return self._rows(variables, body, cut.size)


def _match(pattern: Triple) -> str:
    return f"{' '.join(pattern)} ."


def _values(variable: str, iris: Iterable[str]) -> str:
    return f"VALUES {variable} {{ {' '.join(iris)} }}"
