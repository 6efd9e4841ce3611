"""Keep documents' text while they are read, and cut out the part that matches a query."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

import numpy as np

from nlpkit.io.source import Source
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import Spool
from nlpkit.runtime.strings import NEWLINE, Strings, as_bytes
from nlpkit.text.options import TextOptions
from nlpkit.text.tokenizer import tokenizer_for

_LEAD_WORDS = 3  # shown before the first match
_PIECE = re.compile(r"[^\s、。，！？]+[、。，！？]*")  # a word, or a clause of unspaced text


@dataclass(frozen=True)
class RecordedSource(Source):
    """A source that spools what `map` reads, since a pipe can be read only once."""

    data: Spool = field(default_factory=partial(Spool, np.uint8))
    ends: Spool = field(default_factory=partial(Spool, np.int64))

    @classmethod
    def of(cls, source: Source) -> "RecordedSource":
        recorded = cls(**{each.name: getattr(source, each.name) for each in fields(Source)})
        recorded.ends.append(np.zeros(1))
        return recorded

    def map(
        self, task: Callable[[bytes], Any], resources: Resources, processes: bool = False
    ) -> Iterator[Any]:
        for lines, result in super().map(partial(_with_lines, task), resources, processes):
            self.ends.append(np.flatnonzero(as_bytes(lines) == NEWLINE) + (len(self.data) + 1))
            self.data.append(as_bytes(lines))
            yield result

    def recording(self) -> Strings:
        return Strings(self.data.array(), self.ends.array())


def _with_lines(task: Callable[[bytes], Any], lines: bytes) -> tuple[bytes, Any]:
    return lines, task(lines)


def passage(document: str, query: str, text: TextOptions, length: int) -> str:
    """The `length` words of the document that match the query best, or its first ones."""
    pieces = _PIECE.findall(document)
    first = 0
    if len(pieces) > length and (wanted := set(tokenizer_for(text).tokens(query))):
        scan = tokenizer_for(text).scan("\n".join([*pieces, ""]).encode())
        piece_of = np.repeat(np.arange(len(pieces)), np.diff(scan.offsets))
        starts = np.arange(len(pieces))
        worth, is_match = np.zeros(len(pieces)), np.zeros(len(pieces), bool)
        for number, word in enumerate(scan.words.tolist()):
            if word in wanted:
                places = piece_of[scan.ids == number]
                ends = np.searchsorted(places, starts + max(1, length - _LEAD_WORDS))
                # Each word counts once in a window, and long ones, which are the rare ones, count more.
                worth += len(word) * (ends > np.searchsorted(places, starts))
                is_match[places] = True
        first = max(0, min(int((worth * is_match).argmax()) - _LEAD_WORDS, len(pieces) - length))
    before, after = ["…"] * (first > 0), ["…"] * (first + length < len(pieces))
    return " ".join([*before, *pieces[first : first + length], *after])[: 20 * length]
