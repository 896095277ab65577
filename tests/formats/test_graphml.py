"""GraphML as other tools and people write it."""

import networkx as nx
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from owlnets import InputError, Network, read_network

NAMESPACES = (
    'xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml"'
)
PATH = '<edge source="a" target="b"/><edge source="b" target="c" {}/>'


@pytest.fixture
def read(tmp_path):
    def read(graph, keys="", default="directed", namespaces=NAMESPACES):
        text = (
            f'<graphml {namespaces}>{keys}<graph edgedefault="{default}">{graph}</graph></graphml>'
        )
        (tmp_path / "a.graphml").write_text(text, "utf-8")
        return read_network(tmp_path / "a.graphml")

    return read


def pairs(network):
    return {source + target for source, target in network.edges["source", "target"].rows()}


def test_a_keys_default_fills_in_for_its_own_kind_of_element(read):
    keys = (
        '<key id="w" for="edge" attr.name="weight" attr.type="double"><default>0.5</default></key>'
    )
    network = read(
        '<node id="a"/><edge source="a" target="b"/><edge source="b" target="c">'
        '<data key="w">2</data></edge>',
        keys,
    )
    assert network.edges["weight"].to_list() == [0.5, 2]
    assert "weight" not in network.nodes.columns


@pytest.mark.parametrize(
    ("default", "second", "expected"),
    [
        ("directed", "", {"ab", "bc"}),
        ("undirected", "", {"ab", "ba", "bc", "cb"}),
        ("directed", 'directed="false"', {"ab", "bc", "cb"}),
        ("undirected", 'directed="true"', {"ab", "ba", "bc"}),
    ],
)
def test_each_edge_keeps_its_direction(read, default, second, expected):
    assert pairs(read(PATH.format(second), default=default)) == expected


def test_the_namespace_may_be_left_out(read):
    assert pairs(read(PATH.format(""), namespaces="")) == {"ab", "bc"}


def test_yed_groups_are_flattened_and_its_labels_read(read):
    drawing = '<data key="d"><y:ShapeNode><y:NodeLabel>{}</y:NodeLabel></y:ShapeNode></data>'.format
    inner = f'<node id="g::a">{drawing("Ras")}</node><edge source="g::a" target="b"/>'
    keys = '<key id="d" for="node" yfiles.type="nodegraphics"/>'
    network = read(
        f'<node id="g">{drawing("Group")}<graph>{inner}</graph></node><node id="b"/>', keys
    )
    assert network.nodes["iri", "label"].rows() == [("b", None), ("g", "Group"), ("g::a", "Ras")]
    assert pairs(network) == {"g::ab"}


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ('<hyperedge><endpoint node="a"/></hyperedge>', "hyperedge"),
        ('<edge source="a"/>', "lacks 'target'"),
        ('<edge source="a" target=""/>', "edge 1: target is empty"),
        ('<node id="a"><data key="k">1</data></node>', "lacks 'k'"),
    ],
)
def test_what_gives_no_network_is_refused(read, graph, message):
    with pytest.raises(InputError, match=message):
        read(graph)


def test_other_xml_is_refused(tmp_path):
    (tmp_path / "a.graphml").write_text("<gexf><graph/></gexf>")
    with pytest.raises(InputError, match="is not GraphML"):
        read_network(tmp_path / "a.graphml")


text = st.text("a <&>\"'é\n字", min_size=1, max_size=4)


@given(st.lists(st.tuples(text, text, st.floats(0.1, 9)), max_size=6), text, st.integers(-9, 9))
def test_what_networkx_writes_is_read(tmp_path, edges, label, rank):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(edges)
    graph.add_node("lone", label=label, rank=rank, seen=False)
    nx.write_graphml(graph, tmp_path / "a.graphml")
    network = read_network(tmp_path / "a.graphml")
    assert sorted(network.edges["source", "target", "weight"].rows()) == sorted(
        graph.edges(data="weight")
    )
    assert network.nodes.filter(iri="lone")["label", "rank", "seen"].rows() == [
        (label, rank, False)
    ]


@given(
    st.integers(0, 4000),
    st.integers(0, 40),
    st.sampled_from([b"", b"<node/>", b'"', b"<graph>", b"x"]),
)
def test_a_damaged_file_is_read_or_refused_by_name(
    varied_network, tmp_path, start, length, inserted
):
    varied_network.write(path := tmp_path / "a.graphml")
    whole = path.read_bytes()
    path.write_bytes(whole[:start] + inserted + whole[start + length :])
    try:
        assert read_network(path).nodes.height
    except InputError as error:
        assert "a.graphml" in str(error)


@pytest.mark.parametrize("ending", ["graphml", "gexf"])
def test_a_heading_stays_text(tmp_path, ending):
    nodes = pl.DataFrame({"iri": ["a"], '<"dose" & unit>': ["5"]})
    Network(pl.DataFrame(schema=["source", "target"]), nodes).write(tmp_path / f"a.{ending}")
    assert (
        getattr(nx, f"read_{ending}")(tmp_path / f"a.{ending}").nodes["a"]['<"dose" & unit>'] == "5"
    )


@pytest.mark.parametrize(
    ("keys", "names", "expected"),
    [
        (["n0", "n1"], "AB", ["A", "B"]),
        (["61", "62"], "AB", ["A", "B"]),
        (["n0", "n1"], "AA", ["n0", "n1"]),
        ("78", "AB", ["7", "8"]),
    ],
)
def test_the_serial_keys_of_igraph_and_cytoscape_give_way_to_names(tmp_path, keys, names, expected):
    graph = nx.DiGraph([tuple(keys)])
    for key, name, suid in zip(keys, names, (61, 62), strict=True):
        graph.add_node(key, name=name, SUID=suid)
    nx.write_graphml(graph, tmp_path / "a.graphml")
    assert list(read_network(tmp_path / "a.graphml").edges["source", "target"].row(0)) == expected
