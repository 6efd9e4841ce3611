"""The options that say how files become documents."""

import codecs
from dataclasses import dataclass
from typing import Literal

from nlpkit.runtime.settings import Settings, setting


def _codec_name(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is not a known text encoding; try utf-8, cp1252 or latin-1.") from None
    return codecs.lookup(name).name


Format = Literal["text", "html", "xml", "pdf", "word", "excel", "csv", "tsv", "json", "jsonl", "subtitles"]
EncodingErrors = Literal["strict", "replace", "skip"]


@dataclass(frozen=True)
class ReadOptions(Settings):
    document: Literal["line", "paragraph", "file"] | None = setting(
        None,
        "What one document is. [default: a line of text, a table's record, a whole page, PDF or Word file]",
    )
    field: tuple[str, ...] = setting(
        (), "The text's column, JSON key or XML name. Repeats.", metavar="NAME|NUMBER"
    )
    header: bool | None = setting(
        None, "Whether a table starts with column names, where that is not evident.", off="no-header"
    )
    sheet: str | None = setting(None, "The sheet of a workbook to read.", metavar="NAME|NUMBER")
    main_content: bool = setting(False, "Read only a web page's main text, without menus and footers.")
    format: Format | None = setting(
        None,
        "Read as text, html, xml, pdf, word, excel, csv, tsv, json, jsonl or subtitles, whatever the suffix.",
        metavar="FORMAT",
    )
    encoding: str | None = setting(
        None, "Encoding of text with no byte-order mark. [default: utf-8]", parse=_codec_name, metavar="NAME"
    )
    encoding_errors: EncodingErrors = setting(
        "strict", "Stop at undecodable bytes, replace them or skip them."
    )
    skip_errors: bool = setting(False, "Leave out unreadable files and malformed records, and count them.")
