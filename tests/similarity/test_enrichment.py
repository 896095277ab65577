import random
from functools import partial

import polars as pl
import pytest
from scipy import stats

import owlnets
from owlnets import InputError, OwlnetsWarning, Similarity
from tests.needs import FIXTURES
from tests.similarity.oracle import IS_A, Oracle, network_of

ONTOLOGY = FIXTURES / "phenotypes.obo"
# Two findings, each under several names, and genes that have neither.
GENES = {
    **{f"FIT{n}": ["Focal seizure"] for n in range(8)},
    **{f"HOLE{n}": ["Atrial septal defect"] for n in range(6)},
    **{f"OTHER{n}": ["Night blindness", "Tall stature"] for n in range(60)},
    "FEVER": ["Febrile seizure"],
    "SHAKE": ["Tremor"],
    "BEAT": ["Irregular heartbeat"],
}
STUDY = [name for name in GENES if name.startswith(("FIT", "HOLE"))]


@pytest.fixture(scope="module")
def sim():
    return Similarity(ONTOLOGY, GENES)


@pytest.mark.parametrize("test", ["hypergeometric", "parent-child"])
@pytest.mark.parametrize("narrowed", [False, True])
def test_every_column_is_what_sets_and_scipy_give(test, narrowed):
    draw, terms = random.Random(1), [f"t{number}" for number in range(40)]
    steps = {(terms[n], terms[draw.randrange(n)], IS_A) for n in [*range(1, 40), *range(5, 40, 2)]}
    genes = {f"g{number}": draw.sample(terms, 2) for number in range(150)}
    background = set(list(genes)[: 70 if narrowed else None])
    study, oracle = set(draw.sample(sorted(background), 15)), Oracle(steps, genes)
    expected = {}
    for term, annotated in oracle.below.items():
        parents = [oracle.below[parent] for parent, _ in oracle.parents.get(term, ())]
        pool = background & annotated.union(*parents) if test == "parent-child" else background
        if marked := annotated & pool:
            k, n, K, N = len(study & marked), len(study & pool), len(marked), len(pool)
            p = stats.hypergeom.sf(k - 1, N, K, n)
            expected[term] = p, k * N / max(1, n * K), k, n, K, N, sorted(study & marked)
    adjusted = stats.false_discovery_control([row[0] for row in expected.values()])
    adjusted = dict(zip(expected, adjusted, strict=True))
    given = background if narrowed else None
    table = owlnets.enrich(network_of(steps), genes, study, given, test=test, summarize=False)
    assert table.columns[:4] == ["term", "label", "p_value", "p_adjusted"]
    assert table["p_value"].is_sorted()
    assert set(table["term"]) == {term for term, row in expected.items() if row[-1]}
    for term, _, p_value, p_adjusted, *numbers, items in table.rows():
        assert (p_value, *numbers) == pytest.approx(expected[term][:-1])
        assert (p_adjusted, items) == (pytest.approx(adjusted[term]), expected[term][-1])


def test_each_finding_gets_one_row_that_names_the_others(sim):
    table = sim.enrich(STUDY, max_p=0.05)
    assert table.select("label", "similar_terms").rows() == [
        ("Focal seizure", ["Seizure (DEMO:0011)", "Nervous system finding (DEMO:0010)"]),
        ("Atrial septal defect", ["Septal defect (DEMO:0031)", "Heart finding (DEMO:0030)"]),
    ]
    whole = sim.enrich(STUDY, max_p=0.05, summarize=False)
    assert whole.height == 6
    assert whole.filter(pl.col("term").is_in(table["term"].implode())).equals(table[:, :-1])


def test_related_terms_with_the_same_items_are_one_finding_however_far_apart():
    genes = GENES | {name: ["Focal seizure", "Tremor", "Cloudy lens"] for name in STUDY}
    table = Similarity(ONTOLOGY, genes).enrich(STUDY, max_p=0.05, similarity=2)
    assert set(table["label"]) == {"Focal seizure", "Cloudy lens"}


def test_many_lists_give_what_each_gives_alone(sim):
    lists = {"fits": STUDY[:8], "holes": STUDY[8:]}
    table = sim.enrich(lists)
    for name, items in lists.items():
        assert table.filter(list=name).drop("list").equals(sim.enrich(items))
    assert sim.enrich(list(lists.values())).drop("list").equals(table.drop("list"))


def test_sizes_and_branches_narrow_what_is_tested(sim):
    table = sim.enrich(STUDY, min_size=7, max_size=8, summarize=False)
    assert table["label"].to_list() == ["Focal seizure", "Heart finding"]
    assert table["p_adjusted"][0] == pytest.approx(2 * table["p_value"][0])
    with pytest.warns(OwlnetsWarning, match="Outside the background: HOLE0"):
        nervous = owlnets.enrich(ONTOLOGY, GENES, STUDY, under="Nervous system finding")
    assert nervous.select("list_size", "background_size").unique().rows() == [(8, 10)]


def test_names_that_cannot_be_used_are_left_out_and_reported_together(sim):
    background = [*list(GENES)[1:], "NONCODING"]
    with pytest.warns(OwlnetsWarning) as warned:
        table = sim.enrich([*STUDY, "fit1", "FITT", "1-Mar"], background)
    of_background, of_list = (str(warning.message) for warning in warned)
    assert "NONCODING" in of_background
    assert [name for name in ("3 of 17", "FITT", "1-Mar", "FIT0") if name not in of_list] == []
    assert table.equals(sim.enrich(STUDY[1:], background[:-1]))


