"""Other programs' table formats, and the options that say how any table is read."""

import json

import polars as pl
import pytest

import owlnets
from owlnets import InputError, OwlnetsWarning, TableFile, read_links, read_network, tables
from owlnets.formats import as_network

pytestmark = pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")


@pytest.fixture
def saved(tmp_path):
    def saved(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return saved


def edges(network, *more):
    return network.edges.filter(~pl.col("mirror")).select("source", "target", *more).rows()


def facts(network):
    return network.facts().filter(~pl.col("mirror")).select("source", "target").rows()


SSSOM = (
    "# curie_map:\n#   L: http://x.org/left/\n#   R: 'http://x.org/right/'\n# comment: a, b\n"
    "subject_id\tsubject_label\tpredicate_id\tobject_id\tpredicate_modifier\n"
    "L:7\tseven\tskos:closeMatch\tR:7\t\nL:8\teight\tskos:closeMatch\tR:7\tNot\n"
    "L:9\tnine\tskos:closeMatch\tsssom:NoTermFound\t\n"
)


def test_a_denied_mapping_is_no_fact_in_a_network_or_in_owl(saved):
    path = saved("m.sssom.tsv", SSSOM)
    network = read_network(path)
    assert (facts(network), edges(network)) == ([("L:7", "R:7")], [("L:7", "R:7"), ("L:8", "R:7")])
    assert network.nodes["label"].to_list() == ["seven", "eight", None]
    match = "http://www.w3.org/2004/02/skos/core#closeMatch"
    known = as_network([(f"http://x.org/left/{n}", match, "http://x.org/right/1") for n in (7, 8)])
    written = owlnets.to_owl(known, path).links
    assert written.select("source", "target").rows() == [
        ("http://x.org/left/7", "http://x.org/right/7")
    ]


def mitab_row(a, b, negative):
    cells = [a, b, "-", "-", "uniprotkb:Abc1(gene name)", "-", 'psi-mi:"MI:0018"(two hybrid)']
    cells += ["-", "pubmed:1", "taxid:9606(human)", "taxid:9606(human)"] + ["-"] * 24
    return "\t".join([*cells, negative, *["-"] * 6]) + "\n"


@pytest.mark.parametrize(
    "header", ["", "#ID(s) interactor A\tID(s) interactor B" + "\tx" * 40 + "\n"]
)
def test_mitab_gives_interactors_and_keeps_negative_results_apart(saved, header):
    rows = [
        ("db:P1|intact:E-1", 'chebi:"CHEBI:5"', "false"),
        ("db:P1", "db:P3", "true"),
        ("db:P1", "-", "-"),
    ]
    network = read_network(saved("a.txt", header + "".join(mitab_row(*row) for row in rows)))
    assert facts(network) == [("chebi:CHEBI:5", "db:P1"), ("db:P1", "db:P1")]
    assert network.edge_types["edge not"].negative
    assert network.nodes["label"].to_list() == [None, "Abc1", None]


@pytest.mark.parametrize("heading", ["negated", "Negative", "isNegated", "qualifier", "polarity"])
def test_a_negation_counts_under_any_heading(saved, heading):
    path = saved("a.csv", f"source,target,edge_type,{heading}\na,b,binds,NOT\nb,c,binds,\n")
    assert facts(read_network(path)) == [("b", "c")]
    assert read_links(path).affirmed().table["source"].to_list() == ["b"]
    assert len(facts(read_network(path, columns="negated="))) == 2


@pytest.mark.parametrize(
    ("header", "mark"),
    [
        ("source,relation,target,Negated?", "yes"),
        ("source,relation,target,negative_interaction", "true"),
        ("source,relation,target,status", "Excluded"),
        ("source,relation,target,result", "not detected"),
        ("subject,predicate,object,qualifier", "NOT"),
    ],
)
def test_a_negation_counts_in_other_words(saved, header, mark):
    path = saved("a.csv", f"{header}\na,binds,b,{mark}\nb,binds,c,\n")
    assert facts(read_network(path)) == [("b", "c")]
    assert read_links(path).affirmed().table["source"].to_list() == ["b"]


def test_what_may_be_a_sign_or_a_negation_is_pointed_out(saved):
    with pytest.warns(OwlnetsWarning, match="left out sign, so every row is a fact"):
        assert facts(read_network(saved("a.csv", "source,target,sign\na,b,Neg\n"))) == [("a", "b")]


@pytest.mark.parametrize("read", [read_network, read_links])
@pytest.mark.parametrize(
    ("heading", "mark"), [("observed", "false"), ("Accept?", "n"), ("rejected", "x")]
)
def test_a_verdict_against_a_row_is_not_passed_over(saved, read, heading, mark):
    path = saved("a.csv", f"source,target,{heading}\na,b,\nb,c,{mark}\n")
    with pytest.raises(InputError, match=r"line 3: .* may rule the row out"):
        read(path)
    assert read(path, columns="negated=")


@pytest.mark.parametrize("header", ["gene2,gene1", "y_id,x_id", "target_gene,source_gene"])
def test_twin_headings_give_the_direction_in_any_order(saved, header):
    assert edges(read_network(saved("a.csv", f"{header},relation\nb,a,binds\n"))) == [("a", "b")]


def test_questions_need_no_empty_last_column(saved):
    links = read_links(saved("a.tsv", "X:1\tRO:1\nX:2\tRO:1\n"), open_ends=True)
    assert links.table["source", "relation", "target"].row(0) == ("X:1", "RO:1", None)


def test_new_terms_are_read_under_a_curators_headings(saved):
    path = saved("a.csv", "Def;Term Name;Synonym(s)\nIt is big;big eye;large eye\n")
    assert tables.read_names(path).rows() == [("big eye", ["large eye"], "It is big")]


def test_headings_tell_a_gene_from_a_disease_with_its_number(saved):
    network = read_network(saved("a.csv", "GeneID,disease_id\n42,42\n77,42\n"))
    assert network.nodes["iri"].to_list() == ["77", "disease:42", "gene:42"]


@pytest.mark.parametrize("separator", ["\t", ","])
def test_ctd_joins_the_two_things_of_its_file(saved, separator):
    text = (
        "# Report\n#\n# Fields:\n# ChemicalName|ChemicalID|CasRN|GeneSymbol|GeneID|Organism\n#\n"
        "salt|C1||ABC1|19|Mus musculus\n"
    )
    network = read_network(saved("ctd.txt", text.replace("|", separator)))
    assert network.nodes["iri", "label", "roles"].rows() == [
        ("19", "ABC1", ["gene"]),
        ("C1", "salt", ["chemical"]),
    ]


def test_the_relation_in_ctd_is_the_action_and_not_the_sentence(saved):
    header = "ChemicalName,ChemicalID,GeneSymbol,GeneID,Interaction,InteractionActions\n"
    network = read_network(saved("a.csv", header + "salt,C1,A,19,salt binds A,affects^binding\n"))
    assert edges(network, "relation") == [("C1", "19", "affects^binding")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.triples", "4\t0\t9\n9\t1\t2\n"),
        ("a.triples.tsv", "head\ttail\trelation\n4\t9\t0\n9\t2\t1\n"),
        ("a.triples", "h r t\n4 0 9\n9 1 2\n"),
        ("a.sif", "source verb target\n4 0 9\n9 1 2\n"),
        ("valid2id.txt", "2\n4 9 0\n9 2 1\n"),
        ("a.sif", "node1 interaction node2\n4 0 9\n9 1 2\n"),
    ],
)
def test_a_format_of_triples_has_its_own_order_whatever_the_cells(saved, name, text):
    assert edges(read_network(saved(name, text)), "relation") == [("4", "9", "0"), ("9", "2", "1")]


