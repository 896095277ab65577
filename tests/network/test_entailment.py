import polars as pl
import pytest

from owlnets import EdgeType, Network
from owlnets.network import Entailment
from tests.abstraction.decoding import owl
from tests.abstraction.decoding.owl import either, only, some, sub


def table(*lines, kinds=()):
    """A plain network, with an edge type for each relation."""
    rows = pl.DataFrame(map(str.split, lines), ["source", "relation", "target"], orient="row")
    return Entailment(Network(rows.with_columns(edge_type="relation"), edge_types=kinds))


def decoded(folder, *axioms, **options):
    return Entailment(owl.decoded(folder, "\n".join(axioms), **options))


def statement(logic, text):
    source, *words, target = text.split()
    name, network = " ".join(words), logic.network
    ends = (
        network.names.row(end if end in network.nodes["iri"] else owl.EX + end)
        for end in (source, target)
    )
    return name, network.edge_types[name].relation or name, *ends


def verdict(logic, text):
    """The answer for an array, which must also be the one for a single statement."""
    asked = statement(logic, text)
    found = logic.contradiction(*asked)
    assert logic.contradicted(*asked).item() == bool(found)
    assert logic.entailed(*asked).item() == logic.selection().entailed(*asked)
    if found:
        return "contradicted" if found.logical else "unwanted"
    return "entailed" if logic.entailed(*asked).item() else "new"


def verdicts(logic, expected):
    return {text: verdict(logic, text) for text in expected}


@pytest.mark.parametrize("is_a", ["is_a", "rdfs:subClassOf", "skos:broader", "biolink:subclass_of"])
def test_in_a_table_the_parent_of_an_annotation_is_entailed_and_its_child_is_not(is_a):
    logic = table(f"fit {is_a} seizure", f"seizure {is_a} sign", "SCN1A shows seizure")
    expected = {"SCN1A shows sign": "entailed", "SCN1A shows fit": "new"}
    expected |= {f"fit {is_a} sign": "entailed", f"sign {is_a} fit": "unwanted"}
    assert verdicts(logic, expected) == expected


def test_narrower_leads_down():
    logic = table("a skos:narrower b", "b skos:narrower c")
    assert logic.parents.toarray().tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    expected = {"a skos:narrower c": "entailed", "c skos:narrower a": "unwanted"}
    assert verdicts(logic, expected) == expected


def test_a_network_with_no_logic_entails_its_edges_and_contradicts_nothing():
    logic = table("a likes b", "b likes c")
    expected = {"a likes b": "entailed", "a likes c": "new", "b likes a": "new"}
    assert verdicts(logic, expected) == expected
    assert logic.ancestors.nnz == 3


def test_a_member_of_a_class_is_no_member_of_its_metaclass():
    logic = table("Rex rdf:type dog", "dog rdf:type species", "dog is_a animal")
    expected = {"Rex rdf:type animal": "entailed", "Rex rdf:type species": "new"}
    assert verdicts(logic, expected) == expected


def test_a_two_way_edge_holds_from_either_end_also_once_it_is_kept():
    logic = table("a binds b", "c binds d", kinds=[EdgeType("binds", two_way=True)])
    ranked = ["b binds a", "a binds c", "c binds a", "b binds d"]
    assert list(logic.novel(statement(logic, text) for text in ranked)) == [1, 3]


def test_a_predicted_edge_is_a_fact_only_on_request():
    edges = pl.DataFrame({"source": "a", "target": ["b", "c"], "predicted": [False, True]})
    network = Network(edges.with_columns(relation=pl.lit("r")))
    assert Entailment(network).entailed("edge", "r", 0, [1, 2]).tolist() == [True, False]
    assert Entailment(network, include_predicted=True).entailed("edge", "r", 0, 2).item()


def test_a_not_annotation_rules_out_the_terms_below_it():
    rows = [("b", "is_a", "a", "is_a"), ("c", "is_a", "b", "is_a"), ("g", "has", "b", "lacks")]
    edges = pl.DataFrame(rows, ["source", "relation", "target", "edge_type"], orient="row")
    kinds = [EdgeType("lacks", quantifier="not"), EdgeType("has")]
    logic = Entailment(Network(edges, edge_types=kinds))
    expected = {"g has a": "new", "g has b": "contradicted", "g has c": "contradicted"}
    assert verdicts(logic, expected) == expected


def test_one_item_with_conflicting_annotations_spoils_no_other_link():
    rows = [("g", "a", "has"), ("g", "a", "lacks"), ("h", "a", "has"), ("i", "b", "has")]
    edges = pl.DataFrame(rows, ["source", "target", "edge_type"], orient="row")
    kinds = [EdgeType("lacks", quantifier="not")]
    logic = Entailment(Network(edges.with_columns(relation=pl.lit("has")), edge_types=kinds))
    assert {verdict(logic, text) for text in ("g has b", "h has b", "i has a")} == {"new"}


PART = "obo:BFO_0000050"
ANATOMY = (
    sub(":valve", some(PART, ":ventricle")),
    sub(":ventricle", ":chamber"),
    sub(":chamber", some(PART, ":heart")),
    sub(":heart", ":organ"),
    sub(":atrium", ":chamber"),
)


