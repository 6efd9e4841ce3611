"""From the column of the term at each token to rows of counts, and from counts to weights."""

from itertools import pairwise

import numpy as np

from nlpkit.features.matrix import SparseRows, column_sums, row_blocks, row_norms, stack_rows
from nlpkit.features.options import VectorizeOptions
from nlpkit.runtime.bits import prefetch
from nlpkit.runtime.jit import kernel

_RAW, _RELATIVE, _LOG, _BINARY, _BM25 = range(5)
_TF_FORMS = {"raw": _RAW, "relative": _RELATIVE, "log": _LOG, "binary": _BINARY, "bm25": _BM25}
_GROUP_ROWS = 256
_AHEAD = 48  # cells between a prefetch and its use
_NORM_POWERS = {"none": 0, "l1": 1, "l2": 2}


def count_rows(columns: list[np.ndarray], offsets: np.ndarray, width: int) -> SparseRows:
    """`columns` holds, for each n-gram length, the column of the term at each token, or -1."""
    height = len(offsets) - 1
    # Sorting a group of rows at once is quick, and twice so if row and column fit in 32 bits.
    group = min(_GROUP_ROWS, (1 << 32) // max(1, width))
    keys, starts = _cell_keys(np.stack(columns), offsets, width, group)
    for start, end in pairwise([*starts[:height:group].tolist(), len(keys)]):
        keys[start:end].sort()
    counts, indices, indptr = _count_runs(keys, starts, width, group)
    return SparseRows(counts, indices, indptr, width)


def inverse_frequencies(frequencies: np.ndarray, documents: int, options: VectorizeOptions) -> np.ndarray:
    """The IDF of terms that are in `frequencies` of the documents."""
    if options.method == "bm25":
        return np.log1p((documents - frequencies + 0.5) / (frequencies + 0.5))
    if options.idf == "plain":
        return np.log(documents / np.maximum(frequencies, 1))  # a hash bucket may be empty
    return np.log((1 + documents) / (1 + frequencies)) + 1


def weigh(
    counts: SparseRows, lengths: np.ndarray, idf: np.ndarray, mean_length: float, options: VectorizeOptions
) -> SparseRows:
    """Weigh the counts of documents with these numbers of tokens. The counts are used up."""
    if options.method in ("count", "binary") and options.norm_form == "none":
        if options.method == "binary":
            counts.data[:] = 1
        return counts
    factors = idf[:] if options.method in ("tfidf", "bm25", "lsa") else np.empty(0)
    factors.flags.writeable = False  # as when mapped from a file, so that the kernel compiles once
    form, power = _TF_FORMS[options.tf_form], _NORM_POWERS[options.norm_form]
    scales = lengths.astype(np.float64)
    if form == _BM25:
        scales = options.k1 * (1 - options.b + options.b * scales / mean_length)
    values = _weigh(counts.data, counts.indices, counts.indptr, form, scales, factors, power)
    return SparseRows(values, counts.indices[: len(values)], counts.indptr, counts.columns)


def holds_counts(rows: SparseRows) -> bool:
    """Whether every stored cell is a positive whole number, as in counts that any tool saved."""
    cells = (block.data for block in row_blocks(rows))
    return len(rows.data) > 0 and all(
        ((each >= 1) & (each < 2**31) & (each % 1 == 0)).all() for each in cells
    )


def reweigh(counts: SparseRows, options: VectorizeOptions) -> SparseRows:
    """Weigh a finished matrix of counts. A document's length is the sum of its row."""
    lengths = row_norms(counts, 1)
    documents = int(np.count_nonzero(lengths))
    frequencies = column_sums(map(SparseRows.presence, row_blocks(counts)), counts.columns)
    idf, mean_length = inverse_frequencies(frequencies, documents, options), lengths.sum() / documents
    copies = (
        SparseRows(block.data.astype(np.int32), block.indices.copy(), block.indptr, block.columns)
        for block in row_blocks(counts)
    )
    return stack_rows(weigh(each, each.row_sums(each.data), idf, mean_length, options) for each in copies)


@kernel
def _cell_keys(
    columns: np.ndarray, offsets: np.ndarray, width: int, group: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's cell, counted from the start of its group of rows; and where each row's keys start."""
    keys, starts = np.empty(columns.size, np.uint32), np.empty(len(offsets), np.int64)
    starts[0] = used = 0
    for row in range(len(offsets) - 1):
        row_start = row % group * width
        for length in range(len(columns)):
            for i in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                keys[np.uint64(used)] = row_start + columns[length, i]
                used += columns[length, i] >= 0
        starts[row + 1] = used
    return keys[:used], starts


@kernel
def _count_runs(
    keys: np.ndarray, starts: np.ndarray, width: int, group: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    counts, indices = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    indptr = np.empty(len(starts), np.int64)
    indptr[0] = cells = run = 0
    for row in range(len(starts) - 1):
        row_start, previous = row % group * width, np.int64(-1)
        for i in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column = np.int64(keys[i]) - row_start
            repeated = column == previous
            cells, run, previous = cells + 1 - repeated, run * repeated + 1, column
            counts[np.uint64(cells - 1)], indices[np.uint64(cells - 1)] = run, column
        indptr[row + 1] = cells
    return counts[:cells], indices[:cells], indptr


@kernel
def _weigh(
    counts: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    form: int,
    scales: np.ndarray,
    idf: np.ndarray,
    power: int,
) -> np.ndarray:
    """The weights that are not zero. `indices` and `indptr` are rewritten to match."""
    values = np.empty(len(counts), np.float32)
    start = kept = 0
    for row in range(len(indptr) - 1):
        first, total = kept, 0.0
        for i in range(start, indptr[row + 1]):
            weight = np.float64(counts[i])
            if form == _RELATIVE:
                weight /= scales[row]
            elif form == _LOG and weight > 1:
                weight = 1 + np.log(weight)
            elif form == _BINARY:
                weight = np.float64(1)
            elif form == _BM25:
                weight /= weight + scales[row]
            if len(idf):
                prefetch(idf, indices[min(i + _AHEAD, len(indices) - 1)])
                weight *= idf[np.uint32(indices[i])]
            if weight == 0:
                continue
            values[kept], indices[kept] = weight, indices[i]
            kept += 1
            total += weight * weight if power == 2 else weight
        if power:
            scale = 1 / (np.sqrt(total) if power == 2 else total)
            for i in range(first, kept):
                values[i] *= scale
        start, indptr[row + 1] = indptr[row + 1], kept
    return values[:kept]
