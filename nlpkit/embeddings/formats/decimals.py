"""Kernels that turn rows of float32 into decimal text and back."""

import numpy as np

from nlpkit.runtime.bits import load_word, store_word, trailing_zeros
from nlpkit.runtime.jit import helper, kernel

MAX_NUMBER_BYTES = 16  # a separator, a sign, and "0.000123456789" or "1.23456789e-38"
SLACK_BYTES = 32  # both kernels move eight bytes at a time, so their text needs room after its end

_TAB, _NEWLINE, _RETURN, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\t\n\r +-.0e"
_ZEROS = np.uint64(0x3030303030303030)
_MAX_POWER = 80
_POWERS = np.array([float(f"1e{power}") for power in range(-_MAX_POWER, _MAX_POWER + 1)])
_WHOLE_POWERS = 10 ** np.arange(9)
_FLOAT32_LIMIT = 2.0**128 - 2.0**103  # the least value that rounds to infinity
# By a float32's exponent field: the gap between neighbouring values.
_SPACINGS = 2.0 ** (np.maximum(np.arange(256), 1) - 150)


@helper
def _shortest(magnitude: float, bits: int) -> tuple[int | np.int64, int]:
    """Nine digits, ending in as many zeros as leave the float32 unchanged, and the first one's power."""
    field = (bits >> 23) & 0xFF
    power = ((field - 127) * 1233 >> 12) + 1  # 1233 / 4096 is log10(2)
    power -= magnitude < _POWERS[_MAX_POWER + power]
    while magnitude < _POWERS[_MAX_POWER + power]:
        power -= 1
    scale = _POWERS[_MAX_POWER + 8 - power]
    exact = magnitude * scale
    # The gap below a power of two is half as wide. The margin covers the rounding of these doubles.
    tolerance = _SPACINGS[field] * scale * (0.49999 if bits & 0x7FFFFF else 0.24999)
    digits = np.rint(exact)
    for unit in (10.0, 100.0, 1000.0):
        rounded = np.rint(exact * (1 / unit)) * unit
        digits = rounded if abs(rounded - exact) < tolerance else digits
    return (10**8, power + 1) if digits >= 1e9 else (np.int64(digits), power)


@helper
def _eight_digits(number: int) -> np.uint64:
    """A number below 10^8 as a digit a byte, halving the width of every lane at each step."""
    lanes = number // 10000 | number % 10000 << 32
    high = (lanes * 10486 >> 20) & 0x7F0000007F
    lanes = high | (lanes - 100 * high) << 16
    high = (lanes * 103 >> 10) & 0x000F000F000F000F
    return np.uint64(high | (lanes - 10 * high) << 8)


@helper
def _write_number(value: float, bits: int, text: np.ndarray, at: int) -> int:
    text[at] = _MINUS
    at += bits < 0
    digits, power = _shortest(abs(value), bits) if value else (0, 0)
    first, others = _ZERO + digits // 10**8, _eight_digits(digits % 10**8) | _ZEROS
    if -4 <= power <= 0:
        # Both "1.5" and "0.015" are laid out with no branch, since vectors mix them at random.
        store_word(text, at, _ZEROS)
        text[at + 1] = _POINT
        text[at - power + (power < 0)] = first
        store_word(text, at + 2 - power, others)
        at += 10 - power
        power = 0
    else:
        text[at], text[at + 1] = first, _POINT
        store_word(text, at + 2, others)
        at += 10
        if 0 < power < 8:
            point = at - 9
            for i in range(point, point + power):
                text[i], text[i + 1] = text[i + 1], _POINT
            power = 0
    while text[at - 1] == _ZERO:
        at -= 1
    at -= text[at - 1] == _POINT
    if power:
        text[at], text[at + 1] = _E, _MINUS if power < 0 else _PLUS
        text[at + 2], text[at + 3] = _ZERO + abs(power) // 10, _ZERO + abs(power) % 10
        at += 4
    return at


