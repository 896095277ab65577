"""The API and the commands, on the illustration in fixtures/."""

import io
from itertools import combinations
from math import log

import numpy as np
import pandas as pd
import polars as pl
import pytest
import rdflib

import owlnets
from owlnets import InputError, Similarity
from owlnets.network.vocabulary import OBO, SIMILAR_TO
from owlnets.similarity.combiners import COMBINERS, DEFAULT_COMBINER
from owlnets.similarity.measures import DEFAULT_MEASURE, MEASURES
from tests.needs import FIXTURES, ROOT

ONTOLOGY, DISEASES = FIXTURES / "phenotypes.obo", FIXTURES / "phenotypes-of-diseases.tsv"
FILES = (ONTOLOGY, "--annotations", DISEASES)
# Three of the eight diseases have a seizure of some kind, and one has each special kind.
SEIZURE, FOCAL = log(8 / 3), log(8)


@pytest.fixture(scope="module")
def similarity():
    return Similarity(ONTOLOGY, annotations=DISEASES)


def printed(result):
    return pl.read_csv(io.StringIO(result.stdout), separator="\t")


def test_a_term_is_found_however_it_is_typed(similarity):
    names = ["DEMO:0011", OBO + "DEMO_0011", " seizure ", "Fit", "DEMO:0099", "demo_0011"]
    assert similarity.pairs(np.array(names), pl.Series(["Focal seizure"] * 6)) == pytest.approx(
        SEIZURE
    )
    assert similarity.ic("DEMO:0098") == similarity.ic("Cloudy lens")


@pytest.mark.parametrize(
    ("ask", "complaint"),
    [
        (
            lambda similarity: similarity.pairs(["Siezure"], ["Tremor"]),
            r"Nearest: Seizure \(DEMO:0011\)",
        ),
        (
            lambda similarity: similarity.sets().pairs(["Amber sindrome"], ["DISEASE:2"]),
            "Nearest: Amber syndrome",
        ),
        (lambda similarity: similarity.pairs(["Seizure"], []), "one length"),
        (lambda similarity: similarity.matrix(["Seizure"], measure="linn"), "Did you mean 'lin'"),
        (lambda similarity: similarity.rank([]), "at least one term"),
        (lambda similarity: similarity.rank(["Seizure"], top=0), "at least 1"),
        (lambda similarity: similarity.sets().pairs([[]], ["DISEASE:1"]), "empty"),
    ],
)
def test_mistakes_are_named(similarity, ask, complaint):
    with pytest.raises(InputError, match=complaint):
        ask(similarity)


def test_nothing_asked_gives_nothing(similarity):
    for comparison, name in ((similarity.terms(), "Seizure"), (similarity.sets(), "DISEASE:1")):
        assert comparison.pairs([], []).shape == (0,)
        assert (comparison.matrix([], [name]).shape, comparison.matrix([name], []).shape) == (
            (0, 1),
            (1, 0),
        )
        assert (
            len(comparison.links([], []))
            == len(comparison.among([name]))
            == len(comparison.neighbors([]))
            == 0
        )


def test_a_list_of_terms_stands_for_an_item(similarity):
    fjord = ["Tremor", "Unsteady gait", "Tremor"]
    mixed = similarity.sets("lin").matrix([fjord, "Birch syndrome", "DISEASE:6"], ["DISEASE:6"])
    assert mixed[0] == mixed[2] == 1 > mixed[1] > 0


def test_a_ranking_shows_which_terms_matched(similarity):
    ranking = similarity.rank(
        ["Focal seizure", "Small head", "Irregular heartbeat"], "lin", top=None
    )
    assert ranking.select("rank", "target_label").row(0) == (1, "Amber syndrome")
    assert ranking.filter(target_label="Granite syndrome")["matches"][0].to_list() == [
        "Focal seizure (DEMO:0012) ~ Seizure (DEMO:0011): 0.641",
        "Small head (DEMO:0043) ~ Small head (DEMO:0043): 1.0",
    ]
    why = similarity.matches(["Focal seizure"], "Birch syndrome")
    assert why.select("target_label", "mica_label", "score").rows() == [
        ("Febrile seizure", "Seizure", pytest.approx(SEIZURE))
    ]


