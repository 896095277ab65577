import owlready2
import polars as pl
import pyoxigraph as ox
import pytest

import owlnets
from owlnets.abstraction.edge_rows import QueryResult
from owlnets.abstraction.executor import QueryExecutor
from owlnets.query.augment import Augmented
from owlnets.query.syntax import Group
from tests.needs import FIXTURES, QUERIES, shared

EX = "http://example.org/"
PREFIXES = f"""PREFIX : <{EX}> PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
"""
KB = """
:a rdfs:label "A", "Ah"@de ; :mass 5 ; :tag "x", "y" ; rdfs:subClassOf :top ,
  [ a owl:Restriction ; owl:onProperty :p ; owl:someValuesFrom :x ] ,
  [ a owl:Restriction ; owl:onProperty :p ; owl:someValuesFrom :y ] ,
  [ a owl:Restriction ; owl:onProperty :p ; owl:allValuesFrom :z ] ,
  [ a owl:Restriction ; owl:onProperty :p ; owl:onClass :x ; owl:minQualifiedCardinality 2 ] ,
  [ a owl:Restriction ; owl:onProperty :p ; owl:onClass :w ; owl:qualifiedCardinality 0 ] .
:b :mass 7.5 ; owl:deprecated true ; rdfs:subClassOf :a ,
  [ a owl:Restriction ; owl:onProperty :q ; owl:someValuesFrom :x ] .
:c owl:equivalentClass [ owl:intersectionOf (
  :top [ a owl:Restriction ; owl:onProperty :q ; owl:someValuesFrom :y ] ) ] .
:p rdfs:label "pee" .
[] :of :a ; :on :x ; :score 0.5 . [] :of :a ; :on :x ; :score 0.9 .
[] :of :b ; :on :y ; :score 0.2 .
:g { :d rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :p ; owl:someValuesFrom :z ] }
"""
SOME = "?a rdfs:subClassOf ?r . ?r owl:onProperty ?p ; owl:someValuesFrom ?b ."
ALL = {"a p x", "a p y", "b q x", "d p z"}


def store(text=KB):
    made = ox.Store()
    made.load(PREFIXES + text, ox.RdfFormat.TRIG)
    return made


def abstract(query, source=None, **options):
    return owlnets.abstract(
        f"PREFIX : <{EX}>\n{query}", store() if source is None else source, **options
    )


def short(network, *more):
    rows = network.edges.select("source", "relation", "target", *more).rows()
    return {
        " ".join(map(str, row)).replace(EX, "").replace("http://www.w3.org/2000/01/rdf-schema#", "")
        for row in rows
    }


