import pyoxigraph
import pytest
import rdflib

import owlnets
from owlnets.errors import OwlnetsWarning
from tests.abstraction.decoding.owl import (
    EX,
    both,
    count,
    decoded,
    edges,
    either,
    has_self,
    inverse,
    negated,
    one_of,
    only,
    outcomes,
    restriction,
    same,
    some,
    sub,
    value,
)
from tests.needs import FIXTURES

R, S = ":r", ":s"

# The axioms, the edges that they entail, and the further edges that `keep="all"` marks.
CASES = {
    "a union filler is no fact, and points to its members": (
        sub(":A", some(R, either(":B", ":C"))),
        [],
        ["A r possibly B", "A r possibly C"],
    ),
    "a union superclass gives no subclass edge": (
        sub(":A", either(":B", ":C")),
        [],
        ["A subclass of possibly B", "A subclass of possibly C"],
    ),
    "a nested restriction keeps the outer one": (
        sub(":A", some(R, both(":B", some(S, ":C")))),
        ["A r some B", "A r some s some C"],
        [],
    ),
    "only and exactly 0 are not positive": (
        sub(":A", only(R, ":B")) + sub(":A", count(S, "exactly", 0, ":C")),
        [],
        ["A r only B", "A s max 0 C"],
    ),
    "a complement spares the other edges": (
        sub(":A", both(":B", negated(":C"), some(R, ":D"))),
        ["A subclass of B", "A r some D"],
        ["A disjoint with C"],
    ),
    "two relations to one filler are two edges": (
        sub(":A", both(some(R, ":B"), some(S, ":B"))),
        ["A r some B", "A s some B"],
        [],
    ),
    "named equivalents are each other's subclass": (
        same(":A", ":B"),
        ["A subclass of B", "B subclass of A"],
        [],
    ),
    "the members of an equivalent union are subclasses": (
        same(":A", either(":B", some(R, ":C"))),
        ["B subclass of A"],
        ["A subclass of possibly B", "A r possibly C"],
    ),
    "an equivalence may start with the expression": (same(some(R, ":B"), ":A"), ["A r some B"], []),
    "a union on the left speaks of each member": (
        sub(either(":A", ":B"), some(R, ":C")),
        ["A r some C", "B r some C"],
        [],
    ),
    "an intersection on the left speaks of no member": (sub(both(":A", ":B"), ":C"), [], []),
    "an OWL 1 definition": (
        f":A owl:intersectionOf ( :B {some(R, ':C')} ) .",
        ["A subclass of B", "A r some C"],
        [],
    ),
    "a restriction with an IRI": (
        sub(":A", ":x") + ":x owl:onProperty :r ; owl:someValuesFrom :B .",
        ["A r some B"],
        [],
    ),
    "a restriction that two axioms share": (
        sub(":A", "_:x")
        + sub(":B", both(":D", "_:x"))
        + "_:x owl:onProperty :r ; owl:someValuesFrom :C .",
        ["A r some C", "B r some C", "B subclass of D"],
        [],
    ),
    "a disjoint union": (
        ":A owl:disjointUnionOf ( :B :C ) .",
        ["B subclass of A", "C subclass of A"],
        [
            "A subclass of possibly B",
            "A subclass of possibly C",
            "B disjoint with C",
            "C disjoint with B",
        ],
    ),
    "value and Self": (
        sub(":A", value(R, ":i")) + sub(":A", has_self(S)),
        ["A r value i", "A s self A"],
        [],
    ),
    "cardinalities": (
        "".join(
            sub(":A", count(R, *each))
            for each in [("min", 2, ":B"), ("exactly", 1, ":C"), ("min", 0, ":D"), ("max", 3, ":E")]
        ),
        ["A r min 2 B", "A r exactly 1 C"],
        ["A r max 3 E"],
    ),
    "exactly one of an intersection is at least one of each part": (
        sub(":A", count(R, "exactly", 1, both(":B", ":C"))),
        ["A r min 1 B", "A r min 1 C"],
        [],
    ),
    "an unnamed inverse does not turn the edge round": (
        sub(":A", some(inverse(R), ":B")),
        ["A inverse r some B"],
        [],
    ),
    "a named inverse stands in": (
        sub(":A", some(inverse(R), ":B")) + ":s owl:inverseOf :r .",
        ["A s some B"],
        [],
    ),
    "nothing under only is a fact": (
        sub(":A", only(R, both(":B", some(S, ":C")))),
        [],
        ["A r only B"],
    ),
    "a negated union denies each member": (
        sub(":A", negated(some(R, either(":B", ":C")))),
        [],
        ["A not r some B", "A not r some C"],
    ),
    "a negated intersection denies no member": (
        sub(":A", negated(some(R, both(":B", ":C")))),
        [],
        [],
    ),
    "data values are no nodes": (
        sub(":A", some(R, "xsd:int"))
        + sub(":A", value(S, "3"))
        + sub(":A", some(R, ":T"))
        + ":T a rdfs:Datatype .",
        [],
        [],
    ),
    "assertions": (
        f":i a :A, {some(R, ':B')}, {value(inverse(S), ':j')} ; :r :j ; owl:sameAs :k .",
        [
            "i instance of A",
            "i individual r some B",
            "j s i",
            "i r j",
            "i same as k",
            "k same as i",
        ],
        [],
    ),
    "an enumeration gives instances": (
        same(":A", one_of(":i", ":j")),
        ["i instance of A", "j instance of A"],
        ["A subclass of one of i", "A subclass of one of j"],
    ),
    "annotations are not assertions": (
        ":note a owl:AnnotationProperty . :A a owl:Class ; :undeclared :B . :i :note :j ; "
        "oio:inSubset :k .",
        [],
        [],
    ),
    "a negative assertion": (
        "[] a owl:NegativePropertyAssertion ; owl:sourceIndividual :i ;"
        " owl:assertionProperty :r ; owl:targetIndividual :j .",
        [],
        ["i individual not r value j"],
    ),
    "domains, ranges and disjoint groups": (
        ":r rdfs:domain :A ; rdfs:range :B . [] a owl:AllDisjointClasses ; owl:members ( :A :B ) .",
        [],
        ["r domain A", "r range B", "A disjoint with B", "B disjoint with A"],
    ),
}


