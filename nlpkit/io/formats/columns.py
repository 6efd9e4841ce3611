"""Find a table's header and the columns to read, from a sample of its first rows."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from nlpkit.io.options import ReadOptions
from nlpkit.io.streams import LineError
from nlpkit.io.tally import Tally
from nlpkit.runtime.errors import NlpkitError, did_you_mean
from nlpkit.runtime.progress import count

Row = list[str]
Record = tuple[str, str]  # text and label

SAMPLE_ROWS = 200
TITLE_ROWS = 30  # how far down the header may be
_TEXT_NAMES = frozenset(
    """
    text content body message review sentence comment comments tweet document description abstract article
    summary post paragraph utterance
    """.split()  # noqa: SIM905
)
_NON_TEXT_NAMES = frozenset(
    """
    id label labels class category date timestamp author url sentiment topic score rating
    """.split()  # noqa: SIM905
)
_COLUMN_NAMES = _TEXT_NAMES | _NON_TEXT_NAMES | {"title", "name", "source", "target", "question", "answer"}
_NUMERIC = re.compile(r"[-+$€£(]?\d[\d\s.,:/TZ+-]*[%€)]?(?:[eE][-+]?\d+|[AP]M)?|true|false", re.I)
_MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "?")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{1,2}")


@dataclass(frozen=True)
class Table:
    """A table that is being read."""

    name: str
    options: ReadOptions
    label_field: str | None
    tally: Tally

    @property
    def wanted_names(self) -> list[str]:
        """The fields that were given by name, not by number."""
        return [field for field in (*self.options.field, self.label_field) if field and not field.isdecimal()]

    def reject(self, line: int, problem: str) -> None:
        """Stop at a malformed record, or count it if errors are to be skipped."""
        if not self.options.skip_errors:
            raise LineError(self.name, line, problem + " --skip-errors leaves such records out.")
        self.tally.skipped_records += 1

    def records(self, rows: Iterable[tuple[int, Row]]) -> Iterator[Record]:
        """The chosen cells of each row below the header. The rows come with their line numbers."""
        rows = ((line, row) for line, row in rows if row == [""] or any(map(str.strip, row)))
        numbered: list[tuple[int, Row]] = []
        for line, row in islice(rows, SAMPLE_ROWS):
            numbered.append((line, row))
            if self.options.field and not could_be_title(row) and self.is_named_header(row):
                break  # nothing is left to learn, and a slow pipe should not wait
        if not (sample := [row for _, row in numbered]):
            return
        start, header = self._find_header(sample)
        if titles := start - (header is not None):
            self.tally.choices.append(f"Leaving out {count(titles, 'title row')} above the table.")
        width = len(header) if header else usual_width(sample[start:])
        texts, label = self.choose(header or [""] * width, sample[start:])
        for line, row in chain(numbered[start:], rows):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    self.reject(line, f"the row has {len(row)} cells, not {width}; is a separator unquoted?")
                    continue
                if row == [""]:
                    continue
                row = row + [""] * (width - len(row))
            if width == 1 or row != header:  # files that were joined repeat the header
                text = (
                    row[texts[0]] if len(texts) == 1 else " ".join(filter(None, map(row.__getitem__, texts)))
                )
                yield text, "" if label is None else row[label].strip()

    def is_named_header(self, row: Row) -> bool:
        wanted = set(map(name_key, self.wanted_names))
        return bool(wanted) and self.options.header is not False and wanted <= set(map(name_key, row))

    def named_header(self, sample: Sequence[Row]) -> int | None:
        """The row that holds the wanted names. A title that repeats one has fewer cells."""
        matches = [i for i, row in enumerate(sample[:TITLE_ROWS]) if self.is_named_header(row)]
        return next((i for i in matches if not could_be_title(sample[i])), matches[0] if matches else None)

    def _find_header(self, sample: list[Row]) -> tuple[int, Row | None]:
        """Where the records start, and the header if there is one."""
        if (position := self.named_header(sample)) is not None:
            return position + 1, sample[position]
        if self.options.header is False and self.wanted_names:
            raise NlpkitError(
                f"With --no-header, columns have numbers, not names such as {self.wanted_names[0]!r}."
            )
        position, has_header = _below_title(sample), self.options.header
        body = [row for row in sample[position + 1 :] if row != sample[position]]
        if has_header is None:
            has_header = bool(self.wanted_names) or _is_header(sample[position], body)
        if has_header is None:
            raise NlpkitError(
                f"Cannot tell whether {self.name} starts with a header: {_listed(sample[position])}. "
                "Add --header or --no-header, or name a column with --field."
            )
        if has_header:
            return position + 1, sample[position]
        # With no header to end it, a title must be short of cells, or wordier than the column under it.
        width, most_words = usual_width(sample), max(_words(row[0]) for row in sample[position:])
        is_title = (len(row) < width or _words(row[0]) > most_words for row in sample[:position])
        return next((i for i, title in enumerate(is_title) if not title), position), None

    def choose(self, names: Row, sample: Sequence[Row]) -> tuple[list[int], int | None]:
        """The positions of the text columns, and of the label column."""
        label = None if self.label_field is None else self._position(self.label_field, names, sample)
        if self.options.field:
            texts = [self._position(field, names, sample) for field in self.options.field]
            if label in texts:
                raise NlpkitError(
                    f"{self.name}: column {self.label_field} cannot be both the text and the label."
                )
            return texts, label
        columns = {i: _column(sample, i) for i in range(len(names)) if i != label}
        if (text := _evident_text(names, columns)) is None:
            raise NlpkitError(
                f"Choose the text of {self.name} with --field NAME or NUMBER. {_describe(names, sample)}"
            )
        if len(columns) > 1:
            self.tally.choices.append(
                f"Reading column {names[text].strip() or text + 1!r}; --field picks another."
            )
        return [text], label

    def _position(self, field: str, names: Row, sample: Sequence[Row]) -> int:
        if field.isdecimal() and 1 <= int(field) <= len(names):
            return int(field) - 1
        matches = [i for i, name in enumerate(names) if name == field] or [
            i for i, name in enumerate(names) if name_key(name) == name_key(field)
        ]
        if len(matches) == 1:
            return matches[0]
        problem = (
            f"{len(matches)} columns named {field!r}; give a number" if matches else f"no column {field!r}"
        )
        hint = "" if matches else did_you_mean(field, names)
        raise NlpkitError(f"{self.name} has {problem}.{hint} {_describe(names, sample)}")


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """A column's name without the case, spacing and comment sign that vary from file to file."""
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split()).lstrip("#\ufeff")


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width))