def test_a_term_matches_itself_before_a_descendant_that_scores_the_same():
    similarity = Similarity(
        ONTOLOGY, {"d1": ["Focal seizure", "Seizure", "Febrile seizure"], "d2": "Cloudy lens"}
    )
    assert similarity.matches(["Seizure"], "d1")["target_label"].to_list() == ["Seizure"]


def test_neighbours_are_the_best_of_the_matrix_without_the_term_itself(similarity):
    for compare in (similarity.terms, similarity.sets):
        comparison = compare("lin")
        names = comparison.everything["id"].to_list()
        keys = -np.dstack([comparison.matrix(), compare("graphic").matrix()]).round(12)
        expected = [
            (name, names[other])
            for own, name in enumerate(names)
            for other in sorted(
                set(range(len(names))) - {own}, key=lambda at: (*keys[own, at], at)
            )[:3]
        ]
        assert comparison.neighbors(top=3).table.select("source", "target").rows() == expected
        assert len(comparison.neighbors(names[0], top=1000)) == len(names) - 1


def test_a_branch_keeps_only_its_own_annotations():
    eyes = Similarity(ONTOLOGY, DISEASES, under="Eye finding")
    assert eyes.sets("jaccard").pairs(["Granite syndrome"], [["Cloudy lens"]]) == 1
    assert eyes.rank(["Cloudy lens"], top=None).height == 4
    with pytest.raises(InputError, match="no annotation under Eye finding: Amber syndrome"):
        eyes.sets().pairs(["DISEASE:1"], ["DISEASE:2"])


def test_a_network_file_serves_as_the_ontology(similarity, tmp_path):
    owlnets.decode(ONTOLOGY).write(tmp_path / "demo.nets")
    assert (
        Similarity(tmp_path / "demo.nets", DISEASES).terms().among() == similarity.terms().among()
    )


def test_similarities_write_back_with_their_score_and_never_as_equivalence(similarity):
    graph = rdflib.Dataset(default_union=True)
    owlnets.write_back(None, similarity.terms("jaccard").links(["DEMO:0012"], ["DEMO:0013"]), graph)
    assert tuple(map(rdflib.URIRef, (OBO + "DEMO_0012", SIMILAR_TO, OBO + "DEMO_0013"))) in graph
    assert 3 / 5 in [
        value.toPython() for value in graph.objects() if isinstance(value, rdflib.Literal)
    ]
    assert not {rdflib.OWL.equivalentClass, rdflib.OWL.sameAs, rdflib.RDFS.subClassOf} & set(
        graph.predicates()
    )


def test_pairs_keep_their_order_their_repeats_and_their_spelling(cli, tmp_path):
    pairs = [
        ("focal seizure", "DEMO:0099"),
        ("DEMO:0012", "DEMO:0012"),
        ("focal seizure", "DEMO:0099"),
    ]
    (tmp_path / "pairs.csv").write_text("".join(f"{a},{b}\n" for a, b in pairs))
    table = printed(
        cli("similarity", "terms", *FILES, "--measure", "Lin", "--pairs", tmp_path / "pairs.csv")
    )
    assert table.columns[:6] == ["source", "relation", "target", "edge_type", "score", "method"]
    assert table.select("source", "target").rows() == pairs
    lin = 2 * SEIZURE / (SEIZURE + FOCAL)
    assert table["score"].to_list() == pytest.approx([lin, 1, lin])
    assert table.select("method", "mica_label").row(0) == ("similarity:lin", "Seizure")


@pytest.mark.parametrize("first", [("Focal seizure", "TREMOR"), ("Tremor", "Tremor")])
@pytest.mark.parametrize("header", ["", "Term A,Term B\n"])
def test_a_first_pair_of_labels_is_not_lost_as_a_header(cli, tmp_path, first, header):
    pairs = [first, ("DEMO:0012", "DEMO:0013")]
    (tmp_path / "pairs.csv").write_text(
        header + "".join(f"{a},{b}\n" for a, b in pairs[bool(header) :])
    )
    table = printed(cli("similarity", "terms", *FILES, "--pairs", tmp_path / "pairs.csv"))
    assert table.select("source", "target").rows() == pairs[bool(header) :]


