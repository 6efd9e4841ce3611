"""Document vectors from word vectors: their mean, their TF-IDF-weighted mean, or SIF (Arora et al., 2017)."""

import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from nlpkit.corpus.corpus import Corpus, read_corpus
from nlpkit.embeddings.formats import opened
from nlpkit.embeddings.options import EMBED_TEXT_DEFAULTS, EmbedOptions
from nlpkit.embeddings.row_sums import sum_rows
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.coverage import Coverage
from nlpkit.features.matrix import DocumentMatrix, row_blocks, stack_rows
from nlpkit.io.container import pack_words
from nlpkit.io.output import PathLike
from nlpkit.io.source import Source
from nlpkit.io.streams import lines_of
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.progress import count, log, progress
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import local_workers
from nlpkit.text.options import TextOptions

_PART_VALUES = 1 << 23  # tokens times dimensions
_MIN_SIF_DOCUMENTS = 20  # what fewer have in common is their subject, not the language
_FINGERPRINT_ROWS = 256


def text_options_for(vectors: WordVectors, given: TextOptions | None = None) -> TextOptions:
    """The options that the vectors were trained with, and on top of them any that were asked for."""
    default = TextOptions(**EMBED_TEXT_DEFAULTS)
    given = given or default
    if vectors.text is None or given.tokenized:
        return given
    if vectors.text.tokenized:
        raise UsageError("The vectors were trained with --tokenized. Tokenize alike, and add --tokenized.")
    asked = {name: value for name, value in vars(given).items() if value != getattr(default, name)}
    return vectors.text.replace(**asked)


def vector_rows(vectors: WordVectors, words: list[str]) -> np.ndarray:
    """Each word's int32 row, or -1. Vectors that store no text options are also tried in lower case."""
    index = vectors.index
    if vectors.text is None:
        return np.array([index.get(word, index.get(word.lower(), -1)) for word in words], np.int32)
    return np.array([index.get(word, -1) for word in words], np.int32)


