"""A network's edges and schema as pairs of numbers, filed by what they say.

An individual counts as the class that holds only it, so that one set of rules serves both. The
numbers are the rows of the nodes, then the schema's other classes, then the unnamed fillers inside
nested restrictions.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from owlnets.errors import InputError
from owlnets.network.closure import closure
from owlnets.network.edge_types import EdgeType
from owlnets.network.network import Network
from owlnets.network.reasoning.common_relations import with_common_relations
from owlnets.network.reasoning.properties import INVERSE, Properties, inverted
from owlnets.network.reasoning.readings import EdgeMeaning, reading_of
from owlnets.network.schema import Schema

Rows = NDArray[np.int64]

# The Gene Ontology has under a million.
MAX_ANCESTORS = 100_000_000
# A group gives a pair for every two members. A larger one is left to a full reasoner.
MAX_GROUP = 2_000


class Key(NamedTuple):
    """The name of a set of pairs."""

    what: str
    relation: str = ""
    edge_type: str = ""


PARENT = Key("parent")
# The class that a domain or a range puts something in.
IMPLIED_PARENT = Key("implied parent")
DISJOINT = Key("disjoint")
# These two pair a node with itself.
INDIVIDUAL, UNSATISFIABLE = Key("individual"), Key("unsatisfiable")
SOME, NOT, ONLY, AT_MOST = "some", "not", "only", "at most"

Filed = tuple[Key, Rows, Rows]


def stated(reading: EdgeMeaning) -> Key:
    """The edges of one type and relation, just as they are."""
    return Key("stated", reading.relation, reading.edge_type.name)


class Facts:
    """Each set of pairs is sorted when first asked for, so an unused relation costs little."""

    def __init__(self, network: Network, *, include_predicted: bool) -> None:
        self.network, schema = network, network.schema
        self.node_count = network.nodes.height
        self.iris = _with_classes(network.nodes["iri"], schema)
        self.size = len(self.iris)
        self._rows = self._rows_of(schema.classes())
        edges = network.indexed_edges
        edges = edges if include_predicted else edges.filter(~pl.col("predicted"))
        groups = [*self._edge_groups(edges), *self._statement_groups(schema.statements)]
        self.properties = _properties(network, [reading for reading, _, _ in groups])
        self._pairs: dict[Key, list[tuple[Rows, Rows]]] = defaultdict(list)
        self._sorted: dict[tuple[Key, bool], tuple[Rows, Rows]] = {}
        # By step: each class with the fillers that it allows, or with a filler and its limit.
        self.only: dict[str, list[tuple[int, tuple[int, ...]]]] = defaultdict(list)
        self.at_most: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        self._file_edges(groups)
        self._file_axioms(schema)
        self._file_inherited_values(groups)

    def filed(self) -> set[Key]:
        return set(self._pairs)

    def add(self, key: Key, sources: Rows, targets: Rows) -> None:
        if len(sources):
            self._pairs[key].append((sources, targets))
            self._sorted.pop((key, False), None)
            self._sorted.pop((key, True), None)

    def pairs(self, key: Key, backwards: bool = False) -> tuple[Rows, Rows]:
        """The two ends of each pair, sorted by the first."""
        if (key, backwards) not in self._sorted:
            parts = self._pairs.get(key) or [(np.zeros(0, np.int64),) * 2]
            first, second = (np.concatenate(ends) for ends in zip(*parts, strict=True))
            packed = np.sort(second << 32 | first if backwards else first << 32 | second)
            self._sorted[key, backwards] = packed >> 32, packed & 0xFFFFFFFF
        return self._sorted[key, backwards]

    def matrix(self, key: Key) -> csr_array:
        sources, targets = (ends.astype(np.int32) for ends in self.pairs(key))
        return csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(self.size,) * 2)

    @cached_property
    def above(self) -> csr_array:
        """Row i marks i and every class that it is in."""
        return closure(self.matrix(PARENT) + self.matrix(IMPLIED_PARENT), check_size)

    @cached_property
    def below(self) -> csr_array:
        return self.above.T.tocsr()

    def classes(self, iris: list[str]) -> list[int]:
        """The numbers of classes that the schema's axioms name."""
        return [self._rows[iri] for iri in iris]

    def said_by(
        self, reading: EdgeMeaning, sources: Rows, targets: Rows, mint: Callable[[int], Rows]
    ) -> Iterator[Filed]:
        """All that these edges say. `mint` gives numbers to so many unnamed fillers."""
        yield stated(reading), sources, targets
        meaning = reading.meaning
        if meaning in ("subclass", "instance", "equivalent"):
            yield PARENT, sources, targets
        if meaning in ("superclass", "equivalent"):
            yield PARENT, targets, sources
        if meaning == "disjoint":
            yield from ((DISJOINT, sources, targets), (DISJOINT, targets, sources))
        if meaning == "negation":
            yield Key(NOT, reading.relation), sources, targets
            if reading.edge_type.two_way:
                yield Key(NOT, reading.relation), targets, sources
        if meaning == "property":
            *inner, last = reading.steps
            for step in inner:
                fillers = mint(len(sources))
                yield from self._said_by_step(step, sources, fillers, reading.joins_individuals)
                sources = fillers
            yield from self._said_by_step(last, sources, targets, reading.joins_individuals)
            if reading.edge_type.quantifier == "value":
                yield INDIVIDUAL, targets, targets
                yield from self._in_domains(inverted(last), targets)

    def _said_by_step(
        self, step: str, sources: Rows, targets: Rows, of_individuals: bool
    ) -> Iterator[Filed]:
        yield Key(SOME, step), sources, targets
        yield from self._in_domains(step, sources)
        if of_individuals:
            yield from self._said_by_step(inverted(step), targets, sources, False)
            yield from ((INDIVIDUAL, ends, ends) for ends in (sources, targets))

    def _in_domains(self, step: str, sources: Rows) -> Iterator[Filed]:
        for domain in self.classes(self.properties.domains(step)):
            yield IMPLIED_PARENT, sources, np.full_like(sources, domain)

    def _mint(self, count: int) -> Rows:
        self.size += count
        return np.arange(self.size - count, self.size)

    def _numbered(self, iris: pl.Series) -> Rows:
        numbers = self.iris.to_frame("iri").with_row_index()
        found = iris.to_frame("iri").join(numbers, on="iri", how="left", maintain_order="left")
        return found["index"].to_numpy().astype(np.int64)

    def _rows_of(self, iris: list[str]) -> dict[str, int]:
        if not iris:
            return {}
        return dict(zip(iris, self._numbered(pl.Series(iris)).tolist(), strict=True))

    def _edge_groups(self, edges: pl.DataFrame) -> Iterator[tuple[EdgeMeaning, Rows, Rows]]:
        ends = pl.col("source_row", "target_row").cast(pl.Int64)
        groups = edges.select("edge_type", "relation", ends).partition_by(
            "edge_type", "relation", as_dict=True, include_key=False
        )
        for (name, relation), rows in groups.items():
            reading = reading_of(self.network.edge_types[name], relation)
            yield reading, rows["source_row"].to_numpy(), rows["target_row"].to_numpy()

    def _statement_groups(self, table: pl.DataFrame) -> Iterator[tuple[EdgeMeaning, Rows, Rows]]:
        if table.is_empty():
            return
        table = table.with_columns(
            source=self._numbered(table["source"]), target=self._numbered(table["target"])
        )
        groups = table.partition_by("quantifier", "relation", as_dict=True)
        for (quantifier, relation), rows in groups.items():
            reading = reading_of(EdgeType("", quantifier=quantifier), relation)
            yield reading, rows["source"].to_numpy(), rows["target"].to_numpy()

    def _file_edges(self, groups: list[tuple[EdgeMeaning, Rows, Rows]]) -> None:
        is_class = np.zeros(self.size, bool)
        for reading, sources, targets in groups:
            if reading.meaning in ("subclass", "superclass"):
                is_class[sources] = True
            if reading.meaning in ("subclass", "superclass", "instance"):
                is_class[targets] = True
        for reading, sources, targets in groups:
            if reading.meaning == "instance":
                # The members of a class are not members of its metaclass.
                punned = is_class[sources]
                self.add(stated(reading), sources[punned], targets[punned])
                sources, targets = sources[~punned], targets[~punned]
                self.add(INDIVIDUAL, sources, sources)
            for filed in self.said_by(reading, sources, targets, self._mint):
                self.add(*filed)
            self._file_restrictions(reading, sources, targets)

    def _file_restrictions(self, reading: EdgeMeaning, sources: Rows, targets: Rows) -> None:
        if reading.meaning != "only" and reading.at_most is None:
            return
        for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
            if reading.at_most is None:
                self.only[reading.relation].append((source, (target,)))
            else:
                self.at_most[reading.relation].append((source, target, reading.at_most))

    def _file_axioms(self, schema: Schema) -> None:
        groups = (*schema.disjoint_classes, *schema.different_individuals)
        apart = [
            pair
            for group in groups
            if len(group) <= MAX_GROUP
            for pair in permutations(self.classes(list(group)), 2)
        ]
        self.add(DISJOINT, *np.array(apart, np.int64).reshape(-1, 2).T)
        for source, relation, fillers in schema.only:
            self.only[relation].append((self._rows[source], tuple(self.classes(list(fillers)))))
        for source, relation, filler, number in schema.at_most:
            self.at_most[relation].append((self._rows[source], self._rows[filler], number))
        for step, limits in self.at_most.items():
            sources, targets, _ = np.array(limits, np.int64).T
            self.add(Key(AT_MOST, step), sources, targets)

    def _file_inherited_values(self, groups: list[tuple[EdgeMeaning, Rows, Rows]]) -> None:
        """Each individual in `r value x` has r to x, and so x has the inverse to it."""
        for reading, sources, targets in groups:
            is_value = reading.meaning == "property" and reading.edge_type.quantifier == "value"
            if is_value and len(reading.steps) == 1:
                edges, members = self.below[sources].nonzero()
                named = np.isin(members, self.pairs(INDIVIDUAL)[0])
                backwards = Key(SOME, inverted(reading.relation))
                self.add(backwards, targets[edges[named]], members[named].astype(np.int64))


def check_size(pairs: int) -> None:
    if pairs > MAX_ANCESTORS:
        raise InputError(
            f"The hierarchy has more than {MAX_ANCESTORS:,} pairs of a class and an ancestor. "
            "Look for a large cycle in it, or use a part of it."
        )


def _with_classes(nodes: pl.Series, schema: Schema) -> pl.Series:
    named = pl.Series(schema.classes(), dtype=pl.String)
    others = pl.concat([named, schema.statements["source"], schema.statements["target"]])
    if others.is_empty():
        return nodes
    return pl.concat([nodes, others.filter(~others.is_in(nodes.implode())).unique().sort()])


def _properties(network: Network, readings: list[EdgeMeaning]) -> Properties:
    edge_types = network.edge_types.values()
    unused = [
        reading_of(edge_type, edge_type.relation) for edge_type in edge_types if edge_type.relation
    ]
    of_owl = network.about.get("made_by") in ("decode", "abstract")
    steps = {
        step.removeprefix(INVERSE)
        for reading in (*readings, *unused)
        if reading.meaning in ("property", "negation")
        for step in reading.steps
    }
    return Properties(with_common_relations(network.schema, steps, of_owl=of_owl))
