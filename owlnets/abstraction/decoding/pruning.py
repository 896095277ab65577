"""The edges that no others imply: a transitive reduction, found without the closure."""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from owlnets.abstraction.decoding.entailment import EdgeMatrices, is_subsumption
from owlnets.abstraction.decoding.forms import Edges
from owlnets.network.closure import levels
from owlnets.network.reasoning.properties import Properties


def pruned(edges: Edges, properties: Properties) -> Edges:
    """Without the edges that the others give by subclass, subproperty or transitivity."""
    simple = {
        form: rows
        for form, rows in edges.items()
        if form.positive and len(form.steps) < 2 and rows.height
    }
    graph = EdgeMatrices(simple)
    redundant: dict[str | None, csr_array] = {None: shortcuts(graph.subsumptions)}
    hierarchy = graph.subsumptions > redundant[None]
    for step, matrix in graph.relations.items():
        redundant[step] = _crossing_shortcuts(hierarchy, matrix, hierarchy)
        if properties.is_transitive(step):
            # Edges on a cycle would each excuse the other.
            onward = hierarchy + matrix
            redundant[step] += _crossing_shortcuts(hierarchy, _off_cycles(matrix, onward), onward)
    for lower, upper in permutations(graph.relations, 2):
        if upper in properties.above(lower) and lower not in properties.above(upper):
            redundant[upper] += graph.relations[lower]
    kept = dict(edges)
    for form, rows in simple.items():
        if form.quantifier in ("plain", "some", "value"):
            matrix = redundant[None if is_subsumption(form) else form.steps[0]]
            matrix.sum_duplicates()
            kept[form] = rows.filter(~matrix[tuple(graph.ends(form, rows))])
    return {form: rows for form, rows in kept.items() if rows.height}


def _crossing_shortcuts(before: csr_array, crossing: csr_array, after: csr_array) -> csr_array:
    """The `crossing` edges that another one gives, with any steps `before` it and `after` it."""
    if not crossing.nnz:
        return crossing
    size = crossing.shape[0]
    layers = block_array([[before, crossing], [None, after]], format="csr")
    # A rare relation touches little of the hierarchy.
    starts = np.flatnonzero(np.diff(crossing.indptr))
    used = np.flatnonzero(np.isfinite(dijkstra(layers, indices=starts, min_only=True)))
    sources, targets = (used[end] for end in shortcuts(layers[used][:, used]).nonzero())
    return _matrix(sources, targets, 2 * size)[:size, size:]


def _off_cycles(edges: csr_array, graph: csr_array) -> csr_array:
    component = connected_components(graph, connection="strong")[1]
    sources, targets = edges.nonzero()
    leaves = component[sources] != component[targets]
    return _matrix(sources[leaves], targets[leaves], edges.shape[0])


def shortcuts(steps: csr_array) -> csr_array:
    """The steps that a longer path also takes. The nodes of a cycle count as one."""
    count, component = connected_components(steps, connection="strong")
    sources, targets = steps.nonzero()
    start, end = component[sources], component[targets]
    acyclic = _matrix(start[start != end], end[start != end], count)
    lower, upper = _acyclic_shortcuts(acyclic)
    found = _matrix(lower, upper, count)
    is_shortcut = found[start, end] if len(start) else np.zeros(0, bool)
    return _matrix(sources[is_shortcut], targets[is_shortcut], steps.shape[0])


def _acyclic_shortcuts(parents: csr_array) -> NDArray[np.intp]:
    """Two rows: the shortcuts' sources and targets.

    A node's ancestors are kept only until its last child is done, and that child takes the set
    over. So a long chain is never copied.
    """
    by_level = list(levels(parents))
    # Only a node with several parents has a shortcut, and only its ancestors can tell.
    is_needed = np.diff(parents.indptr) > 1
    starts, columns = parents.indptr.tolist(), parents.indices.tolist()
    needed, children = is_needed.tolist(), [0] * len(is_needed)
    order = np.concatenate(by_level).tolist()
    for node in reversed(order):
        if needed[node]:
            for parent in columns[starts[node] : starts[node + 1]]:
                needed[parent] = True
                children[parent] += 1
    above: dict[int, set[int]] = {}
    found = []
    for level in by_level:
        # Leaves come first, since they only look at the sets.
        for node in sorted(filter(needed.__getitem__, level.tolist()), key=children.__getitem__):
            own = columns[starts[node] : starts[node + 1]]
            nearest = _nearest(own, above)
            found += [(node, parent) for parent in set(own).difference(nearest)]
            if children[node]:
                first = above[nearest[0]] if nearest else set()
                above[node] = first if nearest and children[nearest[0]] == 1 else set(first)
                above[node].update(nearest, *(above[parent] for parent in nearest[1:]))
            for parent in own:
                children[parent] -= 1
                if not children[parent]:
                    del above[parent]
    return np.array(found, np.intp).reshape(-1, 2).T


def _nearest(parents: list[int], above: dict[int, set[int]]) -> list[int]:
    """Those that are above none of the others, by their number of ancestors, highest first."""
    left, nearest = set(parents), []
    for parent in sorted(parents, key=lambda parent: -len(above[parent])):
        if parent in left:
            nearest.append(parent)
            left -= left & above[parent]
    return nearest


def _matrix(sources: NDArray, targets: NDArray, size: int) -> csr_array:
    return csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(size, size))
