"""rdflib graphs and owlready2 ontologies as sources.

Their own SPARQL engines are too slow for real queries, so the data is copied into Oxigraph.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import pyoxigraph as ox

from owlnets.errors import InputError, warn
from owlnets.network.vocabulary import XSD
from owlnets.sources.graphs import is_written
from owlnets.sources.iris import named_node
from owlnets.sources.local import CopiedSource
from owlnets.sources.options import Options


def _tagged(text: str, language: str) -> ox.Literal:
    try:
        return ox.Literal(text, language=language.replace("_", "-"))
    except ValueError:
        warn(f"{language!r} is not a language tag, and is left out.")
        return ox.Literal(text)


class RdflibSource(CopiedSource):
    def __init__(self, graph: Any, options: Options) -> None:
        super().__init__(options)
        self._graph = graph

    @property
    def name(self) -> str:
        return f"the rdflib {type(self._graph).__name__}"

    @property
    def origin(self) -> Any:
        return self._graph

    @property
    def prefixes(self) -> Mapping[str, str]:
        return {prefix: str(iri) for prefix, iri in self._graph.namespaces()}

    def version(self) -> object:
        return len(self._graph)

    def quads(self) -> Iterator[ox.Quad]:
        import rdflib
        from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

        blank = cache(lambda _: ox.BlankNode())
        named = cache(lambda iri: named_node(iri, self.name))

        def term(node: Any) -> Any:
            if isinstance(node, rdflib.URIRef):
                return named(str(node))
            if not isinstance(node, rdflib.Literal):
                return blank(node)
            if node.language:
                return _tagged(str(node), node.language)
            return ox.Literal(str(node), datatype=named(str(node.datatype or f"{XSD}string")))

        has_graphs = isinstance(self._graph, rdflib.ConjunctiveGraph)
        for graph in list(self._graph.store.contexts()) if has_graphs else [self._graph]:
            is_named = has_graphs and graph.identifier != DATASET_DEFAULT_GRAPH_ID
            name = term(graph.identifier) if is_named else ox.DefaultGraph()
            for subject, predicate, object_ in graph:
                try:
                    yield ox.Quad(term(subject), term(predicate), term(object_), name)
                except TypeError:
                    raise InputError(
                        f"{subject.n3()} {predicate.n3()} in {self.name} cannot start a triple."
                    ) from None


class OwlreadySource(CopiedSource):
    """A whole world; or one ontology, with its loaded imports and the runs of its world."""

    def __init__(self, holder: Any, options: Options) -> None:
        super().__init__(options)
        self._holder = holder
        self._world = getattr(holder, "world", holder)

    @property
    def name(self) -> str:
        return "the owlready2 world" if self._holder is self._world else "the owlready2 ontology"

    @property
    def origin(self) -> Any:
        return self._holder

    def version(self) -> object:
        return self._world.graph.db.total_changes

    def quads(self) -> Iterator[ox.Quad]:
        database = self._world.graph
        iris = dict(database.execute("SELECT storid, iri FROM resources"))
        node: Any = cache(
            lambda number: ox.BlankNode() if number < 0 else named_node(iris[number], self.name)
        )

        def term(value: Any, datatype: int | str | None) -> Any:
            if datatype is None:
                return node(value)
            if isinstance(datatype, str):
                return _tagged(str(value), datatype.removeprefix("@"))
            return (
                ox.Literal(str(value), datatype=node(datatype))
                if datatype
                else ox.Literal(str(value))
            )

        for ontology in self._ontologies():
            iri = ontology.base_iri.rstrip("#/")
            # In one graph, a triple that two ontologies state matches once.
            name = (
                ox.NamedNode(iri)
                if is_written(iri) or iri in self.options.graphs
                else ox.DefaultGraph()
            )
            rows = database.execute("SELECT s, p, o, d FROM quads WHERE c = ?", (ontology.graph.c,))
            for subject, predicate, value, datatype in rows:
                yield ox.Quad(node(subject), node(predicate), term(value, datatype), name)

    def _ontologies(self) -> list[Any]:
        held = list(dict.fromkeys(self._world.ontologies.values()))
        if self._holder is self._world:
            return [
                ontology
                for ontology in held
                if ontology.base_iri != "http://anonymous/" or len(ontology.graph) > 1
            ]
        runs = [ontology for ontology in held if is_written(ontology.base_iri)]
        return list(dict.fromkeys([*self._holder.indirectly_imported_ontologies(), *runs]))
