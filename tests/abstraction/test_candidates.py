"""A node may stand at an end exactly if the query would give the link back once written."""

import itertools

import polars as pl
import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import owlnets
from owlnets.abstraction.executor import QueryExecutor
from owlnets.errors import SourceError
from tests.abstraction.generated import cases, constructs
from tests.abstraction.test_direction import EX, PROLOGUE, short, some, store
from tests.needs import FIXTURES, shared

KB = """
:aspirin a :Drug ; :binds :cox1 ; :in :europe . :statin a :Drug ; :binds :hmgcr ; :in :asia .
:newdrug a :Drug ; rdfs:label "Novamol" ; :in :europe . :olddrug a :Drug ; owl:deprecated true .
:cox1 a :Protein ; :on :clotting ; :mass 70 . :hmgcr a :Protein ; :mass 97 .
:cox2 a :Protein ; :on :pain ; :mass 69 .
"""
BINDS = "?drug a :Drug ; :binds ?protein . ?protein a :Protein ."
DRUGS, PROTEINS = "aspirin newdrug olddrug statin", "cox1 cox2 hmgcr"


def abstract(body, source=None, select="?drug ?protein", after=""):
    query = f"{PROLOGUE} SELECT {select} {{ {body} }} {after}"
    return owlnets.abstract(query, source or store(KB))


def allowed(network, name="drug-protein", **options):
    network = network.with_unlinked()
    iris = network.nodes["iri"].str.strip_prefix(EX)
    return tuple(" ".join(iris.filter(mask)) for mask in network.allowed_ends(name, **options))


@pytest.mark.parametrize(
    ("body", "sources", "targets"),
    [
        (BINDS, DRUGS, PROTEINS),
        (f"{BINDS} ?protein :on ?pathway", DRUGS, "cox1 cox2"),
        (f"{BINDS} OPTIONAL {{ ?protein :on ?pathway }}", DRUGS, PROTEINS),
        (f"{BINDS} OPTIONAL {{ ?protein :on ?way }} FILTER (!BOUND(?way))", DRUGS, "hmgcr"),
        (f"{BINDS} ?protein :mass ?m BIND (?m * 2 AS ?n) FILTER (?n < 150)", DRUGS, "cox1 cox2"),
        (f"{BINDS} FILTER NOT EXISTS {{ ?drug :in :asia }}", "aspirin newdrug olddrug", PROTEINS),
        (
            "?drug :binds ?protein MINUS { ?drug :in :asia } ?drug a :Drug . ?protein a :Protein",
            "aspirin newdrug olddrug",
            PROTEINS,
        ),
        (f"{BINDS} VALUES ?drug {{ :aspirin :newdrug }}", "aspirin newdrug", PROTEINS),
        (f"{BINDS} ?drug :in ?place FILTER (?place = :europe)", "aspirin newdrug", PROTEINS),
        (
            f"{BINDS} {{ ?drug :in :asia }} UNION {{ ?drug owl:deprecated true }}",
            "olddrug statin",
            PROTEINS,
        ),
        (
            "?protein a :Protein OPTIONAL { ?drug :binds ?protein ; :in :europe }",
            "aspirin newdrug",
            PROTEINS,
        ),
        (
            "?x :binds ?protein ; a :Drug . ?protein a :Protein BIND (?x AS ?drug) "
            "FILTER (?drug != :olddrug)",
            "aspirin newdrug statin",
            PROTEINS,
        ),
        (f"{{ SELECT * {{ {BINDS} }} }} ?protein :mass ?m FILTER (?drug != ?m)", DRUGS, PROTEINS),
        (
            "?drug :binds ?protein FILTER (CONTAINS(STR(?drug), 'in') && ?protein != :statin)",
            "aspirin statin",
            "aspirin cox1 hmgcr",
        ),
    ],
)
def test_an_end_takes_what_meets_its_other_conditions(body, sources, targets):
    assert allowed(abstract(body)) == (sources, targets)


def test_an_end_may_need_another_edge():
    network = abstract(f"{BINDS} ?protein :on ?way", select="?drug ?protein ?way")
    assert allowed(network) == (DRUGS, "cox1 cox2")
    assert allowed(network, "protein-way")[0] == "cox1 hmgcr"


def test_an_end_with_no_condition_takes_any_node_unless_it_must_be_alike():
    network = abstract("?drug :binds ?protein")
    assert allowed(network) == ("aspirin cox1 hmgcr statin",) * 2
    assert allowed(network, alike=True) == ("aspirin statin", "cox1 hmgcr")


@pytest.mark.parametrize("after", ["LIMIT 5", "GROUP BY ?drug ?protein HAVING (COUNT(*) < 3)"])
def test_roles_decide_where_links_depend_on_each_other(after):
    assert allowed(abstract(BINDS, after=after)) == ("aspirin statin", "cox1 hmgcr")


def test_past_the_bound_only_the_networks_own_nodes_are_asked_about(monkeypatch):
    monkeypatch.setattr("owlnets.abstraction.candidates.MOST_FURTHER_MATCHES", 0)
    kb = store(KB + ":cox1 a :Drug . :a a :Drug . :b a :Drug .")
    assert allowed(abstract(BINDS, kb)) == ("aspirin cox1 statin", PROTEINS)


