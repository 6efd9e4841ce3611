"""The character n-gram rows of a fastText model."""

from dataclasses import dataclass

import numpy as np

LONGEST_NGRAM = 100  # characters. Hashing a word takes time in proportion to its length times this.


@dataclass(eq=False)
class Subwords:
    """Only the buckets in use are kept. Any other bucket counts as a row of zeros."""

    min_n: int
    max_n: int
    buckets: int
    used: np.ndarray  # int32 bucket numbers, sorted
    matrix: np.ndarray  # float32 [len(used), dim]
    # Other tools also keep the random rows of buckets that no word trained. None: all are trained.
    trained: np.ndarray | None = None  # bool [len(used)]

    def sums(self, words: list[bytes], split_end: bool = False) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each word, the sum and the number of its n-grams; then all their rows, -1 where unused."""
        from nlpkit.embeddings.ngram_hash import ngram_buckets
        from nlpkit.embeddings.row_sums import sum_rows
        from nlpkit.runtime.strings import Strings

        lines = Strings.from_lines(b"\n".join([*words, b""]))
        numbers, offsets = ngram_buckets(lines, self.min_n, self.max_n, self.buckets, split_end)
        rows = self._rows_of(numbers)
        return sum_rows(self.matrix, rows, offsets), np.diff(offsets), rows

    def _rows_of(self, numbers: np.ndarray) -> np.ndarray:
        if len(self.used) == self.buckets:
            return numbers
        if not len(self.used):
            return np.full_like(numbers, -1)
        rows = np.searchsorted(self.used, numbers).astype(np.int32)
        rows[self.used.take(rows, mode="clip") != numbers] = -1
        return rows

    def compose(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Vectors for unseen words, the means of their n-grams; and whether each has a trained n-gram."""
        sums, counts, rows = self.sums([word.encode(errors="surrogateescape") for word in words])
        trained = rows >= 0
        if self.trained is not None:
            trained[trained] = self.trained[rows[trained]]
        owners = np.repeat(np.arange(len(words)), counts)
        known = np.bincount(owners[trained], minlength=len(words)) > 0
        return (sums / np.maximum(counts, 1)[:, None]).astype(np.float32), known
