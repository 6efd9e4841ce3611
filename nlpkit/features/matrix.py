"""A matrix with a row for each document, sparse or dense, and what is known about its columns.

Nothing here imports SciPy until it is asked for a SciPy matrix.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nlpkit.io.output import PathLike
from nlpkit.runtime.spool import Spool, release
from nlpkit.runtime.strings import Strings

KIND = "matrix"
_BLOCK_CELLS = 1 << 20


@dataclass(frozen=True)
class SparseRows:
    """Compressed sparse rows. Each row's columns ascend."""

    data: np.ndarray  # float32, or int32 for counts
    indices: np.ndarray  # int32
    indptr: np.ndarray  # int64, from 0
    columns: int

    @classmethod
    def from_scipy(cls, matrix: Any) -> "SparseRows":
        matrix = matrix.tocsr()
        matrix.sum_duplicates()
        indices = matrix.indices.astype(np.int32, copy=False)
        return cls(matrix.data, indices, matrix.indptr.astype(np.int64), matrix.shape[1])

    def __len__(self) -> int:
        return len(self.indptr) - 1

    def __getitem__(self, rows: slice) -> "SparseRows":
        """Consecutive rows, without a copy of their cells."""
        first, last, _ = rows.indices(len(self))
        cells = slice(self.indptr[first], self.indptr[last])
        return SparseRows(
            self.data[cells], self.indices[cells], self.indptr[first : last + 1] - cells.start, self.columns
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), self.columns

    @property
    def dtype(self) -> np.dtype:
        return self.data.dtype

    @property
    def index_type(self) -> type:
        """What SciPy wants both `indices` and `indptr` to be."""
        return np.int32 if max(len(self.data), len(self)) < 1 << 31 else np.int64

    def cell_rows(self) -> np.ndarray:
        """The row of each stored cell."""
        return np.repeat(np.arange(len(self)), np.diff(self.indptr))

    def presence(self) -> "SparseRows":
        """1 in each cell that is not zero."""
        return SparseRows((self.data != 0).astype(np.float32), self.indices, self.indptr, self.columns)

    def row_sums(self, cells: np.ndarray) -> np.ndarray:
        """For each row, the float64 sum of values that are given for each stored cell."""
        sums, filled = np.zeros(len(self)), np.flatnonzero(np.diff(self.indptr))
        sums[filled] = np.add.reduceat(cells, self.indptr[filled], dtype=np.float64)
        return sums

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.data, self.indices, self.indptr.astype(self.index_type)), self.shape)

    def toarray(self) -> np.ndarray:
        dense = np.zeros(self.shape, self.dtype)
        dense[self.cell_rows(), self.indices] = self.data
        return dense


Rows = SparseRows | np.ndarray


@dataclass(frozen=True)
class DocumentMatrix:
    """`settings` and `arrays` hold whatever its maker needs to treat new text alike."""

    rows: Rows
    terms: Strings | None = None  # the vocabulary, which names the columns if `has_term_columns`
    idf: np.ndarray | None = None  # float64, for each term or hash bucket
    settings: dict[str, Any] = field(default_factory=dict)  # JSON
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rows.shape

    @property
    def is_sparse(self) -> bool:
        return isinstance(self.rows, SparseRows)

    @property
    def method(self) -> str | None:
        """The `vectorize` method that made it, if one did."""
        options = self.settings.get("vectorize")
        return options.get("method") if isinstance(options, dict) else None

    @property
    def has_term_columns(self) -> bool:
        named = self.terms is not None and len(self.terms) == self.shape[1]
        return named and self.method not in ("lsa", "index")

    @property
    def vocabulary(self) -> list[str]:
        return [] if self.terms is None else self.terms.tolist()

    @property
    def values(self) -> Any:
        """The rows as a SciPy `csr_array`, or as a NumPy array if they are dense."""
        return self.rows.to_scipy() if isinstance(self.rows, SparseRows) else self.rows

    def toarray(self) -> np.ndarray:
        return dense(self.rows)

    def topics(self, top: int = 10) -> list[tuple[float, list[str]]]:
        """For each dimension of LSA, its singular value and top terms. Other matrices have none."""
        if "components" not in self.arrays or self.terms is None:
            return []
        from nlpkit.features.lsa import top_terms

        terms = top_terms(self.arrays["components"], self.terms, top)
        return list(zip(self.arrays["singular_values"].tolist(), terms, strict=True))

    def save(self, path: PathLike) -> None:
        save_matrix(self, path)


def dense(rows: Rows) -> np.ndarray:
    return rows.toarray() if isinstance(rows, SparseRows) else rows


def row_blocks(rows: Rows, cells: int = _BLOCK_CELLS, as_dense: bool = False) -> Iterator[Any]:
    """Runs of rows with about this many cells. Pages of spooled or mapped rows are let go on the way."""
    first = 0
    while first < len(rows):
        if isinstance(rows, SparseRows) and not as_dense:
            last = min(
                int(np.searchsorted(rows.indptr, rows.indptr[first] + cells, "right")) - 1, first + cells
            )
        else:
            last = first + cells // max(1, rows.shape[1])
        last = max(last, first + 1)
        yield dense(rows[first:last]) if as_dense else rows[first:last]
        for array in (rows.data, rows.indices, rows.indptr) if isinstance(rows, SparseRows) else (rows,):
            release(array)
        first = last


def row_norms(rows: Rows, power: int) -> np.ndarray:
    """Each row's L1 or L2 norm, in float64."""
    sums = [np.empty(0)]
    for block in row_blocks(rows):
        if isinstance(block, SparseRows):
            sums.append(block.row_sums(np.abs(block.data, dtype=np.float64) ** power))
        else:
            sums.append((np.abs(block, dtype=np.float64) ** power).sum(axis=1))
    return np.concatenate(sums) ** (1 / power)


def column_sums(blocks: Iterable[SparseRows], columns: int) -> np.ndarray:
    sums = np.zeros(columns)
    for block in blocks:
        np.add.at(sums, block.indices, block.data.astype(np.float64))
    return sums


def stack_rows(blocks: Iterable[Any]) -> Any:
    """Join one or more blocks of rows, all sparse or all dense, in spooled arrays."""
    values, indices, indptr = None, Spool(np.int32), Spool(np.int64)
    indptr.append(np.zeros(1))
    columns = 0
    for block in blocks:
        values = Spool(block.dtype) if values is None else values
        columns = max(columns, block.shape[1])
        if isinstance(block, SparseRows):
            indptr.append(block.indptr[1:] + len(values))
            indices.append(block.indices)
        values.append(block.data if isinstance(block, SparseRows) else block)
    assert values is not None
    if isinstance(block, SparseRows):
        return SparseRows(values.array(), indices.array(), indptr.array(), columns)
    return values.array().reshape(-1, columns)


def save_matrix(matrix: DocumentMatrix, path: PathLike) -> None:
    """Write `.npz`, `.npy`, Matrix Market, svmlight or CSV, as the suffix says."""
    from nlpkit.features.writing import writer_for

    writer_for(path)(matrix, path)


def load_matrix(path: PathLike) -> DocumentMatrix:
    """Read any format that `save_matrix` writes, or SciPy's own `.npz`. Values come as float32 or int32."""
    from nlpkit.features.reading import read_matrix

    return read_matrix(path)
