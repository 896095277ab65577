"""Send groups of patterns to a source, in an order that suits it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from owlnets.errors import QueryError, SourceError
from owlnets.query.augment import SourceTraits
from owlnets.query.estimates import Estimator
from owlnets.query.label_service import expand_label_lookups
from owlnets.query.planner import Planner, flatten_groups
from owlnets.query.syntax import GENERATED, Bind, Expression, Group, Query, Select, union_of
from owlnets.query.text import Writer, quoted
from owlnets.sources.local import LocalSource
from owlnets.sources.source import SelectQuery, Source

if TYPE_CHECKING:
    from owlnets.abstraction.excerpt import Excerpt

COUNTS_IN_ONE_QUERY = 30


class QueryExecutor:
    """Asks one source about one query, whose prologue and FROM clauses hold for every question.

    `language` is the one that Wikidata's label service takes for [AUTO_LANGUAGE].
    """

    def __init__(
        self, query: Query, source: Source, *, plan: bool = True, language: str = "en"
    ) -> None:
        if query.uses_service and not source.allow_service:
            raise QueryError(
                f"{query.name} has a SERVICE clause, which would reach another server. To let it, "
                "add --allow-service (in Python, open the source with allow_service=True)."
            )
        self.query, self.source, self._language = query, source, language
        self._dialect = dialect = source.dialect
        may_repeat = source.may_repeat or dialect.repeats_rows
        self.traits = SourceTraits(
            may_repeat, not isinstance(source, LocalSource), dialect.has_lateral
        )
        estimator = Estimator(
            self._count, dialect.has_lateral, dialect.joins_samples, source.may_repeat
        )
        self._planner = Planner(estimator) if plan and dialect.keeps_order else None
        self._refuses_counts = False
        self._excerpt: Excerpt | None = None

    def rows(self, where: Group, columns: Sequence[str], most: int | None = None) -> pl.DataFrame:
        """The distinct solutions, with a column for each variable under its name, `?` and all."""
        where = expand_label_lookups(where, self._language)
        if element := self._dialect.mistrusted(where):
            doubt = quoted(element, self.query.prefixes)
            return self._on_excerpt(where, doubt).rows(where, columns, most)
        try:
            return self._select(self.planned(where), columns, most)
        except SourceError as error:
            self._refuse_unknown_function(error)
            if not self._dialect.lacks_start(str(error)):
                raise
        return self._on_excerpt(where, "a path that has no known start").rows(where, columns, most)

    def planned(self, where: Group) -> Group:
        plan = self._planner.plan if self._planner else flatten_groups
        return self._dialect.arranged(where, plan)

    def has_rows(self, where: Group) -> bool:
        found = f"{GENERATED}_found"
        first = Select(where, (Bind(Expression.of("1"), found),), distinct=True, limit=1)
        return not self.rows(Group((first,)), [found], most=1).is_empty()

    def _on_excerpt(self, where: Group, doubt: str) -> QueryExecutor:
        from owlnets.abstraction.excerpt import Excerpt

        self._excerpt = self._excerpt or Excerpt(self.source, self.query)
        try:
            self._excerpt.cover(where)
        except SourceError as error:
            raise SourceError(
                f"{self.query.name}: {self._dialect.title} cannot be trusted with {doubt}. "
                f"A local copy from {self.source.name} would be exact, but: {error} Choose graphs "
                "with --graph, load a dump with `owlnets load`, or use `*` and `+` only on one "
                "property, from a known start, and in required patterns."
            ) from None
        return QueryExecutor(self.query, self._excerpt)

    def _refuse_unknown_function(self, error: SourceError) -> None:
        for iri, line in self.query.calls.items():
            if f"function {iri} is not supported" in str(error):
                function = Writer(self.query.prefixes).term(iri)
                raise QueryError(
                    f"{self.query.name}, line {line}: {self.source.name} has no function "
                    f"{function}. Use one of SPARQL 1.1, such as CONTAINS or REGEX, or a cast to "
                    "xsd:integer or xsd:double."
                ) from None

    def _select(
        self, where: Group, columns: Sequence[str], most: int | None = None
    ) -> pl.DataFrame:
        names, query = tuple(column[1:] for column in columns), self.query
        is_ordered = self._planner is not None
        rows = self.source.select(
            SelectQuery(names, where, query.prologue, query.dataset, is_ordered, most)
        )
        return pl.DataFrame([rows.get_column(name).alias(f"?{name}") for name in names])

    def _count(self, selects: Sequence[Select]) -> list[int] | None:
        """Counts only guide the order, so the job goes on if a server will not give them."""
        counts = [0] * len(selects)
        numbered = list(enumerate(selects))
        for start in range(0, len(selects), COUNTS_IN_ONE_QUERY):
            if self._refuses_counts:
                return None
            try:
                for place, found in self._numbered_counts(
                    numbered[start : start + COUNTS_IN_ONE_QUERY]
                ):
                    counts[place] = found
            except SourceError:
                if not self.traits.may_page:
                    raise
                self._refuses_counts = True
        return None if self._refuses_counts else counts

    def _numbered_counts(self, selects: Sequence[tuple[int, Select]]) -> list[tuple[int, int]]:
        number, count = f"{GENERATED}_number", f"{GENERATED}_count"
        total = Bind(Expression.of("COUNT ( * )"), count)
        each = (
            Select(Group((select,)), (Bind(Expression.of(str(place)), number), total))
            for place, select in selects
        )
        rows = self._select(Group((union_of(each),)), [number, count], len(selects))
        return [
            (int(place.split('"')[1]), int(found.split('"')[1]))
            for place, found in rows.rows()
            if place and found
        ]
