"""Places for the nodes of a small graph, the same each time."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ROUNDS = 200


def positions(size: int, pairs: ArrayLike) -> NDArray[np.float64]:
    """Stress majorisation (Gansner et al. 2004) from classical scaling.

    An edge is about 1 long; x is the long axis.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import shortest_path

    if size < 2:
        return np.zeros((size, 2))
    ends = np.asarray(pairs, dtype=np.int32).reshape(-1, 2).T
    graph = csr_array((np.ones(ends.shape[1]), tuple(ends)), shape=(size, size))
    wanted = shortest_path(graph, directed=False, unweighted=True)
    wanted[np.isinf(wanted)] = 0.7 * wanted[np.isfinite(wanted)].max() + 1
    centring = np.eye(size) - 1 / size
    values, vectors = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    # Noise parts the nodes that have the same neighbours.
    places = vectors[:, -2:] * np.sqrt(np.abs(values[-2:])) + np.random.default_rng(0).normal(
        0, 0.05, (size, 2)
    )
    weights = 1 / (wanted**2 + np.eye(size)) - np.eye(size)
    inverse = np.linalg.inv(np.diag(weights.sum(1)) - weights + 1 / size)
    for _ in range(_ROUNDS):
        pull = (
            weights
            * wanted
            / np.maximum(np.hypot(*(axis[:, None] - axis for axis in places.T)), 1e-9)
        )
        places = inverse @ (pull.sum(1)[:, None] * places - pull @ places)
    return (places @ np.linalg.eigh(places.T @ places)[1][:, ::-1]).round(3)
