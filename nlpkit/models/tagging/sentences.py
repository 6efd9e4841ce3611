"""Tagged sentences as numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from nlpkit.io.conll import Sentence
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


def number_words(sentences: list[list[str]]) -> Scan:
    """Like `scan`, for words that are already apart and may hold spaces."""
    table = StringTable()
    ids = table.add(Strings.from_list(word.replace("\n", " ") for words in sentences for word in words))
    return Scan(ids, np.cumsum([0, *map(len, sentences)]), table.strings())


def runs(offsets: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Short runs of whole sentences: their tokens, and their offsets from 0."""
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], _RUN_TOKENS)).tolist()
    for first, last in zip(cuts, [*cuts[1:], len(offsets) - 1], strict=False):
        if first < last:
            yield slice(offsets[first], offsets[last]), offsets[first : last + 1] - offsets[first]
