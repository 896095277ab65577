import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from owlnets import InputError, OwlnetsWarning, parallel
from owlnets.similarity.across import MEASURES, flow
from tests.similarity.across.oracles import World


def expected(world, measure, **settings):
    return np.array(
        [
            [getattr(world, measure)(a, b, **settings) for b in world.terms("b")]
            for a in world.terms("a")
        ]
    )


def matrix(world, measure="infacront", **settings):
    return world.similarity(least_joined=0, **settings).matrix(
        world.terms("a"), world.terms("b"), measure
    )


def test_visits_on_a_path_are_the_reference_values():
    channel = flow.Channel(csr_array([[1.0, 0]]), csr_array([[0, 1.0], [1, 0]]), 0.85)
    assert channel.visits(np.array([0]))[0] == pytest.approx([1.565558, 0.565558], abs=1e-6)


@pytest.mark.filterwarnings("ignore:Only")
@given(seed=st.integers(0, 10_000))
def test_each_measure_agrees_with_its_naive_form(seed):
    world = World.random(seed)
    similarity = world.similarity(least_joined=0)
    for measure in MEASURES:
        found = similarity.matrix(world.terms("a"), world.terms("b"), measure)
        assert found == pytest.approx(expected(world, measure), rel=1e-8, abs=1e-14)


@pytest.mark.parametrize("settings", [{"damping": 0.3}, {"damping": 0.99}, {"top_genes": 4}])
def test_settings_agree_with_the_channel_model(settings):
    world = World.random(1)
    assert matrix(world, **settings) == pytest.approx(
        expected(world, "infacront", **settings), rel=1e-8, abs=1e-14
    )


@pytest.mark.parametrize("damping", [0.85, 0.9])
def test_single_precision_keeps_four_digits(monkeypatch, damping):
    monkeypatch.setattr(flow, "MOST_NODES_IN_DOUBLE", 0)
    world = World.random(2, terms=8, genes=40)
    assert matrix(world, damping=damping) == pytest.approx(
        expected(world, "infacront", damping=damping), rel=1e-4
    )


def test_the_longest_walks_are_solved_in_double_precision_at_any_size(monkeypatch):
    monkeypatch.setattr(flow, "MOST_NODES_IN_DOUBLE", 0)
    world = World.random(2, terms=8, genes=40)
    assert matrix(world, damping=0.99) == pytest.approx(
        expected(world, "infacront", damping=0.99), rel=1e-9
    )


def test_weights_with_no_range_are_all_one():
    world = World({"a0": {"g0"}, "b0": {"g1"}}, {("g0", "g1"): 7.0})
    assert matrix(world)[0, 0] == pytest.approx(world.infacront("a0", "b0"))
    assert matrix(world)[0, 0] > 0.1


def test_a_term_whose_only_gene_has_weight_zero_scores_zero():
    sets = {"a0": {"g0"}, "a1": {"g0", "g1"}, "b0": {"g0", "g2", "g1"}, "b1": {"g2"}}
    scores = matrix(World(sets, {("g0", "g1"): 1.0, ("g1", "g2"): 1.0}))
    assert scores[0].tolist() == [0, 0]
    assert scores[1, 1] > 0


@pytest.fixture(scope="module")
def large():
    world = World.random(3, terms=300, genes=200)
    return world, world.similarity()


@pytest.mark.parametrize("measure", MEASURES)
def test_pairs_top_and_all_pairs_agree_with_the_matrix_across_blocks(large, measure):
    world, similarity = large
    sources, targets = np.array(world.terms("a")), np.array(world.terms("b"))
    scores = similarity.matrix(sources, targets, measure)
    rows, columns = np.random.default_rng(0).integers(300, size=(2, 2000))
    assert similarity.pairs(sources[rows], targets[columns], measure) == pytest.approx(
        scores[rows, columns]
    )
    assert similarity.pairs(targets[columns], sources[rows], measure) == pytest.approx(
        scores[rows, columns]
    )
    every = pl.concat(links.table for links in similarity.all_pairs(measure))
    places = (every[end].str.slice(1).cast(int).to_numpy() for end in ("source", "target"))
    assert np.allclose(every["score"], scores[tuple(places)])
    assert every.select("source", "target").n_unique() == 300 * 300
    top = similarity.neighbors([*sources, "b7"], 3, measure).table
    for term, row in [*zip(sources, scores, strict=True), ("b7", scores[:, 7])][::10]:
        assert top.filter(source=term)["score"].to_list() == pytest.approx(
            [s for s in sorted(row)[::-1][:3] if s > 0]
        )


@pytest.mark.parametrize("in_double", [0, 3000])
def test_results_do_not_depend_on_the_workers(large, monkeypatch, in_double):
    monkeypatch.setattr(flow, "MOST_NODES_IN_DOUBLE", in_double)
    results = []
    for count in (1, 2, 5):
        with parallel.workers(count):
            results.append(large[0].similarity().neighbors(top=5, genes=2))
    assert results[0] == results[1] == results[2]


def test_genes_carry_their_part_of_the_cosine():
    world = World.random(4)
    parts = world.visits("a1") * world.visits("b2")
    best = np.argsort(-parts)[:3]
    similarity = world.similarity()
    found = similarity.genes("a1", "b2", top=3)
    assert found["gene"].to_list() == [world.genes[gene] for gene in best]
    assert found["share"].to_list() == pytest.approx(parts[best] / parts.sum())
    assert found["in_source"].to_list() == [gene in world.sets["a1"] for gene in found["gene"]]
    assert similarity.links_of([("a1", "b2")], genes=3).table["genes"].to_list() == [
        found["gene"].to_list()
    ]


def test_the_baselines_are_carried_by_shared_and_neighbouring_genes():
    sets = {"a0": {"g0", "g1"}, "a1": {"g4"}, "b0": {"g1", "g2"}, "b1": {"g3"}}
    similarity = World(sets, {("g0", "g2"): 2.0, ("g1", "g3"): 1.0, ("g3", "g4"): 3.0}).similarity()
    assert similarity.genes("a0", "b0", "asr").rows() == [("g1", 1, True, True)]
    assert similarity.genes("a0", "b0", "crogo")["share"].to_list() == pytest.approx(
        [0.5, 0.25, 0.25]
    )
    assert similarity.genes("a0", "b1", "vsm").is_empty()


@pytest.mark.parametrize("measure", MEASURES)
def test_a_term_with_no_gene_scores_zero_with_a_warning(measure):
    similarity = World.random(0).similarity()
    with pytest.warns(OwlnetsWarning, match="No gene is annotated to 1 term"):
        assert similarity.links_of([("a", "b0")], measure, genes=2).table.select(
            "score", "genes"
        ).rows() == [(0, [])]
        assert similarity.matrix(["a"], ["b0", "b1"], measure).tolist() == [[0, 0]]
        assert len(similarity.neighbors(terms=["a"], measure=measure, genes=2)) == 0
        assert similarity.genes("a", "b0", measure).is_empty()
    assert similarity.pairs([], [], measure).tolist() == []


def test_bad_requests_are_named():
    world = World.random(0)
    with pytest.raises(InputError, match="damping must be above 0"):
        world.similarity(damping=1)
    with pytest.raises(InputError, match="two lists of one length"):
        world.similarity().pairs(["a0"], ["b0", "b1"])
    with pytest.raises(InputError, match="Did you mean 'infacront'"):
        world.similarity().neighbors(measure="infacrnt")
