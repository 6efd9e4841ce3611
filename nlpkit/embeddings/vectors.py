"""Word vectors, apart from whatever trained them. This module imports nothing heavier than NumPy."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from nlpkit.embeddings.subwords import Subwords
from nlpkit.runtime.errors import NlpkitError
from nlpkit.text.options import TextOptions


@dataclass(eq=False, repr=False)
class WordVectors:
    """Row i of `matrix` is the finished vector of `words[i]`. Words are distinct, most frequent first."""

    words: list[str]
    matrix: np.ndarray  # float32 [words, dim]; with subwords, already the mean of own and n-gram rows
    counts: np.ndarray | None = None  # int64, in the training corpus
    text: TextOptions | None = None  # None for outside formats, which do not say how tokens were made
    subwords: Subwords | None = None
    training: dict[str, Any] = field(default_factory=dict)  # JSON: the trainer's settings, and "losses"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.index

    def __getitem__(self, word: str) -> np.ndarray:
        """The word's vector, found as a query's would be."""
        from nlpkit.embeddings.lookup import find_word

        return find_word(self, word).vector

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words, {self.dim} dimensions>"

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's row."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def inverse_norms(self) -> np.ndarray:
        """What scales each row to length 1; 0 for a row of zeros."""
        with np.errstate(all="ignore"):
            norms = np.sqrt(np.vecdot(self.matrix, self.matrix))
            extreme = np.flatnonzero(~((norms > 1e-15) & (norms < 1e15)))  # squares leave float32's range
            norms[extreme] = np.linalg.norm(self.matrix[extreme].astype(np.float64), axis=1)
            if not (finite := np.isfinite(norms)).all():
                raise NlpkitError(f"The vector of {self.words[finite.argmin()]!r} is not finite.")
            return np.where(norms > 1e-38, 1 / norms, 0).astype(np.float32)
