"""Steps that take a dense matrix and a sparse one alike."""

from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

Matrix: TypeAlias = NDArray | csr_array
SameMatrix = TypeVar("SameMatrix", bound=Matrix)


def dense(matrix: Matrix) -> NDArray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def unit_rows(vectors: SameMatrix) -> SameMatrix:
    """Dense or sparse rows, scaled to length 1. A row of zeros stays."""
    lengths = np.sqrt((vectors**2).sum(axis=1))
    return diags_array(1 / np.where(lengths > 0, lengths, 1)) @ vectors
