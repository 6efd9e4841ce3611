"""Questions to word vectors: neighbours, analogies, the similarity of a pair, the odd one out.

Each kind first prepares a query, which may fail, and then answers many prepared queries at once.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nlpkit.embeddings.lookup import Term, find_word, listed_rows
from nlpkit.embeddings.neighbours import Neighbours, Ranking, batch_size
from nlpkit.embeddings.options import AnalogyOptions, RankOptions, SimilarOptions
from nlpkit.embeddings.vectors import WordVectors
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log

Answer = list[tuple[str, float]]
_MAX_NOTES = 10


@dataclass(frozen=True)
class Query:
    words: Sequence[str]  # as typed
    directions: list[np.ndarray]
    rows: frozenset[int]  # of the words in it, which are never answers
    unseen: bool


class Questions(ABC):
    def __init__(self, vectors: WordVectors) -> None:
        self.vectors = vectors
        self._noted: set[str] = set()

    def prepare(self, words: Sequence[str]) -> Query:
        terms = [self._find(word) for word in words]
        rows = frozenset(row for term in terms for row in term.rows)
        return Query(words, [term.direction for term in terms], rows, any(term.unseen for term in terms))

    @abstractmethod
    def answer(self, queries: Sequence[Query]) -> Iterator[Answer]:
        """For each query, words and their scores."""

    def _find(self, word: str) -> Term:
        term = find_word(self.vectors, word)
        if term.unseen:
            log.warning(f"{word!r} is out of vocabulary; its vector is made from character n-grams.")
        elif term.read_as != word and word not in self._noted and len(self._noted) < _MAX_NOTES:
            self._noted.add(word)
            log.info(f"Reading {word!r} as {term.read_as!r}.")
        return term


class _Ranked(Questions):
    def __init__(self, vectors: WordVectors, options: RankOptions, within: Sequence[str] | None) -> None:
        super().__init__(vectors)
        self._top, self._min_score = min(options.top, len(vectors)), options.min_score
        self._neighbours = Neighbours(vectors, _candidates(vectors, options, within))

    @abstractmethod
    def _rank(self, queries: Sequence[Query], top: int) -> Ranking: ...

    def answer(self, queries: Sequence[Query]) -> Iterator[Answer]:
        words, step = self.vectors.words, batch_size(self._top)
        least = -np.inf if self._min_score is None else self._min_score
        for first in range(0, len(queries), step):
            batch = queries[first : first + step]
            rows, scores = self._rank(batch, self._top + max(len(query.rows) for query in batch))
            for query, *ranked in zip(batch, rows.tolist(), scores.tolist(), strict=True):
                yield [
                    (words[row], score)
                    for row, score in zip(*ranked, strict=True)
                    if row not in query.rows and score >= least
                ][: self._top]


def _candidates(
    vectors: WordVectors, options: RankOptions, within: Sequence[str] | None
) -> np.ndarray | int | None:
    if (words := options.within or within) is None:
        return options.restrict
    rows = np.unique(listed_rows(vectors, words, "--within"))
    if options.restrict and not len(rows := rows[rows < options.restrict]):
        raise NlpkitError(f"--within: no word of the list is among the first {options.restrict:,}.")
    return rows


class Similar(_Ranked):
    """The words nearest to the sum of some unit vectors, less others."""

    def __init__(
        self, vectors: WordVectors, options: SimilarOptions, within: Sequence[str] | None = None
    ) -> None:
        super().__init__(vectors, options, within)
        added, subtracted = super().prepare(options.plus), super().prepare(options.minus)
        shift = sum(added.directions, np.zeros(vectors.dim, np.float32)) - sum(subtracted.directions)
        self._shift = Query((), [shift], added.rows | subtracted.rows, added.unseen or subtracted.unseen)

    def prepare(self, words: Sequence[str]) -> Query:
        return self._shifted(super().prepare(words))

    def prepare_vector(self, vector: np.ndarray) -> Query:
        if vector.shape != (self.vectors.dim,):
            raise NlpkitError(f"A query vector needs {self.vectors.dim} values, not shape {vector.shape}.")
        return self._shifted(
            Query(["the query"], [Term(vector, (), "the query").direction], frozenset(), False)
        )

    def _shifted(self, query: Query) -> Query:
        total = sum(query.directions, self._shift.directions[0])
        if (length := np.linalg.norm(total)) < 1e-6:
            raise NlpkitError(f"{' '.join(query.words)!r} and --minus cancel out, which leaves no query.")
        return Query(
            query.words, [total / length], query.rows | self._shift.rows, query.unseen or self._shift.unseen
        )

    def _rank(self, queries: Sequence[Query], top: int) -> Ranking:
        return self._neighbours.nearest(np.array([query.directions[0] for query in queries]), top)


class Analogy(_Ranked):
    """A is to B as C is to what?"""

    def __init__(
        self, vectors: WordVectors, options: AnalogyOptions, within: Sequence[str] | None = None
    ) -> None:
        super().__init__(vectors, options, within)
        self._method = options.method

    def prepare(self, words: Sequence[str]) -> Query:
        _require(len(words) == 3, "An analogy takes three words", words)
        return super().prepare(words)

    def _rank(self, queries: Sequence[Query], top: int) -> Ranking:
        terms = {
            word: direction
            for query in queries
            for word, direction in zip(query.words, query.directions, strict=True)
        }
        numbers = {word: number for number, word in enumerate(terms)}
        triples = np.array([[numbers[word] for word in query.words] for query in queries])
        return self._neighbours.analogies(np.array(list(terms.values())), triples, self._method, top)


class Similarity(Questions):
    """The cosine of two words. The answer names the second."""

    def prepare(self, words: Sequence[str]) -> Query:
        _require(len(words) == 2, "A pair takes two words", words)
        return super().prepare(words)

    def answer(self, queries: Sequence[Query]) -> Iterator[Answer]:
        return ([(query.words[1], float(np.dot(*query.directions)))] for query in queries)


class OddOneOut(Questions):
    """The word with the lowest cosine to the mean of all the words' unit vectors."""

    def prepare(self, words: Sequence[str]) -> Query:
        _require(len(words) >= 3, "Finding the odd one out takes three words or more", words)
        return super().prepare(words)

    def answer(self, queries: Sequence[Query]) -> Iterator[Answer]:
        for query in queries:
            centre = np.mean(query.directions, axis=0)
            cosines = np.array(query.directions) @ centre / max(np.linalg.norm(centre), 1e-12)
            yield [(query.words[cosines.argmin()], float(cosines.min()))]


def _require(condition: bool, rule: str, words: Sequence[str]) -> None:
    if not condition:
        raise NlpkitError(f"{rule}, but {' '.join(words)[:200]!r} has {len(words)}.")
