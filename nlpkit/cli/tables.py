"""Result tables: tab-separated in a pipe or file, aligned on a terminal, or JSON Lines."""

import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from nlpkit.io.output import STDOUT, write_blocks

Row = Sequence[object]

# These would break a row, or let a document's text steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def write_table(
    columns: Sequence[str], batches: Iterable[Sequence[Row]], output: str | None, as_json: bool
) -> None:
    """Write batches of rows, each as soon as it is ready. Cells are strings, numbers or None."""
    texts: Iterable[str]
    if as_json:
        texts = ("".join(_json_line(columns, row) for row in batch) for batch in batches)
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
