import random
from itertools import product
from math import log

import distributed
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlnets import InputError, OwlnetsWarning, Similarity, parallel
from owlnets.network import hierarchy
from owlnets.network.vocabulary import OBO
from owlnets.similarity import COMBINERS, MEASURES, scorers, set_pairs
from tests.similarity.oracle import IS_A, PART_OF, Oracle, network_of

UNBOUNDED = {"resnik", "phenodigm", "mathur-dinakarpandian"}
TREE = network_of([("a", "root"), ("b", "root"), ("a1", "a"), ("a2", "a"), ("b1", "b")])


@st.composite
def corpora(draw):
    """Any steps at all: several roots, cycles, loops, lone terms, and terms with no annotation."""
    terms = [f"t{number}" for number in range(draw(st.integers(2, 9)))]
    term = st.sampled_from(terms)
    steps = [
        ("t1", "t0", IS_A),
        *draw(st.lists(st.tuples(term, term, st.sampled_from([IS_A, PART_OF])), max_size=12)),
    ]
    sets = draw(st.lists(st.lists(term, min_size=1, max_size=4), min_size=1, max_size=5))
    return terms, steps, {f"g{number}": members for number, members in enumerate(sets)}


def large_corpus(size=300, items=150):
    """More terms and items than one word has bits."""
    chance = random.Random(1)
    terms = [f"t{number}" for number in range(size)]
    steps = [
        (terms[child], terms[chance.randrange(child)], chance.choice([IS_A, PART_OF]))
        for child in range(2, size)
        for _ in range(chance.choice([1, 1, 2]))
    ]
    return (
        terms,
        steps,
        {f"g{number}": chance.sample(terms, chance.randint(1, 6)) for number in range(items)},
    )


def both(terms, steps, annotations):
    return Similarity(network_of(steps, terms), annotations, relations=["is_a", "part_of"]), Oracle(
        steps, annotations
    )


def check_terms(similarity, oracle, terms):
    first, second = zip(*product(terms, terms), strict=True)
    expected = [oracle.scores(a, b) for a, b in zip(first, second, strict=True)]
    assert set(MEASURES) == set(expected[0])
    for measure in MEASURES:
        matrix = similarity.matrix(terms, terms, measure)
        np.testing.assert_allclose(
            matrix.ravel(), [each[measure] for each in expected], atol=1e-10, err_msg=measure
        )
        assert np.array_equal(similarity.pairs(first, second, measure), matrix.ravel())
        assert np.array_equal(matrix, matrix.T)
        assert matrix.min() >= 0
        assert measure in UNBOUNDED or matrix.max() <= 1


@given(corpora())
def test_every_measure_agrees_with_the_oracle_on_any_hierarchy(corpus):
    check_terms(*both(*corpus), corpus[0])


def test_every_measure_agrees_with_the_oracle_on_a_large_hierarchy():
    terms, *_ = corpus = large_corpus()
    check_terms(*both(*corpus), terms[::4])


@settings(max_examples=25)
@given(corpora(), st.sampled_from(sorted(MEASURES)))
def test_every_combiner_agrees_with_the_oracle(corpus, measure):
    similarity, oracle = both(*corpus)
    sets = corpus[2]
    first, second = zip(*product(sets, sets), strict=True)
    expected = [
        oracle.combined(sets[a], sets[b], measure) for a, b in zip(first, second, strict=True)
    ]
    assert set(COMBINERS) == set(expected[0])
    for combine in COMBINERS:
        scores, comparison = [each[combine] for each in expected], similarity.sets(measure, combine)
        np.testing.assert_allclose(comparison.pairs(first, second), scores, atol=1e-10)
        np.testing.assert_allclose(comparison.matrix(list(sets)).ravel(), scores, atol=1e-10)
        ranked = dict(
            similarity.rank(sets["g0"], measure, combine, top=None).select("target", "score").rows()
        )
        assert ranked == pytest.approx(dict(zip(sets, scores, strict=False)), abs=1e-10)


def everything_of(similarity, terms):
    results = []
    for comparison, names in (
        (similarity.terms("graphic"), terms),
        (similarity.sets("wang"), ["g3", "g1", "g7"] * 20),
    ):
        results += [comparison.matrix().tolist(), comparison.pairs(names, names[::-1]).tolist()]
        results += [comparison.among(min_score=0.3), comparison.neighbors(top=3)]
    return results


@pytest.mark.parametrize("workers", [1, 3])
def test_results_do_not_depend_on_blocks_or_workers(workers, monkeypatch):
    terms, *_ = corpus = large_corpus()
    expected = everything_of(both(*corpus)[0], terms)
    for block, size in (
        ("LIST_BLOCK", 50),
        ("TERM_GRID_BLOCK", 10_000),
        ("SET_GRID_BLOCK", 15_000),
    ):
        monkeypatch.setattr(scorers, block, size)
    monkeypatch.setattr(set_pairs, "_PAIRS_AT_ONCE", 37)
    monkeypatch.setattr(set_pairs, "_CELLS_AT_ONCE", 5_000)
    with parallel.workers(workers):
        assert everything_of(both(*corpus)[0], terms) == expected


def test_a_cluster_gives_the_same_results():
    terms, *_ = corpus = large_corpus(80, 30)
    expected = everything_of(both(*corpus)[0], terms)
    cluster = {"n_workers": 1, "processes": True, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**cluster) as local,
        local.get_client() as client,
        parallel.workers(scheduler=client),
    ):
        assert everything_of(both(*corpus)[0], terms) == expected


