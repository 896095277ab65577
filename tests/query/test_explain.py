import json

import pytest

import owlnets
from tests.needs import QUERIES, shared

EX = "http://example.org/"
SUBCLASS = "http://www.w3.org/2000/01/rdf-schema#subClassOf"


def explained(body, select="?a ?b", **options):
    return owlnets.explain(f"PREFIX : <{EX}> SELECT {select} {{ {body} }}", **options).to_dict()


def edges(body, select="?a ?b", **options):
    found = explained(body, select, **options)["edges"]
    return {
        " ".join((e["source"], e["relation"], e["target"])).replace(EX, "").replace(SUBCLASS, "sub")
        for e in found
    }


def some(filler, on=":p"):
    return f"[ owl:onProperty {on} ; owl:someValuesFrom {filler} ]"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"?a rdfs:subClassOf {some('?b')}", {"a p b"}),
        (f"?b rdfs:subClassOf {some('?a')}", {"b p a"}),
        (f"?a rdfs:subClassOf {some('?b', '?how')}", {"a ?how b"}),
        (f"?form rdfs:subClassOf ?a , {some('?kind')} . ?kind rdfs:subClassOf ?b", {"a p b"}),
        (f"?a rdfs:subClassOf {some(some('?b', ':q'))}", {"a p / q b"}),
        (f"?x rdfs:subClassOf {some('?a')} , {some('?b', ':q')}", {"a q b"}),
        (f"?x rdfs:subClassOf {some('?a', '?p')} , {some('?b', '?q')}", {"a ?q b"}),
        ("?a rdfs:subClassOf ?b", {"a sub b"}),
        ("?a ^:p ?b", {"b p a"}),
        ("?a ^(:p/:q) ?b", {"b p / q a"}),
        ("?a (^:p)+ ?b", {"b p a"}),
        (f"?a rdfs:subClassOf {some('?b', '[ owl:inverseOf :p ]')}", {"a ^p b"}),
        ("?a :p ?b . ?a :in ?t . ?b :in ?t FILTER (?t = 'human')", {"a p b"}),
        (
            "{ ?x :p ?y BIND (?x AS ?a) BIND (?y AS ?b) } UNION { ?x :q ?y BIND (?y AS ?a) BIND "
            "(?x AS ?b) }",
            {"a p b", "b q a"},
        ),
        (
            "{ ?a rdfs:subClassOf ?r . ?r owl:onProperty ?p } { ?r owl:someValuesFrom ?b }",
            {"a ?p b"},
        ),
        (
            "?a rdfs:subClassOf ?r . ?r owl:someValuesFrom ?b OPTIONAL { ?r owl:onProperty ?p }",
            {"a ?p b"},
        ),
        ("?a ?p ?b FILTER (?p != owl:someValuesFrom) MINUS { ?a a owl:Restriction }", {"a ?p b"}),
        ("?a :p ?x OPTIONAL { ?x :q ?b } OPTIONAL { ?x :r ?b }", {"a p / q b", "a p / r b"}),
        ("?x :p ?a ; :q ?b", {"a ^p / q b"}),
        ("?a :p ?b . ?b :q ?a", {"a p b", "b q a"}),
        ("{ ?a :p ?x . ?x :q ?b } UNION { ?b :r ?x . ?x :s ?a }", {"a p / q b", "b r / s a"}),
        (
            "?a rdfs:subClassOf ?r . ?r owl:someValuesFrom ?b { ?r owl:onProperty :p } UNION { ?r "
            "owl:onProperty :q }",
            {"a p b", "a q b"},
        ),
        (f"VALUES ?how {{ :p }} ?a rdfs:subClassOf {some('?b', '?how')}", {"a p b"}),
        ("?a :p ?b MINUS { ?a :q ?b } FILTER NOT EXISTS { ?b :r ?a }", {"a p b"}),
        ("?a :p ?b . ?a :in :human . ?b :in :human", {"a p b"}),
        ("?a :p ?b . ?a :in ?t . ?b :in ?t FILTER (?t = :human)", {"a p b"}),
        ("?a :p ?b . ?a :in ?t . ?b :in ?t BIND (1 AS ?one) VALUES ?t { :human }", {"a p b"}),
        ("{ SELECT ?a { ?a :p ?x } } ?b :q ?x . ?a :r ?b", {"a r b"}),
        ("?x :p ?y BIND (?x AS ?a) BIND (?y AS ?b)", {"a p b"}),
    ],
)
def test_direction_and_relation(body, expected):
    assert edges(body) == expected


