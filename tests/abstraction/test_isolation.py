"""The law Isolated: the asserted part of a network is what the source gives with no prediction."""

from dataclasses import dataclass

import polars as pl
import pyoxigraph as ox
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

import owlnets
from owlnets.errors import SourceError
from owlnets.network.predictions import without_predictions
from owlnets.network.statistics import statistics
from owlnets.sources.remote import copying
from tests.abstraction.generated import EX, PROLOGUE, Link, cases, constructs
from tests.needs import FIXTURES, QUERIES

pytestmark = pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")

# `{again}` is the first link of the query once more, from ?from to ?to.
COUNTED = (
    "{{ SELECT ?from (COUNT(DISTINCT ?to) AS ?degree) {{ {again} }} GROUP BY ?from {having} }}"
)
# What goes into the query's patterns, what follows them, and the weight.
RESTRICTIONS = {
    "none": ("", "", None),
    "support": ("", "", "support"),
    "not exists": ("FILTER NOT EXISTS {{ {again} FILTER (?to = ex:c3) }}", "", "support"),
    "minus": ("MINUS {{ {again} FILTER (?to = ex:c0) }}", "", None),
    "having": (COUNTED.replace("{having}", "HAVING (COUNT(DISTINCT ?to) <= 2)"), "", None),
    "counted weight": (COUNTED.replace("{having}", ""), "", "?degree"),
    "limit": ("", "LIMIT 3", None),
    "offset": ("", "ORDER BY DESC(?n0) LIMIT 2 OFFSET 1", "support"),
}


@dataclass(frozen=True)
class Scenario:
    query: str
    weight: str | None
    turtle: str
    plain_network: owlnets.Network
    links: pl.DataFrame

    def network(self, source):
        return owlnets.abstract(self.query, source, weight=self.weight)

    def predictions(self):
        return owlnets.to_owl(self.plain_network, self.links).turtle()


def store_of(turtle):
    store = ox.Store()
    store.load(turtle, ox.RdfFormat.TURTLE)
    return store


def restricted(case, name):
    patterns, ending, weight = RESTRICTIONS[name]
    first = case.parts[0][1][0]
    again = " . ".join(first.patterns()) + " ."
    for own, other in zip(first.names.values(), Link(99, "", 98, 99).names.values(), strict=True):
        again = again.replace(own, other) if own.startswith("?") else again
    start, end = ("?n98", "?n99") if first.start == 0 else ("?n99", "?n98")
    added = patterns.format(again=again).replace(start, "?n0")
    query = case.query().removesuffix("}")
    return f"{query} {added.replace(end, '?to')} }} {ending}", weight


@st.composite
def scenarios(draw, restrictions=tuple(RESTRICTIONS)):
    """Links of every writable type, some of them asserted already and some to a new node."""
    case = draw(cases() | constructs(writable=True))
    network = owlnets.abstract(case.query(), store_of(case.turtle()))
    concept = st.integers(0, 4).map(lambda n: f"{EX}c{n}")
    rows = [
        (source, kind.relation or f"{EX}p0", target, kind.name)
        for kind in network.edge_types.values()
        for source, target in draw(st.sets(st.tuples(concept, concept), min_size=4, max_size=8))
    ]
    links = pl.DataFrame(rows, ["source", "relation", "target", "edge_type"], orient="row")
    writable = [name for name, kind in network.edge_types.items() if kind.template]
    assume(writable)
    query, weight = restricted(case, draw(st.sampled_from(restrictions)))
    return Scenario(
        query, weight, case.turtle(), network, links.filter(pl.col("edge_type").is_in(writable))
    )


def assert_isolated(before, after):
    facts = without_predictions(after)
    assert facts.edges.equals(before.edges)
    assert facts.nodes.equals(before.nodes)
    used = set(before.edges["edge_type"])
    assert all(after.edge_types[name] == before.edge_types[name] for name in used)


def in_files(scenario, folder):
    (folder / "kb.ttl").write_text(scenario.turtle)
    (folder / "predicted.ttl").write_text(scenario.predictions())
    return [folder / "predicted.ttl", folder / "kb.ttl"]


def written_back(scenario, target):
    owlnets.write_back(scenario.plain_network, scenario.links, target, verify=False, check=False)
    return target


WITH_PREDICTIONS = {
    "files": in_files,
    "loaded store": lambda scenario, folder: owlnets.load(
        folder / "kb", in_files(scenario, folder)
    ),
    "run in a store": lambda scenario, folder: written_back(scenario, store_of(scenario.turtle)),
}


