"""The `rdf:type` triples that OWL needs on a template's inner nodes, and that queries leave out."""

from owlnets.network.edge_types import Template, Triple
from owlnets.network.vocabulary import owl, rdf, rdfs

CLASS_AXIOMS = frozenset({rdfs("subClassOf"), owl("equivalentClass"), owl("disjointWith")})
CLASS_FILLERS = frozenset({owl("someValuesFrom"), owl("allValuesFrom"), owl("onClass")})
CLASS_OPERATORS = frozenset(
    {owl("intersectionOf"), owl("unionOf"), owl("complementOf"), owl("oneOf")}
)

_TYPE = rdf("type")
_ONLY_ON_RESTRICTIONS = {
    *CLASS_FILLERS,
    *map(owl, ("onProperty", "hasValue", "hasSelf", "onDataRange")),
    *map(owl, ("cardinality", "minCardinality", "maxCardinality")),
    *map(owl, ("qualifiedCardinality", "minQualifiedCardinality", "maxQualifiedCardinality")),
}


def inner_node_types(template: Template) -> list[Triple]:
    """A type for each inner node that is a restriction or a class."""
    restrictions = {
        s
        for s, p, o in template.triples
        if p in _ONLY_ON_RESTRICTIONS or (p, o) == (_TYPE, owl("Restriction"))
    }
    expressions = {s for s, p, _ in template.triples if p in CLASS_OPERATORS}
    typed = restrictions | expressions | classes(template)
    return [
        (node, _TYPE, owl("Restriction" if node in restrictions else "Class"))
        for node in template.inner_nodes
        if node in typed
    ]


def classes(template: Template) -> set[str]:
    """The terms that stand where only a class can."""
    subjects = {s for s, p, _ in template.triples if p in CLASS_AXIOMS}
    to_classes = CLASS_AXIOMS | CLASS_FILLERS | {_TYPE}
    return subjects | {o for _, p, o in template.triples if p in to_classes}
