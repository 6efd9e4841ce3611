"""The text of a Word file, and the rows of a workbook."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any
from xml.etree import ElementTree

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
    if content.startswith(OLE) and "WordDocument".encode("utf-16-le") in content:
        raise NlpkitError(f"{name} is in Word's old .doc format; save it as .docx.")
    with _opening(content, name, "a Word (.docx)") as file, zipfile.ZipFile(file) as package:
        bodies = _related(package, "", "/officeDocument")
        names = bodies + [
            note for body in bodies for note in _related(package, body, "/footnotes", "/endnotes")
        ]
        parts = [ElementTree.fromstring(package.read(each)) for each in names]
        if not (parts and parts[0].tag.endswith("}document")):
            raise ValueError("it holds no text document")
        text = "".join(piece for part in parts for piece in _pieces(part))
    return "\n\n".join(filter(None, map(str.strip, text.split("\0"))))


def _related(package: zipfile.ZipFile, part: str, *kinds: str) -> list[str]:
    """The parts of these kinds that `part` refers to. Only a kind's end is the same in strict files."""
    folder, file = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{file}.rels")
    if listing not in package.namelist():
        return []
    relations = ElementTree.fromstring(package.read(listing))
    targets = (each.attrib["Target"] for each in relations if each.attrib["Type"].endswith(kinds))
    return [posixpath.normpath(posixpath.join(folder, target)).lstrip("/") for target in targets]


def _pieces(parent: ElementTree.Element) -> Iterator[str]:
    """The text, with a NUL between paragraphs."""
    for element in parent:
        tag = element.tag.rpartition("}")[2]
        if tag == "t":
            yield element.text or ""
        elif tag not in _UNSEEN and not (tag == "r" and _is_hidden(element)):
            yield "\0" if tag == "p" else _CHARACTERS.get(tag, "")
            yield from _pieces(element)


def _is_hidden(run: ElementTree.Element) -> bool:
    switch = run.find("{*}rPr/{*}vanish")
    return switch is not None and {"0", "false", "off"}.isdisjoint(switch.attrib.values())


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