@pytest.mark.parametrize("text", ["", "\n \n"])
def test_an_empty_sif_is_an_error(saved, text):
    with pytest.raises(InputError, match="no rows"):
        read_network(saved("a.sif", text))


@pytest.mark.parametrize(
    "header",
    ["x_id,x_type,y_id,y_type", "source,source_type,target,target_type", "id1,type1,id2,type2"],
)
def test_one_identifier_with_two_types_is_two_nodes(saved, header):
    network = read_network(saved("a.csv", f"{header}\n5,drug,5,gene\n6,drug,5,gene\n"))
    assert network.nodes["iri"].to_list() == ["6", "drug:5", "gene:5"]


@pytest.mark.parametrize("ending", ["tsv", "xlsx", "parquet"])
def test_links_read_as_a_network_are_predictions(tmp_path, ending):
    table = pl.DataFrame({"source": ["a", "b", "c"], "target": "z", "score": 0.5, "method": "l3"})
    table = table.with_columns(decision=pl.Series(["Accepted", "REJECTED", None]))
    owlnets.Links(table).write(path := tmp_path / f"links.{ending}")
    assert edges(read_network(path), "predicted") == [("a", "z", True), ("c", "z", True)]


def test_a_decision_that_is_not_known_is_no_approval(saved):
    with pytest.raises(InputError, match="line 2: decision 'rejcted'"):
        read_network(saved("a.csv", "source,target,decision\na,b,rejcted\n"))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("one,two,three\nq,b,a\n", {"columns": "source=three,target=Two"}),
        ("one,two,three\nq,b,a\n", {"columns": "three,two"}),
        ("one,two,three\nq,b,a\n", {"columns": [3, 2], "header": True}),
        ("q,b,a\n", {"columns": "-,target,source"}),
        ("q,b,a\n", {"columns": {"source": 3, "target": 2}}),
        ("writer,reader\na,b\n", {"header": True}),
    ],
)
def test_the_user_can_say_how_a_table_is_read(saved, text, options):
    path = saved("a.csv", text)
    assert edges(read_network(path, **options)) == [("a", "b")]
    assert read_links(TableFile(path, **options)).table["source", "target"].rows() == [("a", "b")]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("source,target,wieght", "Did you mean 'weight'"),
        ("source=9,target=1", "Unknown column"),
        ("x,y", "Unknown role"),
    ],
)
def test_a_typo_in_the_columns_is_refused(saved, columns, message):
    with pytest.raises(InputError, match=message):
        read_network(saved("a.csv", "a,b,1\n"), columns=columns)


