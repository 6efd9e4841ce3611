"""A compiled pass that finds the lines that may need a repair, so that the rest are merely copied.

It may pick a sound line, but never misses one that `cleaner`'s repairs would change.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import regex

from nlpkit.runtime.bits import MASK_BYTES, bytes_between, trailing_zeros
from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.strings import NEWLINE, as_bytes
from nlpkit.text import repair
from nlpkit.text.clean_options import CleanOptions

# What a character can be. The first is enough to pick its line; the others count in pairs.
SUSPECT, LEAD, FOLLOWER, MARK = 1, 2, 4, 8
_TABLE_SIZE = 0x20000  # rarer characters are all suspect
_SPACE, _AMPERSAND, _DOT, _SLASH, _ZERO, _NINE, _COLON, _LESS, _W = b" &./09:<w"
_LOWER_CASE_BIT = 0x20
_PHONE_DIGITS, _PHONE_GAP = 7, 3  # a phone number has this many digits, at most this far apart
_ONE = np.uint64(1)


class Triage:
    def __init__(self, options: CleanOptions) -> None:
        self._finds_phones = options.phones != "keep"
        form = "NFKC" if options.nfkc else "NFC"
        suspects = [repair.INVISIBLE, repair.MOJIBAKE_SIGNS, r"[\s\x1c-\x1f]", rf"\P{{{form}_QC=Yes}}"]
        classes = [(SUSPECT, pattern) for pattern in suspects] + [
            (LEAD, repair.MOJIBAKE_LEADS),
            (FOLLOWER, repair.MOJIBAKE_FOLLOWERS),
            (MARK, r"\P{ccc=0}"),  # normalisation may reorder two of these
        ]
        if options.fix_ocr:
            classes.append((SUSPECT, repair.OCR_SIGNS))
        if self._finds_phones:
            classes.append((SUSPECT, r"\d"))
        characters = np.arange(_TABLE_SIZE, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
        self._kinds = np.zeros(_TABLE_SIZE, np.uint8)
        for kind, pattern in classes:
            for run in regex.finditer(pattern + "+", characters):
                self._kinds[run.start() : run.end()] |= kind

    def rewrite(self, repair_lines: Callable[[bytes], bytes], lines: bytes) -> bytes:
        """Pass the suspect lines, as one block, through `repair_lines`, and put the results in place."""
        spans = _suspect_lines(as_bytes(lines), self._kinds, self._finds_phones).tolist()
        if not spans:
            return lines
        view, edges = memoryview(lines), [0, *spans, len(lines)]
        parts: list[bytes | memoryview] = [view[start:end] for start, end in pairwise(edges)]
        suspects = b"\n".join([*parts[1::2], b""])
        if (repaired := repair_lines(suspects)) == suspects:
            return lines
        parts[1::2] = repaired.split(b"\n")[:-1]
        return b"".join(parts)


@helper
def _character(text: np.ndarray, at: int) -> tuple[int, int]:
    """The code point that starts at a byte of valid UTF-8 above 127, and its length."""
    length = 2 + (text[at] >= 0xE0) + (text[at] >= 0xF0)
    code = np.int64(text[at]) & (0x7F >> length)
    for i in range(1, length):
        code = code << 6 | np.int64(text[at + i]) & 0x3F
    return code, length


@helper
def _has_suspect_character(text: np.ndarray, at: int, kinds: np.ndarray) -> tuple[bool, int]:
    """Check a run of non-ASCII characters. Also returns where the check stopped."""
    previous = np.int64(0)
    while text[at] >= 0x80:
        code, length = _character(text, at)
        kind = np.int64(kinds[code] if code < len(kinds) else SUSPECT)
        if kind & SUSPECT or (previous & LEAD and kind & FOLLOWER) or previous & kind & MARK:
            return True, at
        previous, at = kind, at + length
    return False, at


@helper
def _starts_phone(text: np.ndarray, at: int) -> bool:
    digits = gap = 0
    while text[at] != NEWLINE and gap <= _PHONE_GAP and digits < _PHONE_DIGITS:
        is_digit = _ZERO <= text[at] <= _NINE
        digits, gap, at = digits + is_digit, 0 if is_digit else gap + 1, at + 1
    return digits == _PHONE_DIGITS


@helper
def _is_suspect_ascii(text: np.ndarray, at: int, line_start: int) -> bool:
    """Whether a byte that `_landmarks` found is a sign of work. A newline always follows it somewhere."""
    byte, column = text[at], at - line_start
    if byte == _DOT:  # "www."
        return column >= 3 and text[at - 1] | _LOWER_CASE_BIT == _W and text[at - 2] | _LOWER_CASE_BIT == _W
    if byte == _SLASH:  # "://", ".com/" and ".ly/"
        return column >= 3 and (
            text[at - 1] == _COLON or text[at - 3] == _DOT or (column > 3 and text[at - 4] == _DOT)
        )
    if byte == _AMPERSAND:
        return text[at + 1] != _SPACE
    if _ZERO <= byte <= _NINE:
        return _starts_phone(text, at)
    if byte == _SPACE:
        return column == 0 or text[at + 1] <= _SPACE
    return byte < _SPACE or byte == _LESS or byte == 0x7F


@helper
def _landmarks(text: np.ndarray, at: int, finds_phones: bool) -> np.uint64:
    """Which of 64 bytes need a look: all but letters, most punctuation, and spaces between words."""
    if at == 0 or at + MASK_BYTES >= len(text):
        return ~np.uint64(0)
    beside_blank = bytes_between(text, at - 1, 0, _SPACE) | bytes_between(text, at + 1, 0, _SPACE)
    return (
        bytes_between(text, at, 0, _SPACE - 1)
        | bytes_between(text, at, _SPACE, _SPACE) & beside_blank
        | bytes_between(text, at, _AMPERSAND, _AMPERSAND)
        | bytes_between(text, at, _DOT, _NINE if finds_phones else _SLASH)
        | bytes_between(text, at, _LESS, _LESS)
        | bytes_between(text, at, 0x7F, 0xFF)
    )


@kernel
def _suspect_lines(text: np.ndarray, kinds: np.ndarray, finds_phones: bool) -> np.ndarray:
    """The start and end of each suspect line, without its newline."""
    spans = np.empty(len(text), np.int64)
    count = line_start = checked = 0
    is_suspect = False
    for window in range(0, len(text), MASK_BYTES):
        landmarks = _landmarks(text, window, finds_phones)
        while landmarks:
            at = window + trailing_zeros(landmarks)
            landmarks &= landmarks - _ONE
            if at >= len(text):
                break
            if text[at] == NEWLINE:
                if is_suspect:
                    spans[count], spans[count + 1] = line_start, at
                    count += 2
                line_start, is_suspect = at + 1, False
            elif is_suspect or at < checked:
                continue
            elif text[at] >= 0x80:
                is_suspect, checked = _has_suspect_character(text, at, kinds)
            else:
                is_suspect = _is_suspect_ascii(text, at, line_start)
    return spans[:count]
