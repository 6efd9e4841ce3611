"""Vectors for tokens from counts alone, for a new model's embeddings to start from."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor


def neighbour_vectors(examples: Sequence[np.ndarray], counts: np.ndarray, dim: int) -> Tensor:
    """Alike for tokens with like neighbours: Hellinger PCA of their counts. Rows have length 1."""
    ids = np.concatenate(examples)
    follows = _tally(ids[:-1], ids[1:], (len(counts), len(counts)))
    rows = _scaled(sparse.hstack([follows, follows.T]), 1 / (counts + 1)).sqrt()
    vectors = rows @ _directions(_scaled(rows, (counts + 1) ** 0.25), dim)  # rare tokens' rows are noisy
    return torch.nn.functional.normalize(_centred(vectors, counts))


def topic_vectors(examples: Sequence[np.ndarray], counts: np.ndarray, dim: int) -> Tensor:
    """Their mean over a text is its place in an LSA. Over all the tokens, each column has variance 1."""
    owners = np.repeat(np.arange(len(examples)), list(map(len, examples)))
    bags = _tally(owners, np.concatenate(examples), (len(examples), len(counts)))
    idf = np.log((len(examples) + 1) / (np.bincount(bags.indices, minlength=len(counts)) + 0.5))
    rows = bags @ sparse.diags_array(idf)
    rows = _scaled(rows, rows.power(2).sum(1) ** -0.5)
    vectors = _centred(_directions(rows, dim + 1)[:, 1:] * idf[:, None], counts)  # the first is the mean text
    return vectors / (torch.from_numpy(counts / counts.sum()).float() @ vectors**2).sqrt().clamp(min=1e-6)


def _tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def _scaled(rows: sparse.sparray, factors: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(factors) @ rows)


def _directions(rows: sparse.csr_array, count: int) -> np.ndarray:
    """The leading right singular vectors as columns; zeros where the matrix has too few."""
    cells = rows.tocoo()
    matrix = torch.sparse_coo_tensor(
        np.array(cells.coords), cells.data, cells.shape, dtype=torch.float32, check_invariants=True
    )
    found = torch.svd_lowrank(matrix, min(count + 10, *rows.shape), niter=5)[2][:, :count].numpy()
    return np.pad(found, ((0, 0), (0, count - found.shape[1])))


def _centred(vectors: np.ndarray, counts: np.ndarray) -> Tensor:
    return torch.from_numpy(vectors - np.average(vectors, 0, counts)).float()
