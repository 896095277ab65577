import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

import owlnets
from owlnets.query import read_query, tokens, triples
from owlnets.query.text import Writer
from tests.needs import QUERIES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SELECT * {\n ?a ?b ?c\n ?d ?e ?f }", r"line 3, column 2: syntax error at '\?d'.*'\.'"),
        ("SELECT * { ?a ?b }", "line 1, column 1[58]: syntax error"),
        (
            "SELECT * {\n ?a ex:p ?b }",
            "line 2, column 5: the prefix 'ex:' is not declared. Add PREFIX",
        ),
        ("SELECT * { ?a ?b ?c", "column 10: this '{' is never closed"),
        ("SELECT * { ?a ?b ?c } }", "closes nothing"),
        ('SELECT * { ?a ?b "c }', "string is never closed"),
        ("SELECT * { ?a ?b “c” }", "typographic"),
        ("SELECT * { ?a ?b ?c FILTER (?a = ) }", "syntax error"),
        ("SELECT * { ?a ?b ?c FILTER isBlanc(?a) }", "syntax error at 'isBlanc'"),
        ('SELECT * { ?a ?b ?c FILTER REGEX(?a, "\\d") }', "not an escape"),
        (
            "SELECT * { ?a ?b ?c FILTER REGEX(?a) }",
            "column 28: REGEX takes 2 or 3 arguments, not 1",
        ),
        ("SELECT * { ?a ?b ?c FILTER (?a = ?b = ?c) }", "column 37: syntax error at '='"),
        ("SELECT * { ?a !?b ?c }", "'!' needs a property"),
        ("SELECT * { ?a ?b !a }", "in place of a subject or an object"),
        ("SELECT * { ?a a" + "|a" * 50_000 + " ?c }", "triple patterns. Use VALUES"),
        ("SELECT * { ?a <p> ?c }", "relative"),
        ("SELECT * { ?a ?b ?c BIND (1 AS ?a) }", "already bound"),
        ("SELECT ?a ?b { ?a ?b ?c } GROUP BY ?a", r"\?b is selected but not grouped"),
        (
            "SELECT ?a (STR(?b) AS ?s) { ?a ?b ?c } GROUP BY ?a",
            r"column 16: \?b is selected but not grouped",
        ),
        ("SELECT * { ?a ?b ?c } GROUP BY ?a", r"\* is selected but not grouped"),
        ("SELECT (1 AS ?n) (2 AS ?n) { ?a ?b ?c }", r"column 18: \?n is selected twice"),
        ("SELECT ?a, ?b { ?a ?b ?c }", "no commas"),
        ("SELECT ?a COUNT(?b) { ?a ?b ?c }", r"needs the form \(COUNT"),
        (
            "SELECT * { ?a ?b ?c FILTER (COUNT(?c) > 1) }",
            "column 21: a FILTER cannot hold an aggregate. Use HAVING",
        ),
        ("SELECT * { ?a ?b ?c BIND (COUNT(?c) AS ?n) }", "a BIND cannot hold an aggregate"),
        ("SELECT * { VALUES (?a ?a) { (1 2) } }", "lists a variable twice"),
        ("SELECT * { ?a ?b ?c } LIMIT ten", "expected a whole number"),
        ("PREFIX ex <urn:x> SELECT * {}", "ends in a colon"),
        ("INSERT DATA { <urn:a> <urn:b> <urn:c> }", "an update, not a query"),
        ("SELECT * { ?a ?b ?c } ; DROP ALL", "expected the end of the query"),
        ("DESCRIBE ?a WHERE { ?a ?b ?c }", "Use SELECT"),
        ("# nothing\n", "no SELECT"),
        ("SELECT * " + "{" * 10_000, f"more than {tokens.MAX_NESTING} deep"),
        (
            "SELECT * { FILTER (" + "SUBSTR(" * 20 + "?a" + ", 1)" * 20 + ") }",
            "SUBSTR nests more than",
        ),
        (
            "SELECT * { " + "?a ?b ?c . " * (triples.MAX_PATTERNS + 1) + "}",
            "triple patterns. Use VALUES",
        ),
        ("SELECT * { ?a ?b ?c " + ", ?c " * 50_000 + "}", "triple patterns. Use VALUES"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_query_is_refused_with_the_place_and_the_fix(text, message):
    with pytest.raises(owlnets.QueryError, match=message):
        read_query(text)


@pytest.mark.parametrize(
    "term",
    [
        "-1.50",
        "+5",
        "1e3",
        '"a\tb"',
        r'"q\"\u00e9\\"',
        "'''two\nlines'''",
        '"x"@en-GB',
        '"1"^^xsd:byte',
        r"ex:a\.b\~",
        "ex:",
        "also:x",
        "<../up#>",
        "true",
    ],
)
def test_constants_mean_what_they_do_in_turtle(term):
    prologue = "BASE <http://x.org/a/b> PREFIX ex: <urn:x:> PREFIX also: <urn:x:> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>"
    [quad] = ox.parse(f"{prologue} ex:s ex:p {term} .", ox.RdfFormat.TURTLE)
    [triple] = read_query(f"{prologue} SELECT * {{ ?s ex:p {term} . }}").select.where.elements
    assert triple.object == str(quad.object)


def test_a_file_may_have_a_byte_order_mark_and_windows_line_ends(tmp_path):
    clean = QUERIES / "obo-hierarchy.rq"
    (tmp_path / "q.RQ").write_bytes(b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n"))
    assert str(owlnets.explain(str(tmp_path / "q.RQ"))) == str(owlnets.explain(clean))


def test_a_missing_file_is_named():
    with pytest.raises(owlnets.InputError, match=r"Cannot read nowhere\.rq"):
        owlnets.explain("nowhere.rq")


SEEDS = [
    [token.text for token in tokens.Tokens(path.read_text(), "").items]
    for path in sorted(QUERIES.glob("*.rq"))
]
PIECES = [
    *"{}()[].,;*+?!^|/<>=",
    "a",
    "AS",
    "SELECT",
    "UNION",
    "FILTER",
    "BIND",
    "VALUES",
    "GRAPH",
    "MINUS",
    "OPTIONAL",
]
PIECES += [
    "?x",
    "_:b",
    "1",
    '"s"',
    "@en",
    "^^",
    "[]",
    "()",
    "{}",
    "rdf:rest*",
    "EXISTS {}",
    "GROUP BY",
    "LIMIT 1",
    "",
]


@settings(max_examples=300)
@given(
    st.sampled_from(SEEDS),
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from(PIECES), st.booleans()), max_size=3),
)
def test_a_damaged_query_is_refused_or_gives_valid_sparql(seed, changes):
    words = list(seed)
    for place, piece, replaces in changes:
        words[place % len(words) : place % len(words) + replaces] = [piece]
    try:
        explanation = owlnets.explain(" ".join(words) + "\n")
    except owlnets.InputError:
        return
    assert str(explanation).endswith(explanation.augmented_query)
    assert list(ox.Store().query(explanation.augmented_query)) is not None


