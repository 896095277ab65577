"""Builds or extends an Oxigraph store on disk."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pyoxigraph as ox

from owlnets import progress
from owlnets.errors import InputError, SourceError
from owlnets.files import FilePath, path_of
from owlnets.sources.disk import (
    DRAFT_PREFIX,
    DiskSource,
    is_store,
    is_vacant,
    not_a_store,
    open_for_writing,
)
from owlnets.sources.opening import looks_like_url
from owlnets.sources.options import Options
from owlnets.sources.waiting import interruptibly

if TYPE_CHECKING:
    from owlnets.sources.files import RdfFiles

_BLOCK_QUADS = 50_000


def load(
    store: FilePath, *files: FilePath | Sequence[FilePath], imports: bool = False
) -> DiskSource:
    """Add RDF or OBO files to the store in this folder, which is made if need be, and return it as a source.

    The files go into a draft first, so a bad file or Ctrl-C changes nothing.
    """
    from owlnets.sources.files import RdfFiles

    paths = [
        path
        for given in files
        for path in ([given] if isinstance(given, str | PathLike) else given)
    ]
    if any(map(looks_like_url, [store, *paths])):
        raise InputError(
            "`load` takes a folder and files, and no URL. Download a file first; an endpoint is a source."
        )
    folder = path_of(store)
    if folder.is_file():
        raise InputError(
            f"{store} is a file. Name the store's folder first, and then the files to load."
        )
    if not is_store(folder) and not is_vacant(folder):
        raise not_a_store(folder)
    documents = RdfFiles(paths, imports=imports)
    try:
        (_extend if is_store(folder) else _build)(folder, documents)
    except (OSError, RuntimeError) as error:
        raise SourceError(
            f"Cannot write the store {folder}: {error}. Check the folder's rights and space."
        ) from None
    return DiskSource(folder, Options())


def _build(folder: Path, documents: RdfFiles) -> None:
    was_there = folder.exists()
    try:
        with _draft_in(folder) as draft:
            _fill(draft, documents)
            # CURRENT is what makes a folder a store.
            for file in sorted(draft.iterdir(), key=lambda file: file.name == "CURRENT"):
                file.rename(folder / file.name)
    finally:
        if not was_there and folder.exists() and not any(folder.iterdir()):
            folder.rmdir()


def _extend(folder: Path, documents: RdfFiles) -> None:
    """Oxigraph takes a bulk load whole or not at all, so all the files go in as one."""
    store = open_for_writing(folder)
    try:
        with _draft_in(folder) as draft:
            _fill(draft, documents)
            loaded = ox.Store.read_only(str(draft))
            with progress.task(f"Adding to {folder}", len(loaded)) as advance:
                store.bulk_extend(_counted(loaded, advance))
            del loaded  # Windows cannot remove open files
    finally:
        del store  # a traceback that someone keeps would hold the lock


def _fill(draft: Path, documents: RdfFiles) -> None:
    from owlnets.sources.files.slips import Slip

    def work(_: object) -> None:
        store = ox.Store(draft)
        try:
            documents.load_into(store, bulk=True)
        except Slip:
            # Only a load in transactions, which is slower, can read past a slip.
            store.clear()
            documents.load_into(store)
        store.optimize()

    interruptibly(f"Loading {documents.name}", work)


def _counted(store: ox.Store, advance: progress.Advance) -> Iterator[ox.Quad]:
    quads = iter(store)
    while block := list(islice(quads, _BLOCK_QUADS)):
        advance(len(block))
        yield from block


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=folder, ignore_cleanup_errors=True) as draft:
        yield Path(draft)
