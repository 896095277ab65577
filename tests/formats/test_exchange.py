"""Each format that other tools read, by a reader that owlnets did not write."""

import csv
import json

import networkx as nx
import polars as pl
import pytest
import rdflib
import yaml

from owlnets import InputError, Network, OwlnetsWarning, decode, read_network
from owlnets.formats import as_network, write_links
from tests.needs import FIXTURES

EX = "http://example.org/"
READERS = {
    "graphml": nx.read_graphml,
    "gml": nx.read_gml,
    "gexf": nx.read_gexf,
    "cyjs": lambda path: nx.cytoscape_graph(json.loads(path.read_bytes())),
}
WRITERS = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "gexf": nx.write_gexf,
    "cyjs": lambda graph, path: path.write_text(json.dumps(nx.cytoscape_data(graph))),
}


def dict_rows(path):
    return list(
        csv.DictReader(
            [x for x in path.read_text("utf-8").splitlines() if x[0] != "#"], delimiter="\t"
        )
    )


@pytest.mark.parametrize("ending", READERS)
def test_networkx_reads_graph_files(varied_network, tmp_path, ending):
    varied_network.write(tmp_path / f"a.{ending}")
    graph = READERS[ending](tmp_path / f"a.{ending}")
    edges = [
        (s, d["relation"], t, d["weight"], d["predicted"]) for s, t, d in graph.edges(data=True)
    ]
    assert sorted(edges) == sorted(
        varied_network.edges["source", "relation", "target", "weight", "predicted"].rows()
    )
    for iri, label in varied_network.nodes["iri", "label"].drop_nulls().rows():
        assert graph.nodes[iri]["name" if ending == "gml" else "label"] == label


@pytest.mark.parametrize("ending", READERS)
def test_an_empty_network_and_control_characters_give_valid_files(tmp_path, ending):
    edges = pl.DataFrame(schema={"source": pl.String, "target": pl.String})
    for nodes in (None, pl.DataFrame({"iri": ["a"], "label": ["bell\x07\nline"]})):
        network = Network(edges, nodes)
        network.write(tmp_path / f"a.{ending}")
        assert len(READERS[ending](tmp_path / f"a.{ending}")) == network.nodes.height


@pytest.mark.parametrize("ending", WRITERS)
def test_graph_files_of_other_tools_are_read(tmp_path, ending):
    WRITERS[ending](nx.les_miserables_graph(), tmp_path / f"a.{ending}")
    network = read_network(tmp_path / f"a.{ending}")
    expected = nx.to_scipy_sparse_array(nx.les_miserables_graph(), network.nodes["iri"].to_list())
    assert (network.adjacency(weighted=True) != expected).nnz == 0
    assert network.edges.height == expected.nnz


@pytest.mark.parametrize("ending", READERS)
def test_a_cut_off_graph_file_is_named_so(varied_network, tmp_path, ending):
    varied_network.write(path := tmp_path / f"a.{ending}")
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="cut off"):
        read_network(path)


