"""Tell a vector file's format from its content, and read it."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from nlpkit.embeddings.formats.npz import KIND, unpack_vectors
from nlpkit.embeddings.formats.rows import Rows, first_non_finite
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.container import MANIFEST, ZIP_MAGIC, Artifact, is_zip
from nlpkit.io.output import PathLike, is_stream
from nlpkit.io.streams import carriage_return_error, decode_lines, display_name, open_input
from nlpkit.runtime.errors import NlpkitError, UsageError

_CHUNK_BYTES = 2 << 20
_SNIFFED_LINES = 10
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*(?:\n|\Z)")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_PICKLE = re.compile(rb"\x80[\x02-\x05]")


def load_vectors(
    path: PathLike, limit: int | None = None, lazy: bool = False, threads: int | None = None
) -> WordVectors:
    """Read a vector file, or only its first `limit` words.

    `lazy` leaves an `.npz` file's matrices unchecked, so that only the rows in use are read.
    """
    return read_vectors(path, limit, lazy, threads)[1]


def opened(
    vectors: WordVectors | PathLike, limit: int | None = None, threads: int | None = None
) -> WordVectors:
    """Vectors that are loaded already, or else those of a file, to be read as they are used."""
    return vectors if isinstance(vectors, WordVectors) else load_vectors(vectors, limit, True, threads)


def holds_vectors(path: PathLike) -> bool:
    """Whether a file that could also hold text begins as a vector file does. A pipe counts as text."""
    from nlpkit.embeddings.formats.fasttext import is_fasttext
    from nlpkit.embeddings.formats.text import count_numbers

    if is_stream(path) or not Path(path).is_file():
        return False
    with open_input(path) as stream:
        head = stream.read(_CHUNK_BYTES).removeprefix(codecs.BOM_UTF8)
    if head.startswith(ZIP_MAGIC):
        return MANIFEST.encode() in head[:64] and Artifact(path).kind == KIND
    if header := _HEADER.match(head):
        body, dim = head[header.end() :], int(header[2])
        return count_numbers(_first_line(body)) == dim > 0 or _is_binary(body, dim)
    # Lines of text may all end in two whole numbers, such as scores, but hardly in more or in decimals.
    lines = head.strip().split(b"\n", _SNIFFED_LINES)[:_SNIFFED_LINES]
    widths = set(map(count_numbers, lines))
    fewest = 2 if all(b"." in line for line in lines) else 3
    return is_fasttext(head) or (len(widths) == 1 and min(widths) >= fewest)


def read_vectors(
    path: PathLike, limit: int | None = None, lazy: bool = False, threads: int | None = None
) -> tuple[str, WordVectors]:
    """The name of the file's format, and its vectors."""
    if limit is not None and limit < 1:
        raise UsageError(f"--limit: must be at least 1, not {limit}.")
    with open_input(path) as stream:
        if not is_zip(stream):
            return _read_outside_format(stream, display_name(path), limit, threads)
        artifact = Artifact(path, KIND, stream=stream)
    vectors = unpack_vectors(artifact, limit, lazy)
    if not lazy and (row := first_non_finite(vectors.matrix)) is not None:
        raise artifact.damaged(f"the vector of {vectors.words[row]!r} is not finite")
    if not lazy and len(vectors.index) < len(vectors):
        raise artifact.damaged("it lists a word twice")
    return "nlpkit .npz", vectors


def _read_outside_format(
    stream: BinaryIO, name: str, limit: int | None, threads: int | None
) -> tuple[str, WordVectors]:
    from nlpkit.embeddings.formats.fasttext import is_fasttext, read_fasttext

    head = stream.read(_CHUNK_BYTES)
    if is_fasttext(head):
        return "fastText binary", read_fasttext(head, stream, name, limit)
    chunks: Iterator[bytes] = iter(partial(stream.read, _CHUNK_BYTES), b"")
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        chunks = decode_lines(chain([head], chunks), name)
        head = next(chunks, b"")
    format, rows = _read_rows(head.removeprefix(codecs.BOM_UTF8), chunks, name, limit, threads)
    return format, WordVectors(*rows.finish())


def _read_rows(
    head: bytes, chunks: Iterator[bytes], name: str, limit: int | None, threads: int | None
) -> tuple[str, Rows]:
    header = _HEADER.match(head)
    if header:
        rows, body = Rows(name, int(header[2]), int(header[1]), limit), head[header.end() :]
        if _is_binary(body, rows.dim):
            from nlpkit.embeddings.formats.binary import read_binary

            read_binary(chain([body], chunks), rows)
            return "word2vec binary", rows

    from nlpkit.embeddings.formats.text import count_numbers, read_text

    if header:
        read_text(chain([body], chunks), rows, header[0].count(b"\n"), threads)
        return "word2vec text", rows
    line = _first_line(head)
    if b"\r" in line.rstrip() or b"\0" in line or not (dim := count_numbers(line)):
        raise NlpkitError(_not_vectors(head, name))
    rows = Rows(name, dim, None, limit)
    read_text(chain([head], chunks), rows, 0, threads)
    if _are_values(rows.words[:_SNIFFED_LINES]):
        raise NlpkitError(
            f"{name} holds numbers with no words before them, as a projector's table does. "
            "Put each row's word first, for example with: paste WORDS_FILE NUMBERS_FILE"
        )
    return "GloVe text", rows


def _are_values(words: list[bytes]) -> bool:
    """Whole numbers may name the nodes of a graph, but decimals are the first column of a bare table."""
    from nlpkit.embeddings.formats.text import count_numbers

    line = b" ".join([b"word", *words])
    return count_numbers(line) == len(words) and b"." in line


def _first_line(data: bytes) -> bytes:
    return data.lstrip().partition(b"\n")[0]


def _is_binary(body: bytes, dim: int) -> bool:
    """Whether what follows the first word is raw float32 values. A faulty text row must count as text."""
    fields = _first_line(body).split()
    if len(fields) > dim and not b"".join(fields[-dim:]).strip(b"0123456789+-.eE"):
        return False
    values = body.partition(b" ")[2][: max(4 * dim, 64)]
    not_utf8 = "\ufffd" in codecs.getincrementaldecoder("utf-8")("replace").decode(values)
    return not_utf8 or _CONTROL_BYTE.search(values) is not None


def _not_vectors(head: bytes, name: str) -> str:
    line = _first_line(head)
    if not line:
        return f"{name} is empty."
    if _PICKLE.match(head):
        return (
            f"{name} is a Python pickle, such as gensim's save() writes, and loading one can run any code. "
            "Export it with save_word2vec_format()."
        )
    if _CONTROL_BYTE.search(head[:4096]):
        return f"{name} is binary data in none of the vector formats: word2vec, fastText or nlpkit's .npz."
    if b"\r" in line.rstrip():
        return str(carriage_return_error(name))
    return (
        f"{name} does not hold word vectors. Its first line should be 'ROWS DIMENSIONS', or a word and its "
        f"numbers with spaces or tabs between them, but it starts {line[:60].decode(errors='replace')!r}."
    )
