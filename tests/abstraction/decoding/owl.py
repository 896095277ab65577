"""Short ways to write OWL in Turtle, and to read a decoded network."""

import owlnets

EX = "http://example.org/"
PROLOGUE = f"""@prefix : <{EX}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
"""


def restriction(relation, rest):
    return f"[ a owl:Restriction ; owl:onProperty {relation} ; {rest} ]"


def some(relation, filler):
    return restriction(relation, f"owl:someValuesFrom {filler}")


def only(relation, filler):
    return restriction(relation, f"owl:allValuesFrom {filler}")


def value(relation, individual):
    return restriction(relation, f"owl:hasValue {individual}")


def has_self(relation):
    return restriction(relation, "owl:hasSelf true")


def count(relation, bound, number, filler):
    predicate = "qualifiedCardinality" if bound == "exactly" else f"{bound}QualifiedCardinality"
    return restriction(
        relation, f'owl:{predicate} "{number}"^^xsd:nonNegativeInteger ; owl:onClass {filler}'
    )


def inverse(relation):
    return f"[ owl:inverseOf {relation} ]"


def both(*members):
    return f"[ a owl:Class ; owl:intersectionOf ( {' '.join(members)} ) ]"


def either(*members):
    return f"[ a owl:Class ; owl:unionOf ( {' '.join(members)} ) ]"


def one_of(*members):
    return f"[ a owl:Class ; owl:oneOf ( {' '.join(members)} ) ]"


def negated(member):
    return f"[ a owl:Class ; owl:complementOf {member} ]"


def sub(left, right):
    return f"{left} rdfs:subClassOf {right} .\n"


def same(left, right):
    return f"{left} owl:equivalentClass {right} .\n"


def decoded(folder, turtle, **options):
    path = folder / "ontology.ttl"
    path.write_text(PROLOGUE + turtle, "utf-8")
    return owlnets.decode(path, **options)


def edges(network):
    """Each edge as 'A r some B'."""
    rows = network.edges.select("source", "edge_type", "target").rows()
    return {" ".join(row).replace(EX, "") for row in rows}


def outcomes(network):
    return {
        (line["axiom"], line["outcome"], line["reason"]): line["count"]
        for line in network.about["axioms"]
    }
