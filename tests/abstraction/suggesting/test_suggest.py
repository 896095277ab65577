"""The table, the query, the command, and `run` with no query."""

import random
import shlex

import pyoxigraph
import pytest

import owlnets
from owlnets.errors import InputError, OwlnetsWarning
from tests.abstraction.suggesting.styles import PREFIXES, SOME, pairs_of, saved, written
from tests.needs import FIXTURES, QUERIES

DRUGS, OBAN = FIXTURES / "drug-target-pathway.ttl", FIXTURES / "styles" / "oban.ttl"
NAMED = "".join(f'ex:{name} rdfs:label "{name}" .\n' for name in "abcd")
QUICK = ("--method", "jaccard", "--hold-out", 0.3, "--repeats", 1)


def links(path):
    return pairs_of(owlnets.abstract(owlnets.suggest(path).query, path))


def test_the_table_is_in_words_and_bookkeeping_is_last(cli):
    header, *rows = (line.split("\t") for line in cli("suggest", OBAN).stdout.splitlines())
    table = [dict(zip(header, row, strict=True)) for row in rows]
    assert table[0] == {
        "number": "1",
        "link": "gene – causes – disease",
        "count": "5",
        "example": "gene 1 – disease 1",
        "through": "association",
        "writable": "yes",
        "picked": "yes",
        "note": "",
    }
    assert [row["picked"] for row in table] == ["yes"] * 2 + ["no"] * (len(table) - 2)
    assert {row["note"] for row in table[2:]} == {"the taxon", "provenance", "a cross-reference"}


def test_pick_writes_the_query_for_those_kinds(cli, tmp_path):
    query = tmp_path / "picked.rq"
    cli("suggest", DRUGS, "--pick", 2, "--pick", 3, "-o", query)
    assert "# 3. drug – interacts with – drug: 67" in query.read_text("utf-8")
    assert owlnets.abstract(query, DRUGS).edges.height == 69 + 2 * 67
    assert "Pick from 1 to 3" in cli("suggest", DRUGS, "--pick", 4, status=1).stderr
    assert "numbers from the table" in cli("suggest", DRUGS, "--pick", "drug", status=2).stderr


@pytest.mark.parametrize(
    "turtle, message",
    [
        (PREFIXES, "holds no triple"),
        (
            'ex:a rdfs:label "a" ; v:mass 3 , 4 .',
            "3 triples about 1 thing.*v:mass \\(2\\), rdfs:label",
        ),
        (
            NAMED + "ex:a rdfs:seeAlso ex:b .",
            "has only: 1. a – see also – b \\(a cross-reference\\)",
        ),
    ],
)
def test_a_source_with_nothing_to_suggest_says_what_it_has(cli, tmp_path, turtle, message):
    source = saved(tmp_path, turtle)
    with pytest.raises(InputError, match=message):
        owlnets.suggest(source).write(tmp_path / "query.rq")
    with pytest.raises(InputError, match=message):
        owlnets.run(source, output=tmp_path / "results")
    cli("suggest", source, "-o", tmp_path / "query.rq", status=1)
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize(
    "stated, denied",
    [
        (
            "[] v:subject ex:a ; v:predicate v:p ; v:object ex:b .",
            "[] v:subject ex:c ; v:predicate v:p ; v:object ex:d ; v:negated true .",
        ),
        (
            f"ex:a rdfs:subClassOf {SOME('p', 'ex:b')} .",
            f"ex:c rdfs:subClassOf [ owl:complementOf {SOME('p', 'ex:d')} ] ,"
            "[ owl:onProperty v:p ; owl:allValuesFrom ex:a ] ,"
            "[ owl:onProperty v:p ; owl:onClass ex:b ; owl:qualifiedCardinality 0 ] ;"
            "owl:disjointWith ex:d .",
        ),
    ],
)
def test_what_the_data_denies_is_no_link(tmp_path, stated, denied):
    assert links(saved(tmp_path, NAMED + stated + denied)) == {frozenset("ab")}


def test_a_named_subclass_is_not_taken_for_a_helper(tmp_path):
    turtle, pairs = written("helper classes")
    turtle += f'ex:c rdfs:label "c" ; rdfs:subClassOf ex:a0 , {SOME("causes", "ex:y")} .'
    turtle += "ex:y rdfs:subClassOf ex:b0 ."
    assert links(saved(tmp_path, turtle)) == pairs | {frozenset(("c", "b0"))}


def test_names_by_an_unknown_property_reach_the_network(tmp_path):
    source = saved(tmp_path, written("n-ary, in German")[0])
    labels = owlnets.abstract(owlnets.suggest(source).query, source).nodes["label"]
    assert {label.split()[0] for label in labels} == {"Mittel", "Leiden"}


def test_labels_stay_text_in_the_query(tmp_path):
    label = r'"x\n} UNION { ?s ?p ?o } \\u000A # é 漢"'
    turtle = f"ex:a a v:A ; v:p ex:b . ex:c v:q ex:d . ex:b a v:B . {NAMED.replace('ex:a', 'ex:e')}"
    turtle += "".join(f"{name} rdfs:label {label} ." for name in ("ex:a", "v:A", "v:p"))
    assert links(saved(tmp_path, turtle)) == {frozenset("ab"), frozenset("cd")}


