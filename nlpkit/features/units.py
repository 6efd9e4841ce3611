"""What terms are made of: words, words with gaps where some were dropped, or characters."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from nlpkit.corpus.corpus import Corpus, build_corpus, read_corpus
from nlpkit.io.source import Source
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import NEWLINE, Strings
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Scan
from nlpkit.text.tokenizer import GAP, tokenizer_for


def scan_words(text: TextOptions, gaps: bool, lines: bytes) -> Scan:
    """The lines' tokens. With `gaps`, the word `GAP` stands for each token that the options drop."""
    return tokenizer_for(text).scan_with_gaps(lines) if gaps else tokenizer_for(text).scan(lines)


def read_words(
    source: Source, text: TextOptions, gaps: bool, resources: Resources, may_be_blank: bool = False
) -> Corpus:
    """`read_corpus`, with gaps on request. There must be documents, and words unless `may_be_blank`."""
    if not (gaps or may_be_blank):
        return read_corpus(source, text, resources)
    corpus = build_corpus(source.map(partial(scan_words, text, gaps), resources), resources)
    if not len(corpus):
        raise NlpkitError(f"There are no documents in {source.name}: it is empty.")
    if len(corpus.words) == (gap_id(corpus.words) >= 0) and not may_be_blank:
        raise NlpkitError(f"There are no words in {source.name}, or the text options leave none.")
    return corpus


def gap_id(words: Strings) -> int:
    """The number of `GAP` among the words, or -1."""
    single = np.flatnonzero(np.diff(words.offsets) == 2)
    found = single[words.data[words.offsets[single]] == ord(GAP)]
    return int(found[0]) if len(found) else -1


def document_lengths(ids: np.ndarray, offsets: np.ndarray, gap: int) -> np.ndarray:
    lengths = np.diff(offsets)
    return lengths if gap < 0 else lengths - np.diff(np.searchsorted(np.flatnonzero(ids == gap), offsets))


def characters(words: Scan) -> Scan:
    """The same lines as characters, with one space between words."""
    points = np.frombuffer(words.join().decode().encode("utf-32-le"), np.uint32)
    line_ends = np.flatnonzero(points == NEWLINE)
    points = points[points != NEWLINE]
    present = np.bincount(points) > 0
    ids = (np.cumsum(present, dtype=np.int32) - 1)[points]
    offsets = np.concatenate([[0], line_ends - np.arange(len(line_ends))])
    return Scan(ids, offsets, Strings.from_list(map(chr, np.flatnonzero(present).tolist())))


def _character_parts(corpus: Corpus) -> Iterator[Scan]:
    return (characters(Scan(ids, offsets, corpus.words)) for ids, offsets in corpus.parts(1 << 18))


def character_corpus(corpus: Corpus, resources: Resources) -> Corpus:
    return build_corpus(_character_parts(corpus), resources)


def characters_in(corpus: Corpus) -> np.ndarray:
    """Each document's number of characters."""
    return np.concatenate([np.diff(part.offsets) for part in _character_parts(corpus)])
