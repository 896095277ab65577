import random
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy import stats

from owlnets import InputError, OwlnetsWarning, Similarity
from owlnets.similarity import MEASURES, random_queries
from tests.needs import FIXTURES
from tests.similarity.oracle import IS_A, Oracle, network_of

ONTOLOGY, DISEASES = FIXTURES / "phenotypes.obo", FIXTURES / "phenotypes-of-diseases.tsv"
MARFAN = [
    "Ectopia lentis",
    "Arachnodactyly",
    "Aortic root aneurysm",
    "Dural ectasia",
    "Pneumothorax",
]


@pytest.fixture(scope="module")
def demo():
    return Similarity(ONTOLOGY, DISEASES)


@pytest.fixture(scope="module")
def hpo(hpo_network, hpo_folder):
    with pytest.warns(OwlnetsWarning, match="negated"):
        return Similarity(hpo_network, hpo_folder / "phenotype.hpoa")


def random_case(size, items):
    draw = random.Random(size)
    terms = [f"t{number}" for number in range(size)]
    steps = {
        (terms[child], terms[draw.randrange(child)], IS_A)
        for child in [*range(1, size), *range(4, size, 3)]
    }
    annotations = {f"item{n}": draw.sample(terms, draw.randint(1, 4)) for n in range(items)}
    return terms, sorted(steps), annotations


@pytest.mark.parametrize("measure", sorted(set(MEASURES) - {"mathur-dinakarpandian"}))
def test_a_p_value_is_the_share_of_all_queries_that_match_as_well(measure):
    terms, steps, annotations = random_case(14, 9)
    oracle, query = Oracle(steps, annotations), ["t5", "t9", "t13"]
    ranking = Similarity(network_of(steps), annotations).rank(query, measure, top=None)
    for item, p_value in ranking.select("target", "p_value").rows():
        best = {a: max(oracle.scores(a, b)[measure] for b in annotations[item]) for a in terms}
        sums = np.array([sum(each) for each in product(best.values(), repeat=3)])
        excess = sums - sum(map(best.get, query))
        rounding = 3 * np.log(9) / random_queries.MOST_LEVELS
        assert np.mean(excess >= rounding) < p_value <= np.mean(excess >= -rounding) + 1e-9
    expected = stats.false_discovery_control(ranking["p_value"])
    assert ranking["p_adjusted"].to_list() == pytest.approx(expected)


def test_resniks_shortcut_gives_what_scoring_every_pair_does(monkeypatch):
    terms, steps, annotations = random_case(300, 40)
    monkeypatch.setitem(MEASURES, "plain", lambda pairs: MEASURES["resnik"](pairs))
    monkeypatch.setattr(random_queries, "_WORDS_AT_ONCE", 60)
    sim = Similarity(network_of([*steps, ("t3", "t200")]), annotations, under="t1")
    quick, plain = (sim.rank(terms[::50], name, top=None) for name in ("resnik", "plain"))
    assert quick["p_value"].to_list() == plain["p_value"].to_list()
    assert quick["p_value"].n_unique() > 10


def test_a_sample_of_terms_gives_near_p_values_and_the_smallest_exactly(monkeypatch):
    terms, steps, annotations = random_case(600, 40)
    query = [*annotations[max(annotations, key=lambda item: len(annotations[item]))], *terms[::200]]

    def p_values():
        ranking = Similarity(network_of(steps), annotations).rank(query, "lin", top=None)
        return ranking["p_value"].to_numpy()

    exact = p_values()
    monkeypatch.setattr(random_queries, "_MOST_PAIRS", 0)
    monkeypatch.setattr(random_queries, "_SMALLEST_SAMPLE", 200)
    monkeypatch.setattr(random_queries, "_SMALL_P", 0.02)
    sampled = p_values()
    assert sampled.min() == pytest.approx(exact.min())
    assert sampled != pytest.approx(exact)
    assert sampled == pytest.approx(exact, abs=0.15)


def test_p_values_tell_a_patient_from_noise(hpo):
    patient = hpo.rank(MARFAN, top=None).sort("p_value")
    assert "Marfan" in patient["target_label"][0]
    assert patient["p_adjusted"][0] < 0.001
    unrelated = ["Dry skin", "Tinnitus", "Hematuria", "Gallstones", "Stuttering"]
    assert hpo.rank(unrelated)["p_adjusted"].min() > 0.05


def test_under_random_queries_p_values_are_not_too_small(hpo):
    draw, terms = random.Random(0), hpo.terms().everything["id"].to_list()
    p = np.concatenate([hpo.rank(draw.sample(terms, 3), top=None)["p_value"] for _ in range(15)])
    assert np.mean(p <= 0.05) < 0.1
    assert 0.45 < p.mean() < 0.8


