"""Tell a file's format from its signature, its suffix or its first bytes, in that order."""

import codecs
import re

from nlpkit.io.options import ReadOptions
from nlpkit.io.output import format_suffix
from nlpkit.runtime.errors import NlpkitError

TABLES = ("csv", "tsv", "json", "jsonl", "excel")
_SUFFIXES = {
    "text": ".txt .text .md .rst .log",
    "html": ".html .htm .xhtml .shtml",
    "xml": ".xml .rss .atom .tei",
    "pdf": ".pdf",
    "word": ".docx .docm .dotx",
    "excel": ".xlsx .xlsm .xlsb .xls .ods",
    "csv": ".csv .psv",
    "tsv": ".tsv .tab",
    "json": ".json",
    "jsonl": ".jsonl .ndjson",
    "subtitles": ".srt .vtt",
}
_BY_SUFFIX = {suffix: format for format, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # the containers of new and of old or encrypted Office files
_PDF = re.compile(rb"\s*%PDF-\d")
_UNSUPPORTED = {
    "an image; run OCR on it first": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{2,8}[\0\x80-\xff]|II\*\0|MM\0\*",
    "an RTF file; save it as .docx or plain text": rb"\{\\rtf\d",
    "a tar archive; unpack it first": rb".{257}ustar[ \0]",
    "UTF-32; convert it with: iconv -f utf-32 -t utf-8": rb"\xff\xfe\0\0|\0\0\xfe\xff",
    "compressed twice; unpack it first": rb"\x1f\x8b\x08|\xfd7zXZ\0",
    "a Parquet file; export it as CSV or JSON Lines": rb"PAR1\x15",
}
_ANY_UNSUPPORTED = re.compile(b"|".join(b"(%s)" % pattern for pattern in _UNSUPPORTED.values()), re.S)
_CONTROLS = bytes([*range(7), *range(14, 27), *range(28, 32)])
_HEAD_BYTES = 4096

_PROLOGUE = rb"\s*+(?:<\?xml[^>]*+>\s*+)?(?>(?:<!--.*?-->\s*+)*)"
_HTML = re.compile(_PROLOGUE + rb"<(?:!doctype\s+html|html[\s>])", re.I | re.S)
_PAGE_PER_LINE = re.compile(
    rb"[^\n]*</html>[ \r]*\n\s*[^\s<]|[^\n]*</html>\s*<(?:!doctype|html|p>|div)", re.I
)
_SUBTITLES = re.compile(rb"WEBVTT\s|\s*\d+\r?\n\d+:\d\d:\d\d[,.]\d+ *-->")


def format_by_suffix(path: str) -> str | None:
    return _BY_SUFFIX.get(format_suffix(path))


def detect_format(name: str, start: bytes, options: ReadOptions, wants_table: bool) -> str:
    """`wants_table` says that text of no other known format is to be read as a table."""
    head, named = start[:_HEAD_BYTES], options.format or format_by_suffix(name)
    if _PDF.match(head):
        return "pdf"
    if head.startswith((ZIP, OLE)):
        return named if named in ("word", "excel") else _office_format(name, start)
    if unsupported := _ANY_UNSUPPORTED.match(head):
        raise NlpkitError(f"{name} is {list(_UNSUPPORTED)[(unsupported.lastindex or 1) - 1]}.")
    if named not in ("pdf", "word", "excel") and _is_binary(head, options.encoding):
        raise NlpkitError(
            f"{name} is binary data, or UTF-16 with no byte-order mark, which needs --encoding utf-16-le."
        )
    head = head.removeprefix(codecs.BOM_UTF8)
    if named == "excel" and not options.format and head and not _is_binary(head, options.encoding):
        # Many programs export other formats under Excel's suffix.
        if head.lstrip().startswith(b"<"):
            raise NlpkitError(f"{name} is HTML or XML, not a workbook. Save it as .xlsx, or use --format.")
        return "csv"
    if options.format or named not in (None, "text"):
        return str(named)
    if wants_table and not head.startswith(b"<?xml "):
        return "json" if re.match(rb'\s*(?:\{\s*"|\[\s*[\[{"])', head) else "csv"
    if options.main_content and head.lstrip().startswith(b"<"):
        return "html"
    return named or _format_by_content(head, start)


def _format_by_content(head: bytes, start: bytes) -> str:
    if _HTML.match(head):
        return "text" if _PAGE_PER_LINE.match(start) else "html"
    if head.startswith(b"<?xml "):
        return "xml"
    return "subtitles" if _SUBTITLES.match(head) else "text"


def _office_format(name: str, start: bytes) -> str:
    if b"word/document" in start or b"word/_rels" in start:
        return "word"
    if (
        b"xl/workbook" in start
        or b"opendocument.spreadsheet" in start
        or "Workbook".encode("utf-16-le") in start
    ):
        return "excel"
    if format_suffix(name) == ".npz":
        raise NlpkitError(f"{name} is a model or a matrix, but text is needed here.")
    if start.startswith(OLE):
        raise NlpkitError(f"{name} is an old or encrypted Office file; save it as .docx or .xlsx.")
    raise NlpkitError(f"{name} is a zip archive or an unsupported document; unpack it, or save it as .docx.")


def _is_binary(head: bytes, encoding: str | None) -> bool:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or (encoding or "").startswith(
        ("utf-16", "utf-32")
    ):
        return False
    controls = len(head) - len(head.translate(None, _CONTROLS))
    return controls > len(head) / 20 and (controls > 16 or (controls > 2 and b"\0" in head))
