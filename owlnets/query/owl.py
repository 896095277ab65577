"""The OWL vocabulary that the analysis knows, as N-Triples terms."""

from owlnets.network import vocabulary
from owlnets.network.direction import REIFICATIONS
from owlnets.network.vocabulary import OBO, OBO_IN_OWL, RDFS, SKOS, owl, rdf, rdfs

TYPE, FIRST, REST, NIL = map(rdf, ("type", "first", "rest", "nil"))
SUBCLASS_OF = rdfs("subClassOf")
CLASS, RESTRICTION, ON_PROPERTY, ON_CLASS = map(
    owl, ("Class", "Restriction", "onProperty", "onClass")
)
COMPLEMENT_OF, INVERSE_OF = owl("complementOf"), owl("inverseOf")
NAMING_A_PROPERTY = {ON_PROPERTY, *(name for each in REIFICATIONS for name in each.predicates)}
BETWEEN_PROPERTIES = {f"<{RDFS}subPropertyOf>", owl("equivalentProperty"), INVERSE_OF}

DENOTES = f"<{vocabulary.DENOTES}>"
LABELS = tuple(f"<{iri}>" for iri in vocabulary.LABEL_PREDICATES)
IDENTIFIERS = tuple(f"<{iri}>" for iri in vocabulary.IDENTIFIER_PREDICATES)
# Definitions, synonyms and the like: their values are known to be literals before any data is seen.
NOTES = {
    f"<{RDFS}comment>",
    f"<{OBO}IAO_0000115>",
    owl("deprecated"),
    *(f"<{SKOS}{name}>" for name in ("altLabel", "hiddenLabel", "definition")),
    *(f"<{OBO_IN_OWL}has{scope}Synonym>" for scope in ("Exact", "Broad", "Narrow", "Related")),
    f"<{OBO_IN_OWL}hasOBONamespace>",
}

# The predicates from a restriction to its filler, each with its quantifier. For owl:onClass, the
# restriction's cardinality gives the quantifier.
FILLERS = {
    owl("someValuesFrom"): "some",
    owl("allValuesFrom"): "only",
    owl("hasValue"): "value",
    ON_CLASS: "count",
}
UNCOUNTED = FILLERS.keys() - {ON_CLASS}
QUALIFIED_COUNTS = {
    owl("qualifiedCardinality"): "exactly",
    owl("minQualifiedCardinality"): "min",
    owl("maxQualifiedCardinality"): "max",
}
# OWL 1.1 files put these beside owl:onClass.
COUNTS = QUALIFIED_COUNTS | {
    owl("cardinality"): "exactly",
    owl("minCardinality"): "min",
    owl("maxCardinality"): "max",
}
OF_RESTRICTION = {ON_PROPERTY, owl("hasSelf"), owl("onDataRange"), *FILLERS, *COUNTS}

# An edge whose path has one of these predicates does not assert its relation. Each has the
# quantifier that it gives.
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
# The predicates and types of a list whose members are pairwise disjoint or different.
DISJOINT_LISTS = {
    owl(name) for name in ("members", "distinctMembers", "AllDisjointClasses", "AllDifferent")
}
CLASS_LISTS = {owl("intersectionOf"), owl("unionOf"), owl("disjointUnionOf")}
OF_CLASS_EXPRESSION = {COMPLEMENT_OF, owl("oneOf"), owl("intersectionOf"), owl("unionOf")}


def marks_restriction(predicate: object, object_: str) -> bool:
    """A restriction is known by its OWL predicates, since queries often leave out its type."""
    return predicate in OF_RESTRICTION or (predicate, object_) == (TYPE, RESTRICTION)
