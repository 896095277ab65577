import csv
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from owlnets import InputError, OwlnetsWarning, predict, read_links, read_network
from owlnets.formats import as_network
from owlnets.network import as_links


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "list.tsv").write_text(text, "utf-8")
        return read_network(tmp_path / "list.tsv", **options)

    return read


def forward(network, *more):
    return network.edges.filter(~pl.col("mirror")).select("source", "target", *more).rows()


@pytest.mark.parametrize(
    "ending", ["tsv", "csv", "parquet", "tsv.gz", "graphml", "gml", "gexf", "cyjs", "kgx.tsv"]
)
def test_what_prediction_needs_comes_back(varied_network, tmp_path, ending):
    varied_network.write(tmp_path / f"a.{ending}")
    back = read_network(tmp_path / f"a.{ending}")
    assert back.edges.equals(varied_network.edges)
    assert back.nodes["iri", "label", "roles"].equals(varied_network.nodes["iri", "label", "roles"])
    for name, kind in varied_network.edge_types.items():
        assert replace(back.edge_types[name], template=None, unwritable=None) == replace(
            kind, template=None
        )
    assert [name for name, kind in back.edge_types.items() if kind.template] == ["is a"]
    assert ".nets" in back.edge_types["treats"].unwritable


def test_the_first_columns_are_the_public_ones(varied_network, tmp_path):
    varied_network.write(tmp_path / "a.csv")
    header, *rows = csv.reader((tmp_path / "a.csv").read_text("utf-8").splitlines())
    assert header[:4] == ["source", "relation", "target", "edge_type"]
    assert [row[3] for row in rows].count("binds") == 2
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_leaving_out_lone_nodes_is_said(varied_network, tmp_path):
    with pytest.warns(OwlnetsWarning, match="lacks 3 nodes"):
        varied_network.replace(edges=varied_network.edges.head(1)).write(tmp_path / "a.tsv")


def test_a_network_with_no_edges_comes_back(tmp_path):
    as_network(pl.DataFrame(schema={"source": pl.String, "target": pl.String})).write(
        tmp_path / "a.tsv"
    )
    assert read_network(tmp_path / "a.tsv").edges.is_empty()


def test_two_columns_are_undirected(read):
    assert read("a\tb\nb\tc\n") == read("c\tb\nb\ta\na\tb\n")
    assert read("a\tb\nb\tc\n").edges.height == 4


def test_columns_that_share_no_node_are_bipartite(read):
    network = read("Drug,Gene\nD1,G1\nD2,G1\n")
    assert network.nodes["iri", "roles"].rows() == [
        ("D1", ["drug"]),
        ("D2", ["drug"]),
        ("G1", ["gene"]),
    ]


