"""Several files read as one graph."""

import os
from collections.abc import Iterable
from pathlib import Path

import polars as pl
import pyoxigraph as ox

from owlnets.errors import InputError
from owlnets.files import FilePath
from owlnets.sources.files.document import Document
from owlnets.sources.files.obo import OboDocument
from owlnets.sources.files.obo_graphs import OboGraphsDocument
from owlnets.sources.files.rdf import RdfDocument
from owlnets.sources.files.syntax import syntax_of

_DOCUMENTS = {"OBO": OboDocument, "OBO Graphs JSON": OboGraphsDocument}


class RdfFiles:
    """RDF and OBO files, gzipped or not. A missing file or an unsupported syntax is refused at once."""

    def __init__(self, paths: FilePath | Iterable[FilePath], imports: bool = False) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        distinct = {Path(path).expanduser().resolve(): Path(path).expanduser() for path in listed}
        if not distinct:
            raise InputError("Give at least one RDF or OBO file.")
        self._documents = [open_document(path) for path in distinct.values()]
        self._imports = imports

    @property
    def name(self) -> str:
        return ", ".join(document.path.name for document in self._documents)

    @property
    def prefixes(self) -> dict[str, str]:
        """Those that the files declare, known after a read. The first file to declare a prefix wins."""
        return {name: iri for document in reversed(self._documents) for name, iri in document.prefixes.items()}

    @property
    def has_named_graphs(self) -> bool:
        """Whether the syntax of any file allows them."""
        return any(document.has_named_graphs for document in self._documents)

    def load_into(self, store: ox.Store, bulk: bool = False) -> None:
        """Add the quads, with fresh blank nodes for each file. `bulk` is for big stores on disk, and is not atomic."""
        for document in self._documents:
            document.load_into(store, bulk)

    def triples(self) -> pl.DataFrame:
        """`subject`, `predicate` and `object` in N-Triples syntax, from every graph. Rows may repeat."""
        several = len(self._documents) > 1
        return pl.concat(document.triples(f"f{n}x" if several else "") for n, document in enumerate(self._documents))


def open_document(path: Path) -> Document:
    syntax = syntax_of(path)
    return _DOCUMENTS[syntax](path) if syntax in _DOCUMENTS else RdfDocument(path, syntax)