@kernel
def format_rows(
    words: np.ndarray, values: np.ndarray, bits: np.ndarray, separator: int, text: np.ndarray
) -> int:
    """Write a line for each row of finite `values`, whose int32 view is `bits`. Returns the length.

    `words` holds a line for each row, to put before its numbers, or is empty.
    """
    at = read = 0
    for row in range(len(values)):
        if len(words):
            while words[read] != _NEWLINE:
                text[at] = words[read]
                at, read = at + 1, read + 1
            text[at] = separator
            at, read = at + 1, read + 1
        for column in range(values.shape[1]):
            at = _write_number(np.float64(values[row, column]), np.int64(bits[row, column]), text, at)
            text[at] = separator
            at += 1
        text[at - 1] = _NEWLINE
    return at


@helper
def _byte(text: np.ndarray, at: int) -> int:
    # An unsigned index spares the test for a negative one, which each next position would wait for.
    return text[np.uint64(at)]


@helper
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@helper
def _is_blank(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB) | (byte == _RETURN)


@helper
def _leading_digits(word: np.uint64) -> tuple[np.int64, int]:
    """The value and the count of the digits that eight bytes begin with."""
    lanes = word ^ _ZEROS
    not_digits = ((lanes + np.uint64(0x7676767676767676)) | lanes) & np.uint64(0x8080808080808080)
    count = trailing_zeros(not_digits) >> 3
    half = np.uint64(32 - 4 * count)  # two shifts, because one of 64 bits is undefined
    lanes = lanes << half << half
    lanes = (lanes * np.uint64(10 << 8 | 1) >> np.uint64(8)) & np.uint64(0x00FF00FF00FF00FF)
    lanes = (lanes * np.uint64(100 << 16 | 1) >> np.uint64(16)) & np.uint64(0x0000FFFF0000FFFF)
    return np.int64(lanes * np.uint64(10000 << 32 | 1) >> np.uint64(32)), count


@helper
def _read_number(text: np.ndarray, at: int) -> tuple[float, int]:
    """The decimal number at `at`, and its end. NaN if there is none, or if it is unusually long."""
    negative = _byte(text, at) == _MINUS
    at += negative
    start, whole = at, 0
    while _is_digit(_byte(text, at)) and at - start < 9:
        whole = 10 * whole + (_byte(text, at) - _ZERO)
        at += 1
    mantissa, power, has_digits = np.float64(whole), 0, at > start
    if _byte(text, at) == _POINT:
        at += 1
        for _ in range(3):
            digits, count = _leading_digits(load_word(text, at))
            mantissa = mantissa * _WHOLE_POWERS[count] + digits
            at, power, has_digits = at + count, power - count, has_digits | (count > 0)
            if not _is_digit(_byte(text, at)):
                break
    if _byte(text, at) | 0x20 == _E:
        sign = -1 if _byte(text, at + 1) == _MINUS else 1
        at += 1 + (sign < 0 or _byte(text, at + 1) == _PLUS)
        digits, count = _leading_digits(load_word(text, at))
        at, power, has_digits = at + count, power + sign * digits, has_digits & (count > 0)
    if not has_digits or abs(power) > _MAX_POWER:
        return np.nan, at
    # Dividing by an exact power of ten rounds correctly; multiplying by an inexact one may not.
    value = mantissa / _POWERS[_MAX_POWER - power] if power <= 0 else mantissa * _POWERS[_MAX_POWER + power]
    return -value if negative else value, at


@kernel
def parse_rows(text: np.ndarray, at: int, end: int, values: np.ndarray, spans: np.ndarray) -> tuple[int, int]:
    """Read lines of a word and a row of finite numbers, from `at`, up to `end` or a line of any other form.

    `spans` gets each word's start and end. Returns the number of rows, and where reading stopped.
    """
    for row in range(len(values)):
        line = at
        if line == end:
            return row, line
        while not _is_blank(_byte(text, at)) and _byte(text, at) != _NEWLINE:
            at += 1
        spans[row, 0], spans[row, 1] = line, at
        if at == line:
            return row, line
        for column in range(values.shape[1]):
            if not _is_blank(_byte(text, at)):
                return row, line
            at += 1
            while _is_blank(_byte(text, at)):
                at += 1
            value, at = _read_number(text, at)
            if not abs(value) < _FLOAT32_LIMIT:
                return row, line
            values[row, column] = value
        while _is_blank(_byte(text, at)):
            at += 1
        if _byte(text, at) != _NEWLINE:
            return row, line
        at += 1
    return len(values), at
