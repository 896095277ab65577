"""CONSTRUCT queries. The laws over generated ones are in test_laws."""

import polars as pl
import pyoxigraph as ox
import pytest

import owlnets
from tests.abstraction.test_direction import EX, PROLOGUE, short, some, store
from tests.needs import FIXTURES, QUERIES

KB = f"""
:fox a :Animal ; :in :wood ; :name "Fox" ; :mass 6 ; :chases :hen , :hare ; :fears :dog ;
  rdfs:subClassOf {some(":eats", ":hen")} , [ owl:onProperty :eats ; owl:allValuesFrom :meat ] ,
    [ owl:onProperty :eats ; owl:onClass :hay ; owl:qualifiedCardinality 0 ] .
:hen a :Animal ; :in :yard ; :fears :fox ; :chases :worm .
:hare a :Animal ; :in :wood .
[] :by :fox ; :how :bites ; :at :hen . [] :by :hen ; :how :pecks ; :at :worm .
[] :by :hare ; :how "somehow" ; :at :hay .
"""


def abstract(query, source=None, **options):
    return owlnets.abstract(f"{PROLOGUE} CONSTRUCT {query}", source or store(KB), **options)


def types(query):
    return owlnets.explain(f"{PROLOGUE} CONSTRUCT {query}").edge_types


@pytest.mark.parametrize(
    "query",
    [
        f"{{ ?b :feeds ?a }} WHERE {{ ?a rdfs:subClassOf {some(':eats', '?b')} }}",
        "WHERE { ?a :chases ?b . ?b :fears ?a }",
        "{ ?a :meets ?b } { ?a :in ?place . ?b :in ?place FILTER (?a != ?b) }",
        "{ ?a :hunts ?b . ?a :helps ?c } { ?a :chases ?b . ?b :chases ?c }",
        "{ ?a :knows ?b } { { ?a :chases ?b } UNION { ?b :fears ?a } }",
        "{ ?a :knows ?b } { { ?a :fears ?b } UNION { ?a :in :wood . ?b :in :wood } }",
        "{ ?a :may ?b } { ?a a :Animal . ?b a :Animal OPTIONAL { ?a :chases ?b } }",
        "{ ?b :saves ?c . ?a :r ?b . ?a :s ?c } "
        "{ ?a a :Animal OPTIONAL { ?a :fears ?b } OPTIONAL { ?a :chases ?c } }",
        "{ ?a ?how ?b } { [] :by ?a ; :how ?how ; :at ?b }",
        "{ ?a ?r ?b } { { ?a :chases ?b BIND (:x AS ?r) } UNION { ?a :fears ?b BIND (:y AS ?r) } }",
        "{ ?a ?r ?b } { VALUES (?p ?r) { (:chases :x) (:fears :y) } ?a ?p ?b }",
        "{ ?a :lives :wood . ?a a :Wild . ?a :is ?a } { ?a :in :wood }",
        "{ ?a :r ?c } { ?a :chases ?b BIND (IRI(CONCAT(STR(?b), 's')) AS ?c) }",
        "{ ?a :r ?b } { ?x :chases ?y BIND (?x AS ?b) BIND (?y AS ?a) }",
        "{ ?a :r ?b } { ?a :chases ?b } ORDER BY DESC(?b) LIMIT 2",
        "{ ?a :r ?b } { { SELECT ?a ?b { ?a :chases ?x . ?x :in ?b } } } VALUES ?b { :yard }",
    ],
)
@pytest.mark.parametrize("weight", [None, "support"])
def test_the_edges_are_the_triples_that_the_engine_constructs(query, weight):
    kb = store(KB)
    triples = kb.query(f"{PROLOGUE} CONSTRUCT {query}")
    expected = {" ".join(term.value for term in triple).replace(EX, "") for triple in triples}
    assert expected
    assert short(abstract(query, kb, weight=weight).edges) == expected


def test_having_restricts_the_edges():
    query = "{ ?a :r ?b } { ?a :in ?b ; :chases ?c } GROUP BY ?a ?b HAVING (COUNT(?c) > 1)"
    assert short(abstract(query).edges) == {"fox r wood"}


def test_a_type_is_named_by_its_predicate_and_written_by_its_path():
    kb, query = store(KB), "{ ?b :bittenBy ?a } WHERE { [] :by ?a ; :how :bites ; :at ?b }"
    network = abstract(query, kb)
    [kind] = network.edge_types.values()
    assert (kind.name, kind.two_way, kind.derived_name) == ("bittenBy", False, None)
    link = pl.DataFrame({"source": [":hen"], "relation": ":bittenBy", "target": EX + "dog"})
    with pytest.warns(owlnets.OwlnetsWarning, match="lacks"):
        assert owlnets.write_back(network, link, kb).links["returned"].all()
    assert kb.query(f"{PROLOGUE} ASK {{ GRAPH ?run {{ [] :by :dog ; :how :bites ; :at :hen }} }}")
    assert short(abstract(query, kb).edges.filter("predicted")) == {"hen bittenBy dog"}


