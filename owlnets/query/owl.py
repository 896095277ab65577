"""The OWL vocabulary that a query graph is read by, as terms."""

from owlnets.network import vocabulary
from owlnets.network.vocabulary import OWL, RDF, RDFS


def owl(name: str) -> str:
    return f"<{OWL}{name}>"


TYPE, FIRST, REST, NIL = (f"<{RDF}{name}>" for name in ("type", "first", "rest", "nil"))
SUBCLASS_OF = f"<{RDFS}subClassOf>"
CLASS, RESTRICTION, ON_PROPERTY, ON_CLASS = map(owl, ("Class", "Restriction", "onProperty", "onClass"))
COMPLEMENT_OF = owl("complementOf")

DENOTES = f"<{vocabulary.DENOTES}>"
LABELS = tuple(f"<{iri}>" for iri in vocabulary.LABEL_PREDICATES)
IDENTIFIERS = tuple(f"<{iri}>" for iri in vocabulary.IDENTIFIER_PREDICATES)

# From a restriction to its filler. With owl:onClass, the cardinality gives the quantifier.
FILLERS = {owl("someValuesFrom"): "some", owl("allValuesFrom"): "only", owl("hasValue"): "value", ON_CLASS: "count"}
QUALIFIED_COUNTS = {
    owl("qualifiedCardinality"): "exactly",
    owl("minQualifiedCardinality"): "min",
    owl("maxQualifiedCardinality"): "max",
}
# OWL 1.1 files put these beside owl:onClass.
COUNTS = QUALIFIED_COUNTS | {owl("cardinality"): "exactly", owl("minCardinality"): "min", owl("maxCardinality"): "max"}
OF_RESTRICTION = {ON_PROPERTY, owl("hasSelf"), owl("onDataRange"), *FILLERS, *COUNTS}

# Other predicates past which an edge no longer says that its relation holds.
CONNECTIVES = {
    COMPLEMENT_OF: "not",
    owl("targetIndividual"): "not",
    owl("disjointWith"): "disjoint",
    owl("propertyDisjointWith"): "disjoint",
    owl("differentFrom"): "disjoint",
    owl("unionOf"): "union",
    owl("disjointUnionOf"): "union",
    owl("oneOf"): "union",
}
CLASS_LISTS = {owl("intersectionOf"), owl("unionOf"), owl("disjointUnionOf")}
OF_CLASS_EXPRESSION = {COMPLEMENT_OF, owl("oneOf"), owl("intersectionOf"), owl("unionOf")}
