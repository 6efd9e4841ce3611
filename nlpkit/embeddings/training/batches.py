"""Everything random about an epoch of Word2Vec or fastText: order, subsampling, windows and noise words.

The corpus is cut into equal chunks, whatever its lines, and the chunks are shuffled. A chunk takes
context from its neighbours, so every window of a document is trained, however long the document is.

Word2vec shrinks each window at random, so that words at distance d meet with a chance of
(window + 1 - d) / window. Spans of window + 1 words that start every `window` words, from a random
place, give the same chances if all the pairs in a span are trained. That makes larger matrix products.
"""

from typing import NamedTuple

import numpy as np

from nlpkit.corpus.corpus import Corpus
from nlpkit.embeddings.training.passes import BLOCK
from nlpkit.runtime.bits import prefetch
from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.random import random_below, random_bits

MIN_CHUNK_TOKENS = 256
MAX_CHUNKS = 1 << 20
_MAX_SKIPPED = 200  # for each context word; bounds the search for context under extreme subsampling
_ALWAYS = 1 << 32
_LOW_HALF = np.uint64(_ALWAYS - 1)


class Batch(NamedTuple):
    """Word t is predicted from the `left[t]` words before it and the `right[t]` words after it.

    In a batch of spans, `left` is all 0, and a span is word t with the `right[t]` words after it.
    """

    words: np.ndarray  # int32
    left: np.ndarray  # int16; with `right`, 0 for a word that only serves as context
    right: np.ndarray
    noise: np.ndarray  # int32; word t's k-th noise word is noise[t + k * stride]
    stride: int
    spans: bool

    def renumbered(self, numbers: np.ndarray) -> "Batch":
        return self._replace(words=numbers.take(self.words), noise=numbers.take(self.noise))


