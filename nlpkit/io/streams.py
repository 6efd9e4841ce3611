"""Open a file or stdin, compressed or not, and decode it into blocks of whole lines."""

import codecs
import os
import re
import select
import stat
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from typing import Any, BinaryIO

from nlpkit.io.options import EncodingErrors, ReadOptions
from nlpkit.io.tally import Tally
from nlpkit.runtime.errors import NlpkitError

STDIN = "-"
BLOCK_BYTES = 4 << 20
MAX_LINE_BYTES = 1 << 30
_SMALL_BYTES = 1 << 16
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_GATHER_SECONDS = 0.05  # how long a pipe may take to fill a block before what has come moves on

# Stands for an undecodable byte until its line is counted. Sound text never decodes to it.
_BAD_BYTE, _MARKING = "\udc80", "nlpkit-mark"
codecs.register_error(_MARKING, lambda error: (_BAD_BYTE, error.end))


class LineError(NlpkitError):
    """A fault at a line of a file."""

    def __init__(self, name: str, line: int, problem: str) -> None:
        super().__init__(name, line, problem)
        self.name, self.line, self.problem = name, line, problem

    def __str__(self) -> str:
        return f"{self.name}, line {self.line}: {self.problem}"


def display_name(path: str | os.PathLike[str]) -> str:
    return "stdin" if path == STDIN else os.fspath(path)