def test_an_unknown_name_in_a_file_of_pairs_is_placed(cli, tmp_path):
    (tmp_path / "pairs.csv").write_text("source,target\nSeizure,Tremor\n\nSeizure,Tremmor\n")
    message = cli("similarity", "terms", *FILES, "--pairs", tmp_path / "pairs.csv", status=1).stderr
    assert "pairs.csv, line 4: Unknown term 'Tremmor'. Nearest: Tremor" in message


def test_names_are_compared_two_by_two_and_a_single_one_gets_neighbours(cli):
    names = ["Fjord syndrome", "Amber syndrome", "Birch syndrome"]
    table = printed(cli("similarity", "sets", *FILES, *names))
    assert table.select("source_label", "target_label").rows() == list(combinations(names, 2))
    assert table.select("method", "combine").row(0) == (
        f"similarity:{DEFAULT_MEASURE}",
        DEFAULT_COMBINER,
    )
    nearest = printed(cli("similarity", "terms", ONTOLOGY, "--measure", "jaccard", "Focal seizure"))
    assert nearest["target_label"].to_list()[:2] == ["Seizure", "Febrile seizure"]


@pytest.mark.parametrize("name", ["all.tsv.gz", "all.parquet"])
def test_all_against_all_is_streamed_with_each_pair_once(cli, similarity, tmp_path, name):
    cli("similarity", "terms", *FILES, "--all", "-o", tmp_path / name)
    scores = similarity.terms().matrix()[np.triu_indices(23, 1)].tolist()
    assert owlnets.read_links(tmp_path / name).table["score"].to_list() == scores
    strong = printed(cli("similarity", "terms", *FILES, "--all", "--min-score", 1))
    assert strong["score"].to_list() == [score for score in scores if score >= 1]


def test_rank_prints_the_best_items(cli):
    table = printed(
        cli("similarity", "rank", *FILES, "--combine", "max", "--top", 3, "Focal seizure")
    )
    assert table.select("target", "rank").rows() == [
        ("DISEASE:1", 1),
        ("DISEASE:7", 2),
        ("DISEASE:2", 3),
    ]
    assert table["score"].to_list() == pytest.approx([FOCAL, SEIZURE, SEIZURE])


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        ([], 2, "Say what to compare"),
        (["--all", "Seizure"], 2, "in one way only"),
        (["--pairs", "pairs.tsv", "--top", 3], 2, "neither --top"),
        (["--measure", "resnick", "Seizure"], 1, "Did you mean 'resnik'"),
        (["--all", "-o", "all.docx"], 1, "all.docx"),
    ],
)
def test_a_bad_request_is_refused_before_the_ontology_is_read(cli, arguments, status, complaint):
    assert complaint in cli("similarity", "terms", "absent.obo", *arguments, status=status).stderr


def test_long_lists_of_names_are_found_as_short_ones_are(similarity):
    for names in (["DEMO:0012", OBO + "DEMO_0011"], ["DEMO:0012", "Fit"]):
        assert np.array_equal(similarity.ic(names * 30_000), np.tile(similarity.ic(names), 30_000))
    with pytest.raises(InputError, match="Unknown term 'DEMO:7'"):
        similarity.ic(["DEMO:0012"] * 60_000 + ["DEMO:7"])


def test_the_manual_defines_every_measure_and_combiner():
    manual = (ROOT / "docs" / "similarity-methods.md").read_text("utf-8")
    assert [name for name in [*MEASURES, *COMBINERS] if f"\n| `{name}`" not in manual] == []


