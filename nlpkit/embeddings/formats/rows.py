"""What the readers and writers of outside formats share: their treatment of words and rows."""

import re
from collections.abc import Iterator

import numpy as np

from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log

MAX_DIM = 100_000
CHUNK_VALUES = 1 << 18
_FIRST_CAPACITY_BYTES = 1 << 28
_SEPARATORS = re.compile(r"[ \t\n\r\v\f\0]")


def row_chunks(rows: int, dim: int) -> Iterator[slice]:
    """Runs of rows that are small enough to copy."""
    step = max(1, CHUNK_VALUES // dim)
    return (slice(first, min(first + step, rows)) for first in range(0, rows, step))


def first_non_finite(matrix: np.ndarray) -> int | None:
    for chunk in row_chunks(*matrix.shape):
        if not (finite := np.isfinite(matrix[chunk])).all():
            return chunk.start + int(finite.all(axis=1).argmin())
    return None


def check_dim(dim: int, name: str) -> None:
    if not 1 <= dim <= MAX_DIM:
        raise NlpkitError(f"{name} has vectors of {dim:,} dimensions; from 1 to {MAX_DIM:,} can be read.")


class Rows:
    """Words and vectors as they are read. The header's count is not trusted with memory."""

    def __init__(self, name: str, dim: int, declared: int | None, limit: int | None) -> None:
        check_dim(dim, name)
        self.name, self.dim, self.declared, self.limit = name, dim, declared, limit
        self.words: list[bytes] = []
        # Rows that are never written take no memory.
        self._matrix = np.empty((_FIRST_CAPACITY_BYTES // (4 * dim), dim), np.float32)

    @property
    def full(self) -> bool:
        return len(self.words) == self.limit

    def add(self, words: list[bytes], values: np.ndarray) -> None:
        first = len(self.words)
        self.words += words[: None if self.limit is None else self.limit - first]
        last = len(self.words)
        if last > len(self._matrix):
            plausible = self.declared is not None and last <= self.declared <= 64 * last
            larger = np.empty(((self.declared or 0) + 1 if plausible else 4 * last, self.dim), np.float32)
            larger[:first] = self._matrix[:first]
            self._matrix = larger
        self._matrix[first:last] = values[: last - first]

    def finish(self) -> tuple[list[str], np.ndarray]:
        found = len(self.words)
        if self.declared is not None and not self.full and found != self.declared:
            problem = f"{self.name}: the header declares {count(self.declared, 'row')}, but found {found:,}."
            if found < self.declared:
                raise NlpkitError(f"{problem} The file is incomplete, or its header needs correcting.")
            log.warning(f"{problem} All were loaded.")
        if not found:
            raise NlpkitError(f"{self.name} holds no vectors.")
        words, kept = distinct_words(self.words, self.name)
        return words, keep_rows(self._matrix[:found], kept)


def distinct_words(raw_words: list[bytes], name: str) -> tuple[list[str], np.ndarray | None]:
    """The decoded words without repeats and, if there were any, the rows to keep."""
    joined = b"\n".join(raw_words)
    try:
        words = joined.decode().split("\n")
    except UnicodeDecodeError:
        words = joined.decode(errors="backslashreplace").split("\n")
        escaped = [word for word, raw in zip(words, raw_words, strict=True) if word.encode() != raw]
        log.warning(
            f"{name}: escaped bytes that are not UTF-8 in {count(len(escaped), 'word')}, "
            f"such as '{escaped[0]}'."
        )
    if len(set(words)) == len(words):
        return words, None
    first_rows: dict[str, int] = {}
    repeats = [word for row, word in enumerate(words) if first_rows.setdefault(word, row) != row]
    log.warning(
        f"{name}: left out {count(len(repeats), 'duplicate word')}, such as {repeats[0]!r}; "
        "the first vector of each is kept."
    )
    return list(first_rows), np.fromiter(first_rows.values(), np.int64)


def keep_rows(matrix: np.ndarray, kept: np.ndarray | None) -> np.ndarray:
    """`matrix[kept]` for rising row numbers, moved in place."""
    if kept is None:
        return matrix
    for chunk in row_chunks(len(kept), matrix.shape[1]):
        matrix[chunk] = matrix[kept[chunk]]
    return matrix[: len(kept)]


def unspaced(words: list[str]) -> list[str]:
    """The words for a format that has no escaping: white space inside them becomes "_"."""
    if not _SEPARATORS.search("".join(words)):
        return words
    mapped = [_SEPARATORS.sub("_", word) for word in words]
    changes = [(old, new) for old, new in zip(words, mapped, strict=True) if old != new]
    taken = set(words)
    for old, new in changes:
        if new in taken:
            raise NlpkitError(
                f"This format cannot hold the space in {old!r}, and {new!r} is another word. Write an .npz."
            )
        taken.add(new)
    log.warning(
        f"This format cannot hold spaces in words: changed {count(len(changes), 'word')}, "
        f"such as {changes[0][0]!r} to {changes[0][1]!r}."
    )
    return mapped
