"""Metrics that compare words by their vectors: soft cosine and Word Mover's distance.

Both are costly for one document and have a cheap bound for all of them. Documents are tried in the
order of their bounds until no bound can reach the best few, so the answers are exact.
"""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nlpkit.analysis.metrics import Ranking
from nlpkit.embeddings.documents import vector_rows
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.features.counting import count_rows, inverse_frequencies, weigh
from nlpkit.features.coverage import Coverage
from nlpkit.features.matrix import SparseRows, column_sums, row_blocks, row_norms
from nlpkit.features.vectorizer import Vectorizer
from nlpkit.runtime.errors import NlpkitError, UsageError, import_extra
from nlpkit.runtime.jit import kernel
from nlpkit.runtime.resources import Resources
from nlpkit.runtime.strings import Strings, StringTable

_SLACK = 1e-5  # bounds are computed in float32
_SOLVER_BYTES_PER_PAIR = 64
_BLOCK_CELLS = 1 << 22


@dataclass(frozen=True)
class Bag:
    """A query's distinct words, which need not occur in any document."""

    columns: np.ndarray  # in the matrix, or -1
    directions: np.ndarray  # unit vectors; zeros for a word with no vector
    weights: np.ndarray


class _WordMetric:
    def __init__(
        self, rows: SparseRows, vectorizer: Vectorizer, vectors: WordVectors, resources: Resources
    ) -> None:
        options = vectorizer.options
        if vectorizer.terms is None or (options.ngrams, options.analyzer) != ("1-1", "word"):
            raise UsageError(
                "Word vectors need terms that are single words: no n-grams, characters or hashing."
            )
        self._rows, self._vectorizer, self._vectors, self._resources = rows, vectorizer, vectors, resources
        self._terms = StringTable(len(vectorizer.terms))
        self._terms.add(vectorizer.terms)
        found = self._vector_rows(vectorizer.terms)
        known = found >= 0
        if not known.any():
            raise NlpkitError("None of the documents' words has a vector.")
        uses = column_sums(map(SparseRows.presence, row_blocks(rows)), rows.columns)
        Coverage(int(uses[known].sum()), int(uses.sum())).report("The vectors cover", "documents'")
        # Row `_places[column]` of `_directions` is that term's unit vector. The last row is zeros.
        self._places = np.where(known, np.cumsum(known) - 1, known.sum()).astype(np.int32)
        self._directions = self._unit_vectors(np.append(found[known], -1))

    def _vector_rows(self, words: Strings) -> np.ndarray:
        rows = vector_rows(self._vectors, words.tolist())
        return np.where(self._vectors.inverse_norms[rows] > 0, rows, -1)

    def _unit_vectors(self, found: np.ndarray) -> np.ndarray:
        vectors = self._vectors.matrix[found].astype(np.float64)
        vectors[found < 0] = 0
        vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-300)[:, None]
        return vectors

    def from_text(self, lines: bytes) -> list[Bag]:
        fitted, scan = self._vectorizer, self._vectorizer.scan(lines)
        columns, found = self._terms.find(scan.words), self._vector_rows(scan.words)
        idf = np.where(
            columns >= 0,
            fitted.idf[columns],
            inverse_frequencies(np.ones(1), fitted.documents, fitted.options),
        )
        counts = count_rows([scan.ids], scan.offsets, len(scan.words))
        rows = weigh(counts, np.diff(scan.offsets), idf, fitted.mean_length, fitted.options)
        return [
            Bag(columns[row.indices], self._unit_vectors(found[row.indices]), row.data.astype(np.float64))
            for row in (rows[i : i + 1] for i in range(len(rows)))
        ]

    def from_row(self, row: int) -> Bag:
        cells = slice(*self._rows.indptr[row : row + 2])
        columns = self._rows.indices[cells]
        return Bag(
            columns, self._directions[self._places[columns]], self._rows.data[cells].astype(np.float64)
        )

    def _cosines(self, directions: np.ndarray) -> np.ndarray:
        """Of every term that has a vector, with each of these directions."""
        size = 12 * len(self._directions) * len(directions) * self._resources.cores
        self._resources.require(size, f"A query of {len(directions):,} distinct words", "use shorter queries")
        return self._directions @ directions.T


def _lowest(bounds: np.ndarray, exact: Callable[[int], float], top: int) -> Ranking:
    """The rows with the lowest exact values, given a lower bound for each; infinity leaves a row out."""
    found: list[tuple[float, int]] = []  # negated, so that the worst is on top of the heap
    candidates = np.flatnonzero(bounds < np.inf)
    for row in map(int, candidates[np.argsort(bounds[candidates])]):
        if len(found) < top:
            heapq.heappush(found, (-exact(row), -row))
        elif bounds[row] - _SLACK <= -found[0][0]:
            heapq.heappushpop(found, (-exact(row), -row))
        else:
            break
    values, rows = -np.array(sorted(found, reverse=True)).reshape(-1, 2).T
    return rows.astype(np.int64), values


