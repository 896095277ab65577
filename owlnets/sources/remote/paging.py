"""Gets the whole answer from a server that may cap it, and may not say so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from owlnets import progress
from owlnets.errors import SourceError
from owlnets.network.vocabulary import XSD
from owlnets.sources.remote.results import LASTING_BLANK
from owlnets.sources.source import Select
from owlnets.sources.terms import text_of

_MEND = "Narrow the query, or load a dump of the data with `owlnets load`."


@dataclass(frozen=True)
class Pager:
    """`ask` sends one query. `sorts_inside` is for Virtuoso, which refuses ORDER BY beside a large OFFSET."""

    name: str
    ask: Callable[[str, Sequence[str]], pl.DataFrame]
    page_size: int | None
    sorts_inside: bool

    def whole(self, query: Select) -> pl.DataFrame:
        """No header can be relied on to tell of a cap, so each answer is checked against the server's own count."""
        limits = [limit for limit in (query.most, self.page_size) if limit is not None]
        rows = self.ask(replace(query, most=min(limits, default=None)).text(), query.variables)
        if rows.height != query.most:
            total = self._count(query)
            if 0 < rows.height < total:
                rows = self._pages(query, total, rows.height)
            elif rows.height != total:
                raise self._short(rows.height, total)
        # Virtuoso counts "a" and "a"^^xsd:string as two terms.
        return rows.with_columns(pl.all().str.strip_suffix(f"^^<{XSD}string>")).unique(
            maintain_order=True
        )

    def _count(self, query: Select) -> int:
        inner = replace(query, prologue="", dataset="").text()
        text = f"{query.prologue}\nSELECT (COUNT(*) AS ?owlnets_rows) {query.dataset}\nWHERE {{ {{ {inner} }} }}"
        counts = (
            self.ask(text, ["owlnets_rows"])
            .select(text_of(pl.first()).cast(pl.Int64, strict=False))
            .to_series()
        )
        if counts.is_empty():
            return 0  # some engines give no row for an empty group
        if len(counts) > 1 or counts[0] is None:
            raise SourceError(
                f"{self.name} did not count its rows, so its answer may be partial. {_MEND}"
            )
        return counts[0]

    def _pages(self, query: Select, total: int, size: int) -> pl.DataFrame:
        pages: list[pl.DataFrame] = []
        fetched = with_blanks = 0
        with progress.task(f"Fetching rows from {self.name}", total) as advance:
            while fetched < total:
                # Without `most`, the last page has room for rows that the count did not know of.
                limit = size if query.most is None else min(size, total - fetched)
                page = self.ask(self._page(query, limit, fetched), query.variables)
                if page.is_empty() or (pages and page.equals(pages[-1])):
                    raise self._short(fetched, total)
                with_blanks += _has_passing_blanks(page)
                if with_blanks > 1:
                    raise SourceError(
                        f"{self.name} gave {size:,} of {total:,} rows at a time, and they hold blank nodes, which "
                        "cannot be matched from one page to the next. "
                        + ("Leave out --page-size." if size == self.page_size else _MEND)
                    )
                pages.append(page)
                fetched += page.height
                advance(page.height)
        rows = pl.concat(pages).unique(maintain_order=True)
        if rows.height != total:
            raise self._short(rows.height, total)
        return rows

    def _page(self, query: Select, limit: int, offset: int) -> str:
        window = f"LIMIT {limit} OFFSET {offset}"
        if not self.sorts_inside:
            return f"{replace(query, most=None).text()} ORDER BY {query.projection} {window}"
        inner = f"{Select(query.variables, query.body).text()} ORDER BY {query.projection}"
        return f"{query.prologue}\nSELECT {query.projection} {query.dataset}\nWHERE {{ {{ {inner} }} }} {window}"

    def _short(self, got: int, total: int) -> SourceError:
        return SourceError(
            f"{self.name} counts {total:,} rows but gave {got:,}, so the result would be incomplete: it caps what "
            f"paging can reach, or its data is changing. {_MEND}"
        )


def _has_passing_blanks(page: pl.DataFrame) -> bool:
    passing = pl.all().str.starts_with("_:") & ~pl.all().str.starts_with(LASTING_BLANK)
    return any(page.select(passing.any()).row(0))
