"""Oxigraph stores on disk."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from owlnets.errors import InputError, SourceError
from owlnets.files import FilePath, path_of
from owlnets.sources.local import LocalSource
from owlnets.sources.options import Options

if TYPE_CHECKING:
    import polars as pl

ATTEMPTS = 3
DRAFT_PREFIX = ".loading-"


def is_store(folder: Path) -> bool:
    return (folder / "CURRENT").is_file()


def is_vacant(folder: Path) -> bool:
    """Whether the folder is absent, or empty apart from the leftovers of a killed `load`."""
    if not folder.is_dir():
        return not folder.exists()
    return all(entry.name.startswith(DRAFT_PREFIX) for entry in folder.iterdir())


def not_a_store(folder: Path) -> InputError:
    return InputError(
        f"{folder} is not an Oxigraph store. Name RDF files themselves, "
        "or build a store in a new folder with `owlnets load STORE FILE...`."
    )


def open_for_writing(folder: FilePath) -> ox.Store:
    """The store, locked until the last reference to it is dropped."""
    path = path_of(folder)
    if not is_store(path):
        raise not_a_store(path)
    try:
        return ox.Store(path)
    except (OSError, RuntimeError) as error:
        if "lock" in str(error).replace(str(path), "").lower().replace("block", ""):
            raise SourceError(
                f"The store {path} is locked: an Oxigraph server, another owlnets or an open "
                "pyoxigraph Store is writing to it. Close that and try again, or give the "
                "server's URL in place of the folder."
            ) from None
        raise SourceError(f"Cannot open the store {path} for writing: {error}") from None


class DiskSource(LocalSource):
    """A store on disk, opened read-only and without its lock, so that many readers can share it.

    A reader sees the files as they were when it opened them, and Oxigraph promises nothing while
    another program writes. So the store is reopened whenever its files change, and a query is
    retried if they changed while it ran.
    """

    def __init__(self, folder: Path, options: Options) -> None:
        super().__init__(options)
        if not is_store(folder):
            raise not_a_store(folder)
        self._name, self._folder = str(folder), folder.absolute()
        self._opened: tuple[object, ox.Store] | None = None

    @property
    def name(self) -> str:
        return self._name

    @property
    def origin(self) -> Path:
        return self._folder

    def store(self) -> ox.Store:
        version = self._version()
        if self._opened is None or self._opened[0] != version:
            try:
                self._opened = version, ox.Store.read_only(str(self._folder))
            except (OSError, RuntimeError) as error:
                if self._version() != version:
                    raise self._busy() from None
                raise SourceError(
                    f"Cannot open the store {self.name}: {error}. If it is damaged, build it "
                    "again with `owlnets load`."
                ) from None
        return self._opened[1]

    def _solutions(self, text: str, **scope: Any) -> pl.DataFrame:
        for _ in range(ATTEMPTS):
            before = self._version()
            try:
                rows = super()._solutions(text, **scope)
            except SourceError:
                if self._version() == before:
                    raise
            else:
                if self._version() == before:
                    return rows
        raise self._busy()

    def _version(self) -> object:
        """Each change grows RocksDB's write-ahead log or its manifest."""
        try:
            journals = [*self._folder.glob("MANIFEST-*"), *self._folder.glob("*.log")]
            return {path.name: path.stat().st_size for path in journals}
        except FileNotFoundError:
            return object()

    def _busy(self) -> SourceError:
        return SourceError(
            f"The store {self.name} is locked by a program that keeps writing to it. "
            "Try again when that has finished, or give the server's URL in place of the folder."
        )
