"""fastText's character n-grams and their hash, bit for bit."""

import numpy as np

from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.strings import Strings, as_bytes

_FNV_OFFSET, _FNV_PRIME = 2166136261, 16777619
_OPEN, _CLOSE = ord("<"), ord(">")
_END_OF_LINE = tuple(b"</s>")


def ngram_buckets(
    words: Strings, min_n: int, max_n: int, buckets: int, split_end: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The int32 bucket of each n-gram of each word, in fastText's order, and int64 offsets by word.

    The end-of-line token "</s>" has no n-grams, unless `split_end` asks for the oldest models' rule.
    """
    data, starts = as_bytes(words.data), np.array(words.offsets, np.int64)
    offsets = np.zeros(len(words) + 1, np.int64)
    if buckets < 1:
        return np.empty(0, np.int32), offsets
    _hash_ngrams(data, starts, min_n, max_n, buckets, split_end, offsets, np.empty(0, np.int32))
    numbers = np.empty(offsets[-1], np.int32)
    _hash_ngrams(data, starts, min_n, max_n, buckets, split_end, offsets, numbers)
    return numbers, offsets


@helper
def _wrapped(data: np.ndarray, start: int, size: int, at: int) -> int | np.int64:
    """Byte `at` of "<word>", which is `size` bytes long."""
    return _OPEN if at == 0 else _CLOSE if at == size - 1 else np.int64(data[start + at - 1])


@helper
def _continues_character(byte: int) -> bool:
    return byte & 0xC0 == 0x80


@kernel
def _hash_ngrams(
    data: np.ndarray,
    starts: np.ndarray,
    min_n: int,
    max_n: int,
    buckets: int,
    split_end: bool,
    offsets: np.ndarray,
    numbers: np.ndarray,
) -> None:
    """Fill `offsets`, and `numbers` too unless it is empty."""
    total = 0
    for word in range(len(starts) - 1):
        start = starts[word]
        size = starts[word + 1] - start + 1
        if size == 6 and (data[start], data[start + 1], data[start + 2], data[start + 3]) == _END_OF_LINE:
            size = size if split_end else 0
        for first in range(size):
            if _continues_character(_wrapped(data, start, size, first)):
                continue
            digest, characters = _FNV_OFFSET, 0
            for at in range(first, size):
                # fastText reads bytes as signed chars.
                byte = _wrapped(data, start, size, at)
                digest = (digest ^ (byte - 256 * (byte > 127))) * _FNV_PRIME & 0xFFFFFFFF
                if at + 1 < size and _continues_character(_wrapped(data, start, size, at + 1)):
                    continue
                characters += 1
                if characters > max_n:
                    break
                lone_bracket = characters == 1 and (first == 0 or at == size - 1)
                if characters >= min_n and not lone_bracket:
                    if len(numbers):
                        numbers[total] = digest % buckets
                    total += 1
        offsets[word + 1] = total
