"""The terms that write-back writes, in N-Triples syntax."""

from pyoxigraph import Literal

from owlnets.network.owl_types import CLASS_FILLERS, CLASS_OPERATORS
from owlnets.network.vocabulary import (
    DCTERMS,
    OBO_IN_OWL,
    OWL,
    OWLNETS,
    PREDICTED_BY,
    PROMOTED_AT,
    PROV,
    RDF,
    RDFS,
    XSD,
    owl,
    rdf,
)

# Version 1 has an ontology header in its graph, and leaves the PROV terms undeclared.
FORMAT_VERSION = 2


def prov(name: str) -> str:
    return f"<{PROV}{name}>"


def ours(name: str) -> str:
    return f"<{OWLNETS}{name}>"


def text(value: str) -> str:
    return str(Literal(value))


def typed(value: object, datatype: str) -> str:
    return f'"{value}"^^<{XSD}{datatype}>'


BUILT_IN = tuple(f"<{namespace}" for namespace in (OWL, RDF, RDFS, XSD))
TYPE = rdf("type")
MARK = f"<{PREDICTED_BY}>"
# Plain names such as "score" would take the place of a user's own properties among owlready2's
# attributes.
SCORE, METHOD = ours("predictionScore"), ours("predictionMethod")
FORMAT, LINK_COUNT = ours("formatVersion"), ours("linkCount")
VERSION, PARAMETERS, QUERY = ours("owlnetsVersion"), ours("runParameters"), ours("runQuery")
TRIPLE_COUNT = ours("tripleCount")
STARTED, ENDED = prov("startedAtTime"), prov("endedAtTime")
# A promotion is among the facts, where PROV's individuals would pass for data.
PROMOTION_STARTED, PROMOTION_ENDED = f"<{PROMOTED_AT}>", ours("completedAt")
REVIEWER, REFERENCE = f"<{DCTERMS}contributor>", f"<{OBO_IN_OWL}source>"

# These build an expression and state nothing, so OWL has no axiom on them.
BUILDERS = frozenset(
    {
        *CLASS_FILLERS,
        *CLASS_OPERATORS,
        *map(owl, ("onProperty", "hasValue", "hasSelf", "cardinality", "qualifiedCardinality")),
        *(
            owl(f"{bound}{kind}Cardinality")
            for bound in ("min", "max")
            for kind in ("", "Qualified")
        ),
        rdf("first"),
        rdf("rest"),
    }
)