def test_each_option_goes_with_the_table_before_it(cli, saved):
    first, second = saved("a.csv", "gene,protein\nb,c\n"), saved("b.csv", "u,v,w\n1,x,y\n")
    result = cli("stats", first, "--no-header", second, "--header", "--columns=2,3", "--json")
    assert [each["nodes"] for each in json.loads(result.stdout)] == [4, 2]


def test_a_question_may_leave_one_end_empty(saved):
    for header in ("source,relation,target\n", ""):
        table = read_links(saved("a.csv", header + "a,p,\nb,q,\n"), open_ends=True).table
        assert table["source", "relation", "target"].rows() == [("a", "p", None), ("b", "q", None)]
    with pytest.raises(InputError, match="line 2: source is empty"):
        read_links(saved("a.csv", "source,relation,target\n,p,\n"), open_ends=True)


def test_lists_of_rows_are_networks():
    assert edges(as_network([(1, 2), (2, 3)])) == [("1", "2"), ("2", "3")]
    assert edges(as_network([("a", "b", 0.5)]), "weight") == [("a", "b", 0.5)]
    triples = [("a", "likes", "x"), ("b", "shuns", "x")]
    assert edges(as_network(triples), "relation") == [("a", "x", "likes"), ("b", "x", "shuns")]
    with pytest.raises(InputError, match="rows of one length"):
        as_network([("a", "b"), ("a",)])


@pytest.mark.parametrize("text", ["v1 v2\nv2 v3\n", "p1 p2\ng1 g2\n", "p q\nr s\n"])
def test_short_names_are_no_headings(saved, text):
    assert len(edges(read_network(saved("a.txt", text)))) == 2


def test_two_forms_of_an_accent_are_one_node(saved):
    network = read_network(saved("a.csv", "source,target\na,caf\u00e9\nb,cafe\u0301\n"))
    assert network.nodes.height == 3


@pytest.mark.parametrize(("separator", "first"), [("\t", '"'), (",", '"'), ("\t", '"about 5')])
def test_stray_quotation_marks_swallow_no_rows(saved, separator, first):
    text = f'source|target|note\na|b|{first}\nb|c|x\nc|d|"\n'.replace("|", separator)
    assert len(edges(read_network(saved("a.txt", text)))) == 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "fever, type 2\nSRC\n"),
        ("a.txt", "# my list\nGene\nfever, type 2\n\nSRC\n"),
        ("a.txt", "Our list\n\nGene\nfever, type 2\nSRC\n"),
        ("a.csv", '"","x"\n"1","fever, type 2"\n"2","SRC"\n'),
        ("a.csv", 'symbol,p value\n"fever, type 2",0.1\nSRC,0.2\n'),
    ],
)
def test_a_list_of_items(saved, name, text):
    assert tables.read_items(saved(name, text)) == ["fever, type 2", "SRC"]


def test_known_names_tell_the_title_of_a_list_from_an_item(saved):
    def read(text):
        return tables.read_items(saved("a.txt", text), {"red cell", "SRC"}.__contains__)

    assert read("Our list\nSymbol\nSRC\n") == read("Our list\n\nSRC\n") == ["SRC"]
    assert read("red cell\n\nSRC\n") == ["red cell", "SRC"]
    with pytest.raises(InputError, match="line 3 is a header"):
        read("red cell\n\nSymbol\nSRC\n")


def test_a_table_of_names(saved):
    path = saved("a.csv", "Label,Synonyms,Definition\nred cell,RBC | erythrocyte,A cell.\nx,,\n")
    assert tables.read_names(path).rows() == [
        ("red cell", ["RBC", "erythrocyte"], "A cell."),
        ("x", [], None),
    ]
    assert tables.read_names(saved("a.txt", "red cell, aged\n")).rows() == [
        ("red cell, aged", [], None)
    ]
    assert tables.read_names(["x"]).rows() == [("x", [], None)]


def test_sheets_of_notes_are_passed_over_but_not_in_silence(tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write(0, 0, "Supplement 2")
        book.add_worksheet("Read me").write_row(0, 0, ["Column", "Description"])
        sheet = book.add_worksheet("Edges")
        sheet.write(0, 0, "Our screen")
        sheet.write_row(2, 1, ["Source", "Target", "Weight"])
        sheet.write_row(3, 1, [7157, "007", 1.25e-12])
        book.add_worksheet().write(0, 0, "notes")
    with pytest.warns(OwlnetsWarning, match="Only 'Edges'"):
        assert edges(read_network(path), "weight") == [("7157", "007", 1.25e-12)]