@pytest.mark.parametrize(
    "text",
    [
        ",drug,gene\n0,a,b\n1,c,d\n",
        '"","V1","V2"\n"1","a","b"\n"2","c","d"\n',
        "id,gene1,gene2\n1,a,b\n2,c,d\n",
        "#Interaction ID\tInteractor A\tInteractor B\tweight\n7\ta\tb\t1\n8\tc\td\t1\n",
        "drug_id,drug_name,gene_id,gene_name\na,x,b,y\nc,z,d,w\n",
        "x_id,x_type,y_id,y_type\na,t,b,t\nc,t,d,t\n",
        "id,name,parent\na,x,b\nc,y,d\n",
        "id,source_id,target_id\n1,a,b\n2,c,d\n",
        "Unnamed: 0,drug,gene\n0,a,b\n1,c,d\n",
        '"X","V1","V2"\n1,"a","b"\n2,"c","d"\n',
        '"from" "to"\n"1" "a" "b"\n"2" "c" "d"\n',
        ",0,1\n0,a,b\n1,c,d\n",
        "Drug,Target,Source\na,b,ChEMBL\nc,d,ChEMBL\n",
        "# from to\na b\nc d\n",
        "# links from one node to another\na b\nc d\n",
        "Our edges\n\na\tb\nc\td\n",
        "source,target\na,b\nsource,target\nc,d\n",
        "geneId,geneSymbol,diseaseId\na,x,b\nc,z,d\n",
        "Bait,Prey\na,b\nc,d\n",
        "miRNA,Target Gene\na,b\nc,d\n",
        "Source Node,Note,Target Node\na,x,b\nc,z,d\n",
        "% sym unweighted\n%% 2, 4\n%\na b\nc d\n",
    ],
)
def test_row_numbers_names_and_comments_are_not_taken_for_nodes(read, tmp_path, text):
    assert forward(read(text)) == [("a", "b"), ("c", "d")]
    assert read_links(tmp_path / "list.tsv").table["source", "target"].rows() == [
        ("a", "b"),
        ("c", "d"),
    ]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("drug1,gene1\ndrug2,gene2\n", [("drug1", "gene1"), ("drug2", "gene2")]),
        ("x targets y\ndrugA targets geneA\n", [("drugA", "geneA"), ("x", "y")]),
        ("EGFR GRB2\nIL10 IL12\n", [("EGFR", "GRB2"), ("IL10", "IL12")]),
        ("SRC,EGFR\nID1,IL12\n", [("ID1", "IL12"), ("SRC", "EGFR")]),
        ("node1,node2\nnode2,node3\n", [("node1", "node2"), ("node2", "node3")]),
        ("0,1\n2,3\n", [("0", "1"), ("2", "3")]),
        ("source,target\nsource,a\n", [("source", "a")]),
    ],
)
def test_nodes_may_be_named_like_headings(read, text, edges):
    assert forward(read(text)) == edges


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,drug,gene\n1,a,b\n2,c,d\n", "--columns source=COLUMN"),
        ("drug,gene,disease\na,b,c\n", "--columns source=COLUMN"),
        (",D1,D2,D3\nG1,0,1,0\nG2,1,0,0\n", "matrix"),
        ("a\tb\t0.5\nb\tc\t2\n", "--columns"),
        ("a\tb\t31452104\nb\tc\t29887381\n", "--columns"),
        ("a\tb\tup\t31452104\n", "--columns"),
        ("a\tb\tknows\nb\tc\tknows\n", "--columns"),
        ("1\t0\t2\n2\t0\t3\n", "--columns"),
        ("aspirin\tPTGS1\tPMID:7\nnaproxen\tPTGS2\tPMID:8\n", "--columns"),
        ("0,1\na,b\nc,d\n", "--header or --no-header"),
        ("SRC,DST\nEGFR,GRB2\n", "--header or --no-header"),
        ("gene,partner of\nEGFR,GRB2\n", "--header or --no-header"),
        ("writer,reader\nEGFR,GRB2\n", "--header or --no-header"),
        ("a,b\nsource,target\nc,d\n", "line 2 is a header"),
        ("EGFR GRB2\na\tb\nc\td\n", "line 1: column_2 is empty"),
        ("source,target,weight\na,b,2\nb,c,\n", "line 3: weight is empty"),
        ("from to\n7 a b\n3 c d\n", "row.names=FALSE"),
    ],
)
def test_unclear_ends_are_not_guessed_at(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_edge_table_and_the_sif_file_of_cytoscape_are_read(read, tmp_path):
    edges = [("a (1)", "b", "pp"), ("b", "c", "pd"), ("b", "d", "pd")]
    rows = "".join(f'"7","{kind}","{source} ({kind}) {target}"\n' for source, target, kind in edges)
    assert forward(read('"SUID","interaction","name"\n' + rows), "relation") == edges
    (path := tmp_path / "a.sif").write_text("a (1)\tpp\tb\nb\tpd\tc\td\n\ne\nb\n")
    assert forward(read_network(path), "relation") == edges
    assert read_network(path).nodes["iri"].to_list() == ["a (1)", "b", "c", "d", "e"]
    path.write_text("a pp b\nb pp\n")
    with pytest.raises(InputError, match=r"line 2: target is empty"):
        read_network(path)


@pytest.mark.parametrize("delimiter", " \t,")
def test_the_default_edge_list_of_networkx_is_read(tmp_path, delimiter):
    data = [{}, {"weight": np.float64(0.5), "note": "it's, so"}, {"note": "x", "weight": 3}]
    graph = nx.Graph([("a", "b", data[0]), ("b", "c", data[1]), ("c", "d", data[2])])
    nx.write_edgelist(graph, path := tmp_path / "a.edgelist", delimiter=delimiter)
    assert forward(read_network(path), "weight") == [("a", "b", 1), ("b", "c", 0.5), ("c", "d", 3)]
    path.write_text(path.read_text() + "d e f {}\n")
    with pytest.raises(InputError, match="line 4"):
        read_network(path)


pieces = [
    "'weight': ",
    "'source': ",
    "' ': ",
    "'type': ",
    "'mirror': ",
    "1",
    "'x'",
    ", ",
    "'",
    '"',
    "}\nc d {",
    "\n",
]


@given(st.lists(st.sampled_from(pieces), max_size=8).map("".join))
def test_a_mangled_dictionary_keeps_its_ends_or_is_refused(read, inside):
    try:
        network = read(f"a b {{}}\nb c {{{inside}}}\n")
    except InputError as error:
        assert "list.tsv" in str(error)
    else:
        assert {"a", "b", "c"} <= set(network.nodes["iri"]) <= {"a", "b", "c", "d"}


@pytest.mark.parametrize(("stated", "edges"), [("Directed", 2), ("Undirected", 4)])
def test_a_table_from_gephi_keeps_its_direction(read, stated, edges):
    assert read(f"Source,Target,Type,Id\na,b,{stated},0\nb,c,{stated},1\n").edges.height == edges


def test_pandas_frames_serve_as_edges_and_as_links():
    # A missing cell turns pandas' whole numbers into floats, and a filter does not turn them back.
    frame = pd.DataFrame({"source": [7157, None], "target": [4193, 1], "score": [0.5, 1]}).dropna()
    assert as_network(frame).nodes["iri"].to_list() == ["4193", "7157"]
    assert as_links(frame).table["source", "score"].rows() == [("7157", 0.5)]


def test_identifiers_stay_as_typed(read):
    assert read("007\tNA\n1E5\tnull\n7\t1.0\n").nodes["iri"].to_list() == [
        "007",
        "1.0",
        "1E5",
        "7",
        "NA",
        "null",
    ]


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("a\tb\t0.5\nb\tc\t2\n", "3"),
        ("a;b;0,5\nb;c;2\n", "3"),
        ("Weight\tTarget\tSource\n0.5\tb\ta\n2\tc\tb\n", None),
        ("Combined Score\tprotein1\tprotein2\n0.5\ta\tb\n2\tb\tc\n", "combined score"),
    ],
)
def test_weights(read, text, weight):
    assert forward(read(text, weight=weight), "weight") == [("a", "b", 0.5), ("b", "c", 2.0)]


