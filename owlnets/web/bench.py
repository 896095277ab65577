"""All that the workbench holds. It is in the server, so a reload or a second tab loses nothing."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import polars as pl

from owlnets import files
from owlnets.errors import InputError
from owlnets.network import Links
from owlnets.network.exploring import Explorer
from owlnets.similarity import Similarity
from owlnets.sources.credentials import masked
from owlnets.web.jobs import Job, Keep
from owlnets.web.notices import Notice, redirecting_warnings
from owlnets.web.opened import Opened
from owlnets.web.project import Made, Project
from owlnets.web.saving import Projects


@dataclass
class LoadedOntology:
    """What the similarity view has loaded, and the latest answers.

    `words` name it in a command, and `typed` is its form. `unknown` is what was entered as a term
    and named none. `edition` is that of the network, if it came from there.
    """

    similarity: Similarity
    explorer: Explorer
    title: str
    words: list[str]
    typed: dict[str, str]
    edition: str | None = None
    terms: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    similar: Made[Links] | None = None
    ranking: Made[pl.DataFrame] | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class Bench:
    """Read and change it under `lock`. `folder` holds the projects and the uploaded files."""

    def __init__(self, folder: Path) -> None:
        self.projects, self.uploads = Projects(folder), folder / "uploads"
        self.uploaded: set[str] = set()
        self._secret_queries: dict[str, str] = {}
        self.lock = threading.RLock()
        self.notices: list[Notice] = []
        self.job: Job | None = None
        self.side_job: Job | None = None
        self.project = Project()
        # Counts the times that a query was put in the editor, which must then give up its text.
        self.query_version = 0
        self.ontology: LoadedOntology | None = None

    @contextmanager
    def working(self) -> Iterator[Self]:
        """Warnings go to the page within the block. At its end, a job that writes may finish."""
        with redirecting_warnings(self.notices):
            try:
                yield self
            finally:
                while job := self.running:
                    job.cancel()
                    job.over.wait()
                self.projects.release()

    @property
    def running(self) -> Job | None:
        return next((job for job in (self.job, self.side_job) if job and job.is_running), None)

    def start(self, title: str, work: Callable[[], Keep], *, cancellable: bool = True) -> None:
        self.need_rest()
        self.job = self._started(title, work, cancellable)

    def start_aside(self, title: str, work: Callable[[], Keep]) -> None:
        """Start a job that gives way to the next one."""
        self.side_job = self._started(title, work, cancellable=True)

    def need_rest(self) -> None:
        if self.job and self.job.is_running:
            advice = "Wait for that, or cancel it." if self.job.cancellable else "Wait for that."
            raise InputError(f"The workbench is still {self.job.title.lower()}. {advice}")

    def _started(self, title: str, work: Callable[[], Keep], cancellable: bool) -> Job:
        if self.side_job:
            self.side_job.cancel(quietly=True)
        return Job(title, work, self.notices, self.lock, cancellable, after=self.save)

    def save(self) -> None:
        with self.lock:
            self.projects.save(self.project)

    def look_at_target(self) -> None:
        """Call it without the lock. A job that writes looks by itself when it ends."""
        if not (self.job and self.job.is_running and not self.job.cancellable):
            self.project.look_at_target()

    def project_of(self, opened: Opened) -> Project:
        """The present project, if it is this source's, and otherwise the saved one."""
        if self.project.folder == self.projects.folder_of(opened.origin):
            return self.project
        return self.projects.load(opened)

    def switch_to(self, project: Project, opened: Opened) -> None:
        """A query of the user's own and an ontology come along, unless the project has its own."""
        earlier, self.project, project.opened = self.project, project, opened
        if project is earlier:
            return
        self.projects.release(but=project.folder)
        self.query_version += 1
        project.reviewer = project.reviewer or earlier.reviewer
        if project.similarity and project.similarity != earlier.similarity:
            self.ontology = None
        elif self.ontology:
            project.similarity = earlier.similarity
        if earlier.has_own_query and not project.query.strip():
            project.query, project.nodes = earlier.query, earlier.nodes
        elif earlier.has_own_query and earlier.folder is None:
            project.own_query = earlier.query

    def give_query(self, text: str, picked: Sequence[int] = ()) -> None:
        self.project.give_query(text, picked)
        self.query_version += 1

    def need_ontology(self) -> LoadedOntology:
        if self.ontology is None:
            raise InputError("Load an ontology first.")
        return self.ontology

    def located(self, typed: str) -> str:
        """An uploaded file, by its name; any other path as typed, less its quotes.

        A file in the working folder comes before an upload of an earlier day.
        """
        name = typed.strip().strip("\"'")
        is_earlier = name in _names_in(self.uploads) and not Path(name).exists()
        return str(self.uploads / name) if name in self.uploaded or is_earlier else name

    def taken_query(self, name: str) -> str:
        """The text of a query file. An upload that holds a login is kept in memory only."""
        path = Path(self.located(name))
        if name in self._secret_queries and not path.exists():
            return self._secret_queries[name]
        text = files.read_text(path)
        if path.parent == self.uploads and masked(text) != text:
            self._secret_queries[name] = text
            path.unlink()
        return text


def _names_in(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*")}