def test_an_item_counts_once_however_many_paths_lead_up():
    diamond = network_of(
        [("left", "top"), ("right", "top"), ("low", "left"), ("low", "right"), ("top", "root")]
    )
    similarity = Similarity(diamond, {"g1": ["low", "left"], "g2": "root"})
    assert similarity.ic(["top", "root"]).tolist() == pytest.approx([log(2), 0])


def test_the_mica_is_the_most_informative_ancestor_and_not_the_deepest():
    steps = [("mid", "root"), ("deep", "mid"), ("rare", "root"), *product("ab", ["deep", "rare"])]
    links = (
        Similarity(network_of(steps), {"g1": "a", "g2": "deep", "g3": "root"})
        .terms()
        .links(["a"], ["b"])
    )
    assert links.table.select("mica", "score").row(0) == ("rare", pytest.approx(log(3)))


def test_each_aspect_of_go_has_its_own_total_and_part_of_stays_within_it():
    process, step, function, binding = terms = [f"{OBO}GO_{number}" for number in range(4)]
    steps = [(step, process, PART_OF), (binding, function, IS_A), (binding, process, PART_OF)]
    network = network_of(
        steps, terms, namespace=["biological_process"] * 2 + ["molecular_function"] * 2
    )
    annotations = {"g1": [step, binding], "g2": [process, function], "g3": [function]}
    similarity = Similarity(network, annotations)
    assert similarity.ic(terms).tolist() == pytest.approx([0, log(2), 0, log(3)])
    assert similarity.pairs([step, binding], [process, process], "wang").tolist() == pytest.approx(
        [1.6 / 2.6, 0]
    )
    assert Similarity(network, annotations, relations="is_a").pairs([step], [process], "wang") == 0


def test_part_of_is_not_a_default_outside_go():
    network = network_of([("hand", "limb", PART_OF), ("arm", "limb", IS_A)])
    assert Similarity(network).pairs(["hand"], ["arm"], "jaccard") == 0
    assert (
        Similarity(network, relations=["is a", "BFO:0000050"]).pairs(["hand"], ["arm"], "jaccard")
        == 1 / 3
    )


def test_a_network_without_the_relation_is_refused_with_the_choices():
    network = network_of([("hand", "limb", PART_OF)])
    with pytest.raises(InputError, match=r"no is_a edges.*part of"):
        Similarity(network)
    with pytest.raises(InputError, match="Did you mean 'part_of'"):
        Similarity(network, relations="partof")


def test_a_deep_chain_works_and_an_endless_one_is_refused(monkeypatch):
    chain = network_of([(f"t{number + 1}", f"t{number}") for number in range(1200)])
    assert Similarity(chain).pairs(["t1200"], ["t599"], "jaccard") == 600 / 1201
    monkeypatch.setattr(hierarchy, "MAX_PAIRS", 10_000)
    for network in (
        chain,
        network_of([(f"t{(number + 1) % 200}", f"t{number}") for number in range(200)]),
    ):
        with pytest.raises(InputError, match="more than 10,000 pairs"):
            Similarity(network)


def test_information_content_from_the_hierarchy_alone():
    terms = ["root", "a", "b", "a1"]
    assert Similarity(TREE).ic(terms).tolist() == pytest.approx(
        [0, 1 - log(3) / log(6), 1 - log(2) / log(6), 1]
    )
    sanchez = [0, -log((2 / 2 + 1) / 4), -log((1 / 2 + 1) / 4), -log((1 / 3 + 1) / 4)]
    assert Similarity(TREE, ic="Sanchez").ic(terms).tolist() == pytest.approx(sanchez)


def test_information_content_from_a_file_never_falls_below_an_ancestor(tmp_path):
    (tmp_path / "ic.csv").write_text("IC;Term\n0;root\n1,5;a\n0,5;a1\n3;a2\n2;b\n")
    with pytest.warns(OwlnetsWarning, match="lacks 1 term and rates 1 below"):
        similarity = Similarity(TREE, ic=tmp_path / "ic.csv")
    assert similarity.ic(["a1", "a2", "b1"]).tolist() == [1.5, 3, 2]
    assert similarity.pairs(["a1"], ["a2"], "lin") == 3 / 4.5


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ("a\t-1", "line 2.*between 0"),
        ("a\tnan", "finite"),
        ("a\t1\na\t2", "line 3.*another"),
        ("z\t1", "no term"),
    ],
)
def test_a_bad_file_of_information_content_is_refused(tmp_path, rows, complaint):
    (tmp_path / "ic.tsv").write_text(f"term\tic\n{rows}\n")
    with pytest.raises(InputError, match=complaint):
        Similarity(TREE, ic=tmp_path / "ic.tsv")


@pytest.mark.parametrize(
    "ask",
    [
        lambda: Similarity(TREE).pairs(["a"], ["b"], "bodenreider"),
        lambda: Similarity(TREE).rank(["a"]),
        lambda: Similarity(TREE, ic="corpus"),
        lambda: Similarity(TREE, evidence="IDA"),
    ],
)
def test_what_needs_annotations_says_so(ask):
    with pytest.raises(InputError, match="annotations"):
        ask()


@given(
    st.lists(
        st.tuples(st.integers(0, 6), st.integers(0, 6), st.booleans()), min_size=1, max_size=14
    )
)
@settings(max_examples=200)
def test_dropping_shortcuts_keeps_every_ancestor(steps):
    whole = hierarchy.Hierarchy(7, *zip(*steps, strict=True))
    assert (whole.without_shortcuts().ancestors != whole.ancestors).nnz == 0
