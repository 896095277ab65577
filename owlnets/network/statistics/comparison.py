"""The paper's comparison of two networks: each statistic over random samples, with a Mann-Whitney U
test."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from owlnets import parallel
from owlnets.errors import InputError, choose, counted
from owlnets.formats import NetworkLike, as_network
from owlnets.network.network import Network
from owlnets.network.predictions import without_predictions
from owlnets.network.statistics.summary import UNBOUNDED, Statistics, of_matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_COLUMNS = ("mean_first", "sd_first", "mean_second", "sd_second", "u", "p_value")
# In a dense network each of the hundreds of samples is most of it, so each gets a share of the
# usual bounds.
_EFFORT = 0.02


@dataclass(frozen=True)
class _Sampled:
    """A network, the rows of the nodes to draw from, and which of its nodes both networks have."""

    adjacency: csr_array
    pool: np.ndarray
    is_shared: np.ndarray


def compare(
    first: NetworkLike,
    second: NetworkLike,
    *,
    role: str | None = None,
    samples: int = 100,
    size: int = 50,
    seed: int = 0,
    exact: bool = False,
) -> pl.DataFrame:
    """Test whether two networks differ around the nodes that they share.

    Each sample draws nodes that both networks have. Their surroundings reach to the nearest such
    nodes: in an abstraction network, the neighbours; in its OWL representation, those and the OWL
    in between.

    Parameters
    ----------
    first, second
        The networks. Their predicted edges are left out.
    role
        Draw only nodes that hold this role in either network.
    samples
        How many samples to draw.
    size
        How many nodes each has.
    seed
        Fixes the samples.
    exact
        As in `statistics`.

    Returns
    -------
    A row for each statistic of the surroundings, with its test.

    Examples
    --------
    >>> import networkx
    >>> tests = compare(networkx.path_graph(9), networkx.wheel_graph(9), samples=5, size=2)
    >>> "mean_degree" in tests["statistic"]
    True
    """
    networks = without_predictions(as_network(first)), without_predictions(as_network(second))
    pool = _pool(*networks, role)
    if samples < 2 or not 1 <= size < len(pool):
        raise InputError(
            "The networks share "
            f"{counted(len(pool), 'node')}{f' of the role {role!r}' if role else ''}. Comparing "
            f"takes at least 2 samples, each of fewer nodes than that (--size), and not {samples} "
            f"of {size}."
        )
    sampled = [_prepared(one, other, pool) for one, other in (networks, networks[::-1])]
    random = np.random.default_rng(seed)
    draws = [random.choice(len(pool), size, replace=False) for _ in range(samples)]
    results = list(
        parallel.each(
            _measure, (sampled, UNBOUNDED if exact else _EFFORT), draws, "Sampling both networks"
        )
    )
    rows = []
    for name in (name for name in results[0][0].values() if not name.startswith("power_law")):
        values = ([getattr(pair[side], name) for pair in results] for side in (0, 1))
        is_estimate = any(name in each.estimates for pair in results for each in pair)
        rows.append(
            (
                name,
                *_tested(*(np.array([x for x in side if x is not None]) for side in values)),
                is_estimate,
            )
        )
    schema = {"statistic": pl.String, **dict.fromkeys(_COLUMNS, pl.Float64), "estimate": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")


def _pool(first: Network, second: Network, role: str | None) -> pl.Series:
    shared = first.nodes.join(second.nodes, on="iri").select(
        "iri", roles=pl.concat_list("roles", "roles_right")
    )
    if role is not None:
        held = choose(
            "role", role, shared["roles"].explode().drop_nulls().unique().sort().to_list()
        )
        shared = shared.filter(pl.col("roles").list.contains(held))
    return shared["iri"].sort()


def _prepared(network: Network, other: Network, pool: pl.Series) -> _Sampled:
    iris = network.nodes["iri"]
    is_in = [iris.is_in(wanted.implode()).to_numpy() for wanted in (pool, other.nodes["iri"])]
    return _Sampled(network.adjacency(), np.flatnonzero(is_in[0]), is_in[1])


def _measure(job: tuple[list[_Sampled], float], draw: np.ndarray) -> list[Statistics]:
    networks, effort = job
    return [
        of_matrix(_surroundings(network, network.pool[draw]), 0, effort) for network in networks
    ]


def _surroundings(network: _Sampled, drawn: np.ndarray) -> csr_array:
    """Spread from the drawn nodes through those that only this network has.

    A node joined to more than the square root of all nodes, such as owl:Restriction, is reached but
    not passed: through it, every sample would be the whole network.
    """
    adjacency = network.adjacency
    passable = ~network.is_shared & (np.diff(adjacency.indptr) ** 2 <= adjacency.shape[0])
    reached = np.zeros(adjacency.shape[0], bool)
    reached[drawn] = True
    frontier = drawn
    while len(frontier):
        around = np.unique(adjacency[frontier].indices)
        new = around[~reached[around]]
        reached[new] = True
        frontier = new[passable[new]]
    return adjacency[reached][:, reached]


def _tested(first: np.ndarray, second: np.ndarray) -> tuple[float | None, ...]:
    from scipy.stats import mannwhitneyu

    if min(len(first), len(second)) < 2:
        return (None,) * len(_COLUMNS)
    test = mannwhitneyu(first, second)
    p_value = 1.0 if np.isnan(test.pvalue) else test.pvalue
    return tuple(
        map(
            float,
            (first.mean(), first.std(ddof=1), second.mean(), second.std(ddof=1), test[0], p_value),
        )
    )
