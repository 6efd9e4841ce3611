"""Number and count a corpus's n-grams, on integer ids and within a memory budget.

An n-gram is a pair of shorter ones: its prefix (all but the last word) and its suffix (all but the first).
Each length is therefore counted from the one before. Threads take ranges of prefixes, as many ranges as
the budget asks for, and everything that grows with the corpus is spooled to disk.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.runtime.bits import prefetch
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.key_table import KeyTable
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import Spool, release
from nlpkit.runtime.workers import local_workers

COUNT, DOCUMENTS, _LAST_DOCUMENT = range(3)  # the columns of a tally
_PART_TOKENS = 1 << 19
_AHEAD = 32  # tokens between a prefetch and its use
_CHUNK = 1 << 20  # n-grams handled at a time
_BYTES_PER_POSITION = 130  # of a range being counted, if all its n-grams differ
_SINGLE_RANGE = 1 << 17  # positions that are not worth cutting into ranges


@dataclass(frozen=True)
class Ngrams:
    """Distinct n-grams, numbered by length and then in the order of their words' numbers.

    Every word is a 1-gram, so its number is its id, or its rank if ranks were given.
    """

    starts: list[int]  # those of length n are numbered from starts[n - 1] up to starts[n]
    prefixes: np.ndarray  # int32, the number of the n-gram without its last word; -1 for a word
    suffixes: np.ndarray  # int32, likewise without its first word
    last_words: np.ndarray  # int32
    counts: np.ndarray  # int64
    documents: np.ndarray  # int64, how many documents hold it
    at: list[np.ndarray]  # int32; at[n - 1][i] is the n-gram that begins at token i, or -1

    def words_of(self, numbers: np.ndarray, length: int) -> np.ndarray:
        """A row of word numbers for each of these n-grams, which all have this length."""
        words = np.empty((len(numbers), length), np.int32)
        for place in reversed(range(length)):
            words[:, place], numbers = self.last_words[numbers], self.prefixes[numbers]
        return words

    def chunks(self, shortest: int, longest: int) -> Iterator[slice]:
        """The numbers of the n-grams of these lengths, a memory's worth at a time."""
        end = self.starts[longest]
        for start in range(self.starts[shortest - 1], end, _CHUNK):
            yield slice(start, min(start + _CHUNK, end))
            self.release()

    def release(self) -> None:
        for array in (self.prefixes, self.suffixes, self.last_words, self.counts, self.documents):
            release(array)


def count_ngrams(
    corpus: Corpus,
    longest: int,
    resources: Resources,
    min_count: int = 1,
    min_documents: int = 1,
    ranks: np.ndarray | None = None,
    locate: bool = True,
) -> Ngrams:
    """Count n-grams of up to `longest` words. None spans two documents.

    The minimums drop n-grams of two words and more. `ranks` gives each word id another number
    from 0, or -1 to make the word a gap that no n-gram spans. Without `locate`, `at` lacks the longest.
    """
    spools = [Spool(dtype) for dtype in (np.int32, np.int32, np.int32, np.int64, np.int64)]
    starts = [0]
    at: list[np.ndarray] = []

    def add(*columns: np.ndarray) -> None:
        if len(spools[0]) + len(columns[0]) >= 1 << 31:
            raise NlpkitError("There are over 2^31 distinct n-grams. Use shorter ones, or a higher minimum.")
        for spool, column in zip(spools, columns, strict=True):
            spool.append(column)

    def so_far() -> Ngrams:
        starts.append(len(spools[0]))
        prefixes, suffixes, last_words, counts, documents = (spool.array() for spool in spools)
        return Ngrams(starts, prefixes, suffixes, last_words, counts, documents, at)

    numbers, tallies = _count_words(corpus, ranks)
    none = np.full(len(tallies), -1)
    add(none, none, np.arange(len(tallies)), tallies[:, COUNT], tallies[:, DOCUMENTS])
    at.append(numbers)
    ngrams = so_far()
    for length in range(2, longest + 1):
        bounds, threads = _plan_ranges(ngrams, length - 1, resources)
        is_located = locate or length < longest
        count_range = partial(_count_range, corpus, at[-1], min_count, min_documents, is_located)
        found, cursors = Spool(np.int32), []
        with local_workers(threads) as workers:
            for keys, tallies, numbers in workers.map(count_range, pairwise(bounds.tolist())):
                cursors.append(len(found))
                found.append(np.add(numbers, len(spools[0]), out=numbers, where=numbers >= 0))
                suffixes = keys & 0xFFFFFFFF
                add(keys >> 32, suffixes, ngrams.last_words[suffixes], *tallies.T)
                ngrams.release()
        if is_located:
            at.append(_interleave(corpus, at[-1], bounds, found.array(), np.array(cursors, np.int64)))
        ngrams = so_far()
    return ngrams


