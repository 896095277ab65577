"""The one protocol behind files, stores, endpoints and other libraries' graphs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeAlias

from owlnets.errors import QueryError, SourceError
from owlnets.query.estimates import as_lateral
from owlnets.query.syntax import Filter, From, Group, Select, Triple, Values
from owlnets.query.text import Writer, dataset_text
from owlnets.sources.dialects import Dialect
from owlnets.sources.options import Options

if TYPE_CHECKING:
    import owlready2
    import polars as pl
    import pyoxigraph as ox
    import rdflib
    from SPARQLWrapper import SPARQLWrapper

    from owlnets.files import FilePath

# What `owlnets.open` takes.
SourceLike: TypeAlias = """(
    Source | FilePath | rdflib.Graph | ox.Store | owlready2.Ontology | owlready2.World
    | SPARQLWrapper | Sequence[SourceLike]
)"""


@dataclass(frozen=True)
class SelectQuery:
    """`prologue SELECT DISTINCT variables dataset WHERE where`, as a syntax tree.

    `variables` have no `?`. Without a `dataset`, the source searches all its graphs. `ordered` says
    that the engine should keep the join order of the patterns. `most` is a LIMIT.
    """

    variables: tuple[str, ...]
    where: Group
    prologue: str = ""
    dataset: tuple[From, ...] = ()
    ordered: bool = False
    most: int | None = None

    @classmethod
    def parse(cls, text: str, *, ordered: bool = False) -> SelectQuery:
        """From the text of a SELECT query that has no SERVICE."""
        from owlnets.query.label_service import expand_label_lookups
        from owlnets.query.parser import parse

        query = parse(text)
        if query.uses_service:
            raise QueryError("Only `abstract` runs a query that has a SERVICE clause.")
        select = query.select
        is_plain = not (select.aggregated or select.order_by or select.offset)
        is_plain &= all(isinstance(item, str) for item in select.projection or ())
        is_plain &= select.distinct or select.limit is None
        where = expand_label_lookups(select.where if is_plain else Group((select,)))
        variables = tuple(name[1:] for name in select.selected)
        return cls(variables, where, query.prologue, query.dataset, ordered, select.limit)

    @property
    def projection(self) -> str:
        return " ".join(f"?{name}" for name in self.variables)

    def text(self) -> str:
        return self.around(f"DISTINCT {self.projection}", Writer({}).body(self.where), self._limit)

    def sub_select(self) -> str:
        """The text without the prologue and the dataset, which only a whole query can have."""
        return replace(self, prologue="", dataset=()).text()

    def around(self, projection: str, body: str, modifiers: str = "") -> str:
        """The text of another query with this prologue and this dataset."""
        head = f"{self.prologue}\nSELECT {projection} {dataset_text(self.dataset)}"
        return f"{head}\nWHERE {{\n{body}\n}} {modifiers}".strip()

    @property
    def _limit(self) -> str:
        return "" if self.most is None else f"LIMIT {self.most}"


class PagedBlankNodes(SourceError):
    """A result has blank nodes, and needs several pages of `size` rows.

    A blank node's label may change between pages, so they cannot be joined.
    """

    def __init__(self, message: str, size: int = 0) -> None:
        super().__init__(message)
        self.size = size


class Source(ABC):
    """Where triples live. Terms are in N-Triples syntax: `<iri>`, `_:label`, `"text"@en`."""

    def __init__(self, options: Options) -> None:
        self.options = options

    @property
    def allow_service(self) -> bool:
        """Whether the user lets a query's SERVICE clauses reach other servers."""
        return self.options.allow_service

    @property
    @abstractmethod
    def origin(self) -> object:
        """What to write to: the user's object or URL, a folder's `Path`, or a tuple of parts."""

    @property
    @abstractmethod
    def name(self) -> str:
        """For messages and saved files, so never with a credential."""

    @property
    def prefixes(self) -> Mapping[str, str]:
        """The prefixes that the data declares."""
        return {}

    @property
    @abstractmethod
    def dialect(self) -> Dialect:
        """The engine that answers."""

    @property
    def may_repeat(self) -> bool:
        """Whether a triple that is in two graphs can match twice."""
        return False

    def select(self, query: SelectQuery | str) -> pl.DataFrame:
        """Run a SELECT query.

        Parameters
        ----------
        query
            The query. Text is for small queries, whose patterns run as written.

        Returns
        -------
        All the distinct rows, or else a `SourceError`. There is one text column for each variable,
        null where it is unbound. A blank node has one label throughout an answer.

        Examples
        --------
        >>> import owlnets
        >>> source = owlnets.open("fixtures/heart.ttl")
        >>> source.select("SELECT ?class { ?class a owl:Class } LIMIT 2").shape
        (2, 1)
        """
        return self._select(SelectQuery.parse(query) if isinstance(query, str) else query)

    @abstractmethod
    def _select(self, query: SelectQuery) -> pl.DataFrame: ...

    def _select_each(self, queries: Sequence[SelectQuery]) -> list[pl.DataFrame]:
        return [self.select(query) for query in queries]

    def find(
        self,
        subject: str,
        predicate: str,
        object_: str,
        *,
        among: tuple[str, Sequence[str]] | None = None,
        named: Sequence[str] = (),
        most: int | None = None,
    ) -> pl.DataFrame:
        """Match one triple pattern.

        Parameters
        ----------
        subject, predicate, object_
            Terms or `?variables`.
        among
            A variable and the terms that it may take; any number of them can be given.
        named
            Variables that take no blank node, which a server could not give in pages.
        most
            Stops each query after that many matches.

        Returns
        -------
        The matches, with a column for each variable.

        Examples
        --------
        >>> import owlnets
        >>> owlnets.open("fixtures/heart.ttl").find("?s", "?p", "?o", most=1).columns
        ['s', 'p', 'o']
        """
        import polars as pl

        triple = Triple(subject, predicate, object_)
        variables = tuple(dict.fromkeys(triple.variables))
        groups = [Group((triple,))] if among is None else self._batches(triple, *among)
        filters = [Filter.of(f"! isBlank ( {variable} )") for variable in named]
        groups = [Group((*group.elements, *filters)) for group in groups]
        if most is not None:
            # The limit comes before DISTINCT, for which an engine may read all matches.
            groups = [Group((Select(group, variables, limit=most),)) for group in groups]
        names = tuple(name[1:] for name in variables)
        tables = self._select_each([SelectQuery(names, group, most=most) for group in groups])
        return pl.concat([pl.DataFrame(schema=dict.fromkeys(names, pl.String)), *tables])

    def _batches(self, triple: Triple, variable: str, terms: Sequence[str]) -> list[Group]:
        size, rows = self.dialect.values_per_query, [(term,) for term in dict.fromkeys(terms)]
        pattern = as_lateral(triple) if self.dialect.has_lateral else triple
        return [
            Group((Values((variable,), tuple(rows[start : start + size])), pattern))
            for start in range(0, len(rows), size)
        ]

    def refresh(self) -> None:  # noqa: B027
        """Forget what was learned about data that can change. `open` calls it for each job."""

    @abstractmethod
    def runs(self) -> list[str]:
        """The names of the graphs that hold write-back runs, sorted."""

    @abstractmethod
    def triples(self) -> pl.DataFrame:
        """Every triple of every graph, as `subject`, `predicate` and `object`. Rows may repeat."""

    def needed_triples(self, unneeded: Collection[str]) -> pl.DataFrame:
        """`triples`, less any with these predicates that it saves time to leave out."""
        return self.triples()

    @abstractmethod
    def asserted(self) -> Source | None:
        """This source without its predicted triples, or None if it has none. See `marks`."""
