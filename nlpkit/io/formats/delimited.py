"""The rows of CSV and TSV files, whatever their separator, and with or without stray quotes."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from nlpkit.io.formats.columns import SAMPLE_ROWS, TITLE_ROWS, Record, Row, Table, could_be_title, usual_width
from nlpkit.io.streams import MAX_LINE_BYTES, LineQueue, carriage_return_error

_SEPARATORS = "\t;,|"
_SINGLE_COLUMN = "\0"  # a separator that no text holds
_SAMPLE_LINES = 5 * SAMPLE_ROWS
_STRAY_QUOTE = re.compile(r'(?:^|\t)[^"\t\n]++"')


def delimited_records(table: Table, lines: LineQueue, format: str) -> Iterator[Record]:
    csv.field_size_limit(MAX_LINE_BYTES)
    sample: list[str] = []
    for line in islice(lines, _SAMPLE_LINES):
        sample.append(line)
        if len(sample) == 1 and "\r" in line.partition('"')[0].rstrip():
            raise carriage_return_error(table.name)
        if table.wanted_names and len(sample) <= TITLE_ROWS and (separator := _header_separator(table, line)):
            break  # nothing is left to learn, and a slow pipe should not wait
    else:
        separator = _guess_separator(table, sample, format)
    lines.put_back(sample)
    width = usual_width(_sample_rows(sample, separator)[-SAMPLE_ROWS:] or [[]])
    return table.records(_rows(lines, separator, width, table.reject))


def _header_separator(table: Table, line: str) -> str | None:
    """The separator with which this line is a header of several columns, the wanted ones among them."""
    rows = {separator: row for separator in _SEPARATORS for row in _sample_rows([line], separator)}
    fitting = [each for each, row in rows.items() if table.is_named_header(row) and not could_be_title(row)]
    return max(fitting, key=lambda separator: len(rows[separator]), default=None)


def _guess_separator(table: Table, sample: list[str], format: str) -> str:
    """The separator that gives the most rows of one width; none if that is no clear majority."""
    if table.named_header(_sample_rows(sample[:SAMPLE_ROWS], _SINGLE_COLUMN)) is not None:
        return _SINGLE_COLUMN
    shares = {_SINGLE_COLUMN: 0.5}
    for separator in _SEPARATORS:
        rows = _sample_rows(sample, separator)
        split = [row for row in rows if len(row) > 1]
        # In prose a space follows every comma and semicolon.
        is_prose = separator in ",;" and all(f"{separator} " in line for line in sample if separator in line)
        if split and not (is_prose and (format == "tsv" or len(rows[0]) == 1 or len(split) < len(rows))):
            width = usual_width(split)
            titles = next(i for i, row in enumerate(rows) if len(row) > 1)
            body = len(rows) - titles * (1 if len(split) > 1 else 0.5) + titles / 100
            shares[separator] = sum(len(row) == width for row in split) / body - is_prose / 4
            if len(split) == len(rows) and not is_prose:  # ragged, yet surely not a single column
                shares[separator] = max(shares[separator], 0.51)
    return max(shares, key=shares.__getitem__)


def _sample_rows(sample: list[str], separator: str) -> list[Row]:
    """A row that cannot be parsed counts against the separator."""
    lines = LineQueue(iter([]))
    lines.put_back(sample)
    broken: list[Row] = []
    rows = [row for _, row in _rows(lines, separator, 0, lambda line, problem: broken.append([""]))]
    return [row for row in rows if "".join(row).strip()] + broken


def _rows(
    lines: LineQueue, separator: str, width: int, reject: Callable[[int, str], None]
) -> Iterator[tuple[int, Row]]:
    """Each row with its line number. Where quoting cannot be meant, the quotes are text."""
    taken: list[str] = []  # the lines of the row at hand

    def take(line: str) -> str:
        taken.append(line)
        return line + "\n"

    parse = partial(csv.reader, delimiter=separator, strict=True, skipinitialspace=True)
    parser = parse(map(take, lines))
    number = doubtful_until = 0
    has_stray_quotes = False
    for line in lines:
        number += 1
        if '"' not in line:  # splitting is several times faster than the parser
            if line:
                yield number, line.split(separator)
            continue
        taken.clear()
        try:
            if number < doubtful_until:  # a failed row ran over this line; trying again could take forever
                row = next(parse([take(line)]))
            else:
                lines.waiting.appendleft(line)
                row = next(parser)
        except csv.Error:
            row = None
        if separator == "\t":
            # Most TSV writers know no quoting, so quotes count only while the file keeps to its rules.
            swallows_rows = len(taken) > 1 and all(each.count("\t") + 1 >= max(width, 2) for each in taken)
            has_stray_quotes |= row is None or swallows_rows or _STRAY_QUOTE.search(line) is not None
            needs_quoting = row is not None and (
                '""' in line or len(taken) > 1 or len(row) <= line.count("\t")
            )
            if swallows_rows or (has_stray_quotes and not needs_quoting):
                row = None
        if row is not None:
            yield number, row
            number += len(taken) - 1
            continue
        lines.put_back(taken[1:])
        doubtful_until = max(doubtful_until, number + len(taken) - 1)
        if separator == "\t" or (len(taken) == 1 and line.count(separator) + 1 == width and _is_paired(line)):
            yield number, line.split(separator)
        else:
            reject(number, "a quoted cell is not closed, or holds a quote that is not doubled.")


def _is_paired(line: str) -> bool:
    return line.count('"') % 2 == 0
