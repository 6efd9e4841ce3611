"""Exact nearest neighbours by cosine: batches of queries against tiles of the vocabulary."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from nlpkit.embeddings.vectors import WordVectors
from nlpkit.runtime.resources import Resources

_TILE_SCORES = 1 << 19  # about what stays in the cache
_TILE_WORDS = 1 << 15
_BATCH_QUERIES = 512
_BATCH_ANSWERS = 1 << 20
_COSMUL_EPSILON = 1e-6

Ranking = tuple[np.ndarray, np.ndarray]  # rows and scores, each [queries, top], best first


def limit_threads(resources: Resources) -> AbstractContextManager[object]:
    """Hold matrix products to --threads. Left alone, they use every core."""
    if resources.threads is None:
        return nullcontext()
    from threadpoolctl import threadpool_limits

    return threadpool_limits(resources.threads)


class Neighbours:
    """Ranks some rows of the vectors: an array of rising row numbers, or the first so many."""

    def __init__(self, vectors: WordVectors, candidates: np.ndarray | int | None = None) -> None:
        self._rows = candidates if isinstance(candidates, np.ndarray) else None
        chosen = candidates if isinstance(candidates, np.ndarray) else slice(candidates)
        self._matrix, self._inverse_norms = vectors.matrix[chosen], vectors.inverse_norms[chosen]

    def nearest(self, directions: np.ndarray, top: int) -> Ranking:
        """The best cosines with each of these unit vectors."""
        batches = _batches(len(directions), top)
        return _joined([self._rank(directions[batch], top, lambda cosines: cosines) for batch in batches])

    def analogies(self, directions: np.ndarray, triples: np.ndarray, method: str, top: int) -> Ranking:
        """Answers to "a is to b as c is to ?", where each triple holds three rows of `directions`."""
        batches = _batches(len(triples), top)
        return _joined([self._analogies(directions, triples[batch], method, top) for batch in batches])

    def _analogies(self, directions: np.ndarray, triples: np.ndarray, method: str, top: int) -> Ranking:
        used, positions = np.unique(triples, return_inverse=True)
        terms, (a, b, c) = directions[used], positions.reshape(-1, 3).T

        def multiply(cosines: np.ndarray) -> np.ndarray:
            shifted = (1 + cosines) / 2
            return shifted[b] * shifted[c] / (shifted + _COSMUL_EPSILON)[a]

        def add(cosines: np.ndarray) -> np.ndarray:
            scores = cosines[b]
            scores -= cosines[a]
            scores += cosines[c]
            return scores

        if method == "mul":
            return self._rank(terms, top, multiply, len(triples))
        offsets = terms[b] - terms[a] + terms[c]
        # Test sets ask many questions about few words, so it pays to score each word only once.
        few_words = 2 * len(terms) < len(triples)
        rows, scores = self._rank(terms, top, add, len(triples)) if few_words else self.nearest(offsets, top)
        return rows, scores / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 1e-12)

    def _rank(
        self, terms: np.ndarray, top: int, combine: Callable[[np.ndarray], np.ndarray], queries: int = 0
    ) -> Ranking:
        """`combine` turns the cosines of `terms` with a tile of words into the queries' scores."""
        queries, top = queries or len(terms), min(top, len(self._matrix))
        width = max(top, min(_TILE_SCORES // queries, _TILE_WORDS))
        best = _Best(queries, top)
        for first in range(0, len(self._matrix), width):
            cosines = terms @ self._matrix[first : first + width].T
            cosines *= self._inverse_norms[first : first + width]
            best.offer(combine(cosines), first)
        rows, scores = best.ranking()
        return rows if self._rows is None else self._rows[rows], scores


class _Best:
    """Each query's best scores so far. Of equal scores, the earlier row wins."""

    def __init__(self, queries: int, top: int) -> None:
        self._queries, self._top = queries, top
        self._found: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []  # queries, rows, scores
        self._unsorted = 0
        self._to_beat = np.empty((0, 1))

    def offer(self, scores: np.ndarray, first_row: int) -> None:
        """The first tile must be at least `top` wide. Few scores of later ones beat its best."""
        if self._found:
            places = np.flatnonzero(scores > self._to_beat)
        else:
            self._to_beat = np.partition(scores, -self._top)[:, -self._top, None].copy()
            places = np.flatnonzero(scores >= self._to_beat)
        queries, columns = np.divmod(places, scores.shape[1])
        self._found.append((queries, first_row + columns, scores[queries, columns]))
        self._unsorted += len(places)
        if self._unsorted > 2 * self._queries * self._top:
            self.ranking()

    def ranking(self) -> Ranking:
        queries, rows, scores = map(np.concatenate, zip(*self._found, strict=True))
        order = np.lexsort((-scores, queries))
        starts = np.searchsorted(queries[order], np.arange(self._queries))
        kept = order[starts[:, None] + np.arange(self._top)]
        self._found = [(queries[kept].ravel(), rows[kept].ravel(), scores[kept].ravel())]
        self._to_beat, self._unsorted = scores[kept[:, -1:]], 0
        return rows[kept], scores[kept]


def _batches(queries: int, top: int) -> Iterator[slice]:
    step = batch_size(top)
    return (slice(first, first + step) for first in range(0, queries, step))


def batch_size(top: int) -> int:
    """How many queries to rank at once."""
    return max(1, min(_BATCH_QUERIES, _BATCH_ANSWERS // top))


def _joined(rankings: list[Ranking]) -> Ranking:
    rows, scores = zip(*rankings, strict=True)
    return np.concatenate(rows), np.concatenate(scores)