SHAPES = {
    f"SELECT ?a ?b {{ {SOME} }}": ALL,
    f"PREFIX franzOption_x: <franz:yes> select $a $b where {{ {SOME} FILTER(isBlank(?r)) }}": ALL,
    "SELECT * { ?a rdfs:subClassOf [ owl:someValuesFrom ?b ] }": ALL,
    "SELECT ?a ?b { ?a rdfs:subClassOf/owl:someValuesFrom ?b }": ALL,
    "SELECT ?a { ?a rdfs:subClassOf [ owl:onProperty ?p ; owl:someValuesFrom :x ] }": {
        "a p x",
        "b q x",
    },
    "SELECT * { :a rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom ?b ] }": {
        "a p x",
        "a p y",
    },
    (
        "SELECT ?a ?b { ?a owl:equivalentClass/owl:intersectionOf/rdf:rest*/rdf:first "
        "[ owl:someValuesFrom ?b ] }"
    ): {"c q y"},
    "SELECT ?a ?b { ?a rdfs:subClassOf+ ?b FILTER (isIRI(?b)) }": {
        "a subClassOf top",
        "b subClassOf a",
        "b subClassOf top",
    },
    f"SELECT ?a ?b {{ {SOME} MINUS {{ ?a owl:deprecated true }} }}": ALL - {"b q x"},
    f"SELECT ?a ?b {{ {SOME} FILTER NOT EXISTS {{ ?a :mass [] }} }}": {"d p z"},
    f"SELECT ?a ?b {{ {SOME} FILTER (STRSTARTS(STR(?b), STR(:)) && ?p=:q) }}": {"b q x"},
    f"SELECT ?a ?b {{ BIND (:a AS ?a) {SOME} }}": {"a p x", "a p y"},
    f"SELECT ?a ?b {{ {SOME} }} VALUES ?b {{ :y :z }}": {"a p y", "d p z"},
    f"SELECT ?a ?b {{ GRAPH ?g {{ {SOME} }} }}": {"d p z"},
    f"SELECT ?a ?b FROM :g {{ {SOME} }}": {"d p z"},
    f"SELECT (?a AS ?from) (?b AS ?to) {{ {SOME} }}": ALL,
    f"SELECT * {{ {{ SELECT DISTINCT ?a ?b {{ {SOME} }} }} ?a :mass ?r }}": ALL - {"d p z"},
    f"SELECT ?a ?b {{ {{ SELECT ?a {{ ?a :mass ?m }} ORDER BY DESC(?m) LIMIT 1 }} {SOME} }}": {
        "b q x"
    },
    f"SELECT ?a (COUNT(?b) AS ?n) {{ {SOME} }} GROUP BY ?a HAVING (COUNT(?b) > 1)": {
        "a p x",
        "a p y",
    },
    f"SELECT ?b (COUNT(*) AS ?n) {{ {SOME} }} GROUP BY ?b ORDER BY DESC(?n) LIMIT 1": {
        "a p x",
        "b q x",
    },
    f"SELECT ?a (GROUP_CONCAT(STR(?b); separator=', ') AS ?all) {{ {SOME} }} GROUP BY ?a": ALL,
    f"SELECT ?a (COUNT(?b) AS ?b) {{ {SOME} }} GROUP BY ?a ORDER BY DESC(?b) LIMIT 1": {
        "a p x",
        "a p y",
    },
    f"SELECT ?a ?b {{ {SOME} }} LIMIT 3": ALL - {"d p z"},
    f"SELECT DISTINCT ?a ?b {{ {SOME} }} ORDER BY DESC(?b) OFFSET 1 LIMIT 2": {"a p y", "a p x"},
    f"SELECT DISTINCT ?a {{ {SOME} }} LIMIT 1": {"a p x", "a p y"},
    f"SELECT ?a ?b {{ {SOME} OPTIONAL {{ ?a :of ?b }} OPTIONAL {{ ?b rdfs:label ?l }} }}": ALL,
    f"SELECT ?a ?b {{ ?a :mass [] {{ {SOME} FILTER (?p = :q) }} UNION {{ ?a :never ?b }} }}": {
        "b q x"
    },
}


@pytest.mark.parametrize("plan", [True, False])
@pytest.mark.parametrize("query", SHAPES)
def test_queries_as_people_write_them(query, plan):
    assert short(abstract(query, plan=plan)) == SHAPES[query]


@pytest.mark.parametrize("server", ["oxigraph", "virtuoso"])
def test_the_same_queries_on_real_servers(server, request):
    url = request.getfixturevalue(server).load(PREFIXES + KB).url
    in_a_graph = next(query for query in SHAPES if "GRAPH" in query)
    # Virtuoso keeps every triple in a named graph.
    expected = SHAPES | ({in_a_graph: ALL} if server == "virtuoso" else {})
    assert {query: short(abstract(query, url)) for query in SHAPES} == expected


def test_five_hundred_patterns():
    step = (
        "?n{0} rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :p{0} ; "
        "owl:someValuesFrom ?n{1} ] ."
    )
    steps = " ".join(step.format(n, n + 1) for n in range(126))
    network = abstract(f"SELECT * {{ {steps} }}", store(steps.replace("?n", ":n")))
    assert short(network) == {f"n{n} p{n} n{n + 1}" for n in range(126)}


def test_under_a_limit_an_unbound_column_does_not_match_everything():
    query = (
        "SELECT DISTINCT ?a ?b ?c { { ?a :p [ :q ?b ] } UNION { ?a :r [ :s ?c ] } "
        "} ORDER BY DESC(?b) LIMIT 1"
    )
    assert short(abstract(query, store(":a :p [ :q :b ] ; :r [ :s :c ] ."))) == {"a p / q b"}


