"""A little data, and short ways to ask about it."""

import pyoxigraph as ox

from owlnets.network.vocabulary import OWL, PREDICTED_BY, RUN_PREFIX

EX = "http://example.org/"
RUN = f"{RUN_PREFIX}1"
PREFIXES = f"PREFIX : <{EX}> PREFIX owl: <{OWL}>\n"
# Made up, in the shape of Wikidata: two diseases, their genes, and a drug.
WIKIDATA = """
PREFIX wd: <http://www.wikidata.org/entity/> PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX schema: <http://schema.org/>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
wd:Q1 wdt:P2293 wd:Q11, wd:Q12 ; wdt:P2176 wd:Q21 ; rdfs:label "gout"@en, "Gicht"@de ;
    skos:altLabel "podagra"@en, "gouty arthritis"@en, "Zipperlein"@de .
wd:Q2 wdt:P2293 wd:Q12, wd:Q13 ; rdfs:label "asthma"@en ;
    schema:description "disease of the airways"@en .
wd:Q11 rdfs:label "ABCG2"@mul, "ABCG2 gene"@en . wd:Q12 rdfs:label "IL33"@en .
wd:Q21 rdfs:label "allopurinol"@en .
"""


def predicted(subject, predicate, object_):
    """One triple with its mark, as Turtle."""
    return (
        f"{subject} {predicate} {object_} . [] a owl:Axiom ; owl:annotatedSource {subject} ; "
        f"owl:annotatedProperty {predicate} ; owl:annotatedTarget {object_} ; <{PREDICTED_BY}> "
        f"<{RUN}> ."
    )


def run_of(*triple):
    return f"<{RUN}> {{ {predicted(*triple)} }}"


def store_of(trig):
    store = ox.Store()
    store.load(PREFIXES + trig, ox.RdfFormat.TRIG)
    return store


def pairs(source, predicate=":p", subject="?s", dataset=""):
    """The matches of one pattern, as 'ab' for `:a :p :b`, sorted and with any repeats."""
    rows = source.select(f"{PREFIXES} SELECT ?s ?o {dataset} {{ {subject} {predicate} ?o }}").rows()
    return sorted("".join(term[len(EX) + 1 : -1] for term in row if term) for row in rows)
