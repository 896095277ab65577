"""Queries as people copy them from Wikidata's page. Here they run on a file."""

import pytest

import owlnets
from owlnets.errors import QueryError
from tests.sources.examples import WIKIDATA

WD = "http://www.wikidata.org/entity/"


def service(languages="en", patterns=""):
    parameter = f'bd:serviceParam wikibase:language "{languages}" .'
    return f"SERVICE wikibase:label {{ {parameter} {patterns} }}"


@pytest.fixture
def dump(tmp_path):
    (tmp_path / "dump.ttl").write_text(WIKIDATA, encoding="utf-8")
    return tmp_path / "dump.ttl"


def edges(network):
    rows = network.edges.select("source", "target").rows()
    return " ".join(sorted(f"{x}-{y}".replace(WD, "") for x, y in rows))


def column(network, name):
    return {iri.removeprefix(WD): value for iri, value in network.nodes.select("iri", name).rows()}


def test_built_in_prefixes_give_what_declared_ones_do():
    query = "SELECT ?ill ?illLabel ?gene { ?ill wdt:P2293 ?gene . %s }"
    declared = "PREFIX wdt: <http://www.wikidata.org/prop/direct/> " + query % ""
    assert owlnets.explain(query % service()).edge_types == owlnets.explain(declared).edge_types


def test_they_are_not_guessed_in_other_queries_and_a_declaration_comes_first():
    with pytest.raises(QueryError, match="'p:' is not declared"):
        owlnets.explain("SELECT ?a ?b { ?a p:treats ?b }")
    own = owlnets.explain("PREFIX wdt: <http://example.org/> SELECT ?a ?b { ?a wdt:P1 ?b }")
    assert own.edge_types[0].relation == "http://example.org/P1"


@pytest.mark.parametrize("selected", ["?ill ?illLabel ?gene ?geneLabel", "?illLabel ?geneLabel"])
def test_labels_come_in_the_first_language_that_has_one(dump, selected):
    query = f"SELECT {selected} {{ {service('de, mul,en')} ?ill wdt:P2293 ?gene }}"
    network = owlnets.abstract(query, dump)
    assert edges(network) == "Q1-Q11 Q1-Q12 Q2-Q12 Q2-Q13"
    labels = {"Q1": "Gicht", "Q2": "asthma", "Q11": "ABCG2", "Q12": "IL33", "Q13": "Q13"}
    assert column(network, "label") == labels
    assert "illLabel" not in network.nodes.columns


def test_the_automatic_language_is_the_one_asked_for(dump):
    query = f"SELECT ?illLabel ?gene {{ ?ill wdt:P2293 ?gene {service('[AUTO_LANGUAGE],en')} }}"
    assert column(owlnets.abstract(query, dump), "label")["Q1"] == "gout"
    assert column(owlnets.abstract(query, dump, language="de"), "label")["Q1"] == "Gicht"


def test_aliases_and_descriptions_are_attributes_and_use_up_no_limit(dump):
    network = owlnets.abstract(
        f"SELECT ?ill ?illAltLabel ?illDescription ?gene {{ ?ill wdt:P2293 ?gene {service()} }}"
        "LIMIT 3",
        dump,
    )
    assert edges(network) == "Q1-Q11 Q1-Q12 Q2-Q12"
    assert column(network, "illAltLabel")["Q1"] == "gouty arthritis, podagra"
    assert column(network, "illDescription")["Q2"] == "disease of the airways"


@pytest.mark.parametrize(
    ("asked", "inside", "after", "expected"),
    [
        ("", "", "ORDER BY ?illLabel LIMIT 2", "Q2-Q12 Q2-Q13"),
        ("?ill rdfs:label ?name", 'FILTER STRSTARTS(?name, "go")', "", "Q1-Q11 Q1-Q12"),
        ("", "", "GROUP BY ?ill ?illLabel ?gene HAVING (?illLabel = 'gout'@en)", "Q1-Q11 Q1-Q12"),
    ],
)
def test_a_label_can_decide_the_rows(dump, asked, inside, after, expected):
    where = f"?ill wdt:P2293 ?gene {service('en', asked)} {inside}"
    query = f"SELECT ?ill ?illLabel ?gene {{ {where} }} {after}"
    assert edges(owlnets.abstract(query, dump)) == expected


def test_an_unbound_variable_takes_nobody_elses_label(dump):
    where = f"?ill wdt:P2293 ?gene OPTIONAL {{ ?ill wdt:P2176 ?drug }} {service()}"
    network = owlnets.abstract(f"SELECT ?ill ?gene ?drugLabel {{ {where} }}", dump)
    assert edges(network) == "Q1-Q11 Q1-Q12 Q1-Q21 Q2-Q12 Q2-Q13"
    assert column(network, "label")["Q21"] == "allopurinol"


def test_hints_and_named_subqueries_are_understood(dump):
    query = f"""SELECT ?ill ?gene ?geneLabel
        WITH {{ SELECT ?ill {{ ?ill wdt:P2176 [] . hint:Prior hint:rangeSafe true }} }} AS %treated
        WITH {{ SELECT ?ill ?gene {{ INCLUDE %treated . ?ill wdt:P2293 ?gene }} }} AS %pairs
        WHERE {{ hint:Query hint:optimizer "None" . INCLUDE %pairs {service()} }}"""
    assert edges(owlnets.abstract(query, dump)) == "Q1-Q11 Q1-Q12"


def doubling(levels):
    level = "WITH {{ SELECT * {{ INCLUDE %q{0} INCLUDE %q{0} }} }} AS %q{1} "
    return "WITH { SELECT * {} } AS %q0 " + "".join(level.format(n, n + 1) for n in range(levels))


@pytest.mark.parametrize(
    ("before", "inside", "message"),
    [
        ("", "SERVICE wikibase:label { }", "line 1: the label service needs a language"),
        ("", service("en", "?a rdfs:label 'x'"), "only patterns such as"),
        ("", "INCLUDE %none", "no subquery %none"),
        (doubling(40), "", "too long"),
        ("", "SERVICE wikibase:mwapi { ?a mwapi:title ?c }", "--allow-service"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_named(dump, before, inside, message):
    with pytest.raises(QueryError, match=message):
        owlnets.abstract(f"SELECT ?a ?b {before} WHERE {{ ?a wdt:P2293 ?b {inside} }}", dump)
