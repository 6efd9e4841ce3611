"""fastText's `.bin` models, in every version that was released."""

import struct
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from nlpkit.embeddings.formats.rows import (
    MAX_DIM,
    check_dim,
    distinct_words,
    first_non_finite,
    keep_rows,
    row_chunks,
    unspaced,
)
from nlpkit.embeddings.subwords import LONGEST_NGRAM, Subwords
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import PathLike, write_blocks
from nlpkit.runtime.errors import NlpkitError

_MAGIC = struct.pack("<i", 793712314)
_VERSION = 12
_ARGUMENTS = struct.Struct("<12id")
_ENTRY = struct.Struct("<qb")  # after each word and its NUL: a count, and 0 for a word or 1 for a label
_MATRIX = struct.Struct("<?qq")  # quantised or not, rows, columns
_LOSSES = {1: "hierarchical", 2: "negative", 3: "softmax", 4: "one-vs-all"}
_CBOW, _SKIPGRAM, _SUPERVISED = 1, 2, 3
_READ_BYTES = 4 << 20
_MAX_WORD_BYTES = 1 << 20


class _Arguments(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    min_n: int
    max_n: int
    rate_updates: int
    sample: float


def is_fasttext(head: bytes) -> bool:
    """The oldest files have no magic number, so plausible settings must stand in for it."""
    if head.startswith(_MAGIC) or len(head) < _ARGUMENTS.size:
        return head.startswith(_MAGIC)
    arguments = _Arguments(*_ARGUMENTS.unpack_from(head))
    return 0 < arguments.dim <= MAX_DIM and arguments.loss in _LOSSES and 0 < arguments.model <= _SUPERVISED


class _Input:
    """A stream whose first bytes were read already. Running out of it is an error."""

    def __init__(self, head: bytes, stream: BinaryIO, name: str) -> None:
        self.name, self._stream = name, stream
        self._data, self._at = head, 0

    def damaged(self, problem: str) -> NlpkitError:
        return NlpkitError(f"{self.name} is a damaged or incomplete fastText model: {problem}.")

    def _refill(self) -> None:
        if not (more := self._stream.read(_READ_BYTES)):
            raise self.damaged("it ends early")
        self._data, self._at = self._data[self._at :] + more, 0

    def take(self, size: int) -> bytes:
        while self._at + size > len(self._data):
            self._refill()
        self._at += size
        return self._data[self._at - size : self._at]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def word(self) -> bytes:
        while (end := self._data.find(b"\0", self._at)) < 0:
            if len(self._data) - self._at > _MAX_WORD_BYTES:
                raise self.damaged("a word has no end")
            self._refill()
        return self.take(end + 1 - self._at)[:-1]

    def rows(self, rows: int, dim: int) -> Iterator[tuple[slice, np.ndarray]]:
        for chunk in row_chunks(rows, dim):
            values = np.frombuffer(self.take(4 * dim * (chunk.stop - chunk.start)), "<f4").reshape(-1, dim)
            if first_non_finite(values) is not None:
                raise self.damaged("it holds values that are not finite")
            yield chunk, values


def read_fasttext(head: bytes, stream: BinaryIO, name: str, limit: int | None) -> WordVectors:
    file = _Input(head, stream, name)
    version = file.unpack("<ii")[1] if head.startswith(_MAGIC) else None
    if version is not None and version > _VERSION:
        raise NlpkitError(f"{name} has version {version} of fastText's format; up to {_VERSION} can be read.")
    arguments = _Arguments(*file.unpack(_ARGUMENTS.format))
    check_dim(arguments.dim, name)
    if arguments.max_n > LONGEST_NGRAM:
        raise file.damaged(
            f"its n-grams have up to {arguments.max_n:,} characters; the limit is {LONGEST_NGRAM}"
        )
    if version == 11 and arguments.model == _SUPERVISED:
        arguments = arguments._replace(max_n=0)  # as fastText does: these classifiers had no subwords
    raw_words, counts = _read_dictionary(file, version)
    rows, dim = file.unpack("<qq")
    buckets = rows - len(raw_words)
    if dim != arguments.dim or buckets < 0 or buckets != arguments.buckets:
        raise file.damaged(f"its matrix of {rows:,} x {dim:,} does not match its settings")

    matrix = np.empty((len(raw_words), dim), np.float32)
    for chunk, values in file.rows(len(raw_words), dim):
        matrix[chunk] = values
    subwords = None
    if buckets and arguments.max_n > 0:
        subwords = _read_subwords(file, arguments)
        _add_subwords(raw_words, matrix, subwords, split_end=version is None)
    words, kept = distinct_words(raw_words[:limit], name)
    counts = counts[:limit] if kept is None else counts[kept]
    return WordVectors(words, keep_rows(matrix[:limit], kept), counts, None, subwords, _training(arguments))


def _read_dictionary(file: _Input, version: int | None) -> tuple[list[bytes], np.ndarray]:
    """The words and their counts, without a classifier's labels."""
    entries, word_count, _labels, _tokens = file.unpack("<iiiq")
    if not 0 < word_count <= entries:
        raise file.damaged(f"it declares {word_count:,} words among {entries:,} entries")
    pruned = 0 if version is None else file.unpack("<q")[0]
    words, counts = [], []
    for _ in range(entries):
        words.append(file.word())
        counts.append(_ENTRY.unpack(file.take(_ENTRY.size))[0])
    if pruned > 0 or (version is not None and file.unpack("<?")[0]):
        raise NlpkitError(f"{file.name} is a quantised fastText model (.ftz). Use the full .bin or its .vec.")
    if not all(words) or b"\n" in b"".join(words):
        raise file.damaged("a word is empty or holds a line break")
    return words[:word_count], np.array(counts[:word_count], np.int64)


def _read_subwords(file: _Input, arguments: _Arguments) -> Subwords:
    """Every bucket but those of zeros, which is how unused ones are exported."""
    matrix = np.empty((arguments.buckets, arguments.dim), np.float32)
    used, total = [], 0
    for chunk, values in file.rows(arguments.buckets, arguments.dim):
        filled = np.flatnonzero(values.any(axis=1))
        matrix[total : total + len(filled)] = values[filled]
        used.append((chunk.start + filled).astype(np.int32))
        total += len(filled)
    return Subwords(arguments.min_n, arguments.max_n, arguments.buckets, np.concatenate(used), matrix[:total])


def _add_subwords(raw_words: list[bytes], matrix: np.ndarray, subwords: Subwords, split_end: bool) -> None:
    """Turn each word's own row into its mean with its n-grams' rows, and note which of those trained."""
    trained = np.zeros(len(subwords.used), np.bool_)
    for chunk in row_chunks(*matrix.shape):
        sums, counts, rows = subwords.sums(raw_words[chunk], split_end)
        matrix[chunk] = (matrix[chunk] + sums) / (counts[:, None] + 1)
        trained[rows[rows >= 0]] = True
    subwords.trained = None if trained.all() else trained


def _training(arguments: _Arguments) -> dict[str, Any]:
    names = ("dim", "window", "epochs", "min_count", "negative", "sample")
    return {
        "method": "fasttext",
        "architecture": {_CBOW: "cbow", _SUPERVISED: "supervised"}.get(arguments.model, "skipgram"),
        "loss": _LOSSES.get(arguments.loss),
        **{name: getattr(arguments, name) for name in names},
    }


def write_fasttext(vectors: WordVectors, path: PathLike) -> None:
    write_blocks(path, _model_blocks(vectors))


def _model_blocks(vectors: WordVectors) -> Iterator[bytes]:
    words, dim, subwords = [word.encode() for word in unspaced(vectors.words)], vectors.dim, vectors.subwords
    arguments = _arguments_of(vectors)
    # Without counts, falling numbers keep the order in tools that sort by count.
    counts = np.arange(len(words), 0, -1) if vectors.counts is None else np.maximum(vectors.counts, 1)
    yield _MAGIC + struct.pack("<i", _VERSION) + _ARGUMENTS.pack(*arguments)
    yield struct.pack("<iiiqq", len(words), len(words), 0, int(counts.sum()), -1)
    yield b"".join(
        word + b"\0" + _ENTRY.pack(count, 0) for word, count in zip(words, counts.tolist(), strict=True)
    )

    yield _MATRIX.pack(False, len(words) + arguments.buckets, dim)
    for chunk in row_chunks(len(words), dim):
        own = vectors.matrix[chunk]
        if subwords is not None:
            sums, ngrams, _ = subwords.sums(words[chunk])
            own = own * (ngrams[:, None] + 1) - sums
        yield own.astype("<f4").tobytes()
    if subwords is not None:
        for chunk in row_chunks(subwords.buckets, dim):
            first, last = np.searchsorted(subwords.used, np.array([chunk.start, chunk.stop], np.int32))
            block = np.zeros((chunk.stop - chunk.start, dim), "<f4")
            block[subwords.used[first:last] - chunk.start] = subwords.matrix[first:last]
            yield block.tobytes()

    # The output layer serves only training, which starts it at zero.
    yield _MATRIX.pack(False, len(words), dim)
    for chunk in row_chunks(len(words), dim):
        yield bytes(4 * dim * (chunk.stop - chunk.start))


def _arguments_of(vectors: WordVectors) -> _Arguments:
    """What is known of the training, and fastText's defaults for the rest."""
    training, subwords = vectors.training, vectors.subwords
    defaults = {"window": 5, "epochs": 5, "min_count": 5, "negative": 5}
    numbers = {
        name: each for name, each in training.items() if isinstance(each, int | float) and 0 < each < 2**31
    }
    is_cbow = "cbow" in (training.get("method"), training.get("architecture"))
    return _Arguments(
        dim=vectors.dim,
        word_ngrams=1,
        loss={"hierarchical": 1, "softmax": 3}.get(str(training.get("loss")), 2),
        model=_CBOW if is_cbow else _SKIPGRAM,
        buckets=subwords.buckets if subwords else 0,
        min_n=subwords.min_n if subwords else 0,
        max_n=subwords.max_n if subwords else 0,
        rate_updates=100,
        sample=numbers.get("sample", 1e-4),
        **{name: int(numbers.get(name, default)) for name, default in defaults.items()},
    )
