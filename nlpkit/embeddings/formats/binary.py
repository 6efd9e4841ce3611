"""word2vec's binary format: a header line, then for each word its bytes, a space and its float32 values."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from nlpkit.embeddings.formats.rows import Rows, first_non_finite, row_chunks, unspaced
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.io.output import PathLike, write_blocks
from nlpkit.runtime.errors import NlpkitError

_MAX_WORD_BYTES = 1 << 20


def write_binary(vectors: WordVectors, path: PathLike) -> None:
    words = unspaced(vectors.words)

    def block(chunk: slice) -> bytes:
        rows = zip(words[chunk], np.asarray(vectors.matrix[chunk], "<f4"), strict=True)
        return b"".join([b"%b %b\n" % (word.encode(), row.tobytes()) for word, row in rows])

    header = f"{len(vectors)} {vectors.dim}\n".encode()
    write_blocks(path, chain([header], map(block, row_chunks(*vectors.matrix.shape))))


def read_binary(chunks: Iterable[bytes], rows: Rows) -> None:
    """Add the rows in `chunks`. Values are read by length, since they may hold any byte."""
    row_bytes, rest = 4 * rows.dim, b""
    for chunk in chunks:
        data, at = rest + chunk, 0
        words, values = [], []
        while 0 <= (space := data.find(b" ", at)) < len(data) - row_bytes:
            # The original tool ends each row with a newline, and gensim does not.
            words.append(data[at:space].lstrip(b"\n"))
            at = space + 1 + row_bytes
            values.append(data[space + 1 : at])
        matrix = np.frombuffer(b"".join(values), "<f4").reshape(-1, rows.dim)
        _check(words, matrix, rows)
        rows.add(words, matrix)
        if rows.full:
            return
        if len(rest := data[at:]) > row_bytes + _MAX_WORD_BYTES:
            raise _out_of_step(rows, len(rows.words))
    if rest.strip():
        raise NlpkitError(
            f"{rows.name} ends inside row {len(rows.words) + 1:,} of the {rows.declared:,} that its header "
            "declares. The file is incomplete, or its header needs correcting."
        )


def _check(words: list[bytes], matrix: np.ndarray, rows: Rows) -> None:
    joined = b"".join(words)
    if b"\n" in joined or b"\0" in joined or not all(words):
        bad = next(i for i, word in enumerate(words) if not word or b"\n" in word or b"\0" in word)
        raise _out_of_step(rows, len(rows.words) + bad)
    if (row := first_non_finite(matrix)) is not None:
        word = words[row][:60].decode(errors="replace")
        raise NlpkitError(f"{rows.name}, row {len(rows.words) + row + 1:,}: {word!r} has non-finite values.")


def _out_of_step(rows: Rows, row: int) -> NlpkitError:
    return NlpkitError(
        f"{rows.name}, row {row + 1:,}: expected a word. The file is damaged, or its rows are not "
        f"the {rows.dim:,} float32 values that its header declares."
    )
