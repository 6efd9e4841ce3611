"""Start from existing vectors: which words they share with the corpus, and how the two are joined after."""

from dataclasses import dataclass, replace

import numpy as np

from nlpkit.embeddings.subwords import Subwords
from nlpkit.embeddings.training.options import TrainOptions
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import count, log
from nlpkit.text.options import TextOptions


def inherit(options: TrainOptions, text: TextOptions, init: WordVectors) -> TrainOptions:
    """The options, with the shape that `init` dictates. Refuses ones that would not fit it."""
    fixed = {"dim": init.dim}
    if options.has_subwords and init.subwords is not None:
        old = init.subwords
        fixed |= {"min_n": old.min_n, "max_n": old.max_n, "hash_buckets": old.buckets}
    for name, value in fixed.items():
        if getattr(options, name) not in (None, value):
            raise UsageError(f"The vectors of --init have --{name.replace('_', '-')} {value}; leave it out.")
    if init.text is not None and not (init.text.tokenized or text.tokenized):
        for name in ("lowercase", "stem", "lemmatize"):
            if getattr(init.text, name) != getattr(text, name):
                how = "with" if getattr(init.text, name) else "without"
                raise UsageError(f"The vectors of --init were made {how} --{name}; train the same way.")
    return options.replace(**fixed)


@dataclass(frozen=True)
class Transfer:
    init: WordVectors
    words: np.ndarray  # the corpus's ids of the shared words
    rows: np.ndarray  # their rows in `init`
    freeze: bool
    epochs: int

    @classmethod
    def create(cls, init: WordVectors, vocabulary: list[str], freeze: bool, epochs: int) -> "Transfer":
        rows = np.array([init.index.get(word, -1) for word in vocabulary])
        words = np.flatnonzero(rows >= 0)
        if not len(words):
            raise NlpkitError("The vectors of --init share no word with the corpus. Check the text options.")
        log.info(
            f"--init has {len(words):,} of the corpus's {count(len(vocabulary), 'word')}. "
            f"Adding {len(vocabulary) - len(words):,}, and keeping its other {len(init) - len(words):,}."
        )
        return cls(init, words, rows[words], freeze, epochs)

    @property
    def vectors(self) -> np.ndarray:
        return self.init.matrix[self.rows]

    def holds(self, epoch: int) -> bool:
        """Whether the old words stay still. They do at first, so that the rest settles around them."""
        return self.freeze or epoch == 0 < self.epochs - 1

    def join(self, trained: WordVectors) -> WordVectors:
        """Every word of `init` in its own row, then the new words."""
        new = np.setdiff1d(np.arange(len(trained)), self.words)
        matrix = np.concatenate([self.init.matrix, trained.matrix[new]])
        if not self.freeze:
            matrix[self.rows] = trained.matrix[self.words]
        subwords = trained.subwords
        if subwords is not None and self.init.subwords is not None:
            subwords = _union(subwords, self.init.subwords)
        words = self.init.words + [trained.words[word] for word in new]
        return replace(trained, words=words, matrix=matrix, counts=None, subwords=subwords)


def _union(trained: Subwords, old: Subwords) -> Subwords:
    used = np.union1d(trained.used, old.used)
    matrix, is_trained = np.empty((len(used), old.matrix.shape[1]), np.float32), np.empty(len(used), np.bool_)
    for subwords in (old, trained):
        places = np.searchsorted(used, subwords.used)
        matrix[places], is_trained[places] = (
            subwords.matrix,
            True if subwords.trained is None else subwords.trained,
        )
    return replace(trained, used=used, matrix=matrix, trained=None if is_trained.all() else is_trained)
