"""Millions of strings without a Python object for each: a packed list, and a table that numbers them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nlpkit.runtime.bits import load_word, prefetch, store_word
from nlpkit.runtime.jit import helper, kernel

NEWLINE = 10
_SHORT = 15  # a string of up to this many bytes is its own key
_LONG_MARK = np.uint64(0xFF << 56)
_MIX_A, _MIX_B = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_BATCH = 64  # keys hashed ahead, so that their cache misses overlap


def as_bytes(text: bytes | np.ndarray) -> np.ndarray:
    """Text as a read-only uint8 array: one type for every kernel, so each compiles once."""
    array = np.frombuffer(text, np.uint8)
    array.flags.writeable = False
    return array


@dataclass(frozen=True)
class Strings:
    """UTF-8 strings, each followed by a newline, which none of them holds."""

    data: np.ndarray  # read-only uint8
    offsets: np.ndarray  # int64; string i and its newline are data[offsets[i]:offsets[i + 1]]

    @classmethod
    def from_lines(cls, lines: bytes | np.ndarray) -> "Strings":
        data = as_bytes(lines)
        return cls(data, np.concatenate([[0], np.flatnonzero(data == NEWLINE) + 1]))

    @classmethod
    def from_list(cls, strings: Iterable[str]) -> "Strings":
        return cls.from_lines("\n".join([*strings, ""]).encode())

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.data[self.offsets[index] : self.offsets[index + 1] - 1].tobytes().decode()

    def tolist(self) -> list[str]:
        return str(self.data.data, "utf-8").split("\n")[:-1]

    def take(self, indices: np.ndarray) -> "Strings":
        starts = self.offsets[indices]
        ends = self.offsets[1:][indices] - 1
        offsets = np.concatenate([[0], np.cumsum(ends - starts + 1)])
        data = np.empty(offsets[-1], np.uint8)
        _pack(as_bytes(self.data), starts, ends, data)
        return Strings(as_bytes(data), offsets)


class StringTable:
    """Numbers distinct strings from 0, in order of first appearance. One thread may use it at a time."""

    def __init__(self, expected: int = 0) -> None:
        self._size = 0
        self._data = np.empty(0, np.uint8)
        self._offsets = np.zeros(1, np.int64)
        self._keys = np.empty(0, np.uint64)  # two words a string
        self._slots = np.empty(0, np.int32)  # open addressing; a string's number, or -1
        self._reserve(max(expected, 2 * _BATCH))

    def __len__(self) -> int:
        return self._size

    @property
    def nbytes(self) -> int:
        return self._data.nbytes + self._offsets.nbytes + self._keys.nbytes + self._slots.nbytes

    def strings(self, first: int = 0) -> Strings:
        """The strings numbered from `first` on. Later additions leave the result valid."""
        offsets = self._offsets[first : self._size + 1]
        return Strings(as_bytes(self._data[offsets[0] : offsets[-1]]), offsets - offsets[0])

    def add(self, strings: Strings) -> np.ndarray:
        return self.number_spans(strings.data, strings.offsets[:-1], strings.offsets[1:] - 1)

    def find(self, strings: Strings) -> np.ndarray:
        """The strings' numbers; -1 for those not in the table."""
        return self.number_spans(strings.data, strings.offsets[:-1], strings.offsets[1:] - 1, add=False)

    def number_spans(
        self, text: np.ndarray, starts: np.ndarray, ends: np.ndarray, add: bool = True
    ) -> np.ndarray:
        """The int32 number of each `text[start:end]`. The spans must not overlap."""
        numbers = np.empty(len(starts), np.int32)
        used = int(self._offsets[self._size])
        if add and used + len(text) + len(starts) > len(self._data):
            self._data = grown(self._data[:used], 2 * used + len(text) + len(starts))
        done = 0
        while True:
            table = (self._slots, self._keys, self._data, self._offsets)
            done, self._size = _number(as_bytes(text), starts, ends, numbers, done, add, self._size, *table)
            if done == len(starts):
                return numbers
            self._reserve(len(self._slots))

    def _reserve(self, size: int) -> None:
        capacity = 1 << (size - 1).bit_length()
        self._offsets = grown(self._offsets[: self._size + 1], capacity + 1)
        self._keys = grown(self._keys[: 2 * self._size], 2 * capacity)
        self._slots = np.full(2 * capacity, -1, np.int32)
        _rehash(self._keys, self._size, self._slots)


def grown(array: np.ndarray, size: int) -> np.ndarray:
    """A longer copy. The added part takes no memory until it is written."""
    larger = np.empty(size, array.dtype)
    larger[: len(array)] = array
    return larger


