"""Rewriting and planning never change the answer: bare Oxigraph, given the user's own text, is the
oracle."""

import random

import pyoxigraph as ox
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import owlnets
from owlnets.abstraction.executor import QueryExecutor
from owlnets.query import read_query
from owlnets.query.solutions import expose_variables
from owlnets.query.syntax import Clause, Path, Select, Triple, patterns, walk

VARIABLES = ["?a", "?b", "?c", "?d"]
variables = st.sampled_from(VARIABLES)
nodes = st.sampled_from([f":n{n}" for n in range(5)])
predicates = st.sampled_from([":p", ":p", ":q", ":q", "^:p", ":p/:q", ":q+", "(:p|:q)", "!:p"])


def formatted(text, *parts):
    return st.builds(text.format, *parts)


triples = formatted("{} {} {} .", variables, predicates, st.one_of(variables, variables, nodes))
leaves = st.one_of(
    triples,
    triples,
    triples,
    formatted("FILTER ({} != {} && isIRI({}))", variables, variables, variables),
    formatted("FILTER ({} = {})", variables, nodes),
    formatted("FILTER (!BOUND({}))", variables),
    formatted("FILTER NOT EXISTS {{ {} }}", triples),
    formatted(
        "FILTER EXISTS {{ {} {} FILTER ({} != {}) }}", triples, triples, variables, variables
    ),
    formatted("VALUES {} {{ {} {} }}", variables, nodes, st.one_of(nodes, st.just("UNDEF"))),
)


def wrapped(inner):
    group = st.lists(inner, min_size=1, max_size=3).map(" ".join)
    return st.one_of(
        formatted("OPTIONAL {{ {} }}", group),
        formatted("MINUS {{ {} }}", group),
        formatted("{{ «{}» }}", group),
        formatted("{{ «{}» }} UNION {{ «{}» }}", group, group),
        formatted("{{ SELECT {} {{ {} }} }}", variables, group),
        formatted(
            "{{ SELECT {0} {{ {1} }} GROUP BY {0} HAVING (COUNT(*) > 1) }}", variables, group
        ),
        formatted("{{ {} BIND ({} AS ?e) }}", triples, st.one_of(variables, nodes)),
    )


bodies = st.lists(st.recursive(leaves, wrapped, max_leaves=4), min_size=1, max_size=4).map(" ".join)


def random_store(seed):
    choose = random.Random(seed).choice
    node = [ox.NamedNode(f"urn:x:n{n}") for n in range(5)]
    store = ox.Store()
    store.extend(
        ox.Quad(choose(node), ox.NamedNode(f"urn:x:{choose('pq')}"), choose(node))
        for _ in range(16)
    )
    return store


@settings(max_examples=300)
@example("?a :q ?c .", "{ «?a :p ?b FILTER NOT EXISTS { ?a :p ?c }» }", 0)
@example(
    "?a :p ?a .",
    "{ VALUES ?c { :n4 } { ?d :p ?a FILTER (?a = :n2) } UNION { FILTER (?c != :n1) } } UNION { }",
    0,
)
@given(triples, bodies, st.integers(0, 20))
def test_the_answer_never_changes(first, body, seed):
    text = f"PREFIX : <urn:x:> SELECT DISTINCT ?a ?b ?c ?d ?e {{ {first} {body} }}"
    store, query = random_store(seed), read_query(text.replace("«", "").replace("»", ""))
    # Against the standard, bare Oxigraph may let an inner group see the outer row, unless the group
    # is a sub-select.
    sealed = text.replace("«", "SELECT * { ").replace("»", " }")
    expected = {tuple(term and str(term) for term in row) for row in store.query(sealed)}
    rows = QueryExecutor(query, owlnets.open(store)).rows(
        expose_variables(query.select, []), [*VARIABLES, "?e"]
    )
    assert set(rows.rows()) == expected


