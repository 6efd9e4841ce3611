"""The compiled scan: cut lines at ASCII white space, number the distinct pieces, and rewrite them.

This is all the work that is done per token. Anything linguistic is a function of one distinct piece.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nlpkit.runtime.bits import MASK_BYTES, bytes_between, count_ones, trailing_zeros
from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.strings import NEWLINE, Strings, StringTable, as_bytes, copy_bytes, grown

TAB, CARRIAGE_RETURN, SPACE = 9, 13, 32
# Bytes cut at a time. Fewer would suit the cache, but each return from a kernel may wait for the GIL.
_WINDOW = 1 << 20
_ONE = np.uint64(1)


@dataclass(frozen=True)
class Scan:
    """Lines as numbers: line i is `words[j] for j in ids[offsets[i]:offsets[i + 1]]`."""

    ids: np.ndarray  # int32
    offsets: np.ndarray  # int64
    words: Strings  # distinct, in order of first appearance

    def substitute(self, replacements: "Scan") -> "Scan":
        """Replace word j by the words of line j of `replacements`."""
        ids, offsets = _substitute(self.ids, self.offsets, replacements.ids, replacements.offsets)
        return Scan(ids, offsets, replacements.words)

    def join(self, replacements: Strings | None = None) -> bytes:
        """The lines as text, with single spaces between words or their non-empty replacements."""
        words = self.words if replacements is None else replacements
        return _join(self.ids, self.offsets, as_bytes(words.data), words.offsets).tobytes()


def scan(lines: bytes | np.ndarray, window: int = _WINDOW) -> Scan:
    """Scan UTF-8 text in which every line, the last too, ends with a newline."""
    text = as_bytes(lines)
    table = StringTable(min(len(text) // 32, 1 << 17))
    ids = np.empty(len(text) // 2, np.int32)
    offsets = [np.zeros(1, np.int64)]
    room = min(len(text), window) + 2 * MASK_BYTES
    edges, line_ends = np.empty((2, room // 2), np.int64), np.empty(room, np.int64)
    position = total = 0
    while position < len(text):
        end, pieces, line_count = _cut(text, position, window, edges, line_ends)
        starts, ends = edges[0, :pieces], edges[1, :pieces]
        ids[total : total + pieces] = table.number_spans(text[position:end], starts, ends)
        offsets.append(line_ends[:line_count] + total)
        position, total = end, total + pieces
    return Scan(ids[:total], np.concatenate(offsets), table.strings())


class Memo:
    """Remembers what a function of many strings gave for each, within a size limit. Threads may share it."""

    def __init__(self, function: Callable[[Strings], Strings], limit: int = 1_500_000) -> None:
        self._function = function
        self._limit = limit
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._seen = StringTable()
        self._data = np.empty(0, np.uint8)
        self._offsets = np.zeros(1, np.int64)

    def __call__(self, strings: Strings) -> Strings:
        with self._lock:
            if len(self._seen) > self._limit or self._offsets[len(self._seen)] > 32 * self._limit:
                self._forget()
            known = len(self._seen)
            try:
                numbers = self._seen.add(strings)
                if len(self._seen) > known:
                    self._append(known, self._function(self._seen.strings(known)))
            except BaseException:
                self._forget()
                raise
            results = Strings(self._data, self._offsets)
        return results.take(numbers)

    def _append(self, known: int, results: Strings) -> None:
        if known + len(results) != len(self._seen):
            raise AssertionError("a memoised function must give one line for each string")
        start = self._offsets[known]
        end = start + len(results.data)
        if end > len(self._data):
            self._data = grown(self._data[:start], 2 * end)
        if len(self._seen) >= len(self._offsets):
            self._offsets = grown(self._offsets[: known + 1], 2 * len(self._seen) + 1)
        self._data[start:end] = results.data
        self._offsets[known : len(self._seen) + 1] = results.offsets + start


@helper
def _masks(text: np.ndarray, at: int) -> tuple[np.uint64, np.uint64]:
    """Which of 64 bytes are white space, and which are newlines. Past the end, all is white space."""
    if at + MASK_BYTES <= len(text):
        blank = bytes_between(text, at, TAB, CARRIAGE_RETURN) | bytes_between(text, at, SPACE, SPACE)
        return blank, bytes_between(text, at, NEWLINE, NEWLINE)
    blank, newlines = ~np.uint64(0), np.uint64(0)
    for i in range(len(text) - at):
        byte = text[at + i]
        blank ^= np.uint64(byte != SPACE and not TAB <= byte <= CARRIAGE_RETURN) << np.uint64(i)
        newlines |= np.uint64(byte == NEWLINE) << np.uint64(i)
    return blank, newlines


@kernel
def _cut(
    text: np.ndarray, start: int, window: int, edges: np.ndarray, line_ends: np.ndarray
) -> tuple[int, int, int]:
    """Find the pieces in about a window of text, stopping between two pieces.

    `edges` gets a row of starts and a row of ends, from `start`, and `line_ends` the number of pieces
    before each newline. Returns where it stopped, and the numbers of pieces and lines.
    """
    at, edge_count, line_count = start, 0, 0
    after_blank = _ONE
    while at < len(text) and (at < start + window or edge_count == 1):
        blank, newlines = _masks(text, at)
        changes = blank ^ (blank << _ONE | after_blank)
        after_blank = blank >> np.uint64(63)
        while newlines:
            edges_so_far = edge_count + count_ones(changes & (newlines ^ (newlines - _ONE)))
            line_ends[line_count] = edges_so_far // 2
            line_count += 1
            newlines &= newlines - _ONE
        while changes:
            edges[edge_count & 1, edge_count >> 1] = at - start + trailing_zeros(changes)
            edge_count += 1
            changes &= changes - _ONE
        at += MASK_BYTES
    if edge_count % 2 and at < len(text):
        at = start + edges[0, edge_count >> 1]
    return at, edge_count // 2, line_count


@helper
def _total_length(ids: np.ndarray, offsets: np.ndarray) -> int:
    total = 0
    for word in ids:
        total += offsets[word + 1] - offsets[word]
    return total


@kernel
def _substitute(
    ids: np.ndarray, offsets: np.ndarray, new_ids: np.ndarray, new_offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    result = np.empty(_total_length(ids, new_offsets), np.int32)
    result_offsets = np.empty(len(offsets), np.int64)
    result_offsets[0] = at = 0
    for line in range(len(offsets) - 1):
        for i in range(offsets[line], offsets[line + 1]):
            for j in range(new_offsets[ids[i]], new_offsets[ids[i] + 1]):
                result[at] = new_ids[j]
                at += 1
        result_offsets[line + 1] = at
    return result, result_offsets


@kernel
def _join(ids: np.ndarray, offsets: np.ndarray, data: np.ndarray, word_offsets: np.ndarray) -> np.ndarray:
    text = np.empty(_total_length(ids, word_offsets) + len(offsets), np.uint8)
    at = 0
    for line in range(len(offsets) - 1):
        line_start = at
        for i in range(offsets[line], offsets[line + 1]):
            start = word_offsets[ids[i]]
            length = word_offsets[ids[i] + 1] - start - 1
            copy_bytes(data, start, length, text, at)
            text[at + length] = SPACE
            at += length + (length > 0)
        at -= at > line_start  # the last space
        text[at] = NEWLINE
        at += 1
    return text[:at]
