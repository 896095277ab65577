"""The IRIs that several parts of owlnets must agree on."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
PROV = "http://www.w3.org/ns/prov#"
DCTERMS = "http://purl.org/dc/terms/"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
OWLNETS = "urn:owlnets:vocabulary#"

STANDARD_PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "skos": SKOS,
    "obo": OBO,
    "oboInOwl": OBO_IN_OWL,
}

SUBCLASS_OF = RDFS + "subClassOf"
DENOTES = OBO + "IAO_0000219"
# In order of preference.
LABEL_PREDICATES = (
    RDFS + "label",
    SKOS + "prefLabel",
    "http://schema.org/name",
    "https://schema.org/name",
    "http://xmlns.com/foaf/0.1/name",
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
)
IDENTIFIER_PREDICATES = (
    OBO_IN_OWL + "id",
    SKOS + "notation",
    "http://purl.org/dc/terms/identifier",
    "http://purl.org/dc/elements/1.1/identifier",
)

# The relation of an edge in a plain list, which names none.
LINKED_TO = OWLNETS + "linkedTo"
SIMILAR_TO = OWLNETS + "similarTo"

# The mark of a prediction; its object is the run. A triple is predicted when its subject carries
# the mark (a minted node), when an owl:Axiom that carries the mark annotates it, or when it hangs
# from such a triple by blank nodes. A mark speaks only of its own graph or file, and a triple that
# an unmarked owl:Axiom annotates too is a fact.
PREDICTED_BY = OWLNETS + "predictedBy"
# Every run has one.
RUN_VERSION = OWLNETS + "owlnetsVersion"
# A run whose links were all asserted when it was written has no mark.
SIGNS_OF_RUNS = (PREDICTED_BY, RUN_VERSION)
# A run's IRI, which also names its graph, is this followed by a hash.
RUN_PREFIX = "urn:owlnets:run:"
# The same for a run of promoted links. Its graph holds facts, and has no sign of a run.
PROMOTION_PREFIX = "urn:owlnets:promotion:"
PROMOTED_AT = OWLNETS + "promotedAt"
MINTED_PREFIX = "urn:owlnets:node:"
DERIVED_RELATION_PREFIX = "urn:owlnets:relation:"


def owl(name: str) -> str:
    """The term in N-Triples syntax, as are those of `rdfs` and `rdf`."""
    return f"<{OWL}{name}>"


def rdfs(name: str) -> str:
    return f"<{RDFS}{name}>"


def rdf(name: str) -> str:
    return f"<{RDF}{name}>"
