"""Result tables: tab-separated in a pipe or file, aligned on a terminal, or CSV or JSON Lines."""

import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from nlpkit.io.formats.detect import format_by_suffix
from nlpkit.io.output import STDOUT, format_suffix, write_blocks
from nlpkit.io.spreadsheets import csv_lines
from nlpkit.runtime.errors import UsageError

Row = Sequence[object]

# These would break a row, or let a document's text steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def names_json(output: str | None) -> bool:
    return format_by_suffix(output or "") in ("json", "jsonl")


def check_text_output(output: str | None) -> None:
    """Refuse a name under which the next command would misread a line for each document."""
    if (format := format_by_suffix(output or "")) not in (None, "text"):
        raise UsageError(f"The output is plain text, but {output} would be read as {format}. End it in .txt.")


def write_table(
    columns: Sequence[str], batches: Iterable[Sequence[Row]], output: str | None, as_json: bool
) -> None:
    """Write batches of rows, each as soon as it is ready. Cells are strings, numbers or None."""
    texts: Iterable[str]
    if as_json or names_json(output):
        texts = ("".join(_json_line(columns, row) for row in batch) for batch in batches)
    elif format_suffix(output or "") == ".csv":
        texts = map(csv_lines, chain([[columns]], batches))
    elif output in (None, STDOUT) and sys.stdout and sys.stdout.isatty():
        texts = _aligned(columns, batches)
    else:
        texts = ("".join("\t".join(map(_cell, row)) + "\n" for row in batch) for batch in batches)
    write_blocks(output, (text.encode(errors="backslashreplace") for text in texts))


def write_records(records: Sequence[Mapping[str, object]], output: str | None, as_json: bool) -> None:
    """Write one or more rows that have the same keys."""
    write_table(list(records[0]), [[list(record.values()) for record in records]], output, as_json)


def _json_line(columns: Sequence[str], row: Row) -> str:
    # JSON has no NaN or infinity.
    values = (None if isinstance(value, float) and not math.isfinite(value) else value for value in row)
    return json.dumps(dict(zip(columns, values, strict=True)), ensure_ascii=False) + "\n"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 0.001 else f"{value:.2e}"
    return "" if value is None else printable(str(value))


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.category(character) in ("Mn", "Cf") for character in text)


def _aligned(columns: Sequence[str], batches: Iterable[Sequence[Row]]) -> Iterable[str]:
    header, widths = [list(columns)], [0] * len(columns)
    for batch in filter(None, batches):
        rows = header + [list(map(_cell, row)) for row in batch]
        widths = [max(width, *(_width(row[i]) for row in rows)) for i, width in enumerate(widths)]
        lines = (
            (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
            for row in rows
        )
        yield "".join("  ".join(line).rstrip() + "\n" for line in lines)
        header = []
