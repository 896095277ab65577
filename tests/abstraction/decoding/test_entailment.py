from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from owlnets import InputError
from owlnets.abstraction.decoding import entailment
from owlnets.abstraction.decoding.pruning import shortcuts
from tests.abstraction.decoding.owl import EX, decoded, edges, some, sub

CASES = {
    "both hierarchies": (
        sub(":A", ":B")
        + sub(":B", some(":r", ":C"))
        + sub(":C", ":D")
        + ":r rdfs:subPropertyOf :s .",
        {f"{a} {r} some {c}" for a, r, c in product("AB", "rs", "CD")} - {"B r some C"},
    ),
    "a chain through an unnamed filler": (
        sub(":A", some(":r", some(":s", ":B"))) + ":t owl:propertyChainAxiom ( :r :s ) .",
        {"A t some B"},
    ),
    "no inverse between classes": (
        sub(":A", some(":r", ":B")) + ":r owl:inverseOf :s ; a owl:SymmetricProperty .",
        {"A s some B"},
    ),
    "inverses between individuals": (
        ":i :r :j . :k :s :j . :j a :A . :r owl:inverseOf :s . :s a owl:TransitiveProperty .",
        {"j s i", "j r k", "i r k", "k s i", "i individual r some A", "k individual s some A"},
    ),
    "a punned class and individual stay apart": (":A a :B ." + sub(":C", ":A"), set()),
}


@pytest.mark.parametrize("case", CASES)
def test_entailed_edges_of(case, tmp_path):
    turtle, expected = CASES[case]
    new = edges(decoded(tmp_path, turtle, entailed=True)) - edges(decoded(tmp_path, turtle))
    assert all(" (entailed) " in edge for edge in new)
    assert {edge.replace(" (entailed)", "") for edge in new} == expected


def test_pruning_leaves_the_most_specific_edges(tmp_path):
    turtle = (
        sub(":A", ":B")
        + sub(":B", ":C")
        + sub(":A", ":C")
        + sub(":B", some(":r", ":D"))
        + sub(":D", ":E")
    )
    turtle += sub(":A", some(":s", ":E")) + ":r rdfs:subPropertyOf :s ."
    assert edges(decoded(tmp_path, turtle, prune=True)) == {
        "A subclass of B",
        "B subclass of C",
        "D subclass of E",
        "B r some D",
    }
    assert edges(decoded(tmp_path, turtle, prune=True, relations="s")) == {"B s some (entailed) D"}


PROPERTY_AXIOMS = (
    ":r rdfs:subPropertyOf :s . :s a owl:TransitiveProperty . :t owl:propertyChainAxiom ( :t :s ) ."
)
COMPOSED = {("is", "is"): "is", ("s", "s"): "s", ("t", "s"): "t"} | {
    pair: relation for relation in "rst" for pair in (("is", relation), (relation, "is"))
}


def naive_closure(triples):
    while True:
        new = {(a, "s", b) for a, relation, b in triples if relation == "r"}
        new |= {
            (a, COMPOSED[p, q], d)
            for (a, p, b), (c, q, d) in product(triples, repeat=2)
            if b == c and (p, q) in COMPOSED
        }
        if new <= triples:
            return {(a, relation, b) for a, relation, b in triples if relation != "is" or a != b}
        triples = triples | new


def triples_of(network):
    rows = network.edges.select("source", "relation", "target").rows()
    return {
        (a[-1], relation[-1] if relation.startswith(EX) else "is", b[-1]) for a, relation, b in rows
    }


@settings(max_examples=20)
@given(
    st.sets(
        st.tuples(*map(st.sampled_from, ("ABCDEF", ["is", *"rst"], "ABCDEF"))),
        min_size=4,
        max_size=10,
    )
)
def test_the_closure_is_the_naive_one_and_pruning_loses_none_of_it(tmp_path_factory, triples):
    turtle = "".join(
        sub(f":{a}", f":{b}" if p == "is" else some(f":{p}", f":{b}")) for a, p, b in triples
    )
    folder, expected = tmp_path_factory.mktemp("closure"), naive_closure(triples)
    assert triples_of(decoded(folder, turtle + PROPERTY_AXIOMS, entailed=True)) == expected
    assert (
        naive_closure(triples_of(decoded(folder, turtle + PROPERTY_AXIOMS, prune=True))) == expected
    )


def test_pruning_takes_a_filter_that_leaves_a_relation_no_edge(tmp_path):
    turtle = sub(":A", ":B") + sub(":C", some(":r", ":D"))
    assert edges(decoded(tmp_path, turtle, prune=True, under=EX + "B")) == {"A subclass of B"}


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=30))
def test_shortcuts_are_what_the_transitive_reduction_of_networkx_drops(pairs):
    graph = nx.DiGraph((a, b) for a, b in pairs if a < b)
    graph.add_nodes_from(range(10))
    found = shortcuts(csr_array(nx.to_numpy_array(graph, range(10)) > 0))
    expected = set(graph.edges) - set(nx.transitive_reduction(graph).edges)
    assert set(zip(*np.nonzero(found), strict=True)) == expected


def ladder(size):
    """A chain of subclasses and a chain of parts, each with a shortcut from every class."""
    return ":r a owl:TransitiveProperty ." + "".join(
        sub(f":A{n + 1}", f":A{n}")
        + sub(f":A{n + 1}", ":A0")
        + sub(f":B{n + 1}", some(":r", f":B{n}"))
        + sub(f":B{n + 1}", some(":r", ":B0"))
        for n in range(size)
    )


def test_pruning_a_chain_never_holds_its_closure(tmp_path, monkeypatch):
    monkeypatch.setattr(entailment, "MAX_EDGES", 2000)
    assert edges(decoded(tmp_path, ladder(200), prune=True)) == {
        edge for n in range(200) for edge in (f"A{n + 1} subclass of A{n}", f"B{n + 1} r some B{n}")
    }
    with pytest.raises(InputError, match="More than 2,000 edges are entailed"):
        decoded(tmp_path, ladder(200), entailed=True)


def test_too_wide_a_product_is_refused_at_its_first_blocks(tmp_path, monkeypatch):
    sizes, check = [], entailment._check_size
    monkeypatch.setattr(entailment, "MAX_EDGES", 2000)
    monkeypatch.setattr(entailment, "_CELLS_AT_ONCE", 1000)
    monkeypatch.setattr(entailment, "_check_size", lambda size: (sizes.append(size), check(size)))
    turtle = "".join(sub(f":A{n}", ":A") + sub(":A", some(":r", f":B{n}")) for n in range(200))
    with pytest.raises(InputError, match="edges are entailed"):
        decoded(tmp_path, turtle, entailed=True)
    assert max(sizes) < 4000  # of 40,000