@pytest.mark.parametrize("seed", range(5))
def test_the_plan_starts_from_what_stays_small_and_never_multiplies_strangers(seed):
    store = ox.Store()
    lines = [f":m{n} :kind :hub ; :has :t{n} . :t{n} :in :g{n % 500} ." for n in range(3000)]
    store.load(
        "PREFIX : <urn:x:> :hub :size 2 . :g1 :tag :x . :g2 :tag :x . " + " ".join(lines),
        ox.RdfFormat.TURTLE,
    )
    patterns = ["?k :size 2", "?m :kind ?k", "?m :has ?t", "?t :in ?g", "?g :tag :x"]
    query = read_query(
        f"PREFIX : <urn:x:> SELECT * {{ {' . '.join(random.Random(seed).sample(patterns, 5))} }}"
    )
    plan = QueryExecutor(query, owlnets.open(store)).planned(query.select.where)
    order = [each.predicate[7:-1] for each in walk(plan) if isinstance(each, Triple)]
    assert order == ["tag", "in", "has", "kind", "size"]
    assert all(isinstance(each, Clause) and each.keyword == "LATERAL" for each in plan.elements[1:])


def test_the_plan_starts_from_a_search_that_keeps_few_rows():
    store = ox.Store()
    lines = [
        f":c{n} a :Class ; :name 'term {n}' , 'alias {n}' ; :under :c{n // 3} ."
        for n in range(1, 2000)
    ]
    store.load("PREFIX : <urn:x:> " + " ".join(lines), ox.RdfFormat.TURTLE)
    body = (
        "?b a :Class ; :under ?c . ?a :under* ?c ; :name ?name FILTER CONTAINS(?name, 'term 199')"
    )
    query = read_query(f"PREFIX : <urn:x:> SELECT * {{ {body} }}")
    plan = QueryExecutor(query, owlnets.open(store)).planned(query.select.where)
    assert plan.elements[0].predicate == "<urn:x:name>"


def test_the_patterns_of_an_exists_start_from_the_row_at_hand():
    store = ox.Store()
    lines = [f":s{n} a :Class ; :has :m{n} . :m{n} :on :p{n % 2} ." for n in range(100)]
    store.load("PREFIX : <urn:x:> " + " ".join(lines), ox.RdfFormat.TURTLE)
    query = read_query(
        "PREFIX : <urn:x:> SELECT * { ?s a :Class FILTER NOT EXISTS { ?m :on :p0 . ?s :has ?m } }"
    )
    plan = QueryExecutor(query, owlnets.open(store)).planned(query.select.where)
    assert [each.predicate for each in patterns(plan)][1:] == ["<urn:x:has>", "<urn:x:on>"]


def test_oxigraph_cannot_rerun_a_chain_for_each_row_of_a_sub_select():
    store = ox.Store()
    lines = [f":m{n} :on :p ; :to :t{n} . :s{n} :has :m{n} ." for n in range(100)]
    store.load("PREFIX : <urn:x:> " + " ".join(lines), ox.RdfFormat.TURTLE)
    query = read_query(
        "PREFIX : <urn:x:> SELECT * { ?m :on :p ; :to ?t . ?s :has ?m { SELECT DISTINCT ?s { ?s "
        "?q ?o } } }"
    )
    chain, sub_select = (
        QueryExecutor(query, owlnets.open(store)).planned(query.select.where).elements
    )
    assert isinstance(chain, Select) and chain.selected == ("?m", "?s", "?t")
    assert sub_select.selected == ("?s",)


@pytest.mark.parametrize(
    ("body", "rows"),
    [
        ("?a :under ?b . ?a :under* :c0", 2000),
        ("?a :under ?b . :c2000 :under+ ?a", 1999),
        ("?a :tag :x . ?a :under ?b . ?a :under* :c0 . ?b :under* :c1", 199),
    ],
)
def test_a_deep_hierarchy_is_not_walked_for_each_row(body, rows):
    store = ox.Store()
    lines = [f":c{n + 1} :under :c{n} ; :tag :{'x' if n % 10 == 0 else 'y'} ." for n in range(2000)]
    store.load("PREFIX : <urn:x:> " + " ".join(lines), ox.RdfFormat.TURTLE)
    query = read_query(f"PREFIX : <urn:x:> SELECT * {{ {body} }}")
    executor = QueryExecutor(query, owlnets.open(store))
    plan = executor.planned(query.select.where)
    for_each_row = [
        each for clause in walk(plan) if isinstance(clause, Clause) for each in patterns(clause)
    ]
    assert not any(isinstance(each.predicate, Path) for each in for_each_row)
    assert executor.rows(query.select.where, ["?a", "?b"]).height == rows
