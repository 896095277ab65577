"""Axioms as OBO stanzas, to merge into an ontology or to paste into its terms."""

import re
from collections.abc import Mapping
from itertools import groupby

from owlnets.network import Network
from owlnets.network.vocabulary import OBO, OWL, SUBCLASS_OF
from owlnets.writeback.promotion.axioms import Axiom, labels_of, obo_curie, unsayable

_TAGS = {
    SUBCLASS_OF: "is_a",
    OWL + "equivalentClass": "equivalent_to",
    OWL + "disjointWith": "disjoint_from",
}
_QUALIFIERS = {
    "some": "",
    "only": "all_only",
    "exactly": "cardinality",
    "min": "minCardinality",
    "max": "maxCardinality",
}
# A relation with no identifier of its own is `obo:ONTOLOGY#name`, and OBO spells it `name`.
_LOCAL_RELATION = re.compile(rf"{re.escape(OBO)}([\w./-]+)#([\w-]+)")


def as_text(axioms: list[Axiom], network: Network) -> str:
    labels = labels_of(network)
    relations = sorted({each.relation for axiom in axioms for each in axiom.restrictions})
    local = {iri: found for iri in relations if (found := _LOCAL_RELATION.fullmatch(iri))}
    ontology = min((found[1] for found in local.values()), default=None)
    names = {iri: found[2] for iri, found in local.items() if found[1] == ontology}
    stanzas = [["format-version: 1.4", *([f"ontology: {ontology}"] if ontology else [])]]
    for subject, own in groupby(sorted(axioms, key=lambda a: a.subject), lambda a: a.subject):
        clauses = sorted(_clause(axiom, names, labels) for axiom in own)
        stanzas.append(["[Term]", f"id: {_name(subject)}{_comment(labels, subject)}", *clauses])
    stanzas += [
        ["[Typedef]", f"id: {names.get(iri) or _name(iri)}{_comment(labels, iri)}"]
        for iri in relations
    ]
    return "\n\n".join("\n".join(stanza) for stanza in stanzas) + "\n"


def _clause(axiom: Axiom, names: Mapping[str, str], labels: Mapping[str, str]) -> str:
    if axiom.mints or axiom.predicate not in _TAGS or len(axiom.restrictions) > 1:
        raise unsayable(axiom.edge_type, "OBO")
    # The OWL API puts a qualifier's name after `oboInOwl:`, even if it is an IRI.
    qualifiers = [
        *(("contributor", reviewer) for reviewer in axiom.reviewers),
        *(("source", reference) for reference in axiom.references),
    ]
    start, named = f"{_TAGS[axiom.predicate]}:", [axiom.value]
    if axiom.restrictions:
        [each] = axiom.restrictions
        if axiom.predicate != SUBCLASS_OF or each.quantifier not in _QUALIFIERS:
            raise unsayable(axiom.edge_type, "OBO")
        start = f"relationship: {names.get(each.relation) or _name(each.relation)}"
        named.insert(0, each.relation)
        if qualifier := _QUALIFIERS[each.quantifier]:
            qualifiers.insert(0, (qualifier, "true" if each.count is None else str(each.count)))
    said = ", ".join(f'{name}="{_quotable(value)}"' for name, value in qualifiers)
    block = f" {{{said}}}" if said else ""
    return f"{start} {_name(axiom.value)}{block}{_comment(labels, *named)}"


def _name(iri: str) -> str:
    """OBO maps a CURIE with an underscore to another IRI than the usual rule does."""
    curie = obo_curie(iri)
    return curie if curie and "_" not in curie else iri


def _quotable(text: str) -> str:
    return re.sub(r'[\\"]', r"\\\g<0>", " ".join(text.split()))


def _comment(labels: Mapping[str, str], *iris: str) -> str:
    words = " ".join(labels[iri] for iri in iris if iri in labels)
    return f" ! {words}" if words else ""
