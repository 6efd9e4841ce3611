"""Turn one file, of any format, into shards."""

import codecs
import io
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from nlpkit.io.formats.detect import TABLES, detect_format
from nlpkit.io.options import ReadOptions
from nlpkit.io.shards import INNER_BREAK, Block, ByteRange, Shard, encode_documents
from nlpkit.io.streams import (
    BLOCK_BYTES,
    MAX_LINE_BYTES,
    STDIN,
    decode_lines,
    display_name,
    is_stalled,
    joined,
    open_input,
    read_chunks,
    read_if_plain,
)
from nlpkit.io.tally import Tally
from nlpkit.runtime.errors import MissingExtraError, NlpkitError

_BLANK_LINES = re.compile(rb"\n\s*\n")
_INNER_BREAK = INNER_BREAK.encode()
# Formats whose text is extracted from the whole file, with about how slow that is beside reading HTML.
_EXTRACTION_WEIGHTS = {"html": 1, "xml": 2, "pdf": 8, "word": 8, "subtitles": 2}
_MAIN_CONTENT_WEIGHT = 4


@dataclass(frozen=True)
class Reader:
    options: ReadOptions
    label_field: str | None = None
    wants_table: bool = False  # text of no other known format is a table
    escapes_markup: bool = False  # "<" and "&" from parsed documents come out as entities

    def shards(self, path: str, tally: Tally) -> Iterator[Shard]:
        name = display_name(path)
        plain = read_if_plain(path) if self.options.encoding is None and self.label_field is None else None
        if plain and detect_format(name, plain, self.options, self.wants_table) == "text":
            yield from self._text_blocks(name, [plain.removesuffix(b"\n") + b"\n"])
            return
        with open_input(path) as stream:
            chunks = read_chunks(stream)
            start = next(chunks, b"")
            format = detect_format(name, start, self.options, self.wants_table)
            if not start and format in ("pdf", "word", "excel"):
                raise NlpkitError(f"{name} is empty.")
            chunks = chain([start], chunks)
            if _is_table(format, self.options):
                blocks = self._table_blocks(name, format, start, chunks, stream, tally)
                whole_file = self.options.document == "file" and self.label_field is None
                yield from [_as_one_document(map(Block.read, blocks), name)] if whole_file else blocks
            elif self.label_field is not None:
                raise NlpkitError(f"{name} is not a table, so it has no column {self.label_field!r}.")
            elif format in _EXTRACTION_WEIGHTS:
                if self.wants_table:
                    tally.choices.append(f"Reading all the text of {format} files: they have no columns.")
                yield WholeFile(name, format, joined(chunks, name), self)
            elif len(start) >= BLOCK_BYTES and self._splits_by_bytes(path, stream, start):
                yield from self._byte_ranges(Path(path).absolute(), name, stream)
            else:
                yield from self._text_blocks(name, decode_lines(chunks, name, self.options, tally))

    def _text_blocks(self, name: str, blocks: Iterable[bytes]) -> Iterable[Block]:
        document = self.options.document
        if document == "file":
            return [_as_one_document(blocks, name)]
        return map(Block, _paragraphs(blocks, name) if document == "paragraph" else blocks)

    def _splits_by_bytes(self, path: str, stream: BinaryIO, start: bytes) -> bool:
        return (
            self.options.document in (None, "line")
            and self.options.encoding in (None, "utf-8")
            and not start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            and type(stream) is io.BufferedReader
            and type(stream.raw) is io.FileIO  # not decompressing
            and is_regular_file(path)
            and not path.startswith(("/dev/", "/proc/"))  # these name another file in another process
        )

    def _byte_ranges(self, path: Path, name: str, file: BinaryIO) -> Iterator[ByteRange]:
        start, size = 0, path.stat().st_size
        while start < size:
            file.seek(start + BLOCK_BYTES)
            while (part := file.readline(BLOCK_BYTES)) and not part.endswith(b"\n"):
                if file.tell() - start > MAX_LINE_BYTES + BLOCK_BYTES:
                    raise NlpkitError(f"{name} has a line longer than the limit of 1 GB.")
            end = min(file.tell(), size)
            yield ByteRange(path, name, start, end, self.options)
            start = end

    def _table_blocks(
        self, name: str, format: str, start: bytes, chunks: Iterator[bytes], stream: BinaryIO, tally: Tally
    ) -> Iterator[Block]:
        from nlpkit.io.formats.columns import Table
        from nlpkit.io.formats.html import declared_encoding
        from nlpkit.io.formats.tables import table_batches

        table = Table(name, self.options, self.label_field, tally)
        declared = declared_encoding(start) if format == "xml" else None
        blocks = chunks if format == "excel" else decode_lines(chunks, name, self.options, tally, declared)
        for texts, labels in table_batches(table, format, blocks, partial(is_stalled, stream)):
            yield Block(encode_documents(texts), None if self.label_field is None else labels)


