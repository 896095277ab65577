import gzip
import json
import warnings

import polars as pl
import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

import owlnets
from owlnets import InputError, Network, OwlnetsWarning, Similarity, TableFile
from owlnets.network import Annotations, Hierarchy
from owlnets.network.vocabulary import OBO, SUBCLASS_OF
from owlnets.tables import read_findings
from tests.similarity.oracle import network_of

pytestmark = pytest.mark.filterwarnings("ignore::owlnets.errors.OwlnetsWarning")

X1, X2, X3, X4 = TERMS = [f"{OBO}X_{number}" for number in (1, 2, 3, 4)]
RETIRED = pl.DataFrame(
    {"iri": [OBO + "X_8", OBO + "X_9"], "label": [None, "gone"], "replaced_by": [X2, None]}
)
ONTOLOGY = network_of([(X2, X1), (X3, X1), (X4, X3)], TERMS, label=["top", "two", "three", "four"])
HIERARCHY = Hierarchy.of(ONTOLOGY.replace(retired=RETIRED))


def gaf_row(item, qualifier, term, evidence):
    cells = [
        "DB",
        item,
        item.lower(),
        qualifier,
        term,
        "PMID:1",
        evidence,
        "",
        "P",
        '5" end',
        "one|two",
        "protein",
    ]
    return "\t".join([*cells, "taxon:1", "20200101", "DB", "", ""]) + "\n"


GAF = "!gaf-version: 2.2\n!\n" + "".join(
    gaf_row(*row)
    for row in [
        ("P1", "enables", "X:2", "IDA"),
        ("P1", "enables", "X:2", "IEA"),
        ("P1", "NOT|enables", "X:3", "IDA"),
        ("P2", "", "X:8", "IMP"),
        ("P2", "", "X:4", "IEA"),
        ("P3", "", "X:9", "IDA"),
        ("P3", "", "X:77", "IDA"),
    ]
)
HPOA = (
    '#description: "for a test"\n'
    "database_id\tdisease_name\tqualifier\thpo_id\treference\tevidence\tonset\tfrequency\n"
    "OMIM:1\tOne\t\tX:2\tr\tPCS\t\t1/2\nOMIM:1\tOne\tNOT\tX:3\tr\tPCS\t\t\nOMIM:1\tOne\t\tX:4\tr\tPCS\t\t0/12\n"
    "OMIM:2\tTwo\t\tX:4\tr\tTAS\t\t10/20\nOMIM:2\tTwo\t\tX:2\tr\tTAS\t\tHP:0040285\n"
)
GENES = (
    "ncbi_gene_id\tgene_symbol\thpo_id\thpo_name\n7\tA\tX:4\tfour\n8\t-\tX:2\ttwo\n"
    "9\t-\tX:3\tthree\n"
)


@pytest.fixture
def read(tmp_path):
    def from_text(text, name="annotations.txt", **codes):
        content = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return Annotations.read(tmp_path / name, HIERARCHY, **codes)

    return from_text


def pairs(annotations):
    return {
        (annotations.items["id"][item], f"X:{term + 1}")
        for item, term, _ in annotations.rows.rows()
    }


def test_one_warning_counts_all_that_is_dropped(read):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        annotations = read(GAF)
    assert pairs(annotations) == {("P1", "X:2"), ("P2", "X:2"), ("P2", "X:4")}
    assert [warning.category for warning in caught] == [OwlnetsWarning]
    assert "3 of 7 rows" in str(caught[0].message)
    assert "1 negated; 2 on obsolete, unknown or ambiguous terms (X:77, X:9)" in str(
        caught[0].message
    )
    assert annotations.items.row(0) == ("P1", "DB:P1", "p1", ["one", "two"])


@pytest.mark.parametrize(
    ("codes", "kept"),
    [
        ({"without_evidence": "iea"}, {("P1", "X:2"), ("P2", "X:2")}),
        ({"evidence": "IDA, IEA"}, {("P1", "X:2"), ("P2", "X:4")}),
        ({"evidence": ["IDA", "IEA"], "without_evidence": ["IDA"]}, {("P1", "X:2"), ("P2", "X:4")}),
    ],
)
def test_evidence_codes_filter(read, codes, kept):
    assert pairs(read(GAF, **codes)) == kept


