import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from owlnets.network.closure import closure

SIZE = 12


@given(st.lists(st.tuples(st.integers(0, SIZE - 1), st.integers(0, SIZE - 1)), max_size=25))
def test_the_closure_is_that_of_networkx(edges):
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(range(SIZE))
    steps, expected = (
        nx.to_numpy_array(each, range(SIZE)) > 0
        for each in (graph, nx.transitive_closure(graph, reflexive=True))
    )
    expected |= np.eye(SIZE, dtype=bool)
    counts = []
    assert (closure(csr_array(steps), counts.append).toarray() == expected).all()
    assert counts[-1] == expected.sum()