@helper
def copy_bytes(source: np.ndarray, start: int, length: int, target: np.ndarray, at: int) -> None:
    """Copy a short run of bytes. Up to 16 bytes after it in `target` may be overwritten."""
    if length <= 16 and start + 16 <= len(source) and at + 16 <= len(target):
        store_word(target, at, load_word(source, start))
        store_word(target, at + 8, load_word(source, start + 8))
    else:
        for i in range(length):
            target[at + i] = source[start + i]


@kernel
def _pack(text: np.ndarray, starts: np.ndarray, ends: np.ndarray, packed: np.ndarray) -> None:
    at = 0
    for i in range(len(starts)):
        length = ends[i] - starts[i]
        copy_bytes(text, starts[i], length, packed, at)
        packed[at + length] = NEWLINE
        at += length + 1


@helper
def _load_bytes(text: np.ndarray, start: int, length: int) -> np.uint64:
    """Up to eight bytes as a word, padded with zeros."""
    if start + 8 <= len(text):
        half = np.uint64(4 * length)  # two shifts, because one of 64 bits is undefined
        return load_word(text, start) & ~(~np.uint64(0) << half << half)
    word = np.uint64(0)
    for i in range(length):
        word |= np.uint64(text[start + i]) << np.uint64(8 * i)
    return word


@helper
def _mix(low: np.uint64, high: np.uint64) -> np.uint64:
    mixed = (low * _MIX_A) ^ high
    mixed = (mixed ^ (mixed >> np.uint64(32))) * _MIX_B
    return mixed ^ (mixed >> np.uint64(32))


@helper
def _key(text: np.ndarray, start: int, length: int) -> tuple[np.uint64, np.uint64]:
    """A short string's bytes and length; a long one's hash and length."""
    if length <= _SHORT:
        first = length if length < 8 else 8
        high = _load_bytes(text, start + 8, length - first) | np.uint64(length << 56)
        return _load_bytes(text, start, first), high
    digest = load_word(text, start + length - 8)
    for at in range(start, start + length - 8, 8):
        digest = _mix(digest, load_word(text, at))
    return digest, _LONG_MARK | np.uint64(length)


@helper
def _same_long(text: np.ndarray, start: int, length: int, data: np.ndarray, at: int) -> bool:
    difference = load_word(text, start + length - 8) ^ load_word(data, at + length - 8)
    for i in range(0, length - 8, 8):
        difference |= load_word(text, start + i) ^ load_word(data, at + i)
    return difference == 0


@kernel
def _number(
    text: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    numbers: np.ndarray,
    done: int,
    add: bool,
    size: int,
    slots: np.ndarray,
    keys: np.ndarray,
    data: np.ndarray,
    offsets: np.ndarray,
) -> tuple[int, int]:
    """Number spans from `done` on, until the table is full. Returns the new `done` and `size`."""
    wrap = np.uint64(len(slots) - 1)
    ahead = np.empty((_BATCH, 3), np.uint64)
    while done < len(starts) and not (add and size + _BATCH >= len(offsets)):
        batch = len(starts) - done if len(starts) - done < _BATCH else _BATCH
        for i in range(batch):
            low, high = _key(text, starts[done + i], ends[done + i] - starts[done + i])
            slot = _mix(low, high) & wrap
            ahead[i, 0], ahead[i, 1], ahead[i, 2] = low, high, slot
            prefetch(slots, slot)
        for i in range(batch):
            prefetch(keys, 2 * slots[ahead[i, 2]])
        for i in range(batch):
            low, high, slot = ahead[i, 0], ahead[i, 1], ahead[i, 2]
            start, length = starts[done + i], ends[done + i] - starts[done + i]
            while True:
                number = np.int64(slots[slot])
                if number < 0:
                    break
                same_key = keys[2 * number] == low and keys[2 * number + 1] == high
                if same_key and (length <= _SHORT or _same_long(text, start, length, data, offsets[number])):
                    break
                slot = (slot + np.uint64(1)) & wrap
            if number < 0 and add:
                slots[slot] = number = size
                keys[2 * size], keys[2 * size + 1] = low, high
                copy_bytes(text, start, length, data, offsets[size])
                data[offsets[size] + length] = NEWLINE
                offsets[size + 1] = offsets[size] + length + 1
                size += 1
            numbers[done + i] = number
        done += batch
    return done, size


@kernel
def _rehash(keys: np.ndarray, size: int, slots: np.ndarray) -> None:
    wrap = np.uint64(len(slots) - 1)
    for number in range(size):
        slot = _mix(keys[2 * number], keys[2 * number + 1]) & wrap
        while slots[slot] >= 0:
            slot = (slot + np.uint64(1)) & wrap
        slots[slot] = number
