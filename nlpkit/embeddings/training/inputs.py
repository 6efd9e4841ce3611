"""The input matrix: a row for each word, and for fastText one for each n-gram in use."""

from dataclasses import dataclass

import numpy as np

from nlpkit.embeddings.ngram_hash import ngram_buckets
from nlpkit.embeddings.row_sums import sum_rows
from nlpkit.embeddings.subwords import Subwords
from nlpkit.embeddings.training.defaults import Chosen
from nlpkit.embeddings.training.objectives import RowLists
from nlpkit.embeddings.training.transfer import Transfer
from nlpkit.runtime.lanes import aligned_zeros, padded_width
from nlpkit.runtime.strings import Strings

_SLICE_ROWS = 8192  # worked on at a time, so that no second matrix is ever held


@dataclass(frozen=True)
class InputLayout:
    """A word's vector is the mean of its parts: its own row, then its n-grams' rows."""

    chosen: Chosen
    parts: RowLists
    used_buckets: np.ndarray  # int32, sorted; their rows follow the words'

    @classmethod
    def create(cls, words: Strings, chosen: Chosen) -> "InputLayout":
        own = np.arange(len(words) + 1)
        buckets, offsets = np.empty(0, np.int32), np.zeros(len(words) + 1, np.int64)
        if chosen.has_subwords:
            buckets, offsets = ngram_buckets(words, chosen.min_n, chosen.max_n, chosen.hash_buckets)
        used, ngram_rows = np.unique(buckets, return_inverse=True)
        rows = np.insert((ngram_rows + len(words)).astype(np.int32), offsets[:-1], own[:-1])
        return cls(chosen, RowLists(offsets + own, rows, np.ones(len(rows), np.float32)), used)

    @property
    def words(self) -> int:
        return len(self.parts.offsets) - 1

    @property
    def rows(self) -> int:
        return self.words + len(self.used_buckets)

    def random_rows(self, seed: int, spare: int) -> np.ndarray:
        dim, random = self.chosen.dim, np.random.default_rng(seed)
        matrix = aligned_zeros(self.rows + spare, padded_width(dim))
        for start in range(0, self.rows, _SLICE_ROWS):
            rows = matrix[start : min(start + _SLICE_ROWS, self.rows), :dim]
            rows[:] = (random.random(rows.shape, np.float32) - 0.5) * (2 / dim)
        return matrix

    def start_from(self, transfer: Transfer, matrix: np.ndarray) -> RowLists:
        """Set the rows so that the old words have their old vectors. Returns parts that hold them still."""
        from scipy.sparse import csr_array

        rows, vectors = matrix[:, : self.chosen.dim], transfer.vectors
        uses = csr_array((self.parts.weights, self.parts.rows, self.parts.offsets))[transfer.words]
        users = uses.sum(axis=0)
        is_old = users > 0
        # An n-gram starts as the mean of the old words that have it, unless it has a vector already.
        rows[is_old] = (uses.T @ vectors)[is_old] / users[is_old, None]
        if self.chosen.has_subwords and (old := transfer.init.subwords) is not None:
            _, here, there = np.intersect1d(self.used_buckets, old.used, True, return_indices=True)
            rows[self.words + here], is_old[self.words + here] = old.matrix[there], True
        rows[transfer.words] += uses.sum(axis=1)[:, None] * vectors - uses @ rows
        return self.parts._replace(weights=(~is_old[self.parts.rows]).astype(np.float32))

    def result(self, matrix: np.ndarray) -> tuple[np.ndarray, Subwords | None]:
        """The finished word vectors, and the n-gram rows. Both are views of `matrix`, which is used up."""
        chosen, offsets = self.chosen, self.parts.offsets
        if not chosen.has_subwords:
            return _without_padding(matrix, chosen.dim), None
        for start in range(0, self.words, _SLICE_ROWS):
            edges = offsets[start : start + _SLICE_ROWS + 1]
            matrix[start : start + len(edges) - 1] = (
                sum_rows(matrix, self.parts.rows, edges) / np.diff(edges)[:, None]
            )
        rows = _without_padding(matrix, chosen.dim)
        return rows[: self.words], Subwords(
            chosen.min_n, chosen.max_n, chosen.hash_buckets, self.used_buckets, rows[self.words :]
        )


def _without_padding(matrix: np.ndarray, dim: int) -> np.ndarray:
    """Move the rows together in place."""
    packed = matrix.reshape(-1)[: len(matrix) * dim].reshape(-1, dim)
    for start in range(0, len(matrix), _SLICE_ROWS):
        packed[start : start + _SLICE_ROWS] = matrix[start : start + _SLICE_ROWS, :dim].copy()
    return packed