def test_a_triple_in_two_graphs_counts_once():
    twice = store(":g { :a :p :x . :b :p :x , :y } :h { :a :p :x }")
    network = abstract(
        "SELECT ?a { ?a :p ?b } GROUP BY ?a HAVING (COUNT(*) > 1)", twice, nodes=["a", "b"]
    )
    assert short(network) == {"b p x", "b p y"}


@pytest.mark.parametrize("filler", ["?how", "(owl:someValuesFrom|owl:allValuesFrom|owl:onClass)"])
def test_the_data_decides_the_quantifier_where_the_query_leaves_it_open(filler):
    body = f"?a :tag [] ; rdfs:subClassOf [ owl:onProperty :p ; {filler} ?b ]"
    network = abstract(f"SELECT ?a ?b {{ {body} FILTER (?b IN (:x, :z, :w)) }}")
    found = {
        (target[-1], network.edge_types[kind].quantifier)
        for target, kind in network.edges.select("target", "edge_type").rows()
    }
    assert found == {("x", "some"), ("x", "min"), ("z", "only"), ("w", "max 0")}
    assert set(network.facts()["target"]) == {f"{EX}x"}
    assert all(network.edge_types[name].template for name in network.edges["edge_type"])


@pytest.mark.parametrize(
    "body",
    [
        "?a rdfs:subClassOf/(owl:someValuesFrom|owl:allValuesFrom) ?b",
        "VALUES ?q { owl:someValuesFrom owl:allValuesFrom } ?a rdfs:subClassOf [ ?q ?b ]",
        "?a rdfs:subClassOf [ ?q ?b ] FILTER (?q = owl:someValuesFrom || ?q = owl:allValuesFrom)",
        "?a rdfs:subClassOf ?r OPTIONAL { ?r owl:someValuesFrom ?b } OPTIONAL { ?r "
        "owl:allValuesFrom ?b }",
        """?a rdfs:subClassOf ?r OPTIONAL { ?r owl:onProperty ?p ; owl:someValuesFrom ?b }
           OPTIONAL { ?r owl:onProperty ?q ; owl:allValuesFrom ?b }""",
        """{ ?a :never ?r . ?r owl:onProperty :q } UNION { ?a rdfs:subClassOf ?r }
           ?r owl:someValuesFrom|owl:allValuesFrom ?b""",
    ],
)
def test_a_restriction_that_the_query_hardly_describes_keeps_its_property_and_quantifier(body):
    network = abstract(f"SELECT ?a ?b {{ {body} }}")
    assert short(network) == ALL | {"a p z"}
    assert network.facts().height == len(ALL)
    assert all(network.edge_types[name].template for name in network.edges["edge_type"])


def test_a_quantifier_that_the_data_decides_goes_with_support_and_with_predictions():
    query = (
        "SELECT ?a ?b { ?a :tag [] ; rdfs:subClassOf "
        "[ owl:onProperty :p ; owl:someValuesFrom|owl:allValuesFrom ?b ] }"
    )
    network, merged = abstract(query, weight="support"), store()
    assert short(network, "weight") == {"a p x 1.0", "a p y 1.0", "a p z 1.0"}
    merged.add_graph(ox.NamedNode("urn:owlnets:run:0"))
    assert short(abstract(query, merged), "predicted") == {
        "a p x False",
        "a p y False",
        "a p z False",
    }


def test_a_variable_predicate_on_the_way_to_a_restriction_may_be_a_negation():
    data = """:a rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :x ] ;
      owl:disjointWith [ owl:onProperty :p ; owl:someValuesFrom :y ] ."""
    network = abstract(
        "SELECT ?a ?b { ?a ?how [ owl:onProperty :p ; owl:someValuesFrom ?b ] }", store(data)
    )
    kinds = {
        target[-1]: network.edge_types[name]
        for target, name in network.edges["target", "edge_type"].rows()
    }
    assert {end: kind.quantifier for end, kind in kinds.items()} == {"x": "some", "y": "not"}


