"""Misspelt words of RDF, RDFS and OWL. They are valid RDF, so their axioms would vanish unseen."""

import difflib
import re

from owlnets.abstraction.decoding.ontology import Ontology
from owlnets.errors import counted, warn
from owlnets.network.vocabulary import OWL, RDF, RDFS

_PROPERTIES = {
    RDF: "type first rest subject predicate object value reifies language direction",
    RDFS: "subClassOf subPropertyOf domain range label comment seeAlso isDefinedBy member",
    OWL: (
        "allValuesFrom annotatedProperty annotatedSource annotatedTarget assertionProperty "
        "backwardCompatibleWith cardinality complementOf datatypeComplementOf deprecated "
        "differentFrom disjointUnionOf disjointWith distinctMembers equivalentClass "
        "equivalentProperty hasKey hasSelf hasValue imports incompatibleWith intersectionOf "
        "inverseOf maxCardinality maxQualifiedCardinality members minCardinality "
        "minQualifiedCardinality onClass onDataRange onDatatype oneOf onProperties onProperty "
        "priorVersion propertyChainAxiom propertyDisjointWith qualifiedCardinality sameAs "
        "someValuesFrom sourceIndividual targetIndividual targetValue unionOf versionInfo "
        "versionIRI withRestrictions topObjectProperty topDataProperty bottomObjectProperty "
        "bottomDataProperty"
    ),
}
_IRIS = {
    name.lower(): f"<{namespace}{name}>"
    for namespace, names in _PROPERTIES.items()
    for name in names.split()
}
# Also with https, or without the #.
_BUILT_IN = re.compile(
    r"<https?://(?:www\.)?w3\.org/[\d/]+(?:-rdf-syntax-ns|rdf-schema|owl)[#/]?(\w+)>"
)


def warn_of_misspellings(ontology: Ontology, name: str) -> None:
    for found in filter(None, map(_BUILT_IN.fullmatch, ontology.predicates)):
        typed, word = found[0], found[1].lower()
        if _IRIS.get(word) != typed and (
            close := difflib.get_close_matches(word, _IRIS, n=1, cutoff=0.7)
        ):
            triples = counted(ontology.rows(typed).height, "triple")
            warn(
                f"{name}: {typed}, in {triples}, means nothing in OWL. Did you mean "
                f"{_IRIS[close[0]]}?"
            )