def could_be_title(row: Row) -> bool:
    return not any(map(str.strip, row[1:]))


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _column(rows: Sequence[Row], position: int) -> list[str]:
    cells = (row[position].strip() for row in rows if position < len(row))
    return [cell for cell in cells if cell.lower() not in _MISSING]


def _below_title(sample: list[Row]) -> int:
    """The first row that is as full as the table's rows are."""
    fullness = statistics.median_high(map(_filled, sample))
    is_full = (_filled(row) >= max(min(fullness, 2), fullness - 1) for row in sample[:TITLE_ROWS])
    first = next((i for i, full in enumerate(is_full) if full), 0)
    for i, row in enumerate(sample[first:TITLE_ROWS], first):
        is_fullest = _filled(row) > max(map(_filled, sample[:i]), default=0)
        # A title with a comma in it can be as full as the header.
        body = [each for each in sample[i + 1 :] if each != row]
        if _column_names(row, body) >= (1 if is_fullest else max(_filled(row), 2)):
            return i
    return first


def _column_names(row: Row, body: Sequence[Row]) -> int:
    """How many cells are usual names of columns, and no values of theirs."""
    return sum(name_key(cell) in _COLUMN_NAMES and cell not in _column(body, i) for i, cell in enumerate(row))


def _is_header(row: Row, body: Sequence[Row]) -> bool | None:
    """Whether the row differs in kind from those below it; None if that is not evident."""
    cells = [
        (cell.strip(), _column(body, i)) for i, cell in enumerate(row) if cell.strip().lower() not in _MISSING
    ]
    numeric = [cell for cell, column in cells if column and all(map(_NUMERIC.fullmatch, column))]
    if any(not _NUMERIC.fullmatch(cell) for cell in numeric) and not any(
        cell in column for cell, column in cells
    ):
        return True
    is_sentence = any(_words(cell) > 4 or cell.endswith((".", "!", "。")) for cell, _ in cells)
    has_name = _column_names(row, body) > 0
    if has_name and not is_sentence:
        return True
    if numeric or any(cell in column for cell, column in cells):
        return False
    if has_name:
        return None
    if any(len(set(column)) <= len(column) / 5 for _, column in cells if column):
        # It is none of a column's few values: a name, or else a rare label.
        return None if is_sentence else True
    return False if is_sentence and not any(cell.endswith("?") for cell, _ in cells) else None


def _words(cell: str) -> int:
    return len(cell.split()) + len(_UNSPACED.findall(cell[:200]))


def _evident_text(names: Row, columns: dict[int, list[str]]) -> int | None:
    """The column named "text", or else the only one that could be the text."""
    worded = [i for i, column in columns.items() if not all(map(_NUMERIC.fullmatch, column))]
    worded = [i for i in worded if name_key(names[i]) not in _NON_TEXT_NAMES]
    length = {i: statistics.mean(map(_words, columns[i])) for i in worded}
    longest = max(length.values(), default=0)
    prose = [i for i in worded if longest > 1.5 and length[i] > min(2.5, longest / 2)]
    for candidates in (
        list(columns),
        [i for i in columns if name_key(names[i]) == "text"],
        prose or [i for i in columns if name_key(names[i]) in _TEXT_NAMES] or worded,
    ):
        if len(candidates) == 1:
            return candidates[0]
    return None


def _listed(cells: Iterable[str]) -> str:
    shown = [f"{i} {cell[:40] + '...' * (len(cell) > 40)!r}" for i, cell in enumerate(cells, 1)]
    return ", ".join(shown[:50]) + ", ..." * (len(shown) > 50)


def _describe(names: Row, sample: Sequence[Row]) -> str:
    if any(names) or not sample:
        return f"Its columns are: {_listed(names)}."
    return f"It has no header; its first row is: {_listed(sample[0])}."
