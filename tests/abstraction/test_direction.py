"""Only a symmetric path is two-way, and a link is written as it was given."""

import polars as pl
import pyoxigraph as ox
import pytest

import owlnets
from tests.needs import FIXTURES

EX = "http://example.org/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
PROLOGUE = f"""PREFIX : <{EX}> PREFIX rdf: <{RDF}> PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX oban: <http://purl.org/oban/>
PREFIX biolink: <https://w3id.org/biolink/vocab/> PREFIX p: <http://www.wikidata.org/prop/>
PREFIX ps: <http://www.wikidata.org/prop/statement/> PREFIX wikibase: <http://wikiba.se/ontology#>
"""
VOCABULARIES = [
    "rdf:subject rdf:predicate rdf:object",
    "owl:annotatedSource owl:annotatedProperty owl:annotatedTarget",
    "oban:association_has_subject oban:association_has_predicate oban:association_has_object",
    "biolink:subject biolink:predicate biolink:object",
]


def store(turtle):
    made = ox.Store()
    made.load(PROLOGUE + turtle, ox.RdfFormat.TURTLE)
    return made


def short(edges, *more):
    rows = edges.select("source", "relation", "target", *more).rows()
    return {" ".join(row).replace(EX, "") for row in rows}


def kinds(body, select="?a ?b", **options):
    return owlnets.explain(f"{PROLOGUE} SELECT {select} {{ {body} }}", **options).edge_types


def some(on, filler):
    return f"[ owl:onProperty {on} ; owl:someValuesFrom {filler} ]"


@pytest.mark.filterwarnings("ignore:Some solutions bind")
@pytest.mark.parametrize("vocabulary", VOCABULARIES)
@pytest.mark.parametrize(
    ("predicate", "node"),
    [("; {} :eats", "[]"), ("; {} ?p", ":st{}"), ("", "[]"), ("OPTIONAL {{ ?st {} ?p }}", "[]")],
)
def test_a_reified_statement_keeps_its_direction_and_predicate(vocabulary, predicate, node):
    s, p, o = vocabulary.split()
    kb = store(
        f"{node.format(1)} {s} :fox ; {p} :eats ; {o} :hen . "
        f"{node.format(2)} {s} :hen ; {p} :eats ; {o} :worm ."
    )
    query = f"{PROLOGUE} SELECT ?o ?p ?s {{ ?st {o} ?o ; {s} ?s {predicate.format(p)} }}"
    network = owlnets.abstract(query, kb)
    assert short(network.labelled(network.edges), "relation_label") == {
        "fox eats hen :eats",
        "hen eats worm :eats",
    }
    link = pl.DataFrame({"source": [":worm"], "target": ":fox", "edge_type": "s-o"})
    assert owlnets.write_back(network, link, kb).links["returned"].all()
    assert short(owlnets.abstract(query, kb).edges.filter("predicted")) == {"worm eats fox"}
    written = f"{PROLOGUE} ASK {{ GRAPH ?run {{ [] {s} :worm ; {p} :eats ; {o} :fox }} }}"
    assert kb.query(written)


def test_exports_state_a_reified_edge_once_and_forwards(tmp_path):
    kb = store("[] rdf:subject :fox ; rdf:predicate :eats ; rdf:object :hen .")
    query = "SELECT ?o ?s { [] rdf:subject ?s ; rdf:predicate ?p ; rdf:object ?o }"
    owlnets.abstract(query, kb).write(tmp_path / "a.triples")
    assert (tmp_path / "a.triples").read_text().split() == [EX + "fox", EX + "eats", EX + "hen"]


@pytest.mark.parametrize(
    "body",
    [
        "?drug p:P2175 ?st . ?st ps:P2175 ?disease",
        "?drug p:P2175/ps:P2175 ?disease",
        "?drug ?c ?st . ?st ?v ?disease . [] wikibase:claim ?c ; wikibase:statementProperty ?v",
    ],
)
def test_a_wikidata_statement_has_its_direct_property(body):
    kb = store(
        ":aspirin p:P2175 :st . :st ps:P2175 :pain . "
        ":treats wikibase:claim p:P2175 ; wikibase:statementProperty ps:P2175 ."
    )
    network = owlnets.abstract(f"{PROLOGUE} SELECT ?disease ?drug {{ {body} }}", kb)
    assert short(network.edges) == {"aspirin http://www.wikidata.org/prop/direct/P2175 pain"}
    assert [kind.derived_name for kind in network.edge_types.values()] == [None]


@pytest.mark.parametrize("more", ["", "OPTIONAL { ?st biolink:negated ?negated }"])
def test_a_negated_association_is_no_fact(more):
    said = "[] biolink:subject :fox ; biolink:predicate :eats ; biolink:object"
    kb = store(
        f"{said} :hen . {said} :worm ; biolink:negated false . {said} :hay ; biolink:negated true ."
    )
    body = f"?st biolink:subject ?s ; biolink:predicate :eats ; biolink:object ?o {more}"
    network = owlnets.abstract(f"{PROLOGUE} SELECT ?s ?o {{ {body} }}", kb)
    assert short(network.facts()) == {"fox eats hen", "fox eats worm"}
    assert network.edge_types["s-o-not"].negative
    assert "negated" not in str(owlnets.to_owl(network, edge_types="s-o"))


