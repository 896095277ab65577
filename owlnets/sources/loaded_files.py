"""The files that a store on disk was loaded from. A second load would repeat their blank nodes."""

import json
from collections.abc import Iterable
from pathlib import Path

import polars as pl
import pyoxigraph as ox

from owlnets import files
from owlnets.errors import InputError
from owlnets.sources.files.document import TRIPLE, Document

FILE_NAME, FORMAT_VERSION = "owlnets-files.json", 1
SAMPLED_TRIPLES = 1_000


class LoadedFiles:
    """The digest of each file's content, with the name under which it was loaded."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._names: dict[str, str] = {}
        if not self._path.exists():
            return
        try:
            record = json.loads(files.read_text(self._path))
            is_later, self._names = record["version"] > FORMAT_VERSION, dict(record["files"])
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{self._path} is damaged. It lists the files that the store holds. Delete it, "
                "and load none of those again."
            ) from None
        if is_later:
            raise InputError(f"{folder} was loaded by a later release of owlnets. Upgrade owlnets.")

    def is_in(self, store: ox.Store, document: Document) -> bool:
        """Whether the file was loaded, and a sample of it is still there.

        The list alone would not do, since other programs can remove triples from the store.
        """
        if document.content.digest not in self._names:
            return False
        document.name = self._names[document.content.digest]
        triples = document.triples()
        sample = triples.gather_every(triples.height // SAMPLED_TRIPLES + 1)
        lines = sample.select(pl.format("{} {} {} .\n", *TRIPLE).str.join()).item()
        quads = ox.parse(lines, ox.RdfFormat.N_TRIPLES, lenient=True)
        return all(_has_match(store, quad) for quad in quads)

    def record(self, documents: Iterable[Document]) -> None:
        self._names |= {document.content.digest: document.name for document in documents}
        with files.writing(self._path) as file:
            record = {"version": FORMAT_VERSION, "files": self._names}
            file.write(json.dumps(record, indent=1).encode())


def _has_match(store: ox.Store, quad: ox.Quad) -> bool:
    """In any graph. The store has its own labels for blank nodes, also inside triple terms."""
    subject = quad.subject if isinstance(quad.subject, ox.NamedNode) else None
    object_ = quad.object if isinstance(quad.object, ox.NamedNode | ox.Literal) else None
    return next(store.quads_for_pattern(subject, quad.predicate, object_), None) is not None