def test_an_evidence_code_that_no_row_has_is_refused(read):
    with pytest.raises(InputError, match="It has: IDA, IEA, IMP"):
        read(GAF, evidence="EPX")


def test_a_phenotype_that_no_patient_has_does_not_count(read):
    assert pairs(read(HPOA)) == {("OMIM:1", "X:2"), ("OMIM:2", "X:4")}


def test_a_name_that_a_spreadsheet_quoted_loses_its_quotes(read):
    assert read(HPOA.replace("\tOne\t", '\t"One, type C"\t')).items["symbol"][0] == "One, type C"


def test_genes_without_a_symbol_stay_apart(read):
    assert read(GENES).items.select("curie", "symbol").rows() == [
        ("NCBIGene:7", "A"),
        ("NCBIGene:8", None),
        ("NCBIGene:9", None),
    ]


def test_the_ancestors_that_phenotype_to_genes_lists_are_not_taken_as_direct(read):
    rows = "".join(f"X:{number}\tname\t7\tA\tOMIM:1\n" for number in (1, 3, 4))
    assert pairs(read("hpo_id\thpo_name\tncbi_gene_id\tgene_symbol\tdisease_id\n" + rows)) == {
        ("7", "X:4")
    }


SAVED = {
    "mark and Windows line ends": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last line end": lambda text: text.rstrip("\n"),
    "spaces": lambda text: text.replace("\t", " \t "),
    "two files joined": lambda text: text + text,
}


@pytest.mark.parametrize("change", SAVED)
@pytest.mark.parametrize("text", [GAF, HPOA, GENES], ids=["gaf", "hpoa", "genes"])
def test_releases_read_alike_however_they_were_saved(read, text, change):
    assert pairs(read(SAVED[change](text), "saved.TXT.gz")) == pairs(read(text))


@pytest.mark.parametrize(
    "text",
    [
        "007\tX:2\nNA\tX:4\n",
        "My genes\n\nTerm;Gene\nX:2;007\nfour;NA\n",
        f"item,term,negated\n007,{X2},no\nNA,x:4,\nNA,X:2,yes\n",
        "gene,label,annotated to\n007,a,X:2\nNA,b,X:4\n",
        "X:2\t007\nX:4\tNA\n",
        "gene\tterms\n007\tX:2|X:8\nNA\tX:4\n",
    ],
)
def test_plain_tables(read, text):
    assert pairs(read(text)) == {("007", "X:2"), ("NA", "X:4")}


@pytest.mark.parametrize(
    "text",
    [
        '"","case","code"\n"1","7","X:2"\n"3","7","X:3"\n"4","8","X:4"\n',
        "Unnamed: 0,case,code\n0,7,X:2\n1,7,X:3\n2,8,X:4\n",
        ",term,evidence\n7,X:2,IDA\n7,X:3,IDA\n8,X:4,IDA\n",
        "patient,hpo1,hpo2\n7,X:2,X:3\n8,X:4,\n",
        "7\tX:2\n7\tX:3\n8\tX:4\n8\tX:2\tNeg\n",
        "item,term,seen\n7,X:2,present\n7,X:3,\n8,X:4,present\n8,X:2,absent\n",
        "gene\tgo\n7\tX:2(InterPro)|THREE%GOBP%X:3\n8\tX:4~four\n8\tNOT X:2\n8\tX:3 (excluded)\n",
        "item,term,qualifier\n7,X:2,\n7,X:3,\n8,X:4,\n8,X:2,Neg\n8,X:3,no\n",
        "item,term,Present?\n7,X:2,Y\n7,X:3,Y\n8,X:4,Y\n8,X:2,N\n",
        "item,term,note\n7,X:2,\n7,X:3,\n8,X:4,\n8,X:2,not seen\n",
        "7,X:2,top\n7,X:3,top\n8,X:4,top\n",
        "GO,GO name,Locus\nX:2,two,7\nX:3,three,7\nX:4,four,8\n",
        "term,name,gene\nX:2,two,7\nX:3,three,7\nX:4,four,8\n",
        "gene,species,domain,accession\n7,man,top,X:2\n7,man,top,X:3\n8,man,top,X:4\n9,man,,\n",
        "#tax_id\tGeneID\tGO_ID\tQualifier\n1\t7\tX:2\t-\n1\t7\tX:3\t-\n1\t8\tX:4\t-\n"
        "1\t8\tX:2\tNOT enables\n",
        "Entry\tGene Ontology (GO)\n7\ttwo [X:2]; three [X:3]\n8\tfour [X:4]\n",
        "item,term\n7,\"['X:2', 'X:3']\"\n8,['X:4']\n",
        "patient,term,excluded\n7,X:2,FALSE\n7,X:3,FALSE\n8,X:4,FALSE\n8,X:2,TRUE\n",
        "patient,term,observed\n7,X:2,yes\n7,X:3,\n8,X:4,yes\n8,X:2,no\n",
        "item,term,frequency\n7,X:2,0.5\n7,X:3,10%\n8,X:4,\n8,X:2,Excluded (0%)\n",
    ],
)
def test_tables_as_other_programs_save_them(read, text):
    annotations = read(text)
    assert pairs(annotations) == {("7", "X:2"), ("7", "X:3"), ("8", "X:4")}
    assert annotations.items["symbol"].to_list() == [None, None]


