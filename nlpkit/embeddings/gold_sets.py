"""Read analogy questions and rated word pairs, in gensim's layouts and in their makers'."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from nlpkit.io.options import ReadOptions
from nlpkit.io.output import PathLike
from nlpkit.io.streams import LineError, display_name, read_lines
from nlpkit.runtime.errors import NlpkitError

_RATING = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?")
_RATING_NAMES = ("simlex999", "humanmean", "score", "similarity", "sim", "mean", "rating", "gold")
# What stands where a rating went missing or was mistyped. No column has such a name.
_FAILED_RATING = re.compile(r"|n/?a|nan|null|none|[+-]?inf(inity)?|#.*|\W*\d.*|\W+", re.IGNORECASE)
_MAX_TITLE_LINES = 5
_SAMPLE_LINES = 200

_Rows = list[tuple[int, list[str]]]  # line numbers and fields


@dataclass(frozen=True)
class Analogies:
    sections: dict[str, list[list[str]]]  # questions of four words; "" names those before any section


@dataclass(frozen=True)
class WordPairs:
    pairs: list[tuple[str, str]]
    ratings: list[float]


def read_gold_set(path: PathLike, options: ReadOptions | None = None) -> Analogies | WordPairs:
    name = display_name(path)
    numbered = ((number, line.strip(" \r")) for number, line in enumerate(read_lines(path, options), 1))
    lines = [(number, line) for number, line in numbered if line.strip(" \t,;") and not _is_comment(line)]
    rows = _split(lines, name)
    if not any(line.startswith(": ") for _, line in lines):
        if 2 * sum(_rating_column(fields) is not None for _, fields in rows) >= max(len(rows), 1):
            return _word_pairs(rows, name)
        if 2 * sum(len(fields) == 4 for _, fields in rows) <= len(rows):
            raise NlpkitError(
                f"{name} holds neither analogies (four words a line) nor word pairs (two words and a rating)."
            )
    return _analogies(rows, name)


def _is_comment(line: str) -> bool:
    return line.startswith(("#", '"#'))


def _split(lines: list[tuple[int, str]], name: str) -> _Rows:
    sample = [line for _, line in lines[:_SAMPLE_LINES] if not line.startswith(":")]
    delimiter = next(
        (each for each in "\t;|," if 2 * sum(line.count(each) >= 2 for line in sample) > len(sample)), None
    )
    rows = []
    for number, line in lines:
        try:
            fields = (
                next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                if delimiter
                else line.split()
            )
        except csv.Error as error:
            raise LineError(name, number, f"{error}.") from error
        fields = [field.strip() for field in fields]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            rows.append((number, fields))
    filled = {column for _, fields in rows for column, field in enumerate(fields) if field}
    return [(number, [field for i, field in enumerate(fields) if i in filled]) for number, fields in rows]


def _analogies(rows: _Rows, name: str) -> Analogies:
    sections: dict[str, list[list[str]]] = {}
    section = ""
    for number, fields in rows:
        if fields[0].startswith(":"):
            section = " ".join(fields).lstrip(": ")
        elif len(fields) == 4 and all(fields):
            sections.setdefault(section, []).append(fields)
        else:
            raise LineError(
                name, number, f"an analogy question has four words, but found {sum(map(bool, fields))}."
            )
    if not sections:
        raise NlpkitError(f"{name} holds no analogy questions.")
    return Analogies(sections)


def _rating_column(fields: list[str]) -> int | None:
    columns = [*range(2, len(fields)), 0] if len(fields) > 2 else []
    return next((i for i in columns if _RATING.fullmatch(fields[i])), None)


def _word_pairs(rows: _Rows, name: str) -> WordPairs:
    """Rows above the first pair are titles, and the last of them may name the columns."""
    widths = Counter(len(fields) for _, fields in rows if _rating_column(fields) is not None)
    [(width, _)] = widths.most_common(1)
    start = next((i for i, (_, fields) in enumerate(rows) if len(fields) >= width and _is_pair(fields)), 0)
    if start > _MAX_TITLE_LINES:
        start = 0  # too many to be titles, so report the first
    header = [re.sub(r"[\W_]", "", field).lower() for field in rows[start - 1][1]] if start else []
    first, second, rating = _columns(header, rows[start][1])
    if start and _is_failed_pair(rows[start - 1][1], first, second, rating):
        start -= 1
    pairs, ratings = [], []
    for number, fields in rows[start:]:
        complete = len(fields) > max(first, second, rating) and fields[first] and fields[second]
        if not (complete and _RATING.fullmatch(fields[rating])):
            raise LineError(name, number, f"expected two words, and a rating in column {rating + 1}.")
        pairs.append((fields[first], fields[second]))
        ratings.append(float(fields[rating].replace(",", ".")))
    return WordPairs(pairs, ratings)


def _is_pair(fields: list[str]) -> bool:
    # WordSim-353's per-subject files have a header that numbers the subjects.
    return _rating_column(fields) is not None and not re.fullmatch(r"word\W?1", fields[0], re.IGNORECASE)


def _is_failed_pair(fields: list[str], first: int, second: int, rating: int) -> bool:
    """Whether the row above the first pair is a pair with a bad rating, which must not pass for a header."""
    padded = fields + [""] * max(first, second, rating)
    has_words = all(padded[i].isalpha() and "word" not in padded[i].lower() for i in (first, second))
    return has_words and _FAILED_RATING.fullmatch(padded[rating]) is not None


def _columns(header: list[str], first_row: list[str]) -> tuple[int, int, int]:
    """Where the two words and the rating are: by name, or else the first two columns and the next number."""
    named = [header.index(name) for name in _RATING_NAMES if name in header]
    rating = next(each for each in (*named, _rating_column(first_row), 2) if each is not None)
    if "word1" in header and "word2" in header:
        return header.index("word1"), header.index("word2"), rating
    first, second = [i for i in range(3) if i != rating][:2]
    return first, second, rating
