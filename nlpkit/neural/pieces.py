"""Text as a model reads it: ids and their places in the text, in windows, between special tokens."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nlpkit.neural.batches import chunks
from nlpkit.neural.elmo import spelled
from nlpkit.text.options import Span, TextOptions
from nlpkit.text.tokenizer import tokenizer_for


class Pieces(NamedTuple):
    ids: np.ndarray  # for ELMo, each is a row of the word's id and its bytes
    places: np.ndarray  # [pieces, 2]: the start and end in characters


class Cutter:
    """Cuts text into subwords; or, given `words`, into the words that those options make."""

    def __init__(self, tokenizer: Any, words: TextOptions | None = None, spells: bool = False) -> None:
        self.tokenizer, self.words, self.spells = tokenizer, words, spells
        self._vocabulary = tokenizer.get_vocab() if words else {}
        # Tokenizers frame only text, so their frames are read off two samples.
        self._frames = [self._frame(*sample) for sample in (["a"], ["a", "a"])]

    def cut(self, texts: Sequence[str]) -> list[Pieces]:
        if self.words:
            return [self.of_words(tokenizer_for(self.words).spans(text)) for text in texts]
        plain = {"add_special_tokens": False, "split_special_tokens": True, "return_offsets_mapping": True}
        batches = (self.tokenizer(batch, **plain) for batch in chunks(texts, 1024))
        return [
            Pieces(np.array(ids, np.int32), _places(places))
            for batch in batches
            for ids, places in zip(batch["input_ids"], batch["offset_mapping"], strict=True)
        ]

    def of_words(self, spans: Sequence[Span]) -> Pieces:
        unknown = self.tokenizer.unk_token_id
        ids = np.array([self._vocabulary.get(span[0], unknown) for span in spans], np.int32)
        if self.spells:
            ids = spelled(ids, [span[0] for span in spans])
        return Pieces(ids, _places([span[1:] for span in spans]))

    def frame_size(self, texts: int = 1) -> int:
        """The number of special tokens around one text, or two."""
        return sum(len(ids) for ids, _ in self._frames[texts - 1])

    def opening(self) -> np.ndarray:
        """The special tokens before a text."""
        return self._frames[0][0][0]

    def framed(self, *texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The ids of one text or two with the special tokens, and each id's segment."""
        gaps = self._frames[len(texts) - 1]
        ids, segments = [gaps[0][0]], [gaps[0][1][:-1]]
        for text, (_, before), (after, types) in zip(texts, gaps, gaps[1:], strict=False):
            ids += [text, after]
            segments += [np.full(len(text), before[-1]), types[: len(after)]]
        return np.concatenate(ids), np.concatenate(segments)

    def _frame(self, *texts: str) -> list[tuple[np.ndarray, np.ndarray]]:
        """The runs of special tokens around the texts. Their segments go on by one, into the next text."""
        sample = self.tokenizer(*texts, return_token_type_ids=True)
        ids, types = np.array(sample["input_ids"], np.int32), np.array(sample["token_type_ids"], np.int32)
        if self.spells:
            ids = spelled(ids, self.tokenizer.convert_ids_to_tokens(ids.tolist()))
        owners = np.array([-1 if each is None else each for each in sample.sequence_ids()])
        runs = [np.flatnonzero(owners == number) for number in range(len(texts))]
        starts, ends = [0, *(run[-1] + 1 for run in runs)], [*(run[0] for run in runs), len(ids)]
        return [(ids[start:end], types[start : end + 1]) for start, end in zip(starts, ends, strict=True)]


def _places(pairs: Sequence[Any]) -> np.ndarray:
    return np.array(pairs, np.int32).reshape(-1, 2)


def windows(length: int, room: int, margin: int = 0) -> Iterator[tuple[slice, slice]]:
    """Even windows of at most `room`, and the part of each to keep. The kept parts cover every position once.

    Each has `margin` more positions on both sides, as context.
    """
    margin *= length > room
    edges = np.linspace(0, length, math.ceil(length / (room - 2 * margin)) + 1).round().astype(int).tolist()
    for start, end in pairwise(edges):
        first = max(0, start - margin)
        yield slice(first, end + margin), slice(start - first, end - first)


def in_windows(ids: np.ndarray, room: int) -> list[np.ndarray]:
    return [ids[seen] for seen, _ in windows(len(ids), room)]


def pieces_of_words(pieces: Pieces, words: Sequence[Span]) -> list[slice]:
    """The pieces that overlap each word. There are none for a word that the tokenizer dropped."""
    places = _places([word[1:] for word in words])
    firsts = pieces.places[:, 1].searchsorted(places[:, 0], "right")
    return list(map(slice, firsts.tolist(), pieces.places[:, 0].searchsorted(places[:, 1]).tolist()))