@pytest.mark.parametrize(
    "typedef", ["", "[Typedef]\nid: part_of\n", "[Typedef]\nid: part_of\nxref: BFO:0000050\n"]
)
@pytest.mark.parametrize(("prefix", "relations"), [("GO", None), ("X", ["is_a", "part_of"])])
def test_part_of_counts_however_the_file_declares_it(tmp_path, typedef, prefix, relations):
    terms = (
        "[Term]\nid: X:1\n\n[Term]\nid: X:2\nis_a: X:1\n\n[Term]\nid: X:3\n"
        "relationship: part_of X:2\n\n"
    )
    (tmp_path / "parts.obo").write_text(
        "ontology: parts\n\n" + terms.replace("X:", f"{prefix}:") + typedef
    )
    similarity = Similarity(tmp_path / "parts.obo", relations=relations)
    # The whole has the values 1 and 0.8, and its part 1, 0.6 and 0.48.
    assert similarity.pairs([f"{prefix}:3"], [f"{prefix}:2"], "wang") == pytest.approx(
        [2.88 / 3.88]
    )


def test_exported_links_take_the_ontologys_own_prefixes(tmp_path):
    (tmp_path / "pets.ttl").write_text(
        "@prefix pet: <https://example.org/animals/> . "
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        "pet:Cat rdfs:subClassOf pet:Pet . pet:Dog rdfs:subClassOf pet:Pet ."
    )
    Similarity(tmp_path / "pets.ttl").terms("jaccard").among(["pet:Cat", "pet:Dog"]).write(
        tmp_path / "a.sssom.tsv"
    )
    assert "\npet:Cat\t" in (tmp_path / "a.sssom.tsv").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "term1,name1,term2,name2\nDEMO:0012,Focal seizure,DEMO:0011,Seizure\n",
        ",a,b\n0,DEMO:0012,DEMO:0011\n",
        "case,first,second\nP1,DEMO:0012,DEMO:0011\n",
        "hpo1,hpo2\nDEMO:0012,DEMO:0011\n",
        "Finding A,Finding B\nFocal seizure,Seizure\n",
    ],
)
def test_the_pairs_are_found_among_labels_row_numbers_and_unusual_headings(
    similarity, tmp_path, text
):
    (tmp_path / "pairs.csv").write_text(text)
    found = similarity.terms().links_of(tmp_path / "pairs.csv").table
    assert found.select("source_label", "target_label").rows() == [("Focal seizure", "Seizure")]


def test_a_patients_terms_may_be_one_pasted_list(similarity):
    expected = similarity.rank(["DEMO:0012", "Tremor"])
    assert similarity.rank("Focal seizure; Tremor").equals(expected)
    assert similarity.rank(["DEMO:0012,DEMO:0011"]).equals(
        similarity.rank(["DEMO:0012", "DEMO:0011"])
    )


def test_a_logical_definition_does_not_shorten_wangs_paths(tmp_path):
    def wang(definition):
        (tmp_path / "chain.obo").write_text(
            "[Term]\nid: GO:1\n\n[Term]\nid: GO:2\nis_a: GO:1\nrelationship: part_of GO:4\n\n"
            "[Term]\nid: GO:4\n\n"
            f"[Term]\nid: GO:3\nis_a: GO:2\n{definition}"
        )
        return Similarity(tmp_path / "chain.obo").pairs(["GO:3"], ["GO:2"], "wang")

    # GO:3 has the values 1, 0.8, 0.64 and 0.48, and GO:2 has 1, 0.8 and 0.6.
    assert wang("intersection_of: GO:1\nintersection_of: part_of GO:4\n") == pytest.approx(
        [4.32 / 5.32]
    )
    assert wang("is_a: GO:1\n") == pytest.approx([4.48 / 5.48])


@pytest.mark.parametrize("name", ["all.tsv", "all.parquet"])
def test_all_against_all_is_written_with_each_pair_once(similarity, tmp_path, name):
    terms = similarity.terms("resnik")
    terms.write_all(tmp_path / name, min_score=0.5)
    written = owlnets.read_links(tmp_path / name).table
    ids, scores = terms.everything["id"].to_list(), terms.matrix()
    expected = {
        (ids[a], ids[b]): scores[a, b]
        for a, b in combinations(range(len(ids)), 2)
        if scores[a, b] >= 0.5
    }
    assert written.height == len(expected)
    assert {
        (a, b): score for a, b, score in written["source", "target", "score"].rows()
    } == pytest.approx(expected)
    row = written.filter(source_label="Seizure", target_label="Focal seizure").row(0, named=True)
    assert (row["score"], row["mica_label"]) == (pytest.approx(SEIZURE), "Seizure")