@pytest.mark.parametrize(
    ("body", "relation", "quantifier"),
    [
        ("?b :q ?x . [] rdf:subject ?x ; rdf:predicate :p ; rdf:object ?a", "q / p", "plain"),
        ("[] rdf:subject [ a ?b ] ; rdf:predicate :p ; rdf:object [ a ?a ]", "p", "plain"),
        (f"[] owl:annotatedSource ?b ; owl:annotatedTarget {some(':p', '?a')}", "p", "some"),
        (
            "[] owl:sourceIndividual ?b ; owl:assertionProperty :p ; owl:targetIndividual ?a",
            "p",
            "not",
        ),
    ],
)
def test_a_statement_on_a_longer_path(body, relation, quantifier):
    [kind] = kinds(body)
    assert (kind.source_role, kind.two_way) == ("b", False)
    assert (kind.relation.replace(EX, ""), kind.quantifier) == (relation, quantifier)


LEGS = "?i :has ?x , ?y . ?x :is ?a . ?y :is ?b ."


@pytest.mark.parametrize(
    ("body", "two_way"),
    [
        ("?i :has ?a , ?b", True),
        ("?a :in ?x . ?b :in ?x", True),
        ("?i ?p ?a , ?b ; :kind :binding", True),
        (f"{LEGS} FILTER (?x != ?y)", True),
        (f"{LEGS} FILTER (STR(?x) < STR(?y))", True),
        (f"{LEGS} ?x :role :partner . ?y :role :partner", True),
        (f"{LEGS} ?x a owl:Class", True),
        ("?i :has [ :is* ?a ] , [ :is ?b ]", True),
        ("?i :input ?a ; :output ?b", False),
        ("?i ?p ?a ; ?q ?b", False),
        ("?a :in ?x . ?b :near ?x", False),
        ("?i :has ?a , [ :is ?b ]", False),
        ("?i :members ( ?a ?b )", False),
        (f"?i rdfs:subClassOf {some(':input', '?a')} , {some(':output', '?b')}", False),
        (f"{LEGS} ?x :role :enzyme . ?y :role :substrate", False),
        (f"{LEGS} ?x :role ?r . ?y :role ?s FILTER (?r = :enzyme && ?s = :substrate)", False),
        (f"{LEGS} ?x :role ?r . ?y :role ?s VALUES ?r {{ :u :v }} VALUES ?s {{ :w :z }}", False),
        (f"{LEGS} ?x :step ?m . ?y :step ?n FILTER (?m < ?n)", False),
        (f"{LEGS} FILTER NOT EXISTS {{ ?x :role :substrate }}", False),
    ],
)
def test_a_fan_is_two_way_only_if_its_legs_are_alike(body, two_way):
    [kind] = kinds(body)
    assert (kind.name, kind.two_way) == ("a-b", two_way)


@pytest.mark.parametrize(
    ("select", "nodes", "name"),
    [
        ("?a ?b", (), "a-b"),
        ("?b ?a", (), "b-a"),
        ("?a ?b", ("b", "a"), "b-a"),
        ("?bName ?aName", (), "b-a"),
        ("*", (), "b-a"),
    ],
)
def test_the_order_of_the_ends_directs_any_other_fan(select, nodes, name):
    body = "?reaction :hasOutput ?a ; :hasInput ?b . ?a rdfs:label ?aName . ?b rdfs:label ?bName"
    assert [kind.name for kind in kinds(body, select, nodes=nodes)] == [name]


def test_a_direction_that_nothing_gives_is_not_taken_in_silence():
    kb = store('[] :p :x ; :q :y . :x rdfs:label "x" . :y rdfs:label "y" .')
    query = f"{PROLOGUE} SELECT * {{ [] :p ?a ; :q ?b . ?a rdfs:label ?l . ?b rdfs:label ?m }}"
    with pytest.warns(owlnets.OwlnetsWarning, match=r"from \?a to \?b.*SELECT"):
        owlnets.abstract(query, kb)


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("?reaction :input ?a ; :output ?b", "reaction (:input → :output)"),
        ("?x :from ?a ; :relation :activates ; :to ?b", ":activates"),
        ("?x :partner ?a , ?b ; :interactionType :binds", ":binds"),
        ("?complex :partner ?a , ?b ; :evidenceType :assay", "shares complex with"),
    ],
)
def test_what_a_fan_is_called(body, name):
    assert kinds(body)[0].derived_name == name


def test_a_network_saved_with_two_way_statements_opens_one_way(tmp_path):
    """The file has a statement whose query selected the object first, a reaction, and a pair."""
    with pytest.warns(owlnets.OwlnetsWarning, match="one way: s → o, substrate → product"):
        network = owlnets.read_network(FIXTURES / "version-1-statements.nets")
    assert short(network.edges) == {
        "fox eats hen",
        "hen eats worm",
        "milk ^input / output cheese",
        "salt ^partner / partner pepper",
        "pepper ^partner / partner salt",
    }
    link = pl.DataFrame({"source": [":worm"], "target": ":hen", "edge_type": "o-s"})
    written = {(each.predicate.value, each.object) for each in owlnets.to_owl(network, link)}
    assert (RDF + "subject", ox.NamedNode(EX + "worm")) in written
    network.write(tmp_path / "again.nets")
    assert owlnets.read_network(tmp_path / "again.nets") == network
