"""Run the word rules once for each distinct *shape* of a piece.

The rules treat all digits alike, and all runs of letters that they do not name. So "(Plato's," and
"(Kant's," share the shape "(xx's,", and a million distinct pieces have some thousands of shapes.
Codes such as "9f3a07c2" and the paths of URLs are blanked first, or each would be a shape of its own.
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
_OTHER, _LETTER, _MARK, _ADDRESS, _IRREGULAR, _IDEOGRAPH = range(6)
# Each byte of a shape gets a mark: it Begins a token, is Inside one, or is Dropped.
_BEGIN, _DROP = b"BD"
_STAND_IN, _ZERO, _THREE, _NINE, _A, _W, _Z = b"x039awz"
_HYPHEN, _PERIOD, _SLASH, _COLON = b"-./:"
_HTTP, _HTTPS = tuple(b"http://"), tuple(b"https://")
_ANY_IDEOGRAPH = tuple("一".encode())
_BEFORE_NAMED_THREE = tuple(b"s<")  # "s3://" and "<3"
_URL_MARKS = tuple(b"-_/=&%#+~")
_URL_PUNCTUATION = tuple(b".,:?")
_SAMPLE_STEP = 61  # no multiple of a character's length
_CODE_LENGTH = 6  # the least that has room for the blanked form
_MAX_CHARACTERS = 24  # the patterns for addresses and masks count up to limits from here on


@cache
def _character_kinds(has_segmenter: bool) -> np.ndarray:
    """The kind of each character of the Basic Multilingual Plane."""
    characters = np.arange(1 << 16, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.full(1 << 16, _OTHER, np.uint8)
    # İ and the kelvin sign have ASCII letters as their lower case.
    patterns = {_LETTER: LETTER, _MARK: rf"[{ATTACHED}&&\p{{M}}]", _ADDRESS: "[@<]", _IRREGULAR: "[İ\u212a]"}
    if not has_segmenter:
        patterns[_IDEOGRAPH] = "[ぁ-ゖァ-ヺー一-龥]"
    for kind, pattern in patterns.items():
        for match in regex.finditer(pattern + "+", characters, flags=regex.V1):
            kinds[match.start() : match.end()] = kind
    return kinds


class ShapeCutter:
    """Applies the rules to many pieces at once. `kept_part` gives a token, its start, or nothing."""

    def __init__(self, rules: WordRules, kept_part: Callable[[str], str]) -> None:
        self._rules = rules
        self._kinds = _character_kinds(rules.has_segmenter)
        self._kept_part = kept_part
        self._mark = lru_cache(1 << 16)(self._mark_token)
        self._marks_of = Memo(self._mark_shapes, limit=300_000)
        # Only ASCII letters are folded before the look-up.
        spellings = (form for word in rules.known_words() for form in (word, word.capitalize(), word.upper()))
        self._known = StringTable()
        self._known.add(Strings.from_lines("\n".join([*spellings, ""]).encode().lower()))

    def spaced(self, lines: bytes) -> bytes | np.ndarray:
        """Text with the same tokens, in pieces that repeat: unspaced clauses seldom do, but characters do."""
        text = as_bytes(lines)
        if self._rules.has_segmenter or not _is_rich_in_ideographs(text):
            return lines
        return _space_ideographs(text, self._kinds)

    def __call__(self, pieces: Strings) -> bytes:
        """A line for each piece: its tokens, joined by spaces. Threads may call it at once."""
        size = len(pieces.data)
        folded = np.frombuffer(bytearray(pieces.data.data).lower(), np.uint8)
        starts, ends = np.empty((2, size // 2), np.int64)
        runs = _find_runs(folded, pieces.offsets, self._kinds, starts, ends)
        hidden = self._known.number_spans(folded, starts[:runs], ends[:runs], add=False) < 0
        shapes, widths = np.empty(size, np.uint8), np.empty(size, np.int32)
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


def _is_rich_in_ideographs(text: np.ndarray) -> bool:
    sample = text[::_SAMPLE_STEP]
    return 100 * int(np.count_nonzero((sample >= 0xE3) & (sample <= 0xE9))) > len(sample)


@helper
def _read_character(text: np.ndarray, at: int, kinds: np.ndarray) -> tuple[np.uint8, int]:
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
def _space_ideographs(text: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """With no segmenter, the rules always cut between two Han or kana characters."""
    spaced = np.empty(len(text) + len(text) // 3, np.uint8)
    at = size = 0
    follows_ideograph = False
    while at < len(text):
        kind, length = _read_character(text, at, kinds)
        spaced[size] = SPACE
        size += follows_ideograph and kind == _IDEOGRAPH
        copy_bytes(text, at, length, spaced, size)
        at, size, follows_ideograph = at + length, size + length, kind == _IDEOGRAPH
    return spaced[:size]


@helper
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _NINE


@helper
def _is_alphanumeric(byte: int) -> bool:
    return _A <= byte <= _Z or _is_digit(byte)


@helper
def _after_prefix(text: np.ndarray, start: int, prefix: tuple[int, ...]) -> int:
    """Where the prefix ends, or 0 if the piece lacks it."""
    for i in range(len(prefix)):
        if text[start + i] != prefix[i]:
            return 0
    return start + len(prefix)


@helper
def _blank_url_path(text: np.ndarray, start: int) -> int:
    """Turn what is surely the path of a leading URL into a run of letters. Returns the bytes so spared."""
    at = _after_prefix(text, start, _HTTP) + _after_prefix(text, start, _HTTPS)
    while at and _is_alphanumeric(text[at + (text[at] == _PERIOD or text[at] == _HYPHEN)]):
        at += 1
    if not at or text[at] != _SLASH or not _is_alphanumeric(text[at - 1]):
        return 0
    at += 1
    while _is_alphanumeric(text[at + (text[at] in _URL_PUNCTUATION)]) or text[at] in _URL_MARKS:
        text[at] = _STAND_IN
        at += 1
    return at - start


@helper
def _blank_codes(text: np.ndarray, start: int, end: int) -> None:
    """Of a code, in which letters and digits alternate, only the ends matter."""
    first, changes = start, 0
    for at in range(start, end):
        if _is_alphanumeric(text[at]):
            changes += at > first and _is_digit(text[at]) != _is_digit(text[at - 1])
            continue
        if changes > 1 and at - first >= _CODE_LENGTH:
            for i in range(first, at):
                is_end = i == first or i == at - 1
                text[i] = _ZERO if i == first + 2 or (is_end and _is_digit(text[i])) else _STAND_IN
        first, changes = at + 1, 0


@helper
def _is_url_sign(text: np.ndarray, at: int, start: int) -> bool:
    """Whether this may be the last byte of "www.", "s3:/", ".ly/" or ".com/"."""
    if text[at] == _SLASH:
        return (
            text[at - 1] == _COLON or text[at - 3] == _PERIOD or (at > start + 3 and text[at - 4] == _PERIOD)
        )
    return text[at] == _PERIOD and text[at - 1] == _W and text[at - 2] == _W


@helper
def _prepare_piece(text: np.ndarray, start: int, end: int, kinds: np.ndarray) -> bool:
    """Blank what the rules cannot tell apart in a piece, and say whether its runs may be hidden.

    The patterns for addresses are in part ASCII only, and count characters. So an address must be
    short and ASCII.
    """
    at = start
    is_address, is_ascii = False, True
    while at < end:
        kind, length = _read_character(text, at, kinds)
        if kind == _IRREGULAR:
            return False
        if kind == _IDEOGRAPH:
            text[at], text[at + 1], text[at + 2] = _ANY_IDEOGRAPH
        is_address |= kind == _ADDRESS or (at >= start + 3 and _is_url_sign(text, at, start))
        is_ascii &= length == 1
        is_named = text[at] == _THREE and at > start and text[at - 1] in _BEFORE_NAMED_THREE
        if _is_digit(text[at]) and not is_named:
            text[at] = _ZERO
        at += length
    if is_address:
        return is_ascii and end - start - _blank_url_path(text, start) <= _MAX_CHARACTERS + 1
    _blank_codes(text, start, end)
    return True


@kernel
def _find_runs(
    text: np.ndarray, offsets: np.ndarray, kinds: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> int:
    """Find the runs of two or more letters that a shape may hide."""
    runs = 0
    for piece in range(len(offsets) - 1):
        at, letters, start = offsets[piece], 0, 0
        if not _prepare_piece(text, at, offsets[piece + 1], kinds):
            continue
        while at < offsets[piece + 1]:
            kind, length = _read_character(text, at, kinds)
            if kind == _LETTER or (kind == _MARK and letters):
                start = start if letters else at
                letters += 1
            else:
                if letters > 1:
                    starts[runs], ends[runs] = start, at
                    runs += 1
                letters = 0
            at += length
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
        width = widths[i]
        if marks[i] != _DROP:
            copy_bytes(text, at, width, lines, length)
            length += width
        at += width
        if marks[i] == NEWLINE:
            line_start = length
    return length