def aligned_parts(
    corpus: Corpus, arrays: list[np.ndarray], tokens: int = _PART_TOKENS
) -> Iterator[tuple[list[np.ndarray], np.ndarray]]:
    """`Corpus.parts` for arrays that have an item for each token."""
    start = 0
    for ids, offsets in corpus.parts(tokens):
        yield [array[start : start + len(ids)] for array in arrays], offsets
        start += len(ids)
        for array in arrays:
            release(array)


class Tallies:
    """How often, and in how many documents, each number occurs in consecutive parts of a corpus."""

    def __init__(self, size: int) -> None:
        self.table = np.zeros((size, 3), np.int64)
        self._documents = 0

    def add(self, numbers: np.ndarray, offsets: np.ndarray, size: int = 0) -> None:
        """Count a part. `size` is how many numbers there are by now, if they have grown."""
        if size > len(self.table):
            larger = np.zeros((2 * size, 3), np.int64)
            larger[: len(self.table)] = self.table
            self.table = larger
        _tally(numbers, offsets, self._documents + 1, self.table)
        self._documents += len(offsets) - 1


def _count_words(corpus: Corpus, ranks: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    tallies = Tallies(len(corpus.words) if ranks is None else int(np.count_nonzero(ranks >= 0)))
    ranked = Spool(np.int32)
    for ids, offsets in corpus.parts(_PART_TOKENS):
        if ranks is not None:
            ranked.append(ids := renumbered(ids, ranks))
        tallies.add(ids, offsets)
    return corpus.ids if ranks is None else ranked.array(), tallies.table


def _plan_ranges(ngrams: Ngrams, length: int, resources: Resources) -> tuple[np.ndarray, int]:
    """Cut the prefixes into ranges that occur about equally often. Returns the bounds and the threads."""
    total = sum(int(ngrams.counts[chunk].sum()) for chunk in ngrams.chunks(length, length))
    fitting = max(1, resources.budget // 2 // _BYTES_PER_POSITION)
    # A range costs a pass over the corpus and a table of its size, so each grows as the corpus's root.
    share = min(math.isqrt(total * _SINGLE_RANGE) + 1, fitting)
    threads = min(resources.cores, fitting // share)
    bounds, before = [np.array([ngrams.starts[length - 1], ngrams.starts[length]])], 0
    for chunk in ngrams.chunks(length, length):
        running = before + np.cumsum(ngrams.counts[chunk])
        bounds.append(chunk.start + 1 + np.flatnonzero(np.diff(running // share, prepend=before // share)))
        before = int(running[-1])
    return np.unique(np.concatenate(bounds)), threads


def _count_range(
    corpus: Corpus,
    shorter: np.ndarray,
    min_count: int,
    min_documents: int,
    locate: bool,
    prefixes: tuple[int, int],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sorted keys and tallies of the n-grams with these prefixes, and each occurrence's place in them."""
    table, tallies, occurrences = KeyTable(), Tallies(0), [np.empty(0, np.int32)]
    for (part,), offsets in aligned_parts(corpus, [shorter]):
        numbers = table.number(_pair_keys(part, offsets, *prefixes), add=True)
        tallies.add(numbers, offsets, len(table))
        if locate:
            occurrences.append(numbers)
    keys = table.keys().view(np.int64)
    del table
    totals = tallies.table[: len(keys)]
    kept = np.flatnonzero((totals[:, COUNT] >= min_count) & (totals[:, DOCUMENTS] >= min_documents))
    kept = kept[np.argsort(keys[kept])]
    places = np.full(len(keys), -1, np.int32)
    places[kept] = np.arange(len(kept))
    totals = totals.take(kept, axis=0)[:, :_LAST_DOCUMENT]
    return keys[kept], totals, renumbered(np.concatenate(occurrences), places)


def _interleave(
    corpus: Corpus, shorter: np.ndarray, bounds: np.ndarray, found: np.ndarray, cursors: np.ndarray
) -> np.ndarray:
    """Put the occurrences that each range found back in the order of the text."""
    at = Spool(np.int32)
    for (part,), offsets in aligned_parts(corpus, [shorter]):
        at.append(_draw_in_order(part, offsets, bounds[1:-1].astype(np.int32), found, cursors))
        release(found)
    return at.array()


@kernel
def renumbered(ids: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """`numbers[ids]`, except that -1 stays."""
    result = np.empty(len(ids), np.int32)
    for i in range(len(ids)):
        prefetch(numbers, ids[min(i + _AHEAD, len(ids) - 1)])
        result[i] = numbers[np.uint32(ids[i])] if ids[i] >= 0 else -1
    return result


@kernel
def _tally(numbers: np.ndarray, offsets: np.ndarray, first_document: int, table: np.ndarray) -> None:
    for document in range(len(offsets) - 1):
        for i in range(offsets[document], offsets[document + 1]):
            prefetch(table, 3 * np.int64(numbers[min(i + _AHEAD, len(numbers) - 1)]))
            if numbers[i] >= 0:
                number = np.uint32(numbers[i])
                table[number, COUNT] += 1
                table[number, DOCUMENTS] += table[number, _LAST_DOCUMENT] != first_document + document
                table[number, _LAST_DOCUMENT] = first_document + document


@kernel
def _pair_keys(shorter: np.ndarray, offsets: np.ndarray, low: int, high: int) -> np.ndarray:
    """Prefix and suffix, as one key, wherever low <= prefix < high. `offsets` is rewritten to match."""
    keys = np.empty(len(shorter), np.int64)
    total = start = 0
    for document in range(1, len(offsets)):
        for i in range(start + 1, offsets[document]):
            # Unsigned indices spare the test for negative ones.
            prefix, suffix = np.int64(shorter[np.uint64(i - 1)]), np.int64(shorter[np.uint64(i)])
            keys[np.uint64(total)] = prefix << 32 | suffix
            total += bool((low <= prefix) & (prefix < high) & (suffix >= 0))
        start, offsets[document] = offsets[document], total
    return keys[:total]


@kernel
def _draw_in_order(
    shorter: np.ndarray, offsets: np.ndarray, bounds: np.ndarray, found: np.ndarray, cursors: np.ndarray
) -> np.ndarray:
    """`bounds` are those between the ranges, and `cursors` say how far each range's findings are used."""
    at = np.empty(len(shorter), np.int32)  # first each prefix's range, a bound at a time, which vectorizes
    for i in range(len(at)):
        at[i] = 0
    for bound in bounds:
        for i in range(len(at)):
            at[i] += shorter[i] >= bound
    for document in range(len(offsets) - 1):
        end = offsets[document + 1]
        for i in range(offsets[document], end):
            source, at[i] = np.uint32(at[i]), -1
            if i + 1 < end and shorter[i] >= 0 and shorter[i + 1] >= 0:
                at[i] = found[np.uint64(cursors[source])]
                cursors[source] += 1
    return at
