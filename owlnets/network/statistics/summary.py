"""The statistics of the OWL-NETS paper (Callahan et al. 2018), on the undirected network without
self-loops."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from owlnets import parallel, progress
from owlnets.formats import NetworkLike, as_network
from owlnets.network.predictions import without_predictions
from owlnets.network.statistics.power_law import fit_power_law

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Both bounds count steps and not seconds, so that a result never depends on the machine.
PATH_STEPS = 100_000_000
CLIQUE_STEPS = 500_000_000
_BATCH = 64
_CLIQUE_PARTS = 500
_LEAST_BATCHES, _SWEEPS = 4, 2
UNBOUNDED = 1e9
AT_LEAST, ABOUT = "at least", "about"


@dataclass(frozen=True)
class Statistics:
    """None stands for a value that is not defined.

    `estimates` says, of each that is not exact, in what way.
    """

    nodes: int
    edges: int
    mean_degree: float | None
    max_degree: int | None
    density: float | None
    components: int
    largest_component: int
    diameter: int | None
    mean_path_length: float | None
    clustering: float | None
    assortativity: float | None
    heterogeneity: float | None
    maximal_cliques: int
    largest_clique: int
    power_law_alpha: float | None = None
    power_law_k_min: int | None = None
    power_law_tail: int | None = None
    power_law_distance: float | None = None
    estimates: Mapping[str, str] = field(default_factory=dict)

    def values(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "estimates"}

    def text(self, name: str) -> str:
        """One value as people read it: '2,926', '0.03125', 'at least 12'."""
        value = getattr(self, name)
        if value is None:
            return "undefined"
        number = f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 1000 else f"{value:.4g}"
        return f"{self.estimates[name]} {number}" if name in self.estimates else number


def statistics(
    network: NetworkLike, *, seed: int = 0, exact: bool = False, include_predicted: bool = False
) -> Statistics:
    """Describe a network: its size, degrees, paths, clustering, cliques and power law.

    Parameters
    ----------
    network
        The network.
    seed
        Fixes the sample from which a large network's paths are estimated.
    exact
        Search all paths and cliques, however long that takes.
    include_predicted
        Whether predicted edges count too.

    Returns
    -------
    The values as attributes. `estimates` says which are not exact.

    Examples
    --------
    >>> found = statistics([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")])
    >>> found.diameter, found.largest_clique
    (2, 3)
    """
    network = as_network(network)
    measured = network if include_predicted else without_predictions(network)
    return of_matrix(
        measured.adjacency(include_predicted=include_predicted),
        seed,
        UNBOUNDED if exact else 1,
    )


def side_by_side(results: Mapping[str, Statistics]) -> pl.DataFrame:
    """A row for each statistic and a column for each network, then which values are estimates."""
    names = list(next(iter(results.values())).values())
    notes = [
        "; ".join(
            f"{title}: {each.estimates[name]}"
            for title, each in results.items()
            if name in each.estimates
        )
        for name in names
    ]
    columns = {title: [getattr(each, name) for name in names] for title, each in results.items()}
    table = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.Float64))
    return (
        pl.DataFrame({"statistic": names})
        .hstack(table)
        .with_columns(estimate=pl.Series(notes).replace("", None))
    )


def of_matrix(adjacency: csr_array, seed: int, effort: float) -> Statistics:
    """`effort` multiplies both bounds."""
    from scipy.sparse.csgraph import connected_components

    size, degrees = adjacency.shape[0], np.diff(adjacency.indptr).astype(np.int64)
    count, membership = connected_components(adjacency, connection="strong")
    largest = np.flatnonzero(membership == np.bincount(membership, minlength=1).argmax())
    diameter, mean_path, has_all_paths = _paths(adjacency, largest, seed, int(effort * PATH_STEPS))
    clustering, cliques, largest_clique, has_all_cliques = _cliques(
        adjacency, degrees, int(effort * CLIQUE_STEPS)
    )
    law = fit_power_law(degrees)
    return Statistics(
        nodes=size,
        edges=int(degrees.sum()) // 2,
        mean_degree=_ratio(degrees.sum(), size),
        max_degree=int(degrees.max()) if size else None,
        density=_ratio(degrees.sum(), size * (size - 1)),
        components=int(count),
        largest_component=len(largest),
        diameter=diameter,
        mean_path_length=mean_path,
        clustering=clustering,
        assortativity=_assortativity(adjacency, degrees),
        heterogeneity=_ratio(float(degrees @ degrees) * size, float(degrees.sum()) ** 2),
        maximal_cliques=cliques,
        largest_clique=largest_clique,
        estimates=({} if has_all_paths else {"diameter": AT_LEAST, "mean_path_length": ABOUT})
        | ({} if has_all_cliques else {"maximal_cliques": AT_LEAST, "largest_clique": AT_LEAST}),
        **{f"power_law_{name}": value for name, value in (asdict(law) if law else {}).items()},
    )


def _paths(
    adjacency: csr_array, component: np.ndarray, seed: int, steps: int
) -> tuple[Any, Any, bool]:
    """The component's diameter and mean path length, and whether they come from all of its
    nodes."""
    if len(component) < 2:
        return None, None, True
    affordable = _BATCH * max(_LEAST_BATCHES, steps // (adjacency.nnz + adjacency.shape[0]))
    is_whole = len(component) <= affordable
    sources = (
        component
        if is_whole
        else np.random.default_rng(seed).choice(component, affordable, replace=False)
    )
    arrays = _arrays(adjacency)
    batches = np.array_split(sources, -(-len(sources) // _BATCH))
    found = list(parallel.each(_distances, arrays, batches, "Measuring paths"))
    diameter, end = max(result[1:] for result in found)
    # The longest path seen ends at a remote node, which very often starts a longest path of all.
    for _ in range(0 if is_whole else _SWEEPS):
        _, diameter, end = _distances(arrays, np.array([end]))
    return (
        int(diameter),
        sum(result[0] for result in found) / (len(sources) * (len(component) - 1)),
        is_whole,
    )


def _distances(arrays: tuple[np.ndarray, np.ndarray], sources: np.ndarray) -> tuple[int, int, int]:
    from owlnets.network.breadth_first import path_lengths

    return path_lengths(*arrays, sources)


def _cliques(
    adjacency: csr_array, degrees: np.ndarray, steps: int
) -> tuple[float | None, int, int, bool]:
    """The mean clustering coefficient, the maximal cliques, the largest size, and whether `steps`
    were enough."""
    from scipy.sparse import triu, vstack

    from owlnets.network.statistics import cliques

    if not len(degrees):
        return None, 0, 0, True
    order = np.argsort(degrees, kind="stable")
    upward = triu(adjacency[order][:, order], format="csr")
    pairs = degrees[order] * (degrees[order] - 1) / 2
    clustering = float(np.mean(cliques.triangles(*_arrays(upward)) / np.maximum(pairs, 1)))
    both, count, largest = _arrays(vstack([upward, upward.T.tocsr()], format="csr")), 0, 0
    with progress.task("Counting cliques", len(order)) as advance:
        # In parts, since Ctrl-C is not heard inside compiled code.
        for nodes in np.array_split(np.arange(len(order)), min(len(order), _CLIQUE_PARTS)):
            found, size, steps = cliques.maximal_cliques(*both, nodes, steps)
            count, largest = count + found, max(largest, size)
            advance(len(nodes))
            if steps < 0:
                break
    return clustering, count, largest, steps >= 0


def _assortativity(adjacency: csr_array, degrees: np.ndarray) -> float | None:
    """Pearson's correlation of the degrees at the two ends of an edge."""
    spread = degrees - (degrees @ degrees) / max(degrees.sum(), 1)
    return _ratio(spread @ (adjacency @ spread), degrees @ spread**2)


def _arrays(matrix: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Always of the same types, so that each search is compiled once."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)


def _ratio(above: float, below: float) -> float | None:
    return float(above / below) if below else None
