"""Rank a matrix's rows against a query row: dot product, cosine, BM25 and Jensen-Shannon distance."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from nlpkit.analysis.ranking import highest
from nlpkit.features.matrix import Rows, SparseRows, row_blocks, row_norms
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.spool import release

Ranking = tuple[np.ndarray, np.ndarray]  # rows and their scores, best first
Encoder = Callable[[bytes], Any]  # lines of text to rows


class Metric(Protocol):
    """Threads may share one. What a query is, is its own affair."""

    def from_text(self, lines: bytes) -> Sequence[Any]: ...

    def from_row(self, row: int) -> Any: ...

    def rank(self, queries: Sequence[Any], top: int) -> list[Ranking]: ...


def metric_for(name: str, rows: Rows, encode: Encoder, resources: Resources) -> Metric:
    if isinstance(rows, SparseRows):
        return SparseMetric(name, rows, encode, resources)
    return DenseMetric(name, rows, encode)


def _inverse(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros(len(values)), where=values > 0)


class SparseMetric:
    """Scores through an inverted index, so only rows that share a term with the query are ranked."""

    def __init__(self, name: str, rows: SparseRows, encode: Encoder, resources: Resources) -> None:
        size = 8 * len(rows.data) + 24 * rows.columns + 16 * len(rows) * (1 + resources.cores)
        resources.require(size, f"An index of {len(rows.data):,} cells", "drop common terms with --max-df")
        self._name, self._rows, self._encode = name, rows, encode
        self._power = {"cosine": 2, "js": 1}.get(name)  # of the norm that rows are divided by
        self._scales = _inverse(row_norms(rows, self._power)) if self._power else np.ones(len(rows))
        self._postings = _transposed(rows)

    def from_text(self, lines: bytes) -> list[SparseRows]:
        rows = self._encode(lines)
        return [rows[i : i + 1] for i in range(len(rows))]

    def from_row(self, row: int) -> SparseRows:
        query = self._rows[row : row + 1]
        # BM25's weights belong to the document alone; the query is just its terms.
        return replace(query, data=np.ones(len(query.data))) if self._name == "bm25" else query

    def rank(self, queries: Sequence[SparseRows], top: int) -> list[Ranking]:
        scores = np.empty(len(self._rows))
        return [self._rank(query, top, scores) for query in queries]

    def _rank(self, query: SparseRows, top: int, scores: np.ndarray) -> Ranking:
        terms, weights = query.indices.astype(np.int64), query.data.astype(np.float64)
        if self._power:
            weights *= _inverse(row_norms(query, self._power))
        scores.fill(0)
        if self._name == "js":
            _add_overlaps(terms, weights, *self._postings, self._scales, scores)
        else:
            _add_products(terms, weights, *self._postings, scores)
        if self._name == "cosine":
            scores *= self._scales
        best = highest(scores, top, above=0)
        return best, np.sqrt(np.maximum(np.log(2) - scores[best], 0)) if self._name == "js" else scores[best]


class DenseMetric:
    """Dot product or cosine with every row that is not all zeros."""

    def __init__(self, name: str, rows: np.ndarray, encode: Encoder) -> None:
        self._is_cosine, self._rows, self._encode = name == "cosine", rows, encode
        norms = row_norms(rows, 2)
        self._scales, self._empty = _inverse(norms).astype(np.float32), np.flatnonzero(norms == 0)

    def from_text(self, lines: bytes) -> list[np.ndarray]:
        return list(self._encode(lines))

    def from_row(self, row: int) -> np.ndarray:
        return self._rows[row]

    def rank(self, queries: Sequence[np.ndarray], top: int) -> list[Ranking]:
        stacked = np.array(queries, np.float32)
        scores = np.empty((len(stacked), len(self._rows)), np.float32)
        for first in range(0, len(self._rows), 1 << 16):
            run = slice(first, first + (1 << 16))
            np.matmul(stacked, self._rows[run].T, out=scores[:, run])
            if len(self._rows) > 1 << 20:
                release(self._rows)
        if self._is_cosine:
            scores *= self._scales
            scores *= _inverse(row_norms(stacked, 2)).astype(np.float32)[:, None]
        scores[:, self._empty] = scores[~stacked.any(axis=1)] = -np.inf
        return [(best := highest(each, top), each[best]) for each in scores]


def _transposed(rows: SparseRows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each column's cells start, and the cells' rows and values."""
    starts = np.zeros(rows.columns + 1, np.int64)
    for block in row_blocks(rows):
        np.add.at(starts[1:], block.indices, 1)
    np.cumsum(starts, out=starts)
    documents, values = np.empty(len(rows.data), np.int32), np.empty(len(rows.data), np.float32)
    cursors, first = starts.copy(), 0
    for block in row_blocks(rows):
        cells = block.data.astype(np.float32), block.indices.copy(), block.indptr
        _scatter(*cells, first, cursors, documents, values)
        first += len(block)
    return starts, documents, values


@kernel
def _scatter(
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    first: int,
    cursors: np.ndarray,
    documents: np.ndarray,
    values: np.ndarray,
) -> None:
    for row in range(len(indptr) - 1):
        for i in range(indptr[row], indptr[row + 1]):
            at = cursors[indices[i]]
            documents[at], values[at], cursors[indices[i]] = first + row, data[i], at + 1


@kernel
def _add_products(
    terms: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    documents: np.ndarray,
    values: np.ndarray,
    scores: np.ndarray,
) -> None:
    for i in range(len(terms)):
        weight = weights[i]
        # Unsigned indices spare the test for negative ones.
        for at in range(np.uint64(starts[terms[i]]), np.uint64(starts[terms[i] + 1])):
            scores[np.uint32(documents[at])] += weight * values[at]


@kernel
def _add_overlaps(
    terms: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    documents: np.ndarray,
    values: np.ndarray,
    scales: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add up ln 2 less the Jensen-Shannon divergence, to which only shared terms contribute."""
    for i in range(len(terms)):
        for at in range(starts[terms[i]], starts[terms[i] + 1]):
            p, q = values[at] * scales[documents[at]], weights[i]
            if p > 0 and q > 0:
                scores[documents[at]] += (p * np.log(1 + q / p) + q * np.log(1 + p / q)) / 2
