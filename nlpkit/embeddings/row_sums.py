"""Weighted sums of a matrix's rows: n-grams into words, and words into documents."""

import numpy as np

from nlpkit.runtime.jit import kernel


def sum_rows(
    matrix: np.ndarray, rows: np.ndarray, offsets: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """For each run of `rows`, the float64 sum of those rows of `matrix`. Row -1 adds nothing."""
    sums = np.zeros((len(offsets) - 1, matrix.shape[1]))
    matrix = np.require(matrix, np.float32, ["C", "A"]).view()
    matrix.flags.writeable = False  # as a mapped file is, so that the kernel compiles once
    _sum_rows(matrix, rows, offsets, np.ones(len(rows)) if weights is None else weights, sums)
    return sums


@kernel
def _sum_rows(
    matrix: np.ndarray, rows: np.ndarray, offsets: np.ndarray, weights: np.ndarray, sums: np.ndarray
) -> None:
    for run in range(len(sums)):
        for i in range(offsets[run], offsets[run + 1]):
            row, weight = rows[i], weights[i]
            if row >= 0:
                for column in range(sums.shape[1]):
                    sums[run, column] += weight * matrix[row, column]
