"""Find the columns of new text's terms, in a fitted vocabulary or by hashing.

The text's tokens are laid end to end, so that every n-gram is a span of bytes and none is ever built.
"""

from collections.abc import Callable

import numpy as np

from nlpkit.corpus.corpus import gap_id
from nlpkit.corpus.ngrams import renumbered
from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.strings import NEWLINE, Strings, as_bytes

# Takes text, starts and ends; gives the int32 column of each span, or -1.
SpanColumns = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
_SPACE = 32
_LOW = np.uint64(0xFFFFFFFF)


class TermFinder:
    """Gives the column of the term at each token, for text whose tokens are ids of `words`."""

    def __init__(self, words: Strings, columns_of: SpanColumns, lengths: range, spaced: bool) -> None:
        self.gap = gap_id(words)
        self._words, self._columns_of, self._lengths, self._spaced = words, columns_of, lengths, spaced
        self._word_columns = columns_of(words.data, words.offsets[:-1], words.offsets[1:] - 1)
        if self.gap >= 0:
            self._word_columns[self.gap] = -1

    def __call__(self, ids: np.ndarray, offsets: np.ndarray) -> list[np.ndarray]:
        """An array for each n-gram length."""
        found = [renumbered(ids, self._word_columns)] if 1 in self._lengths else []
        if self._lengths[-1] == 1:
            return found
        tokens = self._words.take(ids)
        text, edges = tokens.data.copy(), tokens.offsets
        if self._spaced:
            text[edges[1:] - 1] = _SPACE
        else:
            text, edges = text[text != NEWLINE], edges - np.arange(len(edges))
        room = _tokens_ahead(ids, offsets, self.gap)
        for length in self._lengths[len(found) :]:
            first = np.flatnonzero(room >= length)
            found.append(np.full(len(ids), -1, np.int32))
            found[-1][first] = self._columns_of(text, edges[first], edges[first + length] - self._spaced)
        return found


def hash_spans(buckets: int, text: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The columns that scikit-learn's `HashingVectorizer` gives the same terms."""
    return _murmur_buckets(as_bytes(text), starts, ends, buckets)


@kernel
def _tokens_ahead(ids: np.ndarray, offsets: np.ndarray, gap: int) -> np.ndarray:
    """For each token, how many there are from it to the next gap or the document's end."""
    room = np.empty(len(ids), np.int32)
    for document in range(len(offsets) - 1):
        ahead = 0
        for i in range(offsets[document + 1] - 1, offsets[document] - 1, -1):
            room[i] = ahead = 0 if ids[i] == gap else ahead + 1
    return room


@helper
def _times(value: np.uint64, factor: int) -> np.uint64:
    return value * np.uint64(factor) & _LOW


@helper
def _rotated(value: np.uint64, bits: int) -> np.uint64:
    return (value << np.uint64(bits) | value >> np.uint64(32 - bits)) & _LOW


@kernel
def _murmur_buckets(text: np.ndarray, starts: np.ndarray, ends: np.ndarray, buckets: int) -> np.ndarray:
    """The size of the signed 32-bit MurmurHash3 with seed 0, modulo `buckets`."""
    columns = np.empty(len(starts), np.int32)
    for i in range(len(starts)):
        state = np.uint64(0)
        for at in range(starts[i], ends[i], 4):
            size = 4 if at + 4 <= ends[i] else ends[i] - at
            block = np.uint64(0)
            for j in range(size):
                block |= np.uint64(text[at + j]) << np.uint64(8 * j)
            state ^= _times(_rotated(_times(block, 0xCC9E2D51), 15), 0x1B873593)
            if size == 4:
                state = _times(_rotated(state, 13), 5) + np.uint64(0xE6546B64) & _LOW
        state ^= np.uint64(ends[i] - starts[i])
        state = _times(state ^ state >> np.uint64(16), 0x85EBCA6B)
        state = _times(state ^ state >> np.uint64(13), 0xC2B2AE35)
        signed = np.int64(np.int32(state ^ state >> np.uint64(16)))
        columns[i] = abs(signed) % buckets
    return columns
