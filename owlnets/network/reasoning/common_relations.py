"""What well-known relations mean where a source does not say: it lacks an import, or is a table."""

import re
from collections.abc import Iterable
from typing import Any, Literal

from owlnets.network.schema import Chain, Schema
from owlnets.network.vocabulary import OBO

HierarchyRole = Literal["subclass", "superclass", "instance", "equivalent"]

_HIERARCHY_NAMES: dict[HierarchyRole, str] = {
    "subclass": "subclassof isa broader broadertransitive subtypeof kindof p279",
    "superclass": "superclassof hassubclass narrower narrowertransitive inverseisa",
    "instance": "rdftype instanceof p31",
    "equivalent": "equivalentclass equivalentto sameas",
}
_HIERARCHY = {name: role for role, names in _HIERARCHY_NAMES.items() for name in names.split()}

_IRIS = {
    name: OBO + identifier
    for name, identifier in {
        "part of": "BFO_0000050",
        "has part": "BFO_0000051",
        "preceded by": "BFO_0000062",
        "precedes": "BFO_0000063",
        "occurs in": "BFO_0000066",
        "contains process": "BFO_0000067",
        "participates in": "RO_0000056",
        "has participant": "RO_0000057",
        "location of": "RO_0001015",
        "located in": "RO_0001025",
        "immediately preceded by": "RO_0002087",
        "immediately precedes": "RO_0002090",
        "overlaps": "RO_0002131",
        "develops from": "RO_0002202",
        "develops into": "RO_0002203",
        "directly develops from": "RO_0002207",
        "regulates": "RO_0002211",
        "negatively regulates": "RO_0002212",
        "positively regulates": "RO_0002213",
        "has input": "RO_0002233",
        "has output": "RO_0002234",
        "enables": "RO_0002327",
        "involved in": "RO_0002331",
        "enabled by": "RO_0002333",
        "regulated by": "RO_0002334",
        "member of": "RO_0002350",
        "has member": "RO_0002351",
        "interacts with": "RO_0002434",
        "molecularly interacts with": "RO_0002436",
    }.items()
}


def _iris(*names: str) -> tuple[str, ...]:
    return tuple(_IRIS[name] for name in names)


def _pairs(*pairs: tuple[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple((_IRIS[one], _IRIS[other]) for one, other in pairs)


# The Relation Ontology's axioms. It has no antisymmetry, but ontologies keep these free of cycles.
_ORDERS = _iris("part of", "has part", "develops from", "develops into", "preceded by", "precedes")
_COMMON = Schema(
    transitive=(*_ORDERS, *_iris("located in", "location of")),
    antisymmetric=_ORDERS,
    symmetric=_iris("overlaps", "interacts with", "molecularly interacts with"),
    inverses=_pairs(
        ("part of", "has part"),
        ("preceded by", "precedes"),
        ("immediately preceded by", "immediately precedes"),
        ("occurs in", "contains process"),
        ("participates in", "has participant"),
        ("located in", "location of"),
        ("develops from", "develops into"),
        ("regulates", "regulated by"),
        ("enables", "enabled by"),
        ("member of", "has member"),
    ),
    subproperties=_pairs(
        ("part of", "overlaps"),
        ("member of", "part of"),
        ("immediately preceded by", "preceded by"),
        ("directly develops from", "develops from"),
        ("negatively regulates", "regulates"),
        ("positively regulates", "regulates"),
        ("has input", "has participant"),
        ("has output", "has participant"),
        ("molecularly interacts with", "interacts with"),
    ),
    chains=(
        Chain(_iris("occurs in", "part of"), _IRIS["occurs in"]),
        Chain(_iris("part of", "occurs in"), _IRIS["occurs in"]),
        Chain(_iris("involved in", "part of"), _IRIS["involved in"]),
    ),
)


def _spellings(relation: str) -> tuple[str, str]:
    """The relation's last part in bare letters and digits, with its prefix and without."""
    last = re.split(r"[/#]", relation.replace("rdf-syntax-ns#", "/rdf:"))[-1].lower()
    whole, unprefixed = (re.sub(r"[\W_]", "", text) for text in (last, last.rpartition(":")[2]))
    return whole, unprefixed.removeprefix("oborel")


_BY_IDENTIFIER = {_spellings(iri)[0]: iri for iri in _IRIS.values()}
# "Member of" a band is no "part of": only these words mean the same wherever they are used.
_BY_NAME = {
    name.replace(" ", ""): iri
    for name, iri in _IRIS.items()
    if "member" not in name and name != "involved in"
}


def hierarchy_role(relation: str) -> HierarchyRole | None:
    """What a relation says of the class hierarchy, if anything.

    >>> [hierarchy_role(name) for name in ("is_a", "skos:narrower", "rdf:type", "ex:treats")]
    ['subclass', 'superclass', 'instance', None]
    """
    return next((_HIERARCHY[name] for name in _spellings(relation) if name in _HIERARCHY), None)


def with_common_relations(schema: Schema, relations: Iterable[str], *, of_owl: bool) -> Schema:
    """The schema's axioms, with those of the common RO and BFO relations.

    In a table, `part_of` is BFO's. An ontology that has a `part_of` of its own also says what
    follows from it, so in a network `of_owl` the name only speaks against cycles.
    """
    merged: dict[str, Any] = schema.axioms()
    for name, common in _COMMON.axioms().items():
        merged[name] += common
    same, orders = [], []
    for relation in relations:
        whole, unprefixed = _spellings(relation)
        iri = _BY_IDENTIFIER.get(whole) or _BY_NAME.get(unprefixed)
        if iri and not of_owl:
            same += [(relation, iri), (iri, relation)]
        elif iri in _ORDERS:
            orders.append(relation)
    merged["subproperties"] += tuple(same)
    merged["antisymmetric"] += tuple(orders)
    return Schema(**merged)
