"""owlready2 worlds, where a run is an ontology of its own."""

import io
from typing import Any

import owlready2

from owlnets.sources import Source
from owlnets.sources.graphs import is_written
from owlnets.writeback.targets.target import Target

_PARENT_PREDICATES = (owlready2.rdfs_subclassof, owlready2.rdfs_subpropertyof, owlready2.rdf_type)


class WorldTarget(Target):
    """As with any change to a world on disk, `world.save()` makes it last."""

    runs_are_ontologies = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._world: Any = getattr(source.origin, "world", source.origin)

    def graphs(self) -> list[str]:
        return [iri.removesuffix("#") for iri in self._world.ontologies]

    def size(self, graph: str) -> int:
        [(count,)] = self._select(graph, "COUNT(*)", "quads") or [(0,)]
        # owlready2 makes each new ontology say that it is one, before the run has said so.
        return count if count > 2 else max(0, count - 1)

    def about(self, graph: str) -> list[tuple[str, str]]:
        subject = self._world._abbreviate(graph, False) or 0
        rows = self._select(graph, "p, o", "datas", f"s = {subject:d}")
        return [
            (f"<{self._world._unabbreviate(predicate)}>", str(value)) for predicate, value in rows
        ]

    def insert(self, graph: str, triples: str) -> None:
        # `Ontology.load` would also register our annotations as attributes of all the user's
        # entities.
        ontology = self._world.get_ontology(graph)
        before = set(self._about_loaded(graph))
        ontology.graph.parse(
            io.BytesIO(triples.encode()), format="ntriples", delete_existing_triples=False
        )
        for subject, predicate, value in self._about_loaded(graph):
            if (subject, predicate, value) not in before:
                self._update_object(subject, predicate, self._world._to_python(value), holds=True)

    def remove(self, graph: str) -> None:
        changed = [(s, p, o, self._world._to_python(o)) for s, p, o in self._about_loaded(graph)]
        self._world.get_ontology(graph).destroy()
        for subject, predicate, value, parent in changed:
            if subject in self._world._entities and not self._world._has_obj_triple_spo(
                subject, predicate, value
            ):
                self._update_object(subject, predicate, parent, holds=False)

    def _select(self, graph: str, columns: str, table: str, condition: str = "1") -> list[Any]:
        if (ontology := self._world.ontologies.get(f"{graph}#")) is None:
            return []
        query = f"SELECT {columns} FROM {table} WHERE c = ? AND {condition}"
        return self._world.graph.execute(query, (ontology.graph.c,)).fetchall()

    def _about_loaded(self, graph: str) -> list[tuple[int, int, int]]:
        """The run's triples about entities that already have a Python object, which remembers what
        it has read."""
        rows = self._select(
            graph, "s, p, o", "objs", f"s > 0 AND o != {owlready2.owl_object_property:d}"
        )
        loaded = ((self._world._entities.get(row[0]), row) for row in rows)
        return [
            row
            for entity, row in loaded
            if entity is not None and not is_written(entity.namespace.ontology.base_iri)
        ]

    def _update_object(self, subject: int, predicate: int, value: Any, *, holds: bool) -> None:
        entity = self._world._entities[subject]
        if predicate in _PARENT_PREDICATES:
            others = [parent for parent in entity.is_a if parent is not value]
            with owlready2.LOADING:  # the triples are right already
                entity.is_a = (
                    [*others, value] if holds and value is not None else others or [owlready2.Thing]
                )
        elif predicate == owlready2.owl_equivalentclass:
            entity._equivalent_to = None
        elif (relation := self._world._entities.get(predicate)) is not None:
            for remembered in {relation.python_name, f"__{relation.python_name}"} & set(
                vars(entity)
            ):
                delattr(entity, remembered)
