"""Tagged sentences as numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np

from nlpkit.io.conll import Sentence
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.strings import Strings, StringTable
from nlpkit.text.scan import Scan

_RUN_TOKENS = 4096  # few enough that their features stay in the processor's cache


@dataclass(frozen=True)
class TaggedSentences:
    text: Scan
    tags: np.ndarray  # int32, for each token
    tag_names: list[str]  # sorted

    @classmethod
    def collect(cls, sentences: Iterable[Sentence]) -> "TaggedSentences":
        pairs = list(sentences)
        names = sorted({tag for _, tags in pairs for tag in tags})
        numbers = {name: number for number, name in enumerate(names)}
        tags = np.array([numbers[tag] for _, tags in pairs for tag in tags], np.int32)
        return cls(number_words([words for words, _ in pairs]), tags, names)


def checked_sentences(pairs: Iterable[Any]) -> Iterator[Sentence]:
    """A Python caller's pairs of words and tags, without the empty ones."""
    for number, pair in enumerate(pairs, 1):
        is_pair = len(pair) == 2 and not isinstance(pair[0], str) and len(pair[0]) == len(pair[1])
        if not (is_pair and all(isinstance(each, str) and each.strip() for each in chain(*pair))):
            raise NlpkitError(f"Sentence {number:,} is not a list of words and a list of as many tags.")
        if len(pair[0]):
            yield list(pair[0]), [" ".join(tag.split()) for tag in pair[1]]


def number_words(sentences: list[list[str]]) -> Scan:
    """Like `scan`, for words that are already apart and may hold spaces."""
    table = StringTable()
    ids = table.add(Strings.from_list(word.replace("\n", " ") for words in sentences for word in words))
    return Scan(ids, np.cumsum([0, *map(len, sentences)]), table.strings())


def cut_sentences(offsets: np.ndarray, longest: int) -> np.ndarray:
    """The offsets of sentences that have tokens, with longer ones cut into pieces."""
    too_long = np.flatnonzero(np.diff(offsets) > longest)
    cuts = (np.arange(offsets[i], offsets[i + 1], longest) for i in too_long)
    return np.unique(np.concatenate([offsets, *cuts]))


def runs(offsets: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Short runs of sentences: their tokens, and their offsets from 0."""
    offsets = cut_sentences(offsets, _RUN_TOKENS)
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], _RUN_TOKENS)).tolist()
    for first, last in pairwise([*cuts, len(offsets) - 1]):
        if first < last:
            yield slice(offsets[first], offsets[last]), offsets[first : last + 1] - offsets[first]
