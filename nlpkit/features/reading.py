"""Read matrices, and check them before any kernel sees them."""

import csv
import io
import operator
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from nlpkit.features.matrix import KIND, DocumentMatrix, Rows, SparseRows, row_blocks
from nlpkit.features.writing import SVMLIGHT_SUFFIXES
from nlpkit.io.container import MANIFEST, ZIP_MAGIC, Artifact
from nlpkit.io.output import PathLike, format_suffix, is_stream
from nlpkit.io.source import Source
from nlpkit.io.streams import LineError, decode_lines, display_name, open_input, read_lines
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings

MAX_SIDE = 2**31 - 1
MAX_FOREIGN_SIDE = 200_000_000  # a few bytes can declare any shape, and each row and column takes memory
_NPY_MAGIC = b"\x93NUMPY"
_MARKET_MAGIC = b"%%matrixmarket"
_SVMLIGHT_CELL = np.dtype([("column", np.uint32), ("value", np.float64)])
_OWN_MEMBERS = {"format", "shape", "_is_array", "data", "indices", "indptr", "terms", "idf"}
_UNREADABLE = (
    *(ValueError, LookupError, TypeError, ArithmeticError, AttributeError, NotImplementedError),
    *(EOFError, SyntaxError, TokenError, zipfile.BadZipFile, zlib.error),
)
_BYTES_PER_COLUMN = 48  # of the sums and weights that search and cluster keep


def _head(path: PathLike) -> bytes:
    with open_input(path) as stream:
        return stream.read(64)


def _is_matrix_file(path: PathLike) -> bool:
    """Whether a file holds a matrix, where it could also hold text. Pipes and CSV count as text."""
    if is_stream(path) or not Path(path).is_file():
        return False
    head = _head(path)
    is_npz = head.startswith(ZIP_MAGIC) and (format_suffix(path) == ".npz" or MANIFEST.encode() in head)
    is_svmlight = format_suffix(path) in SVMLIGHT_SUFFIXES
    return is_npz or is_svmlight or head.startswith(_NPY_MAGIC) or _is_market(head)


def matrix_in(input: Source | DocumentMatrix, resources: Resources) -> DocumentMatrix | None:
    """The matrix that a command was given in place of text, if it was."""
    if isinstance(input, DocumentMatrix):
        return input
    if len(input.paths) != 1 or not _is_matrix_file(input.paths[0]):
        return None
    matrix = read_matrix(input.paths[0])
    columns = matrix.shape[1]
    resources.require(_BYTES_PER_COLUMN * columns, f"A matrix of {columns:,} columns", "use fewer")
    return matrix


def describe_matrix(path: PathLike) -> dict[str, Any]:
    matrix = read_matrix(path)
    cells = sum(np.count_nonzero(each.data if matrix.is_sparse else each) for each in row_blocks(matrix.rows))
    return {
        "rows": matrix.shape[0],
        "columns": matrix.shape[1],
        "nonzeros": int(cells),
        "layout": "sparse" if matrix.is_sparse else "dense",
        "type": matrix.rows.dtype.name,
        "terms": None if matrix.terms is None else len(matrix.terms),
        **matrix.settings,
    }


def _is_market(head: bytes) -> bool:
    return head.decode("utf-8-sig", "replace").lower().startswith(_MARKET_MAGIC.decode())


def read_matrix(path: PathLike) -> DocumentMatrix:
    name, suffix = display_name(path), format_suffix(path)
    if suffix == ".csv":
        matrix = _read_csv(path)
    elif suffix in SVMLIGHT_SUFFIXES:
        matrix = _read_svmlight(path)
    elif is_stream(path) or MANIFEST.encode() in _head(path):
        matrix = matrix_of(Artifact(path, KIND))
    else:
        try:
            matrix = DocumentMatrix(_standard_rows(_read_foreign(path), name))
        except _UNREADABLE as error:
            raise NlpkitError(f"{name} is not a readable matrix: {error}") from error
    for block in row_blocks(matrix.rows):
        if not np.isfinite(block.data if isinstance(block, SparseRows) else block).all():
            raise NlpkitError(f"{name} holds values that are not finite numbers.")
    return matrix


def read_terms(artifact: Artifact, name: str = "terms") -> Strings:
    data = artifact.array(name, np.uint8)
    try:
        if str(data.data, "utf-8")[-1:] not in ("", "\n"):
            raise ValueError("the last term is cut short")
    except ValueError as error:
        raise artifact.damaged(error) from error
    return Strings.from_lines(data)


def matrix_of(artifact: Artifact) -> DocumentMatrix:
    terms = read_terms(artifact) if "terms" in artifact else None
    idf = artifact.array("idf", np.float64) if "idf" in artifact else None
    rows = _stored_rows(artifact)
    extras = {name: artifact.array(name, np.generic, None) for name in artifact if name not in _OWN_MEMBERS}
    if "components" in extras:
        artifact.array("components", np.float32, (None if terms is None else len(terms), rows.shape[1]), True)
        artifact.array("singular_values", np.floating, (rows.shape[1],))
    if "offsets" in extras:
        artifact.array("offsets", np.integer, lazy=True)
    return DocumentMatrix(rows, terms, idf, artifact.settings, extras)


