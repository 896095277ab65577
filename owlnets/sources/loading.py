"""Builds or extends an Oxigraph store on disk."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pyoxigraph as ox

from owlnets import progress
from owlnets.errors import InputError, SourceError
from owlnets.files import FilePath, path_of
from owlnets.network.vocabulary import RUN_PREFIX
from owlnets.sources.disk import (
    DRAFT_PREFIX,
    DiskSource,
    is_store,
    is_vacant,
    not_a_store,
    open_for_writing,
)
from owlnets.sources.graphs import holds_run
from owlnets.sources.marks import Graph, moves_to_runs
from owlnets.sources.opening import looks_like_url
from owlnets.sources.options import Options
from owlnets.sources.waiting import interruptibly

if TYPE_CHECKING:
    from owlnets.sources.files import RdfFiles
    from owlnets.sources.files.document import Document

_BLOCK_QUADS = 50_000
# An update cannot name blank nodes, so this graph lists what it is to remove.
_MOVING = ox.NamedNode(f"{RUN_PREFIX}moving")


def load(
    store: FilePath, *files: FilePath | Sequence[FilePath], imports: bool = False
) -> DiskSource:
    """Add RDF or OBO files to a store on disk.

    The files go into a draft first, so a bad file or Ctrl-C changes nothing. Nor does a file that
    the store holds already, under whatever name. Predictions go into the graphs of their runs.

    Parameters
    ----------
    store
        The store's folder, which is made if need be.
    files
        The files.
    imports
        Whether to follow `owl:imports` to local files.

    Returns
    -------
    The store, as a source.

    Examples
    --------
    >>> store = load("heart-store", "fixtures/heart.ttl")
    >>> store.select("SELECT ?property { ?property a owl:ObjectProperty }").height
    2
    """
    from owlnets.sources.files import RdfFiles

    paths = [
        path
        for given in files
        for path in ([given] if isinstance(given, str | PathLike) else given)
    ]
    if any(map(looks_like_url, [store, *paths])):
        raise InputError(
            "`load` takes a folder and files, and no URL. "
            "Download a file first; an endpoint is a source."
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
    from owlnets.sources.loaded_files import LoadedFiles

    was_there = folder.exists()
    try:
        with _draft_in(folder) as draft:
            _fill(draft, documents)
            LoadedFiles(draft).record(documents.documents)
            # CURRENT is what makes a folder a store.
            for file in sorted(draft.iterdir(), key=lambda file: file.name == "CURRENT"):
                file.rename(folder / file.name)
    finally:
        if not was_there and folder.exists() and not any(folder.iterdir()):
            folder.rmdir()


def _extend(folder: Path, documents: RdfFiles) -> None:
    """Oxigraph takes a bulk load whole or not at all, so all the files go in as one."""
    from owlnets.sources.loaded_files import LoadedFiles

    store = open_for_writing(folder)
    try:
        earlier = LoadedFiles(folder)
        with _draft_in(folder) as draft:
            _fill(draft, documents, lambda document: earlier.is_in(store, document))  # noqa: F821
            loaded = ox.Store.read_only(str(draft))
            _separate_confirmed_predictions(store, loaded)
            held = _runs_already_in(store, loaded)
            with progress.task(f"Adding to {folder}", len(loaded)) as advance:
                quads = _counted(loaded, advance)
                store.bulk_extend((q for q in quads if q.graph_name not in held) if held else quads)
            earlier.record(documents.documents)
            del loaded, quads  # Windows cannot remove open files
    finally:
        del store  # a traceback that someone keeps would hold the lock


def _runs_already_in(store: ox.Store, loaded: ox.Store) -> set[Graph]:
    """A run's name is a hash of its links, so a second copy would only repeat its blank nodes."""

    def size(within: ox.Store, graph: Graph) -> int:
        return sum(1 for _ in within.quads_for_pattern(None, None, None, graph))

    runs = filter(holds_run, loaded.named_graphs())
    return {run for run in runs if size(store, run) >= size(loaded, run)}


def _separate_confirmed_predictions(store: ox.Store, loaded: ox.Store) -> None:
    """Move merged predictions to their runs' graphs if the new files assert any of them."""
    moves = moves_to_runs(store)
    if any(quad in loaded for quad in moves):
        leaving = (ox.Quad(quad.subject, quad.predicate, quad.object, _MOVING) for quad in moves)
        store.extend(chain(leaving, *moves.values()))
        # One transaction, so that no prediction is ever left without its mark.
        removal = f"DELETE {{ ?s ?p ?o }} WHERE {{ GRAPH {_MOVING} {{ ?s ?p ?o }} }}"
        store.update(f"{removal}; DROP GRAPH {_MOVING}")


def _fill(
    draft: Path, documents: RdfFiles, is_loaded: Callable[[Document], bool] = lambda _: False
) -> None:
    from owlnets.sources.files.repair import RecoverableParseError

    def work(_: object) -> None:
        store = ox.Store(draft)
        try:
            documents.load_into(store, bulk=True, is_loaded=is_loaded)
        except RecoverableParseError:
            # Only a transactional load, which is slower, can repair the file as it reads.
            store.clear()
            documents.load_into(store, is_loaded=is_loaded)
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