@pytest.mark.parametrize("marks", ["+-", "10", ("Yes", "No")])
def test_a_column_of_marks_with_no_role_stops_until_the_user_says(read, tmp_path, marks):
    text = "item,term,value\n7,X:2,{}\n7,X:3,{}\n".format(*marks)
    with pytest.raises(InputError, match="column value may mark absent findings"):
        read(text)
    (path := tmp_path / "marked.csv").write_text(text)
    assert len(pairs(Annotations.read(TableFile(path, "item,term"), HIERARCHY))) == 2


def test_items_that_are_nodes_too_stay_the_items(read):
    assert pairs(read("X:1\tX:4\nX:2\tX:4\nX:3\tX:4\n")) == {
        (f"X:{number}", "X:4") for number in (1, 2, 3)
    }


def test_information_content_is_read_past_row_numbers_and_not_from_a_guessed_column(tmp_path):
    (path := tmp_path / "ic.csv").write_text(",id,IC value\n0,X:2,3.5\n1,X:3,1\n")
    assert Similarity(ONTOLOGY, ic=path).ic(["X:2", "X:3"]).tolist() == [3.5, 1]
    path.write_text("id,count,information\nX:2,1,3.5\nX:3,10,1\n")
    with pytest.raises(InputError, match="--columns ic=COLUMN"):
        Similarity(ONTOLOGY, ic=path)


def test_row_numbers_are_no_items_in_a_table_of_pairs(tmp_path):
    (path := tmp_path / "pairs.csv").write_text("Unnamed: 0,a,b\n0,1,2\n1,2,0\n")
    links = Similarity(ONTOLOGY, annotations={0: "X:2", 1: "X:3", 2: "X:4"}).sets().links_of(path)
    assert links.table.select("source", "target").rows() == [("1", "2"), ("2", "0")]


def test_phenotype_to_genes_is_known_behind_row_numbers(read):
    assert pairs(read(",hpo_id,hpo_name,ncbi_gene_id\n0,X:1,top,7\n1,X:2,two,7\n")) == {
        ("7", "X:2")
    }


def test_dropping_evidence_from_a_table_that_has_none_is_reported():
    with pytest.warns(OwlnetsWarning, match="no column 'evidence'"):
        Similarity(ONTOLOGY, annotations={"A": "X:2"}, without_evidence="IEA")


def test_a_term_may_list_its_genes(read):
    expected = {("A", "X:2"), ("B", "X:2"), ("A", "X:4")}
    assert pairs(read("term\tgenes\nX:2\tA, B\nX:4\tA\n")) == expected
    assert pairs(read("X:2\ttwo\tA\tB\t\r\nX:3\tna\r\nX:4\t\tA\r\n", "sets.GMT")) == expected


def test_columns_that_are_left_out_and_rows_with_no_term_are_reported(read):
    with pytest.warns(OwlnetsWarning) as caught:
        read("patient,seen,term\n7,nein,X:2\n8,ja,\n")
    left_out, dropped = (str(each.message) for each in caught)
    assert "left out seen" in left_out
    assert "1 with no term" in dropped


