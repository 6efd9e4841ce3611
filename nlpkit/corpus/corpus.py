"""The one corpus form: flat token ids, document offsets and a frequency-ranked vocabulary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from nlpkit.io.source import Source
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import Spool, release
from nlpkit.runtime.strings import Strings, StringTable
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Scan
from nlpkit.text.tokenizer import GAP, tokenizer_for

PART_TOKENS = 1 << 21


@dataclass(frozen=True)
class Corpus:
    """Document i is `ids[offsets[i]:offsets[i + 1]]`. Both arrays are memory-mapped."""

    ids: np.ndarray  # int32; id 0 is the most frequent word, and ties keep their order of appearance
    offsets: np.ndarray  # int64
    words: Strings
    counts: np.ndarray  # int64, by id

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def tokens(self) -> int:
        """How many there are, without gaps."""
        gap = gap_id(self.words)
        return len(self.ids) - (int(self.counts[gap]) if gap >= 0 else 0)

    def require_words(self, name: str) -> None:
        if not self.tokens:
            cause = "the text options leave none, or its documents are blank" if len(self) else "it is empty"
            raise NlpkitError(f"There are no words in {name}: {cause}.")

    def parts(self, tokens: int = PART_TOKENS) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Runs of whole documents, of about this many tokens, as ids and offsets from 0.

        The pages of earlier parts are let go, so a pass takes little memory.
        """
        first = 0
        while first < len(self):
            last = int(np.searchsorted(self.offsets, self.offsets[first] + tokens, "right")) - 1
            last = min(max(last, first + 1), first + tokens)
            offsets = self.offsets[first : last + 1]
            yield self.ids[offsets[0] : offsets[-1]], offsets - offsets[0]
            release(self.ids)
            release(self.offsets)
            first = last

    def most_frequent(self, size: int) -> "Corpus":
        """The same documents with only the `size` most frequent words."""
        ids, offsets = Spool(np.int32), Spool(np.int64)
        offsets.append(np.zeros(1))
        for part_ids, part_offsets in self.parts():
            kept = _keep_below(part_ids, part_offsets, size)
            offsets.append(part_offsets[1:] + len(ids))
            ids.append(kept)
        return Corpus(
            ids.array(), offsets.array(), self.words.take(np.arange(size)), self.counts[:size].copy()
        )


def scan_lines(options: TextOptions, lines: bytes, gaps: bool = False) -> Scan:
    """The shard routine of every command that counts tokens.

    With `gaps`, the word `GAP` stands for each token that the options drop.
    """
    tokenizer = tokenizer_for(options)
    return tokenizer.scan_with_gaps(lines) if gaps else tokenizer.scan(lines)


def gap_id(words: Strings) -> int:
    """The number of `GAP` among the words, or -1."""
    found = np.flatnonzero(words.data[words.offsets[:-1]] == ord(GAP))
    return int(found[0]) if len(found) else -1


def read_corpus(
    source: Source, options: TextOptions, resources: Resources, gaps: bool = False, may_be_blank: bool = False
) -> Corpus:
    """Tokenize the source. The result does not depend on the resources.

    There must be documents, and words unless `may_be_blank`.
    """
    corpus = build_corpus(source.map(partial(scan_lines, options, gaps=gaps), resources), resources)
    if not (may_be_blank and len(corpus)):
        corpus.require_words(source.name)
    return corpus


def build_corpus(scans: Iterable[Scan], resources: Resources) -> Corpus:
    """Merge the scans of consecutive shards."""
    vocabulary, counts = StringTable(), np.zeros(0, np.int64)
    ids, offsets = Spool(np.int32), Spool(np.int64)
    offsets.append(np.zeros(1))
    for scan in scans:
        numbers = vocabulary.add(scan.words)
        if len(vocabulary) > len(counts):
            what = f"A vocabulary of {len(vocabulary):,} words and more"
            resources.require(2 * vocabulary.nbytes, what, "clean the text of URLs, numbers and the like")
            counts = np.pad(counts, (0, 2 * len(vocabulary) - len(counts)))
        _renumber(scan.ids, numbers, counts)
        offsets.append(scan.offsets[1:] + len(ids))
        ids.append(scan.ids)

    order = np.argsort(-counts[: len(vocabulary)], kind="stable")
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order))
    corpus = Corpus(
        ids.array(), offsets.array(), vocabulary.strings().take(order), np.zeros(len(order), np.int64)
    )
    for part, _ in corpus.parts():
        _renumber(part, ranks, corpus.counts)
    return corpus


@kernel
def _renumber(ids: np.ndarray, numbers: np.ndarray, counts: np.ndarray) -> None:
    for i in range(len(ids)):
        ids[i] = number = numbers[ids[i]]
        counts[number] += 1


@kernel
def _keep_below(ids: np.ndarray, offsets: np.ndarray, size: int) -> np.ndarray:
    """The ids below `size`. `offsets` is rewritten to match."""
    kept = np.empty(len(ids), np.int32)
    total = start = 0
    for document in range(1, len(offsets)):
        for i in range(start, offsets[document]):
            kept[total] = ids[i]
            total += ids[i] < size
        start, offsets[document] = offsets[document], total
    return kept[:total]
