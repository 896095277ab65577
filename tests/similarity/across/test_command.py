import io

import polars as pl
import pytest
from pyoxigraph import NamedNode, Store

import owlnets
from owlnets.network.vocabulary import OBO, SIMILAR_TO
from owlnets.similarity.across import CrossSimilarity, co_occurrences, gold_auc
from tests.needs import FIXTURES, shared

CELL, GAF, GENES, ILLNESS, ILL_GENES, KNOWN, MENTIONS = (
    FIXTURES / "across" / name
    for name in (
        *("cell.obo", "cell.gaf", "genes.tsv", "illness.obo"),
        *("illness-genes.tsv", "known-pairs.tsv", "mentions.tsv"),
    )
)
ONE = ("similarity", "across", CELL, "--annotations", GAF, "--gene-network", GENES)
TWO = (
    "similarity",
    "across",
    ILLNESS,
    CELL,
    "--annotations",
    ILL_GENES,
    GAF,
    "--gene-network",
    GENES,
)


def table(result):
    return pl.read_csv(io.StringIO(result.stdout), separator="\t")


def test_one_ontology_compares_process_with_function_and_reports_the_join(cli):
    result = cli(*ONE, "--top", 1, "--genes", 2)
    links = table(result)
    assert links.columns[:6] == ["source", "relation", "target", "edge_type", "score", "method"]
    assert links.select("relation", "edge_type", "method").unique().rows() == [
        (SIMILAR_TO, "similarity", "similarity:infacront")
    ]
    # No gene has both terms; only the network joins them.
    storage = links.filter(source_label="sugar storage").row(0, named=True)
    assert (storage["target_label"], storage["genes"][:3]) == ("sugar linking activity", "SUL")
    assert "biological_process (7 annotated terms) against molecular_function (6" in result.stderr
    assert "13 of 14 genes" in result.stderr
    assert "1 by synonym" in result.stderr


def test_pairs_keep_their_order_and_spelling(cli, tmp_path):
    typed = [("TOY:0000007", "DNA cutting activity"), ("TOY:0000021", OBO + "TOY_0000003")] * 2
    (pairs := tmp_path / "pairs.csv").write_text(
        "".join(f"{a},{b}\n" for a, b in [("bp", "mf"), *typed])
    )
    links = table(cli(*ONE, "--pairs", pairs, "--measure", "asr"))
    assert links.select("source", "target").rows() == typed
    assert links["score"].to_list() == [1, 0.5, 1, 0.5]


def test_iea_counts_only_when_asked_for_and_propagation_adds_descendants_genes():
    def shared_share(process, function, **settings):
        return CrossSimilarity(CELL, GAF, GENES, **settings).pairs([process], [function], "asr")[0]

    assert shared_share("sugar breakdown", "DNA cutting activity") == 0
    assert shared_share("sugar breakdown", "DNA cutting activity", without_evidence=None) == 0.5
    assert shared_share("sugar breakdown", "DNA cutting activity", evidence="IDA,IEA") == 0.5
    assert shared_share("DNA upkeep", "DNA cutting activity") == 0
    assert shared_share("DNA upkeep", "DNA cutting activity", propagate=True) == 1


def test_two_ontologies_take_their_annotations_in_any_order_or_spelling(cli):
    expected = cli(*TWO).stdout
    assert cli(*TWO[:5], GAF, "--annotations", ILL_GENES, *TWO[7:]).stdout == expected
    assert (
        cli(
            *TWO[:2], *TWO[7:], "--annotations", ILL_GENES, "--annotations", GAF, ILLNESS, CELL
        ).stdout
        == expected
    )
    best = table(
        cli(
            *TWO,
            "--target",
            "process",
            "--from",
            "sugar uptake illness",
            "--from",
            "DNA repair",
            "--top",
            1,
        )
    )
    assert best["target_label"].to_list() == ["sugar uptake", "slow DNA repair illness"]


def test_sides_are_aspects_or_branches(cli):
    assert set(table(cli(*ONE, "--target", "CC", "--all"))["target_label"]) == {
        "nucleus",
        "membrane",
    }
    links = table(cli(*ONE, "--source", "DNA upkeep", "--all"))
    assert (set(links["source_label"]), links.height) == (
        {"DNA upkeep", "DNA repair", "DNA copying"},
        3 * 6,
    )
    assert set(table(cli(*ONE, "--source", "function"))["target_label"]) >= {"DNA repair"}


def test_the_only_two_annotated_hierarchies_need_no_names():
    similarity = CrossSimilarity(CELL, {"SUK1": ["sugar breakdown"], "SUK2": ["membrane"]}, GENES)
    assert [side.name for side in similarity.sides] == ["process", "component"]


def test_all_pairs_stream_to_a_file(cli, tmp_path):
    cli(*ONE, "--all", "--workers", 2, "-o", tmp_path / "all.parquet")
    assert pl.read_parquet(tmp_path / "all.parquet").height == 7 * 6


def test_evaluations_list_every_measure(cli):
    aucs = dict(table(cli(*ONE, "--gold", KNOWN)).select("method", "auc").rows())
    assert len(aucs) == 4
    assert aucs["similarity:infacront"] > aucs["similarity:asr"]
    for option in ("--against", "--tf-idf", "--mutual-information"):
        found = table(cli(*TWO, option, MENTIONS, "--measure", "infacront"))
        assert (found["pairs"].item(), found["pearson"].item() > 0.3) == (11, True)


