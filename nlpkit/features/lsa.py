"""Latent semantic analysis: a truncated SVD by subspace iteration with a Chebyshev filter.

A random basis is multiplied by a polynomial of AᵀA and made orthonormal, until the singular values settle.
The polynomial is small on the unwanted eigenvalues, so it needs far fewer products than plain powers.
The matrix is only ever read in row order, so it may be larger than memory. Threads take whole panels
of columns or fixed runs of terms, and BLAS runs on one thread, so their number changes no bit.
"""

from collections.abc import Iterable
from functools import partial
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

from nlpkit.features.matrix import SparseRows, row_blocks
from nlpkit.runtime.bits import prefetch
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.lanes import LANES, aligned_zeros, load, splat, store
from nlpkit.runtime.progress import progress
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings
from nlpkit.runtime.workers import Workers, local_workers

_PANEL = 2 * LANES  # columns of the basis that one pass over the matrix multiplies
_RUN = 4096  # terms in each dense product
_AHEAD = 24  # cells between a prefetch and its use
_TOLERANCE = 0.01  # stop once a product changes no singular value by more than this share
_MAX_ROUNDS = 30
_MAX_SPREAD = 600  # of the eigenvalues, beyond which float32 cannot hold two products in a row
_NEGLIGIBLE = 1e-12  # of the largest eigenvalue of a Gram matrix: the square of float32's precision


