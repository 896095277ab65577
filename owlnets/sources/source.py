"""The one protocol behind files, stores, endpoints and other libraries' graphs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from owlnets.sources.options import Options

if TYPE_CHECKING:
    import polars as pl

Dialect = Literal["oxigraph", "virtuoso", "standard"]


@dataclass(frozen=True)
class Select:
    """`prologue SELECT DISTINCT variables dataset WHERE { body }`, in parts, so that a source can page and count it.

    `variables` have no `?`. `dataset` holds the user's FROM clauses; without any, the source searches all that it has.
    `ordered` says that the patterns are already in a good order, which the engine should keep. `most` asks for any
    rows up to that number, in place of all.
    """

    variables: tuple[str, ...]
    body: str
    prologue: str = ""
    dataset: str = ""
    ordered: bool = False
    most: int | None = None

    @property
    def projection(self) -> str:
        return " ".join(f"?{name}" for name in self.variables)

    def text(self) -> str:
        limit = "" if self.most is None else f" LIMIT {self.most}"
        return f"{self.prologue}\nSELECT DISTINCT {self.projection} {self.dataset}\nWHERE {{\n{self.body}\n}}{limit}"


class Source(ABC):
    """Where triples live. Terms come back in N-Triples syntax: `<iri>`, `_:label`, `"text"@en`, `"1"^^<iri>`."""

    def __init__(self, options: Options) -> None:
        self.options = options

    @property
    def allow_service(self) -> bool:
        """Whether the user lets a query's SERVICE clauses reach other servers."""
        return self.options.allow_service

    @property
    @abstractmethod
    def origin(self) -> object:
        """What to write to: the user's own object or URL, a store folder's `Path`, or a tuple of files or parts."""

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
        """Which engine answers, and so how a join order is pinned: LATERAL for Oxigraph."""

    @property
    def may_repeat(self) -> bool:
        """Whether a triple that is in two graphs can match twice."""
        return False

    @abstractmethod
    def select(self, query: Select) -> pl.DataFrame:
        """The whole answer, or a `SourceError`: one text column for each variable, null where it is unbound.

        A blank node has one label throughout an answer. If the source cannot promise that, it raises.
        """

    def refresh(self) -> None:  # noqa: B027
        """Forget what was learned about data that can change. `open` calls it, so each job starts afresh."""

    @abstractmethod
    def runs(self) -> list[str]:
        """The names of the graphs that hold write-back runs, sorted."""

    def match(
        self, subject: str, predicate: str, object_: str, *, graph_chosen: bool = False
    ) -> str:
        """One triple pattern, written so that it matches all of this source. The predicate may be a property path.

        Build each `Select.body` from these. Inside GRAPH or under FROM, say `graph_chosen`: then it matches only there.
        """
        return f"{subject} {predicate} {object_} ."

    @abstractmethod
    def triples(self) -> pl.DataFrame:
        """Every triple of every graph, as `subject`, `predicate` and `object`. Rows may repeat."""

    @abstractmethod
    def asserted(self) -> Source | None:
        """This source without its predicted triples (see `vocabulary.PREDICTED_BY`), or None if it has none."""
