"""A network built by hand, with one edge type for each shape of template."""

import polars as pl
import pyoxigraph as ox
import rdflib

from owlnets.network import EdgeType, Links, Network, Template
from owlnets.network.vocabulary import OWLNETS, STANDARD_PREFIXES

EX = "http://example.org/"
PREFIXES = {**STANDARD_PREFIXES, "ex": EX, "owlnets": OWLNETS}
PROLOGUE = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in PREFIXES.items())


def template(*triples):
    def term(word):
        prefix, _, local = word.partition(":")
        return f"<{PREFIXES[prefix]}{local}>" if prefix in PREFIXES else word

    return Template(tuple(tuple(map(term, triple.split())) for triple in triples))


def some(node, relation, filler):
    return f"{node} owl:onProperty {relation}", f"{node} owl:someValuesFrom {filler}"


TYPES = [
    EdgeType(
        "targets",
        "drug",
        "protein",
        EX + "targets",
        template=template("?source rdfs:subClassOf _:r", *some("_:r", "ex:targets", "?target")),
    ),
    EdgeType(
        "regulates",
        "protein",
        "protein",
        template=template("?source rdfs:subClassOf _:r", *some("_:r", "?relation", "?target")),
    ),
    EdgeType(
        "is-a",
        "drug",
        "drug",
        PREFIXES["rdfs"] + "subClassOf",
        template=template("?source rdfs:subClassOf ?target"),
    ),
    EdgeType(
        "treats", "drug", "disease", EX + "treats", template=template("?source ex:treats ?target")
    ),
    EdgeType(
        "meets",
        "protein",
        "disease",
        EX + "involves",
        two_way=True,
        derived_name="meets",
        template=template(
            "?event rdfs:subClassOf _:a",
            "?event rdfs:subClassOf ?b",
            *some("_:a", "ex:involves", "?form"),
            "?form rdfs:subClassOf ?source",
            *some("?b", "ex:involves", "?target"),
        ),
    ),
    EdgeType(
        "report",
        "disease",
        "drug",
        EX + "blames",
        template=template("_:x ex:of ?source", "_:x ex:blames ?target"),
    ),
    EdgeType(
        "either",
        "disease",
        "disease",
        EX + "near",
        unwritable="its path has the alternative ex:near|ex:like",
    ),
]
EDGES = [
    ("aspirin", "targets", "cox1", "targets"),
    ("ibuprofen", "targets", "cox2", "targets"),
    ("cox1", "activates", "cox2", "regulates"),
    ("cox2", "inhibits", "cox1", "regulates"),
    ("aspirin", None, "nsaid", "is-a"),
    ("aspirin", "treats", "pain", "treats"),
    ("cox1", "involves", "fever", "meets"),
    ("fever", "blames", "nsaid", "report"),
    ("pain", "near", "fever", "either"),
]


def network():
    rows = [
        (EX + s, EX + p if p else PREFIXES["rdfs"] + "subClassOf", EX + o, kind)
        for s, p, o, kind in EDGES
    ]
    edges = pl.DataFrame(rows, schema=["source", "relation", "target", "edge_type"], orient="row")
    nodes = pl.DataFrame(
        {"iri": [EX + "cox1", EX + "cox2"], "label": ["Cyclooxygenase 1", "Cyclooxygenase 2"]}
    )
    return Network(
        edges,
        nodes,
        TYPES,
        prefixes={"ex": EX},
        relation_labels={EX + "inhibits": "directly inhibits"},
    )


def links(*rows, method="katz"):
    """Each row is "source target edge_type [relation]", best first."""
    words = [[*row.split(), None][:4] for row in rows]
    table = pl.DataFrame(
        words,
        schema=dict.fromkeys(["source", "target", "edge_type", "relation"], pl.String),
        orient="row",
    )
    scores = pl.Series([1 / 2**rank for rank in range(1, len(rows) + 1)])
    iris = [(EX + pl.col(name)).alias(name) for name in ("source", "target", "relation")]
    return Links(table.with_columns(*iris, score=scores, method=pl.lit(method)), {"beta": 0.001})


def one_of_each():
    return links(
        "aspirin cox2 targets",
        "cox1 cox1 regulates inhibits",
        "ibuprofen nsaid is-a",
        "ibuprofen pain treats",
        "cox2 pain meets",
        "pain aspirin report",
    )


def store_of(turtle):
    store = ox.Store()
    store.load(PROLOGUE + turtle, ox.RdfFormat.TURTLE)
    return store


def graph_of(turtle):
    return rdflib.Graph().parse(data=PROLOGUE + turtle, format="turtle")


KB = f"""{PROLOGUE}
    ex:aspirin a owl:Class ; rdfs:label "Aspirin"@en ; ex:treats ex:pain ;
        rdfs:subClassOf [ a owl:Restriction ; owl:onProperty ex:targets ;
            owl:someValuesFrom ex:cox1 ] .
    ex:targets a owl:ObjectProperty . ex:ibuprofen a owl:Class . ex:nsaid a owl:Class .
    ex:cox2 a owl:Class ."""
