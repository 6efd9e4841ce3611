"""Word vectors, apart from whatever trained them. This module imports nothing heavier than NumPy."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from nlpkit.embeddings.subwords import Subwords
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

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words, {self.dim} dimensions>"

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's row."""
        return dict(zip(self.words, range(len(self.words)), strict=True))