class Sampler:
    def __init__(
        self, corpus: Corpus, window: int, sample: float, negative: int, power: float, spans: bool
    ) -> None:
        self.corpus, self.window, self.negative, self.spans = corpus, window, negative, spans
        self.chunk_tokens = max(MIN_CHUNK_TOKENS, -(-len(corpus.ids) // MAX_CHUNKS))
        self.chunk_starts = np.arange(0, len(corpus.ids), self.chunk_tokens)
        shares, weights = keep_shares(corpus.counts, sample), corpus.counts.astype(np.float64) ** power
        self.kept_counts, self.noise_shares = shares * corpus.counts, weights / weights.sum()
        # Only frequent words are thinned out. One entry for all the rest keeps the table in the cache.
        self.keep = (shares[: np.count_nonzero(shares < 1) + 1] * _ALWAYS).astype(np.uint64)
        self.alias_table = _alias_table(weights / weights.mean())

    def batch(self, starts: np.ndarray, key: np.uint64) -> Batch:
        """The chunks that begin at `starts`. `key` is the epoch's: neighbouring chunks must agree."""
        ids, offsets = self.corpus.ids, self.corpus.offsets
        capacity = len(starts) * (self.chunk_tokens + 2 * self.window) + 1
        words, (left, right) = np.empty(capacity, np.int32), np.zeros((2, capacity), np.int16)
        documents = np.searchsorted(offsets, starts, "right") - 1
        size = _plan(
            ids,
            offsets,
            starts,
            documents,
            self.chunk_tokens,
            self.keep,
            self.window,
            self.spans,
            key,
            words,
            left,
            right,
        )
        # Each noise word serves several steps, so it is fetched from memory once. Neighbouring windows
        # are too alike to share their noise.
        stride, predicted = (1, self.window) if self.spans else (2 * self.window + 1, 1)
        overhang = (self.negative * predicted + BLOCK) * stride + predicted
        noise = np.empty(size + overhang if self.negative else 0, np.int32)
        _draw(self.alias_table, key, starts[0], noise)
        return Batch(words[:size], left[:size], right[:size], noise, stride, self.spans)


def keep_shares(counts: np.ndarray, sample: float) -> np.ndarray:
    """Each word's chance to survive subsampling, by word2vec's formula."""
    ratio = sample * counts.sum() / counts
    return np.minimum(np.sqrt(ratio) + ratio, 1.0) if sample else np.ones(len(counts))


@helper
def _is_kept(ids: np.ndarray, position: int, keep: np.ndarray, key: np.uint64) -> bool:
    entry = min(np.uint64(ids[np.uint64(position)]), np.uint64(len(keep) - 1))
    return random_bits(key, position) & _LOW_HALF < keep[entry]


@helper
def _context_edge(
    ids: np.ndarray, position: int, limit: int, step: int, keep: np.ndarray, window: int, key: np.uint64
) -> int:
    """Walk from `position` towards `limit` until a window of kept words has been passed."""
    found = 0
    for _ in range(_MAX_SKIPPED * window):
        if position == limit or found == window:
            break
        found += _is_kept(ids, position, keep, key)
        position += step
    return position


@helper
def _append_kept(
    ids: np.ndarray, start: int, end: int, keep: np.ndarray, key: np.uint64, words: np.ndarray, size: int
) -> int:
    for position in range(start, end):
        words[np.uint64(size)] = ids[np.uint64(position)]
        size += _is_kept(ids, position, keep, key)  # a branch here would be mispredicted all the time
    return size


@kernel
def _plan(
    ids: np.ndarray,
    offsets: np.ndarray,
    starts: np.ndarray,
    documents: np.ndarray,
    chunk_tokens: int,
    keep: np.ndarray,
    window: int,
    spans: bool,
    key: np.uint64,
    words: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
) -> int:
    size = 0
    for chunk in range(len(starts)):
        if chunk + 1 < len(starts):
            for position in range(starts[chunk + 1] - 16, starts[chunk + 1] + chunk_tokens + 16, 16):
                prefetch(ids, position)
        start, document = starts[chunk], documents[chunk]
        chunk_end = min(start + chunk_tokens, len(ids))
        while start < chunk_end:
            end = min(chunk_end, offsets[document + 1])
            behind = 1 if spans else window
            before = _context_edge(ids, start - 1, offsets[document] - 1, -1, keep, behind, key) + 1
            after = _context_edge(ids, end, offsets[document + 1], 1, keep, window, key)
            first = size
            first_centre = _append_kept(ids, before, start, keep, key, words, first)
            centres_end = _append_kept(ids, start, end, keep, key, words, first_centre)
            size = _append_kept(ids, end, after, keep, key, words, centres_end)
            if spans:
                phase = random_below(random_bits(key, start), window)
                if first == first_centre < centres_end:  # the document begins within a span
                    right[first] = min(phase, size - 1 - first)
                for t in range(first_centre + phase, centres_end, window):
                    right[t] = min(window, size - 1 - t)
            else:
                for t in range(first_centre, centres_end):
                    reach = 1 + random_below(random_bits(key, start + t - first_centre), window)
                    left[t], right[t] = min(reach, t - first), min(reach, size - 1 - t)
            start, document = end, document + 1
    return size


@kernel
def _alias_table(shares: np.ndarray) -> np.ndarray:
    """Walker's alias table for weights whose mean is 1, which it uses up.

    An entry's low half is the chance of its own word, out of 2^32; its high half is the other word.
    """
    table = np.empty(len(shares), np.uint64)
    light = np.empty(len(shares), np.int64)
    light_count = 0
    for word in range(len(shares)):
        table[word] = word << 32  # for whichever words rounding leaves over
        light[light_count] = word
        light_count += shares[word] < 1
    for heavy in range(len(shares)):
        while shares[heavy] >= 1 and light_count:
            word = light[light_count - 1]
            table[word] = heavy << 32 | int(shares[word] * _ALWAYS)
            shares[heavy] -= 1 - shares[word]
            light[light_count - 1] = heavy
            light_count -= shares[heavy] >= 1
    return table


@kernel
def _draw(alias_table: np.ndarray, key: np.uint64, stream: int, noise: np.ndarray) -> None:
    key = random_bits(~key, stream)
    for i in range(len(noise)):
        bits = random_bits(key, i)
        word = random_below(bits, len(alias_table))
        entry = alias_table[word]
        other = np.int64(entry >> np.uint64(32))
        noise[i] = other + (word - other) * (bits & _LOW_HALF < entry & _LOW_HALF)