def test_the_order_of_the_triples_does_not_matter():
    quads = list(pyoxigraph.parse(path=FIXTURES / "styles" / "biopax.ttl"))
    results = set()
    for seed in range(3):
        store = pyoxigraph.Store()
        store.extend(random.Random(seed).sample(quads, len(quads)))
        found = owlnets.suggest(store)
        results.add((found.query, found.table.write_csv()))
    assert len(results) == 1


def test_blank_nodes_that_all_link_to_each_other_do_not_hang_it(tmp_path):
    web = (f"_:n{i} v:knows _:n{j} ." for i in range(24) for j in range(24))
    turtle = NAMED + "ex:a v:p ex:b ; v:knows _:n0 ." + "".join(web)
    assert links(saved(tmp_path, turtle)) == {frozenset("ab")}


def test_run_takes_the_suggestion_saves_it_and_its_predictions_write_back(cli, tmp_path):
    out, store = tmp_path / "results", tmp_path / "store"
    cli("load", store, DRUGS)
    said = cli("run", store, "-o", out, *QUICK).stderr
    assert "drug – interacts with – drug" in said
    assert (out / "query.rq").read_text("utf-8") == owlnets.suggest(store).query
    before = owlnets.suggest(store).table
    cli("write-back", out / "network.nets", out / "predictions.tsv", store)
    edges = owlnets.abstract(out / "query.rq", store).edges
    predicted = set(edges.filter("predicted").select("source", "target").rows())
    written_links = owlnets.read_links(out / "predictions.tsv").table
    assert set(written_links.select("source", "target").rows()) <= predicted
    assert owlnets.suggest(store).table.equals(before)


def test_run_decodes_a_plain_ontology_and_says_so(cli, tmp_path):
    ontology = FIXTURES / "plant-anatomy.ttl"
    assert "plain ontology" in cli("run", ontology, "-o", tmp_path, *QUICK).stderr
    network = owlnets.read_network(tmp_path / "network.nets")
    assert network.edges.equals(owlnets.decode(ontology).edges)
    assert not (tmp_path / "query.rq").exists()


def test_run_keeps_a_query_that_was_edited_in_its_folder(tmp_path):
    (tmp_path / "query.rq").write_text("# mine")
    with pytest.warns(OwlnetsWarning) as warned:
        results = owlnets.run(OBAN, tmp_path, method="jaccard")
    assert "query-1.rq" in " ".join(str(each.message) for each in warned)
    assert (tmp_path / "query-1.rq").read_text() == "# mine"
    assert (tmp_path / "query.rq").read_text("utf-8") == results.suggestions.query
    assert shlex.split(results.command)[:4] == ["owlnets", "run", str(OBAN), "-o"]


def test_run_tells_a_query_from_a_source(cli, tmp_path):
    query = QUERIES / "drug-target-pathway.rq"
    assert "Name a source" in cli("run", query, "-o", tmp_path, status=1).stderr
    assert "query first" in cli("run", DRUGS, query, "-o", tmp_path, status=1).stderr
    cli("run", OBAN, FIXTURES / "styles" / "skos.ttl", "-o", tmp_path, *QUICK)
    assert owlnets.read_network(tmp_path / "network.nets").edges.height == 18


def test_statements_of_opposite_effects_are_two_kinds_whatever_the_property_is_called(tmp_path):
    lines = [f'ex:g{n} a ex:Gene ; rdfs:label "gene {n}" .' for n in range(12)]
    lines += [
        f"[] ex:from ex:g{n} ; ex:how ex:{effect} ; ex:to ex:g{(n + shift) % 12} ."
        for shift, effect in enumerate(["activates", "inhibits"], 1)
        for n in range(12)
    ]
    prefixes = "PREFIX ex: <urn:x:> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>"
    (tmp_path / "kb.ttl").write_text("\n".join([prefixes, *lines]))
    network = owlnets.abstract(owlnets.suggest(tmp_path / "kb.ttl").query, tmp_path / "kb.ttl")
    leaving = network.edges.filter(source="urn:x:g0").select("relation", "target")
    assert leaving.rows() == [("urn:x:activates", "urn:x:g1"), ("urn:x:inhibits", "urn:x:g2")]


def test_an_example_has_the_labels_that_the_network_shows(tmp_path):
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    (tmp_path / "kb.ttl").write_text(
        f"""<urn:a> {label} "A0A1_HUMAN", "SRF" ; <urn:symbol> "one" ; <urn:binds> <urn:b> .
            <urn:b> {label} "B4D2_HUMAN", "ELK1" ; <urn:symbol> "two" ."""
    )
    assert owlnets.suggest(tmp_path / "kb.ttl").table["example"].to_list() == ["SRF – ELK1"]
    chosen = owlnets.suggest(tmp_path / "kb.ttl", label_properties="urn:symbol")
    assert chosen.table["example"].to_list() == ["one – two"]