@dataclass(frozen=True)
class Embedder:
    """Fitted once, it embeds any document alike. A document with no known word is a row of zeros."""

    vectors: WordVectors
    text: TextOptions
    options: EmbedOptions
    weights: dict[str, float] = field(default_factory=dict)  # by the word as the vectors spell it
    other_weight: float = 1.0
    common_direction: np.ndarray | None = None  # SIF removes it

    @classmethod
    def fit_transform(
        cls,
        corpus: Corpus,
        vectors: WordVectors,
        text: TextOptions,
        options: EmbedOptions,
        resources: Resources,
        coverage: Coverage | None = None,
    ) -> tuple["Embedder", np.ndarray]:
        """The embedder, and a float32 row for each document of a corpus that was read with `text`."""
        embedder = cls(vectors, text, options)
        if options.method == "mean":
            return embedder, embedder.transform(corpus, resources, coverage)
        words = _Words(corpus, vectors)
        embedder = embedder._with_weights(words, corpus)
        rows = stack_rows(embedder._means(words, corpus, resources, coverage))
        if options.method == "sif":
            embedder = replace(embedder, common_direction=_common_direction(rows))
        for block in row_blocks(rows):
            embedder._finish(block)
        return embedder, rows

    def transform(
        self,
        documents: Corpus | Iterable[str],
        resources: Resources | None = None,
        coverage: Coverage | None = None,
    ) -> np.ndarray:
        """The rows of a corpus that was read with `self.text`, or of some texts, such as queries."""
        resources = resources or Resources()
        if not isinstance(documents, Corpus):
            documents = read_corpus(Source(texts=documents), self.text, resources, may_be_blank=True)
        means = self._means(_Words(documents, self.vectors), documents, resources, coverage)
        return stack_rows(map(self._finish, means))

    def _with_weights(self, words: "_Words", corpus: Corpus) -> "Embedder":
        spellings, numbers = words.spellings()
        if self.options.method == "tfidf":
            frequencies, documents = np.zeros(len(spellings), np.int64), 0
            for ids, offsets in corpus.parts():
                _count_documents(numbers[ids], offsets, frequencies)
                documents += int(np.count_nonzero(np.diff(offsets)))
            weights = np.log((1 + documents) / (1 + np.append(frequencies, 0))) + 1
        else:
            # The training corpus is usually the larger sample of the language.
            if self.vectors.counts is not None:
                spellings, shares = self.vectors.words, self.vectors.counts / self.vectors.counts.sum()
            else:
                known = numbers >= 0
                shares = np.bincount(numbers[known], corpus.counts[known], len(spellings)) / len(corpus.ids)
            weights = self.options.sif_smoothing / (self.options.sif_smoothing + np.append(shares, 0))
        *listed, other = weights.tolist()
        return replace(self, weights=dict(zip(spellings, listed, strict=True)), other_weight=other)

    def _means(
        self, words: "_Words", corpus: Corpus, resources: Resources, coverage: Coverage | None
    ) -> Iterator[np.ndarray]:
        spellings, numbers = words.spellings()
        weight_of = np.array([*(self.weights.get(each, self.other_weight) for each in spellings), 0])[numbers]

        def mean(part: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, int, int]:
            ids, offsets = part
            weights = weight_of[ids]
            sums, known = words.sums(ids, offsets, weights)
            shares = weights * known if self.options.method == "tfidf" else known
            totals = np.bincount(np.repeat(np.arange(len(sums)), np.diff(offsets)), shares, len(sums))
            means = (sums / np.where(totals > 0, totals, 1)[:, None]).astype(np.float32)
            if not np.isfinite(means).all():
                raise NlpkitError("The word vectors hold values that are not finite.")
            return means, int(known.sum()), len(ids)

        with local_workers(resources.cores) as workers, progress("Embedding", len(corpus)) as advance:
            for means, known, total in workers.map(mean, corpus.parts(_PART_VALUES // self.vectors.dim)):
                if coverage is not None:
                    coverage.add(known, total)
                advance(len(means))
                yield means

    def _finish(self, rows: np.ndarray) -> np.ndarray:
        if self.common_direction is not None:
            rows -= np.vecdot(rows, self.common_direction)[:, None] * self.common_direction
        if self.options.normalize:
            lengths = np.linalg.norm(rows, axis=1, keepdims=True)
            rows /= np.where(lengths > 0, lengths, 1)
        return rows

    def settings(self) -> dict[str, Any]:
        """What to store as JSON. `arrays` has the rest, except the word vectors."""
        return {
            "text": self.text.to_json(),
            "embed": self.options.to_json(),
            "other_weight": self.other_weight,
            "vectors_fingerprint": _fingerprint(self.vectors),
        }

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {}
        if self.weights:
            arrays["weighted_words"] = pack_words(self.weights)
            arrays["word_weights"] = np.fromiter(self.weights.values(), np.float64)
        if self.common_direction is not None:
            arrays["common_direction"] = self.common_direction
        return arrays

    @classmethod
    def restore(
        cls, vectors: WordVectors, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray], name: str
    ) -> "Embedder":
        """Rebuild it from its `settings` and `arrays`, which the file `name` held, and the same vectors."""
        if settings.get("vectors_fingerprint") != _fingerprint(vectors):
            raise NlpkitError(f"{name} was made with other word vectors. Give those with --vectors.")
        try:
            text, options = TextOptions.from_json(settings["text"]), EmbedOptions.from_json(settings["embed"])
            words = lines_of(bytes(arrays.get("weighted_words", b"")))
            weights = dict(zip(words, map(float, arrays.get("word_weights", ())), strict=True))
            direction = arrays.get("common_direction")
            if direction is not None:
                direction = np.asarray(direction, np.float32).reshape(vectors.dim)
            return cls(vectors, text, options, weights, float(settings["other_weight"]), direction)
        except (KeyError, TypeError, ValueError, AttributeError, UsageError) as error:
            raise NlpkitError(f"{name} is damaged: its settings are wrong ({error}).") from error

    @classmethod
    def from_matrix(
        cls,
        matrix: DocumentMatrix,
        path: PathLike | None = None,
        vectors: WordVectors | PathLike | None = None,
    ) -> "Embedder":
        """The embedder of what `embed` made, as saved at `path`. It finds its vectors unless they moved."""
        name = "The matrix" if path is None else os.fspath(path)
        if "embed" not in matrix.settings:
            raise NlpkitError(f"{name} was not made from word vectors by embed.")
        if vectors is None and (vectors := stored_vectors_path(matrix, path)) is None:
            raise NlpkitError(f"Cannot find the word vectors of {name}. Give them with --vectors.")
        return cls.restore(opened(vectors), matrix.settings, matrix.arrays, name)


def stored_vectors_path(matrix: DocumentMatrix, path: PathLike | None) -> Path | None:
    """The vector file that the matrix at `path` names, if it is still there."""
    stored = matrix.settings.get("vectors")
    found = Path(path or "").resolve().parent / str(stored)
    return found if stored is not None and found.is_file() else None


class _Words:
    """A corpus's words, matched with the vectors."""

    def __init__(self, corpus: Corpus, vectors: WordVectors) -> None:
        self._vectors, self._words = vectors, corpus.words.tolist()
        self._rows = vector_rows(vectors, self._words)

    def spellings(self) -> tuple[list[str], np.ndarray]:
        """The distinct words that may have a vector, and for each id its number among them, or -1."""
        known = self._rows >= 0
        rows, positions = np.unique(self._rows[known], return_inverse=True)
        spellings = [self._vectors.words[row] for row in rows.tolist()]
        numbers = np.full(len(known), -1, np.int32)
        numbers[known] = positions
        if self._vectors.subwords is not None:
            unseen = np.flatnonzero(~known)
            numbers[unseen] = len(spellings) + np.arange(len(unseen))
            spellings += [self._words[each] for each in unseen.tolist()]
        return spellings, numbers

    def sums(
        self, ids: np.ndarray, offsets: np.ndarray, weights: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each document's weighted sum of vectors, and whether each token has one."""
        rows = self._rows[ids]
        sums, known = sum_rows(self._vectors.matrix, rows, offsets, weights), rows >= 0
        if self._vectors.subwords is not None and not known.all():
            unseen, positions = np.unique(ids[~known], return_inverse=True)
            composed, trained = self._vectors.subwords.compose(
                [self._words[each] for each in unseen.tolist()]
            )
            rows = np.full_like(rows, -1)
            rows[~known] = np.where(trained[positions], positions, -1)
            sums += sum_rows(composed, rows, offsets, weights)
            known |= rows >= 0
        return sums, known


@kernel
def _count_documents(numbers: np.ndarray, offsets: np.ndarray, frequencies: np.ndarray) -> None:
    last_seen = np.full(len(frequencies), -1, np.int32)
    for document in range(len(offsets) - 1):
        for i in range(offsets[document], offsets[document + 1]):
            if numbers[i] >= 0:
                frequencies[numbers[i]] += last_seen[numbers[i]] != document
                last_seen[numbers[i]] = document


def _common_direction(rows: np.ndarray) -> np.ndarray | None:
    """The first right singular vector of the rows."""
    gram, documents = np.zeros((rows.shape[1], rows.shape[1])), 0
    for block in row_blocks(rows):
        precise = block.astype(np.float64)
        gram += precise.T @ precise
        documents += int(block.any(axis=1).sum())
    if documents < _MIN_SIF_DOCUMENTS:
        log.info(f"With {count(documents, 'document')}, SIF has no common direction to remove.")
        return None
    direction = np.linalg.eigh(gram)[1][:, -1]
    return (direction * np.sign(direction[abs(direction).argmax()])).astype(np.float32)


def _fingerprint(vectors: WordVectors) -> str:
    """Tells one training run from another, whichever format holds it, without reading every row."""
    sample = vectors.matrix[:: max(1, len(vectors) // _FINGERPRINT_ROWS)]
    return f"{len(vectors)}x{vectors.dim}-{zlib.crc32(sample.astype('<f4').tobytes()):08x}"
