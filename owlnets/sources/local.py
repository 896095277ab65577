"""Sources that are queried through an Oxigraph store in this process."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox

from owlnets import parallel
from owlnets.errors import InputError, listing
from owlnets.files import FilePath
from owlnets.query.syntax import From, Union
from owlnets.sources.dialects import OXIGRAPH, Dialect
from owlnets.sources.graphs import holds_run, is_promotion, is_written, with_runs, without_runs
from owlnets.sources.marks import Graph, predicted_quads, with_runs_apart
from owlnets.sources.options import Options
from owlnets.sources.source import SelectQuery, Source
from owlnets.sources.waiting import interruptibly

if TYPE_CHECKING:
    import polars as pl

# A UNION of more alternatives is mostly one of small counts, which are quicker in one query.
_MOST_PARTS = 8


class LocalSource(Source):
    """All graphs of `store()`, or the chosen ones and the runs."""

    @abstractmethod
    def store(self) -> ox.Store:
        """The data as it is now. Only for reading: it may be a copy."""

    @property
    def dialect(self) -> Dialect:
        return OXIGRAPH

    @property
    def may_repeat(self) -> bool:
        return len(self._graphs()) > 1

    def runs(self) -> list[str]:
        return sorted(graph.value for graph in self.store().named_graphs() if holds_run(graph))

    def _select(self, query: SelectQuery) -> pl.DataFrame:
        match query.where.elements:
            case [Union(alternatives)] if query.most is None and len(alternatives) <= _MOST_PARTS:
                import polars as pl

                # The last is often the longest, since it repeats what comes before an OPTIONAL.
                parts = [replace(query, where=each) for each in reversed(alternatives)]
                return pl.concat(self._select_each(parts)).unique(maintain_order=True)
        if query.dataset and not self.options.graphs:
            return self._solutions(replace(query, dataset=self._dataset(query.dataset)).text())
        return self._solutions(replace(query, dataset=()).text(), **self._scope())

    def _select_each(self, queries: Sequence[SelectQuery]) -> list[pl.DataFrame]:
        """Oxigraph runs a query on one thread, so several run side by side."""
        if len(queries) < 2:
            return super()._select_each(queries)
        self.store()  # loaded once, before the threads ask for it
        with parallel.workers(parallel.threads()):  # a store cannot go to a cluster
            return list(parallel.each(type(self)._select, self, queries, f"Querying {self.name}"))

    def triples(self) -> pl.DataFrame:
        return self._solutions(
            "SELECT ?subject ?predicate ?object { ?subject ?predicate ?object }", **self._scope()
        )

    def asserted(self) -> Source | None:
        store = self.store()
        ordinary = {graph for graph in self._graphs() if not holds_run(graph)}
        merged = predicted_quads(store, ordinary.__contains__)
        return _AssertedLocalSource(self, merged) if merged or self.runs() else None

    def _solutions(self, text: str, **scope: Any) -> pl.DataFrame:
        from owlnets.sources.engine import solutions  # listing or undoing runs needs no polars

        return solutions(self.store(), text, self.name, **scope)

    def _dataset(self, clauses: Sequence[From]) -> tuple[From, ...]:
        return with_runs(clauses, [*self.runs(), *self._promotions()])

    def _promotions(self) -> list[str]:
        return sorted(filter(is_promotion, (graph.value for graph in self.store().named_graphs())))

    def _graphs(self) -> list[Graph]:
        """The graphs that a pattern outside GRAPH searches."""
        store = self.store()
        named: list[Graph] = list(store.named_graphs())
        if not self.options.graphs:
            in_default = (
                next(store.quads_for_pattern(None, None, None, ox.DefaultGraph()), None) is not None
            )
            return [ox.DefaultGraph(), *named] if in_default else named
        held = {graph.value: graph for graph in named if isinstance(graph, ox.NamedNode)}
        if absent := [name for name in self.options.graphs if name not in held]:
            others = (
                f"Choose from: {listing(sorted(held), most=10)}."
                if held
                else "It has no named graphs."
            )
            raise InputError(f"{self.name} has no graph {listing(absent)}. {others}")
        return [
            graph for name, graph in held.items() if name in self.options.graphs or is_written(name)
        ]

    def _scope(self) -> dict[str, Any]:
        graphs = self._graphs()
        if len(graphs) > 1 and not self.options.graphs:
            # The union takes one look-up for each pattern, however many graphs there are.
            return {"use_default_graph_as_union": True}
        return _only(graphs)


def _only(graphs: Sequence[Graph]) -> dict[str, Any]:
    named = [graph for graph in graphs if not isinstance(graph, ox.DefaultGraph)]
    return {"default_graph": list(graphs), "named_graphs": named}


class _AssertedLocalSource(LocalSource):
    """A source without its predictions.

    Each query leaves out the runs' graphs. The data is copied only if predictions were `merged`
    into other graphs.
    """

    def __init__(self, whole: LocalSource, merged: set[ox.Quad]) -> None:
        super().__init__(whole.options)
        self._whole, self._merged = whole, merged

    @property
    def name(self) -> str:
        return self._whole.name

    @property
    def origin(self) -> object:
        return self._whole.origin

    @property
    def prefixes(self) -> Mapping[str, str]:
        return self._whole.prefixes

    @cached_property
    def _copy(self) -> ox.Store:
        copy = ox.Store()
        copy.bulk_extend(self._whole.store())
        for quad in self._merged:
            copy.remove(quad)
        return copy

    def store(self) -> ox.Store:
        return self._copy if self._merged else self._whole.store()

    def runs(self) -> list[str]:
        return []

    def asserted(self) -> None:
        return None

    def _dataset(self, clauses: Sequence[From]) -> tuple[From, ...]:
        return with_runs(without_runs(clauses), self._whole._promotions())

    def _graphs(self) -> list[Graph]:
        return [graph for graph in self._whole._graphs() if not holds_run(graph)]

    def _scope(self) -> dict[str, Any]:
        return _only(self._graphs()) if self._whole.runs() else self._whole._scope()


class StoreSource(LocalSource):
    """The user's own pyoxigraph store, queried in place."""

    def __init__(self, store: ox.Store, options: Options) -> None:
        super().__init__(options)
        self._store = store

    @property
    def name(self) -> str:
        return "the pyoxigraph store"

    @property
    def origin(self) -> ox.Store:
        return self._store

    def store(self) -> ox.Store:
        return self._store