@dataclass(frozen=True)
class WholeFile(Shard):
    """A file whose text has yet to be extracted."""

    name: str
    format: str
    content: bytes
    reader: Reader

    @property
    def cost(self) -> int:
        return len(self.content) * extraction_weight(self.format, self.reader.options)

    def load(self, tally: Tally) -> bytes:
        options = self.reader.options
        try:
            text = self._extract(tally)
        except NlpkitError as error:
            skip_file(error, options, tally)
            return b""
        if self.reader.escapes_markup:
            text = text.replace("&", "&amp;").replace("<", "&lt;")
        document = options.document or ("paragraph" if self.format == "subtitles" else "file")
        if document == "file":
            return encode_documents([text])
        return encode_documents(filter(str.strip, text.split("\n" if document == "line" else "\n\n")))

    def _extract(self, tally: Tally) -> str:
        """The text, with blank lines between paragraphs."""
        if self.format == "pdf":
            from nlpkit.io.formats.pdf import pdf_text

            return pdf_text(self.content, self.name, tally)
        if self.format == "word":
            from nlpkit.io.formats.office import word_text

            return word_text(self.content, self.name)
        from nlpkit.io.formats import html, subtitles, xml

        declared = None if self.format == "subtitles" else html.declared_encoding(self.content)
        blocks = decode_lines([self.content], self.name, self.reader.options, tally, declared)
        text = b"".join(blocks).decode()
        if self.format == "subtitles":
            return "\n\n".join(subtitles.subtitle_cues(text, self.name))
        if self.format == "xml":
            return xml.xml_text(text, self.name)
        html.check_nesting(text, self.name)
        return html.main_text(text) if self.reader.options.main_content else html.visible_text(text)


def extraction_weight(format: str | None, options: ReadOptions) -> int:
    """0 for a format that needs no extraction."""
    if options.main_content and format in (None, "html"):
        return _MAIN_CONTENT_WEIGHT
    return 0 if _is_table(format, options) else _EXTRACTION_WEIGHTS.get(format or "", 0)


def _is_table(format: str | None, options: ReadOptions) -> bool:
    return format in TABLES or (format == "xml" and bool(options.field))


def skip_file(error: NlpkitError, options: ReadOptions, tally: Tally) -> None:
    """Count a file that cannot be read, if the options allow that; else raise its error."""
    if not options.skip_errors or isinstance(error, MissingExtraError):
        raise error
    tally.skipped_files += 1
    tally.warnings.append(str(error))


def is_regular_file(path: str) -> bool:
    return path != STDIN and os.path.isfile(path)  # noqa: PTH113 (a Path costs more than the check)


def _as_one_document(blocks: Iterable[bytes], name: str) -> Block:
    return Block(joined(blocks, name).removesuffix(b"\n").replace(b"\n", _INNER_BREAK) + b"\n")


def _paragraphs(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Join the lines between blank lines."""
    unfinished = bytearray()
    for block in blocks:
        first, *others = _BLANK_LINES.split(b"\n" + block)
        unfinished += first[1:]
        if others:
            yield _paragraph_lines([bytes(unfinished), *others[:-1]])
            unfinished = bytearray(others[-1])
        if len(unfinished) > MAX_LINE_BYTES:
            raise NlpkitError(f"{name} has a paragraph longer than the limit of 1 GB.")
    yield _paragraph_lines([bytes(unfinished)])


def _paragraph_lines(paragraphs: list[bytes]) -> bytes:
    stripped = (paragraph.strip(b"\n") for paragraph in paragraphs)
    return b"".join(each.replace(b"\n", _INNER_BREAK) + b"\n" for each in stripped if each)