def test_a_minted_node_does_not_come_back_as_an_end_by_zero_steps():
    query = "SELECT ?a ?b { ?a a/rdfs:subClassOf* ?b . ?a :mass [] }"
    network = abstract(query, store(":a a :x ; :mass 1 . :x rdfs:subClassOf :y ."))
    rebuilt = store(":a :mass 1 .")
    rebuilt.extend(ox.Quad(*triple) for triple in owlnets.to_owl(network))
    assert {edge for edge in short(abstract(query, rebuilt)) if "owl#" not in edge} == short(
        network
    )


def test_sample_and_group_concat_do_not_depend_on_the_order_of_the_data():
    query = (
        "SELECT ?a (SAMPLE(?t) AS ?one) (GROUP_CONCAT(?t) AS ?all) { ?a :p ?b ; "
        ":tag ?t } GROUP BY ?a"
    )
    for tags in ("'x', 'y', 'z'", "'z', 'x', 'y'"):
        network = abstract(query, store(f":a :p :b ; :tag {tags} ."), nodes=["a", "b"])
        assert network.nodes["one", "all"].row(0) == ("x", "x y z")


def test_an_unknown_function_is_named_with_its_line():
    with pytest.raises(
        owlnets.QueryError, match=r"line 3: .* has no function :near\. Use one of SPARQL"
    ):
        abstract(f"SELECT ?a ?b {{ {SOME}\n FILTER (:near(?a, ?b)) }}")


@pytest.mark.parametrize(
    ("query", "why"),
    [
        (
            f"SELECT ?a ?b {{ GRAPH :g {{ {SOME}\n ?a :mass ?m }} }}",
            r"GRAPH :g { \?a :mass \?m . } \(line 3\) matches",
        ),
        (
            "SELECT ?a ?b { { ?a :mass [] ; :no ?b } UNION { ?a :never ?b } }",
            r"edge: \?a :no \?b \(line 2\) matches",
        ),
        (f"SELECT ?a ?b FROM :h {{ {SOME} }}", "the graphs after FROM"),
        (
            f"SELECT ?a (COUNT(*) AS ?n) {{ {SOME} }} GROUP BY ?a HAVING (?n > 1)",
            r"HAVING cannot see \?n",
        ),
    ],
)
def test_an_empty_result_is_traced_into_groups_and_clauses(query, why):
    with pytest.warns(owlnets.OwlnetsWarning, match=why):
        abstract(query)


def test_a_selected_variable_bound_only_to_literals_is_an_attribute():
    network = abstract(
        f"SELECT ?a ?b ?mass ?tag {{ {SOME} ?a :mass ?mass OPTIONAL {{ ?a :tag ?tag }} }}"
    )
    assert list(network.edge_types) == ["a-b"]
    assert network.nodes.select("mass", "tag").rows()[:3] == [
        (5.0, ["x", "y"]),
        (7.5, None),
        (None, None),
    ]


def test_labels_follow_the_language_or_the_querys_own_filter():
    query = f"SELECT ?a ?b {{ {SOME} %s }}"
    assert abstract(query % "").nodes["label"][0] == "A"
    assert abstract(query % "", language="de").nodes["label"][0] == "Ah"
    assert abstract(query % "?a rdfs:label ?l FILTER (LANG(?l) = 'de')").nodes["label"][0] == "Ah"
    assert abstract(query % "").relation_label(f"{EX}p") == "pee"


def test_a_blank_end_gives_no_edge_and_a_warning():
    with pytest.warns(owlnets.OwlnetsWarning, match=r"bind \?b to a blank node"):
        assert short(abstract("SELECT ?a ?b { ?a rdfs:subClassOf ?b }")) == {
            "a subClassOf top",
            "b subClassOf a",
        }


@pytest.mark.parametrize(("weight", "expected"), [("?score", [0.9, 0.2]), ("support", [2, 1])])
def test_weights(weight, expected):
    network = abstract("SELECT ?a ?b ?score { [ :of ?a ; :on ?b ; :score ?score ] }", weight=weight)
    assert network.edges["weight"].to_list() == expected


