"""Linear algebra so small that a library's call would cost more than the work."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel


@kernel
def invert(matrix: NDArray[np.float64], inverse: NDArray[np.float64]) -> None:
    """Gauss-Jordan, which spoils `matrix`."""
    size = len(matrix)
    for row in range(size):
        for column in range(size):
            inverse[row, column] = row == column
    for pivot in range(size):
        scale = 1 / matrix[pivot, pivot]
        for column in range(size):
            matrix[pivot, column] *= scale
            inverse[pivot, column] *= scale
        for row in range(size):
            factor = matrix[row, pivot] * (row != pivot)
            for column in range(size):
                matrix[row, column] -= factor * matrix[pivot, column]
                inverse[row, column] -= factor * inverse[pivot, column]
