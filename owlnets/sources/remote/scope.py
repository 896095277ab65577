"""How to make a server search the right graphs. SPARQL leaves the default graph to each server."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from owlnets.network.vocabulary import RUN_PREFIX
from owlnets.query.syntax import (
    Clause,
    Element,
    Filter,
    Group,
    Path,
    Triple,
    Union,
    in_graph,
    is_variable,
    transformed,
    with_patterns,
)
from owlnets.sources.graphs import EMPTY_GRAPH, clauses, is_run
from owlnets.sources.remote.operation import Form
from owlnets.sources.source import SelectQuery


@dataclass(frozen=True)
class Scope:
    """What a query with no FROM searches: `graphs` if there are any, or else the default graph.

    Virtuoso's default graph is the union of all, less `excluded`. Oxigraph's becomes so by
    `parameters`. Jena's has a name, `default_graph`, by which FROM adds it to `graphs`. Where
    nothing else reaches the named graphs, `spans` has each pattern tried in them too.
    `skips_runs` keeps GRAPH out of the runs where no dataset clause can.
    """

    runs: tuple[str, ...] = ()
    graphs: tuple[str, ...] = ()
    default_graph: str | None = None
    excluded: tuple[str, ...] = ()
    parameters: Form = ()
    spans: bool = False
    has_other_graphs: bool = False
    skips_runs: bool = False

    @property
    def has_own_default(self) -> bool:
        """Whether it searches a default graph that the server keeps apart from the named ones."""
        return bool(self.spans or self.parameters or self.default_graph)

    @property
    def may_repeat(self) -> bool:
        if self.graphs:
            return len(self.graphs) > 1 or self.default_graph is not None
        return bool(self.runs) or self.has_other_graphs

    def applied_to(self, query: SelectQuery) -> SelectQuery:
        keyword, graphs = ("FROM", self.graphs) if self.graphs else ("NOT FROM", self.excluded)
        default = [self.default_graph] if self.default_graph else []
        dataset = clauses(keyword, [*default, *graphs]) + clauses(f"{keyword} NAMED", graphs)
        fresh = (f"?owlnets_graph_{number}" for number in count())
        where = query.where
        if self.spans:
            where = with_patterns(where, lambda each: [_anywhere(each, next(fresh))], graphs=False)
        if self.excluded or self.skips_runs:
            where = transformed(where, lambda each: self._with_graph_filters(each, fresh))
        return replace(query, dataset=dataset, where=where)

    def cuts_paths(self, where: Group) -> bool:
        """Whether the group has a path that the server would follow only within each graph."""
        searched: list[Triple] = []

        def noted(triple: Triple) -> list[Element]:
            searched.append(triple)
            return [triple]

        if self.spans:
            with_patterns(where, noted, graphs=False)
        return any(isinstance(triple.predicate, Path) for triple in searched)

    def without_runs(self) -> Scope:
        """The scope without the runs' graphs, as far as a choice of graphs can exclude them."""
        if self.default_graph and not self.has_other_graphs:
            return Scope(self.runs, skips_runs=True)
        if self.graphs:
            others = tuple(graph for graph in self.graphs if not is_run(graph))
            return replace(self, graphs=others or (EMPTY_GRAPH,))
        if self.excluded:
            return replace(self, excluded=self.excluded + self.runs)
        return replace(self if self.has_other_graphs else Scope(self.runs), skips_runs=True)

    def _with_graph_filters(self, group: Element, fresh: Iterator[str]) -> Element:
        if not isinstance(group, Group):
            return group
        elements: list[Element] = []
        for element in group.elements:
            if isinstance(element, Clause) and element.keyword == "GRAPH":
                if self.excluded and not is_variable(element.term):
                    # Beside NOT FROM, Virtuoso finds nothing in a GRAPH that is named outright.
                    variable = next(fresh)
                    elements.append(Filter.of(f"sameTerm ( {variable} , {element.term} )"))
                    element = replace(element, term=variable)
                if self.skips_runs:
                    elements.append(_outside_runs(element.term))
            elements.append(element)
        return replace(group, elements=tuple(elements))


def _anywhere(triple: Triple, graph: str) -> Element:
    return Group((Union((Group((triple,)), Group((in_graph(graph, triple),)))),))


def _outside_runs(graph: str) -> Filter:
    return Filter.of(f'isBlank ( {graph} ) || ! STRSTARTS ( STR ( {graph} ) , "{RUN_PREFIX}" )')
