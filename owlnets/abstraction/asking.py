"""Send groups of patterns to a source, in an order that suits it."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from owlnets.errors import QueryError
from owlnets.query.augment import Traits
from owlnets.query.ordering import Orderer
from owlnets.query.planner import Planner, without_needless_braces
from owlnets.query.syntax import MADE_UP, Bind, Expression, Group, Query, Select, Union
from owlnets.query.text import Writer, plain_match
from owlnets.sources import source as protocol
from owlnets.sources.local import LocalSource
from owlnets.sources.terms import text_of


class Asker:
    """Asks one source about one query, whose prologue and FROM clauses hold for every question."""

    def __init__(self, query: Query, source: protocol.Source, *, plan: bool = True) -> None:
        if query.uses_service and not source.allow_service:
            raise QueryError(
                f"{query.name} has a SERVICE clause, which would reach another server. "
                "To let it, add --allow-service (in Python, open the source with allow_service=True)."
            )
        self.query, self.source = query, source
        self.traits = Traits(source.may_repeat, may_page=not isinstance(source, LocalSource))
        self._writer = Writer(query.prefixes, plain_match if query.dataset else source.match)
        # Other engines have no way to be told an order, and choose their own.
        wanted = plan and source.dialect != "standard"
        self._planner = Planner(Orderer(self._count, lateral=source.dialect == "oxigraph")) if wanted else None

    def rows(self, where: Group, columns: Sequence[str], most: int | None = None) -> pl.DataFrame:
        """The distinct solutions, with a column for each variable under its name, `?` and all."""
        return self._select(self.planned(where), columns, most)

    def planned(self, where: Group) -> Group:
        return self._planner.plan(where) if self._planner else without_needless_braces(where)

    def has_rows(self, where: Group) -> bool:
        found = f"{MADE_UP}_found"
        first = Select(where, (Bind(Expression.of("1"), found),), limit=1)
        return not self.rows(Group((first,)), [found], most=1).is_empty()

    def _select(self, where: Group, columns: Sequence[str], most: int | None = None) -> pl.DataFrame:
        names = tuple(column[1:] for column in columns)
        select = protocol.Select(names, self._writer.body(where), self.query.prologue, self.query.dataset, most=most)
        rows = self.source.select(replace(select, ordered=self._planner is not None))
        return rows.select(pl.col(name).alias(f"?{name}") for name in names)

    def _count(self, selects: Sequence[Select]) -> list[int]:
        number, count = f"{MADE_UP}_number", f"{MADE_UP}_count"
        counts = [0] * len(selects)
        for start in range(0, len(selects), 30):
            each_count = (
                Select(
                    Group((select,)),
                    (Bind(Expression.of(str(place)), number), Bind(Expression.of("COUNT ( * )"), count)),
                )
                for place, select in enumerate(selects[start : start + 30], start)
            )
            rows = self._select(Group((Union(tuple(Group((each,)) for each in each_count)),)), [number, count], most=30)
            for place, found in rows.select(place=text_of(pl.col(number)), found=text_of(pl.col(count))).rows():
                counts[int(place)] = int(found)
        return counts