class FileSource(LocalSource):
    """RDF and OBO files, read into memory at the first query."""

    def __init__(self, paths: Sequence[FilePath], options: Options) -> None:
        from owlnets.sources.files import RdfFiles

        super().__init__(options)
        self._paths = tuple(map(Path, paths))
        self._files = RdfFiles(paths, imports=options.imports)

    @property
    def name(self) -> str:
        return self._files.name

    @property
    def origin(self) -> tuple[Path, ...]:
        return self._paths

    @property
    def prefixes(self) -> Mapping[str, str]:
        return self._files.prefixes

    @cached_property
    def _loaded(self) -> ox.Store:
        store = ox.Store()
        interruptibly(f"Loading {self.name}", lambda _: self._files.load_into(store))
        return store

    def store(self) -> ox.Store:
        return self._loaded

    def triples(self) -> pl.DataFrame:
        return self.needed_triples(())

    def needed_triples(self, unneeded: Collection[str]) -> pl.DataFrame:
        return super().triples() if self.options.graphs else self._files.triples(unneeded)


class CopiedSource(LocalSource):
    """Data that lives elsewhere, copied into memory, and again whenever `version` changes."""

    _copy: tuple[object, ox.Store] | None = None

    @abstractmethod
    def quads(self) -> Iterator[ox.Quad]:
        """The original's triples, with their graphs."""

    @abstractmethod
    def version(self) -> object:
        """A cheap value that changes whenever the original does."""

    def store(self) -> ox.Store:
        version = self.version()
        if self._copy is None or self._copy[0] != version:
            store = ox.Store()
            store.bulk_extend(self.quads())
            self._copy = version, store
        return self._copy[1]

    def refresh(self) -> None:
        self._copy = None


class MergedSource(CopiedSource):
    """Several local sources of different kinds as one."""

    def __init__(self, parts: Sequence[LocalSource], options: Options) -> None:
        super().__init__(options)
        self._parts = parts

    @property
    def name(self) -> str:
        return listing(part.name for part in self._parts)

    @property
    def origin(self) -> tuple[object, ...]:
        return tuple(part.origin for part in self._parts)

    @property
    def prefixes(self) -> Mapping[str, str]:
        return {
            prefix: iri for part in reversed(self._parts) for prefix, iri in part.prefixes.items()
        }

    def version(self) -> object:
        return [part.store() for part in self._parts]

    def refresh(self) -> None:
        super().refresh()
        for part in self._parts:
            part.refresh()

    def quads(self) -> Iterator[ox.Quad]:
        for part in self._parts:
            yield from with_runs_apart(part.store())
