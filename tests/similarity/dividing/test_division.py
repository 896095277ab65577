import io

import numpy as np
import polars as pl
import pytest

from owlnets import InputError, Network, OwlnetsWarning, parallel
from owlnets.network.vocabulary import SUBCLASS_OF
from owlnets.similarity.dividing import Division, nearest
from tests.needs import FIXTURES

ILLNESS, CELL, GAF, ILL_GENES = (
    FIXTURES / "across" / name
    for name in ("illness.obo", "cell.obo", "cell.gaf", "illness-genes.tsv")
)
DIVIDE = ("similarity", "divide", ILLNESS)


def tree(text):
    steps = [step.split("<") for step in text.split()]
    return Network(
        pl.DataFrame(steps, ["source", "target"], orient="row").with_columns(
            relation=pl.lit(SUBCLASS_OF)
        )
    )


FORK = tree("a<root b<root " + " ".join(f"{side}{n}<{side}" for side in "ab" for n in range(4)))
LINE = {
    "a": 20,
    "a0": 21,
    "a1": 23,
    "a2": 27,
    "a3": 35,
    "b": 0,
    "b0": -1,
    "b1": -3,
    "b2": -7,
    "b3": -15,
}
FEATURES = {term: [place] for term, place in LINE.items()} | {"root": [900]}


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (",term,d1,d2", "{n},{term},{x},0"),
        (",0,1", "{term},{x},0"),
        ("11 2", "{term} {x} 0"),
        ("id,d1,d2", "{term},{x},False"),
    ],
)
def test_features_as_pandas_and_word2vec_save_them(tmp_path, header, row):
    rows = [row.format(n=n * 50, term=term, x=x) for n, (term, (x,)) in enumerate(FEATURES.items())]
    (path := tmp_path / "features.txt").write_text("\n".join([header, *rows]))
    expected = Division(FORK, features={term: [x, 0] for term, (x,) in FEATURES.items()}).places()
    assert Division(FORK, features=path).places().equals(expected)


def test_a_kernel_takes_any_seed():
    assert Division(FORK, features=FEATURES, kernel="rbf", seed=10**12).places().height == len(
        FEATURES
    )


def test_classes_are_the_branches_without_terms_that_lie_in_several():
    division = Division(ILLNESS)
    assert division.branches.select("label", "terms").rows() == [
        ("metabolic illness", 8),
        ("genome illness", 6),
        ("skin illness", 6),
    ]
    assert set(division.places().filter(pl.col("branch").is_null())["label"]) == {
        "illness",
        "sunlight skin rash",
    }


def test_the_first_fork_is_found_below_a_chain_a_lone_leaf_and_a_cycle():
    ontology = tree("top<top2 top2<top note<top mid<top a<mid a2<a a<a2 b<mid a0<a b0<b")
    assert Division(ontology).branches["branch"].to_list() == ["a", "b"]


def test_a_branch_with_nearly_all_the_terms_is_divided_if_it_can_be():
    leaves = " ".join(f"{side}{n}<{side}" for side in "ab" for n in range(10))
    top = "trunk<top note<top note0<note"
    assert Division(tree(f"{top} a<trunk b<trunk {leaves}")).branches["branch"].to_list() == [
        "a",
        "b",
    ]
    assert Division(tree(f"{top} a<trunk b<a {leaves}")).branches["branch"].to_list() == [
        "trunk",
        "note",
    ]


def test_branches_lie_in_the_order_given():
    order = ["skin illness", "metabolic illness", "genome illness"]
    division = Division(ILLNESS, branches=order)
    found = division.places()["branch"].drop_nulls().unique(maintain_order=True)
    assert (found.to_list(), division.branches["label"].to_list()) == (
        division.branches["branch"].to_list(),
        order,
    )


def test_nearest_terms_are_those_closest_on_the_line():
    # The closest pair, a and b, is 20 apart, so β is 1/20.
    links = (
        Division(FORK, features=FEATURES, tol=1e-8)
        .neighbors(["a1", "b3"], 2, "multi-dividing")
        .table
    )
    assert links["target"].to_list() == ["a0", "a", "b2", "b1"]
    assert links["score"].to_list() == pytest.approx([1 / (1 + gap / 20) for gap in (2, 3, 8, 12)])
    assert set(links["method"]) == {"similarity:multi-dividing"}