@contextmanager
def open_input(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file, or stdin for "-". Its content, not its name, says whether it is compressed."""
    from xopen import xopen

    name = display_name(path)
    with ExitStack() as stack:
        try:
            # Opened by descriptor, the stream has no name for xopen to go by.
            descriptor = os.dup(sys.stdin.fileno()) if path == STDIN else os.open(path, os.O_RDONLY)
            raw = stack.enter_context(os.fdopen(descriptor, "rb"))
        except OSError as error:
            raise NlpkitError(f"Cannot read {name}: {error.strerror}.") from error
        stream: Any = stack.enter_context(xopen(raw, "rb", threads=0))
        try:
            yield stream
        except Exception as error:
            if stream is raw or not _is_decompression_error(error):
                raise
            raise NlpkitError(f"{name} is a damaged or incomplete compressed file: {error}") from error


def _is_decompression_error(error: Exception) -> bool:
    # Each library has an error class of its own; bz2 and gzip raise an OSError with no number.
    if isinstance(error, OSError):
        return error.errno is None
    return isinstance(error, EOFError) or type(error).__name__ in (
        "error",
        "IsalError",
        "LZMAError",
        "ZstdError",
    )


def read_chunks(stream: Any) -> Iterator[bytes]:
    """Large chunks from a file or a fast pipe; whatever has arrived from a slow one."""
    while first := stream.read1(BLOCK_BYTES):
        parts, size, deadline = [first], len(first), time.monotonic() + _GATHER_SECONDS
        while size < BLOCK_BYTES and select.select([stream], [], [], max(0, deadline - time.monotonic()))[0]:
            if not (part := stream.read1(BLOCK_BYTES - size)):
                yield b"".join(parts)
                return
            parts.append(part)
            size += len(part)
        yield b"".join(parts)


def read_if_plain(path: str) -> bytes | None:
    """A small file's bytes, if they need no unpacking, decoding or mending. Else None.

    In a folder of such files, the general route costs several times what the text's processing does.
    """
    if path == STDIN or path.startswith("/dev/"):  # these may be readable only once
        return None
    with suppress(OSError, UnicodeDecodeError):
        status = os.stat(path)  # noqa: PTH116 (a Path costs more than the read)
        if stat.S_ISREG(status.st_mode) and 0 < status.st_size <= _SMALL_BYTES:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                content = file.readall()
            if not (content.decode().startswith("\ufeff") or b"\r" in content or b"\0" in content):
                return content
    return None


def is_stalled(stream: Any) -> bool:
    """Whether reading on would wait for a pipe."""
    return not select.select([stream], [], [], 0)[0]


def joined(chunks: Iterable[bytes], name: str) -> bytes:
    """A file that must be held whole."""
    parts, size = [], 0
    for chunk in chunks:
        parts.append(chunk)
        if (size := size + len(chunk)) > MAX_LINE_BYTES:
            raise NlpkitError(f"{name} is larger than the limit of 1 GB for a file that is read whole.")
    return b"".join(parts)


def decode_lines(
    chunks: Iterable[bytes],
    name: str,
    options: ReadOptions | None = None,
    tally: Tally | None = None,
    declared: str | None = None,
) -> Iterator[bytes]:
    """UTF-8 blocks of whole lines, each line ending in a bare newline. `tally` counts the mended lines.

    `options` is None for a file that the reading options do not apply to. `declared` is its own encoding.
    """
    import webencodings

    encoding, errors = (
        (options.encoding or declared, options.encoding_errors) if options else (None, "strict")
    )
    fallback = webencodings.Encoding("fallback", codecs.lookup(encoding or "utf-8"))
    lines_before, unfinished = 0, bytearray()

    def finished(block: bytes) -> bytes:
        mended = block if errors == "strict" else _mended(block, errors, tally or Tally())
        if (position := mended.find(b"\0")) >= 0:
            problem = "holds a NUL byte, so it is binary data, or UTF-16 with no byte-order mark."
            remedy = "Add --encoding utf-16-le, or for a stray byte --encoding-errors skip."
            raise fault(mended.count(b"\n", 0, position), problem, remedy)
        return _without_returns(mended)

    def fault(lines: int, problem: str, remedy: str) -> LineError:
        advice = remedy if options else "Save the file as UTF-8."
        return LineError(name, lines_before + lines + 1, f"{problem} {advice}")

    handler = "strict" if errors == "strict" else _MARKING
    try:
        for text in webencodings.iter_decode(chunks, fallback, handler)[0]:
            data = text.encode(errors="surrogatepass")
            if end := data.rfind(b"\n") + 1:
                block = b"".join([unfinished, memoryview(data)[:end]])
                yield finished(block)
                lines_before += _count_lines(block)
                unfinished.clear()
            unfinished += memoryview(data)[end:]
            if len(unfinished) > MAX_LINE_BYTES:
                raise LineError(name, lines_before + 1, "the line is longer than the limit of 1 GB.")
    except UnicodeError as error:
        # The error for a missing byte-order mark has another class from Python 3.13 on.
        if not isinstance(error, UnicodeDecodeError) or "BOM" in error.reason:
            raise NlpkitError(f"{name}: {error}. Name the byte order, as in --encoding utf-16-le.") from error
        codec = str(encoding) if error.encoding == "charmap" else error.encoding  # a mark outranks `encoding`
        raise fault(
            error.object[: error.start].decode(codec, "replace").count("\n"),
            f"byte 0x{error.object[error.start]:02x} is not valid {codec}.",
            "Give the file's encoding with --encoding, such as cp1252, or add --encoding-errors replace.",
        ) from error
    if lines_before == 0 and b"\r" in unfinished.rstrip():
        raise carriage_return_error(name)
    if unfinished:
        yield finished(bytes(unfinished) + b"\n")


def carriage_return_error(name: str) -> NlpkitError:
    return NlpkitError(f"{name} has only \\r line ends. Convert them, for example with: tr '\\r' '\\n'")


def _mended(block: bytes, errors: EncodingErrors, tally: Tally) -> bytes:
    mark = _BAD_BYTE.encode(errors="surrogatepass")
    if mark not in (block := block.replace(b"\0", mark)):
        return block
    tally.mended_lines += sum(mark in line for line in block.split(b"\n"))
    return block.replace(mark, "\ufffd".encode() if errors == "replace" else b"")


def _count_lines(block: bytes) -> int:
    # Deleting runs at the speed of memchr, several times that of `count`.
    return len(block) - len(block.replace(b"\n", b""))


def _without_returns(block: bytes) -> bytes:
    if b"\r" not in block:
        return block
    # Deleting one byte is several times faster than replacing two.
    return block.replace(b"\r\n", b"\n") if _LONE_RETURN.search(block) else block.replace(b"\r", b"")


def lines_of(block: bytes | memoryview) -> list[str]:
    """The lines of UTF-8 text in which each, the last too, ends with a newline."""
    return str(block, "utf-8").split("\n")[:-1]


class LineQueue(Iterator[str]):
    """The lines of decoded blocks, without their ends. Lines can be put back."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self.waiting: deque[str] = deque()

    def __next__(self) -> str:
        while not self.waiting:
            self.waiting.extend(lines_of(next(self._blocks)))
        return self.waiting.popleft()

    def put_back(self, lines: list[str]) -> None:
        self.waiting.extendleft(reversed(lines))


def line_batches(path: str | os.PathLike[str], options: ReadOptions | None = None) -> Iterator[list[str]]:
    """The lines of a text file or stdin, without their ends, as they arrive."""
    tally = Tally()
    with open_input(path) as stream:
        yield from map(lines_of, decode_lines(read_chunks(stream), display_name(path), options, tally))
    tally.report()


def read_lines(path: str | os.PathLike[str], options: ReadOptions | None = None) -> Iterator[str]:
    return chain.from_iterable(line_batches(path, options))