def test_expanding_xml_entities_are_refused(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    (tmp_path / "a.graphml").write_text(
        f'<!DOCTYPE g [<!ENTITY e0 "ha">{entities}]><graphml>&e10;</graphml>'
    )
    with pytest.raises(InputError, match="amplification"):
        read_network(tmp_path / "a.graphml")


def test_the_trip_through_networkx_loses_nothing(varied_network):
    network = varied_network.replace(
        nodes=varied_network.nodes.with_columns(synonyms=pl.lit([], pl.List(pl.String)))
    )
    back = Network.from_networkx(network.to_networkx())
    assert back == network
    assert (back.about, back.prefixes, back.retired.rows()) == (
        network.about,
        network.prefixes,
        network.retired.rows(),
    )


def test_an_undirected_copy_keeps_negation(varied_network):
    back = as_network(varied_network.to_networkx().to_undirected())
    assert set(back.facts()["edge_type"]) == {"treats", "binds", "is a"}


def test_foreign_graphs_keep_their_direction_and_sides():
    assert as_network(nx.DiGraph([(2, 1)])).edges["source", "target"].rows() == [("2", "1")]
    assert as_network(nx.Graph([(2, 1)])).edges.height == 2
    roles = as_network(nx.davis_southern_women_graph()).nodes["roles"].explode()
    assert sorted(roles.value_counts()["count"]) == [14, 18]
    with pytest.raises(InputError, match="both written '1'"):
        as_network(nx.Graph([(1, "1")]))


def test_ntriples_state_nothing_false(varied_network, tmp_path):
    with pytest.warns(OwlnetsWarning, match="leaves out 1 edge"):
        varied_network.write(tmp_path / "a.nt")
    graph = rdflib.Graph().parse(tmp_path / "a.nt")
    assert [str(subject) for subject in graph.subjects(rdflib.URIRef(EX + "treats"))] == [
        EX + "aspirin"
    ]
    assert len(list(graph.subjects(rdflib.URIRef("urn:owlnets:relation:interacts_with")))) == 2
    assert (None, rdflib.URIRef(EX + "target"), None) not in graph
    assert set(map(str, graph.objects(None, rdflib.RDFS.label))) == set(
        varied_network.nodes["label"].drop_nulls()
    )


def test_names_that_are_no_iris_become_some(tmp_path):
    as_network(nx.DiGraph([("a <b>", "HP:0001250")])).write(tmp_path / "a.nt")
    ((subject, _, target),) = rdflib.Graph().parse(tmp_path / "a.nt")
    assert (str(subject), str(target)) == (
        "urn:owlnets:name:a%20%3Cb%3E",
        "http://purl.obolibrary.org/obo/HP_0001250",
    )


def test_three_columns_hold_facts_only(varied_network, tmp_path):
    with pytest.warns(OwlnetsWarning, match="leaves out 3 edges"):
        varied_network.write(tmp_path / "a.triples")
    assert [
        len(line.split("\t")) for line in (tmp_path / "a.triples").read_text().splitlines()
    ] == [3] * 4


def test_kgx_has_its_required_columns(varied_network, tmp_path):
    varied_network.write(tmp_path / "a.kgx_edges.tsv")
    nodes, edges = dict_rows(tmp_path / "a.kgx_nodes.tsv"), dict_rows(tmp_path / "a.kgx_edges.tsv")
    assert {edge[end] for edge in edges for end in ("subject", "object")} == {
        node["id"] for node in nodes
    }
    assert {node["category"] for node in nodes} == {"biolink:NamedThing"}
    assert [
        (e["subject"], e["knowledge_level"], e["agent_type"])
        for e in edges
        if e["predicate"] == "ex:treats" and not e["negated"]
    ] == [
        ("ex:aspirin", "not_provided", "not_provided"),
        ("ex:ibuprofen", "prediction", "computational_model"),
    ]


def test_kgx_takes_biolink_predicates_and_gives_the_relations_back(tmp_path):
    network = decode(FIXTURES / "plant-anatomy.obo")
    network.write(path := tmp_path / "a.kgx_edges.tsv")
    assert {"biolink:subclass_of", "biolink:part_of"} < {
        edge["predicate"] for edge in dict_rows(path)
    }
    assert read_network(path).edges.equals(network.edges)


DESCRIBED = """[Term]
id: A:1
name: one
def: "The first." []
synonym: "uno" EXACT []
synonym: "I|i" EXACT []
xref: B:1
relationship: part_of A:2 {cardinality="0"}
is_a: A:2
disjoint_from: A:3
"""


def test_kgx_keeps_definitions_synonyms_and_cross_references(tmp_path):
    (tmp_path / "a.obo").write_text(DESCRIBED)
    decode(tmp_path / "a.obo").write(tmp_path / "a.kgx_edges.tsv")
    row = dict_rows(tmp_path / "a.kgx_nodes.tsv")[0]
    assert (row["description"], row["synonym"], row["xref"]) == ("The first.", "I/i|uno", "A:1|B:1")
    nodes = read_network(tmp_path / "a.kgx_edges.tsv").nodes
    back = nodes.select("definition", "synonyms", "identifiers", "xrefs").row(0)
    assert back == ("The first.", ["I/i", "uno"], ["A:1"], ["B:1"])


def test_kgx_denies_a_relation_in_its_negated_column(tmp_path):
    (tmp_path / "a.obo").write_text(DESCRIBED)
    network = decode(tmp_path / "a.obo", keep="all")
    network.write(path := tmp_path / "a.kgx_edges.tsv")
    assert {(edge["predicate"], edge["negated"]) for edge in dict_rows(path)} == {
        ("biolink:subclass_of", ""),
        ("biolink:part_of", "True"),
        ("owl:disjointWith", ""),
    }
    assert read_network(path).facts().equals(network.facts())


def test_cytoscape_json_has_no_null(tmp_path):
    (tmp_path / "a.obo").write_text(DESCRIBED)
    decode(tmp_path / "a.obo", keep="all").write(tmp_path / "a.cyjs")
    nodes, edges = json.loads((tmp_path / "a.cyjs").read_bytes())["elements"].values()
    assert [node["data"].get("definition") for node in nodes] == ["The first.", None, None]
    assert all(None not in element["data"].values() for element in nodes + edges)


def test_fma_has_its_own_namespace(tmp_path):
    heart = "http://purl.org/sig/ont/fma/fma7088"
    Network(pl.DataFrame({"source": ["FMA:7088"], "target": [EX]})).write(tmp_path / "a.nt")
    assert set(rdflib.Graph().parse(tmp_path / "a.nt").subjects()) == {rdflib.URIRef(heart)}
    Network(pl.DataFrame({"source": [heart], "target": [EX]})).write(tmp_path / "a.kgx.tsv")
    assert dict_rows(tmp_path / "a.kgx.tsv")[0]["subject"] == "FMA:7088"
    assert read_network(tmp_path / "a.kgx.tsv").names.row("FMA:7088") == 1


def test_disjointness_is_stated_with_its_own_predicate(tmp_path):
    (tmp_path / "a.obo").write_text("[Term]\nid: A:1\ndisjoint_from: A:2\n")
    decode(tmp_path / "a.obo", keep="disjoint").write(tmp_path / "a.nt")
    assert set(rdflib.Graph().parse(tmp_path / "a.nt").predicates()) == {rdflib.OWL.disjointWith}


def test_lists_of_a_decoded_network_come_back_from_a_graph_file(tmp_path):
    (tmp_path / "a.obo").write_text("[Term]\nid: A:1\nxref: B:1\nxref: B:2\nis_a: A:2\n")
    decode(tmp_path / "a.obo").write(tmp_path / "a.graphml")
    assert read_network(tmp_path / "a.graphml").nodes["xrefs"][0].to_list() == ["B:1", "B:2"]


def test_kgx_of_other_tools_is_read_with_its_nodes(tmp_path):
    (tmp_path / "kg_nodes.tsv").write_text(
        "id\tcategory\tname\nA:1\tbiolink:Gene\tone\nA:2\tbiolink:Gene\ttwo\n"
    )
    (tmp_path / "kg_edges.tsv").write_text(
        "id\tsubject\tpredicate\tobject\tsource\ne\tA:1\tbiolink:affects\tA:2\tdb\n"
    )
    network = read_network(tmp_path / "kg_edges.tsv")
    assert network.edges["source", "relation", "target"].rows() == [
        ("A:1", "biolink:affects", "A:2")
    ]
    assert network.nodes["label"].to_list() == ["one", "two"]


def test_links_as_kgx_are_predictions_under_derived_names(varied_network, varied_links, tmp_path):
    write_links(varied_links, tmp_path / "a.kgx.tsv", varied_network)
    first, _ = dict_rows(tmp_path / "a.kgx.tsv")
    assert (first["predicate"], first["knowledge_level"]) == (
        "urn:owlnets:relation:interacts_with",
        "prediction",
    )


def test_sssom_declares_its_prefixes_and_keeps_unbounded_scores_apart(varied_links, tmp_path):
    varied_links.write(path := tmp_path / "a.sssom.tsv")
    header = yaml.safe_load(
        "\n".join(line[1:] for line in path.read_text("utf-8").splitlines() if line[0] == "#")
    )
    assert {"mapping_set_id", "license"} < set(header)
    rows = dict_rows(path)
    for column, end in (("subject_id", "source"), ("object_id", "target")):
        curies = [row[column].split(":", 1) for row in rows]
        assert [
            header["curie_map"][prefix] + local for prefix, local in curies
        ] == varied_links.table[end].to_list()
    assert [(row["similarity_score"], row["ext_score"]) for row in rows] == [
        ("", "0.25"),
        ("0.5", "0.5"),
    ]
