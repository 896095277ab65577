"""Several files read as one graph."""

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pyoxigraph as ox

from owlnets.errors import InputError, listing, warn
from owlnets.files import FilePath, path_of
from owlnets.network.vocabulary import OWL, RDF
from owlnets.sources.files.document import Document
from owlnets.sources.files.imports import local_copy
from owlnets.sources.files.obo import OboDocument
from owlnets.sources.files.obo_graphs import OboGraphsDocument
from owlnets.sources.files.owl_text import OwlTextDocument
from owlnets.sources.files.owl_xml import OwlXmlDocument
from owlnets.sources.files.rdf import RdfDocument
from owlnets.sources.files.syntax import FUNCTIONAL, MANCHESTER, syntax_of
from owlnets.sources.marks import with_runs_apart

_TRANSLATED = {"OBO": OboDocument, "OBO Graphs JSON": OboGraphsDocument, "OWL/XML": OwlXmlDocument}
_IMPORTS, _VERSION, _ONTOLOGY, _TYPE = (
    OWL + "imports",
    OWL + "versionIRI",
    OWL + "Ontology",
    RDF + "type",
)

# The IRIs of the ontologies that a read has met, and those that the file just read imports.
Header = tuple[set[str], set[str]]


class RdfFiles:
    """RDF, OWL and OBO files, gzipped or not. A missing or unknown file is refused at once.

    With `imports`, the local copies of what they import are read too, and a warning names the
    imports without one.
    """

    def __init__(self, paths: FilePath | Iterable[FilePath], imports: bool = False) -> None:
        listed = [paths] if isinstance(paths, str | os.PathLike) else paths
        distinct = {path_of(path).resolve(): path_of(path) for path in listed}
        if not distinct:
            raise InputError("Give at least one RDF or OBO file.")
        self._named = [_document(path) for path in distinct.values()]
        self._imported: list[Document] = []
        self._taken: list[Document] = []
        self._imports = imports

    @property
    def name(self) -> str:
        return ", ".join(document.path.name for document in self._named)

    @property
    def prefixes(self) -> dict[str, str]:
        """Those that the files declare, known after a read. The first to declare one wins."""
        documents = reversed(self._named + self._imported)
        return {name: iri for document in documents for name, iri in document.prefixes.items()}

    @property
    def has_named_graphs(self) -> bool:
        """Whether the syntax of any file allows them."""
        return any(document.has_named_graphs for document in self._named + self._imported)

    @property
    def documents(self) -> list[Document]:
        """Those that the last read took, with the imported ones."""
        return list(self._taken)

    def load_into(
        self,
        store: ox.Store,
        bulk: bool = False,
        is_loaded: Callable[[Document], bool] = lambda _: False,
    ) -> None:
        """Add the quads, with fresh blank nodes for each file, and predictions in runs' graphs.

        `bulk` is for big stores on disk, and is not atomic. A file that `is_loaded` is left out,
        and its imports are still followed.
        """
        seen = _header_in(store)[1] if self._imports else set()

        def read(document: Document) -> Header:
            if is_loaded(document):
                return _header_of(document.triples()) if self._imports else (set(), set())
            if document.content.may_hold_runs:
                _load_with_runs_apart(document, store, bulk)
            else:
                document.load_into(store, bulk)
            present, wanted = _header_in(store) if self._imports else (set(), set())
            new = wanted - seen
            seen.update(new)
            return present, new

        self._read_all(read)

    def triples(self, unneeded: Collection[str] = ()) -> pl.DataFrame:
        """`subject`, `predicate` and `object` in N-Triples syntax, of all graphs. May repeat."""
        tables: list[pl.DataFrame] = []

        def read(document: Document) -> Header:
            tables.append(document.needed_triples(unneeded))
            header = _header_of(tables[-1]) if self._imports else (set(), set())
            if header[1] or len(self._named) > 1 or len(tables) > 1:
                tables[-1] = _with_own_blanks(tables[-1], len(tables))
            return header

        self._read_all(read)
        return pl.concat(tables)

    def _read_all(self, read: Callable[[Document], Header]) -> None:
        """Read the named files first, since one of them may be what another imports."""
        self._imported, self._taken = [], []
        present: set[str] = set()
        wanted: list[tuple[str, list[Path]]] = []

        def take(document: Document, importers: list[Path]) -> None:
            # A copy of a file would repeat its blank nodes.
            if any(document.content == other.content for other in self._taken):
                return
            self._taken.append(document)
            declared, imported = read(document)
            present.update(iri.rstrip("/#") for iri in declared)
            wanted.extend((iri, [document.path, *importers]) for iri in sorted(imported))

        for document in self._named:
            take(document, [])
        for iri, importers in wanted:
            if iri.rstrip("/#") not in present and (path := local_copy(iri, importers)):
                present.add(iri.rstrip("/#"))
                if not any(
                    path.samefile(document.path) for document in self._named + self._imported
                ):
                    self._imported.append(_document(path))
                    take(self._imported[-1], importers)
        if missing := sorted({iri for iri, _ in wanted if iri.rstrip("/#") not in present}):
            warn(
                f"{self.name}: imports left out, since nothing is fetched: "
                f"{listing(missing, most=100)}. Put copies beside the file, list them in "
                "catalog-v001.xml, or name them as sources too."
            )


def _document(path: Path) -> Document:
    syntax = syntax_of(path)
    if syntax in (FUNCTIONAL, MANCHESTER):
        return OwlTextDocument(path, syntax)
    return _TRANSLATED[syntax](path) if syntax in _TRANSLATED else RdfDocument(path, syntax)


def _load_with_runs_apart(document: Document, store: ox.Store, bulk: bool) -> None:
    """A prediction's mark applies only within its own file, so the file is first read alone."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        alone = ox.Store(folder if bulk else None)
        document.load_into(alone, bulk)
        store.bulk_extend(with_runs_apart(alone))
        del alone  # Windows cannot remove open files


def _with_own_blanks(triples: pl.DataFrame, number: int) -> pl.DataFrame:
    return triples.with_columns(pl.col("subject", "object").str.replace("^_:", f"_:f{number}x"))


def _header_of(triples: pl.DataFrame) -> Header:
    def iris(end: str, chosen: pl.Series) -> set[str]:
        return {term[1:-1] for term in triples[end].filter(chosen) if term.startswith("<")}

    predicates = triples["predicate"]
    declared = iris(
        "subject", (triples["object"] == f"<{_ONTOLOGY}>") & (predicates == f"<{_TYPE}>")
    )
    return declared | iris("object", predicates == f"<{_VERSION}>"), iris(
        "object", predicates == f"<{_IMPORTS}>"
    )


def _header_in(store: ox.Store) -> Header:
    def quads(predicate: str, object_: ox.NamedNode | None = None) -> Iterable[ox.Quad]:
        return store.quads_for_pattern(None, ox.NamedNode(predicate), object_, None)

    def iris(terms: Iterable[object]) -> set[str]:
        return {term.value for term in terms if isinstance(term, ox.NamedNode)}

    declared = iris(quad.subject for quad in quads(_TYPE, ox.NamedNode(_ONTOLOGY)))
    return declared | iris(quad.object for quad in quads(_VERSION)), iris(
        quad.object for quad in quads(_IMPORTS)
    )
