"""The source of a project: what names it, and what it holds now."""

import hashlib
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from owlnets import sources
from owlnets.abstraction.suggesting import Suggestions
from owlnets.errors import OwlnetsError, listing
from owlnets.files import path_of
from owlnets.sources import Source
from owlnets.sources.credentials import GRAPH_PARAMETERS
from owlnets.sources.files import RdfFiles
from owlnets.sources.remote.address import origin_of, shown
from owlnets.web.commands import flags
from owlnets.writeback import Run, runs

# All other options can hold a credential.
_PLAIN_OPTIONS = (
    *("imports", "allow_service", "engine", "contact", "auth", "http_method"),
    *("timeout", "retries", "page_size"),
)
_LOGIN_OPTIONS = ("user", "password", "token", "headers")
# A page waits for the list of runs, so an endpoint that is slow to fail is left alone for a while.
_TIMEOUT_SECONDS, _SLOW_SECONDS, _PAUSE_SECONDS = 10, 5, 60


@dataclass(frozen=True)
class Origin:
    """What a project saves of its source, so never a credential.

    `key` is the same however the source is spelled, and names the project's folder.
    `places` are whole paths or an address, and `names` stand for them in a command. `loading` is
    the command that made a store, and `example` names the bundled file that it holds.
    """

    key: str
    kind: Literal["files", "store", "endpoint"]
    places: Sequence[str]
    names: Sequence[str]
    title: str
    options: Mapping[str, Any] = field(default_factory=dict)
    has_login: bool = False
    loading: str | None = None
    example: str | None = None

    @classmethod
    def of(cls, source: Source, given: Sequence[str], uploads: Path) -> Self:
        changed = source.options.changes()
        options = {name: changed[name] for name in _PLAIN_OPTIONS if name in changed}
        options["graphs"] = list(source.options.graphs)
        if not isinstance(source.origin, str):
            paths = [path_of(name).absolute() for name in given]
            names = [path.name if path.parent == uploads else str(path) for path in paths]
            title = listing((path.resolve().name for path in paths), 3)
            kind: Any = "store" if isinstance(source.origin, Path) else "files"
            real = (path.name if path.parent == uploads else path.resolve() for path in paths)
            key = digest(sorted(set(map(os.path.normcase, real))))
            return cls(key, kind, list(map(str, paths)), names, title, options)
        url, update_url = source.origin, source.options.update_url
        parameters = parse_qsl(urlsplit(url).query)
        options["graphs"] += [value for name, value in parameters if name in GRAPH_PARAMETERS]
        options["update_url"] = update_url and shown(update_url)
        has_login = (
            any(name in changed for name in _LOGIN_OPTIONS)
            or any(name not in GRAPH_PARAMETERS for name, _ in parameters)
            or "@" in urlsplit(url).netloc
            or update_url != options["update_url"]
        )
        scheme, host, port = origin_of(shown(url))
        path = urlsplit(url).path.rstrip("/")
        key = digest([scheme, "127.0.0.1" if host == "localhost" else host, port, path])
        return cls(key, "endpoint", [shown(url)], [shown(url)], source.name, options, has_login)

    @property
    def words(self) -> list[str]:
        """The source and how it is read, in a command."""
        plain = {name: self.options.get(name) for name in _PLAIN_OPTIONS}
        return [*self.names, *flags(graph=self.options.get("graphs"), **plain)]


@dataclass(frozen=True)
class Stamp:
    """Digests that change with what a source gives. `runs` is None if it could not be asked."""

    files: str
    runs: str | None
    options: str


@dataclass(frozen=True)
class Answer:
    """The runs that a target said it holds, or the `problem` that kept it from saying."""

    runs: Sequence[Run] = ()
    problem: str = ""


class Opened:
    """A source in use. Only `source` has the login, if one was given since the start."""

    def __init__(self, origin: Origin, source: Source | None = None) -> None:
        self.origin = origin
        self.suggestions: Suggestions | None = None
        self.answer = Answer(problem="" if origin.kind == "files" else "It has not been asked.")
        self._source, self._files_when_read = source, self._files()
        self._asked: Source | None = None
        self._pause_ends = 0.0

    @property
    def needs_login(self) -> bool:
        return self.origin.has_login and self._source is None

    def source(self, *, with_imports_anew: bool = False) -> Source:
        """With the named files as they are now."""
        if self.needs_login:
            raise OwlnetsError("The login is never saved. Connect again under Source.")
        files = self._files()
        may_differ = with_imports_anew and self.origin.options.get("imports")
        if self._source is None or files != self._files_when_read or may_differ:
            self._source = sources.open(*self.origin.places, **self.origin.options)
            self._files_when_read = files
        return self._source

    def imported(self) -> dict[str, str]:
        """The state of each file that the named ones import. It reads them all."""
        if self.origin.kind != "files" or not self.origin.options.get("imports"):
            return {}
        named = [place for place in map(Path, self.origin.places) if not place.is_dir()]
        if not named:
            return {}
        read = RdfFiles(named, imports=True)
        read.triples()
        paths = {document.path for document in read.documents} - set(named)
        return {str(path): state_of([path]) for path in sorted(paths)}

    def target(self) -> Source:
        """The source for questions that a page waits for.

        It is one of its own, since listing runs makes one forget what a job has learned.
        """
        if self._asked is None:
            self._asked = sources.open(self.source(), timeout=_TIMEOUT_SECONDS, retries=0)
        return self._asked

    def ask(self, *, insist: bool = False) -> None:
        """Renew `answer`."""
        started = time.monotonic()
        if self.origin.kind == "files" or (started < self._pause_ends and not insist):
            return
        try:
            self.answer, self._pause_ends = Answer(runs(self.target())), 0.0
        except OwlnetsError as error:
            self.answer = Answer(problem=str(error))
            if time.monotonic() - started > _SLOW_SECONDS:
                self._pause_ends = time.monotonic() + _PAUSE_SECONDS

    def expect(self, run: Run) -> None:
        """Count a run that is about to be sent as begun, until the target is asked again."""
        if run not in self.answer.runs:
            self.answer = replace(self.answer, runs=[*self.answer.runs, Run(str(run))])

    def stamp(self) -> Stamp:
        held = sorted((str(run), run.complete) for run in self.answer.runs)
        options = [self.origin.options.get(name) or None for name in ("graphs", "imports")]
        return Stamp(self._files(), None if self.answer.problem else digest(held), digest(options))

    def _files(self) -> str:
        return state_of([] if self.origin.kind == "endpoint" else map(Path, self.origin.places))


def state_of(places: Iterable[Path]) -> str:
    """Changes with these files, or with those in these folders. It is empty if one is gone."""
    try:
        paths = [path for each in places for path in (each.iterdir() if each.is_dir() else [each])]
        return digest(sorted({(each.st_size, each.st_mtime_ns) for each in map(os.stat, paths)}))
    except OSError:
        return ""


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
