"""The same random links, stated in many styles. Each style says which pairs it holds."""

import random
from string import Template

PREFIXES = """
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix ex: <http://example.org/> .
@prefix v: <http://example.org/vocabulary#> .
"""
GENES = 'ex:a$n a v:Gene ; rdfs:label "gene $n" .'
DISEASES = 'ex:b$n a v:Disease ; rdfs:label "disease $n" .'
CLASSES = (
    'ex:a$n a owl:Class ; rdfs:subClassOf v:Gene ; rdfs:label "gene $n" .',
    'ex:b$n a owl:Class ; rdfs:subClassOf v:Disease ; rdfs:label "disease $n" .',
)
SOME = "[ a owl:Restriction ; owl:onProperty v:{} ; owl:someValuesFrom {} ]".format

# A link runs from $a to $b, or between $a and $c. $n numbers it, and $k is 0, 1 or 2.
STYLES = {
    "plain": ("$a v:causes $b . $a v:p7 ex:human ; v:p8 <http://db.example/$i> .",),
    "no names": ("$a v:likes $b .", "", ""),
    "reified": (
        "[] a rdf:Statement ; rdf:subject $a ; rdf:predicate v:r$k ; rdf:object $b ; v:by ex:u$k .",
    ),
    "associations with identifiers": (
        '<urn:uuid:$n> v:id "u$n" ; v:subject $a ; v:predicate v:causes ; v:object $b ; '
        "v:publications ex:paper$m ; v:frequency ex:f$k .",
    ),
    "associations with labels": (
        'ex:x$n a v:C00$k ; rdfs:label "Association $n" ; v:P001 $a , $b ; v:P002 ex:db$k .',
    ),
    "numbered vocabulary": (
        "ex:x$n a v:C3 ; v:p101 $a ; v:p102 $b ; v:p103 ex:db$k ; v:p104 0.$k .",
        'ex:a$n a v:C1 ; v:p100 "Alpha $n" .',
        'ex:b$n a v:C2 ; v:p100 "Beta $n" .',
    ),
    "n-ary, in German": (
        "$a v:hatIndikation [ a v:Indikation ; v:krankheit $b ; v:quelle ex:q$k ; v:dosis $k ] .",
        'ex:a$n a v:Wirkstoff ; v:bezeichnung "Mittel $n" .',
        'ex:b$n a v:Krankheit ; v:bezeichnung "Leiden $n" .',
    ),
    "observations": (
        "ex:x$n a v:Observation ; v:area $a ; v:crop $b ; v:period ex:y$k ; v:unit ex:tonne .",
    ),
    "nested records": (
        "ex:x$n a v:Condition ; v:patient [ v:link $a ] ; v:code [ v:coding [ v:concept $b ] ] .",
    ),
    "singleton properties": ("$a v:causes$n $b . v:causes$n rdf:singletonPropertyOf v:causes .",),
    "sequences": ("$a v:steps [ a rdf:Seq ; rdf:_1$k $b ] .",),
    "lists": ("ex:x$n a v:Complex ; v:members ( $a $c ) .",),
    "meeting": ("$a v:takesPartIn ex:x$n . $c v:takesPartIn ex:x$n . ex:x$n a v:Encounter .",),
    "parties with roles": (
        "ex:x$n a v:Deal ; v:party [ v:who $a ; v:as v:Buyer ] , [ v:who $c ; v:as v:Seller ] .",
    ),
    "individuals of classes": (
        "ex:x$n a $a ; v:causes ex:y$n . ex:y$n a $b .",
        *CLASSES,
    ),
    "helper classes": (
        f"ex:x$n rdfs:subClassOf $a , {SOME('causes', 'ex:y$n')} . ex:y$n rdfs:subClassOf $b .",
        *CLASSES,
    ),
    "nested class expressions": (
        "$a rdfs:subClassOf "
        + SOME("hasPart", f"[ owl:intersectionOf ( v:Q$k {SOME('in', '$b')} ) ]")
        + " .",
        *CLASSES,
    ),
    "labelled interactions": (
        'ex:x$n rdfs:label "gene $i with gene $j" ; '
        f"rdfs:subClassOf v:Pairing , {SOME('side', '$a')} , {SOME('side', '$c')} .",
        *CLASSES,
    ),
}


def written(style, size=30):
    """Turtle in this style, and the pairs of IRIs that it links, each as a set."""
    link, first, second = (*STYLES[style], GENES, DISEASES)[:3]
    chance = random.Random(0)
    other = "a" if "$c" in link else "b"
    numbers = sorted({tuple(sorted(chance.sample(range(size), 2))) for _ in range(2 * size)})
    lines = [Template(each).substitute(n=n) for each in (first, second) for n in range(size)]
    for n, (i, j) in enumerate(numbers):
        ends = {"a": f"ex:a{i}", "b": f"ex:b{j}", "c": f"ex:a{j}"}
        details = {"k": chance.randrange(3), "m": chance.randrange(40)}
        lines.append(Template(link).substitute(ends | details, n=n, i=i, j=j))
    pairs = {frozenset((f"a{i}", f"{other}{j}")) for i, j in numbers}
    return PREFIXES + "\n".join(lines), pairs


def saved(folder, turtle):
    path = folder / "kb.ttl"
    path.write_text(turtle if "@prefix" in turtle else PREFIXES + turtle, "utf-8")
    return path


def local(iri):
    return iri.replace("#", "/").rpartition("/")[2]


def pairs_of(network):
    return {frozenset(map(local, pair)) for pair in network.edges.select("source", "target").rows()}
