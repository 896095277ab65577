"""A filled template as the simple axioms that editors' formats can say."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from pyoxigraph import Literal, RdfFormat, parse

from owlnets.errors import InputError
from owlnets.network import Network, Template
from owlnets.network.edge_types import RELATION, SOURCE, TARGET
from owlnets.network.prefixes import Prefixes
from owlnets.network.vocabulary import MINTED_PREFIX, owl
from owlnets.writeback import templates
from owlnets.writeback.terms import BUILT_IN, TYPE

_QUANTIFIERS = {"someValuesFrom": "some", "allValuesFrom": "only", "hasValue": "value"}
_COUNTS = {
    "qualifiedCardinality": "exactly",
    "minQualifiedCardinality": "min",
    "maxQualifiedCardinality": "max",
}
_OBO_ONLY = Prefixes({})


@dataclass(frozen=True)
class Restriction:
    """`quantifier` is a word of Manchester syntax. The `relation` of "not" is empty."""

    relation: str
    quantifier: str
    count: int | None = None


@dataclass(frozen=True)
class Axiom:
    """`subject predicate (restrictions, outermost first) value`, with bare IRIs."""

    subject: str
    predicate: str
    restrictions: tuple[Restriction, ...]
    value: str
    edge_type: str
    reviewers: tuple[str, ...]
    references: tuple[str, ...]

    @property
    def mints(self) -> bool:
        return self.subject.startswith(MINTED_PREFIX) or self.value.startswith(MINTED_PREFIX)


def unsayable(edge_type: str, syntax: str = "this format") -> InputError:
    return InputError(
        f"A link of the edge type {edge_type!r} is more than {syntax} can say. Write RDF (.ttl or "
        ".owl), or promote the other links by themselves."
    )


def axioms_of(links: pl.DataFrame, shapes: Mapping[str, Template], digest: str) -> list[Axiom]:
    blank = {name: templates.with_blank_restrictions(shape) for name, shape in shapes.items()}
    return [
        axiom
        for number, link in enumerate(links.iter_rows(named=True))
        for axiom in _axioms(link, blank[link["edge_type"]], f"{digest}-{number}")
    ]


def _axioms(link: Mapping[str, Any], template: Template, stem: str) -> Iterator[Axiom]:
    values = {slot: f"<{link[slot.removeprefix('?')]}>" for slot in (SOURCE, RELATION, TARGET)}
    for number, node in enumerate(template.inner_nodes):
        if node.startswith("?"):
            values[node] = f"<{MINTED_PREFIX}{stem}-{number}>"
    triples = [
        (s, p, o) for s, p, o in template.fill(values) if not (p == TYPE and o.startswith(BUILT_IN))
    ]
    blanks: dict[str, dict[str, str]] = {}
    for s, p, o in triples:
        if s.startswith("_:") and blanks.setdefault(s, {}).setdefault(p, o) != o:
            raise unsayable(link["edge_type"])
    said = link["edge_type"], tuple(link["reviewer"]), tuple(link["reference"])
    for subject, predicate, value in [triple for triple in triples if triple[0] not in blanks]:
        restrictions = []
        while value in blanks and (found := _restriction(blanks.pop(value))):
            restrictions.append(found[0])
            value = found[1]
        if not value.startswith("<"):
            raise unsayable(link["edge_type"])
        yield Axiom(subject[1:-1], predicate[1:-1], tuple(restrictions), value[1:-1], *said)
    if blanks:
        raise unsayable(link["edge_type"])


def _restriction(node: Mapping[str, str]) -> tuple[Restriction, str] | None:
    """What a blank node with these predicates and objects says, and its filler."""
    if node.keys() == {owl("complementOf")}:
        return Restriction("", "not"), node[owl("complementOf")]
    relation = node.get(owl("onProperty"), "")
    if not relation.startswith("<"):
        return None
    others = node.keys() - {owl("onProperty")}
    for name, word in _QUANTIFIERS.items():
        if others == {owl(name)}:
            return Restriction(relation[1:-1], word), node[owl(name)]
    for name, word in _COUNTS.items():
        if others == {owl(name), owl("onClass")} and (count := _count(node[owl(name)])) is not None:
            return Restriction(relation[1:-1], word, count), node[owl("onClass")]
    return None


def _count(term: str) -> int | None:
    [quad] = parse(f"<urn:x> <urn:x> {term} .", RdfFormat.N_TRIPLES)
    digits = quad.object.value if isinstance(quad.object, Literal) else ""
    return int(digits) if digits.isdecimal() else None


def obo_curie(iri: str) -> str | None:
    """The CURIE of an OBO term, which needs no declared prefix."""
    short = _OBO_ONLY.shorten(iri)
    return short if iri == f"{_OBO_ONLY.namespaces['obo']}{short.replace(':', '_')}" else None


def labels_of(network: Network) -> dict[str, str]:
    """Of nodes and relations, each on one line."""
    labels = dict(network.relation_labels) | dict(network.nodes.select("iri", "label").rows())
    return {iri: " ".join(label.split()) for iri, label in labels.items() if label}