def test_all_against_all_refuses_a_format_that_cannot_stream(similarity, tmp_path):
    with pytest.raises(InputError, match="plain table"):
        similarity.terms().write_all(tmp_path / "all.sssom.tsv")
    assert not list(tmp_path.iterdir())


def test_pairs_may_be_any_rows(similarity):
    pairs = [("Focal seizure", "Seizure"), ("Focal seizure", "Focal seizure")]
    named = [{"target": second, "source": first} for first, second in pairs]
    for given in (pairs, iter(pairs), np.array(pairs), named):
        assert similarity.terms().links_of(given).table["score"].to_list() == pytest.approx(
            [SEIZURE, FOCAL]
        )
    assert len(similarity.terms().links_of([])) == 0
    with pytest.raises(InputError, match="rows of one length"):
        similarity.terms().links_of(["Seizure", "Tremor"])


def test_pandas_frames_serve_as_annotations_and_as_pairs():
    # A missing cell turns pandas' whole numbers into floats, and a filter does not turn them back.
    genes = pd.DataFrame(
        {"gene": [7, 7, 12, None], "term": ["Focal seizure", "Tremor", "Seizure", "Tremor"]}
    ).dropna()
    listed = pd.DataFrame({"term": [["Focal seizure", "Tremor"], ["Seizure"]]}, index=["7", "12"])
    for annotations in (genes, genes.set_index("gene"), listed):
        similarity = Similarity(ONTOLOGY, annotations)
        assert similarity.ic(["Seizure", "Focal seizure"]) == pytest.approx([0, log(2)])
        links = similarity.sets(combine="max").links_of(pd.DataFrame([[7, 7], [12, 12]]))
        assert links.table["source", "score"].rows() == [("7", pytest.approx(log(2))), ("12", 0)]


def test_an_aspect_of_go_has_one_name_in_every_command():
    found = Similarity(FIXTURES / "across/cell.obo", under="MF").terms().everything["label"]
    assert "DNA cutting activity" in found
    assert "sugar storage" not in found


def test_a_mistyped_code_to_drop_is_pointed_out():
    rows = pl.DataFrame(
        {"item": ["a", "b"], "term": ["Seizure", "Tremor"], "evidence": ["IEA", "TAS"]}
    )
    with pytest.warns(owlnets.OwlnetsWarning, match="evidence IAE to drop. It has: IEA, TAS"):
        Similarity(ONTOLOGY, rows, without_evidence="IAE")


def test_links_need_no_common_ancestor_in_any_row():
    terms = Similarity(FIXTURES / "across/cell.obo").terms()
    apart = ["sugar storage", "DNA cutting activity"]
    for table in (terms.among(apart).table, *terms.blocks(apart)):
        assert table["score", "mica", "mica_label"].rows() == [(0, None, None)]


@pytest.mark.filterwarnings("ignore::owlnets.OwlnetsWarning")
def test_information_content_may_be_given_in_memory():
    values = {"Seizure": 1.5, "Focal seizure": 4.5}
    for ic in (values, pl.DataFrame({"term": list(values), "ic": list(values.values())})):
        assert Similarity(ONTOLOGY, ic=ic).pairs("Seizure", "Focal seizure", "lin") == [0.5]


def test_a_second_file_of_annotations_and_an_ontology_in_its_place_are_refused(cli):
    assert (
        "one file"
        in cli("similarity", "rank", *FILES, "--annotations", DISEASES, "Tremor", status=2).stderr
    )
    assert (
        "is an ontology"
        in cli("similarity", "rank", ONTOLOGY, "--annotations", ONTOLOGY, "Tremor", status=1).stderr
    )