class SoftCosine(_WordMetric):
    """qᵀSd / √(qᵀSq · dᵀSd), where S holds max(0, cosine)² for two words, and 1 for a word with itself."""

    def __init__(
        self, rows: SparseRows, vectorizer: Vectorizer, vectors: WordVectors, resources: Resources
    ) -> None:
        super().__init__(rows, vectorizer, vectors, resources)
        # No weight or similarity is negative, so a plain norm is a lower bound of the soft one.
        self._plain_norms = row_norms(rows, 2)
        self._soft_norms = np.zeros(len(rows))  # filled in as they are needed

    def rank(self, queries: Sequence[Bag], top: int) -> list[Ranking]:
        return [self._rank(query, top) for query in queries]

    def _rank(self, query: Bag, top: int) -> Ranking:
        spread = (np.maximum(self._cosines(query.directions), 0) ** 2 @ query.weights)[self._places]
        only_itself = (query.columns >= 0) & ~query.directions.any(axis=1)
        spread[query.columns[only_itself]] += query.weights[only_itself]
        products = np.concatenate(
            [block.row_sums(block.data * spread[block.indices]) for block in row_blocks(self._rows)]
        )
        products /= _soft_norm(query) or 1

        def negated_score(row: int) -> float:
            if not self._soft_norms[row]:
                self._soft_norms[row] = _soft_norm(self.from_row(row))
            return -products[row] / self._soft_norms[row]

        norms = np.maximum(self._plain_norms, self._soft_norms)
        bounds = np.divide(-products, norms, out=np.full(len(norms), np.inf), where=products > 0)
        rows, values = _lowest(bounds, negated_score, top)
        return rows, -values


def _soft_norm(bag: Bag) -> float:
    total = float((bag.weights[~bag.directions.any(axis=1)] ** 2).sum())
    step = max(1, _BLOCK_CELLS // max(1, len(bag.weights)))
    for first in range(0, len(bag.weights), step):
        similarities = np.maximum(bag.directions[first : first + step] @ bag.directions.T, 0) ** 2
        total += bag.weights[first : first + step] @ similarities @ bag.weights
    return total**0.5


class WordMovers(_WordMetric):
    """The least cost of moving one bag of words onto another, by the distance between unit vectors."""

    def rank(self, queries: Sequence[Bag], top: int) -> list[Ranking]:
        return [self._rank(query, top) for query in queries]

    def _rank(self, query: Bag, top: int) -> Ranking:
        solve = import_extra("ot", "ml", "--metric wmd").emd2
        known = query.directions.any(axis=1) & (query.weights > 0)
        if not known.any():
            return np.empty(0, np.int64), np.empty(0)
        supply = query.weights[known] / query.weights[known].sum()
        distances = np.sqrt(np.maximum(2 - 2 * self._cosines(query.directions[known])[:-1], 0))
        rounded = distances.astype(np.float32), supply.astype(np.float32)
        bounds = [
            _transport_bounds(
                self._places[block.indices], block.data.astype(np.float32), block.indptr, *rounded
            )
            for block in row_blocks(self._rows)
        ]

        def distance(row: int) -> float:
            cells = slice(*self._rows.indptr[row : row + 2])
            places, weights = self._places[self._rows.indices[cells]], self._rows.data[cells]
            kept = (places < len(distances)) & (weights > 0)
            demand, costs = weights[kept].astype(np.float64), distances[places[kept]]
            what = f"Word Mover's distance to document {row + 1:,}"
            self._resources.require(_SOLVER_BYTES_PER_PAIR * costs.size, what, "use shorter documents")
            return solve(demand / demand.sum(), supply, costs, numItermax=1 << 40, check_marginals=False)

        return _lowest(np.concatenate(bounds), distance, top)


@kernel(fastmath=True)
def _transport_bounds(
    places: np.ndarray, weights: np.ndarray, indptr: np.ndarray, distances: np.ndarray, supply: np.ndarray
) -> np.ndarray:
    """A lower bound of each row's distance from the query; infinity if none of its words has a vector.

    Any prices with u[word] + v[query word] <= their distance give one (the dual of the transport problem).
    Raising u and v in turn as far as that allows, from v = half of each query word's nearest distance,
    beats the usual relaxed distance, which keeps one of the two at zero.
    """
    bounds, size = np.empty(len(indptr) - 1), len(supply)
    v, next_v = np.empty(size, np.float32), np.empty(size, np.float32)
    for row in range(len(indptr) - 1):
        for j in range(size):
            v[j] = next_v[j] = np.inf
        for i in range(indptr[row], indptr[row + 1]):
            if places[i] < len(distances):
                for j in range(size):
                    v[j] = min(v[j], np.float32(0.5) * distances[places[i], j])
        paid = mass = 0.0
        for i in range(indptr[row], indptr[row + 1]):
            if places[i] < len(distances):
                u = np.float32(np.inf)
                for j in range(size):
                    u = min(u, distances[places[i], j] - v[j])
                for j in range(size):
                    next_v[j] = min(next_v[j], distances[places[i], j] - u)
                paid, mass = paid + weights[i] * u, mass + weights[i]
        bounds[row] = paid / mass if mass > 0 else np.inf
        for j in range(size):
            bounds[row] += supply[j] * next_v[j]
    return bounds