@pytest.mark.parametrize("restriction", RESTRICTIONS)
@settings(max_examples=3, phases=[Phase.generate])
@given(data=st.data(), kind=st.sampled_from(list(WITH_PREDICTIONS)))
def test_isolated(tmp_path_factory, restriction, data, kind):
    scenario = data.draw(scenarios([restriction]))
    facts = store_of(scenario.turtle)
    source = owlnets.open(WITH_PREDICTIONS[kind](scenario, tmp_path_factory.mktemp("source")))
    assert_isolated(scenario.network(facts), scenario.network(source))
    assert_isolated(*(owlnets.owl_graph(scenario.query, each) for each in (facts, source)))


@pytest.mark.parametrize("how", ["run", "merged and too large to copy"])
@pytest.mark.parametrize("kind", ["oxigraph", "virtuoso"])
def test_isolated_on_real_servers(kind, how, request, monkeypatch):
    server, answered = request.getfixturevalue(kind), []

    @settings(max_examples=8, phases=[Phase.generate])
    @given(scenarios())
    def check(scenario):
        server.clear()
        source = owlnets.open(server.load(scenario.turtle).url, **server.login)
        before = scenario.network(source)
        if how == "run":
            written_back(scenario, source)
        else:
            server.load(scenario.predictions(), f"{EX}predictions")
        with monkeypatch.context() as patch:
            if "too large" in how:
                patch.setattr(copying, "MOST_COPIED_TRIPLES", 0)
            try:
                assert_isolated(before, scenario.network(source))
                answered.append(scenario)
            except SourceError as error:
                # It is exact or it stops. Virtuoso's optimiser gives up on some guarded queries.
                assert "too large" in how
                assert "more than 0 triples" in str(error) or "Error SP031" in str(error)

    check()
    assert answered


DRUGS, DRUG_QUERY = FIXTURES / "drug-target-pathway.ttl", QUERIES / "drug-target-pathway.rq"
BINDS = "{} rdfs:subClassOf [ owl:onProperty obo:RO_0002436 ; owl:someValuesFrom {} ] ."
TARGETS = "PREFIX obo: <http://purl.obolibrary.org/obo/> SELECT ?drug ?target {{ {} {} }} {}"


@pytest.fixture(scope="module")
def enriched():
    store = store_of(DRUGS.read_text("utf-8"))
    network = owlnets.abstract(DRUG_QUERY, store)
    links = owlnets.predict(network, method="l3", edge_type="drug-target", top=60)
    owlnets.write_back(network, links, store, check=False)
    return store


OTHER = BINDS.format("?drug", "?other")


@pytest.mark.parametrize(
    ("patterns", "ending"),
    [
        (f"{{ SELECT ?drug {{ {OTHER} }} GROUP BY ?drug HAVING (COUNT(*) <= 3) }}", ""),
        (f"FILTER NOT EXISTS {{ {OTHER} FILTER (?other != ?target) }}", ""),
        ("", "LIMIT 60"),
    ],
    ids=["having", "not exists", "limit"],
)
def test_no_drug_loses_a_target_to_a_prediction(enriched, patterns, ending):
    query = PROLOGUE + TARGETS.format(BINDS.format("?drug", "?target"), patterns, ending)
    before = owlnets.abstract(query, DRUGS)
    assert before.edges.height
    assert_isolated(before, owlnets.abstract(query, enriched))


def test_a_predicted_target_adds_no_support_to_drugs_that_share_one(enriched):
    shared = f"{BINDS.format('?drug', '?shared')} {BINDS.format('?target', '?shared')}"
    query = PROLOGUE + TARGETS.format(shared, "FILTER (?drug != ?target)", "")
    before, after = (owlnets.abstract(query, each, weight="support") for each in (DRUGS, enriched))
    assert before.edges["weight"].max() > 1
    assert_isolated(before, after)


def test_the_owl_graph_flags_the_triples_that_predictions_add(enriched):
    before, after = (owlnets.owl_graph(DRUG_QUERY, source) for source in (DRUGS, enriched))
    assert_isolated(before, after)
    # Each link is a subclass axiom, and a restriction's property and filler.
    assert after.edges["predicted"].sum() == 60 * 3


def test_a_prediction_renames_no_edge_type_and_changes_no_attribute():
    query = f"""{PROLOGUE} SELECT ?a ?b (COUNT(*) AS ?ways) {{
        ?a rdfs:subClassOf [ owl:onProperty ex:p ; ?quantifier ?b ] .
        FILTER (?quantifier IN (owl:someValuesFrom, owl:hasValue)) }} GROUP BY ?a ?b"""
    some = PROLOGUE + "ex:a rdfs:subClassOf [ owl:onProperty ex:p ; owl:someValuesFrom ex:b ] ."
    other = owlnets.abstract(query, store_of(some.replace("someValuesFrom", "hasValue")))
    links = pl.DataFrame({"source": [f"{EX}a"], "target": [f"{EX}c"]})
    after = owlnets.abstract(query, [store_of(some), owlnets.to_owl(other, links)])
    assert_isolated(owlnets.abstract(query, store_of(some)), after)
    (name,) = after.edges.filter("predicted")["edge_type"]
    assert after.edge_types[name].quantifier == "value"