def test_a_dict_may_lack_an_items_terms():
    assert pairs(Annotations.read({1: {"X:2"}, 2: float("nan"), 3: None}, HIERARCHY)) == {
        ("1", "X:2")
    }


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (GAF + "DB\tP9\tp9\t\tX:", "line 10.*cut off"),
        ("!gaf-version: 2.2\nDB,P1,p1\n", "line 2.*cut off"),
        ("item\tterm\ng1\tX:2\n\tX:3\n", "line 3: item is empty"),
        ("case,X:2,X:3\ng1,1,0\ng2,0,1\n", "matrix"),
        ("DB\tP1\tenables\tX:2\nDB\tP2\tenables\tX:3\n", "no header"),
        ("X:2\ttwo\tg1\nX:3\tthree\tg2\n", "no header"),
        ("term1,term2\nX:2,X:3\n", "--columns item="),
        ("case,sex,term\n7,F,X:2\n", "--columns item="),
        ("8,X:4\n7,X:2,X:3\n", "--columns item="),
        ("item\tterm\ng1\tGO:1\n", "GO:1.*for this ontology"),
        ("", "no rows"),
    ],
)
def test_damaged_files_are_refused_with_the_cause(read, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text)


@settings(max_examples=150)
@given(
    st.sampled_from([GAF, HPOA, GENES]),
    st.integers(0, 400),
    st.integers(0, 60),
    st.lists(
        st.sampled_from([b"\t", b"\n", b"\r", b"!", b"#", b'"', b"\xff", b"\0", b"hpo_id", b"|"]),
        max_size=4,
    ),
)
def test_any_damage_gives_annotations_or_a_message(tmp_path_factory, text, start, length, filler):
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_bytes(text.encode()[:start] + b"".join(filler) + text.encode()[start + length :])
    try:
        assert Annotations.read(path, HIERARCHY).rows.height
    except InputError as error:
        assert "damaged.txt" in str(error)


@pytest.mark.parametrize("first", ["Gene1\tX:2", "Gene1\tTwo"])
def test_a_first_row_that_looks_like_a_header_is_kept(read, first):
    assert pairs(read(f"{first}\nGene2\tX:4\n")) == {("Gene1", "X:2"), ("Gene2", "X:4")}


def test_one_network_can_hold_both_the_hierarchy_and_the_annotations():
    edges = [
        (X2, SUBCLASS_OF, X1),
        (X3, SUBCLASS_OF, X1),
        ("g1", "has", X2),
        (X3, "of", "g2"),
        ("g1", "binds", "g2"),
    ]
    network = Network(pl.DataFrame(edges, schema=["source", "relation", "target"], orient="row"))
    ranking = Similarity(network, annotations=network).rank([X3], "jaccard")
    assert ranking.select("target", "score").rows() == [("g2", 1), ("g1", 1 / 3)]


def test_an_abstraction_network_is_an_ontology_with_annotations():
    graph = rdflib.Graph().parse(
        data="""@prefix : <urn:x:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        @prefix owl: <http://www.w3.org/2002/07/owl#> .
        :mitosis rdfs:subClassOf :division . :meiosis rdfs:subClassOf :division .
        :g1 rdfs:subClassOf [ owl:onProperty :in ; owl:someValuesFrom :mitosis ] .
        :g2 rdfs:subClassOf [ owl:onProperty :in ; owl:someValuesFrom :meiosis ] ."""
    )
    query = """SELECT ?gene ?process ?parent {
        ?gene rdfs:subClassOf [ owl:onProperty <urn:x:in> ; owl:someValuesFrom ?process ] .
        ?process rdfs:subClassOf ?parent }"""
    network = owlnets.abstract(query, graph)
    similarity = Similarity(network, annotations=network)
    assert repr(similarity) == "<Similarity: 3 terms, 2 items>"
    assert similarity.sets("jaccard").pairs(["urn:x:g1"], ["urn:x:g2"]) == 1 / 3


