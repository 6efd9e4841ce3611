"""The text of a Word file, and the rows of a workbook."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any

from nlpkit.io.formats.detect import OLE, ZIP
from nlpkit.io.streams import MAX_LINE_BYTES
from nlpkit.runtime.errors import NlpkitError, import_extra

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, deleted and moved-away text, pronunciation guides, and a text box's copy for old readers.
_UNSEEN = ("pPr", "rPr", "del", "moveFrom", "rt", "Fallback")
_MAX_EXPANSION = 200

Sheet = dict[int, list[str]]  # the rows that are not blank, by their numbers


@contextmanager
def _opening(content: bytes, name: str, kind: str) -> Iterator[io.BytesIO]:
    if content.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in content:
        raise NlpkitError(f"{name} is an encrypted Office file; remove its password first.")
    try:
        if content.startswith(ZIP):
            members = zipfile.ZipFile(io.BytesIO(content)).infolist()
            limit = min(MAX_LINE_BYTES, _MAX_EXPANSION * max(len(content), 100_000))
            if sum(member.file_size for member in members) > limit:
                raise NlpkitError(
                    f"{name} unpacks to more than the limit: 1 GB, or {_MAX_EXPANSION} times its size."
                )
        yield io.BytesIO(content)
    except (NlpkitError, MemoryError):
        raise
    except Exception as error:  # the libraries pass on whatever their zip and XML parsers raise
        if type(error).__name__ == "PasswordError":
            raise NlpkitError(f"{name} is encrypted; remove its password first.") from error
        raise NlpkitError(f"{name} is damaged, or is not {kind} file: {error}") from error


def word_text(content: bytes, name: str) -> str:
    """The body with its tables and text boxes, then the notes, with blank lines between paragraphs."""
    docx = import_extra("docx", "documents", "Reading Word files")
    with _opening(content, name, "a Word (.docx)") as file:
        document = docx.Document(file)
        notes = (
            docx.oxml.parse_xml(relation.target_part.blob)
            for relation in document.part.rels.values()
            if relation.reltype.endswith(("/footnotes", "/endnotes"))
        )
        text = "".join(piece for part in [document.element, *notes] for piece in _pieces(part))
    return "\n\n".join(filter(None, map(str.strip, text.split("\0"))))


def _pieces(parent: Any) -> Iterator[str]:
    """The text, with a NUL between paragraphs. `Paragraph.text` would miss tracked insertions."""
    for element in parent.iterchildren("*"):
        tag = element.tag.rpartition("}")[2]
        if tag == "t":
            yield element.text or ""
        elif tag not in _UNSEEN:
            yield "\0" if tag == "p" else _CHARACTERS.get(tag, "")
            yield from _pieces(element)


def workbook_sheets(content: bytes, name: str) -> dict[str, Sheet]:
    """Each visible sheet, from column A."""
    calamine = import_extra("python_calamine", "documents", "Reading Excel files")
    with _opening(content, name, "an Excel") as file:
        workbook = calamine.CalamineWorkbook.from_filelike(file)
        return {
            sheet.name: _sheet_rows(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False))
            for sheet in workbook.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        }


def _sheet_rows(sheet: Any) -> Sheet:
    if sheet.start is None:
        return {}
    margin = [""] * sheet.start[1]
    rows = enumerate(sheet.iter_rows(), 1)
    return {line: margin + list(map(_cell_text, row)) for line, row in rows if row.count("") < len(row)}


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as Excel shows it: 3, not 3.0
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).replace("\r\n", "\n")
