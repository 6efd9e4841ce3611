"""What a tagger sees of a word, worked out once for each distinct word, and the features made from it.

An attribute is a 64-bit hash. A feature template names attributes of nearby words, and a feature's key
is the hash of the template and their values. Keys are stored in models, so these hashes must not change.
"""

import re
import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np

from nlpkit.runtime.jit import helper, kernel
from nlpkit.runtime.strings import Strings, StringTable, as_bytes

_AFFIX_LENGTHS = 5
COLUMNS = (
    *("word", "lower", "shape", "outline", "initial", "tags"),
    *(f"prefix{length + 1}" for length in range(_AFFIX_LENGTHS)),
    *(f"suffix{length + 1}" for length in range(_AFFIX_LENGTHS)),
)
LOWER, TAGS = COLUMNS.index("lower"), COLUMNS.index("tags")
_PREFIX, _SUFFIX = COLUMNS.index("prefix1"), COLUMNS.index("suffix1")
_MAX_PARTS = 3
_PART = re.compile(r"(\w+)\[([-+]?\d)\]")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_OUTSIDE = np.uint64(1)  # every attribute of a place beyond the sentence

_LONG_RUN = re.compile(r"(.)\1{3,}")
_RUN = re.compile(r"(.)\1+")
# Corpora write quotes and apostrophes plainly more often than the text to be tagged does.
_PLAIN_QUOTES = (("’", "'"), ("‘", "'"), ("“", '"'), ("”", '"'))


class _CharacterClasses(dict[int, str]):
    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        classes = {"Lu": "X", "Lt": "X", "Ll": "x", "L": "c", "M": "", "N": "d", "Sc": "$", "So": "*"}
        self[code] = classes.get(category, classes.get(category[0], chr(code)))
        return self[code]


def word_attributes(words: Strings) -> np.ndarray:
    """A row of `COLUMNS` for each word. The `TAGS` column is left for the lexicon to fill."""
    text = str(words.data.data, "utf-8")
    for curly, plain in _PLAIN_QUOTES:
        text = text.replace(curly, plain)
    table = np.zeros((len(words), len(COLUMNS)), np.uint64)
    lower = Strings.from_lines(text.lower().encode())
    table[:, COLUMNS.index("word")] = hashes(Strings.from_lines(text.encode()))
    table[:, LOWER] = hashes(lower)
    _hash_affixes(lower.data, lower.offsets, table)

    distinct = StringTable()
    numbers = distinct.add(Strings.from_lines(text.translate(_CharacterClasses()).encode()))
    patterns = distinct.strings().tolist()
    for column, values in {
        "shape": (_LONG_RUN.sub(r"\1\1\1", pattern) for pattern in patterns),  # McDonald's: XxXxxx'x
        "outline": (_RUN.sub(r"\1", pattern) for pattern in patterns),  # XxXx'x
        "initial": (pattern[:1] for pattern in patterns),  # X
    }.items():
        table[:, COLUMNS.index(column)] = hashes(Strings.from_list(values))[numbers]
    return table


def hashes(strings: Strings) -> np.ndarray:
    result = np.empty(len(strings), np.uint64)
    _hash_strings(as_bytes(strings.data), strings.offsets, result)
    return result


def compile_templates(templates: Sequence[str]) -> np.ndarray:
    """Templates such as "lower[-1] suffix3[0]" as rows: a hash, the number of parts, (column, offset)s."""
    rows = np.zeros((len(templates), 2 + 2 * _MAX_PARTS), np.int64)
    for row, template in zip(rows, templates, strict=True):
        parts = [(COLUMNS.index(name), int(offset)) for name, offset in _PART.findall(template)]
        row[: 2 + 2 * len(parts)] = [zlib.crc32(template.encode()), len(parts), *np.ravel(parts)]
    return rows


def feature_keys(attributes: np.ndarray, offsets: np.ndarray, templates: np.ndarray) -> np.ndarray:
    """The key of each template at each token, given a row of attributes for each token."""
    keys = np.empty((len(attributes), len(templates)), np.uint64)
    _fill_keys(attributes, offsets, templates, keys)
    return keys


@helper
def _absorb(digest: np.uint64, value: np.uint64) -> np.uint64:
    digest = (digest ^ np.uint64(value)) * _MULTIPLIER
    return digest ^ (digest >> np.uint64(29))


@kernel
def _hash_strings(data: np.ndarray, offsets: np.ndarray, result: np.ndarray) -> None:
    for string in range(len(result)):
        digest = _MULTIPLIER
        for i in range(offsets[string], offsets[string + 1]):
            digest = _absorb(digest, data[i])
        result[string] = digest


@helper
def starts_character(byte: int) -> bool:
    return byte & 0xC0 != 0x80


@kernel
def _hash_affixes(data: np.ndarray, offsets: np.ndarray, table: np.ndarray) -> None:
    """Hash the first and the last 1, 2, ... characters. Past its length, a word stands for its affix."""
    for word in range(len(table)):
        start, end = offsets[word], offsets[word + 1] - 1
        prefix = suffix = _MULTIPLIER
        left, right = start, end
        for length in range(_AFFIX_LENGTHS):
            while left < end:
                prefix = _absorb(prefix, data[left])
                left += 1
                if starts_character(data[left]):
                    break
            while right > start:
                right -= 1
                suffix = _absorb(suffix, data[right])
                if starts_character(data[right]):
                    break
            table[word, _PREFIX + length] = prefix
            table[word, _SUFFIX + length] = suffix


@kernel
def _fill_keys(attributes: np.ndarray, offsets: np.ndarray, templates: np.ndarray, keys: np.ndarray) -> None:
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for token in range(start, end):
            for template in range(len(templates)):
                key = np.uint64(templates[template, 0]) * _MULTIPLIER
                for part in range(1, 1 + templates[template, 1]):
                    column, place = templates[template, 2 * part], token + templates[template, 2 * part + 1]
                    key = _absorb(key, attributes[place, column] if start <= place < end else _OUTSIDE)
                keys[token, template] = key