GPAD_1 = "DB\t{}\t{}enables\t{}\tPMID:1\t{}\t\t\t20200101\tDB\t\t\n"
GPAD_2 = "DB:{}\t{}\tRO:0002327\t{}\tPMID:1\t{}\t\t\t2020-01-01\tDB\t\t\n"


@pytest.mark.parametrize(
    ("start", "row", "mark"),
    [
        ("!gpa-version: 1.1\n", GPAD_1, "NOT|"),
        ("!gpad-version: 2.0\n", GPAD_2, "NOT"),
        ("", GPAD_2, "NOT"),
    ],
)
def test_gpad_is_read_with_its_negations_and_its_evidence(read, start, row, mark):
    rows = [
        ("P1", "", "X:2", "ECO:0000314"),
        ("P1", mark, "X:3", "ECO:0000314"),
        ("P2", "", "X:4", "ECO:0000501"),
    ]
    text = start + "".join(row.format(*cells) for cells in rows)
    assert pairs(read(text)) == {("P1", "X:2"), ("P2", "X:4")}
    assert read(text, without_evidence="IEA").items["curie"].to_list() == ["DB:P1"]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("entrez-gene-id,entrez-gene-symbol,HPO-Term-Name,HPO-Term-ID", "7,A,odd,X:4"),
        ("entrez-gene-id,entrez-gene-symbol,HPO-Term-Name,HPO-Term-ID,Raw", "7,A,X:4,odd,0/3"),
        ("entrez-gene-id,entrez-gene-symbol,HPO-Term-ID,HPO-Term-Name", "7,A,X:4,odd"),
        ("HPO-ID,HPO-Name,Gene-ID,Gene-Name", "X:3,odd,7,A\nX:4,odd,7,A"),
        ("HPO-id,HPO label,entrez-gene-id,entrez-gene-symbol,More", "X:3,odd,7,A,-\nX:4,odd,7,A,-"),
    ],
)
def test_the_older_gene_files_of_hpo(read, header, rows):
    annotations = read(f"#Format: {header.replace(',', '<tab>')}\n" + rows.replace(",", "\t"))
    assert pairs(annotations) == {("7", "X:4")}
    assert annotations.items.select("curie", "symbol").rows() == [("NCBIGene:7", "A")]


def phenopacket(name, term, absent, mark="excluded"):
    features = [{"type": {"id": term}}, {"type": {"id": absent}, mark: True}]
    return {"id": name, "subject": {"id": f"patient {name}"}, "phenotypicFeatures": features}


PACKETS = [phenopacket("a", "X:2", "X:3"), phenopacket("b", "X:4", "X:2", "negated")]


@pytest.mark.parametrize(
    "document",
    [{"id": "c", "members": PACKETS}, {"proband": PACKETS[0], "relatives": PACKETS[1:]}, PACKETS],
    ids=["cohort", "family", "list"],
)
def test_phenopackets_count_what_was_observed(read, document):
    assert pairs(read(json.dumps(document), "a.json")) == {("a", "X:2"), ("b", "X:4")}


def test_the_findings_of_a_family_are_its_probands():
    assert read_findings({"proband": PACKETS[0], "relatives": PACKETS[1:]}) == (["X:2"], ["X:3"])
    with pytest.raises(InputError, match="holds 2 patients"):
        read_findings({"members": PACKETS})


@pytest.mark.parametrize(
    "text", ['{"id": "a"', '{"graphs": []}', "[1]", '{"id": "a"}', "[" * 9999], ids=range(5)
)
def test_other_json_is_refused_by_name(read, text):
    with pytest.raises(InputError, match=r"a\.json.*phenopacket"):
        read(text, "a.json")


@pytest.mark.parametrize("text", [GAF, HPOA, GENES], ids=["gaf", "hpoa", "genes"])
def test_a_big_release_gives_what_a_small_one_does(read, text):
    small, big = read(text), read((text + "\n") * 2000)
    assert (pairs(big), big.rows.height) == (pairs(small), 2000 * small.rows.height)
    assert big.items.equals(small.items)


def test_a_fault_at_the_end_of_a_big_release_is_placed(read):
    with pytest.raises(InputError, match=r"line 9001.*cut off"):
        read(GAF * 1000 + "DB\tP9\tp9\t\tX:")
