"""What terms are made of: words, or characters."""

from collections.abc import Iterator

import numpy as np

from nlpkit.corpus.corpus import Corpus, build_corpus
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import NEWLINE, Strings
from nlpkit.text.scan import Scan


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
