"""The records of a workbook, from the sheets that hold its table."""

from collections.abc import Iterator
from dataclasses import replace

from nlpkit.io.formats.columns import Record, Table, name_key
from nlpkit.io.formats.office import Sheet, workbook_sheets
from nlpkit.runtime.errors import NlpkitError


def workbook_records(table: Table, content: bytes) -> Iterator[Record]:
    sheets = workbook_sheets(content, table.name)
    for title in _chosen_sheets(table, sheets):
        sheet = replace(table, name=f"{table.name} (sheet {title!r})") if len(sheets) > 1 else table
        yield from sheet.records(sheets[title].items())


def _chosen_sheets(table: Table, sheets: dict[str, Sheet]) -> list[str]:
    listed = ", ".join(f"{number} {title!r}" for number, title in enumerate(sheets, 1))
    if (wanted := table.options.sheet) is not None:
        by_title = [title for title in sheets if name_key(title) == name_key(wanted)]
        if chosen := by_title or [title for number, title in enumerate(sheets, 1) if str(number) == wanted]:
            return chosen[:1]
        raise NlpkitError(f"{table.name} has no sheet {wanted!r}. Its sheets are: {listed}.")
    filled = {title: list(rows.values()) for title, rows in sheets.items() if rows}
    if len({tuple(rows[0]) for rows in filled.values()}) <= 1:
        return list(filled)
    if not (chosen := [title for title, rows in filled.items() if table.named_header(rows) is not None]):
        raise NlpkitError(f"Choose a sheet of {table.name} with --sheet. Its sheets are: {listed}.")
    table.tally.choices.append(f"Reading the sheets that have the fields: {', '.join(map(repr, chosen))}.")
    return chosen