def test_ties_go_to_the_item_that_the_terms_explain_best_and_the_rest_are_counted():
    items = {
        "a: and more": ["Tremor", "Cloudy lens", "Tall stature"],
        "b: and one more": ["Tremor", "Cloudy lens"],
        "c: the same": ["Tremor", "Cloudy lens"],
        "d: just that": ["Tremor"],
        "e: another": ["Tall stature"],
    }
    ranking = Similarity(ONTOLOGY, items).rank("Tremor", combine="funsimmax", top=2)
    assert ranking["score"].n_unique() == 1
    assert ranking.select("target", "rank", "tied").rows() == [
        ("d: just that", 1, 1),
        ("b: and one more", 2, 2),
    ]


def test_neighbours_that_tie_by_resnik_come_nearest_first():
    steps = [("z", "term"), ("m", "z"), ("a", "m"), ("b", "m"), ("term", "root"), ("x", "root")]
    links = Similarity(network_of(steps)).terms("resnik").neighbors("term", top=3).table
    assert links["score"].n_unique() == 1
    assert links.select("target", "rank", "tied").rows() == [("z", 1, 1), ("m", 2, 1), ("a", 3, 2)]


def test_an_excluded_finding_counts_against_the_items_that_have_it_or_a_kind_of_it(demo):
    before = demo.rank("Short stature", top=None)
    after = demo.rank("Short stature", top=None, excluded="Lens finding")
    both = after.join(before, on="target", suffix="_before")
    conflicting = both.filter(pl.col("conflicts").list.len() > 0)
    assert set(conflicting["target"]) == {"DISEASE:3", "DISEASE:4", "DISEASE:7"}
    granite = conflicting.row(by_predicate=pl.col("target") == "DISEASE:7", named=True)
    assert granite["conflicts"] == ["Lens finding (DEMO:0021)"]
    assert granite["score"] == pytest.approx(granite["score_before"] * (1 - 0.1 / 4))
    others = both.join(conflicting, on="target", how="anti")
    assert others["score"].to_list() == others["score_before"].to_list()


def test_an_excluded_term_that_is_also_observed_does_not_count(demo):
    with pytest.warns(OwlnetsWarning, match="count as observed: Seizure"):
        ranking = demo.rank("Focal seizure", excluded="Seizure")
    assert ranking.equals(demo.rank("Focal seizure"))


def test_a_few_unknown_terms_are_left_out_and_most_are_an_error(demo):
    with pytest.warns(OwlnetsWarning, match=r"(?s)2 of 4 terms.*'Tremmor'.*'Fever'"):
        ranking = demo.rank(["Seizure", "Tremmor", "Fever", "Small head"])
    assert ranking.equals(demo.rank(["Seizure", "Small head"]))
    with pytest.raises(InputError, match=r"(?s)'Tremmor'.*'Fever'"):
        demo.rank(["Seizure", "Tremmor", "Fever"])


def test_a_list_to_compare_goes_on_without_unknown_names_and_a_matrix_does_not(demo):
    names = ["Amber syndrome", "Nothing", "Birch syndrome"]
    with pytest.warns(OwlnetsWarning, match="1 of 3 items"):
        assert len(demo.sets().among(names)) == 1
    with pytest.raises(InputError, match="'Nothing'"):
        demo.sets().matrix(names)


def test_a_phenopacket_gives_the_observed_and_the_excluded_findings(cli, demo):
    expected = demo.rank(["Seizure", "Small head"], excluded="Lens finding")
    assert demo.rank(FIXTURES / "patient.json").equals(expected)
    rank = "similarity", "rank", ONTOLOGY, "--annotations", DISEASES
    typed = cli(*rank, "Seizure", "Small head", "--exclude", "Lens finding").stdout
    assert "Lens finding (DEMO:0021)" in typed
    assert cli(*rank, FIXTURES / "patient.json").stdout == typed
    assert cli(*rank, "--phenopacket", FIXTURES / "patient.json").stdout == typed


def test_the_command_says_when_a_ranking_is_noise_or_cuts_a_tie(cli, tmp_path):
    (tmp_path / "same.tsv").write_text("item\tterm\na\tTremor\nb\tTremor\nc\tTremor\nd\tSeizure\n")
    rank = "similarity", "rank", ONTOLOGY, "--annotations", tmp_path / "same.tsv"
    notes = cli(*rank, "Tremor", "--top", 1).stderr
    assert "Rank 1 is a tie of 3, and --top leaves out 2" in notes
    assert "None of these matches better than chance" in notes


def test_the_command_compares_the_items_of_a_file_without_the_unknown_ones(cli, tmp_path):
    (tmp_path / "list.txt").write_text("Amber syndrome\nNothing\nDISEASE:2\nDISEASE:3\n")
    files = ONTOLOGY, "--annotations", DISEASES, "--items", tmp_path / "list.txt"
    result = cli("similarity", "sets", *files)
    assert len(result.stdout.splitlines()) == 1 + 3
    assert "Left out 1 of 4 items" in result.stderr
