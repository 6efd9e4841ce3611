"""Collocations: pairs of words that occur together far more often than chance would have it."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from nlpkit.corpus.corpus import Corpus, build_corpus, read_corpus, scan_lines
from nlpkit.corpus.ngrams import count_ngrams
from nlpkit.corpus.phrases_joining import PhraseJoiner
from nlpkit.corpus.phrases_options import PhraseOptions
from nlpkit.io.source import Source
from nlpkit.io.streams import LineError, display_name, read_lines
from nlpkit.runtime.errors import UsageError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import release
from nlpkit.runtime.strings import Strings
from nlpkit.runtime.workers import local_workers
from nlpkit.text.options import TextOptions
from nlpkit.text.rules import is_word
from nlpkit.text.scan import Scan
from nlpkit.text.tokenizer import GAP

_BYTES_PER_PHRASE = 800
_SCORES = re.compile(r"""([,;|])"?\d+"?\1[-\d.,e"]+$""")  # of a list that a spreadsheet saved as CSV


class Phrase(NamedTuple):
    phrase: str
    count: int  # type: ignore[assignment]
    score: float


class LearnedPhrases:
    """A corpus's phrases, best first, and its text with them joined."""

    _join: PhraseJoiner

    def __init__(
        self, source: Source, text: TextOptions, options: PhraseOptions, resources: Resources
    ) -> None:
        self._resources = resources
        self._corpus = read_corpus(source, text, resources, gaps=True)
        found: dict[str, Phrase] = {}
        for number in range(options.passes):
            if number:
                self._corpus = build_corpus(map(self._join, self._parts()), resources)
            pairs = _learn_pairs(self._corpus, options, resources)
            self._join = PhraseJoiner({pair: phrase.phrase for pair, phrase in pairs.items()})
            found = {phrase.phrase: phrase for phrase in pairs.values()} | found
        self.phrases = sorted(found.values(), key=lambda each: (-each.score, -each.count, each.phrase))
        advice = "" if found else " Lower --threshold or --min-count."
        log.info(f"Found {count(len(found), 'phrase')}.{advice}")

    def _parts(self) -> Iterator[Scan]:
        return (Scan(ids, offsets, self._corpus.words) for ids, offsets in self._corpus.parts())

    def joined_text(self) -> Iterator[bytes]:
        with local_workers(self._resources.cores) as workers:
            for block in workers.map(lambda part: _as_text(self._join(part)), self._parts()):
                yield block
                release(self._corpus.ids)


def _as_text(lines: Scan) -> bytes:
    """`Scan.join` leaves out empty words, so the gaps are made empty."""
    data, offsets = lines.words.data, lines.words.offsets
    gaps = np.flatnonzero(data == ord(GAP))
    return lines.join(Strings(np.delete(data, gaps), offsets - np.searchsorted(gaps, offsets)))


def _learn_pairs(
    corpus: Corpus, options: PhraseOptions, resources: Resources
) -> dict[tuple[str, ...], Phrase]:
    frequent = np.flatnonzero(corpus.counts >= options.min_count)
    ids = frequent[list(map(is_word, corpus.words.take(frequent).tolist()))]
    words, ranks = corpus.words.take(ids).tolist(), np.full(len(corpus.words), -1, np.int32)
    ranks[ids] = np.arange(len(ids))
    if not words:
        return {}
    ngrams = count_ngrams(corpus, 2, resources, options.min_count, ranks=ranks)
    word_counts, total = corpus.counts[ids].astype(np.float64), corpus.tokens

    pairs: dict[tuple[str, ...], Phrase] = {}
    for chunk in ngrams.chunks(2, 2):
        firsts, seconds, counts = ngrams.prefixes[chunk], ngrams.last_words[chunk], ngrams.counts[chunk]
        expected = word_counts[firsts] * word_counts[seconds] / total
        if options.scoring == "npmi":
            scores = np.clip(np.log(counts / expected) / np.log(total / counts), -1, 1)
        else:
            scores = (counts - options.min_count) / expected
        kept = scores > options.cutoff
        size = len(pairs) + int(kept.sum())
        resources.require(
            size * _BYTES_PER_PHRASE,
            f"A list of {size:,} phrases and more",
            "raise --threshold or --min-count",
        )
        columns = (column[kept].tolist() for column in (firsts, seconds, counts, scores))
        for first, second, times, score in zip(*columns, strict=True):
            pair: tuple[str, ...] = (words[first], words[second])
            pairs[pair] = Phrase(options.delimiter.join(pair), times, score)
    return pairs


def join_listed(
    source: Source, phrases: Iterable[str], text: TextOptions, options: PhraseOptions, resources: Resources
) -> Iterator[bytes]:
    """Join given phrases, whose words are separated by spaces or the delimiter. This streams."""
    delimiter = options.delimiter
    if options != PhraseOptions(delimiter=delimiter):
        raise UsageError("--apply learns nothing, so --scoring, --threshold and the like cannot go with it.")
    # A learnt list holds finished tokens, and the stem of a stem may differ. So both readings count.
    as_written = text.replace(stem=False, lemmatize=False, remove_stopwords=False, stopwords=None)
    lines = "".join(" ".join(phrase.replace(delimiter, " ").split()) + "\n" for phrase in phrases).encode()
    readings = (scan_lines(each, lines, gaps=True).join().decode().split("\n") for each in (as_written, text))
    listed = {
        tuple(line.split(" ")) for reading in readings for line in reading if " " in line and GAP not in line
    }
    if not listed:
        log.warning("The list holds no phrase of two or more words, so nothing is joined.")
    joiner = PhraseJoiner({words: delimiter.join(words) for words in sorted(listed)})
    return source.map(partial(_join_shard, joiner, text), resources)


def _join_shard(joiner: PhraseJoiner, text: TextOptions, lines: bytes) -> bytes:
    return _as_text(joiner(scan_lines(text, lines, gaps=True)))


def read_phrase_list(path: str | os.PathLike[str]) -> list[str]:
    """The first column of a file with a phrase on each line, such as `--list` writes."""
    phrases = []
    for number, line in enumerate(read_lines(path), 1):
        if line.startswith('{"phrase"'):
            raise LineError(display_name(path), number, "this is JSON. Write the list without --json.")
        phrases.append(_SCORES.sub("", line.partition("\t")[0]).strip('"'))
    return phrases