@pytest.mark.filterwarnings("ignore:.*no class and no individual")
@pytest.mark.parametrize("case", CASES)
def test_edges_of(case, tmp_path):
    turtle, facts, marked = CASES[case]
    assert edges(decoded(tmp_path, turtle)) == set(facts)
    everything = decoded(tmp_path, turtle, keep="all")
    assert edges(everything) == {*facts, *marked}
    assert everything.facts().height == len(facts)


def test_a_chain_names_its_steps_and_is_no_statement(tmp_path):
    (kind,) = decoded(tmp_path, sub(":A", some(R, some(S, ":B")))).edge_types.values()
    assert (kind.relation, kind.derived_name) == (f"{EX}r / {EX}s", "r some s some")


def test_properties_with_one_label_keep_their_edge_types_apart(tmp_path):
    turtle = (
        sub(":A", some(R, ":B"))
        + sub(":A", some(S, ":B"))
        + ':r rdfs:label "in" . :s rdfs:label "in" .'
    )
    assert {kind.relation for kind in decoded(tmp_path, turtle).edge_types.values()} == {
        EX + "r",
        EX + "s",
    }


def test_the_summary_counts_each_axiom_once(tmp_path):
    turtle = (
        2 * sub(":A", ":B")
        + sub(":A", both(":C", only(R, ":D")))
        + sub(":A", ":Old")
        + sub(some(R, ":A"), ":B")
        + ":Old owl:deprecated true . :r a owl:TransitiveProperty ."
        + ' :age a owl:DatatypeProperty . :i :age 3 ; rdfs:label "i" .'
    )
    network = decoded(tmp_path, turtle)
    assert outcomes(network) == {
        ("subclass", "decoded", None): 1,
        ("subclass", "decoded in part", "not a plain fact; add --keep only"): 1,
        ("subclass", "skipped", "about a deprecated term"): 1,
        ("subclass", "skipped", "says nothing of any one named class"): 1,
        ("transitive property", "skipped", "about properties; --entailed uses it"): 1,
        ("data assertion", "skipped", "about data values"): 1,
    }
    assert network.about["deprecated_terms"] == 1
    assert network.nodes["iri"].to_list() == [EX + name for name in "ABC"]


def chained(size, link):
    return sub(":A", "_:n0") + "".join(link(f"_:n{n}", f"_:n{n + 1}") for n in range(size))


MALFORMED = {
    "a list that loops": sub(":A", "[ owl:intersectionOf _:l ]")
    + "_:l rdf:first :B ; rdf:rest _:l .",
    "a list with a missing": sub(":A", "[ owl:intersectionOf [ rdf:first :B ] ]"),
    "missing or repeated part": sub(
        ":A", "[ owl:unionOf [ rdf:first :B, :C ; rdf:rest rdf:nil ] ]"
    ),
    "contains itself": sub(":A", "_:x") + "_:x owl:onProperty :r ; owl:someValuesFrom _:x .",
    "without exactly one property": sub(":A", "[ a owl:Restriction ; owl:someValuesFrom :B ]"),
    "exactly one property": sub(":A", some(":r, :s", ":B")),
    "without a filler": sub(":A", "[ owl:onProperty :r ]"),
    "or a number": sub(":A", restriction(R, 'owl:minQualifiedCardinality "many" ; owl:onClass :B')),
    "not a class expression": sub(":A", '"text"'),
    "nested past the limit": chained(
        5000, lambda outer, inner: f"{outer} owl:onProperty :r ; owl:someValuesFrom {inner} ."
    ),
    "expands past the limit": chained(
        30,
        lambda outer, inner: f"{outer} owl:intersectionOf ( {some(R, inner)} {some(S, inner)} ) .",
    )
    + "_:n30 owl:intersectionOf ( :B ) .",
}


@pytest.mark.parametrize("cause", MALFORMED)
def test_a_malformed_axiom_is_reported_and_the_rest_decoded(cause, tmp_path):
    with pytest.warns(OwlnetsWarning, match=f"{cause}.*on {EX}A"):
        network = decoded(
            tmp_path, MALFORMED[cause] + sub(":A", some(S, ":D")), keep="all", entailed=True
        )
    assert edges(network) == {"A s some D"}


def test_a_long_list_is_not_deep(tmp_path):
    assert decoded(tmp_path, sub(":A", both(*(f":B{n}" for n in range(5000))))).edges.height == 5000


def test_an_empty_ontology_is_an_empty_network(tmp_path):
    with pytest.warns(OwlnetsWarning, match="no class and no individual"):
        network = decoded(tmp_path, "", keep="all", prune=True, inverses=True)
    assert str(network) == "0 nodes, 0 edges, 0 edge types"


def test_every_kind_of_source_gives_the_same_network():
    path, store = FIXTURES / "plant-anatomy.ttl", pyoxigraph.Store()
    store.load(path=path)
    expected = owlnets.decode(path, keep="all")
    assert (
        owlnets.decode(store, keep="all")
        == expected
        == owlnets.decode(rdflib.Graph().parse(path), keep="all")
    )