def test_a_typo_in_a_weight_names_its_line(read):
    with pytest.raises(InputError, match=r"line 3: column_3 '1\.o'"):
        read("a\tb\t1\nb\tc\t2\nc\td\t1.o\n", weight="3")


def test_a_relation_is_two_way_when_every_edge_has_its_reverse(read):
    network = read("a\tknows\tb\nb\tknows\ta\na\tleads\tb\nb\tleads\ta\nb\tleads\tc\n")
    assert {name: kind.two_way for name, kind in network.edge_types.items()} == {
        "knows": True,
        "leads": False,
    }
    assert network.edges.height == 5


def test_opposite_edges_keep_their_own_weights(read):
    network = read("source,relation,target,weight\na,pays,b,1\nb,pays,a,5\n")
    assert network.edges["source", "weight"].rows() == [("a", 1), ("b", 5)]


def test_the_relation_may_come_last(read):
    last = read("a\tb\tknows\nb\tc\tknows\n", columns="source,target,relation")
    assert last == read("a\tknows\tb\nb\tknows\tc\n")


def test_sides_that_share_a_node_are_one_role(read):
    kinds = read("d1\ttreats\tx\nd1\ttargets\tg1\ng1\tcauses\tx\n").edge_types
    assert (
        kinds["treats"].source_role == kinds["targets"].source_role != kinds["targets"].target_role
    )
    assert kinds["treats"].target_role == kinds["causes"].target_role


def test_only_statements_between_iris_have_a_template(read):
    stated = read("http://x.org/a\thttp://x.org/p\thttp://x.org/b\n")
    assert stated.edge_types["p"].template.triples == (("?source", "?relation", "?target"),)
    assert read("HP:1\thttp://x.org/p\tHP:2\n").edge_types["p"].template is None


def test_a_negated_row_is_no_fact(read):
    network = read("subject\tpredicate\tobject\tnegated\na\tp\tb\tTrue\nb\tp\tc\t\n")
    assert network.facts()["source"].to_list() == ["b"]


def test_one_type_cannot_have_two_quantifiers(read):
    with pytest.raises(InputError, match="differ in quantifier"):
        read("source\ttarget\tedge_type\tquantifier\na\tb\tt\tsome\nb\tc\tt\tonly\n")


def test_convert_picks_weights_and_names(cli, tmp_path):
    (tmp_path / "a.csv").write_text("from,to,score\na,b,3\n")
    cli(
        "convert",
        tmp_path / "a.csv",
        tmp_path / "a.nets",
        "--weight",
        "score",
        "--name",
        "edge=binds to",
    )
    network = read_network(tmp_path / "a.nets")
    assert (forward(network, "weight"), network.edge_types["edge"].derived_name) == (
        [("a", "b", 3)],
        "binds to",
    )


def test_convert_refuses_an_unknown_ending_before_reading(cli):
    assert ".graphml" in cli("convert", "absent.nets", "a.docx", status=1).stderr
    assert "owlnets decode" in cli("convert", "kb.ttl", "a.nets", status=1).stderr


def test_frames_need_no_particular_headings():
    assert forward(as_network(pd.DataFrame([("a", "binds", "b")])), "relation") == [
        ("a", "b", "binds")
    ]
    for frame in (pd.DataFrame, pl.DataFrame):
        links = predict(nx.path_graph(3), "jaccard", pairs=frame({"gene1": [0], "gene2": [2]}))
        assert links.table["source", "target", "score"].rows() == [("0", "2", 1)]


def test_a_mark_for_a_gap_is_not_made_a_hub_in_silence(read):
    with pytest.warns(OwlnetsWarning, match="'-' was read as one node, in 2 rows"):
        read("source,target\n5,-\n-,6\n5,6\n")