@pytest.mark.parametrize(
    "where",
    [
        "?a :p ?b , ?c ; ; :q [ :p ?d ; ] ;",
        "[ :p ?a ] . [] :q ?b . [ :p ?c ] :q ?d",
        "?a :list ( ?b [ :p ?c ] () ) . ( ?d ?e ?f )",
        "_:x :p ?a . _:x :q ?b",
        "?a ^:p/:q|:q/^:p ?b",
        "?a (^:p)+ ?b . ?b ^(:p/:q)* ?c",
        "?a ((:p))?/(:q*)+ ?b",
        "?a !(:p|a|rdf:first|rdf:rest|:list) ?b . ?a !:q ?c FILTER isIRI(?c)",
        "?a :n ?n FILTER (?n -1 * 2 > - ?n && ?n NOT IN (1, 2 + 2) || !BOUND($b))",
        "?a :p ?b FILTER NOT EXISTS { ?b :p [] } BIND (IF(true, CONCAT(), xsd:string(1)) AS ?c)",
    ],
)
def test_a_parsed_pattern_has_the_solutions_that_rdflib_gives_its_text(where):
    prologue = f"PREFIX : <urn:x:> PREFIX rdf: <{rdflib.RDF}> PREFIX xsd: <{rdflib.XSD}>"
    data = ":a :p :b ; :q :c ; :n 3 . :b :q :a ; :n 1 . :c :p :a ; :list ( :b :a () ) ."
    graph = rdflib.Graph().parse(data=f"{prologue} {data}", format="turtle")
    select = read_query(f"{prologue} SELECT * {{ {where} }}").select
    asked = f"{prologue} SELECT {' '.join(select.selected)}"
    expected = set(graph.query(f"{asked} {{ {where} }}"))
    assert expected
    assert set(graph.query(f"{asked} {{ {Writer({}).body(select.where)} }}")) == expected