def test_entries_are_counted_through_cross_references(tmp_path):
    text = ILLNESS.read_text().replace(
        "name: sugar illness\n", "name: sugar illness\nxref: MIM:1\nxref: OMIM:2\n"
    )
    (illness := tmp_path / "illness.obo").write_text(text)
    entries = {
        "OMIM:1": ["DNA repair", "nucleus"],
        "OMIM:2": ["DNA repair"],
        "OMIM:3": ["membrane"],
    }
    for order in (1, -1):
        similarity = CrossSimilarity([illness, CELL][::order], [ILL_GENES, GAF][::order], GENES)
        assert co_occurrences(similarity, entries).rows() == [
            (OBO + "ILL_0000003", OBO + "TOY_0000007", 2),
            (OBO + "ILL_0000003", OBO + "TOY_0000041", 1),
        ]


def test_links_write_back_and_undo(cli, tmp_path):
    store, similarity = Store(), CrossSimilarity(CELL, GAF, GENES)
    run = owlnets.write_back(
        None, similarity.links_of([("TOY:0000004", "TOY:0000022")], genes=2), store
    )
    assert len(list(store.quads_for_pattern(NamedNode(OBO + "TOY_0000004"), None, None))) > 0
    owlnets.undo(store, run)
    assert len(store) == 0
    cli(*ONE, "--top", 1, "--genes", 2, "-o", links := tmp_path / "links.tsv")
    cli("to-owl", GENES, links, "-o", tmp_path / "links.nt")
    assert OBO + "TOY_0000022" in (tmp_path / "links.nt").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((*ONE[:4], ILL_GENES, *ONE[5:]), "Check that they are for this ontology"),
        ((*ONE[:6], KNOWN), "Only 0 of 14 genes"),
        ((*ONE[:2], ILLNESS, "--annotations", ILL_GENES, *ONE[5:]), "Cannot tell which two parts"),
        ((*ONE, "--from", "nucleus"), "are in neither biological_process nor molecular_function"),
        ((*ONE, "--from", "sugar storag"), "Nearest: sugar storage"),
        ((*ONE, "--measure", "lin"), "Choose from: infacront"),
        ((*ONE, "-o", "links.docx"), "Cannot tell"),
        ((*TWO[:4], CELL, *TWO[4:]), "one or two ontologies, not 3"),
    ],
)
def test_mistakes_are_named(cli, arguments, message):
    assert message in cli(*arguments, status=1).stderr


def test_only_one_job_at_a_time(cli):
    assert "only one of" in cli(*ONE, "--all", "--gold", KNOWN, status=2).stderr
    assert "neither --top" in cli(*ONE, "--pairs", KNOWN, "--top", 3, status=2).stderr


def test_all_pairs_can_be_kept_to_the_strong_ones(cli, tmp_path):
    every = table(cli(*ONE, "--all"))
    assert 0 < (strong := every.filter(pl.col("score") >= 0.25)).height < every.height
    assert table(cli(*ONE, "--all", "--min-score", 0.25)).equals(strong)
    assert "plain table" in cli(*ONE, "--all", "-o", tmp_path / "all.sssom.tsv", status=1).stderr


def test_a_first_pair_of_labels_is_kept_and_an_unknown_term_gets_its_line(cli, tmp_path):
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("sugar storage\tsugar linking activity\nTOY:0000003\tTOY:0000021\n")
    assert table(cli(*ONE, "--pairs", pairs))["source"].to_list() == [
        "sugar storage",
        "TOY:0000003",
    ]
    pairs.write_text("source\ttarget\nTOY:0000003\tsugar linkng\n")
    assert "pairs.tsv, line 2: Unknown term" in cli(*ONE, "--pairs", pairs, status=1).stderr


@pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")
def test_yeast_pathways_rank_above_random_pairs_better_than_by_any_baseline():
    similarity = CrossSimilarity(
        shared("go/go-2019-01-27.obo.gz"),
        shared("go/sgd-2017-01-14.gaf.gz"),
        shared("yeastnet/yeastnet-v2.tsv.gz"),
    )
    found = gold_auc(similarity, shared("bp-mf-gold/yeastcyc.tsv"), repeats=1)
    assert (similarity.joins[0].joined, found["positives"][0]) == (
        5455,
        225,
    )  # as the data's own notes count them
    assert found["auc"][0] >= 0.95 > found["auc"][1:].max()


@pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")
def test_one_table_may_annotate_both_ontologies():
    ill = [("SUL1", "sugar storage illness"), ("SUL2", "sugar storage illness")]
    well = [("ABC1", "DNA cutting activity"), ("SUL1", "sugar storage"), ("SUL2", "sugar storage")]
    rows = pl.DataFrame(ill + well, ["gene", "term"], orient="row")
    genes = pl.DataFrame({"source": ["ABC1", "SUL1"], "target": ["SUL1", "SUL2"]})
    similarity = CrossSimilarity([ILLNESS, CELL], rows, genes)
    shares = similarity.matrix(
        ["sugar storage illness"], ["sugar storage", "DNA cutting activity"], "asr"
    )
    assert shares.tolist() == [[1, 0]]
