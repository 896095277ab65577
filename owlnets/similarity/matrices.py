"""Steps that take a dense matrix and a sparse one alike."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import diags_array, issparse


def dense(matrix: Any) -> NDArray:
    return matrix.toarray() if issparse(matrix) else matrix


def unit_rows(vectors: Any) -> Any:
    """Dense or sparse rows, scaled to length 1. A row of zeros stays."""
    lengths = np.sqrt((vectors**2).sum(axis=1))
    return diags_array(1 / np.where(lengths > 0, lengths, 1)) @ vectors