def test_paths_that_share_an_inner_node_are_one_edge_type():
    assert len(explained("?a :p ?x . ?x :q ?b . ?x :r ?y . ?y :s ?b")["edges"]) == 1


@pytest.mark.parametrize(
    ("body", "select", "nodes"),
    [
        ("?i obo:IAO_0000219 ?a . ?b rdfs:label ?l . ?a :p ?x . ?x :q ?b", "*", ["a", "b"]),
        ("?a oboInOwl:id ?i ; :p ?b . ?b skos:prefLabel ?l", "?i ?l", ["a", "b"]),
        (
            "?b rdfs:subClassOf ?r . ?r owl:onProperty ?p ; owl:someValuesFrom ?a . ?p rdfs:label "
            "?l",
            "?b ?r ?p ?l ?a",
            ["b", "a"],
        ),
        (f"?a rdfs:subClassOf {some(some('?b'))}", "*", ["a", "b"]),
        (f"?a owl:equivalentClass [ owl:intersectionOf ( :genus {some('?b')} ) ]", "*", ["a", "b"]),
        (
            "?field obo:IAO_0000219 ?i . ?i obo:IAO_0000219 ?a . ?j obo:IAO_0000219 ?b . ?a :p ?b",
            "*",
            ["a", "b"],
        ),
        ("?a :p ?b ; rdfs:comment ?c ; oboInOwl:hasExactSynonym ?s", "?a ?c ?s ?b", ["a", "b"]),
        (
            f"?a rdfs:subClassOf {some('?b', '?p')} . ?p rdfs:subPropertyOf* ?q . ?q rdfs:label ?l",
            "*",
            ["a", "b"],
        ),
        (f"?a rdfs:subClassOf {some(':heart')}", "?a", ["a", f"{EX}heart"]),
    ],
)
def test_nodes(body, select, nodes):
    assert [node["variable"] for node in explained(body, select)["nodes"]] == nodes


def test_named_nodes_replace_the_marked_ones():
    assert edges("?a :p ?b . ?b :q ?c", "?a ?b ?c", nodes=["a", "?c"]) == {"a p / q c"}
    with pytest.raises(owlnets.InputError, match=r"Unknown variable 'aa'.*Did you mean 'a'"):
        explained("?a :p ?b", nodes=["aa", "b"])


@pytest.mark.parametrize(
    ("body", "select", "why"),
    [
        ("?x :treats ?y", "*", "no NETS node.*--node x --node y"),
        ("?a :p :c . ?b :p :c . ?b :q ?c", "?a ?b", r"no path.*--node.*\?c"),
    ],
)
def test_a_query_with_no_edge_type_says_why_and_how_to_fix_it(body, select, why):
    with pytest.raises(owlnets.QueryError, match=why):
        explained(body, select)


@pytest.mark.parametrize(
    ("restriction", "quantifier"),
    [
        ("owl:allValuesFrom ?b", "only"),
        ("owl:hasValue ?b", "value"),
        ("owl:onClass ?b ; owl:maxQualifiedCardinality 0", "max 0"),
        ('owl:onClass ?b ; owl:qualifiedCardinality "0"^^xsd:nonNegativeInteger', "max 0"),
        ("owl:onClass ?b ; owl:minQualifiedCardinality 0", "min 0"),
        ("owl:onClass ?b ; owl:minQualifiedCardinality 10", "min"),
        ("owl:onClass ?b ; owl:maxQualifiedCardinality 2", "max"),
        ("owl:someValuesFrom [ owl:complementOf ?b ]", "some not"),
        ("owl:someValuesFrom/owl:unionOf/rdf:rest*/rdf:first ?b", "union"),
    ],
)
def test_the_quantifier_is_kept(restriction, quantifier):
    [edge] = explained(f"?a rdfs:subClassOf [ owl:onProperty :p ; {restriction} ]")["edges"]
    assert edge["quantifier"] == quantifier


