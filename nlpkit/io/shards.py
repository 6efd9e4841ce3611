"""Shards: some whole documents, which a worker anywhere can read.

A shard reads as UTF-8 bytes with one line for each document. A line break inside a document
becomes `INNER_BREAK`, so lengths and offsets do not change.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nlpkit.io.options import ReadOptions
from nlpkit.io.streams import BLOCK_BYTES, LineError, decode_lines
from nlpkit.io.tally import Tally
from nlpkit.runtime.errors import UsageError

INNER_BREAK = "\v"
_SURROGATE = re.compile("[\ud800-\udfff]")


class Shard(ABC):
    @property
    @abstractmethod
    def cost(self) -> int:
        """The work that it takes, as a number of bytes of plain text."""

    @abstractmethod
    def load(self, tally: Tally) -> bytes: ...

    def read(self) -> bytes:
        return self.load(Tally())


@dataclass(frozen=True)
class Block(Shard):
    """Documents that have been read already."""

    lines: bytes
    labels: list[str] | None = None

    @property
    def cost(self) -> int:
        return len(self.lines)

    def load(self, tally: Tally) -> bytes:
        return self.lines


@dataclass(frozen=True)
class ByteRange(Shard):
    """Whole lines of an uncompressed UTF-8 file."""

    path: Path  # absolute, for workers in other folders
    name: str
    start: int
    end: int
    options: ReadOptions

    @property
    def cost(self) -> int:
        return self.end - self.start

    def load(self, tally: Tally) -> bytes:
        # Starting at the newline before keeps a U+FEFF here from passing for a byte-order mark.
        lead = min(self.start, 1)
        with self.path.open("rb") as file:
            file.seek(self.start - lead)
            chunks = [file.read(self.cost + lead)]
            blocks = decode_lines(chunks, self.name, self.options, tally)
            try:
                return b"".join(blocks)[lead:]
            except LineError as error:
                file.seek(0)
                sizes = (min(BLOCK_BYTES, self.start - at) for at in range(0, self.start, BLOCK_BYTES))
                before = sum(file.read(size).count(b"\n") for size in sizes)
                raise LineError(self.name, before - lead + error.line, error.problem) from None


@dataclass(frozen=True)
class Traced(Shard):
    """A shard that tells which file its documents come from."""

    shard: Shard
    name: str

    @property
    def cost(self) -> int:
        return self.shard.cost

    def load(self, tally: Tally) -> bytes:
        lines = self.shard.load(tally)
        tally.document_files += [self.name] * lines.count(b"\n")
        return lines


@dataclass(frozen=True)
class Batch(Shard):
    """Small shards, read as one."""

    parts: list[Shard]

    @property
    def cost(self) -> int:
        return sum(part.cost for part in self.parts)

    def load(self, tally: Tally) -> bytes:
        return b"".join(part.load(tally) for part in self.parts)


def encode_documents(documents: Iterable[str]) -> bytes:
    """A line for each document. NUL and lone surrogates, which text cannot hold, keep their place."""
    return b"\n".join([*map(_encode_document, documents), b""]).replace(b"\0", b" ")


def _encode_document(document: str) -> bytes:
    line = document.replace("\n", INNER_BREAK)
    try:
        return line.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", line).encode()


def blocks_of(documents: Iterable[str]) -> Iterator[Block]:
    held: list[str] = []
    size = 0
    for document in documents:
        if not isinstance(document, str):
            raise UsageError(f"A document must be a string, not {document!r:.60}.")
        held.append(document)
        size += len(document) + 1
        if size >= BLOCK_BYTES:
            yield Block(encode_documents(held))
            held, size = [], 0
    if held:
        yield Block(encode_documents(held))
