"""Run the word rules once for each distinct *shape* of a piece.

The rules treat all digits alike, and all runs of letters that they do not name. So "(Plato's," and
"(Kant's," share the shape "(xx's,", and a million distinct pieces have some thousands of shapes.
Kernels make the shapes, and copy each shape's cuts back to its pieces.
"""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
import regex

from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.strings import NEWLINE, Strings, StringTable, as_bytes, copy_bytes
from nlpkit.text.rules import ATTACHED, LETTER, WordRules
from nlpkit.text.scan import SPACE, Memo

# What a character means for a shape.
_OTHER, _LETTER, _MARK, _ADDRESS, _IRREGULAR = range(5)
# Each byte of a shape gets a mark: it Begins a token, is Inside one, or is Dropped.
_BEGIN, _DROP = b"BD"
_STAND_IN, _ZERO, _NINE, _PERIOD, _W = b"x09.w"
_MAX_CHARACTERS = 24  # the patterns for addresses and masks count up to limits from here on


@cache
def _character_kinds() -> np.ndarray:
    """The kind of each character of the Basic Multilingual Plane."""
    characters = np.arange(1 << 16, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.full(1 << 16, _OTHER, np.uint8)
    # İ and the kelvin sign have ASCII letters as their lower case.
    patterns = {_LETTER: LETTER, _MARK: rf"[{ATTACHED}&&\p{{M}}]", _ADDRESS: "[@/<]", _IRREGULAR: "[İ\u212a]"}
    for kind, pattern in patterns.items():
        for match in regex.finditer(pattern + "+", characters, flags=regex.V1):
            kinds[match.start() : match.end()] = kind
    return kinds


class ShapeCutter:
    """Applies the rules to many pieces at once. `kept_part` gives a token, its start, or nothing."""

    def __init__(self, rules: WordRules, kept_part: Callable[[str], str]) -> None:
        self._rules = rules
        self._kept_part = kept_part
        self._mark = lru_cache(1 << 16)(self._mark_token)
        self._marks_of = Memo(self._mark_shapes, limit=300_000)
        # Only ASCII letters are folded before the look-up.
        spellings = (form for word in rules.known_words() for form in (word, word.capitalize(), word.upper()))
        self._known = StringTable()
        self._known.add(Strings.from_lines("\n".join([*spellings, ""]).encode().lower()))

    def __call__(self, pieces: Strings) -> bytes:
        """A line for each piece: its tokens, joined by spaces."""
        size = len(pieces.data)
        folded = np.frombuffer(bytearray(pieces.data.data).lower(), np.uint8)
        starts, ends = np.empty((2, size // 2), np.int64)
        runs = _find_runs(folded, pieces.offsets, _character_kinds(), starts, ends)
        hidden = self._known.number_spans(folded, starts[:runs], ends[:runs], add=False) < 0
        shapes, widths = np.empty((2, size), np.uint8)
        length = _write_shapes(folded, starts[:runs][hidden], ends[:runs][hidden], shapes, widths)
        marks = self._marks_of(Strings.from_lines(shapes[:length]))
        lines = np.empty(2 * size, np.uint8)
        return lines[: _cut_pieces(as_bytes(pieces.data), marks.data, widths, lines)].tobytes()

    def _mark_shapes(self, shapes: Strings) -> Strings:
        split, mark = self._rules.split, self._mark
        return Strings.from_list(["".join(map(mark, split(shape))) for shape in shapes.tolist()])

    def _mark_token(self, token: str) -> str:
        kept = len(self._kept_part(token).encode())
        return ("B" + "I" * (kept - 1) if kept else "").ljust(len(token.encode()), "D")


@helper
def _read_character(text: np.ndarray, at: int, kinds: np.ndarray) -> tuple[int, int]:
    """The kind and the byte length of a UTF-8 character."""
    lead = np.int64(text[at])
    if lead < 0x80:
        return kinds[lead], 1
    if lead < 0xE0:
        return kinds[(lead & 0x1F) << 6 | text[at + 1] & 0x3F], 2
    if lead < 0xF0:
        return kinds[(lead & 0x0F) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F], 3
    return np.uint8(_OTHER), 4


@kernel
def _find_runs(
    text: np.ndarray, offsets: np.ndarray, kinds: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> int:
    """Find the runs of two or more letters that a shape may hide, and turn digits into zeros.

    Addresses are in part ASCII only, and name some digits, so there only ASCII pieces get a shape,
    and keep their digits.
    """
    runs = 0
    for piece in range(len(offsets) - 1):
        first_run, at = runs, offsets[piece]
        characters = letters = start = 0
        is_address = is_irregular = False
        while at < offsets[piece + 1]:
            kind, length = _read_character(text, at, kinds)
            if kind == _LETTER or (kind == _MARK and letters):
                start = start if letters else at
                letters += 1
            else:
                if letters > 1:
                    starts[runs], ends[runs] = start, at
                    runs += 1
                ends_www = letters == 3 and text[at] == _PERIOD and text[at - 1] == _W
                is_address |= kind == _ADDRESS or ends_www
                letters = 0
                is_irregular |= kind == _IRREGULAR
            characters += 1
            at += length
        is_ascii = characters == at - offsets[piece]
        if is_irregular or characters > _MAX_CHARACTERS + 1 or (is_address and not is_ascii):
            runs = first_run
        elif not is_address:
            for i in range(offsets[piece], at):
                text[i] = _ZERO if _ZERO <= text[i] <= _NINE else text[i]
    return runs


@kernel
def _write_shapes(
    text: np.ndarray, starts: np.ndarray, ends: np.ndarray, shapes: np.ndarray, widths: np.ndarray
) -> int:
    """Copy the text with "xx" for each run. `widths` gets how many bytes each byte stands for."""
    length = at = 0
    for run in range(len(starts) + 1):
        while at < (starts[run] if run < len(starts) else len(text)):
            shapes[length], widths[length] = text[at], 1
            length += 1
            at += 1
        if run < len(starts):
            shapes[length] = shapes[length + 1] = _STAND_IN
            widths[length], widths[length + 1] = ends[run] - at, 0
            length += 2
            at = ends[run]
    return length


@kernel
def _cut_pieces(text: np.ndarray, marks: np.ndarray, widths: np.ndarray, lines: np.ndarray) -> int:
    length = line_start = at = 0
    for i in range(len(marks)):
        if marks[i] == _BEGIN and length > line_start:
            lines[length] = SPACE
            length += 1
        width = np.int64(widths[i])
        if marks[i] != _DROP:
            copy_bytes(text, at, width, lines, length)
            length += width
        at += width
        if marks[i] == NEWLINE:
            line_start = length
    return length