def test_two_paths_that_a_triple_needs_are_both_written():
    kb, query = store(KB), "{ ?a :hunts ?b } WHERE { ?a :chases ?b . ?b :fears ?a }"
    link = pl.DataFrame({"source": [":hen"], "relation": ":hunts", "target": ":fox"})
    assert owlnets.write_back(abstract(query, kb), link, kb).links["returned"].all()


def test_the_quantifier_of_the_path_is_kept():
    network = abstract(
        "{ ?a :eats ?b } { ?a rdfs:subClassOf ?r . "
        "?r owl:onProperty :eats ; owl:someValuesFrom|owl:allValuesFrom|owl:onClass ?b }"
    )
    assert short(network.edges, "edge_type") == {
        "fox eats hen eats",
        "fox eats meat eats-only",
        "fox eats hay eats-max-0",
    }
    assert short(network.facts()) == {"fox eats hen"}


def test_literals_in_the_head_are_labels_and_attributes():
    network = abstract(
        "{ ?a :hunts ?b ; rdfs:label ?name ; :weighs ?mass ; :source 'field notes' } "
        "{ ?a :chases ?b ; :name ?name ; :mass ?mass }"
    )
    assert list(network.edge_types) == ["hunts"]
    assert network.nodes.drop_nulls("label").select("label", "mass").rows() == [("Fox", 6.0)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("{ ?a :r ?b } { ?x :has ?a , ?b }", [("r", False)]),
        ("{ ?a :r ?b . ?b :r ?a } { ?x :has ?a , ?b }", [("r", True)]),
        ("{ ?a :r ?b . ?b :r ?a } { ?x :in ?a ; :out ?b }", [("r-a-b", False), ("r-b-a", False)]),
        ("{ ?a :r ?b } { { ?a :p ?b } UNION { ?a :q ?b } }", [("r-p", False), ("r-q", False)]),
        ("{ ?a :r ?b } { ?a :p ?b OPTIONAL { ?a :q ?b } }", [("r", False)]),
        (
            "{ ?a :r ?b . ?b :s ?c } { { ?a :p ?b } UNION { ?b :q ?c } }",
            [("r", False), ("s", False)],
        ),
    ],
)
def test_the_types_of_a_head(query, expected):
    assert [(kind.name, kind.two_way) for kind in types(query)] == expected


@pytest.mark.parametrize(
    ("query", "why"),
    [
        ("{ ?a :r ?b } { ?a :in :wood . ?b :in :wood }", "no path"),
        ("{ ?a :r ?c . ?a :s ?b } { ?a :p ?b . ?b :q ?c }", "third NETS node, ?b"),
        ("{ ?a ?r ?b } { ?a :p ?b VALUES ?r { :x :y } }", "?r, is not on its path"),
        ("{ ?a :r ?b } { ?a ?p ?b }", "a value for ?p"),
    ],
)
def test_why_a_triple_cannot_be_written(query, why):
    assert why in types(query)[0].unwritable


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("{ ?a :r [ :s ?b ] } { ?a :p ?b }", "line 5: .*blank node or a path"),
        ("{ ?a :r+ ?b } { ?a :p ?b }", "blank node or a path"),
        ("{ ?a :r ?bb } { ?a :p ?b }", r"\?bb in the head is not bound"),
        ("{ ?a :r ?b } { ?a :p ?b } GROUP BY ?a", r"\?b in the head is not grouped"),
        ("{ } { ?a :p ?b }", "needs a triple"),
        ("WHERE { ?a :p ?b FILTER (?a != ?b) }", "only triples"),
        ("{ ?a rdfs:label ?b } { ?a :p ?b }", "no triple of its head joins two concepts"),
        ("{ ?a :r ?b }", "expected"),
    ],
)
def test_a_head_that_gives_no_edge_is_refused(query, message):
    with pytest.raises(owlnets.QueryError, match=message):
        types(query)


def test_nodes_cannot_be_named_beside_a_head():
    with pytest.raises(owlnets.QueryError, match="Leave out --node"):
        abstract("{ ?a :r ?b } { ?a :chases ?b }", nodes=["a", "b"])


def test_the_whole_job_runs_on_a_construct_query(cli, tmp_path):
    query, kb = QUERIES / "drug-relations.rq", FIXTURES / "drug-target-pathway.ttl"
    assert "interactsWith: ?drug <-> ?otherDrug" in cli("explain", query).stdout
    target = ox.Store()
    target.load(path=kb)
    network = owlnets.abstract(query, target)
    assert owlnets.owl_graph(query, target).edges.height > network.edges.height
    links = owlnets.predict(network, "l3", top=10)
    assert owlnets.write_back(network, links, target).links["returned"].to_list() == [True] * 10
