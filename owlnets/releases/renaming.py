"""What the nodes, relations and edge types of one release are called in the next."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from owlnets.network import EdgeType, Network
from owlnets.network.edge_types import STEP_SEPARATOR
from owlnets.network.prefixes import last_part
from owlnets.network.reasoning.properties import INVERSE

_KEY = ("edge_type", "relation")


class Renaming:
    """`successors` has the replaced nodes of `old`, and `properties` those with another IRI."""

    def __init__(self, old: Network, new: Network) -> None:
        self.old, self.new = old, new
        replaced = new.retired.drop_nulls("replaced_by").join(new.nodes, on="iri", how="anti")
        self.successors: dict[str, str] = dict(replaced.select("iri", "replaced_by").rows())
        self.properties = _renamed_properties(old, new, self.successors)
        # The types of `old` that have no edge in `new`, under names that `new` does not use.
        self.vanished: dict[str, EdgeType] = {}
        self._types: dict[str, list[EdgeType]] = defaultdict(list)
        for name, relation in new.edges.select(_KEY).unique().rows():
            self._types[relation].append(new.edge_types[name])

    def in_new_terms(self, edges: pl.DataFrame) -> pl.DataFrame:
        """These edges of `old` with the `edge_type` and the `relation` that `new` would give."""
        keys = edges.select(_KEY).unique().sort(_KEY)
        names = [f"new_{name}" for name in _KEY]
        renamed = [self._statement(*key) for key in keys.rows()]
        keys = keys.hstack(pl.DataFrame(renamed, dict.fromkeys(names, pl.String), orient="row"))
        joined = edges.join(keys, on=_KEY, how="left", maintain_order="left")
        return joined.drop(_KEY).rename(dict(zip(names, _KEY, strict=True)))

    def fate(self, iri: str, name: str) -> str:
        """In words, what happened to a node that `new` lacks."""
        if successor := self.successors.get(iri):
            return f"{name} is replaced by {self.name_in(self.new, successor)}"
        return f"{name} is {'obsolete' if iri in self.new.retired['iri'] else 'gone'}"

    @staticmethod
    def name_in(network: Network, iri: str) -> str:
        row, short = network.names.exact.get(iri), network.curies.brief(iri)
        label = None if row is None else network.nodes["label"][row]
        return f"{label} ({short})" if label and label != short else short

    def _statement(self, name: str, relation: str) -> tuple[str, str]:
        edge_type, relation = self.old.edge_types[name], self._relation(relation)
        if alike := [other for other in self._types[relation] if _are_alike(edge_type, other)]:
            return min(alike, key=lambda other: (other.name != name, other.name)).name, relation
        while name in self.new.edge_types:
            name += " (before)"
        self.vanished[name] = replace(
            edge_type, name=name, relation=edge_type.relation and relation
        )
        return name, relation

    def _relation(self, relation: str) -> str:
        steps = ((step, step.removeprefix(INVERSE)) for step in relation.split(STEP_SEPARATOR))
        return STEP_SEPARATOR.join(
            step.removesuffix(iri) + self.properties.get(iri, iri) for step, iri in steps
        )


def _are_alike(one: EdgeType, other: EdgeType) -> bool:
    """Whether two types of one relation say the same. A plain table tells no quantifier."""
    if one.template is None and other.template is None:
        return (one.quantifier, one.two_way) == (other.quantifier, other.two_way)
    if one.template is None or other.template is None:
        return one.quantifier == other.quantifier or (one.positive and other.positive)
    return _form(one) == _form(other)


def _form(edge_type: EdgeType) -> tuple[object, ...]:
    triples = edge_type.template.triples if edge_type.template else ()
    counts = {value for _, _, value in triples if value.startswith('"')}
    return edge_type.quantifier, edge_type.two_way, counts


def _renamed_properties(
    old: Network, new: Network, successors: Mapping[str, str]
) -> dict[str, str]:
    """An OBO relation's IRI changes when it gets a cross-reference, and its name stays."""
    before, after = _properties(old), _properties(new)
    by_name = defaultdict(set)
    for iri in after:
        for name in _names(new, iri):
            by_name[name].add(iri)
    renamed = {}
    for iri in sorted(before - after):
        namesakes = set().union(*(by_name[name] for name in _names(old, iri)))
        found = {successors.get(iri)} & after or namesakes - before or namesakes
        if len(found) == 1:
            renamed[iri] = str(found.pop())
    return renamed


def _properties(network: Network) -> set[str]:
    relations = network.edges["relation"].unique()
    return {step.removeprefix(INVERSE) for each in relations for step in each.split(STEP_SEPARATOR)}


def _names(network: Network, iri: str) -> set[str]:
    names = (network.relation_label(iri), last_part(iri))
    return {re.sub(r"[\s_-]+", " ", name).casefold() for name in names}