def truncated_svd(
    matrix: SparseRows, dim: int, seed: int, resources: Resources
) -> tuple[np.ndarray, np.ndarray]:
    """The leading right singular vectors, as float32 columns, and their values. Fewer if the rank is."""
    terms, wanted = matrix.columns, min(dim, *matrix.shape)
    panels = -(-(wanted + max(16, wanted // 4)) // _PANEL)
    size = 4 * terms * (panels * _PANEL + max(wanted, min(panels, resources.cores) * _PANEL))
    resources.require(size, f"LSA of {terms:,} terms", "keep fewer with --min-df or --max-features")
    basis = aligned_zeros(panels * terms, _PANEL).reshape(panels, terms, _PANEL)
    runs = [slice(start, start + _RUN) for start in range(0, terms, _RUN)]
    with threadpool_limits(1, "blas"), local_workers(resources.cores) as workers:
        list(workers.map(partial(_randomize, basis, seed), range(panels)))
        rotation = _iterate(matrix, basis, runs, wanted, workers)[:, :wanted]
        if not rotation.any():
            raise NlpkitError("Every weight is zero, so LSA has nothing to find. Try --idf smooth.")
        rotation = rotation[:, rotation.any(axis=0)]
        components = np.empty((terms, rotation.shape[1]), np.float32)
        list(workers.map(lambda run: np.matmul(_rows(basis, run), rotation, out=components[run]), runs))
        basis = np.empty((0, 0, 0))  # frees it
        # A last rotation makes the documents' coordinates uncorrelated, and gives the values.
        grams = workers.map(lambda block: _gram(project(components, block)), row_blocks(matrix))
        squares, turn = _eigen(grams)
        turn = turn.astype(np.float32)
        list(workers.map(lambda run: np.matmul(components[run], turn, out=components[run]), runs))
    components *= np.where(components.max(axis=0) >= -components.min(axis=0), 1, -1).astype(np.float32)
    rank = int(np.count_nonzero(squares > _NEGLIGIBLE * squares[0]))
    return np.ascontiguousarray(components[:, :rank]), np.sqrt(squares[:rank])


def _iterate(
    matrix: SparseRows, basis: np.ndarray, runs: list[slice], wanted: int, workers: Workers
) -> np.ndarray:
    """Improve the basis in place. Returns the rotation that then makes it orthonormal, best columns first."""
    largest = unwanted = 0.0  # estimates of the first eigenvalue, and of the last in the basis
    values = np.zeros(wanted)
    with progress("LSA", None, " rounds") as advance:
        for round_number in count():
            # The roots of the Chebyshev polynomial that is smallest on the unwanted eigenvalues.
            middle, twice = unwanted / 2, largest < _MAX_SPREAD * unwanted
            shifts = (middle * (1 - 0.5**0.5), middle * (1 + 0.5**0.5)) if twice else (middle,)
            list(workers.map(partial(_multiply, matrix, shifts), basis))
            squares, directions = _eigen(workers.map(lambda run: _gram(_rows(basis, run)), runs))
            real = squares > (0 if twice else _NEGLIGIBLE * squares[0])
            rotation = (directions * real / np.sqrt(np.where(real, squares, 1))).astype(np.float32)
            gains = np.sqrt(squares * real)
            eigenvalues = middle + (np.sqrt(gains + middle**2 / 2) if twice else gains)
            previous, values = values, np.sqrt(eigenvalues[:wanted])
            settled = (
                round_number > 1 and (np.abs(values - previous) <= _TOLERANCE * len(shifts) * values).all()
            )
            if settled or round_number == _MAX_ROUNDS:
                break
            if round_number:  # the random start was not orthonormal, so its estimates mean nothing
                largest, unwanted = eigenvalues[0], max(unwanted, eigenvalues[-1])
            list(workers.map(partial(_rotate, basis, rotation), runs))
            advance(1)
    return rotation


def _randomize(basis: np.ndarray, seed: int, panel: int) -> None:
    np.random.default_rng([seed, panel]).random(out=basis[panel], dtype=np.float32)
    basis[panel] -= 0.5


def _rows(basis: np.ndarray, run: slice) -> np.ndarray:
    return np.concatenate(basis[:, run], axis=1)


def _gram(rows: np.ndarray) -> np.ndarray:
    rows = rows.astype(np.float64)
    return rows.T @ rows


def _eigen(grams: Iterable[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues and eigenvectors of their sum, largest first."""
    values, vectors = np.linalg.eigh(sum(grams))
    return np.maximum(values[::-1], 0), vectors[:, ::-1]


def _rotate(basis: np.ndarray, rotation: np.ndarray, run: slice) -> None:
    basis[:, run] = (_rows(basis, run) @ rotation).reshape(-1, len(basis), _PANEL).swapaxes(0, 1)


def _multiply(matrix: SparseRows, shifts: tuple[float, ...], panel: np.ndarray) -> None:
    """For each shift c in turn, replace the panel P by (AᵀA - cI) P."""
    product = aligned_zeros(*panel.shape)
    for shift in shifts:
        np.multiply(panel, np.float32(-shift), out=product)
        for block in row_blocks(matrix, 1 << 22):
            _add_gram_product(block.data, block.indices, block.indptr, panel.ravel(), product.ravel())
        panel[:] = product


def project(components: np.ndarray, rows: SparseRows) -> np.ndarray:
    """The rows' coordinates along the components."""
    components = components.view()
    components.flags.writeable = False  # as when mapped from a file, so that the kernel compiles once
    coordinates = np.zeros((len(rows), components.shape[1]), np.float32)
    _project(rows.data, rows.indices, rows.indptr, components, coordinates)
    return coordinates


def top_terms(components: np.ndarray, terms: Strings, top: int) -> list[list[str]]:
    """For each dimension, the terms with the largest positive weights."""
    peaks = np.stack([components[at : at + _RUN].max(axis=0) for at in range(0, len(components), _RUN)])
    # Each of the best terms weighs at least as much as the peak of the `top`-th best run.
    floor = np.sort(peaks, axis=0)[-top] if len(peaks) >= top else np.zeros(components.shape[1])
    rows, dimensions = np.nonzero(components >= np.maximum(floor, np.finfo(np.float32).tiny))
    order = np.lexsort((-components[rows, dimensions], dimensions))
    best = np.split(rows[order], np.searchsorted(dimensions[order], np.arange(1, components.shape[1])))
    return [terms.take(each[:top]).tolist() for each in best]


@kernel
def _add_gram_product(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, panel: np.ndarray, product: np.ndarray
) -> None:
    for row in range(len(indptr) - 1):
        low = high = splat(0.0)
        for i in range(indptr[row], indptr[row + 1]):
            coming = np.int64(indices[min(i + _AHEAD, len(indices) - 1)]) * _PANEL
            for half in (0, LANES):
                prefetch(panel, coming + half)
                prefetch(product, coming + half)
            at, weight = np.int64(indices[i]) * _PANEL, splat(data[i])
            low += weight * load(panel, at)
            high += weight * load(panel, at + LANES)
        for i in range(indptr[row], indptr[row + 1]):
            at, weight = np.int64(indices[i]) * _PANEL, splat(data[i])
            store(product, at, load(product, at) + weight * low)
            store(product, at + LANES, load(product, at + LANES) + weight * high)


@kernel
def _project(
    data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, components: np.ndarray, coordinates: np.ndarray
) -> None:
    dim = components.shape[1]
    for row in range(len(indptr) - 1):
        for i in range(indptr[row], indptr[row + 1]):
            coming = np.int64(indices[min(i + 4, len(indices) - 1)]) * dim
            for at in range(coming, coming + dim, LANES):
                prefetch(components, at)
            term, weight = indices[i], data[i]
            for j in range(dim):
                coordinates[row, j] += weight * components[term, j]
