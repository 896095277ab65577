"""The axioms that a network keeps beside its edges, to tell what follows and what cannot be."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import polars as pl

from owlnets.network.vocabulary import OBO, owl

# The fields of a schema that list the properties of some type.
CHARACTERISTICS = {
    "transitive": owl("TransitiveProperty"),
    "symmetric": owl("SymmetricProperty"),
    "asymmetric": owl("AsymmetricProperty"),
    "irreflexive": owl("IrreflexiveProperty"),
    "functional": owl("FunctionalProperty"),
    "inverse_functional": owl("InverseFunctionalProperty"),
}
ANTISYMMETRIC = OBO + "IAO_0000427"
STATEMENT_COLUMNS = ("source", "relation", "target", "quantifier")

Pair = tuple[str, str]
Group = tuple[str, ...]


class Chain(NamedTuple):
    """Following `steps` one after another gives `result`."""

    steps: tuple[str, ...]
    result: str


class Only(NamedTuple):
    """All that a `source` has the `relation` to is in one of the `fillers`."""

    source: str
    relation: str
    fillers: Group


class AtMost(NamedTuple):
    """A `source` has the `relation` to at most `number` members of `filler`."""

    source: str
    relation: str
    filler: str
    number: int


def _no_statements() -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(STATEMENT_COLUMNS, pl.String))


@dataclass(frozen=True, eq=False)
class Schema:
    """What the source says of a network's relations and classes, without its predictions.

    Every name is a full IRI, and need not be a node. A property may have `^` before it, for its
    inverse. Each field is kept sorted and without repeats.

    Attributes:
        subproperties: Each subproperty with a superproperty.
        inverses: Pairs of inverse properties.
        chains: Property chains.
        transitive, symmetric, asymmetric, irreflexive, functional, inverse_functional: The
            properties with that characteristic.
        antisymmetric: The properties that OBO marks so. OWL gives that no meaning.
        domains, ranges: Each property with a class.
        disjoint_classes, disjoint_properties, different_individuals: Groups whose members exclude
            one another.
        only, at_most: Universal and maximum cardinality restrictions.
        statements: `source`, `relation`, `target` and `quantifier` of the facts that are no edge
            of the network: above all the class hierarchy. An edge is never repeated here, so an
            edge that is held out for a test is really gone.

    >>> Schema(transitive=("ex:within", "ex:before", "ex:within")).transitive
    ('ex:before', 'ex:within')
    """

    subproperties: tuple[Pair, ...] = ()
    inverses: tuple[Pair, ...] = ()
    chains: tuple[Chain, ...] = ()
    transitive: Group = ()
    symmetric: Group = ()
    asymmetric: Group = ()
    antisymmetric: Group = ()
    irreflexive: Group = ()
    functional: Group = ()
    inverse_functional: Group = ()
    domains: tuple[Pair, ...] = ()
    ranges: tuple[Pair, ...] = ()
    disjoint_classes: tuple[Group, ...] = ()
    disjoint_properties: tuple[Group, ...] = ()
    different_individuals: tuple[Group, ...] = ()
    only: tuple[Only, ...] = ()
    at_most: tuple[AtMost, ...] = ()
    statements: pl.DataFrame = field(default_factory=_no_statements, repr=False)

    def __post_init__(self) -> None:
        for name, axioms in self.axioms().items():
            if name.startswith(("disjoint_", "different_")):
                axioms = tuple(tuple(sorted(set(group))) for group in axioms if len(set(group)) > 1)
            object.__setattr__(self, name, tuple(sorted(set(axioms))))
        statements = self.statements.select(STATEMENT_COLUMNS).cast(pl.String)
        if statements.height:
            statements = statements.unique().sort(STATEMENT_COLUMNS)
        object.__setattr__(self, "statements", statements)

    def axioms(self) -> dict[str, tuple[Any, ...]]:
        """Each field but `statements`, by name. JSON can hold these."""
        names = (each.name for each in fields(self) if each.name != "statements")
        return {name: getattr(self, name) for name in names}

    def classes(self) -> list[str]:
        """The classes and individuals that the axioms name, apart from those of `statements`."""
        names = {class_ for _, class_ in (*self.domains, *self.ranges)}
        names.update(*self.disjoint_classes, *self.different_individuals)
        names.update(*((each.source, *each.fillers) for each in self.only))
        names.update(*((each.source, each.filler) for each in self.at_most))
        return sorted(names)

    @classmethod
    def from_json(cls, axioms: Mapping[str, Any], statements: pl.DataFrame) -> Schema:
        """The schema whose `axioms()` were stored as JSON."""
        values = {name: _as_tuples(stored) for name, stored in axioms.items()}
        for name, record in (("chains", Chain), ("only", Only), ("at_most", AtMost)):
            values[name] = tuple(record(*each) for each in values.get(name, ()))
        return cls(**values, statements=statements)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Schema)
            and self.axioms() == other.axioms()
            and self.statements.equals(other.statements)
        )


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