@pytest.mark.parametrize("options", [{}, {"relations": "part of"}, {"prune": True}])
def test_part_of_is_an_order_without_its_import_and_without_subclass_edges(tmp_path, options):
    logic = decoded(tmp_path, *ANATOMY, **options)
    expected = {
        "valve part of some organ": "entailed",
        "valve part of some atrium": "new",
        "heart part of some valve": "unwanted",
        "chamber part of some atrium": "unwanted",
        "atrium part of some chamber": "unwanted",
    }
    assert verdicts(logic, expected) == expected
    assert logic.ancestors.nnz == 6 + 3


def test_the_schema_never_repeats_an_edge_so_one_that_is_held_out_is_gone(tmp_path):
    network = decoded(tmp_path, *ANATOMY).network
    logic = Entailment(network.replace(edges=network.edges.clear()))
    assert verdict(logic, "heart subclass of organ") == "new"


def test_a_list_makes_no_cycle_of_subclass_and_part_of_and_is_read_lazily(tmp_path):
    logic = decoded(tmp_path, *ANATOMY, ":body a owl:Class .")
    ranked = ["organ part of some body", "body subclass of valve", "heart part of some body"]
    asked = iter([statement(logic, text) for text in (*ranked, "body subclass of atrium")] * 2)
    assert next(logic.novel(asked)) == 0
    assert len(list(asked)) == 7
    assert list(logic.novel(statement(logic, text) for text in ranked)) == [0]


FOOD = (
    "[] a owl:AllDisjointClasses ; owl:members (:dish :meat :cheese :leaf) .",
    ":topping rdfs:domain :dish . :base a owl:FunctionalProperty .",
    ":side rdfs:range :leaf .",
    *(sub(":" + a, ":" + b) for a, b in [("ham", "meat"), ("brie", "cheese"), ("tart", "dish")]),
    sub(":veggie", ":tart"),
    sub(":veggie", only(":topping", either(":cheese", ":leaf"))),
    sub(":pie", some(":topping", ":ham")),
    sub(":pie", some(":base", ":meat")),
    sub(":pie", some(":side", ":leaf")),
    sub(":duo", owl.count(":topping", "max", 2, ":food")),
    sub(":duo", owl.both(some(":topping", ":ham"), some(":topping", ":brie"))),
    *(sub(name, ":food") for name in (":meat", ":cheese", ":leaf")),
)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("ham subclass of brie", "is disjoint with :cheese"),
        ("food subclass of cheese", ":food, or something under it, is disjoint"),
        ("ham topping some brie", "the domain of ':topping' rules out :ham"),
        ("tart side some ham", "the range of ':side' is disjoint with :meat"),
        ("tart topping some ham", "an `only` restriction rules out"),
        ("pie subclass of veggie", "an `only` restriction rules out"),
        ("pie base some brie", "':base' is functional"),
        ("duo topping some leaf", "exceeds the greatest number"),
    ],
)
def test_each_contradiction_has_its_reason(tmp_path, text, reason):
    logic = decoded(tmp_path, *FOOD)
    assert verdict(logic, text) == "contradicted"
    assert reason in logic.contradiction(*statement(logic, text)).reason


def test_what_fits_the_same_axioms_is_new_alone_and_can_clash_together(tmp_path):
    logic = decoded(tmp_path, *FOOD)
    ranked = ["tart topping some brie", "tart base some brie", "veggie base some ham"]
    assert {verdict(logic, text) for text in ranked} == {"new"}
    assert list(logic.novel(statement(logic, text) for text in ranked)) == [0, 1]


def test_alternatives_that_were_not_all_read_rule_out_nothing(tmp_path):
    loose = sub(":bun", only(":topping", either(":cheese", some(":side", ":leaf"))))
    assert verdict(decoded(tmp_path, *FOOD, loose), "bun topping some ham") == "new"


def test_a_class_that_is_empty_already_counts_against_no_ancestor(tmp_path):
    logic = decoded(tmp_path, *FOOD, ":odd rdfs:subClassOf :snack , :meat , :leaf .")
    expected = {"snack subclass of dish": "new", "snack subclass of odd": "contradicted"}
    assert verdicts(logic, expected) == expected
    assert logic.unsatisfiable.tolist() == [logic.network.names.row(owl.EX + "odd")]


def test_characteristics_contradict_between_individuals(tmp_path):
    logic = decoded(
        tmp_path,
        ":mother a owl:ObjectProperty , owl:AsymmetricProperty , owl:FunctionalProperty .",
        ":owns a owl:ObjectProperty , owl:InverseFunctionalProperty .",
        ":owns owl:propertyDisjointWith :mother . :ann owl:differentFrom :bea .",
        ":cat :mother :ann . :ann :owns :van . :dot :mother :bea .",
    )
    expected = {
        "ann mother cat": "contradicted",
        "ann mother ann": "contradicted",
        "cat mother bea": "contradicted",
        "cat mother dot": "unwanted",
        "bea owns van": "contradicted",
        "cat owns ann": "contradicted",
        "ann mother bea": "new",
    }
    assert verdicts(logic, expected) == expected


def test_a_long_path_is_walked_to_its_end():
    logic = table(*(f"{number:04} part_of {number + 1:04}" for number in range(600)))
    assert logic.entailed("part_of", "part_of", [0, 600], [600, 0]).tolist() == [True, False]
