"""Write matrices, a block of rows at a time."""

import io
from collections.abc import Callable, Iterator, Mapping
from itertools import chain

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from nlpkit.features.matrix import KIND, DocumentMatrix, Rows, SparseRows, row_blocks
from nlpkit.io import container
from nlpkit.io.output import PathLike, format_suffix, is_stream, write_blocks
from nlpkit.io.spreadsheets import csv_lines
from nlpkit.runtime.errors import NlpkitError, UsageError
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.spool import release
from nlpkit.runtime.strings import NEWLINE, as_bytes

MAX_CSV_CELLS = 50_000_000
MAX_DENSE_CELLS = 1 << 30  # of a sparse matrix written with all its zeros
SVMLIGHT_SUFFIXES = (".svm", ".svmlight", ".libsvm")
_CHUNK_BYTES = 2 << 20
_SPACE, _COLON, _ZERO = b" :0"


def chunked(array: np.ndarray, dtype: DTypeLike | None = None) -> container.ChunkedArray:
    """A spooled array as a container member that is never whole in memory."""

    def chunks() -> Iterator[np.ndarray]:
        flat, step = array.reshape(-1), _CHUNK_BYTES // array.itemsize
        for start in range(0, len(flat), step):
            yield flat[start : start + step]
            release(array)

    return container.ChunkedArray(array.shape, dtype or array.dtype, chunks())


def _scipy_members(rows: Rows) -> Mapping[str, np.ndarray | container.ChunkedArray]:
    """What `scipy.sparse.load_npz` looks for. Dense rows are the one block of a block-sparse matrix."""
    common = {"shape": np.array(rows.shape, np.int64), "_is_array": np.array(True)}
    if isinstance(rows, SparseRows):
        indices, indptr = chunked(rows.indices, rows.index_type), chunked(rows.indptr, rows.index_type)
        layout, data = b"csr", chunked(rows.data)
    else:
        indices, indptr = chunked(np.array([0], np.int32)), chunked(np.array([0, 1], np.int32))
        layout, data = b"bsr", chunked(rows[np.newaxis])
    return {"format": np.array(layout), **common, "data": data, "indices": indices, "indptr": indptr}


def _write_npz(matrix: DocumentMatrix, path: PathLike) -> None:
    known = {"terms": None if matrix.terms is None else matrix.terms.data, "idf": matrix.idf}
    extras = {name: chunked(array) for name, array in (matrix.arrays | known).items() if array is not None}
    container.save(path, KIND, matrix.settings, {**_scipy_members(matrix.rows), **extras})


def _refuse_above(limit: int, matrix: DocumentMatrix, path: PathLike) -> None:
    rows, columns = matrix.shape
    if rows * columns > limit:
        raise NlpkitError(
            f"{path} would hold all {rows:,} x {columns:,} cells, and the limit is {limit:,}. "
            "Write .npz, .mtx or .svm, or keep fewer columns with --max-features."
        )


def _write_npy(matrix: DocumentMatrix, path: PathLike) -> None:
    if matrix.is_sparse:
        _refuse_above(MAX_DENSE_CELLS, matrix, path)
    header, shape = io.BytesIO(), tuple(map(int, matrix.shape))
    description = npy.dtype_to_descr(matrix.rows.dtype)
    npy.write_array_header_1_0(header, {"descr": description, "fortran_order": False, "shape": shape})
    blocks = (block.tobytes() for block in row_blocks(matrix.rows, as_dense=True))
    write_blocks(path, chain([header.getvalue()], blocks))


def _coordinate_lines(rows: Rows) -> Iterator[tuple[np.ndarray, bytes]]:
    """For each block: its rows' numbers of cells, and a line "row column value" for each cell, from 1."""
    from scipy.io import mmwrite
    from scipy.sparse import coo_array

    first = 0
    for block in row_blocks(rows):
        cells = coo_array(block.to_scipy() if isinstance(block, SparseRows) else block)
        text = io.BytesIO()
        moved = coo_array((cells.data, (cells.row + np.int64(first), cells.col)), rows.shape)
        mmwrite(text, moved, symmetry="general")
        text.seek(0)
        while text.readline().startswith(b"%"):  # the line after the comments gives the size
            pass
        yield np.bincount(cells.row, minlength=len(block)), text.read()
        first += len(block)


def _write_matrix_market(matrix: DocumentMatrix, path: PathLike) -> None:
    rows = matrix.rows
    cells = len(rows.data) if isinstance(rows, SparseRows) else sum(map(np.count_nonzero, row_blocks(rows)))
    # Always "real", even for counts: gensim reads no other header.
    header = f"%%MatrixMarket matrix coordinate real general\n{len(rows)} {rows.shape[1]} {cells}\n"
    write_blocks(path, chain([header.encode()], (lines for _, lines in _coordinate_lines(rows))))


def _write_svmlight(matrix: DocumentMatrix, path: PathLike) -> None:
    blocks = _coordinate_lines(matrix.rows)
    write_blocks(path, (_svmlight_lines(as_bytes(lines), sizes).tobytes() for sizes, lines in blocks))


@kernel
def _svmlight_lines(lines: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Turn "row column value" lines into a line "0 column:value ..." for each row."""
    text = np.empty(len(lines) + 2 * len(sizes), np.uint8)
    read = at = 0
    for size in sizes:
        text[at] = _ZERO
        at += 1
        for _ in range(size):
            while lines[read] != _SPACE:
                read += 1
            start = read
            while lines[read] != NEWLINE:
                text[at] = _COLON if lines[read] == _SPACE and read > start else lines[read]
                read, at = read + 1, at + 1
        text[at] = NEWLINE
        at += 1
    return text[:at]


def _write_csv(matrix: DocumentMatrix, path: PathLike) -> None:
    _refuse_above(MAX_CSV_CELLS, matrix, path)
    names = matrix.vocabulary if matrix.has_term_columns else list(map(str, range(1, matrix.shape[1] + 1)))
    offsets = matrix.arrays.get("offsets") if matrix.method == "onehot" else None
    documents = np.arange(1, len(matrix.rows) + 1)
    if offsets is not None:
        documents = np.searchsorted(offsets, documents)

    def blocks() -> Iterator[bytes]:
        yield csv_lines([["document", *names]]).encode()
        numbers = iter(documents)
        for block in row_blocks(matrix.rows, as_dense=True):
            cells = np.full(block.shape, "0", object)
            cells[block != 0] = block[block != 0].astype(str)
            yield "".join(f"{next(numbers)},{','.join(row)}\n" for row in cells.tolist()).encode()

    write_blocks(path, blocks())


Writer = Callable[[DocumentMatrix, PathLike], None]
WRITERS: dict[str, Writer] = {
    ".npz": _write_npz,
    ".npy": _write_npy,
    ".mtx": _write_matrix_market,
    ".mm": _write_matrix_market,
    **dict.fromkeys(SVMLIGHT_SUFFIXES, _write_svmlight),
    ".csv": _write_csv,
}


def writer_for(path: PathLike) -> Writer:
    """The suffix picks the format. A pipe or a device without one gets `.npz`."""
    suffix = format_suffix(path)
    if suffix not in WRITERS and not is_stream(path):
        raise UsageError(f"Cannot tell the format of {path}. End its name in one of: {', '.join(WRITERS)}.")
    return WRITERS.get(suffix, _write_npz)
