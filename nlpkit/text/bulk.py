"""The tokenizer for large blocks: the compiled scan, with the rules applied once to each distinct piece."""

import json
from collections.abc import Callable, Iterator

import numpy as np

from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.strings import NEWLINE, Strings, as_bytes
from nlpkit.text.languages import lower_case
from nlpkit.text.options import TextOptions
from nlpkit.text.rules import WordRules
from nlpkit.text.scan import SPACE, Memo, Scan, scan
from nlpkit.text.shapes import ShapeCutter
from nlpkit.text.word_forms import WordForms

_OPEN, _CLOSE, _COMMA, _ZERO = b"[],0"


class BulkTokenizer:
    """Threads may share it. `kept_part` gives a token, its start, or nothing."""

    def __init__(
        self, options: TextOptions, rules: WordRules, kept_part: Callable[[str], str], forms: WordForms | None
    ) -> None:
        self._options = options
        self._kept_part = kept_part
        self._cut = ShapeCutter(rules, kept_part)
        self._forms_of = None if forms is None else Memo(lambda each: Strings.from_list(forms(each.tolist())))

    def scan(self, lines: bytes) -> Scan:
        if self._options.tokenized:
            return scan(lines)
        pieces = scan(self._cut.spaced(lines))
        return pieces.substitute(scan(self._tokens_of(pieces.words).data))

    def text(self, lines: bytes) -> bytes:
        if self._options.tokenized:
            return scan(lines).join()
        pieces = scan(self._cut.spaced(lines))
        return pieces.join(self._tokens_of(pieces.words))

    def finish_with_gaps(self, as_written: Scan, gap: str) -> Scan:
        finished = self._tokens_of(as_written.words)
        blanks = finished.offsets[:-1][np.diff(finished.offsets) == 1]
        return as_written.substitute(scan(np.insert(finished.data, blanks, ord(gap))))

    def json_spans(self, lines: bytes, as_written: Scan) -> Iterator[tuple[bytes, bytes]]:
        words = as_written.words
        finished = (words if self._options.tokenized else self._tokens_of(words)).tolist()
        kept = map(self._kept_part, words.tolist()) if self._options.drop_punct else words.tolist()
        lengths = np.array([len(part) if token else 0 for part, token in zip(kept, finished, strict=True)])
        quoted = Strings.from_list(
            token and json.encoder.encode_basestring(token) + "," for token in finished
        )
        # A token takes two numbers and six marks, and a line one newline.
        room = len(as_written.ids) * (2 * len(str(len(lines))) + 6) + len(as_written.offsets)
        offsets = np.empty(room, np.uint8)
        tokens = (as_written.ids, as_written.offsets, as_bytes(words.data), words.offsets)
        size = _write_offsets(as_bytes(lines), *tokens, lengths.astype(np.int64), offsets)
        arrays = (as_written.join(quoted), offsets[:size].tobytes())
        return zip(*([line.rstrip(b", ") for line in each.split(b"\n")[:-1]] for each in arrays), strict=True)

    def _tokens_of(self, pieces: Strings) -> Strings:
        """For each piece of text between spaces, its finished tokens joined by spaces."""
        lines = self._cut(pieces)
        if self._options.lowercase:
            lines = lower_case(lines.decode(), self._options.lang).encode()
        if self._forms_of is not None:
            tokens = scan(lines)
            lines = tokens.join(self._forms_of(tokens.words))
        return Strings.from_lines(lines)


@helper
def _write_number(number: int, mark: int, target: np.ndarray, at: int) -> int:
    """Write a number and the mark after it. Returns where they end."""
    end, rest = at + 1, number // 10
    while rest:
        end, rest = end + 1, rest // 10
    for i in range(end - 1, at - 1, -1):
        target[i] = _ZERO + number % 10
        number //= 10
    target[end] = mark
    return end + 1


@helper
def _matches(text: np.ndarray, at: int, data: np.ndarray, start: int, end: int) -> bool:
    while start < end and text[at] == data[start]:
        at, start = at + 1, start + 1
    return start == end


@kernel
def _write_offsets(
    text: np.ndarray,
    ids: np.ndarray,
    offsets: np.ndarray,
    data: np.ndarray,
    word_offsets: np.ndarray,
    lengths: np.ndarray,
    target: np.ndarray,
) -> int:
    """Find the tokens in their lines, and write "[start, end], " for each that has a length in characters."""
    at = size = 0
    for line in range(len(offsets) - 1):
        characters = 0
        for word in ids[offsets[line] : offsets[line + 1]]:
            start, end = word_offsets[word], word_offsets[word + 1] - 1
            while not _matches(text, at, data, start, end):  # only white space lies between tokens
                characters += text[at] & 0xC0 != 0x80
                at += 1
            if lengths[word]:
                target[size] = _OPEN
                size = _write_number(characters, _COMMA, target, size + 1)
                target[size] = SPACE
                size = _write_number(characters + lengths[word], _CLOSE, target, size + 1)
                target[size], target[size + 1] = _COMMA, SPACE
                size += 2
            for _ in range(start, end):
                characters += text[at] & 0xC0 != 0x80
                at += 1
        while text[at] != NEWLINE:
            at += 1
        target[size] = NEWLINE
        at, size = at + 1, size + 1
    return size
