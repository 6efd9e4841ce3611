"""Read matrices, and check them before any kernel sees them."""

import csv
import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nlpkit.features.matrix import KIND, DocumentMatrix, Rows, SparseRows, row_blocks
from nlpkit.features.writing import SVMLIGHT_SUFFIXES
from nlpkit.io.container import MANIFEST, ZIP_MAGIC, Artifact
from nlpkit.io.output import PathLike, format_suffix, is_stream
from nlpkit.io.source import Source
from nlpkit.io.streams import LineError, decode_lines, display_name, open_input, read_lines
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.strings import Strings

MAX_SIDE = 2**31 - 1
_NPY_MAGIC = b"\x93NUMPY"
_MARKET_MAGIC = b"%%matrixmarket"
_OWN_MEMBERS = {"format", "shape", "_is_array", "data", "indices", "indptr", "terms", "idf"}
_UNREADABLE = (ValueError, KeyError, TypeError, OverflowError, EOFError, zipfile.BadZipFile, zlib.error)


def _head(path: PathLike) -> bytes:
    with open_input(path) as stream:
        return stream.read(64)


def is_matrix_file(path: PathLike) -> bool:
    """Whether a file holds a matrix, where it could also hold text. Pipes and CSV count as text."""

    if is_stream(path) or not Path(path).is_file():
        return False
    head = _head(path)
    is_npz = head.startswith(ZIP_MAGIC) and (format_suffix(path) == ".npz" or MANIFEST.encode() in head)
    is_svmlight = format_suffix(path) in SVMLIGHT_SUFFIXES
    return is_npz or is_svmlight or head.startswith(_NPY_MAGIC) or _is_market(head)


def matrix_in(input: Source | DocumentMatrix) -> DocumentMatrix | None:
    """The matrix that a command was given in place of text, if it was."""
    if isinstance(input, DocumentMatrix):
        return input
    return read_matrix(input.paths[0]) if len(input.paths) == 1 and is_matrix_file(input.paths[0]) else None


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
    height, width = artifact.array("shape", np.integer, (2,)).tolist()
    rows: Rows
    if artifact.array("format", np.bytes_, ()).item() == b"bsr":
        rows = artifact.array("data", np.number, (1, height, width))[0]
    else:
        indptr = artifact.array("indptr", np.integer, (height + 1,)).astype(np.int64)
        indices = artifact.array("indices", np.integer)
        data = artifact.array("data", np.number, indices.shape)
        in_order = height >= 0 and indptr[0] == 0 and indptr[-1] == len(data) and (np.diff(indptr) >= 0).all()
        if (
            not in_order
            or not 0 <= indices.min(initial=0) <= indices.max(initial=0) < max(width, 1) <= MAX_SIDE
        ):
            raise artifact.damaged("its cells lie outside its shape")
        rows = SparseRows(data, indices.astype(np.int32, copy=False), indptr, width)
    if rows.dtype.kind == "c":
        raise artifact.damaged("its values are complex")
    terms = read_terms(artifact) if "terms" in artifact else None
    idf = artifact.array("idf", np.float64) if "idf" in artifact else None
    extras = {name: artifact.array(name, np.generic, None) for name in artifact if name not in _OWN_MEMBERS}
    return DocumentMatrix(rows, terms, idf, artifact.settings, extras)


def _read_foreign(path: PathLike) -> Any:
    from scipy.io import mmread
    from scipy.sparse import load_npz

    with open_input(path) as stream:
        content = stream.read()
    if content.startswith(ZIP_MAGIC):
        values = load_npz(io.BytesIO(content))
        if hasattr(values, "check_format"):  # SciPy's own loops trust the indices
            values.check_format(full_check=True)
        return values
    if content.startswith(_NPY_MAGIC):
        return np.load(io.BytesIO(content), allow_pickle=False)
    text = b"".join(decode_lines([content], display_name(path)))
    if not _is_market(text[:64]):
        raise ValueError("it is not .npz, .npy or Matrix Market, and not named .svm or .csv.")
    return mmread(io.BytesIO(text))


def _standard_rows(values: Any, name: str) -> Rows:
    """A SciPy or NumPy matrix as rows of int32 or float32."""
    if values.ndim != 2 or values.dtype.kind not in "biuf" or max(values.shape) > MAX_SIDE:
        raise NlpkitError(f"{name} is not a table of real numbers: it is {values.dtype}, {values.shape}.")
    cells = values if isinstance(values, np.ndarray) else values.tocoo().data
    whole = values.dtype.kind != "f" and -MAX_SIDE <= cells.min(initial=0) <= cells.max(initial=0) <= MAX_SIDE
    with np.errstate(over="ignore"):  # infinity is refused later
        if isinstance(values, np.ndarray):
            return np.ascontiguousarray(values, np.int32 if whole else np.float32)
        return SparseRows.from_scipy(values.tocoo().astype(np.int32 if whole else np.float32))


def _read_svmlight(path: PathLike) -> DocumentMatrix:
    """Labels are dropped. Columns count from 1, unless some cell is in column 0."""
    from scipy.sparse import csr_array

    name, cells, indptr = display_name(path), [np.empty((0, 2))], [0]
    for number, line in enumerate(read_lines(path), 1):
        if not (fields := line.partition("#")[0].split()):
            continue
        pairs = [each.split(":") for each in fields if ":" in each and not each.startswith("qid:")]
        try:
            if any(":" not in each for each in fields[1:]):
                raise ValueError
            cells.append(np.array([(int(column), float(value)) for column, value in pairs]).reshape(-1, 2))
            if not 0 <= cells[-1][:, 0].min(initial=0) <= cells[-1][:, 0].max(initial=0) < MAX_SIDE:
                raise ValueError
        except ValueError:
            raise LineError(name, number, "expected a label and then column:value pairs.") from None
        indptr.append(indptr[-1] + len(pairs))
    columns, values = np.concatenate(cells).T
    columns = columns.astype(np.int32) - np.int32(columns.min(initial=1) > 0)
    shape = (len(indptr) - 1, int(columns.max(initial=0)) + 1)
    return DocumentMatrix(_standard_rows(csr_array((values, columns, indptr), shape), name))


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