def test_a_list_of_mostly_unknown_names_is_refused_unless_that_is_expected(sim):
    items = ["FIT1", "ENSG01", "ENSG02"]
    with pytest.raises(InputError, match=r"(?s)2 of the 3 items in the list 'up'.*ENSG01.*ENSG02"):
        sim.enrich({"down": STUDY, "up": items})
    with pytest.warns(OwlnetsWarning, match="2 of 3"):
        assert sim.enrich(items, max_unknown=1).equals(sim.enrich(items[:1]))
    with pytest.raises(InputError, match="No item of the background"):
        sim.enrich(STUDY, items[1:])


def test_a_summary_names_the_best_term_of_each_group(sim):
    p_values = {"Seizure": 0.01, "Septal defect": 0.02, "Focal seizure": 0.001, "Tall stature": 0.5}
    table = sim.summarize(p_values)
    assert table.select("label", "group", "representative_label").rows() == [
        ("Focal seizure", 1, "Focal seizure"),
        ("Seizure", 1, "Focal seizure"),
        ("Septal defect", 2, "Septal defect"),
        ("Tall stature", 3, "Tall stature"),
    ]
    assert table["similarity"][1] == sim.pairs("Seizure", "Focal seizure", "lin")[0]
    assert sim.summarize(list(p_values))["representative_label"][0] == "Seizure"


@pytest.mark.parametrize("separator", ["\t", " ", ","])
def test_numbers_with_no_heading_are_p_values_only_if_the_user_says_so(sim, tmp_path, separator):
    path = tmp_path / "terms.txt"
    path.write_text("DEMO:0011 0.5\nDEMO:0012 1e-3\n".replace(" ", separator))
    with pytest.raises(InputError, match="--columns term,p_value"):
        sim.summarize(path)
    for columns, best in (("term,p_value", "DEMO:0012"), ("term,-", "DEMO:0011")):
        assert sim.summarize(owlnets.TableFile(path, columns))["term"][0] == best


@pytest.fixture
def enrich(cli, tmp_path):
    pairs = (f"{gene}\t{term}\n" for gene, terms in GENES.items() for term in terms)
    (tmp_path / "genes.tsv").write_text("gene\tterm\n" + "".join(pairs))
    return partial(cli, "enrich", ONTOLOGY, "--annotations", tmp_path / "genes.tsv")


@pytest.mark.parametrize(
    ("header", "row"), [("", "{}"), ("Gene\n", "{}"), ("symbol,log2FoldChange\n", "{},1.5")]
)
def test_the_command_reads_a_list_and_says_what_it_found(enrich, sim, tmp_path, header, row):
    (tmp_path / "up.csv").write_text(header + "\n".join(map(row.format, [*STUDY, "NOVEL"])))
    result = enrich("--items", tmp_path / "up.csv", "--plot", tmp_path / "dots.svg")
    table = pl.read_csv(result.stdout.encode(), separator="\t")
    assert table[:, :4].equals(sim.enrich(STUDY)[:, :4])
    assert "Left out 1 of 15 items" in result.stderr
    assert "6 terms, in 2 rows" in result.stderr
    assert "Atrial septal defect" in (tmp_path / "dots.svg").read_text("utf-8")


def test_the_command_names_several_lists_by_their_files(enrich, tmp_path):
    (tmp_path / "fits.txt").write_text("\n".join(STUDY[:8]))
    (tmp_path / "holes.txt").write_text("\n".join(STUDY[8:]))
    lists = "--items", tmp_path / "fits.txt", "--items", tmp_path / "holes.txt"
    enrich(*lists, "--top", 1, "-o", tmp_path / "out.csv", "--plot", tmp_path / "dots.svg")
    assert pl.read_csv(tmp_path / "out.csv").select("list", "label").rows() == [
        ("fits", "Focal seizure"),
        ("holes", "Atrial septal defect"),
    ]
    assert "holes" in (tmp_path / "dots.svg").read_text("utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "DEMO:0012\nDEMO:0011\n",
        "ID\tDescription\tpvalue\tgenes\nDEMO:0011\tfits\t0.01\tA\nDEMO:0012\tsome\t1e-5\tB\n",
    ],
)
def test_the_summary_of_a_file_goes_by_its_p_values_or_else_by_its_order(cli, tmp_path, text):
    (tmp_path / "terms.txt").write_text(text)
    printed = cli("similarity", "summarize", ONTOLOGY, "--terms", tmp_path / "terms.txt").stdout
    assert (
        pl.read_csv(printed.encode(), separator="\t")["representative"].to_list()
        == ["DEMO:0012"] * 2
    )


def test_a_list_of_triples_is_an_ontology():
    triples = [("a", "is_a", "root"), ("b", "is_a", "root"), ("c", "is_a", "a")]
    table = owlnets.enrich(triples, {"x": ["c"], "y": ["b"]}, ["x"])
    assert table["p_value"].to_list() == pytest.approx([0.5, 0.5, 1])