def test_the_window_on_the_line_finds_what_a_full_search_does():
    scores = np.random.default_rng(0).integers(40, size=60).astype(float)
    sources, targets, found = nearest.on_line(scores, np.arange(60), np.arange(10, 60), 4)
    distances = np.abs(scores[:, None] - scores) + np.diag(np.full(60, np.inf))
    assert found == pytest.approx(1 / (1 + np.sort(distances[:, 10:])[:, :4].ravel()))
    assert not (sources == targets).any()


def test_precision_counts_the_gold_neighbours_among_the_nearest():
    gold = [("a1", "a0"), ("a1", "b3"), ("b3", "b1"), ("b3", "b2")]
    figures = Division(FORK, features=FEATURES).evaluate(at=[1, 2], gold=gold)
    assert figures.row(0) == ("similarity:multi-dividing", 1, 1, 0.75, 2)


def test_precision_by_the_hierarchy_counts_siblings_and_parents():
    apart = Division(FORK, features=FEATURES).evaluate(0.6, at=[4])
    mixed = {term: [abs(place) + 20.5 * (term[0] == "b")] for term, place in LINE.items()} | {
        "root": [900]
    }
    assert apart["p@4"][0] == 1
    assert Division(FORK, features=mixed).evaluate(0.6, at=[4])["p@4"][0] < 0.6


def test_held_out_terms_are_not_learned_from():
    ontology = tree(
        "a<root b<root " + " ".join(f"{side}{n}<{side}" for side in "ab" for n in range(50))
    )
    noise = np.random.default_rng(0).normal(size=(103, 200))
    division = Division(ontology, features=dict(zip(ontology.nodes["iri"], noise, strict=True)))
    assert division.evaluate(0.5)["auc"][:2].to_list() == pytest.approx([0.5, 0.5], abs=0.2)


def test_terms_of_another_ontology_are_found_by_words_or_by_genes():
    def best(term, **settings):
        return (
            Division(ILLNESS, to=CELL, **settings)
            .neighbors(term, 1, "cosine")
            .table["target_label"]
            .item()
        )

    assert best("sugar uptake illness") == "sugar uptake"
    with pytest.warns(OwlnetsWarning, match="no vector"):
        found = best(
            "slow DNA copying illness", vectors="annotations", annotations=[ILL_GENES, GAF]
        )
    assert found == "DNA unwinding activity"


def test_results_do_not_depend_on_the_workers(monkeypatch):
    monkeypatch.setattr(nearest, "_BLOCK_CELLS", 50)
    results = []
    for count in (1, 3):
        with parallel.workers(count):
            division = Division(ILLNESS)
            results.append(
                (
                    division.neighbors(top=3),
                    division.neighbors(top=3, measure="cosine"),
                    division.evaluate().rows(),
                )
            )
    assert results[0] == results[1]


@pytest.mark.parametrize(
    "options", [(), ("--kernel", "rbf"), ("--penalty", "l1"), ("--annotations", ILL_GENES)]
)
def test_the_command_needs_only_an_ontology(cli, tmp_path, options):
    result = cli(
        *DIVIDE,
        "--top",
        2,
        "--figures",
        tmp_path / "f.csv",
        "--places",
        tmp_path / "p.csv",
        *options,
    )
    assert pl.read_csv(io.StringIO(result.stdout), separator="\t").height == 2 * 22
    assert pl.read_csv(tmp_path / "f.csv")["method"].to_list() == [
        "similarity:multi-dividing",
        "similarity:cosine",
        "similarity:blended",
    ]
    assert pl.read_csv(tmp_path / "p.csv").height == 22
    assert "AUC" in result.stderr
    assert "P@10" in result.stderr


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ILL:0000002,1,NaN\nILL:0000010,2,3", "line 2: y 'NaN' is not a finite number"),
        ("ILL:0000002,1,2\nILL:0000010,inf,3", "line 3: x 'inf' is not a finite number"),
        ("ILL:0000002,1,\nILL:0000010,2,3", "line 2: y is empty"),
        ("GO:1,1,2\nGO:2,2,3", "is for one of the ontology's terms"),
        ("ILL:0000002,1,2\nmetabolic illness,2,3", "several rows for one term"),
        ("ILL:0000002,1,2\nILL:0000003,2,3", "at least two classes"),
    ],
)
def test_bad_features_are_named(cli, tmp_path, rows, message):
    (features := tmp_path / "features.csv").write_text(f"term,x,y\n{rows}\n")
    assert message in cli(*DIVIDE, "--features", features, status=1).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--under", "dry skin illness"), "single class"),
        (("--branch", "skin illness"), "two or more different branches"),
        (("--branch", "skin illness", "--branch", "skin rash"), "no other branch: skin rash"),
        (("--iterations", 1), "did not converge"),
        (("--vectors", "annotations"), "need an annotation file"),
        (("--to", CELL, "--vectors", "structure"), "no feature in common"),
    ],
)
def test_mistakes_are_named(cli, options, message):
    assert message in cli(*DIVIDE, *options, status=1).stderr


