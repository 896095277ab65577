"""The kinds of concept, such as drug and protein, by which the ends of links are grouped."""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from owlnets.abstraction.suggesting import words
from owlnets.abstraction.suggesting.graph import Arc
from owlnets.abstraction.suggesting.nodes import Nodes

_DEEPEST = 40


class Categories:
    """A concept's category is its broadest class, short of one that nearly all concepts have."""

    def __init__(self, nodes: Nodes) -> None:
        self._nodes, self._graph = nodes, nodes.graph
        steps = {step for arcs in self._graph.links.values() for step, _ in arcs}
        self.classifying = {
            step
            for step in steps
            if not step.restriction and len(step.path) == 1
            if step.predicate in words.CLASSIFYING
            or words.CLASSIFYING_PHRASE.fullmatch(self._graph.phrase(step.predicate))
        }
        self._classes = {node: self._direct(node) for node in nodes.concepts}
        self._members = Counter(end for arcs in self._classes.values() for _, end in arcs)
        # A class that nearly all classified concepts have tells none of them apart.
        self._nearly_all = 0.9 * sum(map(bool, self._classes.values()))
        self._lineages = {node: self._lineage(node) for node in nodes.concepts}
        self._sizes = Counter(each for lineage in self._lineages.values() for each in lineage)

    def direct(self, node: str) -> list[Arc]:
        return self._classes.get(node, [])

    def of(self, node: str) -> str | None:
        lineage = self._lineages[node]
        telling = (each for each in lineage if self._sizes[each] < self._nearly_all)
        return next(telling, lineage[-1] if lineage else None)

    def way_up(self, nodes: Collection[str], category: str) -> tuple[set[str], set[str]]:
        """The predicates that lead from the concepts to their classes, and those from there on."""
        first: set[str] = set()
        onward: set[str] = set()
        for node in nodes:
            lineage = self._lineages[node]
            line = [node, *(each for each in reversed(lineage) if each != node)]
            for place, (below, above) in enumerate(pairwise(line[: line.index(category) + 1])):
                used = (step.predicate for step, end in self.direct(below) if end == above)
                (onward if place else first).add(min(used))
        return first, onward

    def are_nested(self, categories: Collection[str]) -> bool:
        above = (self._lineages.get(each, ())[:-1] for each in categories)
        return any(each in categories for lineage in above for each in lineage)

    def size(self, category: str | None) -> int:
        return self._sizes[category] if category else len(self._lineages)

    def narrowest(self, nodes: Collection[str]) -> str | None:
        """The narrowest class that all of the concepts are in."""
        lineages = {self._lineages[node] for node in nodes}
        shared = [level[0] for level in zip(*lineages, strict=False) if len(set(level)) == 1]
        if len(nodes) == 1 and len(shared) > 1 and shared[-1] in nodes:
            shared.pop()
        if not shared:
            return None
        is_direct = all(shared[-1] in (end for _, end in self.direct(node)) for node in nodes)
        if self._graph.is_whole or is_direct:
            return shared[-1]
        # Beyond a sample, the links may reach further than this.
        broad = set(map(self.of, nodes))
        return next((each for each in shared if {each} == broad), shared[0])

    def _direct(self, node: str) -> list[Arc]:
        links = [arc for arc in self._graph.links.get(node, ()) if arc[0] in self.classifying]
        arcs = [*self._graph.parents.get(node, ()), *links]
        return [arc for arc in arcs if arc[1].startswith("<") and len(arc[0].path) == 1]

    def _breadth(self, name: str) -> tuple[bool, int, str]:
        return self._members[name] < self._nearly_all, self._members[name], name

    def _lineage(self, node: str) -> tuple[str, ...]:
        """From the top down. Of several classes, the one with the most members counts."""
        line = [node]
        while len(line) < _DEEPEST:
            above = [end for _, end in self.direct(line[-1]) if end not in line]
            if not above:
                break
            line.append(max(above, key=self._breadth))
        return tuple(reversed(line if self._members[node] else line[1:]))
