"""A back-off n-gram model: a trie in flat arrays, its scores, and its file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from nlpkit.io import container
from nlpkit.io.output import PathLike, format_suffix
from nlpkit.io.streams import open_input
from nlpkit.models.language.options import NgramOptions
from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.strings import Strings, StringTable
from nlpkit.text.options import TextOptions
from nlpkit.text.scan import Scan

KIND = "ngram-model"
MARKERS = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(len(MARKERS))


@dataclass(frozen=True, eq=False, repr=False)
class LanguageModel:
    """N-grams are numbered by length, then by their words' numbers. A word's 1-gram has its number."""

    kind: ClassVar[str] = KIND

    options: NgramOptions
    text: TextOptions | None  # None for another tool's ARPA file
    words: Strings  # begins with MARKERS
    starts: list[int]  # n-grams of length n are numbered from starts[n - 1] up to starts[n]
    last_words: np.ndarray  # int32
    children: np.ndarray  # int32; those that extend n-gram i are numbered from children[i] to children[i + 1]
    log_probabilities: np.ndarray  # float32, base 10, of the last word after the others
    backoffs: np.ndarray  # float32, base 10; this and `children` leave out the longest n-grams

    def __post_init__(self) -> None:
        for array in self._trie:
            array.flags.writeable = False  # as when mapped from a file, so that the kernel compiles once

    @property
    def _trie(self) -> tuple[np.ndarray, ...]:
        return self.last_words, self.children, self.log_probabilities, self.backoffs

    @property
    def order(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def _vocabulary(self) -> StringTable:
        table = StringTable(len(self.words) + 128)
        table.add(self.words)
        return table

    def number(self, words: Strings, tokenized: bool) -> np.ndarray:
        """The words' numbers. Another tool's model may be in one case, so raw text's words try both."""
        numbers = self._vocabulary.find(words)
        for recase in (str.lower, str.upper) if self.text is None and not tokenized else ():
            missing = np.flatnonzero(numbers < 0)
            numbers[missing] = self._vocabulary.find(
                Strings.from_list(map(recase, words.take(missing).tolist()))
            )
        return np.maximum(numbers, UNKNOWN)

    def score_tokens(self, text: Scan, tokenized: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The lines as `with_markers` gives them, then each token's log probability (0 for <s>)."""
        ids, offsets = with_markers(self.number(text.words, tokenized)[text.ids], text.offsets)
        scores = np.zeros(len(ids), np.float64)
        _score(ids, self.order, *self._trie, scores)
        return ids, offsets, scores

    def distribution(self, history: Sequence[int]) -> np.ndarray:
        """The probability of every word after these words."""
        probabilities = self._word_probabilities.copy()
        for length in range(1, min(self.order - 1, len(history)) + 1):
            context = self._find(history[-length:])
            if context >= 0:
                seen = slice(*self.children[context : context + 2])
                probabilities *= 10 ** float(self.backoffs[context])
                probabilities[self.last_words[seen]] = 10 ** self.log_probabilities[seen].astype(np.float64)
        probabilities[START] = 0
        return probabilities

    @cached_property
    def _word_probabilities(self) -> np.ndarray:
        return 10 ** self.log_probabilities[: len(self.words)].astype(np.float64)

    def _find(self, words: Sequence[int]) -> int:
        ngram = words[0]
        for word in words[1:]:
            first, last = self.children[ngram : ngram + 2].tolist()
            ngram = first + int(self.last_words[first:last].searchsorted(np.int32(word)))
            if ngram == last or self.last_words[ngram] != word:
                return -1
        return ngram

    def settings(self) -> dict[str, Any]:
        return {"ngram": self.options.to_json(), "text": self.text and self.text.to_json()}

    def save(self, path: PathLike) -> None:
        """Write an ARPA file if the suffix is .arpa or .lm, else an .npz file."""
        from nlpkit.models.language import arpa

        if format_suffix(path) in arpa.SUFFIXES:
            return arpa.write_arpa(self, path)
        names = ("last_words", "children", "log_probabilities", "backoffs")
        arrays = {"words": self.words.data, "starts": np.array(self.starts, np.int64)}
        return container.save(path, KIND, self.settings(), arrays | dict(zip(names, self._trie, strict=True)))


def with_markers(ids: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Put <s> and </s> around each line that has words, after dropping any that the text holds."""
    marked, marked_offsets = np.empty(len(ids) + 2 * len(offsets), np.int32), np.zeros(len(offsets), np.int64)
    _mark(ids, offsets, marked, marked_offsets)
    return marked[: marked_offsets[-1]], marked_offsets


def load_language_model(path: PathLike | LanguageModel) -> LanguageModel:
    """Open a model that `train-lm` wrote, or any ARPA file, unless it is open already."""
    from nlpkit.models.language.arpa import read_arpa

    if isinstance(path, LanguageModel):
        return path
    with open_input(path) as stream:
        if not container.is_zip(stream):
            return read_arpa(stream, path)
        artifact = container.Artifact(path, KIND, stream=stream)
    options = artifact.options("ngram", NgramOptions)
    text = artifact.options("text", TextOptions) if artifact.settings.get("text") else None
    words = Strings.from_list(artifact.words("words"))
    starts = artifact.array("starts", np.int64, (options.order + 1,)).tolist()
    last_words = artifact.array("last_words", np.int32, (starts[-1],))
    children = artifact.array("children", np.int32, (starts[-2] + 1,))
    log_probabilities = artifact.array("log_probabilities", np.float32, (starts[-1],))
    backoffs = artifact.array("backoffs", np.float32, (starts[-2],))
    if not (
        starts[:2] == [0, len(words)]
        and len(words) >= len(MARKERS)
        and starts == sorted(starts)
        and children[starts[:-1]].tolist() == starts[1:]
        and (children[:-1] <= children[1:]).all()
        and 0 <= last_words.min() <= last_words.max() < len(words)
    ):
        raise artifact.damaged("its n-grams do not form a trie")
    if not (log_probabilities.max() <= 0 and backoffs.max(initial=0) < 100):
        raise artifact.damaged("its numbers are not logarithms of probabilities")
    return LanguageModel(options, text, words, starts, last_words, children, log_probabilities, backoffs)


def describe_language_model(path: PathLike) -> dict[str, Any]:
    model = load_language_model(path)
    sizes = {f"{length}-grams": int(size) for length, size in enumerate(np.diff(model.starts), 1)}
    known = {**model.options.to_json(), "text": model.text.to_json()} if model.text else {}
    return {"order": model.order, **sizes, **known}


@kernel
def _mark(ids: np.ndarray, offsets: np.ndarray, marked: np.ndarray, marked_offsets: np.ndarray) -> None:
    for line in range(len(offsets) - 1):
        start = marked_offsets[line]
        marked[start], at = START, start + 1
        for i in range(offsets[line], offsets[line + 1]):
            marked[at] = ids[i]
            at += ids[i] != START and ids[i] != END
        marked[at] = END
        marked_offsets[line + 1] = at + 1 if at > start + 1 else start


@helper
def _child(context: int, word: int, last_words: np.ndarray, children: np.ndarray) -> int:
    low, size = np.int64(children[context]), children[context + 1] - children[context]
    while size > 1:
        half = size >> 1
        low += half * (last_words[low + half] <= word)
        size -= half
    return low if size and last_words[low] == word else -1  # type: ignore[return-value]


@kernel
def _score(
    ids: np.ndarray,
    order: int,
    last_words: np.ndarray,
    children: np.ndarray,
    log_probabilities: np.ndarray,
    backoffs: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Lengthen the n-gram that ends at each token one word at a time, so that cache misses overlap."""
    ending = np.empty(len(ids), np.int32)
    for i in range(len(ids)):
        ending[i] = ids[i]
        scores[i] = 0 if ids[i] == START else log_probabilities[ids[i]]
    for _ in range(order - 1):
        for i in range(len(ids) - 1, -1, -1):
            context = -1 if ids[i] == START else ending[i - 1]
            ending[i] = _child(context, ids[i], last_words, children) if context >= 0 else -1
            if ending[i] >= 0:
                scores[i] = log_probabilities[ending[i]]
            elif context >= 0:
                scores[i] += backoffs[context]