def test_a_hierarchy_with_no_steps_has_a_single_class():
    with pytest.raises(InputError, match="single class"):
        Division(Network(pl.DataFrame({"source": ["a"], "target": ["b"]})))


def test_a_terms_own_features_hardly_move_it_from_its_siblings():
    families = [(f"b{branch}", f"b{branch}f{family}") for branch in range(8) for family in range(5)]
    steps = [f"{branch}<root {family}<{branch}" for branch, family in families]
    steps += [f"{family}l{leaf}<{family}" for _, family in families for leaf in range(5)]
    with pytest.warns(OwlnetsWarning, match="Left out 1 term"):
        division = Division(tree(" ".join(steps)), vectors="structure")
    assert division.evaluate(at=[3])["auc"][0] == 1
    # Forty families carry the order, and not the two hundred leaves' own features.
    weights = np.sort(division.svm.coef_**2)
    assert weights[-40:].sum() > 0.99 * weights.sum()


def test_a_column_of_words_among_the_features_is_left_out():
    table = pl.DataFrame(
        {"term": list(FEATURES), "remark": "seen", "x": [x for (x,) in FEATURES.values()]}
    )
    with pytest.warns(OwlnetsWarning, match="no numbers: remark"):
        assert (
            Division(FORK, features=table)
            .places()
            .equals(Division(FORK, features=FEATURES).places())
        )


def test_no_known_pairs_and_ragged_features_are_refused():
    cell = FIXTURES / "across/cell.obo"
    with pytest.raises(InputError, match="has no pairs"):
        Division(cell, under="process").evaluate(gold=[])
    with pytest.raises(InputError, match="all of one length"):
        Division(cell, features={"sugar storage": [1], "DNA upkeep": [1, 2]})


def _two_branches_of_families():
    """Each branch has 8 families of 11 leaves, so a leaf's right neighbours are its family."""
    leaves = [
        (branch, family, leaf) for branch in "ab" for family in range(8) for leaf in range(11)
    ]
    steps = {(f"{b}{f}.{leaf}", f"{b}{f}") for b, f, leaf in leaves}
    steps |= {(f"{b}{f}", b) for b, f, _ in leaves} | {("a", "top"), ("b", "top")}
    return leaves, tree(" ".join(map("<".join, steps)))


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize("branch_shows", [True, False])
def test_the_default_uses_the_learned_order_only_where_it_beats_cosine(branch_shows):
    """Families of the two branches look alike. At most a faint last feature tells them apart."""
    leaves, ontology = _two_branches_of_families()
    noise = np.random.default_rng(0).normal(size=(len(leaves), 9)) * [*[0.1] * 8, 0.001]
    features = {
        f"{b}{f}.{leaf}": np.r_[np.eye(8)[f], 0.03 * (branch_shows and b == "a")] + row
        for (b, f, leaf), row in zip(leaves, noise, strict=True)
    }
    division = Division(ontology, features=features, C=100)
    _, cosine, blended = division.evaluate(at=[10])["p@10"]
    default, plain = (division.neighbors(**how).table for how in ({}, {"measure": "cosine"}))
    assert set(default["method"]) == {"similarity:blended"}
    if branch_shows:
        assert blended > cosine + 0.2
        assert (default["source"].str.head(2) == default["target"].str.head(2)).mean() > 0.9
    else:
        assert blended == cosine
        assert default.drop("method").equals(plain.drop("method"))