def _stored_rows(artifact: Artifact) -> Rows:
    height, width = artifact.array("shape", np.integer, (2,)).tolist()
    if not (height >= 0 and 0 <= width <= MAX_SIDE):
        raise artifact.damaged(f"its shape is {height:,} x {width:,}")
    if artifact.array("format", np.bytes_, ()).item() == b"bsr":
        return _real(artifact.array("data", np.number, (1, height, width))[0], artifact.name)
    indptr = artifact.array("indptr", np.integer, (height + 1,)).astype(np.int64)
    indices = artifact.array("indices", np.integer)
    data = _real(artifact.array("data", np.number, indices.shape), artifact.name)
    in_order = indptr[0] == 0 and indptr[-1] == len(data) and (indptr[1:] >= indptr[:-1]).all()
    if not (in_order and (not len(data) or 0 <= indices.min() <= indices.max() < width)):
        raise artifact.damaged("its cells lie outside its shape")
    return SparseRows(data, indices.astype(np.int32, copy=False), indptr, width)


def _real(values: np.ndarray, name: str) -> np.ndarray:
    """The values as int32 or float32, the two types that kernels take."""
    if values.dtype in (np.int32, np.float32):
        return values
    if values.dtype.kind not in "biuf":
        raise NlpkitError(f"{name} is not a table of real numbers: it holds {values.dtype}.")
    whole = (
        values.dtype.kind != "f" and -MAX_SIDE <= values.min(initial=0) <= values.max(initial=0) <= MAX_SIDE
    )
    with np.errstate(over="ignore", invalid="ignore"):  # infinity is refused later
        return values.astype(np.int32 if whole else np.float32)


def _read_foreign(path: PathLike) -> Any:
    from scipy.io import mminfo, mmread
    from scipy.sparse import load_npz

    with open_input(path) as stream:
        content = stream.read()
    if content.startswith(ZIP_MAGIC):
        values = load_npz(io.BytesIO(content))
        if values.format in ("csr", "csc", "bsr"):
            _check_compressed(values)
        return values
    if content.startswith(_NPY_MAGIC):
        return np.load(io.BytesIO(content), allow_pickle=False)
    text = b"".join(decode_lines([content], display_name(path)))
    if not _is_market(text[:64]):
        raise ValueError("it is not .npz, .npy or Matrix Market, and not named .svm or .csv.")
    height, width, cells, *_ = mminfo(io.BytesIO(text))
    _check_shape((height, width), display_name(path))
    if cells > len(text):
        raise ValueError(f"it declares {cells:,} cells in {len(text):,} bytes.")
    return mmread(io.BytesIO(text))


def _check_compressed(values: Any) -> None:
    """SciPy's loops trust the indices, and its own check passes over a matrix that claims no cells."""
    values.check_format(full_check=True)
    block = getattr(values, "blocksize", (1,) * values.ndim)
    if (values.indptr[1:] < values.indptr[:-1]).any() or any(map(operator.mod, values.shape, block)):
        raise ValueError("its cells lie outside its shape.")


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or not 0 < min(shape) <= max(shape) <= MAX_FOREIGN_SIDE:
        raise NlpkitError(
            f"{name} has the shape {shape}. A matrix has 1 to {MAX_FOREIGN_SIDE:,} rows and columns."
        )


def _standard_rows(values: Any, name: str) -> Rows:
    """A SciPy or NumPy matrix as rows of int32 or float32."""
    _check_shape(values.shape, name)
    if isinstance(values, np.ndarray):
        return np.ascontiguousarray(_real(values, name))
    values.data = _real(values.data, name)
    return SparseRows.from_scipy(values)


def _read_svmlight(path: PathLike) -> DocumentMatrix:
    """Labels are dropped. Columns count from 1, unless some cell is in column 0."""
    from scipy.sparse import csr_array

    name, indptr, line_number = display_name(path), [0], 0

    def pairs() -> Iterator[list[str]]:
        nonlocal line_number
        yield ["1:0"]  # NumPy warns of a table with no rows
        for line_number, line in enumerate(read_lines(path), 1):  # noqa: B007
            if fields := line.partition("#")[0].split():
                del fields[: ":" not in fields[0]]  # the label
                del fields[: bool(fields) and fields[0].startswith("qid:")]
                indptr.append(indptr[-1] + len(fields))
                yield fields

    try:
        cells = np.loadtxt(chain.from_iterable(pairs()), _SVMLIGHT_CELL, delimiter=":", ndmin=1)[1:]
    except ValueError:
        raise LineError(name, line_number, "expected a label and then column:value pairs.") from None
    columns = cells["column"].astype(np.int64) - (cells["column"].min(initial=1) > 0)
    shape = (len(indptr) - 1, int(columns.max(initial=0)) + 1)
    return DocumentMatrix(_standard_rows(csr_array((cells["value"], columns, indptr), shape), name))


def _csv_records(path: PathLike) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(read_lines(path))
    try:
        yield from ((reader.line_num, record) for record in reader if any(map(str.strip, record)))
    except csv.Error as error:
        raise LineError(display_name(path), reader.line_num, f"{error}.") from error


def _read_csv(path: PathLike) -> DocumentMatrix:
    name, records = display_name(path), _csv_records(path)
    line, header = next(records, (1, [""]))
    if header[0].strip().lower() != "document" or len(header) < 2:
        raise LineError(name, line, "expected a comma-separated header: 'document', then the columns' names.")
    rows = [np.empty((0, len(header) - 1))]
    for line, record in records:
        try:
            rows.append(np.array(record[1:], np.float64).reshape(1, len(header) - 1))
        except ValueError:
            raise LineError(name, line, f"expected a label and {len(header) - 1:,} numbers.") from None
    terms = Strings.from_list(term.removeprefix("'") for term in header[1:])
    return DocumentMatrix(_standard_rows(np.concatenate(rows), name), terms)
