import polars as pl
import pytest

from owlnets import InputError, Network, OwlnetsWarning
from owlnets.similarity.across.gene_network import read_gene_network
from owlnets.similarity.across.genes import Genes


def network(*names, **columns):
    return Network(
        pl.DataFrame({"source": names[:-1], "target": names[1:]}),
        pl.DataFrame({"iri": names, **columns}),
    )


def items(*rows):
    """Each row is a CURIE, then perhaps a symbol, then synonyms."""
    return pl.DataFrame(
        [
            (row[0].split(":")[-1], row[0], row[1] if row[1:] else None, list(row[2:]))
            for row in map(str.split, rows)
        ],
        {"id": pl.String, "curie": pl.String, "symbol": pl.String, "synonyms": pl.List(pl.String)},
        orient="row",
    )


def nodes_of(net, table, **settings):
    iris = net.nodes["iri"].to_list()
    return [
        iris[gene] if gene < len(iris) else None
        for gene in Genes(net, **settings).join([("f", table)])[0]
    ]


def test_genes_join_by_identifier_symbol_accession_and_synonym():
    net = network("P1", "ABC", "http://purl.uniprot.org/uniprot/P3", "OLD")
    table = items("U:P1 X", "U:P2 ABC", "U:P3 Y", "U:P4 NEW OLD", "U:P5 Z")
    assert nodes_of(net, table) == ["P1", "ABC", "http://purl.uniprot.org/uniprot/P3", "OLD", None]
    genes = Genes(net)
    genes.join([("f", table)])
    assert str(genes.joins[0]) == (
        "4 of 5 genes of f (80%) are in the gene network: 1 by identifier, 1 by symbol, 1 by "
        "accession, 1 by synonym."
    )


def test_genes_join_by_any_name_that_only_one_node_has():
    net = network(
        "n1",
        "n2",
        "n3",
        "n4",
        synonyms=[["KDR"], [], ["BOTH"], ["BOTH"]],
        identifiers=[[], ["http://example.org/UNIPROT_Q9XY12_ICE"], [], []],
    )
    table = items("U:P1 KDR", "U:Q9XY12 X", "U:P3 BOTH")
    assert nodes_of(net, table) == ["n1", "n2", None]


@pytest.mark.parametrize(
    "text",
    [
        "protein1 protein2 textmining combined_score\nA B 1 700\nB C 9 400\n",
        "gene1,gene2,LLS\nA,B,700\nB,C,400\n",
    ],
)
def test_the_weights_of_published_networks_count(tmp_path, text):
    (path := tmp_path / "links.txt").write_text(text)
    assert set(read_gene_network(path, None).edges["weight"]) == {700, 400}


def test_a_kgx_network_keeps_the_names_in_its_file_of_nodes(tmp_path):
    (tmp_path / "net_edges.tsv").write_text(
        "subject\tpredicate\tobject\tscore\nG:1\tbiolink:interacts_with\tG:2\t3\n"
    )
    (tmp_path / "net_nodes.tsv").write_text(
        "id\tcategory\tname\nG:1\tbiolink:Gene\tA\nG:2\tbiolink:Gene\tB\n"
    )
    net = read_gene_network(tmp_path / "net_edges.tsv", None)
    assert (net.nodes["label"].to_list(), set(net.edges["weight"])) == (["A", "B"], {3})


def test_other_numbers_are_weights_only_when_named():
    frame = pl.DataFrame({"gene1": ["A", "B"], "gene2": ["B", "C"], "p": [0.5, 0.25]})
    with pytest.warns(OwlnetsWarning, match="If p holds them.*--weight"):
        assert set(read_gene_network(frame, None).edges["weight"]) == {1}
    assert set(read_gene_network(frame, "p").edges["weight"]) == {0.5, 0.25}


def test_nodes_are_known_by_their_labels_and_identifiers():
    net = network("urn:a", "urn:b", label=["ABC", None], identifiers=[[], ["NCBIGene:7"]])
    assert nodes_of(net, items("U:P1 ABC", "NCBIGene:7")) == ["urn:a", "urn:b"]


def test_a_number_joins_only_within_its_database():
    net = network("http://identifiers.org/ncbigene/1", "HGNC:2", "ABC")
    assert nodes_of(net, items("NCBIGene:1", "NCBIGene:2", "U:P1 ABC")) == [
        net.nodes["iri"][2],
        None,
        "ABC",
    ]


def test_a_synonym_that_is_taken_or_shared_joins_nothing():
    table = items("U:P1 A", "U:P2 X A", "U:P3 Y OLD", "U:P4 Z OLD", "U:P5 B")
    assert nodes_of(network("A", "B", "OLD"), table) == ["A", None, None, None, "B"]


def test_one_file_joins_through_the_names_that_the_other_knows():
    poor, rich = items("HIS1", "LONE"), items("SGD:S1 HIS1 YER055C", "SGD:S2 LONE", "SGD:S3 LONE")
    found = Genes(network("YER055C", "YOTHER")).join([("poor", poor), ("rich", rich)])
    assert (found[0].tolist(), found[1].tolist()) == ([0, 2], [0, 2, 2])


def test_a_mapping_table_is_read_by_its_best_columns(tmp_path):
    (path := tmp_path / "ids.csv").write_text(
        "hgnc,uniprot,entrez\n20,P1|P9,10\n99,P2,20\n98,P3,30\n"
    )
    net, table = network("10", "20", "30"), items("U:P9", "U:P2")
    assert nodes_of(net, table, mapping=path) == ["10", "20"]
    assert nodes_of(net, table, mapping={"P9": 30, "P2": 10}) == ["30", "10"]


def test_files_that_share_almost_no_gene_are_refused_with_examples():
    net = network(*(f"GENE{n}" for n in range(10)))
    mouse = items("MGI:1 GENE0", *(f"MGI:{n + 1} Gene{n}" for n in range(1, 10)))
    with pytest.raises(
        InputError,
        match=r"Only 1 of 10 genes .* like 1 \(GENE0\).* like GENE0.*letter case.*gene-map",
    ):
        nodes_of(net, mouse)
    with pytest.warns(OwlnetsWarning, match="one species"):
        assert nodes_of(net, mouse, least_joined=0.05)[:2] == ["GENE0", None]


@pytest.mark.filterwarnings("error")
def test_a_small_network_within_many_genes_is_no_mismatch():
    assert nodes_of(network("G0", "G1"), items(*(f"G{n}" for n in range(100))))[:3] == [
        "G0",
        "G1",
        None,
    ]