PLANTS = FIXTURES / "plant-anatomy.ttl"


@pytest.fixture(scope="module")
def plant_predictions():
    network = owlnets.decode(PLANTS)
    return owlnets.to_owl(network, owlnets.predict(network, method="degree-product", top=80))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"entailed": True},
        {"prune": True},
        {"prune": True, "inverses": True},
        {"keep": "all", "inverses": True},
        {"relations": "is_a", "prune": True},
        {"under": "floral organ"},
    ],
    ids=str,
)
def test_decoding_is_isolated(plant_predictions, options):
    after = owlnets.decode([PLANTS, plant_predictions], **options)
    assert_isolated(owlnets.decode(PLANTS, **options), after)
    assert after.edges["predicted"].any()


def test_a_later_release_turns_a_prediction_into_a_fact(tmp_path):
    old = "[Term]\nid: X:1\n\n[Term]\nid: X:2\nis_a: X:1\n\n[Term]\nid: X:3\nis_a: X:1\n"
    old += "\n[Term]\nid: X:4\nis_a: X:1\n"
    (tmp_path / "old.obo").write_text(old)
    (tmp_path / "new.obo").write_text(old + "is_a: X:2\n")
    links = pl.DataFrame({"source": ["X:4", "X:3", f"{EX}stranger"], "target": "X:2"})
    owlnets.to_owl(owlnets.decode(tmp_path / "old.obo"), links).write(tmp_path / "predicted.ttl")
    both = [tmp_path / "new.obo", tmp_path / "predicted.ttl"]
    network = owlnets.decode(both)
    assert_isolated(owlnets.decode(both[0]), network)
    assert network.edges["predicted"].sum() == 2
    terms = ["X:2", "X:3", "X:4"]
    expected = owlnets.Similarity(both[0]).matrix(terms, terms, measure="lin")
    assert expected[0, 2] > 0
    for ontology in (both, network):
        assert (owlnets.Similarity(ontology).matrix(terms, terms, measure="lin") == expected).all()
    assert statistics(network) == statistics(owlnets.decode(both[0]))


ANNOTATED = (
    "a owl:Axiom ; owl:annotatedSource {} ; owl:annotatedProperty {} ; owl:annotatedTarget {}"
)
ANNOTATED_SOURCE = ox.NamedNode("http://www.w3.org/2002/07/owl#annotatedSource")
NEW_LINK = pl.DataFrame({"source": [f"{EX}a"], "target": [f"{EX}d"]})
AXIOMS = PROLOGUE + "".join(
    f"{a} ex:p {b} . [] {ANNOTATED.format(a, 'ex:p', b)} ."
    for a, b in [("ex:a", "ex:b"), ("ex:c", "ex:d")]
)


@pytest.mark.parametrize("stated", ["", "?a ex:p ?b ."])
def test_a_link_that_is_itself_an_annotated_axiom_is_no_fact_in_a_merged_file(stated):
    query = f"{PROLOGUE} SELECT ?a ?b {{ {stated} [] {ANNOTATED.format('?a', 'ex:p', '?b')} }}"
    network = owlnets.abstract(query, store_of(AXIOMS))
    link = NEW_LINK.with_columns(edge_type=pl.lit(max(network.edge_types)))
    written = owlnets.to_owl(network, link).turtle()
    assert len(list(store_of(written).quads_for_pattern(None, ANNOTATED_SOURCE, None))) == 1
    for each in (query, f"{PROLOGUE} SELECT ?a ?b {{ ?a ex:p ?b }}"):
        before, after = (owlnets.abstract(each, store_of(AXIOMS + more)) for more in ("", written))
        assert_isolated(before, after)
        assert after.edges.filter("predicted").select("source", "target").unique().equals(NEW_LINK)


@pytest.mark.parametrize("pattern", ["[] " + ANNOTATED.format("?a", "?p", "?b"), "?a ?p ?b"])
def test_the_record_of_a_run_gives_no_edge(pattern):
    store = store_of(AXIOMS)
    network = owlnets.abstract(f"{PROLOGUE} SELECT ?a ?b {{ ?a ex:p ?b }}", store)
    owlnets.write_back(network, NEW_LINK, store, check=False)
    edges = owlnets.abstract(f"{PROLOGUE} SELECT ?a ?b {{ {pattern} }}", store).edges
    assert edges.filter("predicted").select("source", "target").equals(NEW_LINK)