def test_a_weight_that_is_no_number_is_named():
    with pytest.raises(owlnets.InputError, match=r'\?t is "[xy]" for the edge from'):
        abstract(f"SELECT ?a ?b {{ {SOME} ?a :tag ?t }}", weight="t")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"{SOME}\n?a :weight ?w .\n?a :size ?s", r"\?a :weight \?w \(line 3\) matches nothing in"),
        (f"{SOME} ?b :mass ?m", r"\?b :mass \?m \(line 2\) matches nothing together with"),
        (f"{SOME} FILTER (?a = ?b)", r"FILTER \(\?a = \?b\) \(line 2\) removes every row"),
        ("?a :mass ?m OPTIONAL { ?a :never ?b }", r":never \?b .* matches nothing"),
    ],
)
def test_an_empty_result_names_the_first_pattern_that_matches_nothing(body, reason):
    with pytest.warns(owlnets.OwlnetsWarning, match=reason):
        assert abstract(f"SELECT ?a ?b {{ {body} }}").edges.is_empty()


@pytest.mark.parametrize(
    "clause", ["SERVICE <urn:x:y> { ?a :p ?b }", "FILTER EXISTS { SERVICE SILENT ?a { } }"]
)
def test_service_needs_the_users_leave(clause):
    with pytest.raises(owlnets.QueryError, match="--allow-service"):
        abstract(f"SELECT ?a ?b {{ {SOME} {clause} }}")


def test_an_edge_that_rests_on_a_predicted_triple_is_flagged_even_through_a_closure():
    kb, query = store(":a :p :b . :c :p :d ."), "SELECT ?a ?b { ?a :p+ ?b }"
    links = pl.DataFrame({"source": [f"{EX}b"], "target": [f"{EX}c"], "edge_type": ["a-b"]})
    kb.extend(ox.Quad(*triple) for triple in owlnets.to_owl(abstract(query, kb), links))
    flagged = {
        edge[:5] for edge in short(abstract(query, kb), "predicted") if edge.endswith("True")
    }
    assert flagged == {"b p c", "a p c", "a p d", "b p d"}


def test_a_member_of_a_definition_is_written_as_a_whole_list(tmp_path):
    network = owlnets.abstract(QUERIES / "obo-relations.rq", FIXTURES / "heart.ttl")
    owl = owlnets.to_owl(network, edge_types=["term-filler-equivalentClass"])
    kb = store(f"<{EX}anatomy/heartValve> a owl:Class . <{EX}anatomy/heart> a owl:Class .")
    (tmp_path / "a.nt").write_bytes(
        ox.serialize([*(quad.triple for quad in kb), *owl], format=ox.RdfFormat.N_TRIPLES)
    )
    world = owlready2.World()
    world.get_ontology((tmp_path / "a.nt").as_uri()).load()
    [definition] = world[f"{EX}anatomy/heartValve"].equivalent_to
    unknown, restriction = definition.Classes
    assert isinstance(unknown, owlready2.Not)
    assert restriction.value.iri == f"{EX}anatomy/heart"


def test_the_owl_representation_holds_the_matched_triples_under_repeatable_names():
    query = f"PREFIX : <{EX}> SELECT ?a ?b {{ {SOME} }}"
    network = owlnets.owl_graph(query, store())
    assert (network.nodes.height, network.edges.height) == (6 + 2 + 4, 3 * 4)
    assert owlnets.owl_graph(query, store()) == network


@pytest.mark.parametrize(
    ("name", "nodes", "edges"),
    [
        ("drug-target-pathway", 122, 427),
        ("interacting-drug-targets", 19, 34),
        ("protein-localisation", 13, 16),
        ("obo-relations", 6, 6),
        ("obo-hierarchy", 9, 8),
    ],
)
def test_the_example_queries(name, nodes, edges):
    query = QUERIES / f"{name}.rq"
    fixture = query.read_text().split("Runs on fixtures/")[1].split(".\n")[0]
    network = owlnets.abstract(query, FIXTURES / fixture)
    assert (network.nodes.height, network.edges.height) == (nodes, edges)
    assert all(kind.template for kind in network.edge_types.values())


def test_the_published_angiogenesis_network(cli, tmp_path):
    folder = shared("angiogenesis")
    result = cli(
        "abstract", folder / "angiogenesis.rq", folder / "kb.nt.gz", "-o", tmp_path / "edges.tsv"
    )
    expected = pl.read_csv(folder / "expected-edges.tsv.gz", separator="\t")
    found = pl.read_csv(tmp_path / "edges.tsv", separator="\t").select(expected.columns)
    assert sorted(found.rows()) == sorted(expected.rows())
    assert "2,926 nodes, 9,549 edges" in result.stderr


