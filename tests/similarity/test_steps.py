"""A hierarchy is the same whichever way round it is stated."""

import pytest

import owlnets
from owlnets.errors import OwlnetsWarning
from tests.abstraction.decoding.owl import decoded

SKOS = "http://www.w3.org/2004/02/skos/core#"
TREE = [("tool", "saw"), ("tool", "drill"), ("saw", "hacksaw"), ("saw", "jigsaw")]


def likeness(folder, turtle, **options):
    """The two saws share saw and tool, of four ancestors. The drill shares only tool with one."""
    similarity = owlnets.Similarity(decoded(folder, turtle), **options)
    return list(similarity.pairs(["hacksaw", "hacksaw"], ["jigsaw", "drill"], "jaccard"))


def downward(relation, pairs=TREE):
    return "".join(f":{parent} {relation} :{child} . " for parent, child in pairs)


@pytest.mark.parametrize("name", ["narrower", "narrowerTransitive"])
def test_a_thesaurus_may_state_its_hierarchy_downwards_or_both_ways(name, tmp_path):
    turtle = downward(f"<{SKOS}{name}>")
    assert likeness(tmp_path, turtle) == [0.5, 0.25]
    assert likeness(tmp_path, turtle + f":jigsaw <{SKOS}broader> :saw .") == [0.5, 0.25]
    assert likeness(tmp_path, turtle, relations=name) == [0.5, 0.25]


@pytest.mark.parametrize(
    ("relation", "named"),
    [
        (":hasSubtype", "hasSubtype"),
        (":parent_of", "parent_of"),
        ("obo:BFO_0000051", "has part"),
        (":covers", "^covers"),
    ],
)
def test_a_named_relation_that_leads_down_is_followed_backwards(relation, named, tmp_path):
    assert likeness(tmp_path, downward(relation), relations=named) == [0.5, 0.25]


def test_an_unknown_relation_is_turned_only_if_it_fans_out_from_a_root(tmp_path):
    with pytest.warns(OwlnetsWarning, match="from parent to child"):
        assert likeness(tmp_path, downward(":covers"), relations="covers") == [0.5, 0.25]
    upward = downward(":within", [pair[::-1] for pair in TREE])
    assert likeness(tmp_path, upward, relations="within") == [0.5, 0.25]
