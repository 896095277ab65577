"""Shapes that Virtuoso answers wrongly when they are sent as written.

Bare Oxigraph is the oracle.
"""

import random

import pyoxigraph as ox
import pytest

import owlnets
from owlnets.errors import SourceError
from owlnets.sources.remote import copying

PREFIX = "PREFIX : <urn:x:> "
REWRITTEN = [
    "?a :p+ ?b",
    "?a :q ?b . ?a :p+ ?b",
    "?a :q ?b . ?a :p+ :n1",
    "{ ?a :q ?c } UNION { ?a :p ?c } ?c :p* ?b",
    "?a :q|^:q ?c . ?c :p* ?b",
    "VALUES ?a { :n0 :n1 } ?a :p+ ?b",
    "?a :q ?b . ?a :p* ?root VALUES ?root { :n2 }",
    "?a :q ?b . ?a :p+ ?root FILTER (?root = :n2)",
    "?a :q ?b . ?a :p* ?root FILTER (?root IN (:n0, :n1))",
    "?a :q ?c . ?c :q ?b FILTER NOT EXISTS { ?b :p :n6 } FILTER (?a != ?b)",
]
COPIED = [
    "?a :p* ?b",
    "?a (:p|:q)+ ?b",
    "?a :q ?c OPTIONAL { ?c :p+ ?b }",
    "?a :q ?b MINUS { ?a :p* :n5 }",
    "?a :q ?b FILTER EXISTS { ?a :p* :n5 }",
    "?a :q ?b { ?a :q :n4 } UNION { ?a :p* :n6 }",
    "?a :q ?b OPTIONAL { ?a :p ?c } VALUES ?c { :n0 }",
]
pytestmark = pytest.mark.filterwarnings("ignore::owlnets.errors.OwlnetsWarning")


def loaded(virtuoso, seed):
    choose, store = random.Random(seed).choice, ox.Store()
    nodes = [ox.NamedNode(f"urn:x:n{n}") for n in range(7)]
    store.extend(
        ox.Quad(choose(nodes), ox.NamedNode(f"urn:x:{choose('pq')}"), choose(nodes))
        for _ in range(18)
    )
    return store, virtuoso.load(
        ox.serialize((quad.triple for quad in store), format=ox.RdfFormat.TURTLE)
    ).url


def found(query, url):
    edges = owlnets.abstract(PREFIX + query, url, nodes=["a", "b"]).edges
    return {frozenset(pair) for pair in edges.select("source", "target").rows()}


def expected(query, store):
    return {
        frozenset((row["a"].value, row["b"].value))
        for row in store.query(PREFIX + query)
        if row["b"]
    }


@pytest.mark.parametrize("seed", [2, 46])
def test_the_edges_are_those_that_the_standard_gives(virtuoso, seed):
    store, url = loaded(virtuoso, seed)
    for body in REWRITTEN + COPIED:
        query = f"SELECT ?a ?b {{ {body} }}"
        assert found(query, url) == expected(query, store), body


@pytest.mark.parametrize("seed", [0, 6])
def test_limits_and_groups_count_the_right_rows(virtuoso, seed):
    store, url = loaded(virtuoso, seed)
    for body in ("?a :q ?c . ?c :p ?b", "?a :q ?c . ?c :p+ ?b", "?a ^:p+ ?c . ?c :q ?b"):
        limited = f"SELECT ?a ?b {{ {body} }} ORDER BY ?a ?b LIMIT 6"
        assert found(limited, url) == expected(limited, store), body
        beside = (
            f"SELECT DISTINCT ?a ?b {{ {body} "
            f"FILTER (?a != ?b) OPTIONAL {{ ?b :q ?e }} }} ORDER BY ?a ?b LIMIT 6"
        )
        assert found(beside, url) == expected(beside, store), body
        grouped = f"SELECT ?a {{ {body} }} GROUP BY ?a HAVING (COUNT(*) > 3)"
        assert found(grouped, url) == expected(
            f"SELECT ?a ?b {{ {{ {grouped} }} {body} }}", store
        ), body


def test_what_cannot_be_rewritten_or_copied_is_refused(virtuoso, monkeypatch):
    store, url = loaded(virtuoso, 2)
    monkeypatch.setattr(copying, "MOST_COPIED_TRIPLES", 3)
    with pytest.raises(SourceError, match=r"trusted with \?a :p\* :n5 \(line 1\).*than 3"):
        found("SELECT ?a ?b { ?a :q ?b MINUS { ?a :p* :n5 } }", url)
    for query in (f"SELECT ?a ?b {{ {body} }}" for body in REWRITTEN):
        assert found(query, url) == expected(query, store), query


def test_a_copy_joins_blank_nodes_and_tells_predictions(virtuoso):
    url = virtuoso.load(
        PREFIX + ":a :has [ :to :b ] . :c :has [ :to :d ] . :c :p :e . :e :p :old . :f :p :a ."
    ).url
    query = PREFIX + "SELECT ?a ?b { ?a :has [ :to ?b ] MINUS { ?a :p* :old } }"
    network = owlnets.abstract(query, url)
    links = owlnets.Links(
        network.edges.select(source="target", target="source", edge_type="edge_type")
    )
    owlnets.write_back(network, links, url, **virtuoso.login)
    rows = owlnets.abstract(query, url).edges.select("source", "target", "predicted").rows()
    assert rows == [("urn:x:a", "urn:x:b", False), ("urn:x:b", "urn:x:a", True)]
