"""All that the workbench holds. It lives in the server, so a reload or a second tab loses nothing."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import polars as pl

from owlnets.abstraction.suggesting import Suggestions
from owlnets.errors import InputError
from owlnets.network import Links, Network
from owlnets.network.exploring import Explorer
from owlnets.network.review import Review
from owlnets.network.statistics import Statistics
from owlnets.query import Explanation
from owlnets.similarity import Similarity
from owlnets.sources import Source
from owlnets.web.jobs import Job, Keep
from owlnets.web.notices import Notice, redirecting_warnings
from owlnets.writeback import Run

Value = TypeVar("Value")


@dataclass(frozen=True)
class Made(Generic[Value]):
    """A result, the settings that its form shows again, and the command that repeats it."""

    value: Value
    command: str
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Opened:
    """A source, with the `words` that name it in a command. `loading` is the command that made its store."""

    source: Source
    title: str
    words: list[str]
    loading: str | None = None
    example: Path | None = None
    suggestions: Suggestions | None = None
    runs: list[Run] | None = None  # until they are listed
    # One for each set of edge types, so that building again, or building something else, costs no decision.
    reviews: dict[object, Review] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        origin = self.source.origin
        return (
            "store"
            if isinstance(origin, Path)
            else "endpoint"
            if isinstance(origin, str)
            else "files"
        )


@dataclass
class Built:
    """A network, the source that it came from, and what was made from it."""

    explorer: Explorer
    opened: Opened
    command: str
    explanation: Explanation | None = None
    nodes: tuple[str, ...] = ()  # the variables that the user chose
    statistics: Statistics | None = None
    evaluation: Made[pl.DataFrame] | None = None
    prediction: Made[Links] | None = None

    @property
    def network(self) -> Network:
        return self.explorer.network

    @property
    def review(self) -> Review:
        kinds = tuple(self.network.edge_types.values())
        return self.opened.reviews.get(kinds) or Review(
            frozenset(kind.name for kind in kinds if kind.two_way)
        )

    @review.setter
    def review(self, review: Review) -> None:
        self.opened.reviews[tuple(self.network.edge_types.values())] = review


@dataclass
class LoadedOntology:
    """What the similarity view has loaded, the `words` that name it in a command, and the latest answers."""

    similarity: Similarity
    explorer: Explorer
    title: str
    words: list[str]
    terms: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    similar: Made[Links] | None = None
    ranking: Made[pl.DataFrame] | None = None


class Bench:
    """Read and change it under `lock`. `folder` is private to the user, and goes when the workbench stops."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.uploads = folder, folder / "uploads"
        self.lock = threading.RLock()
        self.notices: list[Notice] = []
        self.job: Job | None = None
        self.opened: Opened | None = None
        self.known: dict[object, Opened] = {}
        self.query = ""
        # Counts the times that the query was put there and not typed, when the editor must give up its own text.
        self.query_version = 0
        self.nodes: tuple[str, ...] = ()
        # The suggestions that were last ticked, their query, and the user's own that it replaced.
        self.picked: Suggestions | None = None
        self.suggested = self.own_query = ""
        self.built: Built | None = None
        self.ontology: LoadedOntology | None = None

    @contextmanager
    def working(self) -> Iterator[Self]:
        """Warnings go to the page within the block. On leaving it, a job that writes is given time to end."""
        with redirecting_warnings(self.notices):
            try:
                yield self
            finally:
                if self.job:
                    self.job.cancel()
                    self.job.over.wait()

    @property
    def running(self) -> Job | None:
        return self.job if self.job and not self.job.over.is_set() else None

    def start(self, title: str, work: Callable[[], Keep], *, cancellable: bool = True) -> None:
        if job := self.running:
            raise InputError(
                f"The workbench is still {job.title.lower()}. Wait for that, or cancel it."
            )
        self.job = Job(title, work, self.notices, self.lock, cancellable)

    def set_query(self, text: str) -> None:
        self.query, self.nodes = text, ()
        self.query_version += 1

    def take(self, picked: Suggestions) -> None:
        """The query follows the ticks."""
        if self.query != self.suggested:
            self.own_query = self.query.strip() and self.query
        self.picked, self.suggested = picked, picked.query if picked.picked else ""
        self.set_query(self.suggested)

    def need_source(self) -> Opened:
        if self.opened is None:
            raise InputError("Choose a source first.")
        return self.opened

    def need_network(self) -> Built:
        if self.built is None:
            raise InputError("Build a network first.")
        return self.built

    def need_ontology(self) -> LoadedOntology:
        if self.ontology is None:
            raise InputError("Load an ontology first.")
        return self.ontology

    def located(self, typed: str) -> str:
        """An uploaded file by its bare name; any other path as typed, less the quotes that copying can add."""
        name = typed.strip().strip("\"'")
        uploaded = {path.name: path for path in self.uploads.glob("*")}
        return str(uploaded.get(name, name))
