"""rdflib datasets."""

from typing import Any

import rdflib

from owlnets.writeback.targets.target import Target
from owlnets.writeback.terms import FORMAT


class DatasetTarget(Target):
    @property
    def _store(self) -> Any:
        return self.source.origin.store  # type: ignore[attr-defined]

    def _graph(self, name: str) -> rdflib.Graph:
        """A view, which creates nothing."""
        return rdflib.Graph(self._store, rdflib.URIRef(name), bind_namespaces="none")

    def graphs(self) -> list[str]:
        return [str(graph.identifier) for graph in self._store.contexts()]

    def size(self, graph: str) -> int:
        return len(self._graph(graph))

    def about(self, graph: str) -> list[tuple[str, str]]:
        return [
            (f"<{p}>", str(o))
            for p, o in self._graph(graph).predicate_objects(rdflib.URIRef(graph))
        ]

    def insert(self, graph: str, triples: str) -> None:
        self._graph(graph).parse(data=triples, format="nt")

    def remove(self, graph: str) -> None:
        view = self._graph(graph)
        for triple in sorted(view, key=lambda triple: f"<{triple[1]}>" == FORMAT):
            view.remove(triple)
        if self._store.graph_aware:
            self._store.remove_graph(view)
