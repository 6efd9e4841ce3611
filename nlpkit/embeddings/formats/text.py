"""Vectors as text: word2vec and fastText `.vec` (with a header), GloVe (without) and projector tables."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain

import numpy as np

from nlpkit.embeddings.formats.decimals import MAX_NUMBER_BYTES, SLACK_BYTES, format_rows, parse_rows
from nlpkit.embeddings.formats.rows import Rows, row_chunks, unspaced
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import PathLike, write_blocks
from nlpkit.io.streams import LineError
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import count, log
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.workers import local_workers

_MAX_LINE_BYTES = 16 << 20
_FIELD = re.compile(rb"[^ \t\r\n]+")
_NUMBER = re.compile(rb"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|nan|inf|infinity)", re.IGNORECASE)


def write_text(vectors: WordVectors, path: PathLike, header: bool, threads: int | None) -> None:
    first = f"{len(vectors)} {vectors.dim}\n".encode() if header else b""
    write_blocks(path, chain([first], format_lines(vectors.matrix, unspaced(vectors.words), " ", threads)))


def format_lines(
    matrix: np.ndarray, words: list[str] | None, separator: str, threads: int | None = None
) -> Iterator[bytes]:
    """Blocks of lines: a word if there are any, then the shortest decimals that restore each float32."""

    def format_chunk(chunk: slice) -> bytes:
        labels = np.frombuffer(b"" if words is None else "\n".join([*words[chunk], ""]).encode(), np.uint8)
        values = np.array(matrix[chunk], np.float32, order="C")
        text = np.empty(len(labels) + values.size * MAX_NUMBER_BYTES + SLACK_BYTES, np.uint8)
        return text[: format_rows(labels, values, values.view(np.int32), ord(separator), text)].tobytes()

    with local_workers(Resources(threads).cores) as workers:
        yield from workers.map(format_chunk, row_chunks(*matrix.shape))


def count_numbers(line: bytes) -> int:
    """How many numbers end the line, after at least one field for the word."""
    fields = _FIELD.findall(line)[:0:-1]
    return next((i for i, each in enumerate(fields) if not _NUMBER.fullmatch(each)), len(fields))


def read_text(chunks: Iterable[bytes], rows: Rows, lines_before: int, threads: int | None) -> None:
    """Add the rows in `chunks`, which begin after `lines_before` lines of the file."""
    spaced: list[bytes] = []
    with local_workers(Resources(threads).cores) as workers:
        blocks = workers.map(partial(_parse_block, rows.dim), _line_blocks(chunks, rows.name))
        with closing(blocks):
            for block in blocks:
                rows.add(block.words, block.values)
                spaced += block.spaced
                lines_before += block.lines
                if rows.full:
                    break
                if block.problem:
                    raise LineError(rows.name, lines_before + 1, block.problem)
    if spaced:
        example = spaced[0].decode(errors="backslashreplace")
        log.warning(f"{rows.name}: found spaces inside {count(len(spaced), 'word')}, such as {example!r}.")


def _line_blocks(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    """Blocks of whole lines, each followed by the kernel's slack."""
    slack, unfinished = bytes(SLACK_BYTES), b""
    for chunk in chunks:
        if end := chunk.rfind(b"\n") + 1:
            yield b"".join([unfinished, memoryview(chunk)[:end], slack])
            unfinished = b""
        unfinished += chunk[end:]
        if len(unfinished) > _MAX_LINE_BYTES:
            raise NlpkitError(f"{name} has a line of over 16 MB, so it does not hold word vectors.")
    if unfinished:
        yield unfinished + b"\n" + slack


@dataclass
class _Block:
    values: np.ndarray  # a row for each word, then spare rows
    words: list[bytes] = field(default_factory=list)
    spaced: list[bytes] = field(default_factory=list)
    lines: int = 0  # read without fault
    problem: str = ""  # of the line after those


def _parse_block(dim: int, text: bytes) -> _Block:
    """The kernel reads ordinary lines, and leaves the rest, sound or not, to `_parse_line`."""
    at, end = 0, len(text) - SLACK_BYTES
    block = _Block(np.empty((end // (2 * dim + 2) + 1, dim), np.float32))
    spans = np.empty((len(block.values), 2), np.int64)
    while True:
        found, at = parse_rows(
            np.frombuffer(text, np.uint8), at, end, block.values[len(block.words) :], spans
        )
        block.words += [text[start:stop] for start, stop in spans[:found].tolist()]
        block.lines += found
        if at == end:
            return block
        line = text[at : (at := text.index(b"\n", at) + 1)]
        if line.strip():
            try:
                word, block.values[len(block.words)] = _parse_line(line, dim)
            except ValueError as error:
                block.problem = str(error)
                return block
            block.words.append(word)
            if b" " in word:
                block.spaced.append(word)
        block.lines += 1


def _parse_line(line: bytes, dim: int) -> tuple[bytes, np.ndarray]:
    fields, found = _FIELD.findall(line), count_numbers(line)
    word = _shown(fields[0])
    if found != dim:
        if found < dim < len(fields):
            raise ValueError(f"{_shown(fields[-found - 1])}, in the row of {word}, is not a number.")
        # A number too many is an error, not part of a word with spaces.
        raise ValueError(f"expected {count(dim, 'number')} after {word}, but found {found:,}.")
    with np.errstate(over="ignore"):
        values = np.array([float(each) for each in fields[-dim:]], np.float32)
    if not (finite := np.isfinite(values)).all():
        bad = _shown(fields[int(finite.argmin()) - dim])
        raise ValueError(f"{bad}, in the row of {word}, is not a finite float32 number.")
    return b" ".join(fields[:-dim]), values


def _shown(text: bytes) -> str:
    return repr(text[:60].decode(errors="replace"))