@pytest.mark.parametrize(
    ("body", "quantifier"),
    [
        ("?a rdfs:subClassOf|owl:disjointWith ?b", "maybe disjoint"),
        (f"?a (rdfs:subClassOf|owl:complementOf)* {some('?b')}", "maybe not"),
        ("?a rdfs:subClassOf [ owl:onProperty :p ; !(a|owl:onProperty) ?b ]", "any"),
        (f"?a owl:disjointWith {some('?b')}", "not"),
        (
            "[] a owl:AllDisjointClasses ; owl:members ?l . ?l rdf:rest*/rdf:first ?a , ?b",
            "disjoint",
        ),
        (
            "?a rdfs:subClassOf [ owl:onProperty :p ; owl:onClass ?b ; owl:cardinality ?n ] "
            "FILTER (?n = 0)",
            "max 0",
        ),
    ],
)
def test_a_negation_is_neither_lost_nor_made_up(body, quantifier):
    assert {edge["quantifier"] for edge in explained(body)["edges"]} == {quantifier}


def test_optional_fillers_of_one_restriction_are_each_a_writable_edge():
    optionals = (
        "OPTIONAL { ?r owl:someValuesFrom ?b } OPTIONAL { ?r owl:hasValue ?c } "
        "OPTIONAL { ?r owl:cardinality ?n }"
    )
    found = explained(f"?a rdfs:subClassOf ?r . ?r owl:onProperty :p {optionals}", "?a ?b ?c")[
        "edges"
    ]
    assert [(edge["edge_type"], edge["writable"]) for edge in found] == [
        ("a-b", True),
        ("a-c", True),
    ]


def test_a_negated_restriction_is_known_to_be_false():
    [kind] = owlnets.explain(
        f"PREFIX : <{EX}> SELECT ?a ?b {{ ?a rdfs:subClassOf [ owl:complementOf {some('?b')} ] }}"
    ).edge_types
    assert kind.negative
    assert (kind.name, kind.derived_name) == ("a-b-not", ":p (not)")


@pytest.mark.parametrize(
    ("body", "why"),
    [
        ("?a :p|:q ?b", "leaves open"),
        ("?a !:p ?b", "leaves open"),
        ("?a (rdfs:subClassOf/owl:someValuesFrom)+ ?b", "without naming their property"),
        ("?a :p ?x . ?x :q ?b . :study :found ?x", "a statement about :study"),
        ('?a :p ?x . ?x :q ?b FILTER CONTAINS(STR(?x), "UNIPROT")', "would fail FILTER CONTAINS"),
        ("?a :p ?x . ?x :q ?b FILTER EXISTS { ?x :checked true }", "would fail"),
        ("?a :p ?x . ?x :q ?b VALUES ?x { :one :two }", r"values of ?x"),
        ("?a :p ?x . ?x :q ?b ; :score ?s", "needs a value for ?s"),
        ("?a :p ?x . ?x :q ?b ; :r ?c . ?c rdfs:label ?l", "third NETS node"),
        ("?a :p ?x . ?x :q ?b FILTER (isBlank(?x) && STRSTARTS(STR(?a), 'x'))", None),
        (
            "?a :p ?x . ?x :q ?y . ?y :r ?b FILTER (?x != ?y) FILTER NOT EXISTS { ?x "
            "owl:deprecated true }",
            None,
        ),
        ("?a :p ?x . ?x :q ?b OPTIONAL { ?x :score ?s }", None),
        ("?a ?p ?b", None),
    ],
)
def test_why_a_type_is_not_writable(body, why):
    edge = explained(body)["edges"][0]
    assert edge["writable"] == (why is None)
    assert why is None or why in edge["unwritable"]


def test_types_between_the_same_nodes_are_told_apart_by_name():
    names = [kind.name for kind in owlnets.explain(QUERIES / "obo-relations.rq").edge_types]
    assert sorted(names) == ["term-filler-equivalentClass", "term-filler-subClassOf"]


def test_the_command_gives_json_with_two_entries_for_a_two_way_edge(cli):
    found = json.loads(cli("explain", shared("angiogenesis/angiogenesis.rq"), "--json").stdout)
    assert {node["variable"] for node in found["nodes"]} == {"process", "protein", "partner"}
    assert sorted(
        (edge["source"], edge["target"], edge["relation"][-10:]) for edge in found["edges"]
    ) == [
        ("partner", "protein", "RO_0000057"),
        ("process", "protein", "RO_0000057"),
        ("protein", "partner", "RO_0000057"),
    ]


def test_the_command_gives_reasons_and_the_augmented_query(cli):
    text = cli("explain", QUERIES / "drug-target-pathway.rq").stdout
    for part in (
        "in the SELECT list",
        "?drug <-> ?otherDrug",
        "fan out from ?interaction",
        "SELECT DISTINCT ?drug",
    ):
        assert part in text
