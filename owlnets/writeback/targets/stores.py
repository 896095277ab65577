"""Oxigraph stores, the user's own or in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph as ox

from owlnets.errors import SourceError
from owlnets.sources import open_for_writing
from owlnets.sources.local import LocalSource
from owlnets.writeback.targets.target import Target


class StoreTarget(Target):
    """Each change is one transaction. A folder is locked only while it changes."""

    source: LocalSource
    _locked: ox.Store | None = None

    @contextmanager
    def writing(self) -> Iterator[None]:
        folder = self.source.origin
        self._locked = open_for_writing(folder) if isinstance(folder, Path) else None
        try:
            yield
            if self._locked is not None:
                self._locked.flush()
        except (OSError, RuntimeError) as error:
            raise SourceError(f"Cannot write to {self.source.name}: {error}") from None
        finally:
            self._locked = None

    @property
    def _store(self) -> ox.Store:
        # Never kept in a variable: a traceback would hold it, and the lock with it.
        return self.source.store() if self._locked is None else self._locked

    def graphs(self) -> list[str]:
        return [graph.value for graph in self._store.named_graphs()]

    def size(self, graph: str) -> int:
        query = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
        return int(next(self._store.query(query, default_graph=ox.NamedNode(graph)))[0].value)  # type: ignore[arg-type]

    def about(self, graph: str) -> list[tuple[str, str]]:
        name = ox.NamedNode(graph)
        quads = list(self._store.quads_for_pattern(name, None, None, name))
        return [(str(quad.predicate), getattr(quad.object, "value", "")) for quad in quads]

    def insert(self, graph: str, triples: str) -> None:
        self._store.load(
            triples, ox.RdfFormat.N_TRIPLES, to_graph=ox.NamedNode(graph), lenient=True
        )

    def remove(self, graph: str) -> None:
        self._store.remove_graph(ox.NamedNode(graph))
