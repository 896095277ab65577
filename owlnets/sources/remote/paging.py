"""Get a complete result from a server that may silently cap the number of rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from owlnets import progress
from owlnets.errors import SourceError
from owlnets.network.vocabulary import XSD
from owlnets.sources.dialects import Dialect
from owlnets.sources.remote.refusals import ADVICE_TO_NARROW
from owlnets.sources.remote.results import STABLE_BLANK_PREFIX
from owlnets.sources.source import PagedBlankNodes, SelectQuery
from owlnets.sources.terms import text_of

_SENTINEL, _COUNT = "owlnets_end", "owlnets_rows"


@dataclass(frozen=True)
class Pager:
    """`send` runs the text of one query, and returns the columns of the given variables."""

    name: str
    send: Callable[[str, Sequence[str]], pl.DataFrame]
    page_size: int | None
    dialect: Dialect

    def whole(self, query: SelectQuery) -> pl.DataFrame:
        """All rows. No header reliably reports a cap, so a sentinel row or a COUNT must confirm."""
        limits = [limit for limit in (query.most, self.page_size) if limit is not None]
        first = replace(query, most=min(limits, default=None))
        rows, has_sentinel = self._first_page(first)
        is_whole = rows.height == query.most or (has_sentinel and rows.height != first.most)
        if not is_whole:
            total = self._count(query)
            if 0 < rows.height < total:
                rows = self._pages(query, total, rows.height)
            elif rows.height != total:
                raise self._incomplete(rows.height, total)
        # Virtuoso counts "a" and "a"^^xsd:string as two terms.
        plain = rows.with_columns(pl.all().str.strip_suffix(f"^^<{XSD}string>"))
        return plain.unique(maintain_order=True)

    def _first_page(self, query: SelectQuery) -> tuple[pl.DataFrame, bool]:
        """The rows, and whether a sentinel row, which sorts last, came after them.

        That proves the result complete without a COUNT, which would run the query a second time.
        """
        if not self.dialect.marks_end:
            return self.send(query.text(), query.variables), False
        both = f"{{ {query.sub_select()} }} UNION {{ BIND (1 AS ?{_SENTINEL}) }}"
        text = query.around(f"{query.projection} ?{_SENTINEL}", both, f"ORDER BY ?{_SENTINEL}")
        rows = self.send(text, [*query.variables, _SENTINEL])
        has_sentinel = not rows.is_empty() and rows[_SENTINEL][-1] is not None
        return rows.filter(pl.col(_SENTINEL).is_null()).drop(_SENTINEL), has_sentinel

    def _count(self, query: SelectQuery) -> int:
        text = query.around(f"(COUNT(*) AS ?{_COUNT})", f"{{ {query.sub_select()} }}")
        as_number = text_of(pl.first()).cast(pl.Int64, strict=False)
        counts = self.send(text, [_COUNT]).select(as_number).to_series()
        if counts.is_empty():
            return 0  # some engines give no row for an empty group
        if len(counts) > 1 or counts[0] is None:
            raise SourceError(
                f"{self.name} did not count its rows, so its answer may be partial. "
                f"{ADVICE_TO_NARROW}"
            )
        return counts[0]

    def _pages(self, query: SelectQuery, total: int, size: int) -> pl.DataFrame:
        pages: list[pl.DataFrame] = []
        fetched = with_blanks = 0
        with progress.task(f"Fetching rows from {self.name}", total) as advance:
            while fetched < total:
                # Without `most`, the last page has room for rows that the count did not know of.
                limit = size if query.most is None else min(size, total - fetched)
                page = self.send(self._page(query, limit, fetched), query.variables)
                if page.is_empty() or (pages and page.equals(pages[-1])):
                    raise self._incomplete(fetched, total)
                with_blanks += _has_unstable_blanks(page)
                if with_blanks > 1:
                    raise PagedBlankNodes(
                        f"{self.name} gave {size:,} of {total:,} rows at a time, and they hold "
                        "blank nodes, which cannot be matched from one page to the next. "
                        + (
                            "Leave out --page-size." if size == self.page_size else ADVICE_TO_NARROW
                        ),
                        size,
                    )
                pages.append(page)
                fetched += page.height
                advance(page.height)
        rows = pl.concat(pages).unique(maintain_order=True)
        if rows.height != total:
            raise self._incomplete(rows.height, total)
        return rows

    def _page(self, query: SelectQuery, limit: int, offset: int) -> str:
        whole, order = replace(query, most=None), f"ORDER BY {query.projection}"
        window = f"LIMIT {limit} OFFSET {offset}"
        if self.dialect.sorts_beside_offset:
            return f"{whole.text()} {order} {window}"
        return query.around(query.projection, f"{{ {whole.sub_select()} {order} }}", window)

    def _incomplete(self, got: int, total: int) -> SourceError:
        return SourceError(
            f"{self.name} counts {total:,} rows but gave {got:,}, so the result would be "
            f"incomplete: it caps what paging can reach, or its data is changing. "
            f"{ADVICE_TO_NARROW}"
        )


def _has_unstable_blanks(page: pl.DataFrame) -> bool:
    passing = pl.all().str.starts_with("_:") & ~pl.all().str.starts_with(STABLE_BLANK_PREFIX)
    return any(page.select(passing.any()).row(0))
