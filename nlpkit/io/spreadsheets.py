"""Tables that open in a spreadsheet, with users' text as text."""

import csv
import io
from collections.abc import Iterable

_FORMULA_STARTS = ("=", "+", "-", "@", "'")


def as_text(cell: str) -> str:
    """Spreadsheets take a cell with a leading apostrophe for text."""
    return "'" + cell if cell.lstrip().startswith(_FORMULA_STARTS) else cell


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """Text is quoted, which also keeps it whole where a semicolon is the separator."""
    lines = io.StringIO()
    writer = csv.writer(lines, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return lines.getvalue()
