"""The one reader: files, folders, stdin or Python strings in, shards of documents out.

A shard reads as UTF-8 bytes with one line for each document. A line break inside a document
becomes `INNER_BREAK`, so lengths and offsets do not change.
"""

import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Protocol, TypeVar

from nlpkit.io.options import ReadOptions
from nlpkit.io.streams import (
    BLOCK_BYTES,
    MAX_LINE_BYTES,
    STDIN,
    LineError,
    decode_lines,
    display_name,
    open_input,
    read_chunks,
)
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.progress import progress
from nlpkit.runtime.resources import Resources

INNER_BREAK = "\v"
_BLANK_LINES = re.compile(rb"\n(?:[^\S\n]*\n)+")

Result = TypeVar("Result")


class Shard(Protocol):
    """Some whole documents, which a worker anywhere can read."""

    def read(self) -> bytes: ...


@dataclass(frozen=True)
class Block:
    """Documents that have been read already."""

    lines: bytes

    def read(self) -> bytes:
        return self.lines


@dataclass(frozen=True)
class ByteRange:
    """Whole lines of an uncompressed UTF-8 file."""

    path: Path  # absolute, for workers in other folders
    name: str
    start: int
    end: int

    def read(self) -> bytes:
        # Starting at the newline before keeps a U+FEFF here from passing for a byte-order mark.
        lead = min(self.start, 1)
        with self.path.open("rb") as file:
            file.seek(self.start - lead)
            try:
                return b"".join(decode_lines([file.read(self.end - self.start + lead)], self.name))[lead:]
            except LineError as error:
                file.seek(0)
                sizes = (min(BLOCK_BYTES, self.start - at) for at in range(0, self.start, BLOCK_BYTES))
                before = sum(file.read(size).count(b"\n") for size in sizes)
                raise LineError(self.name, before - lead + error.line, error.problem) from None


@dataclass(frozen=True)
class Source:
    """Where documents come from: paths ("-" is stdin), or else `texts`."""

    paths: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    exclude: tuple[str, ...] = ()  # the job's own outputs, which a folder walk leaves out
    texts: Iterable[str] | None = None

    @property
    def name(self) -> str:
        if self.texts is not None:
            return "the given texts"
        return ", ".join(map(display_name, self.paths[:3])) + (", ..." if len(self.paths) > 3 else "")

    def files(self) -> list[str]:
        """Every file to read, in order."""
        files = [file for path in self.paths for file in list_files(path, self.exclude)]
        if STDIN in files and sys.stdin.isatty():
            raise UsageError("No input. Name files or folders, or pipe text in.")
        return files

    def shards(self) -> Iterator[Shard]:
        if self.texts is not None:
            yield from _blocks_of(self.texts)
        for path in self.files():
            yield from _file_shards(path, self.options)

    def map(
        self, task: Callable[[bytes], Result], resources: Resources, processes: bool = False
    ) -> Iterator[Result]:
        """Run `task` on each shard's lines, in parallel, and yield the results in order."""
        from nlpkit.runtime.workers import run_shards

        with progress("Reading", None, "B") as advance:
            for size, result in run_shards(partial(_run, task), self.shards(), resources, processes):
                advance(size)
                yield result

    def documents(self) -> Iterator[str]:
        for shard in self.shards():
            yield from shard.read().decode().split("\n")[:-1]


def _run(task: Callable[[bytes], Result], shard: Shard) -> tuple[int, Result]:
    lines = shard.read()
    return len(lines), task(lines)


def list_files(path: str, exclude: Iterable[str] = ()) -> list[str]:
    """A file itself, or a folder's files in sorted order, without hidden and excluded ones."""
    if path == STDIN or not Path(path).is_dir():
        if path != STDIN and not Path(path).exists():
            raise NlpkitError(f"Cannot read {path}: there is no such file or folder.")
        return [path]
    excluded = {os.path.realpath(each) for each in exclude}

    def walk(folder: str, real_folder: str, ancestors: frozenset[str]) -> Iterator[str]:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            real = os.path.realpath(entry) if entry.is_symlink() else real_folder + os.sep + entry.name
            if entry.name.startswith(".") or real in excluded or real in ancestors:
                continue
            if entry.is_dir():
                yield from walk(entry.path, real, ancestors | {real})
            else:
                yield entry.path

    root = os.path.realpath(path)
    return list(walk(path, root, frozenset([root])))


def _blocks_of(documents: Iterable[str]) -> Iterator[Block]:
    lines: list[str] = []
    size = 0
    for document in documents:
        lines.append(document.replace("\n", INNER_BREAK) + "\n")
        size += len(document) + 1
        if size >= BLOCK_BYTES:
            yield Block("".join(lines).encode())
            lines, size = [], 0
    if lines:
        yield Block("".join(lines).encode())


def _file_shards(path: str, options: ReadOptions) -> Iterator[Shard]:
    name = display_name(path)
    with open_input(path) as stream:
        if path.lower().endswith((".html", ".htm")):
            from nlpkit.io.formats import html

            page = stream.read()
            lines = decode_lines([page], name, options.encoding or html.declared_encoding(page))
            yield from _blocks_of([html.visible_text(b"".join(lines).decode())])
            return
        if (
            options.document in (None, "line")
            and options.encoding in (None, "utf-8")
            and path != STDIN
            and type(stream) is io.BufferedReader
            and Path(path).is_file()
            and Path(path).stat().st_size > BLOCK_BYTES
            and stream.peek(2)[:2] not in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        ):
            yield from _byte_ranges(Path(path).absolute(), name, stream)
            return
        blocks = decode_lines(read_chunks(stream), name, options.encoding)
        if options.document == "file":
            yield Block(b"".join(blocks).removesuffix(b"\n").replace(b"\n", INNER_BREAK.encode()) + b"\n")
        else:
            yield from map(Block, _paragraphs(blocks) if options.document == "paragraph" else blocks)


def _byte_ranges(path: Path, name: str, file: io.BufferedReader) -> Iterator[ByteRange]:
    start, size = 0, path.stat().st_size
    while start < size:
        file.seek(start + BLOCK_BYTES)
        while (part := file.readline(BLOCK_BYTES)) and not part.endswith(b"\n"):
            if file.tell() - start > MAX_LINE_BYTES + BLOCK_BYTES:
                raise NlpkitError(f"{name} has a line longer than the limit of 1 GB.")
        end = min(file.tell(), size)
        yield ByteRange(path, name, start, end)
        start = end


def _paragraphs(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Join the lines between blank lines."""
    unfinished: list[bytes] = []
    for block in blocks:
        first, *others = _BLANK_LINES.split(b"\n" + block)
        unfinished.append(first[1:] + b"\n" if others else first[1:])
        if others:
            yield _paragraph_lines([b"".join(unfinished), *others[:-1]])
            unfinished = [others[-1]]
    yield _paragraph_lines([b"".join(unfinished)])


def _paragraph_lines(paragraphs: list[bytes]) -> bytes:
    stripped = (paragraph.strip(b"\n") for paragraph in paragraphs)
    return b"".join(each.replace(b"\n", INNER_BREAK.encode()) + b"\n" for each in stripped if each)
