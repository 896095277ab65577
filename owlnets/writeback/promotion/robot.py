"""Axioms as a ROBOT template: a row for each, and a column for each form of axiom."""

import io
import re
from collections import Counter
from collections.abc import Mapping

import polars as pl

from owlnets import tables
from owlnets.network import Network
from owlnets.network.identifiers import well_known_iri
from owlnets.network.vocabulary import DCTERMS, OWL, RDF, SUBCLASS_OF
from owlnets.writeback.promotion.axioms import (
    Axiom,
    Restriction,
    labels_of,
    obo_curie,
    unsayable,
)
from owlnets.writeback.terms import BUILT_IN

_OF_CLASSES = {SUBCLASS_OF: "SC", OWL + "equivalentClass": "EC", OWL + "disjointWith": "DC"}
_OF_INDIVIDUALS = {RDF + "type": "TI", OWL + "sameAs": "SI", OWL + "differentFrom": "DI"}
_REVIEWER, _REFERENCE = f">A {DCTERMS}contributor SPLIT=|", ">A oboInOwl:source SPLIT=|"

# A column's heading and its template string. ROBOT skips a column that has none.
Column = tuple[str, str]


def as_text(axioms: list[Axiom], network: Network) -> str:
    labels = labels_of(network)
    uses = Counter(labels.values())
    unique = {iri: label for iri, label in labels.items() if uses[label] == 1}
    rows = [_row(axiom, network, labels, unique) for axiom in axioms]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    filled = [column for column in columns if any(row.get(column) for row in rows)]
    lines = [*zip(*filled, strict=True), *([row.get(each) for each in filled] for row in rows)]
    table = pl.DataFrame([[cell or None for cell in line] for line in lines], orient="row")
    text = io.BytesIO()
    tables.write_delimited(table, text, header=False)
    return text.getvalue().decode()


def _row(
    axiom: Axiom, network: Network, labels: Mapping[str, str], unique: Mapping[str, str]
) -> dict[Column, str | None]:
    template = _template_string(axiom, unique)
    relations = [each.relation for each in axiom.restrictions if each.relation]
    heading = " ".join(
        network.relation_label(relations[0] if relations else axiom.predicate).split()
    )
    heading += f" ({axiom.edge_type})" if template.count(" ") > 1 and not _is_some(axiom) else ""
    return {
        ("ID", "ID"): _name(axiom.subject),
        ("label", ""): labels.get(axiom.subject),
        ("type", "TYPE"): "owl:Class" if axiom.predicate in _OF_CLASSES else "owl:NamedIndividual",
        (heading, template): _token(axiom.value),
        (f"{heading}: reviewer", _REVIEWER): _joined(axiom.reviewers),
        (f"{heading}: reference", _REFERENCE): _joined(axiom.references),
        (f"{heading}: label", ""): labels.get(axiom.value),
    }


def _is_some(axiom: Axiom) -> bool:
    return [each.quantifier for each in axiom.restrictions] == ["some"]


def _template_string(axiom: Axiom, labels: Mapping[str, str]) -> str:
    keyword = (_OF_CLASSES | _OF_INDIVIDUALS).get(axiom.predicate)
    if keyword is None:
        if axiom.restrictions or f"<{axiom.predicate}".startswith(BUILT_IN):
            raise unsayable(axiom.edge_type, "a ROBOT template")
        return f"I {_name(axiom.predicate)}"
    expression = "%"
    for each in reversed(axiom.restrictions):
        inner = expression if expression == "%" else f"({expression})"
        expression = f"{_phrase(each, labels)} {inner}"
    return f"{keyword} {expression}"


def _phrase(restriction: Restriction, labels: Mapping[str, str]) -> str:
    """ROBOT finds a property by its CURIE or by its label in the input ontology."""
    if not restriction.relation:
        return restriction.quantifier
    name, label = _token(restriction.relation), labels.get(restriction.relation, "")
    if _name(restriction.relation) == restriction.relation and re.fullmatch(r"[^'%\\]+", label):
        name = f"'{label}'"
    count = "" if restriction.count is None else f" {restriction.count}"
    return f"{name} {restriction.quantifier}{count}"


def _name(iri: str) -> str:
    """ROBOT knows the prefixes of the OBO Foundry's ontologies, and no others."""
    curie = obo_curie(iri)
    return curie if curie and well_known_iri(curie) == iri else iri


def _token(iri: str) -> str:
    """In Manchester syntax, a mark such as `#` ends a bare name."""
    return _name(iri) if re.fullmatch(r"[\w:/.~-]+", iri) else f"<{iri}>"


def _joined(texts: tuple[str, ...]) -> str:
    return "|".join(" ".join(text.split()) for text in texts)