def test_an_empty_result_replaces_no_file(cli, tmp_path):
    (tmp_path / "old.tsv").write_text("kept")
    result = cli(
        "abstract",
        QUERIES / "protein-localisation.rq",
        FIXTURES / "heart.ttl",
        "-o",
        tmp_path / "old.tsv",
        status=1,
    )
    assert "?proteinId obo:IAO_0000219 ?protein (line 8) matches nothing" in result.stderr
    assert (tmp_path / "old.tsv").read_text() == "kept"


def test_unrelated_optionals_do_not_multiply_the_rows():
    many = " ".join(f':a :p :p{n} ; :q :q{n} ; rdfs:label "{n}" .' for n in range(30))
    optionals = "OPTIONAL { ?a :p ?b } OPTIONAL { ?a rdfs:label ?l } OPTIONAL { ?a :q ?c }"
    explanation = owlnets.explain(f"PREFIX : <{EX}> SELECT ?a ?b ?c ?l {{ ?a a :T {optionals} }}")
    executor = QueryExecutor(explanation.query, owlnets.open(store(f":a a :T . {many}")))
    where = explanation.augmented(traits=executor.traits).where
    assert executor.rows(where, ["?a", "?b", "?c", "?l"]).height == 1 + 30 + 30


def test_data_that_is_in_two_graphs_does_not_double_with_every_pattern():
    chain = " ".join(f"?n{n} :p{n} ?n{n + 1} ." for n in range(60))
    twice = store(" ".join(f":{graph} {{ {chain.replace('?', ':')} }}" for graph in "gh"))
    assert abstract(f"SELECT ?n0 ?n60 {{ {chain} }}", twice).edges.height == 1


def test_a_wrong_namespace_is_named_beside_the_right_one(tmp_path):
    (tmp_path / "kb.ttl").write_text(
        "@prefix p: <http://new.example/pizza#> . p:a p:hasTopping p:b ."
    )
    query = "PREFIX : <http://old.example/pizza#> SELECT ?a ?b { ?a :hasTopping ?b }"
    with pytest.warns(
        owlnets.OwlnetsWarning,
        match="The data has <http://new.example/pizza#hasTopping>, and not <http://old",
    ):
        owlnets.abstract(query, tmp_path / "kb.ttl")


def test_types_that_the_data_splits_are_named_by_quantifier_and_count():
    fillers = [
        "owl:someValuesFrom :b",
        *(f"owl:onClass :b ; owl:minQualifiedCardinality {n}" for n in (1, 3)),
    ]
    kb = store(
        " ".join(f":a rdfs:subClassOf [ owl:onProperty :p ; {filler} ] ." for filler in fillers)
    )
    network = abstract(
        "SELECT ?a ?b { ?a rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom|owl:onClass "
        "?b ] }",
        kb,
    )
    assert set(network.edge_types) == {"a-b-some", "a-b-min-1", "a-b-min-3"}


def test_a_long_answer_in_one_chunk_passes_a_filter_of_no_scope():
    """polars splits such a table, and then fails on some constant filters."""
    rows = pl.DataFrame({"?a": pl.int_range(200_000, eager=True).cast(pl.String), "?b": "x"})
    result = QueryResult(Augmented(Group(()), {"?a": "?a", "?b": "?b"}, {}, {}), rows)
    assert result.through(frozenset(), ["?a", "?b"]).height == 200_000


@pytest.mark.parametrize("fillers", ["bcd", "bbc"])
def test_blank_nodes_stay_apart_and_get_their_labels_whatever_the_order(fillers):
    axioms = [f":a :p [ :q :{filler} ] ." for filler in fillers]
    one, other = (
        owlnets.owl_graph("SELECT ?a ?b { ?a ?p ?r . ?r ?q ?b }", store(" ".join(order)))
        for order in (axioms, axioms[::-1])
    )
    assert one.nodes["iri"].str.starts_with("_:").sum() == 3
    assert one.edges.equals(other.edges)
