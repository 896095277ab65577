from dataclasses import replace

import polars as pl
import pytest

from owlnets import InputError, Network, OwlnetsWarning, to_owl
from tests.writeback.examples import EX, TYPES, network

NET = network()


def fitted(*rows, net=NET):
    table = to_owl(net, pl.DataFrame(rows)).links.select(
        "source", "relation", "target", "edge_type"
    )
    return [" ".join(row).replace(EX, "") for row in table.rows()]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"source": "ex:aspirin", "target": "cyclooxygenase 2"}, "aspirin targets cox2 targets"),
        (
            {"source": f" <{EX}aspirin>", "target": "cox2", "edge_type": "Targets"},
            "aspirin targets cox2 targets",
        ),
        (
            {"source": "cox1", "target": "cox1", "relation": "ex:inhibits"},
            "cox1 inhibits cox1 regulates",
        ),
        (
            {"source": "cox1", "target": "cox1", "relation": "Directly inhibits"},
            "cox1 inhibits cox1 regulates",
        ),
        (
            {"source": "cox1", "target": "cox1", "relation": EX + "binds"},
            "cox1 binds cox1 regulates",
        ),
        ({"source": "pain", "target": "cox2"}, "cox2 involves pain meets"),
        (
            {"source": "pain", "target": "cox2", "relation": "meets", "edge_type": "meets"},
            "cox2 involves pain meets",
        ),
        (
            {"source": "pain", "target": "cox2", "relation": EX + "targets"},
            "pain targets cox2 targets",
        ),
    ],
)
def test_what_a_link_lacks_is_inferred_where_one_type_fits(given, expected):
    assert fitted(given) == [expected]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (
            {"source": "cox1", "target": "cox1"},
            "ex:cox1 to ex:cox1 has no relation.*activates, directly inhibits",
        ),
        ({"source": "cox2", "target": "aspirin"}, "ex:cox2 to ex:aspirin fits no edge type"),
        (
            {"source": "aspirin", "target": "cox2", "relation": "cures"},
            "none has the relation 'cures'",
        ),
        (
            {
                "source": "aspirin",
                "target": "cox2",
                "relation": "ex:treats",
                "edge_type": "targets",
            },
            "does not fit",
        ),
        ({"source": "aspirin", "target": "cox2", "edge_type": "target"}, "Did you mean 'targets'"),
        (
            {"source": "ex:asprin", "target": "cox2"},
            "Unknown node 'ex:asprin'. Nearest: ex:aspirin",
        ),
        ({"source": "fever", "target": "pain"}, "'either' cannot be written"),
        ({"source": "aspirin", "target": " "}, "no source or no target"),
        ({"source": "aspirin", "target": "cox2", "score": float("nan")}, "finite"),
        ({"source": EX + "a> } ; DROP ALL #", "target": "cox2"}, "not a valid IRI"),
        ({"source": "cox1", "target": "cox1", "relation": EX + "a> <urn:b"}, "not a valid IRI"),
    ],
)
def test_a_link_that_fits_no_template_is_refused_by_name(given, message):
    with pytest.raises(InputError, match=message):
        fitted(given)


def with_twin(**changes):
    return NET.replace(
        edge_types=[*TYPES, replace(NET.edge_types["targets"], name="twin", **changes)]
    )


def test_two_types_that_fit_are_never_chosen_between():
    with pytest.raises(InputError, match="fits several edge types: targets, twin"):
        fitted({"source": "aspirin", "target": "cox2", "relation": EX + "targets"}, net=with_twin())


def test_a_link_with_no_type_is_never_read_as_only_or_as_a_negation():
    rows = fitted({"source": "aspirin", "target": "cox2"}, net=with_twin(quantifier="only"))
    assert rows == ["aspirin targets cox2 targets"]


def test_the_relation_of_a_mirror_row_turns_the_link_round():
    kind = replace(NET.edge_types["meets"], reverse_relation=EX + "caused")
    net = NET.replace(edge_types=[*TYPES, kind], edges=NET.edges.filter(~pl.col("mirror")))
    assert fitted({"source": "pain", "target": "cox2", "relation": "ex:caused"}, net=net) == [
        "cox2 involves pain meets"
    ]


def test_a_link_given_twice_or_both_ways_is_written_once_with_its_best_score():
    table = pl.DataFrame(
        {"source": ["cox2", "pain", "cox2"], "target": ["pain", "cox2", "pain"], "score": [1, 3, 2]}
    )
    assert to_owl(NET, table).links["score"].to_list() == [3]


def test_a_full_iri_may_name_a_node_that_the_network_lacks():
    with pytest.warns(OwlnetsWarning, match="1 node that the network lacks"):
        rows = fitted({"source": EX + "naproxen", "target": "cox2", "edge_type": "targets"})
    assert rows == ["naproxen targets cox2 targets"]


def test_a_sheet_as_a_curator_saves_it_gives_the_clean_run(tmp_path):
    (tmp_path / "links.CSV").write_bytes(
        "\ufeffTarget;Source;Score\r\n\r\nCyclooxygenase 2; ex:aspirin ;0,5\r\n".encode()
    )
    clean = pl.DataFrame(
        {"source": [EX + "aspirin"], "target": [EX + "cox2"], "edge_type": "targets", "score": 0.5}
    )
    assert to_owl(NET, tmp_path / "links.CSV").run == to_owl(NET, clean).run


def test_without_a_network_only_similarities_between_iris_are_taken():
    with pytest.raises(InputError, match="needs the network"):
        fitted({"source": "HP:1", "target": "HP:2"}, net=None)
    with pytest.raises(InputError, match="'Seizure' is neither an IRI nor a CURIE"):
        fitted({"source": "Seizure", "target": "HP:2", "edge_type": "similarity"}, net=None)


def similar(first, net=None, **columns):
    row = {"source": first, "target": "urn:x:y", "edge_type": "similarity", **columns}
    return to_owl(net, pl.DataFrame([row])).links["source"].item()


@pytest.mark.parametrize(
    ("curie", "iri"),
    [
        ("HP:0001250", "http://purl.obolibrary.org/obo/HP_0001250"),
        ("ncbitaxon:9606", "http://purl.obolibrary.org/obo/NCBITaxon_9606"),
        ("OMIM:154700", "https://omim.org/entry/154700"),
        ("ORPHA:558", "http://www.orpha.net/ORDO/Orphanet_558"),
        ("NCBIGene:2200", "http://identifiers.org/ncbigene/2200"),
        ("UniProtKB:P35555", "http://purl.uniprot.org/uniprot/P35555"),
    ],
)
def test_a_well_known_curie_gets_its_real_iri(curie, iri):
    assert similar(curie) == similar(curie, NET) == iri


@pytest.mark.parametrize("curie", ["LAB:7", "OMIM:PS154700"])
def test_the_iri_of_any_other_curie_is_not_guessed(curie):
    with pytest.raises(InputError, match=f"IRI of '{curie}' is not known"):
        similar(curie)


def test_a_term_that_its_own_ontology_lacks_is_refused():
    terms = {
        end: [f"http://purl.obolibrary.org/obo/HP_000000{n}"]
        for n, end in enumerate(("source", "target"))
    }
    with pytest.raises(InputError, match="Unknown node 'HP:0000007'"):
        similar("HP:0000007", Network(pl.DataFrame(terms)))


def test_a_similarity_is_between_what_its_names_meant():
    assert similar("FBN1", source_id="NCBIGene:2200") == "http://identifiers.org/ncbigene/2200"
    assert similar("HP:1", source_id="") == "http://purl.obolibrary.org/obo/HP_1"
