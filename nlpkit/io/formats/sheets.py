"""The records of a workbook, from the sheets that hold its table."""

from collections.abc import Iterator
from dataclasses import replace

from nlpkit.io.formats.columns import Record, Row, Table, name_key
from nlpkit.io.formats.office import workbook_sheets
from nlpkit.runtime.errors import NlpkitError


def workbook_records(table: Table, content: bytes) -> Iterator[Record]:
    sheets = workbook_sheets(content, table.name)
    for title in _chosen_sheets(table, sheets):
        sheet = replace(table, name=f"{table.name} (sheet {title!r})") if len(sheets) > 1 else table
        yield from sheet.records((line, row) for line, row in enumerate(sheets[title], 1) if any(row))


def _chosen_sheets(table: Table, sheets: dict[str, list[Row]]) -> list[str]:
    listed = ", ".join(f"{number} {title!r}" for number, title in enumerate(sheets, 1))
    if (wanted := table.options.sheet) is not None:
        by_title = [title for title in sheets if name_key(title) == name_key(wanted)]
        if chosen := by_title or [title for number, title in enumerate(sheets, 1) if str(number) == wanted]:
            return chosen[:1]
        raise NlpkitError(f"{table.name} has no sheet {wanted!r}. Its sheets are: {listed}.")
    first_rows = {title: next(filter(any, rows)) for title, rows in sheets.items() if any(map(any, rows))}
    if len(set(map(tuple, first_rows.values()))) <= 1:
        return list(first_rows)
    if not (chosen := [title for title in first_rows if table.named_header(sheets[title]) is not None]):
        raise NlpkitError(f"Choose a sheet of {table.name} with --sheet. Its sheets are: {listed}.")
    table.tally.choices.append(f"Reading the sheets that have the fields: {', '.join(map(repr, chosen))}.")
    return chosen
