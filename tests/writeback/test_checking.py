import gzip

import polars as pl
import pyoxigraph as ox
import pytest

from owlnets import EdgeType, InputError, Network, OwlnetsWarning, runs, write_back
from tests.needs import shared
from tests.writeback.examples import EX, links, network, some, store_of, template

NET = network()
pytestmark = [
    pytest.mark.filterwarnings("ignore:The links name"),
    pytest.mark.usefixtures("hermit"),
]


def verdicts(run):
    rows = run.links.select("source", "target", "verdict").rows()
    return {f"{source} {target}".replace(EX, ""): verdict for source, target, verdict in rows}


def test_links_are_told_apart_as_entailed_new_and_refused_and_only_the_refused_stay_out():
    store = store_of("""
        ex:targets rdfs:range ex:protein . ex:protein owl:disjointWith ex:disease .
        ex:pain rdfs:subClassOf ex:disease .
        ex:ibuprofen rdfs:subClassOf ex:nsaid .
        ex:nsaid rdfs:subClassOf [ owl:onProperty ex:targets ; owl:someValuesFrom ex:cox1 ] .
        ex:hopeless rdfs:subClassOf ex:protein , ex:disease .""")
    given = links("ibuprofen cox1 targets", "aspirin cox2 targets", "aspirin pain targets")
    with pytest.warns(
        OwlnetsWarning,
        match="refuses 1 link:\n  ex:aspirin → ex:pain, targets: it makes ex:aspirin unsat",
    ):
        run = write_back(NET, given, store, check=True)
    assert verdicts(run) == {
        "ibuprofen cox1": "entailed",
        "aspirin cox2": "new",
        "aspirin pain": "unsatisfiable",
    }
    assert not list(
        store.quads_for_pattern(None, None, ox.NamedNode(EX + "pain"), ox.NamedNode(run))
    )
    assert runs(store) == [write_back(NET, given.head(2), store, dry_run=True)]


def test_what_follows_only_from_earlier_predictions_is_still_new():
    store = store_of("ex:nsaid a owl:Class .")
    write_back(NET, links("ibuprofen nsaid is-a"), store)
    assert verdicts(write_back(NET, links("ibuprofen nsaid is-a"), store, check=True)) == {
        "ibuprofen nsaid": "new"
    }


def test_of_two_links_that_clash_only_together_the_better_stays():
    store = store_of("ex:nsaid owl:disjointWith ex:aspirin .")
    with pytest.warns(OwlnetsWarning, match="refuses 1 link"):
        run = write_back(
            NET, links("ibuprofen nsaid is-a", "ibuprofen aspirin is-a"), store, check=True
        )
    assert verdicts(run) == {"ibuprofen nsaid": "new", "ibuprofen aspirin": "unsatisfiable"}


def test_a_minted_class_that_can_have_no_member_refuses_its_link():
    store = store_of(
        "ex:involves a owl:ObjectProperty ; rdfs:range [ a owl:Class ; owl:complementOf ex:pain ] ."
    )
    with pytest.warns(OwlnetsWarning, match="makes a class that it mints unsatisfiable"):
        run = write_back(NET, links("cox2 pain meets", "cox2 fever meets"), store, check=True)
    assert verdicts(run) == {"cox2 pain": "unsatisfiable", "cox2 fever": "consistent"}


def test_a_link_between_individuals_can_be_entailed_or_inconsistent():
    store = store_of("""
        ex:treats a owl:ObjectProperty ; rdfs:range ex:disease . ex:cures a owl:ObjectProperty ;
        rdfs:subPropertyOf ex:treats . ex:nsaid ex:cures ex:pain . ex:cox1 a ex:protein .
        ex:protein owl:disjointWith ex:disease .""")
    with pytest.warns(OwlnetsWarning, match="makes the ontology inconsistent"):
        given = links("nsaid pain treats", "nsaid fever treats", "nsaid cox1 treats")
        run = write_back(NET, given, store, check=True, dry_run=True)
    assert verdicts(run) == {
        "nsaid pain": "entailed",
        "nsaid fever": "new",
        "nsaid cox1": "inconsistent",
    }


def test_restrictions_with_iris_count_and_imports_are_not_fetched(tmp_path):
    (tmp_path / "import.ttl").write_text("<urn:x> a <http://www.w3.org/2002/07/owl#Nothing> .")
    store = store_of(f"""
        ex:kb a owl:Ontology ; owl:imports <{(tmp_path / "import.ttl").as_uri()}> .
        ex:aspirin rdfs:subClassOf ex:r .
        ex:r owl:onProperty ex:targets ; owl:allValuesFrom ex:cox1 .
        ex:cox1 owl:disjointWith ex:cox2 .""")
    before = len(store)
    with (
        pytest.warns(OwlnetsWarning, match="leaves out imports"),
        pytest.raises(InputError, match="No link is left"),
    ):
        write_back(NET, links("aspirin cox2 targets"), store, check=True)
    assert len(store) == before


def test_a_target_that_is_inconsistent_already_is_named_as_the_cause():
    with pytest.raises(InputError, match="inconsistent without the links"):
        write_back(NET, links("aspirin cox2 targets"), store_of("ex:a a owl:Nothing ."), check=True)


def test_the_pizza_ontology_refuses_meat_on_a_margherita():
    store = ox.Store()
    store.load(gzip.decompress(shared("owl/pizza.owl.gz").read_bytes()), ox.RdfFormat.RDF_XML)
    [pizza] = {
        quad.subject.value.removesuffix("Margherita")
        for quad in store
        if str(quad.subject).endswith("#Margherita>")
    }
    shape = template("?source rdfs:subClassOf _:r", *some("_:r", f"<{pizza}hasTopping>", "?target"))
    net = Network(
        pl.DataFrame(
            {
                "source": [pizza + "Pizza"],
                "target": [pizza + "PizzaTopping"],
                "edge_type": "topping",
            }
        ),
        edge_types=[EdgeType("topping", relation=pizza + "hasTopping", template=shape)],
    )
    pairs = [
        ("Margherita", "HamTopping"),
        ("Margherita", "CheeseTopping"),
        ("NamedPizza", "PizzaTopping"),
    ]
    table = pl.DataFrame(
        [[pizza + name for name in pair] for pair in pairs],
        schema=["source", "target"],
        orient="row",
    )
    with pytest.warns(OwlnetsWarning, match="refuses 1 link"):
        run = write_back(net, table, store, check=True, dry_run=True)
    assert run.links["verdict"].to_list() == ["entailed", "unsatisfiable", "new"]


def test_without_java_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"needs Java.*install"):
        write_back(NET, links("aspirin cox2 targets"), ox.Store(), check=True)