def test_roles_decide_where_the_source_refuses_the_question(monkeypatch):
    rows = QueryExecutor.rows

    def refusing(executor, where, columns, most=None):
        if len(columns) == 1:
            raise SourceError("too slow")
        return rows(executor, where, columns, most)

    monkeypatch.setattr(QueryExecutor, "rows", refusing)
    with pytest.warns(owlnets.OwlnetsWarning, match="limited to nodes that hold.*too slow"):
        assert allowed(abstract(BINDS)) == ("aspirin statin", "cox1 hmgcr")


@pytest.mark.filterwarnings("error::owlnets.OwlnetsWarning")
def test_a_link_to_a_concept_in_no_solution_makes_the_round_trip(tmp_path):
    kb = store(KB)
    abstract(BINDS, kb).write(tmp_path / "a.nets")
    network = owlnets.read_network(tmp_path / "a.nets")
    assert network.nodes.height == 4
    links = pl.DataFrame({"source": ["Novamol"], "target": ":cox2"})
    assert owlnets.write_back(network, links, kb).links["returned"].all()
    after = abstract(BINDS, kb)
    assert short(after.edges.filter("predicted")) == {"newdrug binds cox2"}
    assert allowed(after) == allowed(network)


def test_predictions_make_no_candidate():
    kb, body = store(KB), f"{BINDS} ?protein :on ?way"
    network = abstract(body, kb, "?drug ?protein ?way")
    link = pl.DataFrame({"source": [":hmgcr"], "target": ":clotting"})
    assert owlnets.write_back(network, link, kb).links["edge_type"].item() == "protein-way"
    assert allowed(abstract(body, kb, "?drug ?protein ?way")) == (DRUGS, "cox1 cox2")


def test_a_link_that_looks_backwards_is_never_turned_round():
    link = pl.DataFrame({"source": [":cox1"], "target": ":statin"})
    with pytest.raises(owlnets.InputError, match="none has this direction"):
        owlnets.to_owl(abstract(BINDS), link)
    with pytest.warns(owlnets.OwlnetsWarning, match="Check the direction from :cox1 to :statin"):
        written = owlnets.to_owl(abstract("?drug :binds ?protein"), link)
    assert short(written.links) == {"cox1 binds statin"}


@pytest.mark.parametrize("server", ["oxigraph", "virtuoso"])
def test_a_server_gives_the_same_ends(server, request):
    running = request.getfixturevalue(server)
    running.clear()
    turtle = KB + ":Drug rdfs:subClassOf :Chemical ."
    body = "?drug a/rdfs:subClassOf* :Chemical ; :binds ?protein . ?protein :on ?way"
    network = abstract(body, running.load(PROLOGUE + turtle).url, "?drug ?protein ?way")
    assert allowed(network) == (DRUGS, "cox1 cox2")
    assert allowed(network, "protein-way")[0] == "cox1 hmgcr"


@pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")
@settings(max_examples=30)
@given(cases() | constructs(writable=True), st.randoms(use_true_random=False))
def test_a_link_comes_back_exactly_if_its_ends_are_allowed(case, random):
    def fresh():
        kb = ox.Store()
        kb.load(case.turtle(), ox.RdfFormat.TURTLE)
        return kb

    network = owlnets.abstract(case.query(), fresh()).with_unlinked()
    kind = random.choice(list(network.edge_types.values()))
    sources, targets = network.allowed_ends(kind.name)
    pairs = list(itertools.permutations(range(network.nodes.height), 2))
    for one, other in random.sample(pairs, min(2, len(pairs))):
        iris = network.nodes["iri"]
        link = {"source": [iris[one]], "target": iris[other], "edge_type": kind.name}
        relations = network.edges.filter(pl.col("edge_type") == kind.name)["relation"]
        if kind.relation is None and relations.is_empty():
            return
        link["relation"] = kind.relation or relations[0]
        run = owlnets.write_back(network, pl.DataFrame(link), fresh())
        backwards = kind.two_way and sources[other] and targets[one]
        assert run.links["returned"].item() == ((sources[one] and targets[other]) or backwards)


def test_any_protein_with_a_partner_may_take_part_in_angiogenesis():
    network = owlnets.abstract(
        shared("angiogenesis/angiogenesis.rq"), shared("angiogenesis/kb.nt.gz")
    )
    processes, proteins = network.allowed_ends("process-protein")
    assert (network.nodes.height, processes.sum(), proteins.sum()) == (2926, 8, 2918)


def test_any_class_may_get_a_decoded_relation():
    kb = store(f":a rdfs:subClassOf {some(':p', ':b')} . :c a owl:Class . :i a :c ; :knows :j .")
    network = owlnets.decode(kb)
    assert allowed(network, "p some") == ("a b c", "a b c")
    assert allowed(network, "instance of")[1] == "a b c"
    assert "c" not in allowed(network, "instance of")[0]


def test_roles_decide_in_a_plain_graph_and_in_version_1():
    edges, nodes = pl.DataFrame({"source": ["a"], "target": "b"}), pl.DataFrame({"iri": ["c"]})
    assert allowed(owlnets.Network(edges, nodes), "edge") == ("a b c", "a b c")
    old = owlnets.read_network(FIXTURES / "version-1.nets")
    drugs = old.nodes["roles"].list.contains("drug").to_list()
    assert old.allowed_ends("treats")[0].tolist() == drugs
